//! The `document` tool: layers, frames, tags, the palette, versions, and moving between documents.
//!
//! To add an op, add a row to the table of ops below with the fields that it takes, and handle it in `arranging` or
//! `craft` if it edits the structure.

mod arranging;
mod craft;
mod info;
pub mod notes;

pub use info::{add_color_counts, describe, describe_opened, tag_ranges};

use super::{Answer, Call, EXPECTED_REVISION, FRAME, LAYER, REGION, ToolEffect, request, target};
use crate::agent::definition::{Capability, Extra, FieldKind, extra, field, ops, unlisted};
use crate::agent::input::{Input, needed};
use crate::agent::{Definition, Fields};
use crate::document::{ColorMode, Direction, Document, MAX_SIDE, Side, check_name, unused_name};
use crate::edit::{Actor, Command, DocumentEpoch, Interruption, Request};
use crate::error::{Result, quoted};
use crate::geometry::{Rect, point};
use crate::{ensure, error};
use serde_json::{Value, json};

ops!(Op {
    Info "info" ["layer", "cursor", "counts"],
    List "list" ["name", "cursor"],
    New "new" ["name", "size", "path"],
    Open "open" ["name", "path", "link"],
    Rename "rename" ["name"],
    Resize "resize" ["region"],
    Scale "scale" ["size", "factor"],
    Trim "trim" [],
    AddLayer "add-layer" ["name", "copy", "layer", "to", "visible", "locked", "opacity", "blend", "kind", "parent", "cell", "region", "continuous", "color", "clip", "tileset"],
    SetLayer "set-layer" ["layer", "name", "visible", "locked", "opacity", "blend", "parent", "folded", "continuous", "color", "clip", "text"],
    MoveLayer "move-layer" ["layer", "to", "parent"],
    MergeLayer "merge-layer" ["layer"],
    RemoveLayer "remove-layer" ["layer"],
    AddFrame "add-frame" ["count", "to", "copy", "frame", "duration"],
    SetFrame "set-frame" ["frame", "duration"],
    MoveFrame "move-frame" ["frame", "to"],
    RemoveFrame "remove-frame" ["frame"],
    Link "link" ["layer", "frame"],
    Unlink "unlink" ["layer", "frame"],
    SetCel "set-cel" ["layer", "frame", "opacity", "z", "text"],
    Tag "tag" ["name", "frame", "direction", "repeat", "color", "text"],
    Slice "slice" ["name", "region", "center", "pivot", "frame", "text"],
    SetPalette "set-palette" ["colors", "fromArt"],
    SetMode "set-mode" ["mode"],
    SetGrid "set-grid" ["cell", "size", "region", "isometric"],
    RemoveTile "remove-tile" ["layer", "tile"],
    SetTile "set-tile" ["layer", "tile", "name", "kind", "pattern", "weight", "text"],
    Terrain "terrain" ["name", "region", "layer", "kind", "tileset"],
    Variant "variant" ["name", "colors"],
    InBetweens "in-betweens" ["layer", "frame", "easing", "angle", "pivot"],
    Check "check" ["cursor"],
    Batch "batch" ["steps"],
    Duplicate "duplicate" ["name", "path"],
    Versions "versions" ["cursor"],
    SaveVersion "save-version" ["name"],
    RestoreVersion "restore-version" ["name"],
    Diff "diff" ["name", "commit", "cursor"],
    Notes "notes" ["cursor"],
    Note "note" ["text", "region", "frame", "id", "done", "keep"],
    Play "play" [],
    Stop "stop" [],
});

impl Op {
    pub(super) fn needs_library(self) -> bool {
        matches!(self, Self::List | Self::New | Self::Open | Self::Rename | Self::Duplicate | Self::Batch)
    }

    pub(super) fn needs_history(self) -> bool {
        !matches!(self, Self::Info | Self::List | Self::New | Self::Open)
    }
    pub(super) fn is_reading(self) -> bool {
        matches!(self, Self::Info | Self::List | Self::Versions | Self::Diff | Self::Notes | Self::Check)
    }

    pub(super) fn is_on_layers(self) -> bool {
        matches!(
            self,
            Self::AddLayer
                | Self::Terrain
                | Self::SetLayer
                | Self::MoveLayer
                | Self::MergeLayer
                | Self::RemoveLayer
        )
    }

    pub(super) fn is_on_frames(self) -> bool {
        matches!(self, Self::AddFrame | Self::SetFrame | Self::MoveFrame | Self::RemoveFrame)
    }
}

