//! The person's scaling, turning and skewing. Each is a step at once, and starts from the pixels as they first were.

use super::{Actor, Carried, Clip, Meter, Request, Selection, Session};
use crate::document::{Document, Place};
use crate::error;
use crate::error::Result;
use crate::geometry::Placement;
use std::rc::Rc;

/// Up to this many pixels, a preview is exactly what will be kept.
const FINE_PREVIEW: u64 = 1 << 16;

/// The selection, or else all of the cel, ready to be placed anew.
pub struct Lifted {
    carried: Carried,
    original: Clip,
    pub placement: Placement,
}

impl Session {
    /// The box that the handles are on.
    pub fn placement(&self) -> Option<Placement> {
        let selection = self.selection_or_all().ok()?;
        let floating =
            selection.floating.as_ref().filter(|_| selection.rests_at(self.document(), self.place));
        floating.and_then(|floating| Some(floating.shaped.as_ref()?.1)).or_else(|| {
            let shape = self.in_one_piece(Clip { mask: Rc::clone(&selection.mask), cel: Default::default() });
            shape.ok()?.mask.bounds().map(Placement::of)
        })
    }

    /// What floats goes on floating in a copy of its cel, so that each frame of a swing is turned from the original.
    pub fn go_to(&mut self, place: Place) {
        self.place = place;
        for selection in self.selection.iter_mut().chain(&mut self.drifting) {
            selection.follow_to(self.editor.document(), place);
        }
    }

    pub fn lift(&self) -> Result<Lifted> {
        let carried = self.pick_up_or_all()?;
        let original = match &carried.shaped {
            Some((original, _)) => original.clone(),
            None => self.in_one_piece(carried.clip.clone())?,
        };
        let placement = self.placement().ok_or_else(|| error!(NotFound, "Nothing is selected."))?;
        Ok(Lifted { carried, original, placement })
    }

    pub fn sketch(&self, lifted: &Lifted, placement: &Placement) -> Option<Document> {
        let is_fine = placement.bounds_of(lifted.original.cel.bounds()?).area() <= FINE_PREVIEW;
        let source =
            if is_fine { self.source_for(&lifted.original, placement) } else { lifted.original.clone() };
        let clip = Meter::at_once(async |meter| source.sketched(placement, is_fine, meter).await).ok()?;
        self.drafted(self.document(), self.relocation(Some(&lifted.carried), &clip))
    }

    /// A turn finds the art's lines by their lightness, so it needs colours.
    fn source_for(&self, clip: &Clip, placement: &Placement) -> Clip {
        if placement.is_turned() { clip.in_colors(&self.document().palette) } else { clip.clone() }
    }

    pub fn placed(&self, clip: &Clip, placement: Placement) -> Result<Clip> {
        let clip = self.source_for(clip, &placement);
        self.editor.paced(async move |meter| clip.placed(&placement, meter).await)
    }

    pub fn place_anew(&mut self, lifted: &Lifted, placement: Placement) -> Result<()> {
        let Lifted { carried, original, .. } = lifted;
        let (mut unmoved, unselected) = (placement, self.selection.is_none());
        unmoved.pivot = lifted.placement.pivot;
        if unmoved == lifted.placement {
            self.selection = Some(Selection::around(carried.clone()));
        } else {
            let clip = self.placed(original, placement)?;
            let request = Request::new(self.relocation(Some(carried), &clip), Actor::Person, "transform");
            self.apply_and_follow(request, Some(carried), clip, self.place)?;
        }

        if let Some(landed) = self.landed() {
            landed.shaped = Some((original.clone(), placement));
        }
        self.drifting = self.selection.take_if(|_| unselected);
        Ok(())
    }
}
