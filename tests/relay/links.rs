//! What each link lets its holder do, and what the relay learns.

use crate::faults::pair;
use crate::support::person::{Person, agree, until};
use crate::support::server::Server;
use crate::support::tab::{ID, adding_layer};
use pixel_duet_core::document::{Document, Note};
use pixel_duet_core::edit::{Command, StructureEdit};
use pixel_duet_core::replica::{Link, LinkRole, Sharing, update_sharing};
use pixel_duet_core::sharing::{Invitation, Room, RoomKeys, SyncError, links, revocations};
use pixel_duet_protocol::{ClientMessage, Refusal};

#[test]
fn the_relay_itself_refuses_whatever_a_link_may_not_do() {
    let server = Server::with(&[]);
    let (mut owner, mut guest) = pair(&server);
    let (view, edit, mark) =
        (owner.link(LinkRole::Viewer), owner.link(LinkRole::Editor), owner.outline().ledger.at.room.unwrap());
    let refusals = guest.run(async |device| {
        let (viewer, editor) = (Room::new(device, view), Room::new(device, edit));
        let mut forger = Room::new(device, view);
        forger.keys.link.role = LinkRole::Editor;
        let (envelope, proof) =
            (viewer.pack_entry(b"art").await.unwrap(), editor.keys.proof(LinkRole::Editor).unwrap());
        let writes = [
            ClientMessage::Append(vec![envelope.clone()]),
            ClientMessage::Put(vec![([0; 16], vec![1])]),
            ClientMessage::Keep(mark, envelope.clone()),
            ClientMessage::Replace { head: Some(mark), mark, snapshot: envelope },
            ClientMessage::Stop(proof),
            ClientMessage::Create { owner: proof, token: String::new() },
        ];
        let mut refusals = Vec::new();
        for (room, requests) in [(&viewer, &writes[..]), (&forger, &writes[..]), (&editor, &writes[4..])] {
            for request in requests {
                refusals.push(room.connection().ask(request).await);
            }
        }
        refusals
    });
    assert_eq!(refusals, vec![Err(SyncError::Refused(Refusal::NotAllowed)); 14]);
    owner.fills([0, 0], 'r');
    agree(&mut [&mut owner, &mut guest]);
    assert_eq!(server.metric("entries_total"), 1);
}

#[test]
fn after_a_reset_an_old_link_gets_nothing_new_and_its_holder_keeps_their_work() {
    let server = Server::with(&[]);
    let (mut owner, mut guest) = pair(&server);
    let old = owner.link(LinkRole::Editor);
    owner.fills([0, 0], 'r');
    agree(&mut [&mut owner, &mut guest]);
    guest.set_offline(true);
    guest.fills([3, 3], 'b').settle();
    owner.run(async |device| links::reset(device, ID).await).unwrap();
    owner.fills([1, 1], 'r');
    agree(&mut [&mut owner]);
    guest.set_offline(false);
    until(&mut [&mut guest], "the guest is alone", |people| people[0].outline().ledger.at.room.is_none());
    assert_eq!((guest.shows(), guest.outline().sharing.link), ("r..b".into(), None));
    assert_eq!(Person::at(&server).join(old), Err(SyncError::Refused(Refusal::Stopped)));
    assert_eq!(Person::guest(&server, owner.link(LinkRole::Editor)).shows(), "rr..");
    guest.open(&guest.id.clone());
    assert_eq!(
        (guest.does(Command::Undo(1)).shows(), owner.does(Command::Undo(2)).shows()),
        ("r...".into(), "....".into())
    );
}

#[test]
fn only_its_owner_can_make_a_lost_room_anew() {
    let mut server = Server::with(&[]);
    let mut owner = Person::owner(&server);
    let links = [LinkRole::Viewer, LinkRole::Editor].map(|role| owner.link(role));
    owner.set_offline(true);
    server.restore(&crate::support::Folder::new());
    for link in links {
        let made = Person::at(&server).run(async |device| {
            let mut forger = Room::new(device, link);
            forger.keys.link.role = LinkRole::Owner;
            forger.create().await
        });
        assert_eq!(made, Err(SyncError::Refused(Refusal::NotAllowed)));
    }
    owner.fills([0, 0], 'r');
    owner.set_offline(false);
    agree(&mut [&mut owner]);
    assert_eq!(Person::guest(&server, links[0]).shows(), "r...");
}

#[test]
fn a_link_with_a_rooms_id_and_another_key_does_not_replace_the_real_one() {
    let server = Server::with(&[]);
    let owner = Person::owner(&server);
    let view = owner.link(LinkRole::Viewer);
    let mut guest = Person::guest(&server, view);
    assert!(guest.join(Link { role: LinkRole::Editor, ..view }).is_err());
    assert_eq!(guest.page(0).tab.replica.outline().sharing.link, Some(view));
}

