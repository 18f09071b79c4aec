//! The person's tool and its options.

use super::tools::{PENCIL, Tool};
use crate::color::Color;
use crate::document::PlacedTile;
use crate::edit::Mirror;
use crate::geometry::{Point, Rect, point};
use crate::raster::{Brush, Lettering};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum InkKind {
    #[default]
    Solid,
    Dither,
    Random,
    AlphaLock,
    /// Steps each pixel along the ramp.
    Shade,
}

/// What a gradient covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum GradientArea {
    #[default]
    Area,
    Color,
    Art,
    Everything,
}

/// How the Tile tool covers cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TileMode {
    #[default]
    Freehand,
    Rectangle,
    Fill,
}

/// What the Slice tool sets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SlicePart {
    #[default]
    Bounds,
    Center,
    Pivot,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub tool: Tool,
    pub brush: Brush,
    pub pixel_perfect: bool,
    pub ink: InkKind,
    /// How many of every 16 pixels the dither ink paints.
    pub dither: i32,
    pub spray_width: i32,
    /// Percent.
    pub spray_density: i32,
    pub stabilises: bool,
    /// Whether a pen's pressure sets the brush's size.
    pub pressure: bool,
    pub radial: bool,
    pub spread: GradientArea,
    pub lettering: Lettering,
    /// A transform acts as it does with Shift, or with Alt.
    pub constrains: bool,
    #[serde(skip)]
    pub skews: bool,
    /// Whether a gesture is made on every cel of the timeline's range.
    #[serde(skip)]
    pub draws_on_range: bool,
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
    pub snaps: bool,
    pub laying: TileMode,
    /// The Terrain brush's width in cells.
    pub ground_size: i32,
    #[serde(skip)]
    pub tile: PlacedTile,
    #[serde(skip)]
    pub slice: Option<u64>,
    #[serde(skip)]
    pub slice_part: SlicePart,
    /// Whether a slice changes only in the person's frames, and not in all.
    #[serde(skip)]
    pub slices_by_frame: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tool: PENCIL,
            brush: Brush::PIXEL,
            pixel_perfect: false,
            ink: InkKind::Solid,
            dither: 8,
            spray_width: 12,
            spray_density: 10,
            stabilises: false,
            pressure: false,
            radial: false,
            spread: GradientArea::Area,
            lettering: Lettering::default(),
            constrains: false,
            skews: false,
            draws_on_range: false,
            filled: false,
            contiguous: true,
            primary: Color::BLACK,
            secondary: Color::EMPTY,
            mirror_left_right: false,
            mirror_top_bottom: false,
            doubled_axis: None,
            tiled: false,
            snaps: false,
            laying: TileMode::Freehand,
            ground_size: 1,
            tile: PlacedTile::plain(1),
            slice: None,
            slice_part: SlicePart::Bounds,
            slices_by_frame: false,
        }
    }
}

impl Settings {
    pub fn swap_colors(&mut self) {
        std::mem::swap(&mut self.primary, &mut self.secondary);
    }

    pub fn mirror(&self, canvas: Rect) -> Mirror {
        let is_on_canvas = |axis: &Point| canvas.contains(point(axis.x.div_euclid(2), axis.y.div_euclid(2)));
        let doubled_axis = self.doubled_axis.filter(is_on_canvas).unwrap_or(Mirror::centre_of(canvas));
        Mirror { left_right: self.mirror_left_right, top_bottom: self.mirror_top_bottom, doubled_axis }
    }
}
