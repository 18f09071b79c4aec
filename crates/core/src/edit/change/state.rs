//! A document together with its removed layers and frames, which undo may bring back.
//!
//! [`State::apply`] is the only function that alters one. It accepts any change and gives the same result on every
//! replica.

use super::legend::{CelKind, TileLegend};
use super::record::{COUNTS, RecordBody, RecordMap, structure_of};
use super::translation::Translation;
use super::write::CelWriter;
use super::{CelWrites, Legend, Ops, Record, RecordId, RecordOp};
use crate::document::{Cel, CelIndex, ColorEncoder, Document, Place, Tile, Tileset};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

/// What its author did not bargain for, when a change meets another that came first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MergeConflict {
    /// A part of it would have broken an invariant.
    Skipped,
    LayerGone,
    FrameGone,
    /// The cel was linked or unlinked, so that it shows other pixels.
    Relinked,
    OffCanvas,
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub(super) records: Rc<RecordMap>,
    /// What the values in all of its cels stand for. It follows from the records.
    pub(super) legend: Rc<Legend>,
    document: Document,
    /// The cels whose home is not part of the document, such as those of a removed layer or frame.
    hidden: Rc<BTreeMap<Place, Cel>>,
}

impl State {
    /// `None` if they break an invariant.
    pub fn from_parts(records: Vec<Record>, cels: BTreeMap<Place, Cel>) -> Option<Self> {
        records.iter().all(Record::is_valid).then_some(())?;
        let records: RecordMap = records.into_iter().map(|record| (record.id(), Rc::new(record))).collect();
        let structure =
            structure_of(&records, &Legend::of(&records)).filter(|structure| structure.validate().is_ok())?;
        let mut state = Self::of_records(structure.into(), records);
        state.put(cels);
        state.count_painted_tiles();
        Some(state)
    }

    pub(super) fn of_records(mut document: Document, records: RecordMap) -> Self {
        let legend = Rc::new(Legend::of(&records));
        legend.number(document.structure_mut());
        Self { records: Rc::new(records), legend, document, hidden: Rc::default() }
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// Removed ones too.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.records.values().map(Rc::as_ref)
    }

    pub fn record(&self, id: RecordId) -> Option<&Record> {
        self.records.get(&id).map(Rc::as_ref)
    }

    pub fn has(&self, id: RecordId) -> bool {
        self.record(id).map_or_else(|| Record::implied(id).is_some(), |record| !record.removed)
    }

    /// As `==`, and quick for states that share most of what they hold. All else in a state follows from these.
    pub fn is_same(&self, other: &State) -> bool {
        self.differing_records(other).is_empty()
            && self.document.changes_to(&other.document).is_empty()
            && (Rc::ptr_eq(&self.hidden, &other.hidden) || self.hidden == other.hidden)
    }

    /// By home, with what is out of sight.
    pub fn cel(&self, home: Place) -> Cel {
        self.hidden.get(&home).cloned().unwrap_or_else(|| self.document.held(home))
    }

    pub fn cels(&self) -> impl Iterator<Item = (Place, &Cel)> {
        self.document.cels().chain(self.hidden_cels())
    }

    pub(super) fn hidden_cels(&self) -> impl Iterator<Item = (Place, &Cel)> {
        self.hidden.iter().map(|(home, cel)| (*home, cel))
    }

    /// Swaps a cel of the document for an equal one, so that equal content is held once.
    pub fn share(&mut self, home: Place, cel: Cel) {
        self.document.hold(home, cel);
    }

    /// Total and deterministic: any ops leave a valid document, and the same one on every replica.
    pub fn apply(&mut self, ops: &Ops) -> Option<MergeConflict> {
        if ops.is_empty() {
            return None;
        }
        let before = self.document.clone();
        let is_whole = self.restructure(&ops.records, ops.legend.is_some());
        let conflict = match &ops.legend {
            Some(legend) => {
                self.add_painted_tiles(&ops.writes, legend);
                let mut translation = Translation::new(legend, &self.legend);
                let translated =
                    |(home, write)| (home, translation.write(CelKind::at(home, &self.records), write));
                let writes = ops.writes.iter().map(|(home, write)| (*home, write)).map(translated).collect();
                let conflict = self.write(&writes);
                self.add_painted_colors(&before);
                conflict
            }
            None => {
                let conflict = self.write(&ops.writes);
                self.count_painted_tiles();
                conflict
            }
        };
        if is_whole { conflict } else { Some(MergeConflict::Skipped) }
    }

