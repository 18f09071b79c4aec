//! The long part of a large read, done ahead of the call and in slices. The call uses it if the art is still the same,
//! so its answer does not depend on it.

use super::MAX_RESULT;
use super::overview::{ScaledRegion, shrunk_rows};
use crate::document::{Cel, ContentId, Stack, tile_keys};
use crate::error::Result;
use crate::geometry::Rect;

/// A read of fewer pixels than this, over all its layers, takes less than a frame.
const LARGE: u64 = 1 << 19;
/// A result leaves at least this much for its picture, but for rare long lists.
const LIKELY_ROOM: usize = MAX_RESULT * 3 / 4;

/// What a call of `read_canvas` will look at.
pub struct LargeRead {
    pub(super) stack: Stack,
    pub(super) canvas: Rect,
    pub(super) asked: Option<Rect>,
    pub(super) may_be_overview: bool,
}

pub struct PrecomputedRead {
    of: (ContentId, Rect, Option<Rect>),
    pub(super) flattened: Cel,
    pub(super) miniatures: Vec<ScaledRegion>,
}

impl LargeRead {
    fn name(&self) -> (ContentId, Rect, Option<Rect>) {
        (self.stack.id(), self.canvas, self.asked)
    }

    fn area(&self) -> Option<Rect> {
        self.stack.bounds()?.intersect(self.asked.unwrap_or(self.canvas))
    }

    pub(super) fn is_large(&self) -> bool {
        self.area().is_some_and(|area| area.area() * self.stack.0.len() as u64 > LARGE)
    }

    /// What was foreseen, if that was this, and otherwise the least that a read needs.
    pub(super) fn seen(&self, precomputed: Option<PrecomputedRead>) -> PrecomputedRead {
        precomputed.filter(|precomputed| precomputed.of == self.name()).unwrap_or_else(|| PrecomputedRead {
            of: self.name(),
            flattened: self.stack.flatten(self.asked.unwrap_or(self.canvas)),
            miniatures: Vec::new(),
        })
    }

    /// `give_way` is awaited between small pieces of work, and stops it by failing.
    pub async fn precompute(self, mut give_way: impl AsyncFnMut() -> Result<()>) -> Result<PrecomputedRead> {
        let (mut flattened, mut miniatures) = (Cel::default(), Vec::new());
        for key in self.area().into_iter().flat_map(tile_keys) {
            give_way().await?;
            let tile = self.stack.tile(key).filter(|tile| tile.coverage().bounds.is_some());
            flattened.tiles_mut().extend(tile.map(|tile| (key, tile)));
        }
        let region = self.asked.or(flattened.bounds()).filter(|_| self.may_be_overview);
        for (region, scale) in
            region.iter().flat_map(|region| ScaledRegion::scales(*region).map(|scale| (*region, scale)))
        {
            let mut rows = Vec::new();
            for row in shrunk_rows(&flattened, region, scale) {
                rows.push(row);
                give_way().await?;
            }
            let miniature = ScaledRegion::new(scale, rows);
            let fits = miniature.within(LIKELY_ROOM).is_some();
            miniatures.push(miniature);
            if fits {
                break;
            }
        }
        give_way().await?;
        Ok(PrecomputedRead { of: self.name(), flattened, miniatures })
    }
}
