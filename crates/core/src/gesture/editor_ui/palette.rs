//! The person's swatch and ramp, and their edits to the palette.

use super::EditorUi;
use crate::color::{Color, Hsv};
use crate::edit::StructureEdit;
use crate::error::Result;

/// With less saturation than this, a colour is sorted among the greys.
const GREY: f64 = 0.12;
/// Degrees of hue that are sorted together, dark to light.
const HUE_BAND: f64 = 30.0;

impl EditorUi {
    /// Where the person's colour is in the palette. Of equal entries, it is the one that they chose.
    pub fn swatch_index(&self) -> Option<usize> {
        let palette = &self.document().palette;
        let primary = self.settings.primary;
        let is_dragged = self.edits_swatch && self.trial.is_some();
        Some(self.swatch)
            .filter(|index| palette.get(*index).is_some_and(|color| is_dragged || *color == primary))
            .or_else(|| palette.iter().position(|color| *color == primary))
    }

    pub fn choose_swatch(&mut self, index: usize) {
        let Some(color) = self.document().palette.get(index).copied() else { return };
        let id = self.document().swatch_ids.get(index).unwrap_or_default();
        let ramp = &mut self.session.ramp;
        if !self.picks_ramp {
            self.swatch = index;
            self.adjust(|settings| settings.primary = color);
        } else if ramp.contains(&id) {
            ramp.retain(|other| *other != id);
        } else {
            ramp.push(id);
        }
    }

    /// The ramp becomes the swatches at these positions.
    pub fn set_ramp(&mut self, positions: impl IntoIterator<Item = usize>) {
        let ids = self.document().swatch_ids.clone();
        self.session.ramp = positions.into_iter().filter_map(|position| ids.get(position)).collect();
    }

    /// The ramp becomes the swatches from the person's own to this one.
    pub fn ramp_to(&mut self, to: usize) {
        let from = self.swatch_index().unwrap_or(to);
        self.set_ramp(from.min(to)..=from.max(to));
        if to < from {
            self.session.ramp.reverse();
        }
    }

    /// The palette ends in it, in its order. A colour that the palette has already is there twice, so that no other
    /// ramp loses it and no swatch moves.
    pub fn add_ramp(&mut self, ramp: Vec<Color>) -> Result<()> {
        let palette = self.document().palette.clone();
        let known = palette.windows(ramp.len().max(1)).position(|run| run == ramp);
        if known.is_none() {
            self.arrange(StructureEdit::SetPalette([&palette[..], &ramp].concat()))?;
        }
        let first = known.unwrap_or(palette.len());
        self.set_ramp(first..first + ramp.len());
        Ok(())
    }

    /// From the colour picker. While a swatch is being edited, that changes too.
    pub fn mix(&mut self, color: Color, is_final: bool) {
        let edited = self.swatch_index().filter(|_| self.edits_swatch);
        self.adjust(|settings| settings.primary = color);
        if let Some(index) = edited {
            let mut palette = self.document().palette.clone();
            (palette[index], self.swatch) = (color, index);
            self.try_out(StructureEdit::SetPalette(palette), is_final);
        }
    }

    /// Without `to`, the swatch is removed.
    pub fn move_swatch(&mut self, from: usize, to: Option<usize>) -> Result<()> {
        let mut order = Vec::from_iter(0..self.document().palette.len());
        if from.max(to.unwrap_or(0)) < order.len() {
            order.remove(from);
            order.splice(to.map_or(0..0, |to| to..to), to.map(|_| from));
        }
        self.arrange(StructureEdit::ReorderPalette(order))
    }

    /// Dark to light, and `by_hue` within bands of hue. The swatch that stands for no pixel goes first.
    pub fn sorting(&self, by_hue: bool) -> StructureEdit {
        let document = self.document();
        let mut order = Vec::from_iter(0..document.palette.len());
        order.sort_by_key(|index| {
            let color = document.palette[*index];
            let Hsv { hue, saturation, .. } = color.into();
            let band =
                (by_hue && saturation >= GREY).then_some(((hue + HUE_BAND / 2.0) % 360.0 / HUE_BAND) as u32);
            (document.mode.transparent() != Some(*index), !color.is_empty(), band, color.lightness())
        });
        StructureEdit::ReorderPalette(order)
    }
}
