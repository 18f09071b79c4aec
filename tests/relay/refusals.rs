//! Bad messages and limits, from a connection and from a peer. None may harm another room.

use crate::faults::{noise, pair};
use crate::support::Folder;
use crate::support::dice::Dice;
use crate::support::person::{Person, agree, until};
use crate::support::server::{Server, program};
use crate::support::tab::ID;
use futures::StreamExt;
use pixel_duet_core::replica::{Link, LinkRole};
use pixel_duet_core::sharing::{Invitation, Room, RoomKeys, SyncError, links};
use pixel_duet_protocol::{
    self as protocol, ClientMessage, Envelope, MAX_PRESENCE, Refusal, RelayMessage, VERSION,
};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

fn hello(link: Link, version: u8) -> Vec<u8> {
    let keys = RoomKeys::of(link);
    protocol::encode(&ClientMessage::Hello { version, room: keys.room, proof: keys.proof(LinkRole::Editor) })
}

/// The refusal with which the relay closes a connection that sends these.
fn refusal_of(person: &mut Person, messages: Vec<Vec<u8>>) -> Option<Refusal> {
    person.run(async |device| {
        let wire = device.network.connect();
        messages.into_iter().for_each(|message| wire.outgoing.unbounded_send(message).unwrap());
        match protocol::decode(&wire.incoming.collect::<Vec<_>>().await.pop()?) {
            Some(RelayMessage::Refused(refusal)) => Some(refusal),
            _ => None,
        }
    })
}

#[test]
fn a_message_that_is_malformed_too_large_or_too_frequent_is_refused_and_harms_no_room() {
    let server = Server::with(&["--max-message-bytes", "20000", "--max-rate", "100"]);
    let ((mut owner, mut guest), mut other) = (pair(&server), Person::owner(&server));
    let (link, mark) = (other.link(LinkRole::Editor), other.outline().ledger.at.room.unwrap());
    let envelope = |size| Envelope { blobs: Vec::new(), sealed: vec![1; size] };
    let greeted = |requests: Vec<ClientMessage>| {
        [hello(link, VERSION)].into_iter().chain(requests.iter().map(protocol::encode)).collect()
    };
    for (messages, refusal) in [
        (vec![vec![0xff; 9]], Refusal::Malformed),
        (vec![Vec::new()], Refusal::Malformed),
        (vec![protocol::encode(&ClientMessage::Ping)], Refusal::Malformed),
        (vec![hello(link, VERSION + 1)], Refusal::Version),
        (vec![hello(link, VERSION), vec![2, 0xff, 0xff, 0xff, 0xff, 0x0f]], Refusal::Malformed),
        (greeted(vec![ClientMessage::Append(Vec::new())]), Refusal::Malformed),
        (greeted(vec![ClientMessage::Presence(vec![1])]), Refusal::Malformed),
        (greeted(vec![ClientMessage::Append(vec![envelope(20_001)])]), Refusal::TooLarge),
        (greeted(vec![ClientMessage::Append(vec![envelope(1); 101])]), Refusal::TooLarge),
        (
            greeted(vec![ClientMessage::Follow(mark), ClientMessage::Presence(vec![1; MAX_PRESENCE + 1])]),
            Refusal::TooLarge,
        ),
        (greeted(vec![ClientMessage::Ping; 20_000]), Refusal::TooFast),
    ] {
        assert_eq!(refusal_of(&mut other, messages), Some(refusal));
    }
    let dice = Dice::new(3);
    for _ in 0..300 {
        let far = pixel_duet_core::edit::change::LogCursor {
            position: *dice.pick(&[0, 1, 1 << 52, u64::MAX]),
            ..mark
        };
        let valid = [
            ClientMessage::Follow(far),
            ClientMessage::Keep(far, envelope(50)),
            ClientMessage::Replace { head: Some(mark), mark: far, snapshot: envelope(50) },
            ClientMessage::Get(vec![[1; 16]]),
        ];
        let mut bytes = protocol::encode(dice.pick(&valid));
        let index = dice.below(bytes.len());
        bytes[index] ^= (dice.below(2) << dice.below(8)) as u8;
        assert!(
            refusal_of(&mut other, vec![hello(link, VERSION), bytes, vec![0xff]])
                .is_some_and(|refusal| refusal != Refusal::Failed)
        );
    }
    owner.fills([0, 0], 'r');
    agree(&mut [&mut owner, &mut guest]);
    assert!(guest.shows() == "r..." && !server.log().contains("panicked"));
}

