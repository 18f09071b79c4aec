//! The lines of a diff about frames, layers, tags, slices and notes.

use super::Diff;
use crate::compare::words::{numbered, region};
use crate::document::matching::in_order;
use crate::document::{Document, FrameId, Layer, Slice, Tag};
use crate::error::quoted;
use serde_json::json;
use std::collections::BTreeMap;

fn frames_of(document: &Document, tag: &Tag) -> Vec<FrameId> {
    document.frames[tag.frames()].iter().map(|frame| frame.id).collect()
}

fn range_of(tag: &Tag) -> String {
    numbered("frame", &Vec::from_iter(tag.first + 1..=tag.last + 1))
}

impl Diff {
    pub(super) fn compare_frames(&mut self) {
        let (old, new) = (self.old.document.clone(), self.new.document.clone());
        let positions = BTreeMap::from_iter(old.frame_ids().zip(0..));
        let earlier = Vec::from_iter(new.frame_ids().map(|frame| positions.get(&frame).copied()));
        let stays = in_order(&earlier);
        let removed =
            Vec::from_iter((0..old.frames.len()).filter(|index| !self.new.has_frame(old.frames[*index].id)));
        let added = Vec::from_iter((0..new.frames.len()).filter(|index| earlier[*index].is_none()));
        for (document, positions, verb, word) in
            [(&old, removed, "removed", "from"), (&new, added, "added", "in")]
        {
            let tag = |index: usize| {
                let around = document.tags.iter().filter(|tag| tag.frames().contains(&index));
                around.min_by_key(|tag| tag.last - tag.first).map(|tag| &tag.name)
            };
            for run in positions.chunk_by(|left, right| left + 1 == *right && tag(*left) == tag(*right)) {
                let (frames, tag) = (Vec::from_iter(run.iter().map(|index| index + 1)), tag(run[0]));
                let place = tag.map(|tag| format!(", {word} tag {tag}")).unwrap_or_default();
                self.say(
                    format!("{} {verb}{place}", numbered("frame", &frames)),
                    json!({"kind": format!("frame-{verb}"), "frames": frames, "tag": tag}),
                );
            }
        }
        let kept = Vec::from_iter(
            earlier.iter().enumerate().filter_map(|(index, earlier)| Some(((*earlier)?, index))),
        );
        let moved = Vec::from_iter(kept.iter().filter(|(_, index)| !stays[*index]));
        for run in moved.chunk_by(|left, right| (left.0 + 1, left.1 + 1) == **right) {
            let (from, to) = (Vec::from_iter(run.iter().map(|(earlier, _)| earlier + 1)), run[0].1 + 1);
            self.say(
                format!("{} moved to {to}", numbered("frame", &from)),
                json!({"kind": "frame-moved", "frames": from, "to": to}),
            );
        }
        let mut retimed: BTreeMap<[u16; 2], Vec<usize>> = BTreeMap::new();
        for (earlier, index) in kept {
            retimed
                .entry([old.frames[earlier].duration, new.frames[index].duration])
                .or_default()
                .push(index + 1);
        }
        for ([from, to], frames) in retimed.into_iter().filter(|([from, to], _)| from != to) {
            let data = json!({"kind": "duration", "frames": frames, "from": from, "to": to});
            self.say(format!("{}: {from} ms -> {to} ms", numbered("frame", &frames)), data);
        }
    }

    pub(super) fn compare_layers(&mut self) {
        let (old, new) = (self.old.document.clone(), self.new.document.clone());
        let noun = |layer: &Layer| if layer.is_group() { "group" } else { "layer" };
        for layer in old.layers.iter().filter(|layer| new.layer(layer.id).is_err()) {
            let path = old.path(layer.id);
            self.say(
                format!("{} {path} removed", noun(layer)),
                json!({"kind": "layer-removed", "layer": path}),
            );
        }
        for layer in &new.layers {
            let path = new.path(layer.id);
            let subject = format!("{} {path}", noun(layer));
            let Ok(earlier) = old.layer(layer.id) else {
                let hidden = if layer.visible { "" } else { ", hidden" };
                self.say(format!("{subject} added{hidden}"), json!({"kind": "layer-added", "layer": path}));
                continue;
            };
            if earlier.name != layer.name {
                let data = json!({"kind": "layer-renamed", "layer": path, "from": earlier.name});
                self.say(format!("{} {} renamed to {}", noun(layer), old.path(layer.id), layer.name), data);
            }
            let siblings = Vec::from_iter(new.children(layer.parent).map(|other| {
                old.layer(other.id)
                    .ok()
                    .filter(|earlier| earlier.parent == layer.parent)
                    .map(|earlier| old.rank(earlier))
            }));
            if !in_order(&siblings)[new.rank(layer)] {
                let place = match (new.layer_below(layer.id), layer.parent) {
                    (Some(below), _) => format!("above {}", below.name),
                    (None, Some(group)) => format!("to the bottom of {}", new.path(group)),
                    (None, None) => "to the bottom".into(),
                };
                let data = json!({"kind": "layer-moved", "layer": path, "to": new.rank(layer) + 1});
                self.say(format!("{subject} moved {place}"), data);
            }
            self.compare_fields(
                &subject,
                json!({"kind": "layer", "layer": path}),
                [earlier, layer],
                &["name", "parent"],
            );
        }
    }

