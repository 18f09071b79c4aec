//! The `draw_pixel_art` tool. It turns rows of colour keys and a line of ops into one paint command.

use super::ops::{self, DrawOp};
use super::stamps::{self, PlacedRows};
use super::{Answer, Call, EXPECTED_REVISION, add_clipping, pixel_count, request, rows, target};
use crate::agent::definition::{Capability, FieldKind, common, extra, field, unlisted};
use crate::agent::input::{Input, coordinate, expected};
use crate::agent::{Definition, Fields};
use crate::document::{Grid, MAX_SIDE, Place};
use crate::edit::Session;
use crate::edit::{Command, Mirror, Paint, PaintOp, Pass, PatchStats, SampleSource, Stencil};
use crate::ensure;
use crate::error::Result;
use crate::geometry::{COORDINATE_LIMIT, Mask, Point, Rect, point};
use serde_json::Value;
use std::collections::BTreeSet;
use std::rc::Rc;

pub const DEFINITION: Definition = Definition {
    name: "draw_pixel_art",
    description: "Draw rows, then ops, as one undo step. y grows down; regions are inclusive [x0,y0,x1,y1]. \
        Ops split by ; (C,A,B: palette key, #hex or - for empty): c C (sets pen); px x y..; line x0 y0 x1 y1; \
        rect|ellipse x0 y0 x1 y1 [f=filled]; path x y..; poly x y.. [f]; curve x0 y0 cx cy x1 y1; bucket x y; \
        recolor A B [A B..]; outline [region] (paints just outside its art); text x y \"HI\" [scale] [center] (6x7 cells); \
        fill x0 y0 x1 y1 checker|dither|gradient A B; only C|painted|all (masks later ops)",
    fields: &[
        field("origin", FieldKind::Integers, "[x,y] top-left of rows"),
        field("palette", FieldKind::Object, "{\"k\":\"#222\"}; keys persist per document"),
        field("tiles", FieldKind::Object, "{\"g\":1} or a terrain's name: rows and ops paint cells"),
        field("at", FieldKind::Objects, "stamp at each {frame,layer,origin,flip,rows}"),
        field("rows", FieldKind::Texts, "a key per pixel; . keeps, - erases"),
        field("format", FieldKind::Choice(&["chars", "rle"]), "rle: 12k3r.w; row =N repeats the last"),
        field("replace", FieldKind::Flag, "makes . erase"),
        field("ops", FieldKind::Text, "read_canvas help adds shade, shadow, bevel, font"),
        field("sample", FieldKind::Text, "layer that bucket, outline, only see; * is all"),
        field("mirror", FieldKind::Choice(&["left-right", "top-bottom", "both"]), "send one half"),
        field("axis", FieldKind::Numbers, "mirror [x,y], like 7.5; default canvas centre"),
        field("within", FieldKind::Integers, "clip region"),
        field("wrap", FieldKind::Flag, ""),
        field("layer", FieldKind::Text, "name, or * (all unlocked); default current"),
        field("frame", FieldKind::Text, "1, 2,4-6, tag or all, in any tool"),
        unlisted("cell", FieldKind::Integers),
        field("dryRun", FieldKind::Flag, ""),
        field(EXPECTED_REVISION.name, FieldKind::Integer, "fail if others drew since"),
    ],
    required: &[],
    read_only: false,
    untrusted: true,
    extras: &[
        extra(Capability::Folder, "", &[common("file", FieldKind::Text, "path or glob in the open folder")]),
        extra(
            Capability::Files,
            "",
            &[common(
                "file",
                FieldKind::Text,
                "path, or a glob like art/**/*.ase*: one step in each. edit undo takes that glob",
            )],
        ),
        super::LOOK,
    ],
};

/// A read's result is valid input. Outside one, `frames` or `color` is more likely a mistake.
#[rustfmt::skip]
const READ_FIELDS: &[&str] = &[
    "size", "exact", "ok", "revision", "canvas", "painted", "art", "selection", "history", "color", "layers",
    "layersTotal", "frames", "cursor", "changes", "changesTotal", "meanwhile", "scale", "folded", "tileset",
];

