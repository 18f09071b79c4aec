//! The entry points of the large features that a first stroke does not need: reading and saving files, and syncing.
//!
//! The rest of the workspace reaches them only through [`super::Ports::lazy_features`]. That lets the page's build move
//! their code into a second wasm module, which loads after the editor has started. A direct call from elsewhere would
//! still work, but would pull the code into the first module.

use super::source_file::SourceFile;
use super::{ImportSource, IncomingFile, LocalTask, Ports, Workspace};
use crate::document::Document;
use crate::edit::{DocumentEpoch, SaveCheck};
use crate::error::Result;
use crate::format::in_place::SaveLimits;
use crate::replica::{Link, Task};
use crate::sharing::library_sync::{self, LibrarySyncEvent};
use crate::sharing::sync_client::{SyncClient, SyncCommand};
use crate::sharing::{Device, Invitation, SyncResult, links};
use futures::channel::mpsc::UnboundedReceiver;
use std::rc::Rc;

const RETRY_MS: u32 = 2000;

type SavedSource = Result<(u128, Vec<String>)>;
type LibraryReport = Rc<dyn Fn(LibrarySyncEvent)>;

/// Each field calls the function that [`LazyFeatures::ALL`] names for it.
pub struct LazyFeatures {
    pub(super) read_file: fn(&Workspace, IncomingFile, ImportSource, DocumentEpoch) -> LocalTask<Result<()>>,
    pub(super) save_source: for<'a> fn(&'a SourceFile, &'a Document) -> LocalTask<'a, SavedSource>,
    pub(super) save_check: fn(SaveLimits, Document) -> Result<SaveCheck>,
    pub(super) bind_again: fn(&Workspace) -> LocalTask<()>,
    pub(super) follow_invitation: fn(&Workspace, Invitation) -> LocalTask<Result<()>>,
    pub(super) share: for<'a> fn(&'a Device, &'a str) -> LocalTask<'a, SyncResult<()>>,
    pub(super) sync_room: fn(SyncClient, u64, UnboundedReceiver<SyncCommand>) -> Task<()>,
    pub(super) sync_library: fn(&Device, Link, UnboundedReceiver<String>, LibraryReport) -> LocalTask<()>,
}

impl LazyFeatures {
    pub const ALL: Self = Self {
        read_file: |workspace, file, source, epoch| Box::pin(workspace.read_file(file, source, epoch)),
        save_source: |source, document| Box::pin(source.save(document)),
        save_check: |limits, held| Ok(Rc::new(limits.checker(held)?)),
        bind_again: |workspace| Box::pin(workspace.bind_again()),
        follow_invitation: |workspace, invitation| Box::pin(workspace.follow_invitation(invitation)),
        share: |device, id| Box::pin(links::share(device, id)),
        sync_room: |client, client_id, commands| Box::pin(client.run(client_id, commands)),
        sync_library: |device, key, changed, report| {
            Box::pin(library_sync::run(device, key, changed, report))
        },
    };

    /// The port of a shell that has all its code from the start.
    pub fn at_once() -> Task<Result<&'static Self>> {
        Box::pin(async { Ok(&Self::ALL) })
    }
}

impl Ports {
    /// For work in the background, which nobody waits on and so may try for as long as it takes.
    pub(super) async fn until_lazy_features(&self) -> &'static LazyFeatures {
        loop {
            match (self.lazy_features)().await {
                Ok(features) => return features,
                Err(_) => self.host.pause(RETRY_MS).await,
            }
        }
    }
}

impl Workspace {
    pub(super) fn lazy(&self) -> Task<Result<&'static LazyFeatures>> {
        (self.ports().lazy_features)()
    }

    /// Starts loading the features before anything needs them, and resolves once they are there.
    pub async fn preload_features(&self) {
        self.ports().until_lazy_features().await;
    }
}
