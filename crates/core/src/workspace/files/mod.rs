//! The side of a workspace that has files: finding, opening, saving and building them.

mod binding;
pub(super) mod board;
mod build;
mod checks;
mod opening;
mod search;

pub(super) use binding::Binding;
pub use build::{Build, BuildMode, BuildReport};
pub use checks::{ProjectChecks, find_sources};
pub(super) use opening::{OtherKinds, ensure_free, name_at, write_new};
pub(super) use search::{find_art, find_matches, without_links};

use super::{FileStamp, Files};
use crate::error::Result;
use crate::format::paths::at;
use crate::project::{CONFIG_FILE, Config, is_art};
use crate::{ensure, error};
use std::path::{Component, Path, PathBuf};

/// [`Files::resolve`], which never leads into git's own folder.
pub(super) fn resolve(files: &dyn Files, given: &str) -> Result<PathBuf> {
    let path = files.resolve(given)?;
    let is_gits = |part: Component| part.as_os_str().eq_ignore_ascii_case(".git");
    ensure!(!path.components().any(is_gits), InvalidInput, "{}: it leads into .git.", path.display());
    Ok(path)
}

/// A page has the folder's art, and no other file of it.
pub(super) fn resolve_art(files: &dyn Files, given: &str) -> Result<PathBuf> {
    let path = resolve(files, given)?;
    ensure!(is_art(&path), InvalidInput, "{}: it is no sprite or picture.", path.display());
    Ok(path)
}

pub(super) async fn read(files: &dyn Files, path: &Path) -> Result<Vec<u8>> {
    files.read(path).await?.ok_or_else(|| at(path)(error!(NotFound, "there is no such file.")))
}

pub(super) async fn ensure_exists(files: &dyn Files, path: &Path) -> Result<()> {
    let advice = error!(NotFound, "there is no such file. document list finds the art.");
    let missing = at(path)(advice).telling_person(format!("{}: there is no such file.", path.display()));
    files.stamp(path).await.map(drop).ok_or(missing)
}

/// With no file, it has no rules.
pub(super) async fn read_config(files: &dyn Files) -> Result<Config> {
    Config::parse(&files.read(CONFIG_FILE.as_ref()).await?.unwrap_or_default())
}

pub(super) fn hash_of(stamp: FileStamp) -> u64 {
    stamp.map_or(0, |stamp| xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&stamp)))
}

/// With `/` between its parts on every system, as a listing has it and a glob matches it.
pub fn text_of(path: &Path) -> String {
    Vec::from_iter(path.iter().map(|part| part.to_string_lossy())).join("/")
}
