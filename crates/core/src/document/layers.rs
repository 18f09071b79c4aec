//! Layers, and the tree that groups make of them.
//!
//! A new field of [`Layer`] with `#[serde(default)]` is stored, shared and undone with no more code.
//! `CONTRIBUTING.md` says what else it needs.

use super::{PreservedData, Structure, Template, TilesetId, check_name, unused_name};
use crate::color::{Blend, Color};
use crate::error::{Result, quoted};
use crate::geometry::Point;
use crate::{ensure, error};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// Groups count as layers.
pub const MAX_LAYERS: usize = 256;
/// How many groups a layer can be inside.
pub const MAX_DEPTH: usize = 16;
const MAX_TEMPLATES: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LayerId(pub u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum LayerKind {
    #[default]
    Pixels,
    Group,
    /// Its cels hold a tile for each cell. Cell (0,0) starts at the pixel `origin`.
    Tilemap {
        tileset: TilesetId,
        origin: Point,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub id: LayerId,
    /// No other layer in its group has it.
    pub name: String,
    pub visible: bool,
    pub locked: bool,
    /// 0 to 255, as in an `.aseprite` file.
    pub opacity: u8,
    pub blend: Blend,
    #[serde(default)]
    pub kind: LayerKind,
    pub parent: Option<LayerId>,
    #[serde(default)]
    pub folded: bool,
    /// A copy of a frame is linked to the original on this layer.
    #[serde(default)]
    pub continuous: bool,
    /// In an indexed document, the transparent entry shows as its colour here.
    #[serde(default)]
    pub background: bool,
    /// It shows only over the nearest layer under it that is not clipped.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clip: bool,
    /// It is a picture to work from, and no part of the art.
    #[serde(default)]
    pub reference: bool,
    /// Marks it in lists.
    pub color: Option<Color>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub templates: Vec<Template>,
    #[serde(default)]
    pub kept: PreservedData,
}

impl Layer {
    pub fn new(id: LayerId, name: String) -> Self {
        Self { id, name, visible: true, opacity: 255, ..Self::default() }
    }

    pub fn percent(&self) -> u8 {
        percent_of(self.opacity)
    }

    pub fn opacity_of(percent: u8) -> u8 {
        ((u32::from(percent.min(100)) * 255 + 50) / 100) as u8
    }

    pub fn is_group(&self) -> bool {
        self.kind == LayerKind::Group
    }

    pub fn tileset(&self) -> Option<TilesetId> {
        if let LayerKind::Tilemap { tileset, .. } = self.kind { Some(tileset) } else { None }
    }

    pub fn validate(&self) -> Result<()> {
        check_name(&self.name)?;
        ensure!(
            self.name != "*",
            InvalidInput,
            "The layer name \"*\" means every layer. Choose another name."
        );
        let is_far = matches!(self.kind, LayerKind::Tilemap { origin, .. } if !origin.within_limit());
        ensure!(!is_far, LimitExceeded, "The tilemap starts too far from the canvas.");
        let is_near = self.templates.iter().all(|template| template.origin.within_limit());
        ensure!(is_near, LimitExceeded, "A terrain's template starts too far from the canvas.");
        ensure!(
            self.templates.len() <= MAX_TEMPLATES,
            LimitExceeded,
            "A layer holds at most {MAX_TEMPLATES} templates of terrains."
        );
        Ok(())
    }
}

pub fn percent_of(opacity: u8) -> u8 {
    ((u32::from(opacity) * 100 + 127) / 255) as u8
}

impl Structure {
    pub fn layer_index(&self, id: LayerId) -> Result<usize> {
        self.layers
            .iter()
            .position(|layer| layer.id == id)
            .ok_or_else(|| error!(NotFound, "That layer was removed."))
    }

    pub fn layer(&self, id: LayerId) -> Result<&Layer> {
        Ok(&self.layers[self.layer_index(id)?])
    }

    /// A layer, then the groups that it is in, from the innermost.
    pub fn lineage(&self, id: LayerId) -> impl Iterator<Item = &Layer> {
        std::iter::successors(self.layer(id).ok(), |layer| self.layer(layer.parent?).ok()).take(MAX_DEPTH + 2)
    }

    pub fn depth(&self, id: LayerId) -> usize {
        self.lineage(id).count().saturating_sub(1)
    }

    /// The next one down in its own group.
    pub fn layer_below(&self, id: LayerId) -> Option<&Layer> {
        self.children(self.layer(id).ok()?.parent).take_while(|layer| layer.id != id).last()
    }

    /// Bottom first.
    pub fn children(&self, parent: Option<LayerId>) -> impl DoubleEndedIterator<Item = &Layer> {
        self.layers.iter().filter(move |layer| layer.parent == parent)
    }

    /// A layer's position among those of its own group.
    pub fn rank(&self, layer: &Layer) -> usize {
        self.children(layer.parent).take_while(|other| other.id != layer.id).count()
    }

    /// The positions of a layer and of all that is inside it.
    pub fn subtree(&self, id: LayerId) -> Result<Range<usize>> {
        let start = self.layer_index(id)?;
        let is_inside = |layer: &&Layer| self.lineage(layer.id).any(|above| above.id == id);
        Ok(start..start + self.layers[start..].iter().take_while(is_inside).count())
    }

    /// The layer that a clipped one shows over.
    pub fn base_of(&self, layer: &Layer) -> Option<&Layer> {
        let below = self.children(layer.parent).take_while(|other| layer.clip && other.id != layer.id);
        below.filter(|other| !other.clip && !other.reference).last()
    }

    /// The layer or group that locks a layer.
    pub fn locker(&self, id: LayerId) -> Option<&Layer> {
        self.lineage(id).find(|layer| layer.locked)
    }

    pub fn is_shown_and_unlocked(&self, id: LayerId) -> bool {
        self.hider(id).is_none() && self.locker(id).is_none()
    }

    /// The layer or group that keeps a layer out of the picture.
    pub fn hider(&self, id: LayerId) -> Option<&Layer> {
        self.lineage(id).find(|layer| !layer.visible || layer.reference)
    }

    /// As a list shows them: top first, each group above its layers, and nothing of a folded one.
    pub fn listed(&self, parent: Option<LayerId>) -> Vec<&Layer> {
        let mut listed = Vec::new();
        for layer in self.children(parent).rev() {
            listed.push(layer);
            if layer.is_group() && !layer.folded {
                listed.extend(self.listed(Some(layer.id)));
            }
        }
        listed
    }

    /// `Body/Arm`.
    pub fn path(&self, id: LayerId) -> String {
        let mut names: Vec<&str> = self.lineage(id).map(|layer| layer.name.as_str()).collect();
        names.reverse();
        names.join("/")
    }

    pub fn unused_layer_name(&self, wanted: Option<&str>) -> String {
        let taken = |name: &str| name == "*" || self.layers.iter().any(|layer| layer.name == name);
        let numbered =
            (self.layers.len() + 1..).map(|number| format!("Layer {number}")).find(|name| !taken(name));
        unused_name(wanted.or(numbered.as_deref()).unwrap_or_default(), taken)
    }

    pub(super) fn validate_layers(&self) -> Result<()> {
        let (mut names, mut ids, mut groups) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for layer in &self.layers {
            layer.validate()?;
            ensure!(
                names.insert((layer.parent, &layer.name)) && ids.insert(layer.id),
                InvalidInput,
                "A layer named {} exists already. Choose another name.",
                quoted(&layer.name)
            );
            while groups.pop_if(|group| Some(*group) != layer.parent).is_some() {}
            let name = || quoted(&layer.name);
            ensure!(
                groups.last().copied() == layer.parent,
                InvalidInput,
                "Layer {} can only go in a group that is outside it.",
                name()
            );
            ensure!(
                groups.len() <= MAX_DEPTH,
                LimitExceeded,
                "Layer {} is inside over {MAX_DEPTH} groups.",
                name()
            );
            groups.extend(layer.is_group().then_some(layer.id));
        }
        Ok(())
    }
}

/// Makes a valid tree of layers that replicas changed at once. One whose group is gone, too deep or inside itself
/// comes to the top level, and the upper of two with one name gets a number.
pub fn mend_tree(mut layers: Vec<Layer>) -> Vec<Layer> {
    let groups: BTreeMap<_, _> =
        layers.iter().filter(|layer| layer.is_group()).map(|group| (group.id, group.parent)).collect();
    let existing = |parent: Option<LayerId>| parent.filter(|parent| groups.contains_key(parent));
    for layer in &mut layers {
        let is_too_deep = std::iter::successors(existing(layer.parent), |group| existing(groups[group]))
            .nth(MAX_DEPTH)
            .is_some();
        layer.parent = existing(layer.parent).filter(|_| !is_too_deep);
    }
    let mut taken: BTreeSet<String> = layers.iter().map(|layer| layer.name.clone()).collect();
    let mut seen = BTreeSet::new();
    for layer in &mut layers {
        if !seen.insert((layer.parent, layer.name.clone())) {
            layer.name = unused_name(&layer.name, |name| taken.contains(name));
            taken.insert(layer.name.clone());
        }
    }
    take_tree(&mut layers, None)
}

fn take_tree(layers: &mut Vec<Layer>, parent: Option<LayerId>) -> Vec<Layer> {
    let children: Vec<Layer> = layers.extract_if(.., |layer| layer.parent == parent).collect();
    let mut tree = Vec::new();
    for child in children {
        let inside = if child.is_group() { take_tree(layers, Some(child.id)) } else { Vec::new() };
        tree.push(child);
        tree.extend(inside);
    }
    tree
}
