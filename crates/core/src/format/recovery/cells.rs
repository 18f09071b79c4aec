//! Gives each cell of a grid its colour.

use super::grid::Lines;
use crate::color::Color;
use crate::document::Image;
use crate::geometry::{Rect, point};

/// With alpha multiplied in, so that what is under a clear pixel counts for nothing.
type Channels = [f32; 4];

/// The shares of its neighbours that smoothing may have left in the middle of a cell.
const LEAKS: [f32; 6] = [0.0, 0.02, 0.045, 0.075, 0.11, 0.16];
/// In pixel art the middle half of a cell varies less than this share of what neighbouring cells do.
const MOST_UNEVENNESS: f32 = 0.48;
/// Neighbours that differ by more than noise mostly differ by this much, which they do not in a photo.
const NOISE: f32 = 6.0;
const STEP: f32 = 18.0;

fn channels(color: Color) -> Channels {
    let [red, green, blue, alpha] = color.channels().map(f32::from);
    [red * alpha / 255.0, green * alpha / 255.0, blue * alpha / 255.0, alpha]
}

fn color([red, green, blue, alpha]: Channels) -> Color {
    let share = alpha.clamp(1.0, 255.0) / 255.0;
    Color::new([red / share, green / share, blue / share, alpha].map(|level| level.round() as u8))
}

fn difference(one: Channels, other: Channels) -> f32 {
    (0..4).map(|part| (one[part] - other[part]).abs()).fold(0.0, f32::max)
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    /// For sharp cells, with noise or without.
    Median,
    /// The very middle, less this share of each neighbour.
    Middle(f32),
}

pub struct Sampler {
    pub lines: Lines,
    method: Method,
    is_exact: bool,
}

/// A value for each cell, row by row.
#[derive(Clone)]
struct Cells {
    width: usize,
    values: Vec<Channels>,
}

impl Cells {
    fn differences(&self) -> impl Iterator<Item = f32> {
        let beside = self
            .values
            .chunks(self.width)
            .flat_map(|row| row.windows(2).map(|pair| difference(pair[0], pair[1])));
        beside.chain(
            self.values
                .iter()
                .zip(&self.values[self.width..])
                .map(|(above, below)| difference(*above, *below)),
        )
    }

    /// Pixel art has few steps, and large ones. Both smoothing and too much sharpening add small ones.
    fn roughness(&self) -> f32 {
        self.differences().map(f32::sqrt).sum()
    }

    /// Solves for the values that gave these by leaking, along each axis in turn.
    fn sharpened(&self, leak: f32) -> Self {
        let (width, mut values) = (self.width, self.values.clone());
        let count = values.len();
        let across = |index: usize| {
            [
                index - usize::from(!index.is_multiple_of(width)),
                index + usize::from(index % width + 1 < width),
            ]
        };
        let down = |index: usize| {
            [
                index.checked_sub(width).unwrap_or(index),
                if index + width < count { index + width } else { index },
            ]
        };
        for neighbours in [&across as &dyn Fn(usize) -> [usize; 2], &down] {
            let seen = values.clone();
            for index in (0..3).flat_map(|_| 0..count).take_while(|_| leak > 0.0) {
                let [one, other] = neighbours(index).map(|neighbour| values[neighbour]);
                values[index] = std::array::from_fn(|part| {
                    (seen[index][part] - leak * (one[part] + other[part])) / (1.0 - 2.0 * leak)
                });
            }
        }
        Self {
            width,
            values: values.into_iter().map(|value| value.map(|level| level.clamp(0.0, 255.0))).collect(),
        }
    }
}

/// A value for each cell, from its left, top, right and bottom.
fn each_cell(lines: &Lines, value: impl Fn([f32; 4]) -> Channels) -> Cells {
    let row = |down: &[f32]| {
        Vec::from_iter(lines[0].windows(2).map(|across| value([across[0], down[0], across[1], down[1]])))
    };
    Cells { width: lines[0].len() - 1, values: lines[1].windows(2).flat_map(row).collect() }
}