pub const DEFINITION: Definition = Definition {
    name: "document",
    description: "new: name, size [w,h]; has \"Layer 1\". add-layer: name; goes on top, and draws must name it. add-frame: count; \
        copy:true copies frame. duration: ms. to: from 1. slice: name, region, center (a region), pivot. variant: name, colors [from,to,..]. \
        in-betweens: frame range, from its end poses. batch: steps of these edits. Tilemaps, terrain: read_canvas topic tiles.",
    fields: &[
        Op::FIELD,
        field("name", FieldKind::Text, ""),
        field("size", FieldKind::Integers, ""),
        REGION,
        LAYER,
        FRAME,
        field("to", FieldKind::Integer, ""),
        field("count", FieldKind::Integer, ""),
        field("copy", FieldKind::Flag, ""),
        field("visible", FieldKind::Flag, ""),
        unlisted("locked", FieldKind::Flag),
        field("opacity", FieldKind::Integer, ""),
        unlisted("blend", FieldKind::Text),
        field("duration", FieldKind::Integer, ""),
        field("colors", FieldKind::Texts, ""),
        unlisted("fromArt", FieldKind::Flag),
        field("kind", FieldKind::Text, ""),
        field("parent", FieldKind::Text, ""),
        unlisted("cell", FieldKind::Integers),
        field("direction", FieldKind::Choice(&Direction::NAMES), ""),
        unlisted("repeat", FieldKind::Integer),
        field("center", FieldKind::Integers, ""),
        field("pivot", FieldKind::Integers, ""),
        field("mode", FieldKind::Choice(&ColorMode::NAMES), ""),
        field("steps", FieldKind::Objects, ""),
        unlisted("clip", FieldKind::Flag),
        unlisted("factor", FieldKind::Integer),
        unlisted("isometric", FieldKind::Flag),
        unlisted("folded", FieldKind::Flag),
        unlisted("continuous", FieldKind::Flag),
        unlisted("color", FieldKind::Text),
        unlisted("z", FieldKind::Integer),
        unlisted("text", FieldKind::Text),
        unlisted("id", FieldKind::Integer),
        unlisted("done", FieldKind::Flag),
        unlisted("keep", FieldKind::Choice(&Side::NAMES)),
        unlisted("commit", FieldKind::Text),
        unlisted("tile", FieldKind::Integer),
        unlisted("tileset", FieldKind::Text),
        unlisted("pattern", FieldKind::Texts),
        unlisted("weight", FieldKind::Integer),
        unlisted("easing", FieldKind::Text),
        unlisted("angle", FieldKind::Integer),
        unlisted("counts", FieldKind::Flag),
        field("cursor", FieldKind::Text, ""),
        EXPECTED_REVISION,
    ],
    required: &["op"],
    read_only: false,
    untrusted: true,
    extras: &[
        super::FILE,
        extra(
            Capability::Files,
            "Give every call file (.aseprite or .png): each step is saved there. new makes file. duplicate: to path. \
            list: file is a glob.",
            &[field("path", FieldKind::Text, "")],
        ),
        Extra {
            needs: Capability::Links,
            description: "link with no other field: returns a link at which a person joins; open takes one. \
                wait: until someone else edits or pins a note in file, or a glob.",
            fields: &[field("link", FieldKind::Text, ""), field("seconds", FieldKind::Integer, "")],
            ops: &["wait"],
        },
    ],
};

