//! Cels hold positions in the palette and in tilesets, and positions are reused. A legend says which swatch or tile
//! each position stands for, in a document or in a change's writes.

use super::order::Order;
use super::record::{FIRST_MADE_ID, RecordBody, RecordMap, StoredMode, swatch_index};
use super::{CelWrites, Record, RecordId};
use crate::color::Color;
use crate::document::{ColorMode, MAX_SIDE, MAX_SWATCHES, Place, PlacedTile, Structure, Tileset, TilesetId};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Legend {
    pub(super) mode: ColorMode,
    /// The id and the colour at each position.
    pub(super) swatches: BTreeMap<usize, (u64, Color)>,
    pub(super) tilesets: BTreeMap<TilesetId, TileLegend>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TileLegend {
    pub size: [i32; 2],
    /// By number, less tile 0.
    pub ids: BTreeMap<u32, u64>,
}

/// What the values of a cel are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum CelKind {
    Pixels {
        on_background: bool,
    },
    /// It keeps its own colours in every mode.
    Reference,
    Cells(TilesetId),
    Sheet(TilesetId),
}

impl CelKind {
    pub(super) fn at(home: Place, records: &RecordMap) -> Self {
        if let Some(tileset) = home.as_sheet() {
            return Self::Sheet(tileset);
        }
        match records.get(&RecordId::Layer(home.layer)).map(|record| &record.body) {
            Some(RecordBody::Layer(layer)) => match layer.tileset() {
                Some(tileset) => Self::Cells(tileset),
                None if layer.reference => Self::Reference,
                None => Self::Pixels { on_background: layer.background },
            },
            _ => Self::Pixels { on_background: false },
        }
    }
}

/// The ids of a palette's or a tileset's members, in order. It was made with `numbered`.
fn members(
    records: &RecordMap,
    record_id: impl Fn(u64) -> RecordId,
    numbered: std::ops::Range<u64>,
    is_needed: impl Fn(u64) -> bool,
) -> Vec<u64> {
    let made = records.range(record_id(FIRST_MADE_ID)..=record_id(u64::MAX)).filter_map(|(id, _)| match id {
        RecordId::Swatch(id) | RecordId::Tile(_, id) => Some(*id),
        _ => None,
    });
    let ordered = |id: u64| match records.get(&record_id(id)) {
        Some(record) => (!record.removed || is_needed(id)).then(|| (record.order.clone(), id)),
        None => Some((Order::numbered(id), id)),
    };
    let mut members: Vec<(Order, u64)> = numbered.chain(made).filter_map(ordered).collect();
    members.sort();
    members.into_iter().map(|(_, id)| id).collect()
}

/// The colours that the palette was made with.
pub(super) fn first_colors(records: &RecordMap) -> Vec<Color> {
    let mut colors = Vec::new();
    if let Some(RecordBody::Palette(swatches)) = records.get(&RecordId::Palette).map(|record| &record.body) {
        for (index, color) in swatches.iter().filter_map(|(name, color)| Some((swatch_index(name)?, *color)))
        {
            colors.resize(colors.len().max(index + 1), Color::EMPTY);
            colors[index] = color;
        }
    }
    colors
}

impl Legend {
    /// Whether a change to this record can change the legend.
    pub(super) fn depends_on(id: RecordId) -> bool {
        use RecordId::*;
        matches!(id, Document | Palette | Swatch(_) | Tileset(_) | Tile(..))
    }

