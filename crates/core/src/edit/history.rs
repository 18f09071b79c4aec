//! The steps that can still be undone or reverted.
//!
//! It holds the changes in the order of the log, this client's undo and redo stacks, and the journal of its
//! revisions. When they outgrow their [`HistoryBudget`], the oldest are forgotten.

use super::budget::{MemoryUse, Usage};
use super::change::{
    Change, ChangeId, HistoryMove, LogPosition, Record, RecordId, RecordOp, Snapshot, State, StepStatus,
    device_of,
};
use super::replay::Replay;
use super::{Actor, Journal, JournalEntry, Patch};
use crate::document::FrameId;
use crate::geometry::Rect;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;

const MAX_STEPS: usize = 1000;
const MAX_BYTES: usize = 256 << 20;
/// Undos and redos are changes too. There is room for each step to be undone and redone.
const CHANGES_PER_STEP: usize = 3;

/// A change in history.
#[derive(Debug)]
pub struct Step {
    /// The revision at which this replica first had it.
    pub id: u64,
    pub change: Rc<Change>,
    /// Whether it was made at this replica's client.
    pub is_own: bool,
    /// Whether it was made on another device.
    pub is_from_afar: bool,
    /// Around the pixels that it changed then, and their first frame.
    pub area: Option<Rect>,
    pub frame: Option<FrameId>,
    /// Where in the log it was confirmed.
    pub(super) confirmed: Cell<Option<LogPosition>>,
    status: RefCell<StepStatus>,
    /// Whether it took back or repaired steps that this history never had. Its ops are then all that is known of that.
    is_opaque: Cell<bool>,
    redone_at: Cell<Option<u64>>,
    weight: MemoryUse,
}

impl Step {
    /// `seat` is this replica's.
    pub(super) fn new(id: u64, change: Rc<Change>, client_id: u64, patch: &Patch) -> Self {
        Self {
            id,
            is_own: change.client_id == client_id,
            is_from_afar: device_of(change.client_id) != device_of(client_id),
            area: patch.area(),
            frame: patch.cels.first().map(|change| change.place.frame),
            confirmed: Cell::new(None),
            status: RefCell::new(StepStatus::of(true)),
            is_opaque: Cell::new(false),
            redone_at: Cell::new(None),
            weight: MemoryUse::of_ops(&change.ops),
            change,
        }
    }

    /// For a step that is not this client's: "another tab", or a name.
    pub fn maker(&self) -> &str {
        match (self.is_from_afar, self.change.by.as_str()) {
            (false, _) => "another tab",
            (true, "") => "another device",
            (true, name) => name,
        }
    }

    /// "your fill", "the agent's drawing".
    pub fn owned_name(&self) -> String {
        let what = &self.change.what;
        match (self.is_own, self.change.actor) {
            (false, Actor::Agent) if self.is_from_afar => format!("{}'s agent's {what}", self.maker()),
            (false, _) => format!("{}'s {what}", self.maker()),
            (true, Actor::Person) => format!("your {what}"),
            (true, Actor::Agent) => format!("the agent's {what}"),
        }
    }

    /// Whether it is in effect: neither undone nor reverted.
    pub fn stands(&self) -> bool {
        self.status.borrow().stands
    }

    pub(super) fn status(&self) -> StepStatus {
        self.status.borrow().clone()
    }

    /// Whether its ops are its own, and not the effect of marks on other steps.
    pub fn is_plain(&self) -> bool {
        self.change.marks.is_empty() && !self.is_repair()
    }

    /// Whether a replay applies its ops.
    pub(super) fn has_own_ops(&self) -> bool {
        self.is_plain() || self.is_opaque.get()
    }

    pub fn is_repair(&self) -> bool {
        matches!(self.change.history_move, HistoryMove::Repair(_))
    }

    pub fn is_history_move(&self) -> bool {
        self.change.history_move != HistoryMove::None
    }
}

