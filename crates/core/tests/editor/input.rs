//! Who has the input, and where keys, presses and the agent's calls go because of it.

use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::edit::{Arrangement, Dialog, Holder, Menu};
use pixel_duet_core::geometry::point;
use pixel_duet_core::gesture::actions::{ACTIONS, KeyUse};
use pixel_duet_core::gesture::{Device, Echoes, Focus, KeyPress, Press, Tool};
use serde_json::json;

const OF_THE_DOCUMENT: [Holder; 8] = [
    Holder::Field { of_document: true },
    Holder::Menu(Menu::More),
    Holder::Menu(Menu::Palette),
    Holder::Dialog(Dialog::Resize, 0),
    Holder::Dialog(Dialog::Import, 0),
    Holder::Dialog(Dialog::Export, 0),
    Holder::Dialog(Dialog::Tags, 0),
    Holder::Dialog(Dialog::Question, 0),
];

#[test]
fn no_key_or_press_reaches_the_canvas_past_a_field_a_menu_or_a_dialog() {
    for holder in OF_THE_DOCUMENT.into_iter().chain([Holder::Dialog(Dialog::Library, 0)]) {
        let mut person = Person::showing("k...");
        person.select([0, 0, 1, 0]).desk.hand_to(holder);
        for action in ACTIONS.iter().filter(|action| action.key_use != KeyUse::Anywhere) {
            for keys in action.keys {
                person.keys(keys);
            }
        }
        person.keys("ArrowRight Enter Enter").drag(&[[1, 0], [3, 0]]);
        let desk = &person.desk;
        assert_eq!(
            (desk.session.revision(), desk.holder(), desk.settings().tool.name),
            (1, holder, "Pencil")
        );
        assert!(desk.errands.is_empty(), "{holder:?}: {:?}", desk.errands);
    }
}

#[test]
fn the_agent_draws_on_but_takes_nothing_away_while_the_person_is_in_a_dialog_a_menu_or_a_field() {
    for holder in OF_THE_DOCUMENT {
        let mut studio = Studio::showing("k.");
        studio.arrange("add-frame", json!({}));
        studio.session.hand_to(holder);
        for (tool, input) in [
            (DOCUMENT, json!({"op": "new"})),
            (DOCUMENT, json!({"op": "remove-frame"})),
            (DOCUMENT, json!({"op": "resize", "region": [0, 0, 0, 0]})),
            (SELECTION, json!({"op": "set", "region": [0, 0, 0, 0]})),
        ] {
            studio.refuses(tool, input, "busy", "The person");
        }
        assert_eq!(studio.ops("px 1 0")["painted"], 1);
    }
    let mut studio = Studio::showing("k.");
    studio.session.hand_to(Holder::Dialog(Dialog::Help, 0));
    studio.arrange("new", json!({}));
}

#[test]
fn what_was_begun_in_one_document_cannot_act_on_the_next() {
    let mut person = Person::sized(8, 8);
    person.choose("Canvas size");
    let opening = person.desk.session.opening;
    person.desk.open(Studio::sized(8, 8).session.editor);
    assert_eq!(person.desk.holder(), Holder::Canvas);
    person.desk.perform_in(opening, |desk| desk.arrange(Arrangement::Resize([0, 0, 1, 1].into())));
    assert_eq!(person.document().bounds.width(), 8);
    assert!(person.told().contains("no longer open"));
}

#[test]
fn what_a_floating_selection_covers_is_safe_from_the_agent() {
    let mut person = Person::showing("r.k.");
    person.select([0, 0, 0, 0]).choose("Move").drag(&[[0, 0], [2, 0]]);
    assert_eq!((person.grid().as_str(), person.desk.holder()), ("..r.", Holder::Floating));
    person.agent(|studio| {
        studio.refuses(DOCUMENT, json!({"op": "new"}), "busy", "placing a selection");
        studio.refuses(SELECTION, json!({"op": "set", "region": [3, 0, 3, 0]}), "busy", "placing");
        studio.refuses(SELECTION, json!({"op": "dismiss"}), "busy", "placing");
    });
    person.drag(&[[2, 0], [3, 0]]);
    assert_eq!((person.grid().as_str(), person.desk.holder()), ("..kr", Holder::Canvas));
    person.agent(|studio| studio.select("dismiss", json!({})));
}

#[test]
fn the_second_click_of_a_double_click_counts_only_on_the_same_target() {
    let mut echoes = Echoes::default();
    let mut press = |target, x, time| echoes.press(target, Device::Mouse, [x, 0.0], time);
    assert!(!press("card", 0.0, 0.0));
    assert!(press("canvas", 1.0, 150.0));
    assert!(press("canvas", 1.0, 300.0), "a triple click");
    assert!(!press("canvas", 1.0, 900.0), "a click of its own");
    assert!(!press("canvas", 1.0, 1000.0), "a double click on one target");
    assert!(!press("button", 30.0, 1100.0), "a quick click elsewhere");
}

