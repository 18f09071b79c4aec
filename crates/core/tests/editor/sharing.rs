//! What the agent is told, and refused, because a person is there too.

use crate::studio::*;
use pixel_duet_core::agent::studio::refusal_in_words;
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::{InputOwner, LayerSettings, StructureEdit};
use pixel_duet_core::error::Code;
use serde_json::{Value, json};

#[test]
fn any_result_tells_once_what_the_person_changed_meanwhile() {
    let mut studio = Studio::showing("k...");
    studio.person_fills([1, 0, 1, 0], 'r');
    studio.person_fills([3, 0, 3, 0], 'r');
    assert_eq!(studio.call(DRAW, json!({}))["meanwhile"], json!({"since": 1, "bounds": [1, 0, 3, 0]}));
    assert_eq!(studio.ok(READ, json!({}))["meanwhile"], Value::Null);
    studio.arrange("add-layer", json!({}));
    studio.arrange("add-frame", json!({}));
    studio.person_fills([0, 0, 0, 0], 'g');
    assert_eq!(
        studio.ops("px 2 0")["meanwhile"],
        json!({"since": 5, "bounds": [0, 0, 0, 0], "layers": ["Layer 1"], "frames": [1]})
    );
}

#[test]
fn the_first_change_after_the_person_opens_another_document_is_a_conflict_unless_the_agent_has_read_it() {
    for reads_first in [false, true] {
        let mut studio = Studio::showing("k");
        studio.opens(Studio::of(Document::new("Other", [0, 0, 1, 0].into())).session.editor);
        if reads_first {
            assert_eq!(studio.ok(READ, json!({}))["meanwhile"], json!({"document": "Other"}));
        } else {
            studio.refuses(DRAW, json!({"ops": "px 0 0"}), "conflict", "\"Other\"");
        }
        assert_eq!(studio.ops("px 0 0")["painted"], 1);
    }
}

/// Revision 1 is the agent's; then the person paints the third pixel.
fn overtaken() -> Studio {
    let mut studio = Studio::showing("kk...");
    studio.person_fills([2, 0, 2, 0], 'r');
    studio
}

#[test]
fn expected_revision_refuses_to_write_or_copy_what_the_person_has_changed() {
    for (tool, input) in [
        (DRAW, json!({"ops": "line 0 0 4 0"})),
        (DRAW, json!({"ops": "c #f00;px 2 0", "dryRun": true})),
        (SELECTION, json!({"op": "move", "region": [0, 0, 0, 0], "to": [2, 0]})),
        (SELECTION, json!({"op": "duplicate", "region": [2, 0, 2, 0], "to": [4, 0]})),
        (EDIT, json!({"op": "undo"})),
        (EDIT, json!({"op": "redo"})),
        (EDIT, json!({"op": "clear-canvas"})),
        (EDIT, json!({"op": "revert", "revision": 2})),
        (DOCUMENT, json!({"op": "resize", "region": [0, 0, 1, 0]})),
        (DOCUMENT, json!({"op": "add-frame", "copy": true})),
        (DOCUMENT, json!({"op": "add-layer", "copy": true})),
    ] {
        overtaken().refuses(tool, with(input, json!({"expectedRevision": 1})), "conflict", "[2,0,2,0]");
    }
}

#[test]
fn edits_elsewhere_and_the_agents_own_do_not_block_expected_revision() {
    let mut studio = overtaken();
    for (tool, input) in [
        (DRAW, json!({"ops": "px 3 0"})),
        (DRAW, json!({"ops": "c #00f;px 1 0 3 0"})),
        (SELECTION, json!({"op": "move", "region": [0, 0, 0, 0], "to": [4, 0]})),
        (DOCUMENT, json!({"op": "add-frame"})),
        (DRAW, json!({"ops": "px 2 0", "frame": 2})),
    ] {
        studio.ok(tool, with(input, json!({"expectedRevision": 1})));
    }
    assert_eq!(studio.frames(0), [".brbk", "..k.."]);
}

