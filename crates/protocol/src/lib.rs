//! What a replica and a relay say to each other: one message, in postcard, to a WebSocket frame. Variants are only
//! ever added at the end.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub const VERSION: u8 = 1;
/// A message of several items takes no more once it has this many bytes.
pub const BATCH_BYTES: usize = 256 << 10;
/// Nor more changes than this.
pub const MAX_BATCH: usize = 100;
pub const MAX_BLOBS: usize = 1 << 16;
/// With base64, it then fits in a notification of PostgreSQL's.
pub const MAX_PRESENCE: usize = 5600;

pub type RoomId = [u8; 16];
pub type Proof = [u8; 32];
pub type BlobName = [u8; 16];

/// A point in a room's log. The tag is random, and tells apart two logs after a relay has gone back to a backup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LogCursor {
    pub position: u64,
    pub tag: u64,
}

/// The id of a room starts with this if the rest comes from its owner's and editors' proofs.
pub const CHECKED_ROOM: [u8; 4] = *b"pd\x02\0";

/// A viewer knows a room's id, but cannot find proofs that give it. So the relay can tell who may make the room, even
/// after it has lost all that it knew of it.
pub fn checked_room_id(owner_hash: blake3::Hash, edit_hash: blake3::Hash) -> RoomId {
    let hashes = [*owner_hash.as_bytes(), *edit_hash.as_bytes()];
    let digest = blake3::derive_key("Pixel Duet 2026-12 room of proofs", hashes.as_flattened());
    std::array::from_fn(|index| *CHECKED_ROOM.get(index).unwrap_or(&digest[index]))
}

/// The links of format 2 have ids that prove nothing, and their owners must still be able to restore a lost room.
pub fn may_create(room: RoomId, owner_hash: blake3::Hash, edit_hash: blake3::Hash) -> bool {
    !room.starts_with(&CHECKED_ROOM) || room == checked_room_id(owner_hash, edit_hash)
}

/// A sealed change or snapshot. Its content is that of its blobs, and then its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Envelope {
    pub blobs: Vec<BlobName>,
    pub sealed: Vec<u8>,
}

impl Envelope {
    /// Its cursor as the next entry of a log. The tag is the start of its nonce.
    pub fn mark_after(&self, previous: LogCursor) -> LogCursor {
        let tag = self.sealed.first_chunk().copied().map_or(0, u64::from_le_bytes);
        LogCursor { position: previous.position.saturating_add(1), tag }
    }

    pub fn size(&self) -> usize {
        self.sealed.len() + size_of_val(&self.blobs[..])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClientMessage {
    /// The first message, which has no answer. `proof` is that of the edit secret.
    Hello {
        version: u8,
        room: RoomId,
        proof: Option<Proof>,
    },
    /// Asks for the entries after a cursor, and from then on for new ones and for presence.
    Follow(LogCursor),
    /// All or none are appended.
    Append(Vec<Envelope>),
    Presence(Vec<u8>),
    Ping,
    /// Asks for the latest snapshot.
    Fetch,
    /// It is answered with as many of them as make a message.
    Get(Vec<BlobName>),
    /// Asks which of these the room lacks.
    Offer(Vec<BlobName>),
    Put(Vec<(BlobName, Vec<u8>)>),
    /// A snapshot of the log at this cursor.
    Keep(LogCursor, Envelope),
    /// The room counts as missing until its first `Replace`.
    Create {
        owner: Proof,
        token: String,
    },
    /// The log starts anew from a snapshot, if it still ends at `head`.
    Replace {
        head: Option<LogCursor>,
        mark: LogCursor,
        snapshot: Envelope,
    },
    /// Deletes all that the room holds. It takes the owner's proof.
    Stop(Proof),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RelayMessage {
    /// The relay then closes the connection.
    Refused(Refusal),
    Entries {
        after: LogCursor,
        entries: Vec<Envelope>,
        is_latest: bool,
    },
    /// They are durable.
    Appended {
        wants_snapshot: bool,
    },
    Presence {
        from: u64,
        may_edit: bool,
        sealed: Vec<u8>,
    },
    Left(u64),
    Done,
    Snapshot(LogCursor, Envelope),
    Blobs(Vec<Vec<u8>>),
    Lacking(Vec<BlobName>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Refusal {
    Version,
    Malformed,
    Missing,
    Stopped,
    /// The room's log does not go on from that cursor.
    Astray,
    NotAllowed,
    NeedsToken,
    TooLarge,
    TooFast,
    RoomFull,
    RelayFull,
    TooManyConnections,
    /// The relay's storage has failed.
    Failed,
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).unwrap_or_default()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
