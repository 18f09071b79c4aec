//! The options that tools share. The options bar is built from these.

use crate::geometry::Placement;
use crate::gesture::{InkKind, Settings};
use crate::raster::Brush;

#[derive(Clone, Copy)]
pub struct ToolOption {
    pub label: &'static str,
    pub control: Control,
    /// It shows only while this holds.
    pub applies: fn(&Settings) -> bool,
}

#[derive(Clone, Copy)]
pub enum Control {
    Number {
        least: i32,
        most: i32,
        field: fn(&mut Settings) -> &mut i32,
    },
    Switch(fn(&mut Settings) -> &mut bool),
    Choice {
        names: &'static [&'static str],
        get: fn(&Settings) -> usize,
        set: fn(&mut Settings, usize),
    },
    /// A number of the box that is being transformed.
    Measure {
        least: i32,
        most: i32,
        get: fn(&Placement) -> f64,
        set: fn(Placement, i32) -> Placement,
    },
    Words,
    Ramp,
    BrushMenu,
}

pub(super) const fn option(label: &'static str, control: Control) -> ToolOption {
    ToolOption { label, control, applies: |_| true }
}

pub(super) const fn switch(label: &'static str, field: fn(&mut Settings) -> &mut bool) -> ToolOption {
    option(label, Control::Switch(field))
}

pub(super) const fn number(
    label: &'static str,
    [least, most]: [i32; 2],
    field: fn(&mut Settings) -> &mut i32,
) -> ToolOption {
    option(label, Control::Number { least, most, field })
}

impl ToolOption {
    pub(super) const fn only(self, applies: fn(&Settings) -> bool) -> Self {
        Self { applies, ..self }
    }
}

const INKS: [InkKind; 5] =
    [InkKind::Solid, InkKind::Dither, InkKind::Random, InkKind::AlphaLock, InkKind::Shade];

pub const SIZE: ToolOption = number("Size", [1, Brush::MAX_SIZE], |settings| &mut settings.brush.size);
pub const INK: ToolOption = option(
    "Ink",
    Control::Choice {
        names: &["Solid", "Dither", "Random", "Alpha lock", "Shade"],
        get: |settings| settings.ink as usize,
        set: |settings, index| settings.ink = INKS[index],
    },
);
pub const LEVEL: ToolOption = number("Level", [1, 15], |settings| &mut settings.dither)
    .only(|settings| settings.ink == InkKind::Dither);
pub const RAMP: ToolOption = option("Ramp", Control::Ramp);
pub const SHADES: ToolOption = RAMP.only(|settings| settings.ink == InkKind::Shade);
pub const BRUSH: ToolOption = option("Brush", Control::BrushMenu);
pub const ROUND: ToolOption =
    switch("Round", |settings| &mut settings.brush.round).only(|settings| settings.brush.size > 1);
pub const PIXEL_PERFECT: ToolOption =
    switch("Pixel-perfect", |settings| &mut settings.pixel_perfect).only(|settings| settings.brush.size == 1);
pub const FILLED: ToolOption = switch("Filled", |settings| &mut settings.filled);
pub const CONTIGUOUS: ToolOption = switch("Contiguous", |settings| &mut settings.contiguous);
