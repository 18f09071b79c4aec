//! `document list` where there are files.

use super::RunningCall;
use crate::agent::Fields;
use crate::agent::input::Input;
use crate::agent::studio::{self, MAX_RESULT};
use crate::document::Document;
use crate::error;
use crate::error::Result;
use crate::project::is_sprite;
use crate::workspace::files::find_art;
use crate::workspace::{Files, Workspace};
use serde_json::Value;

const FILES_ROOM: usize = 3500;
const DETAILS_ROOM: usize = 7000;
/// Starts the cursor of a page of `files`. The path of the page's first follows.
const FILE_CURSOR: &str = "file:";

/// The position of the path that the call's cursor leads to.
fn start_of(paths: &[String], given: Input) -> Result<usize> {
    let Some(cursor) = given.text("cursor")? else { return Ok(0) };
    let start = paths.iter().position(|path| Some(path.as_str()) == cursor.strip_prefix(FILE_CURSOR));
    start.ok_or_else(|| error!(StaleCursor, "cursor: the files have changed. List again without it."))
}

fn cursor_at(paths: &[String], position: usize) -> Option<String> {
    paths.get(position).map(|next| format!("{FILE_CURSOR}{next}"))
}

/// A file's entry in a list.
pub fn details(path: &str, document: &Result<Document>) -> Fields {
    let mut fields = Fields::default();
    fields.always("file", path);
    match document {
        Ok(document) => fields
            .always("size", [document.bounds.width(), document.bounds.height()])
            .always("frames", document.frames.len())
            .list("tags", studio::tag_ranges(document), 400),
        Err(error) => fields.always("error", &error.message),
    };
    fields
}

impl Workspace {
    /// The documents, and once they have all been listed, the files. One cursor goes through both.
    pub(super) async fn list(
        &self,
        files: &dyn Files,
        running: &RunningCall<'_>,
        mut input: Value,
    ) -> Result<Fields> {
        let is_among_files =
            running.given.text("cursor")?.is_some_and(|cursor| cursor.starts_with(FILE_CURSOR));
        if is_among_files {
            input["cursor"] = Value::Null;
        }
        let documents = self.run(running, &input).await?.fields;
        let mut fields = if is_among_files { Fields::default() } else { documents };
        fields
            .always("root", files.root().to_string_lossy())
            .warn(files.ensure_reachable().err().map(|error| error.message));
        let wanted = running.given.text("name")?.unwrap_or_default().to_lowercase();
        let art = find_art(files, "").await;
        fields.warn(art.warning);
        let mut found =
            Vec::from_iter(art.paths.into_iter().filter(|path| path.to_lowercase().contains(&wanted)));
        found.sort_by_cached_key(|path| (!is_sprite(path.as_ref()), path.clone()));
        let start = if is_among_files { start_of(&found, running.given)? } else { 0 };
        let has_more_documents = fields.0.contains_key("cursor");
        let room = if has_more_documents { 0 } else { MAX_RESULT.saturating_sub(fields.size() + 1500) };
        fields.list("files", found[start..].iter().map(|path| path.as_str().into()), room.min(FILES_ROOM));
        let listed = fields.0.get("files").and_then(Value::as_array).map_or(0, Vec::len);
        fields.set("filesTotal", (listed < found.len()).then_some(found.len()));
        if !has_more_documents {
            fields.set("cursor", cursor_at(&found, start + listed));
        }
        Ok(fields)
    }

    /// For a glob: each of its files, with its size, frames and tags.
    pub(super) async fn list_details(&self, paths: &[String], given: Input<'_>) -> Result<Fields> {
        given.checked()?.allow_only("list with a file", &["cursor"])?;
        let start = start_of(paths, given)?;
        let mut entries = Vec::new();
        let mut room = DETAILS_ROOM;
        let mut pace = self.pace();
        for path in &paths[start..] {
            let entry = details(path, &self.peek(path).await);
            let Some(left) = room.checked_sub(entry.size() + 1) else { break };
            room = left;
            entries.push(Value::from(entry));
            pace.give_way().await;
        }
        let mut fields = Fields::default();
        let end = start + entries.len();
        fields.set("filesTotal", (entries.len() < paths.len()).then_some(paths.len()));
        fields.always("files", entries).set("cursor", cursor_at(paths, end));
        Ok(fields)
    }
}
