//! A snapshot as a root, which names its tiles by their content, so that snapshots share them.

use super::bytes::{Reader, Writer, damaged};
use crate::document::{Cel, ContentId, Document, FrameId, LayerId, Place, Tile};
use crate::edit::change::{Record, Snapshot, State};
use crate::error::Result;
use crate::geometry::Point;
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::rc::Rc;

/// These are past what any document holds, with what history keeps of it.
pub(super) const MAX_TILES: usize = 1 << 16;
pub(super) const MAX_PLACES: usize = 1 << 22;
pub(super) const MAX_REFERENCES: usize = 1 << 19;

pub type Tiles = HashMap<ContentId, Rc<Tile>>;

/// Numbers things in the order in which they first come.
pub(super) struct Distinct<Key, Item> {
    indexes: HashMap<Key, usize>,
    pub items: Vec<Item>,
}

impl<Key, Item> Default for Distinct<Key, Item> {
    fn default() -> Self {
        Self { indexes: HashMap::new(), items: Vec::new() }
    }
}

impl<Key: Eq + Hash, Item> Distinct<Key, Item> {
    pub fn index(&mut self, key: Key, item: Item) -> usize {
        *self.indexes.entry(key).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}

impl Writer {
    /// Which tile is where in each distinct cel, and which cel is in each place.
    pub(super) fn layout(&mut self, cels: &[Vec<(Point, usize)>], places: &[(Place, usize)]) {
        self.count(cels.len());
        for cel in cels {
            self.count(cel.len());
            for (key, tile) in cel {
                self.key(*key);
                self.count(*tile);
            }
        }
        self.count(places.len());
        for (place, cel) in places {
            self.number(place.frame.0);
            self.number(place.layer.0);
            self.count(*cel);
        }
    }
}

impl Reader<'_> {
    pub(super) fn places<T: Clone>(&mut self, cels: &[T]) -> Result<BTreeMap<Place, T>> {
        let place = |reader: &mut Self| {
            Ok((
                Place { frame: FrameId(reader.number()?), layer: LayerId(reader.number()?) },
                reader.one_of(cels)?,
            ))
        };
        Ok(self.list(MAX_PLACES, place)?.into_iter().collect())
    }

    fn tile_ids(&mut self) -> Result<Vec<ContentId>> {
        Ok(self.bytes()?.as_chunks().0.iter().copied().map(ContentId::from_le_bytes).collect())
    }
}

pub struct Root {
    pub bytes: Vec<u8>,
    pub tiles: Vec<Rc<Tile>>,
}

impl Root {
    pub fn of(Snapshot { state, position, revision, counts }: &Snapshot) -> Self {
        let (mut cels, mut tiles) = (Distinct::default(), Distinct::default());
        let places: Vec<_> = state.cels().map(|(place, cel)| (place, cels.index(cel.id(), cel))).collect();
        let of_cel = |cel: &&Cel| {
            cel.tiles().iter().map(|(key, tile)| (*key, tiles.index(tile.id(), Rc::clone(tile)))).collect()
        };
        let cels: Vec<Vec<_>> = cels.items.iter().map(of_cel).collect();
        let mut writer = Writer::sealing();
        writer.bytes(&tiles.items.iter().flat_map(|tile| tile.id().to_le_bytes()).collect::<Vec<_>>());
        writer.number(*position);
        writer.number(*revision);
        writer.count(counts.len());
        for (run, count) in counts.iter() {
            writer.number(*run);
            writer.number(*count);
        }
        writer.json(&state.records().collect::<Vec<_>>());
        writer.layout(&cels, &places);
        Self { bytes: writer.sealed(), tiles: tiles.items }
    }
}

/// The tiles that a root needs.
pub fn tiles_named(root: &[u8]) -> Result<Vec<ContentId>> {
    Reader::unsealing(root)?.tile_ids()
}

/// Opens whole or not at all. Each tile must be under its own id, which finds any whose bytes have changed.
pub fn decode_root(root: &[u8], tiles: &Tiles) -> Result<Snapshot> {
    let mut reader = Reader::unsealing(root)?;
    let tiles: Option<Vec<_>> = reader.tile_ids()?.iter().map(|id| tiles.get(id).cloned()).collect();
    let tiles = tiles.ok_or_else(|| damaged("some of its pixels are missing or changed"))?;
    let (position, revision) = (reader.number()?, reader.number()?);
    let counts = reader.list(usize::MAX, |reader| Ok((reader.number()?, reader.number()?)))?;
    let records: Vec<Record> = reader.json()?;
    let cels = reader.list(MAX_PLACES, |reader| {
        Ok(Cel::from_iter(reader.list(MAX_REFERENCES, |reader| Ok((reader.key()?, reader.one_of(&tiles)?)))?))
    })?;
    let state = State::from_parts(records, reader.places(&cels)?)
        .ok_or_else(|| damaged("its structure is not valid"))?;
    Ok(Snapshot { state, position, revision, counts: Rc::new(counts.into_iter().collect()) })
}

/// A document in one buffer, to pass between the page and its worker.
pub fn pack(document: &Document) -> Vec<u8> {
    let (root, mut writer) = (Root::of(&Snapshot::of(document.clone(), 0)), Writer::default());
    writer.bytes(&root.bytes);
    for tile in root.tiles {
        writer.0.extend_from_slice(tile.bytes());
    }
    writer.0
}

pub fn unpack(packed: &[u8]) -> Result<Document> {
    let mut reader = Reader(packed);
    let root = reader.bytes()?;
    let tiles = reader
        .0
        .chunks(crate::document::TILE_BYTES)
        .filter_map(Tile::from_bytes)
        .map(|tile| (tile.id(), Rc::new(tile)));
    Ok(decode_root(root, &tiles.collect())?.state.document().clone())
}

/// Likewise for named files.
pub fn pack_entries(entries: Vec<(String, Vec<u8>)>) -> Vec<u8> {
    let mut writer = Writer::default();
    writer.count(entries.len());
    for (name, bytes) in entries {
        writer.json(&name);
        writer.bytes(&bytes);
    }
    writer.0
}

pub fn unpack_entries(packed: &[u8]) -> Result<Vec<(String, Vec<u8>)>> {
    Reader(packed).list(usize::MAX, |reader| Ok((reader.json()?, reader.bytes()?.to_vec())))
}
