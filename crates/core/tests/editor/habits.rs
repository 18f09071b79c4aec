//! Keys of one's own, taps with several fingers, and user text.

use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::edit::StructureEdit;
use pixel_duet_core::gesture::actions::{ACTIONS, Action};
use pixel_duet_core::gesture::{Contact, Keymap, PointerKind, Press};
use serde_json::json;
use std::collections::BTreeSet;

fn action(name: &str) -> &'static Action {
    ACTIONS.iter().find(|action| action.name == name).unwrap()
}

#[test]
fn no_two_commands_have_one_name() {
    let mut names = BTreeSet::new();
    assert_eq!(
        Vec::from_iter(ACTIONS.iter().map(|action| action.name).filter(|name| !names.insert(*name))),
        [""; 0]
    );
}

#[test]
fn a_key_that_is_given_to_a_command_is_taken_from_the_one_that_had_it() {
    let mut person = Person::sized(4, 4);
    let (chord, other) = person.ui.keymap.clash(action("Line"), "e").unwrap();
    assert_eq!((chord.as_str(), other.map(|other| other.name)), ("E", Some("Eraser")));
    person.ui.keymap.bind(action("Line"), &[chord]);
    assert_eq!(person.keys("e").ui.settings().tool.name, "Line");
    assert_eq!(person.choose("Pencil").keys("l").ui.settings().tool.name, "Pencil");
    assert_eq!(action("Eraser").status(&person.ui).key, "");
}

#[test]
fn a_file_of_keys_comes_back_as_people_save_it_or_says_what_is_wrong() {
    let mut keymap = Keymap::default();
    keymap.bind(action("Line"), &["E".into(), "Ctrl+Shift+L".into()]);
    let saved = keymap.to_json();
    for text in [saved.clone(), format!("\u{feff}{}\r\n", saved.replace('\n', "\r\n")), saved.to_lowercase()]
    {
        assert_eq!(Keymap::from_json(text.as_bytes()).unwrap(), keymap);
    }
    for (text, mention) in [
        ("[1]", "no file of keys"),
        (r#"{"Lasso of truth": ["T"]}"#, "no command"),
        (r#"{"Line": ["Enter"]}"#, "needed for drawing"),
        (r#"{"Line": ["Hyper+é"]}"#, "no key that"),
        (r#"{"Line": ["Q"], "Pencil": ["q"]}"#, "given to both"),
    ] {
        assert!(Keymap::from_json(text.as_bytes()).unwrap_err().message.contains(mention), "{text}");
    }
}

fn touch(person: &Person, device: PointerKind, id: i32, x: f64) -> Contact {
    Contact { id, device, ..person.contact([x + 0.5, 0.5]) }
}

fn tap(person: &mut Person, device: PointerKind, places: &[f64], milliseconds: u64) {
    let contacts = Vec::from_iter(places.iter().zip(1..).map(|(x, id)| touch(person, device, id, *x)));
    contacts.iter().for_each(|contact| person.ui.pointer_down(*contact, 0, Press::default()));
    person.ui.session.editor.now += milliseconds;
    contacts.iter().for_each(|contact| person.ui.pointer_up(contact.id, Some(contact.at), false));
}

#[test]
fn two_fingers_undo_and_three_redo_unless_they_linger() {
    let mut person = Person::showing("r...");
    for (places, milliseconds, wanted) in
        [(&[1.0, 3.0][..], 900, "r..."), (&[1.0, 3.0], 80, "...."), (&[1.0, 2.0, 3.0], 80, "r...")]
    {
        tap(&mut person, PointerKind::Touch, places, milliseconds);
        assert_eq!(person.grid(), wanted);
    }
}

#[test]
fn a_long_press_picks_a_colour_and_draws_nothing() {
    let mut person = Person::showing("r...");
    let finger = touch(&person, PointerKind::Touch, 1, 0.0);
    person.ui.pointer_down(finger, 0, Press::default());
    person.ui.press_long(1);
    person.ui.pointer_up(1, Some(finger.at), false);
    assert_eq!((person.grid().as_str(), person.ui.settings().primary), ("r...", color('r')));
}

#[test]
fn once_a_pen_is_in_use_a_finger_draws_nothing() {
    let mut person = Person::sized(4, 1);
    person.ui.adjust(|settings| settings.primary = color('k'));
    tap(&mut person, PointerKind::Pen, &[0.0], 50);
    tap(&mut person, PointerKind::Touch, &[1.0], 50);
    assert_eq!(person.grid(), "k...");
    tap(person.choose("Draw with a finger"), PointerKind::Touch, &[2.0], 50);
    assert_eq!(person.grid(), "k.k.");
}

#[test]
fn a_person_and_an_agent_read_and_edit_the_same_user_texts() {
    let mut person = Person::showing("r...");
    person.agent(|studio| {
        studio.arrange("set-layer", json!({"text": "of the layer"}));
        studio.arrange("set-cel", json!({"text": "of the cel"}));
        studio.arrange("tag", json!({"name": "hit", "frame": 1, "text": "of the tag"}));
        studio.arrange("slice", json!({"name": "box", "region": [0, 0, 1, 0], "text": "of the slice"}))
    });
    let owners = person.ui.text_owners();
    let texts = Vec::from_iter(owners.iter().map(|(_, owner)| owner.text(person.document()).unwrap()));
    assert_eq!(texts, ["of the layer", "of the cel", "of the tag", "of the slice"]);
    person.ui.arrange(StructureEdit::SetText(owners[2].1, "<b>damage 3</b>".into())).unwrap();
    assert!(person.agent(|studio| studio.arrange("info", json!({}))).to_string().contains("<b>damage 3</b>"));
}
