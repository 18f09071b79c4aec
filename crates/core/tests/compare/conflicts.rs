//! Conflicts: what the merged sprite keeps of each, and settling them.

use crate::support::*;
use pixel_duet_core::agent::studio::Agent;
use pixel_duet_core::document::{Conflict, Document, Note, Part, Side};
use pixel_duet_core::edit::{Session, StructureEdit};
use serde_json::{Value, json};

/// The file with every conflict settled for one side.
pub fn settled(bytes: &[u8], side: Side) -> Vec<u8> {
    let mut session = Session::alone(open(bytes));
    while let Some(note) = session.document().notes.iter().find(|note| note.conflict.is_some()) {
        let edit = StructureEdit::Settle(note.id, side);
        arrange(&mut session, edit);
    }
    save(session.document())
}

fn pictures(document: &Document) -> Vec<Vec<u8>> {
    document.frame_ids().map(|frame| document.stack(frame).image(document.bounds).bytes().to_vec()).collect()
}

/// The two sides have changed only what they conflict in, so each way of settling must give that side's sprite.
#[track_caller]
fn conflicts(base: &[u8], ours: Value, theirs: Value, lines: &[&str]) -> Vec<u8> {
    let sides = [edited(base, &ours), edited(base, &theirs)];
    let (bytes, report) = merged(base, &sides[0], &sides[1]);
    assert_eq!(report.conflicts, lines);
    assert_eq!(Vec::from_iter(open(&bytes).notes.iter().map(|note| note.text.clone())), lines);
    for (side, expected) in Side::BOTH.into_iter().zip(&sides) {
        assert_same(&settled(&bytes, side), expected);
    }
    bytes
}

#[test]
fn pixels_that_both_painted_show_ours_and_keep_theirs_on_a_hidden_layer() {
    for base in [hero(), indexed_hero()] {
        let [ours, theirs] = ["#ffffff", "#6abe30"]
            .map(|color| json!([dot("Body", 2, color, [5, 7]), dot("Body", 2, color, [8, 9])]));
        let document = open(&conflicts(
            &base,
            ours.clone(),
            theirs,
            &["Body, frame 2: both changed 2 pixels in 5,7..8,9"],
        ));
        assert_eq!(pictures(&document), pictures(&open(&edited(&base, &ours))));
        let layers = Vec::from_iter(document.layers.iter().map(|layer| (layer.name.as_str(), layer.visible)));
        assert_eq!(layers, [("Body", true), ("Body (theirs)", false), ("Hat", true)]);
        assert_eq!(
            (document.notes[0].region, document.notes[0].frame),
            ([5, 7, 8, 9].into(), document.frames[1].id)
        );
    }
}

#[test]
fn taking_one_side_keeps_what_the_other_painted_nearby() {
    let base = hero();
    let ours = edited(
        &base,
        &json!([
            dot("Body", 1, "#fff", [4, 6]),
            dot("Body", 1, "#fff", [9, 9]),
            dot("Body", 1, "#111", [6, 7])
        ]),
    );
    let theirs = json!([
        dot("Body", 1, "#000", [4, 6]),
        dot("Body", 1, "#000", [9, 9]),
        dot("Body", 1, "#222", [7, 7])
    ]);
    let (bytes, _) = merged(&base, &ours, &edited(&base, &theirs));
    assert_same(&settled(&bytes, Side::Theirs), &edited(&ours, &theirs));
}

#[test]
fn erasing_conflicts_with_painting() {
    let erase = json!([{"layer": "Body", "frame": 1, "ops": "c -;px 5 7"}]);
    conflicts(
        &hero(),
        json!([dot("Body", 1, "#fff", [5, 7])]),
        erase,
        &["Body, frame 1: both changed 1 pixel in 5,7..5,7"],
    );
}

#[test]
fn a_linked_cel_has_one_conflict() {
    let [ours, theirs] = ["#fff", "#000"].map(|color| json!([dot("Hat", 3, color, [0, 0])]));
    conflicts(&linked_hero(), ours, theirs, &["Hat, frame 1: both changed 1 pixel in 0,0..0,0"]);
}

#[test]
fn paint_is_not_left_behind_by_art_that_the_other_side_moved() {
    let moved = json!([{"layer": "Hat", "frame": 1, "ops": "c -;rect 0 0 15 15 f;c #6abe30;rect 5 0 10 2 f;px 11 2;c #ffffff;px 6 1"}]);
    conflicts(
        &hero(),
        moved,
        json!([dot("Hat", 1, "#000", [12, 4])]),
        &["Hat, frame 1: both changed 38 pixels in 5,0..12,4"],
    );
}

