//! The result of `info`. What is usual is left out.

use super::target::{self, frame_label, layer_label};
use crate::agent::Fields;
use crate::agent::input::Input;
use crate::agent::pages::Pages;
use crate::color::{Blend, Color};
use crate::document::{
    ColorMode, Direction, Document, Frame, Layer, Place, PreservedData, Slice, SliceShape, Swaps, Tag,
    TerrainMark, TileData, Tileset, has_ground, percent_of,
};
use crate::edit::color_counts;
use crate::error::Result;
use crate::geometry::{Point, point};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// What the lists may take in all.
const ROOM: usize = 7200;
const MAX_TEXT: usize = 800;
const MAX_COUNTED: usize = 256;

/// Which of a layer's cels are linked, and which have settings of their own.
fn cels(document: &Document, layer: &Layer) -> Pages {
    let (mut links, mut unusual) = (BTreeMap::<_, Vec<usize>>::new(), Vec::new());
    for (index, frame) in document.frame_ids().enumerate() {
        let Some(settings) = document.cel_settings.get(&Place { frame, layer: layer.id }) else { continue };
        if let Some(link) = settings.link {
            links.entry(link).or_default().push(index);
        }
        let mut fields = Fields::default();
        fields.always("frame", index + 1);
        if (settings.opacity, settings.z_index) != (255, 0) {
            fields.always("opacity", percent_of(settings.opacity)).always("z", settings.z_index);
        }
        fields.set("text", text_of(&settings.kept));
        unusual.extend((fields.0.len() > 1).then(|| fields.into()));
    }
    let mut links: Vec<Vec<usize>> = links.into_values().filter(|frames| frames.len() > 1).collect();
    links.sort();
    let tileset = layer.tileset().and_then(|id| document.tileset(id).ok());
    let tiles = tileset
        .into_iter()
        .flat_map(|tileset| (1..tileset.tile_data.len() as u32).filter_map(|number| tile(tileset, number)));
    Pages(vec![
        ("linked", links.iter().map(|frames| frame_label(frames)).collect()),
        ("cels", unusual),
        ("tiles", tiles.collect()),
    ])
}

/// As much of a user text as any result has room for.
fn text_of(kept: &PreservedData) -> String {
    let text = kept.text();
    let shown = String::from_iter(text.chars().take(MAX_TEXT));
    if shown.len() < text.len() { shown + "…" } else { shown }
}

/// As `set-tile` takes it. `None` if it has nothing but its pixels.
fn tile(tileset: &Tileset, number: u32) -> Option<Value> {
    let TileData { terrain, kept } = tileset.data(number);
    let mut fields = Fields::default();
    fields.always("tile", number).set("text", text_of(&kept));
    if let Some(TerrainMark { name, pattern, weight, .. }) = terrain {
        let key = |way: Point| {
            if pattern.is_some_and(|own| way == point(0, 0) || has_ground(own, way)) { '#' } else { '.' }
        };
        fields
            .always("name", name)
            .always("pattern", [-1, 0, 1].map(|y| String::from_iter([-1, 0, 1].map(|x| key(point(x, y))))));
        if weight != TerrainMark::USUAL_WEIGHT {
            fields.always("weight", weight);
        }
    }
    (fields.0.len() > 1).then(|| fields.into())
}

/// Sets `colors`, with the commonest first.
pub fn add_color_counts(fields: &mut Fields, counts: BTreeMap<Color, u64>) {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let listed =
        counts.iter().take(MAX_COUNTED).map(|(color, count)| (color.to_string(), Value::from(*count)));
    fields
        .always("colors", Value::from_iter(listed))
        .set("colorsTotal", (counts.len() > MAX_COUNTED).then_some(counts.len()));
}

fn layer(document: &Document, layer: &Layer) -> Value {
    let mut fields = Fields::default();
    fields.always("name", &layer.name).set("locked", layer.locked);
    fields.set("blend", (layer.blend != Blend::Normal).then(|| layer.blend.name()));
    if !layer.visible {
        fields.always("visible", false);
    }
    if layer.opacity != 255 {
        fields.always("opacity", layer.percent());
    }
    fields.set("kind", layer.is_group().then_some("group"));
    if let Some(tileset) = layer.tileset().and_then(|id| document.tileset(id).ok()) {
        fields.always("kind", "tilemap").always("cell", tileset.size).always("tiles", tileset.count - 1);
        fields.list(
            "terrains",
            tileset.terrains().into_iter().map(|(name, kind)| json!({"name": name, "kind": kind.name()})),
            300,
        );
    }
    fields.set(
        "parent",
        layer
            .parent
            .and_then(|parent| document.layer(parent).ok())
            .map(|parent| layer_label(document, parent)),
    );
    fields
        .set("folded", layer.folded)
        .set("continuous", layer.continuous)
        .set("background", layer.background);
    fields.set("clip", layer.clip).set("reference", layer.reference).set("color", layer.color);
    fields.set("text", text_of(&layer.kept));
    let cels = cels(document, layer);
    fields.list("linked", cels.items("linked"), 120).list("cels", cels.items("cels"), 160);
    fields.into()
}

