//! The person's scaling, turning and skewing. Each is a step at once, and starts from the pixels as they first were.

use super::{Clip, FloatingPixels, Selection, Session, TransferKind, WorkMeter};
use crate::document::{Document, Place};
use crate::error;
use crate::error::Result;
use crate::geometry::Placement;
use std::rc::Rc;

/// Up to this many pixels, a preview is exactly what will be kept.
const FINE_PREVIEW: u64 = 1 << 16;

/// The selection, or else all of the cel, ready to be placed anew.
pub struct TransformSource {
    carried: FloatingPixels,
    original: Clip,
    /// When it was lifted.
    revision: u64,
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

    pub fn lift(&self) -> Result<TransformSource> {
        let carried = self.pick_up_or_all()?;
        let is_of_cells = carried.cells.is_some();
        crate::ensure!(
            !is_of_cells,
            InvalidInput,
            "Cells can be moved, flipped and rotated, but not scaled or skewed."
        );
        let original = match &carried.shaped {
            Some((original, _)) => original.clone(),
            None => self.in_one_piece(carried.clip.clone())?,
        };
        let placement = self.placement().ok_or_else(|| error!(NotFound, "Nothing is selected."))?;
        Ok(TransformSource { carried, original, revision: self.revision(), placement })
    }

    pub fn sketch(&self, lifted: &TransformSource, placement: &Placement) -> Option<Document> {
        let is_fine = placement.bounds_of(lifted.original.cel.bounds()?).area() <= FINE_PREVIEW;
        let source = if is_fine {
            lifted.original.for_placing(placement, &self.document().palette)
        } else {
            lifted.original.clone()
        };
        let clip = WorkMeter::at_once(async |meter| source.sketched(placement, is_fine, meter).await).ok()?;
        self.drafted(self.document(), self.relocation(Some(&lifted.carried), &clip))
    }

    pub fn place_anew(&mut self, lifted: &TransformSource, placement: Placement) -> Result<()> {
        let anew = self.has_taken_back_since(lifted.revision).then(|| self.lift()).transpose()?;
        let TransformSource { carried, original, .. } = anew.as_ref().unwrap_or(lifted);
        let mut unmoved = placement;
        let unselected = self.selection.is_none();
        unmoved.pivot = lifted.placement.pivot;
        if unmoved == lifted.placement {
            self.selection = Some(Selection::around(carried.clone()));
        } else {
            let clip = self.sent(original, TransferKind::Placed(placement))?;
            let mut request = self.relocating(carried, TransferKind::Placed(placement), &clip, "transform");
            if let Some(transfer) = &mut request.transfer {
                (transfer.reshapes, transfer.joins) = (carried.shaped.is_some(), self.tiled);
            }
            self.apply_and_follow(request, Some(carried), clip, self.place)?;
        }

        if let Some(landed) = self.landed() {
            landed.shaped = Some((original.clone(), placement));
        }
        self.drifting = self.selection.take_if(|_| unselected);
        Ok(())
    }
}
