//! Scaling, turning and skewing, by handles, by typed values and by the agent.

use crate::person::Person;
use crate::seeded::cases;
use crate::studio::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::Image;
use pixel_duet_core::edit::{Clip, Motion};
use pixel_duet_core::geometry::{Mask, Placement, Point, Rect, point};
use pixel_duet_core::raster::{Shape, connected};
use proptest::prelude::*;
use serde_json::json;
use std::collections::BTreeSet;

fn picture() -> impl Strategy<Value = Image> {
    (1..9, 1..9, -70..70, proptest::collection::vec(0..5_usize, 64)).prop_map(
        |(width, height, left, keys)| {
            let pixels =
                keys.iter().take((width * height) as usize).map(|key| color(b".krgb"[*key].into())).collect();
            Image { bounds: Rect::sized(point(left, -3), width, height), pixels }
        },
    )
}

fn placed(image: &Image, change: impl Fn(Placement) -> Placement) -> Image {
    let clip = Studio::first()
        .session
        .sent(
            &Clip::from(image),
            pixel_duet_core::edit::TransferKind::Placed(change(Placement::of(image.bounds))),
        )
        .unwrap();
    clip.cel.image(clip.mask.bounds().unwrap())
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn scaling_by_whole_factors_is_exact_and_comes_back(image in picture(), across in 1..6, down in 1..6) {
        let (origin, [width, height]) = (image.bounds.origin(), [image.bounds.width(), image.bounds.height()]);
        let large = placed(&image, |whole| whole.sized([width * across, height * down]));
        let wanted = |at: Point| image.pixel(origin + point((at.x - origin.x) / across, (at.y - origin.y) / down));
        prop_assert_eq!(&large, &Image::from_fn(Rect::sized(origin, width * across, height * down), wanted));
        prop_assert_eq!(placed(&large, |whole| whole.sized([width, height])), image);
    }

    #[test]
    fn right_angles_are_exact(image in picture(), quarters in -4..5_i32, detour in 0..90_i32) {
        let turned = placed(&image, |whole| whole.turned_to(detour.into()).turned_to(f64::from(quarters * 90)));
        let clip = (0..quarters.rem_euclid(4)).fold(Clip::from(&image), |clip, _| clip.moved(Motion::Rotate));
        prop_assert_eq!(grid(&turned), grid(&clip.cel.image(clip.mask.bounds().unwrap())));
    }

    #[test]
    fn no_transform_adds_a_colour(image in picture(), angle in 0..360_i32, size in [-20..20_i32, 1..20], skew in -80..80_i32) {
        prop_assume!(size[0] != 0);
        let result = placed(&image, |whole| whole.reshaped(size, [skew.into(), 0.0], [0.0; 2]).turned_to(angle.into()));
        let known: BTreeSet<Color> = image.pixels.iter().copied().chain([Color::EMPTY]).collect();
        prop_assert!(result.pixels.iter().all(|color| known.contains(color)));
    }

    /// The green stands for all that is inside, and the outline may be darker or lighter than it.
    #[test]
    fn a_turned_outline_stays_closed(
        corners in proptest::collection::vec((0..30, 0..30), 3..7), angle in 1..360_i32, is_light in any::<bool>(),
    ) {
        let points = corners.into_iter().map(|(x, y)| point(x, y)).collect();
        let body = Shape::Polygon { points, filled: true }.mask();
        let (outline, ink) = (body.fringe(), if is_light { Color::rgb(0xffffff) } else { Color::BLACK });
        let paint = |at| if body.contains(at) { color('g') } else if outline.contains(at) { ink } else { Color::EMPTY };
        let turned = placed(&Image::from_fn(outline.bounds().unwrap(), paint), |whole| whole.turned_to(angle.into()));
        let inside = Mask::of_points(turned.bounds.points().filter(|at| turned.pixel(*at) == color('g')));
        prop_assert!(inside.fringe().points().all(|at| turned.pixel(at) == ink), "{}", grid(&turned));
    }

    #[test]
    fn a_turned_ring_holds_a_fill(width in 7..40, height in 7..40, angle in 1..360_i32, is_on_paper in any::<bool>()) {
        let (rect, ground) = (Rect::sized(point(0, 0), width, height), if is_on_paper { color('g') } else { Color::EMPTY });
        let ring = Shape::Ellipse { rect, filled: false }.mask();
        let image = Image::from_fn(rect.grown(3), |at| if ring.contains(at) { Color::BLACK } else { ground });
        let turned = placed(&image, |whole| whole.turned_to(angle.into()));
        let open = Mask::of_points(turned.bounds.grown(1).points().filter(|at| turned.pixel(*at) != Color::BLACK));
        let filled = connected(&open, Point::under(rect.centre()), None);
        prop_assert!(filled.bounds().is_some_and(|filled| turned.bounds.encloses(filled)), "{}", grid(&turned));
    }
}

