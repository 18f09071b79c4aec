//! Finds the lines of the grid: first the size of a cell, from how the votes repeat, and then each line.

use super::votes::{BINS_PER_PIXEL, Mark, votes};
use crate::document::Image;
use std::f32::consts::TAU;

/// Across and down, with the first and the last.
pub type Lines = [Vec<f32>; 2];

const SMALLEST_CELL: f32 = 2.7;
const LARGEST_CELL: f32 = 64.0;
const FEWEST_CELLS: f32 = 4.0;
/// Votes are compared over this many cells. Further apart, a drifting grid has lost its beat.
const REACH: f32 = 4.5;
/// From 0 for no grid to 1 for a perfect one.
const LEAST_REGULARITY: f32 = 0.25;
/// Likewise for an even grid that spans the picture, which chance gives far less often.
const LEAST_ALIGNMENT: f32 = 0.15;
const CHANCE_REGULARITY: f32 = 0.06;
/// Above this, single lines are clear enough to follow.
const SHARP_REGULARITY: f32 = 0.5;
/// A grid's half fits as well as it does, so the largest cell is taken that is this near to the best.
const NEARLY_BEST: f32 = 0.8;
/// How far a line may be from its place, and how much each cell may add to that, as shares of a cell.
const JITTER: f32 = 0.14;
const DRIFT: f32 = 0.12;

/// For each distance in bins, how strongly votes lie that far apart.
fn autocorrelation(axes: [&[f32]; 2]) -> Vec<f32> {
    let lags = (LARGEST_CELL * REACH * BINS_PER_PIXEL) as usize + 1;
    // The root keeps a few long lines from outvoting the rest.
    let axes = axes.map(|votes| Vec::from_iter(votes.iter().map(|votes| votes.powf(0.75))));
    let of_axis = |votes: &Vec<f32>, lag: usize| {
        votes.iter().zip(votes.iter().skip(lag)).map(|(one, other)| one * other).sum::<f32>()
    };
    (0..lags).map(|lag| axes.iter().map(|votes| of_axis(votes, lag)).sum()).collect()
}

fn regularity(correlation: &[f32], cell: f32) -> f32 {
    let period = cell * BINS_PER_PIXEL;
    let (mut in_step, mut all) = (0.0, f32::MIN_POSITIVE);
    let lags = correlation.iter().enumerate().take((period * REACH).round() as usize);
    for (lag, strength) in lags.skip((period / 2.0).round() as usize) {
        let weighted = strength * (1.0 - lag as f32 / (period * (REACH + 1.0)));
        in_step += weighted * (TAU * lag as f32 / period).cos();
        all += weighted;
    }
    in_step / all
}

/// The size of a cell, and how regular the votes are at it.
fn best_cell(correlation: &[f32], largest: f32) -> Option<(f32, f32)> {
    let cells = std::iter::successors(Some(SMALLEST_CELL), |cell| Some(cell * 1.005))
        .take_while(|cell| *cell <= largest);
    let scored = Vec::from_iter(cells.map(|cell| (cell, regularity(correlation, cell))));
    let peaks = || {
        scored
            .windows(3)
            .filter(|three| three[1].1 > three[0].1 && three[1].1 >= three[2].1)
            .map(|three| three[1])
    };
    let best = peaks().map(|(_, score)| score).reduce(f32::max)?;
    peaks().rfind(|(_, score)| *score >= best * NEARLY_BEST)
}

/// From -1 to 1, how near the votes are to the lines of this many even cells.
fn alignment(votes: &[f32], length: f32, count: i32) -> f32 {
    let in_step = |(bin, votes): (usize, &f32)| {
        votes * (TAU * bin as f32 / BINS_PER_PIXEL * count as f32 / length).cos()
    };
    votes.iter().enumerate().map(in_step).sum::<f32>() / votes.iter().sum::<f32>().max(f32::MIN_POSITIVE)
}

fn even_lines(length: f32, count: i32) -> Vec<f32> {
    (0..=count).map(|line| line as f32 * length / count as f32).collect()
}

