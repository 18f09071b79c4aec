//! `document`, and calls that name layers and frames.

use crate::studio::*;
use pixel_duet_core::agent::studio::{LibraryEntry, ToolEffect};
use pixel_duet_core::document::Tag;
use pixel_duet_core::edit::StructureEdit;
use serde_json::{Value, json};

fn info(studio: &mut Studio, field: &str) -> Value {
    studio.arrange("info", json!({}))[field].clone()
}

/// One pixel in four frames.
fn film() -> Studio {
    let mut studio = Studio::sized(1, 1);
    studio.arrange("add-frame", json!({"count": 3}));
    for (key, frame) in ["k", "r", "g", "b"].into_iter().zip(1..) {
        studio.draw(json!({"rows": [key], "frame": frame}));
    }
    studio
}

#[test]
fn info_describes_the_document() {
    let mut studio = Studio::sized(4, 2);
    studio.arrange("rename", json!({"name": "Hero"}));
    studio.arrange("add-layer", json!({"name": "Shade", "opacity": 40, "blend": "multiply", "to": 1}));
    studio.arrange("set-layer", json!({"name": "Body", "visible": false, "locked": true}));
    studio.arrange("add-frame", json!({"count": 2}));
    assert_eq!(info(&mut studio, "durations"), 100);
    studio.arrange("set-frame", json!({"frame": "2-3", "duration": 50}));
    studio.arrange("tag", json!({"name": "walk", "frame": "2-3"}));
    studio.arrange("set-palette", json!({"colors": ["#F00", "#00000080"]}));
    assert_eq!(
        studio.arrange("info", json!({})),
        json!({"ok": true, "revision": 7, "name": "Hero", "canvas": [0, 0, 3, 1],
            "layers": [{"name": "Shade", "blend": "multiply", "opacity": 40}, {"name": "Body", "locked": true, "visible": false}],
            "frames": 3, "durations": [100, 50, 50], "tags": [{"name": "walk", "frame": "2-3"}],
            "palette": ["#ff0000", "#00000080"]})
    );
}

#[test]
fn documents_are_listed_made_and_opened_by_name() {
    let mut studio = Studio::sized(4, 2);
    studio.library.push(LibraryEntry { id: "7".into(), name: "Old".into(), size: [8, 8] });
    assert_eq!(
        studio.arrange("list", json!({}))["documents"],
        json!([{"name": "Art", "size": [4, 2], "open": true}, {"name": "Old", "size": [8, 8]}])
    );
    studio.arrange("open", json!({"name": "Old"}));
    assert!(matches!(&studio.effect, Some(ToolEffect::Open(id)) if id == "7"));
    studio.arrange("new", json!({"name": "New", "size": [3, 5]}));
    let Some(ToolEffect::Create(made)) = studio.effect.take() else { panic!("no document") };
    assert_eq!((&*made.name, made.bounds.into(), &*made.layers[0].name), ("New", [0, 0, 2, 4], "Layer 1"));
    studio.refuses(DOCUMENT, json!({"op": "new", "name": "Old"}), "invalid_input", "exists already");
}

#[test]
fn the_preview_plays_and_stops_without_a_step() {
    let mut studio = Studio::first();
    for (op, playing) in [("play", true), ("stop", false)] {
        assert_eq!(studio.arrange(op, json!({})), json!({"ok": true, "revision": 0}));
        assert!(matches!(studio.effect, Some(ToolEffect::Play(effect)) if effect == playing));
    }
}

#[test]
fn a_resize_moves_no_coordinate_and_cropped_pixels_come_back_on_undo() {
    let mut studio = Studio::showing("rgb");
    assert_eq!(studio.arrange("resize", json!({"region": [1, 0, 3, 0]}))["erased"], 1);
    assert_eq!(studio.grid(), "gb.");
    studio.edit("undo");
    assert_eq!(studio.grid(), "rgb");
}

#[test]
fn layers_are_copied_moved_merged_and_removed() {
    let mut studio = Studio::showing("rr.");
    studio.arrange("add-layer", json!({"name": "Copy", "copy": true}));
    studio.draw(json!({"layer": "Copy", "rows": ["-gg"]}));
    assert_eq!(studio.grid(), "rgg");
    assert_eq!(
        studio.arrange("move-layer", json!({"layer": "Copy", "to": 1}))["layers"],
        json!(["Copy", "Layer 1"])
    );
    assert_eq!(studio.arrange("merge-layer", json!({}))["layers"], json!(["Copy"]));
    assert_eq!(studio.frames(0), ["rrg"]);
    studio.edit("undo");
    studio.arrange("remove-layer", json!({"layer": "Copy"}));
    studio.ops("px 2 0");
    assert_eq!(studio.frames(0), ["rrk"]);
}

#[test]
fn a_merge_keeps_the_picture_of_a_translucent_blended_layer() {
    let mut studio = Studio::showing("rg.");
    studio.arrange("add-layer", json!({"name": "Top", "opacity": 50, "blend": "screen"}));
    studio.draw(json!({"layer": "Top", "rows": [".bb"]}));
    let before = studio.ok(READ, json!({}));
    studio.arrange("merge-layer", json!({"layer": "Top"}));
    let after = studio.ok(READ, json!({}));
    assert_eq!((&after["palette"], &after["rows"]), (&before["palette"], &before["rows"]));
}

