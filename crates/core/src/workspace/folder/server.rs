//! Answers the pages that have this workspace's folder open, and follows the folder for them.

use super::protocol::{Attendance, FileStatus, FolderStatus, Request, StorageRequest, release};
use crate::edit::change::FOLDER_CLIENT_ID;
use crate::error::Result;
use crate::format::paths::kind_at;
use crate::project::is_art;
use crate::project::tree;
use crate::replica::Task;
use crate::sharing::{Network, Socket};
use crate::workspace::files::{self, OtherKinds, board, find_art, read_config, text_of};
use crate::workspace::open_document::{DocumentHandle, OpenDocument};
use crate::workspace::{Build, BuildMode, BuildReport, Files, GitStatus, Workspace, WorkspaceState};
use crate::{ensure, error};
use futures::StreamExt;
use futures::channel::mpsc;
use serde::Serialize;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::Path;
use xxhash_rust::xxh3::{Xxh3Builder, xxh3_64};

/// Git holds this file while it changes the folder, and fails if a file appears where it is about to put one.
const GIT_LOCK: &str = ".git/index.lock";
const GIT_WAITS: usize = 100;
const GIT_WAIT_MS: u32 = 100;
const REPOSITORY_PAUSE_MS: u32 = 500;
const MOST_PROBLEMS: usize = 20;

#[derive(Default)]
struct Page {
    attendance: Attendance,
    /// By id: each open document, or why it is not.
    documents: BTreeMap<String, Result<DocumentHandle>>,
    notices: Vec<String>,
    sent: Option<FolderStatus>,
}

#[derive(Default)]
pub struct FolderServer {
    /// Set from the first look at the folder on. An agent's workspace never has one.
    listing: Option<Vec<String>>,
    listing_hash: u64,
    changes: u64,
    uncommitted: BTreeMap<String, GitStatus>,
    uncommitted_hash: u64,
    commits: Option<u64>,
    rules: Vec<(String, String)>,
    /// By what they are about.
    problems: BTreeMap<String, Vec<String>>,
    agents: Vec<String>,
    pages: BTreeMap<u64, Page>,
    /// Counts the builds of everything. One that has yet to begin gives way to the next.
    builds: u64,
    has_paused: bool,
}

impl FolderServer {
    pub fn is_serving(&self) -> bool {
        self.listing.is_some()
    }

    pub fn notify(&mut self, text: String) {
        self.pages.values_mut().for_each(|page| page.notices.push(text.clone()));
    }

    /// `is_whole` if it was of every rule.
    pub fn note_build(&mut self, report: BuildReport, is_whole: bool) {
        if is_whole {
            self.problems.clear();
        }
        self.changes += 1;
        for (subject, errors) in report.outcomes {
            match errors.is_empty() {
                true => self.problems.remove(&subject),
                false => {
                    self.problems.insert(subject, errors.into_iter().map(|error| error.message).collect())
                }
            };
        }
    }
}

fn status_of(document: &OpenDocument) -> FileStatus {
    let mut status = FileStatus {
        document: document.replica.id().into(),
        position: document.replica.outline().ledger.at.position,
        failure: Some("its path, which another file has taken.".into()),
        ..FileStatus::default()
    };
    if let Some(binding) = &document.file {
        status.path = text_of(&binding.path);
        status.is_saving = document.has_steps_for_file();
        status.failure = document.file_fault();
        status.left_out =
            binding.file.left_out(document.ui.document()).into_iter().map(String::from).collect();
        status.limits = binding.file.limits_id();
    }
    status
}

impl WorkspaceState {
    fn folder_status(&self, files: &dyn Files, page: &Page) -> FolderStatus {
        let server = &self.server;
        let of_file = |(id, opened): (&String, &Result<DocumentHandle>)| match opened {
            Ok(handle) => self.document(handle.key).map(status_of),
            Err(error) => {
                let failure = Some(format!("its file. {}", error.message));
                Some(FileStatus { document: id.clone(), failure, ..FileStatus::default() })
            }
        };
        FolderStatus {
            root: files.root().to_string_lossy().into(),
            listing: server.listing_hash,
            uncommitted: server.uncommitted_hash,
            commits: server.commits,
            changes: server.changes,
            files: page.documents.iter().filter_map(of_file).collect(),
            agents: server.agents.clone(),
            rules: server.rules.clone(),
            problems: server.problems.values().flatten().take(MOST_PROBLEMS).cloned().collect(),
            notices: page.notices.clone(),
        }
    }

