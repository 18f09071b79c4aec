//! What the person does to all the cels and layers of the timeline's range.

use super::EditorUi;
use crate::document::{CelSettings, FrameId, LayerId, Place};
use crate::edit::{CelEdit, LayerSettings, NewLayer, StructureEdit};
use crate::error::{Result, counted};
use crate::{ensure, error};

impl EditorUi {
    /// Tells the tools which cels are in the range besides the person's.
    pub(super) fn note_range(&mut self) {
        let mut range = if self.anchor.is_some() { self.places_in_range() } else { Vec::new() };
        range.retain(|place| *place != self.session.place);
        self.session.tool_state.others =
            if self.settings.draws_on_range { range.clone() } else { Vec::new() };
        self.session.tool_state.range = range;
    }

    /// Less those that are hidden or locked. If that leaves none, the person's own, so that they are told why.
    pub(super) fn drawable(&self, layers: &[LayerId], frames: &[FrameId]) -> Vec<Place> {
        let document = self.document();
        let is_drawable = |id: &&LayerId| {
            document.layer(**id).is_ok_and(|layer| !layer.is_group()) && document.is_shown_and_unlocked(**id)
        };
        let of_layer = |&layer| frames.iter().map(move |&frame| Place { frame, layer });
        let places: Vec<Place> = layers.iter().filter(is_drawable).flat_map(of_layer).collect();
        if places.is_empty() { vec![self.session.place] } else { places }
    }

    pub(super) fn places_in_range(&self) -> Vec<Place> {
        self.drawable(&self.cel_layers(), &self.frames_in_range())
    }

    pub fn extend_layers(&mut self, upward: bool) -> Result<()> {
        let listed = self.document().listed(None);
        let row = listed.iter().position(|layer| layer.id == self.session.place.layer);
        let next = row.and_then(|row| listed.get(row.checked_add_signed(if upward { -1 } else { 1 })?));
        self.extend_to(None, next.map(|layer| layer.id))
    }

    /// Those of the range that are in no group of it, bottom first.
    pub fn outer_layers(&self) -> Vec<LayerId> {
        let (document, chosen) = (self.document(), self.layers_in_range());
        let is_outer =
            |id: &&LayerId| document.lineage(**id).skip(1).all(|group| !chosen.contains(&group.id));
        chosen.iter().rev().filter(is_outer).copied().collect()
    }

    pub fn removal_of_layers(&self) -> StructureEdit {
        StructureEdit::all(self.outer_layers().into_iter().map(StructureEdit::RemoveLayer).collect())
    }

    /// Each copy goes just above its original.
    pub fn duplicate_layers(&mut self) -> Result<()> {
        let (document, layers) = (self.document(), self.outer_layers());
        if let [only] = layers[..] {
            return self.add_layer(NewLayer::CopyOf(only));
        }
        let copy = |id: &LayerId| {
            let layer = document.layer(*id)?;
            let settings = LayerSettings {
                name: Some(document.unused_layer_name(Some(&layer.name))),
                ..LayerSettings::default()
            };
            Ok(StructureEdit::AddLayer {
                settings,
                content: NewLayer::CopyOf(*id),
                parent: layer.parent,
                to: document.rank(layer) + 1,
            })
        };
        self.arrange(StructureEdit::Batch(layers.iter().rev().map(copy).collect::<Result<_>>()?))
    }

    /// Several layers move by their neighbour's going to their other side. `None` at the end of their list.
    pub fn layers_step(&self, upward: bool) -> Option<StructureEdit> {
        let document = self.document();
        let chosen = self.outer_layers();
        let parent = self.layer().parent;
        let ranks: Vec<usize> = (0..)
            .zip(document.children(parent))
            .filter(|(_, layer)| chosen.contains(&layer.id))
            .map(|(rank, _)| rank)
            .collect();
        let [lowest, .., highest] = ranks[..] else { return self.layer_step(upward) };
        let (from, to) = if upward { (highest + 1, lowest) } else { (lowest.checked_sub(1)?, highest) };
        Some(StructureEdit::MoveLayer { layer: document.children(parent).nth(from)?.id, parent, to })
    }

