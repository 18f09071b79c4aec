//! Structural edits: everything but painting.

mod canvas;
mod cels;
mod colors;
mod conflicts;
mod frames;
mod in_betweens;
mod layers;
mod marks;
mod poses;
mod tiles;

pub use cels::CelEdit;
pub use colors::{art_colors, color_counts};
pub use in_betweens::{Easing, InBetweens};
pub use layers::{LayerSettings, NewLayer};
pub use marks::{SliceSettings, TagSettings, TextOwner};

use super::terrain::follow_templates;
use super::{NewTerrain, WorkMeter};
use crate::color::Color;
use crate::document::{
    Cel, CelSettings, ColorMode, Document, FrameId, Grid, LayerId, Note, Place, Side, Swaps, TerrainMark,
    TilesetId,
};
use crate::error::Result;
use crate::geometry::Rect;

/// Numbers a change's new records.
#[derive(Clone, Copy)]
pub struct IdAllocator(pub u64);

impl IdAllocator {
    fn take(&mut self) -> u64 {
        let next = self.0.wrapping_add(1);
        std::mem::replace(&mut self.0, next)
    }
}

/// Positions count from 0, and a layer's is among those of its own group.
#[derive(Clone, Debug)]
pub enum StructureEdit {
    Rename(String),
    Resize(Rect),
    /// The canvas becomes as small as the art allows.
    Trim,
    /// The canvas gets this size, and all that is on it goes along.
    Scale([i32; 2]),
    /// With whether it is isometric.
    SetGrid(Option<Grid>, bool),
    /// In an indexed document the art keeps its entries, and so takes the new colours.
    SetPalette(Vec<Color>),
    /// The palette becomes these of its entries, and the art keeps its colours as far as they remain.
    ReorderPalette(Vec<usize>),
    /// The palette becomes the art's colours.
    PaletteFromArt,
    SetMode(ColorMode),
    AddLayer {
        settings: LayerSettings,
        content: NewLayer,
        parent: Option<LayerId>,
        to: usize,
    },
    SetLayer(LayerId, LayerSettings),
    MoveLayer {
        layer: LayerId,
        parent: Option<LayerId>,
        to: usize,
    },
    /// Where on the canvas a reference layer's picture shows.
    PlaceReference(LayerId, Rect),
    MergeLayer(LayerId),
    RemoveLayer(LayerId),
    /// The layers of a group take its place.
    Ungroup(LayerId),
    /// Inserts `count` rounds of copies of `like`, or of empty frames with their durations.
    AddFrames {
        like: Vec<FrameId>,
        copy: bool,
        count: usize,
        to: usize,
        duration: Option<u16>,
        /// Whether they join the tags that end just before them.
        joins_tags: bool,
    },
    SetDuration(Vec<FrameId>, u16),
    MoveFrames(Vec<FrameId>, usize),
    RemoveFrames(Vec<FrameId>),
    /// These frames swap places, first with last.
    ReverseFrames(Vec<FrameId>),
    /// The cels of these layers in these frames.
    Cels(Vec<LayerId>, Vec<FrameId>, CelEdit),
    /// Each place gets these colours and settings. Those that have the same link there are linked.
    PasteCels(Vec<(Place, Cel, CelSettings)>),
    /// Without an id, a new one.
    SetTag(Option<u64>, TagSettings),
    RemoveTag(u64),
    SetSlice(Option<u64>, SliceSettings),
    RemoveSlice(u64),
    /// It gets an id of its own.
    AddNote(Note),
    /// Says whether a note is done.
    MarkNote(u64, bool),
    /// Takes one side of the conflict that a note marks.
    Settle(u64, Side),
    /// Adds a copy of a tile at the end. A copy of tile 0 is blank.
    CopyTile(TilesetId, u32),
    RemoveTile(TilesetId, u32),
    /// Puts a tile in a terrain, or takes it out.
    MarkTile(TilesetId, u32, Option<TerrainMark>),
    MakeTerrain(NewTerrain),
    InBetweens(InBetweens),
    /// Without swaps, it is removed.
    SetVariant(String, Option<Swaps>),
    SetText(TextOwner, String),
    Batch(Vec<StructureEdit>),
}

