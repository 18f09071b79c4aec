//! The Studio's eight tools, and the rules that they all follow.

mod document;
mod draw;
mod edit;
mod export;
mod import;
mod ops;
mod overview;
mod picture;
mod read;
mod rows;
mod selection;
mod target;
mod view;

pub use document::describe;
pub use export::deliver;
pub use import::Stamp;

use super::definition::{Field, Kind, field};
use super::input::Input;
use super::{Definition, Fields};
use crate::document::exchange::{Export, ImportOptions, Imported};
use crate::document::{Document, FrameId, Place};
use crate::edit::{Actor, Command, Request, Session};
use crate::error::{Result, quoted};
use crate::geometry::Rect;
use crate::{ensure, error};
use serde_json::Value;
use std::collections::BTreeSet;

/// No result is longer, as compact JSON.
pub const MAX_RESULT: usize = 8000;
/// Room for `ok`, `revision` and a warning that saving failed.
const ENVELOPE: usize = 60;

type Run = fn(&mut Call, &Value) -> Result<Answer>;

pub const TOOLS: [(&Definition, Run); 8] = [
    (&draw::DEFINITION, draw::run),
    (&read::DEFINITION, read::run),
    (&selection::DEFINITION, selection::run),
    (&edit::DEFINITION, edit::run),
    (&view::DEFINITION, view::run),
    (&export::DEFINITION, export::run),
    (&document::DEFINITION, document::run),
    (&import::DEFINITION, import::run),
];

const REGION: Field = field("region", Kind::Integers, "");
const LAYER: Field = field("layer", Kind::Text, "");
const FRAME: Field = field("frame", Kind::Text, "1, 2,4-6, tag or all");
const EXPECTED_REVISION: Field = field("expectedRevision", Kind::Integer, "");

/// What a tool returns, says in the feed, and leaves for the page to do.
#[derive(Default)]
pub struct Answer {
    pub fields: Fields,
    /// In plain words, such as "Painted 9 pixels".
    pub summary: String,
    pub area: Option<Rect>,
    pub effect: Option<Effect>,
}

pub enum Effect {
    View {
        region: Option<Rect>,
        frame: FrameId,
    },
    Play(bool),
    Export {
        export: Export,
        as_data: bool,
    },
    /// Decode the file, then hand it to [`Agent::stamp`].
    Import {
        bytes: Vec<u8>,
        options: ImportOptions,
        stamp: Stamp,
    },
    /// Open the saved document that has this id, then add [`describe`] to the result.
    Open(String),
    /// Likewise for a new document.
    Create(Document),
}

/// A saved document other than the open one.
#[derive(Clone, Debug, PartialEq)]
pub struct Shelved {
    pub id: String,
    pub name: String,
    pub size: [i32; 2],
}

/// What the page remembers of the agent between calls.
#[derive(Default)]
pub struct Agent {
    /// The session's openings and revision at the end of its last call.
    seen: Option<(u32, u64)>,
    /// The person has opened another document, and no changing call has been told.
    uprooted: bool,
    keys: picture::KeyMemory,
    cursors: read::Cursors,
}

pub struct Call<'a> {
    agent: &'a mut Agent,
    session: &'a mut Session,
    library: &'a [Shelved],
}

impl Agent {
    pub fn call(
        &mut self,
        session: &mut Session,
        library: &[Shelved],
        name: &str,
        input: &Value,
    ) -> Result<Answer> {
        let tool = TOOLS.iter().find(|(definition, _)| definition.name == name);
        let (_, run) = tool.ok_or_else(|| error!(NotFound, "There is no tool {}.", quoted(name)))?;
        run(&mut Call { agent: self, session, library }, input)
    }

    /// The second half of `import_image`.
    pub fn stamp(
        &mut self,
        session: &mut Session,
        library: &[Shelved],
        stamp: &Stamp,
        imported: Imported,
    ) -> Result<Answer> {
        import::finish(&mut Call { agent: self, session, library }, stamp, imported)
    }

