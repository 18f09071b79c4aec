//! The document: layers × frames of sparse cels. Cloning one copies no pixel.

mod cel;
mod composite;
pub mod exchange;
mod image;
mod inventory;
pub mod palettes;
mod structure;
mod tile;

pub use cel::{Cel, Cropper};
pub use composite::Stack;
pub use image::Image;
pub use inventory::{Inventory, MAX_DOCUMENT_BYTES};
pub use structure::*;
pub use tile::{
    ContentId, Coverage, TILE_BYTES, TILE_PIXELS, TILE_SIDE, Tile, tile_key, tile_keys, tile_rect,
};

use crate::geometry::Rect;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

/// The bounds that an open canvas starts with.
pub const FIRST_CANVAS: Rect = Rect { left: -512, top: -512, right: 511, bottom: 511 };

/// Whether a canvas is open. Files of version 1 may not say, and there only an open one has all of the first canvas.
pub fn is_open(stated: Option<bool>, bounds: Rect) -> bool {
    stated.unwrap_or(bounds.encloses(FIRST_CANVAS))
}

/// One layer in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub frame: FrameId,
    pub layer: LayerId,
}

type FrameCels = Rc<BTreeMap<LayerId, Cel>>;

/// No cel in it is empty, outside the bounds, or at a place that does not exist.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    structure: Arc<Structure>,
    cels: Rc<BTreeMap<FrameId, FrameCels>>,
}

#[derive(Clone, Debug)]
pub struct CelChange {
    pub place: Place,
    pub before: Cel,
    pub after: Cel,
}

impl std::ops::Deref for Document {
    type Target = Structure;
    fn deref(&self) -> &Structure {
        &self.structure
    }
}

impl From<Structure> for Document {
    fn from(structure: Structure) -> Self {
        Self { structure: Arc::new(structure), cels: Rc::default() }
    }
}

impl Document {
    pub fn new(name: &str, bounds: Rect) -> Self {
        Self::from(Structure {
            name: name.into(),
            bounds,
            open: false,
            layers: vec![Layer::new(LayerId(1), "Layer 1".into())],
            frames: vec![Frame { id: FrameId(1), duration: DEFAULT_DURATION }],
            tags: Vec::new(),
            palette: palettes::PRESETS[0].colors(),
        })
    }

    pub fn open_canvas(name: &str) -> Self {
        let mut document = Self::new(name, FIRST_CANVAS);
        document.structure_mut().open = true;
        document
    }

    /// An `Arc`, so that signals can hold it.
    pub fn structure(&self) -> &Arc<Structure> {
        &self.structure
    }

    /// For the reducer and the decoders, which end with `validate` and [`Document::conform`].
    pub(crate) fn structure_mut(&mut self) -> &mut Structure {
        Arc::make_mut(&mut self.structure)
    }

    /// Leaves the document as it was if the result is not valid.
    pub fn restructure(&mut self, change: impl FnOnce(&mut Structure)) -> crate::error::Result<()> {
        let mut structure = Structure::clone(self);
        change(&mut structure);
        structure.validate()?;
        self.structure = Arc::new(structure);
        self.conform();
        Ok(())
    }

    /// To the valid name that is nearest to this one.
    pub fn rename(&mut self, name: &str) {
        self.structure_mut().name = unused_name(name, |_| false);
    }

    /// The top layer of the first frame.
    pub fn first_place(&self) -> Place {
        Place { frame: self.frames[0].id, layer: self.layers[self.layers.len() - 1].id }
    }

    pub fn cel(&self, place: Place) -> Cel {
        self.cels.get(&place.frame).and_then(|cels| cels.get(&place.layer)).cloned().unwrap_or_default()
    }

    pub fn frame_cels(&self, frame: FrameId) -> impl Iterator<Item = (Place, &Cel)> {
        let cels = self.cels.get(&frame).into_iter().flat_map(|cels| cels.iter());
        cels.map(move |(&layer, cel)| (Place { frame, layer }, cel))
    }

    pub fn cels(&self) -> impl Iterator<Item = (Place, &Cel)> {
        self.cels.keys().flat_map(|frame| self.frame_cels(*frame))
    }

    pub fn set_cel(&mut self, place: Place, cel: Cel) {
        let frames = Rc::make_mut(&mut self.cels);
        let cels = Rc::make_mut(frames.entry(place.frame).or_default());
        if cel.is_empty() {
            cels.remove(&place.layer);
        } else {
            cels.insert(place.layer, cel);
        }
        if cels.is_empty() {
            frames.remove(&place.frame);
        }
    }

    /// After a change of structure, drops the pixels that no longer have a place.
    pub fn conform(&mut self) {
        let old = self.clone();
        let mut cropper = Cropper::to(old.bounds);
        for &frame in old.cels.keys() {
            let frame_exists = old.frame_index(frame).is_ok();
            for (place, cel) in old.frame_cels(frame) {
                if !frame_exists || old.layers.iter().all(|layer| layer.id != place.layer) {
                    self.set_cel(place, Cel::default());
                } else if cel.bounds().is_some_and(|painted| !old.bounds.encloses(painted)) {
                    self.set_cel(place, cropper.crop(cel));
                }
            }
        }
    }

    pub fn changes_to(&self, after: &Document) -> Vec<CelChange> {
        let mut changes = Vec::new();
        let added = after.cels.keys().filter(|frame| !self.cels.contains_key(frame));
        for &frame in self.cels.keys().chain(added) {
            let (old, new) = (self.cels.get(&frame), after.cels.get(&frame));
            if old.zip(new).is_some_and(|(old, new)| Rc::ptr_eq(old, new)) {
                continue;
            }
            let fresh = after
                .frame_cels(frame)
                .filter(|(place, _)| old.is_none_or(|old| !old.contains_key(&place.layer)));
            for (place, _) in self.frame_cels(frame).chain(fresh) {
                let change = CelChange { place, before: self.cel(place), after: after.cel(place) };
                if change.before != change.after {
                    changes.push(change);
                }
            }
        }
        changes
    }

    /// What is worth showing of some frames: a sized document's canvas, or the art on an open one.
    pub fn stage(&self, frames: impl IntoIterator<Item = FrameId>) -> Option<Rect> {
        if !self.open {
            return Some(self.bounds);
        }
        Rect::around(frames.into_iter().filter_map(|frame| self.stack(frame).bounds()))
    }

    /// Of the first frame.
    pub fn thumbnail(&self, side: i32) -> Image {
        let first = self.frames[0].id;
        self.stack(first).thumbnail(self.stage([first]).unwrap_or(self.bounds), side)
    }

    pub fn frame_ids(&self) -> impl Iterator<Item = FrameId> + '_ {
        self.frames.iter().map(|frame| frame.id)
    }
}
