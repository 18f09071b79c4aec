//! In-betweens, moving a range of cels at once, and what squashing and turning keep of a sprite.

use crate::data::shared_files;
use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::color::{Color, census};
use pixel_duet_core::document::Image;
use pixel_duet_core::geometry::{Point, Rect, point};
use serde_json::{Value, json};

fn posed(width: i32, height: i32, frames: usize, first: &str, last: &str) -> Studio {
    let mut studio = Studio::sized(width, height);
    studio.arrange("add-frame", json!({"count": frames - 1}));
    studio.draw(json!({"ops": first, "frame": 1}));
    studio.draw(json!({"ops": last, "frame": frames}));
    studio
}

#[test]
fn in_betweens_move_on_whole_pixels_with_their_easing() {
    for (easing, wanted) in
        [("linear", [0, 4, 8, 12, 16]), ("in", [0, 1, 4, 9, 16]), ("out", [0, 7, 12, 15, 16])]
    {
        let mut studio = posed(18, 1, 5, "c r;px 0 0;c g;px 1 0", "c r;px 16 0;c g;px 17 0");
        let before = studio.document().clone();
        studio.arrange("in-betweens", json!({"frame": "all", "easing": easing}));
        assert_eq!(
            Vec::from_iter(studio.frames(0).iter().map(|row| row.find("rg").unwrap())),
            wanted,
            "{easing}"
        );
        studio.edit("undo");
        assert!(*studio.document() == before);
    }
}

#[test]
fn in_betweens_find_a_swing_and_its_pivot() {
    let mut studio = posed(9, 9, 3, "c k;line 0 8 0 1;c r;px 0 0", "c k;line 0 8 7 8;c r;px 8 8");
    studio.arrange("in-betweens", json!({"frame": "all"}));
    let middle = studio.frames(0).remove(1);
    let rows = Vec::from_iter(middle.split(' '));
    assert!((0..5).all(|step| rows[8 - step].as_bytes()[step] == b'k'), "{middle}");
}

#[test]
fn in_betweens_say_what_they_lack() {
    let mut studio = posed(4, 4, 3, "c r;px 0 0", "c -;px 0 0");
    studio.refuses(
        DOCUMENT,
        json!({"op": "in-betweens", "frame": "all"}),
        "invalid_input",
        "empty in the last frame",
    );
    studio.refuses(DOCUMENT, json!({"op": "in-betweens", "frame": "1-2"}), "invalid_input", "three frames");
}

#[test]
fn moving_and_flipping_act_on_the_whole_range_in_one_step() {
    let mut person = Person::at(posed(4, 1, 2, "c r;px 0 0;c k;px 1 0", "c g;px 0 0;c k;px 1 0"));
    person.choose("Next frame").choose("Extend the range back");
    let steps = person.steps();
    person.choose("Move").drag(&[[0, 0], [1, 0]]);
    assert_eq!(person.agent(|studio| studio.frames(0)), [".rk.", ".gk."]);
    person.select([0, 0, 2, 0]).choose("Flip left-right");
    assert_eq!(person.agent(|studio| studio.frames(0)), ["kr..", "kg.."]);
    assert_eq!(person.steps(), steps + 2);
}

#[test]
fn each_entry_of_at_can_have_its_own_rows() {
    let mut studio = posed(2, 1, 2, "c -;px 0 0", "c -;px 0 0");
    studio.draw(json!({"at": [{"frame": 1, "rows": ["rg"]}, {"frame": 2, "rows": ["b"], "origin": [1, 0]}]}));
    assert_eq!(studio.frames(0), ["rg", ".b"]);
}

const SIDES: [Point; 4] = [point(1, 0), point(0, 1), point(-1, 0), point(0, -1)];

fn edge_colors(image: &Image) -> Vec<Color> {
    let is_edge = |at: &Point| SIDES.iter().any(|side| image.pixel(*at + *side).is_empty());
    image.painted().points().filter(is_edge).map(|at| image.pixel(at)).collect()
}

/// The colours that only lone pixels inside the art have, and that stand out there.
fn features(image: &Image) -> Vec<Color> {
    let stands_out = |at: Point| {
        let differs =
            |other: Color| !other.is_empty() && other.lightness().abs_diff(image.pixel(at).lightness()) >= 48;
        SIDES.iter().all(|side| differs(image.pixel(at + *side)))
    };
    let colors = census(&image.pixels).into_iter().map(|(color, _)| color).filter(|color| !color.is_empty());
    colors
        .filter(|color| image.bounds.points().filter(|at| image.pixel(*at) == *color).all(stands_out))
        .collect()
}

