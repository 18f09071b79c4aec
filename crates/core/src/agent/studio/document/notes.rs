//! The ops `notes` and `note`, and notes in `meanwhile`.

use super::{Answer, Call, request, target};
use crate::agent::Fields;
use crate::agent::input::{Input, needed};
use crate::agent::pages::Pages;
use crate::document::{Document, MAX_NAME, Note, Side};
use crate::edit::{Command, JournalEntry, StructureEdit};
use crate::error::{Result, quoted, shortened};
use crate::{ensure, error};
use serde_json::{Value, json};

fn entry(document: &Document, note: &Note) -> Value {
    let mut fields = Fields::default();
    let frame = document.frame_index(note.frame).ok().filter(|_| document.frames.len() > 1);
    fields.always("id", note.number()).always("text", &note.text).always("region", note.region);
    fields.set("frame", frame.map(|index| index + 1)).set("by", &note.by).set("done", note.done);
    fields.set(
        "conflict",
        note.conflict.as_ref().map(|_| "to settle it, give note its id and keep: ours or theirs"),
    );
    fields.into()
}

/// The open ones first.
pub fn list(document: &Document, cursor: Option<&str>) -> Result<Answer> {
    let mut notes = Vec::from_iter(&document.notes);
    notes.sort_by_key(|note| note.done);
    let entries = notes.into_iter().map(|note| entry(document, note)).collect();
    let mut fields = Pages(vec![("notes", entries)]).page(cursor)?;
    fields.0.entry("notes").or_insert(json!([]));
    Ok(Answer { fields, summary: "Read the notes".into(), ..Answer::default() })
}

/// The notes that these revisions have pinned or opened again, and that are still open.
pub fn new_in<'a>(
    document: &Document,
    entries: impl Iterator<Item = &'a JournalEntry> + Clone,
) -> Vec<Value> {
    let is_new = |note: &&Note| {
        let mut structures = entries.clone().filter_map(|entry| entry.patch.structure.as_ref());
        !note.done
            && structures.any(|(before, after)| after.notes.contains(note) && !before.notes.contains(note))
    };
    document.notes.iter().filter(is_new).map(|note| entry(document, note)).collect()
}

pub fn change(call: &mut Call, input: Input) -> Result<Answer> {
    let document = call.document();
    let (structure_edit, summary, region) = match input.integer("id", 0..=i32::MAX.into())? {
        Some(number) => {
            let is_new = ["text", "region", "frame"].iter().any(|field| input.has(field));
            ensure!(
                !is_new,
                InvalidInput,
                "id: it goes with done or keep alone. Leave it out to pin a new note."
            );
            let note = document.notes.iter().rfind(|note| note.number() == number as u64);
            let note = note.ok_or_else(|| {
                error!(NotFound, "id: there is no note {number}. document notes has the ids.")
            })?;
            match input.named("keep", &Side::NAMES, &Side::BOTH)? {
                Some(side) => {
                    ensure!(
                        !input.has("done"),
                        InvalidInput,
                        "keep: it removes the note, so leave done out."
                    );
                    (
                        StructureEdit::Settle(note.id, side),
                        format!("Kept {} in {}", side.name(), quoted(&note.text)),
                        None,
                    )
                }
                None => {
                    let done = needed(input.optional_flag("done")?, "done", "true or false")?;
                    let summary = format!(
                        "{} the note {}",
                        if done { "Finished" } else { "Reopened" },
                        quoted(&note.text)
                    );
                    (StructureEdit::MarkNote(note.id, done), summary, None)
                }
            }
        }
        None => {
            ensure!(!input.has("keep"), InvalidInput, "keep: it goes with the id of a conflict's note.");
            let text = needed(input.text("text")?, "text", "the note, or else id and done")?;
            let region =
                needed(input.region("region")?, "region", "what the note is about, as [x0,y0,x1,y1]")?;
            let frames =
                target::frames(document, input, "frame")?.unwrap_or_else(|| vec![call.session.place.frame]);
            ensure!(frames.len() == 1, InvalidInput, "frame: a note is pinned to one frame.");
            let by = match call.session.editor.signature.as_str() {
                "" => "The agent".into(),
                name => format!("{}'s agent", shortened(name, MAX_NAME - 8)),
            };
            let note = Note {
                id: 0,
                text: text.into(),
                region,
                frame: frames[0],
                by,
                done: input.flag("done")?,
                conflict: None,
            };
            (StructureEdit::AddNote(note), format!("Pinned the note {}", quoted(text)), Some(region))
        }
    };
    let what = structure_edit.what();
    let outcome = call.session.apply(request(input, Command::Arrange(structure_edit), what)?)?;
    let mut fields = Fields::default();
    if let Some(pinned) = region.and(outcome.document.notes.last()) {
        fields.always("id", pinned.number());
    }
    Ok(Answer { fields, summary, ..Answer::default() })
}
