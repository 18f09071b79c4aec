//! Variants, and the counts of a sprite's colours.

use crate::person::Person;
use crate::studio::*;
use serde_json::json;

fn slime() -> Studio {
    let mut studio = Studio::showing("kgg.");
    studio.arrange("variant", json!({"name": "red", "colors": ["#0f0", "#f00"]}));
    studio
}

#[test]
fn the_canvas_shows_a_variant_and_one_edit_reaches_it() {
    for mode in ["rgb", "indexed"] {
        let mut person = Person::at(slime());
        person.agent(|studio| studio.arrange("set-mode", json!({"mode": mode})));
        person.ui.variant = Some("red".into());
        person.ui.adjust(|settings| settings.primary = color('g'));
        person.drag(&[[3, 0]]);
        assert_eq!([person.shown(), person.grid()], ["krrr", "kggg"], "{mode}");
    }
}

#[test]
fn a_variant_that_is_removed_stops_showing_and_undo_brings_it_back() {
    let mut person = Person::at(slime());
    person.ui.variant = Some("red".into());
    person.agent(|studio| studio.arrange("variant", json!({"name": "red"})));
    person.ui.catch_up();
    assert_eq!((person.shown().as_str(), &person.ui.variant), ("kgg.", &None));
    person.agent(|studio| studio.edit("undo"));
    assert_eq!(person.document().variants["red"][&color('g')], color('r'));
}

#[test]
fn editing_a_swatch_of_an_indexed_sprite_leaves_its_variants_as_they_were() {
    let mut studio = slime();
    studio.arrange("set-mode", json!({"mode": "indexed"}));
    let colors = Vec::from_iter(
        studio.document().palette.iter().map(|old| if *old == color('g') { color('b') } else { *old }),
    );
    studio.arrange("set-palette", json!({"colors": colors}));
    let red = studio.document().in_variant(Some("red")).unwrap();
    assert_eq!([studio.grid(), Studio::of(red).grid()], ["kbb.", "krr."]);
}

#[test]
fn a_variant_that_cannot_be_is_refused() {
    let mut studio = slime();
    studio.refuses(
        DOCUMENT,
        json!({"op": "variant", "name": "x", "colors": ["#0f0"]}),
        "invalid_input",
        "pairs",
    );
    studio.refuses(DOCUMENT, json!({"op": "variant", "name": "blue"}), "not_found", "\"red\"");
    studio.refuses(EXPORT, json!({"variant": "blue"}), "not_found", "\"red\"");
}

#[test]
fn info_counts_the_colours_in_use() {
    let counts = slime().arrange("info", json!({"counts": true}))["colors"].clone();
    assert_eq!(counts, json!({"#00ff00": 2, "#000000": 1}));
}
