//! The `read_canvas` tool. It returns pixels as text, exactly or as an overview, and also has the help.

use super::overview::{overview, shade};
use super::picture::{Page, PixelSource};
use super::precomputed::{LargeRead, PrecomputedRead};
use super::{Answer, Call, REGION, history, target};
use crate::agent::definition::{FieldKind, field};
use crate::agent::input::Input;
use crate::agent::{Definition, Fields};
use crate::color::census;
use crate::document::{Cel, Document, FrameId, LayerId, Place, Stack};
use crate::edit::{DocumentEpoch, Session, color_counts};
use crate::error::{Result, quoted, shortened};
use crate::geometry::{Point, Rect, point};
use crate::{ensure, error};
use serde_json::{Value, json};
use std::collections::VecDeque;

pub const DEFINITION: Definition = Definition {
    name: "read_canvas",
    description: "Read pixels as palette and rows that draw_pixel_art accepts. Default: all art, visible layers. Large art gives an \
        overview unless exact. Any result's meanwhile reports others' edits.",
    fields: &[
        REGION,
        super::LAYER,
        field("frame", FieldKind::Text, "one number"),
        field("exact", FieldKind::Flag, ""),
        field("cursor", FieldKind::Text, ""),
        field("since", FieldKind::Integer, "only changes after this revision"),
        field("shade", FieldKind::Flag, "ASCII preview"),
        field("tiles", FieldKind::Flag, ""),
        field("help", FieldKind::Flag, ""),
        field("topic", FieldKind::Choice(&TOPICS), ""),
    ],
    required: &[],
    read_only: true,
    untrusted: true,
    extras: &[super::FILE],
};

const TOPICS: [&str; 4] = ["draw", "document", "tiles", "files"];
const HELP: [&str; 4] = [
    include_str!("help/draw.txt"),
    include_str!("help/document.txt"),
    include_str!("help/tiles.txt"),
    include_str!("help/files.txt"),
];
const REMEMBERED_CURSORS: usize = 32;
const LISTED_CHANGES: usize = 20;
/// Room for `cursor`, `exact`, `scale` and `folded`.
const TRAILER: usize = 70;

/// A read in progress. It is kept here so that the agent carries only a short name for it.
#[derive(Clone)]
struct Reading {
    epoch: DocumentEpoch,
    frame: FrameId,
    layer: Option<LayerId>,
    in_cells: bool,
    stack: Stack,
    /// What the picture is compared with: nothing, or the cel at `since`.
    before: Cel,
    /// The stack as one cel. It can take 64 MiB, so only the latest reading keeps it.
    flattened: Option<Cel>,
    region: Rect,
    start: Point,
}

#[derive(Default)]
pub struct Cursors {
    readings: VecDeque<(String, Reading)>,
    issued: u32,
}

fn stack_of(document: &Document, frame: FrameId, layer: Option<LayerId>, in_cells: bool) -> Stack {
    match layer.map(|layer| Place { frame, layer }) {
        Some(place) if in_cells => document.cel(place).into(),
        Some(place) => document.picture(place).into(),
        None => document.stack(frame),
    }
}

/// A tilemap's cells. With no layer named, the person's if it is one, or else the topmost.
fn read_cells(call: &mut Call, input: Input) -> Result<Answer> {
    input.allow_only("a read of tiles", &["tiles", "layer", "frame", "region", "exact"])?;
    let session = &*call.session;
    let document = call.document();
    let frame = target::one_frame(session, input)?;
    let candidates = target::layer(document, input, "layer")?.map_or_else(
        || {
            [session.place.layer]
                .into_iter()
                .chain(document.layers.iter().rev().map(|layer| layer.id))
                .collect()
        },
        |named| vec![named],
    );
    let found =
        candidates.into_iter().find_map(|layer| Some((layer, document.tilemap(Place { frame, layer })?)));
    let (layer, map) = found.ok_or_else(|| {
        error!(NotFound, "tiles: that is no tilemap layer. document info has each layer's kind.")
    })?;
    let all = map.grid.cells_of(document.bounds);
    let region =
        input.region("region")?.or(map.cells.bounds()).unwrap_or(Rect::between(all.origin(), all.origin()));
    let region = region
        .intersect(all)
        .ok_or_else(|| error!(InvalidInput, "region: {region} is off the map, whose cells are {all}."))?;
    let count = document
        .layer(layer)?
        .tileset()
        .map_or(Ok(1), |id| document.tileset(id).map(|tileset| tileset.count))?;
    let mut context = Fields::default();
    context.always("tileset", json!({"cell": map.grid.size(), "count": count - 1, "cells": all}));
    target::name_places(&mut context, document, [Place { frame, layer }]);
    let epoch = session.epoch;
    let layer = Some(layer);
    let stack = map.cells.into();
    let before = Cel::default();
    let reading = Reading {
        epoch,
        frame,
        layer,
        in_cells: true,
        stack,
        before,
        flattened: None,
        region,
        start: region.origin(),
    };
    Ok(Answer {
        area: map.grid.pixels_of(region).intersect(map.canvas),
        ..exact_page(call, reading, context)
    })
}

