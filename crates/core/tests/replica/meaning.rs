//! A stroke keeps the look that its author saw, whatever is merged or taken back around it.

use crate::races::{converge, two_tabs};
use crate::tab::{Tab, adding_frame, adding_layer};
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{ColorMode, PlacedTile};
use pixel_duet_core::edit::*;
use pixel_duet_core::geometry::{Mask, Rect, point};

const INDEXED: StructureEdit = StructureEdit::SetMode(ColorMode::ALL[2]);

/// Runs a race both ways round, on what `prepare` has made of the first tab's document, and gives what each way shows.
fn raced(prepare: impl Fn(&mut Tab), one: impl Fn(&mut Tab), other: impl Fn(&mut Tab)) -> [Tab; 2] {
    [false, true].map(|is_swapped| {
        let (mut first, mut second) = two_tabs();
        first.does(Command::paint(&[first.place(0, 0)], vec![PaintOp::Clear], Stencil::default()));
        prepare(&mut first);
        converge(&mut first, &mut second);
        one(&mut first);
        other(&mut second);
        if is_swapped {
            second.settle();
        }
        converge(&mut first, &mut second);
        first
    })
}

fn shows(tabs: [Tab; 2]) -> [String; 2] {
    tabs.map(|tab| tab.shows())
}

fn add_tilemap(tab: &mut Tab) {
    let content = NewLayer::Tilemap { size: [2, 1], art: None };
    tab.arranges(StructureEdit::AddLayer {
        settings: Default::default(),
        content,
        parent: None,
        to: usize::MAX,
    });
}

fn place_tile(tab: &mut Tab, cell: i32, number: u32) {
    let mark = PaintOp::Draw(
        Mask::from(Rect::from([cell, 0, cell, 0])).into(),
        Ink::Solid(PlacedTile::plain(number).value()),
    );
    tab.does(Command::paint(
        &[tab.document().first_place()],
        vec![mark],
        Stencil { in_cells: true, ..Stencil::default() },
    ));
}

fn revert_latest_but(tab: &mut Tab, later: usize) {
    tab.reverts(tab.editor.history().changes().len() - 1 - later);
}

fn shift(tab: &mut Tab, columns: [i32; 2], by: i32) {
    tab.in_session(|session| {
        session.select(&Rect::from([columns[0], 0, columns[1], 0]).into());
        session.transform(&session.pick_up().unwrap(), Motion::Shift(point(by, 0))).unwrap();
    });
}

#[test]
fn two_colours_that_are_added_at_once_stay_two_and_the_same_one_stays_one() {
    let indexed = |tab: &mut Tab| _ = tab.arranges(StructureEdit::SetPalette(Vec::new())).arranges(INDEXED);
    assert_eq!(
        shows(raced(indexed, |a| _ = a.fills([0, 0], 'r'), |b| _ = b.fills([3, 3], 'b'))),
        ["r..b"; 2]
    );
    for tab in raced(indexed, |a| _ = a.fills([0, 0], 'r'), |b| _ = b.fills([3, 3], 'r')) {
        assert_eq!((tab.shows().as_str(), tab.document().palette.len()), ("r..r", 2));
    }
}

#[test]
fn two_tiles_that_are_drawn_at_once_stay_two() {
    for tab in raced(add_tilemap, |a| _ = a.fills([0, 0], 'r'), |b| _ = b.fills([3, 3], 'b')) {
        assert_eq!((tab.shows().as_str(), tab.document().tilesets[0].count), ("r..b", 3));
    }
}

#[test]
fn a_stroke_keeps_its_colour_when_an_earlier_sort_is_undone() {
    let (mut first, mut second) = two_tabs();
    first.arranges(INDEXED).fills([0, 0], 'r').fills([1, 1], 'b');
    let palette = first.document().palette.clone();
    first.arranges(StructureEdit::ReorderPalette((0..palette.len()).rev().collect()));
    converge(&mut first, &mut second);
    second.fills([2, 2], 'r').fills([3, 3], 'b');
    converge(&mut first, &mut second);
    assert_eq!(
        (first.does(Command::Undo(1)).shows().as_str(), &first.document().palette),
        ("rbrb", &palette)
    );
}

#[test]
fn a_placed_tile_stays_that_tile_when_the_removal_of_another_is_undone() {
    let (mut first, mut second) = two_tabs();
    add_tilemap(&mut first);
    let tileset = first.document().tilesets[0].id;
    first.fills([0, 1], 'r').fills([2, 3], 'b').arranges(StructureEdit::RemoveTile(tileset, 1));
    converge(&mut first, &mut second);
    place_tile(&mut second, 0, 1);
    converge(&mut first, &mut second);
    assert_eq!(
        (first.does(Command::Undo(1)).shows().as_str(), first.document().tilesets[0].count),
        ("bbbb", 3)
    );
}

