//! One connection to a room, which notices when the relay falls silent; and the wait between two connections.

use super::{Device, RoomKeys, SyncError, SyncResult};
use crate::replica::{Host, LinkRole, Task};
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender};
use futures::future::{Either, select};
use futures::{Stream, StreamExt};
use pixel_duet_protocol::{self as protocol, ClientMessage, Refusal, RelayMessage, VERSION};
use std::ops::RangeInclusive;
use std::rc::Rc;

const TICK_MS: u32 = 5000;
/// A connection that brings nothing for this many ticks is dead.
const PATIENCE: u32 = 6;
const RETRY_MS: RangeInclusive<u32> = 250..=8000;

/// The messages of a connection. Dropping it closes the connection, and `incoming` ends when that fails or closes.
pub struct Socket {
    pub outgoing: UnboundedSender<Vec<u8>>,
    pub incoming: UnboundedReceiver<Vec<u8>>,
}

pub trait Network {
    /// What is sent before the connection is up waits for it.
    fn connect(&self) -> Socket;
}

pub struct RoomConnection {
    socket: Socket,
    host: Rc<dyn Host>,
    tick: Task<()>,
    silent_ticks: u32,
}

impl RoomConnection {
    pub fn open(device: &Device, keys: &RoomKeys) -> Self {
        let host = Rc::clone(&device.host);
        let connection =
            Self { socket: device.network.connect(), tick: host.pause(TICK_MS), host, silent_ticks: 0 };
        connection.send(&ClientMessage::Hello {
            version: VERSION,
            room: keys.room,
            proof: keys.proof(LinkRole::Editor),
        });
        connection
    }

    pub fn send(&self, request: &ClientMessage) {
        self.socket.outgoing.unbounded_send(protocol::encode(request)).ok();
    }

    /// The next reply, or `None` at a tick of the clock. Dropping the future loses nothing.
    pub async fn hear(&mut self) -> SyncResult<Option<RelayMessage>> {
        let Either::Left((bytes, _)) = select(self.socket.incoming.next(), &mut self.tick).await else {
            (self.tick, self.silent_ticks) = (self.host.pause(TICK_MS), self.silent_ticks + 1);
            return if self.silent_ticks > PATIENCE { Err(SyncError::Unreachable) } else { Ok(None) };
        };
        self.silent_ticks = 0;
        match protocol::decode(&bytes.ok_or(SyncError::Unreachable)?)
            .unwrap_or(RelayMessage::Refused(Refusal::Version))
        {
            RelayMessage::Refused(refusal) => Err(SyncError::Refused(refusal)),
            reply => Ok(Some(reply)),
        }
    }

    pub async fn reply(&mut self) -> SyncResult<RelayMessage> {
        loop {
            if let Some(reply) = self.hear().await? {
                return Ok(reply);
            }
        }
    }

    /// For a connection that follows nothing, on which the next reply is the answer.
    pub async fn ask(&mut self, request: &ClientMessage) -> SyncResult<RelayMessage> {
        self.send(request);
        self.reply().await
    }
}

/// Waits longer after each failure, and by a random share, so that replicas do not all return at once.
#[derive(Default)]
pub(super) struct Backoff(u32);

impl Backoff {
    pub fn next(&mut self, host: &dyn Host) -> Task<()> {
        self.0 = (self.0 * 2).clamp(*RETRY_MS.start(), *RETRY_MS.end());
        host.pause(self.0 / 2 + host.random() as u32 % self.0)
    }
}

/// A stream's next item, or `None` once when it ends. After that it never resolves.
pub(super) async fn next_of<T>(stream: &mut Option<impl Stream<Item = T> + Unpin>) -> Option<T> {
    let Some(open) = stream else { return std::future::pending().await };
    let item = open.next().await;
    stream.take_if(|_| item.is_none());
    item
}
