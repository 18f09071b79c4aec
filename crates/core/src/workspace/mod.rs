//! Everything that a running Pixel Duet does, without a screen, a disk or a network of its own.
//!
//! A [`Workspace`] owns the open documents, the library, sharing and the queue of tool calls. A *shell*, which is the web
//! page or the native program, gives it [`Ports`] to the world, sends it [`Event`]s and the person's input, and shows its
//! [`WorkspaceState`]. Tests give it ports in memory.
//!
//! The state changes only in *updates*. An update is synchronous and never calls the shell: it leaves [`Effect`]s, which
//! are handed over after it has ended. So the shell can answer an effect with more input, and nothing is entered twice.
//! Work that waits, such as opening a document, is an async task that makes one short update after another.

mod backup;
mod bookmarks;
mod calls;
mod checking;
mod comparing;
mod devices;
mod downloads;
mod files;
mod folder;
mod importing;
mod jobs;
mod lazy;
mod library;
mod messages;
mod open_document;
mod ports;
mod queue;
mod room;
mod sharing;
mod source_file;
mod state;
mod tabs;
mod versions;

pub use bookmarks::open_next_time;
pub use calls::{ToolCall, ToolReply};
pub use checking::CheckReport;
pub use comparing::{Baseline, Comparison};
pub use devices::DeviceSync;
pub use files::{Build, BuildMode, BuildReport, ProjectChecks, find_sources, text_of};
pub use folder::{FileCommand, FolderStatus, Preview, proof_of_secret};
pub use importing::{Acceptance, ImportPreview, ImportSource, IncomingFile};
pub use jobs::Work;
pub use lazy::LazyFeatures;
pub use messages::{Download, Effect, Event, FileContent, Notice, Topic};
pub use ports::{
    Codecs, Commit, Durability, FileHandle, FileStamp, Files, FolderEntry, GitStatus, KeyValueStore,
    LocalTask, Ports, Repository, Screen, Sites, StoreScope, is_paused,
};
pub use room::{ConnectionState, KeptFile, Member};
pub use sharing::RelayRequest;
pub use state::{SaveState, WorkspaceState};
pub use tabs::Tab;

use crate::document::Document;
use crate::edit::{Dialog, DocumentEpoch, InputOwner};
use crate::error::Result;
use crate::gesture::{EditorUi, Preferences, UiRequest};
use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use queue::Queue;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// A handle. Its clones are the same workspace.
#[derive(Clone)]
pub struct Workspace(Rc<Shared>);

struct Shared {
    ports: Rc<Ports>,
    state: RefCell<WorkspaceState>,
    screen: OnceCell<Rc<dyn Screen>>,
    is_delivering: Cell<bool>,
    call_order: calls::CallOrder,
    /// Two tasks that open one file at once must get one document.
    opening_queue: Queue,
    /// The jobs of export rules, and builds of all rules.
    build_queue: Queue,
    whole_build_queue: Queue,
    /// What the person does in the library, in their order. A long tool call must not hold that up.
    person_queue: Queue,
}

impl Workspace {
    /// Resolves once the first document has loaded.
    pub async fn start(ports: Ports, client_id: impl Future<Output = u64>, preferences: Preferences) -> Self {
        let ports = Rc::new(ports);
        let (sender, mut events) = mpsc::unbounded();
        let workspace = Self(Rc::new(Shared {
            state: RefCell::new(WorkspaceState::load(&ports, client_id, preferences, sender).await),
            ports,
            screen: OnceCell::new(),
            is_delivering: Cell::new(false),
            call_order: Default::default(),
            opening_queue: Queue::default(),
            build_queue: Queue::default(),
            whole_build_queue: Queue::default(),
            person_queue: Queue::default(),
        }));
        workspace.update(WorkspaceState::mark_edited);
        if let Some(network) = workspace.ports().folder.clone() {
            workspace.connect_folder(network);
        }
        workspace.spawn(async move |workspace| {
            while let Some(event) = events.next().await {
                workspace.send(event);
            }
        });
        workspace
    }

    /// For a shell with [`crate::agent::Capability::Screen`]. Effects wait until this is called.
    pub fn attach(&self, screen: Rc<dyn Screen>) {
        self.0.screen.get_or_init(|| screen);
        self.update(WorkspaceState::start_device_sync);
    }

    pub fn send(&self, event: Event) {
        self.update(|state| state.handle(event));
    }

    pub fn read<T>(&self, read: impl FnOnce(&WorkspaceState) -> T) -> T {
        read(&self.0.state.borrow())
    }

    /// Looks at the active document and the person's place in it.
    pub fn look<T>(&self, read: impl FnOnce(&EditorUi) -> T) -> T {
        self.read(|state| read(state.ui()))
    }

    /// A cheap copy of the active document.
    pub fn document(&self) -> Document {
        self.look(|ui| ui.document().clone())
    }

    /// The way in for all that the person does. A step's save is issued before this returns.
    pub fn update_ui<T>(&self, action: impl FnOnce(&mut EditorUi) -> T) -> T {
        self.update(|state| state.update_ui(action))
    }

    /// A cheaper [`Workspace::update_ui`], for what moves only the view, the cursor or a gesture that is under way.
    pub fn update_view<T>(&self, action: impl FnOnce(&mut EditorUi) -> T) -> T {
        let result = self.render(action);
        self.0.state.borrow_mut().effects.push_back(Effect::Changed(Topic::View));
        self.deliver_effects();
        result
    }

