//! The palette, layers, tags, slices and tilesets, each with its user data.

use super::*;
use crate::color::Color;
use crate::document::{Slice, SliceShape, TileData};
use crate::geometry::Point;
use serde_json::json;

pub fn palette(document: &Document) -> Chunks {
    let colors = if document.palette.is_empty() { &[Color::BLACK][..] } else { &document.palette };
    let mut entries: Vec<PaletteEntry> = colors.iter().map(|color| (color.channels(), None)).collect();
    let unusual: Vec<Swatch> =
        serde_json::from_slice(&document.kept.get(kept::SWATCHES).unwrap_or_default()).unwrap_or_default();
    for (index, channels, name) in
        unusual.into_iter().filter(|(index, channels, _)| colors.get(*index) == Some(&Color::new(*channels)))
    {
        entries[index] = (channels, name);
    }
    let more = document.kept.get(kept::MORE_SWATCHES).unwrap_or_default();
    entries.extend(serde_json::from_slice::<Vec<PaletteEntry>>(&more).unwrap_or_default());
    let new = ChunkWriter::starting(PALETTE)
        .double_word(entries.len())
        .double_word(0)
        .double_word(entries.len() - 1)
        .bytes(&[0; 8]);
    let new = entries.iter().fold(new, |chunk, (channels, name)| {
        let chunk = chunk.words(&[name.is_some().into()]).bytes(channels);
        name.iter().fold(chunk, |chunk, name| chunk.string(name.as_bytes()))
    });
    // Old readers know only this kind, in which a count of 0 is 256.
    entries.truncate(256);
    let old = ChunkWriter::starting(OLD_PALETTE).words(&[1]).bytes(&[0, entries.len() as u8]);
    vec![entries.iter().fold(old, |chunk, (channels, _)| chunk.bytes(&channels[..3])).block(), new.block()]
}

/// A file's background is its lowest layer.
pub fn is_background(document: &Document, layer: &Layer) -> bool {
    layer.background && document.layers[0].id == layer.id
}

pub fn layer(document: &Document, layer: &Layer) -> Chunks {
    let switches = [
        (VISIBLE, layer.visible),
        (EDITABLE, !layer.locked),
        (BACKGROUND, is_background(document, layer)),
        (CONTINUOUS, layer.continuous),
        (FOLDED, layer.folded),
        (REFERENCE, layer.reference),
    ];
    let other_flags = Bytes(&layer.kept.get(kept::FLAGS).unwrap_or_default()).word().unwrap_or(0);
    let flags = switches.iter().filter(|(_, is_on)| *is_on).fold(other_flags, |flags, (bit, _)| flags | bit);
    let tileset = document.tilesets.iter().position(|tileset| Some(tileset.id) == layer.tileset());
    let kind = if tileset.is_some() { 2 } else { layer.is_group().into() };
    let opacity = if layer.is_group() && !document.flattens_groups() { 0 } else { layer.opacity };
    let chunk = ChunkWriter::starting(LAYER)
        .words(&[flags, kind, document.depth(layer.id) as u16, 0, 0, layer.blend as u16])
        .bytes(&[opacity, 0, 0, 0])
        .string(&name_of(&layer.name, &layer.kept));
    let mut chunk = tileset.into_iter().fold(chunk, ChunkWriter::double_word);
    if has_uuids(document) {
        let made = xxhash_rust::xxh3::xxh3_128(&layer.id.0.to_le_bytes()).to_le_bytes();
        chunk = chunk.bytes(
            &layer.kept.get(PreservedData::IDENTITY).and_then(|uuid| uuid.try_into().ok()).unwrap_or(made),
        );
    }
    let own = (!layer.templates.is_empty()).then(|| json!(layer.templates).to_string());
    [vec![chunk.block()], trailing(&layer.kept, UserData { own, ..UserData::of(&layer.kept, layer.color) })]
        .concat()
}

