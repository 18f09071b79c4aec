//! Everything in a document except its pixels.

use super::homes::SHEETS;
use super::{
    CelSettings, Grid, IdList, Layer, MAX_LAYERS, MAX_NOTES, MAX_SLICES, MAX_TAGS, MAX_TILESETS,
    MAX_VARIANTS, Note, Place, PreservedData, Slice, Swaps, Tag, Tileset, TilesetId, check_variant,
};
use crate::color::Color;
use crate::error::{Result, quoted};
use crate::geometry::{COORDINATE_LIMIT, Point, Rect};
use crate::{ensure, error};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const MAX_SIDE: i32 = 4096;
pub const MAX_FRAMES: usize = 1024;
pub const MAX_SWATCHES: usize = 1024;
/// The entries that an indexed document's pixels can name.
pub const MAX_INDEXED: usize = 256;
/// With what lies beyond the canvas. A file holds a cel as one image, and this is just within the limit for that.
const MAX_CEL_SIDE: i32 = 5632;
pub const MAX_NAME: usize = 40;
pub const DEFAULT_DURATION: u16 = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FrameId(pub u64);

/// How pixels are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ColorMode {
    #[default]
    Rgb,
    Grey,
    /// As entries of the palette. One of them stands for no pixel in a file.
    Indexed {
        transparent: u8,
    },
}

impl ColorMode {
    pub const ALL: [Self; 3] = [Self::Rgb, Self::Grey, Self::Indexed { transparent: 0 }];
    pub const NAMES: [&str; 3] = ["rgb", "grey", "indexed"];

    pub fn name(self) -> &'static str {
        match self {
            Self::Rgb => Self::NAMES[0],
            Self::Grey => Self::NAMES[1],
            Self::Indexed { .. } => Self::NAMES[2],
        }
    }

    pub fn transparent(self) -> Option<usize> {
        if let Self::Indexed { transparent } = self { Some(transparent.into()) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub id: FrameId,
    /// Milliseconds.
    pub duration: u16,
}

/// It is read whole only from stored format 1, which has none of the skipped fields.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Structure {
    pub name: String,
    pub bounds: Rect,
    /// An open canvas is room to draw in, and its picture is what lies around the art. Any other is the picture.
    #[serde(default)]
    pub open: bool,
    /// Bottom first, with each group just before the layers in it.
    pub layers: Vec<Layer>,
    pub frames: Vec<Frame>,
    pub tags: Vec<Tag>,
    pub palette: Vec<Color>,
    #[serde(skip)]
    pub swatch_ids: IdList,
    #[serde(skip)]
    pub mode: ColorMode,
    #[serde(skip)]
    pub grid: Option<Grid>,
    /// Whether each cell of the grid shows as a diamond.
    #[serde(skip)]
    pub isometric: bool,
    /// See [`Structure::flattens_groups`].
    #[serde(skip)]
    pub isolates_groups: bool,
    #[serde(skip)]
    pub slices: Vec<Slice>,
    #[serde(skip)]
    pub tilesets: Vec<Tileset>,
    #[serde(skip)]
    pub notes: Vec<Note>,
    #[serde(skip)]
    pub variants: BTreeMap<String, Swaps>,
    /// Only those that are not the default.
    #[serde(skip)]
    pub cel_settings: BTreeMap<Place, CelSettings>,
    #[serde(skip)]
    pub kept: PreservedData,
}

/// What a sprite has for itself, apart from its lists and its colour mode.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SpriteFields {
    pub bounds: Rect,
    pub grid: Option<Grid>,
    pub isometric: bool,
    pub isolates_groups: bool,
    #[serde(default)]
    pub variants: BTreeMap<String, Swaps>,
    pub kept: PreservedData,
}

impl Structure {
    pub fn sprite_fields(&self) -> SpriteFields {
        let Self { bounds, grid, isometric, isolates_groups, .. } = *self;
        SpriteFields {
            bounds,
            grid,
            isometric,
            isolates_groups,
            variants: self.variants.clone(),
            kept: self.kept.clone(),
        }
    }