/// How many steps and bytes history may hold.
#[derive(Clone, Copy, Debug)]
pub struct HistoryBudget {
    pub steps: usize,
    pub bytes: usize,
}

impl Default for HistoryBudget {
    fn default() -> Self {
        Self { steps: MAX_STEPS, bytes: MAX_BYTES }
    }
}

/// Where a replay of history starts.
#[derive(Clone, Debug)]
pub struct UndoBaseline {
    /// The document before history's first change, as if no forgotten step that was taken back had ever written.
    pub state: State,
    /// The changes in history that took back or repaired forgotten steps, and whose effect `state` has already.
    pub accounted_for: Vec<ChangeId>,
}

impl From<State> for UndoBaseline {
    fn from(state: State) -> Self {
        Self { state, accounted_for: Vec::new() }
    }
}

pub struct History {
    /// The document before the first change here.
    start: Snapshot,
    pub(super) replay: Replay,
    /// As in [`UndoBaseline`].
    accounted_for: BTreeSet<ChangeId>,
    /// Whether the replay ended in the real document when it was last brought up to date, and has only grown since.
    is_exact: bool,
    /// Whether it has done so since it last met a change that it could not fully account for.
    is_trusted: bool,
    /// This client's changes that depend on what came before them, and got their place since then.
    suspects: BTreeSet<ChangeId>,
    /// The confirmed ones, then the others.
    log: VecDeque<Rc<Step>>,
    by_id: HashMap<ChangeId, Rc<Step>>,
    history_moves: usize,
    undo: VecDeque<Rc<Step>>,
    redo: VecDeque<Rc<Step>>,
    pub(super) journal: Journal,
    /// Whether the baseline may have removed records that nothing can bring back.
    has_litter: bool,
    pub(super) budget: HistoryBudget,
    usage: Usage,
}

/// Each layer or frame that a change removes or brings back, and whether it is then removed.
fn removals_in(change: &Change) -> impl Iterator<Item = (RecordId, bool)> {
    change.ops.records.iter().filter_map(|op| match op {
        RecordOp::Set(id, fields) if id.is_layer_or_frame() => Some((*id, fields.get("removed")?.as_bool()?)),
        _ => None,
    })
}

impl History {
    pub(super) fn new(
        start: Snapshot,
        UndoBaseline { state: baseline, accounted_for }: UndoBaseline,
        budget: HistoryBudget,
    ) -> Self {
        let (log, by_id, undo, redo, journal, usage) = Default::default();
        let is_exact = baseline.is_same(&start.state);
        Self {
            start,
            replay: Replay { baseline, steps: VecDeque::new() },
            accounted_for: accounted_for.into_iter().collect(),
            is_exact,
            is_trusted: is_exact,
            suspects: BTreeSet::new(),
            log,
            by_id,
            history_moves: 0,
            undo,
            redo,
            journal,
            has_litter: false,
            budget,
            usage,
        }
    }

    pub fn start(&self) -> &Snapshot {
        &self.start
    }

    pub fn baseline(&self) -> UndoBaseline {
        let is_accounted_for = |step: &&Rc<Step>| !step.has_own_ops() && self.concerns_unknown(&step.change);
        let accounted_for = self.log.iter().filter(is_accounted_for).map(|step| step.change.id).collect();
        UndoBaseline { state: self.replay.baseline.clone(), accounted_for }
    }

    /// Whether a change takes back or repairs one that is not here, or of which only the effect is known.
    fn concerns_unknown(&self, change: &Change) -> bool {
        let repaired = if let HistoryMove::Repair(ids) = &change.history_move { &ids[..] } else { &[] };
        change.marks.iter().any(|(id, _)| !self.by_id.contains_key(id))
            || repaired.iter().any(|id| self.by_id.get(id).is_none_or(|other| other.is_opaque.get()))
    }

    /// The document just before a step, or just after it had it stood.
    pub fn document_beside(&self, id: ChangeId, is_after: bool) -> Option<crate::document::Document> {
        let mut state = self.replay.state_before(self.replay.position(id)?).clone();
        if is_after {
            state.apply(&self.step(id)?.change.ops);
        }
        Some(state.document().clone())
    }

