//! What a workspace knows, and how an event changes it.

use super::bookmarks::Bookmarks;
use super::calls::AgentState;
use super::comparing::Comparison;
use super::folder::{FolderClient, FolderServer};
use super::importing::ImportState;
use super::jobs::Jobs;
use super::library::Library;
use super::open_document::{DocumentHandle, OpenDocument};
use super::ports::PAUSE_KEY;
use super::sharing::stored_identity;
use super::source_file::SourceFile;
use super::tabs::Tabs;
use super::versions::VersionList;
use super::{DeviceSync, Effect, Event, Notice, Ports, RelayRequest, Topic, Workspace, is_paused};
use crate::edit::{Dialog, DocumentEpoch, Editor};
use crate::geometry::Rect;
use crate::gesture::{EditorUi, Identity, Offer, Preferences, UiRequest};
use crate::replica::activity::{ActivityEntry, Feed};
use crate::replica::{Replica, ReplicaEvent, SaveStatus, library};
use crate::sharing::sync_client::SyncCommand;
use futures::FutureExt;
use futures::channel::{mpsc, oneshot};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

const TOOLS_KEY: &str = "tools";
const KEYMAP_KEY: &str = "keymap";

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
    /// Another tab has deleted the active document.
    Deleted,
}

/// A shell reads this through [`Workspace::read`], and can change none of it.
pub struct WorkspaceState {
    pub library: Library,
    pub tabs: Tabs,
    /// The folder that the person has open.
    pub folder: Option<FolderClient>,
    pub versions: VersionList,
    pub comparison: Comparison,
    pub check_report: super::CheckReport,
    pub import: ImportState,
    pub devices: DeviceSync,
    pub jobs: Jobs,
    pub activity: Feed,
    /// What others see of the person.
    pub identity: Identity,
    /// The latest attempt to share the active document, or to stop.
    pub share_request: RelayRequest,
    /// Whether the relay has asked for a token.
    pub wants_token: bool,
    /// The id of a stored document that would not open, and why.
    pub unreadable: Option<(String, String)>,
    /// The document that the person and the agent are in.
    pub(super) active: OpenDocument,
    /// The other open documents. One closes once it has no handle and is not needed.
    pub(super) background: Vec<OpenDocument>,
    /// Those that were last used by their path, oldest first.
    pub(super) recent: VecDeque<DocumentHandle>,
    /// What a workspace with files has for the pages that it serves.
    pub(super) server: FolderServer,
    /// By document id.
    pub(super) source_files: HashMap<String, SourceFile>,
    pub(super) agent: AgentState,
    pub(super) bookmarks: Bookmarks,
    pub(super) client_id: u64,
    pub(super) ports: Rc<Ports>,
    pub(super) effects: VecDeque<Effect>,
    pub(super) waiting_tasks: Vec<oneshot::Sender<()>>,
    /// The queue into which tasks put their results.
    pub(super) events: mpsc::UnboundedSender<Event>,
    /// This update's. They come after what the editor UI has to say, and so are what stays on screen.
    notices: Vec<Notice>,
    /// What the latest notice's button does, and in which document.
    offer: Option<(DocumentEpoch, Offer)>,
    /// As of the end of the last update.
    was_paused: bool,
    shown_dialog: Option<Dialog>,
    /// Whether this update may have changed the active document or its UI, or only what its canvas shows.
    is_edited: bool,
    pub(super) is_view_changed: bool,
    last_number: u64,
}

impl WorkspaceState {
    /// Of the document that a workspace starts with.
    pub(super) const FIRST_KEY: u64 = 0;

