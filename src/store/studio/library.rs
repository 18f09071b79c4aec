//! The library: listing, opening, making and deleting documents.

use super::loading::{LibraryEntry, Loaded, entries, load};
use super::saver::Saver;
use super::whereabouts::Last;
use super::{Studio, put};
use crate::document::{Document, unused_name};
use crate::edit::{Actor, Arrangement, Command, Holder, Intrusion, Request, Session};
use crate::error;
use crate::error::{Code, Error, Result, quoted};
use crate::format::stored::Head;
use crate::platform::browser::{self, spawn};
use crate::platform::database::{Database, NAME, explain};
use crate::platform::shelf;
use futures::lock::Mutex;
use leptos::prelude::*;
use std::rc::Rc;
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
        let mut listed = vec![in_memory(&state.saver, state.desk.session.document(), true)];
        listed.extend(state.parked.iter().map(|(saver, document, _)| in_memory(saver, document, false)));
        for entry in stored.map(|(entries, _)| entries).unwrap_or_default() {
            if listed.iter().all(|listed| listed.id != entry.id) {
                listed.push(entry);
            }
        }
        put(self.library, listed);
    }

    pub fn document_id(&self) -> String {
        self.state().saver.id.clone()
    }

    /// Waits until the open document may be left. An agent's turn can have ended while it waited.
    async fn ready_to_leave(&'static self, actor: Actor) -> Result<()> {
        self.until_saved().await;
        if actor == Actor::Agent {
            self.note_focus();
            self.look(|desk| {
                desk.session.ensure_unpaused().and_then(|()| desk.session.allow(Intrusion::Leaving))
            })?;
        }
        Ok(())
    }

    /// Returns the id and name of the document that was left, if there is anything to go back to.
    fn switch(&'static self, saver: Saver, document: Document, revision: u64) -> Option<(String, String)> {
        let way_back = {
            let state = &mut *self.state();
            let (old, left) = (std::mem::replace(&mut state.saver, saver), state.desk.document().clone());
            let way_back =
                (old.is_stored() || old.has_unsaved()).then(|| (old.id.clone(), left.name.clone()));
            state.visited.push(Last {
                document: old.id.clone(),
                place: state.desk.session.place,
                viewport: state.desk.viewport,
            });
            if old.has_unsaved() {
                state.parked.push((old, left, state.desk.session.revision()));
            }
            state.desk.open(document, revision);
            way_back
        };
        self.flash.set(None);
        self.stop_easing();
        self.recall_place();
        self.publish();
        self.remember_place();
        self.retry_saving();
        way_back
    }

    /// A name that no other document has, as near to `wanted` as can be.
    pub fn free_name(&self, wanted: &str) -> String {
        self.library.with_untracked(|library| {
            unused_name(wanted, |name| library.iter().any(|entry| entry.name == name))
        })
    }

    pub(super) async fn create(
        &'static self,
        document: Document,
        actor: Actor,
    ) -> Result<Option<(String, String)>> {
        self.ready_to_leave(actor).await?;
        Ok(self.switch(Saver::unstored(&document, 0), document, 0))
    }

    async fn read(&'static self, id: &str) -> Result<Loaded> {
        load(&self.database().await.map_err(unavailable)?, id).await.map_err(unavailable)?
    }

    pub(super) async fn open(&'static self, id: &str, actor: Actor) -> Result<Option<(String, String)>> {
        if self.state().saver.id == id {
            return Ok(None);
        }
        self.ready_to_leave(actor).await?;
        let parked = self.state().parked.extract_if(.., |(saver, ..)| saver.id == id).next();
        if let Some((saver, document, revision)) = parked {
            return Ok(self.switch(saver, document, revision));
        }
        let Loaded { document, revision, token } = self.read(id).await.inspect_err(|error| {
            if error.code == Code::UnsupportedFile {
                self.unreadable.set(Some((id.into(), error.message.clone())));
            }
        })?;
        self.ready_to_leave(actor).await?;
        Ok(self.switch(Saver::new(id.into(), &document, revision, Some(token)), document, revision))
    }

    pub(super) fn library_turn(&self) -> Rc<Mutex<()>> {
        Rc::clone(&self.state().library_turn)
    }

    /// Runs one of the person's library actions, and then lists again.
    fn in_library<T>(&'static self, action: impl Future<Output = Result<T>> + 'static) {
        let turn = self.library_turn();
        spawn(async move {
            let _turn = turn.lock().await;
            self.refresh_library().await;
            self.notices.check(action.await);
            self.until_saved().await;
            self.refresh_library().await;
        });
    }

    /// Until the person's choice has opened, nothing that they do can land in the document that they are leaving.
    fn leave_for<T>(&'static self, opening: impl Future<Output = Result<T>> + 'static) {
        self.at_desk(|desk| desk.hand_to(Holder::Switching));
        self.in_library(async move {
            let result = opening.await;
            self.at_desk(|desk| desk.hand_back());
            if self.holder.get_untracked().is_canvas() {
                super::input::focus_canvas();
            }
            result
        });
    }

    pub(super) fn is_untouched_blank(&self) -> bool {
        let state = self.state();
        !state.saver.is_stored() && !state.saver.has_unsaved() && !state.desk.is_pressed()
    }

    /// A blank document that was never drawn on goes away when another opens, and its name with it.
    pub(super) fn drop_blank_from_library(&self) -> bool {
        let is_blank = self.is_untouched_blank();
        self.library.update(|library| library.retain(|entry| !(is_blank && entry.is_open)));
        is_blank
    }

    /// Opens a new document, under a free name.
    pub fn add_document(&'static self, mut document: Document) {
        self.leave_for(async move {
            self.drop_blank_from_library();
            document.structure_mut().name = self.free_name(&document.name);
            self.create(document, Actor::Person).await
        });
    }

    pub fn open_document(&'static self, id: String) {
        self.leave_for(async move { self.open(&id, Actor::Person).await });
    }

    pub(super) fn in_memory(&self, id: &str) -> Option<Document> {
        let state = self.state();
        let parked = state.parked.iter().find(|(saver, ..)| saver.id == id).map(|(_, document, _)| document);
        parked.or((state.saver.id == id).then(|| state.desk.document())).cloned()
    }

    pub(super) async fn document_by_id(&'static self, id: &str) -> Result<Document> {
        match self.in_memory(id) {
            Some(document) => Ok(document),
            None => Ok(self.read(id).await?.document),
        }
    }

    /// Stores a new document under a free name, without opening it.
    pub(super) async fn shelve(&'static self, mut document: Document) -> Result<LibraryEntry> {
        let (id, name) = (browser::token(), self.free_name(&document.name));
        document.structure_mut().name = name.clone();
        let database = self.database().await.map_err(unavailable)?;
        shelf::save_whole(&database, &id, None, &document, 0).await.map_err(unavailable)?;
        let entry =
            LibraryEntry { id, name, head: Ok(Head::of(&document, 0, browser::now())), is_open: false };
        self.library.update(|library| library.push(entry.clone()));
        Ok(entry)
    }

    pub fn duplicate_document(&'static self, id: String) {
        self.in_library(async move {
            let copy = self.shelve(self.document_by_id(&id).await?).await?;
            self.notices.say(format!("Made the copy {}.", quoted(&copy.name)));
            Ok(())
        });
    }

    /// The person stays where they are.
    pub fn rename_document(&'static self, id: String, wanted: String) {
        self.in_library(async move {
            let library = self.library.get_untracked();
            let name =
                unused_name(&wanted, |name| library.iter().any(|entry| entry.id != id && entry.name == name));
            if name != wanted {
                self.notices.say(format!("That name is taken, so this is {}.", quoted(&name)));
            }
            // It lands a moment late, when a stroke may have begun that it must not end.
            let rename = Request {
                approved: true,
                ..Request::new(Command::Arrange(Arrangement::Rename(name)), Actor::Person, "rename")
            };
            if self.document_id() == id {
                return self.at_desk(|desk| desk.session.apply(rename)).map(|_| ());
            }
            if let Some((_, document, revision)) =
                self.state().parked.iter_mut().find(|(saver, ..)| saver.id == id)
            {
                *document = Session::new(document.clone(), *revision).apply(rename)?.document;
                *revision += 1;
                return Ok(());
            }
            let Loaded { document, revision, token } = self.read(&id).await?;
            let renamed = Session::new(document.clone(), revision).apply(rename)?.document;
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
            if self.document_id() == id {
                let library = self.library.get_untracked();
                if let Some(next) = library.iter().find(|entry| !entry.is_open && entry.head.is_ok()) {
                    self.open(&next.id, Actor::Person).await?;
                } else {
                    let blank = Document::open_canvas("Untitled");
                    self.ready_to_leave(Actor::Person).await?;
                    self.switch(Saver::new(browser::token(), &blank, 0, None), blank, 0);
                }
            }
            self.until_saved().await;
            self.state().parked.retain(|(saver, ..)| saver.id != id);
            shelf::delete(&self.database().await.map_err(unavailable)?, &id).await.map_err(unavailable)?;
            self.state().channel.post(&id);
            // There may be room now.
            self.retry_saving();
            Ok(())
        });
    }

    /// A document's stored data as it is, as JSON. With no id, all that is stored.
    pub(super) async fn stored_data(&'static self, id: &str) -> Result<String> {
        if id.is_empty() {
            return Database::dump(NAME).await.map_err(unavailable);
        }
        shelf::dump(&self.database().await.map_err(unavailable)?, id).await.map_err(unavailable)
    }

    /// For a document that will not open.
    pub fn download_stored(&'static self, id: String) {
        self.in_library(async move {
            let json = self.stored_data(&id).await?;
            self.notices.offer("pixel-duet-stored-data.json", "application/json", json.as_bytes(), &[]);
            Ok(())
        });
    }
}