    /// The agent itself has opened the session's document.
    pub fn arrive(&mut self, session: &Session) {
        self.seen = Some((session.openings, session.revision()));
    }

    /// Wraps a tool's fields or its refusal as the result, and notes what the agent has now seen.
    pub fn reply(&mut self, session: &Session, outcome: Result<Fields>) -> Fields {
        let mut reply = Fields::default();
        match outcome {
            Ok(fields) => reply.always("ok", true).always("revision", session.revision()).0.extend(fields.0),
            Err(error) => {
                reply.always("ok", false).always("error", error);
            }
        }
        reply.set("meanwhile", self.meanwhile(session).0);
        self.uprooted |= self.left_behind(session);
        self.arrive(session);
        reply
    }

    fn left_behind(&self, session: &Session) -> bool {
        self.seen.is_some_and(|(openings, _)| openings != session.openings)
    }

    fn meanwhile(&self, session: &Session) -> Fields {
        let (mut fields, document) = (Fields::default(), session.document());
        let Some((_, since)) = self.seen else { return fields };
        if self.left_behind(session) {
            fields.always("document", &document.name);
            return fields;
        }
        let entries =
            session.editor.history().known_after(since).filter(|entry| entry.actor == Actor::Person);
        if entries.clone().next().is_none() {
            return fields;
        }
        let painted = Rect::around(entries.clone().filter_map(|entry| entry.patch.tally().bounds));
        let complete = session.editor.history().reaches(since, session.revision()).is_ok();
        fields
            .always("since", since)
            .always("bounds", painted.filter(|_| complete).unwrap_or(document.bounds));
        fields.set("structure", entries.clone().any(|entry| entry.patch.structure.is_some()));
        let places: BTreeSet<Place> =
            entries.flat_map(|entry| &entry.patch.cels).map(|change| change.place).collect();
        let (layers, frames) = target::positions(document, places);
        if document.layers.len() > 1 {
            fields.list(
                "layers",
                layers.into_iter().map(|index| document.layers[index].name.as_str().into()),
                300,
            );
        }
        if document.frames.len() > 1 {
            fields.list("frames", frames.into_iter().map(|index| (index + 1).into()), 100);
        }
        fields
    }
}

impl Call<'_> {
    fn document(&self) -> &Document {
        self.session.document()
    }

    /// The characters left for a tool's own fields.
    fn room(&self) -> usize {
        MAX_RESULT - ENVELOPE - self.agent.meanwhile(self.session).size()
    }

    /// Every changing call starts here.
    fn ensure_may_change(&mut self) -> Result<()> {
        ensure!(
            !self.session.paused,
            Locked,
            "The person has paused the agent. Reads still work; ask them to resume."
        );
        if std::mem::take(&mut self.agent.uprooted) | self.agent.left_behind(self.session) {
            self.agent.arrive(self.session);
            let name = quoted(&self.document().name);
            return Err(error!(
                Conflict,
                "The person has opened the document {name}. Call again to change that one, or use document open."
            ));
        }
        Ok(())
    }
}

fn request(input: Input, command: Command, what: &str) -> Result<Request> {
    Ok(Request {
        expected_revision: input.revision("expectedRevision")?,
        ..Request::new(command, Actor::Agent, what)
    })
}

fn history(session: &Session) -> Value {
    let history = session.editor.history();
    serde_json::json!({"undo": history.undoable().len(), "redo": history.redoable().len()})
}

/// Shared frames can make a count that a 32-bit `usize` does not hold.
fn pixel_count(count: u64) -> String {
    format!("{count} pixel{}", if count == 1 { "" } else { "s" })
}

fn add_clipping(fields: &mut Fields, clipped: usize, canvas: Rect) {
    fields.set("clipped", clipped).set("canvas", (clipped > 0).then_some(canvas));
}

fn add_warnings(fields: &mut Fields, warnings: Vec<String>) {
    fields.list("warnings", warnings.into_iter().map(Value::from), 1500);
}
