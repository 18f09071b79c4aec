//! What a person or an agent asks of a file codec, and what comes back.

pub use super::file_format::{FileFormat, FormatContent};
use super::{Document, FrameId, Image, LayerId, Place, Playback, Stack, unused_name};
use crate::color::Color;
use crate::error::{Result, plain};
use crate::geometry::{Mask, Rect};
use crate::{ensure, error};
use serde::{Deserialize, Serialize};

const MAX_EXPORT_PIXELS: u64 = 256_000_000;
const MAX_PICTURE_SIDE: i32 = 4096;
pub const MAX_SHEET_SIDE: i32 = 8192;
pub const MAX_FRAME_NAME: usize = 200;
pub const MAX_EXTRUSION: i32 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Layout {
    #[default]
    Grid,
    /// A row for each tag.
    Tags,
    Packed,
}

impl Layout {
    pub const ALL: [Self; 3] = [Self::Grid, Self::Tags, Self::Packed];
    pub const NAMES: [&str; 3] = ["grid", "tags", "packed"];
}

/// Which frames are trimmed to the same rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum TrimUnit {
    #[default]
    Frame,
    Tag,
    Sprite,
}

impl TrimUnit {
    pub const ALL: [Self; 3] = [Self::Frame, Self::Tag, Self::Sprite];
    pub const NAMES: [&str; 3] = ["frame", "tag", "sprite"];
}

/// The two forms of a sheet's JSON: frames by name, and in a list.
pub const JSON_FORMS: [&str; 2] = ["hash", "array"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SheetOptions {
    pub layout: Layout,
    /// Each frame's rectangle is only around its art.
    pub trim: bool,
    pub trim_by: TrimUnit,
    /// How many times the edge of each frame is repeated around it.
    pub extrude: i32,
    /// Equal frames have one rectangle.
    pub share: bool,
    /// Goes before each frame's name.
    pub prefix: String,
    /// A format for [`crate::format::sheet::names`]. Without one, a frame's name is its number.
    pub frame_name: String,
    /// Each layer has frames of its own.
    pub split_layers: bool,
    /// The JSON has the frames in a list.
    pub is_array: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub format: FileFormat,
    /// Without an extension.
    pub name: String,
    pub region: Rect,
    /// The part of the region that is kept, if not all of it.
    pub shape: Option<Mask>,
    pub frames: Vec<FrameId>,
    /// The tag that these are the frames of, which then says how they play.
    pub tag: Option<u64>,
    /// Only these, hidden or not. With none, all that are visible.
    pub layers: Vec<LayerId>,
    /// The variant whose colours it has.
    pub variant: Option<String>,
    /// The size of each frame in the file.
    pub size: [i32; 2],
    pub columns: Option<i32>,
    pub padding: i32,
    pub sheet: SheetOptions,
    /// Only an indexed document's PNG has a palette. Otherwise each has that can, since it is smaller.
    pub keeps_mode: bool,
}

/// How large an exported picture is to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Sizing {
    /// The format's scale, or the largest that fits.
    #[default]
    Usual,
    Scale(i32),
    /// One side is given; the other follows from the area's shape.
    Side {
        axis: usize,
        length: i32,
    },
}

impl Sizing {
    pub fn apply(self, export: &mut Export) {
        let from = [export.region.width(), export.region.height()];
        match self {
            Self::Usual => _ = export.scale(export.format.default_scale()),
            Self::Scale(scale) => export.size = from.map(|side| side.saturating_mul(scale)),
            Self::Side { axis, length } => {
                let old = from[axis.min(1)];
                export.size =
                    from.map(|side| (side.saturating_mul(length).saturating_add(old / 2) / old).max(1))
            }
        }
    }
}

/// What the person last chose in the Export dialog.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExportChoices {
    /// Whether they have exported this document at all.
    pub is_made: bool,
    pub format: FileFormat,
    /// If it is not the document's.
    pub name: Option<String>,
    /// The label of the area, if it is not the usual one.
    pub area: Option<String>,
    pub tag: Option<u64>,
    pub layer: Option<LayerId>,
    pub variant: Option<String>,
    pub sizing: Sizing,
    pub columns: Option<i32>,
    pub padding: i32,
    pub sheet: SheetOptions,
}