#[test]
fn a_held_key_saves_once_and_undoes_again_and_again() {
    let mut person = Person::sized(4, 1);
    person.drag(&[[0, 0]]).drag(&[[1, 0]]);
    for key in ["s", "z"] {
        for repeat in [false, true] {
            person.desk.key_down(
                KeyPress { key, command: true, repeat, ..KeyPress::default() },
                Focus::Page,
                0,
            );
        }
    }
    assert_eq!(
        (format!("{:?}", person.desk.errands).as_str(), person.grid().as_str()),
        ("[SaveFile]", "....")
    );
}

#[test]
fn keys_go_by_their_letter_on_latin_layouts_and_by_their_place_on_others() {
    let named = |key, code, command, alt| {
        let press = KeyPress { key, code, command, alt, ..KeyPress::default() };
        pixel_duet_core::gesture::actions::for_key(&press).map(|action| action.name)
    };
    assert_eq!(named("z", "KeyW", true, false), Some("Undo"));
    assert_eq!(named("я", "KeyZ", true, false), Some("Undo"));
    assert_eq!(named("у", "KeyE", false, false), Some("Eraser"));
    assert_eq!(named("]", "Digit9", true, true), Some("Larger brush"), "AltGr on Windows");
    assert_eq!(named("[", "Digit5", false, true), Some("Smaller brush"), "Option on a Mac");
    assert_eq!(named("e", "KeyE", false, true), None, "the browser's own menu");
}

#[test]
fn each_command_has_a_name_and_keys_of_its_own() {
    for (index, action) in ACTIONS.iter().enumerate() {
        for other in &ACTIONS[..index] {
            assert!(
                other.name != action.name && !other.keys.iter().any(|keys| action.keys.contains(keys)),
                "{}",
                action.name
            );
        }
    }
    assert!(Tool::all().all(|tool| ACTIONS.iter().any(|action| action.name == tool.name)));
}

#[test]
fn enter_never_paints_where_the_cursor_cannot_be_seen() {
    let mut person = Person::sized(256, 256);
    person.desk.cursor = Some(point(0, 0));
    person.desk.steer(|view| view.zoom_about(view.middle(), 32.0));
    person.keys("Enter");
    assert!(person.painted().is_empty());
    person.keys("ArrowRight Enter");
    let painted = person.painted().bounds().unwrap();
    assert_eq!((painted, person.desk.viewport.shows(painted)), ([129, 128, 129, 128].into(), true));

    person.keys(&["Shift+ArrowLeft"; 10].join(" ")).keys("Enter");
    assert!(person.desk.viewport.visible().contains(point(49, 128)), "the view goes along");
    assert!(person.painted().contains(point(49, 128)));
}

#[test]
fn a_selection_is_made_added_to_cut_into_and_moved_by_keys() {
    let mut person = Person::showing("rgbk....");
    person.desk.cursor = Some(point(0, 0));
    person.keys("M Enter↓ ArrowRight Enter↑");
    person.keys("ArrowRight Shift+Enter↓ ArrowRight Enter↑");
    person.keys("ArrowLeft Alt+Enter");
    person.keys("V ArrowRight ArrowRight ArrowRight ArrowRight");
    assert_eq!(person.grid(), "..b.rg.k");
}

#[test]
fn the_first_press_after_the_agent_shows_another_frame_only_brings_the_persons_back() {
    let mut person = Person::sized(2, 1);
    person.agent(|studio| studio.arrange("add-frame", json!({})));
    person.desk.lead_to(None, vec![person.document().frames[1].id]);
    assert_eq!(person.hold(Press::default(), &[[0, 0]]).release().grid(), "..");
    assert_eq!(person.drag(&[[0, 0]]).grid(), "k.");
}

#[test]
fn the_view_follows_the_agent_only_when_the_person_allows_it_and_is_idle() {
    let mut person = Person::sized(2, 1);
    assert!(person.desk.may_follow(10_000));
    assert!(!person.hold(Press::default(), &[[0, 0]]).desk.may_follow(10_000));
    person.desk.minding_view(10_000, |desk| desk.pointer_up(1, None, false));
    assert_eq!([11_000, 12_000].map(|now| person.desk.may_follow(now)), [false, true]);
    for (switch, reason) in [("Follow agent", "Follow off"), ("Pause agent", "paused")] {
        assert!(person.choose(switch).desk.reason_to_stay().unwrap().contains(reason));
        assert!(person.choose(switch).desk.may_follow(20_000));
    }
}
