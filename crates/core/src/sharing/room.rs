//! A room as a device uses it: making it, reading it whole, and giving it entries and snapshots.

use super::envelope::UNEXPECTED;
use super::keys::MessageKind;
use super::{Device, RoomConnection, RoomKeys, SyncError, SyncResult};
use crate::edit::change::{LogCursor, Snapshot};
use crate::replica::encoding::{Encoded, LogEntry, decode_bundles, is_newer};
use crate::replica::{Link, LinkRole};
use pixel_duet_protocol::{self as protocol, ClientMessage, Envelope, Refusal, RelayMessage};

#[derive(Clone)]
pub struct Room {
    pub device: Device,
    pub keys: RoomKeys,
}

/// What a room holds of a document.
pub(super) struct Contents {
    pub snapshot: Snapshot,
    /// Each is [`LogEntry::Moved`].
    pub tail: Vec<LogEntry>,
    pub head: LogCursor,
}

impl Room {
    pub fn new(device: &Device, link: Link) -> Self {
        Self { device: device.clone(), keys: RoomKeys::of(link) }
    }

    pub fn connection(&self) -> RoomConnection {
        RoomConnection::open(&self.device, &self.keys)
    }

    fn owners_proof(&self) -> SyncResult<protocol::Proof> {
        self.keys.proof(LinkRole::Owner).ok_or(SyncError::Refused(Refusal::NotAllowed))
    }

    /// Doing it again is harmless.
    pub async fn create(&self) -> SyncResult<()> {
        self.connection()
            .ask(&ClientMessage::Create { owner: self.owners_proof()?, token: self.device.token.clone() })
            .await
            .map(drop)
    }

    /// Whether it was this call that stopped it. It succeeds too where someone else has made a room under its id.
    pub async fn stop(&self) -> SyncResult<bool> {
        let request = ClientMessage::Stop(self.owners_proof()?);
        let mut stopped = self.connection().ask(&request).await;
        // A room that the relay has lost is made just to be stopped, or another of the owner's devices could restore it.
        if stopped == Err(SyncError::Refused(Refusal::Missing)) {
            match self.create().await {
                Ok(()) => stopped = self.connection().ask(&request).await,
                Err(failure) if failure.is_passing() => return Err(failure),
                Err(_) => {}
            }
        }
        match stopped {
            Ok(_) => Ok(true),
            Err(SyncError::Refused(Refusal::Missing | Refusal::Stopped | Refusal::NotAllowed)) => Ok(false),
            Err(failure) => Err(failure),
        }
    }

    pub async fn pack_entry(&self, content: &[u8]) -> SyncResult<Envelope> {
        self.pack(MessageKind::Entry, &[], [content.into()].into_iter()).await
    }

    pub async fn keep(&self, mark: LogCursor, pieces: impl Iterator<Item = Vec<u8>>) -> SyncResult<()> {
        let snapshot = self.pack(MessageKind::Snapshot, &protocol::encode(&mark), pieces).await?;
        self.connection().ask(&ClientMessage::Keep(mark, snapshot)).await.map(drop)
    }

    pub async fn replace(
        &self,
        head: Option<LogCursor>,
        mark: LogCursor,
        pieces: impl Iterator<Item = Vec<u8>>,
    ) -> SyncResult<()> {
        let snapshot = self.pack(MessageKind::Snapshot, &protocol::encode(&mark), pieces).await?;
        self.connection().ask(&ClientMessage::Replace { head, mark, snapshot }).await.map(drop)
    }

    /// The latest snapshot. The connection then follows on from it.
    pub(super) async fn fetch(&self, connection: &mut RoomConnection) -> SyncResult<(LogCursor, Vec<u8>)> {
        let RelayMessage::Snapshot(mark, envelope) = connection.ask(&ClientMessage::Fetch).await? else {
            return Err(UNEXPECTED);
        };
        connection.send(&ClientMessage::Follow(mark));
        let content = self
            .unpack(MessageKind::Snapshot, &protocol::encode(&mark), &envelope)
            .await?
            .ok_or(SyncError::Damaged)?;
        if is_newer(&content) { Err(SyncError::Newer) } else { Ok((mark, content)) }
    }

    /// The content of an entry, unless no replica can open it.
    pub(super) async fn unpack_entry(&self, envelope: &Envelope) -> SyncResult<Option<Vec<u8>>> {
        match self.unpack(MessageKind::Entry, &[], envelope).await? {
            Some(content) if is_newer(&content) => Err(SyncError::Newer),
            content => Ok(content),
        }
    }

    /// The room's next entry as one of this device's. What is no valid change takes its position and does nothing.
    pub(super) async fn take(&self, cursor: &mut LogCursor, envelope: &Envelope) -> SyncResult<LogEntry> {
        let content = self.unpack_entry(envelope).await?;
        let change =
            content.and_then(|bytes| Encoded::of(&bytes).ok()).filter(|change| change.decode().is_ok());
        let from = std::mem::replace(cursor, envelope.mark_after(*cursor));
        Ok(LogEntry::Moved { from: Some(from), to: Some(*cursor), change })
    }

    pub(super) async fn contents(&self) -> SyncResult<Contents> {
        let mut connection = self.connection();
        let (mut head, content) = self.fetch(&mut connection).await?;
        let mut snapshot = decode_bundles(&content).map_err(|_| SyncError::Damaged)?;
        let mut tail = Vec::new();
        snapshot.at.room = Some(head);
        loop {
            let RelayMessage::Entries { entries, is_latest, .. } = connection.reply().await? else {
                continue;
            };
            for envelope in &entries {
                tail.push(self.take(&mut head, envelope).await?);
            }
            if is_latest {
                return Ok(Contents { snapshot, tail, head });
            }
        }
    }
}

impl Contents {
    /// A snapshot with the tail applied, as far as it lacks that.
    pub fn on_top_of(&self, mut snapshot: Snapshot) -> SyncResult<Snapshot> {
        for entry in &self.tail {
            if let LogEntry::Moved { change: Some(change), .. } = entry {
                snapshot.follow(&*change.decode()?);
            }
        }
        snapshot.at.room = Some(self.head);
        Ok(snapshot)
    }
}
