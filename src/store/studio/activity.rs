//! Signals over the [`Feed`].

use super::desk::DeskStore;
use crate::platform::browser::now;
use crate::platform::transfer::Download;
use crate::store::{Private, keep, put};
use leptos::prelude::*;
use pixel_duet_core::geometry::Rect;
use pixel_duet_core::replica::activity::{Entry, Feed};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Live {
    /// A signal of its own, since one that outlived the note would remember every view that read it.
    pub line: ArcRwSignal<String>,
    pub download: Option<Arc<Download>>,
}

pub struct Activity {
    desk: &'static DeskStore,
    feed: Private<Feed>,
    notes: Private<HashMap<u64, Live>>,
    /// Latest first.
    pub keys: RwSignal<Vec<u64>>,
    pub taken_back: RwSignal<BTreeSet<u64>>,
    pub unseen: RwSignal<BTreeSet<u64>>,
}

impl Activity {
    pub(super) fn new(desk: &'static DeskStore) -> &'static Self {
        let (feed, notes) = (Private::new(Feed::default()), Private::new(HashMap::new()));
        let activity = keep(Self {
            desk,
            feed,
            notes,
            keys: Default::default(),
            taken_back: Default::default(),
            unseen: Default::default(),
        });
        desk.changed.listen(|()| activity.refresh());
        activity
    }

    fn refresh(&self) {
        let feed = &mut *self.feed.borrow();
        if feed.refresh(&self.desk.desk().session) {
            self.notes.borrow().retain(|key, _| feed.keys.contains(key));
            put(self.keys, feed.keys.clone());
            put(self.unseen, feed.unseen.clone());
            put(self.taken_back, feed.taken_back.clone());
        }
    }

    pub(super) fn note(&self, entry: Entry, download: Option<Download>) {
        let key = self.feed.borrow().note(&self.desk.desk().session, now(), entry);
        self.notes.borrow().entry(key).or_default().download = download.map(Arc::new);
        if let Some((entry, live)) = self.entry(key) {
            live.line.set(entry.story.text);
        }
        self.refresh();
    }

    pub fn entry(&self, key: u64) -> Option<(Entry, Live)> {
        let (entry, _) = self.feed.borrow().entry(&self.desk.desk().session, key)?;
        let of_step = || Live { line: ArcRwSignal::new(entry.story.text.clone()), download: None };
        let live = self.notes.borrow().get(&key).cloned().unwrap_or_else(of_step);
        Some((entry, live))
    }

    /// Takes the person to an entry's frame, and returns its area.
    pub fn visit(&self, key: u64) -> Option<Rect> {
        let (entry, opening) = self.feed.borrow().entry(&self.desk.desk().session, key)?;
        self.desk.at_desk(|desk| pixel_duet_core::calling::visit(desk, &entry, opening))
    }
}
