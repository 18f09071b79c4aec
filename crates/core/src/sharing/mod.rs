//! Other people and other devices: what travels through a relay, and how it gets into a device's log. It is all
//! pure, and reaches the world through a [`Host`] and a [`Network`].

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
