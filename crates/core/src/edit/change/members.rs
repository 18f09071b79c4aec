//! The records of the members of a palette or a tileset: its swatches and its tiles.

use super::derive::{changed_fields, removal};
use super::legend::first_colors;
use super::order::Order;
use super::record::{FIRST_MADE_ID, RecordBody, tile_data};
use super::{Record, RecordId, RecordOp, State};
use crate::color::Color;
use crate::document::{IdList, Structure, TileData, TilesetId};
use std::collections::{BTreeSet, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

fn made_id(bytes: &[u8], seed: u64) -> u64 {
    xxh3_64_with_seed(bytes, seed) | FIRST_MADE_ID
}

impl State {
    fn held_or_implied(&self, id: RecordId) -> Option<Record> {
        self.record(id).cloned().or_else(|| Record::implied(id))
    }

    /// It comes from the colour, so that two people who add the same one add one swatch, and so that a swatch is the
    /// same whichever stroke adds it.
    fn new_swatch_id(&self, color: Color, taken: &HashSet<u64>) -> u64 {
        let is_free = |id: &u64| {
            let is_left_over = |record: &Record| {
                record.removed && record.body == RecordBody::Swatch { id: *id, color: Some(color) }
            };
            !taken.contains(id) && self.record(RecordId::Swatch(*id)).is_none_or(is_left_over)
        };
        (0..).map(|attempt| made_id(&color.channels(), attempt)).find(is_free).unwrap_or_default()
    }

    /// With an id for each swatch and tile. `seed` is random, and numbers the new tiles.
    pub(super) fn identified(&self, structure: &Structure, seed: u64) -> Structure {
        let mut structure = structure.clone();
        let mut taken = HashSet::new();
        let mut swatch_id = |position: usize| {
            let known = structure.swatch_ids.get(position).filter(|id| !taken.contains(id));
            let id = known.unwrap_or_else(|| self.new_swatch_id(structure.palette[position], &taken));
            taken.insert(id);
            Some(id)
        };
        structure.swatch_ids = IdList::from_iter((0..structure.palette.len()).map(&mut swatch_id));
        for tileset in &mut structure.tilesets {
            let new_id = |number: usize| made_id(&(number as u64).to_le_bytes(), seed);
            let id = |number| Some(tileset.tile_ids.get(number).unwrap_or_else(|| new_id(number)));
            tileset.tile_ids = (0..tileset.count as usize).map(id).collect();
        }
        structure
    }

    /// `after` must be [`State::identified`]. A new tileset needs no op for the tiles that it is made with.
    pub(super) fn member_ops_towards(&self, after: &Structure) -> Vec<RecordOp> {
        let first_colors = first_colors(&self.records);
        let swatch = |(id, color): (u64, Color)| {
            let first = usize::try_from(id).ok().and_then(|id| first_colors.get(id));
            let held = self.record(RecordId::Swatch(id)).map(|record| &record.body);
            let is_first =
                first == Some(&color) && !matches!(held, Some(RecordBody::Swatch { color: Some(_), .. }));
            RecordBody::Swatch { id, color: (!is_first).then_some(color) }
        };
        let old = Vec::from_iter(self.legend.swatches.values().copied());
        let new = after
            .palette
            .iter()
            .enumerate()
            .filter_map(|(at, color)| Some((after.swatch_ids.get(at)?, *color)));
        let mut ops = self.list_ops(old, new.collect(), swatch);
        for tileset in &after.tilesets {
            let Some(old) = self.legend.tilesets.get(&tileset.id) else { continue };
            let old = old.ids.values().map(|id| (*id, tile_data(&self.records, tileset.id, *id)));
            let new = (1..tileset.count)
                .filter_map(|number| Some((tileset.tile_ids.get(number as usize)?, tileset.data(number))));
            let tile = |(id, data): (u64, TileData)| match data == tile_data(&self.records, tileset.id, id) {
                true => self.tile_as_held(tileset.id, id),
                false => RecordBody::Tile { tileset: tileset.id, id, data: Some(data) },
            };
            ops.extend(self.list_ops(old.collect(), new.collect(), tile));
        }
        ops
    }

    fn tile_as_held(&self, tileset: TilesetId, id: u64) -> RecordBody {
        let held = self.record(RecordId::Tile(tileset, id));
        held.map_or(RecordBody::Tile { tileset, id, data: None }, |record| record.body.clone())
    }

    fn list_ops<T: PartialEq>(
        &self,
        old: Vec<T>,
        new: Vec<T>,
        body: impl Fn(T) -> RecordBody,
    ) -> Vec<RecordOp> {
        if old == new {
            return Vec::new();
        }
        let mut left: BTreeSet<RecordId> = old.into_iter().map(|member| body(member).id()).collect();
        let held =
            |body: RecordBody| (self.held_or_implied(body.id()).filter(|_| left.remove(&body.id())), body);
        let members: Vec<(Option<Record>, RecordBody)> = new.into_iter().map(body).map(held).collect();
        let orders = Vec::from_iter(members.iter().map(|(held, _)| held.as_ref().map(|held| &held.order)));
        let op = |(order, (held, body)): (Order, (Option<Record>, RecordBody))| {
            let wanted = Record { removed: false, order, body };
            match held {
                Some(held) => {
                    (held != wanted).then(|| RecordOp::Set(held.id(), changed_fields(&held, &wanted)))
                }
                None => Some(RecordOp::Create(wanted)),
            }
        };
        let orders = Order::arrange(&orders);
        orders.into_iter().zip(members).filter_map(op).chain(left.into_iter().map(removal)).collect()
    }

    /// Ops that add these tiles to the end of a tileset.
    pub(super) fn tile_additions(&self, tileset: TilesetId, added: Vec<u64>) -> Vec<RecordOp> {
        let Some(old) = self.legend.tilesets.get(&tileset) else { return Vec::new() };
        let old = Vec::from_iter(old.ids.values().copied());
        self.list_ops(old.clone(), [old, added].concat(), |id| self.tile_as_held(tileset, id))
    }
}
