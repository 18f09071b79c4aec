//! Writes snapshots and versions, and migrates old formats.
//!
//! These change a document's *head*, the small record that says where its snapshots are. The head is replaced only
//! if nobody else has replaced it since it was read.

use super::encoding::{Encoded, SnapshotRoot, TILES_IN_A_SLICE, encode_tile, tiles_named};
use super::loading::with_head;
use super::manifest::{Head, Manifest, root_key, tile_key};
use super::{DocumentSummary, Host, Records, Sharing, StoredHead, Swap, Task, Version, version_one};
use crate::document::{Document, Tile, check_name};
use crate::edit::UndoBaseline;
use crate::edit::change::{LogPosition, Snapshot};
use crate::error::Result;
use crate::{ensure, error};
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// Two tabs that do one thing at once do it within this long.
const RACE_MS: u64 = 60_000;

const MAX_NAMED_VERSIONS: usize = 100;

#[derive(Clone, Debug)]
pub enum HeadUpdate {
    /// A newer snapshot of the log with this origin, and perhaps a later start and baseline for history.
    Checkpoint {
        origin: u64,
        latest: Snapshot,
        past: Option<(Snapshot, UndoBaseline)>,
    },
    /// The log with this origin starts anew, from a room's snapshot and the changes that the room lacks. The entries
    /// after the snapshot's position stay.
    Restart {
        origin: u64,
        start: Snapshot,
        waiting: Vec<Encoded>,
    },
    AddVersion {
        name: String,
        document: Document,
        is_automatic: bool,
    },
    /// A named version from a backup, unless the document has it already.
    ImportVersion {
        name: String,
        time: u64,
        document: Document,
    },
    /// A version that the person names is theirs, and is not thinned.
    NameVersion(u64, String),
    DeleteVersion(u64),
}

/// Roots that are new to a manifest.
#[derive(Default)]
struct Roots(BTreeMap<String, SnapshotRoot>);

impl Roots {
    fn add(&mut self, snapshot: &Snapshot) -> String {
        self.add_root(SnapshotRoot::of(snapshot))
    }

    fn add_root(&mut self, root: SnapshotRoot) -> String {
        let key = root_key(&root.bytes);
        self.0.insert(key.clone(), root);
        key
    }

    /// Writes them, and drops whatever only the roots that the manifest has lost were using. The tiles that come with
    /// it are yet to be put in.
    fn swap(
        self,
        host: &dyn Host,
        id: &str,
        manifest: &Manifest,
        old_roots: Records,
    ) -> (Swap, Vec<Rc<Tile>>) {
        let named = |root: &[u8]| tiles_named(root).ok();
        let held: BTreeSet<_> = old_roots.values().filter_map(|root| named(root)).flatten().collect();
        let bytes_of =
            |key: &String| Some(&self.0.get(key).map(|root| &root.bytes).or(old_roots.get(key))?[..]);
        // If a root cannot be read, any tile may be one of its own.
        let used: Option<Vec<_>> = manifest.roots().map(|key| named(bytes_of(key)?)).collect();
        let used: BTreeSet<_> =
            used.map_or_else(|| held.clone(), |lists| lists.into_iter().flatten().collect());
        let lost = old_roots.keys().filter(|key| manifest.roots().all(|kept| kept != *key)).cloned();
        let deletes = lost.chain(held.difference(&used).copied().map(tile_key)).collect();
        let (mut puts, mut tiles) = (Records::new(), Vec::new());
        for (key, root) in self.0.into_iter().filter(|(key, _)| !old_roots.contains_key(key)) {
            tiles.extend(root.tiles.iter().filter(|tile| !held.contains(&tile.id())).cloned());
            puts.insert(key, root.bytes);
        }
        let head = StoredHead {
            document: id.into(),
            token: host.token(),
            json: serde_json::to_string(manifest).ok(),
        };
        (Swap { previous: None, head, summary: None, puts, deletes, forget_until: 0 }, tiles)
    }
}

