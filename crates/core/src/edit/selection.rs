//! The marquee, and moving its pixels without harming what they pass over.
//!
//! Every move is committed and saved at once. The selection remembers what it covered, and the next
//! move puts that back.

use super::change::ChangeId;
use super::{Clip, Ink, PaintOp, Pass};
use crate::document::{Cel, ContentId, Document, Grid, Picture, Place};
use crate::geometry::{Mask, Placement, Point, Rect};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Selection {
    /// Never empty. After a move it may reach past the canvas.
    pub mask: Rc<Mask>,
    /// Set once the pixels have been moved or pasted.
    pub(super) floating: Option<Rc<FloatingPixels>>,
}

/// Pixels that can be taken away from a cel again.
#[derive(Clone, Debug)]
pub struct FloatingPixels {
    pub place: Place,
    pub clip: Clip,
    /// Set if they are whole cells of a tilemap. The clip then counts cells, and holds placed tiles.
    pub cells: Option<Grid>,
    /// The cel when the pixels were last seen in it.
    pub(super) seen: Cel,
    /// Its id then, as it is stored.
    pub(super) seen_id: ContentId,
    /// What shows when they leave.
    pub(super) under: Cel,
    /// Twice the centre that they were last turned about, so that four turns bring them home.
    pub(super) pivot: Option<Point>,
    /// The box that they were last flipped in, so that a second flip brings them home.
    pub(super) flipped_in: Option<Rect>,
    /// The person has put them over other art or past the edge, which only this still remembers.
    pub(super) hides_art: bool,
    /// What they were before they were first transformed, and how they have been. Each transform starts from that.
    pub(super) shaped: Option<(Clip, Placement)>,
    /// The step that put them down.
    pub(super) step: Option<ChangeId>,
    /// Whether they come from running that step again, since an earlier one was taken back.
    pub(super) is_replayed: bool,
    /// Those of the other cels of the timeline's range, which go wherever these go.
    pub(super) others: Vec<FloatingPixels>,
}

impl Selection {
    pub fn of(mask: Mask) -> Option<Self> {
        (!mask.is_empty()).then(|| Self { mask: Rc::new(mask), floating: None })
    }

    /// Whether [`Selection::pick_up`] at this place depends on more than the cel there.
    pub fn floats_at(&self, place: Place) -> bool {
        self.floating_at(place).is_some()
    }

    pub(super) fn floating_at(&self, place: Place) -> Option<&FloatingPixels> {
        let first = self.floating.as_deref()?;
        [first].into_iter().chain(&first.others).find(|floating| floating.place == place)
    }

    /// Whether it was put down at `place`, and nothing has changed there since.
    pub(super) fn rests_at(&self, document: &Document, place: Place) -> bool {
        self.floating_at(place).is_some_and(|floating| floating.seen_id == document.cel(place).id())
    }

    /// The cells of a tilemap that it is made of, if it has no part of one. Taking away their pixels would change those
    /// tiles all over the map, so it is the cells that move.
    pub fn whole_cells(&self, document: &Document, place: Place) -> Option<(Grid, Mask)> {
        let grid = document.tilemap(place)?.grid;
        let seen = self.mask.clip(document.bounds);
        let cells = grid.cells_under(&seen);
        (grid.pixels_under(&cells).clip(document.bounds) == seen && !seen.is_empty()).then_some((grid, cells))
    }

    pub fn pick_up(&self, document: &Document, place: Place) -> FloatingPixels {
        let Some(floating) = self.floating_at(place) else {
            return match self.whole_cells(document, place) {
                Some((grid, cells)) => FloatingPixels::lifted(document, place, cells.into(), Some(grid)),
                None => self.pick_up_pixels(document, place),
            };
        };
        // What was drawn inside the marquee since the last move goes along with it.
        let seen = all_of(document, place, floating.cells);
        let seen_id = document.cel(place).id();
        let mut clip = floating.clip.clone();
        let drawn = seen.difference(&floating.seen).intersect(&clip.mask);
        clip.cel.copy_from(&seen, &drawn);
        clip.cel.tidy();
        let shaped = floating.shaped.clone().filter(|_| floating.seen_id == seen_id);
        FloatingPixels { clip, seen, seen_id, shaped, others: Vec::new(), ..floating.clone() }
    }

