//! Where someone is and what they are in the middle of, as bytes. It is passed on and never stored.

use super::Room;
use super::keys::MessageKind;
use crate::gesture::Presence;
use crate::replica::encoding::{decode_writes, encode_writes};
use pixel_duet_protocol::{self as protocol, MAX_PRESENCE};

/// Its fields, then its stroke, and then its file if it has one.
pub fn encode(presence: &Presence) -> Vec<u8> {
    let file = presence.file.as_ref().map(protocol::encode).unwrap_or_default();
    [protocol::encode(presence), encode_writes(&presence.stroke), file].concat()
}

pub fn decode(bytes: &[u8]) -> Option<Presence> {
    let (presence, rest): (Presence, _) = postcard::take_from_bytes(bytes).ok()?;
    let (stroke, file) = decode_writes(rest, Presence::MAX_STROKE_TILES)?;
    Presence { stroke, file: protocol::decode(file), ..presence }.checked()
}

/// `None` if it is too large, and the others keep what they last saw.
pub(super) fn seal(room: &Room, bytes: &[u8]) -> Option<Vec<u8>> {
    Some(room.keys.seal(&*room.device.host, MessageKind::Presence, &[], bytes))
        .filter(|sealed| sealed.len() <= MAX_PRESENCE)
}