#[test]
fn art_that_one_side_removed_and_the_other_painted_is_kept() {
    let paint = json!([dot("Hat", 2, "#fff", [0, 0])]);
    conflicts(
        &hero(),
        json!([{"op": "remove-layer", "layer": "Hat"}]),
        paint.clone(),
        &["layer Hat: we removed it and they changed it, so it is kept"],
    );
    conflicts(
        &hero(),
        paint.clone(),
        json!([{"op": "remove-frame", "frame": 2}]),
        &["frame 2: they removed it and we changed it, so it is kept"],
    );
    let line = "the canvas: we cropped off 0,0..0,0, where they painted. That art is kept beyond the edge";
    let (bytes, report) = merged(
        &hero(),
        &edited(&hero(), &json!([{"op": "resize", "region": [0, 1, 15, 15]}])),
        &edited(&hero(), &paint),
    );
    assert_eq!(report.conflicts, [line]);
    assert_same(&settled(&bytes, Side::Theirs), &edited(&hero(), &paint));
}

#[test]
fn properties_that_both_changed_can_be_settled() {
    let each = |call: &dyn Fn(usize) -> Value, line: &str| {
        conflicts(&hero(), json!([call(0)]), json!([call(1)]), &[line])
    };
    each(
        &|side| json!({"op": "set-layer", "layer": "Hat", "name": (["Cap", "Helmet"][side])}),
        "layer Cap: both changed its name (theirs: Helmet)",
    );
    each(
        &|side| json!({"op": "set-frame", "frame": 2, "duration": 50 + side}),
        "frame 2: both changed its duration (theirs: 51 ms)",
    );
    each(
        &|side| json!({"op": "set-cel", "layer": "Hat", "frame": 2, "opacity": 40 + 20 * side}),
        "Hat, frame 2: both changed its opacity (theirs: 60%)",
    );
    each(
        &|side| json!({"op": "resize", "region": [0, 0, 19 + side, 15]}),
        "the canvas: both resized it (theirs: 21×16)",
    );
    each(
        &|side| json!({"op": "tag", "name": "idle", "frame": 1 + 2 * side}),
        "tag idle: both changed its first frame (theirs: 3) and last frame (theirs: 3)",
    );
    each(
        &|side| json!({"op": "slice", "name": "feet", "region": [side, 0, 5, 5]}),
        "slice feet: both changed it (theirs: slice feet (theirs))",
    );
    each(
        &|side| json!({"op": "set-palette", "colors": ["#000000", (["#111111", "#222222"][side]), "#3f3f74", "#6abe30", "#ffffff"]}),
        "palette 1: we made it #111111 and they #222222",
    );
}

#[test]
fn a_frame_or_a_layer_that_both_moved_can_be_settled() {
    let base = edited(
        &hero(),
        &json!([{"op": "tag", "name": "walk"}, {"op": "add-layer", "name": "A"}, {"op": "add-layer", "name": "B"}]),
    );
    let [ours, theirs] = [3, 4].map(|to| json!([{"op": "move-frame", "frame": 1, "to": to}]));
    conflicts(&base, ours, theirs, &["frame 3: both moved it (theirs: to 4)"]);
    let [ours, theirs] = [3, 4].map(|to| json!([{"op": "move-layer", "layer": "Body", "to": to}]));
    conflicts(&base, ours, theirs, &["layer Body: both moved it (theirs: above B)"]);
}

#[test]
fn a_cell_or_a_tile_that_both_changed_can_be_settled() {
    let [ours, theirs] = [2, 3].map(|tile| json!([{"layer": "Map", "tiles": {"t": tile}, "rows": ["t"]}]));
    conflicts(&map(), ours, theirs, &["Map, frame 1: both changed 1 cell in 0,0..3,3"]);
    let [ours, theirs] =
        ["#000", "#00f"].map(|color| json!([dot("Map", 1, color, [2, 2]), dot("Map", 1, color, [9, 1])]));
    conflicts(
        &map(),
        ours,
        theirs,
        &["tile 1: both changed 1 pixel (theirs: tile 4)", "tile 2: both changed 1 pixel (theirs: tile 5)"],
    );
}

#[test]
fn conflicts_in_more_frames_than_there_can_be_notes_share_one() {
    let mut calls = vec![json!({"op": "add-frame", "count": 56})];
    calls.extend((5..=60).map(|frame| dot("Body", frame, "#3f3f74", [frame as i32 % 16, frame as i32 / 16])));
    let [ours, theirs] = ["#fff", "#000"]
        .map(|color| json!([{"layer": "Hat", "frame": "all", "ops": format!("c {color};px 15 15")}]));
    conflicts(
        &edited(&hero(), &calls.into()),
        ours,
        theirs,
        &["Hat, frames 1-60: both changed 60 pixels in 15,15..15,15"],
    );
}

