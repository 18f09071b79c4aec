//! The undo and redo stacks and the journal of revisions, under one budget.

use super::tilewise::changed_pixels;
use super::{Actor, Patch};
use crate::document::{Cel, ContentId, Place, TILE_BYTES};
use crate::error;
use crate::error::Result;
use crate::geometry::Mask;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

const MAX_STEPS: usize = 1000;
const MAX_BYTES: usize = 256 << 20;

/// The memory behind all kept patches. Patches share tiles, so each tile counts once.
#[derive(Debug, Default)]
struct Usage {
    tiles: BTreeMap<ContentId, usize>,
    other_bytes: usize,
}

/// A patch that counts against the budget for as long as it lives.
#[derive(Debug)]
pub struct Kept {
    patch: Rc<Patch>,
    tiles: BTreeSet<ContentId>,
    other_bytes: usize,
    usage: Rc<RefCell<Usage>>,
}

impl std::ops::Deref for Kept {
    type Target = Patch;
    fn deref(&self) -> &Patch {
        &self.patch
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        let mut usage = self.usage.borrow_mut();
        usage.other_bytes -= self.other_bytes;
        for id in &self.tiles {
            if *usage.tiles.entry(*id).and_modify(|count| *count -= 1).or_default() == 0 {
                usage.tiles.remove(id);
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    /// The revision that first made it.
    pub id: u64,
    /// The revision that last made, undid or redid it.
    pub revision: u64,
    pub actor: Actor,
    pub what: String,
    /// The step that this one reverted.
    pub reverts: Option<u64>,
    /// What to take back in order to undo it or, on the redo stack, to redo it.
    pub patch: Rc<Kept>,
}

impl Step {
    /// "your fill", "the agent's drawing".
    pub fn owned_name(&self) -> String {
        format!("{} {}", if self.actor == Actor::Person { "your" } else { "the agent's" }, self.what)
    }
}

/// How revision `from` became `revision`.
#[derive(Debug)]
pub struct Entry {
    pub from: u64,
    pub revision: u64,
    pub actor: Actor,
    pub what: String,
    pub patch: Rc<Kept>,
}

pub struct History {
    pub(super) undo: VecDeque<Step>,
    pub(super) redo: VecDeque<Step>,
    pub(super) journal: VecDeque<Entry>,
    /// The id of the latest step that was forgotten.
    forgotten: u64,
    max_steps: usize,
    max_bytes: usize,
    usage: Rc<RefCell<Usage>>,
}

impl Default for History {
    fn default() -> Self {
        Self::limited(MAX_STEPS, MAX_BYTES)
    }
}

impl History {
    pub fn limited(max_steps: usize, max_bytes: usize) -> Self {
        let (undo, redo, journal, usage) = Default::default();
        Self { undo, redo, journal, forgotten: 0, max_steps, max_bytes, usage }
    }

    /// Oldest first.
    pub fn undoable(&self) -> &VecDeque<Step> {
        &self.undo
    }

    /// The next to redo is last.
    pub fn redoable(&self) -> &VecDeque<Step> {
        &self.redo
    }

    pub fn bytes(&self) -> usize {
        let usage = self.usage.borrow();
        usage.tiles.len() * TILE_BYTES + usage.other_bytes
    }

    /// The steps in effect that a later step in effect has reverted.
    pub fn reverted(&self) -> BTreeSet<u64> {
        let mut reverted = BTreeSet::new();
        for step in self.undo.iter().rev() {
            if !reverted.contains(&step.id) {
                reverted.extend(step.reverts);
            }
        }
        reverted
    }

    /// Tells, by its id, whether a step is in effect: neither undone nor reverted.
    pub fn stands(&self) -> impl Fn(u64) -> bool {
        let reverted = self.reverted();
        move |id| !reverted.contains(&id) && self.undo.binary_search_by_key(&id, |step| step.id).is_ok()
    }

    /// Whether a step has left the undo stack at its far end, and so is in effect for good.
    pub fn has_forgotten(&self, id: u64) -> bool {
        id <= self.forgotten
    }

    /// Forgets the oldest steps that could be undone.
    pub(super) fn forget(&mut self, count: usize) {
        self.forgotten = self.undo.drain(..count).map(|step| step.id).fold(self.forgotten, u64::max);
    }

    /// Whether a step that stands can be reverted now. One that changed the structure must be the latest.
    pub fn can_revert(&self, id: u64) -> bool {
        let is_movable =
            |index: usize| self.undo[index].patch.structure.is_none() || index + 1 == self.undo.len();
        self.undo.binary_search_by_key(&id, |step| step.id).is_ok_and(is_movable)
    }

    pub(super) fn keep(&self, patch: &Rc<Patch>) -> Rc<Kept> {
        let (tiles, other_bytes) = patch.weight();
        let mut usage = self.usage.borrow_mut();
        usage.other_bytes += other_bytes;
        for id in &tiles {
            *usage.tiles.entry(*id).or_default() += 1;
        }
        Rc::new(Kept { patch: Rc::clone(patch), tiles, other_bytes, usage: Rc::clone(&self.usage) })
    }

    /// Forgets the oldest things until the budget holds. The latest step always stays.
    pub(super) fn trim(&mut self) {
        self.forget(self.undo.len().saturating_sub(self.max_steps));
        self.journal.drain(..self.journal.len().saturating_sub(self.max_steps));
        while self.bytes() > self.max_bytes {
            let oldest_step = self.undo.front().filter(|_| self.undo.len() > 1).map(|step| step.revision);
            let oldest_entry =
                self.journal.front().filter(|_| self.journal.len() > 1).map(|entry| entry.revision);
            if oldest_step.is_some_and(|step| oldest_entry.is_none_or(|entry| step <= entry)) {
                self.forget(1);
            } else if oldest_entry.is_some() {
                self.journal.pop_front();
            } else if self.redo.len() > 1 {
                self.redo.pop_front();
            } else {
                break;
            }
        }
    }

    /// The entries that are still known after a revision, even if some before them are not.
    pub fn known_after(&self, revision: u64) -> impl DoubleEndedIterator<Item = &Entry> + Clone {
        self.journal.range(self.journal.partition_point(|entry| entry.revision <= revision)..)
    }

    /// Succeeds if the journal holds every entry from `revision` to `current`.
    pub fn reaches(&self, revision: u64, current: u64) -> Result<()> {
        if revision == current
            || self.known_after(revision).next().is_some_and(|entry| entry.from == revision)
        {
            return Ok(());
        }
        Err(if revision > current {
            error!(InvalidInput, "Revision {revision} is in the future; the latest is {current}.")
        } else {
            error!(
                HistoryUnavailable,
                "The journal does not reach revision {revision}. Read in full, then use revision {current}."
            )
        })
    }

    /// A cel as it was at a revision, if it has changed since.
    pub fn cel_at(&self, revision: u64, place: Place) -> Option<Cel> {
        self.known_after(revision)
            .find_map(|entry| entry.patch.change_at(place))
            .map(|change| change.before.clone())
    }

    /// The pixels of a cel that anyone but `actor` has changed since a revision.
    pub fn changed_by_others(&self, revision: u64, actor: Actor, place: Place) -> Mask {
        let entries = self.known_after(revision).filter(|entry| entry.actor != actor);
        changed_pixels(entries.filter_map(|entry| entry.patch.change_at(place)))
    }
}
