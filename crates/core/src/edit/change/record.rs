//! A document's structure as records. Their fields are whatever serde sees, so a new property of a layer or a
//! frame is stored, sent and taken back with no more code. A field that is null is one that is not there.

use super::Legend;
use super::order::Order;
use crate::color::Color;
use crate::document::*;
use crate::geometry::Rect;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::rc::Rc;
use xxhash_rust::xxh3::xxh3_64;

pub type RecordFields = serde_json::Map<String, Value>;
pub(super) type RecordMap = BTreeMap<RecordId, Rc<Record>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RecordId {
    Document,
    Palette,
    Layer(LayerId),
    Frame(FrameId),
    Tag(u64),
    Slice(u64),
    Tileset(TilesetId),
    Note(u64),
    /// It has no fields, and keeps the pixels of linked cels for as long as history may want them.
    Link(FrameId),
    /// Every place has one without its being made, so two replicas never race to make it.
    Cel(Place),
    Swatch(u64),
    Tile(TilesetId, u64),
    /// A hash of its name.
    Variant(u64),
}

/// The swatches and tiles that a palette or a tileset was made with have their first positions as ids, and no record
/// until they change. Those that are made later have ids from here on.
pub(super) const FIRST_MADE_ID: u64 = 1 << 16;

/// A [`ColorMode`] whose transparent swatch is named by its id.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum StoredMode {
    Rgb,
    Grey,
    Indexed { transparent: u64 },
}

/// How many a document has of the same kind as each of these.
pub(super) const COUNTS: [(RecordId, RangeInclusive<usize>); 9] = [
    (RecordId::Document, 1..=1),
    (RecordId::Palette, 1..=1),
    (RecordId::Layer(LayerId(0)), 1..=MAX_LAYERS),
    (RecordId::Frame(FrameId(0)), 1..=MAX_FRAMES),
    (RecordId::Tag(0), 0..=MAX_TAGS),
    (RecordId::Slice(0), 0..=MAX_SLICES),
    (RecordId::Tileset(TilesetId(0)), 0..=MAX_TILESETS),
    (RecordId::Note(0), 0..=MAX_NOTES),
    (RecordId::Variant(0), 0..=MAX_VARIANTS),
];

impl RecordId {
    pub fn is_layer_or_frame(self) -> bool {
        matches!(self, Self::Layer(_) | Self::Frame(_))
    }

    pub(super) fn is_like(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "record")]
pub(super) enum RecordBody {
    Document {
        name: String,
        bounds: Rect,
        open: bool,
        mode: StoredMode,
        grid: Option<Grid>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        isometric: bool,
        isolates_groups: bool,
        kept: PreservedData,
    },
    /// The colours that the palette was made with, by id.
    Palette(BTreeMap<String, Color>),
    Layer(Layer),
    Frame(Frame),
    Tag(Tag<FrameId>),
    Slice(Slice),
    /// Its count and its tiles' data are those that it was made with.
    Tileset(Tileset),
    Note(Note),
    Link {
        id: FrameId,
    },
    Cel {
        place: Place,
        #[serde(flatten)]
        settings: CelSettings,
    },
    Swatch {
        id: u64,
        /// `None` while it has the colour that the palette was made with.
        color: Option<Color>,
    },
    Tile {
        tileset: TilesetId,
        id: u64,
        /// `None` while it has what the tileset was made with.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        data: Option<TileData>,
    },
    Variant {
        id: u64,
        name: String,
        swaps: Swaps,
    },
}

impl RecordBody {
    pub(super) fn id(&self) -> RecordId {
        match self {
            Self::Document { .. } => RecordId::Document,
            Self::Palette(_) => RecordId::Palette,
            Self::Layer(layer) => RecordId::Layer(layer.id),
            Self::Frame(frame) => RecordId::Frame(frame.id),
            Self::Tag(tag) => RecordId::Tag(tag.id),
            Self::Slice(slice) => RecordId::Slice(slice.id),
            Self::Tileset(tileset) => RecordId::Tileset(tileset.id),
            Self::Note(note) => RecordId::Note(note.id),
            Self::Link { id } => RecordId::Link(*id),
            Self::Cel { place, .. } => RecordId::Cel(*place),
            Self::Swatch { id, .. } => RecordId::Swatch(*id),
            Self::Tile { tileset, id, .. } => RecordId::Tile(*tileset, *id),
            Self::Variant { id, .. } => RecordId::Variant(*id),
        }
    }

    pub(super) fn of_palette(palette: &[Color]) -> Self {
        Self::Palette(palette.iter().enumerate().map(|(index, color)| (index.to_string(), *color)).collect())
    }

