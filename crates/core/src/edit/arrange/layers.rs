//! Adding, moving, merging and removing layers and groups.

use super::{IdAllocator, cels, tiles};
use crate::color::{Blend, Color};
use crate::document::{
    Cel, CelSettings, ColorEncoder, Document, Image, Layer, LayerId, LayerKind, MAX_DOCUMENT_BYTES,
    MAX_REFERENCE_SIDE, Picture, Place, Stack, TILE_BYTES, TILE_PIXELS,
};
use crate::edit::WorkMeter;
use crate::edit::slicer::share;
use crate::ensure;
use crate::error::{Result, quoted};
use crate::geometry::{Rect, point};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

#[derive(Clone, Debug, Default)]
pub struct LayerSettings {
    pub name: Option<String>,
    pub visible: Option<bool>,
    pub locked: Option<bool>,
    pub opacity: Option<u8>,
    pub blend: Option<Blend>,
    pub folded: Option<bool>,
    pub continuous: Option<bool>,
    pub clip: Option<bool>,
    /// An empty one takes the mark away.
    pub color: Option<Color>,
}

#[derive(Clone, Debug, Default)]
pub enum NewLayer {
    #[default]
    Blank,
    CopyOf(LayerId),
    /// With the layers that go into it, bottom first.
    Group(Vec<LayerId>),
    /// A picture to work from, which is fitted to a part of the canvas.
    Reference(Rc<Image>, Rect),
    /// With a tileset of its own, which may be cut from a region of some art.
    Tilemap {
        size: [i32; 2],
        art: Option<(Stack, Rect)>,
    },
    /// An empty tilemap with the tileset of this one.
    SharingTiles(LayerId),
}

/// A group or the top level, and a position among its layers.
type LayerPosition = (Option<LayerId>, usize);

fn insert(document: &mut Document, mut tree: Vec<Layer>, (parent, to): LayerPosition) -> Result<()> {
    let end = match parent {
        Some(parent) => {
            let group = document.layer(parent)?;
            ensure!(
                group.is_group(),
                InvalidInput,
                "Layer {} is no group, so nothing can go in it.",
                quoted(&group.name)
            );
            document.subtree(parent)?.end
        }
        None => document.layers.len(),
    };
    let index = document.children(parent).nth(to).map_or(Ok(end), |above| document.layer_index(above.id))?;
    tree[0].parent = parent;
    document.structure_mut().layers.splice(index..index, tree);
    Ok(())
}

pub fn add(
    document: &mut Document,
    ids: &mut IdAllocator,
    settings: &LayerSettings,
    content: &NewLayer,
    position: LayerPosition,
) -> Result<Vec<String>> {
    let id = LayerId(ids.take());
    let mut tree = vec![Layer::new(id, document.unused_layer_name(None))];
    let mut caveats = Vec::new();
    match content {
        NewLayer::Blank => {}
        NewLayer::CopyOf(source) => tree = copy(document, ids, *source, tree.remove(0))?,
        NewLayer::Group(_) => tree[0].kind = LayerKind::Group,
        NewLayer::Reference(image, room) => {
            tree[0].reference = true;
            hold_reference(document, Place { frame: document.frames[0].id, layer: id }, image, *room);
        }
        NewLayer::Tilemap { size, art } => {
            let name = settings.name.as_ref().unwrap_or(&tree[0].name).clone();
            (tree[0].kind, caveats) = tiles::add_tileset(document, ids, name, *size, art.as_ref())?;
        }
        NewLayer::SharingTiles(other) => {
            let other = document.layer(*other)?;
            ensure!(other.tileset().is_some(), InvalidInput, "Layer {} is no tilemap.", quoted(&other.name));
            tree[0].kind = other.kind;
        }
    }
    insert(document, tree, position)?;
    if let NewLayer::Group(members) = content {
        for member in members {
            move_to(document, *member, (Some(id), usize::MAX))?;
        }
    }
    set(document, id, settings).map(|()| caveats)
}

/// The largest rectangle of a picture's shape in the middle of another.
fn fitted(picture: Rect, room: Rect) -> Rect {
    let factor = (f64::from(room.width()) / f64::from(picture.width()))
        .min(f64::from(room.height()) / f64::from(picture.height()));
    let [width, height] =
        [picture.width(), picture.height()].map(|side| ((f64::from(side) * factor).round() as i32).max(1));
    Rect::sized(
        room.origin() + point((room.width() - width) / 2, (room.height() - height) / 2),
        width,
        height,
    )
}

