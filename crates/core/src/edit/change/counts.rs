//! Says which changes a log holds, in little room.
//!
//! A *run* is one client's time in one document, and numbers its changes from 1. So one number for each run is
//! enough.

use super::ChangeId;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

/// A client's runs follow one another, so nothing more comes of one that this many have followed. It is far more than
/// can be on their way at once.
const RUNS_PER_CLIENT_ID: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChangeCounts {
    /// For each run that is not retired, how many of its changes are in.
    pub runs: Rc<BTreeMap<u64, u64>>,
    pub clients: Rc<BTreeMap<u64, SeatRuns>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SeatRuns {
    /// How many of its runs are no longer counted.
    pub retired: u64,
    /// Those that followed, oldest first.
    pub recent: VecDeque<u64>,
}

impl ChangeCounts {
    fn of(&self, run: u64) -> u64 {
        self.runs.get(&run).copied().unwrap_or(0)
    }

    pub fn holds(&self, ChangeId(run, number): ChangeId) -> bool {
        number <= self.of(run)
    }

    /// The runs that `earlier` still counts, and that have been retired here.
    pub fn retired_since(&self, earlier: &ChangeCounts) -> BTreeSet<u64> {
        let of_client_id = |(client_id, old): (&u64, &SeatRuns)| {
            let count = self.clients.get(client_id).map_or(0, |new| new.retired.saturating_sub(old.retired));
            old.recent.iter().copied().take(count.try_into().unwrap_or(usize::MAX)).collect::<Vec<_>>()
        };
        earlier.clients.iter().flat_map(of_client_id).filter(|run| !self.runs.contains_key(run)).collect()
    }

    pub fn holds_all(&self, others: &ChangeCounts) -> bool {
        let retired = self.retired_since(others);
        others.runs.iter().all(|(run, number)| retired.contains(run) || self.holds(ChangeId(*run, *number)))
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
            Rc::make_mut(&mut self.runs).insert(id.0, id.1);
        }
        is_next
    }

    /// Likewise for a change that has its place in the log, where every replica retires the same runs.
    pub fn confirm(&mut self, id: ChangeId, client_id: u64) -> bool {
        let is_next = self.admit(id);
        if is_next && id.1 == 1 {
            let runs = Rc::make_mut(&mut self.clients).entry(client_id).or_default();
            runs.recent.push_back(id.0);
            if runs.recent.len() > RUNS_PER_CLIENT_ID
                && let Some(oldest) = runs.recent.pop_front()
            {
                runs.retired = runs.retired.saturating_add(1);
                Rc::make_mut(&mut self.runs).remove(&oldest);
            }
        }
        is_next
    }
}
