//! Where someone is and what they are in the middle of, as bytes. It is passed on and never stored.

use super::Room;
use super::keys::Kind;
use super::protocol::{self, MAX_PRESENCE};
use crate::gesture::Presence;
use crate::replica::encoding::{decode_writes, encode_writes};

/// Its fields, and then its stroke.
pub fn encode(presence: &Presence) -> Vec<u8> {
    [protocol::encode(presence), encode_writes(&presence.stroke)].concat()
}

pub fn decode(bytes: &[u8]) -> Option<Presence> {
    let (presence, stroke): (Presence, _) = postcard::take_from_bytes(bytes).ok()?;
    Presence { stroke: decode_writes(stroke, Presence::MAX_STROKE_TILES)?, ..presence }.checked()
}

/// `None` if it is too large, and the others keep what they last saw.
pub(super) fn seal(room: &Room, bytes: &[u8]) -> Option<Vec<u8>> {
    Some(room.keys.seal(&*room.device.host, Kind::Presence, &[], bytes))
        .filter(|sealed| sealed.len() <= MAX_PRESENCE)
}
