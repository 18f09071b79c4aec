//! Writes of pixels, tile by tile. Many cels share few tiles, so each case is worked out once.

use crate::color::Color;
use crate::document::coverage_mask::{
    ALL, Bits, CoverageMask, bounds_of, copy_pixels, differing_bits, in_both, is_all, is_none,
};
use crate::document::{Cel, ContentId, Document, Place, TILE_SIDE, Tile, tile_rect};
use crate::geometry::{Point, Rect, runs_of};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

const SIDE: usize = TILE_SIDE as usize;

/// Which pixels of a tile are written.
#[derive(Debug)]
pub enum Cover {
    Pixels(Box<Bits>),
    /// Those that still hold what this tile does: for taking a step back, or converting colours, while someone else
    /// paints.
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

    fn expected(&self) -> Option<&Rc<Tile>> {
        if let Cover::Holding(expected) = &self.cover { Some(expected) } else { None }
    }

    /// The palette entries or placed tiles that it writes or expects.
    pub(super) fn codes(&self) -> BTreeSet<Color> {
        let mut codes = BTreeSet::new();
        for tile in self.expected().into_iter().chain([&self.colors]).filter(|tile| tile.coverage().coded) {
            for (row, word) in tile.pixels().chunks(SIDE).zip(self.bits()) {
                let runs = runs_of(word).flat_map(|run| row[run].chunk_by(|left, right| left == right));
                codes.extend(runs.map(|run| run[0]).filter(|value| value.as_code().is_some()));
            }
        }
        codes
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
        let painted = in_both(&self.bits(), &self.colors.painted_bits());
        Some(bounds_of(&painted)?.shifted(tile_rect(key).origin()))
    }
}

/// What a change writes to one cel.
#[derive(Debug, Default)]
pub struct Write(pub BTreeMap<Point, Rc<TileWrite>>);

impl Write {
    pub fn coverage_mask(&self) -> CoverageMask {
        let mut coverage_mask = CoverageMask::default();
        for (key, tile) in &self.0 {
            coverage_mask.add_tile(*key, &tile.bits());
        }
        coverage_mask
    }

    pub fn overlaps(&self, other: &Write) -> bool {
        let mut pairs = self.0.iter().filter_map(|(key, own)| Some((own.bits(), other.0.get(key)?.bits())));
        pairs.any(|(own, other)| !is_none(&in_both(&own, &other)))
    }

    /// What it writes, and nothing else.
    pub(super) fn painted(&self) -> Cel {
        let mut painted = Cel::default();
        painted.copy_coverage_mask(&self.cel_of(|tile| Some(&tile.colors)), &self.coverage_mask());
        painted
    }

    fn cel_of(&self, part: impl Fn(&TileWrite) -> Option<&Rc<Tile>>) -> Cel {
        self.0.iter().filter_map(|(key, tile)| Some((*key, Rc::clone(part(tile)?)))).collect()
    }

    /// With other values in the same pixels.
    pub(super) fn mapped(&self, mut change: impl FnMut(&Rc<Tile>) -> Rc<Tile>) -> Self {
        let mapped = |(key, tile): (&Point, &Rc<TileWrite>)| {
            let cover = match &tile.cover {
                Cover::Pixels(bits) => Cover::Pixels(bits.clone()),
                Cover::Holding(expected) => Cover::Holding(change(expected)),
            };
            (*key, Rc::new(TileWrite { cover, colors: change(&tile.colors) }))
        };
        Self(self.0.iter().map(mapped).collect())
    }

    /// With the same values in other pixels.
    pub(super) fn relocated(&self, moved: impl Fn(&Cel) -> Cel, is_conditional: bool) -> Self {
        let mut covered = Cel::default();
        covered.fill_coverage_mask(&self.coverage_mask(), Color::BLACK);
        let [colors, expected] = [self.painted(), self.cel_of(TileWrite::expected)].map(|cel| moved(&cel));
        let relocated = |(key, covered): (&Point, &Rc<Tile>)| {
            let bits = covered.painted_bits();
            let [colors, expected] = [&colors, &expected].map(|cel| {
                let mut part = Tile::default();
                cel.tile(*key).inspect(|tile| copy_pixels(&mut part, tile, &bits));
                Rc::new(part)
            });
            let cover = if is_conditional { Cover::Holding(expected) } else { Cover::Pixels(Box::new(bits)) };
            (*key, Rc::new(TileWrite { cover, colors }))
        };
        Self(moved(&covered).tiles().iter().map(relocated).collect())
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
    let structure = std::sync::Arc::clone(document.structure());
    let mut writer = CelWriter::default();
    let homes = structure.homes();
    for (home, write) in writes.iter().filter(|(home, _)| homes.holds(**home)) {
        document.hold(*home, writer.onto(&document.held(*home), write));
    }
}

/// Applies the writes of one change.
#[derive(Default)]
pub(super) struct CelWriter {
    cels: HashMap<(*const Write, ContentId), Cel>,
    tiles: HashMap<(*const TileWrite, ContentId), Rc<Tile>>,
}

impl CelWriter {
    pub(super) fn onto(&mut self, now: &Cel, write: &Rc<Write>) -> Cel {
        let written = || {
            let mut cel = now.clone();
            let blank = Rc::default();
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
