//! A file has no ids. These give what was read from one the ids of the document that it was saved from.

use super::{Document, FrameId, LayerId, LayerKind, Place, Tileset, TilesetId};
use std::collections::BTreeMap;
use xxhash_rust::xxh3::xxh3_128;

type IdMap = BTreeMap<u64, u64>;

/// From new ids to old: those with equal keys first, then the rest in their order, then fresh ones.
fn pair<Key: PartialEq>(
    [new, mut old]: [Vec<(u64, Key)>; 2],
    fresh: &mut impl Iterator<Item = u64>,
) -> IdMap {
    let (mut ids, mut unmatched) = (IdMap::new(), Vec::new());
    for (id, key) in new {
        match old.iter().position(|(_, other)| *other == key) {
            Some(index) => _ = ids.insert(id, old.remove(index).0),
            None => unmatched.push(id),
        }
    }
    ids.extend(unmatched.into_iter().zip(old.into_iter().map(|(id, _)| id).chain(fresh)));
    ids
}

impl Document {
    /// This document under the name and the ids of `base`. What is new is numbered from `first_id`.
    pub fn aligned_with(&self, base: &Document, first_id: u64) -> Document {
        let both = [self, base];
        let fresh = &mut (first_id..);
        let layers = pair(
            both.map(|each| each.layers.iter().map(|layer| (layer.id.0, each.path(layer.id))).collect()),
            fresh,
        );
        // Only where frames were added or removed does their art say which is which.
        let art =
            |each: &Document, frame| (self.frames.len() != base.frames.len()).then(|| each.stack(frame).id());
        let frames =
            pair(both.map(|each| each.frame_ids().map(|frame| (frame.0, art(each, frame))).collect()), fresh);
        let tilesets =
            pair(both.map(|each| each.tilesets.iter().map(|tileset| (tileset.id.0, ())).collect()), fresh);
        let tags = pair(both.map(|each| each.tags.iter().map(|tag| (tag.id, &tag.name)).collect()), fresh);
        let slices =
            pair(both.map(|each| each.slices.iter().map(|slice| (slice.id, &slice.name)).collect()), fresh);
        let notes =
            pair(both.map(|each| each.notes.iter().map(|note| (note.id, &note.text)).collect()), fresh);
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
        structure.name = base.name.clone();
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

    /// With the ids that `base` has for its swatches and tiles.
    pub fn with_identities_of(&self, base: &Document) -> Document {
        let looks = |document: &Document, tileset: &Tileset| {
            let sheet = document.held(Place::of_sheet(tileset.id));
            let look = |number| xxh3_128(sheet.image(Tileset::slot(tileset.size, number)).bytes());
            // Tile 0 looks like a blank tile, and must not be taken for one.
            Vec::from_iter((0..tileset.count).map(|number| (number > 0).then(|| look(number))))
        };
        let mut identified = self.clone();
        let structure = identified.structure_mut();
        structure.swatch_ids = base.swatch_ids.matched(&base.palette, &self.palette);
        for tileset in &mut structure.tilesets {
            let matched = |old: &Tileset| old.tile_ids.matched(&looks(base, old), &looks(self, tileset));
            tileset.tile_ids = base.tileset(tileset.id).map(matched).unwrap_or_default();
        }
        identified
    }
}