    pub fn set_sprite_fields(&mut self, fields: SpriteFields) {
        SpriteFields {
            bounds: self.bounds,
            grid: self.grid,
            isometric: self.isometric,
            isolates_groups: self.isolates_groups,
            variants: self.variants,
            kept: self.kept,
        } = fields;
    }

    /// With no layer and no frame yet.
    pub fn bare(name: String, bounds: Rect) -> Self {
        let (layers, frames, tags, palette, slices, tilesets, cel_settings, mode, kept) = Default::default();
        Self {
            name,
            bounds,
            open: false,
            layers,
            frames,
            tags,
            palette,
            swatch_ids: IdList::default(),
            mode,
            grid: None,
            isometric: false,
            isolates_groups: false,
            slices,
            tilesets,
            notes: Vec::new(),
            variants: BTreeMap::new(),
            cel_settings,
            kept,
        }
    }

    /// Where the person's coordinates count from: the corner of a sized canvas, or (0,0) on an open one.
    pub fn corner(&self) -> Point {
        if self.open { Point::default() } else { self.bounds.origin() }
    }

    /// The width of a pixel to its height, as a file has set it.
    pub fn pixel_ratio(&self) -> [u8; 2] {
        let ratio =
            self.kept.get(PreservedData::PIXEL_RATIO).and_then(|ratio| <[u8; 2]>::try_from(ratio).ok());
        ratio.filter(|[width, height]| width != height && width.min(height) > &0).unwrap_or([1, 1])
    }

    /// How far beyond the canvas pixels are kept.
    pub fn reach(&self) -> Rect {
        let Rect { left, top, right, bottom } = self.bounds;
        let [across, down] =
            [self.bounds.width(), self.bounds.height()].map(|side| (MAX_CEL_SIDE - side).max(0) / 2);
        let sides = [left - across, top - down, right + across, bottom + down];
        Rect::from(sides.map(|side| side.clamp(-COORDINATE_LIMIT, COORDINATE_LIMIT))).union(self.bounds)
    }

    /// Whether the art that was painted in an earlier structure has other colours in this one.
    pub fn recolors(&self, before: &Structure) -> bool {
        before.mode.transparent().is_some() && !self.palette.starts_with(&before.palette)
    }

    /// Likewise, or whether a tile has another number.
    pub fn renumbers(&self, before: &Structure) -> bool {
        let is_renumbered =
            |old: &Tileset| self.tileset(old.id).is_ok_and(|new| !new.tile_ids.starts_with(&old.tile_ids));
        self.recolors(before) || before.tilesets.iter().any(is_renumbered)
    }

    pub fn tileset(&self, id: TilesetId) -> Result<&Tileset> {
        self.tilesets
            .iter()
            .find(|tileset| tileset.id == id)
            .ok_or_else(|| error!(NotFound, "That layer's tileset was removed."))
    }

    pub fn frame_index(&self, id: FrameId) -> Result<usize> {
        self.frames
            .iter()
            .position(|frame| frame.id == id)
            .ok_or_else(|| error!(NotFound, "That frame was removed."))
    }

