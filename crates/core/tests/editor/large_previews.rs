//! What the canvas shows while a large cel is transformed, or gets a gradient or an effect.

use crate::person::Person;
use pixel_duet_core::color::{Color, Tone};
use pixel_duet_core::edit::{Dialog, ImageEffect};
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::gesture::{EffectSettings, Press, Scene};
use serde_json::json;

const RED: Color = Color::rgb(0xff0000);

fn red_square(side: i32) -> Person {
    let mut person = Person::sized(side, side);
    person.agent(|studio| {
        studio.ok("draw_pixel_art", json!({"ops": format!("c #f00;rect 0 0 {0} {0} f", side - 1)}))
    });
    person
}

/// The scene once it has caught up, and how many frames that took.
fn settled(person: &mut Person) -> (Scene, usize) {
    let mut shown = (person.ui.scene(), 1);
    while person.ui.is_scene_behind() {
        shown = (person.ui.scene(), shown.1 + 1);
    }
    shown
}

fn finish(person: &mut Person) -> Scene {
    while person.ui.progress().is_some() {
        person.ui.go_on();
    }
    person.ui.scene()
}

#[test]
fn a_large_gradient_is_drafted_over_several_frames_and_ends_as_its_step() {
    let mut person = red_square(1500);
    person.ui.adjust(|settings| settings.secondary = Color::rgb(0x0000ff));
    let before = person.ui.scene();
    person.keys("Shift+G").hold(Press::default(), &[[10, 10], [700, 700]]);
    assert!(person.ui.scene() == before && person.ui.is_scene_behind());
    person.ui.pointer_move(person.contact([1400.5, 900.5]), false);
    let (draft, frames) = settled(&mut person);
    assert!(frames > 2 && draft != before);
    assert!(finish(person.release()) == draft);
}

#[test]
fn an_effects_preview_ends_with_the_latest_setting() {
    let mut person = red_square(1500);
    let turned = |person: &Person, hue| EffectSettings {
        tone: Tone { hue, ..Tone::default() },
        ..person.ui.tuning(ImageEffect::Tone)
    };
    person.ui.open_dialog(Dialog::Effect(ImageEffect::Tone));
    for hue in [40, 120] {
        person.ui.preview_effect(ImageEffect::Tone, turned(&person, hue), false);
        person.ui.scene();
    }
    let (preview, frames) = settled(&mut person);
    person.ui.hand_back();
    person.ui.apply_effect(ImageEffect::Tone, turned(&person, 120)).unwrap();
    assert!(frames > 1 && person.ui.scene() == preview);
}

#[test]
fn large_art_is_turned_by_the_screen_between_the_layers_around_it() {
    for (blend, placed) in [("normal", 2), ("multiply", 0)] {
        let mut person = red_square(400);
        person.agent(|studio| {
            studio.ok("document", json!({"op": "add-layer", "name": "Top", "blend": blend}));
            studio.ok("draw_pixel_art", json!({"layer": "Top", "ops": "c #00f;rect 10 10 19 19 f"}));
        });
        let bottom = person.document().layers[0].id;
        person.ui.go_to(None, Some(bottom)).unwrap();
        person.keys("Shift+T").hold(Press::default(), &[[480, 200], [400, 400]]);
        let scene = person.ui.scene();
        assert_eq!(scene.placed.len(), placed, "{blend}");
        assert_eq!(scene.tile(point(3, 3)).is_some(), placed == 0);
        if let [art, above] = &scene.placed[..] {
            assert_eq!((art.placement.angle, art.picture.pixel(point(0, 0))), (45.0, RED));
            assert_eq!((above.painted, above.placement.angle), (Rect::from([10, 10, 19, 19]), 0.0));
        }
        let scene = finish(person.release());
        assert!(scene.placed.is_empty() && scene.tile(point(3, 3)).unwrap().pixels()[0] == RED);
    }
}
