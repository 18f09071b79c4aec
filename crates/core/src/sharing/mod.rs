//! Other people and other devices: what travels through a relay, and how it gets into a device's log. It is all
//! pure, and reaches the world through a [`Host`] and a [`Network`].

pub mod catalogue;
pub mod courier;
mod keys;
mod line;
pub mod links;
pub mod membership;
mod merging;
mod parcel;
pub mod presence;
pub mod revocations;
mod room;
mod trouble;

pub use keys::{Invitation, Keys};
pub use line::{Line, Network, Wire};
pub use room::Room;
pub use trouble::{Outcome, Trouble};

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
