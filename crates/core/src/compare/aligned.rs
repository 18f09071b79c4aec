//! Sprites in the terms of their common ancestor, the base.

use crate::color::Color;
use crate::document::matching::{Matching, Translation, tile_looks};
use crate::document::{ColorEncoder, ColorMode, Document, FrameId, LayerId, Place, TilesetId};
use crate::format::look_up_entries;
use crate::geometry::Point;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeFrom;

/// New records are numbered from here, past any that a file's reader gives.
const FIRST_FRESH_ID: u64 = 1 << 48;

/// A swatch or a tile is known by an id: its position in the base, or for a new one a number after those.
pub struct Aligned {
    /// With the base's ids and coordinates. Its cels hold the ids of swatches and tiles, by which its palette and its tilesets
    /// are ordered too.
    pub document: Document,
    /// The ids of its swatches, in its own order.
    pub swatches: Vec<usize>,
    /// Likewise for each tileset, with tile 0.
    pub tiles: BTreeMap<TilesetId, Vec<usize>>,
    /// From the base's coordinates to its own. `None` if its art cannot be lined up with the base's.
    pub shift: Option<Point>,
    pub doubtful_frames: Vec<FrameId>,
    pub doubtful_layers: Vec<LayerId>,
    frames: BTreeSet<FrameId>,
    layers: BTreeSet<LayerId>,
}

impl Aligned {
    /// Of a document whose swatches and tiles have their positions as ids.
    fn of(document: Document) -> Self {
        let tiles =
            document.tilesets.iter().map(|tileset| (tileset.id, (0..tileset.count as usize).collect()));
        let mut aligned = Self {
            swatches: (0..document.palette.len()).collect(),
            tiles: tiles.collect(),
            shift: Some(Point::default()),
            doubtful_frames: Vec::new(),
            doubtful_layers: Vec::new(),
            frames: BTreeSet::new(),
            layers: BTreeSet::new(),
            document: document.outline(),
        };
        aligned.set_document(document);
        aligned
    }

    pub fn set_document(&mut self, document: Document) {
        self.frames = document.frame_ids().collect();
        self.layers = document.layers.iter().map(|layer| layer.id).collect();
        self.document = document;
    }

    pub fn has_frame(&self, frame: FrameId) -> bool {
        self.frames.contains(&frame)
    }

    pub fn has_layer(&self, layer: LayerId) -> bool {
        self.layers.contains(&layer)
    }

    pub fn has_place(&self, place: Place) -> bool {
        self.has_frame(place.frame) && self.has_layer(place.layer)
    }

    pub fn swatch(&self, id: usize) -> Option<Color> {
        self.swatches.contains(&id).then(|| self.document.palette[id])
    }

    /// The id of the swatch that stands for no pixel, or its position if that is past the palette.
    pub fn transparent(&self) -> Option<Result<usize, usize>> {
        self.document.mode.transparent().map(|position| self.swatches.get(position).copied().ok_or(position))
    }
}

/// Gives ids to the swatches, or to the tiles of one tileset, that the base lacks. Two sprites that have gained the same one
/// get the same id for it.
struct Additions<Look> {
    first_id: usize,
    looks: Vec<Look>,
}

impl<Look: Copy + PartialEq> Additions<Look> {
    fn ids(&mut self, matched: &[Option<usize>], looks: &[Look]) -> Vec<usize> {
        let mut used = BTreeSet::new();
        let mut added = |look: Look| {
            let known =
                (0..self.looks.len()).find(|index| self.looks[*index] == look && !used.contains(index));
            let index = known.unwrap_or_else(|| {
                self.looks.push(look);
                self.looks.len() - 1
            });
            used.insert(index);
            self.first_id + index
        };
        matched.iter().zip(looks).map(|(old, look)| old.unwrap_or_else(|| added(*look))).collect()
    }
}

pub struct Aligner {
    base: Document,
    swatches: Additions<Color>,
    tiles: HashMap<TilesetId, Additions<Option<u128>>>,
    pub fresh_ids: RangeFrom<u64>,
}

impl Aligner {
    /// Also returns the base itself.
    pub fn new(base: &Document) -> (Self, Aligned) {
        let swatches = Additions { first_id: base.palette.len(), looks: Vec::new() };
        let tiles = base
            .tilesets
            .iter()
            .map(|tileset| (tileset.id, Additions { first_id: tileset.count as usize, looks: Vec::new() }));
        let aligner =
            Self { base: base.clone(), swatches, tiles: tiles.collect(), fresh_ids: FIRST_FRESH_ID.. };
        (aligner, Aligned::of(base.translated(&Translation::default())))
    }

    /// The document must have the base's colour mode.
    pub fn align(&mut self, document: &Document) -> Aligned {
        let Matching { ids, swatches, tiles, shift, doubtful_frames, doubtful_layers } =
            Matching::of(&self.base, document);
        let swatches = self.swatches.ids(&swatches, &document.palette);
        let recolored =
            document.translated(&Translation { swatches: swatches.clone(), ..Translation::default() });
        let mut translation =
            Translation { shift: Point::default() - shift.unwrap_or_default(), ..Translation::default() };
        let mut tile_ids = BTreeMap::new();
        for tileset in &document.tilesets {
            let Some((id, matched)) =
                ids.tilesets.get(&tileset.id.0).map(|id| TilesetId(*id)).zip(tiles.get(&tileset.id))
            else {
                continue;
            };
            let Some(additions) = self.tiles.get_mut(&id) else { continue };
            let own = additions.ids(matched, &tile_looks(&recolored, tileset));
            translation.tiles.insert(tileset.id, own.clone());
            tile_ids.insert(id, own);
        }
        let mut aligned =
            Aligned::of(recolored.translated(&translation).with_ids_of(&self.base, ids, &mut self.fresh_ids));
        aligned.tiles.extend(tile_ids);
        Aligned { swatches, shift, doubtful_frames, doubtful_layers, ..aligned }
    }
}

/// Converts documents to the colour mode that `like` has been given since, so that only what else has changed differs. They
/// get its palette if that is an indexed one, and after it any of their own colours that it lacks.
pub fn in_mode_of<const COUNT: usize>(documents: [&Document; COUNT], like: &Document) -> [Document; COUNT] {
    let mut encoder = ColorEncoder::new(like, true);
    let base_palette = documents[0].palette.clone();
    documents.map(|document| {
        let mut converted = document.clone();
        if document.mode.name() == like.mode.name() {
            return converted;
        }
        look_up_entries(&mut converted);
        let colors = converted.clone();
        for (home, cel) in colors.painted_cels() {
            let on_background =
                home.as_sheet().is_none() && colors.layer(home.layer).is_ok_and(|layer| layer.background);
            converted.hold(home, encoder.cel(cel, on_background));
        }
        let structure = converted.structure_mut();
        structure.mode = like.mode;
        if let ColorMode::Indexed { .. } = like.mode {
            let added = document
                .palette
                .iter()
                .filter(|color| !base_palette.contains(color) && !encoder.palette.contains(color));
            structure.palette = encoder.palette.iter().chain(added).copied().collect();
        }
        converted
    })
}
