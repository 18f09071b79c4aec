//! The Generator: a second set of rules over the same document and reducer. y grows up on the wire.

mod encoding;
mod inspect;
mod lease;
mod mutate;

pub use lease::{Lease, LeaseHolder, STROKE_LEASE_MS, Turn};

use super::{Definition, Fields};
use crate::document::{Cel, Document, Place};
use crate::edit::{Actor, Command, Editor, HistoryBudget, PaintOp, Request, Stencil};
use crate::error;
use crate::error::{Result, quoted};
use crate::geometry::Rect;
use serde_json::Value;

const FIRST_SIZE: i32 = 51;
pub const MAX_SIZE: i32 = 111;
/// The most pixels that one call or one drag sets.
pub const MAX_PIXELS: usize = 4096;
const JOURNAL_LENGTH: usize = 64;

type GeneratorTool = fn(&mut Generator, &mut Turn, &Value) -> Result<Fields>;

pub const TOOLS: [(&Definition, GeneratorTool); 6] = [
    (&inspect::DEFINITION, inspect::run),
    (&lease::DEFINITION, lease::run),
    (&mutate::GENERATE, mutate::generate),
    (&mutate::CLEAR, mutate::clear),
    (&mutate::GROW, mutate::grow),
    (&mutate::UNDO, mutate::undo),
];

pub fn centred(size: i32) -> Rect {
    [-(size / 2), -(size / 2), size / 2, size / 2].into()
}

pub struct Generator {
    pub editor: Editor,
    /// The canvas before the latest change. Unlike history, it is saved.
    pub snapshot: Option<Document>,
    /// Pause is one switch for the Studio and the Generator.
    pub is_paused: bool,
}

impl Default for Generator {
    fn default() -> Self {
        Self::new(Document::new("Generator", centred(FIRST_SIZE)), 0, None)
    }
}

impl Generator {
    pub fn new(document: Document, revision: u64, snapshot: Option<Document>) -> Self {
        Self {
            editor: Editor::alone(
                document,
                revision,
                HistoryBudget { steps: JOURNAL_LENGTH, bytes: usize::MAX },
            ),
            snapshot,
            is_paused: false,
        }
    }

    pub fn place(&self) -> Place {
        self.editor.document().first_place()
    }

    pub fn cel(&self) -> Cel {
        self.editor.document().cel(self.place())
    }

    pub fn bounds(&self) -> Rect {
        self.editor.document().bounds
    }

    /// Takes on a newer state that another tab saved.
    pub fn adopt(&mut self, document: Document, revision: u64, snapshot: Option<Document>) {
        if revision > self.editor.revision() {
            self.editor.adopt(document, revision);
            self.snapshot = snapshot;
        }
    }

    pub fn marks(&self, marks: Vec<PaintOp>) -> Command {
        Command::paint(&[self.place()], marks, Stencil::default())
    }

    /// Returns how many pixels changed.
    pub fn change(&mut self, command: Command, actor: Actor) -> Result<u64> {
        let before = self.editor.document().clone();
        let request = Request::new(command, actor, "change");
        let outcome = self.editor.prepare(&request)?;
        if !outcome.patch.is_empty() {
            self.editor.commit(&request, &outcome)?;
            self.snapshot = Some(before);
        }
        Ok(outcome.patch.tally().changed())
    }

    pub fn undo(&mut self, actor: Actor) -> Result<u64> {
        let snapshot = self
            .snapshot
            .clone()
            .ok_or_else(|| error!(NothingToUndo, "There is nothing to undo: undo goes back one change."))?;
        let changed = self.change(Command::Restore(snapshot), actor)?;
        self.snapshot = None;
        Ok(changed)
    }

    pub fn call(&mut self, turn: &mut Turn, name: &str, input: &Value) -> Value {
        let outcome = match TOOLS.iter().find(|(definition, _)| definition.name == name) {
            Some((definition, _))
                if self.is_paused && !definition.read_only && name != lease::DEFINITION.name =>
            {
                Err(error!(
                    Locked,
                    "The person has paused the agent. Reads still work; ask them to resume in the Studio."
                ))
            }
            Some((_, run)) => run(self, turn, input),
            None => Err(error!(InvalidInput, "There is no tool {}.", quoted(name))),
        };
        self.reply(name, outcome)
    }

    pub fn reply(&self, name: &str, outcome: Result<Fields>) -> Value {
        let mut reply = Fields::default();
        reply.always("ok", outcome.is_ok()).always("tool", name).always("revision", self.editor.revision());
        match outcome {
            Ok(fields) => reply.0.extend(fields.0),
            Err(error) => {
                reply.always("error", error);
            }
        }
        reply.into()
    }
}
