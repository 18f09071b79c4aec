//! The library's listing, what the person does to its documents, and moving from one document to another.

use super::bookmarks::WayBack;
use super::open_document::{DocumentHandle, OpenDocument};
use super::source_file::SourceFile;
use super::{Effect, Workspace, WorkspaceState};
use crate::document::Document;
use crate::edit::{Actor, Dialog, Editor, InputOwner, Interruption};
use crate::error::{Code, Result, quoted};
use crate::gesture::{EditorUi, UiRequest};
use crate::replica::library::{self, StoredDocument};
use crate::replica::{DocumentSummary, Replica, ReplicaEvent};
use crate::sharing::links::{self, Destination};
use crate::{ensure, error};
use std::sync::Arc;

/// As of the last [`Workspace::refresh_library`]. A list that has not changed keeps its address.
#[derive(Default)]
pub struct Library {
    /// The active document is first, unless it is a folder's.
    pub entries: Arc<Vec<StoredDocument>>,
    pub bin: Arc<Vec<StoredDocument>>,
    /// The folder that was shown when New was pressed.
    folder_for_new: String,
}

fn replace_if_other(list: &mut Arc<Vec<StoredDocument>>, new: Vec<StoredDocument>) {
    if **list != new {
        *list = Arc::new(new);
    }
}

impl WorkspaceState {
    /// Open documents are listed as they are in memory.
    fn with_open_documents(&self, mut stored: Vec<StoredDocument>) -> Vec<StoredDocument> {
        let is_shown = self.ui().input_owner().dialog() == Some(Dialog::Library);
        let summary_of = if is_shown { DocumentSummary::illustrated } else { DocumentSummary::plain };
        let mut entries = Vec::new();
        let is_at_work = |open: &&OpenDocument| open.key == self.active.key || open.is_needed();
        for open in self.documents().filter(|open| open.remote.is_none()).filter(is_at_work) {
            let id = open.replica.id();
            let sharing = stored.extract_if(.., |entry| entry.id == id).next().map(|entry| entry.sharing);
            let summary = Some(summary_of(open.ui.document(), self.ports.host.now()));
            entries.push(StoredDocument { id: id.into(), summary, sharing: sharing.unwrap_or_default() });
        }
        entries.extend(stored);
        entries
    }

    /// The entries whose names are taken.
    pub(super) fn lasting_entries(&self) -> Vec<StoredDocument> {
        let is_passing =
            |entry: &StoredDocument| self.is_on_untouched_blank() && entry.id == self.document_id();
        self.library.entries.iter().filter(|entry| !is_passing(entry)).cloned().collect()
    }

    pub(super) fn forget_folder_for_new(&mut self) {
        if self.ui().input_owner() != InputOwner::Switching {
            self.library.folder_for_new.clear();
        }
    }

    fn way_back(&self) -> WayBack {
        let is_worth_it = !self.active.replica.is_untouched_blank();
        is_worth_it.then(|| (self.document_id().into(), self.ui().document().name.clone()))
    }
}

impl Workspace {
    fn entries(&self) -> Arc<Vec<StoredDocument>> {
        self.read(|state| Arc::clone(&state.library.entries))
    }

    pub(super) fn client_id(&self) -> u64 {
        self.read(|state| state.client_id)
    }

    pub(super) fn is_active(&self, id: &str) -> bool {
        self.read(|state| state.document_id() == id)
    }

    /// If storage does not answer, it still lists the open documents.
    pub async fn refresh_library(&self) {
        let stored = library::list(&*self.ports().host).await.unwrap_or_default();
        let mut entries = self.read(|state| state.with_open_documents(stored));
        let binned = entries
            .extract_if(.., |entry| entry.sharing.location.binned.is_some() && !self.is_active(&entry.id));
        let bin = binned.filter(|entry| entry.sharing.location.binned != Some(0)).collect();
        // An agent that is alone tells documents apart by their paths, and a new name would go into their files.
        if self.ports().has_screen() {
            self.rename_duplicates(&mut entries).await;
        }
        self.update(|state| {
            replace_if_other(&mut state.library.entries, entries);
            replace_if_other(&mut state.library.bin, bin);
        });
    }

