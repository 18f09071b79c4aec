//! Ranges, clipping, references, onion skin, the palette's order and the isometric grid.

use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::exchange::{Export, ImportOptions};
use pixel_duet_core::document::{Document, Image};
use pixel_duet_core::format;
use pixel_duet_core::geometry::point;
use serde_json::json;

fn three_frames() -> Person {
    let mut studio = Studio::showing("r.");
    studio.arrange("add-frame", json!({"count": 2}));
    studio.draw(json!({"rows": ["g"], "frame": 2}));
    studio.draw(json!({"rows": ["b"], "frame": 3}));
    Person::at(studio)
}

fn frames(person: &mut Person, layer: usize) -> String {
    person.agent(|studio| studio.frames(layer).join(" "))
}

fn saved_and_opened(document: &Document) -> Document {
    let file = format::export(document, &Export::whole(document), true, &|_| ()).unwrap();
    format::import(&file.bytes, &ImportOptions::default(), &|_| ()).unwrap().document
}

#[test]
fn a_range_is_reversed_and_drawn_on_as_one_step_each() {
    let mut person = three_frames();
    assert_eq!(frames(person.keys("> >").choose("Reverse frames"), 0), "b. g. r.");
    assert_eq!(frames(person.drag(&[[1, 0]]), 0), "bk g. r.");
    assert_eq!(frames(person.choose("Draw on all these cels").keys("e").drag(&[[0, 0]]), 0), ".k .. ..");
    assert_eq!(
        frames(person.keys("d").drag(&[[0, 0]]).choose("Draw on all these cels").keys("Enter"), 0),
        "kk .. .."
    );
    assert_eq!(frames(person.keys("Ctrl+z Ctrl+z Ctrl+z Ctrl+z"), 0), "r. g. b.");
}

#[test]
fn cels_are_copied_and_moved_to_other_frames_and_layers() {
    let mut person = three_frames();
    assert_eq!(
        frames(person.keys(">").choose("Copy cels").keys("Escape").choose("Paste cels"), 0),
        "r. r. g."
    );
    assert!(person.keys(".").choose("Paste cels").told().contains("Add some first"));
    person.keys("<").choose("Cut cels").choose("Add layer").keys(",").choose("Paste cels");
    assert_eq!([frames(&mut person, 0), frames(&mut person, 1)], ["r. .. ..", "r. g. .."]);
}

#[test]
fn several_layers_move_are_copied_and_go_together() {
    let mut person = Person::sized(1, 1);
    let names = |person: &mut Person| {
        Vec::from_iter(person.document().layers.iter().map(|layer| layer.name[6..].to_owned())).join(",")
    };
    person.choose("Add layer").choose("Add layer").choose("Extend the range down");
    assert_eq!(names(person.choose("Move layer down")), "2,3,1");
    assert_eq!(names(person.choose("Delete layer")), "1");
    person.keys("Ctrl+z Escape").choose("Extend the range down");
    assert_eq!(names(person.choose("Duplicate layer")), "2,3,3 2,1,1 2");
}

#[test]
fn a_clipped_layer_shows_only_over_its_base_and_merges_so() {
    let mut studio = Studio::showing(".rr.");
    for (name, row) in [("Shade", "gg.."), ("Light", "..bb")] {
        studio.arrange("add-layer", json!({"name": name}));
        studio.draw(json!({"rows": [row], "layer": name}));
        studio.arrange("set-layer", json!({"layer": name, "clip": true}));
    }
    assert_eq!(studio.grid(), ".gb.");
    assert_eq!(Studio::of(saved_and_opened(studio.document())).grid(), ".gb.");
    studio.ops("px 0 0");
    assert_eq!(studio.grid(), "ggb.");
    studio.arrange("set-layer", json!({"layer": "Layer 1", "visible": false}));
    assert_eq!(studio.grid(), "....");
    studio.edit("undo");
    for name in ["Light", "Shade"] {
        studio.arrange("merge-layer", json!({"layer": name}));
        assert_eq!(studio.grid(), "ggb.");
    }
}

#[test]
fn a_group_can_be_a_base_and_can_be_clipped() {
    let mut studio = Studio::sized(3, 1);
    for (group, row, clip) in [("Body", "rr.", false), ("Paint", ".gg", true)] {
        studio.arrange("add-layer", json!({"name": group, "kind": "group", "clip": clip}));
        studio.arrange("add-layer", json!({"name": row, "parent": group}));
        studio.draw(json!({"rows": [row], "layer": row}));
    }
    assert_eq!(studio.grid(), "rg.");
}

/// Four pixels of reference to each of the canvas's.
fn with_reference() -> Person {
    let mut person = Person::showing(".k ..");
    let photo = Image::from_fn([0, 0, 3, 3].into(), |at| Color::rgb(0x100 * at.y as u32 + at.x as u32 + 1));
    person.ui.add_reference(photo, "Photo").unwrap();
    person
}

fn picked(person: &mut Person, at: [f64; 2]) -> Color {
    person.keys("i").pull(at, at).ui.settings().primary
}

