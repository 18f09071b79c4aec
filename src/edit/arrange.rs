//! Structural edits: layers, frames, tags, the canvas, the palette and the name.

use crate::color::{Blend, Color};
use crate::document::{
    Cel, Document, Frame, FrameId, Layer, LayerId, MAX_DOCUMENT_BYTES, MAX_FRAMES, Place, Stack, TILE_BYTES,
    Tag, check_canvas, names_frames,
};
use crate::error::{Result, quoted};
use crate::geometry::Rect;
use crate::{ensure, error};
use std::collections::{BTreeSet, HashMap};

/// Positions count from 0.
#[derive(Clone, Debug)]
pub enum Arrangement {
    Rename(String),
    Resize(Rect),
    SetPalette(Vec<Color>),
    AddLayer {
        settings: LayerSettings,
        copy_of: Option<LayerId>,
        to: usize,
    },
    SetLayer(LayerId, LayerSettings),
    MoveLayer(LayerId, usize),
    MergeLayer(LayerId),
    RemoveLayer(LayerId),
    /// Inserts `count` rounds of copies of `like`, or of empty frames with their durations.
    AddFrames {
        like: Vec<FrameId>,
        copy: bool,
        count: usize,
        to: usize,
        duration: Option<u16>,
    },
    SetDuration(Vec<FrameId>, u16),
    MoveFrames(Vec<FrameId>, usize),
    RemoveFrames(Vec<FrameId>),
    /// Sets a tag's first and last position, or removes it.
    Tag(String, Option<(usize, usize)>),
}

#[derive(Clone, Debug, Default)]
pub struct LayerSettings {
    pub name: Option<String>,
    pub visible: Option<bool>,
    pub locked: Option<bool>,
    pub opacity: Option<u8>,
    pub blend: Option<Blend>,
}

impl Arrangement {
    pub fn what(&self) -> &'static str {
        match self {
            Self::Rename(_) => "rename",
            Self::Resize(_) => "resize",
            Self::SetPalette(_) => "palette change",
            Self::AddLayer { .. } => "new layer",
            Self::SetLayer(..) => "layer change",
            Self::MoveLayer(..) => "layer move",
            Self::MergeLayer(_) => "layer merge",
            Self::RemoveLayer(_) => "layer removal",
            Self::AddFrames { .. } => "new frame",
            Self::SetDuration(..) => "duration change",
            Self::MoveFrames(..) => "frame move",
            Self::RemoveFrames(_) => "frame removal",
            Self::Tag(..) => "tag change",
        }
    }

    /// The cels that it makes copies of.
    pub(super) fn copied_places(&self, document: &Document) -> Vec<Place> {
        match self {
            Self::AddLayer { copy_of: Some(layer), .. } => {
                document.frame_ids().map(|frame| Place { frame, layer: *layer }).collect()
            }
            Self::AddFrames { like, copy: true, .. } => {
                let of_frame =
                    |&frame| document.layers.iter().map(move |layer| Place { frame, layer: layer.id });
                like.iter().flat_map(of_frame).collect()
            }
            _ => Vec::new(),
        }
    }

    /// New layers and frames are numbered from `next_id`.
    pub(super) fn apply(&self, document: &mut Document, next_id: u64) -> Result<()> {
        match self {
            Self::Rename(name) => document.structure_mut().name = name.clone(),
            Self::Resize(bounds) => {
                check_canvas(*bounds)?;
                let structure = document.structure_mut();
                // More room leaves an open canvas open. Any other size was chosen as the picture's.
                structure.open &= bounds.encloses(structure.bounds);
                structure.bounds = *bounds;
            }
            Self::SetPalette(colors) => document.structure_mut().palette = colors.clone(),
            Self::AddLayer { settings, copy_of, to } => {
                add_layer(document, LayerId(next_id), *copy_of, *to)?;
                set_layer(document, LayerId(next_id), settings)?;
            }
            Self::SetLayer(id, settings) => set_layer(document, *id, settings)?,
            Self::MoveLayer(id, to) => {
                let from = document.layer_index(*id)?;
                let layers = &mut document.structure_mut().layers;
                let layer = layers.remove(from);
                layers.insert((*to).min(layers.len()), layer);
            }
            Self::MergeLayer(id) => merge_down(document, *id)?,
            Self::RemoveLayer(id) => {
                document.layer(*id)?;
                document.structure_mut().layers.retain(|layer| layer.id != *id);
            }
            Self::AddFrames { like, copy, count, to, duration } => {
                add_frames(document, like, *copy, *count, *to, *duration, next_id)?
            }
            Self::SetDuration(ids, duration) => {
                for id in ids {
                    let index = document.frame_index(*id)?;
                    document.structure_mut().frames[index].duration = *duration;
                }
            }
            // Tags keep their positions, as labels on the timeline do.
            Self::MoveFrames(ids, to) => {
                let frames = &mut document.structure_mut().frames;
                let moved: Vec<Frame> = frames.extract_if(.., |frame| ids.contains(&frame.id)).collect();
                let to = (*to).min(frames.len());
                frames.splice(to..to, moved);
            }
            Self::RemoveFrames(ids) => {
                for id in ids {
                    remove_frame(document, *id)?;
                }
            }
            Self::Tag(name, range) => set_tag(&mut document.structure_mut().tags, name, *range)?,
        }
        document.validate()?;
        document.conform();
        Ok(())
    }
}

