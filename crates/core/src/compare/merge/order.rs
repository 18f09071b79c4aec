//! Merges the order of a list, such as the frames, in which each side may have added, removed and moved items.

use crate::document::matching::in_order;
use std::collections::{BTreeMap, BTreeSet};

/// What one side has added or moved, by the item that it put each after. `None` is the start of the list.
type Insertions<Id> = BTreeMap<Option<Id>, Vec<Id>>;

/// Returns every item of the three lists, and those that both sides moved to different places. These are where we put them.
///
/// Where both put items after the same one, `rank` says whose come first, so that it does not matter which side is ours.
pub fn merge_order<Id: Copy + Ord, Rank: Ord>(
    lists: [&[Id]; 3],
    rank: impl Fn(Option<Id>, Id) -> Rank,
) -> (Vec<Id>, Vec<Id>) {
    let [base, ours, theirs] = lists;
    let positions = BTreeMap::from_iter(base.iter().zip(0..));
    let placed = [ours, theirs].map(|list| {
        let stays = in_order(&Vec::from_iter(list.iter().map(|id| positions.get(id).copied())));
        BTreeSet::from_iter(list.iter().zip(stays).filter(|(_, stays)| !stays).map(|(id, _)| *id))
    });
    let is_fixed = |id: &Id| placed.iter().all(|placed| !placed.contains(id));
    let [ours, mut theirs] = [(ours, &placed[0]), (theirs, &placed[1])].map(|(list, placed)| {
        let (mut insertions, mut anchor) = (Insertions::new(), None);
        for id in list {
            if is_fixed(id) {
                anchor = Some(*id);
            } else if placed.contains(id) {
                insertions.entry(anchor).or_default().push(*id);
            }
        }
        insertions
    });
    let mut disputed = Vec::new();
    for (anchor, run) in &mut theirs {
        let is_elsewhere =
            |id: &mut Id| placed[0].contains(id) && !ours.get(anchor).is_some_and(|own| own.contains(id));
        disputed.extend(run.extract_if(.., is_elsewhere));
    }
    let mut merged = Vec::new();
    for anchor in [None].into_iter().chain(base.iter().filter(|id| is_fixed(id)).copied().map(Some)) {
        merged.extend(anchor);
        let runs = [&ours, &theirs].map(|insertions| insertions.get(&anchor).map_or(&[][..], Vec::as_slice));
        merged.extend(interleave(runs, |id| rank(anchor, id)));
    }
    (merged, disputed)
}

/// Joins two runs at the items that they share, and keeps together what one side has between two of those.
fn interleave<Id: Copy + Ord, Rank: Ord>(
    [mut ours, mut theirs]: [&[Id]; 2],
    rank: impl Fn(Id) -> Rank,
) -> Vec<Id> {
    let mut joined = Vec::new();
    loop {
        let shared = ours
            .iter()
            .enumerate()
            .find_map(|(own, id)| Some((own, theirs.iter().position(|other| other == id)?)));
        let (own, other) = shared.unwrap_or((ours.len(), theirs.len()));
        let mut parts = [&ours[..own], &theirs[..other]];
        parts.sort_by_key(|part| Vec::from_iter(part.iter().map(|id| rank(*id))));
        joined.extend(parts.concat());
        if shared.is_none() {
            let mut seen = BTreeSet::new();
            joined.retain(|id| seen.insert(*id));
            return joined;
        }
        joined.push(ours[own]);
        (ours, theirs) = (&ours[own + 1..], &theirs[other + 1..]);
    }
}

/// Whether a record stays, by whether the base, ours and theirs have it. One that a side removed stays only if `is_needed`.
pub fn stays(has: [bool; 3], is_needed: impl FnOnce() -> bool) -> bool {
    match has {
        [_, true, true] | [false, _, _] => true,
        [true, false, false] => false,
        _ => is_needed(),
    }
}

/// The position that each id gets. Those that are not in `order` come after it.
pub fn positions_in(order: &[usize], id_count: usize) -> Vec<usize> {
    let (known, mut spare) = (BTreeMap::from_iter(order.iter().zip(0..)), order.len()..);
    (0..id_count).map(|id| known.get(&id).copied().or_else(|| spare.next()).unwrap_or_default()).collect()
}
