//! The page's side of a folder: its listing, opening its files, and whether each step has reached its file.

use super::connection::FolderConnection;
use super::protocol::{Attendance, FileCommand, FileStatus, FolderStatus, Preview, Request};
use crate::document::exchange::Export;
use crate::edit::InputOwner;
use crate::error::Result;
use crate::format::in_place::SaveLimits;
use crate::format::paths::{at, kind_at};
use crate::gesture::EditorUi;
use crate::project::tree::file_name;
use crate::project::{ExportRule, Glob};
use crate::replica::{Replica, ReplicaEvent, Task, library};
use crate::sharing::Network;
use crate::workspace::open_document::{DocumentHandle, OpenDocument};
use crate::workspace::{Commit, GitStatus, ImportSource, IncomingFile, Notice, Workspace, WorkspaceState};
use crate::{ensure, error};
use serde::de::DeserializeOwned;
use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::rc::Rc;
use std::sync::Arc;

const RECONNECT_MS: u32 = 1000;

pub struct FolderClient {
    /// Its root is empty until the server has first answered.
    pub status: FolderStatus,
    pub listing: Arc<Vec<String>>,
    /// The art that differs from the last commit.
    pub uncommitted: Arc<BTreeMap<String, GitStatus>>,
    /// Why the server is out of reach, if it is.
    pub failure: Option<String>,
    connection: Rc<FolderConnection>,
    /// What the server was last told.
    attendance: Option<Attendance>,
    /// The path of each document that has been opened, by its id.
    paths: HashMap<String, String>,
}

impl FolderClient {
    pub(in crate::workspace) fn path_of(&self, id: &str) -> Option<String> {
        self.paths.get(id).cloned()
    }
}

/// What the page knows of the file of a folder's document.
pub struct RemoteFile {
    pub connection: Rc<FolderConnection>,
    pub status: FileStatus,
    is_connected: bool,
    has_own_steps: bool,
}

impl RemoteFile {
    /// `position` is how far the page has read the document's log.
    pub fn is_saving(&self, position: u64) -> bool {
        let FileStatus { is_saving, failure, .. } = &self.status;
        self.is_connected && failure.is_none() && (*is_saving || self.status.position < position)
    }
}

impl WorkspaceState {
    /// Of the active document, if it is a folder's.
    pub fn file_status(&self) -> Option<&FileStatus> {
        self.active.remote.as_ref().map(|remote| &remote.status)
    }

    /// The outputs of the rules for the active document's file, each with whether the rule is for that file alone.
    pub fn export_rules(&self) -> Vec<(String, bool)> {
        let Some((folder, file)) = self.folder.as_ref().zip(self.file_status()) else { return Vec::new() };
        let of_rule = |(from, to): &(String, String)| {
            let glob = Glob::typed(from).ok().filter(|glob| glob.matches(&file.path))?;
            Some((to.clone(), glob.text() == Glob::escape(&file.path)))
        };
        folder.status.rules.iter().filter_map(of_rule).collect()
    }

    /// Tells the server what is open and whether agents are paused, at the end of each update.
    pub(in crate::workspace) fn attend_folder(&mut self) {
        let Some(folder) = &mut self.folder else { return };
        let mut attendance = Attendance { documents: Vec::new(), paused: self.active.ui.session.paused };
        for document in [&mut self.active].into_iter().chain(&mut self.background) {
            let has_unsaved = document.replica.has_unsaved(document.editor());
            if let Some(remote) =
                document.remote.as_mut().filter(|remote| Rc::ptr_eq(&remote.connection, &folder.connection))
            {
                remote.has_own_steps |= has_unsaved;
                remote.is_connected = folder.failure.is_none();
                attendance.documents.push((document.replica.id().into(), remote.has_own_steps));
            }
        }
        attendance.documents.sort();
        if folder.attendance.as_ref() != Some(&attendance) {
            drop(folder.connection.ask::<()>(Request::Attend(attendance.clone())));
            folder.attendance = Some(attendance);
        }
    }

