//! `draw_pixel_art`

use crate::studio::*;
use serde_json::{Value, json};

#[track_caller]
fn turns(before: &str, input: Value, after: &str) -> Value {
    let mut studio = Studio::showing(before);
    let result = studio.draw(input);
    assert_eq!(studio.grid(), after);
    result
}

#[track_caller]
fn ops_turn(before: &str, ops: &str, after: &str) -> Value {
    turns(before, json!({"ops": ops}), after)
}

#[test]
fn rows_run_first_and_the_result_says_only_what_happened() {
    let input = json!({"origin": [0, 0], "palette": {"k": "#222", "r": "#e43"},
        "rows": [".kk.", "krrk", ".kk."], "ops": "c r;px 5 1"});
    assert_eq!(
        Studio::first().ok(DRAW, input),
        json!({"ok": true, "revision": 1, "painted": 9, "bounds": [0, 0, 5, 2]})
    );
    turns("..", json!({"rows": ["rr"], "ops": "c g;px 1 0"}), "rg");
}

#[test]
fn a_dot_keeps_a_dash_erases_and_only_real_changes_count() {
    let result = turns("kkkk", json!({"rows": [".-kr"]}), "k.kr");
    assert_eq!(result, json!({"ok": true, "revision": 2, "painted": 1, "erased": 1, "bounds": [1, 0, 3, 0]}));
    assert_eq!(turns("k", json!({"rows": ["k"]}), "k"), json!({"ok": true, "revision": 1, "painted": 0}));
}

#[test]
fn a_write_replaces_without_blending_and_alpha_zero_is_empty() {
    let mut studio = Studio::showing("kk");
    studio.ops("c #FF000080;px 0 0;c #12345600;px 1 0");
    let read = studio.ok(READ, json!({"region": [1, 0, 0, 0]}));
    assert_eq!((&read["palette"], &read["rows"]), (&json!({"a": "#ff000080"}), &json!(["a."])));
}

#[test]
fn run_lengths_count_keys_and_repeat_rows() {
    turns(
        "bbbbb bbbbb bbbbb bbbbb",
        json!({"format": "rle", "rows": ["2k.2r", "=2", "3-"]}),
        "kkbrr kkbrr kkbrr ...bb",
    );
}

#[test]
fn uneven_rows_are_drawn_and_warned_about_by_number() {
    let result = turns("... ... ...", json!({"rows": ["kk", "kkk", "kk"]}), "kk. kkk kk.");
    assert_eq!(result["warnings"], json!(["Most rows are 2 long, but not row 2 (1 in all)."]));
}

#[test]
fn replace_empties_the_rectangle_of_the_rows_or_their_size() {
    turns("kkk kkk", json!({"rows": [".r"], "origin": [1, 0], "replace": true}), "k.r kkk");
    turns("kkk kkk", json!({"rows": ["r"], "size": [2, 2], "replace": true}), "r.k ..k");
}

#[test]
fn what_models_often_send_is_accepted() {
    turns(
        "... ...",
        json!({"rows": "k\nr\n", "origin": [1.0, 0], "mirror": null, "ops": ["c g", "px 0,0 2.0,1"]}),
        "gk. .rg",
    );
}

#[test]
fn writes_off_the_canvas_are_clipped_and_counted() {
    let result = ops_turn("..", "line -2 0 2 0", "kk");
    assert_eq!((&result["clipped"], &result["canvas"]), (&json!(3), &json!([0, 0, 1, 0])));
}

#[test]
fn each_shape_op_draws_its_pixels() {
    let blank = "..... ..... ..... ..... .....";
    for (ops, picture) in [
        ("px 0 0 4 4\nc r\npx 2 2", "k.... ..... ..r.. ..... ....k"),
        ("line 4 4 0 0", "k.... .k... ..k.. ...k. ....k"),
        ("path 0 0 2 0 2 2", "kkk.. ..k.. ..k.. ..... ....."),
        ("curve 0 0 4 0 4 4", "kkk.. ...k. ....k ....k ....k"),
        ("rect 3 2 0 0", "kkkk. k..k. kkkk. ..... ....."),
        ("rect 1 1 3 3 f;c -;px 2 2", "..... .kkk. .k.k. .kkk. ....."),
        ("ellipse 0 0 4 4", ".kkk. k...k k...k k...k .kkk."),
        ("ellipse 0 0 2 2 f", ".k... kkk.. .k... ..... ....."),
        ("poly 0 0 4 0 0 4", "kkkkk k..k. k.k.. kk... k...."),
        ("poly 0 0 4 0 0 4 f", "kkkkk kkkk. kkk.. kk... k...."),
    ] {
        ops_turn(blank, ops, picture);
    }
}

#[test]
fn a_bucket_does_not_leak_through_corners() {
    ops_turn("..k. .k.. k...", "c r;bucket 0 0", "rrk. rk.. k...");
}

#[test]
fn a_bucket_follows_a_long_corridor_and_fills_a_whole_canvas() {
    let mut studio = Studio::first();
    studio.ops("rect -300 0 300 2");
    assert_eq!(studio.ops("c r;bucket 0 1")["painted"], 599);
    assert_eq!(studio.ops("c g;bucket 0 9")["painted"], 1024 * 1024 - 601 * 3);
}

