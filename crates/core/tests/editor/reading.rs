//! `read_canvas`

use crate::studio::*;
use futures::FutureExt;
use pixel_duet_core::agent::studio::large_read;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::Image;
use pixel_duet_core::geometry::{Rect, point};
use serde_json::json;

fn noise(width: i32, height: i32) -> Studio {
    Studio::holding(&Image::from_fn(Rect::sized(point(0, 0), width, height), |at| {
        Color::scattered(1, at.x, at.y)
    }))
}

#[test]
fn a_first_page_has_the_picture_under_the_agents_keys_and_its_context() {
    let mut studio = Studio::showing(".... .rk. ..r.");
    studio.select("set", json!({"region": [0, 0, 1, 1]}));
    assert_eq!(
        studio.ok(READ, json!({})),
        json!({"ok": true, "revision": 1, "origin": [1, 1], "size": [2, 2], "format": "chars",
            "palette": {"r": "#ff0000", "k": "#000000"}, "rows": ["rk", ".r"], "exact": true, "canvas": [0, 0, 3, 2],
            "painted": 3, "art": [1, 1, 2, 2], "selection": [0, 0, 1, 1], "history": {"undo": 1, "redo": 0},
            "color": "#000000"})
    );
}

#[test]
fn an_empty_canvas_reads_as_an_empty_picture_that_can_be_drawn() {
    let mut studio = Studio::first();
    let read = studio.ok(READ, json!(null));
    assert_eq!((&read["painted"], &read["canvas"]), (&json!(0), &json!([-512, -512, 511, 511])));
    assert_eq!(studio.ok(DRAW, read), json!({"ok": true, "revision": 0, "painted": 0}));
}

#[test]
fn regions_over_64_a_side_count_only_runs_of_five_or_more() {
    let mut studio = Studio::first();
    studio.draw(json!({"format": "rle", "rows": ["4k5r", "=2", "7.g"]}));
    let read = studio.ok(READ, json!({"region": [0, 0, 64, 3]}));
    assert_eq!((&read["format"], &read["rows"]), (&json!("rle"), &json!(["kkkk5r", "=2", "7.g"])));
    assert_eq!(
        studio.ok(READ, json!({"region": [0, 0, 63, 0]}))["rows"],
        json!([format!("{:.<64}", "kkkkrrrrr")])
    );
}

#[test]
fn a_read_composites_visible_layers_unless_it_names_one() {
    let mut studio = Studio::showing("rr");
    studio.arrange("add-layer", json!({"name": "Top"}));
    studio.arrange("add-frame", json!({}));
    studio.draw(json!({"layer": "Top", "rows": ["g"]}));
    let read = studio.ok(READ, json!({}));
    assert_eq!(
        json!([read["rows"], read["layers"], read["layer"], read["frames"], read["frame"]]),
        json!([["gr"], ["Layer 1", "Top"], "Layer 1", 2, 1])
    );
    assert_eq!(studio.ok(READ, json!({"frame": 2}))["painted"], 0);
    studio.arrange("set-layer", json!({"layer": "Top", "visible": false}));
    assert_eq!(studio.ok(READ, json!({}))["rows"], json!(["rr"]));
    assert_eq!(studio.ok(READ, json!({"layer": "Top"}))["rows"], json!(["g"]));
}

#[test]
fn what_does_not_fit_is_an_overview_that_cannot_be_drawn() {
    let mut studio = noise(200, 200);
    let read = studio.ok(READ, json!({}));
    assert_eq!(
        json!([read["exact"], read["scale"], read["size"], read["painted"]]),
        json!([false, 3, [200, 200], 40_000])
    );
    studio.refuses(DRAW, read, "invalid_input", "overview");
}

#[test]
fn too_many_colours_are_folded_and_counted() {
    let image = Image::from_fn([0, 0, 9, 9].into(), |at| Color::rgb((at.y * 10 + at.x) as u32));
    let read = Studio::holding(&image).ok(READ, json!({}));
    let kept = read["palette"].as_object().unwrap().len();
    assert!(kept >= 64);
    assert_eq!(json!([read["exact"], read["scale"], read["folded"]]), json!([false, null, 100 - kept]));
}

#[test]
fn rows_with_more_colours_than_keys_are_paged_exactly() {
    let (mut studio, mut copy) = (noise(300, 3), Studio::sized(300, 3));
    let pages = studio.pages(json!({"exact": true}));
    assert!(pages.len() >= 12 && pages[1].get("canvas").is_none());
    copy.redraw(&pages);
    assert_eq!(copy.cel(), studio.cel());
}

