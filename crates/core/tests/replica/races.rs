//! Two tabs whose steps meet.

use crate::host::{Connection, Fate};
use crate::tab::{ID, Tab, adding_frame, adding_layer};
use futures::FutureExt;
use pixel_duet_core::edit::{Actor, Command, LayerSettings, StructureEdit};
use pixel_duet_core::replica::{ReplicaEvent, SaveStatus, activity, library};
use pixel_duet_core::sharing::links::{self, Destination};

pub fn two_tabs() -> (Tab, Tab) {
    let (world, mut first) = Tab::first();
    first.fills([0, 0], 'k').settle();
    let second = Tab::open(&world, 1);
    (first, second)
}

pub fn converge(first: &mut Tab, second: &mut Tab) -> String {
    first.settle();
    second.sync();
    assert!(first.sync().document() == second.document());
    first.shows()
}

fn layer_names(tab: &Tab) -> Vec<&str> {
    tab.document().layers.iter().map(|layer| layer.name.as_str()).collect()
}

#[test]
fn undoing_a_new_layer_or_frame_or_more_canvas_keeps_what_another_tab_drew_there_and_says_so() {
    for (index, told, shown) in [
        (0, "Layer \"Top\" stays", "k..r"),
        (1, "Frame 2 stays", "k... ...r"),
        (2, "The whole canvas stays", "k...r"),
    ] {
        let (mut first, mut second) = two_tabs();
        let additions =
            [adding_layer("Top"), adding_frame(first.document()), StructureEdit::Resize([0, 0, 4, 0].into())];
        first.arranges(additions[index].clone()).settle();
        let document = second.sync().document().clone();
        let place = second.place(document.layers.len() - 1, document.frames.len() - 1);
        second.does(second.filling(place, [document.bounds.right; 2], 'r')).settle();
        first.sync().does(Command::Undo(1));
        assert_eq!(converge(&mut first, &mut second), shown);
        assert!(first.told[0].contains(told), "{:?}", first.told);
    }
}

#[test]
fn a_crop_is_undone_past_another_tabs_rename_and_undo_walks_no_step_of_theirs() {
    let (mut first, mut second) = two_tabs();
    first.fills([3, 3], 'r').arranges(StructureEdit::Resize([0, 0, 1, 0].into())).settle();
    let settings = LayerSettings { name: Some("Ink".into()), ..LayerSettings::default() };
    second
        .sync()
        .arranges(StructureEdit::SetLayer(first.place(0, 0).layer, settings))
        .fills([1, 1], 'b')
        .settle();
    assert_eq!(first.sync().does(Command::Undo(1)).shows(), "kb.r");
    first.does(Command::Undo(100));
    assert_eq!((converge(&mut first, &mut second).as_str(), layer_names(&first)), (".b..", vec!["Ink"]));
}

#[test]
fn a_stroke_that_races_the_removal_of_its_frame_is_in_that_frame_when_it_returns() {
    let (mut first, mut second) = two_tabs();
    first.arranges(adding_frame(first.document()));
    converge(&mut first, &mut second);
    let place = first.place(0, 0);
    first.replica.gesture_at = Some(place);
    second.arranges(StructureEdit::RemoveFrames(vec![place.frame])).settle();
    assert_eq!(first.sync().shows(), "k... ....", "the ground stays during the gesture");
    first.replica.gesture_at = None;
    first.fills([1, 2], 'r');
    assert_eq!(converge(&mut first, &mut second), "....");
    assert!(first.told[0].contains("removed the frame that you drew on"));
    let removal = activity::listed(first.editor.history(), |_| false).next().unwrap().clone();
    assert_eq!(activity::description(&removal, Default::default()).text, "Another tab's step");
    first.does(Command::Revert(removal.change.id));
    assert_eq!(converge(&mut first, &mut second), "krr. ....");
}

#[test]
fn an_undo_that_races_a_stroke_leaves_that_stroke() {
    let (mut first, mut second) = two_tabs();
    first.fills([1, 3], 'r');
    converge(&mut first, &mut second);
    second.fills([2, 2], 'b').settle();
    first.does(Command::Undo(1));
    assert_eq!(converge(&mut first, &mut second), "k.b.");
}

#[test]
fn two_layers_given_one_name_are_told_apart_and_the_last_layer_cannot_be_removed_twice_over() {
    let (mut first, mut second) = two_tabs();
    first.arranges(adding_layer("Ink"));
    second.arranges(adding_layer("Ink"));
    converge(&mut first, &mut second);
    assert_eq!(layer_names(&first), ["Layer 1", "Ink", "Ink 2"]);
    let [bottom, middle, top] =
        [0, 1, 2].map(|index| StructureEdit::RemoveLayer(first.place(index, 0).layer));
    first.arranges(middle).arranges(top);
    second.arranges(bottom);
    assert_eq!(converge(&mut first, &mut second), "k...");
    assert!(second.told[0].contains("came first"));
}

