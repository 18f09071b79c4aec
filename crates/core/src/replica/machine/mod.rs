//! Keeps an editor in step with the log: sends its changes, takes in the others', and tries again after a failure.

mod following;
mod past;
mod sending;

use super::encoding::WriteEncoder;
use super::{DocumentSummary, Ledger, Loaded, LogState, ReplicaEffect, ReplicaEvent};
use crate::document::{Document, Place};
use crate::edit::change::{Author, Change, ChangeId, Snapshot};
use crate::edit::{Editor, HistoryBudget, IncomingChange};
use crate::error::{Code, Error, Result};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

const RETRY_MS: std::ops::RangeInclusive<u32> = 5000..=60_000;

#[derive(Clone, Debug, PartialEq)]
pub enum SaveStatus {
    Saved,
    Saving,
    Failed(String),
    /// Another replica has deleted the document, or made it unreadable.
    Gone,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum StorageState {
    /// A blank document, which is stored only once it is edited.
    Unwanted,
    Wanted,
    Stored,
    /// It was in a log that is gone, so it is stored again and then loaded from there.
    Uprooted,
    Gone {
        is_deleted: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum HistoryLoad {
    Wanted,
    Running,
    Done,
    /// The stored history is left as it is.
    Failed,
}

pub struct Replica {
    id: String,
    run: u64,
    outline: LogState,
    presence: StorageState,
    recall: HistoryLoad,
    /// The unsaved changes that have been encoded, and the latest that is on its way or stored.
    outbox: BTreeMap<ChangeId, Rc<[u8]>>,
    sent: Option<ChangeId>,
    /// A change that is being encoded in slices.
    encoding: Option<(Rc<Change>, WriteEncoder)>,
    /// The latest summary that this replica wrote, less its time.
    summary: Option<DocumentSummary>,
    /// The position and size of each entry after the stored snapshot.
    tail: VecDeque<(u64, usize)>,
    is_old: bool,
    failure: Option<String>,
    retry_ms: u32,
    /// Where the person is in mid-gesture. A change that would pull that away waits until they have finished.
    pub gesture_at: Option<Place>,
    is_held: bool,
    must_create: bool,
    must_read: bool,
    is_creating: bool,
    is_reading: bool,
    is_sleeping: bool,
    is_giving_way: bool,
    reads_answered: u64,
    appending: usize,
    head_updates: usize,
    effects: Vec<ReplicaEffect>,
}

impl Replica {
    fn new(id: String, run: u64, presence: StorageState) -> Self {
        Self {
            id,
            run,
            outline: LogState { origin: run, ..LogState::default() },
            presence,
            recall: HistoryLoad::Done,
            outbox: BTreeMap::new(),
            sent: None,
            encoding: None,
            summary: None,
            tail: VecDeque::new(),
            is_old: false,
            failure: None,
            retry_ms: *RETRY_MS.start(),
            gesture_at: None,
            is_held: false,
            must_create: presence == StorageState::Wanted,
            must_read: true,
            is_creating: false,
            is_reading: false,
            is_sleeping: false,
            is_giving_way: false,
            reads_answered: 0,
            appending: 0,
            head_updates: 0,
            effects: Vec::new(),
        }
    }

    /// For a document that is not in storage. Unless `is_wanted`, it is stored with its first edit.
    pub fn unstored(
        id: String,
        document: Document,
        is_wanted: bool,
        author: Author,
        budget: HistoryBudget,
    ) -> (Self, Editor) {
        let start = Snapshot::of(document, 0);
        let replica =
            Self::new(id, author.run, if is_wanted { StorageState::Wanted } else { StorageState::Unwanted });
        (replica, Editor::replicating(start.clone(), start.state, author, budget))
    }

    pub fn stored(id: String, loaded: Loaded, author: Author, budget: HistoryBudget) -> (Self, Editor) {
        let mut replica = Self::new(id, author.run, StorageState::Stored);
        let (start, waiting) = replica.take_on(loaded);
        let mut editor = Editor::replicating(start.clone(), start.state, author, budget);
        editor.receive(
            waiting.into_iter().map(|change| IncomingChange { change, confirmed: None }).collect(),
            start.at,
        );
        (replica, editor)
    }

    fn take_on(&mut self, loaded: Loaded) -> (Snapshot, Vec<Rc<Change>>) {
        (self.outline, self.presence, self.is_old) = (loaded.outline, StorageState::Stored, loaded.is_old);
        self.recall = if loaded.has_history { HistoryLoad::Wanted } else { HistoryLoad::Done };
        self.tail = loaded.tail.into();
        (loaded.snapshot, loaded.waiting)
    }

    pub fn outline(&self) -> &LogState {
        &self.outline
    }

    fn ledger(&self) -> &Ledger {
        &self.outline.ledger
    }

    /// It changes if the work is kept after the document was deleted elsewhere.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn is_stored(&self) -> bool {
        self.presence == StorageState::Stored
    }

    pub fn is_untouched_blank(&self) -> bool {
        self.presence == StorageState::Unwanted
    }

    pub fn has_unsaved(&self, editor: &Editor) -> bool {
        matches!(self.presence, StorageState::Wanted | StorageState::Uprooted)
            || editor.unsaved().next().is_some()
    }

    /// Whether it waits for storage to answer.
    pub fn is_busy(&self) -> bool {
        self.is_creating || self.is_reading || self.is_giving_way || self.appending > 0
    }

    /// Under a flood of others' changes it is always busy, but this goes on rising.
    pub fn reads_answered(&self) -> u64 {
        self.reads_answered
    }

    /// Whether all of its work is saved, or has failed to be.
    pub fn is_settled(&self, editor: &Editor) -> bool {
        !self.has_unsaved(editor) || (self.failure.is_some() && !self.is_busy())
    }

    pub fn is_finished(&self, editor: &Editor) -> bool {
        !self.has_unsaved(editor) && self.is_idle()
    }

    /// Whether it has nothing at all under way in storage.
    pub fn is_idle(&self) -> bool {
        !self.is_busy() && self.head_updates == 0
    }

    pub fn knows_history(&self) -> bool {
        matches!(self.recall, HistoryLoad::Done | HistoryLoad::Failed) || self.failure.is_some()
    }

    pub fn status(&self, editor: &Editor) -> SaveStatus {
        match (&self.failure, self.presence) {
            (Some(cause), _) => SaveStatus::Failed(cause.clone()),
            (_, StorageState::Gone { .. }) => SaveStatus::Gone,
            _ if self.has_unsaved(editor) => SaveStatus::Saving,
            _ => SaveStatus::Saved,
        }
    }

    pub fn handle(&mut self, editor: &mut Editor, event: ReplicaEvent) -> Vec<ReplicaEffect> {
        match event {
            ReplicaEvent::Opened => {
                self.must_read = true;
                self.catch_up_on_past(editor);
            }
            ReplicaEvent::Edited => self.edited(editor),
            ReplicaEvent::Poked => self.try_again(editor),
            ReplicaEvent::Kept => self.keep(),
            ReplicaEvent::Left => self.leave(editor),
            ReplicaEvent::Woke => {
                self.is_sleeping = false;
                if self.failure.is_some() { self.try_again(editor) } else { self.checkpoint(editor) }
            }
            ReplicaEvent::Resumed => self.is_giving_way = false,
            ReplicaEvent::Created(result) => {
                self.is_creating = false;
                self.written(result);
            }
            ReplicaEvent::Appended(result) => {
                self.appending -= 1;
                self.written(result);
            }
            ReplicaEvent::Read(log) => {
                (self.is_reading, self.reads_answered) = (false, self.reads_answered + 1);
                let followed = log.and_then(|log| self.follow(editor, log));
                self.check(editor, followed);
            }
            ReplicaEvent::Reloaded(loaded) => {
                self.is_reading = false;
                let reloaded = loaded.map(|loaded| self.restart(editor, loaded.map(|loaded| *loaded)));
                self.check(editor, reloaded);
            }
            ReplicaEvent::Recalled(past) => self.recalled(editor, past),
            ReplicaEvent::Amended => self.head_updates -= 1,
        }
        self.send(editor);
        std::mem::take(&mut self.effects)
    }

    fn edited(&mut self, editor: &Editor) {
        self.must_read |= self.is_held && self.gesture_at.is_none();
        let fresh: Vec<_> = editor.unsaved().rev().take_while(|change| !self.has_taken(change)).collect();
        if fresh.is_empty() {
            return;
        }
        match self.presence {
            StorageState::Unwanted | StorageState::Gone { .. } => self.keep(),
            _ if self.failure.is_some() => self.try_again(editor),
            _ => {}
        }
        if let Some(change) = fresh.into_iter().rfind(|change| past::is_agents_first(editor, change)) {
            self.keep_version("Before the agent's changes", editor.document_before(change.id));
        }
    }

    fn keep(&mut self) {
        if self.presence == StorageState::Unwanted {
            (self.presence, self.must_create) = (StorageState::Wanted, true);
        }
        self.move_to_new_id();
    }

    fn try_again(&mut self, editor: &Editor) {
        self.must_read = true;
        if self.failure.is_some() {
            self.sent = None;
            self.must_create |= self.presence == StorageState::Wanted;
            self.catch_up_on_past(editor);
        }
    }

    fn written(&mut self, result: Result<()>) {
        match result {
            Ok(()) => self.must_read = true,
            Err(error) => self.fail(error),
        }
    }

    fn fail(&mut self, error: Error) {
        self.failure = Some(error.message);
        let wait = self.retry_ms;
        if self.sleep(wait) {
            self.retry_ms = (wait * 2).min(*RETRY_MS.end());
        }
    }

    fn sleep(&mut self, milliseconds: u32) -> bool {
        let was_awake = !std::mem::replace(&mut self.is_sleeping, true);
        self.effects.extend(was_awake.then_some(ReplicaEffect::Wake(milliseconds)));
        was_awake
    }

    fn check(&mut self, editor: &Editor, result: Result<()>) {
        match result {
            Err(error) if error.code == Code::UnsupportedFile => self.lose(editor, false),
            Err(error) => self.fail(error),
            Ok(()) if !self.has_unsaved(editor) => {
                (self.failure, self.retry_ms) = (None, *RETRY_MS.start());
                if self.recall == HistoryLoad::Wanted {
                    self.catch_up_on_past(editor);
                }
            }
            Ok(()) => {}
        }
    }

    /// A replica with nothing to save leaves a deleted or unreadable document alone.
    fn lose(&mut self, editor: &Editor, is_deleted: bool) {
        let has_work = self.has_unsaved(editor);
        (self.presence, self.failure, self.recall) =
            (StorageState::Gone { is_deleted }, None, HistoryLoad::Done);
        self.outline.sharing = Default::default();
        if has_work {
            self.move_to_new_id();
        }
    }

    fn move_to_new_id(&mut self) {
        let StorageState::Gone { is_deleted } = self.presence else { return };
        let id =
            format!("{:032x}", xxhash_rust::xxh3::xxh3_128_with_seed(self.id.as_bytes(), self.next_origin()));
        let old = std::mem::replace(&mut self.id, id);
        self.effects.extend(is_deleted.then_some(ReplicaEffect::Sweep(old)));
        self.effects.push(ReplicaEffect::Tell(
            "This document was deleted or replaced in another tab. Your work is kept as a copy.".into(),
        ));
        (self.presence, self.must_create, self.sent) = (StorageState::Uprooted, true, None);
    }

    /// Differs from the present origin, and from what any other replica would choose.
    fn next_origin(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(&self.outline.origin.to_le_bytes(), self.run)
    }

    fn leave(&mut self, editor: &Editor) {
        self.gesture_at = None;
        self.must_read |= self.is_held;
        if self.is_stored() && self.summary.is_some() {
            self.effects
                .push(ReplicaEffect::PutCard(DocumentSummary::illustrated(editor.document(), editor.now)));
        }
        self.checkpoint(editor);
    }
}
