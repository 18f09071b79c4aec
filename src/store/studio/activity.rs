//! Signals over the [`Feed`].

use super::ui::DeskStore;
use crate::platform::browser::now;
use crate::platform::transfer::Download;
use crate::store::{Private, keep, put};
use leptos::prelude::*;
use pixel_duet_core::geometry::Rect;
use pixel_duet_core::replica::activity::{ActivityEntry, Feed};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Live {
    /// A signal of its own, since one that outlived the note would remember every view that read it.
    pub line: ArcRwSignal<String>,
    pub download: Option<Arc<Download>>,
}

pub struct Activity {
    ui: &'static DeskStore,
    feed: Private<Feed>,
    notes: Private<HashMap<u64, Live>>,
    /// Latest first.
    pub keys: RwSignal<Vec<u64>>,
    pub taken_back: RwSignal<BTreeSet<u64>>,
    pub unseen: RwSignal<BTreeSet<u64>>,
}

impl Activity {
    pub(super) fn new(ui: &'static DeskStore) -> &'static Self {
        let (feed, notes) = (Private::new(Feed::default()), Private::new(HashMap::new()));
        let activity = keep(Self {
            ui,
            feed,
            notes,
            keys: Default::default(),
            taken_back: Default::default(),
            unseen: Default::default(),
        });
        ui.changed.listen(|()| activity.refresh());
        activity
    }

    fn refresh(&self) {
        let feed = &mut *self.feed.borrow();
        if feed.refresh(&self.ui.ui().session) {
            self.notes.borrow().retain(|key, _| feed.keys.contains(key));
            put(self.keys, feed.keys.clone());
            put(self.unseen, feed.unseen.clone());
            put(self.taken_back, feed.taken_back.clone());
        }
    }

    pub(super) fn note(&self, entry: ActivityEntry, download: Option<Download>) {
        let key = self.feed.borrow().note(&self.ui.ui().session, now(), entry);
        self.notes.borrow().entry(key).or_default().download = download.map(Arc::new);
        if let Some((entry, live)) = self.entry(key) {
            live.line.set(entry.description.text);
        }
        self.refresh();
    }

    pub fn entry(&self, key: u64) -> Option<(ActivityEntry, Live)> {
        let (entry, _) = self.feed.borrow().entry(&self.ui.ui().session, key)?;
        let of_step = || Live { line: ArcRwSignal::new(entry.description.text.clone()), download: None };
        let live = self.notes.borrow().get(&key).cloned().unwrap_or_else(of_step);
        Some((entry, live))
    }

    /// Takes the person to an entry's frame, and returns its area.
    pub fn visit(&self, key: u64) -> Option<Rect> {
        let (entry, epoch) = self.feed.borrow().entry(&self.ui.ui().session, key)?;
        self.ui.update_ui(|ui| pixel_duet_core::calling::visit(ui, &entry, epoch))
    }
}
