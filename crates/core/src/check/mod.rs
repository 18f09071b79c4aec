//! Finds faults in a sprite, for `pixel-duet check`, `document check` and the Check panel.
//!
//! A check that cries wolf is switched off. So unless a rule has been given a level, it reports only what is rare in its
//! sprite: one stray pixel is a slip, and twenty are sparks.

mod colors;
mod frames;
mod limits;
mod rules;
mod shapes;
mod tiles;

pub use rules::{CheckRules, Level, Limits, Preset, Rule};

use crate::color::Color;
use crate::document::{Document, FrameId, Image, Layer, LayerId, Picture, Place};
use crate::error::plain;
use crate::geometry::{Point, Rect};
use serde_json::{Value, json};
use std::collections::HashSet;

/// Of the frames that differ. The rest of a larger sprite is not looked at, and a finding says so.
const MAX_PIXELS: u64 = 1 << 26;
const MOST_OF_A_RULE: usize = 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: Rule,
    pub level: Level,
    pub text: String,
    /// Its position, from 0.
    pub frame: Option<usize>,
    pub layer: Option<LayerId>,
    pub region: Option<Rect>,
    /// A colour, and the one that it most likely should be.
    pub swap: Option<(Color, Color)>,
}

impl Finding {
    fn new(rule: Rule, level: Level, text: impl AsRef<str>) -> Self {
        Self { rule, level, text: plain(text.as_ref()), frame: None, layer: None, region: None, swap: None }
    }

    fn at(self, frame: usize, layer: Option<LayerId>, region: Option<Rect>) -> Self {
        Self { frame: Some(frame), layer, region, ..self }
    }

    /// Such as `Body, frame 2, 4,7`.
    pub fn place_in_words(&self, document: &Document) -> String {
        let region = |Rect { left, top, right, bottom }: Rect| match (left, top) == (right, bottom) {
            true => format!("at {left},{top}"),
            false => format!("in {left},{top}..{right},{bottom}"),
        };
        let parts = [
            self.layer.map(|layer| plain(&document.path(layer))),
            self.frame.map(|frame| format!("frame {}", frame + 1)),
            self.region.map(region),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(", ")
    }

    pub fn to_json(&self, document: &Document, file: Option<&str>) -> Value {
        let mut fields = json!({
            "file": file, "rule": self.rule, "level": self.level, "text": self.text,
            "frame": self.frame.map(|frame| frame + 1), "layer": self.layer.map(|layer| document.path(layer)),
            "region": self.region, "color": self.swap.map(|swap| swap.0), "nearest": self.swap.map(|swap| swap.1),
        });
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        fields
    }
}

/// In the form of [`Finding::to_json`], for a file that does not open.
pub fn unreadable_file(file: &str, error: &crate::error::Error) -> Value {
    json!({"file": file, "rule": "file", "level": Level::Error, "text": error.message})
}

struct Checker<'a> {
    document: &'a Document,
    rules: &'a CheckRules,
    /// How many frames are looked at, from the first.
    frame_count: usize,
}

/// Errors come first.
pub fn check(document: &Document, rules: &CheckRules) -> Vec<Finding> {
    let (mut seen, mut pixels) = (HashSet::new(), 0);
    let fits = |frame: &FrameId| {
        let stack = document.stack(*frame);
        let cels = stack.0.iter().filter(|(picture, ..)| seen.insert(picture.id()));
        pixels += cels.filter_map(|(picture, ..)| picture.bounds()).map(Rect::area).sum::<u64>();
        pixels <= MAX_PIXELS
    };
    let frame_count = document.frame_ids().take_while(fits).count().max(1);
    let checker = Checker { document, rules, frame_count };
    let colors = checker.color_uses();
    let [strays, gaps] = checker.strays_and_gaps();
    let lists = [
        checker.palette(&colors),
        checker.alpha(&colors),
        strays,
        gaps,
        checker.frames(),
        checker.tiles(),
        checker.limits(&colors),
    ];
    let mut findings = Vec::new();
    for mut list in lists {
        list.iter_mut().for_each(|finding| {
            finding.level = rules.levels.get(&finding.rule).copied().unwrap_or(finding.level)
        });
        list.retain(|finding| finding.level != Level::Off);
        list.sort_by_key(|finding| std::cmp::Reverse(finding.level));
        if let Some(first_cut) = list.get(MOST_OF_A_RULE) {
            let more = Finding::new(
                first_cut.rule,
                first_cut.level,
                format!("and {} more", list.len() - MOST_OF_A_RULE),
            );
            list.splice(MOST_OF_A_RULE.., [more]);
        }
        findings.extend(list);
    }
    if frame_count < document.frames.len() {
        let text = format!(
            "the sprite is too large to check whole, so frames after {frame_count} were not looked at"
        );
        findings.push(Finding::new(Rule::Frames, Level::Hint, text));
    }
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
    findings
}

impl Checker<'_> {
    /// Whether a rule reports every case, and not only rare ones.
    fn is_strict(&self, rule: Rule) -> bool {
        self.rules.levels.contains_key(&rule)
    }

    fn frames_looked_at(&self) -> impl Iterator<Item = (usize, FrameId)> {
        self.document.frame_ids().take(self.frame_count).enumerate()
    }

    /// Those that are in the picture, top first.
    fn shown_layers(&self) -> impl Iterator<Item = &Layer> {
        self.document
            .layers
            .iter()
            .rev()
            .filter(|layer| !layer.is_group() && self.document.hider(layer.id).is_none())
    }

    fn layer_at(&self, frame: FrameId, at: Point) -> Option<LayerId> {
        let has_it =
            |layer: &LayerId| !self.document.picture(Place { frame, layer: *layer }).pixel(at).is_empty();
        self.shown_layers().map(|layer| layer.id).find(has_it)
    }

    /// Each frame that differs from the earlier ones, around its art. A cel that fills the canvas is left out, since the shapes
    /// of the rest would not show on it.
    fn figures(&self) -> impl Iterator<Item = (usize, FrameId, Image)> {
        let (document, mut seen) = (self.document, HashSet::new());
        let figure = move |place: Place| {
            let Rect { left, top, right, bottom } = document.bounds;
            let picture = document.picture(place);
            let corners = [(left, top), (right, top), (left, bottom), (right, bottom)];
            let is_backdrop = corners.into_iter().all(|(x, y)| !picture.pixel(Point { x, y }).is_empty());
            if is_backdrop { Picture::default() } else { picture }
        };
        self.frames_looked_at().filter_map(move |(index, frame)| {
            let stack = document.stack_of(frame, None, &figure);
            let bounds = stack.bounds().filter(|_| seen.insert(stack.id()))?;
            Some((index, frame, stack.image(bounds)))
        })
    }
}
