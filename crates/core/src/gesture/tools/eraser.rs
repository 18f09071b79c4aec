//! The Eraser tool.

use super::freehand::Freehand;
use super::options::{BRUSH, PIXEL_PERFECT, ROUND, SIZE};
use super::paint_settings::PaintSettings;
use super::{Descriptor, Tool, ToolRole};

pub const ERASER: Tool = Tool(&Descriptor {
    name: "Eraser",
    keys: &["E"],
    icon: icondata_lu::LuEraser,
    role: ToolRole::Paints,
    options: &[SIZE, ROUND, PIXEL_PERFECT, BRUSH],
    hint: "",
    begin: |session, settings, press| {
        Ok(Freehand::begin(session, PaintSettings::erasing("eraser stroke", settings, press)))
    },
});
