//! One open document, and running its replica, which keeps it in step with storage.

use super::files::Binding;
use super::folder::RemoteFile;
use super::queue::Queue;
use super::room::RoomState;
use super::{Effect, Event, Workspace, WorkspaceState};
use crate::edit::{Editor, Session};
use crate::gesture::{EditorUi, Preferences, Settings};
use crate::replica::{Host, Replica, ReplicaEffect, ReplicaEvent, SaveStatus, carry_out};
use crate::sharing::sync_client::SyncCommand;
use futures::FutureExt;
use std::path::Path;
use std::rc::Rc;

/// So many documents that were used by their path stay open, with their selections.
const KEPT_OPEN: usize = 16;

/// Keeps a document open for as long as it, or a clone of it, lives.
#[derive(Clone)]
pub struct DocumentHandle {
    pub key: u64,
    _count: Rc<()>,
}

pub struct OpenDocument {
    /// Tasks find it by this. Its id will not do, since that changes if it is kept after being deleted elsewhere.
    pub key: u64,
    pub ui: EditorUi,
    pub replica: Replica,
    pub room: RoomState,
    /// The file that it is saved to after each step.
    pub file: Option<Binding>,
    /// Looks at that file take turns.
    pub file_queue: Queue,
    /// Set if it belongs to a folder, whose own workspace stores it and saves it to its file.
    pub remote: Option<RemoteFile>,
    handles: Rc<()>,
}

impl OpenDocument {
    pub fn new(
        key: u64,
        (replica, editor): (Replica, Editor),
        settings: Settings,
        preferences: Preferences,
    ) -> Self {
        let mut ui = EditorUi::new(Session::new(editor), settings, preferences);
        ui.awaits_history = !replica.knows_history();
        Self {
            key,
            ui,
            replica,
            room: RoomState::default(),
            file: None,
            file_queue: Queue::default(),
            remote: None,
            handles: Rc::default(),
        }
    }

    pub fn handle(&self) -> DocumentHandle {
        DocumentHandle { key: self.key, _count: Rc::clone(&self.handles) }
    }

    pub fn has_handles(&self) -> bool {
        Rc::strong_count(&self.handles) > 1
    }

    /// Of its file, from the root on.
    pub fn path(&self) -> Option<&Path> {
        let remote = self.remote.as_ref().map(|remote| remote.status.path.as_ref());
        remote.or(self.file.as_ref().map(|binding| &*binding.path))
    }

    /// Whether storage, or the file that a folder keeps it in, is yet to get some of its steps.
    pub fn has_unsaved(&self) -> bool {
        let position = self.replica.outline().ledger.at.position;
        self.replica.has_unsaved(self.editor())
            || self.remote.as_ref().is_some_and(|remote| remote.is_saving(position))
    }

    pub fn editor(&self) -> &Editor {
        &self.ui.session.editor
    }

    pub fn storage_failure(&self) -> Option<String> {
        match self.replica.status(self.editor()) {
            SaveStatus::Failed(cause) => Some(cause),
            _ => None,
        }
    }

    /// Whether it is still needed in the background: storage or its file lacks steps, or a person may draw for that file.
    pub fn is_needed(&self) -> bool {
        let is_linked = self.replica.outline().sharing.link.is_some();
        !self.replica.is_finished(self.editor())
            || self.has_unsaved()
            || self.has_steps_for_file()
            || (self.file.is_some() && is_linked)
    }
}

impl WorkspaceState {
    /// Where an open document is stored.
    pub(super) fn host_of(&self, key: u64) -> Rc<dyn Host> {
        match self.document(key).and_then(|document| document.remote.as_ref()) {
            Some(remote) => Rc::clone(&remote.connection) as _,
            None => Rc::clone(&self.ports.host),
        }
    }

    pub(super) fn handle_of(&self, id: &str) -> Option<DocumentHandle> {
        self.documents().find(|document| document.replica.id() == id).map(OpenDocument::handle)
    }

    pub(super) fn open_in_background(
        &mut self,
        opened: (Replica, Editor),
        remote: Option<RemoteFile>,
    ) -> DocumentHandle {
        let key = self.next_number();
        let mut document = OpenDocument::new(key, opened, self.ui().settings(), self.ui().preferences);
        document.remote = remote;
        document.ui.session.paused = self.ui().session.paused;
        let handle = document.handle();
        self.background.push(document);
        self.tell(key, ReplicaEvent::Opened);
        handle
    }

    /// Until others have been used since.
    pub(super) fn keep_open_a_while(&mut self, handle: &DocumentHandle) {
        self.recent.retain(|other| other.key != handle.key);
        if self.document(handle.key).is_some_and(|document| document.path().is_some()) {
            self.recent.push_back(handle.clone());
        }
        if self.recent.len() > KEPT_OPEN
            && let Some(oldest) = self.recent.pop_front().filter(|oldest| oldest.key != self.active.key)
        {
            self.tell(oldest.key, ReplicaEvent::Left);
        }
    }

