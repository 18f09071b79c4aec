//! Where a rectangle of pixels goes when it is scaled, skewed and turned, in that order.

use super::{COORDINATE_LIMIT, Point, Rect, point};

/// Between pixels: pixel (0,0) reaches from 0 to 1 each way.
pub type Position = [f64; 2];

/// Keeps a position that falls exactly between two pixels on one side, whatever the rounding.
const NUDGE: f64 = 1e-6;

pub fn distance(from: Position, to: Position) -> f64 {
    (to[0] - from[0]).hypot(to[1] - from[1])
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Placement {
    /// Where the pixels come from.
    pub frame: Rect,
    centre: Position,
    /// A negative side flips.
    pub size: [i32; 2],
    /// Degrees clockwise.
    pub angle: f64,
    /// Degrees, sideways and up or down.
    pub skew: [f64; 2],
    pub pivot: Position,
}

/// Right angles are exact.
fn turned([x, y]: Position, degrees: f64) -> Position {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    let (sine, cosine) = if degrees % 90.0 == 0.0 { (sine.round(), cosine.round()) } else { (sine, cosine) };
    [x * cosine - y * sine, x * sine + y * cosine]
}

impl Placement {
    pub const MAX_SKEW: i32 = 80;

    /// Leaves the frame as it is.
    pub fn of(frame: Rect) -> Self {
        let centre = frame.centre();
        let size = [frame.width(), frame.height()];
        Self { frame, centre, size, angle: 0.0, skew: [0.0; 2], pivot: centre }
    }

    /// For one that was read from bytes.
    pub fn is_valid(&self) -> bool {
        let is_within =
            |numbers: [f64; 2], most: i32| numbers.iter().all(|number| number.abs() <= most.into());
        self.frame.within_limit()
            && is_within(self.centre, COORDINATE_LIMIT)
            && is_within(self.size.map(f64::from), COORDINATE_LIMIT)
            && is_within(self.skew, Self::MAX_SKEW)
            && self.angle.is_finite()
    }

    pub fn is_turned(&self) -> bool {
        self.angle % 90.0 != 0.0
    }

    /// Whether there is room for the art's outline and small features beside the rest.
    pub fn keeps_details(&self) -> bool {
        2 * self.size[0].abs() >= self.frame.width() && 2 * self.size[1].abs() >= self.frame.height()
    }

    /// Shrinking by a whole factor is no squash, so that it undoes enlarging exactly.
    pub fn is_squashed(&self) -> bool {
        let shrinks_by_fraction = |new: i32, old: i32| new.abs() < old && 2 * new.abs() != old;
        self.keeps_details()
            && (shrinks_by_fraction(self.size[0], self.frame.width())
                || shrinks_by_fraction(self.size[1], self.frame.height()))
    }

    fn slopes(&self) -> [f64; 2] {
        self.skew.map(|degrees| degrees.to_radians().tan())
    }

    /// From the centre to a part of the box. Parts run from -0.5 to 0.5 each way.
    fn offset_of(&self, part: Position) -> Position {
        let [x, y] = [0, 1].map(|axis| part[axis] * f64::from(self.size[axis]));
        let [sideways, upward] = self.slopes();
        let y = y + upward * x;
        turned([x + sideways * y, y], self.angle)
    }

    /// An offset on the canvas, along the box's own sides.
    pub fn along_sides(&self, offset: Position) -> Position {
        let [x, y] = turned(offset, -self.angle);
        let [sideways, upward] = self.slopes();
        let x = x - sideways * y;
        [x, y - upward * x]
    }

    /// An upright box lies on whole pixels.
    fn middle(&self) -> Position {
        if self.is_turned() || self.skew != [0.0; 2] {
            return self.centre;
        }
        let half = self.offset_of([0.5; 2]).map(f64::abs);
        [0, 1].map(|axis| (self.centre[axis] - half[axis] + 0.5 - NUDGE).floor() + half[axis])
    }

    pub fn position_of(&self, part: Position) -> Position {
        let middle = self.middle();
        let offset = self.offset_of(part);
        [middle[0] + offset[0], middle[1] + offset[1]]
    }

    pub fn part_at(&self, position: Position) -> Position {
        let middle = self.middle();
        let along = self.along_sides([position[0] - middle[0], position[1] - middle[1]]);
        [0, 1].map(|axis| along[axis] / f64::from(self.size[axis]))
    }

    /// Where a position of the frame goes.
    pub fn carry(&self, source: Position) -> Position {
        self.position_of(Self::of(self.frame).part_at(source))
    }

    /// For the middle of each pixel, the position in the frame that it shows.
    pub fn sources(&self) -> impl Fn(Point) -> Position + use<> {
        let source = |at: Point| Self::of(self.frame).position_of(self.part_at(at.centre()));
        let [origin, across, down] = [point(0, 0), point(1, 0), point(0, 1)].map(source);
        let [across, down] = [across, down].map(|step| [step[0] - origin[0], step[1] - origin[1]]);
        move |at| {
            let (x, y) = (f64::from(at.x), f64::from(at.y));
            [origin[0] + x * across[0] + y * down[0] + NUDGE, origin[1] + x * across[1] + y * down[1] + NUDGE]
        }
    }

    /// Around where a part of the frame goes.
    pub fn bounds_of(&self, part: Rect) -> Rect {
        let (across, down) = ([part.left, part.right + 1], [part.top, part.bottom + 1]);
        let corners =
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| self.carry([across[x].into(), down[y].into()]));
        let extreme = |axis: usize, pick: fn(f64, f64) -> f64| {
            corners.iter().map(|corner| corner[axis]).fold(corners[0][axis], pick).clamp(-1e8, 1e8)
        };
        let [left, top] = [0, 1].map(|axis| (extreme(axis, f64::min) + NUDGE).floor() as i32);
        let [right, bottom] = [0, 1].map(|axis| (extreme(axis, f64::max) - NUDGE).floor() as i32);
        [left, top, right, bottom].into()
    }

    pub fn shifted(self, by: Point) -> Self {
        let shift = |[x, y]: Position| [x + f64::from(by.x), y + f64::from(by.y)];
        Self { centre: shift(self.centre), pivot: shift(self.pivot), ..self }
    }

    /// About the pivot.
    pub fn turned_to(self, angle: f64) -> Self {
        let arm =
            turned([self.centre[0] - self.pivot[0], self.centre[1] - self.pivot[1]], angle - self.angle);
        let angle = 180.0 - (180.0 - angle).rem_euclid(360.0);
        Self { centre: [self.pivot[0] + arm[0], self.pivot[1] + arm[1]], angle, ..self }
    }

    /// With another size or skew. One part of the box stays where it is, and the pivot stays on its pixel.
    pub fn reshaped(self, size: [i32; 2], skew: [f64; 2], anchor: Position) -> Self {
        let skew = skew.map(|degrees| degrees.clamp((-Self::MAX_SKEW).into(), Self::MAX_SKEW.into()));
        let mut new = Self { size, skew, ..self };
        let fixed = self.position_of(anchor);
        let offset = new.offset_of(anchor);
        new.centre = [fixed[0] - offset[0], fixed[1] - offset[1]];
        Self { pivot: new.position_of(self.part_at(self.pivot)), ..new }
    }

    /// From its first corner.
    pub fn sized(self, size: [i32; 2]) -> Self {
        self.reshaped(size, self.skew, [-0.5; 2])
    }
}
