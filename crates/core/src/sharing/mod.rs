//! Sharing documents with other people and devices, through a relay.
//!
//! A shared document has a *room* at the relay, which orders its encrypted changes. A [`sync_client::SyncClient`]
//! copies changes between that room and the device's own log, where replicas find them. `docs/sharing.md` says what
//! is private.

mod connection;
mod envelope;
mod failure;
mod keys;
pub mod library_sync;
pub mod links;
pub mod membership;
mod merging;
pub mod presence;
pub mod revocations;
mod room;
pub mod sync_client;

pub use connection::{Network, RoomConnection, Socket};
pub use failure::{SyncError, SyncResult};
pub use keys::{Invitation, RoomKeys};
pub use room::Room;

use crate::replica::Host;
use std::rc::Rc;

/// A device's storage, and its way to the relay.
#[derive(Clone)]
pub struct Device {
    pub host: Rc<dyn Host>,
    pub network: Rc<dyn Network>,
    /// What the relay may ask for before it makes a room.
    pub token: String,
}
