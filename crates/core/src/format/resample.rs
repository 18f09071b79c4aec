//! Changes a picture's size: pixel art keeps its pixels, and a photo is averaged.

use crate::color::Color;
use crate::document::{Cel, Image};
use crate::geometry::{Point, Rect, point};
use std::collections::BTreeSet;

/// Pixel art seldom has more colours.
pub const PHOTO_COLORS: usize = 256;
/// With fewer shades than this, even a grey or smooth picture is taken for pixel art.
const PHOTO_SHADES: usize = 48;
/// A step between neighbours of at most this in each channel is a gradient, not an edge.
const GENTLE_STEP: u8 = 12;
const MAX_UPSCALE: i32 = 64;
/// With fewer edges each way, a grid that does not start in the corner is likely to be chance.
const EDGES_OF_A_GRID: usize = 4;

/// The blocks of art that was scaled up by a whole factor.
#[derive(Clone, Copy)]
pub struct Blocks {
    pub factor: i32,
    /// What they cover. Those at the edge may be cut off by the picture.
    area: Rect,
}

fn greatest_common_divisor(first: i32, second: i32) -> i32 {
    if second == 0 { first } else { greatest_common_divisor(second, first % second) }
}

/// The largest step on which all of the edges fall, counted from each axis's first.
fn spacing(edges: &[BTreeSet<i32>; 2]) -> i32 {
    let gaps =
        edges.iter().flat_map(|axis| axis.iter().zip(axis.iter().skip(1)).map(|(first, next)| next - first));
    gaps.fold(0, greatest_common_divisor)
}

impl Blocks {
    /// The largest blocks on whose grid every change of colour falls. `bounds` starts at (0,0).
    pub fn detect(cels: &[&Cel], bounds: Rect) -> Option<Self> {
        let mut edges = [BTreeSet::new(), BTreeSet::new()];
        for cel in cels {
            let mut above: Vec<Color> = Vec::new();
            for y in bounds.rows() {
                let row = cel.image(Rect { top: y, bottom: y, ..bounds }).pixels;
                if row != above {
                    edges[0].extend(
                        (1..).zip(row.windows(2)).filter(|(_, pair)| pair[0] != pair[1]).map(|(x, _)| x),
                    );
                    edges[1].extend((y > 0).then_some(y));
                    if spacing(&edges) == 1 {
                        return None;
                    }
                }
                above = row;
            }
        }
        let sides = [bounds.width(), bounds.height()];
        let from_corner = edges.iter().flatten().copied().chain(sides).fold(0, greatest_common_divisor);
        let is_sure = edges.iter().all(|axis| axis.len() >= EDGES_OF_A_GRID);
        let factor = if is_sure { spacing(&edges) } else { from_corner };
        if !(2..=MAX_UPSCALE).contains(&factor) || edges.iter().all(BTreeSet::is_empty) {
            return None;
        }
        let [left, top] = [0, 1].map(|axis| edges[axis].first().map_or(0, |edge| edge % factor));
        let whole = Rect::sized(
            point(left, top),
            (sides[0] - left) / factor * factor,
            (sides[1] - top) / factor * factor,
        );
        // A plain strip that is less than a block wide is a border. One with art in it is a block, cut short.
        let overhang = |strip: [i32; 4]| {
            let has_art =
                |cel: &&Cel| cel.image(strip.into()).pixels.windows(2).any(|pair| pair[0] != pair[1]);
            if strip[0] <= strip[2] && strip[1] <= strip[3] && cels.iter().any(has_art) { factor } else { 0 }
        };
        let area = Rect {
            left: whole.left - overhang([0, 0, whole.left - 1, bounds.bottom]),
            top: whole.top - overhang([0, 0, bounds.right, whole.top - 1]),
            right: whole.right + overhang([whole.right + 1, 0, bounds.right, bounds.bottom]),
            bottom: whole.bottom + overhang([0, whole.bottom + 1, bounds.right, bounds.bottom]),
        };
        Some(Self { factor, area })
    }

    pub fn native_size(self) -> [i32; 2] {
        [self.area.width() / self.factor, self.area.height() / self.factor]
    }

    /// A pixel for each block.
    pub fn native(self, image: &Image) -> Image {
        let [width, height] = self.native_size();
        Image::from_fn(Rect::sized(point(0, 0), width, height), |at| {
            let corner = self.area.origin() + point(at.x * self.factor, at.y * self.factor);
            image.pixel(point(corner.x.max(0), corner.y.max(0)))
        })
    }
}

/// Many colours make a photo. So do many shades that are all grey, or that mostly run into each other.
fn is_photo(image: &Image) -> bool {
    let mut colors = BTreeSet::new();
    if image.pixels.iter().any(|color| colors.insert(*color) && colors.len() > PHOTO_COLORS) {
        return true;
    }
    let is_grey =
        |color: &Color| matches!(color.channels(), [red, green, blue, _] if red == green && green == blue);
    let is_gentle = |pair: &&[Color]| {
        pair[0]
            .channels()
            .into_iter()
            .zip(pair[1].channels())
            .all(|(from, to)| from.abs_diff(to) <= GENTLE_STEP)
    };
    let steps = || image.pixels.windows(2).filter(|pair| pair[0] != pair[1]);
    colors.len() > PHOTO_SHADES
        && (colors.iter().all(is_grey) || steps().filter(is_gentle).count() * 2 > steps().count())
}

/// `averaged` overrules the guess at whether it is a photo.
pub fn resample(image: &Image, width: i32, height: i32, averaged: Option<bool>) -> Image {
    let (from_width, from_height) = (image.bounds.width(), image.bounds.height());
    if width > from_width || height > from_height || !averaged.unwrap_or_else(|| is_photo(image)) {
        return image.resized(width, height);
    }
    let corner =
        |at: Point| image.bounds.origin() + point(at.x * from_width / width, at.y * from_height / height);
    Image::from_fn(Rect::sized(point(0, 0), width, height), |at| {
        let block = Rect::between(corner(at), corner(at + point(1, 1)) - point(1, 1));
        // Weighted by alpha, so that empty pixels do not darken edges.
        let mut sums = [0_u64; 4];
        for [red, green, blue, alpha] in block.points().map(|at| image.pixel(at).channels().map(u64::from)) {
            sums = [sums[0] + red * alpha, sums[1] + green * alpha, sums[2] + blue * alpha, sums[3] + alpha];
        }
        let mean = |sum: u64, count: u64| ((sum + count / 2) / count.max(1)) as u8;
        Color::new([
            mean(sums[0], sums[3]),
            mean(sums[1], sums[3]),
            mean(sums[2], sums[3]),
            mean(sums[3], block.area()),
        ])
    })
}
