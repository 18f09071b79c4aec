//! The file that an open document is kept in. This does the reading and writing; [`BoundFile`] has the rules.

use super::open_document::OpenDocument;
use super::workshop::Context;
use crate::files::{self, FileStamp, at};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pixel_duet_core::bound_file::{BoundFile, FileAction, FileRecord, Incoming};
use pixel_duet_core::edit::Editor;
use pixel_duet_core::error;
use pixel_duet_core::error::{Code, Result};
use pixel_duet_core::format::{FileKind, in_place};
use pixel_duet_core::gesture::peers::FileState;
use pixel_duet_core::replica::encoding::encode_change;
use pixel_duet_core::replica::{HeadUpdate, Host, ReplicaEvent, update_head};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tokio::time::Instant;

/// A disk may get room, or a file become writable, with no sign of that.
const RETRY_AFTER: Duration = Duration::from_secs(2);

pub struct Binding {
    pub path: PathBuf,
    file: BoundFile,
    /// The file and the revision at the last attempt to bring the two together.
    tried: Option<(FileStamp, u64)>,
    /// What kept them apart. It starts with the path.
    failure: Option<String>,
    /// Set if that was the disk's doing, and not the content's.
    retry_at: Option<Instant>,
    /// The revision at which all of the document was last exported to another file.
    exported_at: Option<u64>,
}

/// The kind of file that a document can be kept in at this path.
pub fn kind_at(path: &Path) -> Option<FileKind> {
    match files::extension(path).as_str() {
        "aseprite" | "ase" => Some(FileKind::Aseprite),
        "png" => Some(FileKind::Png),
        _ => None,
    }
}

impl Context {
    fn record_key(&self, path: &Path) -> String {
        format!("file {}", self.root.path.join(path).display())
    }

    pub fn file_record(&self, path: &Path) -> Result<Option<FileRecord>> {
        self.library.try_fact(&self.record_key(path))
    }
}

impl Binding {
    /// Whether the file has all of the document, so that nothing is lost with the library.
    pub fn holds_all(&self, editor: &Editor) -> bool {
        self.failure.is_none()
            && !self.file.lacks_steps(editor)
            && self.file.left_out(editor.document()).is_empty()
    }

    pub fn state(&self) -> FileState {
        FileState { path: self.path.display().to_string(), failure: self.failure.clone() }
    }
}

impl OpenDocument {
    pub async fn bind(&mut self, path: &Path, kind: FileKind, record: FileRecord) {
        self.context.library.note(&format!("path {}", record.document), &self.context.root.path.join(path));
        self.context.library.note(&self.context.record_key(path), &record);
        self.context.root.remove_leftover(path);
        let file = BoundFile::new(record, kind, &self.ui.session.editor);
        self.binding = Some(Binding {
            path: path.into(),
            file,
            tried: None,
            failure: None,
            retry_at: None,
            exported_at: None,
        });
        self.follow_file().await;
        let editor = &self.ui.session.editor;
        if self
            .binding
            .as_ref()
            .is_some_and(|binding| binding.failure.is_none() && binding.file.lacks_steps(editor))
        {
            self.warnings
                .push(format!("{} lacks the latest steps. The next change saves them.", path.display()));
        }
    }

    /// For a document that was opened by its name or a link: its file, if that is under the root and still its own.
    pub async fn bind_again(&mut self) {
        let stored: Option<String> = self.context.library.fact(&format!("path {}", self.replica.id()));
        if let Some(path) = stored.and_then(|path| self.context.root.resolve(&path).ok())
            && let Some(kind) = kind_at(&path)
            && let Ok(Some(record)) = self.context.file_record(&path)
            && record.document == self.replica.id()
        {
            self.bind(&path, kind, record).await;
        }
    }

    pub fn path(&self) -> Option<&Path> {
        self.binding.as_ref().map(|binding| &*binding.path)
    }

    /// A warning, if the file and the document could not be brought together.
    pub fn file_failure(&self) -> Option<String> {
        let cause = self.binding.as_ref()?.failure.as_ref()?;
        let safety = if self.storage_failure().is_some() { "" } else { " The library has every step." };
        Some(format!("Not saved to {cause}{safety}"))
    }

    /// Likewise, but only if steps of this run are in no file.
    pub fn unsaved_file(&self) -> Option<String> {
        let binding = self.binding.as_ref()?;
        let editor = &self.ui.session.editor;
        let is_unsaved = binding.file.wants_saving(editor) && binding.exported_at != Some(editor.revision());
        if is_unsaved { self.file_failure() } else { None }
    }

    /// An export that holds all of the document stands in for a save that failed.
    pub fn note_export(&mut self, path: &Path, bytes: &[u8]) {
        let session = &self.ui.session;
        let holds_all = |kind| in_place::new_file(session.document(), kind).is_ok_and(|all| all == bytes);
        if let Some(binding) = self.binding.as_mut().filter(|binding| binding.failure.is_some())
            && kind_at(path).filter(|kind| *kind == FileKind::Aseprite).is_some_and(holds_all)
        {
            binding.exported_at = Some(session.revision());
        }
    }