    /// Replays the changes that are new or have another standing. `now` is the state that the log really leads to.
    pub(super) fn keep_up(&mut self, now: &State) {
        let fresh = self.log.range(self.replay.steps.len()..);
        let known = (self.is_exact && fresh.len() == 1).then_some(now);
        for step in fresh {
            self.replay.push(step, &step.status(), known);
            // Format 2 took steps back by other rules, and what it stored must not be "repaired" to today's.
            let is_from_format_2 = !step.is_plain() && step.change.ops.legend.is_none();
            self.is_trusted &= !step.is_opaque.get() && !self.replay.lacks_past() && !is_from_format_2;
        }
        self.is_exact = self.replay.state().is_same(now);
        self.is_trusted |= self.is_exact;
        if self.is_exact {
            self.replay.share(now);
        }
        // An unconfirmed change may cover a difference, which shows once another comes before it.
        if self.is_exact && self.confirmed_count() == self.log.len() {
            self.suspects.clear();
        }
    }

    /// What the document should be, if changes of this client's have left it otherwise, and which changes those are.
    pub(super) fn repair(&self) -> Option<(&State, Vec<ChangeId>)> {
        let is_due = self.is_trusted && !self.is_exact && !self.suspects.is_empty();
        is_due.then(|| (self.replay.state(), self.suspects.iter().copied().collect()))
    }

    /// A layer that concurrent changes have brought back, and that the replay lacks, holds back a part of every repair. This
    /// says whether such a layer has been removed by or since this client's last suspect change. No replica repairs at that
    /// moment, so opening the document must not either.
    pub(super) fn has_dispute_ended(&self) -> bool {
        let was_disputed = |id: RecordId, index: usize| {
            let is_removed_by =
                |step: &Step| removals_in(&step.change).find(|(other, _)| *other == id).map(|(_, is)| is);
            let mut earlier =
                self.log.range(..index).rev().filter_map(|step| Some((step, is_removed_by(step)?)));
            let Some((bringer, false)) = earlier.next() else { return false };
            // Taking back the only removal, and then bringing that back, is no dispute.
            let is_unmarked =
                |step: &Step| bringer.change.marks.iter().all(|(marked, _)| *marked != step.change.id);
            earlier
                .any(|(step, is_removed)| is_removed && step.is_plain() && step.stands() && is_unmarked(step))
                && !self.replay.state_before(index).has(id)
        };
        let latest = self.log.iter().rposition(|step| self.suspects.contains(&step.change.id));
        let mut since = self.log.iter().enumerate().skip(latest.unwrap_or(self.log.len()));
        since.any(|(index, step)| {
            removals_in(&step.change).any(|(id, is_removed)| is_removed && was_disputed(id, index))
        })
    }

    fn replay_from(&mut self, index: usize) {
        if index < self.replay.steps.len() {
            self.replay.steps.truncate(index);
            self.is_exact = false;
        }
    }

    /// Oldest first, undos and redos among them.
    pub fn changes(&self) -> &VecDeque<Rc<Step>> {
        &self.log
    }

    pub(super) fn plain_steps(&self) -> impl DoubleEndedIterator<Item = &Rc<Step>> {
        self.log.iter().filter(|step| step.is_plain())
    }

    pub fn step(&self, id: ChangeId) -> Option<&Rc<Step>> {
        self.by_id.get(&id)
    }

    /// The step that made a revision, or was redone by it. After a reload, what its author was told counts first.
    pub fn step_of(&self, revision: u64) -> Option<&Rc<Step>> {
        let steps = || self.log.iter().rev().filter(|step| !step.is_history_move());
        steps()
            .find(|step| step.is_own && step.change.revision == revision)
            .or_else(|| steps().find(|step| step.id == revision))
            .or_else(|| steps().find(|step| step.redone_at.get() == Some(revision)))
    }

