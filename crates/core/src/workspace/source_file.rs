//! Ctrl+S: saving the active document to the file that it came from, or else as a download.

use super::{FileHandle, Workspace, WorkspaceState};
use crate::document::Document;
use crate::document::exchange::Export;
use crate::error::Result;
use crate::format::in_place::Original;
use crate::format::paths::kind_at;
use crate::format::{self, FileKind};
use crate::{ensure, error};
use std::rc::Rc;
use xxhash_rust::xxh3::xxh3_128;

/// A file that was opened alone, and that the browser lets the page write. The library has the document too.
#[derive(Clone)]
pub struct SourceFile {
    name: String,
    handle: Rc<dyn FileHandle>,
    kind: FileKind,
    /// As it was opened. Every save starts from these.
    bytes: Rc<Vec<u8>>,
    /// What they were read as, and that under the name which it has in the library.
    read: Document,
    opened: Document,
    /// Of the file's bytes after the last save, and the document's revision then.
    hash: u128,
    revision: u64,
}

impl SourceFile {
    /// `None` if it is of a kind that is not saved in place.
    pub(super) fn new(
        name: &str,
        handle: Rc<dyn FileHandle>,
        bytes: Rc<Vec<u8>>,
        read: &Document,
    ) -> Option<Self> {
        let kind = kind_at(name.as_ref()).filter(|kind| format::recognise(&bytes) == Ok(*kind))?;
        let hash = xxh3_128(&bytes);
        Some(Self {
            name: name.into(),
            handle,
            kind,
            bytes,
            read: read.clone(),
            opened: read.clone(),
            hash,
            revision: 0,
        })
    }

    pub(super) fn opened_as(self, opened: Document) -> Self {
        Self { opened, ..self }
    }

    /// Returns the hash of what the file now has, and what is worth telling.
    pub(super) async fn save(&self, document: &Document) -> Result<(u128, Vec<String>)> {
        let (original, _) = Original::read(self.bytes.to_vec(), self.kind)?;
        ensure!(original.holds(&self.read), UnsupportedFile, "It was shrunk when it was opened.");
        let original = original.standing_for(&self.opened);
        let mut saved = original.save(document)?;
        let left_out = original.left_out(document).join(", ");
        saved.warnings.extend(
            (!left_out.is_empty()).then(|| format!("A PNG holds no {left_out}. The library has them.")),
        );
        let is_as_left = xxh3_128(&self.handle.read().await?) == self.hash;
        ensure!(is_as_left, Conflict, "Another program has changed it since it was opened.");
        let hash = xxh3_128(&saved.bytes);
        if hash != self.hash {
            self.handle.write(saved.bytes).await?;
        }
        Ok((hash, saved.warnings))
    }
}

impl WorkspaceState {
    /// The name of the file that Ctrl+S saves the active document to, and whether that lacks steps.
    pub fn source_file(&self) -> Option<(String, bool)> {
        let source = self.source_files.get(self.document_id())?;
        Some((source.name.clone(), source.revision != self.ui().session.revision()))
    }
}

impl Workspace {
    /// It takes its turn, so that a download has a name that was typed a moment ago.
    pub(super) fn save_file(&self) {
        let handle = self.read(|state| state.active.handle());
        self.in_order(async move |workspace| {
            let found = workspace.read(|state| {
                let open = state.document(handle.key)?;
                let id = open.replica.id().to_owned();
                let source = state.source_files.get(&id).cloned();
                Some((
                    id,
                    open.ui.document().clone(),
                    open.ui.session.revision(),
                    open.remote.is_some(),
                    source,
                ))
            });
            let (id, document, revision, is_remote, source) =
                found.ok_or_else(|| error!(NotFound, "That document has closed."))?;
            if is_remote {
                return workspace.save_remote(handle.key, id).await;
            }
            let Some(source) = source else {
                workspace.export(document.clone(), Export::whole(&document));
                return Ok(());
            };
            match (workspace.lazy().await?.save_source)(&source, &document).await {
                Ok((hash, warnings)) => {
                    workspace.say(format!("Saved to {}. {}", source.name, warnings.join(" ")).trim_end());
                    workspace.update(|state| {
                        state.source_files.insert(id, SourceFile { hash, revision, ..source })
                    });
                }
                Err(error) => {
                    let warning = format!("{} is left as it is. {}", source.name, error.message);
                    workspace.export_with(document.clone(), Export::whole(&document), vec![warning]);
                }
            }
            Ok(())
        });
    }
}