    /// Gives an event to the replica of an open document, and issues what that asks for.
    pub(super) fn tell(&mut self, key: u64, event: ReplicaEvent) {
        let now = self.ports.host.now();
        let has_screen = self.ports.has_screen();
        let is_active = key == self.active.key;
        let host = self.host_of(key);
        let brings_history = matches!(event, ReplicaEvent::Recalled(_) | ReplicaEvent::Reloaded(_));
        let Some(document) = self.open_document(key) else { return };
        let revision = document.ui.session.revision();
        let had_failed = document.storage_failure().is_some();
        let position = document.replica.outline().ledger.at.position;
        let was_stored = document.replica.is_stored();
        let effects = document.ui.follow_log(|editor, gesture_at| {
            editor.now = now;
            document.replica.gesture_at = gesture_at;
            document.replica.handle(editor, event)
        });
        document.ui.awaits_history = !document.replica.knows_history();
        if !is_active {
            document.ui.ui_requests.clear();
        }
        // A screen's shell says so sooner, with `Event::Written`.
        if !has_screen && document.replica.outline().ledger.at.position != position {
            document.room.command(SyncCommand::Stored);
        }
        let id = document.replica.id().to_owned();
        let has_changed = brings_history || document.ui.session.revision() != revision;
        let has_recovered = had_failed && document.storage_failure().is_none();
        let is_newly_stored = !was_stored && document.replica.is_stored();
        for effect in effects {
            match effect {
                ReplicaEffect::Tell(text) => self.warn_about(key, text),
                ReplicaEffect::CannotRecall(error) => {
                    self.unreadable = Some((
                        id.clone(),
                        format!("This document's history would not open. {}", error.message),
                    ));
                    self.agent.warn(Some(key), error.message);
                }
                effect => {
                    let answer = carry_out(&host, &id, effect);
                    self.spawn(answer.map(move |event| Some(Event::Replica(key, event?))));
                }
            }
        }
        if is_active && has_changed {
            self.mark_edited();
        }
        self.is_view_changed |= has_changed && self.is_beside(key);
        if is_newly_stored {
            self.emit(Effect::FirstStored);
            self.remember_place();
        }
        // Storage works again, so it may take the documents that were left too.
        if is_active && has_recovered {
            self.retry_saving();
        }
    }

    pub(super) fn retry_saving(&mut self) {
        for key in self.document_keys() {
            self.tell(key, ReplicaEvent::Poked);
        }
    }

    /// Such a document is stored with its first step, and goes away if another opens before that.
    pub(super) fn is_on_untouched_blank(&self) -> bool {
        self.active.replica.is_untouched_blank() && !self.ui().is_pressed()
    }
}

impl Workspace {
    /// Compares every open document with storage again.
    pub fn retry_saving(&self) {
        self.update(WorkspaceState::retry_saving);
    }

    /// Stores the active document, though it is blank or another tab has deleted it.
    pub fn keep_document(&self) {
        self.update(|state| state.tell(state.active.key, ReplicaEvent::Kept));
    }

    pub(super) fn active_key(&self) -> u64 {
        self.read(|state| state.active.key)
    }

    /// It also resolves if the document closes.
    pub(super) async fn until_document(&self, key: u64, holds: impl Fn(&Replica, &Editor) -> bool) {
        let is_done = |open: &OpenDocument| open.key != key || holds(&open.replica, open.editor());
        self.until(|state| state.documents().all(is_done)).await;
    }

    /// Resolves once the active document is saved, or saving it has failed.
    pub(super) async fn until_saved(&self) {
        self.until_document(self.active_key(), Replica::is_settled).await;
    }

    pub(super) async fn until_history_is_known(&self, key: u64) {
        // A hidden tab has no first frame to wait for.
        if self.read(|state| state.document(key).is_some_and(|document| !document.replica.knows_history())) {
            self.update(|state| state.tell(key, ReplicaEvent::Opened));
        }
        self.until_document(key, |replica, _| replica.knows_history()).await;
    }

    /// Takes in what others have saved up to this moment. A frozen tab, or another program, announces nothing.
    pub(super) async fn catch_up(&self, key: u64) {
        let answered = self.update(|state| {
            state.tell(key, ReplicaEvent::Poked);
            state.open_document(key).map_or(0, |document| document.replica.reads_answered())
        });
        // The first answer may be to a read that was already under way.
        self.until_document(key, |replica, _| !replica.is_busy() || replica.reads_answered() >= answered + 2)
            .await;
    }
}
