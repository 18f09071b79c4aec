//! What the person's tools and commands make, and what they are told when that is nothing.

use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::edit::{Dialog, LayerSettings, StructureEdit};
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::gesture::{InkKind, Press};
use serde_json::json;

fn set_layer(person: &mut Person, settings: LayerSettings) {
    person.ui.arrange(StructureEdit::SetLayer(person.ui.session.place.layer, settings)).unwrap();
}

#[test]
fn a_box_across_both_seams_fills_and_moves_whole() {
    let mut person = Person::sized(16, 16);
    person.choose("Tiled mode").choose("Rectangle").drag(&[[12, 12], [19, 19]]);
    assert_eq!(person.painted().points().count(), 28);
    person.choose("Fill").drag(&[[14, 14]]);
    assert_eq!(person.painted().points().count(), 64);
    person.choose("Move").drag(&[[14, 14], [22, 22]]);
    assert_eq!(person.painted(), Rect::from([4, 4, 11, 11]).into());
    assert!(person.ui.viewport.shows([-8, -8, 23, 23].into()), "the seams are in sight");
}

#[test]
fn the_persons_rotate_turns_about_the_centre_and_four_turns_come_home() {
    let mut person = Person::sized(32, 32);
    person.choose("Rectangle").drag(&[[4, 20], [27, 27]]);
    let original = person.painted();
    person.keys("Shift+R");
    assert_eq!(person.painted().bounds(), Some([12, 8, 19, 31].into()));
    assert_eq!(person.keys("Shift+R Shift+R Shift+R").painted(), original);

    let mut person = Person::showing("..... ..... rgb.. ..... .....");
    assert_eq!(person.keys("Shift+R").grid(), "..... .r... .g... .b... .....");
}

#[test]
fn a_shift_click_goes_on_from_the_last_stroke_that_stands() {
    let mut person = Person::sized(4, 4);
    let shift = Press { shift: true, ..Press::default() };
    person.drag(&[[0, 0]]).hold(shift, &[[3, 0]]).release().keys("Ctrl+Z");
    assert_eq!(person.hold(shift, &[[0, 3]]).release().grid(), "k... k... k... k...");
}

#[test]
fn every_ink_of_every_painting_tool_is_symmetric_in_a_mirror() {
    for ink in [InkKind::Solid, InkKind::Dither, InkKind::Random] {
        for tool in ["Pencil", "Line", "Rectangle", "Ellipse", "Fill"] {
            let mut person = Person::sized(8, 6);
            person.ui.adjust(|settings| (settings.ink, settings.brush.size) = (ink, 2));
            person
                .choose("Mirror left-right")
                .choose("Mirror top-bottom")
                .choose(tool)
                .drag(&[[1, 0], [5, 3]]);
            let cel = person.document().cel(person.ui.session.place);
            assert!(!person.painted().is_empty());
            for at in person.painted().points() {
                let copies = [point(7 - at.x, at.y), point(at.x, 5 - at.y)].map(|copy| cel.pixel(copy));
                assert_eq!(copies, [cel.pixel(at); 2], "{tool} with {ink:?}");
            }
        }
    }
}

#[test]
fn a_stroke_that_can_write_nothing_says_why() {
    type Setup = fn(&mut Person);
    let cases: [(Setup, [i32; 2], &str); 6] = [
        (|_| {}, [-2, 0], "outside the canvas"),
        (
            |person| person.ui.session.select(&Rect::from([0, 0, 0, 0]).into()),
            [2, 0],
            "outside the selection",
        ),
        (|person| person.ui.adjust(|settings| settings.ink = InkKind::AlphaLock), [2, 0], "Alpha lock"),
        (|person| person.ui.adjust(|settings| settings.primary = Color::EMPTY), [2, 0], "transparent"),
        (
            |person| set_layer(person, LayerSettings { opacity: Some(0), ..LayerSettings::default() }),
            [2, 0],
            "no opacity",
        ),
        (|_| {}, [0, 0], ""),
    ];
    for (setup, at, cause) in cases {
        for tool in ["Pencil", "Line", "Rectangle", "Ellipse", "Fill"] {
            let mut person = Person::showing("k...");
            setup(&mut person);
            let told = person.choose(tool).drag(&[at]).told();
            assert!(
                told.contains(cause) && told.is_empty() == cause.is_empty(),
                "{tool}: {told:?} for {cause:?}"
            );
        }
    }
}

