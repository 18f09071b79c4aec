//! Puts a document's picture into the PNG that it was opened from, and changes nothing else.
//!
//! The colour type, depth, interlacing and chunks stay. A pixel whose colour is the same keeps its very bits, which may
//! be more than a document holds: the low byte of a 16-bit channel, or the colour under an alpha of 0.

use super::chunks::{self, Chunk};
use super::samples::{PixelBits, Raster, SampleFormat};
use super::unreadable;
use crate::color::Color;
use crate::document::Document;
use crate::ensure;
use crate::error::Result;
use crate::format::indexing::flat_values;
use crate::geometry::{Point, point};
use std::collections::{BTreeSet, HashMap, HashSet};

/// A PNG file, decoded as far as patching it needs.
pub struct DecodedPng {
    format: SampleFormat,
    is_interlaced: bool,
    is_animated: bool,
    /// Whether the picture for viewers that do not animate is no part of the animation.
    has_separate_still: bool,
    /// The samples of the `IDAT` chunks.
    still: Raster,
    /// Those of the frames that follow them, with `None` for a frame that covers only a part of the picture.
    later: Vec<Option<Raster>>,
    /// The colours that stand for 16-bit samples which 8 bits do not give back.
    inexact: HashSet<Color>,
}

/// A document's pixels in a template's format.
pub struct PngPatch {
    palette: Vec<[u8; 4]>,
    frames: Vec<Raster>,
}

impl DecodedPng {
    pub fn read(file: &[u8]) -> Result<Self> {
        let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let info = reader.info();
        let mut format = SampleFormat::of(info);
        let is_interlaced = info.interlaced;
        let is_animated = info.animation_control.is_some();
        let has_separate_still = is_animated && info.frame_control.is_none();
        let size = [info.width as usize, info.height as usize];
        let mut bytes = vec![0; reader.output_buffer_size().ok_or_else(|| unreadable("its size overflows"))?];
        reader.next_frame(&mut bytes).map_err(unreadable)?;
        let still = Raster { size, bits_per_pixel: format.bits_per_pixel(), bytes };
        let mut later = Vec::new();
        while let Ok(control) = reader.next_frame_info() {
            let is_whole = [control.width as usize, control.height as usize] == size;
            let mut bytes = vec![0; still.bytes.len()];
            reader.next_frame(&mut bytes).map_err(unreadable)?;
            later.push(is_whole.then_some(Raster { bytes, ..still }));
        }
        let mut inexact = HashSet::new();
        if format.depth == 16 {
            for sample in still.samples() {
                let color = format.color(sample);
                if !color.is_empty() && format.sample(color) != Ok(sample) {
                    inexact.insert(color);
                }
            }
        }
        Ok(Self { format, is_interlaced, is_animated, has_separate_still, still, later, inexact })
    }

    pub fn is_indexed(&self) -> bool {
        self.format.is_indexed()
    }

    /// Fails if the file cannot hold the document. `origin` is where the file's first pixel is in the document.
    pub fn patch(&self, document: &Document, origin: Point) -> Result<PngPatch> {
        ensure!(
            self.is_animated || document.frames.len() == 1,
            UnsupportedFile,
            "This PNG holds one frame, and games would not read more."
        );
        ensure!(
            !self.is_animated || self.format.depth < 16,
            UnsupportedFile,
            "This animated PNG has 16-bit channels, and a document holds 8."
        );
        let mut format = self.format.clone();
        if format.is_indexed() && document.mode.transparent().is_some() {
            format.palette = self.palette_for(document)?;
        }
        let mut frames = Vec::new();
        for (index, frame) in document.frame_ids().enumerate() {
            let later = (index + usize::from(self.has_separate_still)).checked_sub(1);
            let old = later.and_then(|later| self.later.get(later)?.as_ref()).unwrap_or(&self.still);
            let values = flat_values(document, frame);
            let corner = values.bounds.origin() - origin;
            let mut raster = Raster::empty(values.bounds.width() as usize, format.bits_per_pixel());
            let mut encoder =
                Encoder { template: self, old, document, format: &mut format, known: HashMap::new() };
            for (row, y) in values.rows().zip(0..) {
                let samples =
                    row.iter().zip(0..).map(|(value, x)| encoder.sample(*value, corner + point(x, y)));
                raster.push_row(&samples.collect::<Result<Vec<_>>>()?);
            }
            frames.push(raster);
        }
        let keeps_still =
            frames[0].size == self.still.size && format.palette.starts_with(&self.format.palette);
        ensure!(
            !self.has_separate_still || keeps_still,
            UnsupportedFile,
            "This animated PNG has a still picture besides its frames, which would no longer fit them."
        );
        Ok(PngPatch { palette: format.palette, frames })
    }

