//! The pixels along the edge of some art, for outlines, shadows and bevels.

use crate::geometry::{Mask, Point, Rect, point};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edge {
    Outside {
        corners: bool,
    },
    Inside {
        corners: bool,
    },
    /// Where the art would be if it were moved this far.
    Shadow(Point),
    /// The art's own pixels that are open at the top or the left.
    Lit,
    /// Likewise at the bottom or the right.
    Unlit,
}

impl Edge {
    /// How far from the art it may lie.
    pub fn reach(self) -> i32 {
        if let Self::Shadow(offset) = self { offset.x.abs().max(offset.y.abs()) } else { 1 }
    }

    /// `art` is the part of `painted` that is meant. The opposite sides of `lap` are neighbours.
    pub fn of(self, art: &Mask, painted: &Mask, lap: Option<Rect>) -> Mask {
        let landed = |mask: Mask| lap.map(|lap| mask.wrapped(lap)).unwrap_or(mask);
        let open_towards = |way: i32| {
            let [beside, upright] =
                [point(-way, 0), point(0, -way)].map(|step| landed(painted.shifted(step)));
            art.subtract(&beside.intersect(&upright))
        };
        match self {
            Self::Outside { corners } => landed(art.halo(corners)).subtract(painted),
            Self::Inside { corners } => {
                landed(Self::Outside { corners }.of(art, painted, lap).halo(corners)).intersect(art)
            }
            Self::Shadow(offset) => landed(art.shifted(offset)).subtract(painted),
            Self::Lit => open_towards(-1),
            Self::Unlit => open_towards(1),
        }
    }
}
