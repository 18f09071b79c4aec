//! The open document's versions.

use super::desk::DeskStore;
use super::documents::Documents;
use crate::platform::browser::spawn;
use crate::store::{Private, keep, put};
use leptos::prelude::*;
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::{Dialog, Opening};
use pixel_duet_core::error::quoted;
use pixel_duet_core::replica::{Amendment, Version, amend, load_version, versions};

pub struct Versions {
    desk: &'static DeskStore,
    documents: &'static Documents,
    preview: Private<Option<Document>>,
    /// Latest first.
    pub list: RwSignal<Vec<Version>>,
    pub chosen: RwSignal<Option<u64>>,
    /// The version that [`Versions::preview`] gives, which follows the chosen one.
    pub loaded: RwSignal<Option<u64>>,
}

impl Versions {
    pub(super) fn new(desk: &'static DeskStore, documents: &'static Documents) -> &'static Self {
        let (list, chosen, loaded) = Default::default();
        let versions = keep(Self { desk, documents, preview: Private::new(None), list, chosen, loaded });
        documents.announced.listen(|()| {
            if desk.holder.get_untracked().dialog() == Some(Dialog::Versions) {
                versions.change(None);
            }
        });
        versions
    }

    /// For a dialog that has just opened.
    pub fn show(&'static self) {
        self.list.set(Vec::new());
        self.choose(None);
        self.change(None);
    }

    /// The latest is chosen if it is new, or if the chosen one has gone.
    fn change(&'static self, amendment: Option<Amendment>) {
        let (host, id) = (self.documents.host(), self.documents.id());
        spawn(async move {
            self.documents.until_saved().await;
            if let Some(amendment) = &amendment {
                self.desk.notices.check(amend(&*host, &id, amendment).await);
            }
            let list = self.desk.notices.check(versions(&*host, &id).await).unwrap_or_default();
            let is_listed = list.iter().any(|version| Some(version.id) == self.chosen.get_untracked());
            if !is_listed || matches!(amendment, Some(Amendment::AddVersion { .. })) {
                self.choose(list.first().map(|version| version.id));
            }
            put(self.list, list);
        });
    }

    pub fn save(&'static self, name: String) {
        self.change(Some(Amendment::AddVersion {
            name,
            document: self.desk.document(),
            is_automatic: false,
        }));
    }

    pub fn rename(&'static self, version: u64, name: String) {
        self.change(Some(Amendment::NameVersion(version, name)));
    }

    pub fn delete(&'static self, version: u64) {
        self.change(Some(Amendment::DeleteVersion(version)));
    }

    pub fn choose(&'static self, version: Option<u64>) {
        put(self.chosen, version);
        let (host, id) = (self.documents.host(), self.documents.id());
        spawn(async move {
            let document = match version {
                Some(version) => self.desk.notices.check(load_version(&*host, &id, version).await),
                None => None,
            };
            if self.chosen.get_untracked() == version {
                put(self.loaded, version.filter(|_| document.is_some()));
                *self.preview.borrow() = document;
            }
        });
    }

    pub fn preview(&self) -> Option<Document> {
        self.preview.borrow().clone()
    }

    pub fn restore(&self, opening: Opening) {
        let version = self
            .list
            .get_untracked()
            .into_iter()
            .find(|version| Some(version.id) == self.loaded.get_untracked());
        let Some((version, document)) = version.zip(self.preview()) else { return };
        self.desk.perform_in(opening, move |desk| {
            desk.restore(document.clone())?;
            desk.hand_back();
            desk.say(format!("Restored {}. Undo takes that back.", quoted(&version.name)));
            Ok(())
        });
    }
}
