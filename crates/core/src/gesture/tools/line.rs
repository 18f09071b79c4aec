//! The Line tool.

use super::figure::Figure;
use super::options::{INK, LEVEL, ROUND, SHADES, SIZE};
use super::{Descriptor, Tool, ToolRole};
use crate::geometry::Point;
use crate::gesture::Settings;
use crate::raster::Shape;

pub const LINE: Tool = Tool(&Descriptor {
    name: "Line",
    keys: &["L"],
    icon: icondata_lu::LuSlash,
    role: ToolRole::Paints,
    options: &[SIZE, INK, LEVEL, SHADES, ROUND],
    hint: "",
    begin: |_, settings, press| Ok(Figure::begin("line", settings, press, clean_slope, shape)),
});

/// Level, two to one, or diagonal.
pub fn clean_slope(long: i32, short: i32) -> (i32, i32) {
    match short * 4 {
        rise if rise < long => (long, 0),
        rise if rise < long * 3 => (long | 1, long / 2),
        _ => (long, long),
    }
}

fn shape(from: Point, to: Point, settings: &Settings) -> Shape {
    Shape::Path { points: vec![from, to], brush: settings.brush, pixel_perfect: false }
}