    async fn rename_duplicates(&self, entries: &mut [StoredDocument]) {
        let lasting = &entries[usize::from(self.read(WorkspaceState::is_on_untouched_blank))..];
        for (id, name) in library::renamings(lasting) {
            let summary =
                entries.iter_mut().find(|entry| entry.id == id).and_then(|entry| entry.summary.as_mut());
            if let (Some(summary), Ok(())) = (summary, self.rename(&id, name.clone()).await) {
                self.say(format!(
                    "Two documents were called {}, so one is now {}.",
                    quoted(&summary.name),
                    quoted(&name)
                ));
                summary.name = name;
            }
        }
    }

    async fn rename(&self, id: &str, name: String) -> Result<()> {
        let request = library::renaming(name.clone());
        let applied = self.update(|state| {
            let document = state.documents_mut().find(|document| document.replica.id() == id)?;
            let key = document.key;
            let applied = document.ui.session.apply(request);
            state.tell(key, ReplicaEvent::Edited);
            state.mark_edited();
            Some(applied.map(drop))
        });
        match applied {
            Some(result) => result,
            None => library::rename(&*self.ports().host, id, name, self.client_id()).await,
        }
    }

    pub async fn make_missing_thumbnails(&self) {
        for entry in self.entries().iter() {
            let Some(summary) = library::illustrate(&*self.ports().host, entry).await else { continue };
            self.update(|state| {
                let mut entries = Vec::clone(&state.library.entries);
                if let Some(listed) = entries.iter_mut().find(|listed| listed.id == entry.id) {
                    listed.summary = Some(summary);
                }
                state.library.entries = Arc::new(entries);
            });
        }
    }

    /// Lists again what a dialog shows, if it is open.
    pub(super) fn refresh_dialog(&self, dialog: Dialog) {
        match self.look(|ui| ui.input_owner().dialog()) {
            Some(open) if open != dialog => {}
            Some(Dialog::Versions) => self.change_versions(None),
            Some(Dialog::Library) => self.spawn(async |workspace| {
                workspace.refresh_library().await;
                workspace.make_missing_thumbnails().await;
            }),
            _ => {}
        }
    }

    /// The person may always leave. The agent's turn can have ended while it waited.
    pub(super) async fn ensure_may_leave(&self, actor: Actor) -> Result<()> {
        if actor == Actor::Person {
            return Ok(());
        }
        // A screen has a banner for unsaved documents. Without one, nobody would hear of them again.
        if !self.ports().has_screen() {
            self.catch_up(self.active_key()).await;
            if let Some(cause) = self.read(|state| state.active.risk_of_loss()) {
                return Err(error!(Busy, "The open document is not saved. {cause} Export it, or make room."));
            }
        }
        self.note_focus();
        self.look(|ui| ui.session.ensure_unpaused().and_then(|()| ui.session.allow(Interruption::Leaving)))
    }

    pub(super) fn switch_to(&self, opened: (Replica, Editor)) -> WayBack {
        self.update(|state| {
            let way_back = state.way_back();
            state.switch_to_new(opened);
            way_back
        })
    }

    pub(super) fn activate(&self, handle: &DocumentHandle) -> WayBack {
        self.update(|state| {
            let way_back = state.way_back().filter(|_| state.active.key != handle.key);
            state.activate(handle.key);
            way_back
        })
    }

    pub(super) async fn create(&self, document: Document, actor: Actor) -> Result<WayBack> {
        self.ensure_may_leave(actor).await?;
        Ok(self.switch_to(library::begin(&*self.ports().host, document, self.client_id())))
    }

    pub(super) async fn open(&self, id: &str, actor: Actor) -> Result<WayBack> {
        if self.is_active(id) {
            return Ok(None);
        }
        self.ensure_may_leave(actor).await?;
        if let Some(handle) = self.read(|state| state.handle_of(id)) {
            return Ok(self.activate(&handle));
        }
        if let Some(path) = self.read(|state| state.folder.as_ref()?.path_of(id)) {
            let handle = self.load_remote(&path, false).await?;
            self.ensure_may_leave(actor).await?;
            return Ok(self.activate(&handle));
        }
        let opened = library::open(&*self.ports().host, id, self.client_id()).await.inspect_err(|error| {
            if error.code == Code::UnsupportedFile {
                self.update(|state| state.report_unreadable(id, &error.message));
            }
        })?;
        self.ensure_may_leave(actor).await?;
        let way_back = self.switch_to(opened);
        if self.ports().files().is_some() {
            (self.lazy().await?.bind_again)(self).await;
        }
        Ok(way_back)
    }

