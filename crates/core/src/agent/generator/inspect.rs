//! The `inspect_pixels` tool, which reads the Generator's canvas a page at a time.

use super::encoding::{Pixel, canvas_rect, cleared_runs, encode, hex, wire_bounds};
use super::{Generator, Turn};
use crate::agent::definition::{FieldKind, field};
use crate::agent::input::{Input, expected, whole};
use crate::agent::{Definition, Fields};
use crate::color::census;
use crate::error::Result;
use crate::geometry::{Mask, Rect};
use crate::{ensure, error};
use serde_json::{Value, json};

const DEFAULT_PAGE: usize = 128;
const MAX_PAGE: usize = 256;
const REGION: FieldKind = FieldKind::Schema(
    r#"{"type":"object","properties":{"xMin":{"type":"integer"},"yMin":{"type":"integer"},
    "xMax":{"type":"integer"},"yMax":{"type":"integer"}},"required":["xMin","yMin","xMax","yMax"]}"#,
);

pub const DEFINITION: Definition = Definition {
    name: "inspect_pixels",
    description: "Start here: gives the revision, the canvas bounds and what is drawn. Needs no session. (0,0) is the \
        middle and y grows UP. A page of pixels is valid generate_pixels input.",
    fields: &[
        field("includePixels", FieldKind::Flag, "add a page of pixels, top row first"),
        field("includePalette", FieldKind::Flag, "add colour counts; not with cursor or sinceRevision"),
        field("region", REGION, ""),
        field(
            "sinceRevision",
            FieldKind::Integer,
            "only the net difference from this revision; not with region",
        ),
        field("limit", FieldKind::Integer, "pixels a page: 128, at most 256"),
        field("cursor", FieldKind::Text, "nextCursor, with the same region or sinceRevision"),
    ],
    required: &[],
    read_only: true,
    untrusted: false,
    extras: &[],
};

fn region(value: &Value, canvas: Rect) -> Result<Rect> {
    let sides = ["xMin", "yMin", "xMax", "yMax"].map(|name| value.get(name).and_then(whole));
    let [Some(x_min), Some(y_min), Some(x_max), Some(y_max)] = sides else {
        return Err(expected("{xMin,yMin,xMax,yMax} in whole numbers", value));
    };
    canvas_rect([x_min, y_min, x_max, y_max], canvas)
}

/// A cursor is `revision.offset.scope`, where the scope stands for the region or the `sinceRevision`.
fn offset(cursor: &str, revision: u64, scope: u64) -> Result<usize> {
    let numbers: Option<Vec<u64>> = cursor.split('.').map(|number| number.parse().ok()).collect();
    let Some(&[made_at, offset, made_for]) = numbers.as_deref() else {
        return Err(error!(InvalidInput, "cursor: pass nextCursor back as it is."));
    };
    ensure!(
        made_at == revision,
        StaleCursor,
        "The canvas has changed since that page. Inspect again without the cursor."
    );
    ensure!(
        made_for == scope,
        InvalidInput,
        "cursor: give the same region or sinceRevision as for the first page."
    );
    Ok(offset.min(u32::MAX.into()) as usize)
}

pub fn run(generator: &mut Generator, turn: &mut Turn, value: &Value) -> Result<Fields> {
    let input = Input::new(value, &DEFINITION, &[])?;
    let canvas = generator.bounds();
    let revision = generator.editor.revision();
    let cel = generator.cel();
    let region = input.read("region", |value| region(value, canvas))?;
    let since = input.revision("sinceRevision")?;
    let cursor = input.text("cursor")?;
    let with_palette = input.flag("includePalette")?;
    let limit = input.count("limit", MAX_PAGE)?.unwrap_or(DEFAULT_PAGE);
    let with_pixels = input.flag("includePixels")? || cursor.is_some() || since.is_some();
    ensure!(
        !with_palette || (cursor.is_none() && since.is_none()),
        InvalidInput,
        "includePalette cannot go with cursor or sinceRevision. Ask for it alone."
    );
    ensure!(
        region.is_none() || since.is_none(),
        InvalidInput,
        "sinceRevision takes no region. Leave one out."
    );
    let scope = xxhash_rust::xxh3::xxh3_64(json!([region, since]).to_string().as_bytes()) % 1_000_000;
    let start = cursor.map_or(Ok(0), |cursor| offset(cursor, revision, scope))?;

    let mut fields = Fields::default();
    let mask = match since {
        Some(since) => difference(generator, since, cursor.is_none().then_some(&mut fields))?,
        None => cel.painted(region.unwrap_or(canvas)),
    };
    if cursor.is_none() && since.is_none() {
        summarise(generator, turn, &mut fields);
        fields.set("regionPixelCount", region.map(|_| mask.count()));
    }
    fields.set("region", region.map(wire_bounds));
    if with_palette {
        let counts = census(&cel.image(region.unwrap_or(canvas)).pixels);
        fields.set(
            "palette",
            counts
                .iter()
                .map(|(color, count)| json!({"color": hex(*color), "count": count}))
                .collect::<Vec<_>>(),
        );
    }
    if with_pixels {
        let page = mask.points().skip(start).take(limit).map(|at| (at, cel.pixel(at)));
        let (cleared, set): (Vec<Pixel>, Vec<Pixel>) = page.partition(|(_, color)| color.is_empty());
        fields.0.extend(encode(&set).0);
        let next = start.saturating_add(limit);
        fields
            .set("clearedRuns", cleared_runs(&cleared))
            .set("nextCursor", (next < mask.count()).then(|| format!("{revision}.{next}.{scope}")));
    }
    Ok(fields)
}

fn summarise(generator: &Generator, turn: &Turn, fields: &mut Fields) {
    let (canvas, cel) = (generator.bounds(), generator.cel());
    let counts = census(&cel.image(canvas).pixels);
    fields.always("canvasSize", canvas.width()).always("bounds", wire_bounds(canvas));
    fields
        .always("pixelCount", counts.iter().map(|(_, count)| count).sum::<usize>())
        .always("colorCount", counts.len());
    fields
        .set("occupiedBounds", cel.bounds().map(wire_bounds))
        .always("undoAvailable", generator.snapshot.is_some());
    fields.set(
        "editSession",
        turn.held().map(|lease| json!({"holder": lease.holder, "expiresAt": lease.expires_at})),
    );
}

/// The pixels that differ from a revision. A first page also gets the totals.
fn difference(generator: &Generator, since: u64, first_page: Option<&mut Fields>) -> Result<Mask> {
    let history = generator.editor.journal();
    let cel = generator.cel();
    history.reaches(since, generator.editor.revision()).map_err(|error| match error.code {
        crate::error::Code::HistoryUnavailable => error!(
            HistoryUnavailable,
            "The journal does not reach revision {since}. Inspect in full with includePixels."
        ),
        _ => error.within("sinceRevision"),
    })?;
    let mask =
        history.cel_at(since, generator.place()).map(|before| before.difference(&cel)).unwrap_or_default();
    if let Some(fields) = first_page {
        let old_bounds = history
            .known_after(since)
            .find_map(|entry| entry.patch.structure.as_ref())
            .map(|(before, _)| before.bounds);
        fields.always("sinceRevision", since).always("changedPixelCount", mask.count());
        fields.set(
            "canvasSize",
            old_bounds.filter(|old| *old != generator.bounds()).map(|_| generator.bounds().width()),
        );
    }
    Ok(mask)
}
