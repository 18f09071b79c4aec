//! A folder of a test's own.
#![allow(dead_code, reason = "each user takes only a part")]

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

/// It is removed when it is dropped.
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn new() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let path = std::env::temp_dir().join(format!(
            "pixel-duet-{}-{}",
            std::process::id(),
            COUNT.fetch_add(1, Ordering::Relaxed)
        ));
        std::fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.0.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    /// Its files become those of another.
    pub fn copy_from(&self, other: &Self) {
        self.files().iter().for_each(|file| std::fs::remove_file(file).unwrap());
        for file in other.files() {
            std::fs::copy(&file, self.0.join(Path::new(file.file_name().unwrap()))).unwrap();
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        std::fs::remove_dir_all(&self.0).ok();
    }
}
