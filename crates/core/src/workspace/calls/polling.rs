//! For a shell that is told of no changes: looking at storage and at the files, and a last save at its end.

use crate::replica::ReplicaEvent;
use crate::workspace::files::board;
use crate::workspace::{Workspace, WorkspaceState};
use futures::future::{join_all, select};

/// How long [`Workspace::close`] waits for rooms to take the last changes.
const CLOSE_MS: u32 = 2000;

impl WorkspaceState {
    /// A person who has the folder open pauses every agent in it.
    fn follow_pause(&mut self) {
        self.active.ui.session.paused = board::PAUSES.has_root(&self.ports);
    }
}

impl Workspace {
    pub async fn poll(&self) {
        self.update(
            |state| if state.server.is_serving() { state.follow_agents() } else { state.follow_pause() },
        );
        self.look_for_changes().await;
        self.listen_to_files().await;
        self.update(|state| state.answer_waiters(state.ports.host.now()));
    }

    pub(in crate::workspace) async fn look_for_changes(&self) {
        for key in self.read(WorkspaceState::document_keys) {
            self.look_at_document(key).await;
        }
    }

    pub(super) async fn look_at_document(&self, key: u64) {
        // A replica whose storage has failed tries again in its own time.
        if self.read(|state| state.document(key).is_some_and(|document| document.storage_failure().is_none()))
        {
            self.catch_up(key).await;
        }
        self.follow_file(key).await;
        self.build_saved(key).await;
    }

    /// `is_general` unless the call is for one file, which is looked at when it is found.
    pub(super) async fn begin_call(&self, is_general: bool) {
        if self.ports().has_screen() {
            // The person has been told of all that came before.
            return self.update(|state| state.agent.forget_warnings());
        }
        self.update(|state| {
            state.follow_pause();
            state.documents_mut().for_each(|document| document.retry_file());
        });
        if is_general {
            self.look_for_changes().await;
            self.update(|state| state.answer_waiters(state.ports.host.now()));
        }
    }

    /// At the shell's end: tries once more to save, and gives rooms a moment to take the last changes. Returns a message
    /// for each document whose work is still not saved.
    pub async fn close(&self) -> Vec<String> {
        let _turn = self.0.call_order.turn(Vec::new()).await;
        self.update(|state| {
            state.answer_waiters(u64::MAX);
            state.documents_mut().for_each(|document| document.retry_file());
            state.stop_serving();
        });
        for key in self.read(WorkspaceState::document_keys) {
            self.catch_up(key).await;
            self.follow_file(key).await;
            self.build_saved(key).await;
        }
        let clients = self.update(|state| {
            let behind = state
                .documents_mut()
                .filter(|document| !document.replica.outline().ledger.waiting.is_empty());
            Vec::from_iter(behind.filter_map(|document| document.room.leave()))
        });
        select(join_all(clients), self.ports().host.pause(CLOSE_MS)).await;
        for key in self.read(WorkspaceState::document_keys) {
            self.update(|state| state.tell(key, ReplicaEvent::Left));
            self.until_document(key, |replica, _| replica.is_idle()).await;
        }
        self.read(|state| {
            let mut messages = Vec::new();
            for document in state.documents() {
                let name = &document.ui.document().name;
                messages.extend(document.unsaved_file());
                messages.extend(
                    document
                        .risk_of_loss()
                        .map(|cause| format!("The latest steps of {name} are lost. {cause}")),
                );
            }
            messages
        })
    }
}
