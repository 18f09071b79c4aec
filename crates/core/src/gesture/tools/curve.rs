//! The Curve tool: drag a line, then bend it.

use super::options::{INK, LEVEL, ROUND, SHADES, SIZE};
use super::pinned::{ControlPointShape, ShapeKind};
use super::{Descriptor, Tool, ToolRole};
use crate::geometry::point;
use crate::raster::Shape;

pub const CURVE: Tool = Tool(&Descriptor {
    name: "Curve",
    keys: &["Shift+L"],
    icon: icondata_lu::LuSpline,
    role: ToolRole::Paints,
    options: &[SIZE, INK, LEVEL, SHADES, ROUND],
    hint: "Drag a line, then bend it",
    begin: |_, settings, press| Ok(ControlPointShape::begin(&FORM, settings, press)),
});

/// The pins are its two ends, and then a point that it goes through.
const FORM: ShapeKind = ShapeKind {
    what: "curve",
    most_pins: 3,
    is_blank: |_, pins| pins.len() < 2,
    shape: |_, pins, settings| match *pins {
        [start, end, through] => {
            let ends = start + end;
            let control = through + through - point(ends.x.div_euclid(2), ends.y.div_euclid(2));
            settings.brush.sweep(&Shape::Curve([start, control, end]).mask()).into()
        }
        _ => Shape::Path { points: pins.to_vec(), brush: settings.brush, pixel_perfect: false },
    },
};
