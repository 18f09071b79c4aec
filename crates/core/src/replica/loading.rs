//! Reads a document, its history and its versions. Another replica may swap the head meanwhile.

use super::encoding::{Encoded, LogEntry, Tiles, damaged, decode_root, decode_tile, ledger_of, tiles_named};
use super::manifest::{Head, Manifest, tile_key};
use super::{Host, Ledger, Log, Sharing, Version, version_one};
use crate::document::Document;
use crate::edit::change::{Author, Change, LogPosition, Snapshot};
use crate::edit::{Editor, HistoryBudget, IncomingChange, UndoBaseline};
use crate::error;
use crate::error::{Code, Result};
use std::ops::RangeInclusive;
use std::rc::Rc;

/// Replaying history gives way to the person after this many changes.
const CHANGES_AT_ONCE: usize = 40;
/// So that a large document is never in memory both as stored and as pixels.
const TILES_AT_ONCE: usize = 512;

/// What there is to know of a document's log without its pixels.
#[derive(Clone, Debug, Default)]
pub struct LogState {
    pub origin: u64,
    pub sharing: Sharing,
    pub ledger: Ledger,
}

impl LogState {
    /// Whether the entries after its position are all that it lacks.
    pub(super) fn leads_to(&self, manifest: &Manifest) -> bool {
        manifest.origin == self.origin && manifest.start_position <= self.ledger.at.position
    }

    /// As it is now. `None` if the document is gone.
    pub async fn refreshed(mut self, host: &dyn Host, id: &str) -> Result<Option<Self>> {
        let Log { head, entries } = host.read_log(id, Some(self.ledger.at.position + 1..=u64::MAX)).await?;
        match head.as_ref().map(Head::parse).transpose()?.flatten() {
            Some(head) if self.leads_to(&head.manifest) => {
                self.sharing = head.manifest.sharing.unwrap_or_default();
                follow(&mut self.ledger, &entries)?;
                Ok(Some(self))
            }
            _ => outline(host, id).await,
        }
    }
}

/// The latest snapshot with the rest of the log applied.
pub struct Loaded {
    pub snapshot: Snapshot,
    /// The changes of the ledger that wait on top of it.
    pub waiting: Vec<Rc<Change>>,
    pub outline: LogState,
    pub(super) has_history: bool,
    pub(super) is_old: bool,
    /// The position and size of each entry after the stored snapshot.
    pub(super) tail: Vec<(u64, usize)>,
}

impl Loaded {
    /// As the person sees it.
    pub fn document(&self) -> Document {
        let mut state = self.snapshot.state.clone();
        for change in &self.waiting {
            state.apply(&change.ops);
        }
        state.document().clone()
    }
}

/// Returns the changes that the entries confirm.
fn follow(ledger: &mut Ledger, entries: &[(u64, Vec<u8>)]) -> Result<Vec<(Encoded, LogPosition)>> {
    let mut confirmed = Vec::new();
    for (position, bytes) in entries {
        let taken = ledger.take(*position, LogEntry::decode(bytes)?);
        confirmed.extend(taken.into_iter().filter_map(|(change, at)| Some((change, at?))));
    }
    Ok(confirmed)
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

async fn read_root(host: &dyn Host, id: &str, key: &str) -> Result<Vec<u8>> {
    host.read(id, Some(vec![key.into()])).await?.remove(key).ok_or_else(|| damaged("a snapshot is missing"))
}

/// Tiles that are in `tiles` already are not read again.
async fn read_snapshot(
    host: &dyn Host,
    id: &str,
    head: &Head,
    key: &str,
    tiles: &mut Tiles,
) -> Result<(Snapshot, Ledger)> {
    if let Some(revision) = head.old_revision {
        return Ok((
            Snapshot::of(version_one::load(&host.read(id, None).await?)?, revision),
            Ledger::default(),
        ));
    }
    let root = read_root(host, id, key).await?;
    let wanted: Vec<String> =
        tiles_named(&root)?.into_iter().filter(|id| !tiles.contains_key(id)).map(tile_key).collect();
    for batch in wanted.chunks(TILES_AT_ONCE) {
        for bytes in host.read(id, Some(batch.to_vec())).await?.into_values() {
            let tile = decode_tile(&bytes)?;
            tiles.insert(tile.id(), Rc::new(tile));
        }
    }
    let snapshot = decode_root(&root, tiles)?;
    let ledger = match snapshot.at.room {
        Some(_) => ledger_of(&root)?,
        None => Ledger::new(snapshot.at, snapshot.counts.clone(), Vec::new()),
    };
    Ok((snapshot, ledger))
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
        let manifest = &head.manifest;
        let mut tiles = Tiles::new();
        let (snapshot, entries) = futures::future::join(
            read_snapshot(host, id, head, &manifest.latest, &mut tiles),
            read_entries(host, id, head, manifest.position.saturating_add(1)..=u64::MAX),
        )
        .await;
        let ((mut snapshot, mut ledger), entries) = (snapshot?, entries?);
        for (change, _) in follow(&mut ledger, &entries)? {
            snapshot.follow(&*change.decode()?);
        }
        snapshot.at = ledger.at;
        Ok(Loaded {
            waiting: ledger.waiting.iter().map(Encoded::decode).collect::<Result<_>>()?,
            has_history: ledger.at.position > manifest.start_position,
            outline: LogState {
                origin: manifest.origin,
                sharing: manifest.sharing.clone().unwrap_or_default(),
                ledger,
            },
            is_old: head.old_revision.is_some(),
            tail: entries.iter().map(|(position, bytes)| (*position, bytes.len())).collect(),
            snapshot,
        })
    })
    .await
}

