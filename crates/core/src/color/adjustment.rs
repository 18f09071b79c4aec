//! Colours made from other colours: swaps, changes of tone, and ramps.

use super::{Color, Hsv};

/// The hues that light and shadow lean towards.
const SUNLIGHT: f64 = 55.0;
const SHADOW: f64 = 255.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Adjustment {
    /// Each first colour becomes its second.
    Swap(Vec<(Color, Color)>),
    Tone(Tone),
    /// Each painted colour becomes the nearest of these.
    Nearest(Vec<Color>),
}

/// The hue is in degrees, and the rest run from -100 to 100.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tone {
    pub hue: i32,
    pub saturation: i32,
    pub brightness: i32,
    pub contrast: i32,
}

impl Adjustment {
    /// Each colour of a ramp becomes the next, and the last stays.
    pub fn along(ramp: &[Color]) -> Self {
        Self::Swap(ramp.windows(2).map(|pair| (pair[0], pair[1])).collect())
    }

    pub fn apply(&self, color: Color) -> Color {
        match self {
            Self::Swap(pairs) => pairs.iter().find(|(from, _)| *from == color).map_or(color, |(_, to)| *to),
            _ if color.is_empty() => color,
            Self::Tone(tone) => tone.apply(color),
            Self::Nearest(palette) => color.nearest(palette).unwrap_or(color),
        }
    }

    /// How many colours it looks through for each that it is given.
    pub fn cost(&self) -> u64 {
        match self {
            Self::Swap(pairs) => pairs.len() as u64,
            Self::Tone(_) => 1,
            Self::Nearest(palette) => palette.len() as u64,
        }
    }
}

impl Tone {
    fn apply(self, color: Color) -> Color {
        let old = Hsv::from(color);
        let share = |percent: i32| f64::from(percent) / 100.0;
        let hue = (old.hue + f64::from(self.hue)).rem_euclid(360.0);
        let saturation = (old.saturation * (1.0 + share(self.saturation))).min(1.0);
        let [red, green, blue, alpha] = Hsv { hue, saturation, ..old }.color(color.alpha()).channels();
        let brightness = share(self.brightness);
        let slope = (1.0 + share(self.contrast)).powi(2);
        let [red, green, blue] = [red, green, blue].map(|channel| {
            let level = f64::from(channel);
            let lit = level + brightness * if brightness > 0.0 { 255.0 - level } else { level };
            ((lit - 127.5) * slope + 127.5).round() as u8
        });
        Color::new([red, green, blue, alpha])
    }
}

/// Dark to light, with `base` as near to the middle as leaves room for all of them. Each step turns this many degrees:
/// shadows cooler, and lights warmer.
pub fn ramp(base: Color, length: i32, hue_shift: i32) -> Vec<Color> {
    let mut counts = Vec::from_iter(0..length);
    counts.sort_by_key(|darker| (darker - length / 2).abs());
    let ramps = counts.into_iter().map(|darker| ramp_around(base, [darker, length - 1 - darker], hue_shift));
    ramps.min_by_key(|ramp| std::cmp::Reverse(ramp.len())).unwrap_or_default()
}

fn ramp_around(base: Color, [darker, lighter]: [i32; 2], hue_shift: i32) -> Vec<Color> {
    let middle = Hsv::from(base);
    let alpha = base.alpha();
    // No step but the last reaches full brightness.
    let pace = (f64::from(lighter + 1) / f64::from(lighter)).min(1.3);
    let shade = |step: i32| {
        let (goal, steps) = if step < 0 { (SHADOW, darker) } else { (SUNLIGHT, lighter) };
        let share = f64::from(step.abs()) / f64::from(steps + 1);
        let way = (goal - middle.hue + 540.0) % 360.0 - 180.0;
        let turn = f64::from(step.abs() * hue_shift);
        let hue = (middle.hue + way.signum() * turn.min(way.abs())).rem_euclid(360.0);
        let (saturation, value) = if step < 0 {
            (middle.saturation * (1.0 + share * 0.3), middle.value * (1.0 - share * 0.9))
        } else {
            (
                middle.saturation * (1.0 - share * 0.8),
                middle.value + (1.0 - middle.value) * (share * pace).min(1.0),
            )
        };
        Hsv { hue, saturation: saturation.min(1.0), value }.color(alpha)
    };
    let mut colors: Vec<Color> = (-darker..=lighter).map(shade).collect();
    colors.dedup();
    colors
}
