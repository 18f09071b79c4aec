//! Small calls that ask for much. Each either shares its pixels or is refused before it takes gigabytes.

use crate::studio::*;
use pixel_duet_core::document::TILE_BYTES;
use pixel_duet_core::edit::{Command, StructureEdit};
use pixel_duet_core::replica::encoding::{SnapshotRoot, encode_change};
use serde_json::json;
use std::collections::BTreeSet;
use std::rc::Rc;

/// Copies of one black frame.
fn copies(side: i32, frames: usize) -> Studio {
    let mut studio = Studio::sized(side, side);
    studio.ops("bucket 0 0");
    studio.arrange("add-frame", json!({"copy": true, "count": frames - 1}));
    studio
}

/// Black frames that each differ in one pixel, so that no two cels are shared.
fn variations(side: i32, frames: usize) -> Studio {
    let mut studio = copies(side, frames);
    for frame in 1..=frames {
        studio.draw(json!({"frame": frame, "ops": format!("c #{frame:06x};px 0 0")}));
    }
    studio
}

fn tiles_in_memory(studio: &Studio) -> usize {
    let tiles = studio.document().cels().flat_map(|(_, cel)| cel.tiles().values());
    tiles.map(Rc::as_ptr).collect::<BTreeSet<_>>().len()
}

#[test]
fn a_thousand_copies_of_a_frame_cost_no_pixel_memory_or_storage() {
    let mut studio = Studio::sized(256, 256);
    studio.ops("ellipse 3 9 250 240 f");
    let tiles = tiles_in_memory(&studio);
    studio.arrange("add-frame", json!({"copy": true, "count": 1000}));
    assert_eq!((tiles_in_memory(&studio), studio.session.editor.pixel_bytes()), (tiles, tiles * TILE_BYTES));
    let editor = &studio.session.editor;
    assert_eq!(SnapshotRoot::of(editor.confirmed()).tiles.len(), tiles);
    assert!(encode_change(&editor.history().changes()[1].change).len() < 1000 * 150);
}

#[test]
fn copied_frames_are_drawn_on_moved_and_reverted_as_one() {
    let mut studio = copies(1024, 1024);
    assert_eq!(studio.draw(json!({"frame": "all", "ops": "c r;bucket 0 0"}))["painted"], 1 << 30);
    let moved = studio.select("move", json!({"frame": "all", "region": [0, 0, 1023, 1023], "to": [64, 0]}));
    assert_eq!(moved["pixels"], 1 << 30);
    studio.ok(EDIT, json!({"op": "revert", "revision": 3, "expectedRevision": 0}));
    assert_eq!(tiles_in_memory(&studio), 1);
    assert_eq!(
        studio.cel().matching([0, 0, 1023, 0].into(), &[color('k')]).count(),
        960,
        "the black was moved"
    );
}

#[test]
fn a_revert_and_a_merge_keep_tiles_shared_between_different_frames() {
    let mut studio = variations(2048, 200);
    studio.arrange("add-layer", json!({"name": "Veil", "opacity": 50}));
    let veiled =
        studio.draw(json!({"layer": "Veil", "frame": "all", "ops": "c r;bucket 0 0"}))["revision"].clone();
    studio.arrange("merge-layer", json!({"layer": "Veil"}));
    assert!(tiles_in_memory(&studio) <= 201);
    studio.edit("undo");
    for frame in 1..=200 {
        studio.draw(json!({"layer": "Veil", "frame": frame, "ops": format!("c #{frame:06x};px 0 0")}));
    }
    studio.ok(EDIT, json!({"op": "revert", "revision": veiled}));
    assert_eq!(tiles_in_memory(&studio), 401);
}

#[test]
fn a_pixel_in_every_tile_of_every_frame_is_refused() {
    let points: String = (0..4096).map(|tile| format!(" {} {}", tile % 64 * 64, tile / 64 * 64)).collect();
    let input = json!({"frame": "all", "ops": format!("c #f00;px{points}")});
    variations(4096, 100).refuses(DRAW, input, "limit_exceeded", "2^26");
}

