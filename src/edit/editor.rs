//! One replica's document: the confirmed log, then its own unconfirmed changes.

use super::budget::Weight;
use super::change::{Author, Change, ChangeId, Mishap, Snapshot, State};
use super::reducer::Effects;
use super::{Actor, Budget, Entry, History, Journal, Outcome, Patch, Request, Step};
use crate::document::{Document, Inventory, Place};
use crate::error::Result;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

const ELSEWHERE: &str = "edit in another tab";

/// A change of this replica's that is not yet in the log, and the state that it leaves.
struct Pending {
    change: Rc<Change>,
    state: State,
    mishap: Option<Mishap>,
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
    /// The time that the next change gets.
    pub now: u64,
}

impl Editor {
    /// For a document that has no other replica.
    pub fn alone(document: Document, revision: u64, budget: Budget) -> Self {
        let start = Snapshot::of(document, revision);
        Self { author: None, ..Self::replicating(start.clone(), start.state, Author::default(), budget) }
    }

    /// `floor` is as in [`History`].
    pub fn replicating(start: Snapshot, floor: State, author: Author, budget: Budget) -> Self {
        Self {
            author: Some(author),
            made: 0,
            pending: VecDeque::new(),
            revision: start.revision,
            inventory: Inventory::of(start.state.document()),
            history: History::new(start.clone(), floor, budget),
            confirmed: start,
            now: 0,
        }
    }

    pub fn author(&self) -> Author {
        self.author.unwrap_or_default()
    }

