//! A document: layers by frames, with a cel of pixels at each crossing.
//!
//! [`Structure`] is everything but the pixels. A [`Cel`] shares its tiles with its copies, so cloning a
//! [`Document`] copies no pixel, and edits simply work on a clone. This module only describes documents; `edit`
//! changes them.

mod cel;
mod composite;
mod conflicts;
pub mod coverage_mask;
mod encoder;
pub mod exchange;
mod file_format;
mod homes;
mod identities;
mod image;
mod inventory;
mod kept;
mod layers;
pub mod matching;
pub mod names;
mod notes;
pub mod palettes;
mod picture;
mod reference;
mod slices;
mod structure;
mod tags;
mod terrain;
mod tile;
mod tilemap;
mod variants;

pub use cel::{Cel, Cropper};
pub use composite::Stack;
pub use conflicts::*;
pub use encoder::ColorEncoder;
pub use homes::{CelIndex, CelSettings, Place};
pub use identities::IdList;
pub use image::Image;
pub use inventory::{Inventory, MAX_DOCUMENT_BYTES};
pub use kept::PreservedData;
pub use layers::*;
pub use notes::*;
pub use picture::Picture;
pub use reference::{MAX_REFERENCE_SIDE, Reference};
pub use slices::*;
pub use structure::*;
pub use tags::*;
pub use terrain::*;
pub use tile::{
    ContentId, Coverage, TILE_BYTES, TILE_PIXELS, TILE_SIDE, Tile, tile_key, tile_keys, tile_rect,
};
pub use tilemap::*;
pub use variants::*;

use crate::geometry::Rect;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

/// The bounds that an open canvas starts with.
pub const FIRST_CANVAS: Rect = Rect { left: -512, top: -512, right: 511, bottom: 511 };

/// Whether a canvas is open. Files of version 1 may not say, and there only an open one has all of the first canvas.
pub fn is_open(stated: Option<bool>, bounds: Rect) -> bool {
    stated.unwrap_or(bounds.encloses(FIRST_CANVAS))
}

type FrameCels = Rc<BTreeMap<LayerId, Cel>>;

