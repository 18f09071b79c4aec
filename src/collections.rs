//! Ways to collect, sort and cache that add little to the page.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use xxhash_rust::xxh3::xxh3_128;

pub trait Gather: Iterator + Sized {
    /// Like `collect`, which for a B-tree sorts first and so adds 4 KB to the page for each item type.
    fn gather<Collection: Default + Extend<Self::Item>>(self) -> Collection {
        let mut collection = Collection::default();
        collection.extend(self);
        collection
    }

    /// A heap sort. The standard one is faster, but adds 3 KB for each item type.
    fn sorted(self) -> Vec<Self::Item>
    where
        Self::Item: Ord,
    {
        std::collections::BinaryHeap::from(Vec::from_iter(self)).into_sorted_vec()
    }
}

impl<Items: Iterator> Gather for Items {}

/// Results by the 128-bit hash of what they were made from. All caches share one map type, since each
/// further one adds 3 KB to the page.
pub struct Cache<Value> {
    positions: BTreeMap<u128, usize>,
    values: Vec<Value>,
}

impl<Value> Default for Cache<Value> {
    fn default() -> Self {
        Self { positions: BTreeMap::new(), values: Vec::new() }
    }
}

impl<Value> Cache<Value> {
    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub fn get_or(&mut self, key: impl Hash, make: impl FnOnce() -> Value) -> &Value {
        let mut bytes = KeyBytes(Vec::new());
        key.hash(&mut bytes);
        let position = *self.positions.entry(xxh3_128(&bytes.0)).or_insert(self.values.len());
        if position == self.values.len() {
            self.values.push(make());
        }
        &self.values[position]
    }
}

struct KeyBytes(Vec<u8>);

impl Hasher for KeyBytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_128(&self.0) as u64
    }
}
