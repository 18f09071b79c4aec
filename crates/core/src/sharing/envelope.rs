//! Content of any size as an envelope and its blobs. Blobs travel on a connection of their own, and only if they are new.

use super::keys::{MAX_PIECE, MessageKind};
use super::{Room, SyncError, SyncResult};
use crate::document::MAX_DOCUMENT_BYTES;
use pixel_duet_protocol::{BATCH_BYTES, BlobName, ClientMessage, Envelope, MAX_BLOBS, Refusal, RelayMessage};
use std::collections::BTreeSet;

/// The undo of the largest change holds its pixels twice.
const MAX_CONTENT: usize = MAX_DOCUMENT_BYTES * 9 / 4;
/// Packing gives way to the person after this many bytes, and holds no more at once.
const ROUND_BYTES: usize = 2 << 20;
const NAMES_AT_ONCE: usize = 256;

pub(super) const UNEXPECTED: SyncError = SyncError::Refused(Refusal::Version);

fn context_of(context: &[u8], blobs: &[BlobName]) -> Vec<u8> {
    [context, blobs.as_flattened()].concat()
}

impl Room {
    /// The last piece is in the envelope itself. The relay has all the others when this returns.
    pub(super) async fn pack(
        &self,
        kind: MessageKind,
        context: &[u8],
        pieces: impl Iterator<Item = Vec<u8>>,
    ) -> SyncResult<Envelope> {
        let mut pieces = pieces.flat_map(|piece| Vec::from_iter(piece.chunks(MAX_PIECE).map(Vec::from)));
        let mut last = pieces.next().unwrap_or_default();
        let mut blobs = Vec::new();
        let mut round = Vec::new();
        let mut size = 0;
        let mut connection = None;
        for piece in pieces {
            let piece = std::mem::replace(&mut last, piece);
            let name = self.keys.name_of(&piece);
            size += piece.len();
            blobs.push(name);
            round.push((name, piece));
            if size >= ROUND_BYTES || round.len() == NAMES_AT_ONCE {
                self.upload(connection.get_or_insert_with(|| self.connection()), std::mem::take(&mut round))
                    .await?;
                size = 0;
            }
        }
        if !round.is_empty() {
            self.upload(connection.get_or_insert_with(|| self.connection()), round).await?;
        }
        Ok(Envelope {
            sealed: self.keys.seal(&*self.device.host, kind, &context_of(context, &blobs), &last),
            blobs,
        })
    }

    async fn upload(
        &self,
        connection: &mut super::RoomConnection,
        pieces: Vec<(BlobName, Vec<u8>)>,
    ) -> SyncResult<()> {
        let RelayMessage::Lacking(lacking) =
            connection.ask(&ClientMessage::Offer(pieces.iter().map(|(name, _)| *name).collect())).await?
        else {
            return Err(UNEXPECTED);
        };
        let mut lacking = BTreeSet::from_iter(lacking);
        let mut batch = Vec::new();
        let mut size = 0;
        for (name, piece) in pieces {
            if lacking.remove(&name) {
                let sealed = self.keys.seal(&*self.device.host, MessageKind::Blob, &name, &piece);
                size += sealed.len();
                batch.push((name, sealed));
            }
            if !batch.is_empty() && (size >= BATCH_BYTES || lacking.is_empty()) {
                connection.ask(&ClientMessage::Put(std::mem::take(&mut batch))).await?;
                size = 0;
            }
        }
        Ok(())
    }

    /// `None` if it was not sealed with this room's key, or is past the limits. Every replica finds the same.
    pub(super) async fn unpack(
        &self,
        kind: MessageKind,
        context: &[u8],
        envelope: &Envelope,
    ) -> SyncResult<Option<Vec<u8>>> {
        let last = self.keys.open(kind, &context_of(context, &envelope.blobs), &envelope.sealed);
        let Some(last) = last.filter(|_| envelope.blobs.len() <= MAX_BLOBS) else { return Ok(None) };
        let mut content = Vec::new();
        let mut wanted = &envelope.blobs[..];
        let mut connection = None;
        while !wanted.is_empty() {
            let request = ClientMessage::Get(wanted.iter().take(NAMES_AT_ONCE).copied().collect());
            let RelayMessage::Blobs(blobs) =
                connection.get_or_insert_with(|| self.connection()).ask(&request).await?
            else {
                return Err(UNEXPECTED);
            };
            let names =
                wanted.split_off(..blobs.len().max(1)).filter(|_| !blobs.is_empty()).ok_or(UNEXPECTED)?;
            for (name, sealed) in names.iter().zip(blobs) {
                match self.keys.open(MessageKind::Blob, name, &sealed) {
                    Some(piece) if content.len() < MAX_CONTENT && self.keys.name_of(&piece) == *name => {
                        content.extend(piece)
                    }
                    _ => return Ok(None),
                }
            }
        }
        content.extend(last);
        Ok(Some(content))
    }
}