/// What a first page is of: the place, the layer if it is one alone, and their pixels.
fn subject(session: &Session, input: Input) -> Result<(Place, Option<LayerId>, LargeRead)> {
    let document = session.document();
    let since = input.revision("since")?;
    let frame = target::one_frame(session, input)?;
    let named = if input.text("layer")? == Some("*") && since.is_none() {
        None
    } else {
        target::layer(document, input, "layer")?
    };
    let place = Place { frame, layer: named.unwrap_or(session.place.layer) };
    let layer = named.or(since.map(|_| place.layer));
    let canvas = document.bounds;
    let asked = input.region("region")?.map(|region| {
        region
            .intersect(canvas)
            .ok_or_else(|| error!(InvalidInput, "region: {region} is off the canvas, which is {canvas}."))
    });
    let may_be_overview = !(input.flag("exact")? || input.flag("shade")? || since.is_some());
    let stack = stack_of(document, frame, layer, false);
    Ok((place, layer, LargeRead { stack, canvas, asked: asked.transpose()?, may_be_overview }))
}

/// If the call is a read that is worth foreseeing. Any fault in it is for the call itself to report.
pub fn large_read(session: &Session, tool: &str, value: &Value) -> Option<LargeRead> {
    let is_given = |name: &str| !matches!(value[name], Value::Null | Value::Bool(false));
    if tool != DEFINITION.name || ["help", "topic", "cursor", "tiles"].into_iter().any(is_given) {
        return None;
    }
    let (.., subject) = subject(session, Input::new(value, &DEFINITION, &[]).ok()?).ok()?;
    subject.is_large().then_some(subject)
}

pub fn run(call: &mut Call, value: &Value) -> Result<Answer> {
    let precomputed = call.agent.precomputed.take();
    let input = call.input(value, &DEFINITION)?;
    let mut answer = Answer::default();
    let exact = input.flag("exact")?;
    let shaded = input.flag("shade")?;
    let since = input.revision("since")?;
    let topic = input.named("topic", &TOPICS, &HELP)?;
    if input.flag("help")? || topic.is_some() {
        answer.fields.always("help", topic.unwrap_or(HELP[0]).trim_end());
        answer.summary = "Read the help".into();
        return Ok(answer);
    }
    call.has_looked();
    if let Some(cursor) = input.text("cursor")? {
        let reading = resume(call, cursor)?;
        let place = Place { frame: reading.frame, layer: reading.layer.unwrap_or(call.session.place.layer) };
        target::name_places(&mut answer.fields, call.document(), [place]);
        return Ok(exact_page(call, reading, answer.fields));
    }
    if input.flag("tiles")? {
        return read_cells(call, input);
    }
    ensure!(!shaded || since.is_none(), InvalidInput, "shade and since cannot go together. Leave one out.");

    let session = &*call.session;
    let document = call.document();
    let (place, layer, subject) = subject(session, input)?;
    let PrecomputedRead { flattened, miniatures, .. } = subject.seen(precomputed);
    let LargeRead { stack, asked, .. } = subject;
    let mut source = PixelSource::plain(flattened);
    let mut region = asked.or(source.now.bounds());
    if let Some(since) = since {
        session.editor.journal().reaches(since, session.revision()).map_err(|error| error.within("since"))?;
        source.now = document.colors(place);
        source.before = session.editor.journal().cel_at(since, place).unwrap_or_else(|| source.now.clone());
        region = asked.or_else(|| source.now.difference(&source.before).bounds());
    }
    let mut context = context(session, place, &source.now, region, stack.bounds());
    if let Some(since) = since {
        list_changes(&mut context, session, since);
    }

    answer.summary = "Looked at the canvas".into();
    answer.area = region;
    let fields = &mut answer.fields;
    let Some(region) = region else {
        locate(fields, point(0, 0), [0, 0]);
        match shaded {
            true => fields.always("shaded", json!([])),
            false => fields
                .always("format", "chars")
                .always("palette", json!({}))
                .always("rows", json!([]))
                .always("exact", true),
        };
        fields.0.extend(context.0);
        return Ok(answer);
    };
    let room = call.room() - context.size() - TRAILER;
    let fits = || Page::cut(&source, region, region.origin(), room).bounds == region;
    if !shaded && (exact || since.is_some() || fits()) {
        let reading = Reading {
            epoch: session.epoch,
            frame: place.frame,
            layer,
            in_cells: false,
            stack,
            before: source.before,
            flattened: Some(source.now),
            region,
            start: region.origin(),
        };
        return Ok(exact_page(call, reading, context));
    }
    locate(fields, region.origin(), [region.width(), region.height()]);
    if shaded {
        let (rows, scale) = shade(&source.now, region);
        fields.always("shaded", rows).set("scale", (scale > 1).then_some(scale));
    } else {
        let overview = overview(&source.now, region, room, &miniatures)
            .ok_or_else(|| error!(LimitExceeded, "No overview fits. Read a smaller region."))?;
        // Its colours are partly means, which deserve no lasting keys.
        overview.page.write(fields, &mut call.agent.keys.colors.clone(), false, &Vec::new);
        fields
            .always("exact", false)
            .set("scale", (overview.scale > 1).then_some(overview.scale))
            .set("folded", overview.folded);
    }
    fields.0.extend(context.0);
    Ok(answer)
}

