//! Work apart, and a relay that loses what it had or has no room for more.

use crate::support::Folder;
use crate::support::person::{Person, agree, until};
use crate::support::server::Server;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::{Cel, Document, Image, Layer, LayerId, Place};
use pixel_duet_core::edit::Command;
use pixel_duet_core::replica::{LinkRole, activity};
use pixel_duet_core::sharing::SyncError;
use pixel_duet_protocol::Refusal;

pub fn pair(server: &Server) -> (Person, Person) {
    let mut owner = Person::owner(server);
    let mut guest = Person::guest(server, owner.link(LinkRole::Editor));
    agree(&mut [&mut owner, &mut guest]);
    (owner, guest)
}

/// It does not compress.
pub fn noise(side: i32, seed: u64) -> Document {
    let mut document = Document::new("Noise", [0, 0, side - 1, side - 1].into());
    let image = Image::from_fn(document.bounds, |at| Color::scattered(seed, at.x, at.y));
    document.set_cel(document.first_place(), Cel::from(&image));
    document
}

#[test]
fn each_undoes_their_own_and_may_revert_anyones() {
    let server = Server::with(&[]);
    let (mut owner, mut guest) = pair(&server);
    owner.fills([0, 3], 'r');
    agree(&mut [&mut owner, &mut guest]);
    guest.fills([1, 1], 'b');
    agree(&mut [&mut owner, &mut guest]);
    let description =
        activity::description(owner.editor.history().changes().back().unwrap(), Default::default());
    assert_eq!(description.text, format!("{}'s step", guest.editor.signature));
    owner.does(Command::Undo(1));
    agree(&mut [&mut owner, &mut guest]);
    assert_eq!(guest.shows(), ".b..");
    owner.reverts(1);
    agree(&mut [&mut owner, &mut guest]);
    assert_eq!(guest.shows(), "....");
}

#[test]
fn offline_work_waits_across_a_reload_and_can_be_undone_before_and_after_it_merges() {
    let server = Server::with(&[]);
    let (mut owner, mut guest) = pair(&server);
    guest.set_offline(true);
    guest.fills([0, 0], 'b').fills([1, 1], 'b').fills([2, 2], 'b').settle();
    owner.fills([3, 3], 'r');
    agree(&mut [&mut owner]);
    guest.open(&guest.id.clone());
    guest.does(Command::Undo(1)).settle();
    assert_eq!((guest.shows(), guest.outline().ledger.waiting.len()), ("bb..".into(), 4));
    guest.set_offline(false);
    agree(&mut [&mut owner, &mut guest]);
    guest.does(Command::Undo(1));
    agree(&mut [&mut owner, &mut guest]);
    assert_eq!((owner.shows(), guest.versions()), ("b..r".into(), Vec::new()));
}

#[test]
fn where_both_sides_changed_the_same_pixels_each_picture_is_a_version() {
    for further_steps in [0, 700] {
        let server = Server::with(&[]);
        let (mut owner, mut guest) = pair(&server);
        guest.set_offline(true);
        guest.fills([0, 1], 'b').settle();
        // With those, the guest is further behind than the relay's log reaches.
        for step in 0..further_steps {
            owner.fills([3, 3], ['k', '.'][step % 2]);
            agree(&mut [&mut owner]);
        }
        owner.fills([1, 2], 'r');
        agree(&mut [&mut owner]);
        let origin = guest.outline().origin;
        guest.set_offline(false);
        agree(&mut [&mut owner, &mut guest]);
        assert_eq!((owner.shows(), guest.outline().origin != origin), ("bbr.".into(), further_steps > 0));
        assert_eq!(
            guest.versions(),
            [
                ("Yours, before merging".into(), "bb..".into()),
                ("Theirs, before merging".into(), ".rr.".into())
            ]
        );
        assert!(guest.was_told("changed the same pixels"));
        guest.does(Command::Undo(1));
        assert_eq!(guest.shows(), ".rr.");
    }
}

