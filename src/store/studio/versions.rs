//! The open document's versions.

use super::documents::Documents;
use super::ui::DeskStore;
use crate::platform::browser::spawn;
use crate::store::{Private, keep, put};
use leptos::prelude::*;
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::{Dialog, DocumentEpoch};
use pixel_duet_core::error::quoted;
use pixel_duet_core::replica::{HeadUpdate, Version, load_version, update_head, versions};

pub struct Versions {
    ui: &'static DeskStore,
    documents: &'static Documents,
    preview: Private<Option<Document>>,
    /// Latest first.
    pub list: RwSignal<Vec<Version>>,
    pub chosen: RwSignal<Option<u64>>,
    /// The version that [`Versions::preview`] gives, which follows the chosen one.
    pub loaded: RwSignal<Option<u64>>,
}

impl Versions {
    pub(super) fn new(ui: &'static DeskStore, documents: &'static Documents) -> &'static Self {
        let (list, chosen, loaded) = Default::default();
        let versions = keep(Self { ui, documents, preview: Private::new(None), list, chosen, loaded });
        documents.announced.listen(|()| {
            if ui.input_owner.get_untracked().dialog() == Some(Dialog::Versions) {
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
    fn change(&'static self, head_update: Option<HeadUpdate>) {
        let (host, id) = (self.documents.host(), self.documents.id());
        spawn(async move {
            self.documents.until_saved().await;
            if let Some(head_update) = &head_update {
                self.ui.notices.check(update_head(&*host, &id, head_update).await);
            }
            let list = self.ui.notices.check(versions(&*host, &id).await).unwrap_or_default();
            let is_listed = list.iter().any(|version| Some(version.id) == self.chosen.get_untracked());
            if !is_listed || matches!(head_update, Some(HeadUpdate::AddVersion { .. })) {
                self.choose(list.first().map(|version| version.id));
            }
            put(self.list, list);
        });
    }

    pub fn save(&'static self, name: String) {
        self.change(Some(HeadUpdate::AddVersion { name, document: self.ui.document(), is_automatic: false }));
    }

    pub fn rename(&'static self, version: u64, name: String) {
        self.change(Some(HeadUpdate::NameVersion(version, name)));
    }

    pub fn delete(&'static self, version: u64) {
        self.change(Some(HeadUpdate::DeleteVersion(version)));
    }

    pub fn choose(&'static self, version: Option<u64>) {
        put(self.chosen, version);
        let (host, id) = (self.documents.host(), self.documents.id());
        spawn(async move {
            let document = match version {
                Some(version) => self.ui.notices.check(load_version(&*host, &id, version).await),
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

    pub fn restore(&self, epoch: DocumentEpoch) {
        let version = self
            .list
            .get_untracked()
            .into_iter()
            .find(|version| Some(version.id) == self.loaded.get_untracked());
        let Some((version, document)) = version.zip(self.preview()) else { return };
        self.ui.perform_in(epoch, move |ui| {
            ui.restore(document.clone())?;
            ui.hand_back();
            ui.say(format!("Restored {}. Undo takes that back.", quoted(&version.name)));
            Ok(())
        });
    }
}