#[test]
fn recolor_swaps_all_at_once_within_its_region() {
    ops_turn("rgb.", "recolor r g g r - k", "grbk");
    ops_turn("rrrr", "recolor r - 1 0 2 0", "r..r");
}

#[test]
fn patterns_are_anchored_to_the_coordinates() {
    ops_turn(".... ....", "fill 1 0 3 1 checker r g", ".grg .rgr");
    ops_turn("...... ...... ......", "fill 0 0 5 2 checker r - 2", "rr..rr rr..rr ..rr..");
    ops_turn(".... .... .... ....", "fill 0 0 3 3 dither r g 25", "grgr rrrr grgr rrrr");
    ops_turn(".... ....", "fill 0 0 3 1 dither r g", "grgr rgrg");
    ops_turn(".... .... ....", "fill 0 0 3 2 gradient r g", "rrrr rgrg gggg");
    ops_turn("... ...", "fill 0 0 2 1 gradient r g h", "rrg rgg");
}

#[test]
fn an_outline_takes_the_empty_neighbours_also_just_outside_its_region() {
    ops_turn("... .r. ...", "outline", ".k. krk .k.");
    ops_turn(".rr. ....", "outline 1 0 1 0", "krr. .k..");
}

#[test]
fn text_has_five_by_seven_capitals_that_scale_and_centre() {
    let bounds = |ops: &str| Studio::first().ops(ops)["bounds"].clone();
    assert_eq!(bounds("text 2 3 \"HH\""), json!([2, 3, 12, 9]));
    assert_eq!(bounds("text 0 0 \"H;H\" 2"), json!([0, 0, 33, 15]));
    assert_eq!(bounds("text 0 0 \"HH\" 1 center"), json!([-5, 0, 5, 6]));
    ops_turn(&["....."; 7].join(" "), "text 0 0 \"H\"", "k...k k...k k...k kkkkk k...k k...k k...k");
}

#[test]
fn only_limits_the_ops_after_it() {
    ops_turn(
        "rg. rg. rg. rg.",
        "only r;line 0 0 2 0;only painted;line 0 1 2 1;only -;line 0 2 2 2;only all;line 0 3 2 3",
        "kg. kk. rgk kkk",
    );
}

#[test]
fn an_op_that_writes_nothing_is_warned_about() {
    let result = ops_turn("k.", "c r;recolor g b;px 1 0", "kr");
    assert_eq!(result["warnings"], json!(["op 2 (recolor) wrote nothing."]));
}

#[test]
fn a_mirror_reflects_each_write_at_once() {
    turns(".... ....", json!({"rows": ["rg"], "mirror": "both"}), "rggr rggr");
    turns(". . . .", json!({"rows": ["r"], "mirror": "top-bottom", "axis": [0, 1]}), "r . r .");
    turns(".....", json!({"rows": ["rg"], "mirror": "left-right", "axis": [1.5, 0]}), "rggr.");
    turns("......", json!({"ops": "px 1 0;c r;bucket 2 0", "mirror": "left-right"}), ".krrk.");
}

#[test]
fn within_clips_and_wrap_brings_writes_in_at_the_other_side() {
    turns(".....", json!({"ops": "line 0 0 4 0", "within": [1, 0, 2, 0]}), ".kk..");
    turns("... ...", json!({"rows": ["rg", "bk"], "origin": [2, 1], "wrap": true}), "k.b g.r");
    turns(
        ".....",
        json!({"rows": ["krgb"], "origin": [1, 0], "within": [1, 0, 3, 0], "wrap": true}),
        ".brg.",
    );
}

#[test]
fn wrap_carries_in_no_art_from_outside_within() {
    turns("r..r.", json!({"ops": "recolor r g", "within": [0, 0, 1, 0], "wrap": true}), "g..r.");
    turns("....r.", json!({"ops": "outline", "within": [0, 0, 2, 0], "wrap": true}), "....r.");
}

#[test]
fn an_outline_that_wraps_spares_painted_pixels() {
    turns("r..g .... ....", json!({"ops": "outline", "wrap": true}), "rkkg k..k k..k");
}

#[test]
fn sample_makes_ops_look_at_another_layer_or_at_all_that_is_visible() {
    for (sample, ops, drawn) in [
        (Value::Null, "bucket 0 0", "kkkg."),
        (json!("Layer 1"), "bucket 2 0", "..kkk"),
        (json!("*"), "bucket 2 0", "..kg."),
        (json!("Layer 1"), "outline", "k.kg."),
        (json!("*"), "only painted;line 0 0 4 0", ".k.k."),
    ] {
        let mut studio = Studio::showing(".r...");
        studio.arrange("add-layer", json!({"name": "Ink"}));
        studio.draw(json!({"layer": "Ink", "rows": ["...g"]}));
        studio.draw(json!({"layer": "Ink", "sample": sample, "ops": ops}));
        assert_eq!(studio.frames(1), [drawn]);
    }
}

#[test]
fn a_dry_run_gives_the_same_result_and_changes_nothing() {
    let tried = turns("k..", json!({"rows": ["-rrr"], "dryRun": true}), "k..");
    assert_eq!(with(tried, json!({"revision": 2})), turns("k..", json!({"rows": ["-rrr"]}), ".rr"));
}
