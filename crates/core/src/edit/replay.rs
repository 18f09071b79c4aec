//! The document as it would be had only the steps that stand been made: each in turn, from the baseline of history.
//!
//! The state after each change is kept, so taking a step back replays only what followed it. These states mostly share
//! their pixels with the real ones. At worst they hold as much again as history does.

use super::change::{Change, ChangeId, Ops, Overwrite, RecordOp, State, StepStatus};
use super::recipe::Method;
use super::selection::all_of;
use super::{FloatingPixels, Selection, Step, Transfer};
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ReplayOutcome {
    AsMade,
    TakenBack,
    /// What it read is no longer the same, so its recipe was run.
    RunAgain,
    /// Likewise, but that gave no answer, so it wrote what it first did. With a hash of what it would have read.
    Stale(u64),
}

pub(super) struct Replayed {
    pub change: Rc<Change>,
    pub state: State,
    pub fate: ReplayOutcome,
    /// What a transfer left floating.
    floating: OnceCell<Option<Selection>>,
}

impl Replayed {
    fn transfer(&self) -> Option<&Transfer> {
        match &self.change.ops.recipe.as_ref()?.method {
            Method::Transfer(transfer) => Some(transfer),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Replay {
    /// As in [`super::UndoBaseline`].
    pub baseline: State,
    /// For the first changes of the log.
    pub steps: VecDeque<Rc<Replayed>>,
}

/// The part of a step's ops that is in effect.
fn ops_in_effect(ops: &Ops, status: &StepStatus, state: &State) -> Ops {
    let record_op = |op: &RecordOp| match op.clone() {
        RecordOp::Forget(id) => Some(RecordOp::Forget(id)),
        op if status.holds_for(op.id()) => Some(op),
        // A record that was never made is there as a removed one, since later steps may write to it.
        RecordOp::Create(mut record) if state.record(record.id()).is_none() => {
            record.removed = true;
            Some(RecordOp::Create(record))
        }
        _ => None,
    };
    let writes = ops.writes.iter().filter(|(home, _)| status.holds_at(**home));
    Ops {
        records: ops.records.iter().filter_map(record_op).collect(),
        writes: writes.map(|(home, write)| (*home, Rc::clone(write))).collect(),
        legend: ops.legend.clone(),
        recipe: None,
    }
}

/// The ops that ride along with a change, and hold whatever becomes of it.
fn forgetting(ops: &Ops) -> Ops {
    Ops::of_records(ops.records.iter().filter(|op| matches!(op, RecordOp::Forget(_))).cloned().collect())
}

impl Replay {
    pub fn state_before(&self, index: usize) -> &State {
        index.checked_sub(1).map_or(&self.baseline, |previous| &self.steps[previous].state)
    }

    pub fn state(&self) -> &State {
        self.state_before(self.steps.len())
    }

    pub fn position(&self, id: ChangeId) -> Option<usize> {
        self.steps.iter().rposition(|step| step.change.id == id)
    }

    /// Replays the next change. `known` is what its ops make of the latest state here, if that is at hand.
    pub fn push(&mut self, step: &Step, status: &StepStatus, known: Option<&State>) {
        let change = Rc::clone(&step.change);
        let floating = OnceCell::new();
        let is_whole = step.has_own_ops() && status.stands && status.except.is_empty();
        let changed_inputs = if is_whole { self.changed_inputs(&change) } else { None };
        let mut state = self.state().clone();
        let mut fate = changed_inputs.map_or(
            if status.stands { ReplayOutcome::AsMade } else { ReplayOutcome::TakenBack },
            ReplayOutcome::Stale,
        );
        if let Some((document, selection)) = changed_inputs.and_then(|_| self.run(&change, self.steps.len()))
        {
            state.apply(&state.ops_towards(&document, 0, Overwrite::Always));
            state.apply(&forgetting(&change.ops));
            floating.get_or_init(|| selection);
            fate = ReplayOutcome::RunAgain;
        } else if let Some(known) = known.filter(|_| is_whole) {
            state = known.clone();
        } else if step.has_own_ops() {
            state.apply(&ops_in_effect(&change.ops, status, &state));
        } else {
            state.apply(&forgetting(&change.ops));
        }
        self.steps.push_back(Rc::new(Replayed { change, state, fate, floating }));
    }

    /// Whether the latest change should have been run again, but goes on from one that is not here.
    pub fn lacks_past(&self) -> bool {
        let stale = self.steps.back().filter(|step| matches!(step.fate, ReplayOutcome::Stale(_)));
        stale.and_then(|step| step.transfer()?.continues).is_some_and(|id| self.position(id).is_none())
    }

    /// Puts an equal state in place of the latest, so that the two share their pixels.
    pub fn share(&mut self, state: &State) {
        match self.steps.back_mut().map(Rc::get_mut) {
            Some(Some(latest)) => latest.state = state.clone(),
            Some(None) => {}
            None => self.baseline = state.clone(),
        }
    }

    pub fn forget_oldest(&mut self) {
        if let Some(oldest) = self.steps.pop_front() {
            self.baseline = oldest.state.clone();
        }
    }

    /// A hash of what the next change's recipe would read, unless that is what it did read.
    fn changed_inputs(&self, change: &Change) -> Option<u64> {
        let recipe = change.ops.recipe.as_ref()?;
        let inputs = recipe.method.inputs(self.state().document());
        let continued =
            if let Method::Transfer(transfer) = &recipe.method { transfer.continues } else { None };
        let earlier = continued.and_then(|id| self.position(id)).map(|index| self.steps[index].fate);
        (inputs != recipe.inputs || earlier.is_some_and(|fate| fate != ReplayOutcome::AsMade))
            .then_some(inputs)
    }

    /// Runs the recipe of the change at an index.
    fn run(&self, change: &Change, index: usize) -> Option<(crate::document::Document, Option<Selection>)> {
        let method = &change.ops.recipe.as_ref()?.method;
        let floating =
            if let Method::Transfer(transfer) = method { self.floating_for(transfer, index) } else { None };
        method.run(self.state_before(index), &change.ops, floating.as_ref())
    }

    /// What floats when the transfer at an index begins.
    fn floating_for(&self, transfer: &Transfer, index: usize) -> Option<Selection> {
        let earlier = self.position(transfer.continues?).filter(|earlier| *earlier < index)?;
        let step = &self.steps[earlier];
        let before = self.state_before(earlier).document();
        // What floats holds positions in the palette or a tileset.
        if self.state_before(index).document().renumbers(step.state.document()) {
            return None;
        }
        if step.transfer().is_some() {
            return self.floating_after(earlier);
        }
        let write = step.change.ops.writes.get(&before.home(transfer.first_source()?));
        transfer.pasted(
            [before, step.state.document()],
            write.filter(|_| step.fate != ReplayOutcome::TakenBack).map(Rc::as_ref),
        )
    }

    /// What the step at an index left floating, if that may no longer be what the session holds.
    pub fn refreshed(&self, index: usize, held: &FloatingPixels) -> Option<FloatingPixels> {
        let step = &self.steps[index];
        // It may have gone on to a copy of its cel, in another frame.
        step.change.ops.writes.contains_key(&step.state.document().home(held.place)).then_some(())?;
        (step.fate != ReplayOutcome::AsMade || held.is_replayed).then_some(())?;
        if step.transfer().is_some() {
            return self.floating_after(index)?.floating.map(Rc::unwrap_or_clone);
        }
        let [before, after] = [self.state_before(index), &step.state].map(State::document);
        let mut clip = held.clip.clone();
        if step.fate == ReplayOutcome::TakenBack {
            clip.cel = Default::default();
        }
        Some(FloatingPixels {
            shaped: held.shaped.clone(),
            ..FloatingPixels::put_down(
                clip,
                all_of(before, held.place, held.cells),
                after,
                held.place,
                held.cells,
            )
        })
    }

    /// What the transfer at an index left floating.
    fn floating_after(&self, index: usize) -> Option<Selection> {
        // Oldest first, so that a thousand nudges are no recursion a thousand deep.
        let continued = |index: &usize| {
            let earlier = self.position(self.steps[*index].transfer()?.continues?)?;
            (earlier < *index && self.steps[earlier].floating.get().is_none()).then_some(earlier)
        };
        let chain: Vec<usize> = std::iter::successors(Some(index), continued).collect();
        for index in chain.into_iter().rev() {
            let step = &self.steps[index];
            step.floating.get_or_init(|| {
                (step.fate == ReplayOutcome::AsMade).then(|| self.run(&step.change, index)?.1)?
            });
        }
        self.steps[index].floating.get()?.clone()
    }
}