    /// Of a whole document, with its removed tilesets.
    pub(super) fn of(records: &RecordMap) -> Self {
        let body = |id| records.get(&id).map(|record: &Rc<Record>| &record.body);
        let stored_mode = match body(RecordId::Document) {
            Some(RecordBody::Document { mode, .. }) => *mode,
            _ => StoredMode::Rgb,
        };
        let first_colors = first_colors(records);
        let is_transparent = |id| stored_mode == StoredMode::Indexed { transparent: id };
        let ids = members(records, RecordId::Swatch, 0..first_colors.len() as u64, is_transparent);
        let swatch = |id: &u64| match body(RecordId::Swatch(*id)) {
            Some(RecordBody::Swatch { color: Some(color), .. }) => (*id, *color),
            _ => (
                *id,
                usize::try_from(*id).ok().and_then(|id| first_colors.get(id)).copied().unwrap_or_default(),
            ),
        };
        let mode = match stored_mode {
            StoredMode::Rgb => ColorMode::Rgb,
            StoredMode::Grey => ColorMode::Grey,
            StoredMode::Indexed { transparent } => {
                // A file may name a position that its palette does not reach.
                let position =
                    ids.iter().position(|id| *id == transparent).map_or(transparent, |at| at as u64);
                ColorMode::Indexed { transparent: position.try_into().unwrap_or(0) }
            }
        };
        let of_tileset = |record: &Rc<Record>| {
            let RecordBody::Tileset(Tileset { id, size, count, .. }) = record.body else { return None };
            let ids = members(records, |tile| RecordId::Tile(id, tile), 1..count.into(), |_| false);
            Some((id, TileLegend { size, ids: (1..Tileset::capacity(size)).zip(ids).collect() }))
        };
        let tilesets =
            records.range(RecordId::Tileset(TilesetId(0))..=RecordId::Tileset(TilesetId(u64::MAX)));
        Self {
            mode,
            swatches: (0..MAX_SWATCHES).zip(ids.iter().map(swatch)).collect(),
            tilesets: tilesets.filter_map(|(_, record)| of_tileset(record)).collect(),
        }
    }

    /// Gives a structure its mode, its swatches and its tiles.
    pub(super) fn number(&self, structure: &mut Structure) {
        structure.mode = self.mode;
        structure.palette = self.swatches.values().map(|(_, color)| *color).collect();
        structure.swatch_ids = self.swatches.values().map(|(id, _)| Some(*id)).collect();
        for tileset in &mut structure.tilesets {
            let Some(TileLegend { ids, .. }) = self.tilesets.get(&tileset.id) else { continue };
            tileset.count = ids.len() as u32 + 1;
            tileset.tile_ids = [None].into_iter().chain(ids.values().copied().map(Some)).collect();
        }
    }

    /// As much of it as these writes use.
    pub(super) fn used_by(&self, writes: &CelWrites, records: &RecordMap) -> Self {
        let (mut entries, mut numbers) = (BTreeSet::new(), BTreeMap::<TilesetId, BTreeSet<u32>>::new());
        let (mut seen_cels, mut seen_tiles) = (HashSet::new(), HashSet::new());
        for (home, write) in writes {
            let content = CelKind::at(*home, records);
            if !seen_cels.insert((content, Rc::as_ptr(write))) {
                continue;
            }
            let fresh = write.0.values().filter(|tile| seen_tiles.insert((content, Rc::as_ptr(tile))));
            let codes = fresh.flat_map(|tile| tile.codes());
            match content {
                CelKind::Cells(id) => {
                    numbers.entry(id).or_default().extend(codes.map(|code| PlacedTile::of(code).number))
                }
                _ => entries.extend(codes.filter_map(Color::as_entry)),
            }
            if let CelKind::Sheet(id) = content
                && let Some(TileLegend { size, .. }) = self.tilesets.get(&id)
            {
                let covered = write.coverage_mask();
                numbers
                    .entry(id)
                    .or_default()
                    .extend(covered.spans().flat_map(|span| Tileset::numbers_in(*size, span)));
            }
        }
        let of_tileset = |(id, numbers): (TilesetId, BTreeSet<u32>)| {
            let TileLegend { size, ids } = self.tilesets.get(&id)?;
            let ids = numbers.into_iter().filter_map(|number| Some((number, *ids.get(&number)?))).collect();
            Some((id, TileLegend { size: *size, ids }))
        };
        Self {
            mode: self.mode,
            swatches: entries
                .into_iter()
                .filter_map(|entry| Some((entry, *self.swatches.get(&entry)?)))
                .collect(),
            tilesets: numbers.into_iter().filter_map(of_tileset).collect(),
        }
    }

    /// The tiles that it names.
    pub fn tiles(&self) -> impl Iterator<Item = RecordId> + '_ {
        self.tilesets
            .iter()
            .flat_map(|(tileset, tiles)| tiles.ids.values().map(|id| RecordId::Tile(*tileset, *id)))
    }

    /// For one that was read from bytes.
    pub fn is_valid(&self) -> bool {
        self.tilesets.values().all(|TileLegend { size, ids }| {
            size.iter().all(|side| (1..=MAX_SIDE).contains(side))
                && ids.keys().all(|number| (1..Tileset::capacity(*size)).contains(number))
        })
    }
}
