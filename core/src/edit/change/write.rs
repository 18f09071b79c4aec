//! Writes of pixels, tile by tile. Many cels share few tiles, so each case is worked out once.

use crate::color::{Color, vector};
use crate::document::{Cel, ContentId, Document, Place, TILE_SIDE, Tile, tile_rect};
use crate::geometry::{Point, Rect, Span, point, runs_of};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

const SIDE: usize = TILE_SIDE as usize;

/// A bit for each pixel of a tile, a word for each row.
pub type Bits = [u64; SIDE];
pub const ALL: Bits = [u64::MAX; SIDE];
pub const NONE: Bits = [0; SIDE];

pub fn differing_bits(before: &Tile, after: &Tile) -> Bits {
    let (before, after) = (before.pixels(), after.pixels());
    std::array::from_fn(|y| vector::differing(&before[y * SIDE..], &after[y * SIDE..]))
}

pub fn copy_pixels(target: &mut Tile, source: &Tile, bits: &Bits) {
    let rows = target.pixels_mut().chunks_mut(SIDE).zip(source.pixels().chunks(SIDE));
    for ((target, source), word) in rows.zip(bits) {
        for run in runs_of(*word) {
            target[run.clone()].copy_from_slice(&source[run]);
        }
    }
}

/// The pixels that a command covered, whether or not their colour changed.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    /// By row of tiles, then in order of column.
    bands: BTreeMap<i32, Vec<(i32, Box<Bits>)>>,
}

impl Footprint {
    pub fn add(&mut self, span: Span) {
        let band = self.bands.entry(span.y.div_euclid(TILE_SIDE)).or_default();
        let columns = span.left.div_euclid(TILE_SIDE)..=span.right.div_euclid(TILE_SIDE);
        let start = band.partition_point(|(column, _)| column < columns.start());
        for (index, column) in (start..).zip(columns) {
            if band.get(index).is_none_or(|(held, _)| *held != column) {
                band.insert(index, (column, Box::new(NONE)));
            }
            let (left, right) = ((span.left - column * TILE_SIDE).max(0), span.right - column * TILE_SIDE);
            let word = (u64::MAX << left) & (u64::MAX >> (TILE_SIDE - 1 - right).max(0));
            band[index].1[span.y.rem_euclid(TILE_SIDE) as usize] |= word;
        }
    }

    pub fn add_tile(&mut self, key: Point) {
        let band = self.bands.entry(key.y).or_default();
        match band.binary_search_by_key(&key.x, |(column, _)| *column) {
            Ok(index) => *band[index].1 = ALL,
            Err(index) => band.insert(index, (key.x, Box::new(ALL))),
        }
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

/// Which pixels of a tile are written.
#[derive(Debug)]
pub enum Cover {
    Pixels(Box<Bits>),
    /// Those that still hold what this tile does: for taking a step back while someone else paints.
    Holding(Rc<Tile>),
}

#[derive(Debug)]
pub struct TileWrite {
    pub cover: Cover,
    /// Where nothing is covered, what it holds means nothing.
    pub colors: Rc<Tile>,
}

impl TileWrite {
    /// The pixels that it may write.
    pub fn bits(&self) -> Bits {
        match &self.cover {
            Cover::Pixels(bits) => **bits,
            Cover::Holding(expected) => differing_bits(expected, &self.colors),
        }
    }

    fn onto(&self, now: &Rc<Tile>) -> Rc<Tile> {
        let bits = match &self.cover {
            Cover::Pixels(bits) => **bits,
            Cover::Holding(expected) if expected.id() == now.id() => ALL,
            Cover::Holding(expected) => differing_bits(expected, now).map(|word| !word),
        };
        if bits == ALL {
            return Rc::clone(&self.colors);
        }
        let mut tile = Tile::clone(now);
        copy_pixels(&mut tile, &self.colors, &bits);
        // For its author they are equal, and that one has been hashed already.
        if tile.bytes() == self.colors.bytes() { Rc::clone(&self.colors) } else { Rc::new(tile) }
    }

    fn painted_bounds(&self, key: Point) -> Option<Rect> {
        let (painted, corner) = (differing_bits(&Tile::default(), &self.colors), tile_rect(key).origin());
        let rows = self.bits().into_iter().zip(painted).zip(0..).filter_map(|((covered, painted), y)| {
            let word = covered & painted;
            Some(Rect::from([word.trailing_zeros() as i32, y, word.checked_ilog2()? as i32, y]))
        });
        Rect::around(rows).map(|bounds| bounds.shifted(corner))
    }
}

/// What a change writes to one cel.
#[derive(Debug, Default)]
pub struct Write(pub BTreeMap<Point, Rc<TileWrite>>);

impl Write {
    pub fn paints_any(&self, values: &[Color]) -> bool {
        let paints = |tile: &Rc<TileWrite>| {
            let mut rows = tile.colors.pixels().chunks(SIDE).zip(tile.bits());
            rows.any(|(row, word)| {
                runs_of(word).flat_map(|run| &row[run]).any(|value| values.contains(value))
            })
        };
        !values.is_empty() && self.0.values().any(paints)
    }

    /// Around what it paints, as opposed to erases.
    pub fn painted_bounds(&self) -> Option<Rect> {
        Rect::around(self.0.iter().filter_map(|(key, tile)| tile.painted_bounds(*key)))
    }
}

/// By home.
pub type CelWrites = BTreeMap<Place, Rc<Write>>;

/// Shows writes that are no change yet, such as someone's stroke in progress.
pub fn overlay(document: &mut Document, writes: &CelWrites) {
    let (structure, mut writer) = (std::sync::Arc::clone(document.structure()), Writer::default());
    let homes = structure.homes();
    for (home, write) in writes.iter().filter(|(home, _)| homes.holds(**home)) {
        document.hold(*home, writer.onto(&document.held(*home), write));
    }
}

/// Applies the writes of one change.
#[derive(Default)]
pub(super) struct Writer {
    cels: HashMap<(*const Write, ContentId), Cel>,
    tiles: HashMap<(*const TileWrite, ContentId), Rc<Tile>>,
}

impl Writer {
    pub(super) fn onto(&mut self, now: &Cel, write: &Rc<Write>) -> Cel {
        let written = || {
            let (mut cel, blank) = (now.clone(), Rc::default());
            for (key, of_tile) in &write.0 {
                let old = now.tile(*key).unwrap_or(&blank);
                let new =
                    self.tiles.entry((Rc::as_ptr(of_tile), old.id())).or_insert_with(|| of_tile.onto(old));
                if new.id() == blank.id() {
                    cel.tiles_mut().remove(key);
                } else {
                    cel.tiles_mut().insert(*key, Rc::clone(new));
                }
            }
            cel
        };
        self.cels.entry((Rc::as_ptr(write), now.id())).or_insert_with(written).clone()
    }
}
