//! Compares and restores cels tile by tile. Many cels share few tiles, so each case is worked out once.

use crate::document::{Cel, CelChange, ContentId, TILE_SIDE, Tile, tile_rect};
use crate::geometry::{Mask, Point, Span};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// A bit for each pixel of a tile, a word for each row.
type Bits = [u64; TILE_SIDE as usize];

fn differing_bits(before: &Tile, after: &Tile) -> Bits {
    let mut bits = [0; TILE_SIDE as usize];
    let [before, after] = [before, after].map(|tile| tile.pixels().chunks(TILE_SIDE as usize));
    for (word, (before, after)) in bits.iter_mut().zip(before.zip(after)) {
        for (x, (before, after)) in before.iter().zip(after).enumerate() {
            *word |= u64::from(before != after) << x;
        }
    }
    bits
}

/// The pixels that any of these changes touched.
pub fn changed_pixels<'a>(changes: impl IntoIterator<Item = &'a CelChange>) -> Mask {
    let mut changes = changes.into_iter().peekable();
    if changes.peek().is_none() {
        return Mask::default();
    }
    let blank = Rc::default();
    let (mut of_pairs, mut of_keys) = (HashMap::new(), BTreeMap::<Point, Bits>::new());
    for CelChange { before, after, .. } in changes {
        for key in before.differing_keys(after) {
            let [old, new] = [before, after].map(|cel| cel.tile(key).unwrap_or(&blank));
            let bits = of_pairs.entry((old.id(), new.id())).or_insert_with(|| differing_bits(old, new));
            let all = of_keys.entry(key).or_insert([0; TILE_SIDE as usize]);
            for (all, word) in all.iter_mut().zip(bits) {
                *all |= *word;
            }
        }
    }
    let mut spans = Vec::new();
    for (key, bits) in of_keys {
        let tile = tile_rect(key);
        for (mut word, y) in bits.into_iter().zip(tile.rows()) {
            while word != 0 {
                let start = word.trailing_zeros();
                let end = start + (word >> start).trailing_ones();
                spans.push(Span { y, left: tile.left + start as i32, right: tile.left + end as i32 - 1 });
                word &= u64::MAX.checked_shl(end).unwrap_or(0);
            }
        }
    }
    spans.into()
}

/// Takes changes back out of cels that have been drawn on since.
#[derive(Default)]
pub struct Restorer {
    /// Both by the ids of what is there now, what was before the change, and what it left.
    cels: HashMap<[ContentId; 3], Cel>,
    tiles: HashMap<[ContentId; 3], Rc<Tile>>,
}

impl Restorer {
    /// `now`, with the pixels that still hold what `change` wrote put back as they were.
    pub fn restored(&mut self, now: &Cel, CelChange { before, after, .. }: &CelChange) -> Cel {
        if now == after {
            return before.clone();
        }
        let restore = || {
            let (mut cel, blank) = (now.clone(), Rc::default());
            for key in before.differing_keys(after) {
                let tiles = [now, before, after].map(|cel| cel.tile(key).unwrap_or(&blank));
                let tile =
                    self.tiles.entry(tiles.map(|tile| tile.id())).or_insert_with(|| restored_tile(tiles));
                cel.tiles_mut().insert(key, Rc::clone(tile));
            }
            cel.tidy();
            cel
        };
        self.cels.entry([now, before, after].map(Cel::id)).or_insert_with(restore).clone()
    }
}

fn restored_tile([now, before, after]: [&Rc<Tile>; 3]) -> Rc<Tile> {
    if now.id() == after.id() {
        return Rc::clone(before);
    }
    let mut tile = Tile::clone(now);
    for (pixel, (before, after)) in
        tile.pixels_mut().iter_mut().zip(before.pixels().iter().zip(after.pixels()))
    {
        if pixel == after {
            *pixel = *before;
        }
    }
    Rc::new(tile)
}
