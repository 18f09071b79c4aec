//! A change as an entry of the log. Its size goes with what it wrote, and not with the document.

use super::bytes::{Reader, Writer};
use super::snapshot::{Distinct, MAX_PLACES, MAX_REFERENCES, MAX_TILES};
use crate::edit::Actor;
use crate::edit::change::{Change, ChangeId, Cover, Ops, Story, TileWrite, Write};
use crate::error::Result;
use std::cell::OnceCell;
use std::rc::Rc;

pub fn encode_change(change: &Change) -> Vec<u8> {
    let Change { id, seat, actor, what, story, time, revision, walk, marks, ops } = change;
    let mut writer = Writer::sealing();
    for number in [id.0, id.1, *seat, *time, *revision, u64::from(*actor == Actor::Agent)] {
        writer.number(number);
    }
    writer.json(&(what, story.get(), walk, marks, &ops.records));

    let (mut cels, mut tiles) = (Distinct::default(), Distinct::default());
    let places: Vec<_> =
        ops.writes.iter().map(|(place, write)| (*place, cels.index(Rc::as_ptr(write), write))).collect();
    let of_cel = |write: &&Rc<Write>| {
        write.0.iter().map(|(key, tile)| (*key, tiles.index(Rc::as_ptr(tile), Rc::clone(tile)))).collect()
    };
    let cels: Vec<Vec<_>> = cels.items.iter().map(of_cel).collect();
    writer.count(tiles.items.len());
    for tile in &tiles.items {
        let bits = tile.bits();
        writer.bits(&bits);
        writer.colors(&tile.colors, &bits);
        writer.number(matches!(tile.cover, Cover::Holding(_)).into());
        if let Cover::Holding(expected) = &tile.cover {
            writer.colors(expected, &bits);
        }
    }
    writer.layout(&cels, &places);
    writer.sealed()
}

pub fn decode_change(bytes: &[u8]) -> Result<Change> {
    let mut reader = Reader::unsealing(bytes)?;
    let (id, seat) = (ChangeId(reader.number()?, reader.number()?), reader.number()?);
    let (time, revision) = (reader.number()?, reader.number()?);
    let actor = reader.one_of(&[Actor::Person, Actor::Agent])?;
    let (what, story, walk, marks, records): (_, Option<Story>, _, _, _) = reader.json()?;
    let tiles = reader.list(MAX_TILES, |reader| {
        let bits = reader.bits()?;
        let colors = Rc::new(reader.colors(&bits)?);
        let cover = if reader.one_of(&[false, true])? {
            Cover::Holding(Rc::new(reader.colors(&bits)?))
        } else {
            Cover::Pixels(Box::new(bits))
        };
        Ok(Rc::new(TileWrite { cover, colors }))
    })?;
    let cels = reader.list(MAX_PLACES, |reader| {
        let entries = reader.list(MAX_REFERENCES, |reader| Ok((reader.key()?, reader.one_of(&tiles)?)))?;
        Ok(Rc::new(Write(entries.into_iter().collect())))
    })?;
    let ops = Ops { records, writes: reader.places(&cels)? };
    Ok(Change {
        id,
        seat,
        actor,
        what,
        story: story.map(OnceCell::from).unwrap_or_default(),
        time,
        revision,
        walk,
        marks,
        ops,
    })
}
