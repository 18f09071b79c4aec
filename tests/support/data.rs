//! The public test files, which live beside the checkout.

use std::io::Write;
use std::path::{Path, PathBuf};

/// The files under `../shared/data/FOLDER` that end in one of `endings`, sorted. Without the folder
/// it is `None` and the test says that it was skipped, except in CI, where it fails.
#[expect(clippy::explicit_write, reason = "the test runner hides `eprintln!`")]
pub fn shared_files(folder: &str, endings: &[&str]) -> Option<Vec<PathBuf>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(folder);
    if !root.is_dir() {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "../shared/data/{folder} is missing");
        writeln!(std::io::stderr(), "skipped: ../shared/data/{folder} is missing").unwrap();
        return None;
    }
    let (mut pending, mut files) = (vec![root], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if endings.iter().any(|ending| path.to_string_lossy().replace('\\', "/").ends_with(ending)) {
            files.push(path);
        }
    }
    files.sort();
    Some(files)
}
