//! What the programs on one library tell each other, through its settings: where agents are at work, where people have
//! drawn, and where a person has paused the agents.
//!
//! Each is a map from full paths to times. Two programs that write at once can lose an entry, so entries are renewed for as
//! long as they hold.

use super::text_of;
use crate::workspace::Ports;
use std::collections::BTreeMap;
use std::path::Path;

type Entries = BTreeMap<String, u64>;

#[derive(Clone, Copy)]
pub struct Board {
    key: &'static str,
    /// How long an entry holds, and how old it must be to be worth renewing.
    lasts_ms: u64,
    renewed_after_ms: u64,
    most: usize,
}

pub const AGENTS: Board = Board { key: "board agents", lasts_ms: 30_000, renewed_after_ms: 2000, most: 64 };
pub const EDITS: Board = Board { key: "board edits", lasts_ms: 86_400_000, renewed_after_ms: 0, most: 64 };
/// A pause lapses if the program that stands for the person is killed.
pub const PAUSES: Board = Board { key: "board pauses", lasts_ms: 10_000, renewed_after_ms: 2000, most: 64 };

impl Board {
    fn entries(self, ports: &Ports) -> Entries {
        let mut entries: Entries = ports.settings.get(self.key).unwrap_or_default();
        let now = ports.host.now();
        entries.retain(|_, time| now.abs_diff(*time) < self.lasts_ms);
        entries
    }

    /// `path` is from the root on, and empty for the root itself.
    pub fn set(self, ports: &Ports, path: &Path, holds: bool) {
        let Some(files) = ports.files() else { return };
        let subject = files.root().join(path).to_string_lossy().into_owned();
        let now = ports.host.now();
        let mut entries = self.entries(ports);
        match (entries.get(&subject), holds) {
            (None, false) => return,
            (Some(time), true) if now.abs_diff(*time) < self.renewed_after_ms => return,
            (_, false) => entries.remove(&subject),
            (_, true) => entries.insert(subject, now),
        };
        let mut latest = Vec::from_iter(entries);
        latest.sort_by_key(|(_, time)| std::cmp::Reverse(*time));
        ports.settings.set(self.key, &Entries::from_iter(latest.into_iter().take(self.most)));
    }

    /// The files under the root, each with its time.
    pub fn files(self, ports: &Ports) -> Entries {
        let Some(files) = ports.files() else { return Entries::new() };
        let own = |(path, time): (String, u64)| {
            Some((text_of(Path::new(&path).strip_prefix(files.root()).ok()?), time))
        };
        self.entries(ports).into_iter().filter_map(own).collect()
    }

    /// Whether it has the root, or a folder above or below that.
    pub fn has_root(self, ports: &Ports) -> bool {
        let Some(files) = ports.files().filter(|files| files.ensure_reachable().is_ok()) else {
            return false;
        };
        self.entries(ports)
            .keys()
            .map(Path::new)
            .any(|folder| folder.starts_with(files.root()) || files.root().starts_with(folder))
    }
}
