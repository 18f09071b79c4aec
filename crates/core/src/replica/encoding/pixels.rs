//! Some pixels of a tile: which ones as runs, then their colours as repeats and literals.
//!
//! Dithered art has few colours and no long repeats, so it is written as indexes into a palette of its own.

use super::bytes::{ByteReader, ByteWriter, damaged};
use crate::color::{Color, vector};
use crate::document::coverage_mask::{ALL, Bits, NONE, count_of};
use crate::document::{TILE_PIXELS, TILE_SIDE, Tile};
use crate::error::Result;
use crate::geometry::runs_of;
use std::ops::Range;

const SIDE: usize = TILE_SIDE as usize;
/// In place of a first header, which is never for 0 literals.
const INDEXED: u8 = 0;
const MOST_INDEXED_COLORS: usize = 256;
/// Indexes are worth a try where the colours change at least once in so many pixels.
const SHORT_REPEAT: usize = 4;

/// The distinct colours, and each pixel's index among them. `None` if there are too many.
fn indexed(colors: &[Color]) -> Option<(Vec<Color>, Vec<u8>)> {
    let (mut palette, mut indexes) = (Vec::new(), vec![0; colors.len()]);
    // The latest colour for each of their hashes, with its index.
    let mut known = [None; 1024];
    for (color, index) in colors.iter().zip(&mut indexes) {
        let slot = &mut known[(bytemuck::cast::<_, u32>(*color).wrapping_mul(0x9e37_79b9) >> 22) as usize];
        *index = match *slot {
            Some((held, index)) if held == *color => index,
            _ => {
                let index = palette.iter().position(|own| own == color).unwrap_or(palette.len());
                palette.extend((index == palette.len()).then_some(*color));
                slot.insert((*color, u8::try_from(index).ok()?)).1
            }
        };
    }
    Some((palette, indexes))
}

/// 1, 2, 4 or 8.
fn bits_for(colors: usize) -> usize {
    (colors.max(2).next_power_of_two().ilog2() as usize).next_power_of_two()
}

/// In reading order, joined across rows.
pub(super) fn runs(bits: &Bits) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for (row, word) in bits.iter().enumerate() {
        for run in runs_of(*word).map(|run| row * SIDE + run.start..row * SIDE + run.end) {
            match joined.last_mut() {
                Some(last) if last.end == run.start => last.end = run.end,
                _ => joined.push(run),
            }
        }
    }
    joined
}

impl ByteWriter {
    pub(super) fn runs(&mut self, runs: &[Range<usize>]) {
        let mut end = 0;
        self.count(runs.len());
        for run in runs {
            self.count(run.start - end);
            self.count(run.len());
            end = run.end;
        }
    }

    pub(super) fn colors(&mut self, tile: &Tile, runs: &[Range<usize>]) {
        let mut colors = Vec::with_capacity(runs.iter().map(|run| run.len()).sum());
        runs.iter().for_each(|run| colors.extend_from_slice(&tile.pixels()[run.clone()]));
        let repeats = vector::count_runs(&colors);
        let is_smaller = |(palette, _): &(Vec<Color>, Vec<u8>)| {
            4 * palette.len() + (colors.len() * bits_for(palette.len())).div_ceil(8) + 3 < 4 * repeats
        };
        let is_dithered = repeats * SHORT_REPEAT > colors.len();
        match is_dithered.then(|| indexed(&colors)).flatten().filter(is_smaller) {
            Some((palette, indexes)) => self.indexed(&palette, &indexes),
            None => self.repeats(&colors),
        }
    }

    fn indexed(&mut self, palette: &[Color], indexes: &[u8]) {
        self.0.push(INDEXED);
        self.count(palette.len());
        self.0.extend_from_slice(bytemuck::cast_slice(palette));
        let bits = bits_for(palette.len());
        // The first pixel is in the low bits.
        let packed =
            |group: &[u8]| group.iter().rfold(0_u16, |byte, index| byte << bits | u16::from(*index)) as u8;
        self.0.extend(indexes.chunks(8 / bits).map(packed));
    }

    fn repeats(&mut self, colors: &[Color]) {
        let mut written = 0;
        for repeat in vector::runs(colors).filter(|run| run.len() > 1) {
            self.literals(&colors[written..repeat.start]);
            self.count(repeat.len() * 2 + 1);
            self.0.extend_from_slice(&colors[repeat.start].channels());
            written = repeat.end;
        }
        self.literals(&colors[written..]);
    }

    fn literals(&mut self, colors: &[Color]) {
        if !colors.is_empty() {
            self.count(colors.len() * 2);
            self.0.extend_from_slice(bytemuck::cast_slice(colors));
        }
    }
}

impl ByteReader<'_> {
    pub(super) fn bits(&mut self) -> Result<Bits> {
        let (mut bits, mut end) = (NONE, 0);
        for _ in 0..self.count(TILE_PIXELS)? {
            let mut start = end + self.count(TILE_PIXELS - end)?;
            end = start + self.count(TILE_PIXELS - start)?;
            while start < end {
                let length = (end - start).min(SIDE - start % SIDE);
                bits[start / SIDE] |= (u64::MAX >> (SIDE - length)) << (start % SIDE);
                start += length;
            }
        }
        Ok(bits)
    }

    fn indexed(&mut self, count: usize) -> Result<Vec<Color>> {
        let length = self.count(MOST_INDEXED_COLORS)?;
        let (palette, _) = self.take(4 * length)?.as_chunks::<4>();
        let bits = bits_for(length);
        let packed = self.take((count * bits).div_ceil(8))?;
        let mut colors = Vec::with_capacity(count);
        for start in (0..count * bits).step_by(bits) {
            let index = usize::from(packed[start / 8] >> (start % 8)) & ((1 << bits) - 1);
            colors.push(bytemuck::cast(*palette.get(index).ok_or_else(|| damaged("a colour is missing"))?));
        }
        Ok(colors)
    }

    fn repeats(&mut self, count: usize) -> Result<Vec<Color>> {
        let mut colors = Vec::with_capacity(count);
        while colors.len() < count {
            let header = self.count((count - colors.len()) * 2 + 1)?;
            let length = header / 2;
            let repeats = header % 2 == 1;
            let (channels, _) = self.take(if repeats { 4 } else { 4 * length })?.as_chunks::<4>();
            match channels {
                [only] if repeats => colors.resize(colors.len() + length, bytemuck::cast(*only)),
                literals => colors.extend(literals.iter().copied().map(bytemuck::cast::<_, Color>)),
            }
        }
        Ok(colors)
    }

    pub(super) fn colors(&mut self, bits: &Bits) -> Result<Tile> {
        let count = count_of(bits);
        let colors = match self.0 {
            [INDEXED, rest @ ..] if count > 0 => {
                self.0 = rest;
                self.indexed(count)?
            }
            _ => self.repeats(count)?,
        };
        let mut tile = Tile::default();
        let mut rest = &colors[..];
        for run in runs(bits) {
            let part = rest.split_off(..run.len()).ok_or_else(|| damaged("some colours are missing"))?;
            tile.pixels_mut()[run].copy_from_slice(part);
        }
        Ok(tile)
    }
}

/// It needs no seal, since its key is its hash.
pub fn encode_tile(tile: &Tile) -> Vec<u8> {
    let mut writer = ByteWriter::default();
    writer.colors(tile, &runs(&ALL));
    writer.0
}

pub fn decode_tile(bytes: &[u8]) -> Result<Tile> {
    ByteReader(bytes).colors(&ALL)
}
