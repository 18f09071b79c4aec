//! Turns what a command made of a copy of the document into ops.

use super::order::Order;
use super::record::{RecordBody, RecordMap};
use super::{CelWrites, Cover, Ops, Record, RecordFields, RecordId, RecordOp, State, TileWrite, Write};
use crate::document::coverage_mask::{Bits, CoverageMask, differing_bits};
use crate::document::{Cel, ContentId, Document, Place, Structure, Tile};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

/// Whether a write also replaces a pixel that is no longer what its author saw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Overwrite {
    #[default]
    Always,
    IfUnchanged,
}

/// Makes writes, and makes equal ones once.
#[derive(Default)]
struct Writes {
    overwrite: Overwrite,
    tiles: HashMap<(ContentId, u128), Rc<TileWrite>>,
    differences: HashMap<[ContentId; 2], Rc<TileWrite>>,
    cels: HashMap<[ContentId; 2], Rc<Write>>,
    blank: Rc<Tile>,
}

impl Writes {
    fn of_tile(&mut self, bits: &Bits, colors: &Rc<Tile>) -> Rc<TileWrite> {
        let key = (colors.id(), xxhash_rust::xxh3::xxh3_128(bytemuck::cast_slice(bits)));
        let new = || Rc::new(TileWrite { cover: Cover::Pixels(Box::new(*bits)), colors: Rc::clone(colors) });
        Rc::clone(self.tiles.entry(key).or_insert_with(new))
    }

    fn covering(&mut self, coverage_mask: &CoverageMask, after: &Cel) -> Rc<Write> {
        let blank = Rc::clone(&self.blank);
        let tiles = coverage_mask
            .tiles()
            .map(|(key, bits)| (key, self.of_tile(bits, after.tile(key).unwrap_or(&blank))));
        Rc::new(Write(tiles.collect()))
    }

    fn between(&mut self, before: &Cel, after: &Cel) -> Rc<Write> {
        let of_tile = |key| {
            let [old, new] = [before, after].map(|cel| cel.tile(key).unwrap_or(&self.blank));
            let write = self.differences.entry([old.id(), new.id()]).or_insert_with(|| {
                let cover = match self.overwrite {
                    Overwrite::Always => Cover::Pixels(Box::new(differing_bits(old, new))),
                    Overwrite::IfUnchanged => Cover::Holding(Rc::clone(old)),
                };
                Rc::new(TileWrite { cover, colors: Rc::clone(new) })
            });
            (key, Rc::clone(write))
        };
        let new = || Rc::new(Write(before.differing_keys(after).map(of_tile).collect()));
        Rc::clone(self.cels.entry([before.id(), after.id()]).or_insert_with(new))
    }
}

/// The pixels that differ, if they are in no more than `most` tiles.
pub fn writes_between(before: &Document, after: &Document, most: usize) -> Option<CelWrites> {
    let changes = before.changes_to(after);
    let mut writes = Writes::default();
    let tiles: usize = changes.iter().map(|change| change.before.differing_keys(&change.after).count()).sum();
    (tiles <= most).then(|| {
        changes.iter().map(|change| (change.place, writes.between(&change.before, &change.after))).collect()
    })
}

pub(super) fn removal(id: RecordId) -> RecordOp {
    RecordOp::Set(id, RecordFields::from_iter([("removed".into(), true.into())]))
}

pub(super) fn changed_fields(before: &Record, after: &Record) -> RecordFields {
    let (before, mut after) = (before.fields(), after.fields());
    for name in before.keys() {
        after.entry(name).or_insert(serde_json::Value::Null);
    }
    after.retain(|name, value| before.get(name) != Some(value));
    after
}

impl State {
    pub fn of(document: Document) -> Self {
        let mut records = RecordMap::new();
        let mut structure = Structure::clone(&document);
        structure.swatch_ids = Default::default();
        for list in
            RecordBody::lists(&structure).into_iter().chain([vec![RecordBody::of_palette(&document.palette)]])
        {
            for (order, body) in Order::arrange(&vec![None; list.len()]).into_iter().zip(list) {
                records.insert(body.id(), Rc::new(Record { removed: false, order, body }));
            }
        }
        for (place, settings) in &document.cel_settings {
            records.insert(RecordId::Cel(*place), Rc::new(Record::of_cel(*place, settings.clone())));
        }
        Self::of_records(document, records)
    }

