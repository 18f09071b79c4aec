//! Many documents in one ZIP, and back.

use super::documents::{Documents, SaveState};
use super::files::{Files, Job};
use super::library::Library;
use crate::document::exchange::{Export, ImportOptions, file_stem, name_from_file};
use crate::document::{Document, unused_name};
use crate::edit::{Actor, Dialog};
use crate::error::{Result, counted, quoted};
use crate::format::UNNAMED;
use crate::format::archive::Entry;
use crate::platform::browser::spawn;
use crate::platform::codecs;
use crate::replica::library::{self, Listed};
use crate::store::keep;
use leptos::prelude::*;

async fn file_of(document: &Document) -> Result<Vec<u8>> {
    Ok(codecs::export(document, Export::whole(document)).await?.bytes)
}

pub struct Backup {
    documents: &'static Documents,
    library: &'static Library,
    files: &'static Files,
}

impl Backup {
    pub(super) fn new(
        documents: &'static Documents,
        library: &'static Library,
        files: &'static Files,
    ) -> &'static Self {
        keep(Self { documents, library, files })
    }

    pub fn back_up(&'static self) {
        spawn(async move {
            self.library.refresh().await;
            let ids = self.library.entries.get_untracked().into_iter().map(|entry| entry.id).collect();
            self.download_archive("Pixel Duet backup.zip", ids).await;
        });
    }

    /// Saves exactly the documents that storage lacks.
    pub fn rescue(&'static self) {
        let SaveState::Failed { documents, .. } = self.documents.save_state.get_untracked() else { return };
        let ids: Vec<String> = documents.into_iter().map(|(id, _)| id).collect();
        match self.documents.in_memory().into_iter().find(|(id, _)| ids == [id.as_str()]) {
            Some((_, only)) => self.files.export(only.clone(), Export::whole(&only)),
            None => spawn(self.download_archive("Pixel Duet unsaved.zip", ids)),
        }
    }

    async fn download_archive(&self, name: &str, ids: Vec<String>) {
        let (mut entries, mut warnings): (Vec<Entry>, _) = (Vec::new(), Vec::new());
        let write = async {
            for (index, id) in ids.iter().enumerate() {
                self.files.report_progress(index as f64 / ids.len() as f64);
                let (wanted, ending, bytes) = match self.library.document(id).await {
                    Ok(document) => (file_stem(&document.name), "aseprite", file_of(&document).await?),
                    Err(_) => {
                        warnings = vec!["A document that does not open is in it as stored data.".to_owned()];
                        (
                            "Unreadable".into(),
                            "json",
                            library::dump(&*self.documents.host(), id).await?.into_bytes(),
                        )
                    }
                };
                // Some file systems ignore case.
                let is_taken = |stem: &str| {
                    entries
                        .iter()
                        .any(|(name, _)| name.to_lowercase() == format!("{stem}.{ending}").to_lowercase())
                };
                entries.push((format!("{}.{ending}", unused_name(&wanted, is_taken)), bytes));
            }
            codecs::zip(entries).await
        };
        let notices = self.files.notices;
        if let Some(bytes) =
            self.files.with_progress(Job::Writing, write).await.and_then(|zip| notices.check(zip))
        {
            notices.offer(name, "application/zip", bytes, &warnings);
        }
    }

    /// Adds a backup's documents to the library, but for those that it has already. None is written over.
    pub(super) async fn restore(&self, archive: &[u8]) -> Result<()> {
        let _turn = self.library.turn.lock().await;
        self.library.refresh().await;
        let (gives_way, mut entries) = (self.documents.is_untouched_blank(), self.library.lasting_entries());
        let (earlier, mut present, mut failures) = (entries.len(), 0, Vec::new());
        let work = async {
            let files = codecs::unzip(archive).await?;
            for (index, (name, bytes)) in files.iter().enumerate() {
                self.files.report_progress(index as f64 / files.len() as f64);
                match self.restore_file(name, bytes, &entries).await {
                    Ok(Some(entry)) => entries.push(entry),
                    Ok(None) => present += 1,
                    Err(error) => failures.push(error.within(&quoted(name))),
                }
            }
            Result::Ok(())
        };
        self.files.with_progress(Job::Restoring, work).await.transpose()?;
        // The person may have begun to draw on it meanwhile.
        if let Some(first) = entries.get(earlier).filter(|_| gives_way && self.documents.is_untouched_blank())
        {
            self.library.open(&first.id, Actor::Person).await?;
        }
        self.library.refresh().await;
        self.documents.desk.at_desk(|desk| desk.offer_dialog(Dialog::Library));
        let mut summary = format!("Restored {}.", counted(entries.len() - earlier, "document"));
        if present > 0 {
            summary += &format!(" The library had {present} already.");
        }
        match failures.first() {
            Some(first) => self
                .files
                .notices
                .refuse(first.clone().within(&format!("{summary} {} failed, such as", failures.len()))),
            None => self.files.notices.say(summary),
        }
        Ok(())
    }

    /// `None` if the library has that very document.
    async fn restore_file(
        &self,
        file_name: &str,
        bytes: &[u8],
        entries: &[Listed],
    ) -> Result<Option<Listed>> {
        let mut document = codecs::import(bytes, ImportOptions::default(), &|_| ()).await?.document;
        if document.name == UNNAMED {
            document.rename(&name_from_file(file_name, UNNAMED));
        }
        if let Some(namesake) = entries.iter().find(|entry| entry.name() == document.name)
            && file_of(&self.library.document(&namesake.id).await?).await? == file_of(&document).await?
        {
            return Ok(None);
        }
        library::shelve(&*self.documents.host(), document, entries).await.map(Some)
    }
}
