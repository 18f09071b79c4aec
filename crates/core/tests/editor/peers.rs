//! Other people at the editor UI, and notes.

use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::document::Note;
use pixel_duet_core::document::exchange::Export;
use pixel_duet_core::edit::Dialog;
use pixel_duet_core::edit::change::{ChangeId, TAB_BITS};
use pixel_duet_core::format::{export, import};
use pixel_duet_core::geometry::point;
use pixel_duet_core::gesture::{Identity, Presence, Press};
use pixel_duet_core::sharing::presence;
use serde_json::json;

const CLIENT_ID: u64 = 5 << TAB_BITS;

/// As it arrives from another device.
fn presence_of(person: &mut Person) -> Presence {
    person.ui.scene();
    let sent =
        Presence { client_id: CLIENT_ID, ..person.ui.presence(Identity { name: "Ada".into(), color: 1 }) };
    presence::decode(&presence::encode(&sent)).unwrap()
}

fn on_screen(person: &mut Person) -> usize {
    person
        .ui
        .scene()
        .tile(point(0, 0))
        .map_or(0, |tile| tile.pixels().iter().filter(|color| !color.is_empty()).count())
}

#[test]
fn a_stroke_in_progress_shows_until_its_change_arrives_and_a_cancelled_one_goes() {
    let (mut ada, mut person) = (Person::sized(8, 8), Person::sized(8, 8));
    for is_cancelled in [true, false] {
        ada.hold(Press::default(), &[[0, 0], [4, 0]]);
        person.ui.hear(1, true, presence_of(&mut ada), 0);
        assert_eq!((on_screen(&mut person), person.painted().count()), (5, 0));
        if is_cancelled { ada.keys("Escape") } else { &mut ada }.release();
        person.ui.hear(1, true, presence_of(&mut ada), 0);
        assert_eq!(on_screen(&mut person), if is_cancelled { 0 } else { 5 });
    }
    // Both are alone and number their changes alike, so this stands for Ada's.
    assert_eq!(person.drag(&[[7, 7]]).ui.session.editor.latest(), ChangeId(0, 1));
    assert_eq!(on_screen(&mut person), 1);
}

#[test]
fn a_stroke_in_progress_shows_while_the_screen_turns_large_art() {
    let (mut ada, mut person) = (Person::sized(400, 400), Person::sized(400, 400));
    person.agent(|agent| agent.ops("c #f00;rect 0 0 399 399 f"));
    ada.hold(Press::default(), &[[0, 0], [4, 0]]);
    person.ui.hear(1, true, presence_of(&mut ada), 0);
    person.keys("Shift+T").hold(Press::default(), &[[480, 200], [400, 400]]);
    assert_eq!((person.ui.scene().placed.len(), on_screen(&mut person)), (1, 5));
}

#[test]
fn an_editors_pause_stops_the_agent_here_until_they_leave_and_a_viewers_does_not() {
    let (mut ada, mut person) = (Person::sized(8, 8), Person::sized(8, 8));
    ada.ui.session.paused = true;
    person.ui.hear(1, false, presence_of(&mut ada), 0);
    person.agent(|agent| agent.ops("c #f00;px 0 0"));
    person.ui.hear(1, true, presence_of(&mut ada), 0);
    person.ui.hear(2, false, Presence { has_paused: false, ..presence_of(&mut ada) }, 0);
    person
        .agent(|agent| agent.refuses("draw_pixel_art", json!({"ops": "c #f00;px 1 0"}), "locked", "\"Ada\""));
    person.ui.change_peers(|peers| peers.forget_silent(200_000));
    person.agent(|agent| agent.ops("c #f00;px 1 0"));
}

#[test]
fn following_ends_when_the_person_moves() {
    let (mut ada, mut person) = (Person::sized(64, 64), Person::sized(64, 64));
    let looking = |ada: &mut Person, view: [i32; 4]| Presence { view: view.into(), ..presence_of(ada) };
    person.ui.hear(1, true, looking(&mut ada, [0, 0, 7, 7]), 0);
    person.ui.minding_view(0, |ui| ui.follow_peer(CLIENT_ID));
    person.ui.hear(1, true, looking(&mut ada, [40, 40, 47, 47]), 0);
    assert_eq!(person.ui.viewport.centre, [44.0, 44.0]);
    person.ui.minding_view(0, |ui| ui.zoom_step(false));
    let view = person.ui.viewport;
    person.ui.hear(1, true, looking(&mut ada, [0, 0, 7, 7]), 0);
    assert_eq!((person.ui.viewport, person.ui.peers().followed), (view, None));
}

