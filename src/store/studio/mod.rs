//! The Studio's shell around the core's [`Workspace`]: it implements the ports, turns the browser's events into the
//! workspace's, carries out its effects, and shows its state as [`Signals`].

mod activity;
mod agent;
mod folder;
mod lazy;
mod ports;
mod signals;
mod view;

pub use activity::ActivityLine;
pub use lazy::{DialogContent, FetchModule, LazyLoader, LazyModule, LazyViews};
pub use ports::{BrowserSettings, incoming, incoming_with};
pub use view::MaskOutline;

use super::{Notices, Private, keep, preferences};
use crate::platform::browser::{
    self, Channel, after_next_frame, call, find, focused_field, page, spawn, window,
};
use crate::platform::database::{IndexedDb, NAME, explain};
use crate::platform::host::BrowserHost;
use crate::platform::network::site_address;
use crate::platform::transfer::DownloadLink;
use crate::platform::{client_id, codecs, file_system, transfer};
use futures::channel::oneshot;
use leptos::prelude::*;
use pixel_duet_core::agent::studio::Agent;
use pixel_duet_core::document::Document;
use pixel_duet_core::document::exchange::{Export, FileFormat};
use pixel_duet_core::edit::{Actor, Clip, Dialog, Session, StructureEdit};
use pixel_duet_core::error;
use pixel_duet_core::error::Result;
use pixel_duet_core::gesture::{Settings, UiRequest};
use pixel_duet_core::replica::Task;
use pixel_duet_core::sharing::Invitation;
use pixel_duet_core::workspace::{self, Effect, Event, ImportSource, Screen, Topic, Workspace};
use signals::Signals;
use std::rc::Rc;
use web_sys::File;

/// A recording of tool calls.
const SAMPLE: &str = include_str!("../../../assets/sample.json");
/// Thumbnails and remembered settings wait for this long a pause, so that they never slow a stroke.
const IDLE_MS: i32 = 150;

/// It lives as long as the page. Components read its signals, and call the workspace through it.
pub struct Studio {
    pub signals: Signals,
    pub notices: Notices,
    pub view: &'static view::View,
    pub activity: activity::Activity,
    pub agent: agent::AgentStatus,
    pub folder: folder::FolderUi,
    pub lazy: LazyLoader,
    /// Counts pauses after changes. Thumbnails redraw on it.
    pub settled: RwSignal<u32>,
    changes: StoredValue<u32>,
    /// What the file picker was last opened for.
    picking: Private<ImportSource>,
    workspace: StoredValue<&'static Workspace, LocalStorage>,
}

impl std::ops::Deref for Studio {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        self.workspace.get_value()
    }
}

