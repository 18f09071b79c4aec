//! What the agent did, in plain words.

use super::Studio;
use crate::document::FrameId;
use crate::edit::{Opening, Session};
use crate::geometry::Rect;
use crate::platform::browser::random;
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

/// What has become of an entry's step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Standing {
    /// It is in effect, or out of history's sight, and cannot be reverted now.
    #[default]
    Fixed,
    Revertible,
    TakenBack,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FeedEntry {
    pub id: u64,
    pub kind: FeedKind,
    pub text: String,
    /// Where, or why not, in words.
    pub detail: String,
    /// How many reads, or like refusals, in a row this stands for.
    pub count: usize,
    /// The document that its place and step belong to.
    pub opening: Opening,
    pub area: Option<Rect>,
    pub frame: Option<FrameId>,
    /// Whether visiting it starts or stops the preview, as the agent was not allowed to.
    pub plays: Option<bool>,
    pub step: Option<u64>,
    /// These two have signals of their own, since one that outlived the entry would remember every view that read it.
    pub line: ArcRwSignal<String>,
    pub standing: ArcRwSignal<Standing>,
    pub download: Option<Arc<Download>>,
    /// The id and name of the document that the agent took the person away from.
    pub way_back: Option<(String, String)>,
}

impl FeedEntry {
    fn stands_for(&self, next: &FeedEntry) -> bool {
        match (self.kind, next.kind) {
            (FeedKind::Read, FeedKind::Read) => true,
            (FeedKind::Refusal, FeedKind::Refusal) => self.text == next.text && self.detail == next.detail,
            _ => false,
        }
    }
}

impl Studio {
    /// Newest first.
    pub(super) fn announce(&self, entry: FeedEntry) {
        let opening = self.state().desk.session.opening;
        self.feed.update(|feed| {
            if let Some(latest) = feed.first_mut().filter(|latest| latest.stands_for(&entry)) {
                latest.line.set(format!("{} (+{} more)", entry.text, latest.count));
                *latest = FeedEntry {
                    id: latest.id,
                    count: latest.count + 1,
                    opening,
                    line: latest.line.clone(),
                    ..entry
                };
                return;
            }
            let id = feed.first().map_or(0, |latest| latest.id + 1);
            feed.insert(
                0,
                FeedEntry { id, count: 1, opening, line: ArcRwSignal::new(entry.text.clone()), ..entry },
            );
            feed.truncate(MAX_ENTRIES);
            let mut downloads = 0;
            feed.retain(|entry| {
                downloads += usize::from(entry.download.is_some());
                entry.download.is_none() || downloads <= MAX_DOWNLOADS
            });
        });
        self.show_standings(&self.state().desk.session);
    }

    pub(super) fn show_standings(&self, session: &Session) {
        let history = session.editor.history();
        let stands = history.stands();
        self.feed.with_untracked(|feed| {
            for FeedEntry { opening, step, standing, .. } in feed {
                let Some(step) = *step else { continue };
                let old = standing.get_untracked();
                let new = if *opening != session.opening || history.has_forgotten(step) {
                    if old == Standing::TakenBack { old } else { Standing::Fixed }
                } else if !stands(step) {
                    Standing::TakenBack
                } else if history.can_revert(step) {
                    Standing::Revertible
                } else {
                    Standing::Fixed
                };
                if old != new {
                    standing.set(new);
                }
            }
        });
    }

    /// The person clicked an entry.
    pub fn visit(&'static self, id: u64) {
        let Some(entry) = self.feed.with_untracked(|feed| feed.iter().find(|entry| entry.id == id).cloned())
        else {
            return;
        };
        if entry.opening != self.state().desk.session.opening {
            return self.notices.say("That was in a document that is no longer open.");
        }
        self.perform(move |desk| {
            desk.sheet = None;
            desk.playing = entry.plays.unwrap_or(desk.playing);
            desk.go_to(entry.frame.filter(|frame| desk.document().frame_index(*frame).is_ok()), None)
        });
        if let Some(area) = entry.area {
            self.flash.set(Some((random(), area)));
            self.ease_to(area);
        }
    }
}
