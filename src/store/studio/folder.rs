//! Opening a folder or a file of the person's own: one that `pixel-duet open` serves, or one that the browser gives.

use super::{Studio, ports};
use crate::platform::browser::{self, call, get, page, pause, recall, remember, spawn, window};
use crate::platform::database::explain;
use crate::platform::file_system::{self, LocalFile};
use crate::platform::folder_store::{self, FolderSettings};
use crate::platform::network::{FolderNetwork, fragment_values};
use crate::store::Private;
use leptos::prelude::*;
use pixel_duet_core::error::Result;
use pixel_duet_core::project::tree::Folding;
use pixel_duet_core::workspace::{ImportSource, Preview, StoreScope, Workspace};
use pixel_duet_core::{ensure, error};
use std::collections::HashMap;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

/// The id of the folder that this tab has open.
const FOLDER_KEY: &str = "pixel-duet:folder:v1";
const POLL_MS: i32 = 500;
/// A browser that cannot watch a folder lists it again after so many polls.
const POLLS_PER_LISTING: u32 = 10;
const MOST_PREVIEWS: usize = 1000;
const NO_FOLDERS: &str = "This browser cannot open a folder. Use Chrome or Edge, or install the pixel-duet program as its README says \
    and run “pixel-duet open” in your game's folder.";

/// What only the page knows of a folder.
pub struct FolderUi {
    pub is_shown: RwSignal<bool>,
    pub folding: RwSignal<Folding>,
    /// The path that the File dialog is for.
    pub chosen: StoredValue<String>,
    /// The name of the folder that was open before a reload, if the browser wants the person's leave again.
    pub to_reopen: RwSignal<Option<String>>,
    previews: Private<HashMap<String, Preview>>,
    /// The workspaces that serve picked folders, by id, and which of those is open.
    servers: Private<HashMap<String, Workspace>>,
    current: StoredValue<String>,
}

impl Default for FolderUi {
    fn default() -> Self {
        Self {
            is_shown: RwSignal::new(true),
            folding: RwSignal::default(),
            chosen: StoredValue::default(),
            to_reopen: RwSignal::new(None),
            previews: Private::new(HashMap::new()),
            servers: Private::new(HashMap::new()),
            current: StoredValue::default(),
        }
    }
}

impl Studio {
    /// At the start: opens the files that the address or the desktop names, or the folder from before a reload.
    pub(super) fn open_first_files(&'static self) {
        self.open_addressed_files();
        let launched = Closure::<dyn Fn(JsValue)>::new(|launch: JsValue| {
            for handle in js_sys::Array::from(&get(&launch, "files")) {
                self.receive_file(ports::incoming_local(LocalFile(handle)), ImportSource::OneOfSeveral);
            }
        });
        call(&get(&window(), "launchQueue"), "setConsumer", &[&launched.into_js_value()]).ok();
        self.reopen_folder(false);
    }

    pub(super) fn open_addressed_files(&self) {
        if fragment_values("folder").is_empty() || FolderNetwork::of_page().is_none() {
            return;
        }
        // The secret has come to a page that started without one.
        if self.read(|state| state.folder.is_none()) {
            return window().location().reload().unwrap_or(());
        }
        fragment_values("file").into_iter().for_each(|path| self.open_file(path));
        browser::drop_fragment();
    }

    pub fn reopen_folder(&'static self, may_ask: bool) {
        let Some(id) = recall::<String>(StoreScope::Tab, FOLDER_KEY) else { return };
        spawn(async move {
            let Some(handle) = folder_store::handle_of(&id).await else { return };
            match file_system::may_write(&handle, may_ask).await {
                true => _ = self.notices.check(self.load_and_open_folder(handle).await),
                false => self.folder.to_reopen.set(Some(file_system::name_of(&handle))),
            }
        });
    }

    /// It must be called in a key press or a click.
    pub fn choose_folder(&'static self) {
        if !file_system::can_pick_folders() {
            return self.notices.say(NO_FOLDERS);
        }
        spawn(async {
            if let Some(Some(handle)) = self.notices.check(file_system::pick_folder().await) {
                self.notices.check(self.load_and_open_folder(handle).await);
            }
        });
    }

    async fn load_and_open_folder(&'static self, handle: JsValue) -> Result<()> {
        (self.lazy.load().await?.open_local_folder)(self, handle).await
    }

    pub(super) async fn open_local_folder(&'static self, handle: JsValue) -> Result<()> {
        let unstored = |cause| error!(StorageFailed, "{}", explain(&cause));
        let id = folder_store::id_of(&handle).await.map_err(unstored)?;
        self.folder.is_shown.set(true);
        if self.folder.current.get_value() == id {
            return Ok(());
        }
        let known = self.folder.servers.borrow().get(&id).cloned();
        let server = match known {
            Some(server) => server,
            None => {
                ensure!(
                    browser::try_to_hold(&folder_store::database_of(&id)).await,
                    Busy,
                    "That folder is open in another tab."
                );
                let ports =
                    ports::of_folder(&id, handle.clone(), FolderSettings::load(&id).await.map_err(unstored)?);
                let server =
                    Workspace::start(ports, async { Workspace::SERVER_CLIENT_ID }, Default::default()).await;
                self.folder.servers.borrow().insert(id.clone(), server.clone());
                server
            }
        };
        self.open_folder(Rc::new(server.clone())).await?;
        self.folder.previews.borrow().clear();
        self.folder.to_reopen.set(None);
        self.folder.current.set_value(id.clone());
        remember(StoreScope::Tab, FOLDER_KEY, &id);
        spawn(self.follow_local_folder(id, server, handle));
        Ok(())
    }

    /// Until another folder is opened.
    async fn follow_local_folder(&self, id: String, server: Workspace, handle: JsValue) {
        let changes = file_system::FolderObserver::of(&handle).await;
        let mut polls = 0;
        while self.folder.current.get_value() == id {
            let is_due = match &changes {
                Some(observer) => observer.take_change() || polls == 0,
                None => polls % POLLS_PER_LISTING == 0 && (polls == 0 || !page().hidden()),
            };
            if is_due {
                server.refresh_folder().await;
            }
            server.poll().await;
            polls += 1;
            pause(POLL_MS).await;
        }
    }

    /// What is known of a file, perhaps from before it last changed.
    pub fn known_preview(&self, path: &str) -> Option<Preview> {
        self.folder.previews.borrow().get(path).cloned()
    }

    /// `None` if the known one still holds.
    pub async fn fresh_preview(&self, path: String) -> Option<Preview> {
        let preview = self.preview_of(path.clone(), self.known_preview(&path).as_ref()).await?;
        let previews = &mut *self.folder.previews.borrow();
        if previews.len() >= MOST_PREVIEWS {
            previews.clear();
        }
        previews.insert(path, preview.clone());
        Some(preview)
    }
}
