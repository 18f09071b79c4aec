//! Merges tilesets, tile by tile.

use super::Merger;
use super::order::{merge_order, positions_in, stays};
use super::pixels::MergedPixels;
use crate::compare::fields::{merge_fields, pick};
use crate::document::{Cel, CelSettings, Conflict, Image, Place, PlacedTile, Tileset, TilesetId};
use crate::error::counted;
use crate::geometry::{Point, Rect};
use std::collections::{BTreeMap, BTreeSet};

impl Merger {
    pub(super) fn merge_tilesets(&mut self) {
        let documents = self.documents();
        let lists = documents
            .each_ref()
            .map(|document| Vec::from_iter(document.tilesets.iter().map(|tileset| tileset.id)));
        let rank = |_, id: TilesetId| {
            documents[1..].iter().map(|document| document.held(Place::of_sheet(id)).id()).max()
        };
        self.merged.structure_mut().tilesets.clear();
        for id in merge_order(lists.each_ref().map(Vec::as_slice), rank).0 {
            let records = documents.each_ref().map(|document| document.tileset(id).ok());
            let is_used = || self.merged.layers.iter().any(|layer| layer.tileset() == Some(id));
            let is_painted = || {
                documents[1..].iter().any(|own| {
                    own.tileset(id).is_ok()
                        && own.held(Place::of_sheet(id)) != documents[0].held(Place::of_sheet(id))
                })
            };
            let bare = records.map(|record| {
                record.map(|tileset| Tileset { count: 1, tile_data: Vec::new(), ..tileset.clone() })
            });
            let merged = merge_fields(bare.each_ref().map(Option::as_ref));
            if let Some((tileset, theirs)) =
                merged.filter(|_| stays(records.map(|record| record.is_some()), || is_used() || is_painted()))
            {
                if !theirs.is_empty() {
                    self.note(
                        &format!(
                            "tileset {}: both changed its name or user data, and it has ours",
                            tileset.name
                        ),
                        None,
                        None,
                        None,
                    );
                }
                self.merge_tiles(tileset, records);
            }
        }
    }

    /// The first cell that holds each tile of a tileset.
    fn uses_of(&self, tileset: TilesetId) -> BTreeMap<usize, (Place, Point)> {
        let mut uses = BTreeMap::new();
        for layer in self.merged.layers.iter().filter(|layer| layer.tileset() == Some(tileset)) {
            for place in self.merged.frame_ids().map(|frame| Place { frame, layer: layer.id }) {
                let cells = self.merged.cel(place);
                for at in cells.bounds().map(|bounds| cells.painted(bounds)).unwrap_or_default().points() {
                    uses.entry(PlacedTile::of(cells.pixel(at)).number as usize).or_insert((place, at));
                }
            }
        }
        uses
    }

