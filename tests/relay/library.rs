//! One library on several devices.

use crate::support::Folder;
use crate::support::person::{Person, agree, until};
use crate::support::server::Server;
use crate::support::tab::{ID, shown};
use pixel_duet_core::document::Document;
use pixel_duet_core::replica::{Link, LinkRole, library};
use pixel_duet_core::sharing::links::{self, Destination};
use pixel_duet_core::sharing::{SyncError, library_sync, membership};
use pixel_duet_protocol::Refusal;

/// Each document's name on its card, its picture, and whether it is in the bin.
fn shelves(person: &Person) -> String {
    let mut lines = person.world.run(async |host| {
        let mut lines = Vec::new();
        for entry in library::list(host).await.unwrap() {
            let picture = shown(&library::document(host, &entry.id).await.unwrap());
            lines.push(format!(
                "{} {picture}{}",
                entry.name(),
                if entry.sharing.location.binned.is_some() { " binned" } else { "" }
            ));
        }
        lines
    });
    lines.sort();
    lines.join(", ")
}

#[track_caller]
fn all_have(people: &mut [&mut Person], wanted: &str) {
    until(people, wanted, |people| people.iter().all(|person| shelves(person) == wanted));
}

fn id_of(person: &Person, name: &str) -> String {
    person
        .world
        .run(async |host| library::list(host).await.unwrap())
        .into_iter()
        .find(|entry| entry.name() == name)
        .unwrap()
        .id
}

fn put(person: &mut Person, name: &str, destination: Destination) {
    let id = id_of(person, name);
    person.run(async |device| links::put(&*device.host, &id, destination).await).unwrap();
}

/// Each has a document of its own under the same id, as two first visits do.
fn two_devices(server: &Server) -> (Person, Person, Link) {
    let [mut desktop, mut phone] =
        ["Hero", "Tree"].map(|name| Person::having(server, Document::new(name, [0, 0, 3, 0].into())));
    desktop.fills([0, 0], 'r');
    phone.fills([3, 3], 'b');
    let key = desktop.run(library_sync::found).unwrap();
    phone.run(async |device| library_sync::find(device, key).await).unwrap();
    desktop.sync_with(key);
    phone.sync_with(key);
    all_have(&mut [&mut desktop, &mut phone], "Hero r..., Tree ...b");
    (desktop, phone, key)
}

#[test]
fn two_libraries_become_one_and_a_rename_an_edit_and_a_deletion_each_arrive() {
    let server = Server::with(&[]);
    let (mut desktop, mut phone, key) = two_devices(&server);
    let tree = id_of(&desktop, "Tree");
    desktop.run(async |device| library::rename(&*device.host, &tree, "Oak".into(), 0).await).unwrap();
    desktop.fills([1, 1], 'k');
    all_have(&mut [&mut desktop, &mut phone], "Hero rk.., Oak ...b");
    put(&mut phone, "Hero", Destination::Bin);
    all_have(&mut [&mut desktop, &mut phone], "Hero rk.. binned, Oak ...b");
    put(&mut desktop, "Hero", Destination::Library);
    let oak = phone.link(LinkRole::Viewer);
    put(&mut desktop, "Oak", Destination::Nowhere);
    let mut third = Person::at(&server);
    third.sync_with(key);
    all_have(&mut [&mut desktop, &mut phone, &mut third], "Hero rk..");
    assert_eq!(third.join(oak), Err(SyncError::Refused(Refusal::Stopped)));
    let wrong = Link { secret: [1; 32], ..key };
    assert_eq!(
        third.run(async |device| library_sync::find(device, wrong).await),
        Err(SyncError::Refused(Refusal::Missing))
    );
}

#[test]
fn the_bin_is_emptied_after_thirty_days_but_unseen_work_outlives_a_deletion() {
    let server = Server::with(&[]);
    let (mut desktop, mut phone, key) = two_devices(&server);
    phone.set_offline(true);
    phone.fills([0, 0], 'b').settle();
    // The deleting device has more changes, but not that one.
    desktop.open(&id_of(&desktop, "Tree"));
    desktop.fills([1, 1], 'r').fills([1, 1], '.').settle();
    desktop.open(ID);
    put(&mut desktop, "Tree", Destination::Nowhere);
    put(&mut desktop, "Hero", Destination::Bin);
    for (days, wanted) in [(29, "Hero r... binned"), (2, "")] {
        desktop.world.now.update(|now| now + days * 24 * 3_600_000);
        desktop.sync_with(key);
        desktop.reports.take();
        until(&mut [&mut desktop], "it has looked", |people| {
            people[0].reports.borrow().last() == Some(&library_sync::LibrarySyncEvent::Synced)
        });
        assert_eq!(shelves(&desktop), wanted);
    }
    phone.world.now.set(desktop.world.now.get());
    phone.set_offline(false);
    all_have(&mut [&mut desktop, &mut phone], "Tree b..b");
}

