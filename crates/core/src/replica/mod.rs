//! Saving: a document's log, snapshots, versions and place in the library.
//!
//! A [`Replica`] keeps one editor in step with the stored log. It is a state machine from events to effects, and
//! [`carry_out`] does each effect on a [`Host`], which is IndexedDB in the page and SQLite in the program.
//! `docs/internals/storage.md` has the formats.

pub mod activity;
pub mod backup;
mod effects;
pub mod encoding;
mod head_updates;
mod host;
mod ledger;
pub mod library;
mod loading;
mod machine;
mod manifest;
mod summary;
pub mod version_one;

pub use effects::{ReplicaEffect, ReplicaEvent, carry_out};
pub use head_updates::{HeadUpdate, create, update_head, update_sharing};
pub use host::{HeadAndSummary, Host, Log, Records, StoredHead, Swap, Task};
pub use ledger::Ledger;
pub use loading::{Loaded, LogState, load, load_version, outline, past_changes, versions};
pub use machine::{Replica, SaveStatus};
pub use manifest::{LibraryLocation, Link, LinkRole, Sharing, Version};
pub use summary::DocumentSummary;