    /// A person comes back to their last document, unless they come for a folder. An agent that is alone starts on a blank one, since another program may
    /// be at work in that.
    pub(super) async fn load(
        ports: &Rc<Ports>,
        client_id: impl Future<Output = u64>,
        preferences: Preferences,
        events: mpsc::UnboundedSender<Event>,
    ) -> Self {
        let client_id = client_id.shared();
        let bookmarks = Bookmarks::load(&*ports.settings);
        let tabs = Tabs::load(&*ports.settings);
        let (opened, unreadable) = if ports.has_screen() && (ports.folder.is_none() || tabs.was_in_library())
        {
            library::first(&*ports.host, bookmarks.last_document(), client_id.clone()).await
        } else {
            (library::blank(&*ports.host, &[], client_id.clone().await), None)
        };
        let (settings, recent_colors) = ports.settings.get(TOOLS_KEY).unwrap_or_default();
        let mut active = OpenDocument::new(Self::FIRST_KEY, opened, settings, preferences);
        active.ui.recent_colors = recent_colors;
        active.ui.keymap = ports.settings.get(KEYMAP_KEY).unwrap_or_default();
        active.ui.session.paused = is_paused(&*ports.settings);
        let mut state = Self {
            library: Library::default(),
            tabs,
            folder: None,
            recent: VecDeque::new(),
            server: FolderServer::default(),
            source_files: HashMap::new(),
            versions: VersionList::default(),
            comparison: Comparison::default(),
            check_report: Default::default(),
            import: ImportState::default(),
            devices: DeviceSync::default(),
            jobs: Jobs::default(),
            activity: Feed::default(),
            identity: stored_identity(ports).unwrap_or_else(|| Identity::random(ports.host.random())),
            share_request: RelayRequest::default(),
            wants_token: false,
            unreadable: None,
            was_paused: active.ui.session.paused,
            active,
            background: Vec::new(),
            agent: AgentState::new(ports.capabilities),
            bookmarks,
            client_id: client_id.await,
            ports: Rc::clone(ports),
            effects: VecDeque::new(),
            waiting_tasks: Vec::new(),
            events,
            notices: Vec::new(),
            offer: None,
            shown_dialog: None,
            is_edited: false,
            is_view_changed: false,
            last_number: 0,
        };
        if let Some((id, error)) = unreadable {
            state.report_unreadable(&id, &error.message);
        }
        state.resume();
        state
    }

    /// Of the active document.
    pub fn ui(&self) -> &EditorUi {
        &self.active.ui
    }

    pub fn document_id(&self) -> &str {
        self.active.replica.id()
    }

    /// The active one is first.
    pub(super) fn documents(&self) -> impl Iterator<Item = &OpenDocument> {
        [&self.active].into_iter().chain(&self.background)
    }

    pub(super) fn documents_mut(&mut self) -> impl Iterator<Item = &mut OpenDocument> {
        [&mut self.active].into_iter().chain(&mut self.background)
    }

    pub(super) fn document_keys(&self) -> Vec<u64> {
        self.documents().map(|document| document.key).collect()
    }

    /// `None` once it has closed.
    pub(super) fn document(&self, key: u64) -> Option<&OpenDocument> {
        self.documents().find(|document| document.key == key)
    }

    pub(super) fn open_document(&mut self, key: u64) -> Option<&mut OpenDocument> {
        self.documents_mut().find(|document| document.key == key)
    }

    pub fn has_unsaved(&self) -> bool {
        self.documents().any(OpenDocument::has_unsaved)
    }

    pub fn save_state(&self) -> SaveState {
        let failed = || self.documents().filter(|document| document.storage_failure().is_some());
        match failed().find_map(OpenDocument::storage_failure) {
            Some(cause) => SaveState::Failed {
                cause,
                documents: failed()
                    .map(|open| (open.replica.id().into(), open.ui.document().name.clone()))
                    .collect(),
            },
            None if self.active.replica.status(self.active.editor()) == SaveStatus::Gone => {
                SaveState::Deleted
            }
            None if self.has_unsaved() => SaveState::Saving,
            None => SaveState::Saved,
        }
    }

    pub(super) fn handle(&mut self, event: Event) {
        match event {
            Event::Shown => self.tell(self.active.key, ReplicaEvent::Opened),
            Event::Painted => self.show_presence(self.active.key, false),
            Event::Idle => {
                self.ports.settings.set(TOOLS_KEY, &(self.ui().settings(), &self.ui().recent_colors));
                self.remember_place();
            }
            Event::WrittenElsewhere(id) => {
                let is_meant = |open: &&OpenDocument| {
                    open.remote.is_none() && id.as_ref().is_none_or(|id| id == open.replica.id())
                };
                for key in Vec::from_iter(self.documents().filter(is_meant).map(|open| open.key)) {
                    if key == self.active.key {
                        self.emit(Effect::Outdated(Dialog::Versions));
                    }
                    self.tell(key, ReplicaEvent::Poked);
                }
            }
            Event::Written(id) => {
                for document in
                    self.documents().filter(|open| id.as_ref().is_none_or(|id| id == open.replica.id()))
                {
                    document.room.command(SyncCommand::Stored);
                }
                if let Some(id) = id {
                    self.gather_change(id);
                }
            }
            Event::NetworkChanged => self.reconnect(),
            Event::SettingsChanged => self.reload_settings(),
            Event::Replica(key, event) => self.tell(key, event),
            Event::Room(client, event) => self.hear_room(client, event),
            Event::RollCall(client) => self.call_roll(client),
            Event::Devices(event) => self.hear_devices(event),
            Event::ChangesGathered => self.devices.send_changes(),
        }
    }

