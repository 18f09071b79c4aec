//! Undo, redo, revert and bringing back, which are one operation.
//!
//! Some steps get another status, history is replayed with that, and whatever comes out differently is written as a
//! new change.

use super::change::{
    ChangeId, Ops, Overwrite, RecordFields, RecordId, RecordOp, SHARING_CLIENT_ID, State, StepStatus,
};
use super::replay::{Replay, ReplayOutcome};
use super::{History, Step};
use crate::document::{Document, Place};
use crate::error;
use crate::error::{Error, Result, capitalised};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// A history, as it would be with some steps standing otherwise.
pub struct HypotheticalHistory<'a> {
    history: &'a History,
    pub marks: BTreeMap<ChangeId, StepStatus>,
    replay: Replay,
}

impl<'a> HypotheticalHistory<'a> {
    pub fn of(history: &'a History) -> Self {
        Self { history, marks: BTreeMap::new(), replay: history.replay.clone() }
    }

    fn status(&self, step: &Step) -> StepStatus {
        self.marks.get(&step.change.id).cloned().unwrap_or_else(|| step.status())
    }

    fn suppose(&mut self, marks: Vec<(ChangeId, StepStatus)>) {
        let first = marks.iter().filter_map(|(id, _)| self.replay.position(*id)).min();
        self.marks.extend(marks);
        self.replay.steps.truncate(first.unwrap_or(usize::MAX));
        for step in self.history.changes().range(self.replay.steps.len()..) {
            self.replay.push(step, &self.status(step), None);
        }
    }

    /// Gives a step another standing. Taking back a revert brings back what it took.
    pub fn flip(&mut self, step: &Step, stands: bool) -> Result<()> {
        let theirs = step.change.marks.iter().map(|(id, status)| (*id, status.stands == stands));
        let known = |(id, stands)| Some((self.history.step(id)?, stands));
        let mut flips: Vec<_> =
            [(step.change.id, stands)].into_iter().chain(theirs).filter_map(known).collect();
        flips.retain(|(step, _)| step.change.client_id != SHARING_CLIENT_ID);
        let before = self.replay.clone();
        self.suppose(flips.iter().map(|(step, stands)| (step.change.id, StepStatus::of(*stands))).collect());
        let obstacle = flips.iter().find_map(|(flipped, _)| self.resting_on(flipped));
        if let Some(later) = obstacle.or_else(|| self.newly_stale(&before)) {
            return Err(refusal(step, stands, later));
        }
        let with_exceptions = |(step, stands): &(&Rc<Step>, bool)| {
            let except = self.needed_by_later_work(step, before.state(), self.replay.state());
            (!except.is_empty()).then_some((step.change.id, StepStatus { stands: *stands, except }))
        };
        self.suppose(flips.iter().filter_map(with_exceptions).collect());
        self.unerase();
        Ok(())
    }

    /// The ops that bring the real state into line. They leave alone whatever the marks do not bear on, even if the
    /// replay has it otherwise.
    pub fn ops(&self, real: &State) -> Ops {
        let old = self.history.replay.state();
        let mut wanted = self.replay.state().clone();
        if !old.is_same(real) {
            let difference = old.ops_reaching(&wanted, Overwrite::Always);
            wanted = real.clone();
            wanted.apply(&difference);
        }
        let mut ops = real.ops_reaching(&wanted, Overwrite::IfUnchanged);
        ops.records.extend(self.comings_and_goings(real));
        ops
    }

    /// For the layers and frames of the marked steps. A replay cannot say which of those are there: it holds a document
    /// to its limits at every step, where only the end counts.
    fn comings_and_goings(&self, real: &State) -> Vec<RecordOp> {
        let removes = |op: &RecordOp| match op {
            RecordOp::Create(record) => Some(record.removed),
            RecordOp::Set(_, fields) => fields.get("removed")?.as_bool(),
            RecordOp::Forget(_) => None,
        };
        let marked =
            self.marks.keys().filter_map(|id| self.history.step(*id)).filter(|step| step.has_own_ops());
        let ops = marked.flat_map(|step| &step.change.ops.records).filter(|op| removes(op).is_some());
        let ids = ops.map(RecordOp::id).filter(|id| id.is_layer_or_frame() && real.record(*id).is_some());
        let mut removed: BTreeMap<RecordId, bool> =
            ids.map(|id| (id, !self.replay.baseline.has(id))).collect();
        let is_needed = !removed.is_empty();
        for step in self.history.changes().iter().take_while(|_| is_needed).filter(|step| step.has_own_ops())
        {
            let status = self.status(step);
            for op in step.change.ops.records.iter().filter(|op| status.holds_for(op.id())) {
                if let Some((is_removed, wanted)) = removed.get_mut(&op.id()).zip(removes(op)) {
                    *is_removed = wanted;
                }
            }
        }
        let op = |(id, removed): (RecordId, bool)| {
            RecordOp::Set(id, RecordFields::from_iter([("removed".into(), removed.into())]))
        };
        removed.into_iter().filter(|(id, removed)| real.has(*id) == *removed).map(op).collect()
    }