fn locate(fields: &mut Fields, origin: Point, size: [i32; 2]) {
    fields.always("origin", [origin.x, origin.y]).always("size", size);
}

fn resume(call: &Call, cursor: &str) -> Result<Reading> {
    let well_formed = cursor
        .split_once('p')
        .is_some_and(|(revision, page)| revision.parse::<u64>().is_ok() && page.parse::<u32>().is_ok());
    ensure!(
        well_formed,
        InvalidInput,
        "cursor: {} is not a cursor. Pass the one from the last page as it is.",
        quoted(cursor)
    );
    let found =
        call.agent.cursors.readings.iter().find(|(name, _)| name == cursor).map(|(_, reading)| reading);
    let unchanged = |reading: &&Reading| {
        let stack = stack_of(call.document(), reading.frame, reading.layer, reading.in_cells);
        let [now, then] = [&stack, &reading.stack].map(|stack| move || stack.flatten(reading.region));
        reading.epoch == call.session.epoch
            && (stack == reading.stack || now().difference(&then()).clip(reading.region).is_empty())
    };
    found.filter(unchanged).cloned().ok_or_else(|| {
        error!(StaleCursor, "The region has changed, or the cursor is old. Read again without it.")
    })
}

fn exact_page(call: &mut Call, reading: Reading, context: Fields) -> Answer {
    let now = reading.flattened.clone().unwrap_or_else(|| reading.stack.flatten(reading.region));
    let source = PixelSource { now, before: reading.before.clone() };
    let page = Page::cut(&source, reading.region, reading.start, call.room() - context.size() - TRAILER);
    let mut fields = Fields::default();
    locate(&mut fields, page.bounds.origin(), [page.bounds.width(), page.bounds.height()]);
    let document = call.session.document();
    let in_use = || match reading.in_cells {
        true => source
            .now
            .tiles()
            .values()
            .flat_map(|tile| census(tile.pixels()))
            .map(|(value, _)| value)
            .collect(),
        false => color_counts(document).into_keys().collect(),
    };
    page.write(&mut fields, call.agent.keys.of(reading.in_cells), reading.in_cells, &in_use);
    fields.always("exact", true);
    if let Some(start) = page.next(reading.region) {
        let cursors = &mut call.agent.cursors;
        cursors.issued += 1;
        let name = format!("{}p{}", call.session.revision(), cursors.issued);
        fields.always("cursor", &name);
        for (_, older) in &mut cursors.readings {
            older.flattened = None;
        }
        cursors.readings.push_back((name, Reading { start, flattened: Some(source.now), ..reading }));
        cursors.readings.drain(..cursors.readings.len().saturating_sub(REMEMBERED_CURSORS));
    }
    fields.0.extend(context.0);
    Answer { fields, summary: "Looked at the canvas".into(), area: Some(page.bounds), effect: None }
}

/// What a first page says besides the picture.
fn context(session: &Session, place: Place, cel: &Cel, region: Option<Rect>, art: Option<Rect>) -> Fields {
    let mut fields = Fields::default();
    let document = session.document();
    let painted = region.and_then(|region| region.intersect(cel.bounds()?));
    fields.always("canvas", document.bounds);
    fields.always("painted", painted.map_or(0, |region| cel.count_painted(region)));
    fields.set("art", art).set("selection", session.selection_mask().and_then(|mask| mask.bounds()));
    fields.always("history", history(session)).always("color", session.pen);
    if document.layers.len() > 1 {
        fields.list("layers", target::layer_labels(document), 600);
    }
    fields.set("frames", (document.frames.len() > 1).then_some(document.frames.len()));
    target::name_places(&mut fields, document, [place]);
    fields
}

fn list_changes(fields: &mut Fields, session: &Session, since: u64) {
    let entries = session.editor.journal().known_after(since);
    let total = entries.clone().count();
    let mut room = 3600_usize;
    let listed = entries.rev().take(LISTED_CHANGES).map_while(|entry| {
        let mut change = Fields::default();
        change
            .always("revision", entry.revision)
            .always("by", shortened(&entry.by.join(", "), 200))
            .always("what", &entry.what);
        change.set("bounds", entry.patch.area());
        target::name_places(
            &mut change,
            session.document(),
            entry.patch.cels.iter().map(|change| change.place),
        );
        room = room.checked_sub(change.size())?;
        Some(Value::from(change))
    });
    let mut changes: Vec<Value> = listed.collect();
    changes.reverse();
    fields.set("changes", &changes).set("changesTotal", (changes.len() < total).then_some(total));
}