fn tag(tag: &Tag) -> Value {
    let mut fields = Fields::default();
    fields.always("name", &tag.name).always("frame", frame_label(&Vec::from_iter(tag.frames())));
    fields
        .set("direction", (tag.direction != Direction::Forward).then(|| tag.direction.name()))
        .set("repeat", tag.repeat)
        .set("color", tag.color)
        .set("text", text_of(&tag.kept));
    fields.into()
}

/// An entry for each run of frames in which it has one shape, as the op takes it.
fn slice(document: &Document, slice: &Slice) -> Vec<Value> {
    let shapes = slice.shapes(&document.frames);
    let positions = Vec::from_iter(0..document.frames.len());
    let entry = |run: &[usize]| {
        let SliceShape { bounds, center, pivot } = shapes[run[0]]?;
        let mut fields = Fields::default();
        fields
            .always("name", &slice.name)
            .always("region", bounds)
            .set("center", center.map(|center| center.shifted(bounds.origin())));
        fields.set("pivot", pivot.map(|pivot| [bounds.left + pivot.x, bounds.top + pivot.y]));
        fields
            .set("frame", (run.len() < positions.len()).then(|| frame_label(run)))
            .set("text", text_of(&slice.kept));
        Some(fields.into())
    };
    positions.chunk_by(|left, right| shapes[*left] == shapes[*right]).filter_map(entry).collect()
}

fn lists(document: &Document) -> Pages {
    let is_even = document.frames.iter().all(|frame| frame.duration == document.frames[0].duration);
    let uneven: &[Frame] = if is_even { &[] } else { &document.frames };
    let variant = |(name, swaps): (&String, &Swaps)| json!({"name": name, "colors": Vec::from_iter(swaps.iter().take(MAX_COUNTED / 2).flat_map(<[_; 2]>::from))});
    Pages(vec![
        ("layers", document.layers.iter().map(|each| layer(document, each)).collect()),
        ("durations", uneven.iter().map(|frame| frame.duration.into()).collect()),
        ("tags", document.tags.iter().map(tag).collect()),
        ("palette", document.palette.iter().map(|color| color.to_string().into()).collect()),
        ("slices", document.slices.iter().flat_map(|each| slice(document, each)).collect()),
        ("variants", document.variants.iter().map(variant).collect()),
    ])
}

/// With `layer` it has that layer's cels, and with `cursor` what the last result cut.
pub(super) fn run(document: &Document, input: Input) -> Result<Fields> {
    if input.flag("counts")? {
        input.allow_only("info with counts", &["counts"])?;
        let mut fields = Fields::default();
        add_color_counts(&mut fields, color_counts(document));
        return Ok(fields);
    }
    match (target::layer(document, input, "layer")?, input.text("cursor")?) {
        (Some(id), cursor) => cels(document, document.layer(id)?).page(cursor),
        (None, Some(cursor)) => lists(document).page(Some(cursor)),
        (None, None) => Ok(describe(document)),
    }
}

pub fn describe(document: &Document) -> Fields {
    let lists = lists(document);
    let mut fields = Fields::default();
    fields.always("name", &document.name).always("canvas", document.bounds);
    fields.list("layers", lists.items("layers"), 3400).always("frames", document.frames.len());
    match lists.items("durations").next() {
        None => fields.always("durations", document.frames[0].duration),
        Some(_) => fields.list("durations", lists.items("durations"), 1100),
    };
    fields.list("tags", lists.items("tags"), 1200);
    fields.list("palette", lists.items("palette"), 1000);
    fields
        .set("mode", (document.mode != ColorMode::Rgb).then(|| document.mode.name()))
        .set("grid", document.grid);
    if let Some(index) = document.mode.transparent() {
        fields.always("transparentIndex", index);
    }
    fields.set("openNotes", document.notes.iter().filter(|note| !note.done).count());
    let room = ROOM.saturating_sub(fields.size());
    fields.list("slices", lists.items("slices"), room);
    fields.set("pixelRatio", Some(document.pixel_ratio()).filter(|ratio| *ratio != [1, 1]));
    let room = ROOM.saturating_sub(fields.size());
    fields.list("variants", lists.items("variants"), room);
    lists.add_cursor(&mut fields);
    fields
}

/// For a document that a call has made or opened. Its palette is long and seldom wanted, so only `info` has that.
pub fn describe_opened(document: &Document) -> Fields {
    let mut fields = describe(document);
    fields.0.retain(|name, _| !name.starts_with("palette"));
    if !fields.0.keys().any(|name| name.ends_with("Total")) {
        fields.0.shift_remove("cursor");
    }
    fields
}

/// Each tag's name with its frames, as in `walk 2-5`.
pub fn tag_ranges(document: &Document) -> impl Iterator<Item = Value> {
    document.tags.iter().map(|tag| match tag.frames().count() {
        1 => format!("{} {}", tag.name, tag.first + 1).into(),
        _ => format!("{} {}-{}", tag.name, tag.first + 1, tag.last + 1).into(),
    })
}
