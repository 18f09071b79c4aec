//! What each of a replica's revisions changed, in the order in which it saw them.

use super::budget::MemoryUse;
use super::patch::{Comparison, Redrawn};
use super::{Actor, Patch};
use crate::document::coverage_mask::{NONE, differing_bits};
use crate::document::{Cel, Place, tile_rect};
use crate::error;
use crate::error::Result;
use crate::geometry::{Mask, Span, point};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;

/// How revision `from` became `revision`.
#[derive(Debug)]
pub struct JournalEntry {
    pub from: u64,
    pub revision: u64,
    /// For conflicts, any other replica counts as the person.
    pub actor: Actor,
    /// Who really made it. Changes that arrive together under this replica's own make one entry, which has them all.
    pub by: Vec<String>,
    pub what: String,
    pub patch: Rc<Patch>,
    pub(super) weight: MemoryUse,
}

#[derive(Default)]
pub struct Journal(pub(super) VecDeque<JournalEntry>);

impl Journal {
    /// The entries that are still known after a revision, even if some before them are not.
    pub fn known_after(&self, revision: u64) -> impl DoubleEndedIterator<Item = &JournalEntry> + Clone {
        self.0.range(self.0.partition_point(|entry| entry.revision <= revision)..)
    }

    /// Succeeds if it holds every entry from `revision` to `current`.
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
            .map(|change| change.before.rendered())
    }

    /// The pixels of a cel that anyone but `actor` has changed since a revision.
    pub fn changed_by_others(&self, revision: u64, actor: Actor, place: Place) -> Mask {
        let entries = self.known_after(revision).filter(|entry| entry.actor != actor);
        changed_pixels(entries.filter_map(|entry| entry.patch.change_at(place)))
    }
}

/// The pixels that any of these changes touched.
pub fn changed_pixels<'a>(changes: impl IntoIterator<Item = &'a Redrawn>) -> Mask {
    let mut changes = changes.into_iter().peekable();
    if changes.peek().is_none() {
        return Mask::default();
    }
    let mut of_pairs = Comparison(HashMap::new());
    let mut of_keys = BTreeMap::new();
    for change in changes {
        for key in change.before.differing_keys(&change.after) {
            for (all, word) in
                of_keys.entry(key).or_insert(NONE).iter_mut().zip(of_pairs.of(change, key, differing_bits))
            {
                *all |= word;
            }
        }
    }
    let mut spans = Vec::new();
    for (key, bits) in of_keys {
        for (word, y) in bits.into_iter().zip(0..) {
            Span::push_bits(&mut spans, tile_rect(key).origin() + point(0, y), word);
        }
    }
    spans.into()
}