#[test]
fn a_reset_on_one_device_reaches_the_other_with_its_offline_work() {
    let server = Server::with(&[]);
    let (mut desktop, mut phone, _) = two_devices(&server);
    desktop.run(async |device| links::share(device, ID).await).unwrap();
    phone.open(&id_of(&phone, "Hero"));
    until(&mut [&mut desktop, &mut phone], "the phone knows", |people| {
        people[1].outline().sharing.is_handed_out
    });
    phone.set_offline(true);
    phone.fills([2, 2], 'b').settle();
    desktop.run(async |device| links::reset(device, ID).await).unwrap();
    let link = desktop.link(LinkRole::Editor);
    phone.set_offline(false);
    all_have(&mut [&mut desktop, &mut phone], "Hero r.b., Tree ...b");
    agree(&mut [&mut desktop, &mut phone]);
    assert_eq!((desktop.link(LinkRole::Editor), Person::guest(&server, link).shows()), (link, "r.b.".into()));
}

#[test]
fn a_relay_that_has_lost_everything_gets_the_library_back() {
    let mut server = Server::with(&[]);
    let (mut desktop, _, key) = two_devices(&server);
    server.restore(&Folder::new());
    let mut third = Person::at(&server);
    third.sync_with(key);
    all_have(&mut [&mut desktop, &mut third], "Hero r..., Tree ...b");
}

#[test]
fn a_device_that_has_left_sends_nothing_and_merges_when_it_returns() {
    let server = Server::with(&[]);
    let (mut desktop, mut phone, key) = two_devices(&server);
    phone.syncing = None;
    phone.run(async |device| membership::leave(&*device.host, key).await).unwrap();
    phone.sockets.sent.set(0);
    phone.fills([0, 0], 'b');
    desktop.open(&id_of(&desktop, "Tree"));
    desktop.fills([1, 1], 'r');
    agree(&mut [&mut desktop]);
    phone.pump();
    assert_eq!(
        (phone.sockets.sent.get(), phone.shows(), phone.outline().ledger.waiting.len()),
        (0, "b..b".into(), 0)
    );
    phone.sync_with(key);
    all_have(&mut [&mut desktop, &mut phone], "Hero r..., Tree br.b");
    assert_eq!(Vec::from_iter(phone.versions().into_iter().map(|(_, picture)| picture)), ["b..b", ".r.b"]);
}

#[test]
fn a_deletion_made_offline_undoes_neither_later_work_nor_a_reset() {
    let server = Server::with(&[]);
    let (mut desktop, mut phone, _) = two_devices(&server);
    phone.set_offline(true);
    desktop.run(async |device| links::share(device, ID).await.and(links::reset(device, ID).await)).unwrap();
    let link = desktop.link(LinkRole::Editor);
    desktop.fills([1, 1], 'k');
    agree(&mut [&mut desktop]);
    phone.world.now.update(|now| now + 3_600_000);
    put(&mut phone, "Hero", Destination::Bin);
    phone.set_offline(false);
    all_have(&mut [&mut desktop, &mut phone], "Hero rk.., Tree ...b");
    assert_eq!((desktop.link(LinkRole::Editor), desktop.outline().sharing.is_handed_out), (link, true));
}

#[test]
fn a_guests_copy_of_a_stopped_room_goes_on_syncing_as_their_own() {
    let server = Server::with(&[]);
    let ((mut desktop, mut phone, _), mut owner) = (two_devices(&server), Person::owner(&server));
    desktop.join(owner.link(LinkRole::Viewer)).unwrap();
    all_have(&mut [&mut desktop, &mut phone], "Art ...., Hero r..., Tree ...b");
    owner.run(async |device| links::stop(device, ID).await).unwrap();
    until(&mut [&mut desktop, &mut phone], "it is theirs", |people| {
        people[0].outline().sharing.role() == Some(LinkRole::Owner)
    });
    desktop.fills([0, 0], 'k');
    all_have(&mut [&mut desktop, &mut phone], "Art k..., Hero r..., Tree ...b");
}
