//! One replica's copy of a document, and its history.
//!
//! The document is the *confirmed* changes in the order of the log, with this replica's *pending* ones on top. A
//! local step is shown at once as pending. When others' changes arrive ahead of it, it is applied again on top of
//! those.

mod receiving;

pub use receiving::IncomingChange;

use super::budget::MemoryUse;
use super::change::{
    Author, Change, ChangeId, LogPosition, MergeConflict, SHARING_CLIENT_ID, Snapshot, State,
};
use super::reducer::ChangeParts;
use super::{
    Actor, History, HistoryBudget, Journal, JournalEntry, Outcome, Patch, Request, Step, TimeSlicer,
    UndoBaseline,
};
use crate::document::{Document, Inventory, MAX_NAME};
use crate::error::{Result, shortened};
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;

/// A change that is not yet confirmed, and the state that it leaves.
struct Pending {
    change: Rc<Change>,
    state: State,
    conflict: Option<MergeConflict>,
    /// Whether this device has stored it, and it waits for its room. Such a one may be another tab's.
    is_saved: bool,
}

impl Pending {
    /// Returns a conflict that is news to whoever is at this client.
    fn apply_to(&mut self, state: &mut State, client_id: u64) -> Option<MergeConflict> {
        let conflict = state.apply(&self.change.ops).filter(|_| self.change.marks.is_empty());
        let known = std::mem::replace(&mut self.conflict, conflict);
        conflict.filter(|_| known.is_none() && self.change.client_id == client_id)
    }
}

pub struct Editor {
    /// `None` where there is no log, and a change is confirmed as it is made.
    author: Option<Author>,
    made: u64,
    confirmed: Snapshot,
    pending: VecDeque<Pending>,
    revision: u64,
    history: History,
    inventory: Inventory,
    pub(super) slicer: Option<Rc<TimeSlicer>>,
    /// The time that the next change gets.
    pub now: u64,
    /// The name that it gets.
    pub signature: String,
}

impl Editor {
    /// For a document that has no other replica.
    pub fn alone(document: Document, revision: u64, budget: HistoryBudget) -> Self {
        let start = Snapshot::of(document, revision);
        Self { author: None, ..Self::replicating(start.clone(), start.state, Author::default(), budget) }
    }

    pub fn replicating(
        start: Snapshot,
        baseline: impl Into<UndoBaseline>,
        author: Author,
        budget: HistoryBudget,
    ) -> Self {
        Self {
            author: Some(author),
            made: 0,
            pending: VecDeque::new(),
            revision: start.revision,
            inventory: Inventory::of(start.state.document()),
            history: History::new(start.clone(), baseline.into(), budget),
            confirmed: start,
            slicer: None,
            now: 0,
            signature: String::new(),
        }
    }

    pub fn author(&self) -> Author {
        self.author.unwrap_or_default()
    }

    pub fn budget(&self) -> HistoryBudget {
        self.history.budget
    }

    pub fn state(&self) -> &State {
        self.pending.back().map_or(&self.confirmed.state, |pending| &pending.state)
    }

    fn state_mut(&mut self) -> &mut State {
        self.pending.back_mut().map_or(&mut self.confirmed.state, |pending| &mut pending.state)
    }

    pub fn document(&self) -> &Document {
        self.state().document()
    }

    /// The document that an unconfirmed change is made to.
    pub fn document_before(&self, change: ChangeId) -> &Document {
        let earlier = self.pending.iter().take_while(|pending| pending.change.id != change).last();
        earlier.map_or(&self.confirmed.state, |pending| &pending.state).document()
    }

    pub fn confirmed(&self) -> &Snapshot {
        &self.confirmed
    }

    /// With the changes that wait for a room, and as the start of a new log.
    pub fn saved(&self) -> Snapshot {
        let mut snapshot = Snapshot { at: LogPosition::default(), ..self.confirmed.clone() };
        for pending in self.pending.iter().filter(|pending| pending.is_saved) {
            snapshot.follow(&pending.change);
        }
        snapshot
    }

    /// This replica's own changes that are not yet in storage.
    pub fn unsaved(&self) -> impl DoubleEndedIterator<Item = &Rc<Change>> {
        self.pending.iter().filter(|pending| !pending.is_saved).map(|pending| &pending.change)
    }

    /// This replica's latest change.
    pub fn latest(&self) -> ChangeId {
        ChangeId(self.author().run, self.made)
    }

