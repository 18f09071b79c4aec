//! What a sprite is held to.

use crate::color::Color;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    Palette,
    Alpha,
    Strays,
    Outline,
    Frames,
    Tiles,
    Limits,
}

impl Rule {
    pub fn name(self) -> &'static str {
        ["palette", "alpha", "strays", "outline", "frames", "tiles", "limits"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Hint,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        ["off", "hint", "error"][self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckRules {
    /// For the rules that have been given one.
    pub levels: BTreeMap<Rule, Level>,
    /// The only colours allowed, if there are any.
    pub palette: Vec<Color>,
    pub limits: Limits,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub size: Option<[i32; 2]>,
    pub max_size: Option<[i32; 2]>,
    pub tags: Vec<String>,
    pub colors: Option<usize>,
    /// In each 8×8 tile, where no pixel counts as a colour too, as it does in a console's palette.
    pub tile_colors: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    GameBoy,
    Nes,
    #[serde(rename = "pico-8")]
    Pico8,
}

impl CheckRules {
    pub fn take_preset(&mut self, preset: Preset) {
        let limits = &mut self.limits;
        match preset {
            Preset::GameBoy => (limits.colors, limits.tile_colors) = (Some(4), Some(4)),
            // Eight palettes of three, and the backdrop.
            Preset::Nes => (limits.colors, limits.tile_colors) = (Some(25), Some(4)),
            Preset::Pico8 => {
                (limits.colors, limits.max_size) = (Some(16), Some([128, 128]));
                self.palette = crate::document::palettes::PICO_8.colors();
            }
        }
    }
}