impl Export {
    /// Everything, unscaled: the document file.
    pub fn whole(document: &Document) -> Self {
        Self {
            format: FileFormat::Aseprite,
            name: document.name.clone(),
            region: document.bounds,
            shape: None,
            frames: document.frame_ids().collect(),
            tag: None,
            layers: Vec::new(),
            variant: None,
            size: [document.bounds.width(), document.bounds.height()],
            columns: None,
            padding: 0,
            sheet: SheetOptions::default(),
            keeps_mode: false,
        }
    }

    /// The document with only the chosen layers, all shown, and the groups that they are in.
    pub fn chosen_layers(&self, document: &Document) -> Document {
        let mut chosen = document.clone();
        if !self.layers.is_empty() {
            let holders: Vec<LayerId> =
                self.layers.iter().flat_map(|id| document.lineage(*id)).map(|layer| layer.id).collect();
            let is_within = |id: LayerId| document.lineage(id).any(|layer| self.layers.contains(&layer.id));
            let layers = &mut chosen.structure_mut().layers;
            layers.retain(|layer| holders.contains(&layer.id) || is_within(layer.id));
            for layer in layers.iter_mut().filter(|_| self.format != FileFormat::Aseprite) {
                layer.visible |= holders.contains(&layer.id);
            }
        }
        chosen
    }

    /// Those that an export by layer makes a picture of each: the chosen ones, or else all that show.
    pub fn separate_layers(&self, document: &Document) -> Vec<LayerId> {
        if !self.layers.is_empty() {
            return self.layers.clone();
        }
        let shown =
            document.layers.iter().filter(|layer| !layer.is_group() && document.hider(layer.id).is_none());
        shown.map(|layer| layer.id).collect()
    }

    /// One for each variant, or for the chosen one, with a name for its file.
    pub fn by_variant(&self, document: &Document) -> Vec<(String, Export)> {
        let names =
            document.variants.keys().filter(|name| self.variant.as_ref().is_none_or(|only| only == *name));
        names.map(|name| (file_stem(name), Export { variant: Some(name.clone()), ..self.clone() })).collect()
    }

    /// One layer alone is as it was painted, whatever its opacity.
    pub fn stack(&self, document: &Document, frame: FrameId) -> Stack {
        match self.layers[..] {
            [layer] => document.picture(Place { frame, layer }).into(),
            _ => self.chosen_layers(document).stack(frame),
        }
    }

    /// The order in which an animation shows its frames, as positions among them.
    pub fn playback(&self, document: &Document) -> Playback {
        let positions: Vec<usize> =
            self.frames.iter().filter_map(|frame| document.frame_index(*frame).ok()).collect();
        match positions[..] {
            [first, ..]
                if let Some(&last) = positions.last()
                    && positions.iter().copied().eq(first..=last) =>
            {
                let played = document
                    .playback(first..=last, document.tags.iter().find(|tag| Some(tag.id) == self.tag));
                Playback { frames: played.frames.into_iter().map(|index| index - first).collect(), ..played }
            }
            _ => Playback { frames: (0..positions.len()).collect(), loops: true },
        }
    }

    /// How many frames the file has. An animation has those of a tag that goes back or repeats more than once.
    pub fn frame_count(&self, document: &Document) -> usize {
        match self.format.spec().content {
            FormatContent::Animation => self.playback(document).frames.len(),
            _ if self.format == FileFormat::Sheet && self.sheet.split_layers => {
                self.frames.len() * self.separate_layers(document).len()
            }
            _ => self.frames.len(),
        }
    }

    /// As [`Export::picture_size`], and for a map too, which is of whole cells.
    pub fn size_in(&self, document: &Document) -> Option<[i32; 2]> {
        match self.format {
            FileFormat::Tsx => None,
            _ if self.format.spec().content == FormatContent::Map => {
                let area = self.chosen_layers(document).map_grid(*self.frames.first()?)?.snapped(self.region);
                Some([area.width(), area.height()])
            }
            _ => self.picture_size(),
        }
    }

    /// One frame of it, unscaled.
    pub fn picture(&self, stack: &Stack) -> Image {
        let mut image = stack.image(self.region);
        if let Some(shape) = &self.shape {
            for span in Mask::from(self.region).subtract(shape).spans() {
                image.span_mut(*span).fill(Color::EMPTY);
            }
        }
        image
    }

