//! Straight-alpha RGBA colour.

mod adjustment;
mod blend;
mod hsv;
pub mod vector;

pub use adjustment::{Adjustment, Tone, ramp};
pub use blend::Blend;
pub use hsv::Hsv;
use serde::{Deserialize, Serialize};
pub use vector::RunStats;

/// Red is the low byte, so a slice of colours is RGBA bytes. A colour of alpha 0 is always [`Color::EMPTY`], which
/// leaves the other values of alpha 0 free for [`Color::code`].
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[serde(try_from = "String", into = "String")]
#[repr(transparent)]
pub struct Color(u32);

impl Color {
    pub const EMPTY: Color = Color(0);
    pub const BLACK: Color = Color::rgb(0);

    pub const fn new(channels: [u8; 4]) -> Self {
        if channels[3] == 0 { Self::EMPTY } else { Self(u32::from_le_bytes(channels)) }
    }

    /// From `0xRRGGBB`.
    pub const fn rgb(value: u32) -> Self {
        Self::new((value << 8 | 0xff).to_be_bytes())
    }

    /// A number from 1 to 2^24 - 1 that a cel holds in place of a colour: a palette entry or a tile.
    pub const fn code(number: u32) -> Self {
        Self(number & 0xff_ffff)
    }

    pub const fn as_code(self) -> Option<u32> {
        if self.0 != 0 && self.alpha() == 0 { Some(self.0) } else { None }
    }

    /// Stands for the palette's entry at this position.
    pub const fn entry(index: usize) -> Self {
        Self::code(index as u32 + 1)
    }

    pub fn as_entry(self) -> Option<usize> {
        self.as_code().map(|code| code as usize - 1)
    }

    /// The colour that a value in a cel stands for.
    pub fn looked_up(self, palette: &[Color]) -> Color {
        self.as_entry().map_or(self, |index| palette.get(index).copied().unwrap_or_default())
    }

    pub fn grey(self) -> Self {
        let level = self.with_alpha(255).lightness() as u8;
        Self::new([level, level, level, self.alpha()])
    }

    pub const fn channels(self) -> [u8; 4] {
        self.0.to_le_bytes()
    }

    /// The largest difference in any one channel.
    pub fn channel_distance(self, other: Self) -> u8 {
        let pairs = self.channels().into_iter().zip(other.channels());
        pairs.map(|(own, other)| own.abs_diff(other)).max().unwrap_or(0)
    }

    pub const fn alpha(self) -> u8 {
        (self.0 >> 24) as u8
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn with_alpha(self, alpha: u8) -> Self {
        let [red, green, blue, _] = self.channels();
        Self::new([red, green, blue, alpha])
    }

    /// Reads `#rgb`, `#rrggbb` or `#rrggbbaa`.
    pub fn parse(text: &str) -> Option<Self> {
        let hex = text.strip_prefix('#').filter(|hex| hex.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
        let value = u32::from_str_radix(hex, 16).ok()?;
        match hex.len() {
            3 => Some(Self::rgb(((value & 0xf00) << 8 | (value & 0xf0) << 4 | value & 0xf) * 0x11)),
            6 => Some(Self::rgb(value)),
            8 => Some(Self::new(value.to_be_bytes())),
            _ => None,
        }
    }

    /// Lightness from 0 to 255, as seen on white paper.
    pub fn lightness(self) -> u32 {
        let seen =
            if self.alpha() == 255 { self } else { Blend::Normal.apply(Self::rgb(0xffffff), self, 255) };
        let [red, green, blue, _] = seen.channels();
        (u32::from(red) * 299 + u32::from(green) * 587 + u32::from(blue) * 114) / 1000
    }

    pub fn nearest(self, palette: &[Color]) -> Option<Color> {
        palette.iter().copied().min_by_key(|other| self.distance(*other))
    }

    /// The squared difference, with each channel weighted roughly as the eye does.
    pub fn distance(self, other: Color) -> i32 {
        let pairs = self.channels().into_iter().zip(other.channels()).zip([3, 4, 2, 4]);
        pairs.map(|((own, other), weight)| weight * (i32::from(own) - i32::from(other)).pow(2)).sum()
    }

    /// A bright colour that depends only on the seed and the place, so repainting a pixel keeps it.
    pub fn scattered(seed: u64, x: i32, y: i32) -> Self {
        let bits = xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::bytes_of(&[x, y]), seed);
        let unit = |shift: u32| f64::from((bits >> shift) as u16) / 65_536.0;
        Hsv { hue: unit(0) * 360.0, saturation: 0.55 + unit(16) * 0.45, value: 0.7 + unit(32) * 0.3 }
            .color(255)
    }
}

impl std::fmt::Display for Color {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.0.swap_bytes() {
            rgba if self.alpha() == 255 => write!(formatter, "#{:06x}", rgba >> 8),
            rgba => write!(formatter, "#{rgba:08x}"),
        }
    }
}

impl From<Color> for String {
    fn from(color: Color) -> Self {
        color.to_string()
    }
}

impl TryFrom<String> for Color {
    type Error = &'static str;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a colour")
    }
}

/// Each painted colour with its pixel count, commonest first.
pub fn census(pixels: &[Color]) -> Vec<(Color, usize)> {
    let mut counts = std::collections::BTreeMap::new();
    for run in pixels.chunk_by(|left, right| left == right).filter(|run| !run[0].is_empty()) {
        *counts.entry(run[0]).or_insert(0) += run.len();
    }
    let mut ranked = Vec::from_iter(counts);
    ranked.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    ranked
}
