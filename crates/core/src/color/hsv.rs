//! Colours as hue, saturation and value.

use super::Color;

/// Hue in degrees; saturation and value from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hsv {
    pub hue: f64,
    pub saturation: f64,
    pub value: f64,
}

impl Hsv {
    pub fn color(self, alpha: u8) -> Color {
        let [red, green, blue] = [5.0, 3.0, 1.0].map(|start: f64| {
            let sector = (start + self.hue / 60.0) % 6.0;
            let dip = sector.min(4.0 - sector).clamp(0.0, 1.0);
            (self.value * (1.0 - self.saturation * dip) * 255.0).round() as u8
        });
        Color::new([red, green, blue, alpha])
    }
}

impl From<Color> for Hsv {
    fn from(color: Color) -> Self {
        let [red, green, blue, _] = color.channels().map(|channel| f64::from(channel) / 255.0);
        let value = red.max(green).max(blue);
        let chroma = value - red.min(green).min(blue);
        if chroma == 0.0 {
            return Self { hue: 0.0, saturation: 0.0, value };
        }
        let sector = match value {
            _ if value == red => (green - blue) / chroma,
            _ if value == green => (blue - red) / chroma + 2.0,
            _ => (red - green) / chroma + 4.0,
        };
        Self { hue: (sector * 60.0).rem_euclid(360.0), saturation: chroma / value, value }
    }
}
