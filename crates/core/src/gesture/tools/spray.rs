use super::dabbing::{Dabbing, Nib};
use super::inking::Inking;
use super::options::{INK, LEVEL, SHADES, number};
use super::{Descriptor, Role, Tool};
use crate::geometry::Mask;
use crate::gesture::Settings;
use crate::raster::Brush;

pub const SPRAY: Tool = Tool(&Descriptor {
    name: "Spray",
    keys: &["Shift+B"],
    icon: icondata_lu::LuSprayCan,
    role: Role::Paints,
    options: &[
        number("Width", [2, Brush::MAX_SIZE], |settings| &mut settings.spray_width),
        number("Density", [1, 100], |settings| &mut settings.spray_density),
        INK,
        LEVEL,
        SHADES,
    ],
    hint: "",
    begin: |_, settings, press| {
        let nib = Nib::Spray(cone(settings).points().collect());
        Ok(Box::new(Dabbing::new(Inking::new("spray", settings, press), nib, press.at)))
    },
});

pub fn cone(settings: &Settings) -> Mask {
    Brush { size: settings.spray_width, round: true }.tip()
}
