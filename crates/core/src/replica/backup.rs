//! What a backup holds besides its documents' files, and which of them a library has already.
//!
//! A backup is a ZIP with an `.aseprite` file for each document, and an index that gives each one's folder and named
//! versions. One without an index is a backup too.

use super::library::StoredDocument;
use crate::document::numbered_name;
use crate::error;
use crate::error::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const INDEX_FILE: &str = "pixel-duet-library.json";

/// By the name of each document's file.
#[derive(Default, Serialize, Deserialize)]
pub struct Index(pub BTreeMap<String, Details>);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    /// Empty for none.
    pub folder: String,
    /// Oldest first.
    pub versions: Vec<NamedVersion>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct NamedVersion {
    pub name: String,
    /// Milliseconds since 1970.
    pub time: u64,
    /// The name of its sprite in the ZIP's folder `versions`.
    pub file: String,
}

impl Index {
    pub fn of(files: &[(String, Vec<u8>)]) -> Result<Self> {
        let Some((_, bytes)) = files.iter().find(|(name, _)| name == INDEX_FILE) else {
            return Ok(Self::default());
        };
        serde_json::from_slice(bytes).map_err(|cause| {
            error!(
                UnsupportedFile,
                "The backup's {INDEX_FILE} is damaged ({cause}). Without that file it restores the art alone."
            )
        })
    }

    pub fn to_file(&self) -> (String, Vec<u8>) {
        (INDEX_FILE.into(), serde_json::to_vec_pretty(self).unwrap_or_default())
    }
}

/// Whether a document may be one that was restored under this name: it has the name, or has it with the number that a
/// taken name gains.
pub fn may_be_restored_as(entry: &StoredDocument, name: &str) -> bool {
    let number = entry.name().rsplit_once(' ').and_then(|(_, number)| number.parse().ok());
    entry.name() == name || number.is_some_and(|number| entry.name() == numbered_name(name, number))
}
