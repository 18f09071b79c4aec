//! The reducer. A command runs on a cheap copy of the document, which is kept only if all went well.

use super::painter::{self, conflict};
use super::tilewise::changed_pixels;
use super::{Actor, Command, Entry, History, MAX_WORK, Patch, Report, Step};
use crate::document::{Document, Inventory, Place};
use crate::error::Result;
use crate::geometry::{Mask, Rect};
use crate::{ensure, error};

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

/// A person cannot split a gesture up, so any gesture on the largest canvas must fit.
pub(super) const GESTURE_WORK: u64 = MAX_WORK * 8;

#[derive(Clone, Debug)]
pub struct Request {
    pub command: Command,
    pub actor: Actor,
    /// The step's name in history, such as "pencil stroke".
    pub what: String,
    /// Refuse if someone else has changed, since this revision, what the command writes.
    pub expected_revision: Option<u64>,
    /// The person has agreed to it, or it was made once already: only a lock can still refuse it.
    pub approved: bool,
}

impl Request {
    pub fn new(command: Command, actor: Actor, what: &str) -> Self {
        Self { command, actor, what: what.into(), expected_revision: None, approved: false }
    }
}

/// What a command does, before it is committed.
#[derive(Clone)]
pub struct Outcome {
    pub document: Document,
    pub patch: Rc<Patch>,
    pub report: Report,
    /// The steps undone, redone or reverted, in that order, each with the patch that did so.
    pub walked: Vec<(Step, Rc<Patch>)>,
}

pub struct Editor {
    document: Document,
    revision: u64,
    history: History,
    inventory: Inventory,
    /// Ids are not used twice, or an old step could land on a new layer.
    next_id: u32,
}

