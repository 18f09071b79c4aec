//! Opening the document that a file belongs to, and making new files. Neither changes which document is active.

use super::checks::palette_of;
use super::read_config;
use crate::bound_file::FileRecord;
use crate::document::Document;
use crate::document::exchange::name_from_file;
use crate::edit::{HistoryBudget, Session, StructureEdit};
use crate::error::{Code, Result};
use crate::format::paths::{at, kind_at};
use crate::format::{self, in_place};
use crate::replica::{HeadUpdate, Replica, library, update_head};
use crate::workspace::open_document::{DocumentHandle, OpenDocument};
use crate::workspace::{Durability, Files, Workspace};
use crate::{ensure, error};
use std::path::Path;
use std::rc::Rc;

/// What becomes of a file that cannot be saved in place, such as a GIF.
#[derive(Clone, Copy, PartialEq)]
pub enum OtherKinds {
    /// It is copied into the library, and steps go to the copy.
    Copied,
    ReadOnly,
}

pub fn name_at(path: &Path, otherwise: &str) -> String {
    name_from_file(&path.file_name().unwrap_or_default().to_string_lossy(), otherwise)
}

impl Workspace {
    /// The document that the library has for the file, or else a new one. It has what the file has now.
    pub(in crate::workspace) async fn load_file(
        &self,
        files: &dyn Files,
        path: &Path,
        other_kinds: OtherKinds,
    ) -> Result<DocumentHandle> {
        if let Some(handle) = self.document_at(files, path) {
            self.catch_up(handle.key).await;
            self.follow_file(handle.key).await;
        }
        let _turn = self.0.opening_queue.turn().await;
        // It may have been moved meanwhile, or opened by another task.
        let handle = match self.document_at(files, path) {
            Some(handle) => handle,
            None => self.read_file_anew(files, path, other_kinds).await?,
        };
        self.update(|state| state.keep_open_a_while(&handle));
        Ok(handle)
    }

    fn document_at(&self, files: &dyn Files, path: &Path) -> Option<DocumentHandle> {
        let is_its = |document: &&OpenDocument| {
            document.path() == Some(path) && !self.is_anothers(files, path, document.replica.id())
        };
        self.read(|state| state.documents().find(is_its).map(OpenDocument::handle))
    }

    async fn read_file_anew(
        &self,
        files: &dyn Files,
        path: &Path,
        other_kinds: OtherKinds,
    ) -> Result<DocumentHandle> {
        let _lock = files.lock(path).await;
        let bytes = files.read(path).await?.ok_or_else(|| {
            error!(NotFound, "{}: there is no such file. document list finds the art.", path.display())
        })?;
        let mut imported =
            self.ports().codecs.import(&bytes, Default::default(), &|_| ()).await.map_err(at(path))?;
        imported.document.rename(&name_at(path, &imported.document.name));
        let mut warnings = imported.report.notices;
        let left_alone =
            format!("{} is left as it is: only .aseprite and .png files are saved back.", path.display());
        let kind = kind_at(path).filter(|kind| format::recognise(&bytes) == Ok(*kind));
        let handle = match (kind, other_kinds) {
            (None, OtherKinds::ReadOnly) => self.load_unsaveable(imported.document, left_alone),
            (None, OtherKinds::Copied) => {
                warnings.push(format!("{left_alone} Export to keep changes in a file."));
                self.load_stored(&self.store_original(imported.document).await?).await?
            }
            (Some(kind), _) => {
                if !imported.report.losses.is_empty() {
                    warnings.push(format!(
                        "Saving would lose that, so {} takes no steps. Export a copy to work on.",
                        path.display()
                    ));
                }
                let (handle, record) = match self.load_known(files, path, &mut warnings).await? {
                    Some(known) => known,
                    None => {
                        let id = self.store_original(imported.document).await?;
                        (self.load_stored(&id).await?, FileRecord::first(&id, &bytes))
                    }
                };
                self.update(|state| {
                    warnings.drain(..).for_each(|warning| state.warn_about(handle.key, warning))
                });
                self.bind(handle.key, files, path, kind, record).await;
                handle
            }
        };
        self.update(|state| warnings.into_iter().for_each(|warning| state.warn_about(handle.key, warning)));
        Ok(handle)
    }

