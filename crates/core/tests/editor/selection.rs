//! `selection`

use crate::studio::*;
use pixel_duet_core::geometry::{Mask, point};
use serde_json::json;

#[test]
fn each_op_changes_its_region_and_empty_pixels_leave_the_target_alone() {
    for (op, fields, after) in [
        ("erase", json!({}), "..bb. ..bb."),
        ("move", json!({"to": [2, 0]}), "..rg. ..kb."),
        ("move", json!({"to": [1, 0]}), ".rgb. .kbb."),
        ("move", json!({"to": [4, 0], "wrap": true}), "g.bbr ..bbk"),
        ("duplicate", json!({"to": [2, 0], "times": 2}), "rgrgr k.kbk"),
        ("flip-left-right", json!({}), "grbb. .kbb."),
        ("flip-top-bottom", json!({}), "k.bb. rgbb."),
        ("rotate", json!({}), "krbb. .gbb."),
    ] {
        let mut studio = Studio::showing("rgbb. k.bb.");
        let result = studio.select(op, with(json!({"region": [1, 1, 0, 0]}), fields));
        assert_eq!(
            (studio.grid().as_str(), &result["revision"], studio.marquee()),
            (after, &json!(2), None),
            "{op}"
        );
    }
}

#[test]
fn a_rotation_is_clockwise_and_keeps_the_top_left() {
    let mut studio = Studio::showing(".rgb .... ....");
    assert_eq!(studio.select("rotate", json!({"region": [1, 0, 3, 0]}))["bounds"], json!([1, 0, 1, 2]));
    assert_eq!(studio.grid(), ".r.. .g.. .b..");
}

#[test]
fn what_lands_off_the_canvas_is_counted_or_wraps() {
    let moved = |wrap| {
        Studio::showing("rg.").select("move", json!({"region": [0, 0, 1, 0], "to": [2, 0], "wrap": wrap}))
    };
    assert_eq!(json!([moved(false)["pixels"], moved(false)["clipped"]]), json!([2, 1]));
    assert_eq!(moved(true), json!({"ok": true, "revision": 2, "pixels": 2, "bounds": [0, 0, 2, 0]}));
}

#[test]
fn the_clipboard_pastes_where_it_came_from_unless_told() {
    let mut studio = Studio::showing(".rg..");
    assert_eq!(studio.select("copy", json!({"region": [1, 0, 1, 0]}))["revision"], 1);
    studio.select("paste", json!({"to": [0, 0]}));
    studio.select("cut", json!({"region": [1, 0, 2, 0]}));
    assert_eq!(studio.grid(), "r....");
    studio.select("paste", json!({"to": [3, 0]}));
    studio.select("paste", json!({}));
    assert_eq!(studio.grid(), "rrgrg");
}

#[test]
fn set_and_dismiss_change_only_the_marquee() {
    let mut studio = Studio::showing("r..");
    let result = studio.select("set", json!({"region": [0, 0, 1, 9]}));
    assert_eq!(result, json!({"ok": true, "revision": 1, "pixels": 1, "bounds": [0, 0, 1, 0]}));
    studio.select("move", json!({"region": [0, 0, 0, 0], "to": [2, 0]}));
    assert_eq!(studio.marquee(), Some([0, 0, 1, 0]));
    assert_eq!(
        (studio.select("dismiss", json!({})), studio.marquee()),
        (json!({"ok": true, "revision": 2}), None)
    );
}

#[test]
fn the_persons_selection_counts_in_its_exact_shape() {
    let mut studio = Studio::showing("kkk kkk");
    studio.session.select(&Mask::of_points([point(0, 0), point(2, 1)]));
    studio.select("erase", json!({}));
    assert_eq!(studio.grid(), ".kk kk.");
}

#[test]
fn the_marquee_follows_its_pixels_and_spares_what_they_pass_over() {
    let mut studio = Studio::showing("rb..");
    studio.select("set", json!({"region": [0, 0, 0, 0]}));
    studio.select("move", json!({"to": [1, 0]}));
    studio.select("move", json!({"to": [3, 0]}));
    assert_eq!((studio.grid().as_str(), studio.marquee()), (".b.r", Some([3, 0, 3, 0])));
    studio.edit("undo");
    assert_eq!((studio.grid().as_str(), studio.marquee()), (".r..", Some([1, 0, 1, 0])));
}

#[test]
fn pixels_go_to_other_layers_and_frames_in_one_step() {
    let mut studio = Studio::showing("r.");
    studio.arrange("add-frame", json!({"count": 2}));
    studio.arrange("add-layer", json!({"name": "Top"}));
    let result = studio.select("duplicate", json!({"region": [0, 0, 0, 0], "toFrame": "2-3"}));
    assert_eq!(json!([result["pixels"], result["layer"], result["frame"]]), json!([2, "Layer 1", "2-3"]));
    studio.draw(json!({"frame": 3, "rows": ["g"]}));
    studio.select("move", json!({"region": [0, 0, 0, 0], "to": [1, 0], "frame": "2-3", "toLayer": "Top"}));
    assert_eq!([studio.frames(0), studio.frames(1)], [["r.", "..", ".."], ["..", ".r", ".g"]]);
    studio.select("flip-left-right", json!({"region": [0, 0, 1, 0], "frame": "all", "layer": "*"}));
    assert_eq!([studio.frames(0), studio.frames(1)], [[".r", "..", ".."], ["..", "r.", "g."]]);
}
