//! Stored formats 2 and 3: changes and snapshots as bytes. Every reader is bounded by the bytes that it is given.

mod bytes;
mod change;
mod entry;
mod pixels;
mod snapshot;

pub use bytes::{VERSION, damaged, is_newer, newer};
pub use change::{Encoded, WriteEncoder, decode_change, decode_writes, encode_change, encode_writes};
pub use entry::LogEntry;
pub use pixels::{decode_tile, encode_tile};
pub use snapshot::{
    SnapshotRoot, Tiles, decode_bundles, decode_root, encode_bundles, ledger_of, pack, pack_entries,
    pack_in_parts, tiles_named, unpack, unpack_entries,
};

/// So many are encoded between two pauses, where there are too many for one task.
pub const TILES_IN_A_SLICE: usize = 128;