#[test]
fn a_cursor_goes_stale_only_when_its_region_changes() {
    let mut studio = noise(64, 8);
    let next = json!({"cursor": studio.ok(READ, json!({"exact": true, "region": [0, 0, 63, 3]}))["cursor"]});
    let page = studio.ok(READ, next.clone());
    studio.ok(READ, json!({"exact": true}));
    studio.person_fills([0, 7, 0, 7], 'k');
    let again = studio.ok(READ, next.clone());
    assert_eq!(json!([again["origin"], again["palette"]]), json!([[0, 1], page["palette"]]));
    studio.person_fills([0, 3, 0, 3], 'k');
    studio.refuses(READ, next, "stale_cursor", "Read again");
}

#[test]
fn since_gives_the_net_difference_and_who_made_it() {
    let mut studio = Studio::showing("kkkk");
    studio.person_fills([0, 0, 0, 0], '.');
    studio.ops("c r;px 2 0");
    let read = studio.ok(READ, json!({"since": 1}));
    assert_eq!(json!([read["origin"], read["rows"], read["exact"]]), json!([[0, 0], ["-.r"], true]));
    assert_eq!(
        read["changes"],
        json!([{"revision": 2, "by": "person", "what": "pencil stroke", "bounds": [0, 0, 0, 0]},
            {"revision": 3, "by": "agent", "what": "drawing", "bounds": [2, 0, 2, 0]}])
    );
    assert_eq!(studio.ok(READ, json!({"since": 3}))["rows"], json!([]));
}

#[test]
fn since_lists_the_latest_twenty_changes_and_their_total() {
    let mut studio = Studio::sized(30, 1);
    (0..30).for_each(|x| studio.person_fills([x, 0, x, 0], 'k'));
    let read = studio.ok(READ, json!({"since": 0}));
    assert_eq!(
        json!([read["changes"][0]["revision"], read["changes"][19]["revision"], read["changesTotal"]]),
        json!([11, 30, 30])
    );
}

#[test]
fn a_fix_in_one_frame_reaches_the_others_by_one_read_and_one_draw() {
    let mut studio = Studio::showing("kkk");
    studio.arrange("add-frame", json!({"count": 2, "copy": true}));
    let revision = studio.draw(json!({"frame": 3, "rows": [".b"]}))["revision"].clone();
    studio.person_fills([0, 0, 0, 0], 'r');
    studio.person_fills([2, 0, 2, 0], '.');
    let fix = studio.ok(READ, json!({"since": revision}));
    studio.ok(DRAW, with(fix, json!({"frame": "2-3"})));
    assert_eq!(studio.frames(0), ["rk.", "rk.", "rb."]);
}

#[test]
fn shade_runs_from_dark_to_light_and_is_at_most_48_a_side() {
    let mut studio = Studio::first();
    studio.ops("px 0 0;c #fff;px 2 0");
    let read = studio.ok(READ, json!({"shade": true}));
    assert_eq!(json!([read["shaded"], read["rows"]]), json!([["@.:"], null]));
    let read = studio.ok(READ, json!({"shade": true, "region": [0, 0, 95, 1]}));
    assert_eq!(read["shaded"], json!([format!("{:.<48}", "@:")]));
}

#[test]
fn help_is_alone_in_its_result_and_its_examples_draw() {
    let mut studio = Studio::first();
    let read = studio.ok(READ, json!({"help": true}));
    assert_eq!(Vec::from_iter(read.as_object().unwrap().keys()), ["ok", "revision", "help"]);
    for example in read["help"].as_str().unwrap().lines().filter(|line| line.starts_with('{')) {
        studio.ok(DRAW, serde_json::from_str(example).unwrap());
        studio.ops("c #e43;px -9 -9");
    }
    assert!(studio.session.revision() >= 3);
}

#[test]
fn a_foreseen_read_gives_the_same_answer_also_when_the_art_has_changed_since() {
    let mut art = noise(900, 700);
    art.person_does(art.filling([0, 0, 899, 99], '.')).unwrap();
    for input in
        [json!({}), json!({"region": [3, 5, 890, 690]}), json!({"shade": true}), json!({"exact": true})]
    {
        for changes in [false, true] {
            let [mut plain, mut ahead] = [0, 1].map(|_| Studio::of(art.document().clone()));
            let mut pieces = 0;
            let precomputed = large_read(&ahead.session, READ, &input).unwrap().precompute(async || {
                pieces += 1;
                Ok(())
            });
            ahead.agent.precomputed = Some(precomputed.now_or_never().unwrap().unwrap());
            assert!(pieces > 100, "{input}");
            for studio in [&mut plain, &mut ahead].into_iter().filter(|_| changes) {
                studio.person_fills([0, 0, 500, 500], 'r');
            }
            assert_eq!(ahead.ok(READ, input.clone()), plain.ok(READ, input.clone()), "{input}");
        }
    }
    assert!(large_read(&art.session, READ, &json!({"region": [0, 0, 99, 99]})).is_none());
}
