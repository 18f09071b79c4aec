//! A change: what one step did to a document, in the form in which it is saved and shared.
//!
//! It lists results (fields set, pixels written) and not the command that caused them. So every replica gets the
//! same document from it, even one whose version would run that command differently.

mod counts;
mod derive;
mod legend;
mod members;
mod order;
mod record;
mod snapshot;
mod state;
mod translation;
mod write;

pub use counts::{ChangeCounts, SeatRuns};
pub use derive::{Overwrite, writes_between};
pub use legend::Legend;
pub use record::{Record, RecordFields, RecordId};
pub use snapshot::{LogCursor, LogPosition, Snapshot};
pub use state::{MergeConflict, State};
pub use write::{CelWrites, Cover, TileWrite, Write, overlay};

use super::{Actor, Recipe};
use crate::document::{MAX_NAME, Place};
use crate::error::{quoted, shortened};
use serde::{Deserialize, Serialize};
use std::cell::OnceCell;

/// Who makes a replica's changes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Author {
    /// Owns an undo stack. A tab keeps its client through a reload.
    pub client_id: u64,
    /// Random, and new each time that a document is opened.
    pub run: u64,
}

/// A client is a device's random number, and in these lowest bits that of a tab.
pub const TAB_BITS: u32 = 8;

/// The client of changes that another program made to the document's file. No device has it.
pub const FILE_CLIENT_ID: u64 = u64::MAX;
/// The client of the workspace that serves a folder.
pub const FOLDER_CLIENT_ID: u64 = u64::MAX - 2;

/// The client of the change that erases what is out of sight, before a document is shared. Nobody sees it as a step.
pub const SHARING_CLIENT_ID: u64 = u64::MAX - 1;

pub fn device_of(client_id: u64) -> u64 {
    client_id >> TAB_BITS
}

/// A run, and the number of the change within it, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ChangeId(pub u64, pub u64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RecordOp {
    Create(Record),
    Set(RecordId, RecordFields),
    /// Drops a removed record and its cels, once no step can bring it back.
    Forget(RecordId),
}

impl RecordOp {
    pub fn id(&self) -> RecordId {
        match self {
            Self::Create(record) => record.id(),
            Self::Set(id, _) | Self::Forget(id) => *id,
        }
    }
}

/// All that a change does to a document.
#[derive(Clone, Debug, Default)]
pub struct Ops {
    pub records: Vec<RecordOp>,
    /// Frames that share a cel share its write.
    pub writes: CelWrites,
    /// What the values in the writes stand for. Stored format 2 has none: its writes hold bare positions, and it
    /// rewrites each cel itself when those change.
    pub legend: Option<Legend>,
    /// For a step that took pixels from one place to another.
    pub recipe: Option<Recipe>,
}

impl Ops {
    pub fn of_records(records: Vec<RecordOp>) -> Self {
        Self { records, legend: Some(Legend::default()), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty() && self.writes.is_empty()
    }

    /// Whether both write a pixel.
    pub fn overlaps(&self, other: &Ops) -> bool {
        self.writes.iter().any(|(home, own)| other.writes.get(home).is_some_and(|other| own.overlaps(other)))
    }
}

/// Whether a step is in effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepStatus {
    pub stands: bool,
    /// The records for which the opposite holds, since later work rests on them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<RecordId>,
}

impl StepStatus {
    pub fn of(stands: bool) -> Self {
        Self { stands, except: Vec::new() }
    }

    pub fn holds_for(&self, record: RecordId) -> bool {
        self.stands != self.except.contains(&record)
    }

    /// A link, a cel, a tileset or a tile that stays for later work keeps the pixels that it was made with.
    pub fn holds_at(&self, home: Place) -> bool {
        let owns = |record: &RecordId| match *record {
            RecordId::Cel(place) => place == home,
            RecordId::Link(link) => link == home.frame,
            RecordId::Tileset(tileset) | RecordId::Tile(tileset, _) => home.as_sheet() == Some(tileset),
            _ => false,
        };
        self.stands != self.except.iter().any(owns)
    }
}

/// What a change does to its author's undo and redo stacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum HistoryMove {
    /// It is a step itself.
    #[default]
    None,
    Undo(Vec<ChangeId>),
    Redo(Vec<ChangeId>),
    /// It is on no stack. These changes were made without knowing of each other, and it puts right what came of that.
    Repair(Vec<ChangeId>),
}

/// How a tool call reads in Activity.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StepDescription {
    pub text: String,
    pub detail: String,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub id: ChangeId,
    pub client_id: u64,
    /// The name that its author goes by, if the document was shared then.
    pub by: String,
    pub actor: Actor,
    /// Its name in history, such as "pencil stroke".
    pub what: String,
    /// A tool knows this only once it has made the change.
    pub description: OnceCell<StepDescription>,
    /// Milliseconds since 1970.
    pub time: u64,
    /// The revision that it made for its author.
    pub revision: u64,
    pub history_move: HistoryMove,
    /// The steps that it takes back or brings back. Its ops are the effect of that.
    pub marks: Vec<(ChangeId, StepStatus)>,
    pub ops: Ops,
}

impl Change {
    /// One that no editor has made, and that is on nobody's undo stack.
    pub fn outside(id: ChangeId, client_id: u64, what: &str, time: u64, revision: u64, ops: Ops) -> Self {
        Self {
            id,
            client_id,
            by: String::new(),
            actor: Actor::Person,
            what: what.into(),
            description: OnceCell::new(),
            time,
            revision,
            history_move: HistoryMove::None,
            marks: Vec::new(),
            ops,
        }
    }

    /// Who made it, in the words of a result for the agent at this client.
    pub fn made_by(&self, client_id: u64) -> String {
        const FILE: &str = "file";
        const OTHER_AGENT: &str = "another agent";
        let is_named = !self.by.is_empty() && device_of(self.client_id) != device_of(client_id);
        let name = shortened(&self.by, MAX_NAME);
        let is_reserved =
            [Actor::Person.name(), Actor::Agent.name(), FILE, OTHER_AGENT].contains(&name.as_str());
        match self.actor {
            _ if self.client_id == client_id => self.actor.name().into(),
            _ if self.client_id == FILE_CLIENT_ID => FILE.into(),
            _ if self.client_id == SHARING_CLIENT_ID => "editor".into(),
            Actor::Person if is_named && is_reserved => quoted(&name),
            Actor::Person if is_named => name,
            Actor::Person => Actor::Person.name().into(),
            Actor::Agent if is_named => format!("{name}'s agent"),
            Actor::Agent => OTHER_AGENT.into(),
        }
    }
}
