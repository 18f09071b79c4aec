//! A file has no ids. This works out which layer, frame, swatch or tile of one sprite is which of an earlier one, from their
//! names, their art and their order. It serves a file that changes on disk, and diff and merge.

mod features;
mod frames;
mod layers;
mod pairing;
mod renaming;
mod shift;
mod swatches;
mod translation;

pub use features::similarity;
pub use pairing::{in_order, match_lists};
pub use renaming::{IdMap, RecordIds};
pub use translation::Translation;

use super::{Document, FrameId, LayerId, Place, Slice, Tag, Tileset, TilesetId};
use crate::color::Color;
use crate::geometry::Point;
use pairing::Pairing;
use std::collections::BTreeMap;
use xxhash_rust::xxh3::xxh3_128;

/// Each part is from the new sprite to the old one, and has only what both have.
#[derive(Default)]
pub struct Matching {
    pub ids: RecordIds,
    /// By position.
    pub swatches: Vec<Option<usize>>,
    /// By the new tileset, and by number.
    pub tiles: BTreeMap<TilesetId, Vec<Option<usize>>>,
    /// How far the art has moved with a change of the canvas. `None` if it cannot be lined up, as after scaling.
    pub shift: Option<Point>,
    /// The old frames and layers for which another answer is as likely, such as one of two equal frames.
    pub doubtful_frames: Vec<FrameId>,
    pub doubtful_layers: Vec<LayerId>,
}

/// What tells each tile from the others. Tile 0 looks like a blank tile, and must not be taken for one.
pub fn tile_looks(document: &Document, tileset: &Tileset) -> Vec<Option<u128>> {
    let sheet = document.held(Place::of_sheet(tileset.id));
    let look = |number| xxh3_128(sheet.image(Tileset::slot(tileset.size, number)).bytes());
    (0..tileset.count).map(|number| (number > 0).then(|| look(number))).collect()
}

/// Positions for a list's items: the old ones, and for the others those after the old list.
fn positions(matched: &[Option<usize>], old_length: usize) -> Vec<usize> {
    let mut spare = old_length..;
    matched.iter().map(|old| old.or_else(|| spare.next()).unwrap_or_default()).collect()
}

impl Matching {
    pub fn of(old: &Document, new: &Document) -> Self {
        let mut matching = Self { swatches: swatches::match_swatches(old, new), ..Self::default() };
        let mut layers = layers::match_layers(old, new, &mut matching.doubtful_layers);
        matching.ids.tilesets = layers::match_tilesets(old, new, &mut layers);
        matching.ids.layers = layers.iter().map(|[old, new]| (new.0, old.0)).collect();

        let swatches = positions(&matching.swatches, old.palette.len());
        let recolored = new.translated(&Translation { swatches, ..Translation::default() });
        let shift = shift::find(old, new, &layers);
        let mut translation = Translation { shift: Point::default() - shift, ..Translation::default() };
        for tileset in &new.tilesets {
            let Some(id) = matching.ids.tilesets.get(&tileset.id.0) else { continue };
            let Ok(earlier) = old.tileset(TilesetId(*id)) else { continue };
            let tiles = match_lists(&tile_looks(old, earlier), &tile_looks(&recolored, tileset));
            translation.tiles.insert(tileset.id, positions(&tiles, earlier.count as usize));
            matching.tiles.insert(tileset.id, tiles);
        }
        let comparable = [&old.translated(&Translation::default()), &recolored.translated(&translation)];
        let frames = frames::match_frames(comparable, &layers, &mut matching.doubtful_frames);
        matching.ids.frames = frames.iter().map(|[old, new]| (new.0, old.0)).collect();
        matching.shift = shift::holds(old, new, shift, &layers, &frames).then_some(shift);
        matching.match_marks(old, new, shift);
        matching
    }

    /// Tags and slices go by name, and one that was renamed by where it is.
    fn match_marks(&mut self, old: &Document, new: &Document, shift: Point) {
        let old_frame = |frame: FrameId| self.ids.frames.get(&frame.0).copied();
        let ends = |document: &Document, tag: &Tag| [tag.first, tag.last].map(|end| document.frames[end].id);
        let (old_ends, new_ends) =
            (|tag: &Tag| ends(old, tag).map(|end| Some(end.0)), |tag: &Tag| ends(new, tag).map(old_frame));
        let tags = Pairing::of(&old.tags, &new.tags)
            .by(|tag| (tag.name.clone(), old_ends(tag)), |tag| (tag.name.clone(), new_ends(tag)))
            .by_same(|tag| tag.name.clone())
            .by(old_ends, new_ends);
        let area = |slice: &Slice, shift: Point| {
            slice
                .keys
                .iter()
                .find_map(|(_, shape)| *shape)
                .map(|shape| <[i32; 4]>::from(shape.bounds.shifted(shift)))
        };
        let (old_area, new_area) =
            (|slice: &Slice| area(slice, shift), |slice: &Slice| area(slice, Point::default()));
        let slices = Pairing::of(&old.slices, &new.slices)
            .by(|slice| (slice.name.clone(), old_area(slice)), |slice| (slice.name.clone(), new_area(slice)))
            .by_same(|slice| slice.name.clone())
            .by(old_area, new_area);
        let notes = Pairing::of(&old.notes, &new.notes).by_same(|note| note.text.clone());
        self.ids.tags = tags.pairs().map(|[old, new]| (new.id, old.id)).collect();
        self.ids.slices = slices.pairs().map(|[old, new]| (new.id, old.id)).collect();
        self.ids.notes = notes.pairs().map(|[old, new]| (new.id, old.id)).collect();
    }
}

impl Document {
    /// This document under the name and the ids of `base`. What is new is numbered from `first_id`.
    pub fn aligned_with(&self, base: &Document, first_id: u64) -> Document {
        let mut aligned = self.with_ids_of(base, Matching::of(base, self).ids, &mut (first_id..));
        aligned.structure_mut().name = base.name.clone();
        aligned
    }

    /// With the ids that `base` has for its swatches and tiles. Its records have those of `base` already.
    pub fn with_identities_of(&self, base: &Document) -> Document {
        let mut identified = self.clone();
        let structure = identified.structure_mut();
        structure.swatch_ids = base.swatch_ids.rearranged(match_lists::<Color>(&base.palette, &self.palette));
        for tileset in &mut structure.tilesets {
            let matched = |old: &Tileset| {
                old.tile_ids.rearranged(match_lists(&tile_looks(base, old), &tile_looks(self, tileset)))
            };
            tileset.tile_ids = base.tileset(tileset.id).map(matched).unwrap_or_default();
        }
        identified
    }
}
