//! Keeps an open document and its file in step. This does the reading and writing, and [`BoundFile`] decides what to do.

use super::open_document::OpenDocument;
use super::{FileStamp, Files, Workspace};
use crate::bound_file::{BoundFile, FileAction, FileRecord, Incoming};
use crate::error;
use crate::error::{Code, Result};
use crate::format::paths::{at, kind_at};
use crate::format::{FileKind, in_place};
use crate::gesture::peers::FileState;
use crate::replica::encoding::encode_change;
use crate::replica::{HeadUpdate, update_head};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::FutureExt;
use std::path::{Path, PathBuf};

/// A disk may get room, or a file become writable, with no sign of that.
const RETRY_AFTER_MS: u64 = 2000;

pub struct Binding {
    path: PathBuf,
    file: BoundFile,
    /// The file and the revision at the last attempt to bring the two together.
    tried: Option<(FileStamp, u64)>,
    /// What kept them apart. It starts with the path.
    failure: Option<String>,
    /// Set if that was the disk's doing, and not the content's.
    retry_at: Option<u64>,
    /// The revision at which all of the document was last exported to another file.
    exported_at: Option<u64>,
}

impl Binding {
    pub fn state(&self) -> FileState {
        FileState { path: self.path.display().to_string(), failure: self.failure.clone() }
    }
}

impl OpenDocument {
    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|binding| &*binding.path)
    }

    /// Why some of its work is in memory alone, if it is.
    pub fn risk_of_loss(&self) -> Option<String> {
        let is_in_file = self.file.as_ref().is_some_and(|Binding { file, failure, .. }| {
            failure.is_none()
                && !file.lacks_steps(self.editor())
                && file.left_out(self.ui.document()).is_empty()
        });
        if is_in_file { None } else { self.storage_failure() }
    }

    /// A warning, if the file and the document could not be brought together.
    pub fn file_failure(&self) -> Option<String> {
        let cause = self.file.as_ref()?.failure.as_ref()?;
        let safety = if self.storage_failure().is_some() { "" } else { " The library has every step." };
        Some(format!("Not saved to {cause}{safety}"))
    }

    /// Whether it has a file, and steps since it was opened that are in no file.
    pub fn has_steps_for_file(&self) -> bool {
        let editor = self.editor();
        self.file.as_ref().is_some_and(|binding| {
            binding.file.wants_saving(editor) && binding.exported_at != Some(editor.revision())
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

impl Workspace {
    /// Which document the file belongs to, and what was last known of it.
    pub(super) fn file_record(&self, files: &dyn Files, path: &Path) -> Result<Option<FileRecord>> {
        self.ports().settings.try_get(super::StoreScope::Device, &record_key(files, path))
    }

    pub(super) fn remember_path(&self, files: &dyn Files, id: &str, path: &Path) {
        self.ports().settings.set(&format!("path {id}"), &files.root().join(path));
    }

    /// From now on the active document is saved to this file.
    pub(super) async fn bind(&self, files: &dyn Files, path: &Path, kind: FileKind, record: FileRecord) {
        self.remember_path(files, &record.document, path);
        self.ports().settings.set(&record_key(files, path), &record);
        files.remove_leftover(path);
        self.until_history_is_known().await;
        self.update(|state| {
            // A file that was made anew where an old one had gone belongs to the new document alone.
            for other in state.background.iter_mut().filter(|other| other.path() == Some(path)) {
                other.file = None;
            }
            let file = BoundFile::new(record, kind, state.active.editor());
            state.active.file = Some(Binding {
                path: path.into(),
                file,
                tried: None,
                failure: None,
                retry_at: None,
                exported_at: None,
            });
        });
        self.follow_file(self.active_key()).await;
        self.update(|state| {
            let lacks_steps = |binding: &Binding| {
                binding.failure.is_none() && binding.file.lacks_steps(state.active.editor())
            };
            if state.active.file.as_ref().is_some_and(lacks_steps) {
                state.warn(format!("{} lacks the latest steps. The next change saves them.", path.display()));
            }
        });
    }

    /// For a document that was opened by its name or a link: its file, if that is under the root and still its own.
    pub(super) async fn bind_again(&self) {
        let id = self.read(|state| state.document_id().to_owned());
        if let Some(files) = self.ports().files()
            && let Some(stored) = self.ports().settings.get::<String>(&format!("path {id}"))
            && let Ok(path) = files.resolve(&stored)
            && let Some(kind) = kind_at(&path)
            && let Ok(Some(record)) = self.file_record(files, &path)
            && record.document == id
        {
            self.bind(files, &path, kind, record).boxed_local().await;
        }
    }

    /// Saves an open document's steps to its file, or takes in the file's changes. If neither has changed, this costs one
    /// look at the file's time.
    pub(super) async fn follow_file(&self, key: u64) {
        let Some(files) = self.ports().files() else { return };
        let due = self.read(|state| {
            let document = state.documents().find(|document| document.key == key)?;
            let binding = document.file.as_ref()?;
            let is_due = binding.retry_at.is_some_and(|due| due <= self.ports().host.now())
                || binding.tried != Some((files.stamp(&binding.path), document.editor().revision()));
            is_due.then(|| (binding.path.clone(), document.replica.id().to_owned()))
        });
        if let Some((path, id)) = due {
            FileSync { workspace: self, files, key, id, path }.run().boxed_local().await;
        }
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
        let _lock = self.files.lock(&self.path);
        let mut stamp = self.files.stamp(&self.path);
        self.update(|binding, _| binding.retry_at = None);
        let failure = self.bring_together(&mut stamp).await.err().map(|error| error.message);
        self.update(|binding, session| {
            binding.failure = failure;
            binding.tried = Some((stamp, session.revision()));
            session.save_check = binding.file.check(self.path.display().to_string());
        });
    }

    /// `stamp` is the file's from before it is read, and becomes that of what is written.
    async fn bring_together(&self, stamp: &mut FileStamp) -> Result<()> {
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
        let bytes = self.retry_later(files.read(path))?.ok_or_else(gone).map_err(at(path))?;
        let replaced_key = format!("replaced {id}");
        let reviewed = self.update(|Binding { file, .. }, session| {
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
                *stamp = self.retry_later(files.write(path, &saved.bytes, *stamp))?;
                self.update(|binding, session| binding.file.wrote(&saved.bytes, &session.editor));
                saved.warnings
            }
            FileAction::TakeIn(incoming) => {
                self.retry_later(self.take_in(&incoming).await).map_err(at(path))?;
                let warnings = incoming.warnings.clone();
                self.update(|binding, _| binding.file.took_in(*incoming));
                warnings
            }
        };
        workspace.update(|state| {
            for warning in warnings {
                state.warn(format!("{}: {warning}", path.display()));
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