    /// A tag that has only gained a new frame, or lost a removed one, is not said to have changed.
    pub(super) fn compare_tags(&mut self) {
        let (old, new) = (self.old.document.clone(), self.new.document.clone());
        for tag in old.tags.iter().filter(|tag| new.tags.iter().all(|other| other.id != tag.id)) {
            self.say(format!("tag {} removed", tag.name), json!({"kind": "tag-removed", "tag": tag.name}));
        }
        for tag in &new.tags {
            let (name, ends) = (&tag.name, [tag.first + 1, tag.last + 1]);
            let Some(earlier) = old.tags.iter().find(|other| other.id == tag.id) else {
                self.say(
                    format!("tag {name} added, on {}", range_of(tag)),
                    json!({"kind": "tag-added", "tag": name, "to": ends}),
                );
                continue;
            };
            if earlier.name != *name {
                self.say(
                    format!("tag {} renamed to {name}", earlier.name),
                    json!({"kind": "tag-renamed", "tag": name, "from": earlier.name}),
                );
            }
            let [before, after] = [(&old, earlier), (&new, tag)].map(|(document, tag)| {
                let mut frames = frames_of(document, tag);
                frames.retain(|frame| self.old.has_frame(*frame) && self.new.has_frame(*frame));
                frames.sort();
                frames
            });
            if before != after {
                let data = json!({"kind": "tag-frames", "tag": name, "from": [earlier.first + 1, earlier.last + 1], "to": ends});
                self.say(format!("tag {name}: {} -> {}", range_of(earlier), range_of(tag)), data);
            }
            self.compare_fields(
                &format!("tag {name}"),
                json!({"kind": "tag", "tag": name}),
                [earlier, tag],
                &["name", "first", "last"],
            );
        }
    }

    pub(super) fn compare_slices(&mut self) {
        let (old, new) = (self.old.document.clone(), self.new.document.clone());
        let [before, after] = [&old, &new]
            .map(|document| BTreeMap::from_iter(document.slices.iter().map(|slice| (slice.id, slice))));
        for slice in old.slices.iter().filter(|slice| !after.contains_key(&slice.id)) {
            self.say(
                format!("slice {} removed", slice.name),
                json!({"kind": "slice-removed", "slice": slice.name}),
            );
        }
        for slice in &new.slices {
            let name = &slice.name;
            let Some(&earlier) = before.get(&slice.id) else {
                let area = slice.keys.iter().find_map(|(_, shape)| Some(self.in_new((*shape)?.bounds)));
                let place = area.map(|area| format!(", at {}", region(area))).unwrap_or_default();
                self.say(
                    format!("slice {name} added{place}"),
                    json!({"kind": "slice-added", "slice": name, "region": area}),
                );
                continue;
            };
            if earlier.name != *name {
                let data = json!({"kind": "slice-renamed", "slice": name, "from": earlier.name});
                self.say(format!("slice {} renamed to {name}", earlier.name), data);
            }
            if self.new.shift.is_some() {
                self.compare_shapes(earlier, slice);
            }
            self.compare_fields(
                &format!("slice {name}"),
                json!({"kind": "slice", "slice": name}),
                [earlier, slice],
                &["name", "keys"],
            );
        }
    }

    fn compare_shapes(&mut self, earlier: &Slice, slice: &Slice) {
        let (old, new) = (self.old.document.clone(), self.new.document.clone());
        let before = BTreeMap::from_iter(old.frame_ids().zip(earlier.shapes(&old.frames)));
        let pairs = new.frame_ids().zip(slice.shapes(&new.frames)).zip(1..);
        let mut changed = Vec::from_iter(
            pairs.filter_map(|((frame, shape), number)| Some(([*before.get(&frame)?, shape], number))),
        );
        changed.retain(|([from, to], _)| from != to);
        for run in changed.chunk_by(|left, right| left.0 == right.0) {
            let frames = Vec::from_iter(run.iter().map(|(_, number)| *number));
            let areas = run[0].0.map(|shape| shape.map(|shape| self.in_new(shape.bounds)));
            let [from, to] = areas.map(|area| area.map_or("none".into(), region));
            let what =
                if from == to { "its centre or pivot changed".into() } else { format!("{from} -> {to}") };
            let data = json!({"kind": "slice-shape", "slice": slice.name, "frames": frames, "from": areas[0], "to": areas[1]});
            self.say(format!("slice {}, {}: {what}", slice.name, numbered("frame", &frames)), data);
        }
    }

    pub(super) fn compare_notes(&mut self) {
        let (old, new) = (self.old.document.clone(), self.new.document.clone());
        let removed = old
            .notes
            .iter()
            .filter(|note| new.notes.iter().all(|other| other.id != note.id))
            .map(|note| (note, "removed"));
        let changed =
            new.notes.iter().filter_map(|note| match old.notes.iter().find(|other| other.id == note.id) {
                None => Some((note, "added")),
                Some(earlier) => {
                    (earlier.done != note.done).then_some((note, if note.done { "done" } else { "reopened" }))
                }
            });
        for (note, verb) in removed.chain(changed) {
            self.say(
                format!("note {} {verb}", quoted(&note.text)),
                json!({"kind": format!("note-{verb}"), "note": note.text}),
            );
        }
    }
}
