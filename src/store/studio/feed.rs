//! What the agent did, in plain words.

use super::Studio;
use crate::document::FrameId;
use crate::edit::Session;
use crate::geometry::Rect;
use crate::platform::transfer::Download;
use leptos::prelude::*;
use std::sync::Arc;

const MAX_ENTRIES: usize = 200;
/// Each link keeps a whole file in memory.
const MAX_DOWNLOADS: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum FeedKind {
    #[default]
    Read,
    Action,
    Refusal,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FeedEntry {
    pub id: u64,
    pub kind: FeedKind,
    pub text: String,
    /// Where, in words.
    pub detail: String,
    /// How many reads or refusals in a row this stands for.
    pub count: usize,
    /// The session's openings then: places and steps belong to that document.
    pub openings: u32,
    pub area: Option<Rect>,
    pub frame: Option<FrameId>,
    pub step: Option<u64>,
    /// Its own signal, since one that outlived the entry would remember every view that had read it.
    pub revertible: ArcRwSignal<bool>,
    pub download: Option<Arc<Download>>,
    /// The id and name of the document that the agent took the person away from.
    pub way_back: Option<(String, String)>,
}

impl Studio {
    /// Newest first.
    pub(super) fn announce(&self, entry: FeedEntry) {
        let openings = self.state().session.openings;
        self.feed.update(|feed| {
            let id = feed.first().map_or(0, |latest| latest.id + 1);
            let collapses = entry.kind != FeedKind::Action
                && feed.first().is_some_and(|latest| latest.kind == entry.kind);
            let count = if collapses { feed.remove(0).count + 1 } else { 1 };
            feed.insert(0, FeedEntry { id, count, openings, ..entry });
            feed.truncate(MAX_ENTRIES);
            let mut downloads = 0;
            feed.retain(|entry| {
                downloads += usize::from(entry.download.is_some());
                entry.download.is_none() || downloads <= MAX_DOWNLOADS
            });
        });
        self.offer_reverts(&self.state().session);
    }

    pub(super) fn offer_reverts(&self, session: &Session) {
        let can_revert = session.editor.history().revertible();
        self.feed.with_untracked(|feed| {
            for FeedEntry { openings, step, revertible, .. } in feed {
                let offered = *openings == session.openings && step.is_some_and(&can_revert);
                if revertible.get_untracked() != offered {
                    revertible.set(offered);
                }
            }
        });
    }

    /// The person clicked an entry.
    pub fn visit(&'static self, entry: &FeedEntry) {
        if entry.openings != self.state().session.openings {
            return self.notices.say("That was in a document that is no longer open.");
        }
        self.sheet.set(None);
        self.go_to(entry.frame.filter(|frame| self.document().frame_index(*frame).is_ok()), None);
        self.flash.set(entry.area.map(|area| (crate::platform::browser::random(), area)));
        entry.area.into_iter().for_each(|area| self.ease_to(area));
    }
}
