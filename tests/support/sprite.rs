//! A sprite that a test edits with an agent's calls, as someone on a branch would.

use pixel_duet_core::agent::studio::Agent;
use pixel_duet_core::document::Document;
use pixel_duet_core::document::exchange::Export;
use pixel_duet_core::edit::Session;
use pixel_duet_core::format;
use serde_json::Value;

pub fn open(bytes: &[u8]) -> Document {
    format::import(bytes, &Default::default(), &|_| ()).unwrap().document
}

pub fn save(document: &Document) -> Vec<u8> {
    format::export(document, &Export::whole(document), false, &|_| ()).unwrap().bytes
}

/// A call with an `op` is for `document`, and any other for `draw_pixel_art`. `{"tool": …}` names another.
pub fn try_call(session: &mut Session, call: &Value) -> Result<(), String> {
    let mut call = call.clone();
    let named = call.as_object_mut().unwrap().remove("tool");
    let tool = named.as_ref().and_then(Value::as_str).unwrap_or(if call["op"].is_null() {
        "draw_pixel_art"
    } else {
        "document"
    });
    Agent::default().call(session, &[], tool, &call).map(drop).map_err(|error| format!("{call}: {error:?}"))
}

/// The file after a list of calls.
#[track_caller]
pub fn edited(bytes: &[u8], calls: &Value) -> Vec<u8> {
    let mut session = Session::alone(open(bytes));
    for call in calls.as_array().unwrap() {
        try_call(&mut session, call).unwrap();
    }
    save(session.document())
}
