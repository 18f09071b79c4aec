//! Approximate views of a region that does not fit in one result.

use super::picture::{MAX_COLORS, Page, Source};
use crate::color::{Color, census};
use crate::document::{Cel, Image};
use crate::geometry::{Rect, point};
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

/// One pixel a block: a colour that most of its painted pixels have, so thin lines do not vanish.
fn shrink(cel: &Cel, region: Rect, scale: i32) -> Image {
    let blocks = |length: i32| (length + scale - 1) / scale;
    let mut image = Image::blank(Rect::sized(point(0, 0), blocks(region.width()), blocks(region.height())));
    let width = image.bounds.width() as usize;
    for (leaders, top) in image.pixels.chunks_mut(width).zip(region.rows().step_by(scale as usize)) {
        let mut leads = vec![0_u32; width];
        for row in cel.image(Rect { top, bottom: (top + scale - 1).min(region.bottom), ..region }).rows() {
            for ((block, leader), lead) in row.chunks(scale as usize).zip(leaders.iter_mut()).zip(&mut leads)
            {
                for color in block.iter().filter(|color| !color.is_empty()) {
                    if *lead == 0 {
                        *leader = *color;
                    }
                    *lead = if color == leader { *lead + 1 } else { *lead - 1 };
                }
            }
        }
    }
    image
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

/// The finest overview that fits in `room` characters.
pub fn overview(cel: &Cel, region: Rect, room: usize) -> Option<Overview> {
    SCALES.into_iter().filter(|scale| region.area() / (scale * scale) as u64 <= MAX_OVERVIEW_CELLS).find_map(
        |scale| {
            let mut image = shrink(cel, region, scale);
            let folded = fold(&mut image);
            let page = Page::cut(&Source::plain(Cel::from(&image)), image.bounds, point(0, 0), room);
            (page.bounds == image.bounds).then_some(Overview { page, scale, folded })
        },
    )
}

/// Rows of characters from dark to light, with `.` for empty, and the block size.
pub fn shade(cel: &Cel, region: Rect) -> (Vec<String>, i32) {
    let scale = (region.width().max(region.height()) + SHADE_SIDE - 1) / SHADE_SIDE;
    let character = |color: &Color| match color.is_empty() {
        true => '.',
        false => DARK_TO_LIGHT[color.lightness() as usize * DARK_TO_LIGHT.len() / 256] as char,
    };
    (shrink(cel, region, scale).rows().map(|row| row.iter().map(character).collect()).collect(), scale)
}
