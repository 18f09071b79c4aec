//! Which frame is which: first those that are plainly the same art wherever they are, then the rest by their order.

use super::pairing::{Pairing, in_order};
use crate::color::Color;
use crate::document::{Cel, Document, Frame, FrameId, LayerId, Place};
use crate::geometry::{Rect, point};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

/// Frames that are no further apart than this, of at most 1, are versions of one drawing.
const NEAR: f64 = 0.5;
/// The cost of leaving a frame without a partner. Two cost more than any pair, so a frame that was drawn anew is still itself.
const GAP: f64 = 0.6;
/// About how many pixels are compared in all, for pairs of frames that are not equal.
const COMPARISONS: usize = 1 << 24;

struct FrameArt<'a> {
    id: FrameId,
    /// One for each layer that both sprites have.
    cels: Vec<Cel>,
    /// Equal art has the same number, in both sprites.
    art: usize,
    duration: u16,
    tags: Vec<&'a str>,
}

impl FrameArt<'_> {
    fn is_blank(&self) -> bool {
        self.cels.iter().all(Cel::is_empty)
    }
}

/// Compares frames at a grid of pixels on each layer.
struct Sampler {
    /// For each layer, its area and the distance between samples.
    grids: Vec<Option<(Rect, usize)>>,
    samples: RefCell<HashMap<usize, Vec<Color>>>,
    distances: RefCell<HashMap<[usize; 2], f64>>,
}

impl Sampler {
    fn for_frames(old: &[&FrameArt], new: &[&FrameArt]) -> Self {
        let distinct =
            |frames: &[&FrameArt]| HashSet::<usize>::from_iter(frames.iter().map(|frame| frame.art)).len();
        let layers = old.first().map_or(0, |frame| frame.cels.len());
        let per_layer = (COMPARISONS / (distinct(old) * distinct(new) * layers).max(1)).clamp(16, 1 << 14);
        let grid = |layer: usize| {
            let area = Rect::around(old.iter().chain(new).filter_map(|frame| frame.cels[layer].bounds()))?;
            Some((area, (area.area() as usize / per_layer).isqrt() + 1))
        };
        Self {
            grids: (0..layers).map(grid).collect(),
            samples: RefCell::default(),
            distances: RefCell::default(),
        }
    }

    fn sample(&self, frame: &FrameArt) -> Vec<Color> {
        let mut samples = Vec::new();
        for (cel, (area, step)) in
            frame.cels.iter().zip(&self.grids).filter_map(|(cel, grid)| Some((cel, (*grid)?)))
        {
            if step == 1 {
                samples.extend(cel.image(area).pixels);
                continue;
            }
            let rows = area.rows().step_by(step);
            samples
                .extend(rows.flat_map(|y| area.columns().step_by(step).map(move |x| cel.pixel(point(x, y)))));
        }
        samples
    }

    /// From 0 for equal art to 1. A pixel of another colour counts half as much as one that only one frame has.
    fn distance(&self, old: &FrameArt, new: &FrameArt) -> f64 {
        if old.art == new.art {
            return 0.0;
        }
        *self.distances.borrow_mut().entry([old.art, new.art]).or_insert_with(|| {
            let mut samples = self.samples.borrow_mut();
            for frame in [old, new] {
                samples.entry(frame.art).or_insert_with(|| self.sample(frame));
            }
            let (mut cost, mut painted) = (0, 0);
            for (old, new) in samples[&old.art].iter().zip(&samples[&new.art]) {
                cost += u32::from(old != new) + u32::from(old.is_empty() != new.is_empty());
                painted += u32::from(!old.is_empty() || !new.is_empty());
            }
            // They do differ, even if no sample shows it.
            (f64::from(cost) / f64::from(2 * painted.max(1))).max(1e-6)
        })
    }
}

