//! The person's inks, brushes, shapes of several presses, effects and selections.

use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::color::{Color, Tone};
use pixel_duet_core::edit::{Dialog, ImageEffect, InputOwner};
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::gesture::actions::{ACTIONS, search};
use pixel_duet_core::gesture::{Contact, EffectScope, EffectSettings, GradientArea, PointerKind, Press};
use pixel_duet_core::raster::Font;
use serde_json::json;

fn with_ramp(picture: &str) -> Person {
    let mut person = Person::showing(picture);
    person.agent(|studio| studio.arrange("set-palette", json!({"colors": ["#000", "#f00", "#0f0", "#00f"]})));
    person.ui.choose_swatch(0);
    person.ui.ramp_to(2);
    person
}

#[test]
fn a_shading_stroke_steps_each_pixel_once_however_often_it_passes() {
    let mut person = with_ramp("krgb.");
    person.choose("Shading ink").hold(Press::default(), &[[0, 0], [4, 0]]).shown();
    person.ui.pointer_move(person.contact([0.5, 0.5]), false);
    assert_eq!((person.shown(), person.release().grid()), ("rggb.".into(), "rggb.".into()));
    assert_eq!(person.keys("Shift+X").drag(&[[0, 0], [1, 0]]).grid(), "krgb.");
    assert!(person.drag(&[[3, 0]]).told().contains("ramp"));
    assert!(person.choose("Clear the ramp").drag(&[[0, 0]]).told().contains("needs a ramp"));
}

#[test]
fn a_ramp_is_picked_in_any_order_and_works_on_indexed_art() {
    let mut person = with_ramp("kb");
    person.choose("Indexed colour").choose("Clear the ramp").choose("Choose a ramp");
    for index in [4, 3, 1, 3, 2] {
        person.ui.choose_swatch(index);
    }
    assert_eq!(person.choose("Shading ink").choose("Rectangle").drag(&[[0, 0], [1, 0]]).grid(), "rk");
    assert!(person.document().cel(person.ui.session.place).pixel(point(0, 0)).as_entry() == Some(2));
}

#[test]
fn a_gradient_covers_an_area_the_art_or_a_selection() {
    assert_eq!(with_ramp("...b.").keys("Shift+G").drag(&[[0, 0], [2, 0]]).grid(), "krgb.");
    assert_eq!(
        with_ramp("...b.").select([1, 0, 3, 0]).keys("Shift+G").drag(&[[0, 0], [2, 0]]).grid(),
        ".rgg."
    );
    let mut person = with_ramp("bb.bb");
    person.ui.adjust(|settings| (settings.spread, settings.radial) = (GradientArea::Art, true));
    assert_eq!(person.keys("Shift+G").drag(&[[2, 0], [4, 0]]).grid(), "gr.rg");
    assert!(person.drag(&[[1, 0]]).told().contains("Drag"));
}

#[test]
fn a_gradient_to_nothing_leaves_the_art_that_it_fades_over() {
    for (is_mirrored, wanted) in [(false, "rrbbbbbb"), (true, "rrbbbbrr")] {
        let mut person = Person::showing("bbbbbbbb");
        person.ui.adjust(|settings| {
            (settings.primary, settings.secondary) = (Color::parse("#f00").unwrap(), Color::EMPTY);
            (settings.spread, settings.mirror_left_right) = (GradientArea::Everything, is_mirrored);
        });
        assert_eq!(person.keys("Shift+G").drag(&[[1, 0], [2, 0]]).grid(), wanted);
    }
}

#[test]
fn each_dither_level_paints_that_many_of_sixteen() {
    for level in 1..16 {
        let mut person = Person::sized(4, 4);
        person.ui.adjust(|settings| settings.dither = level);
        assert_eq!(
            person.choose("Dither ink").choose("Fill").drag(&[[0, 0]]).painted().count(),
            level as usize
        );
    }
}

