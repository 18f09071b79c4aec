//! `edit`, the budget of history, and another tab's edits.

use crate::studio::*;
use pixel_duet::document::TILE_BYTES;
use pixel_duet::edit::{Editor, History};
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
fn revert_restores_only_pixels_that_still_hold_what_the_step_wrote() {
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
    assert_eq!(studio.grid(), "br..");
}

#[test]
fn a_structural_step_can_be_reverted_only_while_it_is_the_latest() {
    let mut studio = Studio::showing("r.");
    studio.arrange("add-layer", json!({}));
    studio.person_fills([1, 0, 1, 0], 'g');
    studio.refuses(EDIT, json!({"op": "revert"}), "conflict", "only while it is the latest");
    studio.edit("undo");
    studio.edit("revert");
    assert_eq!(studio.document().layers.len(), 1);
}

#[test]
fn reverting_a_step_whose_pixels_were_cropped_leaves_none_off_the_canvas() {
    let mut studio = Studio::showing("rr");
    studio.ops("c -;line 0 0 1 0");
    studio.arrange("resize", json!({"region": [0, 0, 0, 0]}));
    studio.ok(EDIT, json!({"op": "revert", "revision": 2}));
    assert_eq!(studio.cel().bounds(), Some([0, 0, 0, 0].into()));
}

#[test]
fn history_and_the_journal_hold_a_thousand_steps() {
    let mut studio = Studio::sized(1003, 1);
    (0..1003).for_each(|x| studio.person_fills([x, 0, x, 0], 'k'));
    assert_eq!(studio.ok(READ, json!({"since": 3}))["history"], json!({"undo": 1000, "redo": 0}));
    studio.refuses(READ, json!({"since": 2}), "history_unavailable", "since");
    studio.refuses(
        DRAW,
        json!({"ops": "px 0 0", "expectedRevision": 2}),
        "history_unavailable",
        "expectedRevision",
    );
    studio.refuses(EDIT, json!({"op": "revert", "revision": 2}), "history_unavailable", "revision 2");
}

#[test]
fn history_stays_within_its_bytes_but_always_keeps_the_latest_step() {
    let (mut studio, budget) = (Studio::sized(2048, 64), 10 * TILE_BYTES);
    studio.session.editor = Editor::new(studio.document().clone(), 0, History::limited(1000, budget));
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

/// Takes on what another tab drew on the present document.
fn adopt(studio: &mut Studio, change: impl Fn(&mut Studio)) {
    let (base, revision) = (studio.document().clone(), studio.session.revision());
    let mut other = Studio::of(base.clone());
    change(&mut other);
    studio.session.editor.adopt((&base, revision), other.document().clone(), revision + 1);
}

#[test]
fn another_tabs_edit_survives_undo_and_redo() {
    let mut studio = Studio::showing("rr.");
    adopt(&mut studio, |other| other.person_fills([1, 0, 2, 0], 'g'));
    assert_eq!(
        studio.ok(READ, json!({"since": 1}))["meanwhile"],
        json!({"since": 1, "bounds": [1, 0, 2, 0]})
    );
    studio.edit("undo");
    assert_eq!(studio.grid(), ".gg");
    studio.edit("redo");
    assert_eq!(studio.grid(), "rgg");
}

#[test]
fn another_tabs_layer_survives_undoing_everything() {
    let mut studio = Studio::showing("r.");
    studio.arrange("add-frame", json!({}));
    studio.ops("px 1 0");
    adopt(&mut studio, |other| drop(other.arrange("add-layer", json!({"copy": true}))));
    studio.ok(EDIT, json!({"op": "undo", "steps": 100}));
    assert_eq!([studio.frames(0), studio.frames(1)], [["r.", ".."], ["rk", ".."]]);
}

#[test]
fn a_tab_that_lost_a_race_forgets_its_unsaved_revisions() {
    let mut studio = Studio::showing("r..");
    let (base, mut winner) = (studio.document().clone(), Studio::of(studio.document().clone()));
    winner.ops("c g;px 1 0");
    studio.ops("c b;px 2 0");
    studio.session.editor.adopt((&base, 1), winner.document().clone(), 2);
    assert_eq!((studio.grid().as_str(), studio.session.revision()), ("rg.", 3));
    studio.refuses(READ, json!({"since": 2}), "history_unavailable", "revision 2");
    studio.edit("undo");
    assert_eq!(studio.grid(), ".g.");
}
