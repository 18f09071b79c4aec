//! `document`

use super::{Answer, Call, EXPECTED_REVISION, Effect, FRAME, LAYER, REGION, request, target};
use crate::agent::definition::{Kind, Op as _, field, ops};
use crate::agent::input::{Input, color, expected, needed};
use crate::agent::{Definition, Fields};
use crate::color::Blend;
use crate::document::{Document, Layer, MAX_FRAMES, MAX_SIDE, check_name, unused_name};
use crate::edit::{Arrangement, Command, Intrusion, LayerSettings, Session};
use crate::error::{Result, counted, quoted};
use crate::geometry::{Rect, point};
use crate::{ensure, error};
use serde_json::{Value, json};

ops!(Op {
    Info "info" [],
    List "list" ["name", "cursor"],
    New "new" ["name", "size"],
    Open "open" ["name"],
    Rename "rename" ["name"],
    Resize "resize" ["region"],
    AddLayer "add-layer" ["name", "copy", "layer", "to", "visible", "locked", "opacity", "blend"],
    SetLayer "set-layer" ["layer", "name", "visible", "locked", "opacity", "blend"],
    MoveLayer "move-layer" ["layer", "to"],
    MergeLayer "merge-layer" ["layer"],
    RemoveLayer "remove-layer" ["layer"],
    AddFrame "add-frame" ["count", "to", "copy", "frame", "duration"],
    SetFrame "set-frame" ["frame", "duration"],
    MoveFrame "move-frame" ["frame", "to"],
    RemoveFrame "remove-frame" ["frame"],
    Tag "tag" ["name", "frame"],
    SetPalette "set-palette" ["colors"],
    Play "play" [],
    Stop "stop" [],
});

impl Op {
    pub(super) fn needs_library(self) -> bool {
        matches!(self, Self::List | Self::New | Self::Open | Self::Rename)
    }

    pub(super) fn needs_history(self) -> bool {
        !matches!(self, Self::Info | Self::List | Self::New | Self::Open)
    }
    pub(super) fn is_on_layers(self) -> bool {
        matches!(
            self,
            Self::AddLayer | Self::SetLayer | Self::MoveLayer | Self::MergeLayer | Self::RemoveLayer
        )
    }

    pub(super) fn is_on_frames(self) -> bool {
        matches!(self, Self::AddFrame | Self::SetFrame | Self::MoveFrame | Self::RemoveFrame)
    }
}

pub const DEFINITION: Definition = Definition {
    name: "document",
    description: "Documents, layers and frames. new: name, size [w,h]; starts at 0,0 with \"Layer 1\". open, rename: name. \
        resize: region. add-layer: name; goes on top, and draws must name it. set-layer: layer, then a new name, \
        opacity 0-100 etc. add-frame: adds count; copy:true copies frame. set-frame: duration in ms. tag: name, frame. \
        to is a position from 1. list: name filters.",
    fields: &[
        Op::FIELD,
        field("name", Kind::Text, ""),
        field("size", Kind::Integers, ""),
        REGION,
        LAYER,
        FRAME,
        field("to", Kind::Integer, ""),
        field("count", Kind::Integer, ""),
        field("copy", Kind::Flag, ""),
        field("visible", Kind::Flag, ""),
        field("locked", Kind::Flag, ""),
        field("opacity", Kind::Integer, ""),
        field("blend", Kind::Text, ""),
        field("duration", Kind::Integer, ""),
        field("colors", Kind::Texts, ""),
        field("cursor", Kind::Text, ""),
        EXPECTED_REVISION,
    ],
    required: &["op"],
    read_only: false,
    untrusted: true,
};

pub fn run(call: &mut Call, value: &Value) -> Result<Answer> {
    let input = Input::new(value, &DEFINITION, &[])?;
    let op: Op = input.op()?;
    let mut answer = Answer::default();
    if !matches!(op, Op::Info | Op::List | Op::Play | Op::Stop) {
        call.ensure_may_change()?;
    }
    match op {
        Op::Info => {
            call.has_looked();
            (answer.fields, answer.summary) = (describe(call.document()), "Looked at the document".into())
        }
        Op::List => (answer.fields, answer.summary) = (list(call, input)?, "Listed the documents".into()),
        Op::Play => {
            (answer.effect, answer.summary) = (Some(Effect::Play(true)), "Started the preview".into())
        }
        Op::Stop => {
            (answer.effect, answer.summary) = (Some(Effect::Play(false)), "Stopped the preview".into())
        }
        Op::New => {
            let size = input.size("size", 1..=MAX_SIDE)?;
            let name = new_name(call, input.text("name")?)?;
            call.session.allow(Intrusion::Leaving)?;
            answer.summary = format!("Made the document {}", quoted(&name));
            answer.effect = Some(Effect::Create(match size {
                Some([width, height]) => Document::new(&name, Rect::sized(point(0, 0), width, height)),
                None => Document::open_canvas(&name),
            }));
        }
        Op::Open => answer = open(call, needed(input.text("name")?, "name", "a name from document list")?)?,
        _ => {
            let (arrangement, summary) = arrangement(call, input, op, &mut answer.fields)?;
            let what = arrangement.what();
            let outcome = call.session.apply(request(input, Command::Arrange(arrangement), what)?)?;
            let document = call.document();
            answer.fields.set("canvas", (op == Op::Resize).then_some(document.bounds));
            answer.fields.set("erased", (op == Op::Resize).then(|| outcome.patch.tally().erased));
            answer.fields.set("frames", op.is_on_frames().then_some(document.frames.len()));
            if op.is_on_layers() {
                answer.fields.list(
                    "layers",
                    document.layers.iter().map(|layer| layer.name.as_str().into()),
                    3000,
                );
            }
            answer.summary = summary;
        }
    }
    Ok(answer)
}