#[test]
fn an_eye_survives_every_angle() {
    let face = Image::from_fn([0, 0, 8, 8].into(), |at| color(if at == point(2, 3) { 'k' } else { 'g' }));
    for angle in 0..360 {
        assert!(grid(&placed(&face, |whole| whole.turned_to(angle.into()))).contains('k'), "{angle}");
    }
}

fn with_handles() -> Person {
    let mut person =
        Person::showing("........ ........ ..rg.... ..bk.... ........ ........ ........ ........");
    person.select([2, 2, 3, 3]).keys("Shift+T");
    person
}

#[test]
fn a_handle_scales_with_a_preview_as_one_step() {
    let mut person = with_handles();
    let (before, doubled) =
        (person.grid(), "........ ........ ..rrgg.. ..rrgg.. ..bbkk.. ..bbkk.. ........ ........");
    person.ui.pointer_down(person.contact([4.0, 4.0]), 0, Default::default());
    person.ui.pointer_move(person.contact([6.1, 5.9]), false);
    assert_eq!((person.shown(), person.grid()), (doubled.into(), before.clone()));
    assert_eq!((person.release().grid(), person.steps()), (doubled.into(), 2));
    assert_eq!(person.keys("Ctrl+z").grid(), before);
}

#[test]
fn a_handle_pulled_across_flips() {
    assert_eq!(&with_handles().pull([4.0, 3.0], [0.0, 3.0]).grid()[18..35], "gr...... kb......");
}

#[test]
fn every_transform_starts_from_the_original_until_it_is_dropped() {
    let mut person = with_handles();
    let before = person.grid();
    person.pull([4.0, 4.0], [3.0, 3.0]).keys("ArrowRight ArrowLeft");
    assert_eq!(person.painted().count(), 1);
    for angle in [33.0, 0.0] {
        person.ui.place_anew(|old| old.turned_to(angle)).unwrap();
    }
    assert_eq!(person.pull([3.0, 3.0], [4.0, 4.0]).grid(), before);
    person.pull([4.0, 4.0], [3.0, 3.0]).keys("Escape").pull([3.0, 3.0], [4.0, 4.0]);
    assert_eq!(&person.grid()[18..35], "..kk.... ..kk....");
}

#[test]
fn a_drag_outside_turns_about_the_pivot_which_moves_at_no_step() {
    let mut person = with_handles();
    assert_eq!(person.pull([3.0, 3.0], [4.0, 4.0]).steps(), 1);
    let turned = "........ ........ ....br.. ....kg.. ........ ........ ........ ........";
    assert_eq!(person.pull([4.0, 0.5], [7.5, 4.1]).grid(), turned);
}

#[test]
fn snapping_keeps_the_shape_and_whole_steps() {
    let mut person = with_handles();
    person.ui.adjust(|settings| settings.constrains = true);
    assert_eq!(person.pull([4.0, 4.0], [6.2, 4.5]).ui.overlay().placement.unwrap().size, [4, 4]);
    assert_eq!(person.pull([4.0, 0.5], [6.1, 0.5]).ui.overlay().placement.unwrap().angle, 30.0);
}

#[test]
fn a_side_handle_skews() {
    let mut person = with_handles();
    person.ui.adjust(|settings| settings.skews = true);
    assert_eq!(&person.pull([3.0, 2.0], [5.2, 2.0]).grid()[18..35], "....rg.. ...bk...");
}

#[test]
fn a_copied_frame_goes_on_from_the_same_original() {
    let mut person = with_handles();
    let before = person.grid();
    person.pull([4.0, 4.0], [3.0, 3.0]).choose("Duplicate frame");
    assert_eq!(person.pull([3.0, 3.0], [4.0, 4.0]).grid(), before);
    assert_eq!(person.keys(",").painted().count(), 1);
}

#[test]
fn with_nothing_selected_the_handles_are_on_each_cels_own_art() {
    let mut person = Person::showing("rg.. ....");
    person.keys("Shift+T").choose("Duplicate frame").pull([2.0, 1.0], [4.0, 2.0]);
    assert_eq!((person.grid(), person.ui.session.selection.is_none()), ("rrgg rrgg".into(), true));
    assert_eq!(person.keys(",").ui.overlay().placement.unwrap().size, [2, 1]);
}