#[test]
fn a_tile_stays_when_the_stroke_that_made_it_is_reverted_after_it_was_placed_or_painted() {
    let (_, mut tab) = Tab::first();
    add_tilemap(&mut tab);
    place_tile(tab.agent_fills([0, 0], 'r'), 1, 1);
    assert_eq!(tab.reverts(1).shows(), "..r.");
    assert!(tab.told[0].contains("tiles stay"));
    let (_, mut tab) = Tab::first();
    add_tilemap(&mut tab);
    assert_eq!(tab.agent_fills([0, 0], 'r').fills([1, 1], 'b').reverts(1).shows(), ".b..");
}

#[test]
fn reverting_a_conversion_or_a_palette_leaves_later_painting_its_colours() {
    let (_, mut tab) = Tab::first();
    assert_eq!(
        tab.fills([0, 0], 'r').arranges(INDEXED).fills([1, 1], 'b').fills([2, 2], 'k').reverts(1).shows(),
        "rbk."
    );
    assert!(tab.document().cels().all(|(_, cel)| !cel.is_coded()));

    let (_, mut tab) = Tab::first();
    let [red, blue] =
        [0xff0000, 0x0000ff].map(|value| StructureEdit::SetPalette(vec![Color::EMPTY, Color::rgb(value)]));
    tab.arranges(red).arranges(INDEXED).fills([0, 0], 'r').arranges(blue);
    assert_eq!(tab.fills([1, 1], 'b').shows(), "bb..");
    assert_eq!(tab.reverts(3).shows(), "rb..");
}

#[test]
fn a_stroke_in_rgb_gets_a_swatch_when_it_meets_a_conversion() {
    let black = |tab: &mut Tab| _ = tab.fills([0, 3], 'k');
    for mut tab in raced(black, |a| _ = a.arranges(INDEXED), |b| _ = b.fills([1, 2], 'b')) {
        assert_eq!(tab.shows(), "kbbk");
        let mut palette = tab.document().palette.clone();
        *palette.last_mut().unwrap() = Color::rgb(0xff0000);
        assert_eq!(tab.arranges(StructureEdit::SetPalette(palette)).shows(), "krrk");
    }
}

#[test]
fn editing_or_sorting_swatches_writes_no_pixel() {
    let (_, mut tab) = Tab::first();
    tab.arranges(INDEXED).fills([0, 0], 'r');
    let count = tab.document().palette.len();
    for structure_edit in [
        StructureEdit::SetPalette(vec![Color::BLACK; count]),
        StructureEdit::ReorderPalette((0..count).rev().collect()),
    ] {
        assert!(tab.arranges(structure_edit).editor.unsaved().next_back().unwrap().ops.writes.is_empty());
    }
}

#[test]
fn two_reverts_of_overlapping_steps_at_once_leave_neither() {
    let both = |tab: &mut Tab| _ = tab.fills([0, 2], 'r').fills([1, 3], 'b');
    assert_eq!(shows(raced(both, |a| revert_latest_but(a, 0), |b| revert_latest_but(b, 1))), ["...."; 2]);
}

#[test]
fn a_revert_and_a_move_at_once_leave_no_stray_pixel() {
    let both = |tab: &mut Tab| _ = tab.fills([0, 0], 'r').fills([1, 1], 'b');
    assert_eq!(shows(raced(both, |a| revert_latest_but(a, 0), |b| shift(b, [0, 1], 2))), ["..r."; 2]);
}

#[test]
fn a_stroke_that_a_merge_did_not_see_is_merged_too() {
    let two_layers = |tab: &mut Tab| _ = tab.fills([0, 0], 'r').arranges(adding_layer("Top"));
    let merge = |tab: &mut Tab| _ = tab.arranges(StructureEdit::MergeLayer(tab.place(1, 0).layer));
    assert_eq!(raced(two_layers, merge, |b| _ = b.fills([3, 3], 'b'))[1].shows(), "r..b");
}

#[test]
fn a_revert_reaches_through_a_link_and_an_unlinking() {
    let (_, mut tab) = Tab::first();
    tab.fills([0, 0], 'r').agent_fills([1, 1], 'b');
    tab.arranges(adding_frame(tab.document()));
    let (layer, frames) = (tab.place(0, 0).layer, Vec::from_iter(tab.document().frame_ids()));
    tab.arranges(StructureEdit::Cels(vec![layer], frames.clone(), CelEdit::Link));
    tab.arranges(StructureEdit::Cels(vec![layer], frames[1..].into(), CelEdit::Unlink));
    assert_eq!(tab.reverts(1).shows(), "r... r...");
}

#[test]
fn a_revert_is_carried_through_moves_after_a_reload_too() {
    let (world, mut tab) = Tab::first();
    shift(tab.fills([0, 0], 'r').agent_fills([1, 1], 'b'), [0, 1], 2);
    tab.settle();
    assert_eq!(Tab::open(&world, 0).reverts(1).shows(), "..r.");
}