/// Documents are opened by name, so a new one needs a name of its own.
pub(super) fn new_name(call: &Call, wanted: Option<&str>) -> Result<String> {
    let taken =
        |name: &str| call.document().name == name || call.library.iter().any(|saved| saved.name == name);
    let Some(name) = wanted else { return Ok(unused_name("Untitled", taken)) };
    check_name(name).map_err(|error| error.within("name"))?;
    ensure!(
        !taken(name),
        InvalidInput,
        "name: a document {} exists already. Open it, or choose another name.",
        quoted(name)
    );
    Ok(name.into())
}

fn open(call: &Call, name: &str) -> Result<Answer> {
    let summary = format!("Opened the document {}", quoted(name));
    if call.document().name == name {
        return Ok(Answer { fields: describe(call.document()), summary, ..Answer::default() });
    }
    let saved = call.library.iter().find(|saved| saved.name == name);
    let saved = saved.ok_or_else(|| {
        error!(NotFound, "name: there is no document {}. document list has the names.", quoted(name))
    })?;
    call.session.allow(Intrusion::Leaving)?;
    Ok(Answer { summary, effect: Some(Effect::Open(saved.id.clone())), ..Answer::default() })
}

/// The open document, then the others, latest first. A cursor is the id of the next.
fn list(call: &Call, input: Input) -> Result<Fields> {
    let (document, wanted) = (call.document(), input.text("name")?.unwrap_or_default().to_lowercase());
    let open = json!({"name": document.name, "size": [document.bounds.width(), document.bounds.height()], "open": true});
    let others =
        call.library.iter().map(|saved| (saved.id.as_str(), json!({"name": saved.name, "size": saved.size})));
    let mut entries: Vec<(&str, Value)> = [("", open)].into_iter().chain(others).collect();
    entries.retain(|(_, entry)| {
        entry["name"].as_str().is_some_and(|name| name.to_lowercase().contains(&wanted))
    });
    let total = entries.len();
    if let Some(cursor) = input.text("cursor")? {
        let start = entries.iter().position(|(id, _)| *id == cursor);
        entries.drain(
            ..start.ok_or_else(|| {
                error!(StaleCursor, "cursor: the library has changed. List again without it.")
            })?,
        );
    }
    let mut fields = Fields::default();
    fields.list("documents", entries.iter().map(|(_, entry)| entry.clone()), 7000);
    let listed = fields.0.get("documents").and_then(Value::as_array).map_or(0, Vec::len);
    fields
        .set("documentsTotal", (listed < total).then_some(total))
        .set("cursor", entries.get(listed).map(|(id, _)| id));
    Ok(fields)
}

/// The result of `info`.
pub fn describe(document: &Document) -> Fields {
    let layer = |layer: &Layer| {
        let mut fields = Fields::default();
        fields.always("name", &layer.name).set("locked", layer.locked);
        fields.set("blend", (layer.blend != Blend::Normal).then(|| layer.blend.name()));
        if !layer.visible {
            fields.always("visible", false);
        }
        if layer.opacity != 255 {
            fields.always("opacity", layer.percent());
        }
        Value::from(fields)
    };
    let mut fields = Fields::default();
    fields.always("name", &document.name).always("canvas", document.bounds);
    fields.list("layers", document.layers.iter().map(layer), 3400).always("frames", document.frames.len());
    match document.frames.iter().all(|frame| frame.duration == document.frames[0].duration) {
        true => fields.always("durations", document.frames[0].duration),
        false => fields.list("durations", document.frames.iter().map(|frame| frame.duration.into()), 1100),
    };
    let tags = document.tags.iter().map(
        |tag| json!({"name": tag.name, "frame": target::frame_label(&Vec::from_iter(tag.first..=tag.last))}),
    );
    fields.list("tags", tags, 1200).list(
        "palette",
        document.palette.iter().map(|color| color.to_string().into()),
        1000,
    );
    fields
}

fn layer_settings(input: Input, name: Option<&str>) -> Result<LayerSettings> {
    let modes = format!("one of {}", Blend::NAMES.join(", "));
    let spelled = |text: &str| Blend::named(&text.to_ascii_lowercase().replace([' ', '_'], "-"));
    Ok(LayerSettings {
        name: name.map(String::from),
        visible: input.optional_flag("visible")?,
        locked: input.optional_flag("locked")?,
        opacity: input.integer("opacity", 0..=100)?.map(|percent| Layer::opacity_of(percent as u8)),
        blend: input
            .read("blend", |value| value.as_str().and_then(spelled).ok_or_else(|| expected(&modes, value)))?,
    })
}

