//! Turns what a command made of a copy of the document into ops.

use super::order::Order;
use super::record::{Body, Records};
use super::{CelWrites, Cover, Fields, Ops, Record, RecordId, RecordOp, State, TileWrite, Write};
use crate::document::footprint::{Bits, Footprint, differing_bits};
use crate::document::{Cel, ContentId, Document, Place, Structure, Tile};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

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

/// The pixels that differ, if they are in no more than `most` tiles.
pub fn writes_between(before: &Document, after: &Document, most: usize) -> Option<CelWrites> {
    let (changes, mut writes) = (before.changes_to(after), Writes::default());
    let tiles: usize = changes.iter().map(|change| change.before.differing_keys(&change.after).count()).sum();
    (tiles <= most).then(|| {
        changes.iter().map(|change| (change.place, writes.between(&change.before, &change.after))).collect()
    })
}

fn changed_fields(before: &Record, after: &Record) -> Fields {
    let (before, mut after) = (before.fields(), after.fields());
    for name in before.keys() {
        after.entry(name).or_insert(serde_json::Value::Null);
    }
    after.retain(|name, value| before.get(name) != Some(value));
    after
}

impl State {
    pub fn of(document: Document) -> Self {
        let mut records = Records::new();
        for list in Body::lists(&document) {
            for (order, body) in Order::arrange(&vec![None; list.len()]).into_iter().zip(list) {
                records.insert(body.id(), Rc::new(Record { removed: false, order, body }));
            }
        }
        for (place, settings) in &document.cel_settings {
            records.insert(RecordId::Cel(*place), Rc::new(Record::of_cel(*place, settings.clone())));
        }
        Self::of_records(document, records)
    }

    /// For painting: all that was covered at each home is written. It may have added colours or tiles too.
    pub fn ops_covering(&self, after: &Document, footprints: &BTreeMap<Place, Rc<Footprint>>) -> Ops {
        let (mut writes, mut made, mut ops) = (Writes::default(), HashMap::new(), Ops::default());
        if !Arc::ptr_eq(self.document().structure(), after.structure()) {
            ops.records = self.record_ops_towards(after);
        }
        for (place, footprint) in
            footprints.iter().filter(|(_, footprint)| footprint.tiles().next().is_some())
        {
            let cel = after.held(*place);
            let write = made
                .entry((Rc::as_ptr(footprint), cel.id()))
                .or_insert_with(|| writes.covering(footprint, &cel));
            ops.writes.insert(*place, Rc::clone(write));
        }
        ops
    }

    /// For any other command: what differs is written, also from what comes back into sight.
    pub fn ops_towards(&self, after: &Document) -> Ops {
        let changed = self.document().changes_to(after).into_iter().map(|change| change.place);
        let (mut ops, homes) =
            (Ops { records: self.record_ops_towards(after), ..Ops::default() }, after.homes());
        let (mut writes, mut made) = (Writes::default(), HashMap::new());
        // The cels of a removed layer or frame stay, for when it returns.
        for home in changed.chain(self.hidden_cels().map(|(home, _)| home)).filter(|home| homes.holds(*home))
        {
            let (old, new) = (self.cel(home), after.held(home));
            if old != new {
                let write = made.entry([old.id(), new.id()]).or_insert_with(|| writes.between(&old, &new));
                ops.writes.insert(home, Rc::clone(write));
            }
        }
        ops
    }

    /// Empties every cel that is out of sight, such as those of a removed layer, and blanks the removed records.
    pub fn ops_erasing_hidden(&self) -> Ops {
        let mut writes = Writes::default();
        let erasing = self.hidden_cels().map(|(home, cel)| (home, writes.between(cel, &Cel::default())));
        let homes = self.document().homes();
        let is_hidden = |record: &&Record| match record.id() {
            RecordId::Cel(place) => !homes.has_place(place),
            _ => record.removed,
        };
        let blanking = |record: &Record| {
            let fields = changed_fields(record, &record.blanked());
            (!fields.is_empty()).then(|| RecordOp::Set(record.id(), fields))
        };
        let records = self.records().filter(is_hidden).filter_map(blanking).collect();
        Ops { records, writes: erasing.collect() }
    }

    /// The settings of the cels that come back into sight are written too.
    fn cel_ops_towards(&self, after: &Structure) -> Vec<RecordOp> {
        let held = self
            .records
            .keys()
            .filter_map(|id| if let RecordId::Cel(place) = id { Some(place) } else { None });
        let (places, homes) = (BTreeSet::from_iter(held.chain(after.cel_settings.keys())), after.homes());
        let op = |place: &Place| {
            let (id, wanted) = (RecordId::Cel(*place), Record::of_cel(*place, after.settings(*place)));
            let was = self.record(id).cloned().or(Record::implied(id)).filter(|was| *was != wanted)?;
            Some(RecordOp::Set(id, changed_fields(&was, &wanted)))
        };
        places.into_iter().filter(|place| homes.has_place(**place)).filter_map(op).collect()
    }

    fn record_ops_towards(&self, after: &Structure) -> Vec<RecordOp> {
        let mut ops = self.cel_ops_towards(after);
        for (old, new) in Body::lists(self.document()).into_iter().zip(Body::lists(after)) {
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