    /// One list for each kind but cels, the palette, swatches and tiles, in order.
    pub(super) fn lists(structure: &Structure) -> [Vec<RecordBody>; 9] {
        let Structure {
            name,
            bounds,
            open,
            layers,
            frames,
            tags,
            palette: _,
            swatch_ids,
            mode,
            grid,
            isometric,
            isolates_groups,
            slices,
            tilesets,
            notes,
            variants,
            cel_settings,
            kept,
        } = structure.clone();
        let tag = |tag: Tag| {
            let (first, last) = (frames[tag.first].id, frames[tag.last].id);
            Self::Tag(tag.between(first, last))
        };
        let tags = tags.into_iter().map(tag).collect();
        let links: BTreeSet<FrameId> = cel_settings.values().filter_map(|settings| settings.link).collect();
        let mode = match mode {
            ColorMode::Rgb => StoredMode::Rgb,
            ColorMode::Grey => StoredMode::Grey,
            ColorMode::Indexed { transparent } => StoredMode::Indexed {
                transparent: swatch_ids.get(transparent.into()).unwrap_or(transparent.into()),
            },
        };
        let variant =
            |(name, swaps): (String, Swaps)| Self::Variant { id: xxh3_64(name.as_bytes()), name, swaps };
        [
            vec![Self::Document { name, bounds, open, mode, grid, isometric, isolates_groups, kept }],
            layers.into_iter().map(Self::Layer).collect(),
            frames.into_iter().map(Self::Frame).collect(),
            tags,
            slices.into_iter().map(Self::Slice).collect(),
            tilesets.into_iter().map(Self::Tileset).collect(),
            notes.into_iter().map(Self::Note).collect(),
            links.into_iter().map(|id| Self::Link { id }).collect(),
            variants.into_iter().map(variant).collect(),
        ]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub removed: bool,
    /// Among those of its kind, with the id as tie-break.
    pub(super) order: Order,
    #[serde(flatten)]
    pub(super) body: RecordBody,
}

pub(super) fn swatch_index(name: &str) -> Option<usize> {
    name.parse().ok().filter(|index| *index < MAX_SWATCHES)
}

impl Record {
    pub(super) fn of_cel(place: Place, settings: CelSettings) -> Self {
        Self { removed: false, order: Order::default(), body: RecordBody::Cel { place, settings } }
    }

    /// What a record is until a field is set, for those that are never made.
    pub fn implied(id: RecordId) -> Option<Self> {
        let (number, body) = match id {
            RecordId::Cel(place) => return Some(Self::of_cel(place, CelSettings::default())),
            RecordId::Swatch(id) => (id, RecordBody::Swatch { id, color: None }),
            RecordId::Tile(tileset, id) => (id, RecordBody::Tile { tileset, id, data: None }),
            _ => return None,
        };
        (number < FIRST_MADE_ID).then(|| Self { removed: false, order: Order::numbered(number), body })
    }

    pub fn id(&self) -> RecordId {
        self.body.id()
    }

