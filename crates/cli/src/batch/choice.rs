//! Which layers and frames of a sprite the options choose, and how they split them.

use pixel_duet_core::document::names::NameParts;
use pixel_duet_core::document::{Document, Layer, LayerId, Structure, Tag};
use pixel_duet_core::error::Result;
use pixel_duet_core::format::name_in_file;
use std::ops::RangeInclusive;

#[derive(Clone, Default)]
pub struct Choice {
    pub layers: Vec<String>,
    pub ignored_layers: Vec<String>,
    pub tag: Option<String>,
    /// Within the tag, if there is one.
    pub frames: Option<RangeInclusive<usize>>,
    pub slice: Option<String>,
    pub splits_layers: bool,
    pub splits_tags: bool,
    pub splits_slices: bool,
    pub splits_grid: bool,
    pub is_of_tilesets: bool,
}

/// Layers that make one picture together.
pub struct LayerSet {
    /// With the groups that they are in.
    pub shown: Vec<LayerId>,
    /// The layer, if one was chosen by itself.
    pub single: Option<LayerId>,
}

/// Frames that make one animation.
pub struct FrameSet {
    pub tag: Option<Tag>,
    /// In the sprite.
    pub positions: Vec<usize>,
}

pub fn layer_name(layer: &Layer) -> String {
    name_in_file(&layer.name, &layer.kept)
}

/// Those at this path, in which `*` is any name. If there are none, those that have it as their own name.
pub fn layers_named(sprite: &Structure, pattern: &str) -> Vec<LayerId> {
    let is_at_path = |layer: &&Layer| {
        let mut names = Vec::from_iter(sprite.lineage(layer.id).map(layer_name));
        names.reverse();
        let wanted = Vec::from_iter(pattern.split('/'));
        names.join("/") == pattern
            || wanted.len() == names.len()
                && wanted.iter().zip(&names).all(|(wanted, name)| *wanted == "*" || wanted == name)
    };
    let mut found = Vec::from_iter(sprite.layers.iter().filter(is_at_path));
    if found.is_empty() {
        found.extend(sprite.layers.iter().filter(|layer| layer_name(layer) == pattern));
    }
    found.into_iter().map(|layer| layer.id).collect()
}

pub fn tag_named<'a>(sprite: &'a Structure, name: &str) -> Option<&'a Tag> {
    sprite.tags.iter().find(|tag| name_in_file(&tag.name, &tag.kept) == name)
}

impl LayerSet {
    fn of(sprite: &Structure, layers: &[LayerId], single: Option<LayerId>) -> Self {
        let shown = layers.iter().flat_map(|id| sprite.lineage(*id)).map(|layer| layer.id).collect();
        Self { shown, single }
    }

    /// The document with these layers shown, and no other.
    pub fn applied_to(&self, document: &Document) -> Result<Document> {
        let is_shown =
            |layer: &Layer| if layer.reference { layer.visible } else { self.shown.contains(&layer.id) };
        let mut document = document.clone();
        if document.layers.iter().any(|layer| layer.visible != is_shown(layer)) {
            document.restructure(|structure| {
                structure.layers.iter_mut().for_each(|layer| layer.visible = is_shown(layer))
            })?;
        }
        Ok(document)
    }

    pub fn name_parts(&self, sprite: &Structure, file: &str) -> NameParts {
        let mut names = self.single.into_iter().flat_map(|id| sprite.lineage(id)).map(layer_name);
        let (layer, group) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
        NameParts { file: file.into(), layer, group, ..NameParts::default() }
    }
}

impl Choice {
    /// All the chosen layers as one. A layer that is named shows even if it is hidden, but what is hidden inside it stays so.
    pub fn all_layers(&self, sprite: &Structure, shows_hidden: bool) -> LayerSet {
        let named = |patterns: &[String]| {
            Vec::from_iter(patterns.iter().flat_map(|pattern| layers_named(sprite, pattern)))
        };
        let (included, ignored) = (named(&self.layers), named(&self.ignored_layers));
        let is_shown = |layer: &&Layer| {
            let lineage = || sprite.lineage(layer.id);
            let is_included = self.layers.is_empty() || lineage().any(|above| included.contains(&above.id));
            let mut inner = lineage().take_while(|above| !included.contains(&above.id));
            is_included
                && inner.all(|above| above.visible || shows_hidden)
                && !lineage().any(|above| above.reference || ignored.contains(&above.id))
        };
        let layers = Vec::from_iter(sprite.layers.iter().filter(is_shown).map(|layer| layer.id));
        let is_filtered = !(self.layers.is_empty() && self.ignored_layers.is_empty());
        let single = if let ([only], true) = (&layers[..], is_filtered) { Some(*only) } else { None };
        LayerSet::of(sprite, &layers, single)
    }

    pub fn layer_sets(&self, sprite: &Structure, shows_hidden: bool) -> Vec<LayerSet> {
        let all = self.all_layers(sprite, shows_hidden);
        if !self.splits_layers {
            return vec![all];
        }
        let leaves = sprite.layers.iter().filter(|layer| !layer.is_group() && all.shown.contains(&layer.id));
        leaves.map(|layer| LayerSet::of(sprite, &[layer.id], Some(layer.id))).collect()
    }

    /// Only the sprite's first `count` frames were read. A sprite that lacks the tags gives all its frames.
    pub fn frame_sets(&self, sprite: &Structure, count: usize) -> Vec<FrameSet> {
        let tags: Vec<&Tag> = match &self.tag {
            Some(name) => Vec::from_iter(tag_named(sprite, name)),
            None => sprite.tags.iter().filter(|_| self.splits_tags).collect(),
        };
        let set = |tag: Option<&Tag>| {
            let (first, last) = tag.map_or((0, count - 1), |tag| (tag.first, tag.last.min(count - 1)));
            let range = self.frames.clone().unwrap_or(0..=last);
            let positions = (first + range.start()..=last.min(first + range.end())).collect();
            FrameSet { tag: tag.cloned(), positions }
        };
        let sets = if tags.is_empty() {
            vec![set(None)]
        } else {
            tags.into_iter().map(|tag| set(Some(tag))).collect()
        };
        sets.into_iter().filter(|set| !set.positions.is_empty()).collect()
    }
}