pub fn run(call: &mut Call, value: &Value) -> Result<Answer> {
    let input = call.input(value, &DEFINITION)?;
    let op: Op = input.op()?;
    let mut answer = Answer::default();
    if !op.is_reading() && !matches!(op, Op::Play | Op::Stop) {
        call.ensure_may_change()?;
    }
    match op {
        Op::Info => {
            call.has_looked();
            (answer.fields, answer.summary) =
                (info::run(call.document(), input)?, "Looked at the document".into())
        }
        Op::List => (answer.fields, answer.summary) = (list(call, input)?, "Listed the documents".into()),
        Op::Notes => answer = notes::list(call.document(), input.text("cursor")?)?,
        Op::Check => {
            answer.effect = Some(ToolEffect::Check(input.text("cursor")?.map(String::from)));
            answer.summary = "Checked the art".into();
        }
        Op::Note => answer = notes::change(call, input)?,
        Op::Play => {
            (answer.effect, answer.summary) = (Some(ToolEffect::Play(true)), "Started the preview".into())
        }
        Op::Stop => {
            (answer.effect, answer.summary) = (Some(ToolEffect::Play(false)), "Stopped the preview".into())
        }
        Op::New => {
            let size = input.size("size", 1..=MAX_SIDE)?;
            let name = new_name(call, input.text("name")?)?;
            call.session.allow(Interruption::Leaving)?;
            answer.summary = format!("Made the document {}", quoted(&name));
            answer.effect = Some(ToolEffect::Create(match size {
                Some([width, height]) => Document::new(&name, Rect::sized(point(0, 0), width, height)),
                None => Document::open_canvas(&name),
            }));
        }
        Op::Open => answer = open(call, needed(input.text("name")?, "name", "a name from document list")?)?,
        Op::Duplicate => answer = open_copy(call, call.document().clone(), input.text("name")?)?,
        Op::Versions => {
            answer.effect =
                Some(ToolEffect::Versions(VersionCall::List(input.text("cursor")?.map(String::from))));
            answer.summary = "Listed the versions".into();
        }
        Op::Diff => {
            let text = |field: &str| input.text(field).map(|text| text.map(String::from));
            let call = DiffCall { version: text("name")?, commit: text("commit")?, cursor: text("cursor")? };
            ensure!(
                call.version.is_none() || call.commit.is_none(),
                InvalidInput,
                "commit: give it or a version's name, and not both."
            );
            (answer.effect, answer.summary) =
                (Some(ToolEffect::Diff(call)), "Looked at what has changed".into());
        }
        Op::SaveVersion | Op::RestoreVersion => {
            let name = needed(input.text("name")?, "name", "the version's name")?.to_owned();
            check_name(&name).map_err(|error| error.within("name"))?;
            answer.summary = format!("Saved the version {}", quoted(&name));
            answer.effect = Some(ToolEffect::Versions(match op {
                Op::SaveVersion => VersionCall::Save(name, call.document().clone()),
                _ => VersionCall::Restore {
                    name,
                    epoch: call.session.epoch,
                    expected_revision: input.revision("expectedRevision")?,
                },
            }));
        }
        _ => answer = arranging::run(call, input, op)?,
    }
    Ok(answer)
}

/// Without a name, it gets a free one that is like its own.
pub(super) fn open_copy(call: &mut Call, mut copy: Document, name: Option<&str>) -> Result<Answer> {
    copy.rename(&name.map_or_else(
        || Ok(unused_name(&copy.name, |name| is_taken(call, name))),
        |name| new_name(call, Some(name)),
    )?);
    call.session.allow(Interruption::Leaving)?;
    call.agent.keys.hand_on_to(&copy.name);
    let summary = format!("Made the copy {}", quoted(&copy.name));
    Ok(Answer { summary, effect: Some(ToolEffect::Create(copy)), ..Answer::default() })
}

/// With no version and no commit, it is against the last commit, or if there is none the latest version.
pub struct DiffCall {
    pub version: Option<String>,
    pub commit: Option<String>,
    pub cursor: Option<String>,
}

/// What a call wants of the open document's versions, which are in storage.
pub enum VersionCall {
    /// From a cursor on.
    List(Option<String>),
    Save(String, Document),
    /// The latest that has this name.
    Restore {
        name: String,
        epoch: DocumentEpoch,
        expected_revision: Option<u64>,
    },
}

pub fn restore(call: &mut Call, asked: &VersionCall, mut version: Document) -> Result<Answer> {
    let VersionCall::Restore { name, epoch, expected_revision } = asked else {
        return Ok(Answer::default());
    };
    call.session.ensure_still_open(*epoch)?;
    version.rename(&call.document().name);
    let request = Request::new(Command::Restore(version), Actor::Agent, "restored version");
    let outcome = call.session.apply(Request { expected_revision: *expected_revision, ..request })?;
    let summary = format!("Restored the version {}", quoted(name));
    Ok(Answer { fields: describe(call.document()), summary, area: outcome.patch.area(), effect: None })
}

fn is_taken(call: &Call, name: &str) -> bool {
    call.document().name == name || call.library.iter().any(|saved| saved.name == name)
}

/// The id of a document other than the open one.
pub(super) fn saved_named(call: &Call, name: &str) -> Result<String> {
    let saved = call.library.iter().find(|saved| saved.name == name).map(|saved| saved.id.clone());
    saved.ok_or_else(|| {
        error!(NotFound, "there is no document {}. document list has the names.", quoted(name))
    })
}

/// Documents are opened by name, so a new one needs a name of its own.
pub(super) fn new_name(call: &Call, wanted: Option<&str>) -> Result<String> {
    let taken = |name: &str| is_taken(call, name);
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
        return Ok(Answer { fields: describe_opened(call.document()), summary, ..Answer::default() });
    }
    let id = saved_named(call, name).map_err(|error| error.within("name"))?;
    call.session.allow(Interruption::Leaving)?;
    Ok(Answer { summary, effect: Some(ToolEffect::Open(id)), ..Answer::default() })
}

/// The open document, then the others, latest first. A cursor is the id of the next.
fn list(call: &Call, input: Input) -> Result<Fields> {
    let document = call.document();
    let wanted = input.text("name")?.unwrap_or_default().to_lowercase();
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
