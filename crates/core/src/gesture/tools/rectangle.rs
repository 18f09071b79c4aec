//! The Rectangle tool.

use super::figure::{Figure, SQUARE, thickened};
use super::options::{FILLED, INK, LEVEL, ROUND, SHADES, SIZE};
use super::{Descriptor, Tool, ToolRole};
use crate::geometry::{Point, Rect};
use crate::gesture::Settings;
use crate::raster::Shape;

pub const RECTANGLE: Tool = Tool(&Descriptor {
    name: "Rectangle",
    keys: &["U"],
    icon: icondata_lu::LuSquare,
    role: ToolRole::Paints,
    options: &[SIZE, INK, LEVEL, SHADES, ROUND, FILLED],
    hint: "",
    begin: |_, settings, press| Ok(Figure::begin("rectangle", settings, press, SQUARE, shape)),
});

fn shape(from: Point, to: Point, settings: &Settings) -> Shape {
    thickened(Shape::Rectangle { rect: Rect::between(from, to), filled: settings.filled }, settings)
}
