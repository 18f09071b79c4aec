//! All that a replica needs of the world.

use crate::error::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::pin::Pin;
use std::rc::Rc;

pub type Task<T> = Pin<Box<dyn Future<Output = T>>>;
/// One document's records, by key.
pub type Records = BTreeMap<String, Vec<u8>>;

/// Says where a document's snapshots are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredHead {
    pub document: String,
    /// New with each swap.
    pub token: String,
    /// `None` once the document is deleted. The head stays, so that a stale replica learns of that.
    pub json: Option<String>,
}

/// A head, and the JSON of its summary.
pub type HeadAndSummary = (StoredHead, Option<String>);

/// A document's head and some entries of its log, as of one moment.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Log {
    pub head: Option<StoredHead>,
    /// By rising position. Positions start at 1, and need not be consecutive.
    pub entries: Vec<(u64, Vec<u8>)>,
}

/// Writes that happen together, and only if the head still has the `previous` token.
#[derive(Debug, Serialize, Deserialize)]
pub struct Swap {
    pub previous: Option<String>,
    pub head: StoredHead,
    pub summary: Option<String>,
    pub puts: Records,
    pub deletes: Vec<String>,
    /// The entries of the log up to this position are dropped.
    pub forget_until: u64,
}

/// An error is storage's own, in words for the person.
pub trait Host {
    /// Milliseconds since 1970.
    fn now(&self) -> u64;

    fn random(&self) -> u64;

    /// With 0, lets other work go first.
    fn pause(&self, milliseconds: u32) -> Task<()>;

    /// Tells the other replicas to look at a document again. They may not hear.
    fn announce(&self, document: &str);

    /// Adds to the log, and may replace the summary. It needs no read, cannot conflict, and is issued before it returns.
    fn append(&self, document: &str, entries: Vec<Rc<[u8]>>, summary: Option<String>) -> Task<Result<()>>;

    /// `false` if the head had another token. It is issued before it returns.
    fn swap(&self, swap: Swap) -> Task<Result<bool>>;

    /// Without positions, only the head.
    fn read_log(&self, document: &str, positions: Option<RangeInclusive<u64>>) -> Task<Result<Log>>;

    /// Those of the records that exist. Without keys, all of them.
    fn read(&self, document: &str, keys: Option<Vec<String>>) -> Task<Result<Records>>;

    fn list(&self) -> Task<Result<Vec<HeadAndSummary>>>;

    /// Drops a document's records, log and summary, and empties its head. It works when storage is full.
    fn delete(&self, document: &str) -> Task<Result<()>>;
}

impl dyn Host + '_ {
    pub fn token(&self) -> String {
        format!("{:016x}{:016x}", self.random(), self.random())
    }
}
