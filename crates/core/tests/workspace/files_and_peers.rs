//! An agent on a game's files, and the people who join it.

use crate::ports::Folder;
use crate::shells::{Shell, Simulation, call_of, row_of};
use futures::FutureExt;
use pixel_duet_core::format;
use pixel_duet_core::workspace::{ConnectionState, KeptFile, WorkspaceState};
use serde_json::{Value, json};

const HERO: &str = "art/hero.aseprite";

fn in_file(folder: &Folder, path: &str) -> String {
    row_of(&format::import(&folder.bytes(path).unwrap(), &Default::default(), &|_| ()).unwrap().document)
}

fn create(agent: &Shell, path: &str) {
    agent.document(json!({"op": "new", "path": path, "size": [4, 1]}));
}

fn invite(agent: &Shell, person: &Shell) {
    let link = agent.document(json!({"op": "link"}));
    person.does(|workspace| workspace.open_link(link["link"].as_str().unwrap()));
}

fn warnings(result: &Value) -> String {
    result["warnings"].to_string()
}

#[test]
fn an_agent_draws_in_a_file_a_peer_joins_the_disk_fills_up_and_nothing_is_lost() {
    let simulation = Simulation::new();
    let computer = simulation.device();
    let agent = simulation.program(&computer);
    create(&agent, HERO);
    assert_eq!(agent.agent_draws("r")["file"], HERO);
    assert_eq!(in_file(&computer.folder, HERO), "r...");

    let person = simulation.page(&simulation.device());
    invite(&agent, &person);
    person.person_clicks(1);
    assert_eq!([agent.shows(), in_file(&computer.folder, HERO)], ["rk..", "rk.."]);

    computer.folder.0.is_full.set(true);
    let result = agent.agent_draws("..b");
    assert!(warnings(&result).contains("the disk is full. The library has every step."), "{result}");
    assert_eq!(result["meanwhile"]["bounds"], json!([1, 0, 1, 0]));
    person.person_clicks(3);
    assert_eq!([person.shows(), in_file(&computer.folder, HERO)], ["rkbk", "rk.."]);
    let Some(KeptFile::Attended(file)) = person.workspace.read(WorkspaceState::kept_file) else {
        panic!("no file is shown")
    };
    assert!(file.failure.unwrap().contains("the disk is full"));

    computer.folder.0.is_full.set(false);
    simulation.pass(2000);
    assert_eq!(in_file(&computer.folder, HERO), "rkbk");
    assert_eq!(agent.close(), [""; 0]);
}

#[test]
fn a_person_goes_on_saving_into_a_file_that_the_agent_has_left() {
    let simulation = Simulation::new();
    let computer = simulation.device();
    let (agent, person) = (simulation.program(&computer), simulation.page(&simulation.device()));
    create(&agent, HERO);
    invite(&agent, &person);
    create(&agent, "tile.png");
    agent.agent_draws("b");
    person.person_clicks(2);
    assert_eq!([in_file(&computer.folder, HERO), in_file(&computer.folder, "tile.png")], ["..k.", "b..."]);
    agent.document(json!({"op": "open", "path": HERO}));
    assert_eq!(agent.shows(), "..k.");
}

#[test]
fn what_another_program_writes_arrives_as_a_step_for_the_agent_and_its_peer() {
    let simulation = Simulation::new();
    let computer = simulation.device();
    let (agent, person) = (simulation.program(&computer), simulation.page(&simulation.device()));
    create(&agent, HERO);
    agent.agent_draws("r");
    let checked_in = computer.folder.bytes(HERO).unwrap();
    agent.agent_draws("bb");
    invite(&agent, &person);
    computer.folder.put(HERO, &checked_in);
    simulation.pass(150);
    assert_eq!(agent.shows(), "r...");
    // A sync client leaves a change that is not its own to its maker for a while.
    simulation.pass(5000);
    assert_eq!(person.shows(), "r...");
    assert_eq!(agent.ok("read_canvas", json!({}))["meanwhile"]["by"], json!(["file"]));
    assert_eq!(computer.folder.bytes(HERO).unwrap(), checked_in);
}

