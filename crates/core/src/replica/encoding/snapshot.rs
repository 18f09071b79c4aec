//! A snapshot as a root, which names its tiles by their content, so that snapshots share them.

use super::bytes::{ByteReader, ByteWriter, VERSION_TWO, damaged};
use super::{Encoded, encode_tile};
use crate::document::coverage_mask::ALL;
use crate::document::{Cel, ContentId, Document, FrameId, LayerId, Place, Tile};
use crate::edit::change::{ChangeCounts, LogPosition, Record, SeatRuns, Snapshot, State};
use crate::error::Result;
use crate::geometry::Point;
use crate::replica::Ledger;
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::rc::Rc;

/// These are past what any document holds, with what history keeps of it.
pub(super) const MAX_TILES: usize = 3 << 14;
const MAX_PLACES: usize = 1 << 22;
const MAX_REFERENCES: usize = 1 << 22;
/// The average size of a bundle of tiles, before it is compressed.
const BUNDLE_BYTES: u128 = 16 << 10;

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

impl ByteWriter {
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

impl ByteReader<'_> {
    pub(super) fn layout<Part: Clone, Whole: Clone>(
        &mut self,
        tiles: &[Part],
        join: impl Fn(Vec<(Point, Part)>) -> Whole,
    ) -> Result<BTreeMap<Place, Whole>> {
        let mut room = MAX_REFERENCES;
        let cels = &self.list(MAX_PLACES, |reader| {
            let entries = reader.list(room, |reader| Ok((reader.key()?, reader.one_of(tiles)?)))?;
            room -= entries.len();
            Ok(join(entries))
        })?;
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

    /// The position, the revision and the counts.
    fn numbers(&mut self, version: u8) -> Result<(u64, u64, ChangeCounts)> {
        let (position, revision) = (self.number()?, self.number()?);
        let counts = self.list(MAX_PLACES, |reader| Ok((reader.number()?, reader.number()?)))?;
        let client_id = |reader: &mut Self| {
            let (client_id, retired) = (reader.number()?, reader.number()?);
            Ok((client_id, SeatRuns { retired, recent: reader.list(MAX_PLACES, Self::number)?.into() }))
        };
        let clients = if version == VERSION_TWO { Vec::new() } else { self.list(MAX_PLACES, client_id)? };
        let runs = Rc::new(counts.into_iter().collect());
        let clients = Rc::new(clients.into_iter().collect());
        Ok((position, revision, ChangeCounts { runs, clients }))
    }

    /// What follows the layout, in the root of a shared document.
    fn ledger(&mut self, position: u64, counts: ChangeCounts) -> Result<Ledger> {
        let room = if self.0.is_empty() { None } else { self.mark()? };
        let mut waiting = Vec::new();
        while !self.0.is_empty() {
            waiting.push(Encoded::of(self.bytes()?)?);
        }
        Ok(Ledger::new(LogPosition { position, room }, counts, waiting))
    }

    /// All of a root but the names of its tiles.
    fn body(&mut self, tiles: &[Rc<Tile>], version: u8) -> Result<Snapshot> {
        let (position, revision, counts) = self.numbers(version)?;
        let records: Vec<Record> = self.json()?;
        let state = State::from_parts(records, self.layout(tiles, Cel::from_iter)?)
            .ok_or_else(|| damaged("its structure is not valid"))?;
        let Ledger { at, confirmed, .. } = self.ledger(position, counts)?;
        Ok(Snapshot { state, at, revision, counts: confirmed })
    }
}

pub struct SnapshotRoot {
    pub bytes: Vec<u8>,
    pub tiles: Vec<Rc<Tile>>,
}

/// The tiles, and the rest.
fn body_of(Snapshot { state, at, revision, counts }: &Snapshot) -> (Vec<Rc<Tile>>, ByteWriter) {
    let (mut cels, mut tiles) = (Distinct::default(), Distinct::default());
    let places: Vec<_> = state.cels().map(|(place, cel)| (place, cels.index(cel.id(), cel))).collect();
    let of_cel = |cel: &&Cel| {
        cel.tiles().iter().map(|(key, tile)| (*key, tiles.index(tile.id(), Rc::clone(tile)))).collect()
    };
    let cels: Vec<Vec<_>> = cels.items.iter().map(of_cel).collect();
    let mut writer = ByteWriter::default();
    writer.number(at.position);
    writer.number(*revision);
    writer.count(counts.runs.len());
    for (run, count) in counts.runs.iter() {
        writer.number(*run);
        writer.number(*count);
    }
    writer.count(counts.clients.len());
    for (client_id, SeatRuns { retired, recent }) in counts.clients.iter() {
        writer.number(*client_id);
        writer.number(*retired);
        writer.count(recent.len());
        recent.iter().for_each(|run| writer.number(*run));
    }
    writer.json(&state.records().collect::<Vec<_>>());
    writer.layout(&cels, &places);
    if at.room.is_some() {
        writer.mark(at.room);
    }
    (tiles.items, writer)
}

impl SnapshotRoot {
    pub fn of(snapshot: &Snapshot) -> Self {
        Self::carrying(snapshot, &[])
    }

