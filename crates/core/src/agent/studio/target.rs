//! Which layers and frames a call means, and how results name them.

use crate::agent::Fields;
use crate::agent::input::{Input, expected, whole};
use crate::document::{Document, FrameId, Layer, LayerId, Place, Structure, parse_frame_ranges};
use crate::edit::Session;
use crate::error::{Result, quoted};
use crate::{ensure, error};
use std::collections::BTreeSet;

/// A layer's name, or its path where that alone does not say which it is.
pub fn layer_label(document: &Structure, layer: &Layer) -> String {
    let is_shared = document.layers.iter().any(|other| other.name == layer.name && other.id != layer.id);
    if is_shared { document.path(layer.id) } else { layer.name.clone() }
}

pub fn layer_labels(document: &Structure) -> impl Iterator<Item = serde_json::Value> {
    document.layers.iter().map(|layer| layer_label(document, layer).into())
}

/// By its path, or by its name if no other has that.
pub fn layer_named(document: &Document, name: &str) -> Result<LayerId> {
    let namesakes: Vec<LayerId> =
        document.layers.iter().filter(|layer| layer.name == name).map(|layer| layer.id).collect();
    let by_path = || {
        document.layers.iter().find(|layer| name.ends_with(&layer.name) && document.path(layer.id) == name)
    };
    let found = if let [only] = namesakes[..] { Some(only) } else { by_path().map(|layer| layer.id) };
    found.ok_or_else(|| {
        if !namesakes.is_empty() {
            let paths: Vec<String> = namesakes.iter().take(8).map(|id| quoted(&document.path(*id))).collect();
            return error!(
                InvalidInput,
                "several layers are named {}. Give a path: {}.",
                quoted(name),
                paths.join(", ")
            );
        }
        let names: Vec<String> =
            document.layers.iter().take(12).map(|layer| quoted(&layer_label(document, layer))).collect();
        let total = document.layers.len();
        error!(
            NotFound,
            "there is no layer {}. The layers ({total}) are {}; document add-layer makes one.",
            quoted(name),
            names.join(", ")
        )
    })
}

pub fn layer(document: &Document, input: Input, field: &str) -> Result<Option<LayerId>> {
    let name = input.text(field)?;
    ensure!(
        name != Some("*"),
        InvalidInput,
        "{field}: \"*\" does not work here. Name one layer, or leave it out."
    );
    name.map(|name| layer_named(document, name).map_err(|error| error.within(field))).transpose()
}

/// For a changing call, where `"*"` is each unlocked layer.
pub fn layers(session: &Session, input: Input) -> Result<Vec<LayerId>> {
    if input.text("layer")? == Some("*") {
        return unlocked_layers(session.document());
    }
    Ok(vec![layer(session.document(), input, "layer")?.unwrap_or(session.place.layer)])
}

/// A group stands for the layers in it.
pub fn opened(document: &Document, layers: &[LayerId]) -> Vec<LayerId> {
    let is_meant = |layer: &&Layer| {
        !layer.is_group()
            && (!layer.reference || layers.contains(&layer.id))
            && document.lineage(layer.id).any(|above| layers.contains(&above.id))
    };
    document.layers.iter().filter(is_meant).map(|layer| layer.id).collect()
}

pub fn unlocked_layers(document: &Document) -> Result<Vec<LayerId>> {
    let is_open =
        |layer: &&Layer| !layer.is_group() && !layer.reference && document.locker(layer.id).is_none();
    let unlocked: Vec<_> = document.layers.iter().filter(is_open).map(|layer| layer.id).collect();
    ensure!(
        !unlocked.is_empty(),
        Locked,
        "Every layer is locked. Ask the person to unlock one, or add a layer."
    );
    Ok(unlocked)
}

