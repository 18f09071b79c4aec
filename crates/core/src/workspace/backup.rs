//! Many documents in one ZIP, and back.

use super::jobs::Job;
use super::{Notice, SaveState, Workspace, WorkspaceState};
use crate::document::exchange::{Export, ImportOptions, file_stem, name_from_file};
use crate::document::{Document, unused_name};
use crate::edit::{Actor, Dialog};
use crate::error;
use crate::error::{Result, counted, quoted};
use crate::format::UNNAMED;
use crate::format::archive::{self, ArchiveEntry};
use crate::replica::backup::{Details, Index, NamedVersion, may_be_restored_as};
use crate::replica::library::{self, StoredDocument};
use crate::replica::{HeadUpdate, load_version, update_head, versions};
use crate::sharing::links;

impl Workspace {
    async fn file_of(&self, document: &Document) -> Result<Vec<u8>> {
        Ok(self.ports().codecs.export(document, Export::whole(document), false).await?.bytes)
    }

    async fn document_of(&self, file: &[u8]) -> Result<Document> {
        Ok(self.ports().codecs.import(file, ImportOptions::default(), &|_| ()).await?.document)
    }

    pub fn back_up(&self) {
        self.spawn(async |workspace| {
            workspace.refresh_library().await;
            let ids =
                workspace.read(|state| state.library.entries.iter().map(|entry| entry.id.clone()).collect());
            workspace.download_archive("Pixel Duet backup.zip", ids).await;
        });
    }

    /// Saves exactly the documents that storage lacks.
    pub fn rescue(&self) {
        let SaveState::Failed { documents, .. } = self.read(WorkspaceState::save_state) else { return };
        let ids: Vec<String> = documents.into_iter().map(|(id, _)| id).collect();
        self.spawn(async |workspace| match &ids[..] {
            [only] => {
                if let Some(document) = workspace.check(workspace.load_document(only).await) {
                    workspace.export(document.clone(), Export::whole(&document));
                }
            }
            _ => workspace.download_archive("Pixel Duet unsaved.zip", ids).await,
        });
    }

    async fn download_archive(&self, name: &str, ids: Vec<String>) {
        let mut warnings = Vec::new();
        let write = async {
            let mut entries = Vec::<ArchiveEntry>::new();
            let mut of_versions = Vec::new();
            let mut index = Index::default();
            for (position, id) in ids.iter().enumerate() {
                self.report_progress(position as f64 / ids.len() as f64);
                let (wanted, ending, bytes) = match self.load_document(id).await {
                    Ok(document) => (file_stem(&document.name), "aseprite", self.file_of(&document).await?),
                    Err(_) => {
                        warnings.push("A document that does not open is in it as stored data.".to_owned());
                        (
                            "Unreadable".into(),
                            "json",
                            library::dump(&*self.ports().host, id).await?.into_bytes(),
                        )
                    }
                };
                // Some file systems ignore case.
                let is_taken = |stem: &str| {
                    entries
                        .iter()
                        .any(|(name, _)| name.to_lowercase() == format!("{stem}.{ending}").to_lowercase())
                };
                let file_name = format!("{}.{ending}", unused_name(&wanted, is_taken));
                let details = self.details_of(id, &mut of_versions, &mut warnings).await?;
                if !details.folder.is_empty() || !details.versions.is_empty() {
                    index.0.insert(file_name.clone(), details);
                }
                entries.push((file_name, bytes));
            }
            // A backup of the art alone is better than none.
            if !archive::has_room_for(entries.iter().chain(&of_versions).chain([&index.to_file()])) {
                warnings
                    .push("Versions are left out, since they would make it too large to open.".to_owned());
                index.0.values_mut().for_each(|details| details.versions.clear());
                of_versions.clear();
            }
            entries.extend(of_versions);
            entries.extend((!index.0.is_empty()).then(|| index.to_file()));
            self.ports().codecs.zip(entries).await
        };
        if let Some(content) = self.with_progress(Job::Writing, write).await.and_then(|zip| self.check(zip)) {
            warnings.dedup();
            self.download(name, "application/zip", content, warnings);
        }
    }

