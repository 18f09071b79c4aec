//! A change as bytes. Its size goes with what it wrote, and not with the document.

use super::bytes::{ByteReader, ByteWriter, VERSION_TWO, damaged};
use super::pixels::runs;
use super::snapshot::{Distinct, MAX_TILES, Tiles};
use crate::document::coverage_mask::Bits;
use crate::document::{MAX_NAME, Tile};
use crate::edit::Actor;
use crate::edit::change::{
    CelWrites, Change, ChangeId, Cover, Legend, Ops, StepDescription, TileWrite, Write,
};
use crate::error::{Result, shortened};
use std::cell::OnceCell;
use std::rc::Rc;

/// No line in Activity is longer.
const MAX_TOLD: usize = 200;

/// A change of which only the first numbers have been read.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded {
    pub id: ChangeId,
    pub client_id: u64,
    pub bytes: Rc<[u8]>,
}

impl Encoded {
    pub fn of(bytes: &[u8]) -> Result<Self> {
        let mut reader = ByteReader::unsealing(bytes)?;
        Ok(Self {
            id: ChangeId(reader.number()?, reader.number()?),
            client_id: reader.number()?,
            bytes: bytes.into(),
        })
    }

    pub fn decode(&self) -> Result<Rc<Change>> {
        self.decode_among(&Tiles::new())
    }

    /// It shares those of its tiles that are `held` already.
    pub fn decode_among(&self, held: &Tiles) -> Result<Rc<Change>> {
        read_change(&self.bytes, held).map(Rc::new)
    }
}

/// Encodes a change or its writes. For a large one that can be done a few tiles at a time.
pub struct WriteEncoder {
    writer: ByteWriter,
    tiles: std::vec::IntoIter<Rc<TileWrite>>,
    /// What follows the tiles.
    ending: ByteWriter,
}

impl WriteEncoder {
    fn after(mut writer: ByteWriter, writes: &CelWrites) -> Self {
        let (mut cels, mut tiles) = (Distinct::default(), Distinct::default());
        let places: Vec<_> =
            writes.iter().map(|(place, write)| (*place, cels.index(Rc::as_ptr(write), write))).collect();
        let of_cel = |write: &&Rc<Write>| {
            write.0.iter().map(|(key, tile)| (*key, tiles.index(Rc::as_ptr(tile), Rc::clone(tile)))).collect()
        };
        let cels: Vec<Vec<_>> = cels.items.iter().map(of_cel).collect();
        writer.count(tiles.items.len());
        let mut ending = ByteWriter::default();
        ending.layout(&cels, &places);
        Self { writer, tiles: tiles.items.into_iter(), ending }
    }

    pub fn of_change(change: &Change) -> Self {
        let Change { id, client_id, by, actor, what, description, time, revision, history_move, marks, ops } =
            change;
        let mut writer = ByteWriter::sealing();
        for number in [id.0, id.1, *client_id, *time, *revision, u64::from(*actor == Actor::Agent)] {
            writer.number(number);
        }
        writer.json(&(what, description.get(), history_move, marks, &ops.records));
        // As JSON, the legend would be a fifth of a stroke in an indexed document.
        writer.bytes(&postcard::to_allocvec(&ops.legend).unwrap_or_default());
        writer.json(&ops.recipe);
        let mut encoder = Self::after(writer, &ops.writes);
        encoder.ending.0.extend(by.bytes());
        encoder
    }

    pub fn tiles_left(&self) -> usize {
        self.tiles.len()
    }

    pub fn advance(&mut self, tiles: usize) {
        for tile in self.tiles.by_ref().take(tiles) {
            let runs = runs(&tile.bits());
            self.writer.runs(&runs);
            self.writer.colors(&tile.colors, &runs);
            self.writer.number(matches!(tile.cover, Cover::Holding(_)).into());
            if let Cover::Holding(expected) = &tile.cover {
                self.writer.colors(expected, &runs);
            }
        }
    }

    fn finish(mut self) -> ByteWriter {
        self.advance(usize::MAX);
        self.writer.0.extend(self.ending.0);
        self.writer
    }

    /// The bytes of a change.
    pub fn sealed(self) -> Vec<u8> {
        self.finish().sealed()
    }
}

impl ByteReader<'_> {
    fn shared_colors(&mut self, bits: &Bits, held: &Tiles) -> Result<Rc<Tile>> {
        let tile = self.colors(bits)?;
        Ok(held.get(&tile.id()).map_or_else(|| Rc::new(tile), Rc::clone))
    }

    fn writes(&mut self, most_tiles: usize, held: &Tiles) -> Result<CelWrites> {
        let tiles = self.list(most_tiles, |reader| {
            let bits = reader.bits()?;
            let colors = reader.shared_colors(&bits, held)?;
            let cover = if reader.one_of(&[false, true])? {
                Cover::Holding(reader.shared_colors(&bits, held)?)
            } else {
                Cover::Pixels(Box::new(bits))
            };
            Ok(Rc::new(TileWrite { cover, colors }))
        })?;
        self.layout(&tiles, |entries| Rc::new(Write(entries.into_iter().collect())))
    }
}

pub fn encode_writes(writes: &CelWrites) -> Vec<u8> {
    WriteEncoder::after(ByteWriter::default(), writes).finish().0
}

/// With the bytes that follow them. `None` unless they are writes to at most so many tiles.
pub fn decode_writes(bytes: &[u8], most: usize) -> Option<(CelWrites, &[u8])> {
    let mut reader = ByteReader(bytes);
    let writes = reader.writes(most, &Tiles::new()).ok()?;
    (writes.values().map(|write| write.0.len().max(1)).sum::<usize>() <= most).then_some((writes, reader.0))
}

pub fn encode_change(change: &Change) -> Vec<u8> {
    WriteEncoder::of_change(change).sealed()
}

pub fn decode_change(bytes: &[u8]) -> Result<Change> {
    read_change(bytes, &Tiles::new())
}

fn read_change(bytes: &[u8], held: &Tiles) -> Result<Change> {
    let mut reader = ByteReader::unsealing(bytes)?;
    let id = ChangeId(reader.number()?, reader.number()?);
    let client_id = reader.number()?;
    let (time, revision) = (reader.number()?, reader.number()?);
    let actor = reader.one_of(&[Actor::Person, Actor::Agent])?;
    let (what, description, history_move, marks, records): (String, Option<StepDescription>, _, _, _) =
        reader.json()?;
    let (legend, recipe): (Option<Legend>, _) = if bytes[0] == VERSION_TWO {
        (None, None)
    } else {
        (postcard::from_bytes(reader.bytes()?).map_err(damaged)?, reader.json()?)
    };
    if legend.as_ref().is_some_and(|legend| !legend.is_valid()) {
        return Err(damaged("a change names tiles that cannot be"));
    }
    let ops = Ops { records, writes: reader.writes(MAX_TILES, held)?, legend, recipe };
    let description = description.map(|StepDescription { text, detail }| StepDescription {
        text: shortened(&text, MAX_TOLD),
        detail: shortened(&detail, MAX_TOLD),
    });
    Ok(Change {
        id,
        client_id,
        by: shortened(&String::from_utf8_lossy(reader.0), MAX_NAME),
        actor,
        what: shortened(&what, MAX_TOLD),
        description: description.map(OnceCell::from).unwrap_or_default(),
        time,
        revision,
        history_move,
        marks,
        ops,
    })
}