    /// Oldest first.
    pub fn undoable(&self) -> &VecDeque<Rc<Step>> {
        &self.undo
    }

    /// The next to redo is last.
    pub fn redoable(&self) -> &VecDeque<Rc<Step>> {
        &self.redo
    }

    pub fn bytes(&self) -> usize {
        self.usage.bytes()
    }

    /// Whether a later step that stands has locked or unlocked a layer.
    pub(super) fn locks_changed_after(&self, step: &Step) -> bool {
        let later = self.plain_steps().rev().take_while(|other| other.change.id != step.change.id);
        let mut ops = later.filter(|other| other.stands()).flat_map(|other| &other.change.ops.records);
        ops.any(|op| matches!(op, RecordOp::Set(_, fields) if fields.contains_key("locked")))
    }

    /// Who else last changed the document's structure, to start a sentence.
    pub fn last_rearranger(&self) -> String {
        let step = self.log.iter().rfind(|step| !step.is_own && !step.change.ops.records.is_empty());
        crate::error::capitalised(step.map_or("someone else", |step| step.maker()))
    }

    fn confirmed_count(&self) -> usize {
        self.log.partition_point(|step| step.confirmed.get().is_some())
    }

    /// The latest mark on a step says whether it stands.
    fn apply_marks_from(&mut self, index: usize) {
        let marks: HashMap<ChangeId, &StepStatus> = self
            .log
            .range(index..)
            .flat_map(|step| &step.change.marks)
            .map(|(id, status)| (*id, status))
            .collect();
        let mut first = index;
        for (id, status) in marks {
            if self.by_id.get(&id).is_some_and(|marked| marked.status.replace(status.clone()) != *status) {
                first = first.min(self.replay.position(id).unwrap_or(first));
            }
        }
        self.replay_from(first);
        let is_derived =
            |step: &&Rc<Step>| step.is_own && (!step.is_plain() || step.change.ops.recipe.is_some());
        self.suspects.extend(self.log.range(index..).filter(is_derived).map(|step| step.change.id));
    }

    pub(super) fn confirm(&mut self, id: ChangeId, at: LogPosition) {
        let index = self.confirmed_count();
        let Some(ahead) = self.log.range(index..).position(|step| step.change.id == id) else { return };
        self.log[index + ahead].confirmed.set(Some(at));
        if ahead > 0 {
            self.log.make_contiguous()[index..=index + ahead].rotate_right(1);
            self.apply_marks_from(index);
        }
    }

    /// A confirmed change goes before the unconfirmed ones.
    pub(super) fn add(&mut self, step: Rc<Step>) {
        let index = if step.confirmed.get().is_some() { self.confirmed_count() } else { self.log.len() };
        let change = &step.change;
        step.status.replace(StepStatus::of(true));
        step.is_opaque.set(!self.accounted_for.remove(&change.id) && self.concerns_unknown(change));
        self.usage.add(&step.weight);
        self.history_moves += usize::from(step.is_history_move());
        self.by_id.insert(change.id, Rc::clone(&step));
        self.log.insert(index, Rc::clone(&step));
        self.apply_marks_from(index);
        if step.is_own && index + 1 == self.log.len() {
            self.stack(&step);
        } else if step.is_own {
            // The page that this client had before a reload wrote it late. The stacks go by the order of the log.
            (self.undo, self.redo) = Default::default();
            for own in Vec::from_iter(self.log.iter().filter(|step| step.is_own).cloned()) {
                self.stack(&own);
            }
        }
    }

    fn stack(&mut self, step: &Rc<Step>) {
        let (ids, from, to) = match &step.change.history_move {
            HistoryMove::None => {
                self.redo.clear();
                return self.undo.push_back(Rc::clone(step));
            }
            HistoryMove::Repair(_) => return,
            HistoryMove::Undo(ids) => (ids, &mut self.undo, &mut self.redo),
            HistoryMove::Redo(ids) => (ids, &mut self.redo, &mut self.undo),
        };
        for id in ids {
            if let Some(walked) =
                from.iter().rposition(|other| other.change.id == *id).and_then(|index| from.remove(index))
            {
                walked
                    .redone_at
                    .set(matches!(step.change.history_move, HistoryMove::Redo(_)).then_some(step.id));
                to.push_back(walked);
            }
        }
    }

