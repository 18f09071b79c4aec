//! Keeps an open document and its file in step. This does the reading and writing, and [`BoundFile`] decides what to do.

use super::{Build, BuildMode, text_of};
use crate::bound_file::{BoundFile, FileAction, FileRecord, Incoming};
use crate::error;
use crate::error::{Code, Result};
use crate::format::paths::{at, kind_at};
use crate::format::{FileKind, in_place};
use crate::gesture::peers::FileState;
use crate::replica::encoding::encode_change;
use crate::replica::{HeadUpdate, update_head};
use crate::workspace::open_document::OpenDocument;
use crate::workspace::{Durability, FileStamp, Files, KeyValueStore, StoreScope, Workspace};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use std::path::{Path, PathBuf};

/// A disk may get room, or a file become writable, with no sign of that.
const RETRY_AFTER_MS: u64 = 2000;

pub struct Binding {
    pub path: PathBuf,
    pub file: BoundFile,
    /// The file and the revision at the last attempt to bring the two together.
    tried: Option<(FileStamp, u64)>,
    /// What kept them apart. It starts with the path.
    pub failure: Option<String>,
    /// Set if that was the disk's doing, and not the content's.
    retry_at: Option<u64>,
    /// The revision at which all of the document was last exported to another file.
    exported_at: Option<u64>,
    /// Whether it has been saved since its export rules last ran.
    wants_building: bool,
    is_building: bool,
    /// What they have written since the agent was last told.
    built: Vec<String>,
}

impl Binding {
    pub fn state(&self) -> FileState {
        FileState { path: self.path.display().to_string(), failure: self.failure.clone() }
    }
}

impl OpenDocument {
    /// Why some of its work is in memory alone, if it is.
    pub fn risk_of_loss(&self) -> Option<String> {
        let is_in_file = self.file.as_ref().is_some_and(|Binding { file, failure, .. }| {
            failure.is_none()
                && !file.lacks_steps(self.editor())
                && file.left_out(self.ui.document()).is_empty()
        });
        if is_in_file { None } else { self.storage_failure() }
    }

    /// Why its file lacks steps or could not be read, starting with the file's path.
    pub fn file_fault(&self) -> Option<String> {
        let Binding { path, file, failure, .. } = self.file.as_ref()?;
        let is_left_behind = file.lacks_steps(self.editor()) && !file.wants_saving(self.editor());
        let behind = || {
            format!(
                "{}: it lacks the latest steps of an earlier run. The next edit saves them.",
                path.display()
            )
        };
        failure.clone().or_else(|| is_left_behind.then(behind))
    }

    /// Whether it has steps that its file could not be given.
    pub fn misses_file(&self) -> bool {
        let lacks_steps = self.file.as_ref().is_some_and(|binding| binding.file.lacks_steps(self.editor()));
        (lacks_steps && self.file_fault().is_some())
            || self.remote.as_ref().is_some_and(|remote| remote.status.failure.is_some())
    }

    /// That fault as a warning.
    pub fn file_failure(&self) -> Option<String> {
        let safety = if self.storage_failure().is_some() { "" } else { " The library has every step." };
        Some(format!("Not saved to {}{safety}", self.file_fault()?))
    }

    /// Whether it has a file, and steps since it was opened that are in no file, or not yet in that file's exports.
    pub fn has_steps_for_file(&self) -> bool {
        let editor = self.editor();
        self.file.as_ref().is_some_and(|binding| {
            binding.wants_building
                || binding.is_building
                || (binding.file.wants_saving(editor) && binding.exported_at != Some(editor.revision()))
        })
    }

    /// A warning, if such steps could not be saved.
    pub fn unsaved_file(&self) -> Option<String> {
        if self.has_steps_for_file() { self.file_failure() } else { None }
    }

    /// An export that holds all of the document stands in for a save that failed.
    pub fn note_export(&mut self, path: &Path, bytes: &[u8]) {
        let session = &self.ui.session;
        if let Some(binding) = &mut self.file
            && binding.failure.is_some()
            && kind_at(path) == Some(FileKind::Aseprite)
            && in_place::new_file(session.document(), FileKind::Aseprite).is_ok_and(|all| all == bytes)
        {
            binding.exported_at = Some(session.revision());
        }
    }

