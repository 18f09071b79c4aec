//! The Polygon tool: click each corner.

use super::figure::thickened;
use super::options::{FILLED, INK, LEVEL, ROUND, SHADES, SIZE};
use super::pinned::{ControlPointShape, ShapeKind};
use super::{Descriptor, Tool, ToolRole};
use crate::raster::Shape;

pub const POLYGON: Tool = Tool(&Descriptor {
    name: "Polygon",
    keys: &["D"],
    icon: icondata_lu::LuPentagon,
    role: ToolRole::Paints,
    options: &[SIZE, INK, LEVEL, SHADES, ROUND, FILLED],
    hint: "Click each corner",
    begin: |_, settings, press| Ok(ControlPointShape::begin(&FORM, settings, press)),
});

const FORM: ShapeKind = ShapeKind {
    what: "polygon",
    most_pins: 1024,
    is_blank: |_, _| false,
    shape: |_, pins, settings| {
        thickened(Shape::Polygon { points: pins.to_vec(), filled: settings.filled }, settings)
    },
};