/// The position and the worth, up to 1, of each place that stands out.
fn peaks_of(votes: &[f32], cell: f32) -> Vec<(f32, f32)> {
    let radius = ((cell * BINS_PER_PIXEL / 6.0).round() as usize).max(1);
    let around = |bin: usize| bin.saturating_sub(radius)..(bin + radius + 1).min(votes.len());
    let weight = |bin: usize, other: usize| votes[other] * (radius + 1 - bin.abs_diff(other)) as f32;
    let smooth =
        Vec::from_iter((0..votes.len()).map(|bin| around(bin).map(|other| weight(bin, other)).sum::<f32>()));
    let is_peak = |bin: &usize| smooth[*bin] > smooth[bin - 1] && smooth[*bin] >= smooth[bin + 1];
    let middle =
        |bin: usize| around(bin).map(|other| other as f32 * weight(bin, other)).sum::<f32>() / smooth[bin];
    let peaks = Vec::from_iter(
        (1..votes.len() - 1).filter(is_peak).map(|bin| (middle(bin) / BINS_PER_PIXEL, smooth[bin])),
    );
    let typical = peaks.iter().map(|(_, height)| height * height).sum::<f32>()
        / peaks.iter().map(|(_, height)| height).sum::<f32>();
    peaks.into_iter().map(|(at, height)| (at, height / (height + 0.25 * typical))).collect()
}

/// The chain of peaks that is worth the most, less what its gaps are off from whole cells. Each has the number of its line.
fn best_chain(peaks: &[(f32, f32)], cell: f32) -> Vec<(f32, usize)> {
    const LOOK_BACK: usize = 48;
    // For the best chain that ends at each peak: its worth, the peak before, and the cells between.
    let mut best: Vec<(f32, Option<(usize, usize)>)> = Vec::new();
    for (index, (at, worth)) in peaks.iter().enumerate() {
        let link = |earlier: usize| {
            let gap = (at - peaks[earlier].0) / cell;
            let cells = gap.round().max(1.0);
            let cost = 0.25 * (gap - cells).powi(2) / (JITTER * JITTER + cells * DRIFT * DRIFT);
            (best[earlier].0 - cost, Some((earlier, cells as usize)))
        };
        let links = (index.saturating_sub(LOOK_BACK)..index).map(link);
        let (so_far, from) = links.fold((0.0, None), |best, link| if link.0 > best.0 { link } else { best });
        best.push((so_far + worth, from));
    }
    let last = (0..best.len()).max_by(|one, other| best[*one].0.total_cmp(&best[*other].0));
    let chain = Vec::from_iter(std::iter::successors(last, |index| Some(best[*index].1?.0)));
    let mut number = 0;
    let numbered = |index: &usize| {
        number += best[*index].1.map_or(0, |(_, cells)| cells);
        (peaks[*index].0, number)
    };
    chain.iter().rev().map(numbered).collect()
}

fn span_of(chain: &[(f32, usize)]) -> (f32, f32) {
    chain.first().zip(chain.last()).map_or((0.0, 0.0), |(first, last)| (last.0 - first.0, last.1 as f32))
}

/// Every line of an axis. Where there is nothing to go by, they are evenly spaced.
fn lines_through(chain: &[(f32, usize)], cell: f32, length: f32) -> Option<Vec<f32>> {
    let (first, last) = (chain.first()?.0, chain.last()?.0);
    let between = chain.windows(2).flat_map(|pair| {
        let [(from, start), (to, end)] = [pair[0], pair[1]];
        (start..end).map(move |number| from + (to - from) * (number - start) as f32 / (end - start) as f32)
    });
    let before = (1..=(first / cell).round() as usize).rev().map(|cells| first - cells as f32 * cell);
    let after =
        (0..=((length - last) / cell).round().max(0.0) as usize).map(|cells| last + cells as f32 * cell);
    Some(Vec::from_iter(before.chain(between).chain(after))).filter(|lines| lines.len() > 1)
}

struct Evidence {
    /// By axis, then by mark.
    votes: [[Vec<f32>; 2]; 2],
    correlations: [Vec<f32>; 2],
    lengths: [f32; 2],
}

impl Evidence {
    fn of(image: &Image) -> Self {
        let votes = [0, 1].map(|axis| votes(image, axis));
        let correlations = [0, 1].map(|mark| autocorrelation(votes.each_ref().map(|axis| &axis[mark][..])));
        Self { votes, correlations, lengths: [image.bounds.width() as f32, image.bounds.height() as f32] }
    }

