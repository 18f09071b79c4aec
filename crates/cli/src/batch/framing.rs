//! The options that saved files and sheets have in common.

use super::choice::LayerSet;
use super::sprite::{Sprite, grid_of};
use pixel_duet_core::document::Document;
use pixel_duet_core::error::Result;
use pixel_duet_core::geometry::Rect;

#[derive(Default)]
pub struct Framing {
    pub crop: Option<Rect>,
    pub trims_frames: bool,
    pub trims_sprite: bool,
    pub trims_by_grid: bool,
    pub ignores_empty: bool,
    pub filename_format: Option<String>,
}

impl Framing {
    /// What trimming leaves around this art.
    pub fn around(&self, document: &Document, art: Rect) -> Rect {
        if self.trims_by_grid { grid_of(document).snapped(art) } else { art }
    }

    /// A region, less what is blank in every frame.
    pub fn trimmed_sprite(&self, sprite: &mut Sprite, layers: &LayerSet, region: Rect) -> Result<Rect> {
        let art = sprite.art(layers, region)?;
        Ok(art.and_then(|art| self.around(sprite.reader.document(), art).intersect(region)).unwrap_or(region))
    }
}
