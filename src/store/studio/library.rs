//! Saved documents: finding, opening, making and deleting them.

use super::saver::{Saver, explain, is_from_newer_version};
use super::{Studio, put};
use crate::collections::Gather;
use crate::document::{Document, FIRST_CANVAS, Image, Place, unused_name};
use crate::edit::{Arrangement, Session};
use crate::error;
use crate::error::{Error, Result};
use crate::format::stored::{self, Head};
use crate::gesture::Viewport;
use crate::platform::browser::{self, Scope, recall, remember, spawn};
use crate::platform::database::{Database, Fallible, NAME};
use crate::platform::shelf;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

const LAST_KEY: &str = "pixel-duet:last:v1";
/// Fixed, so that two tabs opened on a first visit share one document.
const FIRST_ID: &str = "first";

/// Where the person was. Each tab keeps its own, and a new tab starts from the latest.
#[derive(Default, Serialize, Deserialize)]
pub struct Last {
    document: String,
    place: Place,
    viewport: Viewport,
}

impl Last {
    fn recall() -> Option<Self> {
        recall(Scope::Tab, LAST_KEY).or_else(|| recall(Scope::Site, LAST_KEY))
    }

    fn remember(&self) {
        [Scope::Tab, Scope::Site].into_iter().for_each(|scope| remember(scope, LAST_KEY, self));
    }
}

/// Makes a document the one that the Studio opens next.
pub fn remember_document(id: &str) {
    if Last::recall().is_none_or(|last| last.document != id) {
        Last { document: id.into(), ..Last::default() }.remember();
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LibraryEntry {
    pub id: String,
    pub name: String,
    /// An error if this version cannot read it.
    pub head: Result<Head>,
    pub is_open: bool,
}

impl LibraryEntry {
    pub fn thumbnail(&self) -> Option<Image> {
        self.head.as_ref().ok()?.thumbnail()
    }
}

pub struct Loaded {
    pub document: Document,
    pub revision: u64,
    pub token: String,
}

fn unavailable(error: JsValue) -> Error {
    error!(NotFound, "{}", explain(&error))
}

/// The outer error is storage's; the inner one is the document's.
pub async fn load(database: &Database, id: &str) -> Fallible<Result<Loaded>> {
    let (head, records) = shelf::load(database, id).await?;
    let Some((token, json)) = head.and_then(|head| Some((head.token, head.json?))) else {
        return Ok(Err(error!(NotFound, "That document has been deleted.")));
    };
    Ok(Head::parse(&json)
        .and_then(|head| Ok(Loaded { document: stored::load(&records)?, revision: head.revision, token })))
}

/// Latest first. Also whether anything, even a deleted document, has ever been stored.
async fn entries(database: &Database) -> Fallible<(Vec<LibraryEntry>, bool)> {
    let heads = shelf::heads(database).await?;
    let entry = |stored: &shelf::StoredHead| {
        let head = Head::parse(stored.json.as_ref()?);
        let name = head.as_ref().map_or("Unreadable document".into(), |head| head.name.clone());
        Some(LibraryEntry { id: stored.document.clone(), name, head, is_open: false })
    };
    let entries: Vec<_> = heads.iter().filter_map(entry).collect();
    let age = |entry: &LibraryEntry| std::cmp::Reverse(entry.head.as_ref().map_or(0, |head| head.updated));
    Ok((
        entries
            .iter()
            .map(age)
            .zip(0..)
            .sorted()
            .into_iter()
            .map(|(_, index): (_, usize)| entries[index].clone())
            .collect(),
        !heads.is_empty(),
    ))
}

pub struct Opened {
    pub database: Option<Database>,
    pub document: Document,
    pub revision: u64,
    pub saver: Saver,
    pub unreadable: Option<(String, String)>,
}

pub async fn first_document() -> Opened {
    let blank = |id: String, name: &str, database| {
        let document = Document::new(name, FIRST_CANVAS);
        Opened {
            database,
            saver: Saver::new(id, &document, 0, None),
            document,
            revision: 0,
            unreadable: None,
        }
    };
    let attempt = async {
        let database = Database::reuse(None).await?;
        let (entries, used) = entries(&database).await?;
        let last = Last::recall().map(|last| last.document);
        let Some(entry) = entries.iter().find(|entry| Some(&entry.id) == last.as_ref()).or(entries.first())
        else {
            return Ok(blank(
                if used { browser::token() } else { FIRST_ID.into() },
                "Untitled",
                Some(database),
            ));
        };
        Ok(match load(&database, &entry.id).await? {
            Ok(Loaded { document, revision, token }) => {
                let saver = Saver::new(entry.id.clone(), &document, revision, Some(token));
                Opened { database: Some(database), document, revision, saver, unreadable: None }
            }
            // It stays as it is, and new work goes under a new id.
            Err(error) => {
                let name = unused_name("Untitled", |name| entries.iter().any(|entry| entry.name == name));
                Opened {
                    unreadable: Some((entry.id.clone(), error.message)),
                    ..blank(browser::token(), &name, Some(database))
                }
            }
        })
    };
    attempt.await.unwrap_or_else(|error: JsValue| {
        let opened = blank(browser::token(), "Untitled", None);
        let unreadable =
            is_from_newer_version(&error).then(|| (String::new(), "It is in a newer format.".into()));
        Opened { saver: Saver { failure: Some(explain(&error)), ..opened.saver }, unreadable, ..opened }
    })
}

impl Studio {
    pub(super) fn remember_place(&self) {
        let state = self.state();
        if state.saver.is_stored() || Last::recall().is_none_or(|last| last.document == state.saver.id) {
            Last {
                document: state.saver.id.clone(),
                place: state.session.place,
                viewport: self.viewport.get_untracked(),
            }
            .remember();
        }
    }

    pub(super) fn recall_place(&self) {
        let state = &mut *self.state();
        let visited = state.visited.extract_if(.., |last| last.document == state.saver.id).last();
        let Some(Last { place, viewport, .. }) =
            visited.or(Last::recall()).filter(|last| last.document == state.saver.id)
        else {
            return;
        };
        let document = state.session.document();
        if document.layer(place.layer).is_ok() && document.frame_index(place.frame).is_ok() {
            state.session.place = place;
        }
        if viewport.zoom > 0.0 {
            self.viewport.update(|shown| *shown = Viewport { size: shown.size, ..viewport });
        }
    }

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
                let blank = Document::new("Untitled", FIRST_CANVAS);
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
