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
}

impl Indexer {
    pub fn of(document: &Document) -> Self {
        let Some(transparent) = document.mode.transparent() else { return Self::default() };
        let mut indexer = Self { palette: document.palette.clone(), ..Self::default() };
        // On a background the transparent entry is a colour like any other.
        let is_clear =
            |index: usize| index == transparent && document.layers.iter().all(|layer| !layer.background);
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

    pub fn index(&mut self, values: &[Color]) -> Option<Vec<u8>> {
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
        for value in &mut values.pixels {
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

/// What an encoder needs of a still picture or an animation.
pub struct FrameSequence<'a> {
    pub size: [i32; 2],
    /// One for each picture, or none for a still.
    pub durations: &'a [u16],
    pub loops: bool,
    pub indexer: &'a Indexer,
    /// It may hold the entries of the indexer's palette, and is asked more than once for each.
    pub picture: &'a dyn Fn(usize) -> Image,
}

impl<'a> FrameSequence<'a> {
    pub fn still(size: [i32; 2], indexer: &'a Indexer, picture: &'a dyn Fn(usize) -> Image) -> Self {
        Self { size, durations: &[], loops: false, indexer, picture }
    }
}
