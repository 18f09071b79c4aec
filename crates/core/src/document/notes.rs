//! Notes that people and agents pin to a region of a frame.

use super::{Conflict, FrameId, MAX_CONFLICT_BYTES, MAX_NAME};
use crate::ensure;
use crate::error::Result;
use crate::geometry::{COORDINATE_LIMIT, Rect};
use serde::{Deserialize, Serialize};

pub const MAX_NOTES: usize = 50;
pub const MAX_NOTE: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub id: u64,
    pub text: String,
    pub region: Rect,
    pub frame: FrameId,
    /// Empty for a person who had not shared the document.
    pub by: String,
    pub done: bool,
    /// For a note by a merge, what there is to choose between.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conflict: Option<Conflict>,
}

impl Note {
    /// Its id for an agent, who pays for each digit.
    pub fn number(&self) -> u64 {
        self.id % 1_000_000
    }

    /// The name under which a merge pins its notes.
    pub const BY_MERGE: &str = "merge";

    pub fn is_open_conflict(&self) -> bool {
        !self.done && self.by == Self::BY_MERGE
    }

    pub fn validate(&self) -> Result<()> {
        ensure!(!self.text.trim().is_empty(), InvalidInput, "A note cannot be blank.");
        ensure!(
            self.text.chars().count() <= MAX_NOTE,
            LimitExceeded,
            "A note is at most {MAX_NOTE} characters."
        );
        let is_plain = ![&self.text, &self.by].iter().any(|text| text.contains(char::is_control));
        ensure!(
            is_plain && self.by.chars().count() <= MAX_NAME,
            InvalidInput,
            "A note is one line, with no control character."
        );
        ensure!(self.region.within_limit(), LimitExceeded, "A note must lie within ±{COORDINATE_LIMIT}.");
        let length =
            self.conflict.as_ref().map_or(0, |conflict| serde_json::json!(conflict).to_string().len());
        ensure!(
            length <= MAX_CONFLICT_BYTES,
            LimitExceeded,
            "The other side's version is too long to keep in a note."
        );
        Ok(())
    }
}

impl super::Structure {
    /// How many open conflicts it has that an earlier one lacked.
    pub fn conflicts_since(&self, before: &Self) -> usize {
        let is_new =
            |note: &&Note| note.is_open_conflict() && before.notes.iter().all(|known| known.id != note.id);
        self.notes.iter().filter(is_new).count()
    }
}
