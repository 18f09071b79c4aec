//! People with devices, and the servers that they reach. The benchmark uses these too.
#![allow(dead_code, reason = "each user takes only a part")]

#[path = "../../replica/dice.rs"]
pub mod dice;
#[path = "../../support/folder.rs"]
mod folder;
#[path = "../../replica/host.rs"]
pub mod host;
pub mod person;
pub mod postgres;
pub mod server;
pub mod sizes;
mod sockets;
#[path = "../../replica/tab.rs"]
pub mod tab;

pub use folder::Folder;
