//! A side file is one that an export writes beside the file that was named: a sheet's JSON, a map's pictures, or numbered
//! frames. Nobody asked for its path, so it may replace only an earlier side file of its kind.

use super::png::chunks::{self, Chunk};
use super::without_bom;
use crate::error::Result;

/// How a `tEXt` chunk starts. Nothing else tells an exported frame from a picture that someone drew under the same name.
const MARK: &[u8] = b"Comment\0Exported by Pixel Duet. The next export replaces it. ";

/// A PNG that says that it is a side file. The mark ends with a hash of the rest, so it lapses once someone edits the
/// picture, even in a program that keeps comments.
pub fn marked(png: &[u8]) -> Result<Vec<u8>> {
    let (mut chunks, trailer) = chunks::split(png)?;
    chunks.retain(|chunk| &chunk.name != b"tEXt" || !chunk.data.starts_with(MARK));
    let hash = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&chunks::join(&chunks, trailer)));
    chunks.insert(chunks.len().min(1), Chunk::new(b"tEXt", [MARK, hash.as_bytes()].concat()));
    Ok(chunks::join(&chunks, trailer))
}

/// Aseprite and TexturePacker write the same two fields, so a sheet of theirs counts too.
fn is_sheet_data(bytes: &[u8]) -> bool {
    let json: serde_json::Value = serde_json::from_slice(without_bom(bytes)).unwrap_or_default();
    (json["frames"].is_object() || json["frames"].is_array()) && json["meta"]["image"].is_string()
}

/// Whether a side file may take the place of a file that is at its path.
pub fn may_replace(old: &[u8], new: &[u8]) -> bool {
    match chunks::split(new) {
        Ok(_) => marked(old).is_ok_and(|marked| marked == old || marked == new),
        Err(_) => is_sheet_data(old),
    }
}
