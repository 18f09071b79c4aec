//! The reducer. A command runs on a cheap copy of the document, and what it did there becomes ops.

use super::change::{
    ChangeId, HistoryMove, MergeConflict, Ops, Overwrite, RecordId, SHARING_CLIENT_ID, State, StepStatus,
};
use super::journal::changed_pixels;
use super::painter::conflict;
use super::painting::{self, PaintResult};
use super::recipe::Method;
use super::take_back::HypotheticalHistory;
use super::{
    Actor, Command, Editor, IdAllocator, MAX_WORK, PaintReport, Patch, Step, StructureEdit, Transfer,
};
use crate::document::{Document, Place};
use crate::error;
use crate::error::Result;
use crate::geometry::{Mask, Rect};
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
    /// The person has agreed to it: only a lock can still refuse it.
    pub approved: bool,
    /// How its paint moves pixels, if it does.
    pub transfer: Option<Transfer>,
    /// Whether it puts down pixels that were not in the cel, or that floated over it. That is a step even if it changes
    /// nothing, since the next move goes on from it.
    pub floats: bool,
}

impl Request {
    pub fn new(command: Command, actor: Actor, what: &str) -> Self {
        Self {
            command,
            actor,
            what: what.into(),
            expected_revision: None,
            approved: false,
            transfer: None,
            floats: false,
        }
    }
}

/// What a command does, before it is committed.
#[derive(Clone)]
pub struct Outcome {
    pub document: Document,
    pub patch: Rc<Patch>,
    pub report: PaintReport,
    /// The steps taken back or brought back, in that order, each with the patch that did so.
    pub walked: Vec<(Rc<Step>, Rc<Patch>)>,
    /// What turned out otherwise than was asked, in words.
    pub caveats: Vec<String>,
    /// Whether it is worth a revision.
    pub is_change: bool,
    pub(super) state: State,
    /// Its author knows of this one, such as art that they moved past the edge.
    pub(super) conflict: Option<MergeConflict>,
    pub(super) effects: ChangeParts,
}

/// The parts of a change that its command decides.
#[derive(Clone, Default)]
pub(super) struct ChangeParts {
    pub history_move: HistoryMove,
    pub marks: Vec<(ChangeId, StepStatus)>,
    pub ops: Ops,
}

impl Editor {
    /// Fails if someone else changed any of these pixels after the expected revision.
    pub fn ensure_untouched(
        &self,
        expected_revision: Option<u64>,
        actor: Actor,
        place: Place,
        mask: &Mask,
    ) -> Result<()> {
        let Some(revision) = expected_revision else { return Ok(()) };
        self.journal()
            .reaches(revision, self.revision())
            .map_err(|error| error.within("expectedRevision"))?;
        let overlap = self.journal().changed_by_others(revision, actor, place).intersect(mask);
        overlap.bounds().map_or(Ok(()), |area| Err(conflict(area)))
    }

    /// Runs a command and changes nothing: the first half of [`Editor::apply`].
    pub fn prepare(&self, request: &Request) -> Result<Outcome> {
        let Request { command, actor, expected_revision, .. } = request;
        if let Some(revision) = expected_revision {
            self.journal()
                .reaches(*revision, self.revision())
                .map_err(|error| error.within("expectedRevision"))?;
        }
        let protected = |place: Place| {
            expected_revision
                .map(|revision| self.journal().changed_by_others(revision, *actor, place))
                .unwrap_or_default()
        };
        let outcome = match command {
            Command::Paint(paint) => {
                let budget = if *actor == Actor::Person { GESTURE_WORK } else { MAX_WORK };
                let places =
                    paint.passes.iter().map(|pass| pass.place).filter(|_| expected_revision.is_some());
                let protected = places.map(|place| (place, protected(place))).collect();
                let document = self.document().clone();
                let paint = paint.clone();
                let PaintResult { document, report, footprints, caveats, terrain_strokes } =
                    self.paced(async move |meter| {
                        painting::paint(document, &paint, budget, &protected, meter).await
                    })?;
                let mut ops = self.state().ops_covering(&document, &footprints, self.fresh_id());
                let method = request.transfer.clone().map(Box::new).map(Method::Transfer);
                let method = method
                    .or_else(|| request.floats.then(|| Method::Paste(ops.writes.keys().copied().collect())));
                let method = method.or(terrain_strokes.map(Method::Terrain));
                ops.recipe = method.map(|method| method.recipe(self.document()));
                let mut outcome = Outcome { report, caveats, ..self.outcome_of(ops) };
                outcome.is_change = outcome.is_change
                    || request.floats
                    || (*actor == Actor::Person && self.covers_others(&outcome.effects.ops));
                outcome
            }
            Command::Arrange(structure_edit) => {
                for place in structure_edit.copied_places(self.document()) {
                    protected(place).bounds().map_or(Ok(()), |area| Err(conflict(area)))?;
                }
                let (document, _, caveats) =
                    self.arranged(self.document(), IdAllocator(self.fresh_id()), structure_edit)?;
                let overwrite =
                    if structure_edit.converts_colors() { Overwrite::IfUnchanged } else { Overwrite::Always };
                let mut ops = self.state().ops_towards(&document, self.fresh_id(), overwrite);
                let method = Method::of(structure_edit, self.document(), &document);
                ops.recipe = method.map(|method| method.recipe(self.document()));
                Outcome { caveats, ..self.outcome_of(ops) }
            }
            Command::Restore(restored) => {
                self.outcome_of(self.state().ops_restoring(restored, self.fresh_id()))
            }
            Command::Undo(count) | Command::Redo(count) => {
                self.ensure_nobody_else_edited(request)?;
                let redoes = matches!(command, Command::Redo(_));
                let stack = if redoes { self.history().redoable() } else { self.history().undoable() };
                let steps: Vec<&Rc<Step>> = stack.iter().rev().take(*count).collect();
                let ids = steps.iter().map(|step| step.change.id).collect();
                let mut outcome = self.flipping(&steps, redoes)?;
                outcome.effects.history_move =
                    if redoes { HistoryMove::Redo(ids) } else { HistoryMove::Undo(ids) };
                outcome
            }
            Command::Revert(id) | Command::BringBack(id) => {
                let step = self
                    .history()
                    .step(*id)
                    .ok_or_else(|| error!(HistoryUnavailable, "History no longer has that step."))?;
                let stands = matches!(command, Command::BringBack(_));
                let is_needed = step.stands() != stands;
                let mut outcome = self.flipping(&Vec::from_iter(is_needed.then_some(step)), stands)?;
                if !is_needed {
                    outcome.walked.push((Rc::clone(step), Rc::default()));
                }
                outcome
            }
        };
        for change in &outcome.patch.cels {
            let protected = protected(change.place);
            if !protected.is_empty() {
                let overlap = protected.intersect(&changed_pixels([change]));
                overlap.bounds().map_or(Ok(()), |area| Err(conflict(area)))?;
            }
        }
        Ok(outcome)
    }