    /// A warning, if the document has parts that its file has no place for.
    pub fn shortfall(&self) -> Option<String> {
        let binding = self.file.as_ref()?;
        let parts = binding.file.left_out(self.ui.document()).join(", ");
        let path = binding.path.display();
        (!parts.is_empty()).then(|| {
            format!("{path} has the flat picture, but this PNG holds no {parts}. Export an .aseprite to have them in a file.")
        })
    }

    pub fn take_built(&mut self) -> Vec<String> {
        self.file.as_mut().map(|binding| std::mem::take(&mut binding.built)).unwrap_or_default()
    }

    pub fn want_building(&mut self) {
        if let Some(binding) = &mut self.file {
            binding.wants_building = true;
        }
    }

    /// Whatever its file lacks is saved at the next look, even if it lacked that when it was opened.
    pub fn want_saving(&mut self) {
        if let Some(binding) = &mut self.file {
            binding.file.want_saving();
            binding.tried = None;
        }
    }

    /// If the disk refused the last save, the next look tries again at once.
    pub fn retry_file(&mut self) {
        if let Some(due) = self.file.as_mut().and_then(|binding| binding.retry_at.as_mut()) {
            *due = 0;
        }
    }
}

fn record_key(files: &dyn Files, path: &Path) -> String {
    format!("file {}", files.root().join(path).display())
}

/// Whether these bytes of a file are what a save of someone's steps made them.
pub fn has_saved_steps(files: &dyn Files, settings: &dyn KeyValueStore, path: &Path, bytes: &[u8]) -> bool {
    let record: Option<FileRecord> = settings.get(&record_key(files, path));
    record.is_some_and(|record| record.is_own_save(bytes))
}

impl Workspace {
    /// Which document the file belongs to, and what was last known of it.
    pub(super) fn file_record(&self, files: &dyn Files, path: &Path) -> Result<Option<FileRecord>> {
        self.ports().settings.try_get(StoreScope::Device, &record_key(files, path))
    }

    pub(in crate::workspace) fn has_history(&self, files: &dyn Files, path: &Path) -> bool {
        matches!(self.file_record(files, path), Ok(Some(_)))
    }

    /// Whether the file that a document had here has gone, and a new one has been made in its place.
    pub(super) fn is_anothers(&self, files: &dyn Files, path: &Path, id: &str) -> bool {
        matches!(self.file_record(files, path), Ok(Some(record)) if record.document != id)
    }

    /// Where a document's file is, if that is under the root.
    pub(in crate::workspace) fn path_of_document(&self, files: &dyn Files, id: &str) -> Option<PathBuf> {
        files.resolve(&self.ports().settings.get::<String>(&format!("path {id}"))?).ok()
    }

    /// Likewise, if the file is still the document's own.
    pub(super) fn file_of_document(
        &self,
        files: &dyn Files,
        id: &str,
    ) -> Option<(PathBuf, FileKind, FileRecord)> {
        let path = self.path_of_document(files, id)?;
        let record = self.file_record(files, &path).ok()??;
        (record.document == id).then_some((path.clone(), kind_at(&path)?, record))
    }

    fn store_record(&self, files: &dyn Files, path: &Path, record: &FileRecord) {
        self.ports().settings.set(&format!("path {}", record.document), &files.root().join(path));
        self.ports().settings.set(&record_key(files, path), record);
    }

    /// The file has been moved, and its history goes with it. Any program that has it open follows at its next look.
    pub(in crate::workspace) fn move_record(&self, files: &dyn Files, from: &Path, to: &Path) {
        let record = self.file_record(files, from).ok().flatten();
        for path in [from, to] {
            self.ports().settings.set(&record_key(files, path), &());
        }
        if let Some(record) = record {
            self.store_record(files, to, &record);
        }
    }

