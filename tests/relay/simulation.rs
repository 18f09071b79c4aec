//! People give random commands of every kind while their lines are cut, their tabs reload, and the relay is killed
//! or goes back to a backup. A seed fixes their moves, but not the network's timing. `SEEDS` runs more.

use crate::support::dice::{Dice, assert_sound, for_seeds};
use crate::support::person::{Person, agree};
use crate::support::postgres::Postgres;
use crate::support::server::Server;
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::change::ChangeId;
use pixel_duet_core::replica::LinkRole;
use std::time::Duration;

fn blank() -> Document {
    Document::new("Art", [-3, -3, 3, 3].into())
}

/// Returns the change that was made and saved, if any.
fn make_a_move(dice: &Dice, person: &mut Person) -> Option<ChangeId> {
    let index = dice.below(person.pages.len());
    match dice.below(40) {
        0..22 => {
            let tab = &mut person.pages[index].tab;
            let is_change =
                tab.request(&dice.request(&tab.editor, &blank())).is_ok_and(|outcome| outcome.is_change);
            assert_sound(tab.document());
            return is_change.then_some(tab.settle().editor.latest());
        }
        22 => person.set_offline(true),
        23 | 24 => person.set_offline(false),
        25 => person.pages[index] = person.page(index),
        26 if person.pages.len() == 1 => person.pages.push(person.page(1)),
        _ => {
            let revisions =
                |person: &Person| Vec::from_iter(person.pages.iter().map(|page| page.tab.editor.revision()));
            let before = revisions(person);
            person.pump();
            assert!(
                before.iter().zip(revisions(person)).all(|(before, after)| *before <= after),
                "a revision went back"
            );
            std::thread::sleep(Duration::from_millis(dice.below(4) as u64));
        }
    }
    None
}

fn simulate(dice: &Dice, servers: &mut [Server], moves: usize, mut disturb: impl FnMut(&mut [Server])) {
    let mut people = vec![Person::sharing(&servers[0], blank())];
    let link = people[0].link(LinkRole::Editor);
    people.extend((1..3).map(|index| Person::guest(&servers[index % servers.len()], link)));
    let mut saved = Vec::new();
    for _ in 0..moves {
        saved.extend(make_a_move(dice, &mut people[dice.below(3)]));
        disturb(servers);
    }
    people.iter_mut().for_each(|person| person.set_offline(false));
    agree(&mut Vec::from_iter(&mut people));
    people.push(Person::guest(&servers[0], people[0].link(LinkRole::Viewer)));
    agree(&mut Vec::from_iter(&mut people));
    assert!(saved.len() > moves / 10, "the mix is too tame");
    for person in &people {
        // As a client that has made no step. One that has may follow the stored form with a repair of its own.
        let reloaded = person.page(2).tab;
        assert!(reloaded.editor.state() == people[0].editor.state(), "the stored form differs");
        assert!(
            saved.iter().all(|id| reloaded.editor.confirmed().counts.holds(*id)),
            "a saved change is lost"
        );
    }
}

#[test]
fn all_end_equal_and_lose_nothing_while_the_relay_is_killed_and_goes_back() {
    for_seeds(6, |dice| {
        let mut backup = None;
        simulate(&dice, &mut [Server::with(&[])], 500, |servers| match (dice.below(200), &backup) {
            (0 | 1, _) => servers[0].start(),
            (2, None) => backup = Some(servers[0].backup()),
            (2, Some(backup)) => servers[0].restore(backup),
            _ => {}
        });
    });
}

#[test]
fn so_they_do_when_the_log_is_long_enough_for_snapshots() {
    for_seeds(1, |dice| {
        let mut servers = [Server::with(&[])];
        simulate(&dice, &mut servers, 3000, |_| ());
        assert!(servers[0].metric("entries_total") > 512);
    });
}

#[test]
fn two_relays_on_one_postgresql_serve_one_room_and_outlast_its_restart() {
    for_seeds(1, |dice| {
        let (postgres, mut moves) = (Postgres::start(), 0);
        let mut servers = [(); 2].map(|()| Server::with(&["--database", &postgres.url()]));
        simulate(&dice, &mut servers, 2400, |_| {
            moves += 1;
            if moves % 1000 == 0 {
                postgres.restart();
            }
        });
        assert!(
            servers.iter().all(|server| server.metric("entries_total") > 0 && server.data.files().is_empty())
        );
    });
}