#[test]
fn a_tag_keeps_the_frames_that_are_left_when_another_tab_removes_its_end() {
    let (mut first, mut second) = two_tabs();
    for _ in 0..3 {
        first.arranges(adding_frame(first.document()));
    }
    converge(&mut first, &mut second);
    first.arranges(StructureEdit::SetTag(
        None,
        pixel_duet_core::edit::TagSettings {
            name: Some("Walk".into()),
            frames: Some((1, 3)),
            ..Default::default()
        },
    ));
    second.arranges(StructureEdit::RemoveFrames(vec![second.place(0, 1).frame]));
    converge(&mut first, &mut second);
    assert_eq!((first.document().tags[0].first, first.document().tags[0].last), (1, 2));
}

#[test]
fn to_an_agent_another_tab_is_someone_else() {
    let (mut first, mut second) = two_tabs();
    second.agent_fills([2, 2], 'r').settle();
    let changed = first.sync().editor.journal().changed_by_others(1, Actor::Agent, second.place(0, 0));
    assert_eq!((changed.bounds(), first.editor.revision()), (Some([2, 0, 2, 0].into()), 2));
}

#[test]
fn a_step_behind_a_refused_one_waits_for_it_so_that_their_order_holds() {
    let (world, mut tab) = Tab::first();
    tab.fills([0, 0], 'k').settle().fills([0, 3], 'r').fills([1, 2], 'b');
    tab.serve(0, Fate::Refused);
    tab.serve(0, Fate::Done);
    assert_eq!(
        (tab.status(), Tab::open(&world, 1).shows().as_str()),
        (SaveStatus::Failed("Storage refused.".into()), "k...")
    );
    assert_eq!((tab.settle().status(), Tab::open(&world, 1).shows().as_str()), (SaveStatus::Saved, "rbbr"));
}

#[test]
fn a_save_that_failed_is_tried_again_unasked() {
    let (world, mut tab) = Tab::first();
    world.disk.borrow_mut().is_full = true;
    assert!(matches!(tab.fills([0, 0], 'k').settle().status(), SaveStatus::Failed(_)));
    world.disk.borrow_mut().is_full = false;
    tab.wake();
    assert_eq!((tab.settle().status(), Tab::open(&world, 1).shows().as_str()), (SaveStatus::Saved, "k..."));
}

#[test]
fn after_storage_is_wiped_under_two_tabs_the_document_is_stored_again_with_the_work_of_both() {
    let (mut first, mut second) = two_tabs();
    let world = first.connection.world.clone();
    first.fills([1, 1], 'r').settle();
    *world.disk.borrow_mut() = Default::default();
    second.fills([3, 3], 'b').settle();
    first.fills([2, 2], 'r');
    converge(&mut first, &mut second);
    assert_eq!((first.status(), Tab::open(&world, 2).shows()), (SaveStatus::Saved, first.shows()));
    assert!(first.shows().ends_with("rb"));
}

#[test]
fn work_on_a_document_that_another_tab_deleted_is_kept_as_a_copy() {
    for is_idle in [false, true] {
        let (mut first, _) = two_tabs();
        let world = first.connection.world.clone();
        world.run(async |host| library::delete(host, ID).await).unwrap();
        if is_idle {
            assert_eq!(first.sync().status(), SaveStatus::Gone);
            first.handle(ReplicaEvent::Kept);
        }
        assert_eq!(first.fills([1, 1], 'r').settle().status(), SaveStatus::Saved);
        let copy = world.run(async |host| library::document(host, first.replica.id()).await).unwrap();
        assert_eq!((crate::tab::shown(&copy).as_str(), world.stored(ID).bytes()), ("kr..", 0));
    }
}

#[test]
fn a_step_that_the_seats_earlier_page_wrote_late_takes_its_place_in_the_undo_stack() {
    let (mut earlier, _) = two_tabs();
    earlier.fills([1, 1], 'r');
    let mut reloaded = Tab::open(&earlier.connection.world.clone(), 0);
    reloaded.fills([2, 2], 'b');
    earlier.settle();
    assert_eq!(reloaded.sync().shows(), "krb.");
    assert_eq!(reloaded.does(Command::Undo(1)).shows(), "kr..");
}

#[test]
fn deleting_for_good_succeeds_though_another_tab_removes_the_document_as_soon_as_it_hears() {
    let (world, mut tab) = Tab::first();
    tab.fills([0, 0], 'k').settle();
    let (connection, announced) = (Connection::to(&world), world.announcements.get());
    let mut deleting = std::pin::pin!(links::put(&*connection, ID, Destination::Nowhere));
    let mut outcome = None;
    while outcome.is_none() {
        connection.serve(0, Fate::Done);
        outcome = deleting.as_mut().now_or_never();
        if world.announcements.get() > announced {
            world.run(async |host| library::delete(host, ID).await).unwrap();
        }
    }
    assert_eq!(outcome, Some(Ok(())));
    assert!(world.run(async |host| library::list(host).await).unwrap().is_empty());
}
