//! The one folder that an agent's paths can reach.

use crate::error::Result;
use crate::program::files::{self, Stamp, failure};
use crate::{ensure, error};
use cap_std::fs::Dir;
use std::collections::VecDeque;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

/// A search for art looks at no more entries than this.
const MAX_ENTRIES: usize = 50_000;
const ART: [&str; 5] = ["aseprite", "ase", "piskel", "png", "gif"];
const PASSED_OVER: [&str; 2] = ["node_modules", "target"];

pub struct Root {
    folder: Dir,
    pub path: PathBuf,
}

impl Root {
    pub fn open(path: &Path) -> std::io::Result<Self> {
        Ok(Self {
            folder: Dir::open_ambient_dir(path, cap_std::ambient_authority())?,
            path: path.canonicalize()?,
        })
    }

    /// Relative to the root, with no link or `..` left in it. The file, and folders on the way, need not exist.
    pub fn resolve(&self, given: &str) -> Result<PathBuf> {
        ensure!(
            !given.trim().is_empty() && given.len() <= 1024,
            InvalidInput,
            "path: give a file's path, of at most 1,024 bytes."
        );
        let given = Path::new(given);
        let path = given.strip_prefix(&self.path).unwrap_or(given);
        for known in path.ancestors() {
            let rest = path.strip_prefix(known).unwrap_or(path);
            match self.folder.canonicalize(if known.as_os_str().is_empty() { Path::new(".") } else { known })
            {
                Ok(real) if rest.components().all(|part| matches!(part, Component::Normal(_))) => {
                    return Ok(real
                        .components()
                        .chain(rest.components())
                        .filter(|part| *part != Component::CurDir)
                        .collect());
                }
                Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(failure(given)(cause)),
                _ => {}
            }
        }
        Err(error!(InvalidInput, "{}: it has \"..\" after a folder that is not there.", given.display()))
    }

    pub fn stamp(&self, path: &Path) -> Stamp {
        files::stamp(self.folder.metadata(path))
    }

    /// `None` if there is no such file.
    pub fn read_if_there(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        // Opening a pipe would wait for ever.
        let opened = self.folder.metadata(path).and_then(|facts| {
            if facts.is_file() { self.folder.open(path) } else { Err(std::io::Error::other("it is no file")) }
        });
        match opened.and_then(|file| files::read_whole(file.into_std())) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(failure(path)),
        }
    }

    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_if_there(path)?.ok_or_else(|| {
            error!(NotFound, "{}: there is no such file. document list finds the art.", path.display())
        })
    }

    fn parent_of(&self, path: &Path) -> std::io::Result<Dir> {
        self.folder
            .open_dir(path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(".".as_ref()))
    }

    /// Keeps other copies of this program from saving in the file's folder, where the system can lock one.
    pub fn lock(&self, path: &Path) -> Option<std::fs::File> {
        Some(self.parent_of(path).ok()?.open(".").ok()?.into_std()).filter(|folder| folder.lock().is_ok())
    }

    /// Only if the file is still as it was at `seen`. Other programs take no lock.
    pub fn write(&self, path: &Path, bytes: &[u8], seen: Stamp) -> Result<()> {
        let is_as_seen = || {
            if self.stamp(path) == seen {
                Ok(())
            } else {
                Err(std::io::Error::other("another program is writing it"))
            }
        };
        let made = path.parent().map_or(Ok(()), |parent| self.folder.create_dir_all(parent));
        let name = Path::new(path.file_name().unwrap_or_default());
        made.and_then(|()| files::replace(&self.parent_of(path)?, name, bytes, true, &is_as_seen))
            .map_err(failure(path))
    }

    /// Sprites before pictures, and then by path.
    pub fn find_art(&self) -> Vec<String> {
        let (mut folders, mut found, mut seen) = (VecDeque::from([PathBuf::new()]), Vec::new(), 0);
        while let Some(folder) = folders.pop_front() {
            for entry in self
                .folder
                .read_dir(Path::new(".").join(&folder))
                .into_iter()
                .flatten()
                .flatten()
                .take(MAX_ENTRIES - seen)
            {
                seen += 1;
                let (name, is_folder) = (
                    entry.file_name().to_string_lossy().into_owned(),
                    entry.file_type().is_ok_and(|kind| kind.is_dir()),
                );
                let path = folder.join(&name);
                match ART.iter().position(|known| *known == files::extension(&path)) {
                    _ if name.starts_with('.') || PASSED_OVER.contains(&name.as_str()) => {}
                    _ if is_folder => folders.push_back(path),
                    Some(kind) => found.push((kind > 2, path.display().to_string())),
                    None => {}
                }
            }
        }
        found.sort();
        found.into_iter().map(|(_, path)| path).collect()
    }
}
