//! A document's life in storage: its log, snapshots, versions and place in the library. It is all pure, and
//! reaches the world through a [`Host`].

pub mod activity;
mod amending;
pub mod backup;
mod card;
mod effects;
pub mod encoding;
mod host;
mod ledger;
pub mod library;
mod loading;
mod machine;
mod manifest;
pub mod version_one;

pub use amending::{Amendment, amend, create};
pub use card::Card;
pub use effects::{Effect, Event, carry_out};
pub use host::{Host, Log, Records, Shelf, StoredHead, Swap, Task};
pub use ledger::Ledger;
pub use loading::{Loaded, Outline, load, load_version, outline, past_changes, versions};
pub use machine::{Replica, Status};
pub use manifest::{Link, Role, Sharing, Shelving, Version};
