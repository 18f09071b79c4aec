//! Turns colours into the values that a document's mode stores.

use super::{Cel, ColorMode, ContentId, Document, MAX_INDEXED, Structure, Tile};
use crate::color::Color;
use crate::error::counted;
use std::collections::HashMap;
use std::rc::Rc;

/// In an indexed document a colour that is not in the palette is added, or if that is full becomes the nearest.
pub struct ColorEncoder {
    mode: ColorMode,
    pub palette: Vec<Color>,
    /// For a file whose palette is already written, or art that must keep to the palette.
    may_add: bool,
    known: HashMap<(Color, bool), Color>,
    tiles: [HashMap<ContentId, Rc<Tile>>; 2],
    added: usize,
    changed: usize,
}

impl ColorEncoder {
    pub fn new(structure: &Structure, may_add: bool) -> Self {
        let (known, tiles) = Default::default();
        Self {
            mode: structure.mode,
            palette: structure.palette.clone(),
            may_add,
            known,
            tiles,
            added: 0,
            changed: 0,
        }
    }

    pub fn value(&mut self, color: Color, on_background: bool) -> Color {
        if let Some(known) = self.known.get(&(color, on_background)) {
            return *known;
        }
        let value = match self.mode.transparent() {
            Some(transparent) if color.is_empty() && on_background => Color::entry(transparent),
            Some(transparent) if !color.is_empty() => {
                self.entry_for(color, (!on_background).then_some(transparent))
            }
            None if self.mode == ColorMode::Grey => {
                self.changed += usize::from(color.grey() != color);
                color.grey()
            }
            _ => return color,
        };
        self.known.insert((color, on_background), value);
        value
    }

    fn entry_for(&mut self, color: Color, unusable: Option<usize>) -> Color {
        let entries = self.palette.iter().take(MAX_INDEXED).enumerate();
        let usable = entries.filter(|(index, entry)| Some(*index) != unusable && !entry.is_empty());
        let nearest = usable.min_by_key(|(_, entry)| color.distance(**entry)).map(|(index, _)| index);
        let free = self.palette.len() + usize::from(Some(self.palette.len()) == unusable);
        match nearest {
            Some(index) if self.palette[index] == color => Color::entry(index),
            _ if self.may_add && free < MAX_INDEXED => {
                self.palette.resize(free, Color::EMPTY);
                self.palette.push(color);
                self.added += 1;
                Color::entry(free)
            }
            _ => {
                self.changed += 1;
                nearest.map_or(Color::EMPTY, Color::entry)
            }
        }
    }

    pub fn cel(&mut self, colors: &Cel, on_background: bool) -> Cel {
        if self.mode == ColorMode::Rgb {
            return colors.clone();
        }
        let mut done = std::mem::take(&mut self.tiles[usize::from(on_background)]);
        let cel = colors.mapped(&mut done, |color| self.value(color, on_background));
        self.tiles[usize::from(on_background)] = done;
        cel
    }

    /// Gives the document the colours that were added. Returns what is worth telling.
    pub fn finish(self, document: &mut Document) -> Vec<String> {
        let mut told = Vec::new();
        if self.added > 0 {
            document.structure_mut().palette = self.palette;
            told.push(format!(
                "The document is indexed, so its palette gained {}.",
                counted(self.added, "colour")
            ));
        }
        let colors = counted(self.changed, "colour");
        told.extend((self.changed > 0).then(|| match self.mode {
            ColorMode::Grey => format!("The document is grey, so {colors} became grey."),
            _ => format!("The palette is full, so {colors} became the nearest in it."),
        }));
        told
    }
}
