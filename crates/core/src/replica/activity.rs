//! Activity: the steps that history lists, among notes of the agent's calls that made none.

use crate::document::FrameId;
use crate::edit::change::{ChangeId, SHARING_CLIENT_ID, StepDescription};
use crate::edit::{Actor, DocumentEpoch, History, Session, Step};
use crate::error::capitalised;
use crate::geometry::{Point, Rect};
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::rc::Rc;

/// Of steps, and apart from those of notes, so that reads never push a step out of the list.
const MAX_ENTRIES: usize = 200;
/// Each link keeps a whole file in memory.
const MAX_FILES: usize = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum EntryKind {
    #[default]
    Read,
    Action,
    Refusal,
}

#[derive(Clone, Debug, Default)]
pub struct ActivityEntry {
    pub kind: EntryKind,
    pub description: StepDescription,
    pub area: Option<Rect>,
    pub frame: Option<FrameId>,
    /// Whether visiting it starts or stops the preview, as the agent was not allowed to.
    pub plays: Option<bool>,
    pub step: Option<ChangeId>,
    /// Whether it is a step that someone made by hand.
    pub is_persons: bool,
    pub offers_file: bool,
    /// The id and name of the document that the agent took the person away from.
    pub way_back: Option<(String, String)>,
}

impl ActivityEntry {
    /// For a page that is loaded in a document to which the agent took the person.
    pub fn of_way_back(way_back: (String, String)) -> Self {
        let description = StepDescription { text: "Opened this document".into(), detail: String::new() };
        Self { kind: EntryKind::Action, description, way_back: Some(way_back), ..Self::default() }
    }
}

struct ActivityNote {
    key: u64,
    entry: ActivityEntry,
    epoch: DocumentEpoch,
    /// The time and the revision, by which it stands among the steps.
    moment: (u64, u64),
    /// How many reads, or like refusals, in a row came before it.
    earlier: usize,
}

#[derive(Default)]
pub struct Feed {
    /// Latest first, as are the keys.
    notes: VecDeque<ActivityNote>,
    pub keys: Vec<u64>,
    pub taken_back: BTreeSet<u64>,
    /// Those of them whose taking back changed nothing, so that there is nothing to bring back.
    pub unseen: BTreeSet<u64>,
    steps: HashMap<u64, ChangeId>,
    /// The document, revision and length of history that the keys are of.
    shown: Option<(DocumentEpoch, u64, usize)>,
}

fn key_of(step: &Step) -> u64 {
    step.change.id.0.wrapping_add(step.change.id.1)
}

impl Feed {
    /// Whether there was anything to catch up with.
    pub fn refresh(&mut self, session: &Session) -> bool {
        let history = session.editor.history();
        let shown = Some((session.epoch, session.revision(), history.changes().len()));
        if std::mem::replace(&mut self.shown, shown) == shown {
            return false;
        }
        let steps: Vec<_> =
            listed(history, |step| self.steps.contains_key(&key_of(step))).take(MAX_ENTRIES).collect();
        let of_notes = self.notes.iter().map(|note| (note.moment, note.key));
        let mut rows: Vec<_> =
            of_notes.chain(steps.iter().map(|step| ((step.change.time, step.id), key_of(step)))).collect();
        rows.sort_by_key(|(moment, _)| std::cmp::Reverse(*moment));
        self.keys = rows.into_iter().map(|(_, key)| key).collect();
        self.taken_back = steps.iter().filter(|step| !step.stands()).map(|step| key_of(step)).collect();
        let marking = history.changes().iter().rev().filter(|step| !step.change.marks.is_empty());
        let idle = marking.take_while(|step| step.change.ops.is_empty()).flat_map(|step| &step.change.marks);
        self.unseen = idle
            .filter_map(|(id, _)| history.step(*id))
            .filter(|step| !step.stands())
            .map(|step| key_of(step))
            .collect();
        self.steps = steps.iter().map(|step| (key_of(step), step.change.id)).collect();
        true
    }

