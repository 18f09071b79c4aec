//! Fewer colours.

use crate::color::{Color, census};
use crate::document::{Cel, ColorEncoder, ColorMode, Document, Image, MAX_INDEXED};
use crate::geometry::Point;
use quantette::PaletteSize;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};
use std::collections::{HashMap, HashSet};

/// A pixel under this alpha becomes empty where it must be that or opaque.
pub const HALF_ALPHA: u8 = 128;

/// Makes each pixel opaque or empty, and says whether any was neither.
pub fn harden(image: &mut Image) -> bool {
    let mut changed = false;
    for color in image.pixels.iter_mut().filter(|color| !matches!(color.alpha(), 0 | 255)) {
        *color = color.with_alpha(if color.alpha() >= HALF_ALPHA { 255 } else { 0 });
        changed = true;
    }
    changed
}

/// `count` colours for these pixels, or their own if there are no more than that.
pub fn palette_for(pixels: &[Color], count: u16) -> Vec<Color> {
    let own = census(pixels);
    if own.len() <= count.into() {
        return own.into_iter().map(|(color, _)| color).collect();
    }
    let painted = pixels.iter().filter(|color| !color.is_empty()).map(|color| color.channels());
    let samples: Vec<Srgb<u8>> = painted.map(|[red, green, blue, _]| Srgb::new(red, green, blue)).collect();
    let Ok(quantizer) = WuU8x3::run_slice(&samples, BinnerU8x3::rgb()) else { return Vec::new() };
    let palette = quantizer.palette(PaletteSize::from_u16_clamped(count));
    let palette = palette.iter().map(|color| Color::new([color.red, color.green, color.blue, 255])).collect();
    let kept = own.into_iter().filter(|(color, _)| color.alpha() >= HALF_ALPHA);
    filled_up(
        palette,
        &kept.map(|(color, uses)| (color.with_alpha(255), uses)).collect::<Vec<_>>(),
        count.into(),
    )
}

/// The quantizer works on 32 levels a channel, so it finds too few colours in a grey or dull picture.
/// This adds the picture's worst-served colours until `count` are in use.
fn filled_up(mut palette: Vec<Color>, own: &[(Color, usize)], count: usize) -> Vec<Color> {
    if palette.len() >= count {
        return palette;
    }
    let mut nearest: Vec<Color> =
        own.iter().map(|(color, _)| color.nearest(&palette).unwrap_or(*color)).collect();
    loop {
        let used: HashSet<Color> = nearest.iter().copied().collect();
        let error =
            |((color, uses), near): &(&(Color, usize), &Color)| color.distance(**near) as u64 * *uses as u64;
        let worst = own.iter().zip(&nearest).max_by_key(error).filter(|pair| error(pair) > 0);
        let Some((&(added, _), _)) = worst.filter(|_| used.len() < count) else {
            palette.retain(|color| used.contains(color) || used.is_empty());
            return palette;
        };
        palette.push(added);
        for ((color, _), near) in own.iter().zip(&mut nearest) {
            if color.distance(added) < color.distance(*near) {
                *near = added;
            }
        }
    }
}

/// Makes a document indexed with the palette that it has. Its first clear swatch stands for no pixel, or else its first.
pub fn to_indexed(document: &mut Document, dither: Option<u32>) {
    let source = document.clone();
    let structure = document.structure_mut();
    structure.palette.truncate(MAX_INDEXED);
    let transparent = structure.palette.iter().position(|color| color.is_empty()).unwrap_or(0);
    structure.mode = ColorMode::Indexed { transparent: transparent as u8 };
    let palette = structure.palette.clone();
    let mut encoder = ColorEncoder::new(document, false);
    for (home, cel) in source.painted_cels() {
        let Some(bounds) = cel.bounds() else { continue };
        let on_background =
            home.as_sheet().is_none() && source.layer(home.layer).is_ok_and(|layer| layer.background);
        let is_usable =
            |(index, color): &(usize, &Color)| !color.is_empty() && (on_background || *index != transparent);
        let usable = Vec::from_iter(palette.iter().enumerate().filter(is_usable).map(|(_, color)| *color));
        let mut image = cel.image(bounds);
        remap(&mut image, &usable, dither);
        document.hold(home, encoder.cel(&Cel::from(&image), on_background));
    }
}

/// From -0.5 to 0.5, by a pixel's place in the Bayer matrix of this side, which is a power of two.
fn threshold(at: Point, side: u32) -> f64 {
    let quadrant = |bit: u32| 2 * ((at.x ^ at.y) >> bit & 1) + (at.y >> bit & 1);
    let rank = (0..side.ilog2()).fold(0, |rank, bit| 4 * rank + quadrant(bit));
    (f64::from(rank) + 0.5) / f64::from(side * side) - 0.5
}

/// `dither` is the side of a matrix for ordered dithering, since pixel artists can work with its regular pattern.
pub fn remap(image: &mut Image, palette: &[Color], dither: Option<u32>) {
    let spread = 160.0 / (palette.len().max(1) as f64).cbrt();
    let mut nearest: HashMap<Color, Color> = HashMap::new();
    for (at, color) in image.bounds.points().zip(&mut image.pixels).filter(|(_, color)| !color.is_empty()) {
        if dither.is_some() && palette.contains(color) {
            continue;
        }
        let nudge = dither.map_or(0, |side| (threshold(at, side) * spread) as i8);
        let [red, green, blue, _] = color.channels().map(|channel| channel.saturating_add_signed(nudge));
        let wanted = Color::new([red, green, blue, color.alpha()]);
        if nearest.len() > 1 << 20 {
            nearest.clear();
        }
        let faint = |found: &Color| wanted.alpha() < HALF_ALPHA && found.alpha() == 255;
        *color = *nearest
            .entry(wanted)
            .or_insert_with(|| wanted.nearest(palette).filter(|found| !faint(found)).unwrap_or_default());
    }
}
