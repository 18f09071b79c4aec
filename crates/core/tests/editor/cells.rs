//! A selection of whole cells of a tilemap is those cells, and not the pixels of their tiles.

use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::document::exchange::{Export, FileFormat};
use pixel_duet_core::document::{Cel, Place};
use serde_json::json;

/// On a map of 2×2 cells, whose tile 1 is `rb k.`.
fn on_map(rows: &[&str]) -> Person {
    let mut studio = Studio::showing("rb.... k.....");
    studio.arrange(
        "add-layer",
        json!({"name": "Map", "kind": "tilemap", "cell": [2, 2], "region": [0, 0, 1, 1]}),
    );
    studio.arrange("remove-layer", json!({"layer": "Layer 1"}));
    studio.ok(DRAW, json!({"layer": "Map", "tiles": {"a": 1, "x": "1x"}, "rows": rows}));
    Person::at(studio)
}

fn sheet(person: &Person) -> Cel {
    person.document().held(Place::of_sheet(person.document().tilesets[0].id))
}

#[test]
fn cells_are_emptied_moved_flipped_cut_and_pasted_and_their_tile_stays() {
    type Operation = fn(&mut Person) -> &mut Person;
    let operations: [(Operation, &str); 8] = [
        (|person| person.keys("Delete"), "..br.. ...k.."),
        (|person| person.choose("Move").keys("ArrowRight ArrowRight"), "..brrb ...kk."),
        (|person| person.choose("Move").drag(&[[0, 0], [3, 0]]), "..brrb ...kk."),
        (|person| person.choose("Flip top-bottom"), "k.br.. rb.k.."),
        (|person| person.choose("Rotate"), "krbr.. .b.k.."),
        (|person| person.choose("Cut").choose("Paste").keys("ArrowRight ArrowRight"), "..brrb ...kk."),
        (
            |person| person.choose("Copy").choose("Paste").choose("Move").keys("ArrowRight ArrowRight"),
            "rbbrrb k..kk.",
        ),
        (|person| person.choose("Duplicate selection"), "rbrb.. k.k..."),
    ];
    for (operation, shown) in operations {
        let mut person = on_map(&["ax"]);
        let tiles = sheet(&person);
        assert_eq!(operation(person.choose("Marquee").select([0, 0, 1, 1])).grid(), shown);
        assert!(sheet(&person) == tiles && person.document().tilesets[0].count == 2, "{shown}");
    }
}

#[test]
fn the_agent_moves_and_pastes_cells_too_and_is_refused_what_would_change_their_tile() {
    let mut person = on_map(&["ax"]);
    let (tiles, region) = (sheet(&person), json!({"region": [0, 0, 1, 1]}));
    person.agent(|agent| {
        agent.refuses(
            SELECTION,
            with(json!({"op": "move", "to": [1, 0]}), region.clone()),
            "invalid_input",
            "2×2",
        );
        agent.refuses(
            SELECTION,
            with(json!({"op": "scale", "size": [4, 4]}), region.clone()),
            "invalid_input",
            "whole cells",
        );
        assert_eq!(agent.select("cut", region)["pixels"], 3);
        agent.select("paste", json!({"to": [4, 0]}));
        assert_eq!(
            agent.select("move", json!({"region": [2, 0, 3, 1], "to": [0, 0]}))["bounds"],
            json!([0, 0, 1, 1])
        );
    });
    assert_eq!((person.grid().as_str(), sheet(&person)), ("br..rb .k..k.", tiles));
}

#[test]
fn a_revert_reaches_through_a_move_of_cells() {
    let mut person = on_map(&["a"]);
    person.agent(|agent| agent.ok(DRAW, json!({"layer": "Map", "tiles": {}, "rows": [".x"]})));
    assert_eq!(
        person.select([0, 0, 3, 1]).choose("Move").keys("ArrowRight").reverts(5).grid(),
        "..rb.. ..k..."
    );
}

#[test]
fn filling_an_empty_map_makes_one_tile() {
    let mut studio = Studio::sized(320, 192);
    studio.arrange("add-layer", json!({"name": "Map", "kind": "tilemap", "cell": [16, 16]}));
    assert_eq!(studio.draw(json!({"layer": "Map", "ops": "c g;bucket 0 0"}))["painted"], 320 * 192);
    assert_eq!(studio.document().tilesets[0].count, 2);
}

#[test]
fn in_tiled_mode_a_tile_lands_under_the_pointer_on_a_canvas_that_ends_within_a_cell() {
    let mut person = on_map(&["-"]);
    person.agent(|agent| agent.arrange("resize", json!({"region": [0, 0, 4, 1]})));
    assert_eq!(
        person.choose("Tiled mode").choose("Tile").drag(&[[5, 0]]).drag(&[[-1, 0]]).grid(),
        "rb..r k...k"
    );
}

#[test]
fn a_tile_that_is_not_square_is_not_flipped_about_its_diagonal() {
    let mut studio = Studio::showing("rb");
    studio.arrange(
        "add-layer",
        json!({"name": "Map", "kind": "tilemap", "cell": [2, 1], "region": [0, 0, 1, 0]}),
    );
    studio.refuses(
        DRAW,
        json!({"layer": "Map", "tiles": {"d": "1d"}, "rows": ["d"]}),
        "invalid_input",
        "would not fit",
    );
}

#[test]
fn the_size_that_is_given_for_a_map_is_that_of_its_file() {
    let mut person = on_map(&["ax"]);
    person.agent(|agent| agent.arrange("resize", json!({"region": [-1, -1, 6, 2]})));
    let export = Export { format: FileFormat::Tiled, ..Export::whole(person.document()) };
    let file = pixel_duet_core::format::export(person.document(), &export, false, &|_| ()).unwrap();
    assert_eq!((export.size_in(person.document()), file.size), (Some([10, 6]), [10, 6]));
}

#[test]
fn a_second_click_on_delete_tile_deletes_no_second_tile() {
    let mut person = on_map(&["a"]);
    person.ui.adjust(|settings| settings.tile.number = 1);
    person.choose("Duplicate tile").choose("Delete tile").choose("Delete tile");
    assert_eq!(person.document().tilesets[0].count, 2);
}