pub fn run(call: &mut Call, value: &Value) -> Result<Answer> {
    let from_read = value.get("exact").or(value.get("ok")).is_some();
    let input = Input::extended(
        value,
        &DEFINITION,
        call.agent.capabilities,
        if from_read { READ_FIELDS } else { &READ_FIELDS[..1] },
    )?;
    ensure!(
        input.optional_flag("exact")? != Some(false),
        InvalidInput,
        "exact: this is an overview, not the real pixels. Read with exact:true and draw that."
    );
    ensure!(
        input.has("rows") || input.has("ops") || input.has("at"),
        InvalidInput,
        "Give rows with a palette, or ops such as \"c #f00;rect 0 0 7 7 f\"."
    );
    let run_length = input.choice("format")? == Some("rle");
    let in_cells = input.has("tiles");
    ensure!(
        !(in_cells && input.has("palette")),
        InvalidInput,
        "palette and tiles cannot go together: rows are pixels or cells."
    );
    let keys = if in_cells { "tiles" } else { "palette" };
    let given = input.read(keys, |value| rows::palette(value, run_length, in_cells))?.unwrap_or_default();
    let palette = call.agent.keys.of(in_cells).with(&given);
    let mut warnings = Vec::new();
    let body = body(input, input, &palette, run_length, &mut warnings)?;
    let ops = ops::parse(&input.lines("ops")?.unwrap_or_default(), &palette)?;
    let (op_marks, labels): (Vec<_>, Vec<_>) =
        ops.into_iter().map(|DrawOp { mark, label }| (mark, label)).unzip();
    let at = input.items("at", "{frame,layer,origin,flip}", stamps::MAX_STAMPS)?;
    let dry_run = input.flag("dryRun")?;

    call.ensure_may_change()?;
    let mut passes = Vec::new();
    let stencil = stencil(call.session, input)?;
    let (places, mut marks): (BTreeSet<_>, _) = match (at, &body) {
        (None, body) => (
            target::places(call.session, input)?.into_iter().collect(),
            body.iter().flat_map(PlacedRows::marks).collect(),
        ),
        (Some(at), shared) => {
            let mut own_rows = |own: Input, number: usize| {
                let mut noted = Vec::new();
                let rows = self::body(own, input, &palette, run_length, &mut noted);
                warnings.extend(noted.into_iter().map(|warning| format!("at {number}: {warning}")));
                rows
            };
            passes = stamps::passes(call.session, input, at, shared.as_ref(), &mut own_rows, stencil.mirror)?;
            // The report counts marks by position in every pass, so the ops must come after the stamps' one.
            (passes.iter().map(|pass| pass.place).collect(), vec![PaintOp::erase(Mask::default())])
        }
    };
    let first_op = marks.len();
    marks.extend(op_marks);
    let marks: Rc<[PaintOp]> = marks.into();
    passes.extend(places.iter().map(|place| Pass::sharing(*place, &marks)));
    let request = request(input, Command::Paint(Paint { passes, stencil }), "drawing")?;
    let outcome = if dry_run { call.session.rehearse(request)? } else { call.session.apply(request)? };
    if !dry_run {
        call.agent.keys.of(in_cells).remember(&given);
    }

    let marks = Vec::from_iter(labels.iter().zip(&outcome.report.wrote[first_op..]));
    let idle =
        marks.chunk_by(|one, other| one.0 == other.0).filter(|op| op.iter().all(|(_, wrote)| !**wrote));
    warnings.extend(idle.map(|op| format!("{} wrote nothing.", op[0].0)));
    let tally = outcome.patch.tally();
    let mut fields = Fields::default();
    fields.always("painted", tally.painted).set("erased", tally.erased).set("bounds", outcome.patch.area());
    add_clipping(&mut fields, outcome.report.clipped, call.document().bounds);
    target::name_places(&mut fields, call.document(), places);
    call.warnings.extend(warnings);
    let summary = if dry_run { "Tried a drawing without keeping it".into() } else { summary(tally) };
    Ok(Answer { fields, summary, area: outcome.patch.area(), effect: None })
}