#[test]
fn a_file_that_was_removed_stays_away_and_the_program_says_so_at_its_end() {
    let simulation = Simulation::new();
    let computer = simulation.device();
    let agent = simulation.program(&computer);
    create(&agent, HERO);
    computer.folder.remove(HERO);
    assert!(warnings(&agent.agent_draws("r")).contains("the file is gone"));
    create(&agent, "other.png");
    assert!(agent.close()[0].starts_with("Not saved to art/hero.aseprite"));
    assert_eq!(computer.folder.bytes(HERO), None);
}

#[test]
fn a_later_program_has_the_files_history() {
    let simulation = Simulation::new();
    let computer = simulation.device();
    let first = simulation.program(&computer);
    create(&first, HERO);
    first.agent_draws("r");
    first.agent_draws(".b");
    first.close();
    let second = simulation.program(&computer);
    second.document(json!({"op": "open", "path": HERO}));
    second.ok("edit", json!({"op": "undo"}));
    assert_eq!(in_file(&computer.folder, HERO), "r...");
}

#[test]
fn with_its_storage_full_an_agent_alone_may_leave_only_work_that_a_file_has() {
    let simulation = Simulation::new();
    let computer = simulation.device();
    let agent = simulation.program(&computer);
    create(&agent, HERO);
    computer.storage.disk.borrow_mut().is_full = true;
    assert!(warnings(&agent.agent_draws("r")).contains("Not in the library"));
    assert_eq!(in_file(&computer.folder, HERO), "r...");
    agent.new_document("No file").agent_draws("b");
    assert_eq!(agent.call("document", json!({"op": "new", "name": "Next"}))["error"]["code"], "busy");
    assert!(agent.close()[0].starts_with("The latest steps of No file are lost."));
}

#[test]
fn a_wait_holds_no_call_up_and_ends_with_a_peers_stroke_or_its_time() {
    let simulation = Simulation::new();
    let (agent, person) = (simulation.program(&simulation.device()), simulation.page(&simulation.device()));
    create(&agent, HERO);
    invite(&agent, &person);
    let wait =
        || simulation.begin(agent.workspace.call(call_of("document", json!({"op": "wait", "seconds": 3}))));
    let mut waiting = wait();
    agent.agent_draws("r");
    assert!((&mut waiting).now_or_never().is_none());
    person.person_clicks(1);
    assert_eq!(waiting.now_or_never().unwrap().result["meanwhile"]["bounds"], json!([1, 0, 1, 0]));
    let waiting = wait();
    simulation.settle();
    simulation.pass(3000);
    assert_eq!(waiting.now_or_never().unwrap().result["timedOut"], true);
}

#[test]
fn an_agent_opens_a_persons_link_obeys_their_pause_and_keeps_its_copy_when_they_stop_sharing() {
    let simulation = Simulation::new();
    let (agent, person) = (simulation.program(&simulation.device()), simulation.page(&simulation.device()));
    person.new_document("Art").person_clicks(0).does(|workspace| workspace.make_links());
    assert_eq!(person.workspace.read(|state| state.connection().clone()), ConnectionState::Connected);
    let link = person.workspace.read(|state| state.sharing().link.unwrap());
    let link = pixel_duet_core::sharing::RoomKeys::of(link)
        .link_for(pixel_duet_core::replica::LinkRole::Editor)
        .unwrap();
    agent.document(json!({"op": "open", "link": format!("http://site/{}", pixel_duet_core::sharing::Invitation::Document(link).fragment())}));
    agent.agent_draws(".r");
    assert_eq!(person.shows(), "kr..");
    assert_eq!(
        person.workspace.read(|state| state.members().into_values().next().unwrap().identity.name),
        "Terminal agent"
    );
    person.does(|workspace| {
        workspace.update_ui(|ui| ui.session.paused = true);
        workspace.send(pixel_duet_core::workspace::Event::Painted);
    });
    assert_eq!(agent.call("draw_pixel_art", json!({"ops": "px 3 0"}))["error"]["code"], "locked");
    person.does(|workspace| workspace.stop_sharing());
    agent.agent_draws("..b");
    assert_eq!([person.shows(), agent.shows()], ["kr..", "krb."]);
}