    /// A warning, if the document has parts that its file has no place for.
    pub fn shortfall(&self) -> Option<String> {
        let binding = self.binding.as_ref()?;
        let parts = binding.file.left_out(self.ui.document()).join(", ");
        let path = binding.path.display();
        (!parts.is_empty()).then(|| {
            format!("{path} has the flat picture, but this PNG holds no {parts}. Export an .aseprite to have them in a file.")
        })
    }

    pub fn retry_file(&mut self) {
        if let Some(due) = self.binding.as_mut().and_then(|binding| binding.retry_at.as_mut()) {
            *due = Instant::now();
        }
    }

    /// It costs one look at the file's time, unless the file or the document has changed.
    pub async fn follow_file(&mut self) {
        let context = self.context.clone();
        let revision = self.ui.session.revision();
        let is_due = |binding: &mut Binding| {
            binding.retry_at.is_some_and(|due| due <= Instant::now())
                || binding.tried != Some((context.root.stamp(&binding.path), revision))
        };
        let Some(mut binding) = self.binding.take_if(is_due) else { return };
        let _lock = context.root.lock(&binding.path);
        let mut stamp = context.root.stamp(&binding.path);
        binding.retry_at = None;
        binding.failure =
            self.bring_together(&mut binding, &mut stamp).await.err().map(|error| error.message);
        binding.tried = Some((stamp, self.ui.session.revision()));
        self.ui.session.save_check = binding.file.check(binding.path.display().to_string());
        self.binding = Some(binding);
    }

    /// `stamp` is the file's from before it is read, and becomes that of what is written.
    async fn bring_together(&mut self, binding: &mut Binding, stamp: &mut FileStamp) -> Result<()> {
        let context = self.context.clone();
        let path = binding.path.clone();
        let mut retry_later = |_: &_| binding.retry_at = Some(Instant::now() + RETRY_AFTER);
        self.tell(ReplicaEvent::Poked).await;
        let bytes = context.root.read_if_there(&path).inspect_err(&mut retry_later)?.ok_or_else(|| {
            at(&path)(error!(
                NotFound,
                "the file is gone, and is not written back. Export an .aseprite to have the work in a file."
            ))
        })?;
        if let Ok(Some(theirs)) = context.file_record(&path) {
            binding.file.adopt(theirs, &bytes);
        }
        let library = &context.library;
        let replaced_key = format!("replaced {}", self.replica.id());
        binding.file.recall(|| BASE64_STANDARD.decode(library.fact::<String>(&replaced_key)?).ok());
        let before = binding.file.record.clone();
        let action = binding.file.review(&self.ui.session.editor, bytes, library.now(), || library.random());
        match action.map_err(at(&path))? {
            FileAction::Nothing => {}
            FileAction::Write(saved) => {
                if let Some(replaced) = binding.file.about_to_replace() {
                    library.note(&replaced_key, &BASE64_STANDARD.encode(replaced));
                }
                *stamp = context.root.write(&path, &saved.bytes, *stamp).inspect_err(&mut retry_later)?;
                binding.file.wrote(&saved.bytes, &self.ui.session.editor);
                self.warn_about(&path, &saved.warnings);
            }
            FileAction::TakeIn(incoming) => {
                self.take_in(&incoming).await.inspect_err(&mut retry_later).map_err(at(&path))?;
                self.warn_about(&path, &incoming.warnings);
                binding.file.took_in(*incoming);
            }
        }
        // A file that has steps which the library lacks must look changed to whoever opens it next.
        if binding.file.record != before && !self.replica.has_unsaved(&self.ui.session.editor) {
            library.note(&context.record_key(&path), &binding.file.record);
        }
        Ok(())
    }

    fn warn_about(&mut self, path: &Path, warnings: &[String]) {
        for warning in warnings.iter().map(|warning| format!("{}: {warning}", path.display())) {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    async fn take_in(&mut self, incoming: &Incoming) -> Result<()> {
        let library = self.context.library.clone();
        for (name, document) in &incoming.versions {
            let version = |is_automatic| HeadUpdate::AddVersion {
                name: (*name).into(),
                document: document.clone(),
                is_automatic,
            };
            match update_head(&*library, self.replica.id(), &version(false)).await {
                // With all the named versions that it may have, it still has room for an automatic one.
                Err(error) if error.code == Code::LimitExceeded => {
                    update_head(&*library, self.replica.id(), &version(true)).await?
                }
                kept => kept?,
            }
        }
        if let Some(change) = &incoming.change {
            library.append(self.replica.id(), vec![encode_change(change).into()], None).await?;
            self.tell(ReplicaEvent::Poked).await;
        }
        Ok(())
    }
}
