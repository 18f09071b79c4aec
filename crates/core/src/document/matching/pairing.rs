//! Pairing the items of an old list with those of a new one, by one rule after another.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

pub struct Pairing<'a, T> {
    old: &'a [T],
    new: &'a [T],
    /// For each new item, the position of its old one.
    pub matched: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a, T> Pairing<'a, T> {
    pub fn of(old: &'a [T], new: &'a [T]) -> Self {
        Self { old, new, matched: vec![None; new.len()], is_taken: vec![false; old.len()] }
    }

    pub fn free_old(&self) -> Vec<usize> {
        (0..self.old.len()).filter(|index| !self.is_taken[*index]).collect()
    }

    pub fn free_new(&self) -> Vec<usize> {
        (0..self.new.len()).filter(|index| self.matched[*index].is_none()).collect()
    }

    /// Does nothing if either has its partner already.
    pub fn join(&mut self, old: usize, new: usize) -> bool {
        let is_free = !self.is_taken[old] && self.matched[new].is_none();
        if is_free {
            (self.matched[new], self.is_taken[old]) = (Some(old), true);
        }
        is_free
    }

    /// Pairs the free items whose keys are equal, in their order.
    pub fn by<Key: Eq + Hash>(mut self, of_old: impl Fn(&T) -> Key, of_new: impl Fn(&T) -> Key) -> Self {
        let mut waiting: HashMap<Key, VecDeque<usize>> = HashMap::new();
        for index in self.free_old() {
            waiting.entry(of_old(&self.old[index])).or_default().push_back(index);
        }
        for new in self.free_new() {
            if let Some(old) = waiting.get_mut(&of_new(&self.new[new])).and_then(VecDeque::pop_front) {
                self.join(old, new);
            }
        }
        self
    }

    pub fn by_same<Key: Eq + Hash>(self, key: impl Fn(&T) -> Key) -> Self {
        self.by(&key, &key)
    }

    /// Each is the old item and the new one.
    pub fn pairs(&self) -> impl Iterator<Item = [&'a T; 2]> {
        self.matched.iter().zip(self.new).filter_map(|(old, new)| Some([&self.old[(*old)?], new]))
    }
}

/// For each swatch or tile of a new list, its old position: that of the one which looks the same, or else which it replaces.
pub fn match_lists<Look: Copy + Eq + Hash>(old: &[Look], new: &[Look]) -> Vec<Option<usize>> {
    let [old, new] = [old, new].map(|list| Vec::from_iter(list.iter().copied().enumerate()));
    let pairing = Pairing::of(&old, &new).by_same(|item| *item).by_same(|(_, look)| *look);
    pairing.by_same(|(position, _)| *position).matched
}

/// Whether each item is among the most that are still in their old order: the longest increasing subsequence of the old
/// positions. The other items that have one have moved.
pub fn in_order(old_positions: &[Option<usize>]) -> Vec<bool> {
    // `ends[length]` is the item that ends the best subsequence of one more than that length.
    let (mut ends, mut before): (Vec<usize>, _) = (Vec::new(), vec![None; old_positions.len()]);
    for (index, position) in old_positions.iter().enumerate().filter(|(_, position)| position.is_some()) {
        let length = ends.partition_point(|end| old_positions[*end] < *position);
        before[index] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let mut stays = vec![false; old_positions.len()];
    std::iter::successors(ends.last().copied(), |index| before[*index]).for_each(|index| stays[index] = true);
    stays
}
