//! Long steps run in slices. Each gives what it would have given at once, or nothing.

use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::document::{ColorMode, Document, Image};
use pixel_duet_core::edit::{Dialog, ImageEffect, InputOwner, StructureEdit, TimeSlicer};
use pixel_duet_core::error::Result;
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::gesture::{EditorUi, EffectScope, EffectSettings};
use serde_json::json;
use std::rc::Rc;

/// Frames of which no two tiles are equal.
fn with_frames(side: i32, frames: i32) -> Person {
    let mut studio = Studio::of(Document::new("Large", Rect::sized(point(0, 0), side, side)));
    for _ in 1..frames {
        studio.arrange("add-frame", json!({}));
    }
    let mut document = studio.document().clone();
    for (frame, number) in studio.document().frame_ids().zip(0..) {
        let art = Image::from_fn(document.bounds, |at| {
            let band = (at.x / 64 + at.y / 64 * 31 + number * 997) >> (at.x % 64 / 4);
            color(if band & 1 == 0 { 'r' } else { 'b' })
        });
        document.set_cel(pixel_duet_core::document::Place { frame, ..document.first_place() }, (&art).into());
    }
    Person::at(Studio::of(document))
}

fn turn(ui: &mut EditorUi) -> Result<()> {
    ui.place_anew(|placement| placement.turned_to(30.0))
}

fn recolor(ui: &mut EditorUi) -> Result<()> {
    let tuning = EffectSettings {
        scope: EffectScope::Everything,
        colors: [color('r'), color('g')],
        ..ui.tuning(ImageEffect::Replace)
    };
    ui.apply_effect(ImageEffect::Replace, tuning)
}

/// Returns the progress before each slice.
fn finish(person: &mut Person) -> Vec<f64> {
    let mut shares = Vec::new();
    while let Some(share) = person.ui.progress() {
        assert_eq!((person.ui.input_owner().dialog(), person.steps()), (Some(Dialog::Working), 0));
        shares.push(share);
        person.ui.go_on();
    }
    shares
}

#[test]
fn a_long_step_shows_its_progress_and_gives_what_it_would_at_once() {
    let indexed =
        |ui: &mut EditorUi| ui.arrange(StructureEdit::SetMode(ColorMode::Indexed { transparent: 0 }));
    let scaled = |ui: &mut EditorUi| ui.arrange(StructureEdit::Scale([1000, 1000]));
    for (side, frames, operation) in [
        (1200, 1, turn as fn(&mut EditorUi) -> Result<()>),
        (1024, 10, recolor),
        (1024, 24, indexed),
        (512, 24, scaled),
        (3500, 1, recolor),
    ] {
        let (mut sliced, mut at_once) = (with_frames(side, frames), with_frames(side, frames));
        sliced.ui.perform(operation);
        let shares = finish(&mut sliced);
        assert!(
            shares.len() > 1 && shares.is_sorted() && shares[0] > 0.0 && shares[shares.len() - 1] <= 1.0,
            "{side}: {shares:?}"
        );
        operation(&mut at_once.ui).unwrap();
        assert!(sliced.document() == at_once.document());
        assert_eq!((sliced.steps(), sliced.ui.input_owner()), (1, at_once.ui.input_owner()));
    }
}

#[test]
fn closing_the_dialog_cancels_the_step() {
    let mut person = with_frames(1200, 1);
    person.ui.perform(turn);
    person.ui.go_on();
    person.ui.hand_back();
    person.ui.go_on();
    assert_eq!(
        (person.ui.progress(), person.ui.input_owner(), person.ui.session.revision()),
        (None, InputOwner::Canvas, 0)
    );
    assert_eq!(person.told(), "");
}

#[test]
fn a_dragged_handle_is_finished_in_slices() {
    let mut person = with_frames(1200, 1);
    person.keys("Shift+T").pull([1300.0, 600.0], [1300.0, 1000.0]);
    assert!(!finish(&mut person).is_empty());
    assert_eq!((person.steps(), person.ui.session.placement().unwrap().angle), (1, 30.0));
}

#[test]
fn a_step_starts_again_from_what_others_draw_and_ends_however_busy_they_are() {
    let (mut person, mut drawn) = (with_frames(1024, 10), 0);
    person.ui.perform(recolor);
    while person.ui.progress().is_some() {
        person.agent(|studio| studio.ops(&format!("c {}; px {drawn} 1; c #123; px {drawn} 2", color('r'))));
        drawn += 1;
        person.ui.go_on();
    }
    // Ten frames take at most 2^27 pixels of work, and after each new start a slice has twice the 2^22 of the last.
    assert_eq!(drawn, 5);
    let cel = person.document().cel(person.ui.session.place);
    for x in 0..drawn {
        assert_eq!(
            (cel.pixel(point(x, 1)), cel.pixel(point(x, 2)).channels()),
            (color('g'), [0x11, 0x22, 0x33, 0xff])
        );
    }
}

#[test]
fn a_drawing_in_slices_counts_and_undoes_what_it_would_at_once() {
    let (mut sliced, mut at_once) = (with_frames(200, 1), with_frames(200, 1));
    for ops in
        ["only #f00;c #0f0;rect 5 5 150 150 f", "c -;rect 60 0 70 199 f", "recolor #0f0 #00f #00f #f00"]
    {
        sliced.ui.session.start_slice(&Rc::default());
        let [result, expected] = [&mut sliced, &mut at_once]
            .map(|person| person.agent(|studio| studio.ok(DRAW, json!({"ops": ops}))));
        assert_eq!(result, expected);
    }
    for _ in 0..3 {
        assert!(sliced.keys("Ctrl+z").document() == at_once.keys("Ctrl+z").document());
    }
    assert!(sliced.document() == with_frames(200, 1).document());
}

#[test]
fn an_agents_call_in_slices_gives_the_same_result() {
    let input = json!({"op": "rotate", "angle": 30, "region": [0, 0, 1199, 1199]});
    let (mut sliced, mut at_once, slicer) =
        (with_frames(1200, 1), with_frames(1200, 1), Rc::new(TimeSlicer::default()));
    let results = std::iter::repeat_with(|| {
        sliced.ui.session.start_slice(&slicer);
        sliced.agent(|studio| studio.call("selection", input.clone()))
    });
    let (slices, result) =
        results.enumerate().find(|(_, result)| result["error"]["code"] != "needs_time").unwrap();
    assert!(slices > 1);
    assert_eq!(result, at_once.agent(|studio| studio.ok("selection", input)));
    assert!(sliced.document() == at_once.document());
}
