//! Merges the list of frames.

use super::Merger;
use super::order::{merge_order, stays};
use crate::compare::fields::merge_fields;
use crate::document::{Conflict, Document, FrameId, Part, Place, Side};
use crate::ensure;
use crate::error::Result;
use std::collections::BTreeMap;

impl Merger {
    pub(super) fn merge_frames(&mut self) -> Result<()> {
        let documents = self.documents();
        let lists = documents.each_ref().map(|document| Vec::from_iter(document.frame_ids()));
        let rank = |anchor: Option<FrameId>, frame: FrameId| {
            let document = &documents[if self.sides[1].has_frame(frame) { 1 } else { 2 }];
            (!continues_a_tag(document, anchor, frame), document.stack(frame).id())
        };
        let (mut order, moved) = merge_order(lists.each_ref().map(Vec::as_slice), rank);
        let has = |frame: FrameId| self.sides.each_ref().map(|side| side.has_frame(frame));
        order.retain(|frame| {
            stays(has(*frame), || {
                Self::remover(has(*frame)).is_some_and(|by| self.has_own_art(by.other(), *frame))
            })
        });
        ensure!(!order.is_empty(), InvalidInput, "Between them, the two sides removed every frame.");
        let removers = Vec::from_iter(order.iter().map(|frame| Self::remover(has(*frame))));

        let records = documents
            .each_ref()
            .map(|document| BTreeMap::from_iter(document.frames.iter().map(|frame| (frame.id, frame))));
        let merged = order
            .iter()
            .filter_map(|id| merge_fields(records.each_ref().map(|frames| frames.get(id).copied())));
        let (frames, disputed): (Vec<_>, Vec<_>) = merged.unzip();
        self.merged.structure_mut().frames = frames;
        for (((frame, theirs), remover), number) in order.iter().copied().zip(disputed).zip(removers).zip(1..)
        {
            let subject = format!("frame {number}");
            self.dispute(&subject, Part::Frame, Some(frame), theirs);
            if let Some(by) = remover {
                self.note_removal(&subject, Part::Frame, Some(frame), by);
            }
            if moved.contains(&frame) {
                let before = lists[2]
                    .iter()
                    .take_while(|other| **other != frame)
                    .filter(|other| order.contains(other))
                    .last();
                let others = order.iter().filter(|other| **other != frame);
                let to = others.clone().position(|other| Some(other) == before).map_or(0, |index| index + 1);
                let text = format!("{subject}: both moved it (theirs: to {})", to + 1);
                self.note(
                    &text,
                    Some(frame),
                    None,
                    Some(Conflict::Position { part: Part::Frame, group: None, to }),
                );
            }
        }
        Ok(())
    }

    /// Whether a side has painted something in a frame that would be lost with it.
    fn has_own_art(&self, side: Side, frame: FrameId) -> bool {
        let (own, other) = (&self.side(side).document, self.side(side.other()));
        own.layers.iter().map(|layer| Place { frame, layer: layer.id }).any(|place| {
            self.has_painted(side, place)
                && !own.cel(place).is_empty()
                && !own.linked(place).iter().any(|linked| other.has_frame(linked.frame))
        })
    }
}

/// Such a frame must stay next to the anchor, or the tag would take in the other side's frames.
fn continues_a_tag(document: &Document, anchor: Option<FrameId>, frame: FrameId) -> bool {
    let positions = [anchor, Some(frame)].map(|frame| document.frame_index(frame?).ok());
    document.tags.iter().any(|tag| {
        positions.iter().all(|position| position.is_some_and(|position| tag.frames().contains(&position)))
    })
}
