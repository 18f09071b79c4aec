//! A relay in memory that trusts everyone. `tests/relay` holds the real one to its rules.

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use pixel_duet_core::sharing::{Network, Socket};
use pixel_duet_protocol::{
    BlobName, ClientMessage, Envelope, LogCursor, Refusal, RelayMessage, RoomId, decode, encode,
};
use std::cell::RefCell;
use std::collections::BTreeMap;

#[derive(Default)]
struct Room {
    snapshot: Option<(LogCursor, Envelope)>,
    /// Each entry, with the cursor before it.
    log: Vec<(LogCursor, Envelope)>,
    head: LogCursor,
    blobs: BTreeMap<BlobName, Vec<u8>>,
    is_stopped: bool,
}

struct Client {
    incoming: UnboundedReceiver<Vec<u8>>,
    outgoing: UnboundedSender<Vec<u8>>,
    room: RoomId,
    may_edit: bool,
    follows: bool,
}

#[derive(Default)]
pub struct Relay {
    rooms: RefCell<BTreeMap<RoomId, Room>>,
    clients: RefCell<Vec<Client>>,
}

impl Network for Relay {
    fn connect(&self) -> Socket {
        let (to_relay, incoming) = unbounded();
        let (outgoing, from_relay) = unbounded();
        self.clients.borrow_mut().push(Client {
            incoming,
            outgoing,
            room: RoomId::default(),
            may_edit: false,
            follows: false,
        });
        Socket { outgoing: to_relay, incoming: from_relay }
    }
}

impl Relay {
    /// Answers all that has been sent. Returns whether there was anything.
    pub fn serve(&self) -> bool {
        let clients = &mut *self.clients.borrow_mut();
        let mut was_busy = false;
        for index in 0..clients.len() {
            while let Ok(bytes) = clients[index].incoming.try_recv() {
                was_busy = true;
                if let Some(reply) = self.answer(clients, index, decode(&bytes).unwrap()) {
                    clients[index].outgoing.unbounded_send(encode(&reply)).ok();
                }
            }
            if clients[index].outgoing.is_closed() && std::mem::take(&mut clients[index].follows) {
                was_busy = true;
                broadcast(clients, clients[index].room, None, &RelayMessage::Left(index as u64));
            }
        }
        was_busy
    }

    fn answer(&self, clients: &mut [Client], index: usize, message: ClientMessage) -> Option<RelayMessage> {
        let id = clients[index].room;
        let rooms = &mut *self.rooms.borrow_mut();
        let room = rooms.entry(id).or_default();
        Some(match message {
            ClientMessage::Hello { room, proof, .. } => {
                clients[index].room = room;
                clients[index].may_edit = proof.is_some();
                return None;
            }
            _ if room.is_stopped => RelayMessage::Refused(Refusal::Stopped),
            ClientMessage::Ping | ClientMessage::Create { .. } | ClientMessage::Keep(..) => {
                RelayMessage::Done
            }
            ClientMessage::Offer(names) => RelayMessage::Lacking(
                names.into_iter().filter(|name| !room.blobs.contains_key(name)).collect(),
            ),
            ClientMessage::Put(blobs) => {
                room.blobs.extend(blobs);
                RelayMessage::Done
            }
            ClientMessage::Get(names) => {
                RelayMessage::Blobs(names.iter().map(|name| room.blobs[name].clone()).collect())
            }
            ClientMessage::Replace { mark, snapshot, .. } => {
                (room.snapshot, room.log, room.head) = (Some((mark, snapshot)), Vec::new(), mark);
                RelayMessage::Done
            }
            _ if room.snapshot.is_none() => RelayMessage::Refused(Refusal::Missing),
            ClientMessage::Fetch => {
                room.snapshot.clone().map(|(cursor, snapshot)| RelayMessage::Snapshot(cursor, snapshot))?
            }
            ClientMessage::Follow(after) => {
                clients[index].follows = true;
                let entries = room
                    .log
                    .iter()
                    .skip_while(|(before, _)| *before != after)
                    .map(|(_, entry)| entry.clone());
                RelayMessage::Entries { after, entries: entries.collect(), is_latest: true }
            }
            ClientMessage::Append(entries) => {
                let after = room.head;
                for entry in &entries {
                    room.log.push((room.head, entry.clone()));
                    room.head = entry.mark_after(room.head);
                }
                broadcast(clients, id, None, &RelayMessage::Entries { after, entries, is_latest: true });
                RelayMessage::Appended { wants_snapshot: false }
            }
            ClientMessage::Presence(sealed) => {
                let presence =
                    RelayMessage::Presence { from: index as u64, may_edit: clients[index].may_edit, sealed };
                broadcast(clients, id, Some(index), &presence);
                return None;
            }
            ClientMessage::Stop(_) => {
                room.is_stopped = true;
                broadcast(clients, id, Some(index), &RelayMessage::Refused(Refusal::Stopped));
                RelayMessage::Done
            }
        })
    }
}

fn broadcast(clients: &[Client], room: RoomId, except: Option<usize>, message: &RelayMessage) {
    for (index, client) in clients.iter().enumerate() {
        if client.follows && client.room == room && Some(index) != except {
            client.outgoing.unbounded_send(encode(message)).ok();
        }
    }
}
