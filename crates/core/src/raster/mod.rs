//! Turns shapes into masks. Nothing here knows about a document.

mod brush;
mod curves;
mod edges;
mod flood;
mod lines;
mod pattern;
mod text;

pub use brush::Brush;
pub use edges::Edge;
pub use flood::connected;
pub use lines::{line, polyline, without_corners};
pub use pattern::{Gradient, Pattern};
pub use text::{Alignment, Font, Lettering};

use crate::geometry::{Mask, Point, Rect};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Mask(Rc<Mask>),
    /// An open polyline.
    Path {
        points: Vec<Point>,
        brush: Brush,
        pixel_perfect: bool,
    },
    Curve([Point; 3]),
    Rectangle {
        rect: Rect,
        filled: bool,
    },
    Ellipse {
        rect: Rect,
        filled: bool,
    },
    Polygon {
        points: Vec<Point>,
        filled: bool,
    },
    Text {
        at: Point,
        text: String,
        lettering: Lettering,
    },
}

impl From<Mask> for Shape {
    fn from(mask: Mask) -> Self {
        Self::Mask(Rc::new(mask))
    }
}

impl Shape {
    /// About how many spans rasterising makes, known beforehand so that a huge shape is refused at once.
    pub fn cost(&self) -> u64 {
        let length = |points: &[Point]| -> u64 {
            let side = |pair: &[Point]| Rect::between(pair[0], pair[1]);
            points.windows(2).map(side).map(|side| side.width().max(side.height()) as u64).sum()
        };
        match self {
            Self::Mask(mask) => mask.spans().len() as u64,
            Self::Path { points, .. } => length(points),
            Self::Curve(points) => length(points) * 4,
            Self::Rectangle { rect, .. } | Self::Ellipse { rect, .. } => rect.height() as u64 * 2,
            Self::Polygon { points, .. } => length(points) * 4,
            Self::Text { text, lettering, .. } => lettering.cost(text),
        }
    }

    pub fn mask(&self) -> Rc<Mask> {
        let outlined = |solid: Mask, filled: bool| if filled { solid } else { solid.rim() };
        Rc::new(match self {
            Self::Mask(mask) => return Rc::clone(mask),
            Self::Path { points, brush, pixel_perfect } => {
                let trail = polyline(points);
                brush.sweep(&Mask::of_points(if *pixel_perfect { without_corners(trail) } else { trail }))
            }
            Self::Curve(points) => Mask::of_points(curves::quadratic(*points)),
            Self::Rectangle { rect, filled } => outlined((*rect).into(), *filled),
            Self::Ellipse { rect, filled } => outlined(curves::ellipse(*rect), *filled),
            Self::Polygon { points, filled } => lines::polygon(points, *filled),
            Self::Text { at, text, lettering } => lettering.mask(*at, text),
        })
    }
}
