//! Several documents open at once, and the files that single documents came from.

use crate::game::{art, assert_has, decode};
use crate::shells::{Shell, Simulation, row_of};
use pixel_duet_core::document::exchange::{ExportChoices, FileFormat};
use pixel_duet_core::error::Result;
use pixel_duet_core::geometry::{Mask, Rect};
use pixel_duet_core::gesture::{EditorUi, Focus, KeyPress, UiRequest};
use pixel_duet_core::replica::Task;
use pixel_duet_core::workspace::{Acceptance, Event, FileContent, FileHandle, ImportSource, IncomingFile};
use serde_json::json;
use std::cell::RefCell;
use std::rc::Rc;

impl Shell {
    fn id_of(&self, name: &str) -> String {
        self.workspace.read(|state| state.tabs.list.iter().find(|tab| tab.name == name).unwrap().id.clone())
    }

    fn goes_to(&self, name: &str) -> &Self {
        self.does(|workspace| workspace.show_tab(self.id_of(name)))
    }

    fn asks(&self, request: UiRequest) -> &Self {
        self.does(|workspace| workspace.update_ui(|ui| ui.ui_requests.push(request)))
    }

    fn downloaded(&self) -> Vec<(String, Vec<u8>)> {
        let bytes = |content| if let FileContent::Bytes(bytes) = content { bytes } else { unreachable!() };
        self.screen
            .downloads
            .take()
            .into_iter()
            .map(|download| (download.name, bytes(download.content)))
            .collect()
    }

    fn beside(&self) -> Option<(String, bool)> {
        let name = self.workspace.render_beside(|ui| ui.document().name.clone())?;
        Some((name, self.workspace.read(|state| state.tabs.is_beside_first)))
    }
}

#[test]
fn each_tab_has_its_own_view_selection_and_undo_and_paste_works_between_them() {
    let simulation = Simulation::new();
    let page = simulation.page(&simulation.device());
    page.new_document("One").person_clicks(0).does(|workspace| {
        workspace.update_ui(|ui| {
            ui.session.select(&Mask::from(Rect::from([0, 0, 1, 0])));
            ui.zoom_step(false);
        });
        workspace.perform(EditorUi::copy);
    });
    let state = || page.workspace.look(|ui| (ui.viewport, ui.session.selection_mask()));
    let before = state();
    page.new_document("Two").person_clicks(3).does(|workspace| workspace.perform(EditorUi::paste));
    assert_eq!((page.tabs(), page.shows()), ("One [Two]".into(), "k..k".into()));
    assert_ne!(state().0, before.0);

    page.workspace.show_tab(page.id_of("One"));
    assert_eq!((page.tabs(), state()), ("[One] Two".into(), before), "it shows with no wait for storage");
    page.does(|workspace| workspace.perform(EditorUi::undo));
    assert_eq!([page.shows(), page.asks(UiRequest::NextTab(-1)).shows()], ["....", "k..k"]);
}

#[test]
fn closing_a_tab_keeps_its_document_and_a_reload_keeps_the_tabs() {
    let simulation = Simulation::new();
    let device = simulation.device();
    let page = simulation.page(&device);
    page.new_document("One")
        .new_document("Two")
        .new_document("Three")
        .goes_to("One")
        .asks(UiRequest::CloseTab);
    assert_eq!(
        (page.tabs(), page.names()),
        ("Two [Three]".into(), ["One", "Three", "Two"].map(String::from).into())
    );

    let reloaded = simulation.page(&device);
    assert_eq!(reloaded.tabs(), "Two [Three]");
    assert_eq!(reloaded.goes_to("Two").person_clicks(1).tabs(), "[Two] Three");
    assert_eq!(page.goes_to("Two").shows(), ".k..");
    reloaded.does(|workspace| workspace.delete_document(reloaded.id_of("Three")));
    assert_eq!([reloaded.tabs(), page.tabs()], ["[Two]", "[Two]"]);
    assert_eq!(page.asks(UiRequest::CloseTab).tabs(), "[Untitled]");
}

#[test]
fn an_agents_many_documents_do_not_pile_up_as_tabs() {
    let simulation = Simulation::new();
    let page = simulation.page(&simulation.device());
    for number in 0..30 {
        page.new_document(&number.to_string()).agent_draws("r");
    }
    assert_eq!((page.tabs().split(' ').count(), page.names().len()), (24, 30));
    assert_eq!(page.goes_to("6").shows(), "r...");
}