    /// No person pauses the agents any longer.
    pub(in crate::workspace) fn stop_serving(&mut self) {
        self.server.pages.values_mut().for_each(|page| page.attendance.paused = false);
        self.follow_agents();
    }

    /// Tells the agents on this folder whether a person has paused them, and looks at where they are.
    pub(in crate::workspace) fn follow_agents(&mut self) {
        let paused = self.server.pages.values().any(|page| page.attendance.paused);
        if paused || std::mem::take(&mut self.server.has_paused) {
            board::PAUSES.set(&self.ports, Path::new(""), paused);
        }
        self.server.has_paused = paused;
        self.server.agents = board::AGENTS.files(&self.ports).into_keys().collect();
    }
}

fn encoded<T: Serialize>(result: Result<T>) -> Vec<u8> {
    postcard::to_allocvec(&result).unwrap_or_default()
}

/// For a page in the same thread.
impl Network for Workspace {
    fn connect(&self) -> Socket {
        let (to_server, from_page) = mpsc::unbounded();
        let (to_page, from_server) = mpsc::unbounded();
        self.serve(Socket { outgoing: to_page, incoming: from_page });
        Socket { outgoing: to_server, incoming: from_server }
    }
}

impl Workspace {
    /// A server makes no steps of its own. It takes no agent's id, so that agents keep theirs, and their undo, across runs.
    pub const SERVER_CLIENT_ID: u64 = FOLDER_CLIENT_ID;

    /// Lists the folder's art, reads its rules, and then runs them in the background. A shell that serves pages calls this
    /// at its start, and whenever anything on disk has changed.
    pub async fn refresh_folder(&self) {
        let Some(files) = self.ports().files() else { return };
        let mut found = find_art(files, "").await;
        tree::sort(&mut found.paths);
        let rules = read_config(files).await.map(|config| config.rules).unwrap_or_default();
        let number = self.update(|state| {
            let server = &mut state.server;
            server.listing_hash = xxh3_64(found.paths.join("\0").as_bytes());
            server.listing = Some(found.paths);
            server.rules = rules.iter().map(|rule| (rule.from.text().into(), rule.to.to_string())).collect();
            server.changes += 1;
            server.builds += 1;
            server.builds
        });
        self.spawn(async move |workspace| workspace.build_all(number, found.warning).await);
    }

    /// Keeps the pages told which art differs from the last commit. It never ends, and runs git only after a change.
    pub async fn follow_repository(&self) {
        let mut seen = None;
        let Some(repository) = self.ports().files().and_then(Files::repository) else {
            return std::future::pending().await;
        };
        loop {
            let now = self.read(|state| {
                (!state.server.pages.is_empty()).then(|| (state.server.changes, repository.stamp()))
            });
            if now.is_some() && now != seen {
                seen = now;
                let changed = repository.changed().await;
                self.update(|WorkspaceState { server, .. }| {
                    server.commits = changed.is_ok().then(|| repository.stamp());
                    server.uncommitted =
                        changed.into_iter().flatten().filter(|(path, _)| is_art(path.as_ref())).collect();
                    server.uncommitted_hash = Xxh3Builder::new().hash_one(&server.uncommitted);
                });
            }
            self.ports().host.pause(REPOSITORY_PAUSE_MS).await;
        }
    }