/// The ledger at the end of the log, and the changes that were confirmed after the root at this key and position.
async fn read_from(
    host: &dyn Host,
    id: &str,
    head: &Head,
    (key, position): (&str, u64),
) -> Result<(Ledger, Vec<Encoded>)> {
    let mut ledger = match head.old_revision {
        Some(_) => Ledger::default(),
        None => ledger_of(&read_root(host, id, key).await?)?,
    };
    let confirmed =
        follow(&mut ledger, &read_entries(host, id, head, position.saturating_add(1)..=u64::MAX).await?)?;
    Ok((ledger, confirmed.into_iter().map(|(change, _)| change).collect()))
}

/// `None` if there is no such document.
pub async fn outline(host: &dyn Host, id: &str) -> Result<Option<LogState>> {
    with_head(host, id, async |head| {
        let manifest = &head.manifest;
        let (ledger, _) = read_from(host, id, head, (&manifest.latest, manifest.position)).await?;
        Ok(LogState {
            origin: manifest.origin,
            sharing: manifest.sharing.clone().unwrap_or_default(),
            ledger,
        })
    })
    .await
}

/// The confirmed changes that the log still has, in their order.
pub async fn past_changes(host: &dyn Host, id: &str) -> Result<Vec<Encoded>> {
    let read = with_head(host, id, async |head| {
        read_from(host, id, head, (&head.manifest.start, head.manifest.start_position)).await
    });
    Ok(read.await?.map(|(_, changes)| changes).unwrap_or_default())
}

/// An editor that has followed the log from the start of history up to a snapshot, if there is any such history.
pub(super) async fn recall(
    host: &dyn Host,
    id: &str,
    until: &Snapshot,
    author: Author,
    budget: HistoryBudget,
) -> Result<Option<Editor>> {
    let past = with_head(host, id, async |head| {
        let manifest = &head.manifest;
        if manifest.start_position >= until.at.position {
            return Ok(None);
        }
        let entries = read_entries(host, id, head, manifest.start_position + 1..=until.at.position).await?;
        let held = until.state.cels().flat_map(|(_, cel)| cel.tiles().values());
        let mut tiles: Tiles = held.map(|tile| (tile.id(), Rc::clone(tile))).collect();
        let (start, mut ledger) = read_snapshot(host, id, head, &manifest.start, &mut tiles).await?;
        let baseline = if manifest.baseline == manifest.start {
            start.state.clone()
        } else {
            read_snapshot(host, id, head, &manifest.baseline, &mut tiles).await?.0.state
        };
        let baseline = UndoBaseline { state: baseline, accounted_for: manifest.accounted_for.clone() };
        let mut editor = Editor::replicating(start, baseline, author, budget);
        for batch in entries.chunks(CHANGES_AT_ONCE) {
            let arrival = |(change, at): (Encoded, _)| {
                Ok(IncomingChange { change: change.decode_among(&tiles)?, confirmed: Some(at) })
            };
            let arrivals = follow(&mut ledger, batch)?.into_iter().map(arrival).collect::<Result<_>>()?;
            editor.receive(arrivals, ledger.at);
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
                read_snapshot(host, id, head, &kept.root, &mut Tiles::new())
                    .await?
                    .0
                    .state
                    .document()
                    .clone(),
            )),
            None => Ok(None),
        }
    });
    document.await?.flatten().ok_or_else(|| error!(NotFound, "That version has been deleted."))
}
