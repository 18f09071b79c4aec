//! Runs the replica of the open document, and of any that was left before it had been saved.

use super::ui::DeskStore;
use crate::platform::browser::{self, StorageScope, after_next_frame, now, recall, remember, spawn};
use crate::platform::client_id;
use crate::platform::database::NAME;
use crate::platform::host::BrowserHost;
use crate::store::{Listeners, Private, keep, put};
use futures::FutureExt;
use futures::channel::oneshot;
use leptos::prelude::*;
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::{Editor, Request};
use pixel_duet_core::error::Result;
use pixel_duet_core::gesture::{Bookmark, EditorUi};
use pixel_duet_core::replica::{
    Host, LogState, Replica, ReplicaEffect, ReplicaEvent, SaveStatus, carry_out, library,
};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

const LAST_KEY: &str = "pixel-duet:last:v1";
const LEFT_KEY: &str = "pixel-duet:left:v1";
const MAX_LEFT: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum SaveState {
    #[default]
    Saved,
    Saving,
    /// With the id and name of each document that storage lacks.
    Failed {
        cause: String,
        documents: Vec<(String, String)>,
    },
    /// Another tab has deleted the open document.
    Deleted,
}

/// Where the person was. Each tab keeps its own, and a new tab starts from the latest.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Last {
    document: String,
    #[serde(flatten)]
    bookmark: Bookmark,
    /// The id and name of the document from which the agent took them here.
    #[serde(default)]
    way_back: Option<(String, String)>,
}

impl Last {
    fn recall() -> Option<Self> {
        recall(StorageScope::Tab, LAST_KEY).or_else(|| recall(StorageScope::Site, LAST_KEY))
    }

    fn remember(&self) {
        for scope in [StorageScope::Tab, StorageScope::Site] {
            remember(scope, LAST_KEY, self);
        }
    }

    /// Those of the documents that any tab has left, latest first.
    fn of_left_documents() -> Vec<Self> {
        recall(StorageScope::Site, LEFT_KEY).unwrap_or_default()
    }

    fn remember_as_left(&self) {
        let others = Self::of_left_documents().into_iter().filter(|other| other.document != self.document);
        remember(
            StorageScope::Site,
            LEFT_KEY,
            &Vec::from_iter([self.clone()].into_iter().chain(others).take(MAX_LEFT)),
        );
    }
}

/// Makes a document the one that the Studio opens next.
pub fn remember_document(id: &str) {
    Last::recall().inspect(Last::remember_as_left);
    Last { document: id.into(), ..Last::default() }.remember();
}

struct State {
    host: Rc<dyn Host>,
    /// Each replica has a number of its own, by which its answers find it.
    open: (u64, Replica),
    parked: BTreeMap<u64, (Replica, Editor)>,
    numbered: u64,
    visited: HashMap<String, Last>,
    way_back: Option<(String, String)>,
    waiters: Vec<oneshot::Sender<()>>,
    /// What the person has been told, for the tool call that is under way.
    told: Vec<String>,
}

pub struct Documents {
    pub(super) ui: &'static DeskStore,
    pub(super) client_id: u64,
    state: Private<State>,
    pub save_state: RwSignal<SaveState>,
    /// The id of a stored document that would not open, or none for the whole database, and why.
    pub unreadable: RwSignal<Option<(String, String)>>,
    /// After the open document, or what storage says of it, may have changed.
    pub(super) heard: Listeners<()>,
    /// When another tab says that it has written to the open document.
    pub(super) announced: Listeners<()>,
}

