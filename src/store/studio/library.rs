//! The library: listing, opening, making and deleting documents.

use super::loading::{LibraryEntry, Loaded, entries, load};
use super::saver::{Saver, explain};
use super::whereabouts::Last;
use super::{Studio, put};
use crate::document::{Document, unused_name};
use crate::edit::{Arrangement, Session};
use crate::error;
use crate::error::{Error, Result};
use crate::format::stored::Head;
use crate::platform::browser::{self, spawn};
use crate::platform::database::{Database, NAME};
use crate::platform::shelf;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

fn unavailable(error: JsValue) -> Error {
    error!(NotFound, "{}", explain(&error))
}

impl Studio {
    /// Lists what is stored, with the open document and any that could not be saved as they are in memory.
    pub async fn refresh_library(&'static self) {
        let stored = async { entries(&self.database().await?).await }.await;
        let state = self.state();
        let in_memory = |saver: &Saver, document: &Document, is_open| LibraryEntry {
            id: saver.id.clone(),
            name: document.name.clone(),
            head: Ok(Head::of(document, 0, browser::now())),
            is_open,
        };
        let mut listed = vec![in_memory(&state.saver, state.session.document(), true)];
        listed.extend(state.parked.iter().map(|(saver, document, _)| in_memory(saver, document, false)));
        for entry in stored.map(|(entries, _)| entries).unwrap_or_default() {
            if listed.iter().all(|listed| listed.id != entry.id) {
                listed.push(entry);
            }
        }
        put(self.library, listed);
    }

    /// Returns the id and name of the document that was left, if there is anything to go back to.
    async fn switch(
        &'static self,
        saver: Saver,
        document: Document,
        revision: u64,
    ) -> Result<Option<(String, String)>> {
        self.until_saved().await;
        let left = {
            let state = &mut *self.state();
            state.session.ensure_idle()?;
            let (old, left) = (std::mem::replace(&mut state.saver, saver), state.session.document().clone());
            let way_back =
                (old.is_stored() || old.has_unsaved()).then(|| (old.id.clone(), left.name.clone()));
            state.visited.push(Last {
                document: old.id.clone(),
                place: state.session.place,
                viewport: self.viewport.get_untracked(),
            });
            state.parked.retain(|(parked, ..)| parked.id != state.saver.id);
            if old.has_unsaved() {
                state.parked.push((old, left, state.session.revision()));
            }
            state.session.open(document, revision);
            state.last_stroke_end = None;
            way_back
        };
        self.adjust(|settings| settings.doubled_axis = None);
        self.peek.set(None);
        self.flash.set(None);
        self.show_whole();
        self.recall_place();
        self.publish();
        self.remember_place();
        self.retry_saving();
        Ok(left)
    }

    /// A name that no other document has, as near to `wanted` as can be.
    pub fn free_name(&self, wanted: &str) -> String {
        self.library.with_untracked(|library| {
            unused_name(wanted, |name| library.iter().any(|entry| entry.name == name))
        })
    }

    pub(super) async fn create(&'static self, document: Document) -> Result<Option<(String, String)>> {
        self.switch(Saver::unstored(&document, 0), document, 0).await
    }

    async fn read(&'static self, id: &str) -> Result<Loaded> {
        load(&self.database().await.map_err(unavailable)?, id).await.map_err(unavailable)?
    }

    pub(super) async fn open(&'static self, id: &str) -> Result<Option<(String, String)>> {
        if self.state().saver.id == id {
            return Ok(None);
        }
        self.until_saved().await;
        self.state().session.ensure_idle()?;
        let position = self.state().parked.iter().position(|(saver, ..)| saver.id == id);
        if let Some(position) = position {
            let (saver, document, revision) = self.state().parked.remove(position);
            return self.switch(saver, document, revision).await;
        }
        let Loaded { document, revision, token } = self.read(id).await.inspect_err(|error| {
            if error.code == crate::error::Code::UnsupportedFile {
                self.unreadable.set(Some((id.into(), error.message.clone())));
            }
        })?;
        self.switch(Saver::new(id.into(), &document, revision, Some(token)), document, revision).await
    }

