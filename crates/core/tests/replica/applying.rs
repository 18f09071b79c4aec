//! Applying ops is total: any ops, on any document, leave a valid one.

use crate::dice::for_seeds;
use crate::encoding::edited;
use crate::tab::{Tab, adding_layer};
use pixel_duet_core::document::MAX_LAYERS;
use pixel_duet_core::edit::change::{Ops, RecordId, RecordOp};
use pixel_duet_core::edit::{Command, StructureEdit};
use serde_json::json;

#[test]
fn the_changes_of_one_document_in_any_order_leave_any_other_valid() {
    for_seeds(100, |dice| {
        let (mut state, other) = (edited(&dice, 20).state().clone(), edited(&dice, 40));
        let changes = Vec::from_iter(other.history().changes());
        for _ in 0..100 {
            state.apply(&dice.pick(&changes).change.ops);
            crate::dice::assert_sound(state.document());
        }
    });
}

#[test]
fn a_field_that_would_break_an_invariant_is_skipped() {
    let (_, tab) = Tab::first();
    let (layer, frame) = (RecordId::Layer(tab.place(0, 0).layer), RecordId::Frame(tab.place(0, 0).frame));
    for (id, fields) in [
        (RecordId::Document, json!({"removed": true})),
        (RecordId::Document, json!({"bounds": [i32::MIN, 0, i32::MAX, 0]})),
        (RecordId::Document, json!({"name": ""})),
        (RecordId::Tag(9), json!({"name": "Unknown"})),
        (layer, json!({"name": "*"})),
        (layer, json!({"opacity": 256})),
        (layer, json!({"id": 2})),
        (layer, json!({"kind": "Frame", "duration": 1})),
        (layer, json!({"order": [0]})),
        (layer, json!({"removed": true})),
        (frame, json!({"duration": 0})),
    ] {
        let mut state = tab.editor.state().clone();
        let conflict =
            state.apply(&Ops::of_records(vec![RecordOp::Set(id, fields.as_object().unwrap().clone())]));
        assert!(conflict.is_some() && state == *tab.editor.state(), "{fields}");
    }
}

#[test]
fn a_layer_that_another_tab_left_no_room_for_comes_back_with_its_art_once_there_is() {
    let (world, mut first) = Tab::first();
    for number in 2..MAX_LAYERS {
        first.arranges(adding_layer(&number.to_string()));
    }
    first.settle();
    let mut second = Tab::open(&world, 1);
    first.arranges(adding_layer("First")).settle();
    assert_eq!(second.arranges(adding_layer("Second")).fills([0, 0], 'r').settle().shows(), "....");
    assert!(second.told[0].contains("no room"));
    second.does(Command::Undo(2)).settle();
    let spare = first.sync().place(1, 0).layer;
    first.arranges(StructureEdit::RemoveLayer(spare)).settle();
    assert_eq!(second.sync().does(Command::Redo(2)).shows(), "r...");
}

#[test]
fn a_move_writes_one_record_and_order_holds_through_many_insertions_at_one_place() {
    let (_, mut tab) = Tab::first();
    let like = vec![tab.place(0, 0).frame];
    for duration in 1..=300 {
        let to = tab.document().frames.len() / 2;
        tab.arranges(StructureEdit::AddFrames {
            like: like.clone(),
            joins_tags: false,
            copy: false,
            count: 1,
            to,
            duration: Some(duration),
        });
        assert_eq!(tab.document().frames[to].duration, duration);
    }
    let last = tab.place(0, 300).frame;
    tab.arranges(StructureEdit::MoveFrames(vec![last], 0));
    assert_eq!(
        (tab.place(0, 0).frame, tab.editor.unsaved().next_back().unwrap().ops.records.len()),
        (last, 1)
    );
}
