//! The other relays on the same PostgreSQL database, which hear of changes and presence by LISTEN and NOTIFY.

use super::database::dropping_silent;
use super::hub::RoomEvent;
use super::{QUERY_PATIENCE, Relay, within};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pixel_duet_protocol::{self as protocol, RoomId};
use serde::{Deserialize, Serialize};
use sqlx::postgres::{PgListener, PgPoolOptions};
use sqlx::{AnyConnection, PgPool};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{Mutex, mpsc};

const CHANNEL: &str = "pixel_duet";
/// Presence that finds this many waiting is dropped. More follows.
const MAX_WAITING: usize = 1024;
const RETRY: Duration = Duration::from_millis(500);
/// A listening connection that dies looks just like a quiet one. So each relay says something this often, and listens
/// anew if it does not hear even itself.
const HEARTBEAT: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
enum PeerMessage {
    Changed(Vec<RoomId>),
    Passing { room: RoomId, from: u64, frame: Vec<u8> },
    Heartbeat,
}

/// Differs from every other, but is no secret.
pub fn unique_number() -> u64 {
    RandomState::new().hash_one(())
}

pub struct PeerRelays {
    /// By which a relay knows its own notices.
    own: u64,
    url: String,
    pool: PgPool,
    outbox: mpsc::Sender<String>,
    waiting: Mutex<mpsc::Receiver<String>>,
}

impl PeerRelays {
    pub fn at(url: &str) -> sqlx::Result<Self> {
        let pool = dropping_silent(PgPoolOptions::new().max_connections(2)).connect_lazy(url)?;
        let (outbox, waiting) = mpsc::channel(MAX_WAITING);
        Ok(Self { own: unique_number(), url: url.into(), pool, outbox, waiting: Mutex::new(waiting) })
    }

    fn payload(&self, notice: PeerMessage) -> String {
        BASE64_STANDARD.encode(protocol::encode(&(self.own, notice)))
    }

    async fn send_presence(&self) {
        let mut waiting = self.waiting.lock().await;
        let mut payloads = Vec::new();
        while waiting.recv_many(&mut payloads, MAX_WAITING).await > 0 {
            // Presence is never stored, so its commit need not wait for the disk.
            let sql = "SELECT set_config('synchronous_commit', 'off', true), pg_notify($1, payload) FROM unnest($2::text[]) AS payload";
            let notify = sqlx::query(sql).bind(CHANNEL).bind(std::mem::take(&mut payloads));
            within(QUERY_PATIENCE, notify.execute(&self.pool)).await.ok();
        }
    }

    async fn beat(&self) {
        while self.outbox.send(self.payload(PeerMessage::Heartbeat)).await.is_ok() {
            tokio::time::sleep(HEARTBEAT).await;
        }
    }

    /// Until the connection is lost.
    async fn listen(&self, relay: &Relay) -> sqlx::Result<()> {
        let mut listener = within(QUERY_PATIENCE, PgListener::connect(&self.url)).await?;
        listener.eager_reconnect(false);
        within(QUERY_PATIENCE, listener.listen(CHANNEL)).await?;
        // Whatever was said before now is lost.
        relay.hub.wake_all();
        while let Some(notification) = within(QUERY_PATIENCE, listener.try_recv()).await? {
            let notice = BASE64_STANDARD
                .decode(notification.payload())
                .ok()
                .and_then(|bytes| protocol::decode::<(u64, PeerMessage)>(&bytes));
            match notice.filter(|(sender, _)| *sender != self.own) {
                Some((_, PeerMessage::Changed(rooms))) => {
                    rooms.into_iter().for_each(|room| relay.hub.wake(room))
                }
                Some((_, PeerMessage::Passing { room, from, frame })) => {
                    relay.hub.tell(room, RoomEvent::Passing { from, frame: frame.into() })
                }
                Some((_, PeerMessage::Heartbeat)) | None => {}
            }
        }
        Ok(())
    }
}

impl Relay {
    pub(crate) async fn keep_in_touch(self: Arc<Self>) {
        let Some(peer_relays) = &self.peer_relays else { return };
        let listen = async {
            loop {
                peer_relays.listen(&self).await.ok();
                tracing::warn!("lost touch with the other relays");
                tokio::time::sleep(RETRY).await;
            }
        };
        tokio::join!(listen, peer_relays.send_presence(), peer_relays.beat());
    }

    /// They hear it if and when the transaction commits.
    pub(crate) async fn tell_peer_relays(
        &self,
        transaction: &mut AnyConnection,
        rooms: Vec<RoomId>,
    ) -> sqlx::Result<()> {
        if let Some(peer_relays) = &self.peer_relays {
            let notify = sqlx::query("SELECT 1 FROM pg_notify($1, $2)").bind(CHANNEL);
            notify.bind(peer_relays.payload(PeerMessage::Changed(rooms))).execute(transaction).await?;
        }
        Ok(())
    }

    /// To everyone else in the room, on any relay.
    pub(crate) fn pass_on(&self, room: RoomId, from: u64, frame: Vec<u8>) {
        if let Some(peer_relays) = &self.peer_relays {
            peer_relays
                .outbox
                .try_send(peer_relays.payload(PeerMessage::Passing { room, from, frame: frame.clone() }))
                .ok();
        }
        self.hub.tell(room, RoomEvent::Passing { from, frame: frame.into() });
    }
}
