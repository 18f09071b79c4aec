use crate::geometry::{Point, Rect};

const BAYER: [[i32; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// Chooses between two colours. Anchored to the coordinates, so neighbouring fills line up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    Checker { size: i32 },
    Dither { percent: i32 },
    Gradient { across: Rect, horizontal: bool },
}

impl Pattern {
    /// A pixel's rank, 0 to 15, in the 4×4 Bayer matrix.
    pub fn rank(at: Point) -> i32 {
        BAYER[at.y.rem_euclid(4) as usize][at.x.rem_euclid(4) as usize]
    }

    pub fn takes_second(self, at: Point) -> bool {
        let dithered = |part: i32, whole: i32| (2 * Self::rank(at) + 1) * whole < 32 * part;
        match self {
            Self::Checker { size } => (at.x.div_euclid(size) + at.y.div_euclid(size)) % 2 != 0,
            Self::Dither { percent } => dithered(percent, 100),
            Self::Gradient { across, horizontal: true } => dithered(at.x - across.left, across.width() - 1),
            Self::Gradient { across, horizontal: false } => dithered(at.y - across.top, across.height() - 1),
        }
    }
}
