//! What one revision changed on screen. The rules, the journal and the feed read this.

use crate::document::coverage_mask::{bounds_of, count_of, differing_bits, in_both};
use crate::document::{CelChange, Document, Picture, Place, Structure, Tile, tile_rect};
use crate::geometry::{Point, Rect};
use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Patch {
    /// Before and after, if it changed.
    pub structure: Option<(Arc<Structure>, Arc<Structure>)>,
    /// Each place where that shows, in order. A swatch that recolours the art is a change of structure alone.
    pub cels: Vec<Redrawn>,
    /// The values that changed, by home.
    pub held: Vec<CelChange>,
    tally: OnceCell<PatchStats>,
    area: OnceCell<Option<Rect>>,
}

#[derive(Clone, Debug)]
pub struct Redrawn {
    pub place: Place,
    pub before: Picture,
    pub after: Picture,
}

/// Compares tiles, and each distinct pair of them once.
pub(super) struct Comparison<T>(pub HashMap<[Option<u128>; 2], T>);

impl<T: Copy> Comparison<T> {
    pub fn of(&mut self, change: &Redrawn, key: Point, compare: fn(&Tile, &Tile) -> T) -> T {
        let sides = [&change.before, &change.after];
        *self.0.entry(sides.map(|side| side.signature(key))).or_insert_with(|| {
            let [old, new] = sides.map(|side| side.tile(key).unwrap_or_default());
            compare(&old, &new)
        })
    }
}

/// The pixels that really changed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PatchStats {
    pub painted: u64,
    pub erased: u64,
}

impl PatchStats {
    fn of_tiles(before: &Tile, after: &Tile) -> Self {
        let changed = differing_bits(before, after);
        let painted = count_of(&in_both(&changed, &after.painted_bits()));
        Self { painted: painted as u64, erased: (count_of(&changed) - painted) as u64 }
    }

    fn add(&mut self, other: PatchStats) {
        self.painted += other.painted;
        self.erased += other.erased;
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
        let held = before.changes_to(after);
        let mut places = BTreeSet::new();
        for document in [after].into_iter().chain((!same).then_some(before)) {
            let homes = document.homes();
            places.extend(held.iter().flat_map(|change| homes.places(change.place)));
            let source =
                |document: &Document, place: Place| (document.home(place), document.settings(place).offset);
            let settings = document.cel_settings.keys().take_while(|_| !same);
            places.extend(settings.filter(|place| source(before, **place) != source(after, **place)));
        }
        let redrawn = |place| Redrawn { place, before: before.picture(place), after: after.picture(place) };
        let differs = |change: &Redrawn| {
            change.before != change.after && !(change.before.is_empty() && change.after.is_empty())
        };
        Self {
            structure,
            cels: places.into_iter().map(redrawn).filter(differs).collect(),
            held,
            ..Self::default()
        }
    }

    pub fn change_at(&self, place: Place) -> Option<&Redrawn> {
        self.cels.binary_search_by_key(&place, |change| change.place).ok().map(|index| &self.cels[index])
    }

    pub fn is_empty(&self) -> bool {
        self.structure.is_none() && self.held.is_empty()
    }

    /// Around the pixels that changed. A tile that lies within what has been found so far is not looked at.
    pub fn area(&self) -> Option<Rect> {
        *self.area.get_or_init(|| {
            let (mut seen, mut of_tiles) = (HashSet::new(), Comparison(HashMap::new()));
            let mut area: Option<Rect> = None;
            for change in
                self.cels.iter().filter(|change| seen.insert((change.before.id(), change.after.id())))
            {
                for key in change.before.differing_keys(&change.after) {
                    let tile = tile_rect(key);
                    if area.is_none_or(|area| !area.encloses(tile)) {
                        let changed =
                            of_tiles.of(change, key, |old, new| bounds_of(&differing_bits(old, new)));
                        area = Rect::around(
                            area.into_iter().chain(changed.map(|part| part.shifted(tile.origin()))),
                        );
                    }
                }
            }
            area
        })
    }

    pub fn tally(&self) -> PatchStats {
        *self.tally.get_or_init(|| {
            let mut of_cels = HashMap::new();
            let mut of_tiles = Comparison(HashMap::new());
            let mut total = PatchStats::default();
            for change in &self.cels {
                let tally = of_cels.entry((change.before.id(), change.after.id())).or_insert_with(|| {
                    let mut tally = PatchStats::default();
                    for key in change.before.differing_keys(&change.after) {
                        tally.add(of_tiles.of(change, key, PatchStats::of_tiles));
                    }
                    tally
                });
                total.add(*tally);
            }
            total
        })
    }
}