    fn reload_settings(&mut self) {
        let paused = is_paused(&*self.ports.settings);
        if paused != self.was_paused {
            self.was_paused = paused;
            self.update_ui(|ui| ui.session.paused = paused);
        }
        if let Some(identity) = stored_identity(&self.ports) {
            self.identity = identity;
        }
        let keymap = self.ports.settings.get(KEYMAP_KEY).unwrap_or_default();
        if keymap != self.ui().keymap {
            self.update_ui(|ui| ui.keymap = keymap);
        }
        self.follow_library_key();
    }

    pub(super) fn update_ui<T>(&mut self, action: impl FnOnce(&mut EditorUi) -> T) -> T {
        self.is_edited = true;
        self.active.ui.minding_view(self.ports.host.now(), action)
    }

    pub(super) fn mark_edited(&mut self) {
        self.is_edited = true;
    }

    /// Whatever an update did, this saves it, passes it on, and says what is worth showing again.
    pub(super) fn finish_update(&mut self) {
        let is_edited = self.is_edited;
        while std::mem::take(&mut self.is_edited) {
            self.active.ui.catch_up();
            self.tell(self.active.key, ReplicaEvent::Edited);
        }
        if self.ports.has_screen() {
            self.follow_tabs();
        }
        self.background.retain(|document| document.has_handles() || document.is_needed());
        let paused = self.ui().session.paused;
        for document in &mut self.background {
            document.ui.session.paused = paused;
        }
        for key in self.document_keys() {
            self.follow_room(key);
        }
        self.attend_folder();
        if is_edited {
            self.follow_editor();
        }
        for notice in std::mem::take(&mut self.notices) {
            self.emit(Effect::Notice(notice));
        }
        let is_view_changed = std::mem::take(&mut self.is_view_changed) || is_edited;
        // The screen gets the new state before it is asked to act on it.
        for (topic, is_changed) in
            [(Topic::Status, true), (Topic::Editor, is_edited), (Topic::View, is_view_changed)]
        {
            if is_changed && self.ports.has_screen() {
                self.effects.push_front(Effect::Changed(topic));
            }
        }
        self.waiting_tasks.clear();
    }

    fn follow_editor(&mut self) {
        let requests = std::mem::take(&mut self.active.ui.ui_requests);
        if !self.ports.has_screen() {
            return;
        }
        let session = &self.active.ui.session;
        self.activity.refresh(session);
        if std::mem::replace(&mut self.was_paused, session.paused) != session.paused {
            self.ports.settings.set(PAUSE_KEY, &session.paused);
        }
        let dialog = session.input_owner().dialog();
        let before = std::mem::replace(&mut self.shown_dialog, dialog);
        if before != dialog {
            match before {
                Some(Dialog::Import) => self.forget_import(),
                Some(Dialog::NewDocument) => self.forget_folder_for_new(),
                _ => {}
            }
            if dialog.is_some_and(|opened| opened != Dialog::Library) {
                self.emit(Effect::DismissNotice);
            }
        }
        for request in requests {
            match request {
                UiRequest::Say(text) => self.emit(Effect::Notice(Notice::plain(text))),
                UiRequest::Refuse(error) => self.emit(Effect::Notice(Notice::of_error(error))),
                UiRequest::Offer(text, offer) => {
                    let action = if matches!(offer, Offer::Undo(_)) { "Undo that" } else { "Open a copy" };
                    self.emit(Effect::Notice(Notice { action: Some(action), ..Notice::plain(text) }));
                    self.offer = Some((self.ui().session.epoch, offer));
                }
                request => self.emit(Effect::Request(request)),
            }
        }
    }

