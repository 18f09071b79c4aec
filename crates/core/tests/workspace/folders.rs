//! A person in a folder that a server has, and the agents beside them.

use crate::game::{Game, art, assert_has, decode, drawing};
use crate::shells::Shell;
use pixel_duet_core::document::exchange::{ExportChoices, FileFormat};
use pixel_duet_core::gesture::{EditorUi, UiRequest};
use pixel_duet_core::workspace::{FileCommand, FolderStatus, SaveState, WorkspaceState};
use serde_json::json;

const A: &str = "art/a.aseprite";
const B: &str = "art/b.png";
const SHEETS: &str =
    "# Ours.\n[[export]]\nfrom = 'art/*.aseprite' # All of them.\nto = 'out/{name}.png'\nformat = 'sheet'\n";

fn game() -> Game {
    Game::of(&[(A, "r..."), (B, "b...")])
}

impl Shell {
    fn listing(&self) -> Vec<String> {
        self.workspace.read(|state| state.folder.as_ref().unwrap().listing.to_vec())
    }

    fn folder(&self) -> FolderStatus {
        self.workspace.read(|state| state.folder.as_ref().unwrap().status.clone())
    }

    fn commands(&self, command: FileCommand) -> String {
        self.told();
        self.does(|workspace| workspace.run_on_files(command)).told()
    }

    fn save_state(&self) -> SaveState {
        self.workspace.read(WorkspaceState::save_state)
    }

    fn file_failure(&self) -> String {
        self.workspace.read(|state| state.file_status().unwrap().failure.clone()).unwrap_or_default()
    }
}

#[test]
fn each_step_is_saved_in_place_and_looking_writes_nothing() {
    let game = game();
    let original = game.folder.bytes(A);
    let _server = game.server();
    let person = game.person();
    assert_eq!(person.listing(), [A, B]);
    let writes = game.folder.writes();
    assert_eq!([person.opens(A).shows(), person.opens(B).shows()], ["r...", "b..."]);
    assert_eq!((game.folder.writes(), person.tabs()), (writes, "a.aseprite [b.png]".into()));

    person.person_clicks(1).opens(A).person_clicks(2);
    assert_eq!([game.has(A), game.has(B)], ["r.k.", "bk.."]);
    assert_eq!(person.save_state(), SaveState::Saved);
    assert_eq!(person.names(), [""; 0], "a file is no document of the browser's library");

    let reloaded = game.person();
    assert_eq!(reloaded.tabs(), "[a.aseprite] b.png");
    reloaded.does(|workspace| workspace.perform(EditorUi::undo));
    assert_eq!((game.folder.bytes(A), person.shows()), (original, "r...".into()));
}

#[test]
fn a_step_that_the_file_cannot_hold_is_refused_in_the_page() {
    let game = game();
    let _server = game.server();
    let person = game.person();
    assert_has(
        person.opens(B).is_refused("document", json!({"op": "add-frame"})),
        "unsupported_file art/b.png",
    );
    person.document(json!({"op": "add-layer", "name": "Shade"}));
    assert_has(person.told(), "A PNG holds no layers");
    assert_eq!(person.file_failure(), "");
}

#[test]
fn the_person_sees_an_agent_live_and_can_revert_and_pause_it() {
    let game = game();
    let (_server, agent) = (game.server(), game.agent());
    let person = game.person();
    person.opens(A);
    agent.draws_in(A, ".b");
    game.simulation.pass(100);
    assert_eq!((person.shows(), person.folder().agents), ("rb..".into(), vec![A.to_owned()]));

    let step = person.workspace.read(|state| {
        state.activity.entry(&state.ui().session, state.activity.keys[0]).unwrap().0.step.unwrap()
    });
    person.person_clicks(3).does(|workspace| workspace.perform(move |ui| ui.revert(step)));
    assert_eq!(game.has(A), "r..k");
    assert_has(&agent.ok("read_canvas", json!({"file": A}))["meanwhile"], "bounds");

    person.does(|workspace| workspace.update_ui(|ui| ui.session.paused = true));
    for _ in 0..10 {
        game.simulation.pass(3000);
    }
    for input in [drawing(B, ".r"), drawing("art/*", ".r")] {
        assert_has(agent.is_refused("draw_pixel_art", input), "paused");
    }
    assert_has(agent.is_refused("document", json!({"op": "new", "file": "c.png", "size": [1, 1]})), "paused");
    person.does(|workspace| workspace.update_ui(|ui| ui.session.paused = false));
    agent.draws_in(B, ".r");
    game.simulation.pass(100);
    assert_eq!(person.folder().agents, [B]);
}

#[test]
fn a_pause_does_not_outlast_a_server_that_is_killed() {
    let game = game();
    let (server, agent) = (game.server(), game.agent());
    game.person().does(|workspace| workspace.update_ui(|ui| ui.session.paused = true));
    server.kill();
    assert_has(agent.is_refused("draw_pixel_art", drawing(A, ".r")), "paused");
    game.simulation.pass(10_000);
    agent.draws_in(A, ".r");
}

