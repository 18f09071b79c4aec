//! A side file is one that an export writes beside the file that was named: a sheet's JSON, a map's tilesets and pictures, or numbered
//! frames. Nobody asked for its path, so it may replace only an earlier side file of its kind.

use super::png::chunks::{self, Chunk};
use super::without_bom;
use crate::error::Result;

/// Nothing else tells an exported frame from a picture that someone drew under the same name.
const WORDS: &str = "Exported by Pixel Duet. The next export replaces it. ";

fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes))
}

/// A PNG that says that it is a side file. The mark ends with a hash of the rest, so it lapses once someone edits the
/// picture, even in a program that keeps comments.
pub fn marked(png: &[u8]) -> Result<Vec<u8>> {
    let plain = unmarked(png)?;
    let (mut chunks, trailer) = chunks::split(&plain)?;
    let text = mark_start() + &hash(&plain);
    chunks.insert(chunks.len().min(1), Chunk::new(b"tEXt", text.into_bytes()));
    Ok(chunks::join(&chunks, trailer))
}

fn mark_start() -> String {
    format!("Comment\0{WORDS}")
}

pub fn unmarked(png: &[u8]) -> Result<Vec<u8>> {
    let (mut chunks, trailer) = chunks::split(png)?;
    let start = mark_start();
    chunks.retain(|chunk| &chunk.name != b"tEXt" || !chunk.data.starts_with(start.as_bytes()));
    Ok(chunks::join(&chunks, trailer))
}

/// Whether a PNG has a mark that has not lapsed.
pub fn is_marked(png: &[u8]) -> bool {
    marked(png).is_ok_and(|marked| marked == png)
}

/// Likewise for a tileset, to which people add collision shapes in Tiled. Git may have changed its line ends.
pub fn marked_xml(xml: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(xml).replace("\r\n", "\n");
    let content = text.split(&format!("<!-- {WORDS}")).next().unwrap_or_default();
    format!("{content}<!-- {WORDS}{} -->\n", hash(content.as_bytes())).into_bytes()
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
        Err(_) if new.starts_with(b"<") => {
            marked_xml(old) == String::from_utf8_lossy(old).replace("\r\n", "\n").as_bytes()
        }
        Err(_) => is_sheet_data(old),
    }
}
