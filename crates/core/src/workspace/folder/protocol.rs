//! What a page asks of a folder's server.
//!
//! A message is a number and a [`Request`], or that number and a `Result` of the type that the request's comment names.
//! Both ends are of one release, which `Hello` makes sure of, so nothing here is kept compatible.

use crate::replica::Swap;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// Raise it with any change to this file.
const VERSION: u32 = 3;

pub fn release() -> String {
    format!("{} {VERSION}", env!("CARGO_PKG_VERSION"))
}

/// A page's answer to the random challenge with which `pixel-duet open` starts each socket. The secret itself is never
/// sent, since another program may have taken the port. `host` is the name and port that the page has connected to.
pub fn proof_of_secret(secret: &str, host: &str, challenge: &[u8]) -> blake3::Hash {
    let key = blake3::derive_key("Pixel Duet 2026 folder secret", secret.as_bytes());
    blake3::Hasher::new_keyed(&key).update(host.as_bytes()).update(&[0]).update(challenge).finalize()
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// `()`. It comes first, and keeps its place and form in every release.
    Hello(String),
    /// `()`.
    Attend(Attendance),
    /// [`FolderStatus`], once that differs from the last that was sent.
    Status,
    /// `Vec<String>`: the paths of all art, in the order of the tree.
    Listing,
    /// `BTreeSet<String>`: the paths of the art that differs from the last commit.
    Uncommitted,
    /// `Vec<Commit>` of a file.
    Commits(String),
    /// `Vec<u8>`: a file as it was in a commit.
    Committed { path: String, revision: String },
    /// `CheckRules` for a file.
    CheckRules(String),
    /// `Option<Preview>`, which is `None` if the file still has this stamp.
    Preview { path: String, stamp: u64 },
    /// `Vec<u8>`.
    Read(String),
    /// [`FileStatus`].
    Open { path: String, is_for_agent: bool },
    /// `SaveLimits` of a document's file.
    Limits(String),
    /// [`FileStatus`], after saving whatever the document's file lacks.
    Save(String),
    /// `String`: what was done, in words.
    Command(FileCommand),
    /// What the method of [`crate::replica::Host`] returns, for this document.
    Storage(String, StorageRequest),
}

#[derive(Serialize, Deserialize)]
pub enum StorageRequest {
    Append { entries: Vec<Vec<u8>>, summary: Option<String> },
    Swap(Swap),
    ReadLog(Option<RangeInclusive<u64>>),
    Read(Option<Vec<String>>),
}

/// What the page has open, which the server then keeps in step with the disk.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Attendance {
    /// Each document's id, and whether the page has made steps in it.
    pub documents: Vec<(String, bool)>,
    pub paused: bool,
}

/// What the person does to the folder's files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum FileCommand {
    Create {
        path: String,
        size: [i32; 2],
    },
    Move {
        from: String,
        to: String,
    },
    Duplicate {
        from: String,
        to: String,
    },
    Discard(String),
    /// `options` are the rule's other keys, as a JSON list of pairs.
    AddRule {
        from: String,
        to: String,
        options: String,
    },
    RemoveRule {
        from: String,
        to: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FolderStatus {
    pub root: String,
    /// A hash of the listing.
    pub listing: u64,
    /// A hash of which art differs from the last commit, and how.
    pub uncommitted: u64,
    /// In a git repository, it differs after a commit or a checkout.
    pub commits: Option<u64>,
    /// Differs after any change on disk.
    pub changes: u64,
    /// Those that the page has open.
    pub files: Vec<FileStatus>,
    /// The paths at which agents have been at work in the last moments.
    pub agents: Vec<String>,
    /// The `from` and `to` of each export rule.
    pub rules: Vec<(String, String)>,
    /// What is wrong with the rules or their inputs now.
    pub problems: Vec<String>,
    /// Warnings that the page has not been sent yet.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileStatus {
    pub document: String,
    pub path: String,
    /// How far the server has read the document's log.
    pub position: u64,
    /// Whether the file or its exports are yet to get some of those steps.
    pub is_saving: bool,
    /// Why the file lacks steps, starting with its path.
    pub failure: Option<String>,
    /// What the document has that the file has no place for.
    pub left_out: Vec<String>,
    /// Differs when the file's limits do.
    pub limits: u64,
}

/// What the Files panel shows of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub stamp: u64,
    /// Its size and frames, or why it does not open.
    pub words: String,
    /// Width, height and RGBA.
    pub thumbnail: Option<(u32, u32, Vec<u8>)>,
}
