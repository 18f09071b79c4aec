//! The memory behind history. Changes and patches share tiles, so each tile counts once.

use super::Patch;
use super::change::{Cover, Ops, RecordOp};
use crate::document::coverage_mask::Bits;
use crate::document::{CelChange, CelSettings, ContentId, Place, TILE_BYTES};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// Of an entry in a map of tiles.
const ENTRY_BYTES: usize = 32;

/// The tiles that something may be the last to hold, and the bytes of everything else in it.
#[derive(Debug, Default)]
pub struct MemoryUse {
    tiles: BTreeSet<ContentId>,
    other_bytes: usize,
}

impl MemoryUse {
    pub fn of_patch(patch: &Patch) -> Self {
        let (mut weight, mut seen) = (Self::default(), BTreeSet::new());
        weight.other_bytes = size_of_val(&patch.cels[..]) + size_of_val(&patch.held[..]);
        for CelChange { before, after, .. } in
            patch.held.iter().filter(|change| seen.insert([change.before.id(), change.after.id()]))
        {
            let sides = before.differing_keys(after).flat_map(|key| [before.tile(key), after.tile(key)]);
            weight.tiles.extend(sides.flatten().map(|tile| tile.id()));
            weight.other_bytes += before.tiles().len().max(after.tiles().len()) * ENTRY_BYTES;
        }
        if let Some((_, after)) = &patch.structure {
            weight.other_bytes += size_of_val(&after.frames[..])
                + size_of_val(&after.layers[..])
                + size_of_val(&after.slices[..])
                + after.cel_settings.len() * size_of::<(Place, CelSettings)>();
        }
        weight
    }

    pub fn of_ops(ops: &Ops) -> Self {
        let (mut weight, mut cels, mut tiles) = (Self::default(), BTreeSet::new(), BTreeSet::new());
        weight.other_bytes = ops.records.len() * 2 * size_of::<RecordOp>() + ops.writes.len() * ENTRY_BYTES;
        for write in ops.writes.values().filter(|write| cels.insert(Rc::as_ptr(write))) {
            weight.other_bytes += write.0.len() * ENTRY_BYTES;
            for tile in write.0.values().filter(|tile| tiles.insert(Rc::as_ptr(tile))) {
                weight.tiles.insert(tile.colors.id());
                match &tile.cover {
                    Cover::Pixels(_) => weight.other_bytes += size_of::<Bits>(),
                    Cover::Holding(expected) => weight.tiles.extend([expected.id()]),
                }
            }
        }
        weight
    }
}

#[derive(Default)]
pub struct Usage {
    tiles: BTreeMap<ContentId, usize>,
    other_bytes: usize,
}

impl Usage {
    pub fn bytes(&self) -> usize {
        self.tiles.len().saturating_mul(TILE_BYTES).saturating_add(self.other_bytes)
    }

    pub fn add(&mut self, weight: &MemoryUse) {
        self.other_bytes += weight.other_bytes;
        for id in &weight.tiles {
            *self.tiles.entry(*id).or_default() += 1;
        }
    }

    pub fn remove(&mut self, weight: &MemoryUse) {
        self.other_bytes -= weight.other_bytes;
        for id in &weight.tiles {
            if *self.tiles.entry(*id).and_modify(|count| *count -= 1).or_default() == 0 {
                self.tiles.remove(id);
            }
        }
    }
}
