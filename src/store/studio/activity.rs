//! Activity: the steps that history lists, among notes of the agent's calls that made none.

use super::desk::DeskStore;
use crate::document::FrameId;
use crate::edit::change::{ChangeId, Story};
use crate::edit::{Opening, Step};
use crate::geometry::Rect;
use crate::platform::browser::now;
use crate::platform::transfer::Download;
use crate::replica::activity;
use crate::store::{Private, keep, put};
use leptos::prelude::*;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

const MAX_ENTRIES: usize = 200;
/// Each link keeps a whole file in memory.
const MAX_DOWNLOADS: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum EntryKind {
    #[default]
    Read,
    Action,
    Refusal,
}

#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub kind: EntryKind,
    pub story: Story,
    pub area: Option<Rect>,
    pub frame: Option<FrameId>,
    /// Whether visiting it starts or stops the preview, as the agent was not allowed to.
    pub plays: Option<bool>,
    pub step: Option<ChangeId>,
    pub download: Option<Arc<Download>>,
    /// The id and name of the document that the agent took the person away from.
    pub way_back: Option<(String, String)>,
}

struct Note {
    key: u64,
    entry: Entry,
    opening: Opening,
    /// The time and the revision, by which it stands among the steps.
    moment: (u64, u64),
    /// How many reads, or like refusals, in a row it stands for.
    count: usize,
    /// A signal of its own, since one that outlived the note would remember every view that read it.
    line: ArcRwSignal<String>,
}

#[derive(Default)]
struct State {
    /// Latest first.
    notes: VecDeque<Note>,
    steps: HashMap<u64, ChangeId>,
    /// The document, revision and length of history that the signals show.
    shown: Option<(Opening, u64, usize)>,
}

pub struct Activity {
    desk: &'static DeskStore,
    state: Private<State>,
    /// Latest first.
    pub keys: RwSignal<Vec<u64>>,
    pub taken_back: RwSignal<BTreeSet<u64>>,
}

fn key_of(step: &Step) -> u64 {
    step.change.id.0.wrapping_add(step.change.id.1)
}

impl Activity {
    pub(super) fn new(desk: &'static DeskStore) -> &'static Self {
        let activity = keep(Self {
            desk,
            state: Private::new(State::default()),
            keys: Default::default(),
            taken_back: Default::default(),
        });
        desk.changed.listen(|()| activity.refresh());
        activity
    }

    fn refresh(&self) {
        let (state, session) = (&mut *self.state.borrow(), &self.desk.desk().session);
        let history = session.editor.history();
        let shown = Some((session.opening, session.revision(), history.changes().len()));
        if std::mem::replace(&mut state.shown, shown) == shown {
            return;
        }
        let steps: Vec<_> = activity::listed(history, |step| state.steps.contains_key(&key_of(step)))
            .take(MAX_ENTRIES)
            .collect();
        let of_notes = state.notes.iter().map(|note| (note.moment, note.key));
        let mut rows: Vec<_> =
            of_notes.chain(steps.iter().map(|step| ((step.change.time, step.id), key_of(step)))).collect();
        rows.sort_by_key(|(moment, _)| std::cmp::Reverse(*moment));
        put(self.keys, rows.into_iter().take(MAX_ENTRIES).map(|(_, key)| key).collect());
        put(self.taken_back, steps.iter().filter(|step| !step.stands()).map(|step| key_of(step)).collect());
        state.steps = steps.iter().map(|step| (key_of(step), step.change.id)).collect();
    }

    pub(super) fn note(&self, entry: Entry) {
        let (opening, moment) =
            self.desk.look(|desk| (desk.session.opening, (now(), desk.session.revision())));
        {
            let state = &mut *self.state.borrow();
            let is_on_top =
                |note: &&mut Note| self.keys.with_untracked(|keys| keys.first() == Some(&note.key));
            let latest =
                state.notes.front_mut().filter(is_on_top).filter(|note| note.entry.kind == entry.kind);
            match latest.filter(|note| {
                entry.kind == EntryKind::Read
                    || (entry.kind == EntryKind::Refusal && note.entry.story == entry.story)
            }) {
                Some(note) => {
                    note.line.set(format!("{} (+{} more)", entry.story.text, note.count));
                    (note.entry, note.opening, note.count) = (entry, opening, note.count + 1);
                }
                None => {
                    let (key, line) = (
                        state.notes.front().map_or(0, |note| note.key + 1),
                        ArcRwSignal::new(entry.story.text.clone()),
                    );
                    state.notes.push_front(Note { key, entry, opening, moment, count: 1, line });
                    state.notes.truncate(MAX_ENTRIES);
                    let mut downloads = 0;
                    state.notes.retain(|note| {
                        downloads += usize::from(note.entry.download.is_some());
                        note.entry.download.is_none() || downloads <= MAX_DOWNLOADS
                    });
                    state.shown = None;
                }
            }
        }
        self.refresh();
    }

    /// With its first line, and the document that it belongs to.
    pub fn entry(&self, key: u64) -> Option<(Entry, ArcRwSignal<String>, Opening)> {
        let (state, session) = (self.state.borrow(), &self.desk.desk().session);
        let Some(id) = state.steps.get(&key) else {
            return state
                .notes
                .iter()
                .find(|note| note.key == key)
                .map(|note| (note.entry.clone(), note.line.clone(), note.opening));
        };
        let step = session.editor.history().step(*id)?;
        let story = activity::story(step);
        let line = ArcRwSignal::new(story.text.clone());
        let is_here = step.change.ops.writes.keys().any(|place| place.frame == session.place.frame);
        let frame = step.frame.filter(|_| !is_here);
        let entry = Entry {
            kind: EntryKind::Action,
            story,
            area: step.area,
            frame,
            step: (!step.is_walk()).then_some(*id),
            ..Entry::default()
        };
        Some((entry, line, session.opening))
    }

    /// Takes the person to an entry's frame, and returns its area.
    pub fn visit(&self, key: u64) -> Option<Rect> {
        let (Entry { area, frame, plays, .. }, _, opening) = self.entry(key)?;
        if opening != self.desk.look(|desk| desk.session.opening) {
            self.desk.notices.say("That was in a document that is no longer open.");
            return None;
        }
        self.desk.perform(move |desk| {
            desk.sheet = None;
            desk.playing = plays.unwrap_or(desk.playing);
            desk.go_to(frame.filter(|frame| desk.document().frame_index(*frame).is_ok()), None)
        });
        area
    }
}