fn add_layer(document: &mut Document, id: LayerId, copy_of: Option<LayerId>, to: usize) -> Result<()> {
    let mut layer = Layer::new(id, document.unused_layer_name(None));
    if let Some(source) = copy_of {
        let original = document.clone();
        let Layer { opacity, blend, .. } = *original.layer(source)?;
        layer = Layer { opacity, blend, ..layer };
        for (place, cel) in original.cels().filter(|(place, _)| place.layer == source) {
            document.set_cel(Place { layer: id, ..place }, cel.clone());
        }
    }
    let layers = &mut document.structure_mut().layers;
    layers.insert(to.min(layers.len()), layer);
    Ok(())
}

fn set_layer(document: &mut Document, id: LayerId, settings: &LayerSettings) -> Result<()> {
    let index = document.layer_index(id)?;
    let layer = &mut document.structure_mut().layers[index];
    layer.name = settings.name.clone().unwrap_or_else(|| layer.name.clone());
    layer.visible = settings.visible.unwrap_or(layer.visible);
    layer.locked = settings.locked.unwrap_or(layer.locked);
    layer.opacity = settings.opacity.unwrap_or(layer.opacity);
    layer.blend = settings.blend.unwrap_or(layer.blend);
    Ok(())
}

fn merge_down(document: &mut Document, id: LayerId) -> Result<()> {
    let original = document.clone();
    let index = original.layer_index(id)?;
    ensure!(index > 0, InvalidInput, "That is the bottom layer: there is nothing below to merge it into.");
    let pair = [&original.layers[index - 1], &original.layers[index]];
    for layer in pair {
        ensure!(
            layer.visible,
            InvalidInput,
            "Layer {} is hidden. Show it before merging.",
            quoted(&layer.name)
        );
    }
    // Each distinct pair of cels, and of tiles, is blended once, so that what was shared stays shared.
    let (mut cels, mut tiles) = (HashMap::new(), HashMap::new());
    for frame in original.frame_ids() {
        let layers =
            pair.map(|layer| (original.cel(Place { frame, layer: layer.id }), layer.blend, layer.opacity));
        let (stack, sources) = (Stack(layers.to_vec()), [&layers[0].0, &layers[1].0]);
        let cel = cels.entry(sources.map(Cel::id)).or_insert_with(|| {
            let keys: BTreeSet<_> = sources.iter().flat_map(|cel| cel.tiles().keys().copied()).collect();
            let blended = |key| {
                let ids = sources.map(|cel| cel.tile(key).map(|tile| tile.id()));
                Some((key, tiles.entry(ids).or_insert_with(|| stack.tile(key)).clone()?))
            };
            let mut cel: Cel = keys.into_iter().filter_map(blended).collect();
            cel.tidy();
            cel
        });
        ensure!(
            tiles.len() <= MAX_DOCUMENT_BYTES / TILE_BYTES,
            LimitExceeded,
            "The merged layer would pass 256 MiB of distinct pixels. Remove frames, or crop the canvas."
        );
        document.set_cel(Place { frame, layer: pair[0].id }, cel.clone());
    }
    // Both opacities are in the pixels now, so the picture stays as it was.
    let layers = &mut document.structure_mut().layers;
    layers[index - 1].opacity = 255;
    layers.remove(index);
    Ok(())
}

fn add_frames(
    document: &mut Document,
    like: &[FrameId],
    copy: bool,
    count: usize,
    to: usize,
    duration: Option<u16>,
    next_id: u64,
) -> Result<()> {
    let original = document.clone();
    let added = like.len().saturating_mul(count);
    let total = added.saturating_add(original.frames.len());
    ensure!(
        total <= MAX_FRAMES,
        LimitExceeded,
        "That makes {total} frames; a document holds at most {MAX_FRAMES}."
    );
    let mut frames = Vec::new();
    for (source, id) in
        like.iter().cycle().take(added).zip((0..).map(|offset| FrameId(next_id.wrapping_add(offset))))
    {
        let like = original.frames[original.frame_index(*source)?];
        frames.push(Frame { id, duration: duration.unwrap_or(like.duration) });
        for (place, cel) in original.frame_cels(*source).filter(|_| copy) {
            document.set_cel(Place { frame: id, ..place }, cel.clone());
        }
    }
    let to = to.min(original.frames.len());
    let structure = document.structure_mut();
    structure.frames.splice(to..to, frames);
    for end in
        structure.tags.iter_mut().flat_map(|tag| [&mut tag.first, &mut tag.last]).filter(|end| **end >= to)
    {
        *end += added;
    }
    Ok(())
}

fn remove_frame(document: &mut Document, id: FrameId) -> Result<()> {
    let index = document.frame_index(id)?;
    let structure = document.structure_mut();
    structure.frames.remove(index);
    structure.tags.retain(|tag| (tag.first, tag.last) != (index, index));
    for tag in &mut structure.tags {
        tag.first -= usize::from(tag.first > index);
        tag.last -= usize::from(tag.last >= index);
    }
    Ok(())
}

fn set_tag(tags: &mut Vec<Tag>, name: &str, range: Option<(usize, usize)>) -> Result<()> {
    match (tags.iter().position(|tag| tag.name == name), range) {
        (Some(index), Some((first, last))) => tags[index] = Tag { name: name.into(), first, last },
        (None, Some((first, last))) => {
            if names_frames(name) {
                let cause = format!("{} already means certain frames. Choose a word.", quoted(name));
                return Err(error!(InvalidInput, "name: {cause}").telling_person(cause));
            }
            tags.push(Tag { name: name.into(), first, last });
        }
        (Some(index), None) => {
            tags.remove(index);
        }
        (None, None) => {
            return Err(error!(
                NotFound,
                "There is no tag {} to remove. Give frames to make it.",
                quoted(name)
            ));
        }
    }
    Ok(())
}
