//! The hottest loops, several pixels at a time: wasm SIMD in the page, and the machine's own natively.
//!
//! A pixel is straight-alpha RGBA with red in the low byte. No loop is inlined, since its caller is built for size.
#![no_std]

use bytemuck::cast;
use core::ops::{BitAnd, BitOr, Range};
use wide::{f32x4, i32x4, u32x4};

/// The most pixels that one word of bits describes, and the side of a tile.
pub const SIDE: usize = 64;
/// A share of the way from one colour to another has this many bits.
const PRECISION: i32 = 20;

/// A product of two fractions of 255, rounded as in the blend modes.
#[inline(always)]
fn times(first: i32x4, second: i32x4) -> i32x4 {
    let product = first * second + 128;
    (product + (product >> 8)) >> 8
}

#[inline(always)]
fn channel(colors: i32x4, shift: i32) -> i32x4 {
    (colors >> shift) & i32x4::splat(0xff)
}

/// The normal blend, on as many whole fours as there are. Returns how many pixels that was.
#[inline(never)]
pub fn blend_normally(below: &mut [u32], above: &[u32], opacity: u8) -> usize {
    let below = below.as_chunks_mut::<4>().0;
    let above = above.as_chunks::<4>().0;
    let opacity = i32x4::splat(opacity.into());
    for (target, colors) in below.iter_mut().zip(above) {
        let (under, over): (i32x4, i32x4) = (cast(*target), cast(*colors));
        let cover = times(channel(over, 24), opacity);
        let old_alpha = channel(under, 24);
        let alpha = cover + old_alpha - times(old_alpha, cover);
        // One division serves three channels. Rounded up, the share gives the quotient that dividing each would.
        let share = f32x4::from_i32x4(cover << PRECISION) / f32x4::from_i32x4(alpha.max(i32x4::splat(1)));
        let share = share.fast_trunc_int() + 2;
        let step = |shift: i32| {
            let way = (channel(over, shift) - channel(under, shift)) * share;
            ((way + ((way >> 31) & i32x4::splat((1 << PRECISION) - 1))) >> PRECISION) << shift
        };
        *target = cast(under + step(0) + step(8) + step(16) + ((alpha - old_alpha) << 24));
    }
    below.len().min(above.len()) * 4
}

/// The bits that are set in any pixel, in every pixel, and in any whose alpha is 0.
#[inline(never)]
pub fn common_bits(pixels: &[u32]) -> [u32; 3] {
    let (fours, rest) = pixels.as_chunks::<4>();
    let padded = rest.iter().map(|pixel| [*pixel; 4]);
    let take = |[any, all, clear]: [u32x4; 3], four: [u32; 4]| {
        let four = u32x4::from_array(four);
        [any | four, all & four, clear | (four & (four >> 24_u32).simd_eq(u32x4::ZERO))]
    };
    let lanes = fours.iter().copied().chain(padded).fold([u32x4::ZERO, u32x4::MAX, u32x4::ZERO], take);
    let [any, all, clear] = lanes.map(|lanes| lanes.to_array().into_iter());
    [any.fold(0, u32::bitor), all.fold(u32::MAX, u32::bitand), clear.fold(0, u32::bitor)]
}

/// A bit for each of the first [`SIDE`] pixels of a row that is `wanted`.
#[inline(never)]
pub fn equal_to(row: &[u32], wanted: u32) -> u64 {
    let (fours, rest) = row[..row.len().min(SIDE)].as_chunks::<4>();
    let rest = rest.iter().rfold(0, |word, pixel| word << 1 | u64::from(*pixel == wanted));
    fours.iter().rfold(rest, |word, four| {
        word << 4 | u64::from(cast::<_, u32x4>(*four).simd_eq(u32x4::splat(wanted)).to_bitmask())
    })
}

/// A bit for each of the first [`SIDE`] places at which two rows differ.
#[inline(never)]
pub fn differing(first: &[u32], second: &[u32]) -> u64 {
    let length = first.len().min(second.len()).min(SIDE);
    let ((first, first_rest), (second, second_rest)) =
        (first[..length].as_chunks::<4>(), second[..length].as_chunks::<4>());
    let rest =
        first_rest.iter().zip(second_rest).rfold(0, |word, (one, other)| word << 1 | u64::from(one != other));
    first.iter().zip(second).rfold(rest, |word, (one, other)| {
        word << 4 | u64::from(cast::<_, u32x4>(*one).simd_eq(cast::<_, u32x4>(*other)).to_bitmask() ^ 0xf)
    })
}

/// Likewise for each row of two tiles.
#[inline(never)]
pub fn differing_rows(first: &[u32], second: &[u32]) -> [u64; SIDE] {
    let mut words = [0; SIDE];
    for ((word, first), second) in
        words.iter_mut().zip(first.as_chunks::<SIDE>().0).zip(second.as_chunks::<SIDE>().0)
    {
        let fours = first.as_chunks::<4>().0.iter().zip(second.as_chunks::<4>().0);
        *word = !fours.rfold(0, |word, (one, other)| {
            word << 4 | u64::from(cast::<_, u32x4>(*one).simd_eq(cast::<_, u32x4>(*other)).to_bitmask())
        });
    }
    words
}