    /// Sets the size by a scale, lowered to keep a frame within its limit, and returns the scale used.
    pub fn scale(&mut self, wanted: i32) -> i32 {
        let scale = wanted.min(MAX_PICTURE_SIDE / self.region.width().max(self.region.height())).max(1);
        self.size = [self.region.width() * scale, self.region.height() * scale];
        scale
    }

    /// A sheet's columns and rows. By default it is about square.
    pub fn grid(&self) -> [i32; 2] {
        self.grid_of(self.frames.len())
    }

    /// Likewise for so many rectangles.
    pub fn grid_of(&self, count: usize) -> [i32; 2] {
        let count = count.max(1) as i32;
        let columns = self.columns.unwrap_or((count - 1).isqrt() + 1).clamp(1, count);
        [columns, (count + columns - 1) / columns]
    }

    /// The size of the picture in the file, unless that depends on what is in its frames.
    pub fn picture_size(&self) -> Option<[i32; 2]> {
        if self.format != FileFormat::Sheet {
            return Some(self.size);
        }
        let SheetOptions { layout, trim, extrude, share, split_layers, .. } = self.sheet;
        let side =
            |axis: usize| self.grid()[axis] * (self.size[axis] + 2 * extrude + self.padding) - self.padding;
        (layout == Layout::Grid && !trim && !share && !split_layers).then(|| [0, 1].map(side))
    }

    pub fn validate(&self) -> Result<()> {
        let [width, height] = self.size;
        ensure!(width.min(height) >= 1, InvalidInput, "The size must be at least 1×1.");
        ensure!(
            (0..=MAX_SHEET_SIDE).contains(&self.padding),
            InvalidInput,
            "The padding must be 0 to {MAX_SHEET_SIDE}."
        );
        ensure!(
            width.max(height).max(self.region.width()).max(self.region.height()) <= MAX_PICTURE_SIDE,
            LimitExceeded,
            "A {width}×{height} picture is over {MAX_PICTURE_SIDE} a side. Use a smaller region or size."
        );
        // The document file holds sparse cels, so an empty canvas costs it nothing.
        let is_unscaled = self.size == [self.region.width(), self.region.height()];
        if !(self.format == FileFormat::Aseprite && is_unscaled) {
            self.check_pixels(self.frames.len())?;
        }
        ensure!(
            is_unscaled || self.format.spec().content != FormatContent::Map,
            InvalidInput,
            "A map is not scaled. Use scale 1."
        );
        ensure!(
            (0..=MAX_EXTRUSION).contains(&self.sheet.extrude),
            InvalidInput,
            "The extrusion must be 0 to {MAX_EXTRUSION}."
        );
        let frame_name = if self.format == FileFormat::Sheet { &self.sheet.frame_name } else { "" };
        ensure!(
            frame_name.chars().count() <= MAX_FRAME_NAME,
            LimitExceeded,
            "The frame name is over {MAX_FRAME_NAME} characters."
        );
        if let Some(unknown) = super::names::unknown_placeholder(frame_name) {
            return Err(error!(
                InvalidInput,
                "The frame name has {} in braces. It takes {{title}}, {{layer}}, {{tag}}, {{frame}}, {{tagframe}} and {{duration}}.",
                error::quoted(unknown)
            ));
        }
        self.picture_size().map_or(Ok(()), |size| check_sheet(size, MAX_SHEET_SIDE))
    }

    pub fn check_pixels(&self, pictures: usize) -> Result<()> {
        ensure!(
            self.size[0] as u64 * self.size[1] as u64 * pictures as u64 <= MAX_EXPORT_PIXELS,
            LimitExceeded,
            "That is over 256 million pixels. Lower the scale, or export fewer frames."
        );
        Ok(())
    }

    pub fn stem(&self) -> String {
        file_stem(&self.name)
    }
}

pub fn check_sheet([width, height]: [i32; 2], max_side: i32) -> Result<()> {
    ensure!(
        width.max(height) <= max_side,
        LimitExceeded,
        "A {width}×{height} sheet is over {max_side} a side. Change columns, or lower the scale."
    );
    Ok(())
}

