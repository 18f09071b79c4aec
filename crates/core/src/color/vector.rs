//! Runs the vector loops of `pixel_duet_simd` on slices of [`super::Color`].

use super::Color;
use bytemuck::{cast_slice, cast_slice_mut};
use pixel_duet_simd as loops;
use std::ops::Range;

/// Comparing a row with each of so many is quicker than looking up each of its runs.
const FEW_COLORS: usize = 8;

/// Returns how many pixels it blended, which leaves at most three.
pub(super) fn blend_normally(below: &mut [Color], above: &[Color], opacity: u8) -> usize {
    loops::blend_normally(cast_slice_mut(below), cast_slice(above), opacity)
}

/// A bit for each of the first 64 places at which two rows differ.
pub fn differing(first: &[Color], second: &[Color]) -> u64 {
    loops::differing(cast_slice(first), cast_slice(second))
}

/// Likewise for those that are not empty.
pub fn painted(row: &[Color]) -> u64 {
    differing(row, &[Color::EMPTY; loops::SIDE])
}

/// The runs of equal colours in a row.
pub fn runs(row: &[Color]) -> impl Iterator<Item = Range<usize>> {
    // `ends` has a bit for each place from `offset` on after which the colour changes.
    let mut start = 0;
    let mut offset = 0;
    let mut ends = differing(row, row.get(1..).unwrap_or_default());
    std::iter::from_fn(move || {
        while ends == 0 && offset + loops::SIDE < row.len() {
            offset += loops::SIDE;
            ends = differing(&row[offset..], &row[offset + 1..]);
        }
        let end = (offset + ends.trailing_zeros() as usize + 1).min(row.len());
        ends &= ends.wrapping_sub(1);
        (start < end).then(|| std::mem::replace(&mut start, end)..end)
    })
}

/// How many [`runs`] there are.
pub fn count_runs(row: &[Color]) -> usize {
    let ends = |offset: usize| differing(&row[offset..], &row[offset + 1..]).count_ones() as usize;
    (0..row.len()).step_by(loops::SIDE).map(ends).sum::<usize>() + usize::from(!row.is_empty())
}

/// A bit for each of the first 64 that is one of `colors`, which are in order.
pub fn among(row: &[Color], colors: &[Color]) -> u64 {
    if colors.len() <= FEW_COLORS {
        return colors.iter().fold(0, |word, color| word | loops::equal_to(cast_slice(row), color.0));
    }
    let found =
        runs(&row[..row.len().min(loops::SIDE)]).filter(|run| colors.binary_search(&row[run.start]).is_ok());
    found.fold(0, |word, run| word | u64::MAX >> (loops::SIDE - run.len()) << run.start)
}

/// For each row of two tiles, a bit for each place at which they differ.
pub fn differing_rows(first: &[Color], second: &[Color]) -> [u64; loops::SIDE] {
    loops::differing_rows(cast_slice(first), cast_slice(second))
}

/// Copies those pixels of a tile whose bits are set.
pub fn copy_where(target: &mut [Color], source: &[Color], bits: &[u64; loops::SIDE]) {
    loops::copy_where(cast_slice_mut(target), cast_slice(source), bits);
}

pub fn reverse(row: &mut [Color]) {
    loops::reverse(cast_slice_mut(row));
}

/// A quarter turn clockwise of rows that are `width` long.
pub fn turn(source: &[Color], width: usize, target: &mut [Color]) {
    loops::turn(cast_slice(source), width, cast_slice_mut(target));
}

/// A tile's pixels at a `step`th of the size. Only these of its columns and rows count.
pub fn reduced(tile: &[Color], part: [Range<usize>; 2], step: usize) -> Vec<Color> {
    let mut target = bytemuck::zeroed_vec(tile.len() / (step * step));
    loops::reduce(cast_slice(tile), part, step, cast_slice_mut(&mut target));
    target
}

/// What holds of a run of pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RunStats {
    pub opaque: bool,
    /// Its colour, if it has only one.
    pub uniform: Option<Color>,
    /// Whether it holds any [`Color::code`].
    pub coded: bool,
}

impl RunStats {
    pub fn of(pixels: &[Color]) -> Self {
        let [any, all, clear] = loops::common_bits(cast_slice(pixels));
        Self { opaque: all >> 24 == 0xff, uniform: (any == all).then_some(Color(all)), coded: clear != 0 }
    }
}
