//! What a tab knows about one document's place in storage.

use crate::document::Document;
use crate::edit::{Checkpoint, Request};
use crate::format::stored::Ledger;
use crate::platform::browser;
use futures::channel::oneshot;

/// A state that storage is known to have held.
#[derive(Clone)]
pub struct Confirmed {
    pub document: Document,
    pub revision: u64,
    /// `None` if the document has never been stored.
    pub token: Option<String>,
}

/// What to do about an unsaved revision if another tab has saved first.
pub enum Redo {
    Command(Request),
    /// A tool call waits for it, and will run again whole from this checkpoint.
    Call(Box<Checkpoint>, Option<Request>),
    /// It cannot be run again, so this tab's work is kept as a copy.
    Impossible,
    /// It changed no content.
    Needless,
}

/// What became of the step that a tool call made.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum CallFate {
    #[default]
    Kept,
    Dropped,
    KeptInCopy,
}

pub struct Saver {
    pub id: String,
    pub confirmed: Confirmed,
    /// These two run ahead of `confirmed` while saves are in flight.
    pub ledger: Ledger,
    pub token: Option<String>,
    pub unsaved: Vec<(u64, Redo)>,
    pub in_flight: usize,
    /// Changes when a save fails; the saves queued behind it fail too, and are ignored.
    pub epoch: u64,
    pub reconciling: bool,
    pub must_reconcile: bool,
    pub failure: Option<String>,
    /// Another tab has deleted or replaced the document.
    pub is_gone: bool,
    pub waiters: Vec<oneshot::Sender<()>>,
}

impl Saver {
    pub fn new(id: String, document: &Document, revision: u64, token: Option<String>) -> Self {
        Self {
            id,
            ledger: Ledger::holding(token.as_ref().map(|_| document.clone())),
            confirmed: Confirmed { document: document.clone(), revision, token: token.clone() },
            token,
            unsaved: Vec::new(),
            in_flight: 0,
            epoch: browser::random(),
            reconciling: false,
            must_reconcile: false,
            failure: None,
            is_gone: false,
            waiters: Vec::new(),
        }
    }

    /// For a document that is to be stored even before its first edit.
    pub fn unstored(document: &Document, revision: u64) -> Self {
        Self {
            unsaved: vec![(revision, Redo::Impossible)],
            ..Self::new(browser::token(), document, revision, None)
        }
    }

    pub fn has_unsaved(&self) -> bool {
        !self.unsaved.is_empty()
    }

    pub fn is_stored(&self) -> bool {
        self.confirmed.token.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.in_flight > 0 || self.reconciling
    }

    pub fn has_waiting_call(&self) -> bool {
        self.unsaved.iter().any(|(_, redo)| matches!(redo, Redo::Call(..)))
    }

    /// Starts again from what storage is known to hold.
    pub fn rewind(&mut self, confirmed: Confirmed) {
        self.ledger = Ledger::holding(confirmed.token.as_ref().map(|_| confirmed.document.clone()));
        (self.token, self.confirmed) = (confirmed.token.clone(), confirmed);
    }
}
