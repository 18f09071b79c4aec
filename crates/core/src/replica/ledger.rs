//! Which entries of a device's log count, and which of those still wait for their place in a room's order.
//! It reads no pixel.

use super::encoding::{Encoded, LogEntry};
use crate::edit::change::{ChangeCounts, LogPosition};
use std::collections::VecDeque;

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub at: LogPosition,
    pub confirmed: ChangeCounts,
    /// The confirmed changes and the waiting ones.
    pub saved: ChangeCounts,
    pub waiting: VecDeque<Encoded>,
}

impl Ledger {
    pub fn new(at: LogPosition, confirmed: ChangeCounts, waiting: Vec<Encoded>) -> Self {
        let mut saved = confirmed.clone();
        let waiting = waiting.into_iter().filter(|change| saved.admit(change.id)).collect();
        Self { at, confirmed, saved, waiting }
    }

    /// The change that an entry would bring, if this device does not have it yet.
    pub fn news<'a>(&self, entry: &'a LogEntry) -> Option<&'a Encoded> {
        let change = match entry {
            LogEntry::Made(change) => Some(change),
            LogEntry::Moved { from, change, .. } => change.as_ref().filter(|_| *from == self.at.room),
        };
        change.filter(|change| self.saved.expects(change.id))
    }

    /// Returns the changes that it confirms, with where, or that now wait.
    pub fn take(&mut self, position: u64, entry: LogEntry) -> Vec<(Encoded, Option<LogPosition>)> {
        self.at.position = position;
        let mut ordered = match entry {
            LogEntry::Made(change) if self.at.room.is_none() => vec![change],
            LogEntry::Made(change) if self.saved.admit(change.id) => {
                self.waiting.push_back(change.clone());
                return vec![(change, None)];
            }
            LogEntry::Moved { from, to, change } if from == self.at.room => {
                self.at.room = to;
                Vec::from_iter(change)
            }
            _ => return Vec::new(),
        };
        if self.at.room.is_none() {
            ordered.extend(self.waiting.drain(..));
        }
        ordered.retain(|change| self.confirmed.confirm(change.id, change.client_id));
        for change in &ordered {
            if !self.saved.admit(change.id) {
                self.waiting.retain(|waiting| waiting.id != change.id);
            }
        }
        ordered.into_iter().map(|change| (change, Some(self.at))).collect()
    }
}