impl Documents {
    pub(super) async fn start() -> &'static Self {
        let (browser_host, last, client_id) =
            (BrowserHost::named(NAME), Last::recall(), client_id::take().shared());
        let last_id = last.as_ref().map(|last| last.document.as_str());
        let ((replica, editor), unreadable) = library::first(&browser_host, last_id, client_id.clone()).await;
        let newer = browser_host
            .is_newer()
            .then(|| (String::new(), "A document would not open. It is in a newer format.".into()));
        let id = replica.id().to_owned();
        let documents = keep(Self {
            ui: DeskStore::new(editor),
            client_id: client_id.await,
            state: Private::new(State {
                host: Rc::new(browser_host.clone()),
                open: (0, replica),
                parked: BTreeMap::new(),
                numbered: 0,
                way_back: last
                    .as_ref()
                    .filter(|last| last.document == id)
                    .and_then(|last| last.way_back.clone()),
                visited: last.into_iter().map(|last| (last.document.clone(), last)).collect(),
                waiters: Vec::new(),
                told: Vec::new(),
            }),
            save_state: Default::default(),
            unreadable: RwSignal::new(newer),
            heard: Default::default(),
            announced: Default::default(),
        });
        unreadable.inspect(|(id, error)| documents.report_unreadable(id, &error.message));
        documents.recall_place();
        documents.ui.publish();
        documents.watch(&browser_host);
        documents
    }

    fn watch(&'static self, host: &BrowserHost) {
        self.ui.changed.listen(|()| self.tell_open(ReplicaEvent::Edited));
        self.ui.rested.listen(|()| self.remember_place());
        host.channel().listen(move |id| {
            if id.is_none_or(|id| id == self.id()) {
                self.announced.tell(&());
                self.tell_open(ReplicaEvent::Poked);
            }
        });
        browser::guard_unload(move || {
            let state = self.state.borrow();
            state.open.1.has_unsaved(&self.ui.ui().session.editor)
                || state.parked.values().any(|(replica, editor)| replica.has_unsaved(editor))
        });
        after_next_frame(|| self.tell_open(ReplicaEvent::Opened));
    }

    pub(super) fn host(&self) -> Rc<dyn Host> {
        Rc::clone(&self.state.borrow().host)
    }

    /// Of the open document.
    pub fn id(&self) -> String {
        self.state.borrow().open.1.id().into()
    }

    pub(super) fn outline<T>(&self, look: impl FnOnce(&LogState) -> T) -> T {
        look(self.state.borrow().open.1.outline())
    }

    pub(super) fn report_unreadable(&self, id: &str, cause: &str) {
        self.unreadable.set(Some((id.into(), format!("A document would not open. {cause}"))));
    }

    fn tell_open(&'static self, event: ReplicaEvent) {
        let number = self.state.borrow().open.0;
        self.dispatch(number, event);
    }

    /// Compares with storage again.
    pub fn retry_saving(&'static self) {
        let parked: Vec<u64> = self.state.borrow().parked.keys().copied().collect();
        for number in parked {
            self.dispatch(number, ReplicaEvent::Poked);
        }
        self.tell_open(ReplicaEvent::Poked);
    }

    /// Stores the open document, though it is blank or another tab has deleted it.
    pub fn keep(&'static self) {
        self.tell_open(ReplicaEvent::Kept);
    }

    fn dispatch(&'static self, number: u64, event: ReplicaEvent) {
        let brings_history = matches!(event, ReplicaEvent::Recalled(_) | ReplicaEvent::Reloaded(_));
        let (revision, had_failed) = (self.ui.look(|ui| ui.session.revision()), self.has_failed());
        let (id, effects, was_stored, is_stored) = {
            let State { open, parked, .. } = &mut *self.state.borrow();
            let handle = |replica: &mut Replica, editor: &mut Editor, gesture_at| {
                (replica.gesture_at, editor.now) = (gesture_at, now());
                let (was_stored, effects) = (replica.is_stored(), replica.handle(editor, event));
                (replica.id().to_owned(), effects, was_stored, replica.is_stored())
            };
            match parked.get_mut(&number) {
                Some((replica, editor)) => handle(replica, editor, None),
                None if open.0 == number => {
                    self.ui.ui().follow_log(|editor, at| handle(&mut open.1, editor, at))
                }
                None => return,
            }
        };
        if brings_history || self.ui.ui().session.revision() != revision {
            self.ui.update_ui(|_| ());
        }
        for effect in effects {
            self.run(number, &id, effect);
        }
        if is_stored && !was_stored {
            browser::ask_to_persist();
            self.remember_place();
        }
        self.show_save_state();
        self.heard.tell(&());
        // Storage works again, so it may take the documents that were left too.
        if had_failed && !self.has_failed() {
            self.retry_saving();
        }
    }

    fn run(&'static self, number: u64, id: &str, effect: ReplicaEffect) {
        match effect {
            ReplicaEffect::Tell(text) => {
                self.state.borrow().told.push(text.clone());
                self.ui.notices.warn(text);
            }
            ReplicaEffect::CannotRecall(error) => self
                .unreadable
                .set(Some((id.into(), format!("This document's history would not open. {}", error.message)))),
            effect => {
                let task = carry_out(&self.host(), id, effect);
                spawn(async move {
                    if let Some(event) = task.await {
                        self.dispatch(number, event);
                    }
                });
            }
        }
    }

    pub(super) fn has_failed(&self) -> bool {
        matches!(self.state.borrow().open.1.status(&self.ui.ui().session.editor), SaveStatus::Failed(_))
    }

    fn show_save_state(&self) {
        let (state, ui) = (&mut *self.state.borrow(), self.ui.ui());
        state.parked.retain(|_, (replica, editor)| !replica.is_finished(editor));
        state.waiters.clear();
        let open = (&state.open.1, &ui.session.editor);
        let (mut cause, mut documents, mut is_saving) = (None, Vec::new(), false);
        for (replica, editor) in
            [open].into_iter().chain(state.parked.values().map(|(replica, editor)| (replica, editor)))
        {
            is_saving |= replica.has_unsaved(editor);
            if let SaveStatus::Failed(failure) = replica.status(editor) {
                cause.get_or_insert(failure);
                documents.push((replica.id().to_owned(), editor.document().name.clone()));
            }
        }
        let save_state = match (cause, open.0.status(open.1)) {
            (Some(cause), _) => SaveState::Failed { cause, documents },
            (_, SaveStatus::Gone) => SaveState::Deleted,
            _ if is_saving => SaveState::Saving,
            _ => SaveState::Saved,
        };
        put(self.save_state, save_state);
    }

    async fn until(&self, holds: impl Fn(&Replica, &Editor) -> bool) {
        while !self.ui.look(|ui| holds(&self.state.borrow().open.1, &ui.session.editor)) {
            let (sender, receiver) = oneshot::channel();
            self.state.borrow().waiters.push(sender);
            let _ = receiver.await;
        }
    }

    /// Resolves once the open document is saved, or saving it has failed.
    pub(super) async fn until_saved(&self) {
        self.until(Replica::is_settled).await;
    }

    pub(super) async fn until_history_is_known(&'static self) {
        // A hidden tab has no first frame to wait for.
        if !self.state.borrow().open.1.knows_history() {
            self.tell_open(ReplicaEvent::Opened);
        }
        self.until(|replica, _| replica.knows_history()).await;
    }

    /// A frozen tab misses announcements.
    pub(super) async fn catch_up(&'static self) {
        self.tell_open(ReplicaEvent::Poked);
        // The first answer may be to a read that was already under way.
        let enough = self.state.borrow().open.1.reads_answered() + 2;
        self.until(|replica, _| !replica.is_busy() || replica.reads_answered() >= enough).await;
    }

    pub(super) fn take_told(&self) -> Vec<String> {
        std::mem::take(&mut self.state.borrow().told)
    }

    pub(super) fn is_untouched_blank(&self) -> bool {
        self.state.borrow().open.1.is_untouched_blank() && !self.ui.ui().is_pressed()
    }

    /// The documents that this tab holds, the open one first, each with its id.
    pub(super) fn in_memory(&self) -> Vec<(String, Document)> {
        let state = self.state.borrow();
        let parked = state
            .parked
            .values()
            .map(|(replica, editor)| (replica.id().to_owned(), editor.document().clone()));
        [(state.open.1.id().to_owned(), self.ui.document())].into_iter().chain(parked).collect()
    }

    fn number_of_parked(&self, id: &str) -> Option<u64> {
        self.state
            .borrow()
            .parked
            .iter()
            .find(|(_, (replica, _))| replica.id() == id)
            .map(|(number, _)| *number)
    }

    /// `None` if this tab does not hold that document.
    pub(super) fn apply_to(&'static self, id: &str, request: Request) -> Option<Result<()>> {
        if self.id() == id {
            return Some(self.ui.update_ui(|ui| ui.session.apply(request)).map(|_| ()));
        }
        let number = self.number_of_parked(id)?;
        let applied = self.state.borrow().parked.get_mut(&number)?.1.apply(&request);
        self.dispatch(number, ReplicaEvent::Edited);
        Some(applied.map(|_| ()))
    }

    /// Gives up on saving a document that is not open.
    pub(super) fn abandon(&self, id: &str) {
        self.state.borrow().parked.retain(|_, (replica, _)| replica.id() != id);
        self.show_save_state();
    }

    pub(super) fn is_parked(&self, id: &str) -> bool {
        self.number_of_parked(id).is_some()
    }

    /// Like [`Documents::switch_to`], for a document that this tab still holds.
    pub(super) fn switch_back_to(&'static self, id: &str) -> Option<(String, String)> {
        let number = self.number_of_parked(id)?;
        let parked = self.state.borrow().parked.remove(&number)?;
        self.switch(number, parked)
    }

    /// Returns the id and name of the document that was left, if there is anything to go back to.
    pub(super) fn switch_to(&'static self, opened: (Replica, Editor)) -> Option<(String, String)> {
        self.state.borrow().numbered += 1;
        let number = self.state.borrow().numbered;
        self.switch(number, opened)
    }

    fn switch(&'static self, number: u64, (replica, editor): (Replica, Editor)) -> Option<(String, String)> {
        let last = self.whereabouts();
        let left = self.ui.ui().open(editor);
        let (old_number, way_back) = {
            let state = &mut *self.state.borrow();
            let (old_number, old) = std::mem::replace(&mut state.open, (number, replica));
            let way_back =
                (!old.is_untouched_blank()).then(|| (last.document.clone(), left.document().name.clone()));
            state.parked.insert(old_number, (old, left));
            last.remember_as_left();
            state.way_back = None;
            state.visited.insert(last.document.clone(), last);
            (old_number, way_back)
        };
        self.recall_place();
        self.dispatch(old_number, ReplicaEvent::Left);
        self.ui.publish();
        self.remember_place();
        self.tell_open(ReplicaEvent::Opened);
        way_back
    }

    pub(super) fn way_back(&self) -> Option<(String, String)> {
        self.state.borrow().way_back.clone()
    }

    pub(super) fn keep_way_back(&self, way_back: Option<(String, String)>) {
        self.state.borrow().way_back = way_back;
        self.remember_place();
    }

    fn whereabouts(&self) -> Last {
        Last { document: self.id(), bookmark: self.ui.look(EditorUi::bookmark), way_back: self.way_back() }
    }

    fn remember_place(&self) {
        let here = self.whereabouts();
        if !self.state.borrow().open.1.is_untouched_blank()
            || Last::recall().is_none_or(|last| last.document == here.document)
        {
            here.remember();
        }
    }

    fn recall_place(&self) {
        let id = self.id();
        let visited = self.state.borrow().visited.remove(&id);
        if let Some(last) =
            visited.or_else(|| Last::of_left_documents().into_iter().find(|left| left.document == id))
        {
            self.ui.ui().return_to(last.bookmark);
        }
    }
}
