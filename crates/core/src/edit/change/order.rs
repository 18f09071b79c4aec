//! Fractional keys: there is always room for another between two, so a move changes one record.

use serde::{Deserialize, Serialize};

const BASE: u64 = 1 << 32;
/// The most that neighbours are set apart, which leaves room for many more at either end.
const STRIDE: u64 = 1 << 16;

/// The digits of a fraction. The last is not 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Order(Vec<u32>);

impl Order {
    pub fn is_valid(&self) -> bool {
        self.0.last().is_some_and(|digit| *digit != 0)
    }

    /// For the items of a list that was made in one go, and numbered from 0 to 65,535.
    pub fn numbered(number: u64) -> Self {
        Self(vec![(BASE / 2 + (number << 8)) as u32])
    }

    /// Rising keys after `low` and before `high`, which must be in order.
    fn between(low: Option<&Order>, mut high: Option<&Order>, count: usize) -> Vec<Order> {
        let mut digits = Vec::new();
        let count = count as u64;
        loop {
            let digit = |order: &Order| order.0.get(digits.len()).copied().map_or(0, u64::from);
            let (from, to) = (low.map_or(0, digit), high.map_or(BASE, digit));
            if to > from + count {
                let step = ((to - from) / (count + 1)).min(STRIDE);
                // Halving what is left would make the keys of a list that only grows a digit longer every 31 items.
                let is_appended = from > 0 && high.is_none();
                let first = from + if is_appended { step } else { (to - from - step * (count - 1)) / 2 };
                let key = |index: u64| Order([&digits[..], &[(first + index * step) as u32]].concat());
                return (0..count).map(key).collect();
            }
            // Once a digit is lower than the one in `high`, any digits may follow.
            high = high.filter(|_| from == to);
            digits.push(from as u32);
        }
    }

    /// Rising keys for a list whose items had these, with as many as possible left as they were.
    pub fn arrange(old: &[Option<&Order>]) -> Vec<Order> {
        let mut keys: Vec<Order> = Vec::with_capacity(old.len());
        for index in longest_rising(old).into_iter().chain([old.len()]) {
            let kept = old.get(index).copied().flatten();
            if index > keys.len() {
                keys.extend(Self::between(keys.last(), kept, index - keys.len()));
            }
            keys.extend(kept.cloned());
        }
        keys
    }
}

/// The positions of a longest strictly rising subsequence.
fn longest_rising(keys: &[Option<&Order>]) -> Vec<usize> {
    let mut ends = Vec::<usize>::new();
    let mut previous = vec![None; keys.len()];
    for (index, key) in keys.iter().enumerate().filter(|(_, key)| key.is_some()) {
        let length = ends.partition_point(|end| keys[*end] < *key);
        previous[index] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let mut rising: Vec<usize> =
        std::iter::successors(ends.last().copied(), |index| previous[*index]).collect();
    rising.reverse();
    rising
}