    pub fn budget(&self) -> Budget {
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

    pub fn unconfirmed(&self) -> impl DoubleEndedIterator<Item = &Rc<Change>> {
        self.pending.iter().map(|pending| &pending.change)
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
        let (Effects { walk, marks, mut ops }, mut state) = (outcome.effects.clone(), outcome.state.clone());
        // These ride along, so that every replica drops a removed record at the same point of the log.
        let litter = super::change::Ops { records: self.history.take_litter(&state), ..Default::default() };
        state.apply(&litter);
        ops.records.extend(litter.records);
        self.made += 1;
        let change = Rc::new(Change {
            id: ChangeId(self.author().run, self.made),
            seat: self.author().seat,
            actor: request.actor,
            what: request.what.clone(),
            story: Default::default(),
            time: self.now,
            revision: self.revision + 1,
            walk,
            marks,
            ops,
        });
        self.pending.push_back(Pending { change: Rc::clone(&change), state, mishap: outcome.mishap });
        self.record(&change, Patch::clone(&outcome.patch), None);
        if self.author.is_none() {
            self.receive(change, 0);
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

    /// Takes the next entry of the log. Returns what that newly does to this replica's own changes.
    pub fn receive(&mut self, change: Rc<Change>, position: u64) -> Option<Mishap> {
        self.confirmed.position = position;
        if !self.confirmed.expects(change.id) {
            return None;
        }
        self.confirmed.count(change.id, position);
        if let Some(own) = self.pending.pop_front_if(|pending| pending.change.id == change.id) {
            self.confirmed.state = own.state;
            self.history.step(change.id)?.position.set(Some(position));
            self.history.trim();
            return None;
        }
        let before = self.document().clone();
        self.confirmed.state.apply(&change.ops);
        let mishap = self.reapply();
        let patch = Patch::between(&before, self.document());
        self.inventory.apply(&patch.held);
        self.record(&change, patch, Some(position));
        mishap
    }

    /// Whether a change would remove, hide or lock a place, or cut into the canvas.
    pub fn would_unsettle(&self, change: &Change, place: Place) -> bool {
        if change.ops.records.is_empty()
            || !self.confirmed.expects(change.id)
            || change.id.0 == self.author().run
        {
            return false;
        }
        let mut after = self.state().clone();
        after.apply(&change.ops);
        super::rules::unsettles(self.document(), after.document(), place)
    }

    fn reapply(&mut self) -> Option<Mishap> {
        let (mut state, mut news) = (self.confirmed.state.clone(), None);
        for pending in &mut self.pending {
            let mishap = state.apply(&pending.change.ops).filter(|_| pending.change.marks.is_empty());
            news = news.or(mishap.filter(|_| pending.mishap.is_none()));
            (pending.state, pending.mishap) = (state.clone(), mishap);
        }
        news
    }

    /// Starts again from a newer snapshot, where the log that leads to it is gone. Unconfirmed changes are kept.
    pub fn restart(&mut self, snapshot: Snapshot) -> Option<Mishap> {
        let before = self.document().clone();
        self.pending.retain(|pending| !snapshot.holds(pending.change.id));
        self.history.restart(snapshot.clone());
        self.confirmed = snapshot;
        // A log that was made anew may lack changes of this run that the old one had.
        let next = self.pending.front().map_or(self.made + 1, |pending| pending.change.id.1);
        if let Some(author) = self.author.filter(|author| !self.confirmed.expects(ChangeId(author.run, next)))
        {
            self.begin_run(author);
        }
        let mishap = self.reapply();
        self.jump(&before, self.confirmed.revision + self.pending.len() as u64);
        mishap
    }

    fn begin_run(&mut self, author: Author) {
        let (run, snapshot) = (self.fresh_id(), self.confirmed.clone());
        (self.author, self.made) = (Some(Author { run, ..author }), 0);
        let journal = std::mem::take(&mut self.history.journal);
        self.history = History::new(snapshot.clone(), snapshot.state, self.budget());
        for pending in &mut self.pending {
            self.made += 1;
            pending.change =
                Rc::new(Change { id: ChangeId(run, self.made), ..Change::clone(&pending.change) });
            let step =
                Step::new(pending.change.revision, Rc::clone(&pending.change), true, &Patch::default());
            self.history.add(Rc::new(step));
        }
        for entry in journal.0 {
            self.history.note(entry);
        }
    }

    /// For a document without a log, takes on a newer state that another tab saved.
    pub fn adopt(&mut self, document: Document, revision: u64) {
        self.restart(Snapshot {
            counts: Rc::clone(&self.confirmed.counts),
            ..Snapshot::of(document, revision)
        });
    }

    /// Journals a move to a later revision by changes that this replica never saw.
    fn jump(&mut self, before: &Document, revision: u64) {
        let patch = Patch::between(before, self.document());
        let revision = revision.max(self.revision + u64::from(!patch.is_empty()));
        if revision > self.revision {
            self.inventory.apply(&patch.held);
            self.note(patch, revision, Actor::Person, ELSEWHERE);
            self.history.trim();
        }
    }

    /// Takes the history of an editor that has followed the log up to where this one's starts.
    pub fn prepend(&mut self, mut past: Editor) {
        if past.confirmed.counts == self.history.start().counts {
            if self.journal().known_after(0).next().is_some_and(|entry| entry.from != past.revision) {
                past.history.forget_journal();
            }
            self.history.prepend(past.history);
        }
    }

    /// Puts a change that has been applied into history. The inventory must already count it.
    fn record(&mut self, change: &Rc<Change>, patch: Patch, position: Option<u64>) {
        let is_own = change.seat == self.author().seat;
        let step = Step::new(self.revision + 1, Rc::clone(change), is_own, &patch);
        step.position.set(position);
        self.history.add(Rc::new(step));
        let (actor, what) =
            if is_own { (change.actor, change.what.as_str()) } else { (Actor::Person, ELSEWHERE) };
        self.note(patch, self.revision + 1, actor, what);
        self.history.trim();
    }

    fn note(&mut self, mut patch: Patch, revision: u64, actor: Actor, what: &str) {
        let mut shared = HashMap::new();
        for change in &mut patch.held {
            let id = change.after.id();
            change.after = shared.entry(id).or_insert_with(|| self.inventory.shared(id)).clone();
            self.state_mut().share(change.place, change.after.clone());
        }
        for change in &mut patch.cels {
            change.after = self.document().picture(change.place);
        }
        let (weight, from) = (Weight::of_patch(&patch), std::mem::replace(&mut self.revision, revision));
        self.history.note(Entry { from, revision, actor, what: what.into(), patch: Rc::new(patch), weight });
    }
}
