//! Git LFS keeps a short text, a *pointer*, in the place of each file. A merge driver gets those, and must return one.

use super::git;
use pixel_duet_core::error;
use pixel_duet_core::error::Result;
use std::path::Path;

pub fn is_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs.github.com/spec/")
}

/// The file that a pointer stands for. Any other bytes are returned as they are.
pub fn content_of(bytes: Vec<u8>) -> Result<Vec<u8>> {
    content_in(".".as_ref(), bytes)
}

/// Likewise, in the repository of another folder than the working directory.
pub fn content_in(folder: &Path, bytes: Vec<u8>) -> Result<Vec<u8>> {
    if !is_pointer(&bytes) {
        return Ok(bytes);
    }
    let missing = |cause: &str| {
        error!(NotFound, "It is in Git LFS, which has not given its content. Try git lfs fetch. {cause}")
    };
    let content = git(folder, &["lfs", "smudge"], &bytes).map_err(|error| missing(&error.message))?;
    if is_pointer(&content) { Err(missing("Its downloads are turned off.")) } else { Ok(content) }
}

/// Returns the pointer.
pub fn store(content: &[u8]) -> Result<Vec<u8>> {
    git(".".as_ref(), &["lfs", "clean"], content)
}