    /// The document's palette. An entry that has not changed keeps the colour under its alpha of 0.
    fn palette_for(&self, document: &Document) -> Result<Vec<[u8; 4]>> {
        if document.palette.len() > self.format.palette.len() {
            self.format.ensure_index(document.palette.len() - 1)?;
        }
        let entry = |(index, color): (usize, &Color)| match self.format.palette.get(index) {
            Some(old) if Color::new(*old) == *color => *old,
            _ => color.channels(),
        };
        Ok(document.palette.iter().enumerate().map(entry).collect())
    }

    /// Whether the file already is the patch.
    pub fn has(&self, patch: &PngPatch) -> bool {
        let frame = &patch.frames[0];
        !self.is_animated
            && patch.palette == self.format.palette
            && frame.size == self.still.size
            && frame.samples().eq(self.still.samples())
    }

    /// The file with the patch in it, and the names of the chunks that had to go. `delays` has each frame's
    /// milliseconds, or `None` where the file's own delay at that position stays.
    pub fn write(
        &self,
        file: &[u8],
        patch: &PngPatch,
        delays: &[Option<u16>],
    ) -> Result<(Vec<u8>, Vec<String>)> {
        let (old, trailer) = chunks::split(file)?;
        let has_new_palette = patch.palette != self.format.palette;
        let last_data = old.iter().rposition(|chunk| &chunk.name == b"IDAT");
        let (mut new, mut dropped) = (Vec::new(), Vec::new());
        for (position, chunk) in old.iter().enumerate() {
            match &chunk.name {
                b"IHDR" => {
                    let size = patch.frames[0].size.map(|side| (side as u32).to_be_bytes());
                    new.push(starting_with(chunk, size.as_flattened()));
                }
                b"acTL" if self.is_animated => {
                    new.push(starting_with(chunk, &(patch.frames.len() as u32).to_be_bytes()));
                }
                b"PLTE" if has_new_palette => new.extend(palette_chunks(&patch.palette)),
                b"tRNS" if has_new_palette => {}
                b"hIST" if self.is_indexed() => new.push(histogram(chunk, patch)),
                b"bKGD" if has_new_palette => new.extend(self.background(chunk, &patch.palette)),
                b"IDAT" => {
                    new.extend(self.has_separate_still.then(|| chunk.clone()));
                    if Some(position) == last_data {
                        new.extend(self.frame_chunks(&old, patch, delays));
                    }
                }
                b"fcTL" | b"fdAT" if self.is_animated => {}
                _ if chunk.may_be_copied() => new.push(chunk.clone()),
                name => dropped.push(name.escape_ascii().to_string()),
            }
        }
        Ok((chunks::join(&new, trailer), dropped))
    }

