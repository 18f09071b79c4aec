//! Sprites to start from, and a view of a sprite that owes nothing to `compare`.

pub use crate::sprite::*;
use pixel_duet_core::compare::{Diff, MergeReport, merge_files};
use pixel_duet_core::document::{Document, Place};
use pixel_duet_core::edit::{Actor, Command, Request, Session, StructureEdit};
use serde_json::{Value, json};

pub fn arrange(session: &mut Session, edit: StructureEdit) {
    session.apply(Request::new(Command::Arrange(edit), Actor::Person, "edit")).unwrap();
}

pub fn arranged(bytes: &[u8], edit: impl FnOnce(&Document) -> StructureEdit) -> Vec<u8> {
    let mut session = Session::alone(open(bytes));
    let edit = edit(session.document());
    arrange(&mut session, edit);
    save(session.document())
}

/// 16×16. Body has a shape in each of 4 frames, Hat has the same one in all, and frames 2 to 4 are the tag walk.
pub fn hero() -> Vec<u8> {
    let mut calls = vec![
        json!({"op": "set-layer", "layer": "Layer 1", "name": "Body"}),
        json!({"op": "add-frame", "count": 3}),
        json!({"op": "add-layer", "name": "Hat"}),
        json!({"op": "set-palette", "colors": ["#000000", "#ac3232", "#3f3f74", "#6abe30", "#ffffff"]}),
        json!({"op": "tag", "name": "walk", "frame": "2-4"}),
        json!({"op": "slice", "name": "feet", "region": [4, 13, 11, 15]}),
    ];
    for frame in 1..=4 {
        let ops = format!(
            "c #ac3232;rect 4 6 11 12 f;c #3f3f74;line {} 13 {} 15;px {} 8",
            3 + frame,
            2 * frame,
            4 + frame
        );
        calls.push(json!({"layer": "Body", "frame": frame, "ops": ops}));
        calls.push(json!({"layer": "Hat", "frame": frame, "ops": "c #6abe30;rect 5 2 10 4 f;px 11 4;c #ffffff;px 6 3"}));
    }
    edited(&save(&Document::new("Hero", [0, 0, 15, 15].into())), &calls.into())
}

pub fn indexed_hero() -> Vec<u8> {
    edited(&hero(), &json!([{"op": "set-mode", "mode": "indexed"}]))
}

pub fn linked_hero() -> Vec<u8> {
    edited(&hero(), &json!([{"op": "link", "layer": "Hat", "frame": "all"}]))
}

/// 16×16, with three tiles of 4×4 on the layer Map.
pub fn map() -> Vec<u8> {
    let calls = json!([
        {"ops": "c #6abe30;rect 0 0 3 3 f;c #3f3f74;rect 4 0 7 3 f;c #ac3232;rect 8 0 11 3;c #ffffff;px 1 1;px 6 2"},
        {"op": "add-layer", "name": "Map", "kind": "tilemap", "cell": [4, 4], "region": [0, 0, 11, 3]},
        {"op": "remove-layer", "layer": "Layer 1"},
        {"layer": "Map", "tiles": {"g": 1, "w": 2, "r": 3}, "rows": ["ggww", "grrw", "g..."]},
    ]);
    edited(&save(&Document::new("Map", [0, 0, 15, 15].into())), &calls)
}

pub fn dot(layer: &str, frame: usize, color: &str, [x, y]: [i32; 2]) -> Value {
    json!({"layer": layer, "frame": frame, "ops": format!("c {color};px {x} {y}")})
}

/// All that an artist can see of a sprite, a line for each thing, counted from the canvas's corner.
pub fn view(document: &Document) -> Vec<String> {
    let corner = pixel_duet_core::geometry::Point::default() - document.bounds.origin();
    let mut lines =
        vec![format!("{} {} {:?}", document.bounds.shifted(corner), document.mode.name(), document.palette)];
    lines.push(format!("{:?}", Vec::from_iter(document.frames.iter().map(|frame| frame.duration))));
    lines.extend(
        document.tags.iter().map(|tag| format!("tag {} {:?} {:?}", tag.name, tag.frames(), tag.direction)),
    );
    for slice in &document.slices {
        let shapes = slice
            .shapes(&document.frames)
            .into_iter()
            .map(|shape| shape.map(|shape| (shape.bounds.shifted(corner), shape.pivot)));
        lines.push(format!("slice {} {:?}", slice.name, Vec::from_iter(shapes)));
    }
    lines.extend(document.tilesets.iter().map(|tileset| format!("{} tiles", tileset.count)));
    lines.extend(document.notes.iter().map(|note| format!("note {}", note.text)));
    for layer in &document.layers {
        let path = document.path(layer.id);
        lines.push(format!("layer {path} {} {} {:?}", layer.visible, layer.opacity, layer.blend));
        for (frame, number) in document.frame_ids().zip(1..).filter(|_| !layer.is_group()) {
            let place = Place { frame, layer: layer.id };
            let colors = document.colors(place);
            let links = if colors.is_empty() { 1 } else { document.linked(place).len() };
            let hash = xxhash_rust::xxh3::xxh3_64(colors.image(document.bounds).bytes());
            lines.push(format!(
                "{path} {number}: {} pixels, {hash:x}, in {links}",
                colors.count_painted(document.bounds)
            ));
        }
    }
    lines
}

#[track_caller]
pub fn assert_same(actual: &[u8], expected: &[u8]) {
    let [actual, expected] = [actual, expected].map(|bytes| view(&open(bytes)));
    let first = actual.iter().zip(&expected).find(|(actual, expected)| actual != expected);
    assert!(actual == expected, "{first:#?} in {actual:#?}");
}

pub fn changes(old: &[u8], new: &[u8]) -> Vec<String> {
    Diff::of(&open(old), &open(new)).changes.into_iter().map(|change| change.text).collect()
}

#[track_caller]
pub fn merged(base: &[u8], ours: &[u8], theirs: &[u8]) -> (Vec<u8>, MergeReport) {
    let (bytes, report) = merge_files([base, ours, theirs]).unwrap();
    (bytes.unwrap(), report)
}
