//! The Studio's eight tools, and the rules that they all follow.
//!
//! [`Agent::call`] runs one on a session. A tool never waits: what needs storage, a codec or a file, it returns as
//! a [`ToolEffect`]. [`Agent::reply`] then wraps the result, and adds what others have changed since the agent's
//! last call.

mod document;
mod draw;
mod edit;
mod export;
mod feed;
mod import;
mod keys;
mod ops;
mod overview;
mod picture;
mod precomputed;
mod read;
mod rows;
mod selection;
mod stamps;
mod target;
mod view;

pub use document::{DiffCall, VersionCall, add_color_counts, describe, describe_opened, tag_ranges};
pub use export::deliver;
pub use feed::{is_reading, place_in_words, refusal_in_words};
pub use import::PendingImport;
use keys::StoredKeys;
use precomputed::PrecomputedRead;
pub use read::large_read;
pub use target::layer_named;

use super::definition::{Capability, Extra, Field, FieldKind, Op as _, common, extra, field};
use super::input::Input;
use super::{Definition, Fields};
use crate::document::exchange::{Export, ImportOptions, Imported};
use crate::document::{Document, FrameId, Place, names_frames};
use crate::edit::{Actor, Clipboard, Command, DocumentEpoch, Request, Session};
use crate::error;
use crate::error::{Result, quoted};
use crate::geometry::Rect;
use serde_json::Value;
use std::collections::BTreeSet;

/// No result is longer, as compact JSON.
pub const MAX_RESULT: usize = 8000;
/// Room for `ok`, `revision` and a warning that saving failed.
const ENVELOPE: usize = 60;

type StudioTool = fn(&mut Call, &Value) -> Result<Answer>;

pub const TOOLS: [(&Definition, StudioTool); 8] = [
    (&draw::DEFINITION, draw::run),
    (&read::DEFINITION, read::run),
    (&selection::DEFINITION, selection::run),
    (&edit::DEFINITION, edit::run),
    (&view::DEFINITION, view::run),
    (&export::DEFINITION, export::run),
    (&document::DEFINITION, document::run),
    (&import::DEFINITION, import::run),
];

/// Using these links none of the tools' code, so the page can list its tools before it has loaded them.
pub const DEFINITIONS: [&Definition; TOOLS.len()] = {
    let mut definitions = [TOOLS[0].0; TOOLS.len()];
    let mut index = 1;
    while index < TOOLS.len() {
        definitions[index] = TOOLS[index].0;
        index += 1;
    }
    definitions
};

const REGION: Field = field("region", FieldKind::Integers, "");
const LAYER: Field = field("layer", FieldKind::Text, "");
const FRAME: Field = field("frame", FieldKind::Text, "");
const LOOK: Extra =
    extra(Capability::Pictures, "", &[common("look", FieldKind::Flag, "adds a picture of what changed")]);
/// The workspace takes it out, and runs the call on that file's document.
const FILE: Extra = extra(Capability::Folder, "", &[common("file", FieldKind::Text, "")]);
const EXPECTED_REVISION: Field = common("expectedRevision", FieldKind::Integer, "");

/// What a tool returns, says in the feed, and leaves for the page to do.
#[derive(Default)]
pub struct Answer {
    pub fields: Fields,
    /// In plain words, such as "Painted 9 pixels".
    pub summary: String,
    pub area: Option<Rect>,
    pub effect: Option<ToolEffect>,
}

pub enum ToolEffect {
    View {
        region: Option<Rect>,
        frames: Vec<FrameId>,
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
        stamp: PendingImport,
    },
    /// Load the saved document that has this id, then hand it to [`Agent::stamp`].
    Borrow(String, PendingImport),
    /// A version to restore goes to [`Agent::restore`].
    Versions(VersionCall),
    Diff(DiffCall),
    /// From a cursor on.
    Check(Option<String>),
    /// Open the saved document that has this id, then add [`describe`] to the result.
    Open(String),
    /// Likewise for a new document.
    Create(Document),
}

/// What must be at hand before a call runs.
pub struct Needs {
    pub library: bool,
    pub history: bool,
    /// What other replicas have saved up to this moment.
    pub latest: bool,
}

pub fn needs(tool: &str, input: &Value) -> Needs {
    let op = document::Op::named_in(input).filter(|_| tool == document::DEFINITION.name);
    Needs {
        library: tool == import::DEFINITION.name
            || (tool == edit::DEFINITION.name && input["copy"] == true)
            || op.is_some_and(document::Op::needs_library),
        history: op.is_none_or(document::Op::needs_history),
        latest: !input[EXPECTED_REVISION.name].is_null(),
    }
}

/// A saved document other than the open one.
#[derive(Clone, Debug, PartialEq)]
pub struct LibraryEntry {
    pub id: String,
    pub name: String,
    pub size: [i32; 2],
}