    /// Returns the document's key if its file's limits have changed.
    fn hear_file(&mut self, mut status: FileStatus) -> Option<u64> {
        let key = self.handle_of(&status.document)?.key;
        let document = self.open_document(key)?;
        let is_behind = document.replica.outline().ledger.at.position < status.position;
        let remote = document.remote.as_mut()?;
        if status.path.is_empty() {
            status.path.clone_from(&remote.status.path);
            status.limits = remote.status.limits;
        }
        let before = std::mem::replace(&mut remote.status, status.clone());
        if is_behind {
            self.tell(key, ReplicaEvent::Poked);
        }
        if key == self.active.key && status.left_out.iter().any(|part| !before.left_out.contains(part)) {
            let parts = status.left_out.join(", ");
            self.notify(Notice::plain(format!(
                "A PNG holds no {parts}, so the file gets the flat picture. This computer keeps the rest."
            )));
        }
        self.folder.as_mut()?.paths.insert(status.document, status.path);
        (status.limits != before.limits).then_some(key)
    }
}

impl Workspace {
    fn connection(&self) -> Result<Rc<FolderConnection>> {
        let connection = self.read(|state| Some(Rc::clone(&state.folder.as_ref()?.connection)));
        connection.ok_or_else(|| {
            error!(NotFound, "file: no folder is open. Leave it out, or ask the person to open one.")
                .telling_person("No folder is open.")
        })
    }