/// Copies those pixels of a tile whose bits are set. There is a word for each row.
#[inline(never)]
pub fn copy_where(target: &mut [u32], source: &[u32], bits: &[u64; SIDE]) {
    let lanes = u32x4::from_array([1, 2, 4, 8]);
    let rows = target.as_chunks_mut::<SIDE>().0.iter_mut().zip(source.as_chunks::<SIDE>().0);
    for ((target, source), word) in rows.zip(bits).filter(|(_, word)| **word != 0) {
        let fours = target.as_chunks_mut::<4>().0.iter_mut().zip(source.as_chunks::<4>().0);
        for (index, (target, source)) in fours.enumerate() {
            let is_set = (u32x4::splat((word >> (index * 4)) as u32) & lanes).simd_eq(lanes);
            *target = cast((cast::<_, u32x4>(*source) & is_set) | (cast::<_, u32x4>(*target) & !is_set));
        }
    }
}

#[inline(never)]
pub fn reverse(pixels: &mut [u32]) {
    pixels.reverse();
}

/// A quarter turn clockwise of rows that are `width` long.
#[inline(never)]
pub fn turn(source: &[u32], width: usize, target: &mut [u32]) {
    for (x, line) in target.chunks_exact_mut(source.len() / width).enumerate() {
        for (pixel, row) in line.iter_mut().zip(source.rchunks_exact(width)) {
            *pixel = row[x];
        }
    }
}

/// The mean of each block of a tile that has one alpha. Two channels share a word: 256 of either fit its half.
fn reduce_evenly<const STEP: usize>(tile: &[u32], target: &mut [u32]) {
    const HALVES: u32 = 0x00ff_00ff;
    let count = (STEP * STEP) as u32;
    let mean =
        |sums: &[u32; STEP]| (sums.iter().sum::<u32>() + count / 2 * 0x0001_0001) >> count.ilog2() & HALVES;
    for (band, target) in
        tile.as_chunks::<SIDE>().0.as_chunks::<STEP>().0.iter().zip(target.chunks_mut(SIDE / STEP))
    {
        let (mut even, mut odd) = ([0; SIDE], [0; SIDE]);
        for line in band {
            for (x, pixel) in line.iter().enumerate() {
                even[x] += pixel & HALVES;
                odd[x] += pixel >> 8 & HALVES;
            }
        }
        for ((target, even), odd) in target.iter_mut().zip(even.as_chunks().0).zip(odd.as_chunks().0) {
            *target = mean(even) | mean(odd) << 8;
        }
    }
}

/// The mean of each `step` × `step` block of a tile, over those of its pixels that are in `columns` and `rows`.
#[inline(never)]
pub fn reduce(tile: &[u32], [columns, rows]: [Range<usize>; 2], step: usize, target: &mut [u32]) {
    let [any, all, _] = common_bits(tile);
    match (step, any >> 24 == all >> 24 && all >> 24 != 0 && columns.len() == SIDE && rows.len() == SIDE) {
        (2, true) => return reduce_evenly::<2>(tile, target),
        (4, true) => return reduce_evenly::<4>(tile, target),
        (8, true) => return reduce_evenly::<8>(tile, target),
        (16, true) => return reduce_evenly::<16>(tile, target),
        _ => {}
    }
    let within = |block: usize, range: &Range<usize>| {
        let start = (block * step).max(range.start);
        start..((block + 1) * step).clamp(start, range.end.max(start))
    };
    let lines = tile.as_chunks::<SIDE>().0;
    for (y, target) in target.chunks_mut(SIDE / step).enumerate() {
        // Down each column first. A colour counts as much as it is opaque.
        let mut sums = [[0; SIDE]; 4];
        let band = within(y, &rows);
        for line in &lines[band.clone()] {
            for (x, pixel) in line.iter().enumerate() {
                let alpha = pixel >> 24;
                sums[0][x] += (pixel & 0xff) * alpha;
                sums[1][x] += (pixel >> 8 & 0xff) * alpha;
                sums[2][x] += (pixel >> 16 & 0xff) * alpha;
                sums[3][x] += alpha;
            }
        }
        for (x, target) in target.iter_mut().enumerate() {
            let block = within(x, &columns);
            let count = (block.len() * band.len()) as i32;
            let total: i32x4 =
                block.map(|x| cast::<_, i32x4>([sums[0][x], sums[1][x], sums[2][x], sums[3][x]])).sum();
            let weight = total.to_array()[3];
            let shares = i32x4::from_array([weight, weight, weight, count]).max(i32x4::splat(1));
            let mean = (f32x4::from_i32x4(total) / f32x4::from_i32x4(shares) + 0.5).fast_trunc_int();
            let channels = mean.to_array().map(|channel| channel as u8);
            *target = if channels[3] == 0 { 0 } else { u32::from_le_bytes(channels) };
        }
    }
}
