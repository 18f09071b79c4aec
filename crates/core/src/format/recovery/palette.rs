//! Merges the noise in recovered colours into a clean palette, and finds a flat background.

use crate::color::{Color, census};
use crate::document::Image;
use crate::geometry::Mask;
use std::collections::HashMap;

/// In levels of any channel. Colours this near are one, and a rare one this near to a common one is that.
const SAME: u8 = 9;
const STRAY: u8 = 22;
const RARE_SHARE: usize = 12;
/// An alpha this near to none or all is that.
const ALPHA_NOISE: u8 = 48;
const MOST_COLORS: usize = 1024;

fn hardened(color: Color) -> Color {
    match color.alpha() {
        ..ALPHA_NOISE => Color::EMPTY,
        alpha if alpha > 255 - ALPHA_NOISE => color.with_alpha(255),
        _ => color,
    }
}

/// Empty if colours are to stay as they are.
pub struct CleanPalette(Vec<Color>);

impl CleanPalette {
    /// Also returns the art in it.
    pub fn of(art: Image, is_exact: bool) -> (Self, Image) {
        let uses = if is_exact {
            Vec::new()
        } else {
            census(&Vec::from_iter(art.pixels.iter().copied().map(hardened)))
        };
        // Each has its mean, its channels' sums and its count.
        let mut clusters: Vec<(Color, [usize; 4], usize)> = Vec::new();
        for (color, count) in uses {
            let nearest = (0..clusters.len()).min_by_key(|index| clusters[*index].0.channel_distance(color));
            let index = nearest.filter(|index| {
                clusters[*index].0.channel_distance(color) <= SAME || clusters.len() >= MOST_COLORS
            });
            let index = index.unwrap_or_else(|| {
                clusters.push((color, [0; 4], 0));
                clusters.len() - 1
            });
            let (mean, sums, total) = &mut clusters[index];
            *total += count;
            *sums = std::array::from_fn(|part| sums[part] + usize::from(color.channels()[part]) * count);
            *mean = Color::new(sums.map(|sum| ((sum + *total / 2) / *total) as u8));
        }
        clusters.sort_by_key(|(.., count)| std::cmp::Reverse(*count));
        let mut kept: Vec<(Color, usize)> = Vec::new();
        for (color, _, count) in clusters {
            let absorbs = |(other, uses): &(Color, usize)| {
                other.channel_distance(color) <= if count * RARE_SHARE <= *uses { STRAY } else { SAME }
            };
            if !kept.iter().any(absorbs) {
                kept.push((color, count));
            }
        }
        let palette = Self(kept.into_iter().map(|(color, _)| color).collect());
        let art = palette.apply(art);
        (palette, art)
    }

    pub fn apply(&self, mut art: Image) -> Image {
        let mut known = HashMap::from([(Color::EMPTY, Color::EMPTY)]);
        for color in art.pixels.iter_mut().take_while(|_| !self.0.is_empty()) {
            let seen = hardened(*color);
            // A later frame may have colours of its own.
            let clean = || {
                seen.nearest(&self.0)
                    .filter(|nearest| nearest.channel_distance(seen) <= 2 * STRAY)
                    .unwrap_or(seen)
            };
            *color = *known.entry(seen).or_insert_with(clean);
        }
        art
    }
}

/// The colour that most of the border has, if the art has no clear pixels of its own there.
pub fn background_of(art: &Image) -> Option<Color> {
    let border = Vec::from_iter(Mask::from(art.bounds).rim().points().map(|at| art.pixel(at)));
    let (color, count) = *census(&border).first()?;
    (!border.contains(&Color::EMPTY) && 5 * count >= 3 * border.len()).then_some(color)
}

/// Only what is connected to the border goes, so that the whites of eyes stay.
pub fn without_background(mut art: Image) -> Image {
    let Some(background) = background_of(&art) else { return art };
    let mut next = Vec::from_iter(Mask::from(art.bounds).rim().points());
    while let Some(at) = next.pop() {
        if art.pixel(at) == background {
            art.set(at, Color::EMPTY);
            next.extend(crate::document::AROUND.iter().step_by(2).map(|way| at + *way));
        }
    }
    art
}
