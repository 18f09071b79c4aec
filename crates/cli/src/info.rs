//! `pixel-duet info` prints a file's size, layers, frames, tags and slices.

use crate::{files, print};
use pixel_duet_core::document::{Document, Layer, Slice, Tag};
use pixel_duet_core::error::{counted, plain};
use pixel_duet_core::format::paths;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct InfoOptions {
    input: PathBuf,
    /// Frames count from 1, and a region is [left, top, right, bottom], inclusive
    #[arg(long)]
    json: bool,
}

pub fn run(InfoOptions { input, json }: &InfoOptions) -> Result<(), String> {
    let read = files::read(input)
        .and_then(|bytes| files::decode(&bytes, &Default::default()).map_err(paths::at(input)));
    let document = read.map_err(|error| error.message)?.document;
    let text = if *json { format!("{:#}", as_json(&document)) } else { plain(&in_words(&document)) };
    print(&format!("{text}\n"));
    Ok(())
}

fn kind_of(layer: &Layer) -> &'static str {
    match layer.tileset() {
        Some(_) => "tilemap",
        None if layer.is_group() => "group",
        None => "pixels",
    }
}

fn as_json(document: &Document) -> Value {
    let layer = |layer: &Layer| json!({"name": document.path(layer.id), "kind": kind_of(layer), "visible": layer.visible, "opacity": layer.percent(), "blend": layer.blend.name()});
    let tag = |tag: &Tag| json!({"name": tag.name, "from": tag.first + 1, "to": tag.last + 1, "direction": tag.direction.name(), "repeat": tag.repeat});
    let slice = |slice: &Slice| {
        let keys = slice.keys.iter().filter_map(|(frame, shape)| {
            let (center, pivot) = shape.map_or((None, None), |shape| (shape.center, shape.pivot.map(|pivot| [pivot.x, pivot.y])));
            Some(json!({"frame": document.frame_index(*frame).ok()? + 1, "region": shape.map(|shape| shape.bounds), "center": center, "pivot": pivot}))
        });
        json!({"name": slice.name, "keys": Vec::from_iter(keys)})
    };
    json!({
        "size": [document.bounds.width(), document.bounds.height()],
        "mode": document.mode.name(),
        "layers": Vec::from_iter(document.layers.iter().map(layer)),
        "frames": Vec::from_iter(document.frames.iter().map(|frame| json!({"duration": frame.duration}))),
        "tags": Vec::from_iter(document.tags.iter().map(tag)),
        "slices": Vec::from_iter(document.slices.iter().map(slice)),
    })
}

fn in_words(document: &Document) -> String {
    let bounds = document.bounds;
    let total = document.frames.iter().map(|frame| u64::from(frame.duration)).sum::<u64>();
    let mut lines = vec![format!(
        "{}×{}, {}, {} in {total} ms",
        bounds.width(),
        bounds.height(),
        document.mode.name(),
        counted(document.frames.len(), "frame")
    )];
    for layer in document.layers.iter().rev() {
        lines.push(format!(
            "layer  {} ({}{})",
            document.path(layer.id),
            kind_of(layer),
            if layer.visible { "" } else { ", hidden" }
        ));
    }
    lines.extend(document.tags.iter().map(|tag| {
        format!("tag    {} (frames {}-{}, {})", tag.name, tag.first + 1, tag.last + 1, tag.direction.name())
    }));
    for slice in &document.slices {
        let region =
            slice.keys.iter().find_map(|(_, shape)| *shape).map(|shape| format!(" {}", shape.bounds));
        lines.push(format!("slice  {}{}", slice.name, region.unwrap_or_default()));
    }
    lines.join("\n")
}