    fn ensure_no_tilemap(&self, layers: &[LayerId]) -> Result<()> {
        let has_tilemap =
            layers.iter().any(|id| self.document().layer(*id).is_ok_and(|layer| layer.tileset().is_some()));
        ensure!(
            !has_tilemap,
            InvalidInput,
            "The cels of a tilemap are not copied. Duplicate its frames or its layer."
        );
        Ok(())
    }

    /// Top first.
    fn cel_rows(&self) -> Vec<LayerId> {
        self.document()
            .layers
            .iter()
            .rev()
            .filter(|layer| !layer.is_group() && !layer.reference)
            .map(|layer| layer.id)
            .collect()
    }

    pub fn clear_cels(&mut self) -> Result<()> {
        let chosen = self.cel_layers();
        let frame = self.session.place.frame;
        let rows = Vec::from_iter(self.cel_rows().into_iter().filter(|id| chosen.contains(id)));
        self.session
            .ensure_drawable_at(&Vec::from_iter(rows.iter().map(|&layer| Place { frame, layer })), false)?;
        self.arrange(StructureEdit::Cels(rows, self.frames_in_range(), CelEdit::Clear))
    }

    pub fn copy_cels(&mut self, clears: bool) -> Result<()> {
        let (document, frames, chosen) = (self.document(), self.frames_in_range(), self.cel_layers());
        let layers: Vec<LayerId> = self.cel_rows().into_iter().filter(|id| chosen.contains(id)).collect();
        self.ensure_no_tilemap(&layers)?;
        let clip = |place: Place| {
            let copied = document.linked(place).into_iter().filter(|other| frames.contains(&other.frame));
            let link = document.settings(place).link.filter(|_| copied.count() > 1);
            (document.whole_picture(place).rendered(), CelSettings { link, ..document.settings(place) })
        };
        let copied = layers
            .iter()
            .map(|&layer| frames.iter().map(|&frame| clip(Place { frame, layer })).collect())
            .collect();
        if clears {
            self.clear_cels()?;
        }
        self.copied_cels = copied;
        self.say(format!(
            "{} to paste, from the cel that you choose.",
            counted(layers.len() * frames.len(), "cel")
        ));
        Ok(())
    }

    pub fn has_copied_cels(&self) -> bool {
        !self.copied_cels.is_empty()
    }

    /// Their top-left one replaces that of the range.
    pub fn paste_cels(&mut self) -> Result<()> {
        let document = self.document();
        let chosen = self.cel_layers();
        let first = self.frame_range().0;
        let layers: Vec<LayerId> = self
            .cel_rows()
            .into_iter()
            .skip_while(|id| !chosen.contains(id))
            .take(self.copied_cels.len())
            .collect();
        let rows = self.copied_cels.len();
        let columns = self.copied_cels.first().map_or(0, Vec::len);
        let frames =
            document.frames.get(first..first + columns).filter(|_| layers.len() == rows).ok_or_else(
                || {
                    let layers = counted(rows, "layer");
                    let frames = counted(columns, "frame");
                    error!(
                        InvalidInput,
                        "The cels take {layers} and {frames}, and there are fewer from here. Add some first."
                    )
                },
            )?;
        self.ensure_no_tilemap(&layers)?;
        let mut pasted = Vec::new();
        for (&layer, row) in layers.iter().zip(&self.copied_cels) {
            for (frame, (cel, settings)) in frames.iter().zip(row) {
                pasted.push((
                    Place { frame: frame.id, layer },
                    cel.cropped(document.reach()),
                    settings.clone(),
                ));
            }
        }
        self.session.ensure_drawable_at(&Vec::from_iter(pasted.iter().map(|(place, ..)| *place)), false)?;
        self.arrange(StructureEdit::PasteCels(pasted))
    }
}