fn hold_reference(document: &mut Document, place: Place, image: &Image, room: Rect) {
    let longest = image.bounds.width().max(image.bounds.height()).min(MAX_REFERENCE_SIDE);
    let held = fitted(image.bounds, Rect::sized(point(0, 0), longest, longest));
    let image = image.resized(held.width(), held.height()).placed(document.bounds.origin());
    cels::change(document, place, |settings| {
        settings.stretch = Some([image.bounds, fitted(image.bounds, room)])
    });
    document.hold(place, Cel::from(&image));
}

pub fn place_reference(document: &mut Document, layer: LayerId, target: Rect) -> Result<()> {
    let original = document.clone();
    original.layer(layer)?;
    for place in original
        .frame_ids()
        .map(|frame| Place { frame, layer })
        .filter(|place| !original.cel(*place).is_empty())
    {
        let stretch = original.reference(place).map(|reference| [reference.source, target]);
        cels::change(document, place, |settings| settings.stretch = stretch);
    }
    Ok(())
}

/// Copies of a layer and of all that is in it. `top` gives the first its id and name, and is shown and unlocked.
fn copy(document: &mut Document, ids: &mut IdAllocator, source: LayerId, top: Layer) -> Result<Vec<Layer>> {
    let original = document.clone();
    let layers = &original.layers[original.subtree(source)?];
    let new_id = |layer: &Layer| (layer.id, if layer.id == source { top.id } else { LayerId(ids.take()) });
    let copies: BTreeMap<LayerId, LayerId> = layers.iter().map(new_id).collect();
    let copied = |place: Place| {
        Some(Place { layer: *copies.get(&place.layer).filter(|_| place.as_sheet().is_none())?, ..place })
    };
    for (home, cel) in original.cels().filter_map(|(home, cel)| Some((copied(home)?, cel))) {
        document.hold(home, cel.clone());
    }
    for (place, settings) in
        original.cel_settings.iter().filter_map(|(place, settings)| Some((copied(*place)?, settings)))
    {
        document.structure_mut().set_settings(place, settings.clone());
    }
    let copy = |layer: &Layer| {
        let parent = layer.parent.and_then(|parent| copies.get(&parent).copied());
        let kept = layer.kept.copied();
        Layer {
            id: copies[&layer.id],
            parent,
            background: false,
            templates: Vec::new(),
            kept,
            ..layer.clone()
        }
    };
    let mut tree: Vec<Layer> = layers.iter().map(copy).collect();
    (tree[0].name, tree[0].visible, tree[0].locked) = (top.name, top.visible, top.locked);
    Ok(tree)
}

pub fn set(document: &mut Document, id: LayerId, settings: &LayerSettings) -> Result<()> {
    let index = document.layer_index(id)?;
    let layer = &mut document.structure_mut().layers[index];
    layer.name = settings.name.clone().unwrap_or_else(|| layer.name.clone());
    layer.visible = settings.visible.unwrap_or(layer.visible);
    layer.locked = settings.locked.unwrap_or(layer.locked);
    layer.opacity = settings.opacity.unwrap_or(layer.opacity);
    layer.blend = settings.blend.unwrap_or(layer.blend);
    layer.folded = settings.folded.unwrap_or(layer.folded);
    layer.continuous = settings.continuous.unwrap_or(layer.continuous);
    layer.clip = settings.clip.unwrap_or(layer.clip);
    layer.color = settings.color.or(layer.color).filter(|color| !color.is_empty());
    Ok(())
}

pub fn move_to(document: &mut Document, id: LayerId, position: LayerPosition) -> Result<()> {
    let is_within = position.0.is_some_and(|parent| document.lineage(parent).any(|group| group.id == id));
    ensure!(!is_within, InvalidInput, "A group cannot go inside itself.");
    let subtree = document.subtree(id)?;
    let tree = document.structure_mut().layers.drain(subtree).collect();
    insert(document, tree, position)
}

/// What was hidden or locked through the group stays so.
pub fn ungroup(document: &mut Document, id: LayerId) -> Result<()> {
    let group = document.layer(id)?.clone();
    ensure!(group.is_group(), InvalidInput, "Layer {} is no group.", quoted(&group.name));
    for layer in Vec::from_iter(document.children(Some(id)).cloned()) {
        let position = (group.parent, document.rank(document.layer(id)?));
        let is_taken =
            |name: &str| document.children(group.parent).any(|other| other.name == name && other.id != id);
        let settings = LayerSettings {
            name: Some(crate::document::unused_name(&layer.name, is_taken)),
            visible: Some(layer.visible && group.visible),
            locked: Some(layer.locked || group.locked),
            ..LayerSettings::default()
        };
        set(document, layer.id, &settings)?;
        move_to(document, layer.id, position)?;
    }
    remove(document, id)
}

