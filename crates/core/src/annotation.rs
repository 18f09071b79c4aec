//! The ground and the words of pictures that are made to be looked at, by an agent or in a review.

use crate::color::{Blend, Color};
use crate::document::Image;
use crate::geometry::Point;
use crate::raster::Lettering;

pub const SURROUND: Color = Color::rgb(0x303238);
const GROUND: [Color; 2] = [Color::rgb(0x8e9096), Color::rgb(0x97999f)];
const CHECK_SIDE: i32 = 4;
const WORDS: Color = Color::rgb(0xffffff);
pub const GAP: i32 = 8;
/// The room for a line of words, and for a letter.
pub const LINE_HEIGHT: i32 = 20;
pub const LETTER_WIDTH: i32 = 12;

pub fn write(image: &mut Image, at: Point, text: &str) {
    Lettering { scale: 2, ..Lettering::default() }
        .mask(at, text)
        .points()
        .for_each(|dot| image.set(dot, WORDS));
}

/// A pixel over the checkered ground, at this offset from the corner of that.
pub fn on_ground(color: Color, offset: Point) -> Color {
    Blend::Normal.apply(GROUND[((offset.x / CHECK_SIDE + offset.y / CHECK_SIDE) % 2) as usize], color, 255)
}