#[test]
fn frames_are_inserted_copied_moved_and_removed() {
    for (op, fields, frames) in [
        ("add-frame", json!({"to": 2, "count": 2}), "k..rgb"),
        ("add-frame", json!({"copy": true, "frame": "2-3", "count": 2}), "krgbrgrg"),
        ("move-frame", json!({"frame": "3-4", "to": 1}), "gbkr"),
        ("remove-frame", json!({"frame": "1,3"}), "rb"),
    ] {
        let mut studio = film();
        assert_eq!(studio.arrange(op, fields)["frames"], frames.len());
        assert_eq!(studio.frames(0).concat(), frames);
    }
}

#[test]
fn a_tag_stretches_and_shrinks_with_its_frames() {
    let mut studio = film();
    studio.arrange("tag", json!({"name": "walk", "frame": "2-3"}));
    studio.arrange("add-frame", json!({"to": 3}));
    assert_eq!(info(&mut studio, "tags"), json!([{"name": "walk", "frame": "2-4"}]));
    studio.arrange("remove-frame", json!({"frame": "1-3"}));
    assert_eq!(info(&mut studio, "tags"), json!([{"name": "walk", "frame": 1}]));
    studio.arrange("tag", json!({"name": "walk"}));
    assert_eq!(info(&mut studio, "tags"), Value::Null);
}

#[test]
fn frame_takes_a_number_ranges_a_tag_or_all_and_never_moves_the_person() {
    for (frame, named, frames) in [
        (json!(3), json!(3), "kr.b"),
        (json!("1, 3-4"), json!("1,3-4"), ".r.."),
        (json!("walk"), json!("2-3"), "k..b"),
        (json!("all"), json!("1-4"), "...."),
    ] {
        let mut studio = film();
        studio.arrange("tag", json!({"name": "walk", "frame": "2-3"}));
        assert_eq!(studio.draw(json!({"rows": ["-"], "frame": frame}))["frame"], named);
        assert_eq!(studio.frames(0).concat(), frames);
        assert_eq!(studio.session.place, studio.document().first_place());
    }
}

#[test]
fn a_palette_swap_over_every_unlocked_layer_and_frame_is_one_step() {
    let mut studio = film();
    studio.arrange("add-layer", json!({"copy": true}));
    studio.arrange("add-layer", json!({"copy": true, "locked": true}));
    let layers = |studio: &Studio| [0, 1, 2].map(|layer| studio.frames(layer).concat());
    assert_eq!(studio.draw(json!({"ops": "recolor r g g r", "layer": "*", "frame": "all"}))["painted"], 4);
    assert_eq!(layers(&studio), ["kgrb", "kgrb", "krgb"]);
    studio.edit("undo");
    assert_eq!(layers(&studio), ["krgb"; 3]);
}

#[test]
fn a_long_library_is_listed_page_by_page_and_filtered_by_name() {
    let mut studio = Studio::first();
    let library_entries = |number| LibraryEntry {
        id: format!("id{number}"),
        name: format!("Dungeon tile {number}"),
        size: [16, 16],
    };
    studio.library = (0..300).map(library_entries).collect();
    let names = |page: &Value| -> Vec<String> {
        page["documents"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["name"].as_str().unwrap().into())
            .collect()
    };
    let first = studio.arrange("list", json!({}));
    let second = studio.arrange("list", json!({"cursor": first["cursor"]}));
    let expected: Vec<String> =
        ["Art".into()].into_iter().chain(studio.library.iter().map(|saved| saved.name.clone())).collect();
    assert_eq!(([names(&first), names(&second)].concat(), second.get("cursor")), (expected, None));
    assert_eq!(names(&studio.arrange("list", json!({"name": "TILE 299"}))), ["Dungeon tile 299"]);
    studio.library.clear();
    studio.refuses(DOCUMENT, json!({"op": "list", "cursor": first["cursor"]}), "stale_cursor", "List again");
}

#[test]
fn an_imported_tag_that_reads_as_frames_is_kept_and_its_use_is_warned_of() {
    for name in ["2", "all"] {
        let mut studio = Studio::sized(1, 1);
        studio.arrange("add-frame", json!({"count": 3}));
        assert!(
            studio
                .session
                .arrange(StructureEdit::SetTag(
                    None,
                    pixel_duet_core::edit::TagSettings { name: Some(name.into()), ..Default::default() }
                ))
                .is_err()
        );
        let mut imported = studio.document().clone();
        imported.restructure(|structure| structure.tags.push(Tag::new(9, name, 2, 3))).unwrap();
        let warnings =
            Studio::of(imported).draw(json!({"ops": "px 0 0", "frame": name}))["warnings"].to_string();
        assert!(warnings.contains("also a tag's name") && warnings.contains("3-4"), "{warnings}");
    }
}
