//! The library's listing, and the person's and the agent's moves from one document to another.

use super::documents::Documents;
use super::files::Files;
use super::ui::{DeskStore, focus_canvas};
use crate::platform::browser::{now, spawn};
use crate::platform::database::{IndexedDb, NAME, explain};
use crate::store::{Private, keep, put};
use futures::lock::Mutex;
use leptos::prelude::*;
use pixel_duet_core::document::Document;
use pixel_duet_core::document::exchange::Export;
use pixel_duet_core::edit::{Actor, Dialog, InputOwner, Interruption};
use pixel_duet_core::error::{Code, Result, quoted};
use pixel_duet_core::gesture::EditorUi;
use pixel_duet_core::replica::DocumentSummary;
use pixel_duet_core::replica::library::{self, StoredDocument};
use pixel_duet_core::sharing::links;
use pixel_duet_core::{ensure, error};

/// The id and name of the document that was left, if there is anything to go back to.
type WayBack = Option<(String, String)>;

pub struct Library {
    ui: &'static DeskStore,
    documents: &'static Documents,
    files: &'static Files,
    /// The person's actions run in the order in which they asked for them.
    pub(super) turn: Mutex<()>,
    /// The folder that was shown when New was pressed.
    folder_for_new: Private<String>,
    /// The open document is first.
    pub entries: RwSignal<Vec<StoredDocument>>,
    pub bin: RwSignal<Vec<StoredDocument>>,
}