    /// What a structure edit makes of a document and of the ids, and its caveats.
    pub fn arranged(
        &self,
        document: &Document,
        mut ids: IdAllocator,
        structure_edit: &StructureEdit,
    ) -> Result<(Document, IdAllocator, Vec<String>)> {
        let (mut document, structure_edit) = (document.clone(), structure_edit.clone());
        self.paced(async move |meter| {
            let caveats = structure_edit.apply(&mut document, &mut ids, meter).await?;
            Ok((document, ids, caveats))
        })
    }

    pub(super) fn outcome_of(&self, ops: Ops) -> Outcome {
        let mut state = self.state().clone();
        let conflict = state.apply(&ops);
        let patch = Rc::new(Patch::between(self.document(), state.document()));
        Outcome {
            document: state.document().clone(),
            is_change: !patch.is_empty(),
            patch,
            report: PaintReport::default(),
            walked: Vec::new(),
            caveats: Vec::new(),
            state,
            conflict,
            effects: ChangeParts { ops, ..ChangeParts::default() },
        }
    }

    /// A stroke in the colour that someone else put there changes nothing now, but must outlast their step.
    fn covers_others(&self, ops: &Ops) -> bool {
        let others =
            self.history().plain_steps().filter(|step| !step.is_own || step.change.actor == Actor::Agent);
        others.filter(|step| step.stands()).any(|step| ops.overlaps(&step.change.ops))
    }

    fn flipping(&self, steps: &[&Rc<Step>], stands: bool) -> Result<Outcome> {
        let mut hypothesis = HypotheticalHistory::of(self.history());
        let mut walked = Vec::new();
        let mut outcome = self.outcome_of(Ops::of_records(Vec::new()));
        for step in steps {
            hypothesis.flip(step, stands)?;
            let earlier = std::mem::replace(&mut outcome, self.outcome_of(hypothesis.ops(self.state())));
            let patch = match walked.is_empty() {
                true => Rc::clone(&outcome.patch),
                false => Rc::new(Patch::between(&earlier.document, &outcome.document)),
            };
            walked.push((Rc::clone(step), patch));
        }
        let is_erasure = |id: &ChangeId| {
            self.history().step(*id).is_some_and(|step| step.change.client_id == SHARING_CLIENT_ID)
        };
        let marks = hypothesis.marks.iter().filter(|(id, _)| !is_erasure(id));
        let kept = marks.flat_map(|(_, status)| &status.except).next();
        outcome.caveats.extend(kept.map(|id| caveat(&outcome.document, *id)));
        outcome.effects.marks = hypothesis.marks.into_iter().collect();
        Ok(Outcome { is_change: !walked.is_empty(), walked, ..outcome })
    }

    fn ensure_nobody_else_edited(&self, request: &Request) -> Result<()> {
        let entries = self.journal().known_after(request.expected_revision.unwrap_or(self.revision()));
        let others: Vec<_> = entries.filter(|entry| entry.actor != request.actor).collect();
        let area = Rect::around(others.iter().filter_map(|entry| entry.patch.area()));
        if others.is_empty() { Ok(()) } else { Err(conflict(area.unwrap_or(self.document().bounds))) }
    }
}

fn caveat(document: &Document, kept: RecordId) -> String {
    let what = match kept {
        RecordId::Layer(id) => {
            document.layer(id).map(|layer| format!("Layer {}", error::quoted(&layer.name))).ok()
        }
        RecordId::Frame(id) => document.frame_index(id).map(|index| format!("Frame {}", index + 1)).ok(),
        RecordId::Tile(..) => return "Its tiles stay in the tileset, since they have been placed.".into(),
        RecordId::Tileset(_) => Some("The tileset".into()),
        RecordId::Link(_) | RecordId::Cel(_) => Some("The cel".into()),
        _ => None,
    };
    format!("{} stays, since it has been drawn on.", what.as_deref().unwrap_or("The whole canvas"))
}
