//! Giving a document's records other ids.

use crate::document::{Document, FrameId, LayerId, LayerKind, Place, TilesetId};
use std::collections::BTreeMap;

/// From the ids that records have to those that they get.
pub type IdMap = BTreeMap<u64, u64>;

#[derive(Clone, Default)]
pub struct RecordIds {
    pub layers: IdMap,
    pub frames: IdMap,
    pub tilesets: IdMap,
    pub tags: IdMap,
    pub slices: IdMap,
    pub notes: IdMap,
}

impl Document {
    /// A record that `ids` lacks gets a fresh one. A link gets that of the link which `base` has at its first cel.
    pub fn with_ids_of(
        &self,
        base: &Document,
        ids: RecordIds,
        fresh: &mut dyn Iterator<Item = u64>,
    ) -> Document {
        let mut completed = |mut ids: IdMap, all: Vec<u64>| {
            for id in all {
                ids.entry(id).or_insert_with(|| fresh.next().unwrap_or_default());
            }
            ids
        };
        let layers = completed(ids.layers, self.layers.iter().map(|layer| layer.id.0).collect());
        let frames = completed(ids.frames, self.frames.iter().map(|frame| frame.id.0).collect());
        let tilesets = completed(ids.tilesets, self.tilesets.iter().map(|tileset| tileset.id.0).collect());
        let tags = completed(ids.tags, self.tags.iter().map(|tag| tag.id).collect());
        let slices = completed(ids.slices, self.slices.iter().map(|slice| slice.id).collect());
        let notes = completed(ids.notes, self.notes.iter().map(|note| note.id).collect());
        let to = |ids: &IdMap, id: u64| ids.get(&id).copied().unwrap_or(id);
        let moved = |frames: &IdMap, place: Place| match place.as_sheet() {
            Some(tileset) => Place::of_sheet(TilesetId(to(&tilesets, tileset.0))),
            None => Place {
                frame: FrameId(to(frames, place.frame.0)),
                layer: LayerId(to(&layers, place.layer.0)),
            },
        };
        // A link stands for a frame in a cel's home. Its id may serve several layers, each for itself.
        let mut links = BTreeMap::<Place, FrameId>::new();
        for (place, link) in
            self.cel_settings.iter().filter_map(|(place, settings)| Some((*place, settings.link?)))
        {
            let is_free =
                |old: &FrameId| !links.iter().any(|(home, taken)| home.layer == place.layer && taken == old);
            let old = base.settings(moved(&frames, place)).link.filter(is_free);
            links
                .entry(Place { frame: link, ..place })
                .or_insert_with(|| old.unwrap_or_else(|| FrameId(fresh.next().unwrap_or_default())));
        }

        let mut structure = (**self.structure()).clone();
        for layer in &mut structure.layers {
            layer.id.0 = to(&layers, layer.id.0);
            layer.parent = layer.parent.map(|parent| LayerId(to(&layers, parent.0)));
            if let LayerKind::Tilemap { tileset, .. } = &mut layer.kind {
                tileset.0 = to(&tilesets, tileset.0);
            }
        }
        structure.frames.iter_mut().for_each(|frame| frame.id.0 = to(&frames, frame.id.0));
        structure.tilesets.iter_mut().for_each(|tileset| tileset.id.0 = to(&tilesets, tileset.id.0));
        structure.tags.iter_mut().for_each(|tag| tag.id = to(&tags, tag.id));
        for slice in &mut structure.slices {
            slice.id = to(&slices, slice.id);
            slice.keys.iter_mut().for_each(|(frame, _)| frame.0 = to(&frames, frame.0));
        }
        for note in &mut structure.notes {
            (note.id, note.frame.0) = (to(&notes, note.id), to(&frames, note.frame.0));
        }
        for (place, mut settings) in std::mem::take(&mut structure.cel_settings) {
            settings.link =
                settings.link.and_then(|link| links.get(&Place { frame: link, ..place }).copied());
            structure.cel_settings.insert(moved(&frames, place), settings);
        }
        let mut aligned = Document::from(structure);
        for (home, cel) in self.cels() {
            let new = moved(&frames, home);
            aligned.hold(Place { frame: links.get(&home).copied().unwrap_or(new.frame), ..new }, cel.clone());
        }
        aligned
    }
}
