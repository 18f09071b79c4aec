//! The active document's versions, for their dialog.

use super::Workspace;
use crate::document::Document;
use crate::edit::DocumentEpoch;
use crate::error::quoted;
use crate::replica::{HeadUpdate, Version, load_version, update_head, versions};

#[derive(Default)]
pub struct VersionList {
    /// Latest first.
    pub list: Vec<Version>,
    pub chosen: Option<u64>,
    /// The chosen one, once it has loaded. Until then, the one that was chosen before.
    pub preview: Option<(u64, Document)>,
}

impl Workspace {
    /// For a dialog that has just opened.
    pub fn show_versions(&self) {
        self.update(|state| state.versions = VersionList::default());
        self.change_versions(None);
    }

    /// Then lists them again. The latest is chosen if it is new, or if the chosen one has gone.
    pub(super) fn change_versions(&self, change: Option<HeadUpdate>) {
        let (host, id) = self.storage_of(self.active_key());
        self.spawn(async move |workspace| {
            let host = &*host;
            workspace.until_saved().await;
            if let Some(change) = &change {
                workspace.check(update_head(host, &id, change).await);
            }
            let list = workspace.check(versions(host, &id).await).unwrap_or_default();
            let chosen = workspace.read(|state| state.versions.chosen);
            if list.iter().all(|version| Some(version.id) != chosen)
                || matches!(change, Some(HeadUpdate::AddVersion { .. }))
            {
                workspace.choose_version(list.first().map(|version| version.id));
            }
            workspace.update(|state| state.versions.list = list);
        });
    }

    pub fn save_version(&self, name: String) {
        self.change_versions(Some(HeadUpdate::AddVersion {
            name,
            document: self.document(),
            is_automatic: false,
        }));
    }

    pub fn rename_version(&self, version: u64, name: String) {
        self.change_versions(Some(HeadUpdate::NameVersion(version, name)));
    }

    pub fn delete_version(&self, version: u64) {
        self.change_versions(Some(HeadUpdate::DeleteVersion(version)));
    }

    pub fn choose_version(&self, version: Option<u64>) {
        self.update(|state| state.versions.chosen = version);
        let (host, id) = self.storage_of(self.active_key());
        self.spawn(async move |workspace| {
            let document = match version {
                Some(version) => workspace.check(load_version(&*host, &id, version).await),
                None => None,
            };
            workspace.update(|state| {
                if state.versions.chosen == version {
                    state.versions.preview = version.zip(document);
                }
            });
        });
    }

    /// The one that is previewed.
    pub fn restore_version(&self, epoch: DocumentEpoch) {
        let previewed = self.read(|state| {
            let (id, document) = state.versions.preview.clone()?;
            Some((state.versions.list.iter().find(|version| version.id == id)?.name.clone(), document))
        });
        let Some((name, document)) = previewed else { return };
        self.perform_in(epoch, move |ui| {
            ui.restore(document.clone())?;
            ui.hand_back();
            ui.say(format!("Restored {}. Undo takes that back.", quoted(&name)));
            Ok(())
        });
    }
}
