//! History that lasts, what saving costs, and the library.

use crate::dice::{COLORS, Dice, filling};
use crate::host::World;
use crate::tab::{ID, Tab, adding_layer};
use pixel_duet_core::document::{Cel, Document, Image};
use pixel_duet_core::edit::{Command, HistoryBudget, StructureEdit};
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::replica::{DocumentSummary, SaveStatus, Sharing, activity, library};

fn listed_in_activity(tab: &Tab) -> Vec<(String, bool)> {
    activity::listed(tab.editor.history(), |_| false)
        .map(|step| (activity::description(step, Default::default()).text, step.stands()))
        .collect()
}

#[test]
fn undo_redo_activity_and_the_journal_are_all_there_after_a_reload() {
    let (world, mut tab) = Tab::first();
    tab.fills([0, 0], 'k')
        .does(Command::Undo(1))
        .agent_fills([1, 1], 'r')
        .fills([2, 2], 'b')
        .does(Command::Undo(1))
        .settle();
    let mut tab = Tab::open(&world, 0);
    assert_eq!(listed_in_activity(&tab), [("The agent's drawing".into(), true), ("Your step".into(), false)]);
    assert_eq!((tab.editor.revision(), tab.editor.journal().reaches(0, 5)), (5, Ok(())));
    assert_eq!(tab.does(Command::Redo(1)).shows(), ".rb.");
    assert_eq!(tab.does(Command::BringBack(tab.editor.history().changes()[0].change.id)).shows(), "krb.");
    assert_eq!(tab.does(Command::Undo(3)).shows(), "....");
    assert!(
        Tab::open(&world, 1).editor.history().undoable().is_empty(),
        "another seat has a stack of its own"
    );
}

#[test]
fn a_document_can_be_drawn_on_and_undone_before_its_history_has_loaded() {
    let (world, mut tab) = Tab::first();
    tab.fills([0, 1], 'k').settle();
    let mut tab = Tab::opening(&world, 0, &Document::open_canvas("Unused"), HistoryBudget::default());
    assert!(!tab.replica.knows_history());
    assert_eq!(tab.fills([1, 2], 'r').fills([3, 3], 'b').does(Command::Undo(1)).shows(), "krr.");
    assert_eq!(tab.settle().does(Command::Undo(2)).shows(), "....");
}

fn noise(side: i32, dice: &Dice) -> Document {
    let mut image = Image::blank(Rect::sized(point(0, 0), side, side));
    image.pixels.fill_with(|| pixel_duet_core::color::Color::rgb(dice.next() as u32 >> 8));
    let mut document = Document::new("Noise", image.bounds);
    document.set_cel(document.first_place(), Cel::from(&image));
    document
}

#[test]
fn a_small_stroke_writes_a_few_hundred_bytes_whatever_the_document_and_its_history() {
    for (side, steps) in [(16, 1), (512, 1), (512, 250)] {
        let world = World::new(Dice::new(1));
        let mut tab = Tab::opening(&world, 0, &noise(side, &world.dice), HistoryBudget::default());
        for step in 0..steps {
            tab.fills([step % 16; 2], ['k', 'r', 'b'][step as usize % 3]).settle();
        }
        let before = world.disk.borrow().bytes_written;
        tab.does(filling(tab.place(0, 0), [2, 2, 2, 11].into(), COLORS[2])).settle();
        assert!((50..250).contains(&(world.disk.borrow().bytes_written - before)));
    }
}

#[test]
fn stored_bytes_and_records_are_flat_once_history_is_full() {
    let world = World::new(Dice::new(1));
    let mut tab = Tab::opening(
        &world,
        0,
        &Document::new("Art", [0, 0, 3, 0].into()),
        HistoryBudget { steps: 30, ..HistoryBudget::default() },
    );
    let mut sizes = Vec::new();
    for _ in 0..200 {
        tab.arranges(adding_layer("Scratch")).fills([0, 3], 'r');
        tab.arranges(StructureEdit::RemoveLayer(tab.place(1, 0).layer)).settle();
        sizes.push((world.stored(ID).bytes(), tab.editor.state().records().count()));
    }
    let (early, late) = (sizes[50], sizes[199]);
    assert!(late.0 < early.0 * 11 / 10 && late.1 == early.1, "{early:?} became {late:?}");
}

