//! Merges the canvas edge by edge, and the sprite's own properties.

use super::{Merger, who};
use crate::compare::fields::{merge_fields, pick};
use crate::compare::words::{region, size};
use crate::document::{Conflict, Grid, Part, Place, Side, SpriteFields};
use crate::ensure;
use crate::error::Result;
use crate::geometry::{Mask, Rect, point};
use serde_json::json;

impl Merger {
    fn edges(&self) -> [[i32; 3]; 4] {
        [0, 1, 2, 3]
            .map(|edge| self.sides.each_ref().map(|side| <[i32; 4]>::from(side.document.bounds)[edge]))
    }

    /// An edge that both moved is where we put it.
    pub(super) fn merge_canvas(&mut self) -> Result<()> {
        let [left, top, right, bottom] = self.edges().map(|edges| pick(edges).unwrap_or(edges[1]));
        ensure!(
            left <= right && top <= bottom,
            InvalidInput,
            "The two sides cropped the sprite to parts that do not meet."
        );
        // Coordinates count as they do for the side whose edge is taken.
        let shift = |edge: usize, taken: i32| {
            self.sides[if self.edges()[edge][1] == taken { 1 } else { 2 }].shift.unwrap_or_default()
        };
        self.translation.shift = point(shift(0, left).x, shift(1, top).y);
        self.merged.structure_mut().bounds = Rect { left, top, right, bottom };
        Ok(())
    }

    pub(super) fn merge_sprite_fields(&mut self) {
        let (bounds, shift) = (self.merged.bounds, self.translation.shift);
        let fields =
            self.sides.each_ref().map(|side| SpriteFields { bounds, ..side.document.sprite_fields() });
        if let Some((merged, mut theirs)) = merge_fields(fields.each_ref().map(Some)) {
            self.merged.structure_mut().set_sprite_fields(merged);
            if let Some(grid) = theirs.get_mut("grid") {
                *grid = json!(fields[2].grid.map(|Grid(cell)| Grid(cell.shifted(shift))));
            }
            self.dispute("the sprite", Part::Sprite, None, theirs);
        }
        let is_disputed = self.edges().into_iter().any(|edges| pick(edges).is_none());
        if is_disputed {
            let theirs = Rect::from(self.edges().map(|edges| pick(edges).unwrap_or(edges[2])));
            self.offer_canvas(
                &format!("the canvas: both resized it (theirs: {})", size(theirs)),
                Side::Theirs,
                theirs,
                None,
            );
        }
        for side in Side::BOTH.into_iter().filter(|side| !is_disputed || *side == Side::Ours) {
            if let Some(area) = self.painted_beyond_canvas(side) {
                let (painter, cropper) = (who(side).to_lowercase(), who(side.other()).to_lowercase());
                let text = format!(
                    "the canvas: {cropper} cropped off {}, where {painter} painted. That art is kept beyond the edge",
                    region(area.shifted(shift))
                );
                self.offer_canvas(&text, side, bounds.union(self.side(side).document.bounds), Some(area));
            }
        }
    }

    fn offer_canvas(&mut self, text: &str, side: Side, bounds: Rect, area: Option<Rect>) {
        let patch = json!({"bounds": bounds.shifted(self.translation.shift)}).to_string();
        self.note(text, None, area, Some(Conflict::Fields { part: Part::Sprite, side, patch }));
    }

    /// Around what a side has painted on its canvas, that the merged canvas leaves out.
    fn painted_beyond_canvas(&self, side: Side) -> Option<Rect> {
        let (base, own) = (&self.sides[0].document, &self.side(side).document);
        let cut_off = Some(Mask::from(own.bounds).subtract(&self.merged.bounds.into()))
            .filter(|mask| !mask.is_empty())?;
        let places = own
            .frame_ids()
            .flat_map(|frame| own.layers.iter().map(move |layer| Place { frame, layer: layer.id }));
        let is_art =
            |place: &Place| own.layer(place.layer).is_ok_and(|layer| !layer.is_group() && !layer.reference);
        Rect::around(places.filter(is_art).filter(|place| self.has_painted(side, *place)).filter_map(
            |place| {
                let [before, after] = [base, own].map(|document| document.whole_picture(place).rendered());
                before.difference(&after).intersect(&after.painted(own.bounds)).intersect(&cut_off).bounds()
            },
        ))
    }
}