    /// Applies ops to records, and returns whether all of them could be. If `renumbers`, every cel goes on showing the
    /// same swatches and tiles.
    pub(super) fn restructure(&mut self, ops: &[RecordOp], renumbers: bool) -> bool {
        let is_unseen = |op: &RecordOp| match op {
            RecordOp::Create(record) => record.removed && self.record(record.id()).is_none(),
            _ => false,
        };
        let changes_structure = !ops.iter().all(is_unseen);
        let is_whole = self.apply_to_records(ops);
        let old = Rc::clone(&self.legend);
        if ops.iter().any(|op| Legend::depends_on(op.id())) {
            self.legend = Rc::new(Legend::of(&self.records));
        }
        let structure = changes_structure.then(|| structure_of(&self.records, &self.legend)).flatten();
        let Some(structure) = structure else { return is_whole };
        let mut translation = Translation::new(&old, &self.legend);
        let renumbers = renumbers && !translation.keeps_cels();
        let homes = structure.homes();
        let moving = self.document.cels().filter(|(home, _)| renumbers || !homes.holds(*home));
        let renumbered = |(home, cel): (Place, &Cel)| match renumbers {
            true => (home, translation.cel(CelKind::at(home, &self.records), cel)),
            false => (home, cel.clone()),
        };
        let cels = moving.chain(self.hidden_cels()).map(renumbered).collect();
        // Equal structures may differ in the ids of their swatches and tiles.
        if structure != *self.document || old != self.legend {
            *self.document.structure_mut() = structure;
        }
        self.put(cels);
        is_whole
    }

    fn write(&mut self, writes: &CelWrites) -> Option<MergeConflict> {
        let mut writer = CelWriter::default();
        self.put(writes.iter().map(|(home, write)| (*home, writer.onto(&self.cel(*home), write))).collect());
        let document = &self.document;
        let homes = self.document.homes();
        writes.iter().find_map(|(home, write)| {
            self.fate_of(*home, &homes).filter(|fate| {
                write.painted_bounds().is_some_and(|painted| {
                    *fate != MergeConflict::OffCanvas || !document.bounds.encloses(painted)
                })
            })
        })
    }

    /// Paint on a tile that has been removed, or whose making was taken back, brings that tile back.
    fn add_painted_tiles(&mut self, writes: &CelWrites, legend: &Legend) {
        for (tileset, TileLegend { size, ids }) in &legend.tilesets {
            let Some(write) = writes.get(&Place::of_sheet(*tileset)) else { continue };
            let painted = std::cell::LazyCell::new(|| write.painted());
            let is_missing = |(number, id): &(&u32, &u64)| {
                !self.has(RecordId::Tile(*tileset, **id))
                    && painted.count_painted(Tileset::slot(*size, **number)) > 0
            };
            let missing = Vec::from_iter(ids.iter().filter(is_missing).map(|(_, id)| *id));
            if !missing.is_empty() {
                self.restructure(&self.tile_additions(*tileset, missing), true);
            }
        }
    }

    /// In an indexed document, gives a swatch to each plain colour that has come into sight since `before`.
    fn add_painted_colors(&mut self, before: &Document) {
        if self.document.mode.transparent().is_none() {
            return;
        }
        let nothing = Document::from(crate::document::Structure::clone(before));
        let checked = if before.mode.transparent().is_some() { before } else { &nothing };
        let mut stored = self.document.clone();
        let mut encoder = ColorEncoder::new(&self.document, true);
        let mut seen = HashSet::new();
        let mut done = [HashMap::new(), HashMap::new()];
        let mut cels = BTreeMap::new();
        for change in checked.changes_to(&self.document) {
            let on_background = match CelKind::at(change.place, &self.records) {
                CelKind::Pixels { on_background } => on_background,
                CelKind::Sheet(_) => false,
                CelKind::Reference | CelKind::Cells(_) => continue,
            };
            let has_colors = |tile: &Rc<Tile>| {
                let has_colors =
                    !seen.contains(&tile.id()) && tile.pixels().iter().any(|value| value.alpha() > 0);
                seen.extend((!has_colors).then(|| tile.id()));
                has_colors
            };
            let keys = change.before.differing_keys(&change.after);
            if keys.filter_map(|key| change.after.tile(key)).any(has_colors) {
                let value = |value: crate::color::Color| match value.as_entry() {
                    Some(_) => value,
                    None => encoder.value(value, on_background),
                };
                cels.insert(change.place, change.after.mapped(&mut done[usize::from(on_background)], value));
            }
        }
        if !cels.is_empty() {
            encoder.finish(&mut stored);
            self.restructure(&self.member_ops_towards(&self.identified(&stored, 0)), true);
            self.put(cels);
        }
    }

    /// In stored format 2 a sheet may have paint beyond its tileset's count, and those tiles count too.
    fn count_painted_tiles(&mut self) {
        let recount = |record: &Record| {
            let RecordBody::Tileset(tileset) = &record.body else { return None };
            let ids = &self.legend.tilesets.get(&tileset.id)?.ids;
            ids.values().copied().eq(1..tileset.count.into()).then_some(())?;
            let count = tileset.count_in(&self.cel(Place::of_sheet(tileset.id)));
            let fields = super::RecordFields::from_iter([("count".into(), count.into())]);
            (count > tileset.count).then(|| RecordOp::Set(record.id(), fields))
        };
        let tilesets = self.legend.tilesets.keys().filter_map(|id| self.record(RecordId::Tileset(*id)));
        self.restructure(&Vec::from_iter(tilesets.filter_map(recount)), false);
    }

