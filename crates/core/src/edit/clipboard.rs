//! What was copied or cut.

use super::{Clip, DocumentEpoch, Selection, Session};
use crate::document::{Place, PlacedTile, Tileset};
use std::collections::HashMap;

#[derive(Clone, Debug)]
pub struct Clipboard {
    /// In plain colours.
    pub clip: Clip,
    cells: Option<Cells>,
}

/// Whole cells of a tilemap, with their tileset as it was then.
#[derive(Clone, Debug)]
struct Cells {
    clip: Clip,
    tileset: Tileset,
    epoch: DocumentEpoch,
}

impl From<Clip> for Clipboard {
    fn from(clip: Clip) -> Self {
        Self { clip, cells: None }
    }
}

impl Clipboard {
    /// With the cells that a selection is made of, if it is.
    pub fn with_cells(self, session: &Session, selection: &Selection, place: Place) -> Self {
        let document = session.document();
        let epoch = session.epoch;
        let cells = || {
            let tileset = document.tileset(document.layer(place.layer).ok()?.tileset()?).ok()?.clone();
            let carried = selection.pick_up(document, place);
            carried.cells.map(|_| Cells { clip: carried.clip, tileset, epoch })
        };
        Self { cells: cells(), ..self }
    }

    /// As cells, if the place has the same tileset, and that still has all of their tiles.
    pub fn cells_for(&self, session: &Session, place: Place) -> Option<Clip> {
        let Cells { clip, tileset: old, .. } =
            self.cells.as_ref().filter(|cells| cells.epoch == session.epoch)?;
        let document = session.document();
        let new =
            document.tileset(document.layer(place.layer).ok()?.tileset().filter(|id| *id == old.id)?).ok()?;
        let numbers: HashMap<_, u32> =
            (1..new.count).map(|number| (new.tile_ids.get(number as usize), number)).collect();
        let mut is_whole = true;
        let cel = clip.cel.mapped(&mut HashMap::new(), |value| {
            let placed = PlacedTile::of(value);
            let number = numbers.get(&old.tile_ids.get(placed.number as usize));
            is_whole &= number.is_some();
            PlacedTile { number: number.copied().unwrap_or(0), ..placed }.value()
        });
        is_whole.then(|| Clip { cel, ..clip.clone() })
    }
}
