//! Saves every step at once, and catches up after a failure or another tab's save.

use super::library::{Loaded, load};
use super::{Studio, put};
use crate::document::{Document, unused_name};
use crate::edit::{Actor, Arrangement, Command, Request};
use crate::format::stored::{Head, Ledger};
use crate::platform::browser::{self, describe, get, spawn};
use crate::platform::database::{Database, Fallible};
use crate::platform::shelf::{self, StoredHead};
use futures::channel::oneshot;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

/// Past this many unsaved steps they are not kept for replay; a conflict then keeps a copy instead.
const MAX_REPLAY: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum SaveState {
    #[default]
    Saved,
    Saving,
    Failed(String),
}

/// A state that storage is known to have held.
struct Confirmed {
    document: Document,
    revision: u64,
    /// `None` if the document has never been stored.
    token: Option<String>,
}

struct Unsaved {
    revision: u64,
    /// `None` if it cannot be run again on another tab's state.
    request: Option<Request>,
    /// A tool call waits for it, and will run again by itself.
    awaited: bool,
}

pub struct Saver {
    pub id: String,
    confirmed: Confirmed,
    /// These two run ahead of `confirmed` while saves are in flight.
    ledger: Ledger,
    token: Option<String>,
    unsaved: Vec<Unsaved>,
    in_flight: usize,
    /// Changes when a save fails; the saves queued behind it fail too, and are ignored.
    epoch: u64,
    reconciling: bool,
    must_reconcile: bool,
    failure: Option<String>,
    call_was_dropped: bool,
    waiters: Vec<oneshot::Sender<()>>,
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
            call_was_dropped: false,
            waiters: Vec::new(),
        }
    }

    /// For a document that is to be stored even before its first edit.
    pub fn unstored(document: &Document, revision: u64) -> Self {
        Self {
            unsaved: vec![Unsaved { revision, request: None, awaited: false }],
            ..Self::new(browser::token(), document, revision, None)
        }
    }

    pub fn failing(self, error: &JsValue) -> Self {
        Self { failure: Some(explain(error)), ..self }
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

    /// Starts again from what storage is known to hold.
    fn rewind(&mut self, confirmed: Confirmed) {
        self.ledger = Ledger::holding(confirmed.token.as_ref().map(|_| confirmed.document.clone()));
        (self.token, self.confirmed) = (confirmed.token.clone(), confirmed);
    }
}

fn explain(error: &JsValue) -> String {
    match get(error, "name").as_string().as_deref() {
        Some("QuotaExceededError") => "The browser's storage is full.".into(),
        Some("VersionError") => {
            "The browser's storage belongs to a newer Pixel Duet. Reload to update.".into()
        }
        _ => format!("The browser's storage is unavailable ({}).", describe(error)),
    }
}

impl Studio {
    pub(super) fn watch_storage(&'static self) {
        self.state().channel.listen(move |id| {
            if id.is_none_or(|id| id == self.state().saver.id) {
                self.retry_saving();
            }
        });
        browser::guard_unload(move || self.state().saver.has_unsaved() | !self.state().parked.is_empty());
        self.advance_saving();
    }

    pub(super) fn save_commits(&'static self, awaited: bool) {
        let mut guard = self.state();
        let state = &mut *guard;
        if state.session.commits.is_empty() {
            return;
        }
        let saver = &mut state.saver;
        for commit in state.session.commits.drain(..) {
            let replayable = matches!(commit.request.command, Command::Paint(_) | Command::Arrange(_))
                && saver.unsaved.len() < MAX_REPLAY;
            let request = replayable.then_some(Request { expected_revision: None, ..commit.request });
            saver.unsaved.push(Unsaved { revision: commit.revision, request, awaited });
        }
        saver.must_reconcile |= saver.failure.is_some();
        let ready = saver.failure.is_none() && !saver.reconciling;
        drop(guard);
        if ready {
            self.write();
        }
        self.advance_saving();
    }

    /// Compares with storage again: after a failure, or when another tab may have saved.
    pub fn retry_saving(&'static self) {
        self.state().saver.must_reconcile = true;
        self.advance_saving();
    }

    /// Issues the save in this very task; see `platform::shelf`.
    fn write(&'static self) {
        let state = &mut *self.state();
        let (saver, document, revision) =
            (&mut state.saver, state.session.document().clone(), state.session.revision());
        let Some(database) = &state.database else {
            saver.must_reconcile = true;
            return;
        };
        let json = Some(Head::of(&document, revision, browser::now()).to_json());
        let head = StoredHead { document: saver.id.clone(), token: browser::token(), json };
        let saved = shelf::save(database, saver.token.as_deref(), &head, &saver.ledger.advance(&document));
        saver.token = Some(head.token.clone());
        saver.in_flight += 1;
        let epoch = saver.epoch;
        spawn(async move {
            let result = saved.await;
            if self.state().saver.epoch == epoch {
                self.written(result.map(|()| Confirmed { document, revision, token: Some(head.token) }));
                self.advance_saving();
            }
        });
    }

    fn written(&self, result: Fallible<Confirmed>) {
        let state = &mut *self.state();
        let saver = &mut state.saver;
        match result {
            Ok(confirmed) => {
                if !saver.is_stored() {
                    browser::ask_to_persist();
                    super::remember_document(&saver.id);
                }
                saver.unsaved.retain(|step| step.revision > confirmed.revision);
                (saver.confirmed, saver.failure) = (confirmed, None);
                saver.in_flight -= 1;
                state.channel.post(&saver.id);
            }
            Err(error) => {
                (saver.epoch, saver.in_flight) = (browser::random(), 0);
                saver.must_reconcile |= shelf::is_conflict(&error);
                saver.failure = (!shelf::is_conflict(&error)).then(|| explain(&error));
            }
        }
    }