    pub(super) fn note(&mut self, entry: JournalEntry) {
        self.usage.add(&entry.weight);
        self.journal.0.push_back(entry);
    }

    /// Puts the history that this one follows on from before it.
    pub(super) fn prepend(&mut self, past: History, now: &State) {
        let recent = std::mem::replace(self, past);
        self.has_litter = true;
        for step in recent.log {
            self.add(step);
        }
        for entry in recent.journal.0 {
            self.note(entry);
        }
        self.trim(now);
    }

    /// Starts again from a snapshot that the log no longer leads to. The journal goes on.
    pub(super) fn restart(&mut self, start: Snapshot, unconfirmed: Vec<Rc<Step>>) {
        let old = std::mem::replace(self, Self::new(start.clone(), start.state.into(), self.budget));
        for step in unconfirmed {
            step.confirmed.set(None);
            self.add(step);
        }
        for entry in old.journal.0 {
            self.note(entry);
        }
    }

    /// Ops that drop the removed records that no step here can bring back.
    pub(super) fn take_litter(&mut self, now: &State) -> Vec<RecordOp> {
        if !std::mem::take(&mut self.has_litter) {
            return Vec::new();
        }
        let removed =
            self.replay.baseline.records().filter(|record| record.removed).map(|record| record.id());
        let mut litter: BTreeSet<RecordId> = removed
            .filter(|id| now.record(*id).is_some() && !now.has(*id) && Record::implied(*id).is_none())
            .collect();
        for op in self.log.iter().flat_map(|step| &step.change.ops.records) {
            litter.remove(&op.id());
        }
        litter.into_iter().map(RecordOp::Forget).collect()
    }

    /// Forgets the oldest things until the budget holds. The latest step always stays, and so does all that is unconfirmed.
    pub(super) fn trim(&mut self, now: &State) {
        self.keep_up(now);
        let HistoryBudget { steps, bytes } = self.budget;
        while self.journal.0.len() > steps {
            self.forget_entry();
        }
        loop {
            let step_count = self.log.len() - self.history_moves;
            let oldest = self
                .log
                .front()
                .filter(|step| step.confirmed.get().is_some() && (step_count > 1 || step.is_history_move()));
            let oldest_entry =
                self.journal.0.front().filter(|_| self.journal.0.len() > 1).map(|entry| entry.revision);
            let is_long = step_count > steps || self.log.len() > steps.saturating_mul(CHANGES_PER_STEP);
            match oldest.map(|step| step.id) {
                Some(_) if is_long => self.forget_change(),
                _ if self.bytes() <= bytes => break,
                Some(step) if oldest_entry.is_none_or(|entry| step <= entry) => self.forget_change(),
                _ if oldest_entry.is_some() => self.forget_entry(),
                _ => break,
            }
        }
    }

    pub(super) fn forget_journal(&mut self) {
        while !self.journal.0.is_empty() {
            self.forget_entry();
        }
    }

    fn forget_entry(&mut self) {
        if let Some(entry) = self.journal.0.pop_front() {
            self.usage.remove(&entry.weight);
        }
    }

    fn forget_change(&mut self) {
        let Some(step) = self.log.pop_front() else { return };
        let Change { id, ops, .. } = &*step.change;
        self.start.follow(&step.change);
        self.start.at = step.confirmed.get().unwrap_or_default();
        self.replay.forget_oldest();
        self.has_litter |= !ops.records.is_empty();
        self.usage.remove(&step.weight);
        self.history_moves -= usize::from(step.is_history_move());
        self.by_id.remove(id);
        self.suspects.remove(id);
        self.undo.pop_front_if(|other| other.change.id == *id);
        self.redo.retain(|other| other.change.id != *id);
    }
}