    async fn ask_folder<T: DeserializeOwned + 'static>(&self, request: Request) -> Result<T> {
        self.connection()?.ask(request).await
    }

    pub(in crate::workspace) fn folder_listing(&self) -> Result<Arc<Vec<String>>> {
        self.connection()?;
        Ok(self
            .read(|state| state.folder.as_ref().map(|folder| Arc::clone(&folder.listing)))
            .unwrap_or_default())
    }

    pub(in crate::workspace) async fn read_remote(&self, path: String) -> Result<Vec<u8>> {
        self.ask_folder(Request::Read(path)).await
    }

    pub(in crate::workspace) async fn remote_check_rules(
        &self,
        path: String,
    ) -> Result<crate::check::CheckRules> {
        self.ask_folder(Request::CheckRules(path)).await
    }

    pub(in crate::workspace) async fn remote_commits(&self, path: String) -> Result<Vec<Commit>> {
        self.ask_folder(Request::Commits(path)).await
    }

    pub(in crate::workspace) async fn read_remote_commit(
        &self,
        path: String,
        revision: String,
    ) -> Result<Vec<u8>> {
        self.ask_folder(Request::Committed { path, revision }).await
    }

    /// It takes the place of any other folder, once that has every step.
    pub fn open_folder(&self, network: Rc<dyn Network>) -> Task<Result<()>> {
        let workspace = self.clone();
        Box::pin(async move {
            let is_at_work = |state: &WorkspaceState| {
                state.documents().any(|open| {
                    open.remote.is_some() && open.has_unsaved() && open.storage_failure().is_none()
                })
            };
            workspace.until(|state| !is_at_work(state)).await;
            let has_unsaved = workspace
                .read(|state| state.documents().any(|open| open.remote.is_some() && open.has_unsaved()));
            ensure!(!has_unsaved, Busy, "The folder that is open lacks some steps. Save them first.");
            workspace.leave_tabs(|tab| tab.path.is_some()).await?;
            workspace.connect_folder(network);
            Ok(())
        })
    }

    pub(in crate::workspace) fn connect_folder(&self, network: Rc<dyn Network>) {
        let connection = Rc::new(FolderConnection::new(Rc::clone(&self.0.ports), network));
        let mut greeting = connection.connect();
        self.update(|state| {
            state.recent.clear();
            let old = state.folder.replace(FolderClient {
                status: FolderStatus::default(),
                listing: Arc::default(),
                uncommitted: Arc::default(),
                failure: None,
                connection: Rc::clone(&connection),
                attendance: None,
                paths: HashMap::new(),
            });
            old.inspect(|old| old.connection.close());
        });
        self.spawn(async move |workspace| {
            let is_current = || workspace.connection().is_ok_and(|current| Rc::ptr_eq(&current, &connection));
            loop {
                let Err(error) = workspace.follow_folder(&connection, greeting).await;
                if !is_current() {
                    return;
                }
                workspace
                    .update(|state| state.folder.as_mut().map(|folder| folder.failure = Some(error.message)));
                workspace.ports().host.pause(RECONNECT_MS).await;
                greeting = connection.connect();
                workspace.update(|state| state.folder.as_mut().map(|folder| folder.attendance = None));
            }
        });
    }

    /// Until the connection fails.
    async fn follow_folder(
        &self,
        connection: &FolderConnection,
        greeting: Task<Result<()>>,
    ) -> Result<Infallible> {
        greeting.await?;
        self.update(|state| {
            if let Some(folder) = &mut state.folder {
                folder.failure = None;
            }
            state.retry_saving();
        });
        let (mut listed, mut marked) = (None, None);
        loop {
            let status: FolderStatus = connection.ask(Request::Status).await?;
            let listing = match listed.replace(status.listing) == Some(status.listing) {
                true => None,
                false => Some(Arc::new(connection.ask(Request::Listing).await?)),
            };
            let uncommitted = match marked.replace(status.uncommitted) == Some(status.uncommitted) {
                true => None,
                false => Some(Arc::new(connection.ask(Request::Uncommitted).await?)),
            };
            let (limited, resumed) = self.update(|state| {
                let limited =
                    Vec::from_iter(status.files.iter().filter_map(|file| state.hear_file(file.clone())));
                if !status.notices.is_empty() {
                    state.warn(status.notices.join(" "));
                }
                let resumed = state
                    .tabs
                    .restore_files(&status.root)
                    .filter(|_| state.is_on_untouched_blank() || state.ports.folder.is_none());
                if let Some(folder) = &mut state.folder {
                    folder.listing = listing.unwrap_or(Arc::clone(&folder.listing));
                    folder.uncommitted = uncommitted.unwrap_or(Arc::clone(&folder.uncommitted));
                    folder.status = status;
                }
                (limited, resumed)
            });
            resumed.into_iter().for_each(|path| self.open_file(path));
            for key in limited {
                self.fetch_limits(key).await.ok();
            }
        }
    }

    /// So that the page refuses a step which the file cannot hold.
    async fn fetch_limits(&self, key: u64) -> Result<()> {
        let subject =
            self.read(|state| state.document(key)?.remote.as_ref().map(|remote| remote.status.clone()));
        let Some(FileStatus { document, path, .. }) = subject else { return Ok(()) };
        let limits: SaveLimits = self.ask_folder(Request::Limits(document)).await?;
        let save_check = self.lazy().await?.save_check;
        self.catch_up(key).await;
        self.update(|state| {
            let Some(document) = state.open_document(key) else { return Ok(()) };
            let check = save_check(limits, document.ui.document().clone())?;
            document.ui.session.save_check =
                Some(Rc::new(move |document| check(document).map_err(at(path.as_ref()))));
            Ok(())
        })
    }

    /// Opens a file's document in the background.
    pub(in crate::workspace) async fn load_remote(
        &self,
        path: &str,
        is_for_agent: bool,
    ) -> Result<DocumentHandle> {
        // The file's limits need this code, and the document must not be open without them.
        self.lazy().await?;
        let connection = self.connection()?;
        let _turn = self.0.opening_queue.turn().await;
        let status: FileStatus = connection.ask(Request::Open { path: path.into(), is_for_agent }).await?;
        let handle = match self.read(|state| state.handle_of(&status.document)) {
            Some(handle) => handle,
            None => {
                let opened = library::open(&*connection, &status.document, self.client_id()).await?;
                let remote = RemoteFile {
                    connection,
                    status: status.clone(),
                    is_connected: true,
                    has_own_steps: false,
                };
                let handle = self.update(|state| state.open_in_background(opened, Some(remote)));
                self.fetch_limits(handle.key).await?;
                handle
            }
        };
        self.update(|state| {
            state.folder.as_mut().map(|folder| folder.paths.insert(status.document, status.path))
        });
        if is_for_agent {
            self.catch_up(handle.key).await;
            self.update(|state| state.keep_open_a_while(&handle));
        }
        Ok(handle)
    }

    /// In a tab. A file that cannot be saved in place goes to the Import dialog.
    pub fn open_file(&self, path: String) {
        if kind_at(path.as_ref()).is_none() {
            let name = file_name(&path).into();
            let workspace = self.clone();
            let bytes = Box::pin(async move { workspace.read_remote(path).await });
            return self.receive_file(
                IncomingFile { name, bytes, handle: Box::pin(async { None }) },
                ImportSource::Chosen,
            );
        }
        // One whose file has gone keeps its path, where there may be another file by now.
        let is_its = |open: &&OpenDocument| open.path() == Some(path.as_ref()) && !open.misses_file();
        let open = self.read(|state| Some(state.documents().find(is_its)?.replica.id().to_owned()));
        match open {
            Some(id) => self.show_tab(id),
            None => self.switching_directly(async move |workspace| {
                Ok(workspace.activate(&workspace.load_remote(&path, false).await?))
            }),
        }
    }

    /// The active document moves to the left, and the file shows beside it.
    pub fn open_file_beside(&self, path: String) {
        self.switching_directly(async move |workspace| {
            let first = workspace.read(|state| state.active.handle());
            workspace.activate(&workspace.load_remote(&path, false).await?);
            workspace.put_beside(&first);
            Ok(())
        });
    }

    /// `None` if the file still has the stamp of the `known` one, or the server is out of reach.
    pub async fn preview_of(&self, path: String, known: Option<&Preview>) -> Option<Preview> {
        let stamp = known.map_or(u64::MAX, |known| known.stamp);
        self.ask_folder(Request::Preview { path, stamp }).await.ok()?
    }

    pub(in crate::workspace) async fn ask_to_create(&self, path: &str, size: [i32; 2]) -> Result<()> {
        self.ask_folder::<String>(Request::Command(FileCommand::Create { path: path.into(), size }))
            .await
            .map(drop)
    }

    /// For a dialog, which closes if the command works, and otherwise stays for another try.
    pub fn run_on_files(&self, command: FileCommand) {
        let asker = self.look(EditorUi::input_owner);
        self.in_order(async move |workspace| {
            for key in workspace.read(WorkspaceState::document_keys) {
                workspace.until_document(key, Replica::is_settled).await;
            }
            let done: String = workspace.ask_folder(Request::Command(command.clone())).await?;
            if matches!(asker, InputOwner::Dialog(..)) && workspace.look(EditorUi::input_owner) == asker {
                workspace.update_ui(EditorUi::hand_back);
            }
            match command {
                FileCommand::Create { path, .. } | FileCommand::Duplicate { to: path, .. } => {
                    workspace.open_file(path)
                }
                FileCommand::Discard(path) => {
                    workspace.leave_tabs(|tab| tab.path.as_ref() == Some(&path)).await?
                }
                FileCommand::Move { from, to } => workspace.update(|state| state.tabs.note_move(&from, &to)),
                _ => {}
            }
            workspace.say(done);
            Ok(())
        });
    }

    /// From now on each save of the active document's file makes this export, at a path in the folder.
    pub fn export_on_save(&self, export: &Export, to: String) {
        let Some(from) = self.read(|state| Some(state.file_status()?.path.clone())) else { return };
        if let Some(options) = self.check(ExportRule::options_for(&self.document(), export)) {
            self.run_on_files(FileCommand::AddRule {
                from,
                to,
                options: serde_json::json!(options).to_string(),
            });
        }
    }

    pub(in crate::workspace) async fn save_remote(&self, key: u64, id: String) -> Result<()> {
        self.until_document(key, Replica::is_settled).await;
        let status: FileStatus = self.ask_folder(Request::Save(id)).await?;
        if let Some(cause) = status.failure {
            return Err(error!(StorageFailed, "Not saved to {cause}"));
        }
        self.say(format!("{} has every step. Each is saved as you make it.", status.path));
        Ok(())
    }
}
