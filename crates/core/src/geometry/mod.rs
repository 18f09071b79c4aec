//! Points, inclusive rectangles and masks. x grows right and y grows down.

mod mask;
mod placement;

pub use mask::{Mask, Span, runs_of};
pub use placement::{Placement, Position, distance};
use serde::{Deserialize, Serialize};

/// No coordinate that reaches a command lies further from the origin.
pub const COORDINATE_LIMIT: i32 = 16_384;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

pub const fn point(x: i32, y: i32) -> Point {
    Point { x, y }
}

impl Point {
    pub fn centre(self) -> Position {
        [f64::from(self.x) + 0.5, f64::from(self.y) + 0.5]
    }

    /// The pixel that a position is in, or the nearest within the limit.
    pub fn under(position: Position) -> Self {
        let [x, y] = position.map(|along| (along.floor() as i32).clamp(-COORDINATE_LIMIT, COORDINATE_LIMIT));
        point(x, y)
    }
    pub fn within_limit(self) -> bool {
        Rect::between(self, self).within_limit()
    }
}

impl std::ops::Add for Point {
    type Output = Point;
    fn add(self, other: Point) -> Point {
        point(self.x + other.x, self.y + other.y)
    }
}

impl std::ops::Sub for Point {
    type Output = Point;
    fn sub(self, other: Point) -> Point {
        point(self.x - other.x, self.y - other.y)
    }
}

/// Never empty: all four sides are inside it. In JSON it is `[left, top, right, bottom]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "[i32; 4]", into = "[i32; 4]")]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl From<[i32; 4]> for Rect {
    fn from([x0, y0, x1, y1]: [i32; 4]) -> Self {
        Self { left: x0.min(x1), top: y0.min(y1), right: x0.max(x1), bottom: y0.max(y1) }
    }
}

impl From<Rect> for [i32; 4] {
    fn from(rect: Rect) -> Self {
        [rect.left, rect.top, rect.right, rect.bottom]
    }
}

impl std::fmt::Display for Rect {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "[{},{},{},{}]", self.left, self.top, self.right, self.bottom)
    }
}

impl Rect {
    pub fn between(first: Point, second: Point) -> Self {
        [first.x, first.y, second.x, second.y].into()
    }

    pub fn sized(origin: Point, width: i32, height: i32) -> Self {
        Self::between(origin, origin + point(width - 1, height - 1))
    }

    pub fn width(self) -> i32 {
        self.right - self.left + 1
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top + 1
    }

    pub fn area(self) -> u64 {
        self.width() as u64 * self.height() as u64
    }

    pub fn origin(self) -> Point {
        point(self.left, self.top)
    }

    pub fn centre(self) -> Position {
        [f64::from(self.left + self.right + 1) / 2.0, f64::from(self.top + self.bottom + 1) / 2.0]
    }

    pub fn rows(self) -> std::ops::RangeInclusive<i32> {
        self.top..=self.bottom
    }

    pub fn columns(self) -> std::ops::RangeInclusive<i32> {
        self.left..=self.right
    }

    /// One for each row.
    pub fn spans(self) -> impl Iterator<Item = Span> {
        self.rows().map(move |y| Span { y, left: self.left, right: self.right })
    }

    /// Row by row, left to right.
    pub fn points(self) -> impl Iterator<Item = Point> {
        self.rows().flat_map(move |y| self.columns().map(move |x| point(x, y)))
    }

    pub fn contains(self, at: Point) -> bool {
        self.columns().contains(&at.x) && self.rows().contains(&at.y)
    }

    pub fn encloses(self, other: Rect) -> bool {
        self.union(other) == self
    }

    pub fn within_limit(self) -> bool {
        <[i32; 4]>::from(self).iter().all(|side| (-COORDINATE_LIMIT..=COORDINATE_LIMIT).contains(side))
    }

    pub fn intersect(self, other: Rect) -> Option<Rect> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let (right, bottom) = (self.right.min(other.right), self.bottom.min(other.bottom));
        (left <= right && top <= bottom).then_some(Rect { left, top, right, bottom })
    }

    pub fn union(self, other: Rect) -> Rect {
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        Rect { left, top, right: self.right.max(other.right), bottom: self.bottom.max(other.bottom) }
    }

    pub fn around(rects: impl IntoIterator<Item = Rect>) -> Option<Rect> {
        rects.into_iter().reduce(Rect::union)
    }

    pub fn shifted(self, by: Point) -> Rect {
        Rect::sized(self.origin() + by, self.width(), self.height())
    }

    pub fn grown(self, by: i32) -> Rect {
        [self.left - by, self.top - by, self.right + by, self.bottom + by].into()
    }

    /// Where a point lands when the rectangle repeats in every direction.
    pub fn wrap(self, at: Point) -> Point {
        let offset = at - self.origin();
        self.origin() + point(offset.x.rem_euclid(self.width()), offset.y.rem_euclid(self.height()))
    }
}
