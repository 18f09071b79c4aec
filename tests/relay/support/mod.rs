//! People with devices, and the servers that they reach. The benchmark uses these too.
#![allow(dead_code, reason = "each user takes only a part")]

#[path = "../../../crates/core/tests/replica/dice.rs"]
pub mod dice;
#[path = "../../support/folder.rs"]
mod folder;
#[path = "../../../crates/core/tests/replica/host.rs"]
pub mod host;
pub mod person;
pub mod postgres;
pub mod server;
pub mod sizes;
mod sockets;
#[path = "../../../crates/core/tests/replica/tab.rs"]
pub mod tab;

pub use folder::Folder;