/// A tileset goes with the last layer that uses it.
pub fn remove(document: &mut Document, id: LayerId) -> Result<()> {
    let subtree = document.subtree(id)?;
    let structure = document.structure_mut();
    let mut unused: BTreeSet<_> =
        structure.layers.drain(subtree).filter_map(|layer| layer.tileset()).collect();
    unused.retain(|tileset| structure.layers.iter().all(|layer| layer.tileset() != Some(*tileset)));
    structure.tilesets.retain(|tileset| !unused.contains(&tileset.id));
    Ok(())
}

pub async fn merge_down(document: &mut Document, id: LayerId, meter: &WorkMeter) -> Result<Vec<String>> {
    let original = document.clone();
    let upper = original.layer(id)?;
    let Some(lower) = original.layer_below(id) else {
        return Err(crate::error!(
            InvalidInput,
            "That is the bottom layer: there is nothing below to merge it into."
        ));
    };
    ensure!(
        lower.kind == LayerKind::Pixels,
        InvalidInput,
        "Layer {} is a group or a tilemap, so nothing can be merged into it.",
        quoted(&lower.name)
    );
    for layer in [lower, upper].into_iter().chain(original.base_of(lower)) {
        ensure!(
            layer.visible && !layer.reference,
            InvalidInput,
            "Layer {} is hidden. Show it before merging.",
            quoted(&layer.name)
        );
    }
    // Each distinct pair of cels, and of tiles, is blended once, so that what was shared stays shared.
    let mut merged = HashMap::new();
    let mut tiles = HashMap::new();
    let mut encoder = ColorEncoder::new(document, true);
    let mut homes: BTreeMap<Place, Vec<(Place, Cel)>> = BTreeMap::new();
    let mut blended = 0;
    for (done, frame) in original.frame_ids().enumerate() {
        let fresh = tiles.len() - std::mem::replace(&mut blended, tiles.len());
        meter.spend((2 * fresh * TILE_PIXELS) as u64, share(done, original.frames.len())).await;
        let part = |layer: &Layer| {
            let place = Place { frame, layer: layer.id };
            // Two layers that are clipped alike stay so as one.
            let picture = match lower.clip && upper.clip {
                true => original.whole_picture(place),
                false => original
                    .clipped(original.whole_picture(place), place, &|place| original.whole_picture(place)),
            };
            (picture, layer.blend, original.opacity_at(place, layer.opacity))
        };
        let stack = Stack([lower, upper].map(part).into());
        let place = Place { frame, layer: lower.id };
        let cel = merged.entry(stack.id()).or_insert_with(|| {
            let keys: BTreeSet<_> = stack.0.iter().flat_map(|(picture, ..)| Picture::keys(picture)).collect();
            let blended = |key| {
                Some((key, tiles.entry(stack.signature(key)?).or_insert_with(|| stack.tile(key)).clone()?))
            };
            let mut cel: Cel = keys.into_iter().filter_map(blended).collect();
            cel.tidy();
            encoder.cel(&cel, lower.background)
        });
        ensure!(
            tiles.len() <= MAX_DOCUMENT_BYTES / TILE_BYTES,
            LimitExceeded,
            "The merged layer would pass 256 MiB of distinct pixels. Remove frames, or crop the canvas."
        );
        homes.entry(original.home(place)).or_default().push((place, cel.clone()));
    }
    for linked in homes.into_values() {
        // A link stays if its cels are still alike.
        let is_alike = linked.iter().all(|(_, cel)| *cel == linked[0].1);
        for (place, cel) in linked {
            cels::change(document, place, |settings| {
                *settings =
                    CelSettings { opacity: 255, link: settings.link.filter(|_| is_alike), ..settings.clone() }
            });
            document.set_cel(place, cel);
        }
    }
    // Both opacities are in the pixels now, so the picture stays as it was.
    set(
        document,
        lower.id,
        &LayerSettings {
            opacity: Some(255),
            clip: Some(lower.clip && upper.clip),
            ..LayerSettings::default()
        },
    )?;
    remove(document, id)?;
    Ok(encoder.finish(document))
}