    /// The steps after this one that stand, latest first.
    fn later(&self, step: &Step) -> impl Iterator<Item = &'a Rc<Step>> {
        let later = self.history.changes().iter().rev().take_while(|other| other.change.id != step.change.id);
        later.filter(|other| {
            other.has_own_ops() && other.change.client_id != SHARING_CLIENT_ID && self.status(other).stands
        })
    }

    /// The first later step that would end up in the wrong place, or out of sight.
    fn resting_on(&self, step: &Step) -> Option<&'a Rc<Step>> {
        let own = &step.change.ops;
        let method = &step.change.ops.recipe.as_ref()?.method;
        self.later(step).filter(|later| method.underlies(own, &later.change.ops, !later.is_plain())).last()
    }

    /// The first step that took pixels which are now otherwise, and cannot be made again with those.
    fn newly_stale(&self, before: &Replay) -> Option<&'a Rc<Step>> {
        let mut pairs = before.steps.iter().zip(&self.replay.steps);
        let (_, stale) =
            pairs.find(|(old, new)| matches!(new.fate, ReplayOutcome::Stale(_)) && new.fate != old.fate)?;
        self.history.step(stale.change.id)
    }

    /// Sharing erases the cels and records that are out of sight. This takes that back for those that are in sight again.
    fn unerase(&mut self) {
        let after = self.replay.state();
        let homes = std::cell::LazyCell::new(|| after.document().homes());
        let is_in_sight = |id: RecordId| match id {
            RecordId::Cel(place) => homes.holds(place) || homes.has_place(place),
            id => after.has(id),
        };
        let unerased = |step: &Rc<Step>| {
            let Ops { records, writes, .. } = &step.change.ops;
            let status = self.status(step);
            let erased = || writes.keys().copied().map(RecordId::Cel).chain(records.iter().map(RecordOp::id));
            erased().any(|id| status.holds_for(id) && is_in_sight(id)).then(|| {
                let except = erased().filter(|id| !status.holds_for(*id) || is_in_sight(*id)).collect();
                (step.change.id, StepStatus { stands: true, except })
            })
        };
        let erasures = self.history.plain_steps().filter(|step| step.change.client_id == SHARING_CLIENT_ID);
        let marks = erasures.filter_map(unerased).collect();
        drop(homes);
        self.suppose(marks);
    }

    /// The step's records without which later painting would go out of sight.
    fn needed_by_later_work(&self, step: &Step, before: &State, after: &State) -> Vec<RecordId> {
        if !step.is_plain() || step.change.ops.records.is_empty() {
            return Vec::new();
        }
        let own: BTreeSet<RecordId> = step.change.ops.records.iter().map(RecordOp::id).collect();
        let (old, new) = (before.document(), after.document());
        let (old_homes, new_homes) = (old.homes(), new.homes());
        let later = || self.later(step).filter(|later| later.is_plain()).map(|later| &later.change.ops);
        let tiles = later().flat_map(|ops| &ops.legend).flat_map(|legend| legend.tiles());
        let mut needed: BTreeSet<RecordId> =
            tiles.filter(|tile| before.has(*tile) && !after.has(*tile)).collect();
        for (home, write) in later().flat_map(|ops| &ops.writes) {
            if old.held(*home).is_empty() {
                continue;
            }
            let tileset = old.layer(home.layer).ok().and_then(|layer| layer.tileset());
            let is_sheet = home.as_sheet().is_some();
            let loses_tiles = tileset.is_some_and(|tileset| new.tileset(tileset).is_err());
            if new_homes.holds(*home) && new.bounds.encloses(old.bounds) && !loses_tiles {
                continue;
            }
            let Some(painted) = write.painted_bounds() else { continue };
            if !is_sheet && tileset.is_none() {
                let Some(seen) = painted.intersect(old.bounds) else { continue };
                needed.extend((!new.bounds.encloses(seen)).then_some(RecordId::Document));
            }
            let places = if new_homes.holds(*home) { Vec::new() } else { old_homes.places(*home) };
            let tileset = home.as_sheet().or(tileset).map(RecordId::Tileset);
            let supports =
                places.iter().flat_map(|place| [RecordId::Layer(place.layer), RecordId::Frame(place.frame)]);
            needed.extend(
                supports.chain(tileset).chain([RecordId::Link(home.frame)]).filter(|id| !after.has(*id)),
            );
            needed
                .extend(places.into_iter().filter(|place| is_relinked(old, new, *place)).map(RecordId::Cel));
        }
        needed.intersection(&own).copied().collect()
    }
}

fn is_relinked(old: &Document, new: &Document, place: Place) -> bool {
    old.home(place) != new.home(place)
}

fn refusal(step: &Step, stands: bool, obstacle: &Step) -> Error {
    let verb = if stands { "brought back" } else { "taken back" };
    if step.change.id == obstacle.change.id {
        let cause = "the art that it moved is no longer there";
        return error!(Blocked, "That {} cannot be {verb}, since {cause}.", step.change.what)
            .telling_person(format!("{} cannot be {verb}, since {cause}.", capitalised(&step.owned_name())));
    }
    let [what, later] = [step, obstacle].map(|step| error::quoted(&step.change.what));
    error!(
        Blocked,
        "{what} cannot be {verb}: revision {} ({later}) came later and rests on the picture as it is. Revert that first.",
        obstacle.id
    )
    .telling_person(format!(
        "{} cannot be {verb}, since {} came later and rests on the picture as it is.",
        capitalised(&step.owned_name()),
        obstacle.owned_name()
    ))
}