    /// Adds the sprites of the document's named versions to `files`.
    async fn details_of(
        &self,
        id: &str,
        files: &mut Vec<ArchiveEntry>,
        warnings: &mut Vec<String>,
    ) -> Result<Details> {
        let host = &*self.ports().host;
        let folder_of = |state: &WorkspaceState| {
            Some(state.library.entries.iter().find(|entry| entry.id == id)?.folder().to_owned())
        };
        let folder = self.read(folder_of).unwrap_or_default();
        let mut details = Details { folder, versions: Vec::new() };
        let all = versions(host, id).await.unwrap_or_default();
        for version in all.into_iter().rev().filter(|version| !version.is_automatic) {
            let Ok(document) = load_version(host, id, version.id).await else {
                warnings.push("A version that does not open is left out.".to_owned());
                continue;
            };
            let file = format!("{}.ase", files.len() + 1);
            files.push((format!("versions/{file}"), self.file_of(&document).await?));
            details.versions.push(NamedVersion { name: version.name, time: version.time, file });
        }
        Ok(details)
    }

    /// Adds a backup's documents to the library, but for those that it has already. None is written over.
    pub(super) async fn restore_backup(&self, archive: &[u8]) -> Result<()> {
        let _turn = self.0.person_queue.turn().await;
        self.refresh_library().await;
        let gives_way = self.read(WorkspaceState::is_on_untouched_blank);
        let mut entries = self.read(WorkspaceState::lasting_entries);
        // Each document that the library had can stand for one of the backup's.
        let mut unmatched = entries.clone();
        let earlier = entries.len();
        let mut present = 0;
        let mut failures = Vec::new();
        let work = async {
            let files = self.ports().codecs.unzip(archive).await?;
            let index = Index::of(&files)?;
            let documents = Vec::from_iter(files.iter().filter(|(name, _)| archive::is_document(name)));
            for (position, (name, bytes)) in documents.iter().enumerate() {
                self.report_progress(position as f64 / documents.len() as f64);
                let restored = async {
                    let mut document = self.document_of(bytes).await?;
                    if document.name == UNNAMED {
                        document.rename(&name_from_file(name, UNNAMED));
                    }
                    let entry = match self.position_of(&document, bytes, &unmatched).await? {
                        Some(position) => {
                            present += 1;
                            unmatched.remove(position)
                        }
                        None => {
                            let entry = library::store_new(&*self.ports().host, document, &entries).await?;
                            entries.push(entry.clone());
                            entry
                        }
                    };
                    self.restore_details(&entry, &index.0.get(name).cloned().unwrap_or_default(), &files)
                        .await
                };
                failures.extend(restored.await.err().map(|error| error.within(&quoted(name))));
            }
            Result::Ok(())
        };
        self.with_progress(Job::Restoring, work).await.transpose()?;
        // The person may have begun to draw on it meanwhile.
        if let Some(first) =
            entries.get(earlier).filter(|_| gives_way && self.read(WorkspaceState::is_on_untouched_blank))
        {
            self.open(&first.id, Actor::Person).await?;
        }
        self.refresh_library().await;
        self.update_ui(|ui| ui.offer_dialog(Dialog::Library));
        let mut summary = format!("Restored {}.", counted(entries.len() - earlier, "document"));
        if present > 0 {
            summary += &format!(" The library had {present} already.");
        }
        let notice = match failures.first() {
            Some(first) => Notice::of_error(
                first.clone().within(&format!("{summary} {} failed, such as", failures.len())),
            ),
            None => Notice::plain(summary),
        };
        self.update(|state| state.notify(notice));
        Ok(())
    }

    /// Where among the entries that very document is, if it is. `file` is the one that it was read from.
    async fn position_of(
        &self,
        document: &Document,
        file: &[u8],
        entries: &[StoredDocument],
    ) -> Result<Option<usize>> {
        let mut candidates: Vec<(usize, &StoredDocument)> = entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| may_be_restored_as(entry, &document.name))
            .collect();
        candidates.sort_by_key(|(_, entry)| entry.name() != document.name);
        for (position, entry) in candidates {
            let Ok(mut own) = self.load_document(&entry.id).await else { continue };
            own.rename(&document.name);
            let own = self.file_of(&own).await?;
            if own == file || own == self.file_of(document).await? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    /// A document that is in a folder already stays there.
    async fn restore_details(
        &self,
        entry: &StoredDocument,
        details: &Details,
        files: &[ArchiveEntry],
    ) -> Result<()> {
        let host = &*self.ports().host;
        if entry.folder().is_empty() && !details.folder.is_empty() {
            links::file_in(host, &entry.id, &details.folder).await?;
        }
        for NamedVersion { name, time, file } in &details.versions {
            let (_, bytes) = files.iter().find(|(own, _)| own == file).ok_or_else(|| {
                error!(UnsupportedFile, "The backup lacks the file of the version {}.", quoted(name))
            })?;
            let version = HeadUpdate::ImportVersion {
                name: name.clone(),
                time: *time,
                document: self.document_of(bytes).await?,
            };
            update_head(host, &entry.id, &version).await?;
        }
        Ok(())
    }
}
