//! The `view` tool. With a screen it moves the person's view, and without one it returns a picture.

use super::{Answer, Call, REGION, ToolEffect, target};
use crate::agent::Definition;
use crate::agent::definition::{Capability, FieldKind, extra, field};
use crate::edit::{Interruption, MAX_WORK};
use crate::error::Result;
use crate::geometry::Rect;
use serde_json::Value;

pub const DEFINITION: Definition = Definition {
    name: "view",
    description: "",
    fields: &[REGION, field("frame", FieldKind::Text, "a range shows side by side")],
    required: &[],
    read_only: false,
    untrusted: true,
    extras: &[
        super::FILE,
        extra(Capability::Screen, "Bring a region (default all art) on screen.", &[]),
        extra(
            Capability::Pictures,
            "Returns an enlarged picture of a region (default all art). grid: lines and coordinates every n pixels. tiled: 3×3. onion: over the frame before. slice, size: stretched. A glob in file gives a contact sheet, and its colours.",
            &[
                field("grid", FieldKind::Integer, ""),
                field("tiled", FieldKind::Flag, ""),
                field("onion", FieldKind::Flag, ""),
                super::LAYER,
                field("background", FieldKind::Text, ""),
                field("slice", FieldKind::Text, ""),
                field("size", FieldKind::Integers, ""),
                field("variant", FieldKind::Text, ""),
            ],
        ),
    ],
};

pub fn run(call: &mut Call, value: &Value) -> Result<Answer> {
    let input = call.input(value, &DEFINITION)?;
    let document = call.document();
    let frames = target::frames_or_current(call.session, input)?;
    let region = input
        .region("region")?
        .or_else(|| Rect::around(frames.iter().filter_map(|frame| document.stack(*frame).bounds())));
    call.session.allow(Interruption::View)?;
    let mut answer = Answer { summary: "Moved the view".into(), area: region, ..Answer::default() };
    let positions = frames.iter().map(|frame| document.frame_index(*frame)).collect::<Result<Vec<_>>>()?;
    answer.fields.set("frame", (document.frames.len() > 1).then(|| target::frame_label(&positions)));
    let seen = region.and_then(|region| region.intersect(document.bounds));
    if let Some(seen) = seen.filter(|seen| frames.len() > 1 && seen.area() * frames.len() as u64 <= MAX_WORK)
    {
        let cels = Vec::from_iter(frames.iter().map(|frame| document.stack(*frame).flatten(seen)));
        // To each from the one before it, and last from the end back to the start.
        let changed = cels
            .iter()
            .zip(cels.iter().cycle().skip(1))
            .map(|(one, next)| one.difference(next).clip(seen).count().into());
        answer.fields.list("changed", changed, 1000);
    }
    Ok(Answer { effect: Some(ToolEffect::View { region, frames }), ..answer })
}