    async fn build_all(&self, number: u64, warning: Option<String>) {
        let ports = self.ports();
        let Some(files) = ports.files() else { return };
        for _ in 0..GIT_WAITS {
            if files.stamp(GIT_LOCK.as_ref()).await.is_none() {
                break;
            }
            ports.host.pause(GIT_WAIT_MS).await;
        }
        // Its own outputs lead to a next one, which waits so that it finds this one's records.
        let _turn = self.0.whole_build_queue.turn().await;
        if self.read(|state| state.server.builds != number) {
            return;
        }
        let mut build =
            Build::plan(files, &*ports.codecs, Some(&*ports.settings), BuildMode::Write, None).await;
        let mut pace = self.pace();
        loop {
            // A save's own rules go between two jobs.
            let turn = self.0.build_queue.turn().await;
            if !build.step().await {
                break;
            }
            drop(turn);
            pace.give_way().await;
        }
        let report = build.finish().await;
        self.update(|state| {
            state.server.note_build(report, true);
            state.server.problems.extend(warning.map(|warning| (String::new(), vec![warning])));
        });
    }

    /// Answers a page until its socket closes. The shell has made sure that it may have the folder.
    pub fn serve(&self, Socket { outgoing, mut incoming }: Socket) {
        let page = self.update(|state| {
            let page = state.next_number();
            state.server.pages.insert(page, Page::default());
            page
        });
        self.spawn(async move |workspace| {
            let mut is_greeted = false;
            while let Some(message) = incoming.next().await {
                let Ok((number, request)) = postcard::from_bytes::<(u64, Request)>(&message) else { break };
                is_greeted |= matches!(&request, Request::Hello(theirs) if *theirs == release());
                let reply = match is_greeted {
                    true => workspace.begin_answer(page, request),
                    false => Box::pin(async {
                        encoded::<()>(Err(error!(
                            StorageFailed,
                            "The program has been updated. Reload this page."
                        )))
                    }),
                };
                let outgoing = outgoing.clone();
                workspace.spawn(async move |_| {
                    let message = postcard::to_extend(&number, Vec::new()).unwrap_or_default();
                    outgoing.unbounded_send([message, reply.await].concat()).ok();
                });
            }
            outgoing.close_channel();
            workspace.update(|state| {
                state.server.pages.remove(&page);
                state.follow_agents();
            });
        });
    }

    /// A write to storage is issued before this returns, so that those of a page keep their order.
    fn begin_answer(&self, page: u64, request: Request) -> Task<Vec<u8>> {
        let workspace = self.clone();
        let Request::Storage(id, request) = request else {
            return Box::pin(async move {
                workspace.answer(page, request).await.unwrap_or_else(|error| encoded::<()>(Err(error)))
            });
        };
        let host = &self.ports().host;
        // One library serves many projects, and the page may have only this one's.
        let path = self.ports().files().and_then(|files| self.path_of_document(files, &id));
        let is_own = !matches!(&request, StorageRequest::Swap(swap) if swap.head.document != id);
        let Some(path) = path.filter(|_| is_own) else {
            return Box::pin(async {
                encoded::<()>(Err(error!(NotFound, "That document is not in this folder.")))
            });
        };
        match request {
            StorageRequest::Append { entries, summary } => {
                let has_steps = !entries.is_empty();
                let appended = host.append(&id, entries.into_iter().map(Into::into).collect(), summary);
                Box::pin(async move {
                    let result = appended.await;
                    if has_steps && result.is_ok() {
                        board::EDITS.set(workspace.ports(), &path, true);
                        workspace.spawn(async move |workspace| _ = workspace.save_document(&id).await);
                    }
                    encoded(result)
                })
            }
            StorageRequest::Swap(swap) => reply_with(host.swap(swap)),
            StorageRequest::ReadLog(positions) => reply_with(host.read_log(&id, positions)),
            StorageRequest::Read(keys) => reply_with(host.read(&id, keys)),
        }
    }

    fn own_files(&self) -> Result<&dyn Files> {
        self.ports().files().ok_or_else(|| error!(NotFound, "There are no files here."))
    }

    fn file_status(&self, handle: &DocumentHandle) -> FileStatus {
        self.read(|state| state.document(handle.key).map(status_of)).unwrap_or_default()
    }

    /// Puts all of a document's steps into its file, and runs its rules.
    async fn save_document(&self, id: &str) -> Result<FileStatus> {
        let handle = self.load_by_id(self.own_files()?, id).await?;
        self.catch_up(handle.key).await;
        self.update(|state| state.open_document(handle.key).map(OpenDocument::want_saving));
        self.follow_file(handle.key).await;
        self.build_saved(handle.key).await;
        Ok(self.file_status(&handle))
    }

