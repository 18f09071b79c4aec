//! A set of pixels tile by tile, which is how they are written.

use super::{TILE_SIDE, Tile, tile_rect};
use crate::color::vector;
use crate::geometry::{Mask, Point, Rect, Span, point, runs_of};
use std::collections::BTreeMap;

const SIDE: usize = TILE_SIDE as usize;

/// A bit for each pixel of a tile, a word for each row.
pub type Bits = [u64; SIDE];
pub const ALL: Bits = [u64::MAX; SIDE];
pub const NONE: Bits = [0; SIDE];

/// In wasm `==` would compare them a byte at a time.
pub fn is_all(bits: &Bits) -> bool {
    bits.iter().all(|word| *word == u64::MAX)
}

pub fn is_none(bits: &Bits) -> bool {
    bits.iter().all(|word| *word == 0)
}

/// Around the set bits, from the tile's own corner.
pub fn bounds_of(bits: &Bits) -> Option<Rect> {
    let of_row = |(word, y): (&u64, i32)| {
        Some(Rect::from([word.trailing_zeros() as i32, y, word.checked_ilog2()? as i32, y]))
    };
    Rect::around(bits.iter().zip(0..).filter_map(of_row))
}

pub fn count_of(bits: &Bits) -> usize {
    bits.iter().map(|word| word.count_ones() as usize).sum()
}

pub fn in_both(first: &Bits, second: &Bits) -> Bits {
    std::array::from_fn(|row| first[row] & second[row])
}

pub fn differing_bits(before: &Tile, after: &Tile) -> Bits {
    let known = after.known_difference(before).or_else(|| before.known_difference(after));
    known.copied().unwrap_or_else(|| vector::differing_rows(before.pixels(), after.pixels()))
}

pub fn copy_pixels(target: &mut Tile, source: &Tile, bits: &Bits) {
    vector::copy_where(target.pixels_mut(), source.pixels(), bits);
}

/// Such as the pixels that a command covered, whether or not their colour changed.
#[derive(Clone, Debug, Default)]
pub struct CoverageMask {
    /// By row of tiles, then in order of column.
    bands: BTreeMap<i32, Vec<(i32, Box<Bits>)>>,
}

impl FromIterator<Span> for CoverageMask {
    fn from_iter<T: IntoIterator<Item = Span>>(spans: T) -> Self {
        let mut coverage_mask = Self::default();
        spans.into_iter().for_each(|span| coverage_mask.add(span));
        coverage_mask
    }
}

impl From<&Mask> for CoverageMask {
    fn from(mask: &Mask) -> Self {
        mask.spans().iter().copied().collect()
    }
}

impl CoverageMask {
    pub fn add(&mut self, span: Span) {
        let band = self.bands.entry(span.y.div_euclid(TILE_SIDE)).or_default();
        let columns = span.left.div_euclid(TILE_SIDE)..=span.right.div_euclid(TILE_SIDE);
        let start = band.partition_point(|(column, _)| column < columns.start());
        for (index, column) in (start..).zip(columns) {
            if band.get(index).is_none_or(|(held, _)| *held != column) {
                band.insert(index, (column, Box::new(NONE)));
            }
            let left = (span.left - column * TILE_SIDE).max(0);
            let right = span.right - column * TILE_SIDE;
            let word = (u64::MAX << left) & (u64::MAX >> (TILE_SIDE - 1 - right).max(0));
            band[index].1[span.y.rem_euclid(TILE_SIDE) as usize] |= word;
        }
    }

    pub fn add_tile(&mut self, key: Point, bits: &Bits) {
        let band = self.bands.entry(key.y).or_default();
        match band.binary_search_by_key(&key.x, |(column, _)| *column) {
            Ok(index) => band[index].1.iter_mut().zip(bits).for_each(|(word, more)| *word |= more),
            Err(index) => band.insert(index, (key.x, Box::new(*bits))),
        }
    }

    /// Cut into parts of at most so many rows of tiles.
    pub fn into_parts(self, bands: usize) -> impl Iterator<Item = Self> {
        let mut rest = self.bands.into_iter().peekable();
        std::iter::from_fn(move || {
            rest.peek().is_some().then(|| Self { bands: rest.by_ref().take(bands).collect() })
        })
    }

    pub fn is_empty(&self) -> bool {
        self.tiles().all(|(_, bits)| is_none(bits))
    }

    /// In no useful order.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.tiles().flat_map(|(key, bits)| {
            let tile = tile_rect(key);
            bits.iter().zip(tile.rows()).flat_map(move |(word, y)| {
                runs_of(*word).map(move |run| Span {
                    y,
                    left: tile.left + run.start as i32,
                    right: tile.left + run.end as i32 - 1,
                })
            })
        })
    }

    pub fn tiles(&self) -> impl Iterator<Item = (Point, &Bits)> {
        self.bands.iter().flat_map(|(y, band)| band.iter().map(|(x, bits)| (point(*x, *y), &**bits)))
    }
}
