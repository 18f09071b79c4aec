//! The person's tool and its options.

use crate::color::Color;
use crate::edit::Mirror;
use crate::geometry::{Point, Rect};
use crate::raster::Brush;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tool {
    #[default]
    Pencil,
    Eraser,
    Line,
    Rectangle,
    Ellipse,
    Fill,
    Picker,
    Marquee,
    Lasso,
    Wand,
    Move,
    Pan,
}

impl Tool {
    pub fn selects(self) -> bool {
        matches!(self, Self::Marquee | Self::Lasso | Self::Wand)
    }

    pub fn has_brush(self) -> bool {
        matches!(self, Self::Pencil | Self::Eraser | Self::Line | Self::Rectangle | Self::Ellipse)
    }

    pub fn paints(self) -> bool {
        self.has_brush() || self == Self::Fill
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum InkKind {
    #[default]
    Solid,
    Dither,
    Random,
    AlphaLock,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub tool: Tool,
    pub brush: Brush,
    pub pixel_perfect: bool,
    pub ink: InkKind,
    pub filled: bool,
    pub contiguous: bool,
    pub primary: Color,
    pub secondary: Color,
    pub mirror_left_right: bool,
    pub mirror_top_bottom: bool,
    /// As in [`Mirror`]; the canvas centre until it is moved.
    #[serde(skip)]
    pub doubled_axis: Option<Point>,
    pub tiled: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tool: Tool::Pencil,
            brush: Brush::PIXEL,
            pixel_perfect: false,
            ink: InkKind::Solid,
            filled: false,
            contiguous: true,
            primary: Color::BLACK,
            secondary: Color::EMPTY,
            mirror_left_right: false,
            mirror_top_bottom: false,
            doubled_axis: None,
            tiled: false,
        }
    }
}

impl Settings {
    pub fn mirror(&self, canvas: Rect) -> Mirror {
        let doubled_axis = self.doubled_axis.unwrap_or(Mirror::centre_of(canvas));
        Mirror { left_right: self.mirror_left_right, top_bottom: self.mirror_top_bottom, doubled_axis }
    }
}
