//! Several files as one picture, each under its number and name, so that an agent can learn a game's style in one look.

use crate::annotation::{GAP, LETTER_WIDTH, LINE_HEIGHT, SURROUND, on_ground, write};
use crate::color::Color;
use crate::document::{Document, Image};
use crate::error::Result;
use crate::geometry::{Rect, point};
use crate::project::name_of;
use std::collections::BTreeMap;

pub const MOST_FILES: usize = 64;
const WIDTH: i32 = 1280;
const LARGEST_CELL: i32 = 384;
const MOST_COLORS: usize = 32;
/// Colours are counted in no more frames of a file than this, and at no more than this side.
const COUNTED_FRAMES: usize = 256;
const COUNTED_SIDE: i32 = 256;

pub struct ContactSheet {
    image: Image,
    columns: i32,
    side: i32,
    count: i32,
    /// For each colour, in how many files and how many pixels it is.
    colors: BTreeMap<Color, (usize, usize)>,
}

impl ContactSheet {
    pub fn new(count: usize) -> Self {
        let count = count.max(1) as i32;
        let columns = (count - 1).isqrt() + 1;
        let side = (WIDTH / columns - GAP).min(LARGEST_CELL);
        let rows = (count + columns - 1) / columns;
        let bounds =
            Rect::sized(point(0, 0), columns * (side + GAP) + GAP, rows * (side + GAP + LINE_HEIGHT) + GAP);
        Self { image: Image::from_fn(bounds, |_| SURROUND), columns, side, count: 0, colors: BTreeMap::new() }
    }

    /// It shows the art of the first frame that has any, enlarged by a whole factor. A file that does not open leaves a gap.
    pub fn add(&mut self, path: &str, document: Option<&Document>) {
        let corner = point(
            GAP + self.count % self.columns * (self.side + GAP),
            GAP + self.count / self.columns * (self.side + GAP + LINE_HEIGHT),
        );
        self.count += 1;
        let label = format!("{} {}", self.count, name_of(path.as_ref()));
        write(
            &mut self.image,
            corner + point(0, 2),
            &String::from_iter(label.chars().take((self.side / LETTER_WIDTH) as usize)),
        );
        let Some(document) = document else { return };
        let painted = document.frame_ids().filter_map(|frame| {
            let stack = document.stack(frame);
            let art = stack.bounds()?.intersect(document.bounds)?;
            Some((stack, art))
        });
        let frames = Vec::from_iter(painted.take(COUNTED_FRAMES));
        let mut own = BTreeMap::<Color, usize>::new();
        for color in frames.iter().flat_map(|(stack, art)| stack.thumbnail(*art, COUNTED_SIDE).pixels) {
            *own.entry(color).or_default() += 1;
        }
        for (color, pixels) in own.into_iter().filter(|(color, _)| !color.is_empty()) {
            let (files, total) = self.colors.entry(color).or_default();
            *files += 1;
            *total += pixels;
        }
        let Some((stack, art)) = frames.first() else { return };
        let art = stack.thumbnail(art.grown(1), self.side);
        let factor = (self.side / art.bounds.width().max(art.bounds.height())).max(1);
        for offset in
            Rect::sized(point(0, 0), art.bounds.width() * factor, art.bounds.height() * factor).points()
        {
            let color = art.pixel(point(offset.x / factor, offset.y / factor));
            self.image.set(corner + point(0, LINE_HEIGHT) + offset, on_ground(color, offset));
        }
    }

    /// By how many files have each, with that number.
    pub fn commonest_colors(&self) -> serde_json::Map<String, serde_json::Value> {
        let mut colors = Vec::from_iter(&self.colors);
        colors.sort_by_key(|(_, counts)| std::cmp::Reverse(**counts));
        colors
            .into_iter()
            .take(MOST_COLORS)
            .map(|(color, (files, _))| (color.to_string(), (*files).into()))
            .collect()
    }

    /// How many colours there are, if not all are listed.
    pub fn colors_total(&self) -> Option<usize> {
        (self.colors.len() > MOST_COLORS).then_some(self.colors.len())
    }

    pub fn into_png(self) -> Result<Vec<u8>> {
        crate::format::picture_as_png(self.image)
    }
}
