//! Reads a document, its history and its versions. Another replica may swap the head meanwhile.

use super::encoding::{Tiles, damaged, decode_change, decode_root, decode_tile, tiles_named};
use super::manifest::{Head, tile_key};
use super::{Host, Log, Version, version_one};
use crate::document::Document;
use crate::edit::change::{Author, Snapshot};
use crate::edit::{Budget, Editor};
use crate::error;
use crate::error::{Code, Result};
use std::ops::RangeInclusive;
use std::rc::Rc;

/// Replaying history gives way to the person after this many changes.
const CHANGES_AT_ONCE: usize = 40;

/// The latest snapshot with the rest of the log applied.
pub struct Loaded {
    pub snapshot: Snapshot,
    pub(super) origin: u64,
    pub(super) has_history: bool,
    pub(super) is_old: bool,
    /// The position and size of each entry after the stored snapshot.
    pub(super) tail: Vec<(u64, usize)>,
}

pub(super) async fn read_head(host: &dyn Host, id: &str) -> Result<Option<Head>> {
    Ok(host.read_log(id, None).await?.head.as_ref().map(Head::parse).transpose()?.flatten())
}

/// What a head names may be gone by the time that it is read. That is damage only if the head is still the same.
pub(super) async fn with_head<T>(
    host: &dyn Host,
    id: &str,
    read: impl AsyncFn(&Head) -> Result<T>,
) -> Result<Option<T>> {
    let mut failure: Option<(String, error::Error)> = None;
    while let Some(head) = read_head(host, id).await? {
        if let Some((_, error)) = failure.filter(|(token, _)| *token == head.token) {
            return Err(error);
        }
        match read(&head).await {
            Err(error) if error.code == Code::UnsupportedFile => failure = Some((head.token, error)),
            result => return result.map(Some),
        }
    }
    Ok(None)
}

/// Tiles that are in `tiles` already are not read again.
async fn read_snapshot(
    host: &dyn Host,
    id: &str,
    head: &Head,
    key: &str,
    tiles: &mut Tiles,
) -> Result<Snapshot> {
    if let Some(revision) = head.old_revision {
        return Ok(Snapshot::of(version_one::load(&host.read(id, None).await?)?, revision));
    }
    let root = host
        .read(id, Some(vec![key.into()]))
        .await?
        .remove(key)
        .ok_or_else(|| damaged("a snapshot is missing"))?;
    let wanted: Vec<String> =
        tiles_named(&root)?.into_iter().filter(|id| !tiles.contains_key(id)).map(tile_key).collect();
    if !wanted.is_empty() {
        for bytes in host.read(id, Some(wanted)).await?.into_values() {
            let tile = decode_tile(&bytes)?;
            tiles.insert(tile.id(), Rc::new(tile));
        }
    }
    decode_root(&root, tiles)
}

async fn read_entries(
    host: &dyn Host,
    id: &str,
    head: &Head,
    positions: RangeInclusive<u64>,
) -> Result<Vec<(u64, Vec<u8>)>> {
    let Log { head: now, entries } = host.read_log(id, Some(positions.clone())).await?;
    let now = now.as_ref().map(Head::parse).transpose()?.flatten().map(|now| now.manifest);
    let is_whole =
        now.is_some_and(|now| now.origin == head.manifest.origin && now.start_position < *positions.start());
    if is_whole { Ok(entries) } else { Err(damaged("its log is incomplete")) }
}

/// `None` if there is no such document.
pub async fn load(host: &dyn Host, id: &str) -> Result<Option<Loaded>> {
    with_head(host, id, async |head| {
        let (manifest, mut tiles) = (&head.manifest, Tiles::new());
        let (snapshot, entries) = futures::future::join(
            read_snapshot(host, id, head, &manifest.latest, &mut tiles),
            read_entries(host, id, head, manifest.position.saturating_add(1)..=u64::MAX),
        )
        .await;
        let (mut snapshot, entries) = (snapshot?, entries?);
        for (position, bytes) in &entries {
            snapshot.follow(&decode_change(bytes)?, *position);
        }
        Ok(Loaded {
            origin: manifest.origin,
            has_history: snapshot.position > manifest.start_position,
            is_old: head.old_revision.is_some(),
            tail: entries.iter().map(|(position, bytes)| (*position, bytes.len())).collect(),
            snapshot,
        })
    })
    .await
}

/// An editor that has followed the log from the start of history up to a snapshot, if there is any such history.
pub(super) async fn recall(
    host: &dyn Host,
    id: &str,
    until: &Snapshot,
    author: Author,
    budget: Budget,
) -> Result<Option<Editor>> {
    let past = with_head(host, id, async |head| {
        let manifest = &head.manifest;
        if manifest.start_position >= until.position {
            return Ok(None);
        }
        let entries = read_entries(host, id, head, manifest.start_position + 1..=until.position).await?;
        let held = until.state.cels().flat_map(|(_, cel)| cel.tiles().values());
        let mut tiles: Tiles = held.map(|tile| (tile.id(), Rc::clone(tile))).collect();
        let start = read_snapshot(host, id, head, &manifest.start, &mut tiles).await?;
        let floor = if manifest.floor == manifest.start {
            start.state.clone()
        } else {
            read_snapshot(host, id, head, &manifest.floor, &mut tiles).await?.state
        };
        let mut editor = Editor::replicating(start, floor, author, budget);
        for batch in entries.chunks(CHANGES_AT_ONCE) {
            for (position, bytes) in batch {
                editor.receive(Rc::new(decode_change(bytes)?), *position);
            }
            host.pause(0).await;
        }
        Ok(Some(editor))
    });
    Ok(past.await?.flatten())
}

/// Latest first.
pub async fn versions(host: &dyn Host, id: &str) -> Result<Vec<Version>> {
    Ok(read_head(host, id).await?.into_iter().flat_map(|head| head.manifest.versions).rev().collect())
}

pub async fn load_version(host: &dyn Host, id: &str, version: u64) -> Result<Document> {
    let document = with_head(host, id, async |head| {
        match head.manifest.versions.iter().find(|kept| kept.id == version) {
            Some(kept) => Ok(Some(
                read_snapshot(host, id, head, &kept.root, &mut Tiles::new()).await?.state.document().clone(),
            )),
            None => Ok(None),
        }
    });
    document.await?.flatten().ok_or_else(|| error!(NotFound, "That version has been deleted."))
}