    async fn load_known(
        &self,
        files: &dyn Files,
        path: &Path,
        warnings: &mut Vec<String>,
    ) -> Result<Option<(DocumentHandle, FileRecord)>> {
        let Some(record) = self.file_record(files, path)? else { return Ok(None) };
        match self.load_stored(&record.document).await {
            Ok(handle) => Ok(Some((handle, record))),
            // The document was deleted, or never reached the library.
            Err(error) if error.code == Code::NotFound => Ok(None),
            Err(error) if error.code == Code::UnsupportedFile => {
                warnings.push(format!("Its history starts anew. {}", error.message));
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    async fn load_stored(&self, id: &str) -> Result<DocumentHandle> {
        if let Some(handle) = self.read(|state| state.handle_of(id)) {
            return Ok(handle);
        }
        let opened = library::open(&*self.ports().host, id, self.client_id()).await?;
        Ok(self.update(|state| state.open_in_background(opened, None)))
    }

    /// A document that is never stored, since it takes no steps.
    fn load_unsaveable(&self, document: Document, reason: String) -> DocumentHandle {
        let host = &*self.ports().host;
        let author = library::author(host, self.client_id());
        let opened =
            Replica::unstored(host.token(), document.clone(), false, author, HistoryBudget::default());
        self.update(|state| {
            let handle = state.open_in_background(opened, None);
            let refusal =
                error!(UnsupportedFile, "{reason} Duplicate it to an .aseprite path, and work in that.");
            if let Some(open) = state.open_document(handle.key) {
                let check = move |changed: &Document| {
                    if *changed == document { Ok(()) } else { Err(refusal.clone()) }
                };
                open.ui.session.save_check = Some(Rc::new(check));
            }
            handle
        })
    }

    /// Stores a file's document for the first time, and returns its id. Files in different folders can have one name, so
    /// it is not made unique.
    async fn store_original(&self, document: Document) -> Result<String> {
        let host = &*self.ports().host;
        let id = library::store_new(host, document.clone(), &[]).await?.id;
        let original =
            HeadUpdate::AddVersion { name: "The original file".into(), document, is_automatic: false };
        update_head(host, &id, &original).await?;
        Ok(id)
    }

    /// The document with this id, if its file is under the root and still its own.
    pub(in crate::workspace) async fn load_by_id(
        &self,
        files: &dyn Files,
        id: &str,
    ) -> Result<DocumentHandle> {
        let _turn = self.0.opening_queue.turn().await;
        let (path, kind, record) = self
            .file_of_document(files, id)
            .ok_or_else(|| error!(NotFound, "Another file has taken this one's place."))?;
        let handle = self.load_stored(id).await?;
        if self.document_at(files, &path).is_none_or(|bound| bound.key != handle.key) {
            self.bind(handle.key, files, &path, kind, record).await;
        }
        self.update(|state| state.keep_open_a_while(&handle));
        Ok(handle)
    }

    /// Gives a new sprite the palette that `pixel-duet.toml` names, if it names one.
    pub(in crate::workspace) async fn with_projects_palette(
        &self,
        files: &dyn Files,
        document: Document,
    ) -> Result<Document> {
        let palette = palette_of(&read_config(files).await?, files, &*self.ports().codecs).await?;
        let Some(colors) = palette else { return Ok(document) };
        let mut session = Session::alone(document);
        session.arrange(StructureEdit::SetPalette(colors))?;
        Ok(session.document().clone())
    }

    /// The file is written first, so that a refusal changes nothing.
    pub(in crate::workspace) async fn create_file(
        &self,
        files: &dyn Files,
        path: &Path,
        document: Document,
    ) -> Result<DocumentHandle> {
        let kind = kind_at(path).ok_or_else(|| {
            at(path)(error!(InvalidInput, "a document is kept in an .aseprite or a .png file."))
        })?;
        ensure!(
            kind == format::FileKind::Aseprite || document.frames.len() == 1,
            UnsupportedFile,
            "{}: a PNG holds one frame. Give an .aseprite path.",
            path.display()
        );
        let _turn = self.0.opening_queue.turn().await;
        let _lock = files.lock(path).await;
        let bytes = in_place::new_file(&document, kind).map_err(at(path))?;
        write_new(files, path, &bytes).await?;
        let opened = library::begin(&*self.ports().host, document, self.client_id());
        let record = FileRecord::of_new_file(opened.0.id(), &bytes);
        let handle = self.update(|state| state.open_in_background(opened, None));
        self.until_document(handle.key, Replica::is_settled).await;
        self.bind(handle.key, files, path, kind, record).await;
        self.update(|state| {
            state.keep_open_a_while(&handle);
            state.open_document(handle.key).map(|document| document.want_building())
        });
        Ok(handle)
    }
}

pub async fn ensure_free(files: &dyn Files, path: &Path) -> Result<()> {
    ensure!(
        files.stamp(path).await.is_none(),
        InvalidInput,
        "{}: the file exists. Open it, or choose another path.",
        path.display()
    );
    Ok(())
}

pub async fn write_new(files: &dyn Files, path: &Path, bytes: &[u8]) -> Result<()> {
    ensure_free(files, path).await?;
    files.write(path, bytes, None, Durability::Synced).await.map(drop)
}
