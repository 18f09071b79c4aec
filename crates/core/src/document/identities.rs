//! What tells swatches and tiles apart while their positions change.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::sync::Arc;

/// The lasting id of each swatch or tile of a list. One that has none yet, or lies past the end, is new.
///
/// Like the records of a file, two lists that look alike are equal whatever their ids.
#[derive(Clone, Debug, Default)]
pub struct IdList(Arc<Vec<Option<u64>>>);

impl PartialEq for IdList {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl FromIterator<Option<u64>> for IdList {
    fn from_iter<T: IntoIterator<Item = Option<u64>>>(ids: T) -> Self {
        Self(Arc::new(ids.into_iter().collect()))
    }
}

impl IdList {
    pub fn get(&self, position: usize) -> Option<u64> {
        self.0.get(position).copied().flatten()
    }

    pub fn starts_with(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }

    /// For a list whose items were at these positions.
    pub fn rearranged(&self, positions: impl IntoIterator<Item = Option<usize>>) -> Self {
        positions.into_iter().map(|position| self.get(position?)).collect()
    }

    /// For a list that came from elsewhere. An item is the old one that looks the same, or else the one that it replaces.
    pub fn matched<Look: Eq + Hash>(&self, old: &[Look], new: &[Look]) -> Self {
        let is_unchanged = |position: usize| old.get(position) == new.get(position);
        let mut spare: HashMap<&Look, VecDeque<usize>> = HashMap::new();
        for (position, look) in old.iter().enumerate().filter(|(position, _)| !is_unchanged(*position)) {
            spare.entry(look).or_default().push_back(position);
        }
        let alike = |(position, look): (usize, &Look)| match is_unchanged(position) {
            true => Some(position),
            false => spare.get_mut(look)?.pop_front(),
        };
        let found: Vec<Option<usize>> = new.iter().enumerate().map(alike).collect();
        let is_spare = |position: &usize| {
            old.get(*position)
                .and_then(|look| spare.get(look))
                .is_some_and(|left| left.binary_search(position).is_ok())
        };
        self.rearranged(
            found.into_iter().zip(0..).map(|(found, position)| found.or(Some(position).filter(is_spare))),
        )
    }
}
