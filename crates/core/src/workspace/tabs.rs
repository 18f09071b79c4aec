//! The documents that the person has open as tabs, and the one that shows beside the active one.
//!
//! Whatever makes a document active gives it a tab. A tab keeps its document in memory, with its view, selection and
//! undo, unless many others have been used since. It is then opened again when it is shown.

use super::open_document::{DocumentHandle, OpenDocument};
use super::{KeyValueStore, StoreScope, Workspace, WorkspaceState};
use crate::edit::{Actor, InputOwner};
use crate::error::{Code, Result};
use crate::gesture::EditorUi;
use crate::project::tree::file_name;
use crate::replica::{SaveStatus, library};
use serde::{Deserialize, Serialize};

const TABS_KEY: &str = "tabs";
const MOST_IN_MEMORY: usize = 8;
/// Beyond this the one that has gone unused for longest closes, so that an agent's visits do not pile up.
const MOST_TABS: usize = 24;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tab {
    /// The document's.
    pub id: String,
    pub name: String,
    /// For a folder's document.
    pub path: Option<String>,
}

/// What a reload keeps.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct StoredTabs {
    list: Vec<Tab>,
    active: String,
    /// The root of the folder that the paths are in.
    root: String,
}

#[derive(Default)]
pub struct Tabs {
    /// From left to right.
    pub list: Vec<Tab>,
    /// Whether the document beside the active one is on the left.
    pub is_beside_first: bool,
    beside: Option<DocumentHandle>,
    /// The ids of the tabs, the one that was used last at the end, and the documents of those that are in memory.
    used: Vec<(String, Option<DocumentHandle>)>,
    stored: StoredTabs,
    /// As they were before a reload, until their folder is open again.
    waiting: Option<StoredTabs>,
}

impl Tabs {
    pub(super) fn load(settings: &dyn KeyValueStore) -> Self {
        let stored: StoredTabs =
            settings.try_get(StoreScope::Tab, TABS_KEY).ok().flatten().unwrap_or_default();
        let list = Vec::from_iter(stored.list.iter().filter(|tab| tab.path.is_none()).cloned());
        let used = list.iter().map(|tab| (tab.id.clone(), None)).collect();
        Self { list, used, waiting: Some(stored.clone()), stored, ..Self::default() }
    }

    /// Whether one of the library's documents was active before a reload.
    pub(super) fn was_in_library(&self) -> bool {
        self.list.iter().any(|tab| tab.id == self.stored.active)
    }

    /// Brings back the tabs that this folder had before a reload. Returns the path of the active one, if it was a file.
    pub(super) fn restore_files(&mut self, root: &str) -> Option<String> {
        let stored = self.waiting.take().filter(|stored| stored.root == root)?;
        for (index, tab) in stored.list.iter().enumerate() {
            if tab.path.is_some() && self.list.iter().all(|other| other.id != tab.id) {
                self.list.insert(index.min(self.list.len()), tab.clone());
                self.used.insert(0, (tab.id.clone(), None));
            }
        }
        stored.list.into_iter().find(|tab| tab.id == stored.active)?.path
    }

    pub(super) fn remove(&mut self, id: &str) {
        self.list.retain(|tab| tab.id != id);
        for (_, handle) in self.used.extract_if(.., |(own, _)| own == id) {
            self.beside.take_if(|beside| handle.is_some_and(|handle| handle.key == beside.key));
        }
    }

    /// For a tab whose document is not in memory. The others hear of it from the folder.
    pub(super) fn note_move(&mut self, from: &str, to: &str) {
        for tab in self.list.iter_mut().filter(|tab| tab.path.as_deref() == Some(from)) {
            tab.path = Some(to.into());
            tab.name = file_name(to).into();
        }
    }

    /// If the person goes to the document that is beside, the two keep their sides and trade roles.
    pub(super) fn note_switch(&mut self, from: u64, to: u64) {
        if self.beside.as_ref().is_some_and(|beside| beside.key == to) {
            self.beside =
                self.used.iter().filter_map(|(_, handle)| handle.clone()).find(|handle| handle.key == from);
            self.is_beside_first ^= true;
        }
    }
}