#[test]
fn a_branch_switch_arrives_in_every_tab_and_rebuilds_the_sheets() {
    let game = game().with_rules(SHEETS);
    game.folder.put(".gitignore", b"out\n");
    let server = game.server();
    let person = game.person();
    person.opens(A).person_clicks(1).opens(B);
    assert_eq!(game.has("out/a.png"), "rk..");

    game.folder.put(".git/index.lock", b"");
    game.folder.put(A, &art(A, "bbbb"));
    game.folder.remove(B);
    server.notices_disk();
    assert_eq!(game.has("out/a.png"), "rk..", "nothing is written while git is at work");
    game.folder.remove(".git/index.lock");
    game.simulation.pass(100);
    assert_eq!((game.has("out/a.png"), person.listing()), ("bbbb".into(), vec![A.to_owned()]));

    person.person_clicks(1);
    assert_has(person.file_failure(), "the file is gone");
    assert_eq!((game.folder.bytes(B), person.opens(A).shows()), (None, "bbbb".into()));
}

#[test]
fn steps_that_are_made_while_the_server_is_down_reach_the_file_when_it_is_back() {
    let game = game().with_rules(SHEETS);
    let server = game.server();
    let person = game.person();
    person.opens(A).person_clicks(1);
    game.kill(&server);
    person.person_clicks(2);
    assert!(
        matches!(person.save_state(), SaveState::Failed { cause, .. } if cause.contains("pixel-duet open"))
    );
    assert_eq!(game.has(A), "rk..");

    let _server = game.server();
    game.simulation.pass(1000);
    assert_eq!([game.has(A), game.has("out/a.png")], ["rkk.", "rkk."]);
    assert_eq!(person.save_state(), SaveState::Saved);
}

#[test]
fn steps_that_missed_their_file_are_not_put_on_another_branchs_art() {
    let game = game();
    let server = game.server();
    let person = game.person();
    person.opens(A);
    game.kill(&server);
    person.person_clicks(2);
    game.folder.put(A, &art(A, "bb.b"));
    let _server = game.server();
    game.simulation.pass(1000);
    game.simulation.pass(1000);
    assert_eq!([game.has(A), person.shows()], ["bb.b", "bb.b"]);
    assert_has(person.told(), "Before the file changed");
    assert_has(person.document(json!({"op": "versions"})), "Before the file changed");
}

#[test]
fn a_full_disk_shows_and_is_caught_up_with() {
    let game = game();
    let _server = game.server();
    let person = game.person();
    game.folder.0.is_full.set(true);
    person.opens(A).person_clicks(1);
    assert_has(person.file_failure(), "the disk is full");
    person.does(|workspace| workspace.update_ui(|ui| ui.ui_requests.push(UiRequest::SaveFile)));
    assert_has(person.told(), "Not saved to art/a.aseprite");
    game.folder.0.is_full.set(false);
    game.simulation.pass(2000);
    assert_eq!([game.has(A), person.file_failure()], ["rk..", ""]);
    assert!(person.screen.downloads.borrow().is_empty());
}

#[test]
fn a_file_is_made_moved_copied_and_deleted_and_keeps_its_history() {
    let game = game();
    let (_server, agent) = (game.server(), game.agent());
    let person = game.person();
    agent.draws_in(A, ".b");
    person.opens(A).person_clicks(2);
    let moving = |from: &str, to: &str| FileCommand::Move { from: from.into(), to: to.into() };
    for (to, cause) in [
        (B, "keep the ending"),
        ("../a.ase", "outside the root"),
        (".git/a.ase", "into .git"),
        (A, "the file exists"),
    ] {
        assert_has(person.commands(moving(A, to)), cause);
    }
    person.commands(moving(A, "hero/idle.ase"));
    assert_eq!(
        (person.tabs(), person.listing()),
        ("[idle.ase]".into(), vec![B.to_owned(), "hero/idle.ase".into()])
    );
    person.does(|workspace| workspace.perform(EditorUi::undo));
    assert_eq!(game.has("hero/idle.ase"), "rb..");

    // The agent still has the old path open, and another file comes there.
    person.commands(FileCommand::Create { path: A.into(), size: [4, 1] });
    agent.draws_in(A, "...r");
    game.simulation.pass(100);
    assert_eq!([game.has(A), game.has("hero/idle.ase"), person.shows()], ["...r", "rb..", "...r"]);

    person.commands(FileCommand::Duplicate { from: B.into(), to: "art/b 2.png".into() });
    assert_eq!(game.folder.bytes("art/b 2.png"), game.folder.bytes(B));
    assert_eq!(person.commands(FileCommand::Discard("art/b 2.png".into())), "art/b 2.png is in the bin.");
    assert_eq!((person.tabs(), game.folder.0.bin.borrow().len()), ("idle.ase [a.aseprite]".into(), 1));
    game.folder.put("main.rs", b"");
    assert_has(person.commands(FileCommand::Discard("main.rs".into())), "no sprite or picture");
}

