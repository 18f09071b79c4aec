//! Stored format 2: changes and snapshots as bytes. Every reader is bounded by the bytes that it is given.

mod bytes;
mod change;
mod pixels;
mod snapshot;

pub use bytes::{VERSION, damaged, newer};
pub use change::{decode_change, encode_change};
pub use pixels::{decode_tile, encode_tile};
pub use snapshot::{Root, Tiles, decode_root, pack, pack_entries, tiles_named, unpack, unpack_entries};