fn put_tiles(swap: &mut Swap, tiles: &[Rc<Tile>]) {
    for tile in tiles {
        swap.puts.entry(tile_key(tile.id())).or_insert_with(|| encode_tile(tile));
    }
}

fn first_swap(host: &dyn Host, id: &str, origin: u64, snapshot: &Snapshot, sharing: Option<Sharing>) -> Swap {
    let mut roots = Roots::default();
    let at = LogPosition { position: 0, ..snapshot.at };
    let mut manifest = Manifest::first(origin, &roots.add(&Snapshot { at, ..snapshot.clone() }));
    manifest.sharing = sharing;
    let summary = Some(DocumentSummary::illustrated(snapshot.state.document(), host.now()).to_json());
    let (mut swap, tiles) = roots.swap(host, id, &manifest, Records::new());
    put_tiles(&mut swap, &tiles);
    Swap { summary, ..swap }
}

/// Stores a document that has no head. `false` if it has one after all.
pub fn create(
    host: &dyn Host,
    id: &str,
    origin: u64,
    snapshot: &Snapshot,
    sharing: Option<Sharing>,
) -> Task<Result<bool>> {
    host.swap(first_swap(host, id, origin, snapshot, sharing))
}

/// Format 1 is removed only by the swap that puts format 2 in its place.
async fn migrate(host: &dyn Host, id: &str, head: &Head, revision: u64) -> Result<bool> {
    let records = host.read(id, None).await?;
    let snapshot = Snapshot::of(version_one::load(&records)?, revision);
    let swap = first_swap(host, id, head.manifest.origin, &snapshot, None);
    // Where the log has entries, it has a later summary too.
    let has_log = !host.read_log(id, Some(1..=u64::MAX)).await?.entries.is_empty();
    let previous = Some(head.token.clone());
    let summary = swap.summary.filter(|_| !has_log);
    host.swap(Swap { previous, summary, deletes: records.into_keys().collect(), ..swap }).await
}

impl HeadUpdate {
    fn is_of_versions(&self) -> bool {
        matches!(self, Self::AddVersion { .. } | Self::NameVersion(..) | Self::DeleteVersion(_))
    }

    fn apply(&self, host: &dyn Host, manifest: &mut Manifest, roots: &mut Roots) -> Result<()> {
        match self {
            Self::Checkpoint { origin, .. } | Self::Restart { origin, .. } if *origin != manifest.origin => {}
            Self::Checkpoint { latest, past, .. } => {
                if latest.at.position > manifest.position {
                    (manifest.latest, manifest.position) = (roots.add(latest), latest.at.position);
                }
                if let Some((start, baseline)) =
                    past.as_ref().filter(|(start, _)| start.at.position > manifest.start_position)
                {
                    manifest.baseline =
                        roots.add(&Snapshot { state: baseline.state.clone(), ..start.clone() });
                    manifest.accounted_for.clone_from(&baseline.accounted_for);
                    (manifest.start, manifest.start_position) = (roots.add(start), start.at.position);
                }
            }
            Self::Restart { start, .. } if start.at.position < manifest.start_position => {}
            Self::Restart { start, waiting, .. } => {
                let root = roots.add_root(SnapshotRoot::carrying(start, waiting));
                [manifest.latest, manifest.start, manifest.baseline] = [&root; 3].map(String::clone);
                (manifest.position, manifest.start_position) = (start.at.position, start.at.position);
                (manifest.origin, manifest.accounted_for) = (host.random(), Vec::new());
            }
            Self::AddVersion { name, document, is_automatic } => {
                check_name(name)?;
                let root = roots.add(&Snapshot::of(document.clone(), 0));
                let version = Version {
                    id: host.random(),
                    name: name.clone(),
                    time: host.now(),
                    is_automatic: *is_automatic,
                    root,
                };
                // Two tabs may each keep both sides of one merge.
                let is_repeat = |old: &Version| {
                    old.root == version.root && old.name == *name && old.time.abs_diff(version.time) < RACE_MS
                };
                let is_known = manifest.versions.last().is_some_and(|last| last.root == version.root)
                    || manifest.versions.iter().any(is_repeat);
                if !is_automatic || !is_known {
                    manifest.versions.push(version);
                }
                manifest.thin_versions();
            }
            Self::ImportVersion { name, time, document } => {
                check_name(name)?;
                if !manifest.versions.iter().any(|version| version.name == *name && version.time == *time) {
                    let root = roots.add(&Snapshot::of(document.clone(), 0));
                    let version = Version {
                        id: host.random(),
                        name: name.clone(),
                        time: *time,
                        is_automatic: false,
                        root,
                    };
                    manifest
                        .versions
                        .insert(manifest.versions.partition_point(|old| old.time <= *time), version);
                }
            }
            Self::NameVersion(id, name) => {
                check_name(name)?;
                for version in manifest.versions.iter_mut().filter(|version| version.id == *id) {
                    (version.name, version.is_automatic) = (name.clone(), false);
                }
            }
            Self::DeleteVersion(id) => manifest.versions.retain(|version| version.id != *id),
        }
        let named = manifest.versions.iter().filter(|version| !version.is_automatic).count();
        ensure!(
            named <= MAX_NAMED_VERSIONS,
            LimitExceeded,
            "A document keeps {MAX_NAMED_VERSIONS} named versions. Delete one first."
        );
        Ok(())
    }
}

