//! The three-way merge of sprites.
//!
//! Each part is merged in the terms of the base, into one document. Whatever both sides changed differently is a conflict:
//! ours shows, and a note has what is needed to take theirs instead.

mod canvas;
mod cels;
mod files;
mod frames;
mod layers;
mod marks;
mod order;
mod palette;
mod pixels;
mod tiles;
mod twins;

pub use files::merge_files;

use super::Diff;
use super::aligned::{Aligned, Aligner, in_mode_of};
use super::fields::pick;
use super::words::{field_name, field_value};
use crate::document::matching::Translation;
use crate::document::{Conflict, Document, FrameId, MAX_NOTE, MAX_NOTES, Note, Part, Place, Side, TilesetId};
use crate::error::{Result, plain, shortened};
use crate::geometry::Rect;
use crate::{ensure, error};
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::ops::RangeFrom;

/// A line for each.
#[derive(Debug, Default)]
pub struct MergeReport {
    pub conflicts: Vec<String>,
    /// What had to be decided without certainty, and is worth a look.
    pub notices: Vec<String>,
}

struct Merger {
    /// The base, ours and theirs.
    sides: [Aligned; 3],
    merged: Document,
    /// From the terms of the base to those of the result.
    translation: Translation,
    swatch_count: usize,
    tile_counts: BTreeMap<TilesetId, u32>,
    fresh_ids: RangeFrom<u64>,
    conflicts: Vec<Note>,
    notices: Vec<String>,
}

/// Fails if the two sides cannot be lined up, or if the result would be past a limit.
pub fn merge(documents @ [base, ours, theirs]: [&Document; 3]) -> Result<(Document, MergeReport)> {
    let mut merger = match Merger::of(documents) {
        Ok(merger) => merger,
        Err(cause) => {
            let is_same = |old, new| Diff::of(old, new).changes.is_empty();
            let only_change = if is_same(base, ours) {
                Some(theirs)
            } else {
                (is_same(base, theirs) || is_same(ours, theirs)).then_some(ours)
            };
            return only_change.map(|document| (document.clone(), MergeReport::default())).ok_or(cause);
        }
    };
    merger.unite_twins();
    merger.merge_canvas()?;
    merger.merge_frames()?;
    merger.merge_layers()?;
    merger.merge_sprite_fields();
    merger.merge_marks();
    let disputed = merger.merge_cels();
    merger.keep_disputed_pixels(disputed);
    merger.merge_tilesets();
    merger.merge_palettes()?;
    merger.tell_doubts();
    merger.finish()
}

impl Merger {
    fn of(documents: [&Document; 3]) -> Result<Self> {
        let modes = documents.map(|document| document.mode.name());
        let mode = pick(modes).ok_or_else(|| {
            error!(
                InvalidInput,
                "We converted the sprite to {} and they to {}, so the two cannot be lined up.",
                modes[1],
                modes[2]
            )
        })?;
        let [base, ours, theirs] = in_mode_of(documents, documents[if modes[1] == mode { 1 } else { 2 }]);
        let (mut aligner, base) = Aligner::new(&base);
        let sides = [base, aligner.align(&ours), aligner.align(&theirs)];
        for side in Side::BOTH {
            ensure!(
                sides[position_of(side)].shift.is_some(),
                InvalidInput,
                "{} scaled the sprite, or drew it anew at another size, so the two cannot be lined up.",
                who(side)
            );
        }
        let mut merged = sides[1].document.outline();
        merged.structure_mut().cel_settings.clear();
        let (translation, swatch_count, tile_counts, conflicts, notices) = Default::default();
        Ok(Self {
            sides,
            merged,
            translation,
            swatch_count,
            tile_counts,
            fresh_ids: aligner.fresh_ids,
            conflicts,
            notices,
        })
    }

    fn side(&self, side: Side) -> &Aligned {
        &self.sides[position_of(side)]
    }

    fn documents(&self) -> [Document; 3] {
        self.sides.each_ref().map(|side| side.document.clone())
    }

    fn fresh_id(&mut self) -> u64 {
        self.fresh_ids.next().unwrap_or_default()
    }

    /// From 1.
    fn number_of(&self, frame: FrameId) -> usize {
        self.merged.frame_index(frame).map_or(0, |index| index + 1)
    }