#[test]
fn a_brush_from_a_selection_paints_its_colours_and_erases_its_shape() {
    let mut person = Person::showing("r.g.... ....... .......");
    person.select([0, 0, 2, 0]).keys("Ctrl+b");
    assert_eq!(person.drag(&[[2, 1], [2, 2]]).grid(), "r.g.... .r.g... .r.g...");
    assert_eq!(person.keys("e").drag(&[[2, 1]]).grid(), "r.g.... ....... .r.g...");
    assert_eq!(person.choose("Plain brush").keys("b").drag(&[[6, 0]]).grid(), "r.g...k ....... .r.g...");
}

#[test]
fn spray_scatters_within_its_width_and_keeps_what_it_showed() {
    let mut person = Person::sized(40, 20);
    let shown = person.keys("Shift+B").hold(Press::default(), &[[10, 10], [30, 10]]).shown();
    let drops = person.release().painted();
    assert_eq!((person.grid(), person.steps()), (shown, 1));
    assert!(
        (30..100).contains(&drops.count()) && Rect::from([4, 4, 35, 15]).encloses(drops.bounds().unwrap())
    );
}

#[test]
fn the_stabiliser_draws_a_shaking_line_straight() {
    let shaking = Vec::from_iter((10..190).map(|x| [x, 99 + x % 2 * 2]));
    let heights = [false, true].map(|stabilises| {
        let mut person = Person::sized(200, 200);
        person.ui.adjust(|settings| settings.stabilises = stabilises);
        let line = person.drag(&shaking).painted().clip([60, 0, 150, 199].into());
        line.bounds().unwrap().height()
    });
    assert!(heights[0] > 1 && heights[1] == 1, "{heights:?}");
}

#[test]
fn a_pens_pressure_sets_the_size() {
    let mut person = Person::sized(20, 9);
    person.ui.adjust(|settings| (settings.pressure, settings.brush.size) = (true, 5));
    let pen = |person: &Person, x: f64, pressure| Contact {
        device: PointerKind::Pen,
        pressure,
        ..person.contact([x, 4.5])
    };
    person.ui.pointer_down(pen(&person, 1.5, 0.1), 0, Press::default());
    for (x, pressure) in [(8.5, 0.1), (15.5, 1.0)] {
        person.ui.pointer_move(pen(&person, x, pressure), false);
    }
    let column = |person: &Person, x| person.painted().clip([x, 0, x, 8].into()).count();
    person.release();
    assert_eq!([column(&person, 2), column(&person, 15)], [1, 5]);
}

#[test]
fn a_polygon_is_adjusted_until_it_is_confirmed_and_is_one_step() {
    let mut person = Person::showing("b... .... .... ....");
    person.keys("d").drag(&[[0, 0]]).drag(&[[2, 0]]).drag(&[[0, 3]]).drag(&[[2, 0], [3, 0]]);
    assert_eq!((person.shown(), person.steps()), ("kkkk k.k. kk.. k...".into(), 1));
    person.agent(|studio| studio.refuses(DOCUMENT, json!({"op": "new"}), "busy", "yet to confirm"));
    person.agent(|studio| {
        studio.refuses(DOCUMENT, json!({"op": "scale", "factor": 2}), "busy", "yet to confirm")
    });
    person.ui.let_go();
    person.ui.adjust(|settings| (settings.filled, settings.primary) = (true, color('r')));
    assert_eq!((person.keys("Enter").grid(), person.steps()), ("rrrr rrr. rr.. r...".into(), 2));
    assert_eq!(person.ui.input_owner(), InputOwner::Canvas);
}