#[test]
fn mangled_presence_is_dropped_or_shown_and_never_panics() {
    let (mut ada, mut person) = (Person::sized(8, 8), Person::sized(8, 8));
    ada.select([1, 1, 5, 5]).choose("Pencil").hold(Press::default(), &[[1, 1], [4, 3]]);
    let (bytes, mut shown) = (presence::encode(&presence_of(&mut ada)), 0);
    for (index, value) in
        (0..bytes.len()).flat_map(|index| [0, 1, 0x7f, 0x80, 0xff].map(|value| (index, value)))
    {
        for repeats in [1, 4] {
            let mangled = [&bytes[..index], &vec![value; repeats], &bytes[index + 1..]].concat();
            if let Some(presence) = presence::decode(&mangled) {
                let client_id = presence.client_id;
                person.ui.hear(1, true, presence, 0);
                person.ui.follow_peer(client_id);
                shown += usize::from(on_screen(&mut person) > 0);
            }
        }
    }
    assert!(shown > 50);
}

#[test]
fn a_viewer_and_their_agent_change_nothing() {
    let mut person = Person::sized(8, 8);
    person.ui.session.read_only = Some("Make a copy.");
    assert!(
        person.drag(&[[1, 1]]).told().contains("Make a copy")
            && person.choose("Add layer").told().contains("Make a copy")
    );
    person.agent(|agent| agent.refuses("document", json!({"op": "add-frame"}), "locked", "Make a copy"));
    person.agent(|agent| agent.ok("read_canvas", json!({})));
    assert_eq!(person.ui.session.revision(), 0);
}

#[test]
fn a_note_reaches_the_agent_once_and_the_agent_finishes_it() {
    let mut person = Person::sized(8, 8);
    person.agent(|agent| agent.arrange("add-frame", json!({})));
    person.choose("Note").drag(&[[1, 1], [20, 2]]).ui.catch_up();
    assert_eq!(person.ui.input_owner().dialog(), Some(Dialog::Note));
    person.ui.pin_note(" make this hat red ").unwrap();
    person.ui.hand_back();
    person.agent(|agent| {
        let (told, id) = (agent.arrange("info", json!({})), agent.document().notes[0].number());
        let note = json!({"id": id, "text": "make this hat red", "region": [1, 1, 7, 2], "frame": 1});
        assert_eq!((&told["meanwhile"]["notes"], &told["openNotes"]), (&json!([note]), &json!(1)));
        let own = agent.arrange("note", json!({"text": "Which red?", "region": [0, 0, 0, 0], "frame": 2}));
        assert!(own["meanwhile"].is_null());
        agent.arrange("note", json!({"id": id, "done": true}));
        let notes = &agent.arrange("notes", json!({}))["notes"];
        assert_eq!(
            (&notes[0]["id"], &notes[0]["by"], &notes[1]),
            (&own["id"], &json!("The agent"), &with(note, json!({"done": true})))
        );
        agent.arrange("remove-frame", json!({"frame": 2}));
        assert_eq!(agent.document().notes.len(), 1);
        agent.edit("undo");
        assert_eq!(agent.document().notes.len(), 2);
    });
}

#[test]
fn notes_have_limits_and_all_fit_in_a_saved_file() {
    let mut studio = Studio::sized(8, 8);
    let note = |text: String| json!({"op": "note", "text": text, "region": [-16384, -16384, 1, 1]});
    studio.refuses("document", note(" ".into()), "invalid_input", "blank");
    studio.refuses("document", note("a\nb".into()), "invalid_input", "one line");
    studio.refuses("document", note("a".repeat(201)), "limit_exceeded", "200");
    studio.refuses("document", json!({"op": "note", "id": 1, "done": true}), "not_found", "no note 1");
    studio.session.editor.signature = "🎨".repeat(40);
    let ids = Vec::from_iter((0..50).map(|_| studio.ok("document", note("🎨".repeat(200)))["id"].clone()));
    studio.refuses("document", note("more".into()), "limit_exceeded", "50");
    let facts = |notes: &[Note]| {
        Vec::from_iter(notes.iter().map(|note| (note.text.clone(), note.region, note.by.clone())))
    };
    let file = export(studio.document(), &Export::whole(studio.document()), false, &|_| ()).unwrap();
    let reopened = import(&file.bytes, &Default::default(), &|_| ()).unwrap().document;
    assert_eq!(facts(&reopened.notes), facts(&studio.document().notes));
    studio.arrange("note", json!({"id": ids[7], "done": true}));
    studio.ok("document", note("more".into()));
}
