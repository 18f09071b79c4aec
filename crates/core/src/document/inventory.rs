//! Counts the uses of each distinct cel and tile, for the size limit and for sharing.

use super::{Cel, CelChange, ContentId, Document, TILE_BYTES, Tile};
use crate::ensure;
use crate::error::Result;
use std::collections::BTreeMap;
use std::rc::Rc;

pub const MAX_DOCUMENT_BYTES: usize = 256 << 20;
const MAX_REFERENCES: usize = 1_000_000;

#[derive(Default)]
pub struct Inventory {
    cels: BTreeMap<ContentId, (Cel, usize)>,
    tiles: BTreeMap<ContentId, (Rc<Tile>, usize)>,
    references: usize,
}

/// Whether this is the first use.
fn acquire<T: Clone>(uses: &mut BTreeMap<ContentId, (T, usize)>, id: ContentId, item: &T) -> bool {
    let (_, count) = uses.entry(id).or_insert_with(|| (item.clone(), 0));
    *count += 1;
    *count == 1
}

/// Whether that was the last use.
fn release<T>(uses: &mut BTreeMap<ContentId, (T, usize)>, id: ContentId) -> bool {
    let Some((_, count)) = uses.get_mut(&id) else { return false };
    *count -= 1;
    *count == 0 && uses.remove(&id).is_some()
}

impl Inventory {
    pub fn of(document: &Document) -> Self {
        let mut inventory = Self::default();
        inventory.exchange(document.cels().map(|(_, cel)| cel), std::iter::empty());
        inventory
    }

    pub fn apply(&mut self, changes: &[CelChange]) {
        self.exchange(
            changes.iter().map(|change| &change.after),
            changes.iter().map(|change| &change.before),
        );
    }

    /// Applies changes, unless the result is past a limit.
    pub fn admit(&mut self, changes: &[CelChange]) -> Result<()> {
        self.apply(changes);
        self.check_limits().inspect_err(|_| self.take_back(changes))
    }

    pub fn take_back(&mut self, changes: &[CelChange]) {
        self.exchange(
            changes.iter().map(|change| &change.before),
            changes.iter().map(|change| &change.after),
        );
    }

    fn exchange<'a>(&mut self, added: impl Iterator<Item = &'a Cel>, removed: impl Iterator<Item = &'a Cel>) {
        for cel in added.filter(|cel| !cel.is_empty()) {
            if acquire(&mut self.cels, cel.id(), cel) {
                self.references += cel.tiles().len();
                for tile in cel.tiles().values() {
                    acquire(&mut self.tiles, tile.id(), tile);
                }
            }
        }
        for cel in removed.filter(|cel| !cel.is_empty()) {
            if release(&mut self.cels, cel.id()) {
                self.references -= cel.tiles().len();
                for tile in cel.tiles().values() {
                    release(&mut self.tiles, tile.id());
                }
            }
        }
    }

    /// An equal cel that is made of the counted tiles, so that equal content is held once.
    pub fn shared(&mut self, id: ContentId) -> Cel {
        let Some((cel, _)) = self.cels.get_mut(&id) else { return Cel::default() };
        let counted =
            |tile: &Rc<Tile>| Rc::clone(self.tiles.get(&tile.id()).map_or(tile, |(counted, _)| counted));
        if cel.tiles().values().any(|tile| !Rc::ptr_eq(tile, &counted(tile))) {
            *cel = cel.tiles().iter().map(|(key, tile)| (*key, counted(tile))).collect();
        }
        cel.clone()
    }

    pub fn bytes(&self) -> usize {
        self.tiles.len() * TILE_BYTES
    }

    pub fn check_limits(&self) -> Result<()> {
        ensure!(
            self.bytes() <= MAX_DOCUMENT_BYTES && self.references <= MAX_REFERENCES,
            LimitExceeded,
            "The document would pass 256 MiB of distinct pixels or a million tiles. Remove frames or layers, or crop it."
        );
        Ok(())
    }
}