    /// For painting, which fills caches and changes nothing that anyone needs to hear of.
    pub fn render<T>(&self, paint: impl FnOnce(&mut EditorUi) -> T) -> T {
        paint(&mut self.0.state.borrow_mut().active.ui)
    }

    /// See [`EditorUi::perform`].
    pub fn perform(&self, operation: impl Fn(&mut EditorUi) -> Result<()> + 'static) {
        self.update_ui(|ui| ui.perform(operation));
    }

    /// See [`EditorUi::perform_in`].
    pub fn perform_in(
        &self,
        epoch: DocumentEpoch,
        operation: impl Fn(&mut EditorUi) -> Result<()> + 'static,
    ) {
        self.update_ui(|ui| ui.perform_in(epoch, operation));
    }

    /// Asks the screen which text field has the focus. Not every browser reports a field that is removed, so this is
    /// done before anything that depends on it.
    pub fn note_focus(&self) {
        let field = self.0.screen.get().and_then(|screen| screen.focused_field());
        let owner = self.look(EditorUi::input_owner);
        let known = if let InputOwner::Field { of_document } = owner { Some(of_document) } else { None };
        if field != known && (known.is_some() || owner.is_canvas()) {
            self.update_ui(|ui| ui.note_field(field));
        }
    }

    fn ports(&self) -> &Ports {
        &self.0.ports
    }

    fn update<T>(&self, change: impl FnOnce(&mut WorkspaceState) -> T) -> T {
        let result = {
            let state = &mut *self.0.state.borrow_mut();
            let result = change(state);
            state.finish_update();
            result
        };
        self.deliver_effects();
        result
    }

    /// An update that an effect leads to only adds to the queue, so effects reach the screen one at a time, in order.
    fn deliver_effects(&self) {
        let Some(screen) = self.0.screen.get() else { return };
        if self.0.is_delivering.replace(true) {
            return;
        }
        while let Some(effect) = { self.0.state.borrow_mut().effects.pop_front() } {
            match effect {
                Effect::Request(UiRequest::SaveFile) => self.save_file(),
                Effect::Request(UiRequest::NewSprite) => {
                    let dialog = if self.read(|state| state.folder.is_some()) {
                        Dialog::NewFile
                    } else {
                        Dialog::NewDocument
                    };
                    self.update_ui(|ui| ui.open_dialog(dialog));
                }
                Effect::Request(UiRequest::ExportAgain) => self.export_again(),
                Effect::Request(UiRequest::NextTab(steps)) => self.show_next_tab(steps),
                Effect::Request(UiRequest::CloseTab) => {
                    self.close_tab(self.read(|state| state.document_id().into()))
                }
                Effect::Request(UiRequest::SideBySide) => self.toggle_side_by_side(),
                Effect::Request(UiRequest::SavePalette(format)) => self.export_palette(format),
                Effect::Request(UiRequest::Share) => self.share(),
                Effect::Request(UiRequest::BackUp) => self.back_up(),
                Effect::Request(UiRequest::Sync) => self.open_sync_dialog(),
                Effect::Request(UiRequest::GoOn) => self.spawn(async |workspace| {
                    workspace.give_way().await;
                    workspace.until_history_is_known(workspace.active_key()).await;
                    workspace.update_ui(EditorUi::go_on);
                }),
                Effect::Outdated(panel) => self.refresh_dialog(panel),
                effect => screen.apply(effect),
            }
        }
        self.0.is_delivering.set(false);
    }

    fn spawn(&self, task: impl AsyncFnOnce(&Self) + 'static) {
        let workspace = self.clone();
        (self.ports().spawn)(Box::pin(async move { task(&workspace).await }));
    }

    /// Between two slices of long work.
    async fn give_way(&self) {
        match self.0.screen.get() {
            Some(screen) => screen.next_task().await,
            None if self.ports().has_screen() => {}
            // A timer, since a task that only yields is run again before any socket is read.
            None => self.ports().host.pause(1).await,
        }
    }

    fn pace(&self) -> Pace<'_> {
        Pace { workspace: self, slice_began: self.ports().host.now() }
    }

    /// Resolves after the first update that makes the condition true.
    async fn until(&self, holds: impl Fn(&WorkspaceState) -> bool) {
        while !self.read(&holds) {
            let (sender, updated) = oneshot::channel();
            self.0.state.borrow_mut().waiting_tasks.push(sender);
            updated.await.ok();
        }
    }

    fn say(&self, text: impl Into<String>) {
        self.update(|state| state.notify(Notice::plain(text)));
    }

    /// Shows the error to the person, if there is one.
    fn check<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.update(|state| state.notify(Notice::of_error(error)))).ok()
    }
}

/// Cuts a loop into slices, between which other work has its turn.
struct Pace<'a> {
    workspace: &'a Workspace,
    slice_began: u64,
}

impl Pace<'_> {
    const SLICE_MS: u64 = 12;

    async fn give_way(&mut self) {
        let host = &self.workspace.ports().host;
        if host.now().abs_diff(self.slice_began) >= Self::SLICE_MS {
            self.workspace.give_way().await;
            self.slice_began = host.now();
        }
    }
}
