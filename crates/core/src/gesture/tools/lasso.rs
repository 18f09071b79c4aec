//! The Lasso tool, which selects what a freehand path encloses.

use super::selecting::{self, Path};
use super::{Descriptor, Tool, ToolRole};
use crate::geometry::Mask;
use crate::raster::Shape;
use std::rc::Rc;

pub const LASSO: Tool = Tool(&Descriptor {
    name: "Lasso",
    keys: &["Q"],
    icon: icondata_lu::LuLasso,
    role: ToolRole::Selects,
    options: &[],
    hint: selecting::HINT,
    begin: |_, _, press| Ok(selecting::begin(press, |_, path| shape(path))),
});

fn shape(path: &Path) -> Mask {
    if path.is_click() {
        return Mask::default();
    }
    Rc::unwrap_or_clone(Shape::Polygon { points: path.trail.clone(), filled: true }.mask())
}
