//! The Pencil tool.

use super::freehand::Freehand;
use super::options::{BRUSH, INK, LEVEL, PIXEL_PERFECT, ROUND, SHADES, SIZE};
use super::paint_settings::PaintSettings;
use super::{Descriptor, Tool, ToolRole};

pub const PENCIL: Tool = Tool(&Descriptor {
    name: "Pencil",
    keys: &["B", "P"],
    icon: icondata_lu::LuPencil,
    role: ToolRole::Paints,
    options: &[SIZE, INK, LEVEL, SHADES, ROUND, PIXEL_PERFECT, BRUSH],
    hint: "",
    begin: |session, settings, press| {
        Ok(Freehand::begin(session, PaintSettings::new("pencil stroke", settings, press)))
    },
});
