//! A room as a device uses it: making it, reading it whole, and giving it entries and snapshots.

use super::keys::Kind;
use super::parcel::UNEXPECTED;
use super::{Device, Keys, Line, Outcome, Trouble};
use crate::edit::change::{RoomMark, Snapshot};
use crate::replica::encoding::{Encoded, LogEntry, decode_bundles, is_newer};
use crate::replica::{Link, Role};
use pixel_duet_protocol::{self as protocol, Parcel, Refusal, Reply, Request};

#[derive(Clone)]
pub struct Room {
    pub device: Device,
    pub keys: Keys,
}

/// What a room holds of a document.
pub(super) struct Contents {
    pub snapshot: Snapshot,
    /// Each is [`LogEntry::Moved`].
    pub tail: Vec<LogEntry>,
    pub head: RoomMark,
}

impl Room {
    pub fn new(device: &Device, link: Link) -> Self {
        Self { device: device.clone(), keys: Keys::of(link) }
    }

    pub fn line(&self) -> Line {
        Line::open(&self.device, &self.keys)
    }

    fn owners_proof(&self) -> Outcome<protocol::Proof> {
        self.keys.proof(Role::Owner).ok_or(Trouble::Refused(Refusal::NotAllowed))
    }

    /// Doing it again is harmless.
    pub async fn create(&self) -> Outcome<()> {
        self.line()
            .ask(&Request::Create { owner: self.owners_proof()?, token: self.device.token.clone() })
            .await
            .map(drop)
    }

    /// Whether it was this call that stopped it. It succeeds too where someone else has made a room under its id.
    pub async fn stop(&self) -> Outcome<bool> {
        let request = Request::Stop(self.owners_proof()?);
        let mut stopped = self.line().ask(&request).await;
        // A room that the relay has lost is made just to be stopped, or another of the owner's devices could restore it.
        if stopped == Err(Trouble::Refused(Refusal::Missing)) {
            match self.create().await {
                Ok(()) => stopped = self.line().ask(&request).await,
                Err(trouble) if trouble.is_passing() => return Err(trouble),
                Err(_) => {}
            }
        }
        match stopped {
            Ok(_) => Ok(true),
            Err(Trouble::Refused(Refusal::Missing | Refusal::Stopped | Refusal::NotAllowed)) => Ok(false),
            Err(trouble) => Err(trouble),
        }
    }

    pub async fn pack_entry(&self, content: &[u8]) -> Outcome<Parcel> {
        self.pack(Kind::Entry, &[], [content.into()].into_iter()).await
    }

    pub async fn keep(&self, mark: RoomMark, pieces: impl Iterator<Item = Vec<u8>>) -> Outcome<()> {
        let snapshot = self.pack(Kind::Snapshot, &protocol::encode(&mark), pieces).await?;
        self.line().ask(&Request::Keep(mark, snapshot)).await.map(drop)
    }

    pub async fn replace(
        &self,
        head: Option<RoomMark>,
        mark: RoomMark,
        pieces: impl Iterator<Item = Vec<u8>>,
    ) -> Outcome<()> {
        let snapshot = self.pack(Kind::Snapshot, &protocol::encode(&mark), pieces).await?;
        self.line().ask(&Request::Replace { head, mark, snapshot }).await.map(drop)
    }

    /// The latest snapshot. The line then follows on from it.
    pub(super) async fn fetch(&self, line: &mut Line) -> Outcome<(RoomMark, Vec<u8>)> {
        let Reply::Snapshot(mark, parcel) = line.ask(&Request::Fetch).await? else { return Err(UNEXPECTED) };
        line.send(&Request::Follow(mark));
        let content =
            self.unpack(Kind::Snapshot, &protocol::encode(&mark), &parcel).await?.ok_or(Trouble::Damaged)?;
        if is_newer(&content) { Err(Trouble::Newer) } else { Ok((mark, content)) }
    }

    /// The content of an entry, unless no replica can open it.
    pub(super) async fn unpack_entry(&self, parcel: &Parcel) -> Outcome<Option<Vec<u8>>> {
        match self.unpack(Kind::Entry, &[], parcel).await? {
            Some(content) if is_newer(&content) => Err(Trouble::Newer),
            content => Ok(content),
        }
    }

    /// The room's next entry as one of this device's. What is no valid change takes its position and does nothing.
    pub(super) async fn take(&self, cursor: &mut RoomMark, parcel: &Parcel) -> Outcome<LogEntry> {
        let content = self.unpack_entry(parcel).await?;
        let change =
            content.and_then(|bytes| Encoded::of(&bytes).ok()).filter(|change| change.decode().is_ok());
        let from = std::mem::replace(cursor, parcel.mark_after(*cursor));
        Ok(LogEntry::Moved { from: Some(from), to: Some(*cursor), change })
    }

    pub(super) async fn contents(&self) -> Outcome<Contents> {
        let mut line = self.line();
        let (mut head, content) = self.fetch(&mut line).await?;
        let (mut snapshot, mut tail) = (decode_bundles(&content).map_err(|_| Trouble::Damaged)?, Vec::new());
        snapshot.at.room = Some(head);
        loop {
            let Reply::Entries { entries, is_latest, .. } = line.reply().await? else { continue };
            for parcel in &entries {
                tail.push(self.take(&mut head, parcel).await?);
            }
            if is_latest {
                return Ok(Contents { snapshot, tail, head });
            }
        }
    }
}

impl Contents {
    /// A snapshot with the tail applied, as far as it lacks that.
    pub fn on_top_of(&self, mut snapshot: Snapshot) -> Outcome<Snapshot> {
        for entry in &self.tail {
            if let LogEntry::Moved { change: Some(change), .. } = entry {
                snapshot.follow(&*change.decode()?);
            }
        }
        snapshot.at.room = Some(self.head);
        Ok(snapshot)
    }
}