#[test]
fn history_that_cannot_be_read_is_left_as_it_is_while_the_document_opens_and_saves() {
    let world = World::new(Dice::new(1));
    let (blank, budget) =
        (Document::new("Art", [0, 0, 3, 0].into()), HistoryBudget { steps: 10, ..HistoryBudget::default() });
    Tab::opening(&world, 0, &blank, budget).fills([0, 0], 'k').settle().fills([1, 1], 'r').settle();
    world.alter(ID, |stored| stored.log.get_mut(&1).unwrap()[9] ^= 1);
    let damaged = world.stored(ID).log[&1].clone();
    let mut tab = Tab::opening(&world, 0, &blank, budget);
    for key in "kb".repeat(20).chars() {
        tab.settle().fills([3, 3], key);
    }
    assert_eq!((tab.settle().status(), tab.shows().as_str()), (SaveStatus::Saved, "kr.b"));
    assert!(tab.told[0].contains("damaged") && world.stored(ID).log[&1] == damaged);
}

#[test]
fn the_library_lists_latest_first_with_names_that_are_current_and_makes_missing_thumbnails() {
    let (world, mut tab) = Tab::first();
    tab.fills([0, 3], 'r').arranges(StructureEdit::Rename("Fox".into())).settle();
    world.now.update(|now| now + 1);
    let listed = world.run(async |host| {
        let copy = library::store_new(host, tab.document().clone(), &library::list(host).await?).await?;
        assert_eq!(copy.name(), "Fox 2");
        world.now.update(|now| now + 1);
        library::rename(host, &copy.id, "Cub".into(), 0).await?;
        library::list(host).await
    });
    let listed = listed.unwrap();
    assert_eq!(Vec::from_iter(listed.iter().map(|entry| entry.name())), ["Cub", "Fox"]);
    let cards = listed.iter().map(|entry| world.run(async |host| library::illustrate(host, entry).await));
    let remade: Vec<_> =
        cards.map(|summary| summary.map(|summary| summary.thumbnail().unwrap().pixels)).collect();
    assert_eq!(remade, [None, Some(vec![COLORS[2]; 4])]);
}

#[test]
fn the_first_document_is_the_last_one_or_the_latest_or_a_blank_beside_one_that_will_not_open() {
    let (world, mut tab) = Tab::first();
    let first = |last| {
        let ((replica, editor), unreadable) =
            world.run(async |host| library::first(host, last, async { 0 }).await);
        (replica.id().len(), editor.document().name.clone(), unreadable.map(|(id, _)| id))
    };
    assert_eq!(first(None), ("first".len(), "Untitled".into(), None));
    tab.fills([0, 0], 'k').settle();
    assert_eq!([first(Some(ID)), first(Some("gone"))], [(); 2].map(|()| (ID.len(), "Art".into(), None)));
    world.alter(ID, |stored| stored.records.clear());
    assert_eq!(first(Some(ID)), (32, "Untitled".into(), Some(ID.into())));
}

#[test]
fn of_documents_with_one_name_the_one_that_others_have_keeps_it() {
    let entry = |id: &str, name: &str, is_handed_out| library::StoredDocument {
        id: id.into(),
        summary: Some(DocumentSummary::plain(&Document::open_canvas(name), 0)),
        sharing: Sharing { is_handed_out, ..Sharing::default() },
    };
    let entries = [entry("own", "Fox", false), entry("shared", "Fox", true), entry("other", "Fox 2", false)];
    assert_eq!(library::renamings(&entries), [("own".into(), "Fox 3".into())]);
    assert_eq!(library::renamings(&entries[1..]), []);
}