/// A name with nothing in it that a file system would take for a path.
pub fn file_stem(name: &str) -> String {
    let safe = plain(name)
        .replace(|character: char| character.is_control() || r#"/\:*?"<>|"#.contains(character), "_");
    let is_ours = |ending: &str| {
        FileFormat::ALL
            .iter()
            .any(|format| format.spec().extensions.contains(&ending.to_lowercase().as_str()))
    };
    let bare = safe.rsplit_once('.').filter(|(_, ending)| is_ours(ending)).map(|(stem, _)| stem);
    Some(bare.unwrap_or(&safe).trim_matches(['.', ' ']))
        .filter(|stem| !stem.is_empty())
        .unwrap_or("art")
        .into()
}

/// What to call a document that was opened from a file: the file's name, unless that only stands for its own.
pub fn name_from_file(file_name: &str, own_name: &str) -> String {
    let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
    if stem == file_stem(own_name) { own_name.into() } else { unused_name(&plain(stem), |_| false) }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PaletteFormat {
    Gpl,
    Hex,
    Pal,
    Png,
}

pub fn nothing_to_export() -> error::Error {
    error!(NotFound, "Nothing is painted there. Draw something, or give a region.")
        .telling_person("Nothing is painted yet.")
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExportedFile {
    pub name: String,
    pub media_type: String,
    /// Of its picture.
    pub size: [i32; 2],
    #[serde(skip)]
    pub bytes: Vec<u8>,
    /// A sheet's atlas, when its picture is not zipped with it.
    pub atlas: Option<String>,
    pub warnings: Vec<String>,
}

/// How a sprite sheet is cut into frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cutting {
    pub cell: [i32; 2],
    pub offset: [i32; 2],
    pub spacing: [i32; 2],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Reduction {
    #[default]
    None,
    Count(u16),
    Palette(Vec<Color>),
}

/// What to do about pixel art that was enlarged, smoothed or compressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum GridRecovery {
    #[default]
    Off,
    /// Only reports its grid.
    Find,
    /// Brings it back to its own pixels. With a size, the grid has that many cells.
    Apply { clears_background: bool },
}

/// The grid of enlarged pixel art.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FoundGrid {
    /// Where the cells start and end in the source, across and down.
    pub lines: [Vec<f32>; 2],
    /// Whether one flat colour surrounds the art.
    pub has_background: bool,
}

impl FoundGrid {
    pub fn size(&self) -> [i32; 2] {
        self.lines.each_ref().map(|lines| lines.len() as i32 - 1)
    }
}

/// Applied in this order: recovery, size, colours, cutting.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImportOptions {
    pub recovery: GridRecovery,
    pub size: Option<[i32; 2]>,
    /// Whether shrinking averages pixels. By default it does for what looks like a photo.
    pub averaged: Option<bool>,
    /// Reads a GIF as its specification has it, and not as browsers play it.
    pub literal_gif: bool,
    pub reduction: Reduction,
    pub dither: bool,
    pub cutting: Option<Cutting>,
    /// Shrinks a picture that no canvas holds, instead of refusing it.
    pub shrink_to_fit: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImportReport {
    pub source_size: [i32; 2],
    /// The whole factor by which the source was scaled up; 1 if it was not.
    pub upscale: i32,
    /// The size that undoes that.
    pub native_size: [i32; 2],
    pub grid: Option<FoundGrid>,
    /// Whether it is a GIF that [`ImportOptions::literal_gif`] reads differently.
    pub ambiguous_gif: bool,
    /// In all layers and frames of the result.
    pub colors: usize,
    /// Whether the file is another editor's document rather than a picture.
    pub layered: bool,
    /// Whether its colours were reduced, so that they are no longer those of its palette.
    pub is_reduced: bool,
    /// What could not be kept.
    pub notices: Vec<String>,
    /// Those of the notices that keep the document from being saved in the file's place.
    pub losses: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Imported {
    pub document: Document,
    pub report: ImportReport,
}

impl Imported {
    /// A document that came from no file.
    pub fn of(document: Document) -> Self {
        Self { document, report: ImportReport { layered: true, ..ImportReport::default() } }
    }
}