    pub fn has(&self, id: ChangeId) -> bool {
        self.confirmed.counts.holds(id) || self.history.step(id).is_some()
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn journal(&self) -> &Journal {
        &self.history.journal
    }

    pub fn pixel_bytes(&self) -> usize {
        self.inventory.bytes()
    }

    /// Where the ids of the next change's new records start. It is as random as the run is.
    pub fn fresh_id(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(&self.made.to_le_bytes(), self.author().run)
    }

    /// Whether it made a new revision. `outcome` must come from the same request on this revision.
    pub fn commit(&mut self, request: &Request, outcome: &Outcome) -> Result<bool> {
        if !outcome.is_change {
            return Ok(false);
        }
        self.inventory.admit(&outcome.patch.held)?;
        let (ChangeParts { history_move, marks, mut ops }, mut state) =
            (outcome.effects.clone(), outcome.state.clone());
        // These ride along, so that every replica drops a removed record at the same point of the log.
        let litter = super::change::Ops::of_records(self.history.take_litter(&state));
        state.apply(&litter);
        ops.records.extend(litter.records);
        // Where tabs have to share a client, the others' runs can have retired this one.
        if let Some(author) =
            self.author.filter(|_| self.pending.is_empty() && !self.confirmed.counts.holds(self.latest()))
        {
            self.begin_run(author);
        }
        self.made += 1;
        self.slicer = None;
        let change = Rc::new(Change {
            id: ChangeId(self.author().run, self.made),
            client_id: self.author().client_id,
            by: self.signature.clone(),
            actor: request.actor,
            what: request.what.clone(),
            description: Default::default(),
            time: self.now,
            revision: self.revision + 1,
            history_move,
            marks,
            ops,
        });
        self.pending.push_back(Pending {
            change: Rc::clone(&change),
            state,
            conflict: outcome.conflict,
            is_saved: false,
        });
        self.record(&change, Patch::clone(&outcome.patch), None);
        if self.author.is_none() {
            let at = LogPosition::default();
            self.receive(vec![IncomingChange { change, confirmed: Some(at) }], at);
        }
        Ok(true)
    }

    pub fn apply(&mut self, request: &Request) -> Result<Outcome> {
        let outcome = self.prepare(request)?;
        self.commit(request, &outcome)?;
        Ok(outcome)
    }

    /// Fails if [`Editor::commit`] would.
    pub fn ensure_room_for(&mut self, outcome: &Outcome) -> Result<()> {
        self.inventory.admit(&outcome.patch.held)?;
        self.inventory.take_back(&outcome.patch.held);
        Ok(())
    }

    fn add_step(&mut self, revision: u64, change: &Rc<Change>, patch: &Patch, at: Option<LogPosition>) {
        let step = Step::new(revision, Rc::clone(change), self.author().client_id, patch);
        step.confirmed.set(at);
        self.history.add(Rc::new(step));
    }

    /// Puts a change that has been applied into history. The inventory must already count it.
    fn record(&mut self, change: &Rc<Change>, patch: Patch, at: Option<LogPosition>) {
        self.add_step(self.revision + 1, change, &patch, at);
        let actor = match change.client_id {
            // It changes nothing that an agent can see, so it is no news to one.
            SHARING_CLIENT_ID => Actor::Agent,
            client_id if client_id == self.author().client_id => change.actor,
            _ => Actor::Person,
        };
        self.note(patch, self.revision + 1, actor, std::slice::from_ref(change));
        self.trim_history();
    }

    fn trim_history(&mut self) {
        self.history.trim(&self.state().clone());
    }

    /// `changes` are those that made the patch. There are none if it came from a snapshot.
    fn note(&mut self, mut patch: Patch, revision: u64, actor: Actor, changes: &[Rc<Change>]) {
        let makers: BTreeSet<String> =
            changes.iter().map(|change| change.made_by(self.author().client_id)).collect();
        let by = if makers.is_empty() { vec!["others".into()] } else { Vec::from_iter(makers) };
        let what = match changes {
            [only] => shortened(&only.what, MAX_NAME),
            _ => "several changes".into(),
        };
        let mut shared = HashMap::new();
        for change in &mut patch.held {
            let id = change.after.id();
            change.after = shared.entry(id).or_insert_with(|| self.inventory.shared(id)).clone();
            self.state_mut().share(change.place, change.after.clone());
        }
        for change in &mut patch.cels {
            change.after = self.document().picture(change.place);
        }
        let weight = MemoryUse::of_patch(&patch);
        let from = std::mem::replace(&mut self.revision, revision);
        self.history.note(JournalEntry { from, revision, actor, by, what, patch: Rc::new(patch), weight });
    }
}