#[test]
fn a_paused_agent_can_read_but_not_change() {
    let mut studio = Studio::showing("k");
    studio.session.paused = true;
    for (tool, input) in [
        (DRAW, json!({"ops": "px 0 0"})),
        (SELECTION, json!({"op": "erase", "region": [0, 0, 0, 0]})),
        (EDIT, json!({"op": "undo"})),
        (DOCUMENT, json!({"op": "new"})),
        (IMPORT, json!({"dataUrl": "data:image/png;base64,AAAA"})),
    ] {
        studio.refuses(tool, input, "locked", "paused");
    }
    assert_eq!(studio.ok(READ, json!({}))["rows"], json!(["k"]));
}

#[test]
fn nothing_is_pulled_from_under_a_gesture_but_drawing_goes_on() {
    let mut studio = Studio::showing("k.");
    studio.arrange("add-frame", json!({}));
    studio.arrange("add-layer", json!({}));
    studio.session.hand_to(InputOwner::Gesture);
    for (tool, input) in [
        (DOCUMENT, json!({"op": "remove-layer"})),
        (DOCUMENT, json!({"op": "merge-layer", "layer": "Layer 2"})),
        (DOCUMENT, json!({"op": "remove-frame"})),
        (DOCUMENT, json!({"op": "set-layer", "locked": true})),
        (DOCUMENT, json!({"op": "resize", "region": [0, 0, 0, 0]})),
        (DOCUMENT, json!({"op": "new"})),
        (EDIT, json!({"op": "undo"})),
        (SELECTION, json!({"op": "dismiss"})),
        ("view", json!({})),
    ] {
        studio.refuses(tool, input, "busy", "gesture");
    }
    assert_eq!(studio.ops("px 1 0")["painted"], 1);
}

#[test]
fn a_locked_layer_refuses_both_and_only_the_person_unlocks_it() {
    let mut studio = Studio::showing("k.");
    studio.arrange("add-layer", json!({}));
    studio.draw(json!({"ops": "px 1 0", "layer": "Layer 2"}));
    let lock = |studio: &mut Studio, locked| {
        let settings = LayerSettings { locked: Some(locked), ..LayerSettings::default() };
        studio.session.arrange(StructureEdit::SetLayer(studio.session.place.layer, settings)).unwrap();
    };
    lock(&mut studio, true);
    for (tool, input) in [
        (DRAW, json!({"ops": "px 1 0"})),
        (SELECTION, json!({"op": "cut", "region": [0, 0, 0, 0]})),
        (DOCUMENT, json!({"op": "remove-layer"})),
        (DOCUMENT, json!({"op": "merge-layer", "layer": "Layer 2"})),
        (DOCUMENT, json!({"op": "set-layer", "locked": false})),
        (EDIT, json!({"op": "undo"})),
        (EDIT, json!({"op": "revert", "revision": 1})),
    ] {
        studio.refuses(tool, input, "locked", "\"Layer 1\"");
    }
    assert_eq!(studio.person_does(studio.filling([1, 0, 1, 0], 'r')).unwrap_err().code, Code::Locked);
    lock(&mut studio, false);
    assert_eq!(studio.ops("px 1 0")["painted"], 1);
}

#[test]
fn refusals_are_put_to_the_person_in_their_own_terms() {
    let mut studio = Studio::showing("k");
    let words = |studio: &mut Studio, tool, input: Value| {
        let error = studio.agent.call(&mut studio.session, &[], tool, &input).err().unwrap();
        let (attempt, cause) = refusal_in_words(tool, &input, &error);
        format!("{attempt}. {cause}")
    };
    assert_eq!(
        words(&mut studio, DRAW, json!({"ops": "dot"})),
        "Could not draw. It made a mistake in its request."
    );
    studio.session.hand_to(InputOwner::Field { of_document: true });
    assert_eq!(
        words(&mut studio, DOCUMENT, json!({"op": "new"})),
        "Could not open another document. You were typing."
    );
    studio.session.paused = true;
    assert_eq!(
        words(&mut studio, DOCUMENT, json!({"op": "add-layer"})),
        "Could not change the layers. You have paused it."
    );
}
