//! A step that is too large to encode in its own task.

use crate::dice::Dice;
use crate::host::{Fate, World};
use crate::tab::Tab;
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::{Command, HistoryBudget, Ink, PaintOp, Stencil};
use pixel_duet_core::geometry::Mask;
use pixel_duet_core::replica::SaveStatus;
use std::rc::Rc;

/// It has just covered 600 tiles, no two of them alike.
fn after_a_large_step() -> (Rc<World>, Tab) {
    let world = World::new(Dice::new(1));
    let blank = Document::new("Art", [0, 0, 30 * 64 - 1, 20 * 64 - 1].into());
    let mut tab = Tab::opening(&world, 0, &blank, HistoryBudget::default());
    tab.fills([0, 0], 'k').settle();
    let rows = Mask::from_iter(blank.bounds.spans().step_by(64));
    let marks = vec![PaintOp::Draw(rows.into(), Ink::Scattered(1))];
    tab.does(Command::paint(&[blank.first_place()], marks, Stencil::default()));
    (world, tab)
}

fn stored(world: &Rc<World>) -> Document {
    Tab::open(world, 1).document().clone()
}

#[test]
fn it_is_not_called_saved_until_its_last_slice_is_stored() {
    let (world, mut tab) = after_a_large_step();
    let mut turns = 0;
    while stored(&world) != *tab.document() {
        assert_eq!(tab.status(), SaveStatus::Saving);
        assert!(tab.serve(0, Fate::Done));
        turns += 1;
    }
    assert!(turns > 3, "{turns}");
    assert_eq!(tab.settle().status(), SaveStatus::Saved);
}

#[test]
fn a_stroke_that_follows_it_is_issued_at_once_with_it() {
    for turns in 0..4 {
        let (world, mut tab) = after_a_large_step();
        for _ in 0..turns {
            tab.serve(0, Fate::Done);
        }
        tab.fills([1, 1], 'r');
        // The tab has closed: storage does what it was asked, and nobody hears the answers.
        while tab.connection.serve(0, Fate::Done) {}
        assert!(stored(&world) == *tab.document(), "after {turns} turns");
    }
}