impl Library {
    pub(super) fn new(
        ui: &'static DeskStore,
        documents: &'static Documents,
        files: &'static Files,
    ) -> &'static Self {
        let library = keep(Self {
            ui,
            documents,
            files,
            turn: Mutex::new(()),
            folder_for_new: Private::new(String::new()),
            entries: Default::default(),
            bin: Default::default(),
        });
        ui.dialog_closed.listen(|dialog| {
            if *dialog == Dialog::NewDocument && ui.look(EditorUi::input_owner) != InputOwner::Switching {
                library.folder_for_new.borrow().clear();
            }
        });
        library
    }

    /// Lists what is stored, with the documents that this tab holds as they are in memory.
    pub async fn refresh(&self) {
        let stored = library::list(&*self.documents.host()).await.unwrap_or_default();
        let held = self.documents.in_memory().into_iter();
        let is_shown = self.ui.input_owner.get_untracked().dialog() == Some(Dialog::Library);
        let summary_of = if is_shown { DocumentSummary::illustrated } else { DocumentSummary::plain };
        let listed = |(id, document): (String, Document)| {
            let sharing = stored
                .iter()
                .find(|entry| entry.id == id)
                .map(|entry| entry.sharing.clone())
                .unwrap_or_default();
            StoredDocument { id, summary: Some(summary_of(&document, now())), sharing }
        };
        let mut entries: Vec<StoredDocument> = held.map(listed).collect();
        let rest: Vec<StoredDocument> =
            stored.into_iter().filter(|entry| entries.iter().all(|held| held.id != entry.id)).collect();
        entries.extend(rest);
        let binned = entries.extract_if(1.., |entry| entry.sharing.location.binned.is_some());
        put(self.bin, binned.filter(|entry| entry.sharing.location.binned != Some(0)).collect());
        self.part_namesakes(&mut entries).await;
        put(self.entries, entries);
    }

    async fn part_namesakes(&self, entries: &mut [StoredDocument]) {
        let lasting = &entries[usize::from(self.documents.is_untouched_blank())..];
        for (id, name) in library::renamings(lasting) {
            let summary =
                entries.iter_mut().find(|entry| entry.id == id).and_then(|entry| entry.summary.as_mut());
            if let (Some(summary), Ok(())) = (summary, self.rename(&id, name.clone()).await) {
                self.ui.notices.say(format!(
                    "Two documents were called {}, so one is now {}.",
                    quoted(&summary.name),
                    quoted(&name)
                ));
                summary.name = name;
            }
        }
    }

    async fn rename(&self, id: &str, name: String) -> Result<()> {
        match self.documents.apply_to(id, library::renaming(name.clone())) {
            Some(result) => result,
            None => library::rename(&*self.documents.host(), id, name, self.documents.client_id).await,
        }
    }

    pub async fn make_missing_thumbnails(&self) {
        for entry in self.entries.get_untracked() {
            if let Some(summary) = library::illustrate(&*self.documents.host(), &entry).await {
                self.entries.update(|entries| {
                    for listed in entries.iter_mut().filter(|listed| listed.id == entry.id) {
                        listed.summary = Some(summary.clone());
                    }
                });
            }
        }
    }

    /// The entries whose names are taken. A blank document that was never drawn on goes away when another opens.
    pub(super) fn lasting_entries(&self) -> Vec<StoredDocument> {
        let gives_way = self.documents.is_untouched_blank().then(|| self.documents.id());
        self.entries
            .get_untracked()
            .into_iter()
            .filter(|entry| Some(&entry.id) != gives_way.as_ref())
            .collect()
    }

    /// An agent's turn can have ended while it waited.
    fn ensure_may_leave(&self, actor: Actor) -> Result<()> {
        if actor == Actor::Person {
            return Ok(());
        }
        self.ui.note_focus();
        self.ui.look(|ui| ui.session.ensure_unpaused().and_then(|()| ui.session.allow(Interruption::Leaving)))
    }

    pub(super) fn create(&self, document: Document, actor: Actor) -> Result<WayBack> {
        self.ensure_may_leave(actor)?;
        Ok(self.documents.switch_to(library::begin(
            &*self.documents.host(),
            document,
            self.documents.client_id,
        )))
    }

    pub(super) async fn open(&self, id: &str, actor: Actor) -> Result<WayBack> {
        if self.documents.id() == id {
            return Ok(None);
        }
        if self.documents.is_parked(id) {
            return self.ensure_may_leave(actor).map(|()| self.documents.switch_back_to(id));
        }
        let opened = library::open(&*self.documents.host(), id, self.documents.client_id).await.inspect_err(
            |error| {
                if error.code == Code::UnsupportedFile {
                    self.documents.report_unreadable(id, &error.message);
                }
            },
        )?;
        self.ensure_may_leave(actor).map(|()| self.documents.switch_to(opened))
    }

    /// Runs one of the person's actions, and then lists again.
    pub(super) fn in_turn<T>(&'static self, action: impl Future<Output = Result<T>> + 'static) {
        spawn(async move {
            let _turn = self.turn.lock().await;
            self.refresh().await;
            self.ui.notices.check(action.await);
            self.refresh().await;
        });
    }

    /// Until the person's choice has opened, nothing that they do can land in the document that they are leaving.
    pub(super) fn switching<T>(
        &'static self,
        epoch: impl Future<Output = Result<T>> + 'static,
        then: impl FnOnce() + 'static,
    ) {
        self.ui.update_ui(|ui| ui.hand_to(InputOwner::Switching));
        self.in_turn(async move {
            let result = epoch.await;
            self.ui.update_ui(|ui| ui.hand_back());
            then();
            result
        });
    }

    fn leave_for<T>(&'static self, epoch: impl Future<Output = Result<T>> + 'static) {
        self.switching(epoch, || {
            if self.ui.input_owner.get_untracked().is_canvas() {
                focus_canvas();
            }
        });
    }

    /// Opens a new document, under a free name.
    pub fn add_document(&'static self, mut document: Document) {
        self.leave_for(async move {
            document.rename(&library::free_name(&document.name, self.lasting_entries().iter()));
            let folder = std::mem::take(&mut *self.folder_for_new.borrow());
            self.create(document, Actor::Person)?;
            self.put_in_folder(&self.documents.id(), &folder).await
        });
    }

    pub fn open_document(&'static self, id: String) {
        self.leave_for(async move { self.open(&id, Actor::Person).await });
    }

    pub(super) async fn document(&self, id: &str) -> Result<Document> {
        match self.documents.in_memory().into_iter().find(|(held, _)| held == id) {
            Some((_, document)) => Ok(document),
            None => library::document(&*self.documents.host(), id).await,
        }
    }

    /// Opens a copy of the open document, which is the person's own.
    pub fn copy_open_document(&'static self) {
        self.add_document(self.ui.document());
    }

    pub fn duplicate_document(&'static self, id: String) {
        self.in_turn(async move {
            let copy = library::store_new(
                &*self.documents.host(),
                self.document(&id).await?,
                &self.entries.get_untracked(),
            )
            .await?;
            let original = self.entries.get_untracked().into_iter().find(|entry| entry.id == id);
            self.put_in_folder(&copy.id, original.as_ref().map_or("", StoredDocument::folder)).await?;
            self.ui.notices.say(format!("Made the copy {}.", quoted(copy.name())));
            Ok(())
        });
    }

    /// The person stays where they are.
    pub fn rename_document(&'static self, id: String, wanted: String) {
        self.in_turn(async move {
            let name = library::free_name(
                &wanted,
                self.entries.get_untracked().iter().filter(|entry| entry.id != id),
            );
            if name != wanted {
                self.ui.notices.say(format!("That name is taken, so this is {}.", quoted(&name)));
            }
            self.rename(&id, name).await
        });
    }

    /// For a document that is in none yet.
    async fn put_in_folder(&self, id: &str, folder: &str) -> Result<()> {
        if !folder.is_empty() {
            self.documents.until_saved().await;
            links::file_in(&*self.documents.host(), id, folder).await?;
            self.documents.retry_saving();
        }
        Ok(())
    }

    /// Opens the dialog for a document that goes into this folder.
    pub fn begin_new_in(&self, folder: String) {
        self.ui.open_dialog(Dialog::NewDocument);
        *self.folder_for_new.borrow() = folder;
    }

    pub fn file_in(&'static self, id: String, folder: String) {
        self.in_turn(async move {
            ensure!(
                self.documents.id() != id || !self.documents.is_untouched_blank(),
                NotFound,
                "Draw something in it first."
            );
            self.documents.until_saved().await;
            links::file_in(&*self.documents.host(), &id, &folder).await?;
            self.documents.retry_saving();
            Ok(())
        });
    }

    /// Opens another document, if the person is in this one. Returns whether this one is stored.
    pub(super) async fn leave(&self, id: &str) -> Result<bool> {
        let mut others = self.entries.get_untracked();
        others.retain(|entry| entry.id != id);
        if self.documents.id() != id {
            return Ok(true);
        }
        self.documents.until_saved().await;
        let is_stored = !self.documents.is_untouched_blank();
        match others.iter().find(|entry| entry.summary.is_some()) {
            Some(next) => self.open(&next.id, Actor::Person).await?,
            None => self.documents.switch_to(library::blank(
                &*self.documents.host(),
                &others,
                self.documents.client_id,
            )),
        };
        Ok(is_stored)
    }

    /// Takes its turn, so that the file has a name that was typed a moment ago.
    pub(super) fn save_file(&'static self) {
        let id = self.documents.id();
        spawn(async move {
            drop(self.turn.lock().await);
            if let Some(document) = self.ui.notices.check(self.document(&id).await) {
                self.files.export(document.clone(), Export::whole(&document));
            }
        });
    }

    /// For a document that will not open: its data as it is, or with no id, all that is stored.
    pub fn download_stored(&'static self, id: String) {
        self.in_turn(async move {
            let json = if id.is_empty() {
                IndexedDb::dump(NAME).await.map_err(|error| error!(StorageFailed, "{}", explain(&error)))?
            } else {
                library::dump(&*self.documents.host(), &id).await?
            };
            self.ui.notices.offer("pixel-duet-stored-data.json", "application/json", json, &[]);
            Ok(())
        });
    }
}