#[test]
fn undo_names_a_step_that_is_out_of_sight() {
    let mut person = Person::sized(2, 1);
    assert_eq!(person.drag(&[[0, 0]]).keys("Ctrl+Z").told(), "");
    person.choose("Add frame").drag(&[[0, 0]]).keys(", Ctrl+Z");
    assert!(person.told().contains("Undid your pencil stroke"));
}

#[test]
fn locked_art_goes_with_its_frame_or_the_canvas_only_when_the_person_agrees() {
    for command in ["Delete frame", "Crop to selection"] {
        let mut person = Person::showing("k.r");
        person.agent(|studio| studio.arrange("add-frame", json!({})));
        set_layer(&mut person, LayerSettings { locked: Some(true), ..LayerSettings::default() });
        person.select([0, 0, 1, 0]).choose(command);
        assert_eq!(
            (person.grid().as_str(), person.ui.input_owner().dialog()),
            ("k.r", Some(Dialog::Question))
        );
        person.ui.hand_back();
        person.ui.consent();
        assert_eq!(person.grid(), "k.r", "a question that was turned down is gone");
        person.choose(command).ui.consent();
        assert_eq!((person.grid().contains('r'), person.ui.input_owner().dialog()), (false, None));
        assert_eq!(person.keys("Ctrl+Z").agent(|studio| studio.frames(0))[0], "k.r");
    }
}

#[test]
fn a_merge_that_would_change_the_picture_asks_the_person_and_warns_the_agent() {
    let layered = |middle: &str| {
        let mut studio = Studio::sized(2, 1);
        studio.ops("c #f80;px 0 0 1 0");
        studio.arrange("add-layer", json!({"name": "Middle"}));
        studio.draw(json!({"ops": middle, "layer": "Middle"}));
        studio.arrange("add-layer", json!({"name": "Shade", "blend": "multiply"}));
        studio.draw(json!({"ops": "c #888;px 0 0 1 0", "layer": "Shade"}));
        studio.session.place.layer = studio.document().layers[2].id;
        studio
    };
    for (middle, changes) in [("c #fff;px 0 0", true), ("c #fff;px 0 0 1 0", false)] {
        let mut person = Person::at(layered(middle));
        assert_eq!(person.choose("Merge down").told().contains("change the picture"), changes);
        assert_eq!(person.document().layers.len(), if changes { 3 } else { 2 });
        let result = layered(middle).arrange("merge-layer", json!({}));
        assert_eq!(result["warnings"].to_string().contains("picture has changed"), changes);
    }
}

#[test]
fn onion_skin_shows_over_an_opaque_background_and_under_the_art() {
    let mut studio = Studio::sized(3, 1);
    studio.ops("c #fff;rect 0 0 2 0 f");
    studio.arrange("add-frame", json!({"copy": true}));
    studio.arrange("add-layer", json!({"name": "Art"}));
    studio.draw(json!({"rows": ["k.."], "layer": "Art", "frame": 1}));
    studio.draw(json!({"rows": ["kk."], "layer": "Art", "frame": 2}));
    let mut person = Person::at(studio);
    let tile = person.choose("Onion skin").ui.scene().tile(point(0, 0)).unwrap();
    let [own, onion_frame, background] = [0, 1, 2].map(|x| tile.pixels()[x]);
    assert_eq!((own, background), (Color::BLACK, Color::rgb(0xffffff)));
    assert!(onion_frame != own && onion_frame != background);
}

#[test]
fn the_view_is_fitted_again_when_the_stage_or_the_canvas_changes_size() {
    let mut person = Person::sized(32, 32);
    let is_fitted =
        |person: &Person| person.ui.viewport == person.ui.viewport.fitted(person.document().bounds);
    person.ui.resize_view([844.0, 250.0], 1.0, [0.0; 2]);
    assert!(is_fitted(&person));
    person.ui.arrange(StructureEdit::Resize([0, 0, 99, 99].into())).unwrap();
    assert!(is_fitted(&person));
    person.keys("= = =").ui.resize_view([390.0, 600.0], 1.0, [0.0; 2]);
    assert!(!is_fitted(&person), "a view that the person chose stays");
}