    /// From now on an open document is saved to this file.
    pub(super) async fn bind(
        &self,
        key: u64,
        files: &dyn Files,
        path: &Path,
        kind: FileKind,
        record: FileRecord,
    ) {
        self.store_record(files, path, &record);
        let lock = files.lock(path).await;
        files.remove_leftover(path);
        drop(lock);
        self.until_history_is_known(key).await;
        self.update(|state| {
            // A file that was made anew where an old one had gone belongs to the new document alone.
            for other in state.documents_mut().filter(|other| other.path() == Some(path)) {
                other.file = None;
            }
            let Some(document) = state.open_document(key) else { return };
            document.file = Some(Binding {
                path: path.into(),
                file: BoundFile::new(record, kind, document.editor()),
                tried: None,
                failure: None,
                retry_at: None,
                exported_at: None,
                wants_building: false,
                is_building: false,
                built: Vec::new(),
            });
        });
        self.follow_file(key).await;
    }

    /// For the active document, which was opened by its name or a link.
    pub(in crate::workspace) async fn bind_again(&self) {
        let id = self.read(|state| state.document_id().to_owned());
        if let Some(files) = self.ports().files()
            && let Some((path, kind, record)) = self.file_of_document(files, &id)
        {
            self.bind(self.active_key(), files, &path, kind, record).await;
        }
    }

    /// Saves an open document's steps to its file, or takes in the file's changes. If neither has changed, this costs one
    /// look at the file's time.
    pub(in crate::workspace) async fn follow_file(&self, key: u64) {
        let Some(files) = self.ports().files() else { return };
        let Some(turn) = self.read(|state| Some(state.document(key)?.file_queue.turn())) else { return };
        let _turn = turn.await;
        let bound = self.read(|state| {
            let document = state.document(key)?;
            let binding = document.file.as_ref()?;
            let is_due = binding.retry_at.is_some_and(|due| due <= self.ports().host.now());
            let tried =
                binding.tried.filter(|(_, revision)| !is_due && *revision == document.editor().revision());
            Some((binding.path.clone(), document.replica.id().to_owned(), tried.map(|(stamp, _)| stamp)))
        });
        let Some((path, id, tried)) = bound else { return };
        if tried != Some(files.stamp(&path).await) {
            let path = self.path_of_document(files, &id).unwrap_or(path);
            FileSync { workspace: self, files, key, id, path }.run().await;
        }
    }

    /// Runs the export rules of a document that has been saved. The caller holds no folder's lock.
    pub(in crate::workspace) async fn build_saved(&self, key: u64) {
        let ports = self.ports();
        let Some(files) = ports.files() else { return };
        // Also when there is nothing to do, so that a build of this save that another task has begun ends first.
        let _turn = self.0.build_queue.turn().await;
        let wants_building =
            |document: &OpenDocument| document.file.as_ref().is_some_and(|binding| binding.wants_building);
        if !self.read(|state| state.document(key).is_some_and(wants_building)) {
            return;
        }
        let path = self.update(|state| {
            let binding = state.open_document(key)?.file.as_mut()?;
            binding.wants_building = false;
            binding.is_building = true;
            Some(binding.path.clone())
        });
        let Some(path) = path else { return };
        let build =
            Build::plan(files, &*ports.codecs, Some(&*ports.settings), BuildMode::Write, Some(&path)).await;
        let report = build.finish().await;
        self.update(|state| {
            if !state.server.is_serving() {
                for error in report.errors() {
                    state.warn_about(
                        key,
                        format!("{} is saved, but not exported. {}", text_of(&path), error.message),
                    );
                }
            }
            if let Some(binding) = state.open_document(key).and_then(|document| document.file.as_mut()) {
                binding.is_building = false;
                binding.built.clone_from(&report.changed);
            }
            state.server.note_build(report, false);
        });
    }
}

/// One attempt to bring a document and its file together.
struct FileSync<'a> {
    workspace: &'a Workspace,
    files: &'a dyn Files,
    key: u64,
    id: String,
    path: PathBuf,
}

