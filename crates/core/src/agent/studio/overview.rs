//! Approximate views of a region that does not fit in one result.

use super::picture::{MAX_COLORS, Page, PixelSource};
use crate::color::{Color, census};
use crate::document::{Cel, Image};
use crate::geometry::{Rect, Span, point};
use std::collections::HashMap;

const SCALES: [i32; 16] = [1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 128, 256, 1024];
/// An overview with more cells than this is not worth trying.
const MAX_OVERVIEW_CELLS: u64 = 1 << 17;
const SHADE_SIDE: i32 = 48;
const DARK_TO_LIGHT: &[u8] = b"@#%*+=-:";

pub struct Overview {
    pub page: Page,
    pub scale: i32,
    pub folded: usize,
}

/// One pixel a block, a row at a time: a colour that most of its painted pixels have, so thin lines do not vanish.
pub fn shrunk_rows(cel: &Cel, region: Rect, scale: i32) -> impl Iterator<Item = Vec<Color>> {
    let mut row = vec![Color::EMPTY; region.width() as usize];
    region.rows().step_by(scale as usize).map(move |top| {
        let mut votes = vec![(Color::EMPTY, 0_u32); row.len().div_ceil(scale as usize)];
        for y in top..=(top + scale - 1).min(region.bottom) {
            cel.read(Span { y, left: region.left, right: region.right }, &mut row);
            for (block, (leader, lead)) in row.chunks(scale as usize).zip(&mut votes) {
                for color in block.iter().filter(|color| !color.is_empty()) {
                    if *lead == 0 {
                        *leader = *color;
                    }
                    *lead = if color == leader { *lead + 1 } else { *lead - 1 };
                }
            }
        }
        votes.into_iter().map(|(leader, _)| leader).collect()
    })
}

/// Merges the rarest colours into their nearest, and says how many.
fn fold(image: &mut Image) -> usize {
    let colors: Vec<Color> = census(&image.pixels).into_iter().map(|(color, _)| color).collect();
    let (kept, rare) = colors.split_at(colors.len().min(MAX_COLORS));
    let mut nearest = HashMap::new();
    for color in image.pixels.iter_mut().filter(|color| !rare.is_empty() && !color.is_empty()) {
        *color = *nearest.entry(*color).or_insert_with(|| color.nearest(kept).unwrap_or(*color));
    }
    rare.len()
}

/// A region at one scale, in no more colours than there are keys.
pub struct ScaledRegion {
    pub scale: i32,
    source: PixelSource,
    bounds: Rect,
    folded: usize,
}

impl ScaledRegion {
    /// The finest first.
    pub fn scales(region: Rect) -> impl Iterator<Item = i32> {
        SCALES.into_iter().filter(move |scale| region.area() / (scale * scale) as u64 <= MAX_OVERVIEW_CELLS)
    }

    /// From all of [`shrunk_rows`].
    pub fn new(scale: i32, rows: Vec<Vec<Color>>) -> Self {
        let bounds = Rect::sized(point(0, 0), rows.first().map_or(0, Vec::len) as i32, rows.len() as i32);
        let mut image = Image { bounds, pixels: rows.concat() };
        let folded = fold(&mut image);
        Self { scale, source: PixelSource::plain(Cel::from(&image)), bounds, folded }
    }

    /// If all of it fits in `room` characters.
    pub fn within(&self, room: usize) -> Option<Overview> {
        let page = Page::cut(&self.source, self.bounds, point(0, 0), room);
        (page.bounds == self.bounds).then_some(Overview { page, scale: self.scale, folded: self.folded })
    }
}

/// The finest overview that fits in `room` characters. `made` are some of that region's miniatures.
pub fn overview(cel: &Cel, region: Rect, room: usize, made: &[ScaledRegion]) -> Option<Overview> {
    ScaledRegion::scales(region).find_map(|scale| match made.iter().find(|made| made.scale == scale) {
        Some(made) => made.within(room),
        None => ScaledRegion::new(scale, shrunk_rows(cel, region, scale).collect()).within(room),
    })
}

/// Rows of characters from dark to light, with `.` for empty, and the block size.
pub fn shade(cel: &Cel, region: Rect) -> (Vec<String>, i32) {
    let scale = (region.width().max(region.height()) + SHADE_SIDE - 1) / SHADE_SIDE;
    let character = |color: &Color| match color.is_empty() {
        true => '.',
        false => DARK_TO_LIGHT[color.lightness() as usize * DARK_TO_LIGHT.len() / 256] as char,
    };
    (shrunk_rows(cel, region, scale).map(|row| row.iter().map(character).collect()).collect(), scale)
}
