//! Numbers colours for a PNG or a GIF. An indexed document's entries keep their numbers.

use crate::color::{Color, vector};
use crate::document::{Document, FrameId, Image, MAX_INDEXED, Picture, Stack};
use crate::geometry::Mask;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

/// Numbers values as they first appear, for as long as there are at most 256.
#[derive(Clone, Default)]
pub struct Indexer {
    numbers: BTreeMap<Color, u8>,
    table: Vec<[u8; 4]>,
    palette: Vec<Color>,
    is_truecolor: bool,
}

impl Indexer {
    pub fn of(document: &Document) -> Self {
        let Some(transparent) = document.mode.transparent() else { return Self::default() };
        let mut indexer = Self { palette: document.palette.clone(), ..Self::default() };
        // On a background the transparent entry is a colour like any other.
        let has_background = document.layers.iter().any(|layer| layer.background && layer.visible);
        let is_clear = |index: usize| index == transparent && !has_background;
        for (index, color) in document.palette.iter().take(MAX_INDEXED).enumerate() {
            let [red, green, blue, alpha] = color.channels();
            indexer.table.push([red, green, blue, if is_clear(index) { 0 } else { alpha }]);
            if is_clear(index) {
                indexer.numbers.insert(Color::EMPTY, index as u8);
            } else {
                indexer.numbers.insert(Color::entry(index), index as u8);
                indexer.numbers.entry(*color).or_insert(index as u8);
            }
        }
        indexer
    }

    /// If so, only the pictures of an indexed document are numbered.
    pub fn keeping_mode(self, keeps_mode: bool) -> Self {
        Self { is_truecolor: keeps_mode && self.palette.is_empty(), ..self }
    }

    /// For a picture that must be able to hold any colour.
    pub fn truecolor() -> Self {
        Self::default().keeping_mode(true)
    }

    pub fn index(&mut self, values: &[Color]) -> Option<Vec<u8>> {
        if self.is_truecolor {
            return None;
        }
        let mut indices = Vec::with_capacity(values.len());
        for run in vector::runs(values) {
            let value = values[run.start];
            let number = match self.numbers.entry(value) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let number = *new.insert(u8::try_from(self.table.len()).ok()?);
                    self.table.push(value.looked_up(&self.palette).channels());
                    number
                }
            };
            indices.resize(run.end, number);
        }
        Some(indices)
    }

    pub fn colors_of(&self, mut values: Image) -> Image {
        for value in values.pixels.iter_mut().filter(|_| !self.palette.is_empty()) {
            *value = value.looked_up(&self.palette);
        }
        values
    }

    pub fn rgb_table(&self) -> Vec<u8> {
        self.table.iter().flat_map(|channels| &channels[..3]).copied().collect()
    }

    pub fn alpha_table(&self) -> Vec<u8> {
        self.table.iter().map(|channels| channels[3]).collect()
    }
}

/// A frame's flat picture, which in an indexed document holds entries wherever it can.
pub fn flat_values(document: &Document, frame: FrameId) -> Image {
    let stack = document.stack(frame);
    let mut image = stack.image(document.bounds);
    if document.mode.transparent().is_some() {
        restore_entries(&mut image, &stack, &document.palette);
    }
    image
}

/// Puts in a flattened picture the topmost palette entry of each pixel, wherever that gives the pixel's colour.
pub fn restore_entries(image: &mut Image, stack: &Stack, palette: &[Color]) {
    let mut row = vec![Color::EMPTY; image.bounds.width() as usize];
    for (picture, ..) in stack.0.iter().rev() {
        match picture {
            Picture::Group(inner) => restore_entries(image, inner, palette),
            Picture::Indexed(values, _) => {
                for span in Mask::from(image.bounds).spans() {
                    values.read(*span, &mut row);
                    for (pixel, value) in image.span_mut(*span).iter_mut().zip(&row) {
                        if !pixel.is_empty() && value.looked_up(palette) == *pixel {
                            *pixel = *value;
                        }
                    }
                }
            }
            Picture::Clipped(parts) => restore_entries(image, &parts.0.clone().into(), palette),
            Picture::Colors(_) | Picture::Tiles(_) => {}
        }
    }
}

/// What an encoder needs of an animation.
pub struct FrameSequence<'a> {
    pub size: [i32; 2],
    /// One for each picture.
    pub durations: &'a [u16],
    pub loops: bool,
    pub indexer: &'a Indexer,
    /// It may hold the entries of the indexer's palette, and is asked more than once for each.
    pub picture: &'a dyn Fn(usize) -> Image,
}
