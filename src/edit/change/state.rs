//! A document with what is out of sight in it, and the one function that alters it.

use super::record::{COUNTS, Records, structure_of};
use super::write::Writer;
use super::{Change, ChangeId, Ops, Record, RecordId, RecordOp};
use crate::document::{Cel, Cropper, Document, Place};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// What its author did not bargain for, when a change meets another that came first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    /// A part of it would have broken an invariant.
    Skipped,
    LayerGone,
    FrameGone,
    OffCanvas,
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub(super) records: Rc<Records>,
    pub(super) tag_ids: Rc<[u64]>,
    document: Document,
    /// The whole of each cel that is on a removed layer or frame, or reaches past the canvas.
    hidden: Rc<BTreeMap<Place, Cel>>,
}

impl State {
    /// `None` if they break an invariant.
    pub fn from_parts(records: Vec<Record>, cels: BTreeMap<Place, Cel>) -> Option<Self> {
        records.iter().all(Record::is_valid).then_some(())?;
        let records: Records = records.into_iter().map(|record| (record.id(), Rc::new(record))).collect();
        let (structure, tag_ids) =
            structure_of(&records).filter(|(structure, _)| structure.validate().is_ok())?;
        let (records, tag_ids) = (Rc::new(records), tag_ids.into());
        let mut state = Self { records, tag_ids, document: structure.into(), hidden: Rc::default() };
        state.put(cels);
        Some(state)
    }

    pub(super) fn of_records(document: Document, records: Records, tag_ids: Vec<u64>) -> Self {
        Self { records: Rc::new(records), tag_ids: tag_ids.into(), document, hidden: Rc::default() }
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
        self.record(id).is_some_and(|record| !record.removed)
    }

    pub fn shows(&self, place: Place) -> bool {
        self.has(RecordId::Layer(place.layer)) && self.has(RecordId::Frame(place.frame))
    }

    /// With what is out of sight.
    pub fn cel(&self, place: Place) -> Cel {
        self.hidden.get(&place).cloned().unwrap_or_else(|| self.document.cel(place))
    }

    pub fn cels(&self) -> impl Iterator<Item = (Place, &Cel)> {
        let shown = self.document.cels().filter(|(place, _)| !self.hidden.contains_key(place));
        shown.chain(self.hidden.iter().map(|(place, cel)| (*place, cel)))
    }

    /// Swaps a cel of the document for an equal one, so that equal content is held once.
    pub fn share(&mut self, place: Place, cel: Cel) {
        self.document.set_cel(place, cel);
    }

    /// Total and deterministic: any ops leave a valid document, and the same one on every replica.
    pub fn apply(&mut self, ops: &Ops) -> Option<Mishap> {
        let (mut cels, mut writer) = (BTreeMap::new(), Writer::default());
        for (place, write) in &ops.writes {
            cels.insert(*place, writer.onto(&self.cel(*place), write));
        }
        let is_whole = self.apply_to_records(&ops.records);
        if let Some((structure, tag_ids)) =
            (!ops.records.is_empty()).then(|| structure_of(&self.records)).flatten()
        {
            for (place, cel) in self.cels() {
                let is_out =
                    !self.shows(place) || cel.bounds().is_some_and(|art| !structure.bounds.encloses(art));
                if is_out || self.hidden.contains_key(&place) {
                    cels.entry(place).or_insert_with(|| cel.clone());
                }
            }
            self.tag_ids = tag_ids.into();
            if structure != *self.document {
                *self.document.structure_mut() = structure;
            }
        }
        self.put(cels);
        if is_whole { self.unseen_paint(ops) } else { Some(Mishap::Skipped) }
    }

    fn unseen_paint(&self, ops: &Ops) -> Option<Mishap> {
        let suspects =
            ops.writes.iter().filter(|(place, _)| !self.shows(**place) || self.hidden.contains_key(place));
        suspects.filter_map(|(place, write)| Some((place, write.painted_bounds()?))).find_map(
            |(place, painted)| {
                if !self.has(RecordId::Layer(place.layer)) {
                    Some(Mishap::LayerGone)
                } else if !self.shows(*place) {
                    Some(Mishap::FrameGone)
                } else {
                    (!self.document.bounds.encloses(painted)).then_some(Mishap::OffCanvas)
                }
            },
        )
    }

    fn put(&mut self, cels: BTreeMap<Place, Cel>) {
        let mut cropper = Cropper::to(self.document.bounds);
        for (place, cel) in cels {
            let shown = if self.shows(place) { cropper.crop(&cel) } else { Cel::default() };
            let is_known = [RecordId::Layer(place.layer), RecordId::Frame(place.frame)]
                .iter()
                .all(|id| self.records.contains_key(id));
            if is_known && shown != cel {
                Rc::make_mut(&mut self.hidden).insert(place, cel);
            } else if self.hidden.contains_key(&place) {
                Rc::make_mut(&mut self.hidden).remove(&place);
            }
            self.document.set_cel(place, shown);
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
                RecordOp::Set(id, fields) => records.get(id).and_then(|record| record.with(fields)),
                RecordOp::Forget(_) => continue,
            };
            is_whole &= new.is_some();
            records.extend(new.map(|record| (record.id(), Rc::new(record))));
        }
        // Counts are held once all ops are in, so that one change can replace every layer.
        for (kind, allowed) in COUNTS {
            let mut count =
                records.iter().filter(|(id, record)| id.kind() == kind && !record.removed).count();
            for id in ops.iter().rev().map(RecordOp::id).filter(|id| id.kind() == kind) {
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
            let tags: Vec<_> = records.range(RecordId::Tag(0)..).map(|(_, tag)| Rc::clone(tag)).collect();
            let is_named = |id: RecordId| tags.iter().any(|tag| !tag.removed && tag.names_frame(id));
            records.retain(|id, record| !record.removed || !forgotten.contains(id) || is_named(*id));
        }
        is_whole
    }
}

/// The document at one position of the log.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub state: State,
    pub position: u64,
    pub revision: u64,
    /// For each run, how many of its changes are in.
    pub counts: Rc<BTreeMap<u64, u64>>,
}

impl Snapshot {
    pub fn of(document: Document, revision: u64) -> Self {
        Self { state: State::of(document), position: 0, revision, counts: Rc::default() }
    }

    pub fn holds(&self, ChangeId(run, number): ChangeId) -> bool {
        number <= self.counts.get(&run).copied().unwrap_or(0)
    }

    /// A change counts only as the next of its run. So one that is sent twice is harmless, and so is one that
    /// reached the log when the one before it was refused: its author sends both again.
    pub fn expects(&self, ChangeId(run, number): ChangeId) -> bool {
        number.checked_sub(1) == Some(self.counts.get(&run).copied().unwrap_or(0))
    }

    /// Counts a change whose ops have been applied.
    pub fn count(&mut self, ChangeId(run, number): ChangeId, position: u64) {
        Rc::make_mut(&mut self.counts).insert(run, number);
        (self.position, self.revision) = (position, self.revision.saturating_add(1));
    }

    pub fn follow(&mut self, change: &Change, position: u64) {
        if self.expects(change.id) {
            self.state.apply(&change.ops);
            self.count(change.id, position);
        }
        self.position = position;
    }
}
