//! A document at one point of its log, and which changes that includes.

use super::{Change, ChangeId, State};
use crate::document::Document;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A point in a room's log. The tag is random, and tells apart two logs after a relay has gone back to a backup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoomMark {
    pub position: u64,
    pub tag: u64,
}

/// A position in this device's log, and while the document is shared, how much of the room's that holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    pub position: u64,
    pub room: Option<RoomMark>,
}

/// For each run, how many of its changes are in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counts(pub Rc<BTreeMap<u64, u64>>);

impl Counts {
    fn of(&self, run: u64) -> u64 {
        self.0.get(&run).copied().unwrap_or(0)
    }

    pub fn holds(&self, ChangeId(run, number): ChangeId) -> bool {
        number <= self.of(run)
    }

    pub fn holds_all(&self, others: &Counts) -> bool {
        others.0.iter().all(|(run, number)| self.holds(ChangeId(*run, *number)))
    }

    /// A change counts only as the next of its run. So one that is sent twice is harmless, and so is one that
    /// reached the log when the one before it was refused: its author sends both again.
    pub fn expects(&self, ChangeId(run, number): ChangeId) -> bool {
        number.checked_sub(1) == Some(self.of(run))
    }

    /// Whether it was the next of its run, and so has been counted.
    pub fn admit(&mut self, id: ChangeId) -> bool {
        let is_next = self.expects(id);
        if is_next {
            Rc::make_mut(&mut self.0).insert(id.0, id.1);
        }
        is_next
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub state: State,
    pub at: Progress,
    pub revision: u64,
    pub counts: Counts,
}

impl Snapshot {
    pub fn of(document: Document, revision: u64) -> Self {
        Self { state: State::of(document), at: Progress::default(), revision, counts: Counts::default() }
    }

    /// Counts a change, whose ops the caller applies. `false` if it is not the next of its run.
    pub fn count(&mut self, id: ChangeId) -> bool {
        let is_next = self.counts.admit(id);
        self.revision = self.revision.saturating_add(is_next.into());
        is_next
    }

    pub fn follow(&mut self, change: &Change) {
        if self.count(change.id) {
            self.state.apply(&change.ops);
        }
    }
}