    /// This state with other records and no writes yet, whose positions those writes are in.
    fn restructured(&self, records: &[RecordOp]) -> State {
        let mut state = self.clone();
        state.restructure(records, true);
        state
    }

    fn ops_of(&self, records: Vec<RecordOp>, writes: CelWrites) -> Ops {
        Ops { records, legend: Some(self.legend.used_by(&writes, &self.records)), writes, recipe: None }
    }

    /// For painting: all that was covered at each home is written. It may have added colours or tiles too, and `seed`
    /// is a random number for their ids.
    pub fn ops_covering(
        &self,
        after: &Document,
        footprints: &BTreeMap<Place, Rc<CoverageMask>>,
        seed: u64,
    ) -> Ops {
        let (mut writer, mut made, mut writes) = (Writes::default(), HashMap::new(), CelWrites::new());
        let is_restructured = !Arc::ptr_eq(self.document().structure(), after.structure());
        let records = if is_restructured { self.record_ops_towards(after, seed) } else { Vec::new() };
        for (place, coverage_mask) in
            footprints.iter().filter(|(_, coverage_mask)| coverage_mask.tiles().next().is_some())
        {
            let cel = after.held(*place);
            let write = made
                .entry((Rc::as_ptr(coverage_mask), cel.id()))
                .or_insert_with(|| writer.covering(coverage_mask, &cel));
            writes.insert(*place, Rc::clone(write));
        }
        self.restructured(&records).ops_of(records, writes)
    }

    /// For any other command: what differs is written, also from what comes back into sight. A pixel that only has
    /// another position in the palette or the tileset does not differ.
    pub fn ops_towards(&self, after: &Document, seed: u64, overwrite: Overwrite) -> Ops {
        let records = self.record_ops_towards(after, seed);
        let base = self.restructured(&records);
        let homes = after.homes();
        // The cels of a removed layer or frame stay, for when it returns.
        let changed = base.document().changes_to(after).into_iter().map(|change| change.place);
        let writes = base.writes_towards(
            changed.filter(|home| homes.holds(*home)),
            |home| after.held(home),
            overwrite,
        );
        base.ops_of(records, writes)
    }

    /// For a document from elsewhere, such as a version or a file, whose swatches and tiles have no ids here.
    pub fn ops_restoring(&self, after: &Document, seed: u64) -> Ops {
        self.ops_towards(&after.with_identities_of(self.document()), seed, Overwrite::Always)
    }

    /// To another state of the same document, with what is out of sight. No layer or frame comes or goes.
    pub fn ops_reaching(&self, after: &State, overwrite: Overwrite) -> Ops {
        let op = |id: RecordId| {
            let [old, new] =
                [self, after].map(|state| state.record(id).cloned().or_else(|| Record::implied(id)));
            let is_fixed = id.is_layer_or_frame();
            match (old, new) {
                (Some(old), Some(new)) => {
                    let removed = if is_fixed { old.removed } else { new.removed };
                    let fields = changed_fields(&old, &Record { removed, ..new });
                    Vec::from_iter((!fields.is_empty()).then_some(RecordOp::Set(id, fields)))
                }
                _ if is_fixed => Vec::new(),
                (Some(_), None) => vec![removal(id), RecordOp::Forget(id)],
                (None, new) => Vec::from_iter(new.map(RecordOp::Create)),
            }
        };
        let records: Vec<RecordOp> = self.differing_records(after).into_iter().flat_map(op).collect();
        let base = self.restructured(&records);
        let changed = base.document().changes_to(after.document()).into_iter().map(|change| change.place);
        let hidden = base.hidden_cels().chain(after.hidden_cels()).map(|(home, _)| home);
        let writes = base.writes_towards(changed.chain(hidden), |home| after.cel(home), overwrite);
        base.ops_of(records, writes)
    }

    /// Like [`State::ops_reaching`], towards what a replay of history gives.
    ///
    /// Concurrent changes can bring back a layer or a frame that the replay lacks. What the replay has for that one is out
    /// of date, so its pixels stay, and so do the swatches and tiles, which those may use.
    pub fn ops_repairing(&self, replayed: &State) -> Ops {
        let mut missing = self.differing_records(replayed);
        missing.retain(|id| self.has(*id) && !replayed.has(*id));
        if !missing.iter().any(|id| id.is_layer_or_frame()) {
            return self.ops_reaching(replayed, Overwrite::IfUnchanged);
        }
        let members = missing.iter().filter(|id| matches!(id, RecordId::Swatch(_) | RecordId::Tile(..)));
        let kept = Vec::from_iter(members.filter_map(|id| self.record(*id)).cloned().map(RecordOp::Create));
        let mut ops = self.ops_reaching(&replayed.restructured(&kept), Overwrite::IfUnchanged);
        ops.writes.retain(|home, _| {
            !missing.contains(&RecordId::Layer(home.layer)) && !missing.contains(&RecordId::Frame(home.frame))
        });
        ops
    }

