//! What tells swatches and tiles apart while their positions change.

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
}