    pub(super) fn emit(&mut self, effect: Effect) {
        if self.ports.has_screen() {
            self.effects.push_back(effect);
        }
    }

    pub(super) fn offer(&mut self, text: String, offer: Offer) {
        self.update_ui(|ui| ui.ui_requests.push(UiRequest::Offer(text, offer)));
    }

    pub(super) fn notify(&mut self, notice: Notice) {
        self.notices.push(notice);
    }

    /// Tells both the person and the agent.
    pub(super) fn warn(&mut self, text: String) {
        self.notify(Notice::warning(&text));
        self.agent.warn(None, text);
    }

    /// Likewise, but an agent that works in another file is not told.
    pub(super) fn warn_about(&mut self, key: u64, text: String) {
        self.notify(Notice::warning(&text));
        if self.server.is_serving() {
            self.server.notify(text);
        } else {
            self.agent.warn(Some(key), text);
        }
    }

    pub(super) fn report_unreadable(&mut self, id: &str, cause: &str) {
        self.unreadable = Some((id.into(), format!("A document would not open. {cause}")));
    }

    /// Adds something that is no step to Activity, and returns its key.
    pub(super) fn note(&mut self, entry: ActivityEntry) -> u64 {
        let key = self.activity.note(&self.active.ui.session, self.ports.host.now(), entry);
        self.activity.refresh(&self.active.ui.session);
        self.emit(Effect::Noted(key));
        key
    }

    /// Runs a task, and queues the event that it gives.
    pub(super) fn spawn(&self, task: impl Future<Output = Option<Event>> + 'static) {
        let events = self.events.clone();
        (self.ports.spawn)(Box::pin(async move {
            if let Some(event) = task.await {
                events.unbounded_send(event).ok();
            }
        }));
    }

    pub(super) fn send_after(&self, milliseconds: u32, event: Event) {
        self.spawn(self.ports.host.pause(milliseconds).map(|()| Some(event)));
    }

    pub(super) fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    /// Opens a document in place of the active one.
    pub(super) fn switch_to_new(&mut self, opened: (Replica, Editor)) {
        let key = self.next_number();
        self.switch_to(OpenDocument::new(key, opened, self.ui().settings(), self.ui().preferences));
    }

    /// Makes an open document the active one.
    pub(super) fn activate(&mut self, key: u64) {
        if let Some(index) = self.background.iter().position(|document| document.key == key) {
            let document = self.background.remove(index);
            self.bookmarks.refresh(&document);
            self.switch_to(document);
        }
    }

    /// The active document stays open in the background, at least until it is saved.
    fn switch_to(&mut self, mut next: OpenDocument) {
        self.bookmark_leaving();
        self.tabs.note_switch(self.active.key, next.key);
        next.ui.take_over(&mut self.active.ui);
        let left = std::mem::replace(&mut self.active, next);
        let left_key = left.key;
        self.background.push(left);
        self.tell(left_key, ReplicaEvent::Left);
        self.return_to_bookmark();
        self.remember_place();
        self.tell(self.active.key, ReplicaEvent::Opened);
        self.mark_edited();
    }
}

impl Workspace {
    /// Does what the latest notice's button offers.
    pub fn accept_offer(&self) {
        let offer = self.update(|state| {
            state.emit(Effect::DismissNotice);
            state.offer.take()
        });
        match offer {
            Some((epoch, Offer::Undo(step))) => self.perform_in(epoch, move |ui| ui.take_back(step)),
            Some((_, Offer::Copy(document))) => self.add_document(document),
            None => {}
        }
    }

    /// Takes the person to the frame of an entry in Activity, and returns its area.
    pub fn visit_entry(&self, key: u64) -> Option<Rect> {
        let (entry, epoch) = self.read(|state| state.activity.entry(&state.ui().session, key))?;
        self.update_ui(|ui| crate::calling::visit(ui, &entry, epoch))
    }

    pub fn set_keymap(&self, keymap: crate::gesture::Keymap) {
        self.ports().settings.set(KEYMAP_KEY, &keymap);
        self.update_ui(|ui| ui.keymap = keymap);
    }

    pub fn set_unreadable(&self, unreadable: Option<(String, String)>) {
        self.update(|state| state.unreadable = unreadable);
    }
}