/// Positions from 0, ascending.
pub fn frame_positions(document: &Document, input: Input, field: &str) -> Result<Option<Vec<usize>>> {
    let count = document.frames.len() as i64;
    input.read(field, |value| {
        let ranges = match (value.as_str(), whole(value)) {
            (_, Some(number)) => vec![(number, number)],
            (Some("all" | "*"), _) => vec![(1, count)],
            (Some(text), _) => match (parse_frame_ranges(text), document.tags.iter().find(|tag| tag.name == text)) {
                (Some(ranges), _) => ranges,
                (_, Some(tag)) => vec![(tag.first as i64 + 1, tag.last as i64 + 1)],
                _ => return Err(error!(NotFound, "there is no tag {}. Give a number, \"2,4-6\", \"all\" or a tag from document info.", quoted(text))),
            },
            _ => return Err(expected("a number, \"2,4-6\", a tag or \"all\"", value)),
        };
        ensure!(ranges.len() <= crate::document::MAX_FRAMES, LimitExceeded, "too many ranges. Use \"all\" or longer ranges.");
        let mut positions = BTreeSet::new();
        for (first, last) in ranges.into_iter().map(|(first, last)| (first.min(last), first.max(last))) {
            ensure!(first >= 1, InvalidInput, "frames count from 1.");
            ensure!(last <= count, NotFound, "there is no frame {last}; the last is {count}. document add-frame makes more.");
            positions.extend(first as usize - 1..last as usize);
        }
        Ok(Vec::from_iter(positions))
    })
}

pub fn frames(document: &Document, input: Input, field: &str) -> Result<Option<Vec<FrameId>>> {
    let ids = |positions: Vec<usize>| positions.into_iter().map(|index| document.frames[index].id).collect();
    Ok(frame_positions(document, input, field)?.map(ids))
}

pub fn frames_or_current(session: &Session, input: Input) -> Result<Vec<FrameId>> {
    Ok(frames(session.document(), input, "frame")?.unwrap_or_else(|| vec![session.place.frame]))
}

pub fn one_frame(session: &Session, input: Input) -> Result<FrameId> {
    match frames_or_current(session, input)?[..] {
        [frame] => Ok(frame),
        _ => Err(error!(InvalidInput, "frame: this call takes one frame. Give one number.")),
    }
}

pub fn places(session: &Session, input: Input) -> Result<Vec<Place>> {
    Ok(crossed(&frames_or_current(session, input)?, &layers(session, input)?))
}

pub fn crossed(frames: &[FrameId], layers: &[LayerId]) -> Vec<Place> {
    frames.iter().flat_map(|&frame| layers.iter().map(move |&layer| Place { frame, layer })).collect()
}

/// The positions of the layers and of the frames, among these places, that still exist.
pub fn positions(document: &Document, places: impl IntoIterator<Item = Place>) -> (Vec<usize>, Vec<usize>) {
    let (layers, frames): (BTreeSet<_>, BTreeSet<_>) =
        places.into_iter().map(|place| (place.layer, place.frame)).unzip();
    (
        (0..document.layers.len()).filter(|index| layers.contains(&document.layers[*index].id)).collect(),
        (0..document.frames.len()).filter(|index| frames.contains(&document.frames[*index].id)).collect(),
    )
}

/// `3`, or `"2,4-6"`: what `frame` takes.
pub fn frame_label(positions: &[usize]) -> serde_json::Value {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{}-{}", first + 1, last + 1),
        _ => (run[0] + 1).to_string(),
    };
    let ranges: Vec<String> = positions.chunk_by(|before, next| before + 1 == *next).map(range).collect();
    match positions {
        [only] => (only + 1).into(),
        _ if ranges.len() > 8 => format!("{},… ({} frames)", ranges[..4].join(","), positions.len()).into(),
        _ => ranges.join(",").into(),
    }
}

/// Sets `layer` and `frame`, each only where the document has more than one.
pub fn name_places(fields: &mut Fields, document: &Document, places: impl IntoIterator<Item = Place>) {
    let (layers, frames) = positions(document, places);
    match layers[..] {
        [only] if document.layers.len() > 1 => {
            fields.set("layer", layer_label(document, &document.layers[only]))
        }
        _ => fields.set("layer", (layers.len() > 1).then_some("*")),
    };
    fields.set("frame", (document.frames.len() > 1).then(|| frame_label(&frames)));
}