/// Returns the manifest as this left it. Tries again for as long as other replicas swap the head first.
async fn update_manifest(
    host: &dyn Host,
    id: &str,
    change: impl Fn(&mut Manifest, &mut Roots) -> Result<()>,
) -> Result<Manifest> {
    let attempt = async |head: &Head| {
        if let Some(revision) = head.old_revision {
            return migrate(host, id, head, revision).await.map(|_| None);
        }
        let mut manifest = head.manifest.clone();
        let mut roots = Roots::default();
        change(&mut manifest, &mut roots)?;
        if manifest == head.manifest {
            return Ok(Some(manifest));
        }
        let old_roots = host.read(id, Some(head.manifest.roots().cloned().collect())).await?;
        let forget_until =
            if manifest.start_position > head.manifest.start_position { manifest.start_position } else { 0 };
        let (mut swap, tiles) = roots.swap(host, id, &manifest, old_roots);
        for (index, slice) in tiles.chunks(TILES_IN_A_SLICE).enumerate() {
            if index > 0 {
                host.pause(0).await;
            }
            put_tiles(&mut swap, slice);
        }
        let is_swapped = host.swap(Swap { previous: Some(head.token.clone()), forget_until, ..swap }).await?;
        Ok(is_swapped.then_some(manifest))
    };
    loop {
        let outcome = with_head(host, id, &attempt).await?;
        if let Some(manifest) = outcome.ok_or_else(|| error!(NotFound, "The document is not in storage."))? {
            return Ok(manifest);
        }
    }
}

pub async fn update_head(host: &dyn Host, id: &str, head_update: &HeadUpdate) -> Result<()> {
    update_manifest(host, id, |manifest, roots| head_update.apply(host, manifest, roots)).await?;
    if head_update.is_of_versions() {
        host.announce(id);
    }
    Ok(())
}

/// Returns what it stored. That is not read back, since whoever hears of it may change or delete the document at once.
pub async fn update_sharing(
    host: &dyn Host,
    id: &str,
    change: impl Fn(Sharing) -> Sharing,
) -> Result<Sharing> {
    let is_changed = Cell::new(false);
    let manifest = update_manifest(host, id, |manifest, _| {
        let before = manifest.sharing.clone().unwrap_or_default();
        let after = change(before.clone());
        is_changed.set(after != before);
        if is_changed.get() {
            manifest.sharing = Some(after);
        }
        Ok(())
    })
    .await?;
    if is_changed.get() {
        host.announce(id);
    }
    Ok(manifest.sharing.unwrap_or_default())
}
