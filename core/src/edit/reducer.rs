//! The reducer. A command runs on a cheap copy of the document, and what it did there becomes ops.

use super::change::{ChangeId, Mishap, Ops, RecordId, Standing, State, Walk};
use super::journal::changed_pixels;
use super::painter::conflict;
use super::painting::{self, Painted};
use super::take_back::Supposition;
use super::{Actor, Arrangement, Command, Editor, Ids, MAX_WORK, Patch, Report, Step};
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
    /// The steps taken back or brought back, in that order, each with the patch that did so.
    pub walked: Vec<(Rc<Step>, Rc<Patch>)>,
    /// What turned out otherwise than was asked, in words.
    pub caveats: Vec<String>,
    /// Whether it is worth a revision.
    pub is_change: bool,
    pub(super) state: State,
    /// Its author knows of this one, such as art that they moved past the edge.
    pub(super) mishap: Option<Mishap>,
    pub(super) effects: Effects,
}

/// The parts of a change that its command decides.
#[derive(Clone, Default)]
pub(super) struct Effects {
    pub walk: Walk,
    pub marks: Vec<(ChangeId, Standing)>,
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
                let (document, paint) = (self.document().clone(), paint.clone());
                let Painted { document, report, footprints, caveats } = self.paced(async move |meter| {
                    painting::paint(document, &paint, budget, &protected, meter).await
                })?;
                let mut outcome = Outcome {
                    report,
                    caveats,
                    ..self.outcome_of(self.state().ops_covering(&document, &footprints))
                };
                outcome.is_change = outcome.is_change
                    || (*actor == Actor::Person && self.covers_others(&outcome.effects.ops));
                outcome
            }
            Command::Arrange(arrangement) => {
                for place in arrangement.copied_places(self.document()) {
                    protected(place).bounds().map_or(Ok(()), |area| Err(conflict(area)))?;
                }
                let (document, _, caveats) =
                    self.arranged(self.document(), Ids(self.fresh_id()), arrangement)?;
                Outcome { caveats, ..self.outcome_of(self.state().ops_towards(&document)) }
            }
            Command::Restore(restored) => self.outcome_of(self.state().ops_towards(restored)),
            Command::Undo(count) | Command::Redo(count) => {
                self.ensure_nobody_else_edited(request)?;
                let redoes = matches!(command, Command::Redo(_));
                let stack = if redoes { self.history().redoable() } else { self.history().undoable() };
                let steps: Vec<&Rc<Step>> = stack.iter().rev().take(*count).collect();
                let ids = steps.iter().map(|step| step.change.id).collect();
                let mut outcome = self.flipping(&steps, redoes);
                outcome.effects.walk = if redoes { Walk::Redo(ids) } else { Walk::Undo(ids) };
                outcome
            }
            Command::Revert(id) | Command::BringBack(id) => {
                let step = self
                    .history()
                    .step(*id)
                    .ok_or_else(|| error!(HistoryUnavailable, "History no longer has that step."))?;
                let stands = matches!(command, Command::BringBack(_));
                let is_needed = step.stands() != stands;
                let mut outcome = self.flipping(&Vec::from_iter(is_needed.then_some(step)), stands);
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

    /// What an arrangement makes of a document and of the ids, and its caveats.
    pub fn arranged(
        &self,
        document: &Document,
        mut ids: Ids,
        arrangement: &Arrangement,
    ) -> Result<(Document, Ids, Vec<String>)> {
        let (mut document, arrangement) = (document.clone(), arrangement.clone());
        self.paced(async move |meter| {
            let caveats = arrangement.apply(&mut document, &mut ids, meter).await?;
            Ok((document, ids, caveats))
        })
    }

    fn outcome_of(&self, ops: Ops) -> Outcome {
        let mut state = self.state().clone();
        let mishap = state.apply(&ops);
        let patch = Rc::new(Patch::between(self.document(), state.document()));
        Outcome {
            document: state.document().clone(),
            is_change: !patch.is_empty(),
            patch,
            report: Report::default(),
            walked: Vec::new(),
            caveats: Vec::new(),
            state,
            mishap,
            effects: Effects { ops, ..Effects::default() },
        }
    }

    /// A stroke in the colour that someone else put there changes nothing now, but must outlast their step.
    fn covers_others(&self, ops: &Ops) -> bool {
        let others =
            self.history().plain_steps().filter(|step| !step.is_own || step.change.actor == Actor::Agent);
        let mut writes = others.filter(|step| step.stands()).flat_map(|step| &step.change.ops.writes);
        writes.any(|(place, theirs)| {
            let mut pairs = ops
                .writes
                .get(place)
                .into_iter()
                .flat_map(|own| &own.0)
                .filter_map(|(key, own)| Some((own, theirs.0.get(key)?)));
            pairs.any(|(own, theirs)| {
                own.bits().iter().zip(theirs.bits()).any(|(own, theirs)| own & theirs != 0)
            })
        })
    }

    fn flipping(&self, steps: &[&Rc<Step>], stands: bool) -> Outcome {
        let (mut supposition, mut walked) = (Supposition::of(self.history()), Vec::new());
        let mut outcome = if let [only] = steps {
            let outcome = self.outcome_of(supposition.flip(self.state(), only, stands));
            walked.push((Rc::clone(only), Rc::clone(&outcome.patch)));
            outcome
        } else {
            let mut state = self.state().clone();
            for step in steps {
                let before = state.document().clone();
                state.apply(&supposition.flip(&state, step, stands));
                walked.push((Rc::clone(step), Rc::new(Patch::between(&before, state.document()))));
            }
            self.outcome_of(supposition.ops(self.state(), &Vec::from_iter(supposition.marks.keys().copied())))
        };
        let kept = supposition.marks.values().flat_map(|standing| &standing.except).next().copied();
        if supposition.unerase(&outcome.state) {
            let ids = Vec::from_iter(supposition.marks.keys().copied());
            outcome = self.outcome_of(supposition.ops(self.state(), &ids));
        }
        outcome.caveats.extend(kept.map(|id| caveat(&outcome.document, id)));
        outcome.effects.marks = supposition.marks.into_iter().collect();
        Outcome { is_change: !walked.is_empty(), walked, ..outcome }
    }

    fn ensure_nobody_else_edited(&self, request: &Request) -> Result<()> {
        let entries = self.journal().known_after(request.expected_revision.unwrap_or(self.revision()));
        let others: Vec<_> = entries.filter(|entry| entry.actor != request.actor).collect();
        let area = Rect::around(others.iter().filter_map(|entry| entry.patch.tally().bounds));
        if others.is_empty() { Ok(()) } else { Err(conflict(area.unwrap_or(self.document().bounds))) }
    }
}

fn caveat(document: &Document, kept: RecordId) -> String {
    let what = match kept {
        RecordId::Layer(id) => {
            document.layer(id).map(|layer| format!("Layer {}", error::quoted(&layer.name))).ok()
        }
        RecordId::Frame(id) => document.frame_index(id).map(|index| format!("Frame {}", index + 1)).ok(),
        RecordId::Palette => {
            return "Its colours stay in the palette, since they have been painted with.".into();
        }
        RecordId::Tileset(_) => Some("The tileset".into()),
        RecordId::Link(_) | RecordId::Cel(_) => Some("The cel".into()),
        RecordId::Document | RecordId::Tag(_) | RecordId::Slice(_) | RecordId::Note(_) => None,
    };
    format!("{} stays, since it has been drawn on.", what.as_deref().unwrap_or("The whole canvas"))
}
