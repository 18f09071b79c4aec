//! Hears of changes to a folder's art and rules.

use crate::atomic_write;
use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use pixel_duet_core::format::paths;
use pixel_duet_core::project::is_art;
use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

/// A change is reported once the folder has been still for this long, so that a checkout is one change.
const QUIET: Duration = Duration::from_millis(80);
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// How often a folder that cannot be watched is reported as changed.
const BLIND_PAUSE: Duration = Duration::from_secs(2);
/// Linux has a watch for each folder and a limit on those, so there only the folders that matter get one.
const WATCHES_EACH_FOLDER: bool = cfg!(target_os = "linux");
const OTHER_ENDINGS: [&str; 9] = ["toml", "gpl", "hex", "pal", "json", "tmj", "tmx", "tsx", ""];

pub struct FolderWatcher {
    root: PathBuf,
    watcher: RefCell<Option<RecommendedWatcher>>,
    watched: RefCell<HashSet<PathBuf>>,
    is_blind: Cell<bool>,
    changed: Arc<Notify>,
}

fn matters(event: &Event) -> bool {
    let is_of_art = |path: &PathBuf| is_art(path) || OTHER_ENDINGS.contains(&paths::extension(path).as_str());
    // Otherwise a write that fails would be a change, and lead to the next attempt.
    let is_temporary = |path: &PathBuf| path.file_name().is_some_and(atomic_write::is_temporary);
    match event.kind {
        _ if !event.paths.is_empty() && event.paths.iter().all(is_temporary) => false,
        EventKind::Access(_) => false,
        EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)) => event.paths.iter().any(is_of_art),
        _ => true,
    }
}

impl FolderWatcher {
    pub fn new(root: &Path) -> Self {
        let changed = Arc::new(Notify::new());
        let notifier = Arc::clone(&changed);
        // An error may stand for events that were lost.
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.is_err() || event.is_ok_and(|event| matters(&event)) {
                notifier.notify_one();
            }
        });
        let watcher = Self {
            root: root.into(),
            watcher: RefCell::new(watcher.ok()),
            watched: RefCell::default(),
            is_blind: Cell::new(false),
            changed,
        };
        if !WATCHES_EACH_FOLDER {
            watcher.add(root, RecursiveMode::Recursive);
        }
        watcher
    }

    fn add(&self, folder: &Path, mode: RecursiveMode) {
        if self.watcher.borrow_mut().as_mut().is_none_or(|watcher| watcher.watch(folder, mode).is_err()) {
            self.is_blind.set(true);
        }
    }

    /// `folder` is from the root on. If it is not there, its coming is heard of.
    pub fn include(&self, folder: &Path) {
        if !WATCHES_EACH_FOLDER || folder.starts_with(".git") || self.watched.borrow().contains(folder) {
            return;
        }
        self.watched.borrow_mut().insert(folder.into());
        if let Some(nearest) = self.root.join(folder).ancestors().find(|folder| folder.is_dir()) {
            self.add(nearest, RecursiveMode::NonRecursive);
        }
    }

    pub async fn next_change(&self) {
        if self.is_blind.take() {
            timeout(BLIND_PAUSE, self.changed.notified()).await.ok();
            self.is_blind.set(!WATCHES_EACH_FOLDER);
        } else {
            self.changed.notified().await;
        }
        let began = Instant::now();
        while began.elapsed() < LONGEST_WAIT && timeout(QUIET, self.changed.notified()).await.is_ok() {}
        // A folder may have been replaced by another of its name.
        self.watched.borrow_mut().clear();
    }
}