    /// Holds every limit and invariant, for structures from commands, files and storage alike.
    pub fn validate(&self) -> Result<()> {
        check_canvas(self.bounds)?;
        for (what, count, least, most) in [
            ("layers", self.layers.len(), 1, MAX_LAYERS),
            ("frames", self.frames.len(), 1, MAX_FRAMES),
            ("tags", self.tags.len(), 0, MAX_TAGS),
            ("slices", self.slices.len(), 0, MAX_SLICES),
            ("tilesets", self.tilesets.len(), 0, MAX_TILESETS),
            ("notes", self.notes.len(), 0, MAX_NOTES),
            ("variants", self.variants.len(), 0, MAX_VARIANTS),
            ("palette colours", self.palette.len(), 0, MAX_SWATCHES),
        ] {
            ensure!(count >= least, InvalidInput, "A document must keep at least one of its {what}.");
            ensure!(
                count <= most,
                LimitExceeded,
                "That makes {count} {what}; a document holds at most {most}."
            );
        }
        check_name(&self.name)?;
        self.validate_layers()?;
        self.slices.iter().try_for_each(Slice::validate)?;
        self.tilesets.iter().try_for_each(Tileset::validate)?;
        self.notes.iter().try_for_each(Note::validate)?;
        self.variants.iter().try_for_each(|(name, swaps)| check_variant(name, swaps))?;
        self.grid.map_or(Ok(()), check_grid)?;
        let is_near = self.cel_settings.values().all(CelSettings::within_limit);
        ensure!(is_near, LimitExceeded, "A tilemap or a reference must lie within ±{COORDINATE_LIMIT}.");
        for tag in &self.tags {
            check_name(&tag.name)?;
            let inside = tag.first <= tag.last && tag.last < self.frames.len();
            ensure!(inside, InvalidInput, "Tag {} reaches past the last frame.", quoted(&tag.name));
        }
        self.frames.iter().try_for_each(Frame::validate)
    }
}

impl Frame {
    pub fn validate(&self) -> Result<()> {
        ensure!(self.duration > 0, InvalidInput, "A duration is at least 1 ms.");
        ensure!(self.id != SHEETS, InvalidInput, "A frame has no id.");
        Ok(())
    }
}

pub fn check_grid(Grid(cell): Grid) -> Result<()> {
    ensure!(cell.within_limit(), LimitExceeded, "A grid's first cell must lie within ±{COORDINATE_LIMIT}.");
    Ok(())
}

/// `"2,4-6"` as pairs of first and last number.
pub fn parse_frame_ranges(text: &str) -> Option<Vec<(i64, i64)>> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some((first.trim().parse().ok()?, last.trim().parse().ok()?))
    };
    text.split(',').map(range).collect()
}

/// Whether a text means certain frames by itself, so that no tag can be reached by it.
pub fn names_frames(text: &str) -> bool {
    matches!(text, "all" | "*") || parse_frame_ranges(text).is_some()
}

pub fn check_canvas(bounds: Rect) -> Result<()> {
    ensure!(bounds.within_limit(), LimitExceeded, "The canvas must lie within ±{COORDINATE_LIMIT}.");
    let (width, height) = (bounds.width(), bounds.height());
    ensure!(
        width.max(height) <= MAX_SIDE,
        LimitExceeded,
        "{width}×{height} is too large: a canvas is at most {MAX_SIDE} a side."
    );
    Ok(())
}

pub fn check_name(name: &str) -> Result<()> {
    ensure!(!name.trim().is_empty(), InvalidInput, "A name cannot be blank.");
    ensure!(
        !name.contains(char::is_control),
        InvalidInput,
        "The name {} holds a control character.",
        quoted(name)
    );
    ensure!(
        name.chars().count() <= MAX_NAME,
        LimitExceeded,
        "The name {} is over {MAX_NAME} characters.",
        quoted(name)
    );
    Ok(())
}

/// A valid name as near to `wanted` as can be, with a number after it if it is taken.
pub fn unused_name(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    (1..).map(|number| numbered_name(wanted, number)).find(|name| !taken(name)).unwrap_or_default()
}

/// The first has no number.
pub fn numbered_name(wanted: &str, number: usize) -> String {
    let clean: String = wanted.replace(char::is_control, " ").chars().take(MAX_NAME).collect();
    let base = if clean.trim().is_empty() { "Untitled" } else { &clean };
    let suffix = if number == 1 { String::new() } else { format!(" {number}") };
    base.chars().take(MAX_NAME - suffix.len()).chain(suffix.chars()).collect()
}