#[test]
fn the_tile_limit_refuses_a_drawing_and_its_dry_run_alike() {
    // A million references hold 244 distinct cels of 4,096 tiles. The copy is the first frame's cel again.
    let mut studio = variations(4096, 244);
    studio.arrange("add-frame", json!({"frame": 1, "copy": true, "to": 245}));
    let bytes = studio.session.editor.pixel_bytes();
    for dry_run in [true, false] {
        let input = json!({"frame": 245, "ops": "c #f00;px 5 5", "dryRun": dry_run});
        studio.refuses(DRAW, input, "limit_exceeded", "a million tiles");
    }
    studio.draw(json!({"frame": 2, "ops": "c r;px 99 99", "dryRun": true}));
    assert_eq!(studio.session.editor.pixel_bytes(), bytes);
}

#[test]
fn many_duplicates_of_one_pixel_in_many_frames_are_refused() {
    let input =
        json!({"op": "duplicate", "frame": "all", "region": [0, 0, 0, 0], "to": [1, 0], "times": 256});
    variations(64, 300).refuses(SELECTION, input, "limit_exceeded", "2^26");
}

#[test]
fn ops_that_look_at_much_and_write_little_are_metered() {
    for input in [
        json!({"ops": "recolor - #f00;".repeat(2000), "within": [0, 0, 0, 0]}),
        json!({"ops": "only all;".repeat(2000), "frame": "all", "sample": "*"}),
        json!({"ops": format!("recolor{} 0 0 0 0", " #111 #222".repeat(100_000)), "frame": "all", "sample": "*"}),
        json!({"ops": format!("path{}", " -16384 0 16384 9".repeat(30_000))}),
        json!({"ops": "rect 0 0 4095 4095 f;".repeat(5)}),
    ] {
        let mut studio = Studio::sized(4096, 4096);
        studio.arrange("add-frame", json!({"count": 1023}));
        studio.refuses(DRAW, input, "limit_exceeded", "2^26");
    }
}

#[test]
fn the_largest_shape_is_clipped_before_it_is_painted() {
    let result = Studio::sized(4, 4).ops("rect -16384 -16384 16384 16384 f");
    assert_eq!(json!([result["painted"], result["clipped"]]), json!([16, 32_769 * 32_769 - 16]));
}

#[test]
fn expected_revision_is_quick_over_many_large_frames() {
    let mut studio = Studio::sized(4096, 4096);
    studio.ops("bucket 0 0");
    studio.arrange("add-frame", json!({"copy": true, "count": 500, "expectedRevision": 1}));
    let frames = studio.document().frame_ids().collect();
    let doubling = StructureEdit::AddFrames {
        like: frames,
        copy: true,
        count: 1,
        to: 0,
        duration: None,
        joins_tags: false,
    };
    studio.person_does(Command::Arrange(doubling)).unwrap();
    let input = json!({"op": "remove-frame", "frame": "2-1002", "expectedRevision": 2});
    studio.refuses(DOCUMENT, input, "conflict", "[0,0,4095,4095]");
}

#[test]
fn the_fullest_document_still_answers_within_8000_characters() {
    let mut studio = Studio::sized(200, 200);
    studio.arrange("add-frame", json!({"count": 1023}));
    studio.arrange("set-frame", json!({"duration": 60_000, "frame": "2-1024"}));
    studio.arrange("set-palette", json!({"colors": vec!["#12345678"; 1024]}));
    for number in 1..64 {
        let name = format!("{number:\"<40}");
        studio.arrange("add-layer", json!({"name": name, "opacity": 99, "blend": "difference"}));
        studio.arrange("tag", json!({"name": name, "frame": "1000-1024"}));
    }
    studio.draw(json!({"layer": "*", "frame": "1,3,5,7,9,11,13,15", "ops": "fill 0 0 199 199 gradient r b"}));
    for (tool, input, total) in [
        (DOCUMENT, json!({"op": "info"}), "layersTotal"),
        (READ, json!({"since": 0}), "changesTotal"),
        (READ, json!({}), "layersTotal"),
    ] {
        studio.person_does(Command::Undo(1)).unwrap();
        studio.person_does(Command::Redo(1)).unwrap();
        assert!(studio.ok(tool, input)[total].as_u64().unwrap() >= 64);
    }
}
