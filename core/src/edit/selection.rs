//! The marquee, and moving its pixels without harming what they pass over.
//!
//! Every move is committed and saved at once. The selection remembers what it covered, and the next
//! move puts that back.

use super::{Clip, Ink, Mark, Pass};
use crate::document::{Cel, ContentId, Document, Picture, Place};
use crate::geometry::{Mask, Placement, Point};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Selection {
    /// Never empty. After a move it may reach past the canvas.
    pub mask: Rc<Mask>,
    /// Set once the pixels have been moved or pasted.
    pub(super) floating: Option<Rc<Carried>>,
}

/// Pixels that can be taken away from a cel again.
#[derive(Clone, Debug)]
pub struct Carried {
    pub place: Place,
    pub clip: Clip,
    /// The cel when the pixels were last seen in it.
    seen: Cel,
    /// Its id then, as it is stored.
    seen_id: ContentId,
    /// What shows when they leave.
    under: Cel,
    /// Twice the centre that they were last turned about, so that four turns bring them home.
    pub(super) pivot: Option<Point>,
    /// The person has put them over other art or past the edge, which only this still remembers.
    pub(super) hides_art: bool,
    /// What they were before they were first transformed, and how they have been. Each transform starts from that.
    pub(super) shaped: Option<(Clip, Placement)>,
}

impl Selection {
    pub fn of(mask: Mask) -> Option<Self> {
        (!mask.is_empty()).then(|| Self { mask: Rc::new(mask), floating: None })
    }

    /// Whether [`Selection::pick_up`] at this place depends on more than the cel there.
    pub fn floats_at(&self, place: Place) -> bool {
        self.floating.as_ref().is_some_and(|floating| floating.place == place)
    }

    /// Whether it was put down at `place`, and nothing has changed there since.
    pub(super) fn rests_at(&self, document: &Document, place: Place) -> bool {
        self.floating
            .as_ref()
            .is_some_and(|floating| floating.place == place && floating.seen_id == document.cel(place).id())
    }

    pub fn pick_up(&self, document: &Document, place: Place) -> Carried {
        let (seen, seen_id) = (all_of(document, place), document.cel(place).id());
        let Some(floating) = self.floating.as_ref().filter(|floating| floating.place == place) else {
            return Carried {
                place,
                clip: Clip::of(&seen, Rc::clone(&self.mask)),
                seen,
                seen_id,
                under: Cel::default(),
                pivot: None,
                hides_art: false,
                shaped: None,
            };
        };
        // What was drawn inside the marquee since the last move goes along with it.
        let mut clip = floating.clip.clone();
        let drawn = seen.difference(&floating.seen).intersect(&self.mask);
        clip.cel.copy_from(&seen, &drawn);
        clip.cel.tidy();
        let shaped = floating.shaped.clone().filter(|_| floating.seen_id == seen_id);
        Carried { clip, seen, seen_id, shaped, ..Carried::clone(floating) }
    }

    pub(super) fn follow_to(&mut self, document: &Document, place: Place) {
        let is_copy = |floating: &&mut Rc<Carried>| {
            floating.place.layer == place.layer && floating.seen_id == document.cel(place).id()
        };
        if let Some(floating) = self.floating.as_mut().filter(is_copy) {
            Rc::make_mut(floating).place = place;
        }
    }

    pub(super) fn around(carried: Carried) -> Self {
        Self { mask: Rc::clone(&carried.clip.mask), floating: Some(Rc::new(carried)) }
    }
}

/// The pixels of a place, with those beyond the canvas. In an indexed cel they are palette entries, so that a pixel that
/// moves keeps its own of several equal swatches.
pub(super) fn all_of(document: &Document, place: Place) -> Cel {
    match document.whole_picture(place) {
        Picture::Indexed(values, _) if document.mode.transparent().is_some() => values.rendered(),
        picture => picture.rendered(),
    }
}

impl Carried {
    /// `clip`, just put down on `under` at `place` in `document`.
    pub(super) fn put_down(clip: Clip, under: Cel, document: &Document, place: Place) -> Self {
        let (seen, seen_id) = (all_of(document, place), document.cel(place).id());
        Self { place, seen, seen_id, under, clip, pivot: None, hides_art: false, shaped: None }
    }

    /// Whether forgetting it would lose pixels: its own that were not kept past the edge, or those that it covers.
    pub(super) fn is_needed(&self, document: &Document) -> bool {
        let Some(painted) = self.clip.cel.bounds() else { return false };
        let covered = self.under.bounds().and_then(|under| under.intersect(painted));
        let covered = covered.map(|area| self.under.painted(area));
        !self.seen.bounds().map_or(document.bounds, |kept| kept.union(document.bounds)).encloses(painted)
            || covered.is_some_and(|covered| !covered.intersect(&self.clip.painted()).is_empty())
    }
    /// The carried pixels, less those that someone has painted since they were picked up.
    fn vacated(&self, document: &Document) -> Mask {
        let kept = self.seen.bounds().map_or(document.bounds, |kept| kept.union(document.bounds));
        self.clip.painted().clip(kept).subtract(&all_of(document, self.place).difference(&self.seen))
    }

    /// Takes the pixels away.
    pub fn leave(&self, document: &Document) -> Pass {
        Pass::new(self.place, vec![Mark::Draw(self.vacated(document).into(), Ink::Cel(self.under.clone()))])
            .overflowing()
    }

    /// The cel as it is once the pixels have left.
    pub(super) fn left_behind(&self, document: &Document) -> Cel {
        let mut cel = all_of(document, self.place);
        cel.copy_from(&self.under, &self.vacated(document));
        cel
    }
}
