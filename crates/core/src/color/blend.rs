//! The 19 blend modes of the `.aseprite` format, rounded so that they give Aseprite's results.

use super::Color;
use serde::{Deserialize, Serialize};

/// In the order of their numbers in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blend {
    #[default]
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
    Addition,
    Subtract,
    Divide,
}

impl Blend {
    #[rustfmt::skip]
    pub const ALL: [Blend; 19] = [
        Self::Normal, Self::Multiply, Self::Screen, Self::Overlay, Self::Darken, Self::Lighten, Self::ColorDodge,
        Self::ColorBurn, Self::HardLight, Self::SoftLight, Self::Difference, Self::Exclusion, Self::Hue,
        Self::Saturation, Self::Color, Self::Luminosity, Self::Addition, Self::Subtract, Self::Divide,
    ];

    #[rustfmt::skip]
    pub const NAMES: [&str; 19] = [
        "normal", "multiply", "screen", "overlay", "darken", "lighten", "color-dodge", "color-burn", "hard-light",
        "soft-light", "difference", "exclusion", "hue", "saturation", "color", "luminosity", "addition",
        "subtract", "divide",
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|blend| blend.name() == name)
    }

    pub fn apply(self, below: Color, above: Color, opacity: u8) -> Color {
        if above.is_empty() {
            return below;
        }
        let below = widen(below);
        let above = widen(above);
        let opacity = i32::from(opacity);
        let mut result = over(below, above, opacity);
        if self != Self::Normal && below[3] != 0 {
            // The mode counts only as far as there is something below to blend with.
            let [red, green, blue] = self.combine(below, above);
            let blended = over(below, [red, green, blue, above[3]], opacity);
            result = mix(mix(result, blended, below[3]), blended, times(below[3], times(above[3], opacity)));
        }
        Color::new(result.map(|channel| channel as u8))
    }

    pub fn apply_all(self, below: &mut [Color], above: &[Color], opacity: u8) {
        let done =
            if self == Self::Normal { super::vector::blend_normally(below, above, opacity) } else { 0 };
        for (pixel, color) in below[done..].iter_mut().zip(&above[done..]) {
            *pixel = self.apply(*pixel, *color, opacity);
        }
    }

    fn combine(self, below: Wide, above: Wide) -> [i32; 3] {
        let unit = |color: Wide| [0, 1, 2].map(|index| f64::from(color[index]) / 255.0);
        let (lower, upper) = (unit(below), unit(above));
        let mixed = match self {
            Self::Hue => with_luminosity(with_saturation(upper, saturation(lower)), luminosity(lower)),
            Self::Saturation => with_luminosity(with_saturation(lower, saturation(upper)), luminosity(lower)),
            Self::Color => with_luminosity(upper, luminosity(lower)),
            Self::Luminosity => with_luminosity(lower, luminosity(upper)),
            _ => return [0, 1, 2].map(|index| self.channel(below[index], above[index])),
        };
        mixed.map(|channel| (channel * 255.0) as i32)
    }

    fn channel(self, below: i32, above: i32) -> i32 {
        match self {
            Self::Multiply => times(below, above),
            Self::Screen => below + above - times(below, above),
            Self::Overlay => Self::HardLight.channel(above, below),
            Self::Darken => below.min(above),
            Self::Lighten => below.max(above),
            Self::ColorDodge => ratio(below, 255 - above),
            Self::ColorBurn => 255 - ratio(255 - below, above),
            Self::HardLight if above < 128 => times(below, above * 2),
            Self::HardLight => Self::Screen.channel(below, above * 2 - 255),
            Self::SoftLight => soft_light(f64::from(below) / 255.0, f64::from(above) / 255.0),
            Self::Difference => (below - above).abs(),
            Self::Exclusion => below + above - 2 * times(below, above),
            Self::Addition => (below + above).min(255),
            Self::Subtract => (below - above).max(0),
            Self::Divide => ratio(below, above),
            Self::Normal | Self::Hue | Self::Saturation | Self::Color | Self::Luminosity => above,
        }
    }
}

type Wide = [i32; 4];

fn widen(color: Color) -> Wide {
    color.channels().map(i32::from)
}

/// A product of two fractions of 255.
fn times(first: i32, second: i32) -> i32 {
    let product = first * second + 128;
    (product + (product >> 8)) >> 8
}

fn ratio(part: i32, whole: i32) -> i32 {
    match part {
        0 => 0,
        _ if part >= whole => 255,
        _ => (part * 255 + whole / 2) / whole,
    }
}

fn over(below: Wide, above: Wide, opacity: i32) -> Wide {
    let cover = times(above[3], opacity);
    if below[3] == 0 {
        return [above[0], above[1], above[2], cover];
    }
    let alpha = cover + below[3] - times(below[3], cover);
    let channel = |index: usize| below[index] + (above[index] - below[index]) * cover / alpha;
    [channel(0), channel(1), channel(2), alpha]
}

fn mix(from: Wide, to: Wide, amount: i32) -> Wide {
    [0, 1, 2, 3].map(|index| from[index] + times(to[index] - from[index], amount))
}

fn soft_light(below: f64, above: f64) -> i32 {
    let lifted = if below <= 0.25 { ((16.0 * below - 12.0) * below + 4.0) * below } else { below.sqrt() };
    let result = if above <= 0.5 {
        below - (1.0 - 2.0 * above) * below * (1.0 - below)
    } else {
        below + (2.0 * above - 1.0) * (lifted - below)
    };
    (result * 255.0 + 0.5) as i32
}

fn luminosity([red, green, blue]: [f64; 3]) -> f64 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn extremes([red, green, blue]: [f64; 3]) -> (f64, f64) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

fn saturation(color: [f64; 3]) -> f64 {
    let (least, most) = extremes(color);
    most - least
}

fn with_luminosity(color: [f64; 3], wanted: f64) -> [f64; 3] {
    let shift = wanted - luminosity(color);
    let mut color = color.map(|channel| channel + shift);
    let (level, (least, most)) = (luminosity(color), extremes(color));
    if least < 0.0 {
        color = color.map(|channel| level + (channel - level) * level / (level - least));
    }
    if most > 1.0 {
        color = color.map(|channel| level + (channel - level) * (1.0 - level) / (most - level));
    }
    color
}

fn with_saturation(mut color: [f64; 3], wanted: f64) -> [f64; 3] {
    // Where channels tie, Aseprite gives one channel two ranks. Its files depend on that.
    let lesser = |first: usize, second: usize| if color[first] < color[second] { first } else { second };
    let greater = |first: usize, second: usize| if color[first] > color[second] { first } else { second };
    let (least, most) = (lesser(0, lesser(1, 2)), greater(0, greater(1, 2)));
    let middle = match (color[0] > color[1], color[1] > color[2]) {
        (true, false) => lesser(2, 0),
        (false, true) => greater(2, 0),
        _ => 1,
    };
    let range = color[most] - color[least];
    color[middle] = if range > 0.0 { (color[middle] - color[least]) * wanted / range } else { 0.0 };
    color[most] = if range > 0.0 { wanted } else { 0.0 };
    color[least] = 0.0;
    color
}