impl StructureEdit {
    /// A batch, unless there is only one.
    pub fn all(steps: Vec<Self>) -> Self {
        <[Self; 1]>::try_from(steps).map_or_else(Self::Batch, |[only]| only)
    }
    pub fn what(&self) -> &'static str {
        match self {
            Self::Rename(_) => "rename",
            Self::Resize(_) => "resize",
            Self::Trim => "trim",
            Self::Scale(_) => "scaling",
            Self::SetGrid(..) => "grid change",
            Self::PlaceReference(..) => "reference move",
            Self::ReverseFrames(_) => "reversal",
            Self::SetPalette(_) | Self::ReorderPalette(_) | Self::PaletteFromArt => "palette change",
            Self::SetMode(_) => "change of colour mode",
            Self::AddLayer { content: NewLayer::Group(_), .. } => "new group",
            Self::AddLayer { .. } => "new layer",
            Self::SetLayer(..) => "layer change",
            Self::MoveLayer { .. } => "layer move",
            Self::MergeLayer(_) => "layer merge",
            Self::RemoveLayer(_) => "layer removal",
            Self::Ungroup(_) => "ungrouping",
            Self::PasteCels(_) => "pasted cels",
            Self::AddFrames { .. } => "new frame",
            Self::SetDuration(..) => "duration change",
            Self::MoveFrames(..) => "frame move",
            Self::RemoveFrames(_) => "frame removal",
            Self::Cels(.., CelEdit::Link) => "link",
            Self::Cels(.., CelEdit::Unlink) => "unlink",
            Self::Cels(..) => "cel change",
            Self::SetTag(..) | Self::RemoveTag(_) => "tag change",
            Self::SetSlice(..) | Self::RemoveSlice(_) => "slice change",
            Self::AddNote(_) => "note",
            Self::MarkNote(..) => "change to a note",
            Self::Settle(..) => "settling of a conflict",
            Self::CopyTile(..) | Self::RemoveTile(..) | Self::MarkTile(..) => "tileset change",
            Self::MakeTerrain(_) => "new terrain",
            Self::InBetweens(_) => "in-betweens",
            Self::SetVariant(..) => "variant change",
            Self::SetText(..) => "change of user text",
            Self::Batch(_) => "changes",
        }
    }

    /// Whether all that it does to pixels is to give them other colours.
    pub(super) fn converts_colors(&self) -> bool {
        match self {
            Self::Batch(steps) => steps.iter().any(Self::converts_colors),
            _ => matches!(
                self,
                Self::SetPalette(_) | Self::ReorderPalette(_) | Self::PaletteFromArt | Self::SetMode(_)
            ),
        }
    }

    /// Scaling and converting do to the tiles what they do to a template, and the steps of a batch have each been followed.
    fn may_paint_templates(&self, before: &Document, after: &Document) -> bool {
        before.frames[0].id == after.frames[0].id
            && !self.converts_colors()
            && !matches!(self, Self::Scale(_) | Self::Batch(_))
    }

    /// Those on which it makes new art, as painting does.
    pub(super) fn painted_layers(&self) -> std::collections::BTreeSet<LayerId> {
        match self {
            Self::InBetweens(wanted) => wanted.layers.iter().copied().collect(),
            Self::Batch(steps) => steps.iter().flat_map(Self::painted_layers).collect(),
            _ => Default::default(),
        }
    }

    /// The cels that it makes copies of.
    pub(super) fn copied_places(&self, document: &Document) -> Vec<Place> {
        match self {
            Self::AddLayer { content: NewLayer::CopyOf(layer), .. } => {
                let layers = &document.layers[document.subtree(*layer).unwrap_or_default()];
                layers
                    .iter()
                    .flat_map(|layer| document.frame_ids().map(|frame| Place { frame, layer: layer.id }))
                    .collect()
            }
            Self::AddFrames { like, copy: true, .. } => {
                let of_frame =
                    |&frame| document.layers.iter().map(move |layer| Place { frame, layer: layer.id });
                like.iter().flat_map(of_frame).collect()
            }
            Self::Batch(steps) => steps.iter().flat_map(|step| step.copied_places(document)).collect(),
            _ => Vec::new(),
        }
    }

    /// Returns what turned out otherwise than was asked.
    pub(super) async fn apply(
        &self,
        document: &mut Document,
        ids: &mut IdAllocator,
        meter: &WorkMeter,
    ) -> Result<Vec<String>> {
        let mut caveats = Vec::new();
        let before =
            document.layers.iter().any(|layer| !layer.templates.is_empty()).then(|| document.clone());
        match self {
            Self::Rename(name) => document.structure_mut().name = name.clone(),
            Self::Resize(bounds) => canvas::resize(document, *bounds)?,
            Self::Trim => canvas::trim(document)?,
            Self::Scale(size) => canvas::scale(document, *size, meter).await?,
            Self::SetGrid(grid, isometric) => {
                let structure = document.structure_mut();
                (structure.grid, structure.isometric) = (*grid, *isometric && grid.is_some());
            }
            Self::PlaceReference(layer, target) => layers::place_reference(document, *layer, *target)?,
            Self::ReverseFrames(reversed) => frames::reverse(document, reversed)?,
            Self::SetPalette(palette) => colors::set_palette(document, palette.clone(), meter).await,
            Self::ReorderPalette(order) => colors::reorder(document, order, meter).await?,
            Self::PaletteFromArt => colors::take_from_art(document, meter).await?,
            Self::SetMode(mode) => caveats = colors::set_mode(document, *mode, meter).await,
            Self::AddLayer { settings, content, parent, to } => {
                caveats = layers::add(document, ids, settings, content, (*parent, *to))?
            }
            Self::SetLayer(id, settings) => layers::set(document, *id, settings)?,
            Self::MoveLayer { layer, parent, to } => layers::move_to(document, *layer, (*parent, *to))?,
            Self::MergeLayer(id) => caveats = layers::merge_down(document, *id, meter).await?,
            Self::RemoveLayer(id) => layers::remove(document, *id)?,
            Self::Ungroup(id) => layers::ungroup(document, *id)?,
            Self::PasteCels(pasted) => caveats = cels::paste(document, ids, pasted),
            Self::AddFrames { like, copy, count, to, duration, joins_tags } => {
                let added = frames::add(document, ids, (like, *count), *to, *duration, *joins_tags)?;
                for (source, frame) in added.into_iter().filter(|_| *copy) {
                    cels::copy_frame(document, ids, source, frame);
                }
            }
            Self::SetDuration(frames, duration) => {
                for id in frames {
                    let index = document.frame_index(*id)?;
                    document.structure_mut().frames[index].duration = *duration;
                }
            }
            Self::MoveFrames(moved, to) => frames::move_to(document, moved, *to),
            Self::RemoveFrames(removed) => frames::remove(document, removed)?,
            Self::Cels(layers, frames, edit) => cels::edit(document, ids, layers, frames, *edit)?,
            Self::SetTag(id, settings) => marks::set_tag(document.structure_mut(), ids, *id, settings)?,
            Self::RemoveTag(id) => document.structure_mut().tags.retain(|tag| tag.id != *id),
            Self::SetSlice(id, settings) => marks::set_slice(document.structure_mut(), ids, *id, settings)?,
            Self::RemoveSlice(id) => document.structure_mut().slices.retain(|slice| slice.id != *id),
            Self::AddNote(note) => {
                marks::add_note(document.structure_mut(), Note { id: ids.take(), ..note.clone() })?
            }
            Self::MarkNote(id, done) => {
                let note = document.structure_mut().notes.iter_mut().find(|note| note.id == *id);
                note.ok_or_else(|| crate::error!(NotFound, "That note was removed."))?.done = *done;
            }
            Self::Settle(note, side) => conflicts::settle(document, *note, *side)?,
            Self::CopyTile(tileset, number) => tiles::copy(document, *tileset, *number)?,
            Self::RemoveTile(tileset, number) => tiles::remove(document, *tileset, *number)?,
            Self::MarkTile(tileset, number, mark) => tiles::mark(document, *tileset, *number, mark.clone())?,
            Self::MakeTerrain(terrain) => caveats = tiles::add_terrain(document, ids, terrain)?,
            Self::InBetweens(wanted) => caveats = in_betweens::fill(document, wanted, meter).await?,
            Self::SetVariant(name, swaps) => colors::set_variant(document, name, swaps.clone())?,
            Self::SetText(owner, text) => marks::set_text(document, *owner, text)?,
            Self::Batch(steps) => {
                for step in steps {
                    caveats.extend(Box::pin(step.apply(document, ids, meter)).await?);
                }
            }
        }
        document.validate()?;
        document.conform();
        if let Some(before) = before.filter(|before| self.may_paint_templates(before, document)) {
            let after = document.clone();
            let written = |home: Place| {
                let place = Place { frame: after.frames[0].id, ..home };
                before.cel(place).difference(&after.cel(place))
            };
            caveats.extend(follow_templates(document, written).1);
        }
        Ok(caveats)
    }
}