#[test]
fn a_viewer_who_makes_a_lost_room_of_format_2_anew_changes_nothing_of_the_owners() {
    let mut server = Server::with(&[]);
    let mut owner = Person::having(&server, Document::new("Art", [0, 0, 3, 0].into()));
    let link = Some(Link { role: LinkRole::Owner, secret: [7; 32] });
    let old = |_| Sharing { link, is_handed_out: true, ..Sharing::default() };
    owner.run(async |device| update_sharing(&*device.host, ID, old).await).unwrap();
    owner.open(ID);
    agree(&mut [&mut owner]);
    let (view, mark) = (owner.link(LinkRole::Viewer), owner.outline().ledger.at.room.unwrap());
    owner.set_offline(true);
    server.restore(&crate::support::Folder::new());
    let made = Person::at(&server).run(async |device| {
        let mut forger = Room::new(device, view);
        forger.keys.link.role = LinkRole::Owner;
        forger.create().await?;
        forger.replace(None, mark, [vec![2]].into_iter()).await
    });
    made.unwrap();
    owner.fills([0, 0], 'r');
    owner.set_offline(false);
    until(&mut [&mut owner], "it notices", |people| {
        people[0].failure() == Some(SyncError::Refused(Refusal::NotAllowed))
    });
    owner.run(async |device| links::reset(device, ID).await).unwrap();
    agree(&mut [&mut owner]);
    assert_eq!(Person::guest(&server, owner.link(LinkRole::Editor)).shows(), "r...");
}

#[test]
fn stopping_deletes_the_room_but_only_if_the_relay_is_there_to_do_it() {
    let server = Server::with(&[]);
    let (mut owner, _) = pair(&server);
    owner.set_offline(true);
    assert_eq!(owner.run(async |device| links::stop(device, ID).await), Err(SyncError::Unreachable));
    assert!(owner.outline().sharing.is_handed_out && server.metric("stored_bytes") > 0);
    owner.fills([0, 0], 'r');
    owner.set_offline(false);
    owner.run(async |device| links::stop(device, ID).await).unwrap();
    until(&mut [&mut owner], "it is unshared", |people| people[0].outline().ledger.at.room.is_none());
    assert_eq!((owner.shows(), server.metric("stored_bytes"), server.metric("rooms")), ("r...".into(), 0, 0));
}

#[test]
fn a_second_link_to_a_document_opens_the_same_one_with_the_better_role() {
    let server = Server::with(&[]);
    let mut owner = Person::owner(&server);
    let (view, edit) = (owner.link(LinkRole::Viewer), owner.link(LinkRole::Editor));
    let mut guest = Person::guest(&server, view);
    for link in [edit, view] {
        guest.join(link).and(owner.join(link)).unwrap();
    }
    for (person, role) in [(&guest, LinkRole::Editor), (&owner, LinkRole::Owner)] {
        assert_eq!(
            (person.world.disk.borrow().documents.len(), person.outline().sharing.role()),
            (1, Some(role))
        );
    }
    let wrong = Link { secret: [7; 32], ..edit };
    assert_eq!(guest.join(wrong), Err(SyncError::Refused(Refusal::Missing)));
}

#[test]
fn a_link_is_found_as_people_pass_it_on_and_a_cut_one_is_named() {
    let owner = Link { role: LinkRole::Owner, secret: std::array::from_fn(|index| 0xf0 ^ index as u8) };
    let edit = Invitation::Document(RoomKeys::of(owner).link_for(LinkRole::Editor).unwrap());
    assert_eq!(Invitation::Document(owner).fragment(), edit.fragment());
    for invitation in [
        edit,
        Invitation::Document(RoomKeys::of(owner).link_for(LinkRole::Viewer).unwrap()),
        Invitation::Library(owner),
    ] {
        let link = format!("https://art.example/{}", invitation.fragment());
        for text in [link.clone(), format!("\u{feff}Words\r\n\r\n{link}\r\n"), format!("({link}).")] {
            assert_eq!(Invitation::find_in(&text), Some(Ok(invitation)));
        }
        for cut in 1..=44 {
            assert!(
                Invitation::find_in(&link[..link.len() - cut])
                    .unwrap()
                    .unwrap_err()
                    .message
                    .contains("cut off")
            );
        }
    }
    assert_eq!(Invitation::find_in("#agent"), None);
}

