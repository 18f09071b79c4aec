//! The options that tools share. The options bar is built from these.

use crate::gesture::{InkKind, Settings};
use crate::raster::Brush;

#[derive(Clone, Copy)]
pub struct ToolOption {
    pub label: &'static str,
    pub control: Control,
}

#[derive(Clone, Copy)]
pub enum Control {
    Number { least: i32, most: i32, field: fn(&mut Settings) -> &mut i32 },
    Switch(fn(&mut Settings) -> &mut bool),
    Choice { names: &'static [&'static str], get: fn(&Settings) -> usize, set: fn(&mut Settings, usize) },
}

pub(super) const fn switch(label: &'static str, field: fn(&mut Settings) -> &mut bool) -> ToolOption {
    ToolOption { label, control: Control::Switch(field) }
}

pub const SIZE: ToolOption = ToolOption {
    label: "Size",
    control: Control::Number { least: 1, most: Brush::MAX_SIZE, field: |settings| &mut settings.brush.size },
};

pub const INK: ToolOption = ToolOption {
    label: "Ink",
    control: Control::Choice {
        names: &["Solid", "Dither", "Random", "Alpha lock"],
        get: |settings| settings.ink as usize,
        set: |settings, index| {
            settings.ink = [InkKind::Solid, InkKind::Dither, InkKind::Random, InkKind::AlphaLock][index]
        },
    },
};

pub const ROUND: ToolOption = switch("Round", |settings| &mut settings.brush.round);
pub const PIXEL_PERFECT: ToolOption = switch("Pixel-perfect", |settings| &mut settings.pixel_perfect);
pub const FILLED: ToolOption = switch("Filled", |settings| &mut settings.filled);
pub const CONTIGUOUS: ToolOption = switch("Contiguous", |settings| &mut settings.contiguous);
