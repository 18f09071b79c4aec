//! Taking in the log: changes that are confirmed, changes that wait for a room, or a snapshot to start again from.

use super::{Editor, Pending};
use crate::document::{Document, Place};
use crate::edit::change::{
    Author, Change, ChangeId, HistoryMove, LogPosition, MergeConflict, Ops, RecordId, RecordOp, Snapshot,
};
use crate::edit::{Actor, Command, Patch, Request, Step, rules};
use std::rc::Rc;

/// A change that is new to this device's log, or newly has its place in the order.
pub struct IncomingChange {
    pub change: Rc<Change>,
    /// `None` while it waits for its room.
    pub confirmed: Option<LogPosition>,
}

/// Opening a document is worth a step of its own for the art, but not for the palette's order or a spare swatch.
fn changes_the_art(ops: &Ops) -> bool {
    let is_of_palette_only = |op: &RecordOp| matches!(op, RecordOp::Set(RecordId::Swatch(_), fields) if !fields.contains_key("color"));
    !ops.writes.is_empty() || !ops.records.iter().all(is_of_palette_only)
}

impl Editor {
    /// Takes the log up to `at`. Returns what that newly does to this replica's own changes.
    pub fn receive(&mut self, arrivals: Vec<IncomingChange>, at: LogPosition) -> Option<MergeConflict> {
        // What was on screen when the pending changes lost their ground. They are applied again once, at the end.
        let mut shown = None;
        let mut revision = self.revision;
        let mut news = None;
        let mut underneath = Vec::new();
        for IncomingChange { change, confirmed } in arrivals {
            let index = self.pending.iter().position(|pending| pending.change.id == change.id);
            if confirmed.is_some() && index.map_or(!self.pending.is_empty(), |index| index > 0) {
                shown.get_or_insert_with(|| self.document().clone());
            }
            if let Some(index) = index {
                news = news.or(self.advance(index, confirmed, shown.is_some()));
                continue;
            }
            let patch = self.admit(&change, confirmed);
            revision += 1;
            if shown.is_some() {
                self.add_step(revision, &change, &patch, confirmed);
                underneath.push(change);
            } else {
                self.inventory.apply(&patch.held);
                self.record(&change, patch, confirmed);
            }
        }
        self.confirmed.at = at;
        if let Some(before) = shown {
            news = news.or(self.reapply());
            self.jump(&before, revision, &underneath);
            self.repair(|_| true);
        }
        self.trim_history();
        news
    }

    /// A move, or the taking back of a step, writes what its author saw. When such a change turns out to have crossed
    /// another, the replica whose change came second writes what a replay gives.
    fn repair(&mut self, is_worthwhile: fn(&Ops) -> bool) {
        let Some((wanted, causes)) = self.history.repair() else { return };
        let Some(ops) = Some(self.state().ops_repairing(wanted)).filter(is_worthwhile) else { return };
        let mut outcome = self.outcome_of(ops);
        outcome.is_change = !outcome.state.is_same(self.state());
        outcome.effects.history_move = HistoryMove::Repair(causes);
        // With no room for it the document stays as it is, which loses nothing.
        self.commit(&Request::new(Command::Undo(0), Actor::Person, "repair"), &outcome).ok();
    }

    /// A pending change has been saved, or confirmed.
    fn advance(
        &mut self,
        index: usize,
        confirmed: Option<LogPosition>,
        is_stale: bool,
    ) -> Option<MergeConflict> {
        self.pending[index].is_saved = true;
        let at = confirmed?;
        let mut pending = self.pending.remove(index)?;
        self.confirmed.count(&pending.change);
        self.history.confirm(pending.change.id, at);
        if !is_stale {
            self.confirmed.state = pending.state;
            return None;
        }
        let client_id = self.author().client_id;
        pending.apply_to(&mut self.confirmed.state, client_id)
    }

    /// Applies a change that this replica has not seen.
    fn admit(&mut self, change: &Rc<Change>, confirmed: Option<LogPosition>) -> Patch {
        let before = if confirmed.is_some() { &self.confirmed.state } else { self.state() };
        let mut state = before.clone();
        let conflict = state.apply(&change.ops);
        let patch = Patch::between(before.document(), state.document());
        if confirmed.is_some() {
            self.confirmed.count(change);
            self.confirmed.state = state;
        } else {
            self.pending.push_back(Pending { change: Rc::clone(change), state, conflict, is_saved: true });
        }
        patch
    }

