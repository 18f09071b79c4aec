//! Turns what a command made of a copy of the document into ops.

use super::order::Order;
use super::record::{Body, Records};
use super::{
    Bits, Cover, Fields, Footprint, Ops, Record, RecordId, RecordOp, State, TileWrite, Write, differing_bits,
};
use crate::document::{Cel, ContentId, Document, Place, Structure, Tile};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

/// Makes writes, and makes equal ones once.
#[derive(Default)]
struct Writes {
    tiles: HashMap<(ContentId, u128), Rc<TileWrite>>,
    differences: HashMap<[ContentId; 2], Rc<TileWrite>>,
    blank: Rc<Tile>,
}

impl Writes {
    fn of_tile(&mut self, bits: &Bits, colors: &Rc<Tile>) -> Rc<TileWrite> {
        let key = (colors.id(), xxhash_rust::xxh3::xxh3_128(bytemuck::cast_slice(bits)));
        let new = || Rc::new(TileWrite { cover: Cover::Pixels(Box::new(*bits)), colors: Rc::clone(colors) });
        Rc::clone(self.tiles.entry(key).or_insert_with(new))
    }

    fn covering(&mut self, footprint: &Footprint, after: &Cel) -> Rc<Write> {
        let blank = Rc::clone(&self.blank);
        let tiles =
            footprint.tiles().map(|(key, bits)| (key, self.of_tile(bits, after.tile(key).unwrap_or(&blank))));
        Rc::new(Write(tiles.collect()))
    }

    fn between(&mut self, before: &Cel, after: &Cel) -> Rc<Write> {
        let tiles = before.differing_keys(after).map(|key| {
            let [old, new] = [before, after].map(|cel| cel.tile(key).unwrap_or(&self.blank));
            let write = self.differences.entry([old.id(), new.id()]).or_insert_with(|| {
                let cover = Cover::Pixels(Box::new(differing_bits(old, new)));
                Rc::new(TileWrite { cover, colors: Rc::clone(new) })
            });
            (key, Rc::clone(write))
        });
        Rc::new(Write(tiles.collect()))
    }
}

fn changed_fields(before: &Record, after: &Record) -> Fields {
    let (before, mut after) = (before.fields(), after.fields());
    after.retain(|name, value| before.get(name) != Some(value));
    after
}

impl State {
    pub fn of(document: Document) -> Self {
        let tag_ids: Vec<u64> = (1..=document.tags.len() as u64).collect();
        let mut records = Records::new();
        for list in Body::lists(&document, &tag_ids) {
            for (order, body) in Order::arrange(&vec![None; list.len()]).into_iter().zip(list) {
                records.insert(body.id(), Rc::new(Record { removed: false, order, body }));
            }
        }
        Self::of_records(document, records, tag_ids)
    }

    /// For painting: all that was covered is written.
    pub fn ops_covering(after: &Document, footprints: &BTreeMap<Place, Rc<Footprint>>) -> Ops {
        let (mut writes, mut made, mut ops) = (Writes::default(), HashMap::new(), Ops::default());
        for (place, footprint) in
            footprints.iter().filter(|(_, footprint)| footprint.tiles().next().is_some())
        {
            let cel = after.cel(*place);
            let write = made
                .entry((Rc::as_ptr(footprint), cel.id()))
                .or_insert_with(|| writes.covering(footprint, &cel));
            ops.writes.insert(*place, Rc::clone(write));
        }
        ops
    }

    /// For any other command: what differs is written. New tags are numbered from `fresh_id`.
    /// With `is_exact`, so is what the author could not see, such as the art on a removed layer that returns.
    pub fn ops_towards(&self, after: &Document, fresh_id: u64, is_exact: bool) -> Ops {
        let mut changes: BTreeMap<Place, Cel> = self
            .document()
            .changes_to(after)
            .into_iter()
            .map(|change| (change.place, change.before))
            .collect();
        if is_exact {
            changes.extend(self.cels().map(|(place, cel)| (place, cel.clone())));
        }
        let mut ops = Ops { records: self.record_ops_towards(after, fresh_id), ..Ops::default() };
        let (frames, mut writes, mut made) =
            (after.frame_ids().collect::<BTreeSet<_>>(), Writes::default(), HashMap::new());
        for (place, old) in changes {
            let new = after.cel(place);
            // The cels of a removed layer or frame stay, for when it returns.
            if old != new && frames.contains(&place.frame) && after.layer(place.layer).is_ok() {
                let write = made.entry([old.id(), new.id()]).or_insert_with(|| writes.between(&old, &new));
                ops.writes.insert(place, Rc::clone(write));
            }
        }
        ops
    }

    /// A tag is known by its name.
    fn tag_ids_in(&self, after: &Structure, fresh_id: u64) -> Vec<u64> {
        let mut known: Vec<_> = self.document().tags.iter().zip(self.tag_ids.iter()).collect();
        let id_of = |(tag, offset): (&crate::document::Tag, u64)| {
            let index = known.iter().position(|(old, _)| old.name == tag.name);
            index.map_or(fresh_id.wrapping_add(offset), |index| *known.remove(index).1)
        };
        after.tags.iter().zip(0..).map(id_of).collect()
    }

    fn record_ops_towards(&self, after: &Structure, fresh_id: u64) -> Vec<RecordOp> {
        let mut ops = Vec::new();
        let new_lists = Body::lists(after, &self.tag_ids_in(after, fresh_id));
        for (old, new) in Body::lists(self.document(), &self.tag_ids).into_iter().zip(new_lists) {
            if old == new {
                continue;
            }
            // As the author saw them, which may not be as they are held: a layer's name can have gained a number.
            let mut seen: BTreeMap<RecordId, Body> = old.into_iter().map(|body| (body.id(), body)).collect();
            let orders: Vec<_> =
                new.iter().map(|body| self.record(body.id()).map(|record| &record.order)).collect();
            for (order, body) in Order::arrange(&orders).into_iter().zip(new) {
                let (id, wanted) = (body.id(), Record { removed: false, order, body });
                let Some(held) = self.record(id) else {
                    ops.push(RecordOp::Create(wanted));
                    continue;
                };
                let was =
                    Record { body: seen.remove(&id).unwrap_or_else(|| held.body.clone()), ..held.clone() };
                if was != wanted {
                    ops.push(RecordOp::Set(id, changed_fields(&was, &wanted)));
                }
            }
            ops.extend(
                seen.into_keys()
                    .map(|id| RecordOp::Set(id, Fields::from_iter([("removed".into(), true.into())]))),
            );
        }
        ops
    }
}
