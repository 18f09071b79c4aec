//! Changes that must all arrive, with no conflict.

use crate::support::*;
use pixel_duet_core::compare::merge_files;
use pixel_duet_core::edit::StructureEdit;
use serde_json::{Value, json};

/// In either order, the merge must be what their calls and then ours give.
#[track_caller]
fn both_arrive(base: &[u8], ours: Value, theirs: Value) {
    let (own, other) = (edited(base, &ours), edited(base, &theirs));
    assert_merge(base, &own, &other, &edited(&other, &ours));
}

#[track_caller]
fn assert_merge(base: &[u8], ours: &[u8], theirs: &[u8], expected: &[u8]) {
    for [ours, theirs] in [[ours, theirs], [theirs, ours]] {
        let (bytes, report) = merged(base, ours, theirs);
        assert_eq!(report.conflicts, [""; 0]);
        assert_same(&bytes, expected);
    }
}

#[test]
fn paint_arrives_whatever_the_other_side_has_rearranged() {
    for base in [hero(), indexed_hero(), linked_hero()] {
        for ours in [
            json!([dot("Body", 3, "#6abe30", [0, 1])]),
            json!([{"op": "add-frame", "to": 1}]),
            json!([{"op": "add-frame", "copy": true, "frame": 1, "to": 2}, dot("Body", 2, "#6abe30", [2, 2])]),
            json!([{"op": "move-frame", "frame": 3, "to": 1}]),
            json!([{"op": "remove-frame", "frame": 2}]),
            json!([{"op": "set-frame", "frame": "all", "duration": 40}]),
            json!([{"op": "add-layer", "name": "Shadow", "to": 1}, dot("Shadow", 1, "#6abe30", [2, 2])]),
            json!([{"op": "move-layer", "layer": "Hat", "to": 1}]),
            json!([{"op": "remove-layer", "layer": "Hat"}]),
            json!([{"op": "set-layer", "layer": "Body", "name": "Torso", "opacity": 80}]),
            json!([{"op": "add-layer", "name": "All", "kind": "group"}, {"op": "set-layer", "layer": "Body", "parent": "All"}]),
            json!([{"op": "resize", "region": [-4, -3, 20, 17]}]),
            json!([{"op": "resize", "region": [1, 1, 14, 15]}]),
            json!([{"op": "tag", "name": "idle", "frame": 1}, {"op": "slice", "name": "head", "region": [5, 2, 10, 4]}]),
        ] {
            both_arrive(
                &base,
                ours,
                json!([dot("Body", 3, "#ffffff", [9, 9]), dot("Body", 4, "#ffffff", [2, 3])]),
            );
        }
    }
}

#[test]
fn paint_keeps_its_colour_when_the_other_side_has_reordered_the_palette() {
    let (base, paint) =
        (indexed_hero(), json!([dot("Body", 1, "#6abe30", [0, 0]), dot("Body", 2, "#123456", [0, 0])]));
    let reverse = |bytes: &[u8]| {
        arranged(bytes, |document| {
            StructureEdit::ReorderPalette([0].into_iter().chain((1..document.palette.len()).rev()).collect())
        })
    };
    let (bytes, report) = merged(&base, &reverse(&base), &edited(&base, &paint));
    assert_eq!(report.conflicts, [""; 0]);
    assert_eq!(view(&open(&bytes))[1..], view(&open(&edited(&base, &paint)))[1..]);
    let mut palette = open(&bytes).palette.clone();
    palette.retain(|color| color.to_string() != "#123456");
    assert_eq!(palette, open(&reverse(&base)).palette);
}

#[test]
fn each_side_keeps_the_swatch_and_the_tile_that_it_added() {
    for (base, layer, places) in
        [(indexed_hero(), "Body", [[0, 0], [1, 0]]), (map(), "Map", [[5, 13], [9, 13]])]
    {
        let [ours, theirs] = [dot(layer, 1, "#123456", places[0]), dot(layer, 1, "#654321", places[1])];
        let (bytes, report) = merged(&base, &edited(&base, &json!([ours])), &edited(&base, &json!([theirs])));
        assert_eq!(report.conflicts, [""; 0]);
        assert_eq!(view(&open(&bytes))[1..], view(&open(&edited(&base, &json!([ours, theirs]))))[1..]);
    }
}