    fn merge_tiles(&mut self, mut tileset: Tileset, records: [Option<&Tileset>; 3]) {
        let (id, size) = (tileset.id, tileset.size);
        let sheets = self.sides.each_ref().map(|side| side.document.held(Place::of_sheet(id)));
        // A side that removed the whole tileset has removed none of its tiles.
        let lists = self
            .sides
            .each_ref()
            .map(|side| side.tiles.get(&id).or(self.sides[0].tiles.get(&id)).cloned().unwrap_or_default());
        let members = [0, 1, 2]
            .map(|side| BTreeSet::from_iter(lists[side].iter().copied().filter(|_| records[side].is_some())));
        let slot = |tile: usize| Tileset::slot(size, tile as u32);
        let version = |side: usize, tile: usize| if members[side].contains(&tile) { side } else { 0 };
        let art = |side: usize, tile: usize| sheets[version(side, tile)].image(slot(tile));
        let rank = |_, tile: usize| {
            (tile > 0, [1, 2].map(|side| art(side, tile).bytes().to_vec()).into_iter().max())
        };
        let (mut order, _) = merge_order(lists.each_ref().map(Vec::as_slice), rank);
        let (uses, mut id_count) = (self.uses_of(id), order.iter().max().map_or(1, |last| last + 1));
        let is_painted = |tile: usize| [1, 2].into_iter().any(|side| art(side, tile) != art(0, tile));
        let has = |tile: usize| {
            [0, 1, 2].map(|side| {
                members[side].contains(&tile)
                    || (side > 0 && records[side].is_none() && members[0].contains(&tile))
            })
        };
        order.retain(|tile| stays(has(*tile), || uses.contains_key(tile) || is_painted(*tile)));

        let (mut sheet, mut disputed) = (Cel::default(), Vec::new());
        tileset.tile_data = vec![Default::default(); id_count];
        for (number, tile) in order.iter().copied().enumerate() {
            let images = [0, 1, 2].map(|side| art(side, tile));
            match pick(images.each_ref()) {
                Some(image) => sheet.write_image(image),
                None => {
                    let pixels = MergedPixels::of(images.each_ref().map(Cel::from).each_ref());
                    sheet.write_image(&pixels.shown.image(slot(tile)));
                    disputed.extend((!pixels.disputed.is_empty()).then_some((tile, number, pixels)));
                }
            }
            let data = [0, 1, 2].map(|side| {
                records[version(side, tile)]
                    .and_then(|own| own.tile_data.get(tile))
                    .cloned()
                    .unwrap_or_default()
            });
            let (merged, theirs) = merge_fields(data.each_ref().map(Some)).unwrap_or_default();
            tileset.tile_data[tile] = merged;
            if !theirs.is_empty() {
                self.note(
                    &format!("tile {number}: both changed its user data or terrain, and it has ours"),
                    None,
                    None,
                    None,
                );
            }
            if Self::remover(has(tile)).is_some() && is_painted(tile) {
                self.note(
                    &format!("tile {number}: one side removed it and the other painted it, so it is kept"),
                    None,
                    None,
                    None,
                );
            }
        }
        self.merged.structure_mut().tilesets.push(tileset);
        for (tile, number, pixels) in disputed {
            sheet.write_image(&pixels.theirs.image(slot(tile)).placed(slot(id_count).origin()));
            let text = format!(
                "tile {number}: both changed {} (theirs: tile {})",
                counted(pixels.disputed.count(), "pixel"),
                order.len()
            );
            self.show_their_tile(&text, id, uses.get(&tile).copied(), id_count, [number, order.len()]);
            order.push(id_count);
            id_count += 1;
        }
        sheet.tidy();
        self.merged.hold(Place::of_sheet(id), sheet);
        if let Some(tileset) = self.merged.structure_mut().tilesets.last_mut() {
            tileset.count = id_count as u32;
        }
        self.translation.tiles.insert(id, positions_in(&order, id_count));
        self.tile_counts.insert(id, order.len() as u32);
    }

    /// On a hidden layer, in the cell where ours is first used. `numbers` are those of our version and theirs in the result.
    fn show_their_tile(
        &mut self,
        text: &str,
        tileset: TilesetId,
        used: Option<(Place, Point)>,
        twin: usize,
        numbers: [usize; 2],
    ) {
        let any_layer = self.merged.layers.iter().find(|layer| layer.tileset() == Some(tileset));
        let elsewhere = any_layer
            .map(|layer| (Place { frame: self.merged.frames[0].id, layer: layer.id }, Point::default()));
        let found = used
            .or(elsewhere)
            .and_then(|(place, cell)| Some((place, cell, self.add_their_layer(place.layer)?)));
        let Some((source, cell, hidden)) = found else { return self.note(text, None, None, None) };
        let (place, cell) = (Place { layer: hidden, ..source }, Rect::between(cell, cell));
        let settings = CelSettings { offset: self.merged.settings(source).offset, ..Default::default() };
        self.merged.structure_mut().set_settings(place, settings);
        let value = PlacedTile::plain(twin as u32).value();
        self.merged.set_cel(place, Cel::from(&Image::from_fn(cell, |_| value)));
        let [ours, theirs] = numbers.map(|number| number as u32);
        let region = self.merged.tilemap(place).map(|map| map.grid.pixels_of(cell));
        self.note(
            text,
            Some(place.frame),
            region,
            Some(Conflict::Tile { shown_on: self.merged.path(hidden), ours, theirs }),
        );
    }
}