#[test]
fn a_reference_is_picked_from_at_its_own_resolution_and_is_no_part_of_the_art() {
    let mut person = with_reference();
    assert_eq!((person.grid(), person.ui.scene().references[0].is_over), (".k ..".into(), true));
    assert_eq!(
        [[0.2, 1.2], [0.7, 1.7], [1.5, 0.5]].map(|at| picked(&mut person, at)),
        [0x201, 0x302, 0].map(Color::rgb)
    );
    person.choose("Add frame").choose("The art's colours").choose("Indexed colour");
    assert_eq!((person.document().palette.len(), picked(&mut person, [1.7, 0.2])), (2, Color::rgb(4)));
}

#[test]
fn a_reference_moves_scales_and_is_saved_with_its_place() {
    let mut person = with_reference();
    let layer = person.document().layers[1].id;
    person.ui.go_to(None, Some(layer)).unwrap();
    assert!(person.drag(&[[0, 0]]).told().contains("reference"));
    person.keys("v").drag(&[[0, 0], [1, 0]]).choose("Move layer down");
    person.agent(|studio| studio.arrange("scale", json!({"factor": 2})));
    person.agent(|studio| studio.arrange("resize", json!({"region": [0, 0, 2, 1]})));
    for document in [person.document(), &saved_and_opened(person.document())] {
        let reference = &document.references(document.frames[0].id)[0];
        assert_eq!((reference.target, reference.is_over), ([2, 0, 5, 3].into(), false));
        assert_eq!(reference.color_at([5.5, 3.5]), Color::rgb(0x304));
    }
}

#[test]
fn a_reference_outlives_its_frame_and_all_that_is_meant_for_the_art() {
    let mut person = with_reference();
    person
        .choose("Extend the range up")
        .choose("Cut cels")
        .keys("Escape")
        .choose("Add frame")
        .keys(",")
        .choose("Delete frame");
    person.agent(|studio| {
        studio.draw(json!({"ops": "c -;rect 0 0 3 3 f", "layer": "*"}));
        studio.edit("clear-canvas");
        studio.refuses(DRAW, json!({"ops": "px 0 0", "layer": "Photo"}), "locked", "reference");
    });
    assert_eq!(picked(&mut person, [0.2, 0.2]), Color::rgb(1));
    let doubled = Export { size: [4, 4], ..Export::whole(person.document()) };
    let file = format::export(person.document(), &doubled, true, &|_| ()).unwrap();
    let opened = format::import(&file.bytes, &ImportOptions::default(), &|_| ()).unwrap().document;
    assert_eq!(opened.references(opened.frames[0].id)[0].color_at([3.5, 3.5]), Color::rgb(0x304));
}

#[test]
fn merging_away_the_base_of_a_clipped_layer_is_asked_about() {
    let mut person = Person::showing("r.");
    person
        .choose("Add layer")
        .choose("Add layer")
        .choose("Clip to the layer below")
        .choose("Extend the range down")
        .keys("Escape");
    assert!(person.choose("Merge down").told().contains("clipped layer"));
}

#[test]
fn onion_skin_shows_as_many_frames_as_asked_and_goes_round_a_tag() {
    let mut studio = Studio::sized(5, 1);
    studio.arrange("add-frame", json!({"count": 4}));
    for frame in 0..5 {
        studio.draw(json!({"ops": format!("px {frame} 0"), "frame": frame + 1}));
    }
    studio.arrange("tag", json!({"name": "walk", "frame": "1-4"}));
    let mut person = Person::at(studio);
    person.choose("Onion skin");
    for (frames, loops, shown) in
        [([1, 1], false, "k?..."), ([1, 4], false, "k????"), ([1, 0], true, "k..?."), ([0, 8], true, "k???.")]
    {
        (person.ui.preferences.onion_frames, person.ui.preferences.onion_loops) = (frames, loops);
        assert_eq!(person.shown(), shown);
    }
}

#[test]
fn sorting_a_palette_and_adding_a_ramp_leave_indexed_art_as_it_is() {
    let mut studio = Studio::showing("rgbk");
    studio.arrange("set-palette", json!({"colors": ["#0f0", "#00f", "#f00", "#000"]}));
    let mut person = Person::at(studio);
    let palette = |person: &mut Person| person.document().palette.clone();
    person.choose("Indexed colour");
    assert_eq!(palette(person.choose("Sort by lightness")), ['.', 'k', 'b', 'r', 'g'].map(color));
    assert_eq!(palette(person.choose("Sort by hue")), ['.', 'k', 'r', 'g', 'b'].map(color));
    person.ui.add_ramp(pixel_duet_core::color::ramp(color('r'), 3, 10)).unwrap();
    assert_eq!(
        (person.grid(), palette(&mut person).len(), person.ui.session.ramp.len()),
        ("rgbk".into(), 8, 3)
    );
}

#[test]
fn an_isometric_grid_is_saved_and_lines_snap_to_its_crossings() {
    let mut studio = Studio::sized(9, 5);
    studio.arrange("set-grid", json!({"cell": [8, 4], "isometric": true}));
    assert!(saved_and_opened(studio.document()).isometric);
    let mut person = Person::at(studio);
    let line = person.keys("Shift+S l").drag(&[[1, 2], [5, 0]]).painted();
    assert!(line.contains(point(0, 2)) && line.bounds() == Some([0, 0, 4, 2].into()));
}