/// Its cels are held by home (see [`CelIndex`]). None is empty, or at a home that does not exist. They may reach past
/// the canvas, and may hold palette entries or tiles, so [`Document::picture`] is the way to look at one.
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
            layers: vec![Layer::new(LayerId(1), "Layer 1".into())],
            frames: vec![Frame { id: FrameId(1), duration: DEFAULT_DURATION }],
            palette: palettes::PRESETS[0].colors(),
            ..Structure::bare(name.into(), bounds)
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

    /// The document without its pixels.
    pub fn outline(&self) -> Self {
        Self { structure: Arc::clone(&self.structure), cels: Rc::default() }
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

    /// The top layer of the first frame that can be drawn on, if one can.
    pub fn first_place(&self) -> Place {
        // A conflict's layer goes when that is settled.
        let holds_theirs = |layer: &Layer| {
            let mut conflicts = self.notes.iter().filter_map(|note| note.conflict.as_ref());
            !layer.visible && conflicts.any(|conflict| matches!(conflict, Conflict::Pixels { theirs, .. } if *theirs == self.path(layer.id)))
        };
        let top =
            self.layers.iter().rfind(|layer| !layer.is_group() && !layer.reference && !holds_theirs(layer));
        Place { frame: self.frames[0].id, layer: top.unwrap_or(&self.layers[0]).id }
    }

    /// The values at a place, or at the home of its link.
    pub fn cel(&self, place: Place) -> Cel {
        self.held(self.home(place))
    }

    pub fn set_cel(&mut self, place: Place, cel: Cel) {
        self.hold(self.home(place), cel);
    }

    pub fn held(&self, home: Place) -> Cel {
        self.cels.get(&home.frame).and_then(|cels| cels.get(&home.layer)).cloned().unwrap_or_default()
    }

    pub(crate) fn hold(&mut self, home: Place, cel: Cel) {
        let frames = Rc::make_mut(&mut self.cels);
        let cels = Rc::make_mut(frames.entry(home.frame).or_default());
        if cel.is_empty() {
            cels.remove(&home.layer);
        } else {
            cels.insert(home.layer, cel);
        }
        if cels.is_empty() {
            frames.remove(&home.frame);
        }
    }

    fn frame_cels(&self, frame: FrameId) -> impl Iterator<Item = (Place, &Cel)> {
        let cels = self.cels.get(&frame).into_iter().flat_map(|cels| cels.iter());
        cels.map(move |(&layer, cel)| (Place { frame, layer }, cel))
    }

    /// By home.
    pub fn cels(&self) -> impl Iterator<Item = (Place, &Cel)> {
        self.cels.keys().flat_map(|frame| self.frame_cels(*frame))
    }

    /// Those that the palette and the colour mode bear on: not tile numbers, nor a reference in its own colours.
    pub fn painted_cels(&self) -> impl Iterator<Item = (Place, &Cel)> {
        self.cels().filter(|(home, cel)| {
            let is_painted =
                |layer: &Layer| layer.tileset().is_none() && (!layer.reference || cel.is_coded());
            home.as_sheet().is_some() || self.layer(home.layer).is_ok_and(is_painted)
        })
    }

    /// Those whose pixels are pixels of the canvas.
    pub fn art_cels(&self) -> impl Iterator<Item = (Place, &Cel)> {
        let is_art = |layer: &Layer| layer.tileset().is_none() && !layer.reference;
        self.cels()
            .filter(move |(home, _)| home.as_sheet().is_none() && self.layer(home.layer).is_ok_and(is_art))
    }

    /// `None` unless the place is on a tilemap layer that has its tileset.
    pub fn tilemap(&self, place: Place) -> Option<Tilemap> {
        let LayerKind::Tilemap { tileset, origin } = self.layer(place.layer).ok()?.kind else { return None };
        let [width, height] = self.tileset(tileset).ok()?.size;
        let grid = Grid(Rect::sized(origin + self.settings(place).offset, width, height));
        Some(Tilemap {
            cells: self.cel(place),
            sheet: self.held(Place::of_sheet(tileset)),
            grid,
            canvas: self.bounds,
        })
    }

    /// The cells of the lowest tilemap that shows, which are those of an exported map.
    pub fn map_grid(&self, frame: FrameId) -> Option<Grid> {
        let mut shown = self.layers.iter().filter(|layer| self.hider(layer.id).is_none());
        shown.find_map(|layer| self.tilemap(Place { frame, layer: layer.id })).map(|map| map.grid)
    }

    /// One tile as it would be placed, at (0,0).
    pub fn tile_picture(&self, tileset: &Tileset, placed: PlacedTile) -> Picture {
        let canvas = Tileset::slot(tileset.size, 0);
        let cells = Cel::from(&Image::from_fn([0; 4].into(), |_| placed.value()));
        self.of_tiles(Tilemap {
            cells,
            sheet: self.held(Place::of_sheet(tileset.id)),
            grid: Grid(canvas),
            canvas,
        })
    }

    fn of_tiles(&self, map: Tilemap) -> Picture {
        self.looked_up(map.sheet.is_coded(), Picture::Tiles(Rc::new(map)))
    }

    fn looked_up(&self, is_coded: bool, values: Picture) -> Picture {
        if is_coded { Picture::Indexed(Rc::new(values), Arc::clone(&self.structure)) } else { values }
    }

    /// What a layer or a group shows on the canvas.
    pub fn picture(&self, place: Place) -> Picture {
        self.picture_within(place, self.bounds)
    }

    /// Likewise, with the pixels that are beyond the canvas.
    pub fn whole_picture(&self, place: Place) -> Picture {
        self.picture_within(place, self.reach())
    }

    fn picture_within(&self, place: Place, region: Rect) -> Picture {
        match self.layer(place.layer).map(|layer| layer.kind) {
            Ok(LayerKind::Group) => Picture::Group(
                self.stack_of(place.frame, Some(place.layer), &|place| self.picture_within(place, region)),
            ),
            Ok(LayerKind::Tilemap { .. }) => {
                self.tilemap(place).map(|map| self.of_tiles(map)).unwrap_or_default()
            }
            _ => {
                let cel = self.cel(place).cropped(region);
                self.looked_up(cel.is_coded(), Picture::Colors(cel))
            }
        }
    }

    /// The colours that a place shows on the canvas.
    pub fn colors(&self, place: Place) -> Cel {
        self.picture(place).rendered()
    }

    /// After a change of structure, drops the settings and the pixels that no longer have a place.
    pub fn conform(&mut self) {
        let frames = self.frames.clone();
        let is_pinned = |note: &Note| frames.iter().any(|frame| frame.id == note.frame);
        if !self.notes.iter().all(is_pinned) {
            self.structure_mut().notes.retain(is_pinned);
        }
        let old = self.clone();
        let homes = old.homes();
        if !old.cel_settings.keys().all(|place| homes.has_place(*place)) {
            self.structure_mut().cel_settings.retain(|place, _| homes.has_place(*place));
            return self.conform();
        }
        for (home, _) in old.cels().filter(|(home, _)| !homes.holds(*home)) {
            self.hold(home, Cel::default());
        }
    }

    /// By home.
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
                let change = CelChange { place, before: self.held(place), after: after.held(place) };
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