impl FileSync<'_> {
    /// `None` if the document has closed, which it does only when its file needs nothing more.
    fn update<T>(&self, change: impl FnOnce(&mut Binding, &mut crate::edit::Session) -> T) -> Option<T> {
        self.workspace.update(|state| {
            let document = state.open_document(self.key)?;
            Some(change(document.file.as_mut()?, &mut document.ui.session))
        })
    }

    fn retry_later<T>(&self, result: Result<T>) -> Result<T> {
        let due = self.workspace.ports().host.now() + RETRY_AFTER_MS;
        result.inspect_err(|_| _ = self.update(|binding, _| binding.retry_at = Some(due)))
    }

    async fn run(self) {
        let _lock = self.files.lock(&self.path).await;
        let mut tried = (self.files.stamp(&self.path).await, 0);
        self.update(|binding, session| {
            binding.path.clone_from(&self.path);
            binding.retry_at = None;
            tried.1 = session.revision();
        });
        let failure = self.bring_together(&mut tried).await.err().map(|error| error.message);
        self.update(|binding, session| {
            binding.failure = failure;
            binding.tried = Some(tried);
            session.save_check = binding.file.check(self.path.display().to_string());
        });
    }

    /// `stamp` is the file's from before it is read, and becomes that of what is written. `revision` becomes the one that
    /// was compared with the file.
    async fn bring_together(&self, (stamp, revision): &mut (FileStamp, u64)) -> Result<()> {
        let Self { workspace, files, key, id, path } = self;
        let ports = workspace.ports();
        workspace.catch_up(*key).await;
        workspace.until_document(*key, |replica, editor| replica.is_settled(editor)).await;
        let gone = || {
            error!(
                NotFound,
                "the file is gone, and is not written back. Export an .aseprite to have the work in a file."
            )
        };
        let bytes = self.retry_later(files.read(path).await)?;
        let bytes =
            bytes.filter(|_| !workspace.is_anothers(*files, path, id)).ok_or_else(gone).map_err(at(path))?;
        let replaced_key = format!("replaced {id}");
        let reviewed = self.update(|Binding { file, .. }, session| {
            *revision = session.revision();
            if let Ok(Some(theirs)) = workspace.file_record(*files, path) {
                file.adopt(theirs, &bytes);
            }
            file.recall(|| BASE64_STANDARD.decode(ports.settings.get::<String>(&replaced_key)?).ok());
            (
                file.record.clone(),
                file.review(&session.editor, bytes, ports.host.now(), || ports.host.random()),
            )
        });
        let Some((record_before, action)) = reviewed else { return Ok(()) };
        let warnings = match action.map_err(at(path))? {
            FileAction::Nothing => Vec::new(),
            FileAction::Write(saved) => {
                if let Some(Some(replaced)) = self.update(|binding, _| {
                    binding.file.about_to_replace().map(|bytes| BASE64_STANDARD.encode(bytes))
                }) {
                    ports.settings.set(&replaced_key, &replaced);
                }
                *stamp =
                    self.retry_later(files.write(path, &saved.bytes, *stamp, Durability::Synced).await)?;
                self.update(|binding, _| {
                    binding.file.wrote(&saved.bytes, *revision);
                    binding.wants_building = true;
                });
                saved.warnings
            }
            FileAction::TakeIn(incoming) => {
                self.retry_later(self.take_in(&incoming).await).map_err(at(path))?;
                let warnings = incoming.warnings.clone();
                self.update(|binding, _| {
                    binding.file.took_in(*incoming);
                    *revision = binding.file.record.revision;
                });
                warnings
            }
        };
        workspace.update(|state| {
            for warning in warnings {
                state.warn_about(*key, format!("{}: {warning}", path.display()));
            }
            // A file that has steps which the library lacks must look changed to whoever opens it next.
            if let Some(document) = state.open_document(*key)
                && let Some(binding) = &document.file
                && binding.file.record != record_before
                && !document.replica.has_unsaved(document.editor())
            {
                ports.settings.set(&record_key(*files, path), &binding.file.record);
            }
        });
        Ok(())
    }

    async fn take_in(&self, incoming: &Incoming) -> Result<()> {
        let host = &*self.workspace.ports().host;
        for (name, document) in &incoming.versions {
            let version = |is_automatic| HeadUpdate::AddVersion {
                name: (*name).into(),
                document: document.clone(),
                is_automatic,
            };
            match update_head(host, &self.id, &version(false)).await {
                // With all the named versions that it may have, it still has room for an automatic one.
                Err(error) if error.code == Code::LimitExceeded => {
                    update_head(host, &self.id, &version(true)).await?
                }
                kept => kept?,
            }
        }
        if let Some(change) = &incoming.change {
            host.append(&self.id, vec![encode_change(change).into()], None).await?;
            self.workspace.catch_up(self.key).await;
        }
        Ok(())
    }
}