    /// A sharp edge has a bend on each side, so bends count only where they are clearly the more regular.
    fn better([edges, bends]: [f32; 2]) -> Mark {
        if bends > edges + 0.15 { Mark::Bend } else { Mark::Edge }
    }

    /// The grid of a picture that was resized whole, with cells of about this size, and how well the votes keep to it.
    /// Strong smoothing shifts single edges too far to follow them.
    fn even(&self, mark: Mark, cell: f32) -> Option<(Lines, f32)> {
        let [width, height] = self.lengths;
        let (long, sign) = (width.max(height), if mark == Mark::Bend { -1.0 } else { 1.0 });
        let scored = |count: i32| {
            let counts = self.lengths.map(|length| (length * count as f32 / long).round().max(1.0) as i32);
            let scores = [0, 1].map(|axis| {
                sign * alignment(&self.votes[axis][mark as usize], self.lengths[axis], counts[axis])
            });
            (counts, scores[0].min(scores[1]))
        };
        let near = (long / cell * 0.9) as i32..=(long / cell * 1.1).ceil() as i32;
        let (counts, score) = near.map(scored).max_by(|one, other| one.1.total_cmp(&other.1))?;
        Some(([0, 1].map(|axis| even_lines(self.lengths[axis], counts[axis])), score))
    }

    fn lines(&self, mark: Mark, mut cell: f32) -> Option<Lines> {
        let shift = if mark == Mark::Bend { cell / 2.0 } else { 0.0 };
        let peaks = self.votes.each_ref().map(|votes| peaks_of(&votes[mark as usize], cell));
        let peaks =
            peaks.map(|peaks| Vec::from_iter(peaks.into_iter().map(|(at, worth)| (at - shift, worth))));
        let mut chains = [Vec::new(), Vec::new()];
        for _ in 0..3 {
            chains = peaks.each_ref().map(|peaks| best_chain(peaks, cell));
            let [across, down] = chains.each_ref().map(|chain| span_of(chain));
            (chains.iter().all(|chain| chain.len() >= 3) && chains[0].len() + chains[1].len() >= 9)
                .then_some(())?;
            cell = (across.0 + down.0) / (across.1 + down.1);
        }
        let [across, down] = [0, 1].map(|axis| lines_through(&chains[axis], cell, self.lengths[axis]));
        Some([across?, down?])
    }
}

/// `None` if nothing in the picture repeats as a grid does.
pub fn find(image: &Image) -> Option<Lines> {
    let evidence = Evidence::of(image);
    let largest = LARGEST_CELL.min(evidence.lengths[0].min(evidence.lengths[1]) / FEWEST_CELLS);
    let best = evidence
        .correlations
        .each_ref()
        .map(|correlation| best_cell(correlation, largest).unwrap_or_default());
    let mark = Evidence::better(best.map(|(_, regularity)| regularity));
    let (cell, regularity) = best[mark as usize];
    if regularity < CHANCE_REGULARITY {
        return None;
    }
    // Regularity compares pairs of votes, so on an even grid it is the square of the alignment.
    let is_even = |(_, alignment): &(Lines, f32)| {
        *alignment >= LEAST_ALIGNMENT && alignment * alignment >= 0.3 * regularity
    };
    match evidence.even(mark, cell).filter(is_even) {
        Some((lines, _)) if regularity < SHARP_REGULARITY => Some(lines),
        _ => (regularity >= LEAST_REGULARITY).then(|| evidence.lines(mark, cell))?,
    }
}

/// For a size that someone has given. The lines follow the picture on each axis where it agrees, and are otherwise even.
pub fn with_size(image: &Image, size: [i32; 2]) -> Lines {
    let evidence = Evidence::of(image);
    let cell = (evidence.lengths[0] + evidence.lengths[1]) / (size[0] + size[1]) as f32;
    let mark =
        Evidence::better(evidence.correlations.each_ref().map(|correlation| regularity(correlation, cell)));
    let found = evidence.lines(mark, cell).unwrap_or_default();
    [0, 1].map(|axis| match found[axis].len() == size[axis] as usize + 1 {
        true => found[axis].clone(),
        false => even_lines(evidence.lengths[axis], size[axis]),
    })
}
