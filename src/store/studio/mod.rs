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
pub use documents::{SaveState, remember_document};
pub use files::Work;
pub use importing::{Acceptance, ImportPreview, Source};
pub use sharing::{Connection, KeptFile, Member};
pub use view::Outline;

use crate::edit::Dialog;
use crate::gesture::Errand;
use crate::platform::browser::{find, spawn};
use futures::channel::oneshot;

/// It stands for the desk, which nearly every control needs.
pub struct Studio {
    desk: &'static desk::DeskStore,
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
            Errand::FocusWords => _ = find(".words").map(|field| field.focus()),
        }
    }
}
