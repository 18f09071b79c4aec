//! Who has the input, and where keys, presses and the agent's calls go because of it.

use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::edit::{Dialog, InputOwner, Menu, StructureEdit};
use pixel_duet_core::geometry::point;
use pixel_duet_core::gesture::actions::{ACTIONS, KeyUse};
use pixel_duet_core::gesture::{DoublePressFilter, Focus, KeyPress, PointerKind, Press, Tool};
use serde_json::json;

const OF_THE_DOCUMENT: [InputOwner; 8] = [
    InputOwner::Field { of_document: true },
    InputOwner::Menu(Menu::More),
    InputOwner::Menu(Menu::Palette),
    InputOwner::Dialog(Dialog::Resize, 0),
    InputOwner::Dialog(Dialog::Import, 0),
    InputOwner::Dialog(Dialog::Export, 0),
    InputOwner::Dialog(Dialog::Tags, 0),
    InputOwner::Dialog(Dialog::Question, 0),
];

#[test]
fn no_key_or_press_reaches_the_canvas_past_a_field_a_menu_or_a_dialog() {
    for input_owner in OF_THE_DOCUMENT.into_iter().chain([InputOwner::Dialog(Dialog::Library, 0)]) {
        let mut person = Person::showing("k...");
        person.select([0, 0, 1, 0]).ui.hand_to(input_owner);
        for action in ACTIONS.iter().filter(|action| action.key_use != KeyUse::Anywhere) {
            for keys in action.keys {
                person.keys(keys);
            }
        }
        person.keys("ArrowRight Enter Enter").drag(&[[1, 0], [3, 0]]);
        let ui = &person.ui;
        assert_eq!(
            (ui.session.revision(), ui.input_owner(), ui.settings().tool.name),
            (1, input_owner, "Pencil")
        );
        assert!(ui.ui_requests.is_empty(), "{input_owner:?}: {:?}", ui.ui_requests);
    }
}

#[test]
fn the_agent_draws_on_but_takes_nothing_away_while_the_person_is_in_a_dialog_a_menu_or_a_field() {
    for input_owner in OF_THE_DOCUMENT {
        let mut studio = Studio::showing("k.");
        studio.arrange("add-frame", json!({}));
        studio.session.hand_to(input_owner);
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
    studio.session.hand_to(InputOwner::Dialog(Dialog::Help, 0));
    studio.arrange("new", json!({}));
}

#[test]
fn what_was_begun_in_one_document_cannot_act_on_the_next() {
    let mut person = Person::sized(8, 8);
    person.choose("Canvas size");
    let epoch = person.ui.session.epoch;
    person.opens(Studio::sized(8, 8).session.editor);
    assert_eq!(person.ui.input_owner(), InputOwner::Canvas);
    person.ui.perform_in(epoch, |ui| ui.arrange(StructureEdit::Resize([0, 0, 1, 1].into())));
    assert_eq!(person.document().bounds.width(), 8);
    assert!(person.told().contains("no longer open"));
}

#[test]
fn what_a_floating_selection_covers_is_safe_from_the_agent() {
    let mut person = Person::showing("r.k.");
    person.select([0, 0, 0, 0]).choose("Move").drag(&[[0, 0], [2, 0]]);
    assert_eq!((person.grid().as_str(), person.ui.input_owner()), ("..r.", InputOwner::Floating));
    person.agent(|studio| {
        studio.refuses(DOCUMENT, json!({"op": "new"}), "busy", "placing a selection");
        studio.refuses(SELECTION, json!({"op": "set", "region": [3, 0, 3, 0]}), "busy", "placing");
        studio.refuses(SELECTION, json!({"op": "dismiss"}), "busy", "placing");
    });
    person.drag(&[[2, 0], [3, 0]]);
    assert_eq!((person.grid().as_str(), person.ui.input_owner()), ("..kr", InputOwner::Canvas));
    person.agent(|studio| studio.select("dismiss", json!({})));
}

#[test]
fn the_second_click_of_a_double_click_counts_only_on_the_same_target() {
    let mut echoes = DoublePressFilter::default();
    let mut press = |target, x, time| echoes.press(target, PointerKind::Mouse, [x, 0.0], time);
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
            person.ui.key_down(
                KeyPress { key, command: true, repeat, ..KeyPress::default() },
                Focus::Page,
                0,
            );
        }
    }
    assert_eq!(
        (format!("{:?}", person.ui.ui_requests).as_str(), person.grid().as_str()),
        ("[SaveFile]", "....")
    );
}

#[test]
fn keys_go_by_their_letter_on_latin_layouts_and_by_their_place_on_others() {
    let named = |key, code, command, alt| {
        let press = KeyPress { key, code, command, alt, ..KeyPress::default() };
        pixel_duet_core::gesture::Keymap::default().action_for(&press).map(|action| action.name)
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
    person.ui.cursor = Some(point(0, 0));
    person.ui.steer(|view| view.zoom_about(view.middle(), 32.0));
    person.keys("Enter");
    assert!(person.painted().is_empty());
    person.keys("ArrowRight Enter");
    let painted = person.painted().bounds().unwrap();
    assert_eq!((painted, person.ui.viewport.shows(painted)), ([129, 128, 129, 128].into(), true));

    person.keys(&["Shift+ArrowLeft"; 10].join(" ")).keys("Enter");
    assert!(person.ui.viewport.visible().contains(point(49, 128)), "the view goes along");
    assert!(person.painted().contains(point(49, 128)));
}

#[test]
fn a_selection_is_made_added_to_cut_into_and_moved_by_keys() {
    let mut person = Person::showing("rgbk....");
    person.ui.cursor = Some(point(0, 0));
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
    person.ui.lead_to(None, vec![person.document().frames[1].id]);
    assert_eq!(person.hold(Press::default(), &[[0, 0]]).release().grid(), "..");
    assert_eq!(person.drag(&[[0, 0]]).grid(), "k.");
}

#[test]
fn the_view_follows_the_agent_only_when_the_person_allows_it_and_is_idle() {
    let mut person = Person::sized(2, 1);
    assert!(person.ui.may_follow(10_000));
    assert!(!person.hold(Press::default(), &[[0, 0]]).ui.may_follow(10_000));
    person.ui.minding_view(10_000, |ui| ui.pointer_up(1, None, false));
    assert_eq!([11_000, 12_000].map(|now| person.ui.may_follow(now)), [false, true]);
    for (switch, reason) in [("Follow agent", "Follow off"), ("Pause agent", "paused")] {
        assert!(person.choose(switch).ui.reason_to_stay().unwrap().contains(reason));
        assert!(person.choose(switch).ui.may_follow(20_000));
    }
}