#[test]
fn two_documents_side_by_side_keep_their_sides_and_both_stay_live() {
    let simulation = Simulation::new();
    let device = simulation.device();
    let page = simulation.page(&device);
    assert_has(page.new_document("One").asks(UiRequest::SideBySide).told(), "Open another document first");
    page.new_document("Two").asks(UiRequest::SideBySide);
    assert_eq!((page.tabs(), page.beside()), ("One [Two]".into(), Some(("One".into(), true))));
    assert_eq!(page.goes_to("One").beside(), Some(("Two".into(), false)));

    simulation.page(&device).goes_to("Two").person_clicks(2);
    assert_eq!(page.workspace.render_beside(|ui| row_of(ui.document())).unwrap(), "..k.");
    page.document(json!({"op": "info"}));
    assert_eq!(page.new_document("Three").beside(), Some(("Two".into(), false)));
    assert_eq!(page.does(|workspace| workspace.close_tab(page.id_of("Two"))).beside(), None);
}

#[test]
fn export_again_repeats_the_choices_on_the_art_as_it_is_now() {
    let simulation = Simulation::new();
    let page = simulation.page(&simulation.device());
    page.new_document("One").asks(UiRequest::ExportAgain);
    assert!(page.workspace.look(|ui| ui.input_owner().dialog().is_some()) && page.downloaded().is_empty());
    page.does(|workspace| {
        workspace.update_ui(|ui| {
            ui.export_choices =
                ExportChoices { is_made: true, format: FileFormat::Gif, ..ExportChoices::default() };
            ui.hand_back();
        })
    });
    page.agent_draws("r");
    page.document(json!({"op": "add-frame"}));
    let [(name, bytes)] = page.asks(UiRequest::ExportAgain).downloaded().try_into().unwrap();
    assert_eq!((name, decode(&bytes).frames.len(), decode(&bytes).bounds.width()), ("One.gif".into(), 2, 32));
}

struct OneFile(RefCell<Vec<u8>>);

impl FileHandle for OneFile {
    fn read(&self) -> Task<Result<Vec<u8>>> {
        Box::pin(std::future::ready(Ok(self.0.borrow().clone())))
    }

    fn write(&self, bytes: Vec<u8>) -> Task<Result<()>> {
        self.0.replace(bytes);
        Box::pin(async { Ok(()) })
    }
}

#[test]
fn ctrl_s_saves_to_the_file_that_was_opened_unless_that_would_damage_it() {
    let simulation = Simulation::new();
    let page = simulation.page(&simulation.device());
    let original = art("hero.png", "r...");
    let file = Rc::new(OneFile(RefCell::new(original.clone())));
    let handle = file.clone();
    let incoming = IncomingFile {
        name: "hero.png".into(),
        bytes: file.read(),
        handle: Box::pin(async { Some(handle as _) }),
    };
    page.does(|workspace| workspace.receive_file(incoming, ImportSource::Chosen));
    page.does(|workspace| workspace.accept_import(Acceptance::Document)).person_clicks(1);
    assert_eq!(*file.0.borrow(), original, "only Ctrl+S writes it");
    page.asks(UiRequest::SaveFile);
    assert_eq!((row_of(&decode(&file.0.borrow())), page.downloaded().len()), ("rk..".into(), 0));
    page.does(|workspace| workspace.perform(EditorUi::undo)).asks(UiRequest::SaveFile);
    assert_eq!(*file.0.borrow(), original);

    page.document(json!({"op": "add-frame"}));
    assert_eq!(page.asks(UiRequest::SaveFile).downloaded()[0].0, "hero.aseprite");
    page.ok("edit", json!({"op": "undo"}));
    let theirs = art("hero.png", "bbbb");
    file.0.replace(theirs.clone());
    page.person_clicks(2).asks(UiRequest::SaveFile);
    assert_has(&page.screen.downloads.borrow()[0].warnings[0], "Another program has changed it");
    assert_eq!(*file.0.borrow(), theirs);
}

#[test]
fn undo_and_redo_that_are_pressed_before_the_history_has_loaded_wait_for_it() {
    let simulation = Simulation::new();
    let device = simulation.device();
    let first = simulation.page(&device);
    first.new_document("One").person_clicks(0).person_clicks(1).does(|workspace| workspace.send(Event::Idle));
    first.kill();
    for (key, shown, told) in
        [("z", "k...", ""), ("y", "kk..", ""), ("y", "kk..", "There is nothing to redo.")]
    {
        let page = simulation.starting_page(&device, None);
        assert!(page.workspace.look(|ui| ui.session.editor.history().changes().is_empty()));
        let press = KeyPress { key, command: true, ..KeyPress::default() };
        page.does(|workspace| _ = workspace.update_ui(|ui| ui.key_down(press, Focus::Canvas, 0)));
        assert_eq!((page.shows(), page.told()), (shown.into(), told.into()));
        assert!(page.workspace.look(|ui| ui.input_owner().is_canvas()));
        page.kill();
    }
}
