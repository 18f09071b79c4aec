//! Dither patterns and gradients.

use crate::color::Color;
use crate::geometry::{Point, Rect, point};

const BAYER: [[i32; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// Chooses between two colours. Anchored to the coordinates, so neighbouring fills line up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    Checker { size: i32 },
    Dither { percent: i32 },
}

fn is_past(at: Point, part: i64, whole: i64) -> bool {
    i64::from(2 * Pattern::rank(at) + 1) * whole < 32 * part
}

impl Pattern {
    /// A pixel's rank, 0 to 15, in the 4×4 Bayer matrix.
    pub fn rank(at: Point) -> i32 {
        BAYER[at.y.rem_euclid(4) as usize][at.x.rem_euclid(4) as usize]
    }

    pub fn takes_second(self, at: Point) -> bool {
        match self {
            Self::Checker { size } => (at.x.div_euclid(size) + at.y.div_euclid(size)) % 2 != 0,
            Self::Dither { percent } => is_past(at, percent.into(), 100),
        }
    }
}

/// Evenly spaced colours, dithered into each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    pub stops: Vec<Color>,
    /// Twice where the first and the last stop are, so that they can lie between pixels.
    pub doubled_ends: [Point; 2],
    /// In circles about the first end.
    pub radial: bool,
    /// On a canvas that repeats, the copy of it that the gradient lies across.
    pub lap: Option<Rect>,
    /// Whether a transparent stop erases, or leaves what is there.
    pub erases: bool,
}

impl Gradient {
    pub fn between(from: Point, to: Point, stops: Vec<Color>, radial: bool) -> Self {
        Self { stops, doubled_ends: [from + from, to + to], radial, lap: None, erases: true }
    }

    /// From the middle of a rectangle to the middles of its furthest sides.
    pub fn within(rect: Rect, stops: Vec<Color>) -> Self {
        let middle = point(rect.left + rect.right, rect.top + rect.bottom);
        let end = middle + point(rect.width().max(rect.height()) - 1, 0);
        Self { stops, doubled_ends: [middle, end], radial: true, lap: None, erases: true }
    }

    /// Whether it leaves some pixels as they are.
    pub fn spares(&self) -> bool {
        !self.erases && self.stops.contains(&Color::EMPTY)
    }

    pub fn color(&self, at: Point) -> Color {
        let [from, to] = self.doubled_ends;
        let seen = self.lap.map_or(at, |lap| lap.wrap(at));
        let dot = |one: Point, other: Point| {
            i64::from(one.x) * i64::from(other.x) + i64::from(one.y) * i64::from(other.y)
        };
        let way = to - from;
        let offset = seen + seen - from;
        let whole = dot(way, way).max(1);
        let part = if self.radial {
            (dot(offset, offset) as f64 * whole as f64).sqrt() as i64
        } else {
            dot(offset, way)
        };
        let along = part.clamp(0, whole) * (self.stops.len() as i64 - 1).max(0);
        let stop = (along / whole) as usize + usize::from(is_past(at, along % whole, whole));
        self.stops.get(stop).copied().unwrap_or_default()
    }
}
