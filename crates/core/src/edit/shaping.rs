//! The person's scaling, turning and skewing. Each is a step at once, and starts from the pixels as they first were.

use super::range::Followers;
use super::{Clip, Command, FloatingPixels, Paint, Selection, Session, Stencil, TransferKind, WorkMeter};
use crate::color::Blend;
use crate::document::{Cel, Document, Layer, Place};
use crate::error;
use crate::error::Result;
use crate::geometry::Placement;
use std::rc::Rc;

/// Up to this many pixels, a preview is exactly what will be kept.
const FINE_PREVIEW: u64 = 1 << 16;

fn is_small(original: &Clip, placement: &Placement) -> bool {
    original.cel.bounds().is_some_and(|art| placement.bounds_of(art).area() <= FINE_PREVIEW)
}

/// The selection, or else all of the cel, ready to be placed anew.
pub struct TransformSource {
    carried: FloatingPixels,
    /// When it was lifted.
    revision: u64,
    pub placement: Placement,
}

/// Art that is being transformed, apart from the rest of its document. The screen can then turn and stretch it.
#[derive(Clone)]
pub struct LiftedArt {
    pub rest: Document,
    pub place: Place,
    /// In colours, as it was before it was first transformed.
    pub pixels: Cel,
}

impl Session {
    /// The box that the handles are on.
    pub fn placement(&self) -> Option<Placement> {
        let selection = self.selection_or_all().ok()?;
        let floating =
            selection.floating_at(self.place).filter(|_| selection.rests_at(self.document(), self.place));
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
        let mut carried = self.pick_up_or_all()?;
        let is_of_cells = carried.cells.is_some();
        crate::ensure!(
            !is_of_cells,
            InvalidInput,
            "Cells can be moved, flipped and rotated, but not scaled or skewed."
        );
        // Cels that were not transformed together have no placement in common, so all start from how they are now.
        let placed = |pixels: &FloatingPixels| pixels.shaped.as_ref().map(|(_, placement)| *placement);
        if carried.others.iter().any(|other| placed(other) != placed(&carried)) {
            carried.shaped = None;
            carried.others.iter_mut().for_each(|other| other.shaped = None);
            let frame =
                self.in_one_piece(carried.clip.clone())?.mask.bounds().unwrap_or(self.document().bounds);
            return Ok(TransformSource {
                carried,
                revision: self.revision(),
                placement: Placement::of(frame),
            });
        }
        let placement = self.placement().ok_or_else(|| error!(NotFound, "Nothing is selected."))?;
        Ok(TransformSource { carried, revision: self.revision(), placement })
    }

    /// The pixels as they were before they were first transformed.
    fn original_of(&self, carried: &FloatingPixels) -> Result<Clip> {
        carried
            .shaped
            .as_ref()
            .map_or_else(|| self.in_one_piece(carried.clip.clone()), |(original, _)| Ok(original.clone()))
    }

    /// Whether [`Session::sketch`] would show exactly what will be kept, and be quick about it.
    pub fn is_quick_to_sketch(&self, lifted: &TransformSource, placement: &Placement) -> bool {
        let carried = &lifted.carried;
        let original = carried.shaped.as_ref().map_or(&carried.clip, |(original, _)| original);
        original.cel.is_empty() || is_small(original, placement)
    }

    /// `None` unless laying the art over the layers up to its own, and the others over that, gives the right picture.
    pub fn lift_off(&self, lifted: &TransformSource) -> Option<LiftedArt> {
        let (document, carried) = (self.document(), &lifted.carried);
        let place = carried.place;
        let is_plain = |layer: &Layer| {
            let settings = document.settings(Place { layer: layer.id, ..place });
            layer.blend == Blend::Normal && !layer.clip && settings.z_index == 0
        };
        let is_alone = carried.others.iter().all(|other| other.place.frame != place.frame);
        let mut upwards = document.layers[document.layer_index(place.layer).ok()?..].iter();
        let is_simple = !self.tiled
            && is_alone
            && document.tilemap(place).is_none()
            && document.lineage(place.layer).skip(1).all(|group| is_plain(group) && group.opacity == 255)
            && upwards.all(is_plain);
        if !is_simple {
            return None;
        }
        let leaving = Paint { passes: vec![carried.leave(document)], stencil: Stencil::default() };
        let pixels = self.original_of(carried).ok()?.in_colors(&document.palette).cel;
        Some(LiftedArt { rest: self.drafted(document, Command::Paint(leaving))?, place, pixels })
    }

    pub fn sketch(&self, lifted: &TransformSource, placement: &Placement) -> Option<Document> {
        self.sketch_move(&lifted.carried, |carried| {
            let original = self.original_of(carried)?;
            let is_fine = is_small(&original, placement);
            let source =
                if is_fine { original.for_placing(placement, &self.document().palette) } else { original };
            WorkMeter::at_once(async |meter| source.sketched(placement, is_fine, meter).await)
        })
    }

    pub fn place_anew(&mut self, lifted: &TransformSource, placement: Placement) -> Result<()> {
        let anew = self.is_stale(lifted.revision).then(|| self.lift()).transpose()?;
        let TransformSource { carried, .. } = anew.as_ref().unwrap_or(lifted);
        let original = &self.original_of(carried)?;
        let mut unmoved = placement;
        let unselected = self.selection.is_none();
        unmoved.pivot = lifted.placement.pivot;
        if unmoved == lifted.placement {
            let mut carried = carried.clone();
            for other in &mut carried.others {
                other.shaped = Some((self.original_of(other)?, placement));
            }
            self.selection = Some(Selection::around(carried));
        } else {
            let clip = self.sent(original, TransferKind::Placed(placement))?;
            let mut request = self.relocating(carried, TransferKind::Placed(placement), &clip, "transform");
            if let Some(transfer) = &mut request.transfer {
                (transfer.reshapes, transfer.joins) = (carried.shaped.is_some(), self.tiled);
            }
            let followers = Followers::of(self, &carried.others, |other| {
                let original = self.original_of(other)?;
                Ok((self.sent(&original, TransferKind::Placed(placement))?, Some((original, placement))))
            })?;
            followers.join(self, &mut request);
            self.apply_and_follow(request, Some(carried), clip, self.place)?;
            followers.land(self);
        }

        if let Some(landed) = self.landed() {
            landed.shaped = Some((original.clone(), placement));
        }
        self.drifting = self.selection.take_if(|_| unselected);
        Ok(())
    }
}
