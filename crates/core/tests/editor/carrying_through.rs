//! Taking a step back reaches through later steps that moved its pixels, or is refused with the step that is in the way.

use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::edit::StructureEdit;
use pixel_duet_core::geometry::point;
use pixel_duet_core::gesture::{Offer, Press};
use pixel_duet_core::replica::activity::Feed;
use serde_json::json;

/// The agent's red is revision 2.
fn drawn_on(grid: &str, at: [i32; 2]) -> Person {
    let mut person = Person::showing(grid);
    person.agent(|agent| agent.draw(json!({"rows": ["r"], "origin": at})));
    person
}

#[test]
fn a_revert_reaches_through_each_way_of_moving_pixels() {
    let operations: [fn(&mut Person); 9] = [
        |person| _ = person.select([0, 0, 2, 1]).choose("Move").keys("ArrowRight ArrowRight ArrowDown"),
        |person| _ = person.choose("Move").keys("ArrowDown").drag(&[[0, 1], [2, 2]]),
        |person| _ = person.select([0, 0, 2, 1]).choose("Flip left-right").choose("Flip top-bottom"),
        |person| _ = person.select([0, 0, 2, 1]).choose("Rotate").choose("Rotate"),
        |person| person.select([0, 0, 2, 1]).ui.place_anew(|old| old.sized([6, 4])).unwrap(),
        |person| person.ui.arrange(StructureEdit::Scale([12, 8])).unwrap(),
        |person| {
            _ = person.agent(|agent| agent.select("move", json!({"region": [0, 0, 2, 1], "to": [3, 2]})))
        },
        |person| {
            _ = person.agent(|agent| agent.select("scale", json!({"region": [0, 0, 2, 1], "size": [6, 4]})))
        },
        |person| {
            _ = person
                .choose("Tiled mode")
                .select([0, 0, 2, 1])
                .choose("Move")
                .keys("ArrowLeft ArrowUp Shift+H")
        },
    ];
    let art = "kkk... b.g... ....g. ......";
    for (index, operation) in operations.into_iter().enumerate() {
        for at in [[1, 1], [0, 0]] {
            let (mut reverted, mut untouched) = (drawn_on(art, at), Person::showing(art));
            operation(&mut reverted);
            operation(&mut untouched);
            let with_red = reverted.grid();
            assert!(with_red.contains('r'), "operation {index}");
            assert_eq!(reverted.reverts(2).grid(), untouched.grid(), "operation {index}");
            assert_eq!(reverted.choose("Undo").grid(), with_red, "operation {index}");
        }
    }
}

#[test]
fn what_an_erasure_took_comes_back_where_the_art_has_gone() {
    let mut person = Person::showing("kb..");
    person.agent(|agent| agent.ops("c -;px 1 0"));
    assert_eq!(person.choose("Move").keys("ArrowRight ArrowRight").reverts(2).grid(), "..kb");
}

#[test]
fn a_line_that_is_reverted_under_a_floating_selection_stays_away() {
    let mut person = drawn_on("k...", [1, 0]);
    person.select([0, 0, 0, 0]).choose("Move").keys("ArrowRight").reverts(2);
    assert_eq!(person.keys("ArrowRight").grid(), "..k.");

    let mut person = drawn_on("k...", [1, 0]);
    person.select([0, 0, 0, 0]).choose("Move").keys("ArrowRight").hold(Press::default(), &[[1, 0], [3, 0]]);
    person.agent(|agent| agent.ok(EDIT, json!({"op": "revert", "revision": 2})));
    assert_eq!(person.release().grid(), "...k");

    let mut person = drawn_on("k...", [1, 0]);
    person.select([0, 0, 0, 0]).choose("Move").keys("ArrowRight ArrowRight");
    assert_eq!((person.grid().as_str(), person.reverts(2).grid().as_str()), (".rk.", "..k."));
}

#[test]
fn a_copy_that_was_pasted_in_place_and_moved_on_leaves_its_original() {
    let mut person = drawn_on("k...", [1, 0]);
    person.select([0, 0, 1, 0]).choose("Copy").choose("Paste").keys("ArrowRight ArrowRight");
    assert_eq!((person.grid().as_str(), person.reverts(2).grid().as_str()), ("krkr", "k.kr"));
}

#[test]
fn a_revert_reaches_through_a_merge() {
    let mut person = Person::showing("kk..");
    person.agent(|agent| {
        agent.arrange("add-layer", json!({"name": "Top"}));
        agent.draw(json!({"rows": ["r.r"], "layer": "Top"}));
        agent.draw(json!({"rows": ["...b"], "layer": "Top"}));
        agent.arrange("merge-layer", json!({"layer": "Top"}))
    });
    assert_eq!((person.reverts(3).grid().as_str(), person.document().layers.len()), ("kk.b", 1));
}

#[test]
fn a_scaling_or_a_merge_with_later_work_on_it_is_refused_and_a_copy_is_offered() {
    for (op, fields) in [("scale", json!({"factor": 2})), ("merge-layer", json!({"layer": "Top"}))] {
        let mut person = Person::showing("k. ..");
        person.agent(|agent| agent.arrange("add-layer", json!({"name": "Top"})));
        person.agent(|agent| agent.draw(json!({"rows": [".r"], "layer": "Top"})));
        let before = person.document().clone();
        person.agent(|agent| agent.arrange(op, fields));
        let drawn = person.drag(&[[1, 0], [1, 1]]).document().clone();

        assert!(matches!(person.reverts(4).offer(), Some(Offer::Copy(copy)) if copy == before));
        assert!(person.told().contains("since your pencil stroke came later") && *person.document() == drawn);
        person.agent(|agent| {
            agent.refuses(
                EDIT,
                json!({"op": "revert", "revision": 4}),
                "blocked",
                "revision 5 (\"pencil stroke\")",
            );
            agent.ok(EDIT, json!({"op": "revert", "revision": 4, "copy": true}));
            let Some(pixel_duet_core::agent::studio::ToolEffect::Create(copy)) = &agent.effect else {
                panic!("no copy")
            };
            assert!(
                copy.layers == before.layers
                    && copy.stack(copy.frames[0].id) == before.stack(copy.frames[0].id)
            );
        });
        assert!(*person.reverts(5).reverts(4).document() == before);
    }
}

#[test]
fn a_move_whose_pixels_were_moved_again_is_refused() {
    let mut person = Person::showing("k...");
    person.select([0, 0, 0, 0]).choose("Move").keys("ArrowRight ArrowRight").told();
    assert_eq!(person.reverts(2).grid(), "..k.");
    assert!(person.told().contains("cannot be taken back"));
}

#[test]
fn a_revert_that_takes_nothing_away_says_so_and_offers_nothing_back() {
    let mut person = drawn_on("..", [0, 0]);
    let revision = person.ui.session.revision();
    person.drag(&[[0, 0]]).reverts(revision);
    let (told, mut feed) = (person.told(), Feed::default());
    feed.refresh(&person.ui.session);
    assert!(
        told.starts_with("Nothing changed") && !told.contains("Reverted") && feed.unseen.len() == 1,
        "{told}"
    );
    feed.refresh(&person.reverts(revision + 1).ui.session);
    assert_eq!(
        (feed.unseen.len(), person.document().cel(person.ui.session.place).pixel(point(0, 0))),
        (0, color('.'))
    );
}
