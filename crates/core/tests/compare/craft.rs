//! Terrains, variants and user text in files, diffs and merges.

use crate::support::*;
use serde_json::json;

fn island() -> Vec<u8> {
    let calls = json!([
        {"ops": "c #f00;rect 0 0 11 11 f;c #0f0;rect 1 1 10 10 f;rect 12 0 19 7 f;c #f00;rect 15 3 16 4 f"},
        {"op": "terrain", "name": "grass", "kind": "blob", "region": [0, 0, 19, 11]},
        {"layer": "grass", "tiles": {"g": "grass"}, "origin": [1, 1], "rows": ["gg"]},
        {"op": "variant", "name": "autumn", "colors": ["#0f0", "#fa0"]},
        {"op": "set-tile", "layer": "grass", "tile": 1, "text": "solid"},
    ]);
    edited(&save(&pixel_duet_core::document::Document::new("Island", [0, 0, 31, 23].into())), &calls)
}

#[test]
fn a_saved_file_keeps_its_terrain_its_template_and_its_variants() {
    let saved = island();
    assert_eq!(save(&open(&saved)), saved);
    let document = open(&edited(&saved, &json!([dot("Layer 1", 1, "#00f", [0, 0])])));
    assert_eq!(
        (document.tilesets[0].marks().count(), document.tilesets[0].data(1).kept.text().as_str()),
        (47, "solid")
    );
    let shown = document.in_variant(Some("autumn")).unwrap();
    let image = shown.stack(shown.frames[0].id).image([4, 4, 5, 5].into());
    assert_eq!(
        Vec::from_iter(image.pixels.iter().map(ToString::to_string)),
        ["#0000ff", "#ff0000", "#ff0000", "#ffaa00"]
    );
}

#[test]
fn two_branches_that_each_add_a_variant_or_change_a_tile_merge_cleanly() {
    let base = island();
    let ours = json!([{"op": "variant", "name": "snow", "colors": ["#0f0", "#fff"]}, {"op": "set-tile", "layer": "grass", "tile": 2, "weight": 7}]);
    let theirs = json!([{"op": "variant", "name": "autumn", "colors": ["#f00", "#840"]}, {"op": "set-tile", "layer": "grass", "tile": 3, "text": "thin"}]);
    let (bytes, report) = merged(&base, &edited(&base, &ours), &edited(&base, &theirs));
    let merged = open(&bytes);
    let wanted = open(&edited(&edited(&base, &ours), &theirs));
    assert!(report.conflicts.is_empty());
    assert_eq!(
        (&merged.variants, &merged.tilesets[0].tile_data),
        (&wanted.variants, &wanted.tilesets[0].tile_data)
    );
}

#[test]
fn a_diff_names_a_changed_variant() {
    let base = island();
    let text = changes(
        &base,
        &edited(&base, &json!([{"op": "variant", "name": "autumn", "colors": ["#f00", "#840"]}])),
    )
    .join("\n");
    assert!(text.contains("autumn"), "{text}");
}