    /// What may keep paint at a home out of sight.
    fn fate_of(&self, home: Place, homes: &CelIndex) -> Option<MergeConflict> {
        let document = &self.document;
        match (homes.holds(home), document.layer(home.layer).ok().filter(|_| home.as_sheet().is_none())) {
            (true, layer) => {
                let overflows =
                    document.held(home).bounds().is_some_and(|art| !document.bounds.encloses(art));
                (overflows && layer?.tileset().is_none()).then_some(MergeConflict::OffCanvas)
            }
            (false, None) => Some(MergeConflict::LayerGone),
            _ if self.has(RecordId::Frame(home.frame))
                || self.record(RecordId::Link(home.frame)).is_some() =>
            {
                Some(MergeConflict::Relinked)
            }
            _ => Some(MergeConflict::FrameGone),
        }
    }

    /// Whether the records of a home are there, if only as removed ones.
    fn knows(&self, home: Place) -> bool {
        let has = |id| self.records.contains_key(&id);
        match home.as_sheet() {
            Some(tileset) => has(RecordId::Tileset(tileset)),
            None => {
                has(RecordId::Layer(home.layer))
                    && (has(RecordId::Frame(home.frame)) || has(RecordId::Link(home.frame)))
            }
        }
    }

    fn put(&mut self, cels: BTreeMap<Place, Cel>) {
        if cels.is_empty() {
            return;
        }
        let structure = Arc::clone(self.document.structure());
        let homes = structure.homes();
        for (home, cel) in cels {
            let is_shown = homes.holds(home);
            if !is_shown && !cel.is_empty() && self.knows(home) {
                Rc::make_mut(&mut self.hidden).insert(home, cel.clone());
            } else if self.hidden.contains_key(&home) {
                Rc::make_mut(&mut self.hidden).remove(&home);
            }
            self.document.hold(home, if is_shown { cel } else { Cel::default() });
        }
    }

    /// Whether all of them could be applied.
    fn apply_to_records(&mut self, ops: &[RecordOp]) -> bool {
        if ops.is_empty() {
            return true;
        }
        let before = self.clone();
        let records = Rc::make_mut(&mut self.records);
        let mut is_whole = true;
        for op in ops {
            let new = match op {
                // Two people may add the same colour, and one may have edited it since.
                RecordOp::Create(record)
                    if matches!(record.id(), RecordId::Swatch(_)) && before.has(record.id()) =>
                {
                    continue;
                }
                RecordOp::Create(record) => Some(record.clone()).filter(Record::is_valid),
                RecordOp::Set(id, fields) => match records.get(id) {
                    Some(record) => record.with(fields),
                    None => Record::implied(*id).and_then(|record| record.with(fields)),
                },
                RecordOp::Forget(_) => continue,
            };
            is_whole &= new.is_some();
            match new {
                Some(record) if Record::implied(record.id()).as_ref() == Some(&record) => {
                    _ = records.remove(&record.id())
                }
                new => records.extend(new.map(|record| (record.id(), Rc::new(record)))),
            }
        }
        // Counts are held once all ops are in, so that one change can replace every layer.
        for (kind, allowed) in COUNTS {
            let mut count = records.iter().filter(|(id, record)| id.is_like(kind) && !record.removed).count();
            for id in ops.iter().rev().map(RecordOp::id).filter(|id| id.is_like(kind)) {
                let Some(record) = records.get_mut(&id).filter(|record| record.removed == before.has(id))
                else {
                    continue;
                };
                if if record.removed { count < *allowed.start() } else { count > *allowed.end() } {
                    count = if record.removed { count + 1 } else { count - 1 };
                    Rc::make_mut(record).removed ^= true;
                    is_whole = false;
                }
            }
        }
        let forgotten: BTreeSet<RecordId> =
            ops.iter().filter(|op| matches!(op, RecordOp::Forget(_))).map(RecordOp::id).collect();
        if !forgotten.is_empty() {
            let needed: BTreeSet<RecordId> = records.values().flat_map(|record| record.needs()).collect();
            // Without its record, a removed swatch or tile of the first ones would be there again.
            let is_gone = |id: RecordId| {
                forgotten.contains(&id) && !needed.contains(&id) && Record::implied(id).is_none()
            };
            let gone: BTreeSet<RecordId> = records
                .iter()
                .filter(|(id, record)| record.removed && is_gone(**id))
                .map(|(id, _)| *id)
                .collect();
            records.retain(|id, _| match id {
                RecordId::Cel(place) => {
                    !gone.contains(&RecordId::Layer(place.layer))
                        && !gone.contains(&RecordId::Frame(place.frame))
                }
                RecordId::Tile(tileset, _) if gone.contains(&RecordId::Tileset(*tileset)) => false,
                id => !gone.contains(id),
            });
        }
        is_whole
    }
}