    pub(super) fn differing_records(&self, other: &State) -> BTreeSet<RecordId> {
        let mut ids = BTreeSet::new();
        for [own, other] in [[self, other], [other, self]].map(|pair| pair.map(|state| &state.records)) {
            let differs = |(id, record): &(&RecordId, &Rc<Record>)| {
                other.get(id).is_none_or(|other| !Rc::ptr_eq(record, other) && *record != other)
            };
            ids.extend(own.iter().take_while(|_| !Rc::ptr_eq(own, other)).filter(differs).map(|(id, _)| *id));
        }
        ids
    }

    fn writes_towards(
        &self,
        homes: impl Iterator<Item = Place>,
        wanted: impl Fn(Place) -> Cel,
        overwrite: Overwrite,
    ) -> CelWrites {
        let mut writer = Writes { overwrite, ..Writes::default() };
        let write = |home| {
            let old = self.cel(home);
            let new = wanted(home);
            (old != new).then(|| (home, writer.between(&old, &new)))
        };
        homes.filter_map(write).collect()
    }

    /// Empties every cel that is out of sight, such as those of a removed layer, and blanks the removed records.
    pub fn ops_erasing_hidden(&self) -> Ops {
        let hidden = self.hidden_cels().map(|(home, _)| home);
        let erasing = self.writes_towards(hidden, |_| Cel::default(), Overwrite::Always);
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
        self.ops_of(records, erasing)
    }

    /// The settings of the cels that come back into sight are written too.
    fn cel_ops_towards(&self, after: &Structure) -> Vec<RecordOp> {
        let held = self
            .records
            .keys()
            .filter_map(|id| if let RecordId::Cel(place) = id { Some(place) } else { None });
        let places = BTreeSet::from_iter(held.chain(after.cel_settings.keys()));
        let homes = after.homes();
        let op = |place: &Place| {
            let id = RecordId::Cel(*place);
            let wanted = Record::of_cel(*place, after.settings(*place));
            let was = self.record(id).cloned().or(Record::implied(id)).filter(|was| *was != wanted)?;
            Some(RecordOp::Set(id, changed_fields(&was, &wanted)))
        };
        places.into_iter().filter(|place| homes.has_place(**place)).filter_map(op).collect()
    }

    /// A tileset's record keeps the count and the tiles' data that it was made with. Its tiles have records of their own.
    fn lists_as_recorded(&self, structure: &Structure) -> [Vec<RecordBody>; 9] {
        let mut lists = RecordBody::lists(structure);
        for body in lists.iter_mut().flatten() {
            let held = self.record(body.id()).map(|record| &record.body);
            if let (RecordBody::Tileset(tileset), Some(RecordBody::Tileset(held))) = (body, held) {
                tileset.count = held.count;
                tileset.tile_data.clone_from(&held.tile_data);
            }
        }
        lists
    }

    pub(super) fn record_ops_towards(&self, after: &Structure, seed: u64) -> Vec<RecordOp> {
        let after = &self.identified(after, seed);
        let mut ops = [self.cel_ops_towards(after), self.member_ops_towards(after)].concat();
        for (old, new) in
            self.lists_as_recorded(self.document()).into_iter().zip(self.lists_as_recorded(after))
        {
            if old == new {
                continue;
            }
            // As the author saw them, which may not be as they are held: a layer's name can have gained a number.
            let mut seen: BTreeMap<RecordId, RecordBody> =
                old.into_iter().map(|body| (body.id(), body)).collect();
            let orders: Vec<_> =
                new.iter().map(|body| self.record(body.id()).map(|record| &record.order)).collect();
            for (order, body) in Order::arrange(&orders).into_iter().zip(new) {
                let id = body.id();
                let wanted = Record { removed: false, order, body };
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
            ops.extend(seen.into_keys().map(removal));
        }
        ops
    }
}
