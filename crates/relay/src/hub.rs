//! Passes news to a room's connections on this relay. It holds nothing of a room that has none.

use axum::body::Bytes;
use pixel_duet_protocol::{LogCursor, RoomId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use tokio::sync::broadcast;

/// A connection that falls further behind reads the log from the database.
const BACKLOG: usize = 32;

#[derive(Clone)]
pub enum RoomEvent {
    Entries {
        after: LogCursor,
        head: LogCursor,
        frame: Bytes,
    },
    /// The database may have more.
    Changed,
    /// A message for all but the connection that it is about.
    Passing {
        from: u64,
        frame: Bytes,
    },
}

#[derive(Clone, Default)]
pub struct Hub(Arc<Mutex<HashMap<RoomId, broadcast::Sender<RoomEvent>>>>);

pub struct Subscription {
    hub: Hub,
    room: RoomId,
    receiver: broadcast::Receiver<RoomEvent>,
}

impl Hub {
    fn rooms(&self) -> MutexGuard<'_, HashMap<RoomId, broadcast::Sender<RoomEvent>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn subscribe(&self, room: RoomId) -> Subscription {
        let receiver =
            self.rooms().entry(room).or_insert_with(|| broadcast::Sender::new(BACKLOG)).subscribe();
        Subscription { hub: self.clone(), room, receiver }
    }

    pub fn tell(&self, room: RoomId, news: RoomEvent) {
        if let Some(sender) = self.rooms().get(&room) {
            sender.send(news).ok();
        }
    }

    pub fn wake(&self, room: RoomId) {
        self.tell(room, RoomEvent::Changed);
    }

    pub fn wake_all(&self) {
        for sender in self.rooms().values() {
            sender.send(RoomEvent::Changed).ok();
        }
    }
}

impl Subscription {
    pub async fn next(&mut self) -> RoomEvent {
        self.receiver.recv().await.unwrap_or(RoomEvent::Changed)
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut rooms = self.hub.rooms();
        // Its receiver goes while the lock is held, so that of two that leave at once one sees that it is the last.
        self.receiver = broadcast::channel(1).1;
        if rooms.get(&self.room).is_some_and(|sender| sender.receiver_count() == 0) {
            rooms.remove(&self.room);
        }
    }
}
