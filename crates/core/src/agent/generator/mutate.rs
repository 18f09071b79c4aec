//! The four tools that change the canvas.

use super::encoding::{canvas_point, decode, each};
use super::lease::ensure_current;
use super::{Generator, MAX_SIZE, Turn, centred};
use crate::agent::definition::{Field, FieldKind, field};
use crate::agent::input::{Input, needed, wholes};
use crate::agent::{Definition, Fields};
use crate::edit::{Actor, Clip, Command, PaintOp, StructureEdit};
use crate::ensure;
use crate::error::Result;
use crate::geometry::Mask;
use serde_json::Value;

const TOKEN: Field = field("sessionToken", FieldKind::Text, "from manage_edit_session");
const REVISION: Field = field("expectedRevision", FieldKind::Integer, "the latest result's revision");
const INTEGER_LISTS: FieldKind =
    FieldKind::Schema(r#"{"type":"array","items":{"type":"array","items":{"type":"integer"}}}"#);
const GROUPS: FieldKind = FieldKind::Schema(
    r#"{"type":"array","items":{"type":"object","properties":{"color":{"type":"string"},
    "coordinates":{"type":"array","items":{"type":"array","items":{"type":"integer"}}}},"required":["color","coordinates"]}}"#,
);
/// An indexed row mixes numbers and a list, which no single `type` can say.
const MIXED_LISTS: FieldKind = FieldKind::Schema(r#"{"type":"array","items":{"type":"array","items":{}}}"#);

const fn mutation(name: &'static str, description: &'static str, fields: &'static [Field]) -> Definition {
    Definition {
        name,
        description,
        fields,
        required: &["sessionToken", "expectedRevision"],
        read_only: false,
        untrusted: false,
        extras: &[],
    }
}

pub const GENERATE: Definition = mutation(
    "generate_pixels",
    "Set up to 4096 pixels; needs a session. (0,0) is the middle and y grows UP. Give groups, or runPalette with any \
    of runs, indexedRows and rectangles (i indexes runPalette; bounds are inclusive). No pixel may be named twice in a \
    call, so paint layers of a picture in separate calls.",
    &[
        TOKEN,
        REVISION,
        field("groups", GROUPS, "[{color:\"#F00\",coordinates:[[x,y]]}]"),
        field("runPalette", FieldKind::Texts, "#RGB or #RRGGBB colours"),
        field("runs", INTEGER_LISTS, "[[y,xStart,xEnd,i]]"),
        field("indexedRows", MIXED_LISTS, "[[y,xStart,[i,i,i]]]"),
        field("rectangles", INTEGER_LISTS, "[[xMin,yMin,xMax,yMax,i]]"),
    ],
);

pub const CLEAR: Definition = mutation(
    "clear_pixels",
    "Clear some pixels, or all; needs a session.",
    &[TOKEN, REVISION, field("coordinates", INTEGER_LISTS, "[[x,y]]"), field("all", FieldKind::Flag, "")],
);

pub const GROW: Definition = Definition {
    required: &["sessionToken", "expectedRevision", "size"],
    ..mutation(
        "increase_canvas_size",
        "Grow the square canvas about its middle; no pixel moves. Needs a session.",
        &[TOKEN, REVISION, field("size", FieldKind::Integer, "odd, larger than now, at most 111")],
    )
};

pub const UNDO: Definition = mutation(
    "undo_last_change",
    "Take back the latest change, the person's or a growth too. One level, no redo. Needs a session.",
    &[TOKEN, REVISION],
);

/// An inspected page is valid input.
#[rustfmt::skip]
const PAGE_FIELDS: &[&str] = &[
    "ok", "tool", "revision", "canvasSize", "bounds", "pixelCount", "colorCount", "occupiedBounds", "undoAvailable", "editSession",
    "palette", "region", "regionPixelCount", "encoding", "nextCursor", "sinceRevision", "changedPixelCount", "clearedRuns",
];

fn admit<'a>(
    generator: &Generator,
    turn: &Turn,
    value: &'a Value,
    definition: &'a Definition,
    ignored: &[&str],
) -> Result<Input<'a>> {
    let input = Input::new(value, definition, ignored)?;
    turn.session(input)?;
    ensure_current(generator, input)?;
    Ok(input)
}

fn result(generator: &Generator, affected: u64) -> Fields {
    let mut fields = Fields::default();
    fields.always("canvasSize", generator.bounds().width()).always("affectedPixels", affected);
    fields.always("undoAvailable", generator.snapshot.is_some());
    fields
}

fn change(generator: &mut Generator, command: Command) -> Result<Fields> {
    generator.change(command, Actor::Agent).map(|affected| result(generator, affected))
}

pub fn generate(generator: &mut Generator, turn: &mut Turn, value: &Value) -> Result<Fields> {
    let input = admit(generator, turn, value, &GENERATE, PAGE_FIELDS)?;
    let mut fields =
        change(generator, generator.marks(vec![Clip::from(&decode(input, generator.bounds())?).stamp()]))?;
    fields.set(
        "warnings",
        input.has("clearedRuns").then_some(["clearedRuns were not applied; use clear_pixels."]),
    );
    Ok(fields)
}

pub fn clear(generator: &mut Generator, turn: &mut Turn, value: &Value) -> Result<Fields> {
    let input = admit(generator, turn, value, &CLEAR, &[])?;
    let all = input.flag("all")?;
    ensure!(all != input.has("coordinates"), InvalidInput, "Give either coordinates or all:true.");
    let mut points = Vec::new();
    each(input.get("coordinates"), "coordinates", |pair| {
        ensure!(
            points.len() < (MAX_SIZE * MAX_SIZE) as usize,
            LimitExceeded,
            "more pixels than any canvas has. Use all:true."
        );
        let [x, y] = wholes(pair, "[x,y]")?;
        canvas_point(x, y, generator.bounds()).map(|at| points.push(at))
    })?;
    change(
        generator,
        generator.marks(vec![if all { PaintOp::Clear } else { PaintOp::erase(Mask::of_points(points)) }]),
    )
}

pub fn grow(generator: &mut Generator, turn: &mut Turn, value: &Value) -> Result<Fields> {
    let input = admit(generator, turn, value, &GROW, &[])?;
    let size = needed(input.integer("size", 1..=MAX_SIZE.into())?, "size", "an odd number")? as i32;
    let now = generator.bounds().width();
    ensure!(
        size % 2 == 1 && size > now,
        InvalidInput,
        "size: give an odd number above the present {now}, at most {MAX_SIZE}."
    );
    change(generator, Command::Arrange(StructureEdit::Resize(centred(size))))
}

pub fn undo(generator: &mut Generator, turn: &mut Turn, value: &Value) -> Result<Fields> {
    admit(generator, turn, value, &UNDO, &[])?;
    generator.undo(Actor::Agent).map(|affected| result(generator, affected))
}