    /// As pixels, also where they are whole cells.
    pub fn pick_up_pixels(&self, document: &Document, place: Place) -> FloatingPixels {
        match self.floating_at(place) {
            Some(floating) if floating.cells.is_none() => self.pick_up(document, place),
            _ => FloatingPixels::lifted(document, place, Rc::clone(&self.mask), None),
        }
    }

    pub(super) fn follow_to(&mut self, document: &Document, place: Place) {
        let is_copy = |floating: &&mut Rc<FloatingPixels>| {
            floating.others.is_empty()
                && floating.place.layer == place.layer
                && floating.seen_id == document.cel(place).id()
        };
        if let Some(floating) = self.floating.as_mut().filter(is_copy) {
            Rc::make_mut(floating).place = place;
        }
    }

    pub(super) fn around(carried: FloatingPixels) -> Self {
        Self { mask: carried.marquee(&carried.clip), floating: Some(Rc::new(carried)) }
    }
}

/// The pixels of a place, with those beyond the canvas. In an indexed cel they are palette entries, so that a pixel that
/// moves keeps its own of several equal swatches. With `cells`, its placed tiles.
pub(super) fn all_of(document: &Document, place: Place, cells: Option<Grid>) -> Cel {
    match document.whole_picture(place) {
        _ if cells.is_some() => document.cel(place),
        Picture::Indexed(values, _) if document.mode.transparent().is_some() => values.rendered(),
        picture => picture.rendered(),
    }
}

impl FloatingPixels {
    fn lifted(document: &Document, place: Place, mask: Rc<Mask>, cells: Option<Grid>) -> Self {
        let mut carried =
            Self::put_down(Clip { mask, cel: Cel::default() }, Cel::default(), document, place, cells);
        carried.clip = Clip::of(&carried.seen, carried.clip.mask);
        carried
    }

    /// `clip`, just put down on `under` at `place` in `document`.
    pub(super) fn put_down(
        clip: Clip,
        under: Cel,
        document: &Document,
        place: Place,
        cells: Option<Grid>,
    ) -> Self {
        Self {
            place,
            clip,
            cells,
            seen: all_of(document, place, cells),
            seen_id: document.cel(place).id(),
            under,
            pivot: None,
            flipped_in: None,
            hides_art: false,
            shaped: None,
            step: None,
            is_replayed: false,
            others: Vec::new(),
        }
    }

    /// In the units of its clip.
    pub fn canvas(&self, document: &Document) -> Rect {
        self.cells.map_or(document.bounds, |grid| grid.cells_of(document.bounds))
    }

    /// Around its clip, or around what has become of that, in pixels.
    pub fn marquee(&self, clip: &Clip) -> Rc<Mask> {
        self.cells.map_or_else(|| Rc::clone(&clip.mask), |grid| Rc::new(grid.pixels_under(&clip.mask)))
    }

    /// The canvas, and what the cel had beyond it.
    fn kept(&self, document: &Document) -> Rect {
        let canvas = self.canvas(document);
        self.seen.bounds().map_or(canvas, |kept| kept.union(canvas))
    }

    /// Whether they were put down by a step, and leave what was there before when they go.
    pub fn floats(&self) -> bool {
        self.step.is_some()
    }

    /// Whether forgetting it would lose pixels: its own that were not kept past the edge, or those that it covers.
    pub(super) fn is_needed(&self, document: &Document) -> bool {
        let Some(painted) = self.clip.cel.bounds() else { return false };
        let covered = self.under.bounds().and_then(|under| under.intersect(painted));
        let covered = covered.map(|area| self.under.painted(area));
        !self.kept(document).encloses(painted)
            || covered.is_some_and(|covered| !covered.intersect(&self.clip.painted()).is_empty())
    }
    /// The carried pixels, less those that someone has painted since they were picked up.
    fn vacated(&self, document: &Document) -> Mask {
        let painted_since = all_of(document, self.place, self.cells).difference(&self.seen);
        self.clip.painted().clip(self.kept(document)).subtract(&painted_since)
    }

    /// Takes the pixels away.
    pub fn leave(&self, document: &Document) -> Pass {
        Pass::new(
            self.place,
            vec![PaintOp::Draw(self.vacated(document).into(), Ink::Cel(self.under.clone()))],
        )
        .overflowing()
    }

    /// What they would lie on at a place: its cel, once they have left it.
    pub(super) fn under_landing(&self, document: &Document, place: Place) -> Cel {
        let mut cel = all_of(document, place, self.cells);
        if place == self.place {
            cel.copy_from(&self.under, &self.vacated(document));
        }
        cel
    }
}
