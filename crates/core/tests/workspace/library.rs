//! A person's library: several documents, storage that fails, versions, backups and files that come in.

use crate::shells::{Shell, Simulation};
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::Dialog;
use pixel_duet_core::workspace::{
    Acceptance, Event, FileContent, ImportSource, IncomingFile, SaveState, WorkspaceState,
};
use serde_json::json;

/// The latest download, as a file to bring in.
fn downloaded(page: &Shell) -> IncomingFile {
    let download = page.screen.downloads.borrow_mut().pop().unwrap();
    let FileContent::Bytes(bytes) = download.content else { panic!("the codecs are the core's own") };
    IncomingFile {
        name: download.name,
        bytes: Box::pin(async { Ok(bytes) }),
        handle: Box::pin(async { None }),
    }
}

#[test]
fn documents_that_storage_refused_stay_open_until_it_takes_them() {
    let simulation = Simulation::new();
    let device = simulation.device();
    let page = simulation.page(&device);
    page.new_document("One");
    let one = page.id();
    device.storage.disk.borrow_mut().is_full = true;
    page.person_clicks(0).new_document("Two").person_clicks(1);
    let SaveState::Failed { documents, .. } = page.workspace.read(WorkspaceState::save_state) else {
        panic!("it says that all is saved")
    };
    assert_eq!(Vec::from_iter(documents.iter().map(|(_, name)| name)), ["Two", "One"]);
    assert_eq!(page.does(|workspace| workspace.open_document(one)).shows(), "k...");

    device.storage.disk.borrow_mut().is_full = false;
    page.person_clicks(2);
    assert_eq!(page.workspace.read(WorkspaceState::save_state), SaveState::Saved);
    let next_visit = simulation.page(&device);
    assert_eq!(next_visit.shows(), "k.k.");
    next_visit.document(json!({"op": "open", "name": "Two"}));
    assert_eq!(next_visit.shows(), ".k..");
}

#[test]
fn the_persons_tools_go_with_them_and_a_documents_selection_stays_with_it() {
    let simulation = Simulation::new();
    let device = simulation.device();
    let page = simulation.page(&device);
    page.new_document("One").ok("selection", json!({"op": "set", "region": [1, 0, 2, 0]}));
    page.does(|workspace| workspace.update_ui(|ui| ui.adjust(|settings| settings.tiled = true)))
        .new_document("Two");
    assert_eq!(page.workspace.look(|ui| (ui.session.tiled, ui.session.selection.is_some())), (true, false));
    page.document(json!({"op": "open", "name": "One"}));
    assert_eq!(page.ok("read_canvas", json!({}))["selection"], json!([1, 0, 2, 0]));
    page.does(|workspace| workspace.send(Event::Idle));
    assert!(simulation.page(&device).workspace.look(|ui| ui.settings().tiled));
}

#[test]
fn what_the_person_does_in_the_library_runs_in_their_order() {
    let simulation = Simulation::new();
    let page = simulation.page(&simulation.device());
    let id = page.new_document("Hero").id();
    page.does(|workspace| {
        workspace.rename_document(id.clone(), "Knight".into());
        workspace.duplicate_document(id.clone());
        workspace.add_document(Document::open_canvas("Knight"));
        workspace.put_in_bin(id, "Knight".into(), || panic!("storage works"));
    });
    assert_eq!(page.names(), ["Knight 2", "Knight 3"]);
    assert_eq!(page.workspace.read(|state| state.library.bin[0].name().to_owned()), "Knight");
}

#[test]
fn a_backup_brings_documents_and_their_versions_to_another_device_once() {
    let simulation = Simulation::new();
    let (old, new) = (simulation.page(&simulation.device()), simulation.page(&simulation.device()));
    old.new_document("Hero")
        .person_clicks(0)
        .does(|workspace| workspace.save_version("One dot".into()))
        .person_clicks(1);
    for words in ["Restored 1 document.", "The library had 1 already."] {
        old.does(|workspace| workspace.back_up());
        new.does(|workspace| workspace.receive_file(downloaded(&old), ImportSource::Chosen));
        assert!(new.told().contains(words));
    }
    assert_eq!((new.names(), new.shows()), (vec!["Hero".to_owned()], "kk..".into()));
    new.does(|workspace| workspace.show_versions());
    new.does(|workspace| workspace.restore_version(workspace.look(|ui| ui.session.epoch)));
    assert_eq!(new.shows(), "k...");
}

#[test]
fn a_file_waits_for_another_dialog_and_then_opens_under_a_free_name() {
    let simulation = Simulation::new();
    let page = simulation.page(&simulation.device());
    page.new_document("Hero").person_clicks(3).ok("export_pixel_art", json!({"format": "aseprite"}));
    let dialog = || page.workspace.look(|ui| ui.input_owner().dialog());
    page.does(|workspace| workspace.update_ui(|ui| ui.open_dialog(Dialog::Tags)));
    page.does(|workspace| workspace.receive_file(downloaded(&page), ImportSource::Chosen));
    assert_eq!(
        (dialog(), page.told()),
        (Some(Dialog::Tags), "The file will open when you close this.".into())
    );
    page.does(|workspace| workspace.update_ui(|ui| ui.hand_back()));
    assert_eq!(dialog(), Some(Dialog::Import));
    page.does(|workspace| workspace.accept_import(Acceptance::Document));
    assert_eq!(
        (page.workspace.document().name.clone(), page.shows(), dialog()),
        ("Hero 2".into(), "...k".into(), None)
    );
}