#[test]
fn each_limit_on_the_whole_relay_has_its_own_refusal_and_the_art_stays() {
    for (flags, refusal) in [
        (["--max-rooms", "1"], Refusal::RelayFull),
        (["--max-connections", "3"], Refusal::TooManyConnections),
        (["--room-token", ""], Refusal::NeedsToken),
    ] {
        let server = Server::with(&flags);
        let (mut first, mut second) = (Person::owner(&server), Person::having(&server, noise(8, 1)));
        first.pages.extend([first.page(1), first.page(2)]);
        until(&mut [&mut first], "its tabs connect", |_| server.metric("connections") == 3);
        second.token = "guess".into();
        assert_eq!(
            second.run(async |device| links::share(device, ID).await),
            Err(SyncError::Refused(refusal))
        );
        assert!(*second.document() == noise(8, 1) && second.outline().sharing.link.is_none());
    }
    let server = Server::with(&["--max-total-bytes", "5000"]);
    let mut owner = Person::owner(&server);
    owner.does(pixel_duet_core::edit::Command::Restore(noise(64, 1)));
    until(&mut [&mut owner], "it is refused", |people| {
        people[0].failure() == Some(SyncError::Refused(Refusal::RelayFull))
    });
    assert!(*owner.page(0).tab.document() == noise(64, 1));
}

fn append(person: &mut Person, content: Option<Vec<u8>>) {
    let link = person.link(LinkRole::Editor);
    let appended = person.run(async |device| {
        let room = Room::new(device, link);
        let envelope = match content {
            Some(content) => room.pack_entry(&content).await?,
            None => Envelope { blobs: Vec::new(), sealed: vec![9; 80] },
        };
        room.connection().ask(&ClientMessage::Append(vec![envelope])).await
    });
    appended.unwrap();
}

#[test]
fn an_entry_that_is_no_change_is_passed_over_by_all_alike() {
    let server = Server::with(&[]);
    let (mut owner, mut guest) = pair(&server);
    for content in [None, Some(Vec::new()), Some(vec![2; 40]), Some(vec![0; 3 << 20])] {
        append(&mut guest, content);
    }
    guest.fills([0, 0], 'b');
    let mut late = Person::guest(&server, owner.link(LinkRole::Viewer));
    agree(&mut [&mut owner, &mut guest, &mut late]);
    assert_eq!((late.shows(), late.outline().ledger.at.room.unwrap().position), ("b...".into(), 5));
}

#[test]
fn a_change_from_a_newer_version_is_never_passed_over() {
    let server = Server::with(&[]);
    let (mut owner, mut guest) = pair(&server);
    owner.set_offline(true);
    guest.fills([0, 0], 'b');
    agree(&mut [&mut guest]);
    append(&mut guest, Some(vec![pixel_duet_core::replica::encoding::VERSION + 1; 40]));
    owner.set_offline(false);
    until(&mut [&mut owner], "the owner stops", |people| people[0].failure() == Some(SyncError::Newer));
    assert_eq!((owner.shows(), owner.outline().ledger.at.room.unwrap().position), ("b...".into(), 1));
    assert_eq!(Person::at(&server).join(owner.link(LinkRole::Viewer)), Err(SyncError::Newer));
}

/// Starts `pixel-duet mcp`, and returns a way to call its tools. It ends when that is dropped.
fn agent(data: &Folder) -> impl FnMut(&str, Value) -> Value + use<> {
    let mut command = Command::new(program());
    command.args(["mcp", "--data", "."]).current_dir(&data.0).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut process = command.spawn().unwrap();
    let mut input = process.stdin.take().unwrap();
    let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
    std::thread::spawn(move || process.wait());
    let mut ask = move |method: &str, params: Value| -> Value {
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
            .unwrap();
        serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap()
    };
    let client = json!({"name": "test", "version": "1"});
    ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
    move |tool, input| {
        let reply = ask("tools/call", json!({"name": tool, "arguments": input}));
        serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap()
    }
}

#[test]
fn the_program_stays_read_only_once_a_newer_version_has_written_though_the_relay_goes() {
    let (mut server, data) = (Server::with(&[]), Folder::new());
    let mut owner = Person::owner(&server);
    let fragment = Invitation::Document(owner.link(LinkRole::Editor)).fragment();
    let mut call = agent(&data);
    let link = format!("http://localhost:{}/{fragment}", server.port.get().unwrap());
    assert_eq!(call("document", json!({"op": "open", "link": link}))["name"], "Art");
    append(&mut owner, Some(vec![pixel_duet_core::replica::encoding::VERSION + 1; 40]));
    let draw = json!({"ops": "px 0 0", "dryRun": true});
    until(&mut [], "it has heard", |_| call("draw_pixel_art", draw.clone())["error"]["code"] == "locked");
    server.kill();
    let mut later = agent(&data);
    later("document", json!({"op": "open", "name": "Art"}));
    call("document", json!({"op": "wait", "seconds": 2}));
    for result in [call("draw_pixel_art", draw.clone()), later("draw_pixel_art", draw)] {
        assert!(
            result["error"]["message"].as_str().is_some_and(|message| message.contains("newer")),
            "{result}"
        );
    }
}
