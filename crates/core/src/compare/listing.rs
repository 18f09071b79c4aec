//! One sprite as lines of text, for `git log -p`, which can only compare text. Frames have no numbers in it, so that an
//! inserted one changes no later line.

use super::fields::differences;
use super::words::{field_name, field_value, region, size};
use crate::document::matching::{Translation, tile_looks};
use crate::document::{CelSettings, Document, Layer, Place, Slice, Tag};
use crate::error::{counted, plain};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

/// Enough to tell two versions apart.
fn short_hash(bytes: &[u8]) -> String {
    format!("{:06x}", xxh3_64(bytes) >> 40)
}

/// The fields in which a record is not as a new one is, each after a comma.
fn unusual<T: Serialize + PartialEq>(usual: &T, record: &T) -> String {
    let words = |(field, _, value): (String, _, serde_json::Value)| {
        format!(
            ", {} {}",
            field_name(&field),
            field_value(&field, &value).unwrap_or_else(|| short_hash(value.to_string().as_bytes()))
        )
    };
    differences(usual, record).into_iter().map(words).collect()
}

pub fn listing(document: &Document) -> String {
    let document = &document.translated(&Translation::default());
    let blank = Document::new("Blank", document.bounds);
    let mut lines = vec![format!(
        "canvas {}, {}{}",
        size(document.bounds),
        document.mode.name(),
        unusual(&blank.sprite_fields(), &document.sprite_fields())
    )];
    lines.extend(
        document.palette.iter().enumerate().map(|(position, color)| format!("palette {position}: {color}")),
    );
    for layer in &document.layers {
        let usual = Layer { parent: layer.parent, ..Layer::new(layer.id, layer.name.clone()) };
        let noun = if layer.is_group() { "group" } else { "layer" };
        lines.push(format!("{noun} {}{}", document.path(layer.id), unusual(&usual, layer)));
    }
    for tileset in &document.tilesets {
        let looks = tile_looks(document, tileset).into_iter().enumerate();
        lines.extend(looks.filter_map(|(number, look)| {
            Some(format!("tile {number} of {}: art {}", tileset.name, short_hash(&look?.to_le_bytes())))
        }));
    }
    for tag in &document.tags {
        let frames = counted(tag.last - tag.first + 1, "frame");
        lines.push(format!(
            "tag {}: {frames}{}",
            tag.name,
            unusual(&Tag::new(tag.id, &tag.name, tag.first, tag.last), tag)
        ));
    }
    for slice in &document.slices {
        let shapes = slice.keys.iter().map(|(_, shape)| {
            shape.map_or(" none".into(), |shape| {
                let center =
                    shape.center.map(|center| format!(" centre {}", region(center))).unwrap_or_default();
                let pivot =
                    shape.pivot.map(|pivot| format!(" pivot {},{}", pivot.x, pivot.y)).unwrap_or_default();
                format!(" {}{center}{pivot}", region(shape.bounds))
            })
        });
        let usual = Slice { color: None, kept: Default::default(), ..slice.clone() };
        lines.push(format!("slice {}:{}{}", slice.name, String::from_iter(shapes), unusual(&usual, slice)));
    }
    lines.extend(
        document
            .notes
            .iter()
            .map(|note| format!("note{}: {}", if note.done { ", done" } else { "" }, note.text)),
    );
    for (index, frame) in document.frames.iter().enumerate() {
        let tags = document
            .tags
            .iter()
            .filter(|tag| tag.frames().contains(&index))
            .map(|tag| format!(", in tag {}", tag.name));
        lines.push(format!("frame of {} ms{}", frame.duration, String::from_iter(tags)));
        for layer in &document.layers {
            let place = Place { frame: frame.id, layer: layer.id };
            let (cel, settings) = (document.cel(place), document.settings(place));
            let Some(bounds) = cel.bounds() else { continue };
            let count =
                counted(cel.count_painted(bounds), if layer.tileset().is_some() { "cell" } else { "pixel" });
            let (art, linked) = (
                short_hash(cel.image(bounds).bytes()),
                if settings.link.is_some() { ", linked" } else { "" },
            );
            let rest = unusual(&CelSettings::default(), &settings);
            lines.push(format!(
                "  {}: {count} in {}, art {art}{linked}{rest}",
                document.path(layer.id),
                region(bounds)
            ));
        }
    }
    plain(&(lines.join("\n") + "\n"))
}
