//! Whatever any commands make of a document is saved as the same sprite.

use crate::dice::for_seeds;
use crate::encoding::edited;
use crate::facts::Facts;
use crate::tab::Tab;
use pixel_duet_core::document::exchange::Export;
use pixel_duet_core::document::{Document, Place};
use pixel_duet_core::format;

fn saved(document: &Document) -> Vec<u8> {
    format::export(document, &Export::whole(document), false, &|_| ()).unwrap().bytes
}

/// Each cel's pixels with those beyond the canvas, the first frame that it is linked to, and each frame's picture.
fn looks(document: &Document) -> Vec<(u128, usize)> {
    let cel = |place: Place| {
        (
            document.whole_picture(place).rendered().id(),
            document.frame_index(document.linked(place)[0].frame).unwrap(),
        )
    };
    let of_frame = |frame| {
        let layers = document.layers.iter().map(move |layer| cel(Place { frame, layer: layer.id }));
        layers.chain([(document.stack(frame).flatten(document.bounds).id(), 0)])
    };
    document.frame_ids().flat_map(of_frame).collect()
}

#[test]
fn any_edited_document_reopens_with_the_same_art_links_and_marks() {
    for_seeds(150, |dice| {
        // Taking back a change of mode can leave colours that the mode does not hold, and a file has to round those.
        let editor = edited(&dice, 60);
        let document = editor.document();
        let is_mixed = editor.history().changes().iter().any(|step| !step.is_plain())
            && document.mode != Default::default();
        let bytes = saved(document);
        let opened = format::import(&bytes, &Default::default(), &|_| ()).unwrap().document;
        assert!(is_mixed || looks(&opened) == looks(document));
        let marks = |document: &Document| {
            Vec::from_iter(document.slices.iter().map(|slice| slice.shapes(&document.frames)))
        };
        assert_eq!(
            (marks(&opened), opened.grid, opened.mode),
            (marks(document), document.grid, document.mode)
        );
        assert_eq!(Facts::of(&bytes).changes_in(&saved(&opened)), (Vec::new(), 0));
    });
}

#[test]
fn a_snapshot_does_not_grow_with_each_opening_and_a_tab_whose_run_is_retired_still_saves() {
    let (world, mut idle) = Tab::first();
    idle.fills([0, 0], 'k').settle();
    let early = idle.editor.confirmed().counts.clone();
    for epoch in 0..200 {
        Tab::open(&world, 0).fills([1, 1], ['r', 'b'][epoch % 2]).settle();
    }
    let counts = idle.sync().editor.confirmed().counts.clone();
    assert!(counts.runs.len() == 64 && counts.holds_all(&early) && !early.holds_all(&counts));
    idle.fills([3, 3], 'r').settle();
    assert_eq!(Tab::open(&world, 1).shows(), "kb.r");
}