    /// Runs one of the person's actions after those that they asked for earlier, between two listings.
    pub(super) fn in_turn<T>(&self, action: impl AsyncFnOnce(&Self) -> Result<T> + 'static) {
        self.in_order(async |workspace| workspace.between_listings(action).await);
    }

    /// Likewise for an action that has nothing to do with the library's listing.
    pub(super) fn in_order<T>(&self, action: impl AsyncFnOnce(&Self) -> Result<T> + 'static) {
        let turn = self.0.person_queue.turn();
        self.spawn(async |workspace| {
            let _turn = turn.await;
            workspace.check(action(workspace).await);
        });
    }

    async fn between_listings<T>(&self, action: impl AsyncFnOnce(&Self) -> Result<T>) -> Result<()> {
        self.refresh_library().await;
        self.check(action(self).await);
        self.refresh_library().await;
        Ok(())
    }

    /// Until the person's choice has opened, nothing that they do can land in the document that they are leaving.
    pub(super) fn switching<T>(
        &self,
        focuses_canvas: bool,
        opening: impl AsyncFnOnce(&Self) -> Result<T> + 'static,
    ) {
        self.update_ui(|ui| ui.hand_to(InputOwner::Switching));
        self.in_turn(async move |workspace| {
            workspace.end_switching(focuses_canvas, opening(workspace).await)
        });
    }

    /// Likewise for a tab or a file, which need no listing of the library.
    pub(super) fn switching_directly<T>(&self, opening: impl AsyncFnOnce(&Self) -> Result<T> + 'static) {
        self.update_ui(|ui| ui.hand_to(InputOwner::Switching));
        self.in_order(async move |workspace| workspace.end_switching(false, opening(workspace).await));
    }

    fn end_switching<T>(&self, focuses_canvas: bool, result: T) -> T {
        self.update_ui(EditorUi::hand_back);
        if focuses_canvas && self.look(|ui| ui.input_owner().is_canvas()) {
            self.update(|state| state.emit(Effect::Request(UiRequest::FocusCanvas)));
        }
        result
    }

    /// Opens the dialog for a new document that goes into this folder.
    pub fn begin_new_in(&self, folder: String) {
        self.update_ui(|ui| ui.open_dialog(Dialog::NewDocument));
        self.update(|state| state.library.folder_for_new = folder);
    }

    /// Opens a new document, under a free name.
    pub fn add_document(&self, document: Document) {
        self.add_document_of(document, None);
    }

    pub(super) fn add_document_of(&self, mut document: Document, source: Option<SourceFile>) {
        self.switching(true, async move |workspace| {
            document.rename(&library::free_name(
                &document.name,
                workspace.read(WorkspaceState::lasting_entries).iter(),
            ));
            let folder = workspace.update(|state| std::mem::take(&mut state.library.folder_for_new));
            workspace.create(document.clone(), Actor::Person).await?;
            let id = workspace.read(|state| state.document_id().to_owned());
            if let Some(source) = source {
                workspace.update(|state| state.source_files.insert(id.clone(), source.opened_as(document)));
            }
            if folder.is_empty() { Ok(()) } else { workspace.move_to_folder(&id, &folder).await }
        });
    }

    pub fn open_document(&self, id: String) {
        self.switching(true, async move |workspace| workspace.open(&id, Actor::Person).await);
    }

    /// Any document of the library, with the steps that are not saved yet.
    pub(super) async fn load_document(&self, id: &str) -> Result<Document> {
        match self
            .read(|state| Some(state.documents().find(|open| open.replica.id() == id)?.ui.document().clone()))
        {
            Some(document) => Ok(document),
            None => library::document(&*self.ports().host, id).await,
        }
    }