/// What is remembered of the agent between calls.
pub struct Agent {
    /// The session's document and revision at the end of its last call.
    seen: Option<(DocumentEpoch, u64)>,
    /// The person has opened another document, which the agent has neither read nor been refused a change to.
    uprooted: bool,
    /// The document that its latest call was about.
    called_in: Option<DocumentEpoch>,
    keys: keys::KeyMemory,
    /// Until it copies something itself, it pastes what the person copied.
    clipboard: Option<Clipboard>,
    cursors: read::Cursors,
    /// For the next read.
    pub precomputed: Option<PrecomputedRead>,
    capabilities: &'static [Capability],
    /// The room that the workspace's own part of the next result takes.
    pub reserved_characters: usize,
    /// The file that the next `import_image` names by its `path`.
    pub attachment: Option<Vec<u8>>,
}

pub struct Call<'a> {
    agent: &'a mut Agent,
    session: &'a mut Session,
    library: &'a [LibraryEntry],
    warnings: Vec<String>,
    /// Whether the call has shown the agent the open document.
    looked: bool,
}

impl Default for Agent {
    fn default() -> Self {
        Self::with(&[Capability::Screen])
    }
}

fn find_tool(name: &str) -> Result<(&'static Definition, StudioTool)> {
    let tool = TOOLS.into_iter().find(|(definition, _)| definition.name == name);
    tool.ok_or_else(|| error!(NotFound, "There is no tool {}.", quoted(name)))
}

pub fn definition_of(name: &str) -> Result<&'static Definition> {
    Ok(find_tool(name)?.0)
}

impl Agent {
    pub fn with(capabilities: &'static [Capability]) -> Self {
        Self {
            seen: None,
            uprooted: false,
            called_in: None,
            keys: Default::default(),
            clipboard: None,
            cursors: Default::default(),
            precomputed: None,
            capabilities,
            reserved_characters: 0,
            attachment: None,
        }
    }

    fn run(
        &mut self,
        session: &mut Session,
        library: &[LibraryEntry],
        tool: impl FnOnce(&mut Call) -> Result<Answer>,
    ) -> Result<Answer> {
        self.uprooted |= self.called_in.replace(session.epoch).is_some_and(|epoch| epoch != session.epoch);
        self.keys.follow(session);
        let mut call = Call { agent: self, session, library, warnings: Vec::new(), looked: false };
        let answer = tool(&mut call);
        let Call { warnings, looked, .. } = call;
        self.keys.follow(session);
        let of_rules = std::mem::take(&mut session.warnings);
        let mut answer = answer?;
        self.uprooted &= !looked;
        answer.fields.warn(warnings.into_iter().chain(of_rules));
        Ok(answer)
    }
    pub fn call(
        &mut self,
        session: &mut Session,
        library: &[LibraryEntry],
        name: &str,
        input: &Value,
    ) -> Result<Answer> {
        let (_, run) = find_tool(name)?;
        self.run(session, library, |call| {
            call.note_shadowed_tags(input);
            run(call, input)
        })
    }

    /// The second half of `import_image`.
    pub fn stamp(
        &mut self,
        session: &mut Session,
        library: &[LibraryEntry],
        stamp: &PendingImport,
        imported: Imported,
    ) -> Result<Answer> {
        self.run(session, library, |call| import::finish(call, stamp, imported))
    }

    /// The second half of `restore-version`.
    pub fn restore(
        &mut self,
        session: &mut Session,
        asked: &VersionCall,
        version: Document,
    ) -> Result<Answer> {
        self.run(session, &[], |call| document::restore(call, asked, version))
    }

    /// The agent itself has opened the session's document.
    pub fn arrive(&mut self, session: &Session) {
        (self.uprooted, self.called_in) = (false, Some(session.epoch));
        self.seen = Some((session.epoch, session.revision()));
    }

    /// For a call that names the active document's file, and so is in no doubt which document that is.
    pub fn address(&mut self, session: &Session) {
        if self.uprooted || self.called_in != Some(session.epoch) {
            self.arrive(session);
        }
    }

    /// For an agent that has only this one document, whose epoch changes if the person visits it.
    pub fn stay_with(&mut self, session: &Session) {
        self.called_in = Some(session.epoch);
        self.seen = self.seen.map(|(_, revision)| (session.epoch, revision));
        self.keys.stay_with(session);
    }

    /// The keys of the session's document, if they have changed since this was last asked.
    pub fn take_changed_keys(&mut self) -> Option<StoredKeys> {
        self.keys.take_changed()
    }

    /// Gives it the keys that the document had before a restart, unless it has some of its own there.
    pub fn recall_keys(&mut self, session: &Session, stored: impl FnOnce() -> StoredKeys) {
        self.keys.follow(session);
        self.keys.recall(stored);
    }