fn summary(tally: PatchStats) -> String {
    match (tally.painted, tally.erased) {
        (0, 0) => "Drew, and changed nothing".into(),
        (painted, 0) => format!("Painted {}", pixel_count(painted)),
        (0, erased) => format!("Erased {}", pixel_count(erased)),
        (painted, erased) => format!("Painted {} and erased {erased}", pixel_count(painted)),
    }
}

/// The rows of `own`, which is the call itself or an entry of its `at`.
fn body(
    own: Input,
    input: Input,
    palette: &rows::KeyColors,
    run_length: bool,
    warnings: &mut Vec<String>,
) -> Result<Option<PlacedRows>> {
    let origin = input.point("origin")?.unwrap_or_default();
    let size = input.size("size", 0..=2 * COORDINATE_LIMIT + 1)?;
    let replace = input.flag("replace")?;
    let Some(lines) = own.lines("rows")? else {
        if input.has("at") {
            return Ok(None);
        }
        ensure!(
            !replace,
            InvalidInput,
            "replace: it empties the rectangle of rows, and there are none. To erase, use the ops \"c -;rect x0 y0 x1 y1 f\"."
        );
        if origin != Point::default() {
            warnings.push("origin moves only rows; ops use canvas coordinates.".into());
        }
        return Ok(None);
    };
    let rows = rows::decode(&lines, palette, run_length, origin).map_err(|error| error.within("rows"))?;
    let (uneven, usual) = &rows.uneven;
    // A call has many entries, and rows with no usual length had their ends left off on purpose.
    let is_ragged_entry = input.has("at") && !input.has("rows") && uneven.len() > (lines.len() / 4).max(1);
    if !uneven.is_empty() && !is_ragged_entry {
        let numbers: Vec<String> = uneven.iter().take(20).map(usize::to_string).collect();
        warnings.push(format!(
            "Most rows are {usual} long, but not row {} ({} in all).",
            numbers.join(", "),
            uneven.len()
        ));
    }
    let rectangle = match size {
        Some([width, height]) => (width > 0 && height > 0).then(|| Rect::sized(origin, width, height)),
        None => rows.bounds,
    };
    let emptied = rectangle.filter(|_| replace).map(Mask::from).unwrap_or_default().subtract(&rows.mask);
    Ok(Some(PlacedRows { origin, rows, emptied }))
}

fn stencil(session: &Session, input: Input) -> Result<Stencil> {
    let document = session.document();
    let in_cells = input.has("tiles");
    let place = || Some(Place { layer: *target::layers(session, input).ok()?.first()?, ..session.place });
    let map = in_cells.then(|| document.tilemap(place()?)).flatten();
    let canvas = map.map_or(document.bounds, |map| map.grid.cells_of(document.bounds));
    let axis = input.read("axis", |value| {
        let doubled =
            |half: &Value| half.as_f64().map(|half| half * 2.0).filter(|doubled| doubled.fract() == 0.0);
        let pair: Option<Vec<f64>> = value.as_array().and_then(|pair| pair.iter().map(doubled).collect());
        let Some(&[x, y]) = pair.as_deref() else {
            return Err(expected("[x,y] in whole numbers or halves", value));
        };
        coordinate((x.abs().max(y.abs()) / 2.0).ceil() as i64)?;
        Ok(point(x as i32, y as i32))
    })?;
    let mirror = input.choice("mirror")?;
    let sample = match input.text("sample")? {
        None => SampleSource::Own,
        Some("*") => SampleSource::Visible,
        Some(name) => {
            SampleSource::Layer(target::layer_named(document, name).map_err(|error| error.within("sample"))?)
        }
    };
    let mirror = Mirror {
        left_right: matches!(mirror, Some("left-right" | "both")),
        top_bottom: matches!(mirror, Some("top-bottom" | "both")),
        doubled_axis: axis.unwrap_or(Mirror::centre_of(canvas)),
    };
    Ok(Stencil {
        mirror,
        sample,
        within: input.region("within")?,
        wrap: input.flag("wrap")?,
        selection: None,
        in_cells,
        tiles_apart: input
            .size("cell", 1..=MAX_SIDE)?
            .map(|[width, height]| Grid(Rect::sized(document.corner(), width, height))),
    })
}