    /// Each frame of an animation is written whole, so that none depends on the one before.
    fn frame_chunks(&self, old: &[Chunk], patch: &PngPatch, delays: &[Option<u16>]) -> Vec<Chunk<'static>> {
        let mut controls = old.iter().filter(|chunk| &chunk.name == b"fcTL");
        let mut chunks = Vec::new();
        let mut sequence = (0_u32..).map(u32::to_be_bytes);
        for (index, (frame, delay)) in patch.frames.iter().zip(delays).enumerate() {
            if self.is_animated {
                let own_delay = controls.next().and_then(|control| control.data.get(20..24));
                let fraction = [delay.unwrap_or_default(), 1000].map(u16::to_be_bytes);
                let [width, height] = frame.size.map(|side| (side as u32).to_be_bytes());
                let mut control =
                    [sequence.next().unwrap_or_default(), width, height, [0; 4], [0; 4]].concat();
                control.extend(own_delay.filter(|_| delay.is_none()).unwrap_or(fraction.as_flattened()));
                control.extend([png::DisposeOp::None as u8, png::BlendOp::Source as u8]);
                chunks.push(Chunk::new(b"fcTL", control));
            }
            let data = frame.compressed(self.is_interlaced);
            chunks.push(if index == 0 && !self.has_separate_still {
                Chunk::new(b"IDAT", data)
            } else {
                Chunk::new(b"fdAT", [&sequence.next().unwrap_or_default()[..], &data].concat())
            });
        }
        chunks
    }

    /// The background keeps its index, or follows its colour if the palette no longer has that index.
    fn background(&self, chunk: &Chunk, palette: &[[u8; 4]]) -> Option<Chunk<'static>> {
        let index = usize::from(*chunk.data.first()?);
        let color = self.format.palette.get(index);
        let moved = || palette.iter().position(|entry| Some(entry) == color);
        let index = if index < palette.len() { index } else { moved()? };
        Some(Chunk::new(b"bKGD", vec![index as u8]))
    }
}

/// Finds the sample for each value of one frame.
struct Encoder<'a> {
    template: &'a DecodedPng,
    /// The frame as the file has it.
    old: &'a Raster,
    document: &'a Document,
    format: &'a mut SampleFormat,
    known: HashMap<Color, PixelBits>,
}

impl Encoder<'_> {
    /// `at` is the pixel's place in the file as it was.
    fn sample(&mut self, value: Color, at: Point) -> Result<PixelBits> {
        let has_documents_palette = self.format.is_indexed() && self.document.mode.transparent().is_some();
        if let Some(index) = value.as_entry().filter(|_| has_documents_palette) {
            return self.format.ensure_index(index).map(|()| index as PixelBits);
        }
        let color = value.looked_up(&self.document.palette);
        if let Some(old) = self.old.get(at).filter(|old| self.format.color(*old) == color) {
            return Ok(old);
        }
        if let Some(known) = self.known.get(&color) {
            return Ok(*known);
        }
        // Such a pixel has most likely been moved or copied here, and its low bits cannot follow it.
        ensure!(
            !self.template.inexact.contains(&color),
            UnsupportedFile,
            "This PNG has {color} with 16 bits a channel, and a document holds 8, so more of it would lose precision."
        );
        let sample = self.format.sample(color)?;
        self.known.insert(color, sample);
        Ok(sample)
    }
}

fn starting_with(chunk: &Chunk, start: &[u8]) -> Chunk<'static> {
    Chunk::new(&chunk.name, [start, chunk.data.get(start.len()..).unwrap_or_default()].concat())
}

fn palette_chunks(palette: &[[u8; 4]]) -> Vec<Chunk<'static>> {
    let mut chunks =
        vec![Chunk::new(b"PLTE", palette.iter().flat_map(|entry| &entry[..3]).copied().collect())];
    if let Some(last) = palette.iter().rposition(|entry| entry[3] < 255) {
        chunks.push(Chunk::new(b"tRNS", palette[..=last].iter().map(|entry| entry[3]).collect()));
    }
    chunks
}

/// It is approximate, but must have a count for each entry, and one above 0 for each that is used.
fn histogram(old: &Chunk, patch: &PngPatch) -> Chunk<'static> {
    let used: BTreeSet<PixelBits> = patch.frames.iter().flat_map(Raster::samples).collect();
    let count = |index: usize| {
        let old = old.data.as_chunks().0.get(index).copied().map_or(0, u16::from_be_bytes);
        old.max(used.contains(&(index as PixelBits)).into()).to_be_bytes()
    };
    Chunk::new(b"hIST", (0..patch.palette.len()).flat_map(count).collect())
}