/// Each tag's user data follows, or none does.
pub fn tags(document: &Document) -> Chunks {
    let head = ChunkWriter::starting(TAGS).words(&[document.tags.len() as u16]).bytes(&[0; 8]);
    let chunk = document.tags.iter().fold(head, |chunk, tag| {
        let [red, green, blue, _] = tag.color.unwrap_or_default().channels();
        chunk
            .words(&[tag.first as u16, tag.last as u16])
            .bytes(&[tag.direction as u8])
            .words(&[tag.repeat])
            .bytes(&[0; 6])
            .bytes(&[red, green, blue, 0])
            .string(&name_of(&tag.name, &tag.kept))
    });
    let data = document.tags.iter().map(|tag| UserData::of(&tag.kept, tag.color));
    (!document.tags.is_empty())
        .then(|| chunk.block())
        .into_iter()
        .chain(all_or_none(data.collect()))
        .collect()
}

fn all_or_none(data: Vec<UserData>) -> Chunks {
    if data.iter().all(UserData::is_empty) { Vec::new() } else { data.iter().map(UserData::chunk).collect() }
}

pub fn slice(document: &Document, slice: &Slice) -> Chunks {
    let keyed = |(index, frame): (usize, &crate::document::Frame)| {
        Some((index, slice.keys.iter().rfind(|(id, _)| *id == frame.id)?.1))
    };
    let keys: Vec<(usize, Option<SliceShape>)> =
        document.frames.iter().enumerate().filter_map(keyed).collect();
    let shapes = || keys.iter().filter_map(|(_, shape)| *shape);
    let has_center = shapes().any(|shape| shape.center.is_some());
    let has_pivot = shapes().any(|shape| shape.pivot.is_some());
    let sides =
        |rect: Option<Rect>| rect.map_or([0; 4], |rect| [rect.left, rect.top, rect.width(), rect.height()]);
    let mut chunk = ChunkWriter::starting(SLICE)
        .double_word(keys.len())
        .double_word(usize::from(has_center) | usize::from(has_pivot) << 1)
        .double_word(0)
        .string(&name_of(&slice.name, &slice.kept));
    for (index, shape) in &keys {
        let back = Point::default() - document.bounds.origin();
        let pivot = shape.and_then(|shape| shape.pivot).unwrap_or_default();
        chunk = chunk.double_word(*index).longs(&sides(shape.map(|shape| shape.bounds.shifted(back))));
        if has_center {
            chunk = chunk.longs(&sides(shape.and_then(|shape| shape.center)));
        }
        if has_pivot {
            chunk = chunk.longs(&[pivot.x, pivot.y]);
        }
    }
    [vec![chunk.block()], trailing(&slice.kept, UserData::of(&slice.kept, slice.color))].concat()
}

/// `compressed` is its tiles, one under the other.
pub fn tileset(document: &Document, index: usize, compressed: &[u8]) -> Chunks {
    let tileset = &document.tilesets[index];
    let count = tileset.count as usize;
    let kept = tileset.kept.get(kept::FLAGS).unwrap_or_default();
    let mut kept = Bytes(&kept);
    let flags = kept.double_word().unwrap_or(0);
    let base_index = kept.word().unwrap_or(1);
    let link = kept.take(8).unwrap_or_default();
    let flags = flags & !LINKS_FILE | HAS_TILES | ZERO_IS_EMPTY | u32::from(!link.is_empty());
    let chunk = ChunkWriter::starting(TILESET)
        .double_word(index)
        .double_word(flags as usize)
        .double_word(count)
        .words(&[tileset.size[0] as u16, tileset.size[1] as u16, base_index])
        .bytes(&[0; 14])
        .string(&name_of(&tileset.name, &tileset.kept))
        .bytes(link)
        .double_word(compressed.len())
        .bytes(compressed);
    let of_tile = |number: usize| {
        let TileData { terrain, kept } = tileset.data(number as u32);
        UserData { own: terrain.map(|mark| json!(mark).to_string()), ..UserData::of(&kept, None) }
    };
    let data = [UserData::of(&tileset.kept, None)].into_iter().chain((0..count).map(of_tile));
    [vec![chunk.block()], all_or_none(data.collect())].concat()
}