    pub fn fields(&self) -> RecordFields {
        match serde_json::to_value(self) {
            Ok(Value::Object(fields)) => fields,
            _ => RecordFields::new(),
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        let is_sound = match &self.body {
            RecordBody::Document { name, bounds, grid, .. } => {
                check_name(name).and(check_canvas(*bounds)).and(grid.map_or(Ok(()), check_grid)).is_ok()
            }
            RecordBody::Palette(swatches) => swatches.keys().all(|name| swatch_index(name).is_some()),
            RecordBody::Layer(layer) => layer.validate().is_ok(),
            RecordBody::Frame(frame) => frame.validate().is_ok(),
            RecordBody::Tag(tag) => check_name(&tag.name).is_ok(),
            RecordBody::Slice(slice) => slice.validate().is_ok(),
            RecordBody::Tileset(tileset) => tileset.validate().is_ok(),
            RecordBody::Note(note) => note.validate().is_ok(),
            RecordBody::Link { id } => Place { frame: *id, ..Place::default() }.as_sheet().is_none(),
            RecordBody::Swatch { .. } => true,
            RecordBody::Tile { data, .. } => data.iter().all(|data| data.validate().is_ok()),
            RecordBody::Variant { name, swaps, .. } => check_variant(name, swaps).is_ok(),
            RecordBody::Cel { settings, .. } => return !self.removed && settings.within_limit(),
        };
        is_sound && self.order.is_valid()
    }

    /// `None` if those fields would make it invalid, or another record.
    pub(super) fn with(&self, fields: &RecordFields) -> Option<Record> {
        let mut all = self.fields();
        all.extend(fields.clone());
        all.retain(|_, value| !value.is_null());
        serde_json::from_value(all.into()).ok().filter(|new: &Record| new.id() == self.id() && new.is_valid())
    }

    /// Without anything that someone wrote in it.
    pub(super) fn blanked(&self) -> Record {
        let mut record = self.clone();
        match &mut record.body {
            RecordBody::Layer(Layer { name, kept, .. })
            | RecordBody::Tag(Tag { name, kept, .. })
            | RecordBody::Slice(Slice { name, kept, .. }) => {
                (*name, *kept) = ("Removed".into(), PreservedData::default())
            }
            RecordBody::Tileset(Tileset { name, kept, tile_data, .. }) => {
                (*name, *kept, *tile_data) = ("Removed".into(), PreservedData::default(), Vec::new())
            }
            RecordBody::Note(Note { text, by, conflict, .. }) => {
                (*text, *by, *conflict) = ("Removed".into(), String::new(), None)
            }
            RecordBody::Cel { settings, .. } => settings.kept = PreservedData::default(),
            RecordBody::Tile { data, .. } => *data = None,
            RecordBody::Variant { name, swaps, .. } => (*name, *swaps) = ("Removed".into(), Swaps::new()),
            RecordBody::Document { .. }
            | RecordBody::Palette(_)
            | RecordBody::Frame(_)
            | RecordBody::Link { .. }
            | RecordBody::Swatch { .. } => {}
        }
        record
    }

    /// The records that must not be forgotten while this one may need them.
    pub(super) fn needs(&self) -> Vec<RecordId> {
        match &self.body {
            RecordBody::Document { mode: StoredMode::Indexed { transparent }, .. } => {
                vec![RecordId::Swatch(*transparent)]
            }
            RecordBody::Tag(tag) if !self.removed => {
                vec![RecordId::Frame(tag.first), RecordId::Frame(tag.last)]
            }
            RecordBody::Layer(layer) => Vec::from_iter(layer.tileset().map(RecordId::Tileset)),
            RecordBody::Cel { settings, .. } => Vec::from_iter(settings.link.map(RecordId::Link)),
            _ => Vec::new(),
        }
    }
}

/// What a tile has now. Tile 0 has the id 0.
pub(super) fn tile_data(records: &RecordMap, tileset: TilesetId, id: u64) -> TileData {
    let body = |id: RecordId| records.get(&id).map(|record| &record.body);
    match (body(RecordId::Tile(tileset, id)), body(RecordId::Tileset(tileset))) {
        (Some(RecordBody::Tile { data: Some(data), .. }), _) => data.clone(),
        (_, Some(RecordBody::Tileset(made))) if id < FIRST_MADE_ID => made.data(id as u32),
        _ => TileData::default(),
    }
}

/// What the records that are not removed make.
pub(super) fn structure_of(records: &RecordMap, legend: &Legend) -> Option<Structure> {
    let RecordBody::Document { name, bounds, open, mode: _, grid, isometric, isolates_groups, kept } =
        records.get(&RecordId::Document)?.body.clone()
    else {
        return None;
    };
    let mut structure =
        Structure { open, grid, isometric, isolates_groups, kept, ..Structure::bare(name, bounds) };
    let mut present: Vec<&Record> =
        records.values().map(Rc::as_ref).filter(|record| !record.removed).collect();
    // The sort is stable, and the map is in order of id.
    present.sort_by_key(|record| &record.order);
    let (mut frame_orders, mut tags, mut cels) = (Vec::new(), Vec::new(), Vec::new());
    for record in present {
        match &record.body {
            RecordBody::Layer(layer) => structure.layers.push(layer.clone()),
            RecordBody::Frame(frame) => {
                structure.frames.push(*frame);
                frame_orders.push((&record.order, frame.id));
            }
            RecordBody::Tag(tag) => tags.push(tag),
            RecordBody::Slice(slice) => structure.slices.push(slice.clone()),
            RecordBody::Tileset(tileset) => structure.tilesets.push(tileset.clone()),
            RecordBody::Note(note) => structure.notes.push(note.clone()),
            RecordBody::Variant { name, swaps, .. } => {
                _ = structure.variants.insert(name.clone(), swaps.clone())
            }
            RecordBody::Cel { place, settings } => cels.push((*place, settings)),
            RecordBody::Document { .. }
            | RecordBody::Link { .. }
            | RecordBody::Palette(_)
            | RecordBody::Swatch { .. }
            | RecordBody::Tile { .. } => {}
        }
    }
    legend.number(&mut structure);
    for tileset in &mut structure.tilesets {
        let ids = (0..tileset.count as usize).map(|number| tileset.tile_ids.get(number).unwrap_or(0));
        tileset.tile_data = ids.map(|id| tile_data(records, tileset.id, id)).collect();
        tileset.trim_data();
    }
    structure.layers = mend_tree(std::mem::take(&mut structure.layers));
    // A tag whose end was removed keeps the frames that lie between where its ends were.
    let tag = |tag: &Tag<FrameId>| {
        let end = |frame: FrameId| Some((&records.get(&RecordId::Frame(frame))?.order, frame));
        let (one, other) = (end(tag.first)?, end(tag.last)?);
        let first = frame_orders.partition_point(|frame| *frame < one.min(other));
        let after = frame_orders.partition_point(|frame| *frame <= one.max(other));
        (first < after).then(|| tag.clone().between(first, after - 1))
    };
    structure.tags = tags.into_iter().filter_map(tag).collect();
    structure.notes.retain(|note| frame_orders.iter().any(|(_, frame)| *frame == note.frame));
    let homes = structure.homes();
    cels.retain(|(place, _)| homes.has_place(*place));
    for (place, settings) in cels {
        let link = settings.link.filter(|link| records.contains_key(&RecordId::Link(*link)));
        structure.set_settings(place, CelSettings { link, ..settings.clone() });
    }
    Some(structure)
}