    /// What it has copied, if it has.
    pub fn clipboard(&self) -> Option<&Clipboard> {
        self.clipboard.as_ref()
    }

    /// Gives [`Agent::result`], and notes what the agent has now seen.
    pub fn reply(&mut self, session: &Session, outcome: Result<Fields>) -> Fields {
        let result = self.result(session, outcome);
        self.seen = Some((session.epoch, session.revision()));
        result
    }

    /// Wraps a tool's fields or its refusal as the result.
    pub fn result(&self, session: &Session, outcome: Result<Fields>) -> Fields {
        let mut reply = Fields::default();
        match outcome {
            Ok(fields) => reply.always("ok", true).always("revision", session.revision()).0.extend(fields.0),
            Err(error) => {
                reply.always("ok", false).always("error", error);
            }
        }
        reply.set("meanwhile", self.meanwhile(session).0);
        reply
    }

    /// For an agent that waits for others in a document which it has not seen. What came after `revision` is news.
    pub fn start_listening(&mut self, session: &Session, revision: u64) {
        self.seen.get_or_insert((session.epoch, revision));
    }

    /// Whether its next result will have a `meanwhile`.
    pub fn has_news(&self, session: &Session) -> bool {
        !self.meanwhile(session).0.is_empty()
    }

    fn left_behind(&self, session: &Session) -> bool {
        self.seen.is_some_and(|(epoch, _)| epoch != session.epoch)
    }

    fn meanwhile(&self, session: &Session) -> Fields {
        let mut fields = Fields::default();
        let document = session.document();
        let Some((_, since)) = self.seen else { return fields };
        if self.left_behind(session) {
            fields.always("document", &document.name);
            return fields;
        }
        let entries =
            session.editor.journal().known_after(since).filter(|entry| entry.actor == Actor::Person);
        if entries.clone().next().is_none() {
            return fields;
        }
        let painted = Rect::around(entries.clone().filter_map(|entry| entry.patch.area()));
        let complete = session.editor.journal().reaches(since, session.revision()).is_ok();
        fields
            .always("since", since)
            .always("bounds", painted.filter(|_| complete).unwrap_or(document.bounds));
        let makers: BTreeSet<&str> =
            entries.clone().flat_map(|entry| &entry.by).map(String::as_str).collect();
        if makers != BTreeSet::from([Actor::Person.name()]) {
            fields.list("by", makers.into_iter().map(Value::from), 200);
        }
        fields.set("structure", entries.clone().any(|entry| entry.patch.structure.is_some()));
        fields.list("notes", document::notes::new_in(document, entries.clone()), 1100);
        let places: BTreeSet<Place> =
            entries.flat_map(|entry| &entry.patch.cels).map(|change| change.place).collect();
        let (layers, frames) = target::positions(document, places);
        if document.layers.len() > 1 {
            fields.list(
                "layers",
                layers.into_iter().map(|index| target::layer_label(document, &document.layers[index]).into()),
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

    fn input<'a>(&self, value: &'a Value, definition: &'a Definition) -> Result<Input<'a>> {
        Input::extended(value, definition, self.agent.capabilities, &[])
    }

    /// The characters left for a tool's own fields.
    fn room(&self) -> usize {
        let warnings: usize = self.warnings.iter().map(|warning| warning.len() + ENVELOPE / 2).sum();
        let around = ENVELOPE + self.agent.reserved_characters + self.agent.meanwhile(self.session).size();
        MAX_RESULT - around - warnings
    }

    fn has_looked(&mut self) {
        self.looked = true;
    }

    /// An imported tag may have a name such as `2` or `all`, which means those frames and not the tag.
    fn note_shadowed_tags(&mut self, input: &Value) {
        for field in ["frame", "toFrame"] {
            let text = input[field].as_str().map_or_else(|| input[field].to_string(), String::from);
            let tag = self.document().tags.iter().find(|tag| tag.name == text && names_frames(&text));
            if let Some(tag) = tag {
                let name = quoted(&text);
                let first = tag.first + 1;
                let last = tag.last + 1;
                self.warnings.push(format!(
                    "{field} {name} is also a tag's name. For the tag, give \"{first}-{last}\"."
                ));
            }
        }
    }

    /// Every changing call starts here, also one that makes no step.
    fn ensure_may_change(&mut self) -> Result<()> {
        self.session.ensure_unpaused()?;
        if std::mem::take(&mut self.agent.uprooted) {
            self.agent.arrive(self.session);
            let name = quoted(&self.document().name);
            let error = error!(
                Conflict,
                "The person has opened the document {name}. Call again to change that one, or use document open."
            );
            return Err(error.telling_person("You had opened another document."));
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