#[test]
fn no_name_note_pixel_or_secret_is_readable_in_the_database_or_the_logs() {
    const WORD: &str = "Zanzibar";
    let server = Server::with(&[]);
    let (mut owner, mut guest) = pair(&server);
    let note = Note {
        conflict: None,
        id: 0,
        text: WORD.into(),
        region: [0; 4].into(),
        frame: owner.place(0, 0).frame,
        by: WORD.into(),
        done: false,
    };
    owner.editor.signature = WORD.into();
    owner
        .arranges(StructureEdit::Rename(WORD.into()))
        .arranges(adding_layer(WORD))
        .arranges(StructureEdit::AddNote(note));
    let picture = crate::faults::noise(64, 5);
    agree(&mut [&mut owner, &mut guest]);
    assert_eq!(guest.document().notes[0].text, WORD);
    owner.does(Command::Restore(picture.clone()));
    agree(&mut [&mut owner, &mut guest]);
    let stored: Vec<u8> = server
        .data
        .files()
        .iter()
        .flat_map(|file| std::fs::read(file).unwrap())
        .chain(server.log().bytes())
        .collect();
    let has = |bytes: &[u8]| stored.windows(bytes.len()).any(|window| window == bytes);
    let keys = RoomKeys::of(owner.link(LinkRole::Owner));
    assert!(has(&keys.room), "the search looks where the room is");
    let pixels = picture.cel(picture.first_place()).tiles().values().next().unwrap().bytes()[..8].to_vec();
    let secrets = [LinkRole::Owner, LinkRole::Editor, LinkRole::Viewer]
        .into_iter()
        .flat_map(|role| [keys.link_for(role).unwrap().secret, keys.proof(role).unwrap()]);
    assert!(
        !has(WORD.as_bytes())
            && !has(b"Layer 1")
            && !has(&pixels)
            && !secrets.into_iter().any(|secret| has(&secret))
    );
    // Compression alone would hide those too.
    let inflates = |start: usize| {
        miniz_oxide::inflate::decompress_to_vec_with_limit(&stored[start..], 4096)
            .unwrap_or_else(|cut| cut.output)
    };
    let starts = (0..stored.len()).filter(|start| stored[*start] != 0);
    assert!(
        !starts.map(inflates).any(|bytes| bytes.windows(WORD.len()).any(|window| window == WORD.as_bytes()))
    );
    assert!(!server.log().contains(&format!("{:?}", keys.room)[1..12]));
}

#[test]
fn rooms_are_stopped_again_from_wherever_a_backup_left_off() {
    let mut server = Server::with(&[]);
    let mut owner = Person::owner(&server);
    let (mut old_links, mut backups) = (Vec::new(), vec![crate::support::Folder::new()]);
    for _ in 0..3 {
        old_links.push(owner.link(LinkRole::Viewer));
        backups.push(server.backup());
        owner.run(async |device| links::reset(device, ID).await).unwrap();
        agree(&mut [&mut owner]);
    }
    for backup in backups.iter().rev() {
        server.restore(backup);
        owner.run(revocations::enforce).unwrap();
        for link in &old_links {
            assert_eq!(Person::at(&server).join(*link), Err(SyncError::Refused(Refusal::Stopped)));
        }
    }
}

#[test]
fn what_was_removed_before_sharing_is_not_in_the_room_and_undo_brings_it_back_for_all() {
    for syncs in [false, true] {
        let server = Server::with(&[]);
        let mut owner = Person::having(&server, Document::new("Art", [0, 0, 3, 0].into()));
        if syncs {
            let key = owner.run(pixel_duet_core::sharing::library_sync::found).unwrap();
            owner.sync_with(key);
            agree(&mut [&mut owner]);
        }
        let first = owner.place(0, 0).layer;
        owner
            .fills([0, 1], 'b')
            .arranges(adding_layer("Kept"))
            .arranges(StructureEdit::RemoveLayer(first))
            .settle();
        owner.run(async |device| links::share(device, ID).await).unwrap();
        agree(&mut [&mut owner]);
        let mut guest = Person::guest(&server, owner.link(LinkRole::Viewer));
        let has_art = guest.editor.state().cels().next().is_some();
        assert!(!has_art && guest.editor.history().changes().is_empty());
        let records = serde_json::to_string(&Vec::from_iter(guest.editor.state().records())).unwrap();
        assert!(records.contains("Kept") && !records.contains("Layer 1"));
        assert_eq!(pixel_duet_core::replica::activity::listed(owner.editor.history(), |_| false).count(), 0);
        for (command, picture) in [
            (Command::Undo(1), "bb.."),
            (Command::Redo(1), "...."),
            (Command::Undo(2), "bb.."),
            (Command::Undo(1), "...."),
        ] {
            owner.open(ID);
            owner.does(command);
            agree(&mut [&mut owner, &mut guest]);
            assert_eq!(guest.shows(), picture);
            assert!(guest.document().layers.iter().all(|layer| layer.name != "Removed"));
        }
    }
}
