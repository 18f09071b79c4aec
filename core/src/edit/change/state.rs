//! A document with what is out of sight in it, and the one function that alters it.

use super::record::{COUNTS, Records, structure_of};
use super::write::Writer;
use super::{Ops, Record, RecordId, RecordOp};
use crate::document::{Cel, Document, Homes, Place};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

/// What its author did not bargain for, when a change meets another that came first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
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
    pub(super) records: Rc<Records>,
    document: Document,
    /// The cels whose home is not part of the document, such as those of a removed layer or frame.
    hidden: Rc<BTreeMap<Place, Cel>>,
}

impl State {
    /// `None` if they break an invariant.
    pub fn from_parts(records: Vec<Record>, cels: BTreeMap<Place, Cel>) -> Option<Self> {
        records.iter().all(Record::is_valid).then_some(())?;
        let records: Records = records.into_iter().map(|record| (record.id(), Rc::new(record))).collect();
        let structure = structure_of(&records).filter(|structure| structure.validate().is_ok())?;
        let mut state = Self::of_records(structure.into(), records);
        state.put(cels);
        Some(state)
    }

    pub(super) fn of_records(document: Document, records: Records) -> Self {
        Self { records: Rc::new(records), document, hidden: Rc::default() }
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

    /// Those of an implied record too.
    pub fn fields(&self, id: RecordId) -> Option<super::Fields> {
        self.record(id).map(Record::fields).or_else(|| Some(Record::implied(id)?.fields()))
    }

    pub fn has(&self, id: RecordId) -> bool {
        self.record(id).is_some_and(|record| !record.removed)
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
    pub fn apply(&mut self, ops: &Ops) -> Option<Mishap> {
        let (mut cels, mut writer) = (BTreeMap::new(), Writer::default());
        for (home, write) in &ops.writes {
            cels.insert(*home, writer.onto(&self.cel(*home), write));
        }
        let is_whole = self.apply_to_records(&ops.records);
        if let Some(structure) = (!ops.records.is_empty()).then(|| structure_of(&self.records)).flatten() {
            let homes = structure.homes();
            for (home, cel) in
                self.document.cels().filter(|(home, _)| !homes.holds(*home)).chain(self.hidden_cels())
            {
                cels.entry(home).or_insert_with(|| cel.clone());
            }
            if structure != *self.document {
                *self.document.structure_mut() = structure;
            }
        }
        self.put(cels);
        if is_whole { self.unseen_paint(ops) } else { Some(Mishap::Skipped) }
    }

    fn unseen_paint(&self, ops: &Ops) -> Option<Mishap> {
        let (document, homes) = (&self.document, self.document.homes());
        ops.writes.iter().find_map(|(home, write)| {
            self.fate_of(*home, &homes).filter(|fate| {
                write
                    .painted_bounds()
                    .is_some_and(|painted| *fate != Mishap::OffCanvas || !document.bounds.encloses(painted))
            })
        })
    }

    /// What may keep paint at a home out of sight.
    fn fate_of(&self, home: Place, homes: &Homes) -> Option<Mishap> {
        let document = &self.document;
        match (homes.holds(home), document.layer(home.layer).ok().filter(|_| home.as_sheet().is_none())) {
            (true, layer) => {
                let overflows =
                    document.held(home).bounds().is_some_and(|art| !document.bounds.encloses(art));
                (overflows && layer?.tileset().is_none()).then_some(Mishap::OffCanvas)
            }
            (false, None) => Some(Mishap::LayerGone),
            _ if self.has(RecordId::Frame(home.frame))
                || self.record(RecordId::Link(home.frame)).is_some() =>
            {
                Some(Mishap::Relinked)
            }
            _ => Some(Mishap::FrameGone),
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
        let (records, mut is_whole) = (Rc::make_mut(&mut self.records), true);
        for op in ops {
            let new = match op {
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
            let is_gone = |id: RecordId| forgotten.contains(&id) && !needed.contains(&id);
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
                id => !gone.contains(id),
            });
        }
        is_whole
    }
}
