//! `.aseprite`, from its published specification.
//!
//! It is read and written here, a cel at a time, because the crates for it hold every cel inflated
//! at once and trust the sizes that a file declares.

mod chunks;
mod read;
mod user_data;
mod write;

pub use read::{decode, measure};
pub use user_data::UserData;
pub use write::encode;

use crate::document::{Layer, Note, PreservedData, Swaps};
use crate::geometry::Rect;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const FILE_MAGIC: u16 = 0xa5e0;
const FRAME_MAGIC: u16 = 0xf1fa;
const OLD_PALETTE: u16 = 0x0004;
const OLD_SIX_BIT_PALETTE: u16 = 0x0011;
const LAYER: u16 = 0x2004;
const CEL: u16 = 0x2005;
const CEL_EXTRA: u16 = 0x2006;
const COLOR_PROFILE: u16 = 0x2007;
const EXTERNAL_FILES: u16 = 0x2008;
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

/// The bits of a layer's flags, from the lowest. 4 forbids moving, and is kept as it is.
const VISIBLE: u16 = 1;
const EDITABLE: u16 = 2;
const BACKGROUND: u16 = 8;
const CONTINUOUS: u16 = 16;
const FOLDED: u16 = 32;
const REFERENCE: u16 = 64;

/// A tileset's flags.
const LINKS_FILE: u32 = 1;
const HAS_TILES: u32 = 2;
const ZERO_IS_EMPTY: u32 = 4;

/// An sRGB profile chunk, which a file has unless it came with another or with none.
const USUAL_PROFILE: [u8; 22] = *b"\x16\0\0\0\x07\x20\x01\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

/// On a link in a file, says that it only stands for a copy, to keep a huge file within its limit.
const COPY: &str = "copy";

/// The names in a record's [`PreservedData`].
mod kept {
    pub const TEXT: &str = super::PreservedData::TEXT;
    pub const PROPERTIES: &str = "properties";
    /// Whole chunks that followed the record's own.
    pub const CHUNKS: &str = "chunks";
    /// The name that it has here, a zero byte, and the one that it had in the file.
    pub const NAME: &str = "name";
    /// A layer's other flags, or a tileset's flags, base index and link.
    pub const FLAGS: &str = "flags";
    pub const BOUNDS: &str = super::PreservedData::BOUNDS;
    pub const PROFILE: &str = "profile";
    pub const EXTERNAL_FILES: &str = "external files";
    pub const PIXEL_RATIO: &str = super::PreservedData::PIXEL_RATIO;
    pub const NO_GRID: &str = "no grid";
    /// The palette's entries that have a name, or a colour under an alpha of 0.
    pub const SWATCHES: &str = "swatches";
    /// The entries past those that a document holds.
    pub const MORE_SWATCHES: &str = "more swatches";
}

/// The name that the file had, unless the record has been renamed since.
fn name_of(name: &str, kept: &PreservedData) -> Vec<u8> {
    let theirs = kept
        .get(kept::NAME)
        .and_then(|both| Some(both.strip_prefix(name.as_bytes())?.strip_prefix(&[0])?.to_vec()));
    theirs.unwrap_or_else(|| name.into())
}

/// What a game knows a layer, a tag or a slice by. A document changes names that are repeated, blank or long.
pub fn name_in_file(name: &str, kept: &PreservedData) -> String {
    String::from_utf8_lossy(&name_of(name, kept)).into_owned()
}

/// The names of kept data that says how a file was laid out, and nothing about its sprite.
pub const KEPT_LAYOUT: [&str; 5] =
    [kept::BOUNDS, kept::NAME, kept::PROFILE, kept::NO_GRID, PreservedData::IDENTITY];

/// Its channels and its name.
type PaletteEntry = ([u8; 4], Option<String>);

/// A position in the palette, its channels and its name.
type Swatch = (usize, [u8; 4], Option<String>);

/// The rectangle that a file gives a cel whose own is not kept.
fn usual_bounds(painted: Option<Rect>, layer: &Layer, canvas: Rect) -> Option<Rect> {
    painted.map(
        |painted| if layer.background && layer.tileset().is_none() { painted.union(canvas) } else { painted },
    )
}

/// The pixels nearest to the precise bounds in a cel extra chunk, if it has any. They are in 16.16 fixed point.
fn precise_bounds(mut chunk: chunks::Bytes, canvas: Rect) -> Option<Rect> {
    chunk.double_word().ok().filter(|flags| flags & 1 != 0)?;
    let [x, y, width, height] =
        [chunk.long().ok()?, chunk.long().ok()?, chunk.long().ok()?, chunk.long().ok()?]
            .map(|fixed| (f64::from(fixed) / 65_536.0).round() as i32);
    Some(Rect::sized(canvas.origin() + crate::geometry::point(x, y), width.max(1), height.max(1)))
        .filter(|bounds| bounds.within_limit())
}

fn cel_extra(bounds: Rect, canvas: Rect) -> Vec<u8> {
    let sides = [bounds.left - canvas.left, bounds.top - canvas.top, bounds.width(), bounds.height()];
    let fixed = sides.map(|side| side.saturating_mul(1 << 16));
    chunks::ChunkWriter::starting(CEL_EXTRA).double_word(1).longs(&fixed).bytes(&[0; 16]).block()
}

fn kept_bounds(kept: &PreservedData) -> Option<Rect> {
    bytemuck::try_pod_read_unaligned::<[i32; 4]>(&kept.get(kept::BOUNDS)?).ok().map(Rect::from)
}

/// What the format has no field for. It is JSON in a property of the sprite. Release 1 had it as the sprite's text.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Extras {
    pixel_duet: u32,
    name: String,
    origin: [i16; 2],
    open: Option<bool>,
    /// The file must have a palette even where the document has none.
    swatches: usize,
    /// Whether a grid like the usual one was chosen.
    #[serde(default)]
    has_grid: bool,
    /// The file has one switch for this and for groups that have an opacity.
    isolates_groups: Option<bool>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    isometric: bool,
    /// The positions of the clipped layers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    clipped: Vec<usize>,
    /// Each has its position as its id, and its frame's position as its frame.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<Note>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    variants: BTreeMap<String, Swaps>,
}