    /// With changes that wait for the snapshot's room.
    pub fn carrying(snapshot: &Snapshot, waiting: &[Encoded]) -> Self {
        let (tiles, body) = body_of(snapshot);
        let mut writer = ByteWriter::sealing();
        writer.bytes(&tiles.iter().flat_map(|tile| tile.id().to_le_bytes()).collect::<Vec<_>>());
        writer.0.extend(body.0);
        for change in waiting {
            writer.bytes(&change.bytes);
        }
        Self { bytes: writer.sealed(), tiles }
    }
}

/// A snapshot with its tiles, in pieces that end where a tile's content says. So the next snapshot has the same
/// pieces wherever its tiles are the same. Each is made when it is asked for.
pub fn encode_bundles(snapshot: &Snapshot) -> impl Iterator<Item = Vec<u8>> + use<> {
    let (tiles, body) = body_of(&Snapshot { at: LogPosition::default(), revision: 0, ..snapshot.clone() });
    let mut tiles = tiles.into_iter();
    let mut body = Some(body.0);
    let mut start = ByteWriter::sealing().0;
    std::iter::from_fn(move || {
        let mut bundle = std::mem::take(&mut start);
        for tile in tiles.by_ref() {
            let bytes = encode_tile(&tile);
            bundle.push(1);
            bundle.extend(&bytes);
            if tile.id() % BUNDLE_BYTES < bytes.len() as u128 {
                return Some(bundle);
            }
        }
        Some([bundle, vec![0], body.take()?].concat())
    })
}

/// From all the pieces, joined.
pub fn decode_bundles(bytes: &[u8]) -> Result<Snapshot> {
    let mut reader = ByteReader(bytes);
    let mut tiles = Vec::new();
    let version = reader.take(1)?[0];
    while reader.one_of(&[false, true])? {
        if tiles.len() == MAX_TILES {
            return Err(damaged("it has too many tiles"));
        }
        tiles.push(Rc::new(reader.colors(&ALL)?));
    }
    Ok(Snapshot { at: LogPosition::default(), revision: 0, ..reader.body(&tiles, version)? })
}

/// Where a root stands in the log. That needs no tile.
pub fn ledger_of(root: &[u8]) -> Result<Ledger> {
    let mut reader = ByteReader::unsealing(root)?;
    let tiles = reader.tile_ids()?;
    let (position, _, counts) = reader.numbers(root[0])?;
    reader.bytes()?;
    reader.layout(&tiles, drop)?;
    reader.ledger(position, counts)
}

/// The tiles that a root needs.
pub fn tiles_named(root: &[u8]) -> Result<Vec<ContentId>> {
    ByteReader::unsealing(root)?.tile_ids()
}

/// Opens whole or not at all. Each tile must be under its own id, which finds any whose bytes have changed.
pub fn decode_root(root: &[u8], tiles: &Tiles) -> Result<Snapshot> {
    let mut reader = ByteReader::unsealing(root)?;
    let tiles: Option<Vec<_>> = reader.tile_ids()?.iter().map(|id| tiles.get(id).cloned()).collect();
    reader.body(&tiles.ok_or_else(|| damaged("some of its pixels are missing or changed"))?, root[0])
}

/// A document in one buffer, to pass between the page and its worker.
pub fn pack(document: &Document) -> Vec<u8> {
    let (mut packed, tiles) = pack_in_parts(document);
    packed.reserve_exact(tiles.len() * crate::document::TILE_BYTES);
    for tile in tiles {
        packed.extend_from_slice(tile.bytes());
    }
    packed
}

/// The start of that buffer, and the tiles whose bytes follow.
pub fn pack_in_parts(document: &Document) -> (Vec<u8>, Vec<Rc<Tile>>) {
    let root = SnapshotRoot::of(&Snapshot::of(document.clone(), 0));
    let mut writer = ByteWriter::default();
    writer.bytes(&root.bytes);
    (writer.0, root.tiles)
}

pub fn unpack(packed: &[u8]) -> Result<Document> {
    let mut reader = ByteReader(packed);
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
    let mut writer = ByteWriter::default();
    writer.count(entries.len());
    for (name, bytes) in entries {
        writer.json(&name);
        writer.bytes(&bytes);
    }
    writer.0
}

pub fn unpack_entries(packed: &[u8]) -> Result<Vec<(String, Vec<u8>)>> {
    ByteReader(packed).list(usize::MAX, |reader| Ok((reader.json()?, reader.bytes()?.to_vec())))
}
