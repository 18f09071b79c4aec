//! Writes of pixels, tile by tile. Many cels share few tiles, so each case is worked out once.

use crate::color::Color;
use crate::document::footprint::{ALL, Bits, copy_pixels, differing_bits, is_all};
use crate::document::{Cel, ContentId, Document, Place, TILE_SIDE, Tile, tile_rect};
use crate::geometry::{Point, Rect, runs_of};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

const SIDE: usize = TILE_SIDE as usize;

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
        // For its author the rest is equal, and that tile has been hashed already.
        let is_equal_elsewhere = || {
            differing_bits(now, &self.colors)
                .iter()
                .zip(bits)
                .all(|(differs, covered)| differs & !covered == 0)
        };
        if is_all(&bits) || is_equal_elsewhere() {
            return Rc::clone(&self.colors);
        }
        let mut tile = Tile::clone(now);
        copy_pixels(&mut tile, &self.colors, &bits);
        Rc::new(tile)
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
