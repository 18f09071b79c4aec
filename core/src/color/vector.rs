//! The crate `loops`, in terms of colours.

use super::Color;
use bytemuck::{cast_slice, cast_slice_mut};
use pixel_duet_loops as loops;
use std::ops::Range;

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

/// Likewise for those that pass `keep`, which is asked once for a run of equal ones.
pub fn passing(row: &[Color], keep: impl Fn(Color) -> bool) -> u64 {
    let length = row.len().min(loops::SIDE);
    let (mut ends, mut start, mut word) =
        (differing(&row[..length], row.get(1..length).unwrap_or_default()), 0, 0);
    while start < length {
        let end = (ends.trailing_zeros() as usize + 1).min(length);
        if keep(row[start]) {
            word |= u64::MAX >> (loops::SIDE - (end - start)) << start;
        }
        (ends, start) = (ends & ends.wrapping_sub(1), end);
    }
    word
}

pub fn reverse(row: &mut [Color]) {
    loops::reverse(cast_slice_mut(row));
}

/// A tile's pixels at a `step`th of the size. Only these of its columns and rows count.
pub fn reduced(tile: &[Color], part: [Range<usize>; 2], step: usize) -> Vec<Color> {
    let mut target = bytemuck::zeroed_vec(tile.len() / (step * step));
    loops::reduce(cast_slice(tile), part, step, cast_slice_mut(&mut target));
    target
}

/// What holds of a run of pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Survey {
    pub opaque: bool,
    /// Its colour, if it has only one.
    pub uniform: Option<Color>,
    /// Whether it holds any [`Color::code`].
    pub coded: bool,
}

impl Survey {
    pub fn of(pixels: &[Color]) -> Self {
        let [any, all, clear] = loops::common_bits(cast_slice(pixels));
        Self { opaque: all >> 24 == 0xff, uniform: (any == all).then_some(Color(all)), coded: clear != 0 }
    }
}
