//! How a call reads to the person.

use super::{document, edit, selection};
use crate::agent::Fields;
use crate::agent::definition::Op;
use crate::error::{Code, Error, plain};
use crate::geometry::Rect;
use serde_json::Value;

/// Whether a call only looks.
pub fn is_reading(tool: &str, input: &Value) -> bool {
    tool == "read_canvas"
        || Op::named_in(input).is_some_and(document::Op::is_reading)
        || input["dryRun"] == true
}

/// What the agent could not do, and why.
pub fn refusal_in_words(tool: &str, input: &Value, error: &Error) -> (String, String) {
    let attempt = match (tool, document::Op::named_in(input)) {
        ("draw_pixel_art", _) => "draw",
        ("read_canvas", _) | (_, Some(document::Op::Info | document::Op::List)) => "look",
        ("selection", _)
            if matches!(Op::named_in(input), Some(selection::Op::Set | selection::Op::Dismiss)) =>
        {
            "change the selection"
        }
        ("selection", _) => "move or copy pixels",
        ("edit", _) if Op::named_in(input) == Some(edit::Op::ClearCanvas) => "clear the frame",
        ("edit", _) => "take a step back or forward",
        ("view", _) => "move the view",
        ("export_pixel_art", _) => "export",
        ("import_image", _) => "import a file",
        (_, Some(document::Op::New | document::Op::Open)) => "open another document",
        (_, Some(op)) if op.is_on_layers() => "change the layers",
        (_, Some(op)) if op.is_on_frames() => "change the frames",
        _ => "change the document",
    };
    let usual_cause = match error.code {
        Code::LimitExceeded => "It asked for too much at once.",
        Code::NotFound => "What it asked for is not there.",
        Code::Locked => "The layers are locked.",
        Code::Conflict | Code::StaleCursor => "The document had changed since it last looked.",
        Code::Blocked => "A later step is in the way.",
        Code::HistoryUnavailable => "History does not reach back that far.",
        Code::UnsupportedFile => "The file could not be read or written.",
        Code::Aborted => "It cancelled the request.",
        _ => "It made a mistake in its request.",
    };
    (format!("Could not {attempt}"), error.for_person.clone().unwrap_or_else(|| usual_cause.into()))
}

/// Where a call with this result worked.
pub fn place_in_words(area: Rect, fields: &Fields) -> String {
    let area = Some(format!("{}×{} at {}, {}", area.width(), area.height(), area.left, area.top));
    let layer = fields
        .0
        .get("layer")
        .and_then(Value::as_str)
        .map(|name| if name == "*" { "several layers".into() } else { plain(name) });
    let frame = fields.0.get("frame").map(|frame| {
        frame
            .as_str()
            .map_or(format!("frame {frame}"), |frames| format!("frames\u{a0}{}", frames.replace('-', "–")))
    });
    [area, layer, frame].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