fn pixel(image: &Image, x: f32, y: f32) -> Channels {
    let (x, y) =
        ((x as i32).clamp(0, image.bounds.width() - 1), (y as i32).clamp(0, image.bounds.height() - 1));
    channels(image.pixel(image.bounds.origin() + point(x, y)))
}

/// Nine places in the middle half of a cell.
fn inner(image: &Image, [left, top, right, bottom]: [f32; 4]) -> [Channels; 9] {
    let share = |step: usize| 0.28 + 0.22 * step as f32;
    std::array::from_fn(|index| {
        pixel(image, left + (right - left) * share(index % 3), top + (bottom - top) * share(index / 3))
    })
}

fn medians(image: &Image, lines: &Lines) -> Cells {
    each_cell(lines, |cell| {
        let samples = inner(image, cell);
        std::array::from_fn(|part| {
            *samples.map(|sample| sample[part]).select_nth_unstable_by(4, f32::total_cmp).1
        })
    })
}

fn middles(image: &Image, lines: &Lines) -> Cells {
    each_cell(lines, |[left, top, right, bottom]| {
        let [x, y] = [(left + right - 1.0) / 2.0, (top + bottom - 1.0) / 2.0].map(|along| along.max(0.0));
        let mix = |one: Channels, other: Channels, share: f32| {
            std::array::from_fn(|part| one[part] + (other[part] - one[part]) * share)
        };
        let [above, below] =
            [y, y + 1.0].map(|y| mix(pixel(image, x, y), pixel(image, x + 1.0, y), x.fract()));
        mix(above, below, y.fract())
    })
}

impl Sampler {
    pub fn best_for(image: &Image, lines: Lines) -> Self {
        let (medians, middles) = (medians(image, &lines), middles(image, &lines));
        let is_exact = medians.values
            == middles.values.iter().map(|value| value.map(f32::round)).collect::<Vec<_>>()
            || spreads(image, &lines).iter().filter(|spread| **spread > 0.0).count() * 50
                <= medians.differences().filter(|step| *step > 0.0).count();
        // Smoothing leaves a cell's colour only in its very middle.
        let contrast = |cells: &Cells| cells.differences().map(|step| step * step).sum::<f32>();
        let is_smoothed = contrast(&middles) > 1.12 * contrast(&medians);
        let mut best = (if is_smoothed { f32::INFINITY } else { medians.roughness() }, Method::Median);
        for leak in LEAKS.into_iter().take_while(|_| !is_exact) {
            let roughness = middles.sharpened(leak).roughness();
            best = if roughness < best.0 { (roughness, Method::Middle(leak)) } else { best };
        }
        Self { lines, method: best.1, is_exact }
    }

    /// `None` if what lies in the cells is no pixel art. Tiles and the blocks of a JPEG make grids too.
    pub fn of_pixel_art(image: &Image, lines: Lines) -> Option<Self> {
        let steps = Vec::from_iter(medians(image, &lines).differences());
        let spreads = spreads(image, &lines);
        let mean = |all: &[f32]| all.iter().sum::<f32>() / all.len() as f32;
        let above = |least: f32| steps.iter().filter(|step| **step > least).count();
        let is_art = mean(&spreads) < MOST_UNEVENNESS * mean(&steps) && 2 * above(STEP) > above(NOISE);
        is_art.then(|| Self::best_for(image, lines))
    }

    /// Whether the cells are plain, so that their colours need no cleaning.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    pub fn sample(&self, image: &Image) -> Image {
        let cells = match self.method {
            Method::Median => medians(image, &self.lines),
            Method::Middle(leak) => middles(image, &self.lines).sharpened(leak),
        };
        let bounds = Rect::sized(point(0, 0), cells.width as i32, self.lines[1].len() as i32 - 1);
        Image { bounds, pixels: cells.values.into_iter().map(color).collect() }
    }
}

/// For each cell, how far its inner pixels are from its middle, on average.
fn spreads(image: &Image, lines: &Lines) -> Vec<f32> {
    let spread = |cell| {
        let samples = inner(image, cell);
        [samples.iter().map(|sample| difference(*sample, samples[4])).sum::<f32>() / 8.0; 4]
    };
    each_cell(lines, spread).values.into_iter().map(|value| value[0]).collect()
}
