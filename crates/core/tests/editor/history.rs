//! `edit`, and the budget of history.

use crate::studio::*;
use pixel_duet_core::document::TILE_BYTES;
use pixel_duet_core::edit::{Editor, HistoryBudget};
use serde_json::json;

#[test]
fn undo_and_redo_walk_one_shared_history_as_new_revisions() {
    let mut studio = Studio::showing("r..");
    studio.person_fills([1, 0, 1, 0], 'g');
    studio.ops("px 2 0");
    assert_eq!(
        studio.ok(EDIT, json!({"op": "undo", "steps": 2})),
        json!({"ok": true, "revision": 4, "applied": 2, "history": {"undo": 1, "redo": 2}, "bounds": [1, 0, 2, 0],
            "by": ["agent", "person"]})
    );
    assert_eq!((studio.edit("redo")["by"].clone(), studio.grid().as_str()), (json!(["person"]), "rg."));
    studio.ops("c b;px 0 0");
    assert_eq!(
        studio.edit("redo"),
        json!({"ok": true, "revision": 6, "applied": 0, "history": {"undo": 3, "redo": 0}})
    );
}

#[test]
fn clear_canvas_empties_the_unlocked_layers_of_the_current_frame() {
    let mut studio = Studio::showing("r");
    studio.arrange("add-layer", json!({"copy": true, "locked": true}));
    studio.arrange("add-frame", json!({"copy": true}));
    assert_eq!(studio.edit("clear-canvas")["applied"], 1);
    assert_eq!([studio.frames(0), studio.frames(1)], [[".", "r"], ["r", "r"]]);
    assert_eq!(studio.edit("clear-canvas")["applied"], 0);
}

#[test]
fn revert_keeps_later_work_and_goes_further_back_each_time() {
    let mut studio = Studio::showing("bb..");
    studio.ops("c r;line 0 0 2 0");
    studio.person_fills([1, 0, 1, 0], 'g');
    studio.edit("revert");
    assert_eq!(studio.grid(), "bg..");
    studio.edit("revert");
    assert_eq!(studio.grid(), ".g..");
    studio.refuses(EDIT, json!({"op": "revert"}), "not_found", "no step left");
    studio.edit("undo");
    studio.ok(EDIT, json!({"op": "revert", "revision": 3}));
    assert_eq!(studio.grid(), "bb..");
}

#[test]
fn a_structural_step_is_reverted_at_any_time_but_for_what_has_been_drawn_on() {
    let mut studio = Studio::showing("r.");
    studio.arrange("add-layer", json!({"name": "Used"}));
    studio.arrange("add-layer", json!({}));
    studio.session.place.layer = studio.document().layers[1].id;
    studio.person_fills([1, 0, 1, 0], 'g');
    assert_eq!(studio.edit("revert")["warnings"], json!(null));
    assert_eq!(
        studio.edit("revert")["warnings"],
        json!(["Layer \"Used\" stays, since it has been drawn on."])
    );
    assert_eq!((studio.document().layers.len(), studio.grid().as_str()), (2, "rg"));
}

#[test]
fn reverting_a_step_whose_pixels_were_cropped_leaves_none_off_the_canvas() {
    let mut studio = Studio::showing("rr");
    studio.ops("c -;line 0 0 1 0");
    studio.arrange("resize", json!({"region": [0, 0, 0, 0]}));
    studio.ok(EDIT, json!({"op": "revert", "revision": 2}));
    assert_eq!(studio.document().colors(studio.session.place).bounds(), Some([0, 0, 0, 0].into()));
}

#[test]
fn history_and_the_journal_hold_a_thousand_steps() {
    let mut studio = Studio::sized(1003, 1);
    for x in 0..1003 {
        studio.person_fills([x, 0, x, 0], 'k');
    }
    assert_eq!(studio.ok(READ, json!({"since": 3}))["history"], json!({"undo": 1000, "redo": 0}));
    studio.refuses(READ, json!({"since": 2}), "history_unavailable", "since");
    studio.refuses(
        DRAW,
        json!({"ops": "px 0 0", "expectedRevision": 2}),
        "history_unavailable",
        "expectedRevision",
    );
    studio.refuses(EDIT, json!({"op": "revert", "revision": 2}), "history_unavailable", "revision 2");
    for _ in 0..1000 {
        studio.edit("undo");
    }
    assert_eq!(studio.cel().bounds(), Some([0, 0, 2, 0].into()));
}

#[test]
fn history_stays_within_its_bytes_but_always_keeps_the_latest_step() {
    let (mut studio, budget) = (Studio::sized(2048, 64), 10 * TILE_BYTES);
    studio.session.editor =
        Editor::alone(studio.document().clone(), 0, HistoryBudget { steps: 1000, bytes: budget });
    for x in 0..40 {
        studio.person_fills([x, 0, x, 0], 'k');
        assert!(studio.session.editor.history().bytes() <= budget);
    }
    assert_eq!(studio.session.editor.history().undoable().len(), 8);
    let before = studio.cel();
    studio.ops("c r;line 0 0 2047 63");
    assert_eq!(studio.edit("undo")["history"], json!({"undo": 0, "redo": 1}));
    assert_eq!(studio.cel(), before);
}
