//! Lettering in the public-domain X11 6×10 font, whose capitals are 5×7.

use crate::geometry::{Mask, Point, Rect, Span, point};
use embedded_graphics::geometry::{OriginDimensions, Point as SheetPoint};
use embedded_graphics::image::GetPixel;
use embedded_graphics::mono_font::iso_8859_1::FONT_6X10;

const ADVANCE: i32 = 6;
const CELL_HEIGHT: i32 = 10;
/// The rows of a cell above its capitals.
const HEADROOM: i32 = 1;

pub fn unsupported_character(text: &str) -> Option<char> {
    text.chars().find(|character| !matches!(character, ' '..='~' | '\u{a0}'..='ÿ'))
}

pub fn lettering(at: Point, text: &str, scale: i32, centred: bool) -> Mask {
    let width = (text.chars().count() as i32 * ADVANCE - 1) * scale;
    let left = if centred { at.x - width / 2 } else { at.x };
    let per_row = FONT_6X10.image.size().width as i32 / ADVANCE;
    let mut spans = Vec::new();
    for (character, position) in text.chars().zip(0..) {
        let glyph = FONT_6X10.glyph_mapping.index(character) as i32;
        for dot in Rect::sized(point(0, 0), ADVANCE, CELL_HEIGHT).points() {
            let on_sheet =
                SheetPoint::new(glyph % per_row * ADVANCE + dot.x, glyph / per_row * CELL_HEIGHT + dot.y);
            if FONT_6X10.image.pixel(on_sheet).is_some_and(|ink| ink.is_on()) {
                let (x, top) =
                    (left + (position * ADVANCE + dot.x) * scale, at.y + (dot.y - HEADROOM) * scale);
                spans.extend((top..top + scale).map(|y| Span { y, left: x, right: x + scale - 1 }));
            }
        }
    }
    spans.into()
}