    pub(super) fn advance_saving(&'static self) {
        let saver = &mut self.state().saver;
        if !saver.is_busy() && std::mem::take(&mut saver.must_reconcile) {
            saver.reconciling = true;
            spawn(async move {
                let result = self.reconcile().await;
                self.state().saver.reconciling = false;
                match result {
                    Ok(()) if self.state().saver.has_unsaved() => self.write(),
                    _ => self.state().saver.failure = result.err().map(|error| explain(&error)),
                }
                self.advance_saving();
            });
        }
        if !saver.is_busy() {
            saver.waiters.clear();
        }
        let pending = if saver.has_unsaved() { SaveState::Saving } else { SaveState::Saved };
        put(self.save_state, saver.failure.clone().map_or(pending, SaveState::Failed));
    }

    /// Resolves once everything is saved, or saving has failed.
    pub(super) async fn until_saved(&self) {
        while self.state().saver.is_busy() {
            let (sender, receiver) = oneshot::channel();
            self.state().saver.waiters.push(sender);
            let _ = receiver.await;
        }
    }

    /// Waits for a tool call's step. `false` means that another tab saved first and the step is gone.
    pub(super) async fn call_was_kept(&self) -> bool {
        while self.state().saver.unsaved.iter().any(|step| step.awaited) && self.state().saver.is_busy() {
            self.until_saved().await;
        }
        let saver = &mut self.state().saver;
        saver.unsaved.iter_mut().for_each(|step| step.awaited = false);
        !std::mem::take(&mut saver.call_was_dropped)
    }

    pub(super) async fn database(&self) -> Fallible<Database> {
        let existing = self.state().database.clone();
        let database = Database::reuse(existing).await?;
        self.state().database = Some(database.clone());
        Ok(database)
    }

    async fn reconcile(&'static self) -> Fallible<()> {
        let (database, id) = (self.database().await?, self.state().saver.id.clone());
        let stored = shelf::head(&database, &id).await?.map(|head| head.token);
        let (known, document, revision) = {
            let Confirmed { token, document, revision } = &self.state().saver.confirmed;
            (token.clone(), document.clone(), *revision)
        };
        if stored.is_none() || stored == known {
            let saver = &mut self.state().saver;
            if stored != known {
                // The site's data was cleared under this tab, so all of it must be written again.
                saver.unsaved.push(Unsaved { revision, request: None, awaited: false });
            }
            if saver.token != stored {
                saver.rewind(Confirmed { document, revision, token: stored });
            }
            return Ok(());
        }
        match load(&database, &id).await? {
            Ok(newer) if self.rebase(&newer) => {}
            Ok(_) => self.keep_as_copy("Another tab changed this document at the same moment"),
            // An idle tab leaves a deleted or unreadable document alone until there is work to keep.
            Err(_) if !self.state().saver.has_unsaved() => self.state().saver.must_reconcile = false,
            Err(_) => self.keep_as_copy("This document was deleted or replaced in another tab"),
        }
        self.publish();
        Ok(())
    }

    /// Takes on another tab's state and runs this tab's unsaved commands again, if they all still work.
    fn rebase(&self, newer: &Loaded) -> bool {
        let state = &mut *self.state();
        let (saver, session) = (&mut state.saver, &mut state.session);
        let Some(requests) = saver
            .unsaved
            .iter()
            .filter(|step| !step.awaited)
            .map(|step| step.request.clone())
            .collect::<Option<Vec<_>>>()
        else {
            return false;
        };
        // A new layer or frame gets another id when it is made again, so nothing may follow it.
        let shifts_ids = |request: &Request| {
            matches!(
                request.command,
                Command::Arrange(Arrangement::AddLayer { .. } | Arrangement::AddFrames { .. })
            )
        };
        let mut rehearsal = crate::edit::Session::new(newer.document.clone(), newer.revision);
        if requests.iter().rev().skip(1).any(shifts_ids)
            || requests.iter().any(|request| rehearsal.apply(request.clone()).is_err())
        {
            return false;
        }
        let before = session.document().clone();
        session.editor.adopt(
            (&saver.confirmed.document, saver.confirmed.revision),
            newer.document.clone(),
            newer.revision,
        );
        saver.rewind(Confirmed {
            document: newer.document.clone(),
            revision: session.revision(),
            token: Some(newer.token.clone()),
        });
        saver.call_was_dropped |= saver.unsaved.drain(..).any(|step| step.awaited);
        for request in requests {
            if session.editor.apply(&request).is_ok() {
                saver.unsaved.push(Unsaved {
                    revision: session.revision(),
                    request: Some(request),
                    awaited: false,
                });
            }
        }
        session.keep_place(&before);
        true
    }

    fn keep_as_copy(&self, reason: &str) {
        let state = &mut *self.state();
        let old = state.session.document().name.clone();
        let name = unused_name(&old, |name| {
            name == old || self.library.with_untracked(|saved| saved.iter().any(|saved| saved.name == name))
        });
        let _ = state.session.editor.apply(&Request::new(
            Command::Arrange(Arrangement::Rename(name.clone())),
            Actor::Person,
            "rename",
        ));
        let waiters = std::mem::take(&mut state.saver.waiters);
        state.saver = Saver {
            waiters,
            reconciling: true,
            ..Saver::unstored(state.session.document(), state.session.revision())
        };
        self.notices.say(format!("{reason}. Your work is kept as \"{name}\"."));
    }
}
