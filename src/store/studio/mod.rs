//! The Studio's stores. Each owns its signals, and knows only those that are listed before it here. A lower one
//! reaches a higher one only through a listener.

mod ui;

mod view;

mod activity;

mod files;

mod documents;

mod library;

mod relay;

mod sharing;

mod syncing;

mod versions;

mod backup;

mod importing;

mod calls;

pub use activity::Live;
pub use documents::{SaveState, remember_document};
pub use files::Work;
pub use importing::{Acceptance, ImportPreview, ImportSource};
pub use sharing::{Connection, KeptFile, Member};
pub use ui::PAUSE_KEY;
pub use view::MaskOutline;

use super::Private;
use crate::platform::browser::{call, find, spawn};
use futures::channel::oneshot;
use leptos::prelude::Set;
use pixel_duet_core::edit::{Dialog, DocumentEpoch};
use pixel_duet_core::gesture::{Offer, UiRequest};
use pixel_duet_core::replica::activity::ActivityEntry;

/// It stands for the editor UI, which nearly every control needs.
pub struct Studio {
    ui: &'static ui::DeskStore,
    /// What the latest notice's button does, and in which document.
    offer: Private<Option<(DocumentEpoch, Offer)>>,
    pub view: &'static view::View,
    pub activity: &'static activity::Activity,
    pub files: &'static files::Files,
    pub documents: &'static documents::Documents,
    pub library: &'static library::Library,
    pub relay: &'static relay::Relay,
    pub sharing: &'static sharing::SharingStore,
    pub syncing: &'static syncing::Syncing,
    pub versions: &'static versions::Versions,
    pub backup: &'static backup::Backup,
    pub importing: &'static importing::Importing,
    pub calls: &'static calls::Calls,
}

impl std::ops::Deref for Studio {
    type Target = &'static ui::DeskStore;
    fn deref(&self) -> &Self::Target {
        &self.ui
    }
}

impl Studio {
    /// Nothing can be drawn, called or written until the last document has loaded.
    pub async fn start() -> &'static Self {
        let (started, starting) = oneshot::channel();
        spawn(calls::register_tools(starting));
        let documents = documents::Documents::start().await;
        let ui = documents.ui;
        let (view, activity, files) =
            (view::View::new(ui), activity::Activity::new(ui), files::Files::new(ui));
        let library = library::Library::new(ui, documents, files);
        let backup = backup::Backup::new(documents, library, files);
        let relay = relay::Relay::new();
        let studio = super::keep(Self {
            offer: Private::new(None),
            relay,
            sharing: sharing::SharingStore::new(ui, view, documents, relay),
            syncing: syncing::Syncing::new(ui, documents, library, relay),
            versions: versions::Versions::new(ui, documents),
            importing: importing::Importing::new(ui, library, backup, files),
            calls: calls::Calls::new(ui, view, activity, documents, library, files),
            ui,
            view,
            activity,
            files,
            documents,
            library,
            backup,
        });
        ui.ui_requests.listen(|ui_request| studio.run_ui_request(ui_request));
        ui.dialog_closed.listen(|dialog| {
            if *dialog == Dialog::Import {
                studio.importing.forget();
            }
        });
        if let Some(way_back) = documents.way_back() {
            activity.note(ActivityEntry::of_way_back(way_back), None);
        }
        let _ = started.send(studio.calls);
        studio
    }

    fn run_ui_request(&self, ui_request: &UiRequest) {
        match ui_request.clone() {
            UiRequest::Say(text) => self.notices.say(text),
            UiRequest::Refuse(error) => self.notices.refuse(error),
            UiRequest::SaveFile => self.library.save_file(),
            UiRequest::ChooseFile => self.importing.choose_file(ImportSource::Chosen),
            UiRequest::ChoosePalette => self.importing.choose_file(ImportSource::ChosenAsPalette),
            UiRequest::SavePalette(format) => self.files.export_palette(format),
            UiRequest::Copy(clip) => files::copy_to_system(clip),
            UiRequest::OpenSample => self.importing.open_sample(),
            UiRequest::Share => self.sharing.share(),
            UiRequest::BackUp => self.backup.back_up(),
            UiRequest::Sync => self.syncing.open_dialog(),
            UiRequest::ChooseReference => self.importing.choose_file(ImportSource::ChosenAsReference),
            UiRequest::GoOn => self.ui.go_on_soon(),
            UiRequest::FocusCanvas => ui::focus_canvas(),
            UiRequest::FocusWords { selects } => {
                if let Some(field) = find(".words").filter(|field| field.focus().is_ok() && selects) {
                    let _ = call(&field, "select", &[]);
                }
            }
            UiRequest::Offer(text, offer) => {
                self.notices
                    .propose(text, if matches!(offer, Offer::Undo(_)) { "Undo that" } else { "Open a copy" });
                *self.offer.borrow() = Some((self.look(|ui| ui.session.epoch), offer));
            }
        }
    }

    pub fn accept_offer(&self) {
        let offer = self.offer.borrow().take();
        self.notices.toast.set(None);
        match offer {
            Some((epoch, Offer::Undo(step))) => self.perform_in(epoch, move |ui| ui.take_back(step)),
            Some((_, Offer::Copy(document))) => self.library.add_document(document),
            None => {}
        }
    }
}