    /// Runs one of the person's library actions, and then lists again.
    fn in_library<T>(&'static self, action: impl Future<Output = Result<T>> + 'static) {
        self.cancel_gesture();
        spawn(async move {
            self.refresh_library().await;
            self.notices.check(action.await);
            self.until_saved().await;
            self.refresh_library().await;
        });
    }

    /// Opens a new document, under a free name.
    pub fn add_document(&'static self, mut document: Document) {
        self.in_library(async move {
            let is_kept = {
                let saver = &self.state().saver;
                saver.is_stored() || saver.has_unsaved()
            };
            // A blank document that was never drawn on goes away, and its name with it.
            self.library.update(|library| library.retain(|entry| is_kept || !entry.is_open));
            document.structure_mut().name = self.free_name(&document.name);
            self.create(document).await
        });
    }

    pub fn open_document(&'static self, id: String) {
        self.in_library(async move { self.open(&id).await });
    }

    fn in_memory(&self, id: &str) -> Option<Document> {
        let state = self.state();
        let parked = state.parked.iter().find(|(saver, ..)| saver.id == id).map(|(_, document, _)| document);
        parked.or((state.saver.id == id).then(|| state.session.document())).cloned()
    }

    pub fn duplicate_document(&'static self, id: String) {
        self.in_library(async move {
            let mut copy = match self.in_memory(&id) {
                Some(document) => document,
                None => self.read(&id).await?.document,
            };
            copy.structure_mut().name = self.free_name(&copy.name);
            shelf::save_whole(&self.database().await.map_err(unavailable)?, &browser::token(), None, &copy, 0)
                .await
                .map_err(unavailable)
        });
    }

    /// Without an id, the open document. The person stays where they are.
    pub fn rename_document(&'static self, id: Option<String>, name: String) {
        self.in_library(async move {
            let id = id.unwrap_or_else(|| self.state().saver.id.clone());
            let taken = |name: &str| {
                self.library.with_untracked(|library| {
                    library.iter().any(|entry| entry.id != id && entry.name == name)
                })
            };
            let rename = Arrangement::Rename(unused_name(&name, taken));
            if self.in_memory(&id).is_some() {
                self.open(&id).await?;
                self.act_beside_gesture(|session| session.arrange(rename));
                return Ok(());
            }
            let Loaded { document, revision, token } = self.read(&id).await?;
            let renamed = Session::new(document.clone(), revision).arrange(rename)?.document;
            let database = self.database().await.map_err(unavailable)?;
            shelf::save_whole(&database, &id, Some((&token, &document)), &renamed, revision + 1)
                .await
                .map_err(unavailable)?;
            self.state().channel.post(&id);
            Ok(())
        });
    }

    pub fn delete_document(&'static self, id: String) {
        self.in_library(async move {
            if self.state().saver.id == id {
                let next = self.library.with_untracked(|library| {
                    library.iter().find(|entry| !entry.is_open && entry.head.is_ok()).cloned()
                });
                let blank = Document::open_canvas("Untitled");
                match next {
                    Some(next) => self.open(&next.id).await?,
                    None => self.switch(Saver::new(browser::token(), &blank, 0, None), blank, 0).await?,
                };
            }
            self.state().parked.retain(|(saver, ..)| saver.id != id);
            shelf::delete(&self.database().await.map_err(unavailable)?, &id).await.map_err(unavailable)
        });
    }

    /// Offers a document's stored data as it is, for one that will not open. With no id, all that is stored.
    pub fn download_stored(&'static self, id: String) {
        self.in_library(async move {
            let json = if id.is_empty() {
                Database::dump(NAME).await
            } else {
                shelf::dump(&self.database().await.map_err(unavailable)?, &id).await
            };
            let json = json.map_err(unavailable)?;
            self.notices.offer("pixel-duet-stored-data.json", "application/json", json.as_bytes(), &[]);
            Ok(())
        });
    }
}
