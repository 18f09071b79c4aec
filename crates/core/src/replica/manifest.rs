//! What a document's head says: where its snapshots and versions are.

use super::StoredHead;
use super::encoding::{VERSION, damaged, newer};
use crate::document::ContentId;
use crate::error::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const DAY_MS: u64 = 24 * 60 * 60 * 1000;
/// Of the automatic versions, these latest stay, and before them the first of each of these days.
const RECENT_VERSIONS: usize = 10;
const DAILY_VERSIONS: usize = 20;

pub fn tile_key(id: ContentId) -> String {
    format!("pixels/{id:032x}")
}

pub fn root_key(root: &[u8]) -> String {
    format!("root/{:032x}", xxhash_rust::xxh3::xxh3_128(root))
}

/// A snapshot with a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub id: u64,
    pub name: String,
    /// Milliseconds since 1970.
    pub time: u64,
    /// Made for the person, and not by them.
    pub is_automatic: bool,
    pub(super) root: String,
}

/// Each may do all that the one before may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum LinkRole {
    Viewer,
    Editor,
    Owner,
}

/// The way into a room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Link {
    pub role: LinkRole,
    pub secret: [u8; 32],
}

/// Where in the library a document is. Of two, the greater is the later.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LibraryLocation {
    /// Milliseconds since 1970.
    pub changed: u64,
    /// When it was put in the bin.
    pub binned: Option<u64>,
    /// The changes that whoever put it there had seen, counted by run.
    pub seen: BTreeMap<u64, u64>,
    /// Empty for none.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub folder: String,
}

/// What a person's devices agree on about a document. Of two, the greater has the later link.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sharing {
    /// When its link was last decided on.
    pub changed: u64,
    /// Names the document on every device. It is empty until the document has had a room.
    pub key: String,
    pub link: Option<Link>,
    /// Whether the room is for other people too, and not only for the person's own devices.
    pub is_handed_out: bool,
    #[serde(rename = "shelving")]
    pub location: LibraryLocation,
    /// Stands for the synced library that it was last in, whose devices all know its link.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub library: Option<u64>,
}

impl Sharing {
    pub const BIN_DAYS: u64 = 30;

    pub fn role(&self) -> Option<LinkRole> {
        self.link.map(|link| link.role)
    }

    /// For a document in the bin, rounded up.
    pub fn days_left(&self, now: u64) -> Option<u64> {
        Some(
            self.location
                .binned?
                .saturating_add(Self::BIN_DAYS * DAY_MS)
                .saturating_sub(now)
                .div_ceil(DAY_MS),
        )
    }

    pub fn read_only(&self) -> Option<&'static str> {
        (self.role() == Some(LinkRole::Viewer))
            .then_some("This document came by a view link. Make a copy to change it.")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    version: u8,
    /// Tells apart logs that a document has had, as when the site's data was cleared. A migrated one has 0.
    pub origin: u64,
    /// The latest snapshot, and its position.
    pub latest: String,
    pub position: u64,
    /// Where history starts: the log has every entry after `start_position`.
    pub start: String,
    #[serde(rename = "floor")]
    pub baseline: String,
    pub start_position: u64,
    /// As in [`crate::edit::UndoBaseline`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accounted_for: Vec<crate::edit::change::ChangeId>,
    /// Oldest first.
    pub versions: Vec<Version>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sharing: Option<Sharing>,
}

impl Manifest {
    pub fn first(origin: u64, root: &str) -> Self {
        let [latest, start, baseline] = [root; 3].map(String::from);
        Self { version: VERSION, origin, latest, start, baseline, ..Self::default() }
    }

    pub fn roots(&self) -> impl Iterator<Item = &String> {
        [&self.latest, &self.start, &self.baseline]
            .into_iter()
            .chain(self.versions.iter().map(|version| &version.root))
    }

    pub fn thin_versions(&mut self) {
        let automatic: Vec<&Version> = self.versions.iter().filter(|version| version.is_automatic).collect();
        let (older, recent) = automatic.split_at(automatic.len().saturating_sub(RECENT_VERSIONS));
        let daily = older
            .chunk_by(|left, right| left.time / DAY_MS == right.time / DAY_MS)
            .rev()
            .take(DAILY_VERSIONS);
        let kept: Vec<u64> = daily.map(|day| &day[0]).chain(recent).map(|version| version.id).collect();
        self.versions.retain(|version| !version.is_automatic || kept.contains(&version.id));
    }
}

/// A document that exists.
#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    pub token: String,
    pub manifest: Manifest,
    /// Set while it is still in format 1, which counts as a snapshot at position 0.
    pub old_revision: Option<u64>,
}

impl Head {
    /// `None` if it has been deleted.
    pub fn parse(stored: &StoredHead) -> Result<Option<Self>> {
        let Some(json) = &stored.json else { return Ok(None) };
        let value: serde_json::Value = serde_json::from_str(json).map_err(damaged)?;
        let (manifest, old_revision) = match value["version"].as_u64().unwrap_or(0) {
            0 => return Err(damaged("it has no version")),
            1 => (
                Manifest::default(),
                Some(value["revision"].as_u64().ok_or_else(|| damaged("it has no revision"))?),
            ),
            version if version > VERSION.into() => return Err(newer(version)),
            _ => (serde_json::from_value(value).map_err(damaged)?, None),
        };
        Ok(Some(Self { token: stored.token.clone(), manifest, old_revision }))
    }
}