impl Editor {
    pub fn new(document: Document, revision: u64, history: History) -> Self {
        let mut editor =
            Self { inventory: Inventory::of(&document), document, revision, history, next_id: 0 };
        editor.reserve_ids();
        editor
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn pixel_bytes(&self) -> usize {
        self.inventory.bytes()
    }

    pub(super) fn restore_steps(&mut self, steps: [VecDeque<Step>; 2]) {
        [self.history.undo, self.history.redo] = steps;
    }

    fn reserve_ids(&mut self) {
        let ids = self
            .document
            .layers
            .iter()
            .map(|layer| layer.id.0)
            .chain(self.document.frame_ids().map(|id| id.0));
        self.next_id = ids.fold(self.next_id, |next, id| next.max(id.saturating_add(1)));
    }

    /// Fails if someone else changed any of these pixels after the request's expected revision.
    pub fn ensure_untouched(
        &self,
        expected_revision: Option<u64>,
        actor: Actor,
        place: Place,
        mask: &Mask,
    ) -> Result<()> {
        let Some(revision) = expected_revision else { return Ok(()) };
        self.history.reaches(revision, self.revision).map_err(|error| error.within("expectedRevision"))?;
        let overlap = self.history.changed_by_others(revision, actor, place).intersect(mask);
        overlap.bounds().map_or(Ok(()), |area| Err(conflict(area)))
    }

    /// Runs a command and changes nothing: the first half of [`Editor::apply`].
    pub fn prepare(&self, request: &Request) -> Result<Outcome> {
        let Request { command, actor, expected_revision, .. } = request;
        if let Some(revision) = expected_revision {
            self.history
                .reaches(*revision, self.revision)
                .map_err(|error| error.within("expectedRevision"))?;
        }
        let protected = |place: Place| {
            expected_revision
                .map(|revision| self.history.changed_by_others(revision, *actor, place))
                .unwrap_or_default()
        };
        let mut document = self.document.clone();
        let (mut report, mut steps) = (Report::default(), Vec::new());
        match command {
            Command::Paint(paint) => {
                let budget = if *actor == Actor::Person { GESTURE_WORK } else { MAX_WORK };
                report = painter::paint(&mut document, paint, budget, &protected)?;
            }
            Command::Arrange(arrangement) => {
                for place in arrangement.copied_places(&document) {
                    protected(place).bounds().map_or(Ok(()), |area| Err(conflict(area)))?;
                }
                arrangement.apply(&mut document, self.next_id)?
            }
            Command::Restore(restored) => document = restored.clone(),
            Command::Undo(count) | Command::Redo(count) => {
                self.ensure_nobody_else_edited(request)?;
                let stack =
                    if matches!(command, Command::Undo(_)) { &self.history.undo } else { &self.history.redo };
                steps.extend(stack.iter().rev().take(*count));
            }
            Command::Revert(revision) => steps.push(self.revertible(*revision)?),
        }
        let mut walked = Vec::new();
        for step in steps {
            let before = document.clone();
            step.patch.take_back(&mut document)?;
            walked.push((step.clone(), Rc::new(Patch::between(&before, &document))));
        }
        let patch = match &walked[..] {
            [(_, only)] => Rc::clone(only),
            _ => Rc::new(Patch::between(&self.document, &document)),
        };
        // The painter has already checked each of its writes.
        for change in patch.cels.iter().filter(|_| !matches!(command, Command::Paint(_))) {
            let protected = protected(change.place);
            if !protected.is_empty() {
                let overlap = protected.intersect(&changed_pixels([change]));
                overlap.bounds().map_or(Ok(()), |area| Err(conflict(area)))?;
            }
        }
        Ok(Outcome { document, patch, report, walked })
    }

    fn ensure_nobody_else_edited(&self, request: &Request) -> Result<()> {
        let entries = self.history.known_after(request.expected_revision.unwrap_or(self.revision));
        let others: Vec<_> = entries.filter(|entry| entry.actor != request.actor).collect();
        let area = Rect::around(others.iter().filter_map(|entry| entry.patch.tally().bounds));
        if others.is_empty() { Ok(()) } else { Err(conflict(area.unwrap_or(self.document.bounds))) }
    }

    fn revertible(&self, revision: u64) -> Result<&Step> {
        let undo = &self.history.undo;
        let Some(index) = undo
            .iter()
            .rposition(|step| step.id == revision)
            .or_else(|| undo.iter().rposition(|step| step.revision == revision))
        else {
            if (1..=self.revision).contains(&revision)
                && self.history.journal.front().is_none_or(|oldest| revision < oldest.revision)
            {
                return Err(error!(
                    HistoryUnavailable,
                    "History does not reach revision {revision}. Draw over it instead."
                ));
            }
            return Err(error!(
                NotFound,
                "Revision {revision} is not a step in effect. Give the revision that an edit returned."
            ));
        };
        ensure!(
            undo[index].patch.structure.is_none() || index + 1 == undo.len(),
            Conflict,
            "That step changed layers, frames or the canvas, so it can be reverted only while it is the latest. Change them back directly."
        );
        Ok(&undo[index])
    }

    /// Whether it made a new revision. `outcome` must come from the same request on this revision.
    pub fn commit(&mut self, request: &Request, outcome: &Outcome) -> Result<bool> {
        let walks =
            matches!(request.command, Command::Undo(_) | Command::Redo(_)) && !outcome.walked.is_empty();
        if outcome.patch.is_empty() && !walks {
            return Ok(false);
        }
        self.inventory.admit(&outcome.patch.cels)?;
        let revision = self.revision + 1;
        let patch =
            self.advance(outcome.document.clone(), &outcome.patch, revision, request.actor, &request.what);
        let history = &mut self.history;
        if walks {
            for (step, patch) in &outcome.walked {
                let step = Step { revision, patch: history.keep(patch), ..step.clone() };
                let (from, to) = match request.command {
                    Command::Undo(_) => (&mut history.undo, &mut history.redo),
                    _ => (&mut history.redo, &mut history.undo),
                };
                from.pop_back();
                to.push_back(step);
            }
        } else {
            let reverts = outcome.walked.first().map(|(step, _)| step.id);
            let Request { actor, what, .. } = request.clone();
            history.redo.clear();
            history.undo.push_back(Step { id: revision, revision, actor, what, reverts, patch });
        }
        history.trim();
        Ok(true)
    }

    pub fn apply(&mut self, request: &Request) -> Result<Outcome> {
        let outcome = self.prepare(request)?;
        self.commit(request, &outcome)?;
        Ok(outcome)
    }

    /// Fails if [`Editor::commit`] would.
    pub fn ensure_room_for(&mut self, outcome: &Outcome) -> Result<()> {
        self.inventory.admit(&outcome.patch.cels)?;
        self.inventory.take_back(&outcome.patch.cels);
        Ok(())
    }

    /// Makes `document` current and journals the change. The inventory must already count it.
    fn advance(
        &mut self,
        mut document: Document,
        patch: &Patch,
        revision: u64,
        actor: Actor,
        what: &str,
    ) -> Rc<super::history::Kept> {
        let (mut patch, mut shared) = (patch.clone(), HashMap::new());
        for change in &mut patch.cels {
            let id = change.after.id();
            change.after = shared.entry(id).or_insert_with(|| self.inventory.shared(id)).clone();
            document.set_cel(change.place, change.after.clone());
        }
        let patch = self.history.keep(&Rc::new(patch));
        let entry =
            Entry { from: self.revision, revision, actor, what: what.into(), patch: Rc::clone(&patch) };
        self.history.journal.push_back(entry);
        (self.document, self.revision) = (document, revision);
        if patch.structure.is_some() {
            self.reserve_ids();
        }
        patch
    }

    /// Takes on a state that another tab saved. It goes in the journal but is no step of this tab's.
    /// `base` is the last state that both tabs had; this tab's revisions after it are forgotten.
    pub fn adopt(&mut self, base: (&Document, u64), document: Document, revision: u64) {
        let revision = revision.max(self.revision + 1);
        if base.1 < self.revision {
            self.history.undo.retain(|step| step.revision <= base.1);
            self.history.redo.retain(|step| step.revision <= base.1);
            self.history.journal.retain(|entry| entry.revision <= base.1);
            self.inventory.apply(&self.document.changes_to(base.0));
            (self.document, self.revision) = (base.0.clone(), base.1);
        }
        let patch = Patch::between(&self.document, &document);
        if patch.structure.is_some() {
            // A structural step can be taken back only from the structure that it left.
            let stranded = |stack: &VecDeque<Step>| {
                stack.iter().rposition(|step| step.patch.structure.is_some()).map_or(0, |index| index + 1)
            };
            self.history.forget(stranded(&self.history.undo));
            self.history.redo.drain(..stranded(&self.history.redo));
        }
        self.inventory.apply(&patch.cels);
        self.advance(document, &patch, revision, Actor::Person, "edit in another tab");
        self.history.trim();
    }
}
