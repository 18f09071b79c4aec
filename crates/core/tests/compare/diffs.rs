//! What a diff says.

use crate::data::shared_files;
use crate::support::*;
use pixel_duet_core::compare::{Diff, listing};
use pixel_duet_core::edit::StructureEdit;
use serde_json::{Value, json};

#[track_caller]
fn says(base: &[u8], calls: Value, lines: &[&str]) {
    assert_eq!(changes(base, &edited(base, &calls)), lines);
}

#[test]
fn a_change_to_the_structure_is_one_line() {
    for base in [hero(), indexed_hero(), linked_hero()] {
        says(&base, json!([{"op": "add-frame", "to": 3}]), &["frame 3 added, in tag walk"]);
        says(&base, json!([{"op": "add-frame", "copy": true, "frame": 1, "to": 2}]), &["frame 2 added"]);
        says(&base, json!([{"op": "remove-frame", "frame": 3}]), &["frame 3 removed, from tag walk"]);
        says(
            &base,
            json!([{"op": "set-frame", "frame": "2-3", "duration": 50}]),
            &["frames 2-3: 100 ms -> 50 ms"],
        );
        says(
            &base,
            json!([{"op": "set-layer", "layer": "Hat", "name": "Helmet"}]),
            &["layer Hat renamed to Helmet"],
        );
        says(&base, json!([{"op": "set-layer", "layer": "Hat", "visible": false}]), &["layer Hat: hidden"]);
        says(
            &base,
            json!([{"op": "set-layer", "layer": "Hat", "opacity": 50}]),
            &["layer Hat: opacity 100% -> 50%"],
        );
        says(
            &base,
            json!([{"op": "move-layer", "layer": "Hat", "to": 1}]),
            &["layer Hat moved to the bottom"],
        );
        says(&base, json!([{"op": "add-layer", "name": "Cape"}]), &["layer Cape added"]);
        says(&base, json!([{"op": "remove-layer", "layer": "Hat"}]), &["layer Hat removed"]);
        says(&base, json!([{"op": "resize", "region": [0, 0, 19, 15]}]), &["canvas 16×16 -> 20×16"]);
        says(
            &base,
            json!([{"op": "resize", "region": [-3, -2, 15, 15]}]),
            &["canvas 16×16 -> 19×18, with the art moved by 3,2"],
        );
        says(
            &base,
            json!([{"op": "scale", "factor": 2}]),
            &["canvas 16×16 -> 32×32, with the art scaled or drawn anew"],
        );
        says(
            &base,
            json!([{"op": "tag", "name": "walk", "frame": "1-4"}]),
            &["tag walk: frames 2-4 -> frames 1-4"],
        );
        says(
            &base,
            json!([{"op": "slice", "name": "feet", "region": [4, 12, 11, 15]}]),
            &["slice feet, frames 1-4: 4,13..11,15 -> 4,12..11,15"],
        );
    }
}

#[test]
fn painting_is_told_by_layer_frames_and_region() {
    let dots = json!([
        dot("Body", 1, "#fff", [4, 2]),
        dot("Body", 2, "#fff", [11, 9]),
        dot("Body", 3, "#fff", [5, 5]),
        dot("Hat", 4, "#fff", [0, 0])
    ]);
    says(&hero(), dots, &["Body, frames 1-3: 3 pixels in 4,2..11,9", "Hat, frame 4: 1 pixel in 0,0..0,0"]);
    says(&linked_hero(), json!([dot("Hat", 2, "#fff", [0, 0])]), &["Hat, frames 1-4: 1 pixel in 0,0..0,0"]);
    says(&linked_hero(), json!([{"op": "unlink", "layer": "Hat", "frame": 4}]), &["Hat, frame 4: unlinked"]);
    says(
        &map(),
        json!([{"layer": "Map", "tiles": {"w": 2}, "rows": ["w"]}]),
        &["Map, frame 1: 1 cell in 0,0..3,3"],
    );
    says(&map(), json!([dot("Map", 1, "#000", [9, 1])]), &["tile 2: 1 pixel"]);
}

#[test]
fn several_changes_at_once_are_each_told_in_the_new_sprites_terms() {
    let calls = json!([
        {"op": "add-frame", "to": 1}, {"op": "set-layer", "layer": "Hat", "name": "Helmet"}, dot("Helmet", 3, "#ac3232", [7, 3]),
        {"op": "resize", "region": [-2, 0, 15, 15]},
    ]);
    let lines = [
        "canvas 16×16 -> 18×16, with the art moved by 2,0",
        "frame 1 added",
        "layer Hat renamed to Helmet",
        "Helmet, frame 3: 1 pixel in 7,3..7,3",
    ];
    says(&hero(), calls, &lines);
}

#[test]
fn a_palette_change_is_no_change_to_the_pixels() {
    let base = indexed_hero();
    let mut colors = Vec::from_iter(open(&base).palette.iter().map(ToString::to_string));
    let position = colors.iter().position(|color| color == "#ac3232").unwrap();
    colors[position] = "#d95763".into();
    says(
        &base,
        json!([{"op": "set-palette", "colors": colors}]),
        &[&format!("palette {position}: #ac3232 -> #d95763")],
    );
    let reordered = arranged(&base, |document| {
        StructureEdit::ReorderPalette([0].into_iter().chain((1..document.palette.len()).rev()).collect())
    });
    assert_eq!(changes(&base, &reordered), ["palette reordered"]);
    assert_eq!(changes(&hero(), &base), ["colour mode rgb -> indexed"]);
}

#[test]
fn removing_a_tile_does_not_change_the_cells_of_later_ones() {
    says(
        &map(),
        json!([{"op": "remove-tile", "layer": "Map", "tile": 2}]),
        &["Map, frame 1: 3 cells in 8,0..15,7", "tile 2 removed"],
    );
}

#[test]
fn the_data_has_what_the_line_has() {
    let new = edited(&hero(), &json!([dot("Body", 2, "#fff", [1, 2])]));
    let change = json!({"kind": "pixels", "layer": "Body", "frames": [2], "count": 1, "region": [1, 2, 1, 2], "text": "Body, frame 2: 1 pixel in 1,2..1,2"});
    assert_eq!(Diff::of(&open(&hero()), &open(&new)).to_json(), json!({"same": false, "changes": [change]}));
}

#[test]
fn a_sprite_that_aseprite_saved_is_the_same_after_we_have_saved_it() {
    for path in shared_files("", &[".aseprite", ".ase"]).unwrap_or_default() {
        let Ok(imported) =
            pixel_duet_core::format::import(&std::fs::read(&path).unwrap(), &Default::default(), &|_| ())
        else {
            continue;
        };
        let again = open(&save(&imported.document));
        assert_eq!(Diff::of(&imported.document, &again).changes, [], "{path:?}");
        assert_eq!(listing(&imported.document), listing(&again), "{path:?}");
    }
}

#[test]
fn an_inserted_frame_only_adds_lines_to_the_listing() {
    let [old, new] =
        [hero(), edited(&hero(), &json!([{"op": "add-frame", "to": 1}]))].map(|bytes| listing(&open(&bytes)));
    let mut lines = Vec::from_iter(new.lines());
    lines.remove(lines.iter().position(|line| line.starts_with("frame")).unwrap());
    assert_eq!(lines, Vec::from_iter(old.lines()));
}