impl Studio {
    /// Nothing can be drawn, called or written until the last document has loaded.
    pub async fn start(fetch_module: FetchModule) -> &'static Self {
        let (started, starting) = oneshot::channel();
        spawn(agent::register_tools(starting));
        let host = BrowserHost::named(NAME);
        let lazy = LazyLoader::new(fetch_module);
        let workspace =
            keep(Workspace::start(ports::of_page(&host, lazy), client_id::take(), preferences::load()).await);
        let handle = StoredValue::new_local(workspace);
        let studio = keep(Self {
            signals: workspace.read(Signals::of),
            notices: Notices::default(),
            view: view::View::new(handle),
            activity: activity::Activity::new(handle),
            agent: agent::AgentStatus::default(),
            folder: folder::FolderUi::default(),
            lazy,
            settled: RwSignal::new(0),
            changes: StoredValue::new(0),
            picking: Private::new(ImportSource::default()),
            workspace: handle,
        });
        workspace.attach(Rc::new(PageScreen(studio)));
        if host.is_newer() {
            workspace.set_unreadable(Some((
                String::new(),
                "A document would not open. It is in a newer format.".into(),
            )));
        }
        studio.forward_events(&host);
        studio.open_first_files();
        studio.open_address();
        started.send(studio).ok();
        studio
    }

    fn forward_events(&'static self, host: &BrowserHost) {
        host.channel().listen(|id| self.send(Event::WrittenElsewhere(id)));
        Channel::open(NAME).listen(|id| self.send(Event::Written(id)));
        for name in ["online", "offline"] {
            browser::listen(&window(), name, |_: web_sys::Event| self.send(Event::NetworkChanged));
        }
        browser::listen(&window(), "storage", |_: web_sys::Event| self.send(Event::SettingsChanged));
        browser::listen(&window(), "pagehide", |_: web_sys::Event| self.send(Event::Idle));
        browser::listen(&window(), "hashchange", |_: web_sys::Event| {
            self.open_addressed_files();
            self.open_address();
        });
        preferences::watch_device(|is_dark| self.update_ui(|ui| ui.preferences.device_is_dark = is_dark));
        browser::guard_unload(|| self.read(workspace::WorkspaceState::has_unsaved));
        after_next_frame(|| self.send(Event::Shown));
    }

    /// A link stays in the address bar until what it leads to is stored, so that a reload tries again.
    pub fn open_address(&self) {
        self.open_link(&window().location().hash().unwrap_or_default());
    }

    pub fn device_link(&self) -> Option<String> {
        self.signals.library_key.get().map(|key| site_address() + &Invitation::Library(key).fragment())
    }

    pub fn arrange(&self, edit: StructureEdit) {
        self.perform(move |ui| ui.arrange(edit.clone()));
    }

    pub fn adjust(&self, change: impl FnOnce(&mut Settings)) {
        self.update_ui(|ui| ui.adjust(change));
    }

    pub fn open_dialog(&self, dialog: Dialog) {
        self.update_ui(|ui| ui.open_dialog(dialog));
    }

    /// Whether the latest change was anyone's but the person's in this tab.
    pub fn others_changed_last(&self) -> bool {
        self.look(|ui| {
            ui.session
                .editor
                .history()
                .changes()
                .back()
                .is_some_and(|step| !step.is_own || step.change.actor == Actor::Agent)
        })
    }

    /// Must be called in the key press or click.
    pub fn choose_file(&self, source: ImportSource) {
        *self.picking.borrow() = source;
        find("#file-picker").inspect(|picker| picker.click());
    }

    /// The file picker has closed, with a file or without.
    pub fn picked(&self, file: Option<File>) {
        let source = std::mem::take(&mut *self.picking.borrow());
        if let Some(file) = file {
            self.receive_file(incoming(file), source);
        }
    }

    /// All that is stored, for a database that this version cannot read.
    pub fn download_database(&'static self) {
        spawn(async {
            let json =
                IndexedDb::dump(NAME).await.map_err(|cause| error!(StorageFailed, "{}", explain(&cause)));
            if let Some(json) = self.notices.check(json) {
                self.download_text("pixel-duet-stored-data.json", "application/json", json);
            }
        });
    }

    fn show_change(&'static self, topic: Topic) {
        self.read(|state| self.signals.refresh(topic, state));
        if topic == Topic::Status {
            return;
        }
        self.view.request_paint();
        // A stroke's moves are no reason to redraw thumbnails, but the view is worth remembering once it rests.
        if topic == Topic::Editor || self.view.has_moved() {
            self.idle_soon();
        }
        // A hidden tab paints nothing, and Pause can change there too.
        if topic == Topic::Editor && page().hidden() {
            self.send(Event::Painted);
        }
    }

    fn idle_soon(&'static self) {
        self.changes.update_value(|count| *count += 1);
        let changes = self.changes.get_value();
        browser::after(IDLE_MS, move || {
            if self.changes.get_value() == changes {
                self.settled.update(|count| *count += 1);
                self.send(Event::Idle);
            }
        });
    }

    fn answer_request(&'static self, request: UiRequest) {
        let choose_file = move |source| self.choose_file(source);
        match request {
            // This picker's file can be saved in place. Not every browser has it.
            UiRequest::ChooseFile => spawn(async move {
                match file_system::pick_file().await {
                    Ok(Some(file)) => self.receive_file(ports::incoming_local(file), ImportSource::Chosen),
                    Ok(None) => {}
                    Err(_) => choose_file(ImportSource::Chosen),
                }
            }),
            UiRequest::ChooseFolder => self.choose_folder(),
            UiRequest::ChoosePalette => choose_file(ImportSource::ChosenAsPalette),
            UiRequest::ChooseReference => choose_file(ImportSource::ChosenAsReference),
            UiRequest::Copy(clip) => copy_to_system(clip),
            UiRequest::OpenSample => self.open_sample(),
            UiRequest::FocusCanvas => _ = find(".stage > canvas").map(|canvas| canvas.focus()),
            UiRequest::FocusWords { selects } => {
                if let Some(field) = find(".words")
                    && field.focus().is_ok()
                    && selects
                {
                    call(&field, "select", &[]).ok();
                }
            }
            // The workspace answers the rest itself.
            _ => {}
        }
    }

    fn open_sample(&'static self) {
        spawn(async {
            let sample = self.lazy.load().await.and_then(|module| (module.sample)());
            if let Some(document) = self.notices.check(sample) {
                self.update_ui(|ui| ui.playing = !browser::prefers_reduced_motion());
                self.add_document(document);
            }
        });
    }

    fn download(
        &self,
        workspace::Download { name, media_type, content, warnings, note }: workspace::Download,
    ) {
        let content = ports::to_js(content);
        match note {
            Some(key) => self
                .activity
                .attach(key, self.notices.check(DownloadLink::start(&name, &media_type, &content))),
            None => self.notices.offer(&name, &media_type, content, &warnings),
        }
    }
}