#[test]
fn a_resting_shape_is_kept_by_a_double_click_or_another_tool_and_dropped_by_escape() {
    type End = fn(&mut Person) -> &mut Person;
    let ends: [(End, &str); 7] = [
        (|person| person.drag(&[[2, 0]]), "kkk"),
        (|person| person.keys("b"), "kkk"),
        (|person| person.choose("Add frame").keys(","), "kkk"),
        (|person| person.keys("Escape"), "..."),
        (|person| person.keys("Ctrl+z Enter"), "k.."),
        (
            |person| person.hold(Press::default(), &[[2, 0], [1, 0]]).keys("Escape").release().keys("Enter"),
            "kkk",
        ),
        (|person| person.hold(Press::default(), &[[2, 0], [1, 0]]).keys("b").release(), "kk."),
    ];
    for (end, picture) in ends {
        let mut person = Person::sized(3, 1);
        end(person.keys("d").drag(&[[0, 0]]).drag(&[[2, 0]]));
        assert_eq!(
            (person.grid(), person.shown(), person.ui.input_owner()),
            (picture.into(), picture.into(), InputOwner::Canvas)
        );
    }
}

#[test]
fn a_pinch_or_a_picked_colour_leaves_a_resting_shape() {
    let mut person = Person::showing("... ..r");
    person.keys("d").drag(&[[0, 0], [2, 0]]);
    for (id, x) in [(5, 0.5), (6, 1.5)] {
        person.ui.pointer_down(
            Contact { id, device: PointerKind::Touch, ..person.contact([x, 1.5]) },
            0,
            Press::default(),
        );
    }
    for id in [5, 6] {
        person.ui.pointer_up(id, None, false);
    }
    assert_eq!(
        person.hold(Press { alt: true, ..Press::default() }, &[[2, 1]]).release().keys("Enter").grid(),
        "rrr ..r"
    );
}

#[test]
fn a_curve_goes_through_its_bend_as_the_agents_does_also_by_keys() {
    let mut studio = Studio::sized(9, 5);
    studio.ops("curve 0 4 4 -4 8 4");
    let mut person = Person::sized(9, 5);
    assert_eq!(
        person
            .keys("Shift+L")
            .drag(&[[0, 4], [8, 4]])
            .drag(&[[4, 2]])
            .drag(&[[4, 2], [4, 0]])
            .keys("Enter")
            .grid(),
        studio.grid()
    );
    let mut person = Person::sized(9, 5);
    person.keys("Shift+L");
    for at in [point(0, 4), point(8, 4), point(4, 0)] {
        person.ui.cursor = Some(at);
        person.keys("Enter");
    }
    assert_eq!(person.keys("Ctrl+Enter").grid(), studio.grid());
}

#[test]
fn text_can_be_dragged_until_it_is_confirmed() {
    let mut person = Person::sized(4, 5);
    person.ui.adjust(|settings| settings.lettering.font = Font::Tiny);
    person.keys("t").drag(&[[0, 0]]).ui.session.tool_state.words = "L".into();
    assert_eq!(person.shown(), "k... k... k... k... kkk.");
    assert_eq!(
        (person.drag(&[[1, 2], [2, 2]]).keys("Enter").grid(), person.steps()),
        (".k.. .k.. .k.. .k.. .kkk".into(), 1)
    );
}

#[test]
fn an_effect_shows_until_its_dialog_closes_and_applies_as_one_step() {
    let with = |change: fn(&mut EffectSettings)| change;
    let cases = [
        (ImageEffect::Outline, with(|_| ()), "krgk"),
        (ImageEffect::Shadow, with(|tuning| tuning.offset = point(1, 0)), ".rgk"),
        (ImageEffect::Bevel, with(|_| ()), ".kk."),
        (ImageEffect::Replace, with(|tuning| tuning.colors = [color('r'), color('b')]), ".bg."),
        (ImageEffect::Tone, with(|tuning| tuning.tone = Tone { hue: 120, ..Tone::default() }), ".gb."),
        (ImageEffect::Reduce, with(|_| ()), ".kk."),
    ];
    for (effect, change, after) in cases {
        let mut person = Person::showing(".rg.");
        person.agent(|studio| studio.arrange("set-palette", json!({"colors": ["#000", "#fff"]})));
        person.ui.open_dialog(Dialog::Effect(effect));
        let mut tuning = person.ui.tuning(effect);
        change(&mut tuning);
        person.ui.preview_effect(effect, tuning, true);
        assert_eq!((person.shown(), person.grid()), (after.into(), ".rg.".into()), "{effect:?}");
        person.ui.hand_back();
        person.ui.catch_up();
        assert_eq!(person.shown(), ".rg.");
        person.ui.apply_effect(effect, tuning).unwrap();
        assert_eq!((person.grid(), person.keys("Ctrl+z").grid()), (after.into(), ".rg.".into()));
    }
}

