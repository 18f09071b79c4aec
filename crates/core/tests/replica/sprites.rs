//! Links, palettes and groups, when two tabs race or a step is taken back.

use crate::races::{converge, two_tabs};
use crate::tab::{Tab, adding_frame, adding_layer};
use pixel_duet_core::color::Color;
use pixel_duet_core::document::ColorMode;
use pixel_duet_core::edit::{CelEdit, LayerSettings, NewLayer, StructureEdit};

fn linking(tab: &Tab) -> StructureEdit {
    StructureEdit::Cels(vec![tab.place(0, 0).layer], tab.document().frame_ids().collect(), CelEdit::Link)
}

#[test]
fn a_link_outlives_the_frame_that_it_was_made_from() {
    let (_, mut tab) = Tab::first();
    tab.fills([0, 1], 'r');
    tab.arranges(adding_frame(tab.document()));
    tab.arranges(linking(&tab)).fills([3, 3], 'b');
    assert_eq!(tab.arranges(StructureEdit::RemoveFrames(vec![tab.place(0, 0).frame])).shows(), "rr.b");
}

#[test]
fn reverting_a_link_keeps_what_was_drawn_on_it() {
    let (_, mut tab) = Tab::first();
    tab.fills([0, 1], 'r');
    tab.arranges(adding_frame(tab.document()));
    assert_eq!(tab.arranges(linking(&tab)).fills([3, 3], 'b').reverts(2).shows(), "rr.b rr.b");
}

#[test]
fn reverting_the_stroke_that_added_a_colour_keeps_later_strokes_in_it() {
    let (_, mut tab) = Tab::first();
    tab.arranges(StructureEdit::SetPalette(Vec::new())).arranges(StructureEdit::SetMode(ColorMode::ALL[2]));
    assert_eq!(tab.agent_fills([0, 1], 'r').fills([3, 3], 'r').reverts(2).shows(), "...r");
}

#[test]
fn a_stroke_that_races_a_change_of_mode_keeps_its_colour() {
    let (mut first, mut second) = two_tabs();
    first.arranges(StructureEdit::SetMode(ColorMode::ALL[2]));
    second.fills([2, 3], 'b');
    converge(&mut first, &mut second);
    assert_eq!(first.shows()[2..], *"bb");
}

#[test]
fn two_tabs_edit_different_swatches_at_once() {
    let (mut first, mut second) = two_tabs();
    let old = first.document().palette.clone();
    first.arranges(StructureEdit::SetPalette([&[Color::rgb(1)], &old[1..]].concat()));
    second.arranges(StructureEdit::SetPalette([&old[..1], &[Color::rgb(2)], &old[2..]].concat()));
    converge(&mut first, &mut second);
    assert_eq!(first.document().palette[..2], [Color::rgb(1), Color::rgb(2)]);
}

#[test]
fn two_groups_that_are_put_into_each_other_both_stay() {
    let (mut first, mut second) = two_tabs();
    first.arranges(adding_layer("Top"));
    for _ in 0..2 {
        first.arranges(StructureEdit::AddLayer {
            settings: LayerSettings::default(),
            content: NewLayer::Group(Vec::new()),
            parent: None,
            to: 0,
        });
    }
    converge(&mut first, &mut second);
    let [one, other] = [0, 1].map(|index| first.document().layers[index].id);
    first.arranges(StructureEdit::MoveLayer { layer: one, parent: Some(other), to: 0 });
    second.arranges(StructureEdit::MoveLayer { layer: other, parent: Some(one), to: 0 });
    converge(&mut first, &mut second);
    assert_eq!(first.document().children(None).count(), 4);
}