struct PageScreen(&'static Studio);

impl Screen for PageScreen {
    fn apply(&self, effect: Effect) {
        let studio = self.0;
        match effect {
            Effect::Changed(topic) => studio.show_change(topic),
            Effect::Notice(notice) => studio.notices.show_notice(notice),
            Effect::DismissNotice => studio.notices.toast.set(None),
            Effect::Request(request) => studio.answer_request(request),
            Effect::Download(download) => studio.download(download),
            Effect::ShowCall { area, follows } => {
                studio.view.paint();
                area.inspect(|area| studio.view.point_out(*area, follows));
            }
            Effect::Noted(key) => studio.activity.noted(key),
            Effect::FirstStored => browser::ask_to_persist(),
            Effect::LinkDone => browser::drop_fragment(),
            Effect::Outdated(_) => {}
        }
    }

    fn focused_field(&self) -> Option<bool> {
        focused_field().map(|field| field.has_attribute("data-of-document"))
    }

    fn next_task(&self) -> Task<()> {
        Box::pin(browser::next_task())
    }
}

/// Must be called in the key press or click.
fn copy_to_system(clip: Clip) {
    let Some(bounds) = clip.mask.bounds() else { return };
    let mut document = Document::new("copy", bounds);
    document.set_cel(document.first_place(), clip.cel);
    transfer::copy_png(async move {
        let export = Export { format: FileFormat::Png, ..Export::whole(&document) };
        codecs::export_apart(&document, export, &|_| ()).await.ok().map(|(_, bytes)| bytes)
    });
}

fn sample() -> Result<Document> {
    let calls: Vec<(String, serde_json::Value)> =
        serde_json::from_str(SAMPLE).map_err(|cause| error!(InvalidInput, "{cause}"))?;
    let mut agent = Agent::default();
    let mut session = Session::alone(Document::open_canvas("Sample"));
    for (name, input) in &calls {
        agent.call(&mut session, &[], name, input)?;
    }
    Ok(session.document().clone())
}
