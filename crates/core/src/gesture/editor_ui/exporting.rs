//! What the choices of the Export dialog make of the document as it is now.

use super::EditorUi;
use crate::document::exchange::{Export, ExportChoices, FormatContent, nothing_to_export};
use crate::error::Result;
use crate::geometry::{Mask, Rect};
use crate::{ensure, error};

pub const SELECTION_AREA: &str = "Selection";

impl EditorUi {
    /// What can be exported, by name: a region, and its shape if that is no rectangle. Any selection is first, and then
    /// the usual one.
    pub fn export_areas(&self) -> Vec<(&'static str, Rect, Option<Mask>)> {
        let document = self.document();
        let selection = self.session.selection_mask().map(|mask| mask.clip(document.bounds));
        let selection = selection.and_then(|mask| Some((SELECTION_AREA, mask.bounds()?, Some(mask))));
        let art = Rect::around(document.frame_ids().filter_map(|frame| document.stack(frame).bounds()));
        let canvas = Some(("Whole canvas", document.bounds, None));
        let art = art.map(|art| ("Around the art", art, None));
        let rest = if document.open { [art, canvas] } else { [canvas, art] };
        [selection].into_iter().chain(rest).flatten().collect()
    }

    /// The result may still be too large, which [`Export::validate`] tells.
    pub fn export_for(&self, choices: &ExportChoices) -> Result<Export> {
        let document = self.document();
        let format = choices.format;
        let name = choices.name.clone().unwrap_or_else(|| crate::error::plain(&document.name));
        let content = format.spec().content;
        let variant = choices.variant.clone().filter(|_| content != FormatContent::Document);
        variant.iter().try_for_each(|name| document.variant(name).map(drop))?;
        let whole = Export { format, name, variant, ..Export::whole(document) };
        if content == FormatContent::Document {
            return Ok(whole);
        }
        let mut areas = self.export_areas();
        if document.open && areas.len() == 1 {
            return Err(nothing_to_export());
        }
        let here = vec![self.session.place.frame];
        if content == FormatContent::Map {
            let has_map = document.layers.iter().any(|layer| layer.tileset().is_some());
            ensure!(has_map, NotFound, "A map needs a tilemap layer. Add one in Layers.");
            return Ok(Export { frames: here, ..whole });
        }
        let gone =
            |what: &str| error!(NotFound, "The {what} of that export is gone. Choose again in Export.");
        let tag = choices.tag.filter(|_| content != FormatContent::Still);
        let tag = tag
            .map(|id| document.tags.iter().find(|tag| tag.id == id).ok_or_else(|| gone("tag")))
            .transpose()?;
        let frames = match (content, tag) {
            (FormatContent::Still, _) => here,
            (_, Some(tag)) => document.frames[tag.frames()].iter().map(|frame| frame.id).collect(),
            (_, None) => document.frame_ids().collect(),
        };
        if choices.layer.is_some_and(|layer| document.layer(layer).is_err()) {
            return Err(gone("layer"));
        }
        areas.retain(|(label, ..)| {
            choices.area.as_ref().map_or(*label != SELECTION_AREA, |chosen| chosen == label)
        });
        let (_, region, shape) = areas.into_iter().next().ok_or_else(|| gone("area"))?;
        let mut export = Export {
            region,
            shape,
            frames,
            columns: choices.columns,
            padding: choices.padding,
            tag: tag.map(|tag| tag.id),
            layers: Vec::from_iter(choices.layer),
            sheet: choices.sheet.clone(),
            ..whole
        };
        choices.sizing.apply(&mut export);
        Ok(export)
    }
}