fn tab_of(document: &OpenDocument) -> Tab {
    let path = document.remote.as_ref().map(|remote| remote.status.path.clone());
    let name = path.as_deref().map_or(&*document.ui.document().name, file_name).to_owned();
    Tab { id: document.replica.id().into(), name, path }
}

impl WorkspaceState {
    pub(super) fn is_beside(&self, key: u64) -> bool {
        self.tabs.beside.as_ref().is_some_and(|beside| beside.key == key)
    }

    /// The id of the document that shows beside the active one.
    pub fn beside_id(&self) -> Option<&str> {
        Some(self.document(self.tabs.beside.as_ref()?.key)?.replica.id())
    }

    /// Keeps the tabs true to the documents, at the end of each update.
    pub(super) fn follow_tabs(&mut self) {
        let Self { tabs, active, background, .. } = self;
        // A document gets another id if it is kept after being deleted elsewhere.
        for (id, handle) in &mut tabs.used {
            let key = handle.as_ref().map(|handle| handle.key);
            let document =
                [&*active].into_iter().chain(&*background).find(|document| Some(document.key) == key);
            if let Some((document, tab)) = document.zip(tabs.list.iter_mut().find(|tab| tab.id == *id)) {
                *tab = tab_of(document);
                id.clone_from(&tab.id);
            }
        }
        let has_gone = |document: &&OpenDocument| {
            let is_binned = document.replica.outline().sharing.location.binned.is_some();
            is_binned
                || document.replica.is_untouched_blank()
                || document.replica.status(document.editor()) == SaveStatus::Gone
        };
        for document in background.iter().filter(has_gone) {
            tabs.remove(document.replica.id());
        }
        let current = tab_of(active);
        if tabs.used.last().is_none_or(|(id, handle)| *id != current.id || handle.is_none()) {
            tabs.used.retain(|(id, _)| *id != current.id);
            tabs.used.push((current.id.clone(), Some(active.handle())));
            // The history of a file can start anew, under another id.
            match tabs
                .list
                .iter()
                .position(|tab| tab.id == current.id || (tab.path.is_some() && tab.path == current.path))
            {
                Some(index) => {
                    let old = std::mem::replace(&mut tabs.list[index], current.clone());
                    tabs.used.retain(|(id, _)| *id == current.id || *id != old.id);
                }
                None => tabs.list.push(current.clone()),
            }
            let beside = tabs.beside.as_ref().map(|beside| beside.key);
            for (_, handle) in tabs.used.iter_mut().rev().skip(MOST_IN_MEMORY) {
                handle.take_if(|handle| Some(handle.key) != beside);
            }
            if tabs.used.len() > MOST_TABS
                && let Some((oldest, _)) = tabs.used.iter().find(|(_, handle)| handle.is_none())
            {
                tabs.remove(&oldest.clone());
            }
        }
        let root = self.folder.as_ref().map_or("", |folder| &folder.status.root);
        // Until the folder is back, what is stored still has its tabs.
        let awaits_folder = tabs.waiting.as_ref().is_some_and(|stored| !stored.root.is_empty())
            && active.replica.is_untouched_blank();
        if !awaits_folder
            && (&tabs.stored.list, &tabs.stored.active, &*tabs.stored.root) != (&tabs.list, &current.id, root)
        {
            tabs.stored = StoredTabs { list: tabs.list.clone(), active: current.id, root: root.into() };
            let mut lasting = tabs.stored.clone();
            lasting.list.retain(|tab| tab.id != lasting.active || !active.replica.is_untouched_blank());
            let json = serde_json::to_string(&lasting).unwrap_or_default();
            self.ports.settings.write_json(StoreScope::Tab, TABS_KEY, &json);
        }
    }
}

impl Workspace {
    /// A tab whose document is in memory shows before this returns.
    pub fn show_tab(&self, id: String) {
        let is_free = self.look(|ui| ui.input_owner() != InputOwner::Switching);
        match self.read(|state| state.handle_of(&id)) {
            Some(handle) if is_free => self.update(|state| {
                if state.active.key != handle.key {
                    state.update_ui(EditorUi::finish_gesture);
                    state.activate(handle.key);
                }
            }),
            _ => self.switching_directly(async move |workspace| workspace.open_tab(&id).await),
        }
    }

