//! Round and square brushes, and the pixels that a stroke with one covers.

use super::curves::ellipse;
use crate::geometry::{Mask, Rect, Span, point};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Brush {
    pub size: i32,
    pub round: bool,
}

impl Brush {
    pub const PIXEL: Brush = Brush { size: 1, round: false };
    pub const MAX_SIZE: i32 = 32;

    /// The pixels of one dab at (0,0).
    pub fn tip(self) -> Mask {
        let size = self.size.clamp(1, Self::MAX_SIZE);
        let square = Rect::sized(point(-(size / 2), -(size / 2)), size, size);
        if self.round { ellipse(square) } else { square.into() }
    }

    /// A dab at every pixel of a trail.
    pub fn sweep(self, trail: &Mask) -> Mask {
        let tip = self.tip();
        let dabs = |run: Span| {
            tip.spans().iter().map(move |row| Span {
                y: run.y + row.y,
                left: run.left + row.left,
                right: run.right + row.right,
            })
        };
        trail.spans().iter().copied().flat_map(dabs).collect()
    }
}
