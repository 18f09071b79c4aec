//! The `[[check]]` tables of `pixel-duet.toml`.

use super::Glob;
use super::config::parse_glob;
use crate::check::{CheckRules, Level, Preset, Rule};
use serde::Deserialize;

/// For the files that it matches, what it sets takes the place of what earlier ones did.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct CheckTable {
    #[serde(deserialize_with = "parse_glob")]
    pub files: Glob,
    palette: Option<Level>,
    alpha: Option<Level>,
    strays: Option<Level>,
    outline: Option<Level>,
    frames: Option<Level>,
    tiles: Option<Level>,
    limits: Option<Level>,
    preset: Option<Preset>,
    size: Option<[u16; 2]>,
    max_size: Option<[u16; 2]>,
    tags: Option<Vec<String>>,
    colors: Option<usize>,
    tile_colors: Option<usize>,
}

impl CheckTable {
    pub fn apply(&self, rules: &mut CheckRules) {
        let levels = [
            (Rule::Palette, self.palette),
            (Rule::Alpha, self.alpha),
            (Rule::Strays, self.strays),
            (Rule::Outline, self.outline),
            (Rule::Frames, self.frames),
            (Rule::Tiles, self.tiles),
            (Rule::Limits, self.limits),
        ];
        rules.levels.extend(levels.into_iter().filter_map(|(rule, level)| Some((rule, level?))));
        self.preset.into_iter().for_each(|preset| rules.take_preset(preset));
        let limits = &mut rules.limits;
        limits.size = self.size.map(|size| size.map(i32::from)).or(limits.size);
        limits.max_size = self.max_size.map(|size| size.map(i32::from)).or(limits.max_size);
        limits.colors = self.colors.or(limits.colors);
        limits.tile_colors = self.tile_colors.or(limits.tile_colors);
        self.tags.iter().for_each(|tags| limits.tags.clone_from(tags));
    }
}