#[test]
fn an_effect_keeps_to_its_scope_the_selection_and_locks() {
    for (scope, frames) in [
        (EffectScope::Cel, ["rr", "gr", "rr"]),
        (EffectScope::Range, ["gr", "gr", "rr"]),
        (EffectScope::Everything, ["gr"; 3]),
    ] {
        let mut studio = Studio::showing("rr");
        studio.arrange("add-frame", json!({"copy": true, "count": 2}));
        studio.arrange("add-layer", json!({"name": "Locked", "copy": true, "locked": true, "to": 1}));
        let mut person = Person::at(studio);
        person.select([0, 0, 0, 0]).keys(">");
        let tuning = EffectSettings {
            scope,
            colors: [color('r'), color('g')],
            ..person.ui.tuning(ImageEffect::Replace)
        };
        person.ui.apply_effect(ImageEffect::Replace, tuning).unwrap();
        assert_eq!(person.agent(|studio| [studio.frames(1), studio.frames(0)]), [frames, ["rr"; 3]]);
    }
}

fn selected(person: &mut Person) -> String {
    let (mask, bounds) = (person.ui.session.selection_mask().unwrap_or_default(), person.document().bounds);
    grid(&pixel_duet_core::document::Image::from_fn(bounds, |at| {
        color(if mask.contains(at) { 'k' } else { '.' })
    }))
}

#[test]
fn a_selection_inverts_grows_shrinks_and_goes_by_colour_or_an_ellipse() {
    let mut person = Person::showing(".... .k.. ...k");
    assert_eq!(selected(person.choose("Select this colour")), ".... .k.. ...k");
    assert_eq!(selected(person.keys("Shift+I")), "kkkk k.kk kkk.");
    assert_eq!(selected(person.select([1, 1, 1, 1]).keys("}")), "kkk. kkk. kkk.");
    assert_eq!(selected(person.keys("{")), ".... .k.. ....");
    assert_eq!(selected(person.keys("Shift+M").drag(&[[0, 0], [2, 2]])), ".k.. kkk. .k..");
}

#[test]
fn undo_brings_back_lost_selections_in_their_order_among_the_steps() {
    let mut person = Person::sized(3, 1);
    person.select([0, 0, 0, 0]).select([1, 0, 2, 0]).drag(&[[1, 0]]).keys("Escape");
    let undone = [(); 3].map(|()| (selected(person.keys("Ctrl+z")), person.grid()));
    assert_eq!(
        undone,
        [(".kk", ".k."), (".kk", "..."), ("k..", "...")].map(|(one, other)| (one.into(), other.into()))
    );
}

#[test]
fn the_search_finds_every_command_first_by_its_name() {
    let person = Person::sized(2, 2);
    for (index, action) in ACTIONS.iter().enumerate() {
        assert_eq!(search(action.name.trim_end_matches('…'), &person.ui)[0], index, "{}", action.name);
    }
    assert_eq!(search("", &person.ui).len(), ACTIONS.len());
    assert_eq!(ACTIONS[search(" COLOR repl", &person.ui)[0]].name, "Replace colour…");
    assert!(search("zzz", &person.ui).is_empty());
}
