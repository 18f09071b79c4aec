//! What another program did to a file is applied to the document that it was saved from.

use crate::dice::{COLORS, assert_sound, filling, for_seeds};
use pixel_duet_core::document::exchange::Export;
use pixel_duet_core::document::{Document, Layer, LayerId};
use pixel_duet_core::edit::{Actor, Editor, HistoryBudget, Request};
use pixel_duet_core::format::{export, import};

fn saved(document: &Document) -> Vec<u8> {
    export(document, &Export::whole(document), false, &|_| ()).unwrap().bytes
}

fn reopened(document: &Document) -> Document {
    import(&saved(document), &Default::default(), &|_| ()).unwrap().document
}

#[test]
fn the_document_becomes_what_the_file_has() {
    for_seeds(150, |dice| {
        let blank = Document::new("Art", [-3, -3, 3, 3].into());
        let edited = |document: Document, steps| {
            let mut editor = Editor::alone(document, 0, HistoryBudget::default());
            (0..steps).for_each(|_| _ = editor.apply(&dice.request(&editor, &blank)));
            editor
        };
        let ours = edited(blank.clone(), 60);
        let mut theirs = reopened(edited(reopened(ours.document()), dice.below(12)).document());
        theirs.rename(&ours.document().name);
        let mut state = ours.state().clone();
        state.apply(&state.ops_restoring(&theirs.aligned_with(ours.document(), 1 << 40), 1));
        assert_sound(state.document());
        assert!(saved(state.document()) == saved(&theirs));
    });
}

#[test]
fn a_layer_that_the_file_has_gained_moves_no_art() {
    let mut ours = Document::new("Art", [0, 0, 3, 3].into());
    let place = ours.first_place();
    let mut editor = Editor::alone(ours, 0, HistoryBudget::default());
    let fill = filling(place, [0, 0, 1, 1].into(), COLORS[2]);
    editor.apply(&Request::new(fill, Actor::Person, "fill")).unwrap();
    ours = editor.document().clone();
    let mut theirs = ours.clone();
    theirs.restructure(|structure| structure.layers.insert(0, Layer::new(LayerId(9), "Sky".into()))).unwrap();
    let ops = editor.state().ops_restoring(&reopened(&theirs).aligned_with(&ours, 1 << 40), 1);
    assert_eq!((ops.records.len(), ops.writes.len()), (1, 0));
}
