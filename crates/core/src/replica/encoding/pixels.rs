//! Some pixels of a tile: which ones as runs, then their colours as repeats and literals.

use super::bytes::{ByteReader, ByteWriter, damaged};
use crate::color::{Color, vector};
use crate::document::coverage_mask::{ALL, Bits, NONE};
use crate::document::{TILE_PIXELS, TILE_SIDE, Tile};
use crate::error::Result;
use crate::geometry::runs_of;
use std::ops::Range;

const SIDE: usize = TILE_SIDE as usize;

/// In reading order, joined across rows.
fn runs(bits: &Bits) -> Vec<Range<usize>> {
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
    pub(super) fn bits(&mut self, bits: &Bits) {
        let runs = runs(bits);
        let mut end = 0;
        self.count(runs.len());
        for run in runs {
            self.count(run.start - end);
            self.count(run.len());
            end = run.end;
        }
    }

    pub(super) fn colors(&mut self, tile: &Tile, bits: &Bits) {
        let colors = runs(bits).into_iter().map(|run| &tile.pixels()[run]).collect::<Vec<_>>().concat();
        let mut written = 0;
        for repeat in vector::runs(&colors).filter(|run| run.len() > 1) {
            self.literals(&colors[written..repeat.start]);
            self.count(repeat.len() * 2 + 1);
            self.0.extend(colors[repeat.start].channels());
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

    pub(super) fn colors(&mut self, bits: &Bits) -> Result<Tile> {
        let count: usize = bits.iter().map(|word| word.count_ones() as usize).sum();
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
    writer.colors(tile, &ALL);
    writer.0
}

pub fn decode_tile(bytes: &[u8]) -> Result<Tile> {
    ByteReader(bytes).colors(&ALL)
}
