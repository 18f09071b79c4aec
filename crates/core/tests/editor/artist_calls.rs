//! The agent's ops for shading, gradients, edges and lettering.

use crate::studio::*;
use pixel_duet_core::color::{Adjustment, Color, Hsv, Tone, ramp};
use pixel_duet_core::geometry::point;
use pixel_duet_core::raster::{Font, Lettering};
use serde_json::json;
use std::collections::BTreeSet;

#[track_caller]
fn gives(before: &str, ops: &str, after: &str) {
    let mut studio = Studio::showing(before);
    studio.ops(ops);
    assert_eq!(studio.grid(), after, "{ops}");
}

#[test]
fn shade_steps_each_colour_once() {
    gives("krgb.", "shade k r g", "rggb.");
    gives("kkkk", "shade k r 1 0 2 0", "krrk");
    let mut studio = Studio::showing("kkk");
    studio.draw(json!({"ops": "shade k r g", "mirror": "left-right"}));
    assert_eq!(studio.grid(), "rrr");
    assert_eq!(studio.ops("shade g b")["warnings"], json!(["op 1 (shade) wrote nothing."]));
    studio.refuses(DRAW, json!({"ops": "shade r"}), "invalid_input", "two colours");
}

#[test]
fn a_tile_is_shaded_once_however_many_cels_show_it() {
    let mut studio = Studio::showing("k.");
    studio.arrange(
        "add-layer",
        json!({"name": "Map", "kind": "tilemap", "cell": [1, 1], "region": [0, 0, 0, 0]}),
    );
    studio.ok(DRAW, json!({"layer": "Map", "tiles": {"t": 1}, "rows": ["tt"]}));
    studio.arrange("add-frame", json!({"copy": true}));
    studio.draw(json!({"ops": "shade k r g", "layer": "Map", "frame": "all"}));
    assert_eq!(studio.grid(), "rr");
}

#[test]
fn gradients_pass_through_each_stop_and_have_no_other_colour() {
    gives(". . .", "fill 0 0 0 2 gradient r g b", "r g b");
    gives("..... .....", "fill 0 0 4 1 gradient r g b h", "rrggb rggbb");
    gives("... ... ...", "fill 0 0 2 2 radial r b", "bbb brb bbb");
}

#[test]
fn outlines_go_outside_or_inside_with_or_without_corners() {
    let plus = "..... ..r.. .rrr. ..r.. .....";
    gives(plus, "outline", "..k.. .krk. krrrk .krk. ..k..");
    gives(plus, "outline corners", ".kkk. kkrkk krrrk kkrkk .kkk.");
    gives(plus, "outline inside", "..... ..k.. .krk. ..k.. .....");
    gives(plus, "outline inside corners", "..... ..k.. .kkk. ..k.. .....");
    gives(plus, "outline 0 0 4 1 inside", "..... ..k.. .rrr. ..r.. .....");
}

#[test]
fn a_shadow_lies_behind_and_a_bevel_on_the_edges() {
    gives("rr. rr. ...", "shadow 1 1", "rr. rrk .kk");
    gives("..r ..r", "shadow -2 0 2 0 2 0", "k.r ..r");
    gives("rrr rrr rrr", "bevel g b", "ggg grb gbb");
    let mut studio = Studio::showing("..r");
    studio.draw(json!({"ops": "shadow 1 0", "wrap": true}));
    assert_eq!(studio.grid(), "k.r");
}

#[test]
fn text_has_fonts_spacing_alignment_and_lines() {
    let blank = ["........."; 11].join(" ");
    let rows = |ops: &str| {
        let mut studio = Studio::showing(&blank);
        studio.ops(ops);
        studio.grid().split(' ').map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(
        rows("font tiny;text 0 0 \"HL\"")[..5],
        ["k.k.k....", "k.k.k....", "kkk.k....", "k.k.k....", "k.k.kkk.."]
    );
    assert_eq!(rows("font TINY 2;text 0 0 \"HL\"")[4], "k.k...kkk");
    let lines = rows(r#"font tiny;text 8 0 "HH\nL" right"#);
    assert_eq!([&lines[4], &lines[5], &lines[10]], ["..k.k.k.k", ".........", "......kkk"]);
    let heights = Font::ALL.map(|font| {
        Lettering { font, ..Default::default() }.mask(point(0, 0), "H").bounds().unwrap().height()
    });
    assert_eq!(heights, [5, 6, 7, 9, 13]);
}

#[test]
fn an_unknown_font_and_a_missing_character_are_named() {
    let mut studio = Studio::showing("r");
    studio.refuses(
        DRAW,
        json!({"ops": "px 0 0;font gothic"}),
        "invalid_input",
        "no font \"gothic\". The fonts are tiny, small",
    );
    studio.refuses(DRAW, json!({"ops": "font large;text 0 0 \"Ω\""}), "invalid_input", "no 'Ω'");
    studio.refuses(DRAW, json!({"ops": "font bold 99"}), "invalid_input", "spacing");
}

#[test]
fn a_tone_of_nothing_changes_no_colour_and_each_slider_does_its_own() {
    let apply = |tone, color| Adjustment::Tone(tone).apply(color);
    for color in (0..0xff_ffff).step_by(9973).map(Color::rgb) {
        assert_eq!(apply(Tone::default(), color.with_alpha(99)), color.with_alpha(99));
    }
    let (none, red) = (Tone::default(), color('r'));
    assert_eq!(apply(Tone { hue: 120, ..none }, red), color('g'));
    assert_eq!(apply(Tone { saturation: -100, ..none }, red), Color::rgb(0xffffff));
    assert_eq!(apply(Tone { brightness: -50, ..none }, red), Color::rgb(0x800000));
    assert_eq!(apply(Tone { contrast: 100, ..none }, Color::rgb(0x60a080)), Color::rgb(0x02ff82));
    assert_eq!(apply(Tone { brightness: 100, ..none }, Color::EMPTY), Color::EMPTY);
}

#[test]
fn a_ramp_runs_from_cool_and_dark_to_warm_and_light() {
    let base = Color::rgb(0x3fa34d);
    let colors = ramp(base, 5, 12);
    assert!(colors[2] == base && colors.is_sorted_by_key(|color| color.lightness()));
    assert!(colors.is_sorted_by_key(|color| -Hsv::from(*color).hue as i32));
    assert_eq!(BTreeSet::from_iter(colors).len(), 5);
}