fn transformed(sprite: &Image, op: &str, fields: Value) -> Image {
    let mut studio = Studio::holding(
        &sprite.cropped(sprite.bounds.grown(sprite.bounds.width().max(sprite.bounds.height()) / 2)),
    );
    studio.select(op, with(json!({"region": sprite.bounds}), fields));
    studio.cel().image(studio.document().bounds)
}

/// Whole small sprites, and the first cell of each sheet of 16×16 ones.
fn sprites() -> Option<Vec<Image>> {
    let sprites = shared_files("art", &[".png"])?.into_iter().flat_map(|path| {
        let document =
            pixel_duet_core::format::import(&std::fs::read(path).unwrap(), &Default::default(), &|_| ())
                .unwrap()
                .document;
        let (stack, bounds) = (document.stack(document.frames[0].id), document.bounds);
        let is_sheet = bounds.width() == 64 && bounds.height() % 16 == 0;
        let region = if is_sheet { Rect::sized(point(0, 0), 16, 16) } else { bounds };
        (region.area() <= 100 * 100).then(|| stack.image(region))
    });
    Some(sprites.collect())
}

#[test]
fn squashing_and_turning_keep_the_outlines_and_small_features_of_artists_sprites() {
    let Some(sprites) = sprites() else { return };
    let [mut outlines, mut details] = [[0; 3]; 2];
    for sprite in &sprites {
        let (width, height) = (sprite.bounds.width(), sprite.bounds.height());
        let edge = census(&edge_colors(sprite));
        let squashes = [[85, 100], [100, 70], [120, 80]]
            .map(|[across, down]| [width * across / 100, height * down / 100]);
        let squashed = squashes.map(|size| {
            (transformed(sprite, "scale", json!({"size": size})), Some(sprite.resized(size[0], size[1])))
        });
        let turned = [15, 30, 45].map(|angle| (transformed(sprite, "rotate", json!({"angle": angle})), None));
        for (ours, sampled) in squashed.into_iter().chain(turned) {
            let tally = |counts: &mut [usize; 3], holds: &dyn Fn(&Image) -> bool| {
                *counts = [
                    counts[0] + 1,
                    counts[1] + usize::from(holds(&ours)),
                    counts[2] + usize::from(sampled.as_ref().is_some_and(|image| !holds(image))),
                ];
            };
            if let [(outline, _)] = edge[..] {
                tally(&mut outlines, &|image| edge_colors(image).iter().all(|color| *color == outline));
            }
            for color in features(sprite) {
                tally(&mut details, &|image| image.pixels.contains(&color));
            }
        }
    }
    println!(
        "tried, kept, and squashes that plain sampling breaks: outlines {outlines:?}, features {details:?}"
    );
    assert!(outlines[0] >= 30 && outlines[1] == outlines[0] && outlines[2] > 0, "{outlines:?}");
    assert_eq!(details[1], details[0]);
}

#[test]
fn a_squash_keeps_both_eyes() {
    for height in 5..8 {
        let mut studio =
            Studio::showing("kkkkkkkk kggggggk kggggggk kggggggk kgkggkgk kggggggk kggggggk kkkkkkkk");
        studio.select("scale", json!({"region": [0, 0, 7, 7], "size": [8, height]}));
        assert_eq!(studio.grid().matches("kgkggkgk").count(), 1, "{}", studio.grid());
    }
}

#[test]
fn art_that_is_being_moved_leaves_no_copy_when_the_colour_mode_changes_under_it() {
    for tool in ["Move", "Transform"] {
        let mut person = Person::showing("rrr..... rrr..... rrr.....");
        person.select([0, 0, 2, 2]).choose(tool).hold(Default::default(), &[[1, 2], [4, 2]]);
        person.agent(|studio| studio.arrange("set-mode", json!({"mode": "indexed"})));
        assert_eq!(person.release().grid(), "...rrr.. ...rrr.. ...rrr..", "{tool}");
    }
}

#[test]
fn a_slip_in_the_rows_of_an_entry_is_named_and_ragged_rows_are_none() {
    let at = json!([{"rows": ["r", "rrr", "rr", "rrrr"]}, {"rows": ["gg", "gg", "g"]}]);
    let warnings = Studio::sized(4, 4).draw(json!({"at": at}))["warnings"].clone();
    assert_eq!(warnings, json!(["at 2: Most rows are 2 long, but not row 3 (1 in all)."]));
}