    pub fn duplicate_document(&self, id: String) {
        self.in_turn(async move |workspace| {
            let entries = workspace.entries();
            let copy =
                library::store_new(&*workspace.ports().host, workspace.load_document(&id).await?, &entries)
                    .await?;
            if let Some(original) = entries.iter().find(|entry| entry.id == id && !entry.folder().is_empty())
            {
                workspace.move_to_folder(&copy.id, original.folder()).await?;
            }
            workspace.say(format!("Made the copy {}.", quoted(copy.name())));
            Ok(())
        });
    }

    /// The person stays where they are.
    pub fn rename_document(&self, id: String, wanted: String) {
        self.in_turn(async move |workspace| {
            let name = library::free_name(&wanted, workspace.entries().iter().filter(|entry| entry.id != id));
            if name != wanted {
                workspace.say(format!("That name is taken, so this is {}.", quoted(&name)));
            }
            workspace.rename(&id, name).await
        });
    }

    async fn move_to_folder(&self, id: &str, folder: &str) -> Result<()> {
        self.until_saved().await;
        links::file_in(&*self.ports().host, id, folder).await?;
        self.retry_saving();
        Ok(())
    }

    pub fn put_in_folder(&self, id: String, folder: String) {
        self.in_turn(async move |workspace| {
            let is_blank = workspace.is_active(&id) && workspace.read(WorkspaceState::is_on_untouched_blank);
            ensure!(!is_blank, NotFound, "Draw something in it first.");
            workspace.move_to_folder(&id, &folder).await
        });
    }

    /// Opens another document, if the person is in this one. Returns whether this one is stored.
    async fn leave(&self, id: &str) -> Result<bool> {
        if !self.is_active(id) {
            self.update(|state| state.tabs.remove(id));
            return Ok(true);
        }
        let others = Vec::from_iter(self.entries().iter().filter(|entry| entry.id != id).cloned());
        self.until_saved().await;
        let is_stored = !self.read(WorkspaceState::is_on_untouched_blank);
        match others.iter().find(|entry| entry.summary.is_some()) {
            Some(next) => self.open(&next.id, Actor::Person).await?,
            None => self.switch_to(library::blank(&*self.ports().host, &others, self.client_id())),
        };
        self.update(|state| state.tabs.remove(id));
        Ok(is_stored)
    }

    /// From this device alone, for good.
    pub fn delete_document(&self, id: String) {
        self.in_turn(async move |workspace| {
            workspace.leave(&id).await?;
            workspace.update(|state| state.background.retain(|document| document.replica.id() != id));
            links::delete(&*workspace.ports().host, &id).await?;
            workspace.update(WorkspaceState::look_at_revocations);
            // There may be room now.
            workspace.retry_saving();
            Ok(())
        });
    }

    /// `otherwise` runs if storage does not take it, as when that is full.
    pub fn put_in_bin(&self, id: String, name: String, otherwise: impl FnOnce() + 'static) {
        self.in_turn(async move |workspace| {
            let devices = if workspace.read(|state| state.devices.key.is_some()) {
                ", on all your devices"
            } else {
                ""
            };
            match workspace.relocate(&id, Destination::Bin).await {
                Ok(true) => workspace.say(format!("{} is in the bin{devices}.", quoted(&name))),
                Ok(false) => {}
                Err(_) => otherwise(),
            }
            Ok(())
        });
    }

    /// Takes a document out of the bin, or deletes it on every device.
    pub fn move_document(&self, id: String, destination: Destination) {
        if destination == Destination::Nowhere && self.read(|state| state.devices.key.is_none()) {
            return self.delete_document(id);
        }
        self.in_turn(async move |workspace| workspace.relocate(&id, destination).await);
    }

    /// `false` for a blank document that was never stored, which simply goes.
    async fn relocate(&self, id: &str, destination: Destination) -> Result<bool> {
        if destination != Destination::Library && !self.leave(id).await? {
            return Ok(false);
        }
        links::put(&*self.ports().host, id, destination).await?;
        self.update(WorkspaceState::look_at_revocations);
        self.retry_saving();
        Ok(true)
    }
}