    /// Returns its key. Reads in a row share one, and so do like refusals.
    pub fn note(&mut self, session: &Session, now: u64, entry: ActivityEntry) -> u64 {
        let is_like = |note: &&mut ActivityNote| {
            self.keys.first() == Some(&note.key)
                && note.entry.kind == entry.kind
                && (entry.kind == EntryKind::Read
                    || (entry.kind == EntryKind::Refusal && note.entry.description == entry.description))
        };
        if let Some(note) = self.notes.front_mut().filter(is_like) {
            (note.entry, note.epoch, note.earlier) = (entry, session.epoch, note.earlier + 1);
            return note.key;
        }
        let key = self.notes.front().map_or(0, |note| note.key + 1);
        let moment = (now, session.revision());
        self.notes.push_front(ActivityNote { key, entry, epoch: session.epoch, moment, earlier: 0 });
        self.notes.truncate(MAX_ENTRIES);
        let mut files = 0;
        self.notes.retain(|note| {
            files += usize::from(note.entry.offers_file);
            !note.entry.offers_file || files <= MAX_FILES
        });
        self.shown = None;
        key
    }

    /// With the document that it belongs to.
    pub fn entry(&self, session: &Session, key: u64) -> Option<(ActivityEntry, DocumentEpoch)> {
        let Some(id) = self.steps.get(&key) else {
            let note = self.notes.iter().find(|note| note.key == key)?;
            let mut entry = note.entry.clone();
            if note.earlier > 0 {
                entry.description.text += &format!(" (+{} more)", note.earlier);
            }
            return Some((entry, note.epoch));
        };
        let step = session.editor.history().step(*id)?;
        let is_here = step.change.ops.writes.keys().any(|place| place.frame == session.place.frame);
        let entry = ActivityEntry {
            kind: EntryKind::Action,
            description: description(step, session.document().corner()),
            area: step.area,
            frame: step.frame.filter(|_| !is_here),
            step: (!step.is_history_move()).then_some(*id),
            is_persons: step.change.actor == Actor::Person,
            ..ActivityEntry::default()
        };
        Some((entry, session.epoch))
    }
}

/// Latest first: the agent's changes, other replicas' steps, and those of the person's that neither undo nor redo
/// will bring back. `was_listed` keeps one of theirs in its place once it has been brought back.
pub fn listed<'a>(
    history: &'a History,
    was_listed: impl Fn(&Step) -> bool + 'a,
) -> impl Iterator<Item = &'a Rc<Step>> {
    let redoable: BTreeSet<u64> = history.redoable().iter().map(|step| step.id).collect();
    history.changes().iter().rev().filter(move |step| match (step.is_own, step.change.actor) {
        (true, Actor::Agent) => true,
        _ if !step.change.marks.is_empty()
            || step.is_history_move()
            || step.change.client_id == SHARING_CLIENT_ID =>
        {
            false
        }
        (true, Actor::Person) => (!step.stands() && !redoable.contains(&step.id)) || was_listed(step),
        (false, _) => true,
    })
}

/// Places count from `corner`.
pub fn description(step: &Step, corner: Point) -> StepDescription {
    let area = step.area.map(|area| area.shifted(Point::default() - corner));
    let area = area.map(|area| format!("{}×{} at {}, {}", area.width(), area.height(), area.left, area.top));
    match (step.change.description.get(), step.is_own) {
        (Some(told), true) => told.clone(),
        (Some(told), false) if step.is_from_afar => StepDescription {
            text: told.text.clone(),
            detail: capitalised(&format!("{}'s agent", step.maker())),
        },
        (Some(told), false) => {
            StepDescription { text: told.text.clone(), detail: "An agent in another tab".into() }
        }
        (None, _) => {
            StepDescription { text: capitalised(&step.owned_name()), detail: area.unwrap_or_default() }
        }
    }
}
