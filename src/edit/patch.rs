//! What one revision changed on screen. The rules, the journal and the feed read this.
use crate::document::{CelChange, Document, Place, Structure, TILE_SIDE, Tile, tile_rect};
use crate::geometry::{Point, Rect};
use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Patch {
    /// Before and after, if it changed.
    pub structure: Option<(Arc<Structure>, Arc<Structure>)>,
    /// In order of place.
    pub cels: Vec<CelChange>,
    tally: OnceCell<Tally>,
}

/// The pixels that really changed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub painted: u64,
    pub erased: u64,
    pub bounds: Option<Rect>,
}

impl Tally {
    fn of_tiles(before: &Tile, after: &Tile) -> Self {
        let (mut changed, mut erased, mut columns, mut rows) = (0, 0, 0_u64, 0_u64);
        for (index, (before, after)) in before.pixels().iter().zip(after.pixels()).enumerate() {
            if before != after {
                changed += 1;
                erased += u64::from(after.is_empty());
                columns |= 1 << (index % TILE_SIDE as usize);
                rows |= 1 << (index / TILE_SIDE as usize);
            }
        }
        let sides = [
            columns.trailing_zeros(),
            rows.trailing_zeros(),
            columns.checked_ilog2().unwrap_or(0),
            rows.checked_ilog2().unwrap_or(0),
        ];
        Self {
            painted: changed - erased,
            erased,
            bounds: (changed > 0).then(|| sides.map(|side| side as i32).into()),
        }
    }

    fn add(&mut self, other: Tally, offset: Point) {
        self.painted += other.painted;
        self.erased += other.erased;
        self.bounds =
            Rect::around(self.bounds.into_iter().chain(other.bounds.map(|bounds| bounds.shifted(offset))));
    }

    pub fn changed(self) -> u64 {
        self.painted + self.erased
    }
}

impl Patch {
    pub fn between(before: &Document, after: &Document) -> Self {
        let same =
            Arc::ptr_eq(before.structure(), after.structure()) || before.structure() == after.structure();
        let structure = (!same).then(|| (Arc::clone(before.structure()), Arc::clone(after.structure())));
        let mut cels = before.changes_to(after);
        cels.sort_unstable_by_key(|change| change.place);
        Self { structure, cels, tally: OnceCell::new() }
    }

    pub fn change_at(&self, place: Place) -> Option<&CelChange> {
        self.cels.binary_search_by_key(&place, |change| change.place).ok().map(|index| &self.cels[index])
    }

    pub fn is_empty(&self) -> bool {
        self.structure.is_none() && self.cels.is_empty()
    }

    pub fn tally(&self) -> Tally {
        *self.tally.get_or_init(|| {
            let blank = Rc::default();
            let (mut of_cels, mut of_tiles) = (HashMap::new(), HashMap::new());
            let mut total = Tally::default();
            for CelChange { before, after, .. } in &self.cels {
                let tally = of_cels.entry((before.id(), after.id())).or_insert_with(|| {
                    let mut tally = Tally::default();
                    for key in before.differing_keys(after) {
                        let [old, new] = [before, after].map(|cel| cel.tile(key).unwrap_or(&blank));
                        let of_tile =
                            of_tiles.entry((old.id(), new.id())).or_insert_with(|| Tally::of_tiles(old, new));
                        tally.add(*of_tile, tile_rect(key).origin());
                    }
                    tally
                });
                total.add(*tally, Point::default());
            }
            total
        })
    }
}