    /// Without a frame the note is on the first, and without a region on all of the canvas.
    fn note(&mut self, text: &str, frame: Option<FrameId>, region: Option<Rect>, conflict: Option<Conflict>) {
        let (frame, region) =
            (frame.unwrap_or(self.merged.frames[0].id), region.unwrap_or(self.merged.bounds));
        let (id, text) =
            (self.fresh_id(), shortened(&plain(text).replace(char::is_control, " "), MAX_NOTE - 1));
        self.conflicts.push(Note {
            id,
            text,
            region,
            frame,
            by: Note::BY_MERGE.into(),
            done: false,
            conflict,
        });
    }

    /// Notes the fields of a record that both sides changed. `theirs` has their values.
    fn dispute(&mut self, subject: &str, part: Part, frame: Option<FrameId>, theirs: Map<String, Value>) {
        let field = |(name, value): (&String, &Value)| match field_value(name, value) {
            Some(value) => format!("{} (theirs: {value})", field_name(name)),
            None => field_name(name),
        };
        if !theirs.is_empty() {
            let text = format!(
                "{subject}: both changed its {}",
                Vec::from_iter(theirs.iter().map(field)).join(" and ")
            );
            let conflict =
                Conflict::Fields { part, side: Side::Theirs, patch: Value::from(theirs).to_string() };
            self.note(&text, frame, None, Some(conflict));
        }
    }

    fn note_removal(&mut self, subject: &str, part: Part, frame: Option<FrameId>, by: Side) {
        let text = format!(
            "{subject}: {} removed it and {} changed it, so it is kept",
            who(by).to_lowercase(),
            who(by.other()).to_lowercase()
        );
        self.note(&text, frame, None, Some(Conflict::Removal { part, by }));
    }

    /// The side that lacks a record of the base, if only one does.
    fn remover(has: [bool; 3]) -> Option<Side> {
        match has {
            [true, false, true] => Some(Side::Ours),
            [true, true, false] => Some(Side::Theirs),
            _ => None,
        }
    }

    /// Whether a side has changed the cel at a place of the base.
    fn has_painted(&self, side: Side, place: Place) -> bool {
        self.side(side).has_place(place)
            && self.side(side).document.cel(place) != self.sides[0].document.cel(place)
    }

    /// A doubt about one side matters only where the other side has painted.
    fn tell_doubts(&mut self) {
        let base = self.sides[0].document.clone();
        let places = Vec::from_iter(
            base.frame_ids()
                .flat_map(|frame| base.layers.iter().map(move |layer| Place { frame, layer: layer.id })),
        );
        for side in Side::BOTH {
            let Aligned { doubtful_frames, doubtful_layers, .. } = self.side(side);
            let is_doubtful = |place: &&Place| {
                doubtful_frames.contains(&place.frame) || doubtful_layers.contains(&place.layer)
            };
            let mut notices = Vec::new();
            for place in
                places.iter().filter(is_doubtful).filter(|place| self.has_painted(side.other(), **place))
            {
                let (one, other) = (who(side), who(side.other()).to_lowercase());
                let notice = match (doubtful_layers.contains(&place.layer), self.number_of(place.frame)) {
                    (true, _) => format!(
                        "{one} seem to have renamed layer {} and given its name to another. What {other} painted on it has followed its art.",
                        base.path(place.layer)
                    ),
                    (false, number) => format!(
                        "{one} may have added, moved or removed one of several equal frames, and {other} painted one of them. That paint is in frame {number}."
                    ),
                };
                notices.extend((!notices.contains(&notice)).then_some(notice));
            }
            self.notices.extend(notices);
        }
    }

    fn finish(mut self) -> Result<(Document, MergeReport)> {
        ensure!(
            self.merged.notes.len() + self.conflicts.len() <= MAX_NOTES,
            LimitExceeded,
            "There are {} conflicts, and a sprite holds at most {MAX_NOTES} notes to mark them.",
            self.conflicts.len()
        );
        let conflicts = self.conflicts.iter().map(|note| note.text.clone()).collect();
        self.merged.structure_mut().notes.extend(self.conflicts);
        let mut document = self.merged.translated(&self.translation);
        let structure = document.structure_mut();
        // What was removed has been numbered after what stays.
        structure.palette.truncate(self.swatch_count);
        for tileset in &mut structure.tilesets {
            tileset.count = self.tile_counts.get(&tileset.id).copied().unwrap_or(tileset.count);
            tileset.trim_data();
        }
        document.validate()?;
        document.conform();
        Ok((
            document,
            MergeReport { conflicts, notices: self.notices.iter().map(|notice| plain(notice)).collect() },
        ))
    }
}

/// In an array of the base, ours and theirs.
fn position_of(side: Side) -> usize {
    1 + side as usize
}

fn who(side: Side) -> &'static str {
    match side {
        Side::Ours => "We",
        Side::Theirs => "They",
    }
}