#[test]
fn a_lost_room_waits_for_its_owner_and_then_has_everyones_work() {
    let mut server = Server::with(&[]);
    let (mut owner, mut guest) = pair(&server);
    owner.set_offline(true);
    guest.fills([0, 0], 'b');
    agree(&mut [&mut guest]);
    server.restore(&Folder::new());
    guest.fills([1, 1], 'b');
    until(&mut [&mut guest], "the guest notices", |people| {
        people[0].failure() == Some(SyncError::Refused(Refusal::Missing))
    });
    owner.fills([3, 3], 'r');
    owner.set_offline(false);
    agree(&mut [&mut owner, &mut guest]);
    assert_eq!(Person::guest(&server, owner.link(LinkRole::Viewer)).shows(), "bb.r");
}

#[test]
fn a_backup_that_is_older_than_a_replicas_whole_log_is_made_good_from_its_snapshot() {
    let mut server = Server::with(&[]);
    let (mut owner, mut early) = pair(&server);
    let (backup, link) = (server.backup(), owner.link(LinkRole::Editor));
    early.set_offline(true);
    owner.fills([0, 0], 'r');
    for step in 0..300 {
        owner.fills([3, 3], ['k', '.'][step % 2]);
        agree(&mut [&mut owner]);
    }
    let mut late = Person::guest(&server, link);
    assert!(late.editor.history().changes().len() < 300, "it joined from a snapshot");
    drop(owner);
    server.restore(&backup);
    early.set_offline(false);
    early.fills([1, 1], 'b');
    agree(&mut [&mut early]);
    agree(&mut [&mut early, &mut late]);
    assert_eq!(early.shows(), "rb..");
}

#[test]
fn on_a_full_disk_nothing_is_acknowledged_that_is_not_kept() {
    let mut server = Server::with(&[]);
    let mut owner = Person::sharing(&server, noise(32, 0));
    server.most_blocks = Some(600);
    server.start();
    let mut acknowledged = owner.document().clone();
    for seed in 1.. {
        assert!(seed < 1000, "the disk never fills");
        owner.does(Command::Restore(noise(32, seed))).settle();
        let is_full = |person: &Person| person.failure() == Some(SyncError::Refused(Refusal::Failed));
        until(&mut [&mut owner], "it is kept or refused", |people| {
            is_full(people[0]) || people[0].outline().ledger.waiting.is_empty()
        });
        if is_full(&owner) {
            break;
        }
        acknowledged = owner.document().clone();
    }
    owner.set_offline(true);
    server.most_blocks = None;
    server.start();
    let mut guest = Person::guest(&server, owner.link(LinkRole::Editor));
    assert!(*guest.document() == acknowledged && acknowledged != noise(32, 0));
    owner.set_offline(false);
    agree(&mut [&mut owner, &mut guest]);
    assert!(*guest.document() != acknowledged);
}

#[test]
fn a_full_room_makes_space_by_a_snapshot() {
    let server = Server::with(&["--max-room-bytes", "100000"]);
    let mut owner = Person::sharing(&server, noise(48, 0));
    for seed in 1..40 {
        owner.does(Command::Restore(noise(48, seed)));
        agree(&mut [&mut owner]);
    }
    assert!(
        server.metric("refusals_total{cause=\"RoomFull\"}") > 0 && server.metric("stored_bytes") <= 100_000
    );
    assert!(*Person::guest(&server, owner.link(LinkRole::Viewer)).document() == noise(48, 39));
}

/// `SIDE=4096` with four such layers is the largest document.
#[test]
fn a_document_and_a_change_of_many_messages_arrive_whole() {
    let side = std::env::var("SIDE").map_or(1200, |side| side.parse().unwrap());
    let layered = |seed: u64| {
        let mut document = noise(side, seed);
        for id in (2..=4).filter(|_| side == 4096).map(LayerId) {
            document
                .restructure(|structure| structure.layers.push(Layer::new(id, format!("{id:?}"))))
                .unwrap();
            let other = noise(side, seed + id.0 * 100);
            document.set_cel(Place { layer: id, ..other.first_place() }, other.cel(other.first_place()));
        }
        document
    };
    let server = Server::with(&[]);
    let mut owner = Person::sharing(&server, layered(1));
    let mut guest = Person::guest(&server, owner.link(LinkRole::Editor));
    guest.does(Command::Restore(layered(2)));
    agree(&mut [&mut owner, &mut guest]);
    assert!(*owner.document() == layered(2));
    guest.does(Command::Undo(1));
    agree(&mut [&mut owner, &mut guest]);
    assert!(*owner.document() == layered(1));
}
