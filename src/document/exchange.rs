//! What a person or an agent asks of a file codec, and what comes back.

use super::{Document, FrameId, Image, LayerId, Place, Stack, unused_name};
use crate::color::Color;
use crate::error::{Result, plain};
use crate::geometry::{Mask, Rect};
use crate::{ensure, error};
use serde::{Deserialize, Serialize};

const MAX_EXPORT_PIXELS: u64 = 256_000_000;
const MAX_PICTURE_SIDE: i32 = 4096;
const MAX_SHEET_SIDE: i32 = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileFormat {
    Png,
    Gif,
    Apng,
    Sheet,
    Aseprite,
}

impl FileFormat {
    pub const ALL: [Self; 5] = [Self::Png, Self::Gif, Self::Apng, Self::Sheet, Self::Aseprite];
    pub const NAMES: [&str; 5] = ["png", "gif", "apng", "sheet", "aseprite"];

    pub fn default_scale(self) -> i32 {
        if matches!(self, Self::Sheet | Self::Aseprite) { 1 } else { 8 }
    }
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
    /// One layer alone, or all that are visible.
    pub layer: Option<LayerId>,
    /// The size of each frame in the file.
    pub size: [i32; 2],
    pub columns: Option<i32>,
    pub padding: i32,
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
            layer: None,
            size: [document.bounds.width(), document.bounds.height()],
            columns: None,
            padding: 0,
        }
    }

    /// One frame of it, unscaled.
    pub fn picture(&self, document: &Document, frame: FrameId) -> Image {
        let stack = match self.layer {
            Some(layer) => Stack::from(document.cel(Place { frame, layer })),
            None => document.stack(frame),
        };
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
        let count = self.frames.len().max(1) as i32;
        let columns = self.columns.unwrap_or((count - 1).isqrt() + 1).clamp(1, count);
        [columns, (count + columns - 1) / columns]
    }

    /// The size of the picture in the file.
    pub fn picture_size(&self) -> [i32; 2] {
        let grid = if self.format == FileFormat::Sheet { self.grid() } else { [1, 1] };
        [0, 1].map(|axis| grid[axis] * (self.size[axis] + self.padding) - self.padding)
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
        let unscaled_document = self.format == FileFormat::Aseprite && width == self.region.width();
        ensure!(
            unscaled_document || width as u64 * height as u64 * self.frames.len() as u64 <= MAX_EXPORT_PIXELS,
            LimitExceeded,
            "That is over 256 million pixels. Lower the scale, or export fewer frames."
        );
        let [width, height] = self.picture_size();
        ensure!(
            width.max(height) <= MAX_SHEET_SIDE,
            LimitExceeded,
            "A {width}×{height} sheet is over {MAX_SHEET_SIDE} a side. Change columns, or lower the scale."
        );
        Ok(())
    }

    pub fn stem(&self) -> String {
        file_stem(&self.name)
    }
}

/// A name with nothing in it that a file system would take for a path.
pub fn file_stem(name: &str) -> String {
    let safe = plain(name)
        .replace(|character: char| character.is_control() || r#"/\:*?"<>|"#.contains(character), "_");
    let bare =
        [".png", ".gif", ".apng", ".zip", ".aseprite"].iter().find_map(|ending| safe.strip_suffix(ending));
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

/// Applied in this order: size, colours, cutting.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImportOptions {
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
    /// Whether it is a GIF that [`ImportOptions::literal_gif`] reads differently.
    pub ambiguous_gif: bool,
    /// In all layers and frames of the result.
    pub colors: usize,
    /// Whether the file is another editor's document rather than a picture.
    pub layered: bool,
    /// What could not be kept.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Imported {
    pub document: Document,
    pub report: ImportReport,
}