    /// Whether a change would remove, hide or lock a place, or cut into the canvas.
    pub fn would_unsettle(&self, change: &Change, place: Place) -> bool {
        if change.ops.records.is_empty() || self.history.step(change.id).is_some() {
            return false;
        }
        let mut after = self.state().clone();
        after.apply(&change.ops);
        rules::unsettles(self.document(), after.document(), place)
    }

    fn reapply(&mut self) -> Option<MergeConflict> {
        let mut state = self.confirmed.state.clone();
        let mut news = None;
        let client_id = self.author().client_id;
        for pending in &mut self.pending {
            news = news.or(pending.apply_to(&mut state, client_id));
            pending.state = state.clone();
        }
        news
    }

    /// Starts again from a newer snapshot and the changes that wait on top of it. Unsaved changes are kept.
    pub fn restart(&mut self, snapshot: Snapshot, waiting: Vec<Rc<Change>>) -> Option<MergeConflict> {
        let before = self.document().clone();
        let mut saved = snapshot.counts.clone();
        let mut pending = Vec::new();
        for change in waiting {
            saved.admit(change.id);
            let known = self.pending.iter().find(|pending| pending.change.id == change.id);
            let conflict = known.and_then(|pending| pending.conflict);
            pending.push(Pending { change, state: snapshot.state.clone(), conflict, is_saved: true });
        }
        self.pending.retain(|pending| !pending.is_saved && !saved.holds(pending.change.id));
        // A log that was made anew may lack changes of this run that the old one had.
        let next = self.pending.front().map_or(self.made + 1, |pending| pending.change.id.1);
        if let Some(author) = self.author.filter(|author| !saved.expects(ChangeId(author.run, next))) {
            self.begin_run(author);
        }
        self.pending = pending.into_iter().chain(self.pending.drain(..)).collect();
        let step = |Pending { change, .. }: &Pending| {
            let new = || {
                Rc::new(Step::new(
                    change.revision,
                    Rc::clone(change),
                    self.author().client_id,
                    &Patch::default(),
                ))
            };
            self.history.step(change.id).map_or_else(new, Rc::clone)
        };
        let steps = self.pending.iter().map(step).collect();
        self.history.restart(snapshot.clone(), steps);
        self.confirmed = snapshot;
        let conflict = self.reapply();
        self.jump(&before, self.confirmed.revision + self.pending.len() as u64, &[]);
        conflict
    }

    pub(super) fn begin_run(&mut self, author: Author) {
        let run = self.fresh_id();
        (self.author, self.made) = (Some(Author { run, ..author }), 0);
        for pending in &mut self.pending {
            self.made += 1;
            pending.change =
                Rc::new(Change { id: ChangeId(run, self.made), ..Change::clone(&pending.change) });
        }
    }

    /// For a document without a log, takes on a newer state that another tab saved.
    pub fn adopt(&mut self, document: Document, revision: u64) {
        self.restart(
            Snapshot { counts: self.confirmed.counts.clone(), ..Snapshot::of(document, revision) },
            Vec::new(),
        );
    }

    /// Journals a move to a later revision as one entry.
    fn jump(&mut self, before: &Document, revision: u64, changes: &[Rc<Change>]) {
        let patch = Patch::between(before, self.document());
        let revision = revision.max(self.revision + u64::from(!patch.is_empty()));
        if revision > self.revision {
            self.inventory.apply(&patch.held);
            self.note(patch, revision, Actor::Person, changes);
        }
        self.trim_history();
    }

    /// Takes the history of an editor that has followed the log up to where this one's starts.
    pub fn prepend(&mut self, mut past: Editor) {
        // A snapshot of format 2 still counts runs that a replay of its log retires, so the counts need not be equal.
        let start = self.history.start();
        if start.at == past.confirmed.at && start.counts.holds_all(&past.confirmed.counts) {
            if self.journal().known_after(0).next().is_some_and(|entry| entry.from != past.revision) {
                past.history.forget_journal();
            }
            self.history.prepend(past.history, &self.state().clone());
            if !self.history.has_dispute_ended() {
                self.repair(changes_the_art);
            }
        }
    }
}
