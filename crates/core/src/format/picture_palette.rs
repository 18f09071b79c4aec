//! An indexed PNG or GIF opens as an indexed document, with the file's palette in its order.

use super::{Decoded, convert};
use crate::color::Color;
use crate::document::{ColorMode, MAX_INDEXED, palettes};
use std::collections::BTreeSet;

impl Decoded {
    /// For pictures that hold entries of this palette, and [`Color::EMPTY`] where they are clear. `clear` is the index
    /// that the file declares as clear. If no index is left for clear pixels, the document is RGB.
    pub fn adopt_palette(&mut self, palette: Vec<Color>, clear: Option<usize>) {
        let document = &self.document;
        let tiles = document.cels().flat_map(|(_, cel)| cel.tiles().values());
        let runs = tiles.flat_map(|tile| tile.pixels().chunk_by(|left, right| left == right));
        let used: BTreeSet<usize> = runs.filter_map(|run| run[0].as_entry()).collect();
        let is_unused = |index: &usize| !used.contains(index);
        // An opaque file needs an index for what is erased. The last leaves the palette room to grow.
        let beyond = Some(MAX_INDEXED - 1).filter(|last| palette.len() <= *last);
        let spare = clear.filter(is_unused).or(palette.iter().position(|color| color.is_empty())).or(beyond);
        let is_full =
            |cel: &crate::document::Cel| cel.count_painted(document.bounds) as u64 == document.bounds.area();
        let is_opaque = document.cels().filter(|(_, cel)| is_full(cel)).count() == document.frames.len();
        let is_background = spare.is_none() && is_opaque;
        let transparent = if is_background { Some(0) } else { spare.or((0..MAX_INDEXED).find(is_unused)) };
        let fits = palette.len() <= MAX_INDEXED;
        let structure = self.document.structure_mut();
        structure.palette = palette;
        match transparent {
            Some(transparent) if fits => {
                structure.mode = ColorMode::Indexed { transparent: transparent as u8 };
                structure.layers[0].background = is_background;
                self.has_palette = true;
            }
            _ => self.drop_palette(),
        }
    }

    /// The pictures become RGB, as if the file had had no palette.
    pub fn drop_palette(&mut self) {
        convert::look_up_entries(&mut self.document);
        let structure = self.document.structure_mut();
        structure.palette = palettes::PRESETS[0].colors();
        structure.layers[0].background = false;
        self.has_palette = false;
    }
}