/// Both documents are in the old one's terms. Each pair, of layers and of frames, is the old id and the new.
pub fn match_frames(
    documents: [&Document; 2],
    layers: &[[LayerId; 2]],
    doubtful: &mut Vec<FrameId>,
) -> Vec<[FrameId; 2]> {
    let mut numbers = HashMap::new();
    let [old, new] = [0, 1].map(|side| {
        let document = documents[side];
        let describe = |(index, frame): (usize, &Frame)| {
            let cels = Vec::from_iter(
                layers.iter().map(|pair| document.cel(Place { frame: frame.id, layer: pair[side] })),
            );
            let next = numbers.len();
            let art = *numbers.entry(Vec::from_iter(cels.iter().map(Cel::id))).or_insert(next);
            let tags = document
                .tags
                .iter()
                .filter(|tag| tag.frames().contains(&index))
                .map(|tag| tag.name.as_str())
                .collect();
            FrameArt { id: frame.id, cels, art, duration: frame.duration, tags }
        };
        Vec::from_iter(document.frames.iter().enumerate().map(describe))
    });
    let mut counts = vec![[0; 2]; numbers.len()];
    for (side, frames) in [&old, &new].into_iter().enumerate() {
        frames.iter().for_each(|frame| counts[frame.art][side] += 1);
    }
    let is_unique = |frame: &FrameArt| counts[frame.art] == [1, 1] && !frame.is_blank();
    let key = |frame: &FrameArt, side: u8| is_unique(frame).then_some(frame.art).ok_or(side);
    let mut pairing = Pairing::of(&old, &new).by(|frame| key(frame, 0), |frame| key(frame, 1));
    let [free_old, free_new] = [(&old, pairing.free_old()), (&new, pairing.free_new())]
        .map(|(frames, free)| Vec::from_iter(free.into_iter().map(|index| &frames[index])));
    let sampler = Sampler::for_frames(&free_old, &free_new);
    let distance = |earlier: usize, later: usize| sampler.distance(&old[earlier], &new[later]);
    pair_mutual_nearest(&mut pairing, &distance, |earlier| !old[earlier].is_blank());

    let cost = |earlier: usize, later: usize| {
        let (own, other) = (&old[earlier], &new[later]);
        distance(earlier, later)
            + 0.01 * f64::from(u8::from(own.duration != other.duration) + u8::from(own.tags != other.tags))
    };
    let (near, far): (Vec<_>, Vec<_>) =
        by_order(&pairing, old.len(), &cost).into_iter().partition(|(old, new)| distance(*old, *new) <= NEAR);
    near.into_iter().for_each(|(old, new)| _ = pairing.join(old, new));
    // What is left may have moved. A blank frame that was painted has not, whatever other blank one has come.
    let is_painted_blank =
        |index: usize| old[index].is_blank() && far.iter().any(|(earlier, _)| *earlier == index);
    let free_new = pairing.free_new();
    let movable = pairing.free_old().into_iter().filter(|index| !is_painted_blank(*index));
    let mut moves = Vec::from_iter(movable.flat_map(|old| free_new.iter().map(move |new| (old, *new))));
    moves.retain(|(old, new)| distance(*old, *new) <= NEAR);
    moves.sort_by(|left, right| cost(left.0, left.1).total_cmp(&cost(right.0, right.1)));
    moves.into_iter().chain(far).for_each(|(old, new)| _ = pairing.join(old, new));

    // A frame with more equals than it had may be any of them. So may one with fewer, if a frame has gone, and one with any
    // at all if frames have moved, or if the layer that told them apart has gone.
    let has_lost_frames = !pairing.free_old().is_empty();
    let has_moved_frames = in_order(&pairing.matched)
        .into_iter()
        .zip(&pairing.matched)
        .any(|(stays, old)| !stays && old.is_some());
    let may_be_shuffled = has_moved_frames || layers.len() < documents[0].layers.len();
    let is_doubtful = |[before, after]: &[&FrameArt; 2]| {
        let (equals_before, equals_after) = (counts[before.art][0], counts[after.art][1]);
        equals_after > equals_before
            || (has_lost_frames && equals_after < equals_before)
            || (may_be_shuffled && equals_after > 1)
    };
    doubtful.extend(pairing.pairs().filter(is_doubtful).map(|[before, _]| before.id));
    pairing.pairs().map(|pair| pair.map(|frame| frame.id)).collect()
}

/// Pairs two frames if each is nearer to the other than to any third.
fn pair_mutual_nearest(
    pairing: &mut Pairing<FrameArt>,
    distance: &dyn Fn(usize, usize) -> f64,
    has_art: impl Fn(usize) -> bool,
) {
    let (free_old, free_new) = (pairing.free_old(), pairing.free_new());
    let nearest = |among: &[usize], distance_to: &dyn Fn(usize) -> f64| {
        let least = among
            .iter()
            .map(|other| distance_to(*other))
            .min_by(f64::total_cmp)
            .filter(|least| *least <= NEAR)?;
        let mut found = among.iter().copied().filter(|other| distance_to(*other) == least);
        found.next().filter(|_| found.next().is_none())
    };
    for &old in free_old.iter().filter(|old| has_art(**old)) {
        let Some(new) = nearest(&free_new, &|new| distance(old, new)) else { continue };
        if nearest(&free_old, &|other| distance(other, new)) == Some(old) {
            pairing.join(old, new);
        }
    }
}

/// Aligns the free frames between each two pairs that have kept their order.
fn by_order(
    pairing: &Pairing<FrameArt>,
    old_count: usize,
    cost: &dyn Fn(usize, usize) -> f64,
) -> Vec<(usize, usize)> {
    let stays = in_order(&pairing.matched);
    let anchors =
        pairing.matched.iter().enumerate().filter_map(|(new, old)| Some((old.filter(|_| stays[new])?, new)));
    let (free_old, free_new) = (pairing.free_old(), pairing.free_new());
    let (mut old_rest, mut new_rest) = (&free_old[..], &free_new[..]);
    let mut pairs = Vec::new();
    for (old_end, new_end) in anchors.chain([(old_count, stays.len())]) {
        let (old, new);
        (old, old_rest) = old_rest.split_at(old_rest.partition_point(|index| *index < old_end));
        (new, new_rest) = new_rest.split_at(new_rest.partition_point(|index| *index < new_end));
        pairs.extend(align(old, new, cost));
    }
    pairs
}

/// Needleman and Wunsch's alignment of least cost. Of equal ones it pairs the earliest, since a copy follows its original.
fn align(old: &[usize], new: &[usize], cost: &dyn Fn(usize, usize) -> f64) -> Vec<(usize, usize)> {
    // The least cost of all that follows each two positions.
    let mut rest = vec![vec![0.0; new.len() + 1]; old.len() + 1];
    let paired = |rest: &[Vec<f64>], row: usize, column: usize| {
        cost(old[row], new[column]) + rest[row + 1][column + 1]
    };
    for row in (0..=old.len()).rev() {
        for column in (0..=new.len()).rev() {
            rest[row][column] = match row < old.len() && column < new.len() {
                true => {
                    paired(&rest, row, column).min(GAP + rest[row + 1][column].min(rest[row][column + 1]))
                }
                false => GAP * (old.len() - row + new.len() - column) as f64,
            };
        }
    }
    let (mut row, mut column, mut pairs) = (0, 0, Vec::new());
    while row < old.len() && column < new.len() {
        if paired(&rest, row, column) <= rest[row][column] + 1e-9 {
            pairs.push((old[row], new[column]));
            (row, column) = (row + 1, column + 1);
        } else if rest[row + 1][column] <= rest[row][column + 1] {
            row += 1;
        } else {
            column += 1;
        }
    }
    pairs
}
