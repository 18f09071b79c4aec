//! A document at one point of its log, and which changes that includes.

use super::{Change, ChangeCounts, State};
use crate::document::Document;
pub use pixel_duet_protocol::LogCursor;

/// A position in this device's log, and while the document is shared, how much of the room's that holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LogPosition {
    pub position: u64,
    pub room: Option<LogCursor>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub state: State,
    pub at: LogPosition,
    pub revision: u64,
    pub counts: ChangeCounts,
}

impl Snapshot {
    pub fn of(document: Document, revision: u64) -> Self {
        Self {
            state: State::of(document),
            at: LogPosition::default(),
            revision,
            counts: ChangeCounts::default(),
        }
    }

    /// Counts a change, whose ops the caller applies. `false` if it is not the next of its run.
    pub fn count(&mut self, change: &Change) -> bool {
        let is_next = self.counts.confirm(change.id, change.client_id);
        self.revision = self.revision.saturating_add(is_next.into());
        is_next
    }

    pub fn follow(&mut self, change: &Change) {
        if self.count(change) {
            self.state.apply(&change.ops);
        }
    }
}
