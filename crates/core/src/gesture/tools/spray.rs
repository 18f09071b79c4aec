//! The Spray tool.

use super::brush_stroke::{BrushStroke, BrushTip};
use super::options::{INK, LEVEL, SHADES, number};
use super::paint_settings::PaintSettings;
use super::{Descriptor, Tool, ToolRole};
use crate::geometry::Mask;
use crate::gesture::Settings;
use crate::raster::Brush;

pub const SPRAY: Tool = Tool(&Descriptor {
    name: "Spray",
    keys: &["Shift+B"],
    icon: icondata_lu::LuSprayCan,
    role: ToolRole::Paints,
    options: &[
        number("Width", [2, Brush::MAX_SIZE], |settings| &mut settings.spray_width),
        number("Density", [1, 100], |settings| &mut settings.spray_density),
        INK,
        LEVEL,
        SHADES,
    ],
    hint: "",
    begin: |session, settings, press| {
        let tip = BrushTip::Spray(cone(settings).points().collect());
        Ok(Box::new(BrushStroke::new(session, PaintSettings::new("spray", settings, press), tip, press.at)))
    },
});

pub fn cone(settings: &Settings) -> Mask {
    Brush { size: settings.spray_width, round: true }.tip()
}
