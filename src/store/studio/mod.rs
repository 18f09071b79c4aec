//! The Studio's stores. Each owns its signals, and knows only those that are listed before it here. A lower one
//! reaches a higher one only through a listener.

mod desk;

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
pub use desk::PAUSE_KEY;
pub use documents::{SaveState, remember_document};
pub use files::Work;
pub use importing::{Acceptance, ImportPreview, Source};
pub use sharing::{Connection, KeptFile, Member};
pub use view::Outline;

use super::Private;
use crate::platform::browser::{call, find, spawn};
use futures::channel::oneshot;
use leptos::prelude::Set;
use pixel_duet_core::edit::{Dialog, Opening};
use pixel_duet_core::gesture::{Errand, Offer};
use pixel_duet_core::replica::activity::Entry;

/// It stands for the desk, which nearly every control needs.
pub struct Studio {
    desk: &'static desk::DeskStore,
    /// What the latest notice's button does, and in which document.
    offer: Private<Option<(Opening, Offer)>>,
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
    type Target = &'static desk::DeskStore;
    fn deref(&self) -> &Self::Target {
        &self.desk
    }
}

impl Studio {
    /// Nothing can be drawn, called or written until the last document has loaded.
    pub async fn start() -> &'static Self {
        let (started, starting) = oneshot::channel();
        spawn(calls::register_tools(starting));
        let documents = documents::Documents::start().await;
        let desk = documents.desk;
        let (view, activity, files) =
            (view::View::new(desk), activity::Activity::new(desk), files::Files::new(desk));
        let library = library::Library::new(desk, documents, files);
        let backup = backup::Backup::new(documents, library, files);
        let relay = relay::Relay::new();
        let studio = super::keep(Self {
            offer: Private::new(None),
            relay,
            sharing: sharing::SharingStore::new(desk, view, documents, relay),
            syncing: syncing::Syncing::new(desk, documents, library, relay),
            versions: versions::Versions::new(desk, documents),
            importing: importing::Importing::new(desk, library, backup, files),
            calls: calls::Calls::new(desk, view, activity, documents, library, files),
            desk,
            view,
            activity,
            files,
            documents,
            library,
            backup,
        });
        desk.errands.listen(|errand| studio.run_errand(errand));
        desk.dialog_closed.listen(|dialog| {
            if *dialog == Dialog::Import {
                studio.importing.forget();
            }
        });
        if let Some(way_back) = documents.way_back() {
            activity.note(Entry::of_way_back(way_back), None);
        }
        let _ = started.send(studio.calls);
        studio
    }

    fn run_errand(&self, errand: &Errand) {
        match errand.clone() {
            Errand::Say(text) => self.notices.say(text),
            Errand::Refuse(error) => self.notices.refuse(error),
            Errand::SaveFile => self.library.save_file(),
            Errand::ChooseFile => self.importing.choose_file(Source::Chosen),
            Errand::ChoosePalette => self.importing.choose_file(Source::ChosenAsPalette),
            Errand::SavePalette(format) => self.files.export_palette(format),
            Errand::Copy(clip) => files::copy_to_system(clip),
            Errand::OpenSample => self.importing.open_sample(),
            Errand::Share => self.sharing.share(),
            Errand::BackUp => self.backup.back_up(),
            Errand::Sync => self.syncing.open_dialog(),
            Errand::ChooseReference => self.importing.choose_file(Source::ChosenAsReference),
            Errand::GoOn => self.desk.go_on_soon(),
            Errand::FocusCanvas => desk::focus_canvas(),
            Errand::FocusWords { selects } => {
                if let Some(field) = find(".words").filter(|field| field.focus().is_ok() && selects) {
                    let _ = call(&field, "select", &[]);
                }
            }
            Errand::Offer(text, offer) => {
                self.notices
                    .propose(text, if matches!(offer, Offer::Undo(_)) { "Undo that" } else { "Open a copy" });
                *self.offer.borrow() = Some((self.look(|desk| desk.session.opening), offer));
            }
        }
    }

    pub fn accept_offer(&self) {
        let offer = self.offer.borrow().take();
        self.notices.toast.set(None);
        match offer {
            Some((opening, Offer::Undo(step))) => self.perform_in(opening, move |desk| desk.take_back(step)),
            Some((_, Offer::Copy(document))) => self.library.add_document(document),
            None => {}
        }
    }
}
