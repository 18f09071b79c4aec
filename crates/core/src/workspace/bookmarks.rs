//! Remembers where the person was in each document, so that a reload or a visit elsewhere loses nothing of that.

use super::open_document::OpenDocument;
use super::{KeyValueStore, StoreScope, WorkspaceState};
use crate::gesture::Bookmark;
use crate::replica::activity::ActivityEntry;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// Each tab keeps its own, and a new tab starts from the latest of any.
const LAST_KEY: &str = "last";
/// For the documents that any tab has left, latest first.
const LEFT_KEY: &str = "left";
const MAX_LEFT: usize = 100;

/// The id and name of the document that the person came from.
pub type WayBack = Option<(String, String)>;

#[derive(Clone, Default, Serialize, Deserialize)]
struct StoredBookmark {
    document: String,
    #[serde(flatten)]
    bookmark: Bookmark,
    /// Set if it was the agent that took the person here.
    #[serde(default)]
    way_back: WayBack,
}

impl StoredBookmark {
    fn last(settings: &dyn KeyValueStore) -> Option<Self> {
        settings.try_get(StoreScope::Tab, LAST_KEY).ok().flatten().or_else(|| settings.get(LAST_KEY))
    }

    fn store_as_last(&self, settings: &dyn KeyValueStore) {
        let json = serde_json::to_string(self).unwrap_or_default();
        for scope in [StoreScope::Tab, StoreScope::Device] {
            settings.write_json(scope, LAST_KEY, &json);
        }
    }

    fn left(settings: &dyn KeyValueStore) -> Vec<Self> {
        settings.get(LEFT_KEY).unwrap_or_default()
    }

    fn store_as_left(&self, settings: &dyn KeyValueStore) {
        let others = Self::left(settings).into_iter().filter(|other| other.document != self.document);
        settings.set(LEFT_KEY, &Vec::from_iter([self.clone()].into_iter().chain(others).take(MAX_LEFT)));
    }
}

/// Makes a document the one that the next workspace starts with.
pub fn open_next_time(settings: &dyn KeyValueStore, id: &str) {
    if let Some(last) = StoredBookmark::last(settings) {
        last.store_as_left(settings);
    }
    StoredBookmark { document: id.into(), ..StoredBookmark::default() }.store_as_last(settings);
}

pub struct Bookmarks {
    /// By document. These have their selections, which are not stored.
    in_memory: HashMap<String, StoredBookmark>,
    /// Offered in Activity, also after a reload.
    pub way_back: WayBack,
}

impl Bookmarks {
    pub fn load(settings: &dyn KeyValueStore) -> Self {
        let last = StoredBookmark::last(settings).map(|last| (last.document.clone(), last));
        Self { in_memory: last.into_iter().collect(), way_back: None }
    }

    /// A document that has stayed open has its own view and selection, which may have moved on since it was left.
    pub fn refresh(&mut self, document: &OpenDocument) {
        if let Some(stored) = self.in_memory.get_mut(document.replica.id()) {
            stored.bookmark = document.ui.bookmark();
        }
    }

    /// Before the first document has opened.
    pub fn last_document(&self) -> Option<&str> {
        self.in_memory.keys().next().map(String::as_str)
    }
}

impl WorkspaceState {
    /// For the first document.
    pub(super) fn resume(&mut self) {
        let last = self.bookmarks.in_memory.get(self.document_id());
        self.bookmarks.way_back = last.and_then(|last| last.way_back.clone());
        if let Some(way_back) = self.bookmarks.way_back.clone() {
            self.note(ActivityEntry::of_way_back(way_back));
        }
        self.return_to_bookmark();
    }

    fn here(&self) -> StoredBookmark {
        StoredBookmark {
            document: self.document_id().into(),
            bookmark: self.ui().bookmark(),
            way_back: self.bookmarks.way_back.clone(),
        }
    }

    /// A blank document that nobody has drawn on does not take the place of a real one.
    pub(super) fn remember_place(&self) {
        let settings = &*self.ports.settings;
        let is_last =
            || StoredBookmark::last(settings).is_none_or(|last| last.document == self.document_id());
        // A folder's document is in no library, so the next start could not open it.
        if self.active.remote.is_some() {
            return self.here().store_as_left(settings);
        }
        if self.ports.has_screen() && (!self.active.replica.is_untouched_blank() || is_last()) {
            self.here().store_as_last(settings);
        }
    }

    pub(super) fn bookmark_leaving(&mut self) {
        self.bookmarks.way_back = None;
        if self.ports.has_screen() {
            let here = self.here();
            here.store_as_left(&*self.ports.settings);
            self.bookmarks.in_memory.insert(here.document.clone(), here);
        }
    }

    pub(super) fn return_to_bookmark(&mut self) {
        let id = self.active.replica.id();
        let stored =
            || StoredBookmark::left(&*self.ports.settings).into_iter().find(|left| left.document == id);
        if let Some(found) = self.bookmarks.in_memory.remove(id).or_else(stored) {
            self.active.ui.return_to(found.bookmark);
        }
    }
}