#[test]
fn another_reader_opens_a_sprite_with_conflicts() {
    let [ours, theirs] =
        ["#fff", "#000"].map(|color| edited(&hero(), &json!([dot("Body", 1, color, [0, 0])])));
    let file = ah_asefile::AsepriteFile::read(&merged(&hero(), &ours, &theirs).0[..]).unwrap();
    assert_eq!(file.frame(0).image().get_pixel(0, 0).0, [255; 4]);
    let hidden = file.layer_by_name("Body (theirs)").unwrap();
    assert_eq!((hidden.is_visible(), hidden.frame(0).image().get_pixel(0, 0).0), (false, [0, 0, 0, 255]));
}

#[test]
fn an_agent_lists_and_settles_a_conflict() {
    let [ours, theirs] =
        ["#fff", "#000"].map(|color| edited(&hero(), &json!([dot("Body", 1, color, [0, 0])])));
    let mut session = Session::alone(open(&merged(&hero(), &ours, &theirs).0));
    let notes = Value::from(
        Agent::default().call(&mut session, &[], "document", &json!({"op": "notes"})).unwrap().fields,
    );
    assert!(notes["notes"][0]["conflict"].as_str().unwrap().contains("keep"));
    try_call(&mut session, &json!({"op": "note", "id": notes["notes"][0]["id"], "keep": "theirs"})).unwrap();
    assert_same(&save(session.document()), &theirs);
    try_call(&mut session, &json!({"tool": "edit", "op": "undo"})).unwrap();
    assert_eq!((session.document().notes.len(), session.document().layers.len()), (1, 3));
}

#[test]
fn a_note_that_lies_about_its_conflict_is_refused_or_leaves_a_valid_sprite() {
    let base = edited(
        &map(),
        &json!([{"op": "add-layer", "name": "Art"}, {"ops": "c #f00;px 1 1", "layer": "Art"}, {"op": "add-layer", "name": "G", "kind": "group"}, {"op": "tag", "name": "Art", "frame": 1}]),
    );
    let names = ["Map", "Art", "G", "Gone"].map(String::from);
    let parts = names
        .iter()
        .flat_map(|name| [Part::Layer, Part::Cel, Part::Tag, Part::Slice].map(|part| part(name.clone())));
    let mut lies = Vec::new();
    for part in parts.chain([Part::Sprite, Part::Frame, Part::Swatch(0), Part::Swatch(usize::MAX)]) {
        let patches = [
            "{",
            "7",
            r#"{"bounds":[9,9,-2147483648,2147483647]}"#,
            r#"{"grid":[5,5,0,0]}"#,
            r#"{"last":99,"duration":0,"name":""}"#,
            r#"{"offset":{"x":2147483647,"y":0},"background":true}"#,
        ];
        lies.extend(patches.map(|patch| Conflict::Fields {
            part: part.clone(),
            side: Side::Theirs,
            patch: patch.into(),
        }));
        lies.extend(names.iter().map(|group| Conflict::Position {
            part: part.clone(),
            group: Some(group.clone()),
            to: usize::MAX,
        }));
        lies.push(Conflict::Removal { part, by: Side::Theirs });
    }
    for (first, second) in
        names.iter().flat_map(|first| names.iter().map(move |second| (first.clone(), second.clone())))
    {
        lies.extend([[0, 0], [1, u32::MAX], [u32::MAX, 1]].map(|[ours, theirs]| Conflict::Tile {
            shown_on: first.clone(),
            ours,
            theirs,
        }));
        lies.push(Conflict::Pixels { layer: first, theirs: second, in_every_frame: true });
    }
    for lie in lies {
        let mut session = Session::alone(open(&base));
        let (region, frame) = (session.document().bounds, session.document().frames[0].id);
        let note = Note {
            id: 0,
            text: "A lie".into(),
            region,
            frame,
            by: String::new(),
            done: false,
            conflict: Some(lie.clone()),
        };
        arrange(&mut session, StructureEdit::AddNote(note));
        let id = session.document().notes[0].number();
        try_call(&mut session, &json!({"op": "note", "id": id, "keep": "theirs"})).ok();
        assert_eq!(session.document().validate(), Ok(()), "{lie:?}");
        assert_eq!(pictures(&open(&save(session.document()))), pictures(session.document()), "{lie:?}");
    }
}

#[test]
fn a_sprite_with_a_conflict_opens_on_its_own_top_layer() {
    let base = hero();
    let [ours, theirs] = ["#f00", "#00f"].map(|color| edited(&base, &json!([dot("Hat", 1, color, [0, 0])])));
    let document = open(&merged(&base, &ours, &theirs).0);
    assert_eq!((document.layers.len(), document.path(document.first_place().layer).as_str()), (3, "Hat"));
}