/// A structural edit, and how the feed tells of it.
fn arrangement(call: &Call, input: Input, op: Op, fields: &mut Fields) -> Result<(Arrangement, String)> {
    let (session, document): (&Session, _) = (call.session, call.document());
    let name = input.text("name")?;
    let layer = document.layer(target::layer(document, input, "layer")?.unwrap_or(session.place.layer))?;
    let frames = target::frames_or_current(session, input)?;
    let (layer_name, frame_count) = (quoted(&layer.name), counted(frames.len(), "frame"));
    let position = |last: usize| input.integer("to", 1..=last as i64).map(|to| to.map(|to| to as usize - 1));
    let duration = input.integer("duration", 1..=u16::MAX.into())?.map(|duration| duration as u16);
    Ok(match op {
        Op::Rename => {
            let name = needed(name, "name", "the new name")?;
            let name = if name == document.name { name.into() } else { new_name(call, Some(name))? };
            fields.always("name", &name);
            (Arrangement::Rename(name.clone()), format!("Renamed the document to {}", quoted(&name)))
        }
        Op::Resize => {
            let region = needed(input.region("region")?, "region", "the new canvas as [x0,y0,x1,y1]")?;
            (
                Arrangement::Resize(region),
                format!("Resized the canvas to {}×{}", region.width(), region.height()),
            )
        }
        Op::AddLayer => {
            let name = name.map_or_else(|| document.unused_layer_name(None), String::from);
            fields.always("layer", &name);
            let summary = format!("Added the layer {}", quoted(&name));
            let to = position(document.layers.len() + 1)?.unwrap_or(document.layers.len());
            let settings = layer_settings(input, Some(&name))?;
            (
                Arrangement::AddLayer { settings, copy_of: input.flag("copy")?.then_some(layer.id), to },
                summary,
            )
        }
        Op::SetLayer => {
            let changes = op.fields()[1..].iter().any(|field| input.has(field));
            ensure!(changes, InvalidInput, "set-layer needs one of: {}.", op.fields()[1..].join(", "));
            (
                Arrangement::SetLayer(layer.id, layer_settings(input, name)?),
                format!("Changed the layer {layer_name}"),
            )
        }
        Op::MoveLayer => {
            let to = needed(position(document.layers.len())?, "to", "a position from 1, the bottom")?;
            (Arrangement::MoveLayer(layer.id, to), format!("Moved the layer {layer_name}"))
        }
        Op::MergeLayer => (Arrangement::MergeLayer(layer.id), format!("Merged the layer {layer_name} down")),
        Op::RemoveLayer => (Arrangement::RemoveLayer(layer.id), format!("Removed the layer {layer_name}")),
        Op::AddFrame => {
            let (copy, count) = (input.flag("copy")?, input.count("count", MAX_FRAMES)?.unwrap_or(1));
            let like = if copy { frames } else { frames[..1].to_vec() };
            let (to, added) =
                (position(document.frames.len() + 1)?.unwrap_or(document.frames.len()), like.len() * count);
            fields.always("frame", target::frame_label(&Vec::from_iter(to..to + added)));
            (
                Arrangement::AddFrames { like, copy, count, to, duration },
                format!("Added {}", counted(added, "frame")),
            )
        }
        Op::SetFrame => {
            let duration = needed(duration, "duration", "milliseconds")?;
            (Arrangement::SetDuration(frames, duration), format!("Set {frame_count} to {duration} ms"))
        }
        Op::MoveFrame => {
            let to = needed(position(document.frames.len())?, "to", "a position from 1")?;
            (Arrangement::MoveFrames(frames, to), format!("Moved {frame_count}"))
        }
        Op::RemoveFrame => (Arrangement::RemoveFrames(frames), format!("Removed {frame_count}")),
        Op::Tag => tag(document, input, needed(name, "name", "the tag's name")?)?,
        _ => {
            let colors = input.read("colors", |value| {
                value
                    .as_array()
                    .ok_or_else(|| expected("a list of colours", value))?
                    .iter()
                    .map(color)
                    .collect()
            })?;
            (
                Arrangement::SetPalette(needed(colors, "colors", "a list of colours")?),
                "Set the palette".into(),
            )
        }
    })
}

fn tag(document: &Document, input: Input, name: &str) -> Result<(Arrangement, String)> {
    let Some(positions) = target::frame_positions(document, input, "frame")? else {
        return Ok((Arrangement::Tag(name.into(), None), format!("Removed the tag {}", quoted(name))));
    };
    let (first, last) = (positions[0], positions[positions.len() - 1]);
    ensure!(
        last - first + 1 == positions.len(),
        InvalidInput,
        "frame: a tag is one unbroken range, such as \"2-5\"."
    );
    Ok((
        Arrangement::Tag(name.into(), Some((first, last))),
        format!("Tagged frames {}–{} {}", first + 1, last + 1, quoted(name)),
    ))
}
