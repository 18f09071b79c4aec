//! The parts of Activity's entries that only the page has: a line that can change, and the link to a download.

use crate::platform::transfer::DownloadLink;
use crate::store::Private;
use leptos::prelude::*;
use pixel_duet_core::replica::activity::ActivityEntry;
use pixel_duet_core::workspace::Workspace;
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct ActivityLine {
    /// A signal of its own, since one that outlived the note would remember every view that read it.
    pub line: ArcRwSignal<String>,
    pub download: Option<Arc<DownloadLink>>,
}

pub struct Activity {
    workspace: StoredValue<&'static Workspace, LocalStorage>,
    notes: Private<HashMap<u64, ActivityLine>>,
}

impl Activity {
    pub(super) fn new(workspace: StoredValue<&'static Workspace, LocalStorage>) -> Self {
        Self { workspace, notes: Private::new(HashMap::new()) }
    }

    pub(super) fn noted(&self, key: u64) {
        self.notes.borrow().entry(key).or_default();
        if let Some((entry, shown)) = self.entry(key) {
            shown.line.set(entry.description.text);
        }
        self.workspace
            .get_value()
            .read(|state| self.notes.borrow().retain(|key, _| state.activity.keys.contains(key)));
    }

    pub(super) fn attach(&self, key: u64, download: Option<DownloadLink>) {
        self.notes.borrow().entry(key).or_default().download = download.map(Arc::new);
    }

    pub fn entry(&self, key: u64) -> Option<(ActivityEntry, ActivityLine)> {
        let (entry, _) =
            self.workspace.get_value().read(|state| state.activity.entry(&state.ui().session, key))?;
        let of_step =
            || ActivityLine { line: ArcRwSignal::new(entry.description.text.clone()), download: None };
        let shown = self.notes.borrow().get(&key).cloned().unwrap_or_else(of_step);
        Some((entry, shown))
    }
}