#[test]
fn nothing_and_too_much_are_refused_in_words() {
    let mut person = with_handles();
    let before = person.grid();
    for (size, angle, words) in [([0, 2], 0.0, "size of 0"), ([4000, 4000], 45.0, "too large")] {
        person.ui.perform(move |ui| ui.place_anew(|old| old.sized(size).turned_to(angle)));
        assert!(person.told().contains(words) && person.grid() == before);
    }
    let mut studio = Studio::showing("rg");
    studio.refuses(
        SELECTION,
        json!({"op": "scale", "region": [0, 0, 1, 0], "size": [0, 1]}),
        "invalid_input",
        "size",
    );
    studio.refuses(
        SELECTION,
        json!({"op": "scale", "region": [0, 0, 1, 0], "size": [5000, 1]}),
        "limit_exceeded",
        "size",
    );
    studio.refuses(
        SELECTION,
        json!({"op": "rotate", "region": [0, 0, 3999, 3999], "angle": 45}),
        "limit_exceeded",
        "too large",
    );
    studio.refuses(
        DOCUMENT,
        json!({"op": "batch", "steps": vec![json!({"op": "scale", "factor": 2}); 2]}),
        "limit_exceeded",
        "one scale",
    );
    studio.refuses(DOCUMENT, json!({"op": "scale", "factor": 0}), "invalid_input", "factor");
    studio.refuses(DOCUMENT, json!({"op": "scale", "factor": 4000}), "limit_exceeded", "8000×4000");
}

#[test]
fn the_agent_gets_what_the_person_does() {
    let art = "........ ..kkk... ..krrk.. ..kgrk.. ...kk... ........ ........ ........";
    let (mut person, mut studio) = (Person::showing(art), Studio::showing(art));
    person.select([2, 1, 5, 4]).ui.place_anew(|old| old.turned_to(30.0)).unwrap();
    studio.select("rotate", json!({"region": [2, 1, 5, 4], "angle": 30}));
    assert!(studio.grid() == person.grid() && studio.grid() != art);
}

#[test]
fn the_agent_scales_to_a_place_and_turns_copies_into_other_frames() {
    let mut studio = Studio::showing("rg... ..... .....");
    studio.arrange("add-frame", json!({}));
    studio.select("rotate", json!({"region": [0, 0, 1, 0], "angle": 90, "pivot": [0, 0], "toFrame": "2"}));
    studio.select("scale", json!({"region": [0, 0, 1, 0], "size": [4, 2], "to": [1, 1]}));
    assert_eq!(studio.frames(0), ["..... .rrgg .rrgg", "r.... g.... ....."]);
}

#[test]
fn the_sprite_scales_with_its_frames_slices_grid_and_tiles_and_comes_back() {
    let mut studio = Studio::showing("rg.. kb..");
    studio.arrange(
        "add-layer",
        json!({"name": "Map", "kind": "tilemap", "cell": [2, 2], "region": [0, 0, 1, 1]}),
    );
    studio.ok(DRAW, json!({"layer": "Map", "tiles": {"t": "1x"}, "rows": [".t"]}));
    studio.arrange("slice", json!({"name": "Box", "region": [1, 0, 2, 1], "pivot": [2, 1]}));
    studio.arrange("set-grid", json!({"cell": [2, 1]}));
    let before = studio.document().clone();
    assert_eq!(studio.arrange("scale", json!({"factor": 2}))["canvas"], json!([0, 0, 7, 3]));
    assert_eq!(studio.grid(), "rrggggrr rrggggrr kkbbbbkk kkbbbbkk");
    let info = studio.arrange("info", json!({}));
    assert_eq!(
        (&info["slices"][0]["region"], &info["slices"][0]["pivot"]),
        (&json!([2, 0, 5, 3]), &json!([4, 2]))
    );
    assert_eq!(studio.document().grid.unwrap().size(), [4, 2]);
    studio.refuses(DOCUMENT, json!({"op": "scale", "size": [7, 4]}), "invalid_input", "whole pixels");
    studio.arrange("scale", json!({"size": [4, 2]}));
    assert!(*studio.document() == before);
    studio.edit("undo");
    studio.edit("undo");
    assert!(*studio.document() == before);
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn a_scaled_sprite_is_its_picture_resized(image in picture(), size in [1..30_i32, 1..30]) {
        let mut studio = Studio::holding(&image);
        studio.arrange("scale", json!({"size": size}));
        prop_assert_eq!(studio.grid(), grid(&image.resized(size[0], size[1])));
    }
}

#[test]
fn trimming_keeps_the_art_of_every_frame() {
    let mut studio = Studio::showing(".... .r.. ....");
    studio.arrange("add-frame", json!({}));
    studio.draw(json!({"ops": "px 2 2", "frame": 2}));
    studio.arrange("trim", json!({}));
    assert_eq!(studio.frames(0), ["r. ..", ".. .k"]);
    Studio::sized(2, 2).refuses(DOCUMENT, json!({"op": "trim"}), "not_found", "Nothing is painted");
}
