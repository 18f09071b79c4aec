//! Lettering in the public-domain X11 fonts.

use crate::error::Result;
use crate::geometry::{Mask, Point, Rect, Span, point};
use crate::{ensure, error};
use embedded_graphics::geometry::{OriginDimensions, Point as SheetPoint};
use embedded_graphics::image::GetPixel;
use embedded_graphics::mono_font::{MonoFont, iso_8859_1};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Font {
    Tiny,
    Small,
    #[default]
    Regular,
    Bold,
    Large,
}

impl Font {
    pub const ALL: [Self; 5] = [Self::Tiny, Self::Small, Self::Regular, Self::Bold, Self::Large];
    pub const NAMES: [&str; 5] = ["tiny", "small", "regular", "bold", "large"];

    fn sheet(self) -> &'static MonoFont<'static> {
        match self {
            Self::Tiny => &iso_8859_1::FONT_4X6,
            Self::Small => &iso_8859_1::FONT_5X8,
            Self::Regular => &iso_8859_1::FONT_6X10,
            Self::Bold => &iso_8859_1::FONT_7X13_BOLD,
            Self::Large => &iso_8859_1::FONT_10X20,
        }
    }

    fn cell(self) -> Rect {
        let size = self.sheet().character_size;
        Rect::sized(point(0, 0), size.width as i32, size.height as i32)
    }

    fn dots(self, character: char) -> impl Iterator<Item = Point> {
        let (sheet, cell) = (self.sheet(), self.cell());
        let glyph = sheet.glyph_mapping.index(character) as i32;
        let per_row = sheet.image.size().width as i32 / cell.width();
        let corner = SheetPoint::new(glyph % per_row * cell.width(), glyph / per_row * cell.height());
        cell.points().filter(move |dot| {
            sheet.image.pixel(corner + SheetPoint::new(dot.x, dot.y)).is_some_and(|ink| ink.is_on())
        })
    }
}

/// Which part of each line is at the place given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Alignment {
    #[default]
    Left,
    Centre,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lettering {
    pub font: Font,
    pub scale: i32,
    /// More room between letters, before scaling.
    pub spacing: i32,
    pub alignment: Alignment,
}

impl Default for Lettering {
    fn default() -> Self {
        Self { font: Font::Regular, scale: 1, spacing: 0, alignment: Alignment::Left }
    }
}

impl Lettering {
    pub const MAX_SCALE: i32 = 64;
    pub const MAX_LENGTH: usize = 4096;
    pub const SPACINGS: RangeInclusive<i32> = -2..=32;

    /// With the punctuation that keyboards and word processors put in, as the fonts have it.
    pub fn plain(text: &str) -> String {
        text.replace(['‘', '’', '‚', '′'], "'")
            .replace(['“', '”', '„', '″'], "\"")
            .replace(['‐', '‑', '–', '—', '−'], "-")
            .replace('…', "...")
    }

    /// The first character that the fonts do not have. It shows as a question mark.
    pub fn lacking(text: &str) -> Option<char> {
        Self::plain(text).chars().find(|character| !matches!(character, '\n' | ' '..='~' | '\u{a0}'..='ÿ'))
    }

    pub fn check(text: &str) -> Result<()> {
        ensure!(
            text.chars().count() <= Self::MAX_LENGTH,
            LimitExceeded,
            "a text is at most {} characters.",
            Self::MAX_LENGTH
        );
        match Self::lacking(text) {
            Some(lacking) => Err(error!(
                InvalidInput,
                "the font has no {lacking:?}. Use Latin-1 letters, digits and punctuation."
            )),
            None => Ok(()),
        }
    }

    /// `at` is level with the top of the first line's capitals.
    pub fn mask(self, at: Point, text: &str) -> Mask {
        let Self { font, scale, spacing, alignment } = self;
        let capital = Mask::of_points(font.dots('H')).bounds().unwrap_or(font.cell());
        let advance = font.cell().width() + spacing;
        let mut spans = Vec::new();
        for (line, row) in Self::plain(text).lines().zip(0..) {
            let width = ((line.chars().count() as i32 - 1) * advance + capital.width()) * scale;
            let left = at.x - [0, width / 2, width - 1][alignment as usize];
            for (character, column) in line.chars().zip(0..) {
                let corner = point(column * advance, row * font.cell().height()) - capital.origin();
                for run in Mask::of_points(font.dots(character)).shifted(corner).spans() {
                    let top = at.y + run.y * scale;
                    let start = left + run.left * scale;
                    let right = start + run.width() as i32 * scale - 1;
                    spans.extend((top..top + scale).map(|y| Span { y, left: start, right }));
                }
            }
        }
        spans.into()
    }

    /// About how many spans a text makes.
    pub fn cost(self, text: &str) -> u64 {
        text.len() as u64 * (self.font.cell().height() * 8 / 5 * self.scale) as u64
    }
}