    async fn answer(&self, page: u64, request: Request) -> Result<Vec<u8>> {
        let files = self.own_files()?;
        Ok(match request {
            Request::Hello(_) | Request::Storage(..) => encoded(Ok(())),
            Request::Attend(attendance) => encoded(self.attend(page, attendance).await),
            Request::Status => encoded(Ok(self.next_status(files, page).await)),
            Request::Listing => {
                self.read(|state| encoded(Ok(state.server.listing.as_deref().unwrap_or_default())))
            }
            Request::Uncommitted => self.read(|state| encoded(Ok(&state.server.uncommitted))),
            Request::Commits(path) => encoded(self.commits_of(&files::resolve_art(files, &path)?).await),
            Request::Committed { path, revision } => {
                encoded(self.read_committed(&files::resolve_art(files, &path)?, &revision).await)
            }
            Request::CheckRules(path) => encoded(self.check_rules(Some(&path)).await),
            Request::Preview { path, stamp } => encoded(self.preview_file(files, &path, stamp).await),
            Request::Read(path) => encoded(files::read(files, &files::resolve_art(files, &path)?).await),
            Request::Open { path, is_for_agent } => {
                let path = files::resolve_art(files, &path)?;
                files::ensure_exists(files, &path).await?;
                let handle = self.load_file(files, &path, OtherKinds::ReadOnly).await?;
                let status = self.file_status(&handle);
                ensure!(
                    kind_at(&path).is_some() && !status.path.is_empty(),
                    UnsupportedFile,
                    "{}: only .aseprite and .png files that are what their name says open in place.",
                    path.display()
                );
                if is_for_agent {
                    board::AGENTS.set(self.ports(), &path, true);
                }
                encoded(Ok(status))
            }
            Request::Limits(id) => {
                let handle = self.load_by_id(files, &id).await?;
                encoded(Ok(self
                    .read(|state| Some(state.document(handle.key)?.file.as_ref()?.file.limits()))
                    .unwrap_or_default()))
            }
            Request::Save(id) => encoded(self.save_document(&id).await),
            Request::Command(command) => {
                let done = self.run_file_command(files, command).await;
                self.refresh_folder().await;
                encoded(done)
            }
        })
    }

    async fn attend(&self, page: u64, attendance: Attendance) -> Result<()> {
        let before = self.update(|state| {
            let page = state.server.pages.get_mut(&page)?;
            page.documents.retain(|id, _| attendance.documents.iter().any(|(own, _)| own == id));
            let before = std::mem::replace(&mut page.attendance, attendance.clone());
            state.follow_agents();
            Some(before)
        });
        let Some(before) = before else { return Ok(()) };
        for (id, has_own_steps) in attendance.documents {
            if before.documents.iter().any(|(known, _)| *known == id) {
                continue;
            }
            let opened = self.load_by_id(self.own_files()?, &id).await;
            // The last server may have been killed between storing a step and saving it.
            if has_own_steps {
                self.save_document(&id).await.ok();
            }
            self.update(|state| {
                let page = state.server.pages.get_mut(&page)?;
                let is_still_open = page.attendance.documents.iter().any(|(own, _)| *own == id);
                is_still_open.then(|| page.documents.insert(id, opened))
            });
        }
        Ok(())
    }

    async fn next_status(&self, files: &dyn Files, page: u64) -> FolderStatus {
        self.until(|state| {
            let has_news = |page: &Page| page.sent != Some(state.folder_status(files, page));
            state.server.is_serving() && state.server.pages.get(&page).is_none_or(has_news)
        })
        .await;
        self.update(|state| {
            let status = state.folder_status(files, state.server.pages.get(&page)?);
            let page = state.server.pages.get_mut(&page)?;
            page.notices.clear();
            page.sent = Some(FolderStatus { notices: Vec::new(), ..status.clone() });
            Some(status)
        })
        .unwrap_or_default()
    }
}

fn reply_with<T: Serialize + 'static>(result: Task<Result<T>>) -> Task<Vec<u8>> {
    Box::pin(async { encoded(result.await) })
}
