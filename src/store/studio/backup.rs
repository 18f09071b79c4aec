//! Many documents in one ZIP, and back.

use super::files::Job;
use super::{SaveState, Studio};
use crate::document::exchange::{Export, ImportOptions, file_stem, name_from_file};
use crate::document::{Document, unused_name};
use crate::edit::{Actor, Dialog};
use crate::error::{Result, counted, quoted};
use crate::format::UNNAMED;
use crate::format::archive::Entry;
use crate::platform::browser::spawn;
use crate::platform::codecs;
use leptos::prelude::*;

async fn file_of(document: &Document) -> Result<Vec<u8>> {
    Ok(codecs::export(document, Export::whole(document), false, &|_| ()).await?.bytes)
}

impl Studio {
    pub fn back_up(&'static self) {
        spawn(async move {
            self.refresh_library().await;
            let ids = self.library.get_untracked().into_iter().map(|entry| entry.id).collect();
            self.download_archive("Pixel Duet backup.zip", ids).await;
        });
    }

    /// Saves exactly the documents that storage lacks.
    pub fn rescue(&'static self) {
        let SaveState::Failed { documents, .. } = self.save_state.get_untracked() else { return };
        let ids: Vec<String> = documents.into_iter().map(|(id, _)| id).collect();
        match &ids[..] {
            [only] => {
                if let Some(document) = self.in_memory(only) {
                    self.export(document.clone(), Export::whole(&document));
                }
            }
            _ => spawn(self.download_archive("Pixel Duet unsaved.zip", ids)),
        }
    }

    async fn download_archive(&'static self, name: &str, ids: Vec<String>) {
        let (mut entries, mut warnings): (Vec<Entry>, _) = (Vec::new(), Vec::new());
        let write = async {
            for (index, id) in ids.iter().enumerate() {
                self.report_progress(index as f64 / ids.len() as f64);
                let (wanted, ending, bytes) = match self.document_by_id(id).await {
                    Ok(document) => (file_stem(&document.name), "aseprite", file_of(&document).await?),
                    Err(_) => {
                        warnings = vec!["A document that does not open is in it as stored data.".to_owned()];
                        ("Unreadable".into(), "json", self.stored_data(id).await?.into_bytes())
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
        if let Some(bytes) =
            self.with_progress(Job::Writing, write).await.and_then(|zip| self.notices.check(zip))
        {
            self.notices.offer(name, "application/zip", &bytes, &warnings);
        }
    }

    /// Adds a backup's documents to the library, but for those that it has already. None is written over.
    pub(super) async fn restore(&'static self, archive: &[u8]) -> Result<()> {
        let turn = self.library_turn();
        let _turn = turn.lock().await;
        self.refresh_library().await;
        let gives_way = self.drop_blank_from_library();
        let (mut restored, mut present, mut failures) = (Vec::new(), 0, Vec::new());
        let work = async {
            let files = codecs::unzip(archive).await?;
            for (index, (name, bytes)) in files.iter().enumerate() {
                self.report_progress(index as f64 / files.len() as f64);
                match self.restore_file(name, bytes).await {
                    Ok(Some(id)) => restored.push(id),
                    Ok(None) => present += 1,
                    Err(error) => failures.push(error.within(&quoted(name))),
                }
            }
            Ok(())
        };
        self.with_progress(Job::Restoring, work).await.transpose()?;
        // The person may have begun to draw on it meanwhile.
        if let Some(first) = restored.first().filter(|_| gives_way && self.is_untouched_blank()) {
            self.open(first, Actor::Person).await?;
        }
        self.refresh_library().await;
        self.at_desk(|desk| desk.offer_dialog(Dialog::Library));
        let mut summary = format!("Restored {}.", counted(restored.len(), "document"));
        if present > 0 {
            summary += &format!(" The library had {present} already.");
        }
        match failures.first() {
            Some(first) => self
                .notices
                .refuse(first.clone().within(&format!("{summary} {} failed, such as", failures.len()))),
            None => self.notices.say(summary),
        }
        Ok(())
    }

    /// The new document's id, unless the library has that very document.
    async fn restore_file(&'static self, file_name: &str, bytes: &[u8]) -> Result<Option<String>> {
        let mut document = codecs::import(bytes, ImportOptions::default(), &|_| ()).await?.document;
        if document.name == UNNAMED {
            document.structure_mut().name = name_from_file(file_name, UNNAMED);
        }
        let namesake = self
            .library
            .with_untracked(|library| library.iter().find(|entry| entry.name == document.name).cloned());
        if let Some(namesake) = namesake
            && file_of(&self.document_by_id(&namesake.id).await?).await? == file_of(&document).await?
        {
            return Ok(None);
        }
        self.shelve(document).await.map(|entry| Some(entry.id))
    }
}
