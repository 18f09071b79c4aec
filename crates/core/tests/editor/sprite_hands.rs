//! A person's gestures and commands on grids, slices, ranges, swatches and tiles.

use crate::person::Person;
use crate::studio::color;
use pixel_duet_core::document::SliceShape;
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::gesture::{Press, SlicePart, TileMode};
use serde_json::json;

#[test]
fn art_that_is_moved_off_the_edge_comes_back_after_the_selection_is_gone() {
    let mut person = Person::showing("rgb");
    person.select([0, 0, 2, 0]).keys("v ArrowRight ArrowRight Escape");
    assert_eq!(person.grid(), "..r");
    person.agent(|agent| agent.arrange("resize", json!({"region": [1, 0, 2, 0]})));
    assert_eq!(person.keys("ArrowLeft ArrowLeft").grid(), "gb");
}

#[test]
fn shapes_selections_and_moves_snap_to_the_grid() {
    let mut person = Person::sized(7, 2);
    person.agent(|agent| agent.arrange("set-grid", json!({"region": [1, 0, 2, 1]})));
    assert_eq!(person.keys("Shift+S u").drag(&[[2, 0], [1, 0]]).grid(), ".kk.... .kk....");
    person.keys("m").drag(&[[2, 0], [2, 1]]).drag(&[[1, 0], [4, 0]]);
    assert_eq!(person.grid(), ".....kk .....kk");
}

#[test]
fn a_slice_is_drawn_given_a_centre_and_a_pivot_resized_and_moved_in_one_frame() {
    let mut person = Person::sized(16, 16);
    person.choose("Add frame").keys("Shift+C").drag(&[[1, 1], [6, 6]]);
    for (part, path) in [
        (SlicePart::Center, [[3, 3], [4, 4]]),
        (SlicePart::Pivot, [[2, 2], [3, 6]]),
        (SlicePart::Bounds, [[6, 6], [8, 7]]),
    ] {
        person.ui.adjust(|settings| settings.slice_part = part);
        person.drag(&path);
    }
    person.ui.adjust(|settings| settings.slices_by_frame = true);
    person.drag(&[[3, 3], [5, 3]]);
    let shape = |left: i32| {
        Some(SliceShape {
            bounds: Rect::sized(point(left, 1), 8, 7),
            center: Some([2, 2, 5, 4].into()),
            pivot: Some(point(2, 5)),
        })
    };
    assert_eq!(person.document().slices[0].shapes(&person.document().frames), [shape(1), shape(3)]);
    assert_eq!((person.document().slices.len(), person.drag(&[[15, 15]]).ui.settings().slice), (1, None));
}

#[test]
fn a_frame_that_the_person_adds_joins_the_tag_and_a_range_is_linked_and_deleted_as_one() {
    let mut person = Person::showing("r.");
    person.agent(|agent| agent.arrange("tag", json!({"name": "idle", "frame": 1})));
    person.choose("Add frame").choose("Add frame").keys("< Shift+K");
    assert_eq!((person.document().tags[0].frames(), person.ui.frame_range()), (0..=2, (1, 2)));
    assert_eq!(person.drag(&[[1, 0]]).agent(|agent| agent.frames(0)), ["r.", ".k", ".k"]);
    assert_eq!(person.choose("Delete frame").agent(|agent| agent.frames(0)), ["r."]);
}

#[test]
fn a_layer_steps_into_and_out_of_a_group() {
    let mut person = Person::sized(1, 1);
    person.choose("Add layer").keys("Ctrl+G");
    let paths = |person: &Person| {
        Vec::from_iter(person.document().layers.iter().map(|layer| person.document().path(layer.id)))
    };
    assert_eq!(paths(&person), ["Layer 1", "Group", "Group/Layer 2"]);
    assert_eq!(paths(person.choose("Move layer down")), ["Layer 1", "Layer 2", "Group"]);
    assert_eq!(
        paths(person.choose("Move layer up").choose("Move layer up")),
        ["Layer 1", "Group", "Layer 2"]
    );
}

#[test]
fn editing_a_swatch_recolours_indexed_art_and_moving_or_removing_another_does_not() {
    let mut person = Person::showing("rg");
    person.choose("The art's colours").choose("Indexed colour").ui.choose_swatch(1);
    person.choose("Edit this swatch").ui.mix(color('k'), false);
    assert_eq!(person.grid(), "rg", "not until it is released");
    person.ui.mix(color('b'), true);
    person.ui.move_swatch(2, Some(0)).unwrap();
    assert_eq!((person.grid().as_str(), person.document().mode.transparent()), ("bg", Some(1)));
    assert!(person.ui.move_swatch(1, None).unwrap_err().message.contains("no pixel"));
    assert_eq!(person.choose("Remove this colour from the palette").grid(), "gg");
}

#[test]
fn tiles_are_laid_picked_and_moved_as_a_whole() {
    let mut person = Person::showing("rg....");
    assert!(person.keys("k").drag(&[[0, 0]]).told().contains("no tilemap"));
    person.agent(|agent| {
        agent.arrange(
            "add-layer",
            json!({"name": "Map", "kind": "tilemap", "cell": [2, 1], "region": [0, 0, 1, 0]}),
        )
    });
    person.choose("Delete layer").ui.adjust(|settings| settings.tile.flip_x = true);
    assert_eq!(person.drag(&[[1, 0], [2, 0]]).grid(), "grgr..");
    person.ui.adjust(|settings| (settings.tile, settings.laying) = (Default::default(), TileMode::Fill));
    assert_eq!(
        person.hold(Press { alt: true, ..Press::default() }, &[[0, 0]]).release().drag(&[[5, 0]]).grid(),
        "grgrgr"
    );
    assert_eq!(person.keys("v").drag(&[[0, 0], [1, 0]]).grid(), ".grgrg");
    assert!(person.keys("Shift+H").told().contains("every tile"));
}

#[test]
fn frames_show_side_by_side_until_the_person_moves() {
    let mut person = Person::showing("rg");
    person.choose("Duplicate frame").drag(&[[0, 0]]);
    let (view, frames) = (person.ui.viewport, person.document().frame_ids().collect());
    person.ui.lead_to(None, frames);
    let scene = person.ui.scene();
    assert_eq!(scene.tile(point(0, 0)).unwrap().pixels()[..5], ['r', 'g', '.', 'k', 'g'].map(color));
    assert_eq!(person.drag(&[[1, 0]]).grid(), "kg", "a press only ends it");
    assert_eq!((person.ui.scene().bounds, person.ui.viewport), (person.document().bounds, view));
}