    /// A tab whose document has gone closes.
    async fn open_tab(&self, id: &str) -> Result<()> {
        let tab = self.read(|state| state.tabs.list.iter().find(|tab| tab.id == id).cloned());
        let opened = match tab.and_then(|tab| tab.path) {
            Some(path) if self.read(|state| state.handle_of(id).is_none()) => {
                self.load_remote(&path, false).await.map(|handle| self.activate(&handle))
            }
            _ => self.open(id, Actor::Person).await,
        };
        if opened.as_ref().is_err_and(|error| error.code == Code::NotFound) {
            self.update(|state| state.tabs.remove(id));
        }
        opened.map(drop)
    }

    /// The tab that is so many places to the right of the active one, going round.
    pub fn show_next_tab(&self, steps: isize) {
        let next = self.read(|state| {
            let list = &state.tabs.list;
            let index = list.iter().position(|tab| tab.id == state.document_id())?;
            Some(list[(index as isize + steps).rem_euclid(list.len() as isize) as usize].id.clone())
        });
        next.into_iter().for_each(|id| self.show_tab(id));
    }

    /// The document stays in its library or its file.
    pub fn close_tab(&self, id: String) {
        if !self.is_active(&id) {
            return self.update(|state| state.tabs.remove(&id));
        }
        self.switching_directly(async move |workspace| workspace.leave_tabs(|tab| tab.id == id).await);
    }

    /// Closes some tabs. If the active one is among them, the person goes to the other that they used last.
    pub(super) async fn leave_tabs(&self, closes: impl Fn(&Tab) -> bool) -> Result<()> {
        let closing = self.read(|state| {
            Vec::from_iter(state.tabs.list.iter().filter(|tab| closes(tab)).map(|tab| tab.id.clone()))
        });
        let used = self.read(|state| Vec::from_iter(state.tabs.used.iter().rev().map(|(id, _)| id.clone())));
        let beside = self.read(|state| state.beside_id().map(String::from));
        let must_leave = || closing.iter().any(|id| self.is_active(id));
        for id in beside.into_iter().chain(used).filter(|id| !closing.contains(id)) {
            if must_leave() {
                self.open_tab(&id).await.ok();
            }
        }
        if must_leave() {
            let host = &*self.ports().host;
            self.switch_to(library::blank(
                host,
                &library::list(host).await.unwrap_or_default(),
                self.client_id(),
            ));
        }
        self.update(|state| closing.iter().for_each(|id| state.tabs.remove(id)));
        Ok(())
    }

    /// Shows the tab that was used before the active one beside it, or goes back to one document.
    pub fn toggle_side_by_side(&self) {
        if self.update(|state| state.tabs.beside.take().is_some()) {
            return;
        }
        let other = self.read(|state| state.tabs.used.iter().rev().nth(1).map(|(id, _)| id.clone()));
        let Some(other) = other else {
            return self.say("Open another document first. It gets a tab of its own.");
        };
        self.switching_directly(async move |workspace| {
            let first = workspace.read(|state| state.active.handle());
            // It is shown for a moment, which gives it its view.
            workspace.open_tab(&other).await?;
            workspace.put_beside(&first);
            workspace.activate(&first);
            workspace.update(|state| {
                let position = |id: &str| state.tabs.list.iter().position(|tab| tab.id == id);
                state.tabs.is_beside_first = position(&other) < position(state.document_id());
            });
            Ok(())
        });
    }

    /// A document that has a tab shows to the left of the active one.
    pub(super) fn put_beside(&self, handle: &DocumentHandle) {
        self.update(|state| {
            let has_tab =
                state.tabs.used.iter().any(|(_, own)| own.as_ref().is_some_and(|own| own.key == handle.key));
            if has_tab && handle.key != state.active.key {
                state.tabs.beside = Some(handle.clone());
                state.tabs.is_beside_first = true;
                state.is_view_changed = true;
            }
        });
    }

    /// As [`Workspace::render`], for the document that shows beside the active one.
    pub fn render_beside<T>(&self, paint: impl FnOnce(&mut EditorUi) -> T) -> Option<T> {
        let state = &mut *self.0.state.borrow_mut();
        let preferences = state.ui().preferences;
        let key = state.tabs.beside.as_ref()?.key;
        let ui = &mut state.open_document(key)?.ui;
        ui.preferences = preferences;
        Some(paint(ui))
    }
}
