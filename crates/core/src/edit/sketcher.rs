//! Previews that can take longer than a frame, such as a gradient over a large canvas.

use super::slicer::SlicedWork;
use super::{Command, Session, WorkInputs};
use crate::document::Document;

/// Works out what a command would do, a slice in each frame. The preview before shows until the next is ready.
#[derive(Default)]
pub struct Sketcher {
    command: Option<Command>,
    /// Whether work on that command has yet to start.
    is_due: bool,
    basis: Option<WorkInputs>,
    running: Option<SlicedWork<Option<Document>>>,
    shown: Option<Document>,
}

impl Sketcher {
    /// Work that is under way is finished first, so that a drag which never rests still shows something.
    pub fn ask(&mut self, command: Command) {
        (self.command, self.is_due) = (Some(command), true);
    }

    /// Work that is under way is dropped.
    pub fn ask_instead(&mut self, command: Command) {
        self.running = None;
        self.ask(command);
    }

    /// Whether a later frame will have a newer preview.
    pub fn is_behind(&self) -> bool {
        self.is_due || self.running.is_some()
    }

    /// Whether the session is still what it last worked on.
    pub fn holds_in(&self, session: &Session) -> bool {
        self.basis == Some(session.basis())
    }

    /// Does one slice, and gives the latest preview.
    pub fn advance(&mut self, session: &Session) -> Option<Document> {
        if !self.holds_in(session) {
            let basis = Some(session.basis());
            *self = Self { command: self.command.take(), is_due: true, basis, ..Self::default() };
        }
        if self.running.is_none() && std::mem::take(&mut self.is_due) {
            let command = self.command.clone()?;
            self.running = Some(SlicedWork::new(session.drafting(session.document(), command)));
        }
        if let Some(finished) = self.running.as_mut().and_then(SlicedWork::advance) {
            (self.shown, self.running) = (finished, None);
        }
        self.shown.clone()
    }
}