#[test]
fn cells_and_tiles_arrive() {
    let cell = json!([{"layer": "Map", "tiles": {"r": 3}, "rows": ["....", "....", "....", "rr"]}]);
    both_arrive(&map(), json!([dot("Map", 1, "#000", [1, 2])]), cell.clone());
    both_arrive(&map(), json!([dot("Map", 1, "#000", [1, 2])]), json!([dot("Map", 1, "#00f", [2, 2])]));
    both_arrive(&map(), json!([{"op": "remove-tile", "layer": "Map", "tile": 2}]), cell.clone());
    both_arrive(&map(), json!([{"op": "resize", "region": [-3, -5, 15, 15]}]), cell);
}

#[test]
fn paint_on_a_linked_cel_reaches_a_frame_that_the_other_side_linked_to_it() {
    let ours = json!([{"op": "add-frame", "to": 5}, {"op": "link", "layer": "Hat", "frame": "all"}]);
    both_arrive(&linked_hero(), ours, json!([dot("Hat", 1, "#fff", [0, 0])]));
}

#[test]
fn paint_arrives_in_a_sprite_that_the_other_side_converted() {
    both_arrive(
        &indexed_hero(),
        json!([{"op": "set-mode", "mode": "rgb"}]),
        json!([dot("Body", 1, "#6abe30", [0, 0])]),
    );
    both_arrive(
        &hero(),
        json!([{"op": "set-mode", "mode": "indexed"}]),
        json!([dot("Body", 1, "#6abe30", [0, 0])]),
    );
}

#[test]
fn frames_that_both_sides_added_stay_in_their_own_tags() {
    let base = hero();
    let ours = json!([{"op": "add-frame", "to": 5}, dot("Body", 5, "#fff", [0, 0]), {"op": "tag", "name": "walk", "frame": "2-5"}]);
    let theirs = |frame| json!([{"op": "add-frame", "to": frame}, dot("Body", frame, "#fff", [1, 1]), {"op": "tag", "name": "walk", "frame": format!("2-{}", frame - 1)}, {"op": "tag", "name": "jump", "frame": frame}]);
    let own = edited(&base, &ours);
    assert_merge(&base, &own, &edited(&base, &theirs(5)), &edited(&own, &theirs(6)));
}

#[test]
fn the_same_change_on_both_sides_arrives_once() {
    let both = json!([
        {"op": "add-frame", "to": 2}, {"op": "add-layer", "name": "Cape"}, dot("Cape", 2, "#123456", [1, 1]), dot("Body", 1, "#123456", [5, 7]),
        {"op": "tag", "name": "idle", "frame": 1}, {"op": "slice", "name": "head", "region": [5, 2, 10, 4]}, {"op": "remove-frame", "frame": 5},
        {"op": "resize", "region": [0, 0, 17, 17]}, {"op": "set-layer", "layer": "Hat", "name": "Helmet"},
    ]);
    for base in [hero(), indexed_hero()] {
        let ours = edited(&base, &both);
        let theirs = edited(&ours, &json!([dot("Body", 3, "#ffffff", [0, 0])]));
        assert_merge(&base, &ours, &theirs, &theirs);
    }
}

#[test]
fn a_choice_between_equal_frames_is_told() {
    let base = edited(&hero(), &json!([{"op": "add-frame", "copy": true, "frame": 1, "to": 2}]));
    let ours = edited(&base, &json!([{"op": "remove-frame", "frame": 1}]));
    let (_, report) = merged(&base, &ours, &edited(&base, &json!([dot("Body", 1, "#fff", [0, 0])])));
    assert_eq!(
        report.notices,
        [
            "We may have added, moved or removed one of several equal frames, and they painted one of them. That paint is in frame 1."
        ]
    );
}

#[test]
fn what_cannot_be_lined_up_is_refused_with_its_cause() {
    let base = hero();
    let painted = edited(&base, &json!([dot("Body", 1, "#fff", [0, 0])]));
    let [scaled, grey] = [json!({"op": "scale", "factor": 2}), json!({"op": "set-mode", "mode": "grey"})]
        .map(|call| edited(&base, &json!([call])));
    for (files, words) in [
        ([&base[..], &painted, &scaled], "They scaled the sprite"),
        ([&base, &indexed_hero(), &grey], "We converted the sprite to indexed and they to grey"),
        ([&[], &painted, &scaled], "both branches added the file"),
        ([&base, &painted, &base[..200]], "Their side does not open"),
        ([&base, b"", &base], "Our side does not open"),
    ] {
        let message = merge_files(files).unwrap_err().message;
        assert!(message.contains(words), "{message}");
    }
}
