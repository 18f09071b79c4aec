//! `.aseprite`, from its published specification.
//!
//! It is read and written here, a cel at a time, because the crates for it hold every cel inflated
//! at once and trust the sizes that a file declares.

mod chunks;
mod read;
mod write;

pub use read::decode;
pub use write::encode;

use serde::{Deserialize, Serialize};

const FILE_MAGIC: u16 = 0xa5e0;
const FRAME_MAGIC: u16 = 0xf1fa;
const OLD_PALETTE: u16 = 0x0004;
const OLD_SIX_BIT_PALETTE: u16 = 0x0011;
const LAYER: u16 = 0x2004;
const CEL: u16 = 0x2005;
const COLOR_PROFILE: u16 = 0x2007;
const TAGS: u16 = 0x2018;
const PALETTE: u16 = 0x2019;
const USER_DATA: u16 = 0x2020;
const SLICE: u16 = 0x2022;
const TILESET: u16 = 0x2023;

const RAW_CEL: u16 = 0;
const LINKED_CEL: u16 = 1;
const COMPRESSED_CEL: u16 = 2;
const TILEMAP_CEL: u16 = 3;

/// A cel is a rectangle in the file but sparse in a document, so a document within its limits can
/// declare far more than an import may. Our own files get this budget, in writing and in reading.
const OWN_FILE_BYTES: u64 = 16 << 30;

/// What the format has no field for. It is JSON in the sprite's user data.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extras {
    pixel_duet: u32,
    name: String,
    origin: [i16; 2],
    open: Option<bool>,
    /// The file must have a palette even where the document has none.
    swatches: usize,
}
