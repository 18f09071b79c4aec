//! The result of `info`. What is usual is left out.

use super::target::{self, frame_label, layer_label};
use crate::agent::Fields;
use crate::agent::input::Input;
use crate::agent::pages::Pages;
use crate::color::Blend;
use crate::document::{
    ColorMode, Direction, Document, Frame, Layer, Place, Slice, SliceShape, Tag, percent_of,
};
use crate::error::Result;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// What the lists may take in all.
const ROOM: usize = 7200;

/// Which of a layer's cels are linked, and which have settings of their own.
fn cels(document: &Document, layer: &Layer) -> Pages {
    let (mut links, mut unusual) = (BTreeMap::<_, Vec<usize>>::new(), Vec::new());
    for (index, frame) in document.frame_ids().enumerate() {
        let Some(settings) = document.cel_settings.get(&Place { frame, layer: layer.id }) else { continue };
        if let Some(link) = settings.link {
            links.entry(link).or_default().push(index);
        }
        if (settings.opacity, settings.z_index) != (255, 0) {
            unusual.push(
                json!({"frame": index + 1, "opacity": percent_of(settings.opacity), "z": settings.z_index}),
            );
        }
    }
    let mut links: Vec<Vec<usize>> = links.into_values().filter(|frames| frames.len() > 1).collect();
    links.sort();
    Pages(vec![("linked", links.iter().map(|frames| frame_label(frames)).collect()), ("cels", unusual)])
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
        .set("color", tag.color);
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
        fields.set("frame", (run.len() < positions.len()).then(|| frame_label(run)));
        Some(fields.into())
    };
    positions.chunk_by(|left, right| shapes[*left] == shapes[*right]).filter_map(entry).collect()
}

fn lists(document: &Document) -> Pages {
    let is_even = document.frames.iter().all(|frame| frame.duration == document.frames[0].duration);
    let uneven: &[Frame] = if is_even { &[] } else { &document.frames };
    Pages(vec![
        ("layers", document.layers.iter().map(|each| layer(document, each)).collect()),
        ("durations", uneven.iter().map(|frame| frame.duration.into()).collect()),
        ("tags", document.tags.iter().map(tag).collect()),
        ("palette", document.palette.iter().map(|color| color.to_string().into()).collect()),
        ("slices", document.slices.iter().flat_map(|each| slice(document, each)).collect()),
    ])
}

/// With `layer` it has that layer's cels, and with `cursor` what the last result cut.
pub(super) fn run(document: &Document, input: Input) -> Result<Fields> {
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