#[test]
fn a_deleted_files_document_never_takes_in_the_next_file_at_its_path() {
    let game = game();
    let (_server, agent) = (game.server(), game.agent());
    let person = game.person();
    agent.draws_in(A, ".b");
    person.commands(FileCommand::Discard(A.into()));
    person.commands(FileCommand::Create { path: A.into(), size: [4, 1] });
    agent.draws_in(A, "...r");
    game.simulation.pass(100);
    let makers = person.workspace.look(|ui| {
        Vec::from_iter(ui.session.editor.history().changes().iter().map(|step| step.change.by.clone()))
    });
    assert_eq!((game.has(A), makers), ("...r".into(), vec!["Terminal".to_owned()]));
}

#[test]
fn export_on_every_save_adds_a_rule_and_keeps_the_comments() {
    let game = game().with_rules(SHEETS);
    game.folder.put("logo.gif", b"GIF89a, someone's");
    let _server = game.server();
    let person = game.person();
    let choices = ExportChoices { format: FileFormat::Gif, ..ExportChoices::default() };
    let export = person.opens(A).workspace.look(|ui| ui.export_for(&choices)).unwrap();
    for (to, cause) in [
        ("logo.gif", "another file is there"),
        ("a.png", "that extension holds"),
        ("../a.gif", "outside the root"),
    ] {
        assert_has(person.does(|workspace| workspace.export_on_save(&export, to.into())).told(), cause);
        assert_eq!(game.text("pixel-duet.toml"), SHEETS);
    }
    person.does(|workspace| workspace.export_on_save(&export, "web/a.gif".into())).person_clicks(1);
    let rule = "\n[[export]]\nfrom = \"art/a.aseprite\"\nto = \"web/a.gif\"\nformat = \"gif\"\nscale = 8\n";
    assert_eq!(game.text("pixel-duet.toml"), format!("{SHEETS}{rule}"));
    assert_eq!(decode(&game.folder.bytes("web/a.gif").unwrap()).bounds.width(), 32);
    assert!(game.has("web/a.gif").starts_with("rrrrrrrrkkkkkkkk."));
    let rules = person.workspace.read(WorkspaceState::export_rules);
    assert_eq!(rules, [("out/{name}.png".into(), false), ("web/a.gif".into(), true)]);
    person.commands(FileCommand::RemoveRule { from: A.into(), to: "web/a.gif".into() });
    assert_eq!(game.text("pixel-duet.toml"), SHEETS);
}

#[test]
fn broken_rules_show_until_they_are_mended_and_stop_no_save() {
    let game = game().with_rules("[[export]]\nfrom = art\n");
    let server = game.server();
    let person = game.person();
    person.opens(A).person_clicks(1);
    assert_has(person.folder().problems.join(" "), "pixel-duet.toml, line 2: ");
    game.folder.put("pixel-duet.toml", SHEETS.as_bytes());
    server.notices_disk();
    assert_eq!((person.folder().problems, game.has("out/a.png")), (vec![], "rk..".into()));
}

#[test]
fn the_pages_own_agent_works_in_files_without_moving_the_person() {
    let game = game();
    let alone = game.simulation.page(&game.simulation.device());
    assert_has(alone.is_refused("draw_pixel_art", drawing(A, ".b")), "no folder is open");
    let _server = game.server();
    let page = game.person();
    page.opens(A);
    assert_eq!(page.draws_in(B, ".r")["file"], B);
    assert_eq!(
        (game.has(B), page.tabs(), page.shows()),
        ("br..".into(), "[a.aseprite]".into(), "r...".into())
    );
    page.document(json!({"op": "new", "file": "art/c.aseprite", "size": [4, 1]}));
    assert_eq!(page.draws_in("art/*", "...b")["files"].as_array().unwrap().len(), 3);
    page.ok("edit", json!({"op": "undo", "file": "art/*"}));
    assert_eq!([game.has(A), game.has(B), game.has("art/c.aseprite")], ["r...", "br..", "...."]);
    assert_has(page.is_refused("view", json!({"file": B})), "not on screen");
    page.document(json!({"op": "open", "file": B}));
    assert_eq!(page.agent_draws("..b")["file"], B);
    assert_eq!((game.has(B), page.tabs()), ("brb.".into(), "a.aseprite [b.png]".into()));
}

#[test]
fn a_new_file_at_the_path_of_one_that_has_gone_opens_as_itself() {
    let game = game();
    let server = game.server();
    let person = game.person();
    person.opens(A);
    game.folder.remove(A);
    server.notices_disk();
    person.commands(FileCommand::Create { path: A.into(), size: [4, 1] });
    person.person_clicks(1);
    assert_eq!([game.has(A), person.tabs(), person.file_failure()], [".k..", "[a.aseprite]", ""]);
}
