//! The rules `palette` and `alpha`.

use super::{Checker, Finding, Level, Rule};
use crate::color::Color;
use crate::document::{LayerId, Place, Stack};
use crate::error::counted;
use crate::geometry::{Rect, point};
use std::collections::{BTreeMap, HashSet};

/// Colours that differ by no more than this in each channel look the same.
const ALIKE: u8 = 4;
/// A sprite with more colours was painted or filtered, and near-duplicates are its nature.
const MOST_COLORS: usize = 256;
/// Past this many, colours are no longer told apart.
const COUNTED_COLORS: usize = 4096;
/// How many pairs of alike colours, and how many half-transparent pixels, can be slips.
const FEW_PAIRS: usize = 2;
const FEW_PIXELS: u64 = 8;

/// How often a colour is used, and the first cel that has it.
#[derive(Clone, Copy)]
pub struct ColorUse {
    count: u64,
    frame: usize,
    layer: LayerId,
    region: Rect,
}

pub type ColorUses = BTreeMap<Color, ColorUse>;

impl ColorUse {
    fn finding(self, rule: Rule, level: Level, text: String, swap: (Color, Color)) -> Finding {
        Finding {
            swap: Some(swap),
            ..Finding::new(rule, level, text).at(self.frame, Some(self.layer), Some(self.region))
        }
    }

    fn pixels(self) -> String {
        counted(self.count as usize, "pixel")
    }
}

impl Checker<'_> {
    /// Equal cels count once.
    pub(super) fn color_uses(&self) -> ColorUses {
        let (mut uses, mut seen) = (ColorUses::new(), HashSet::new());
        let layers = Vec::from_iter(self.shown_layers().map(|layer| layer.id));
        for (index, frame) in self.frames_looked_at() {
            for &layer in &layers {
                let picture = self.document.picture(Place { frame, layer });
                let Some(bounds) = picture.bounds().filter(|_| seen.insert(picture.id())) else { continue };
                for (row, y) in Stack::from(picture).image(bounds).rows().zip(bounds.rows()) {
                    let mut x = bounds.left;
                    for run in row.chunk_by(|left, right| left == right) {
                        let region = Rect::sized(point(x, y), run.len() as i32, 1);
                        x = region.right + 1;
                        if run[0].is_empty() || (uses.len() >= COUNTED_COLORS && !uses.contains_key(&run[0]))
                        {
                            continue;
                        }
                        let known =
                            uses.entry(run[0]).or_insert(ColorUse { count: 0, frame: index, layer, region });
                        known.count += run.len() as u64;
                        if (known.frame, known.layer) == (index, layer) {
                            known.region = known.region.union(region);
                        }
                    }
                }
            }
        }
        uses
    }

    pub(super) fn palette(&self, uses: &ColorUses) -> Vec<Finding> {
        let allowed = Vec::from_iter(
            self.rules.palette.iter().filter(|color| !color.is_empty()).map(|color| color.with_alpha(255)),
        );
        if allowed.is_empty() {
            return self.near_duplicates(uses);
        }
        let outside = |(color, used): (&Color, &ColorUse)| {
            let opaque = color.with_alpha(255);
            let nearest =
                opaque.nearest(&allowed).filter(|nearest| *nearest != opaque)?.with_alpha(color.alpha());
            let text = format!(
                "{color}, in {}, is not in the project's palette. The nearest is {nearest}",
                used.pixels()
            );
            Some(used.finding(Rule::Palette, Level::Error, text, (*color, nearest)))
        };
        uses.iter().filter_map(outside).collect()
    }

    fn near_duplicates(&self, uses: &ColorUses) -> Vec<Finding> {
        let is_alike =
            |one: Color, other: Color| one.alpha() == other.alpha() && one.channel_distance(other) <= ALIKE;
        let twin = |(color, used): (&Color, &ColorUse)| {
            let alike = uses.iter().filter(|(other, _)| is_alike(*color, **other));
            let (commoner, _) =
                alike.max_by_key(|(_, other)| other.count).filter(|(other, _)| *other != color)?;
            let text = format!("{color}, in {}, looks the same as {commoner}", used.pixels());
            Some(used.finding(Rule::Palette, Level::Hint, text, (*color, *commoner)))
        };
        let findings = Vec::from_iter(uses.iter().take_while(|_| uses.len() <= MOST_COLORS).filter_map(twin));
        if findings.len() <= FEW_PAIRS || self.is_strict(Rule::Palette) { findings } else { Vec::new() }
    }

    /// Shadows, glows and glass have many pixels of each of their colours.
    pub(super) fn alpha(&self, uses: &ColorUses) -> Vec<Finding> {
        let translucent = || uses.iter().filter(|(color, _)| color.alpha() < 255);
        let is_rare = |(_, used): &(&Color, &ColorUse)| used.count <= FEW_PIXELS;
        let rare: u64 = translucent().filter(is_rare).map(|(_, used)| used.count).sum();
        let finding = |(color, used): (&Color, &ColorUse)| {
            let text = format!("{color}, in {}, is half-transparent", used.pixels());
            used.finding(Rule::Alpha, Level::Hint, text, (*color, color.with_alpha(255)))
        };
        translucent()
            .filter(|entry| self.is_strict(Rule::Alpha) || (rare <= FEW_PIXELS && is_rare(entry)))
            .map(finding)
            .collect()
    }
}
