//! How a call reads to the person.

use crate::error::{Code, Error};
use serde_json::Value;

/// Whether a call only looks.
pub fn is_reading(tool: &str, input: &Value) -> bool {
    tool == "read_canvas" || matches!(input["op"].as_str(), Some("info" | "list")) || input["dryRun"] == true
}

/// What the agent could not do, and why.
pub fn refusal_in_words(tool: &str, input: &Value, error: &Error) -> (String, String) {
    let op = input["op"].as_str().unwrap_or_default();
    let attempt = match (tool, op) {
        ("draw_pixel_art", _) => "draw",
        ("read_canvas", _) | ("document", "info" | "list") => "look",
        ("selection", "set" | "dismiss") => "change the selection",
        ("selection", _) => "move or copy pixels",
        ("edit", "clear-canvas") => "clear the frame",
        ("edit", _) => "take a step back or forward",
        ("view", _) => "move the view",
        ("export_pixel_art", _) => "export",
        ("import_image", _) => "import a file",
        (_, "new" | "open") => "open another document",
        _ if op.ends_with("-layer") => "change the layers",
        _ if op.ends_with("-frame") => "change the frames",
        _ => "change the document",
    };
    let usual_cause = match error.code {
        Code::LimitExceeded => "It asked for too much at once.",
        Code::NotFound => "What it asked for is not there.",
        Code::Locked => "The layers are locked.",
        Code::Conflict | Code::StaleCursor => "The document had changed since it last looked.",
        Code::HistoryUnavailable => "History does not reach back that far.",
        Code::UnsupportedFile => "The file could not be read or written.",
        Code::Aborted => "It cancelled the request.",
        _ => "It made a mistake in its request.",
    };
    (format!("Could not {attempt}"), error.for_person.clone().unwrap_or_else(|| usual_cause.into()))
}
