//! Saves every step at once.

use super::saver::{CallFate, Confirmed, Redo, Saver};
use super::{Studio, put};
use crate::document::Document;
use crate::edit::{Checkpoint, Command, Request};
use crate::format::stored::Head;
use crate::platform::browser::{self, spawn};
use crate::platform::database::{Database, Fallible, explain};
use crate::platform::shelf::{self, StoredHead};
use futures::channel::oneshot;

/// Past this many unsaved steps they are not kept for replay; a conflict then keeps a copy instead.
const MAX_REPLAY: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum SaveState {
    #[default]
    Saved,
    Saving,
    /// With the id and name of each document that storage lacks.
    Failed {
        cause: String,
        documents: Vec<(String, String)>,
    },
    /// Another tab has deleted the open document.
    Deleted,
}

impl Studio {
    pub(super) fn watch_storage(&'static self) {
        self.state().channel.listen(move |id| {
            if id.is_none_or(|id| id == self.state().saver.id) {
                self.retry_saving();
            }
        });
        browser::guard_unload(move || {
            let state = self.state();
            state.saver.has_unsaved() || !state.parked.is_empty()
        });
        self.advance_saving();
    }

    pub(super) fn save_commits(&'static self, mut before_call: Option<Checkpoint>) {
        let mut guard = self.state();
        let state = &mut *guard;
        if state.desk.session.commits.is_empty() {
            return;
        }
        let saver = &mut state.saver;
        for commit in state.desk.session.commits.drain(..) {
            let replayable = matches!(commit.request.command, Command::Paint(_) | Command::Arrange(_))
                && saver.unsaved.len() < MAX_REPLAY;
            let request =
                replayable.then_some(Request { expected_revision: None, approved: true, ..commit.request });
            let redo = match before_call.take() {
                Some(checkpoint) => Redo::Call(Box::new(checkpoint), request),
                None => request.map_or(Redo::Impossible, Redo::Command),
            };
            saver.unsaved.push((commit.revision, redo));
        }
        saver.must_reconcile |= saver.failure.is_some();
        let ready = !saver.must_reconcile && !saver.reconciling;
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

    /// Stores again the open document that another tab has deleted.
    pub fn keep_deleted(&'static self) {
        let revision = self.state().desk.session.revision();
        self.state().saver.unsaved.push((revision, Redo::Needless));
        self.retry_saving();
    }

    /// Issues the save in this very task; see `platform::shelf`.
    fn write(&'static self) {
        let state = &mut *self.state();
        let (saver, document, revision) =
            (&mut state.saver, state.desk.session.document().clone(), state.desk.session.revision());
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
                saver.unsaved.retain(|(revision, _)| *revision > confirmed.revision);
                (saver.confirmed, saver.failure) = (confirmed, None);
                saver.in_flight -= 1;
                saver.must_reconcile |= !state.parked.is_empty();
                state.channel.post(&saver.id);
            }
            Err(error) => {
                (saver.epoch, saver.in_flight) = (browser::random(), 0);
                saver.must_reconcile |= shelf::is_conflict(&error);
                saver.failure = (!shelf::is_conflict(&error)).then(|| explain(&error));
            }
        }
    }

    fn advance_saving(&'static self) {
        let state = &mut *self.state();
        let saver = &mut state.saver;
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
        let name_of = |saver: &Saver, document: &Document| (saver.id.clone(), document.name.clone());
        let open = saver.failure.is_some().then(|| name_of(saver, state.desk.document()));
        let parked = state.parked.iter().map(|(saver, document, _)| name_of(saver, document));
        let documents: Vec<_> = open.into_iter().chain(parked).collect();
        let save_state = if !documents.is_empty() {
            let cause = saver
                .failure
                .clone()
                .or_else(|| state.parked.iter().find_map(|(saver, ..)| saver.failure.clone()));
            SaveState::Failed { cause: cause.unwrap_or_default(), documents }
        } else if saver.has_unsaved() {
            SaveState::Saving
        } else if saver.is_gone {
            SaveState::Deleted
        } else {
            SaveState::Saved
        };
        put(self.save_state, save_state);
    }

    /// Resolves once everything is saved, or saving has failed.
    pub(super) async fn until_saved(&self) {
        while self.state().saver.is_busy() {
            let (sender, receiver) = oneshot::channel();
            self.state().saver.waiters.push(sender);
            let _ = receiver.await;
        }
    }

    /// Waits for a tool call's step to be saved, or to fail.
    pub(super) async fn call_fate(&self) -> CallFate {
        if self.state().saver.has_waiting_call() {
            self.until_saved().await;
        }
        let state = &mut *self.state();
        // The call is about to be answered, so from now on its step must be kept like any other.
        for (_, redo) in &mut state.saver.unsaved {
            if let Redo::Call(_, request) = redo {
                *redo = request.take().map_or(Redo::Impossible, Redo::Command);
            }
        }
        std::mem::take(&mut state.call_fate)
    }

    pub(super) async fn database(&'static self) -> Fallible<Database> {
        let existing = self.state().database.clone();
        let database = Database::reuse(existing.clone()).await?;
        if existing.as_ref() != Some(&database) {
            // The old connection may have closed because the site's data was cleared.
            self.state().database = Some(database.clone());
            self.retry_saving();
        }
        Ok(database)
    }
}
