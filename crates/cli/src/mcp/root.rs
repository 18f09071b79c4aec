//! The one folder that an agent's paths can reach.

use crate::atomic_write::{self, Expected};
use crate::files::{self, failure};
use cap_std::fs::Dir;
use pixel_duet_core::error::{Error, Result};
use pixel_duet_core::format::paths;
use pixel_duet_core::workspace::{FileStamp, Files};
use pixel_duet_core::{ensure, error};
use std::any::Any;
use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

/// A search for art looks at no more entries than this.
const MAX_ENTRIES: usize = 50_000;
const ART: [&str; 5] = ["aseprite", "ase", "piskel", "png", "gif"];
const PASSED_OVER: [&str; 2] = ["node_modules", "target"];

pub struct Root {
    folder: Dir,
    pub path: PathBuf,
    /// Why no file may be reached, if so.
    refusal: Option<Error>,
    /// The folders that this program has locked.
    locked: Rc<RefCell<BTreeSet<PathBuf>>>,
}

/// A lock on a folder, until it is dropped.
struct FolderLock {
    _file: std::fs::File,
    folder: PathBuf,
    locked: Rc<RefCell<BTreeSet<PathBuf>>>,
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        self.locked.borrow_mut().remove(&self.folder);
    }
}

impl Root {
    /// Desktop clients start a server in `/` or in the home folder, which nobody means as a project. So with no folder
    /// given, those reach no file.
    pub fn open(given: Option<&Path>) -> std::result::Result<Self, String> {
        let wanted = given.unwrap_or(".".as_ref());
        let failed = |error: std::io::Error| format!("cannot open {}: {error}", wanted.display());
        let folder = Dir::open_ambient_dir(wanted, cap_std::ambient_authority()).map_err(failed)?;
        let path = wanted.canonicalize().map_err(failed)?;
        let home = dirs::home_dir().and_then(|home| home.canonicalize().ok());
        let is_too_wide = path.parent().is_none() || home.is_some_and(|home| home.starts_with(&path));
        let refusal = (given.is_none() && is_too_wide).then(|| {
            error!(
                Locked,
                "Files are out of reach, since the program was started in {} and not in a project. Ask the person to add \
                --root and their game's folder to this server's arguments.",
                path.display()
            )
        });
        Ok(Self { folder, path, refusal, locked: Rc::default() })
    }

    fn parent_of(&self, path: &Path) -> std::io::Result<Dir> {
        self.folder
            .open_dir(path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(".".as_ref()))
    }
}

impl Files for Root {
    fn root(&self) -> &Path {
        &self.path
    }

    fn ensure_reachable(&self) -> Result<()> {
        self.refusal.clone().map_or(Ok(()), Err)
    }

    fn resolve(&self, given: &str) -> Result<PathBuf> {
        self.ensure_reachable()?;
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

    fn stamp(&self, path: &Path) -> FileStamp {
        files::stamp(self.folder.metadata(path))
    }

    fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        // Opening a pipe would wait for ever.
        let opened = self.folder.metadata(path).and_then(|facts| {
            if facts.is_file() { self.folder.open(path) } else { Err(std::io::Error::other("it is no file")) }
        });
        match opened.and_then(|file| files::read_whole(file.into_std())) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(failure(path)),
        }
    }

    /// `None` where the system cannot lock a folder, or if this program holds that lock already.
    fn lock(&self, path: &Path) -> Option<Box<dyn Any>> {
        let folder = path.parent()?.to_owned();
        if self.locked.borrow().contains(&folder) {
            return None;
        }
        let file = self.parent_of(path).ok()?.open(".").ok()?.into_std();
        file.lock().ok()?;
        self.locked.borrow_mut().insert(folder.clone());
        Some(Box::new(FolderLock { _file: file, folder, locked: Rc::clone(&self.locked) }))
    }

    fn write(&self, path: &Path, bytes: &[u8], seen: FileStamp) -> Result<FileStamp> {
        let write = || {
            if let (None, Some(parent)) = (seen, path.parent()) {
                self.folder.create_dir_all(parent)?;
            }
            atomic_write::replace(&self.parent_of(path)?, name_of(path), bytes, true, Expected::Seen(seen))
        };
        write().map_err(failure(path))
    }

    fn remove_leftover(&self, path: &Path) {
        let _lock = self.lock(path);
        if let Ok(folder) = self.parent_of(path) {
            atomic_write::remove_leftover(&folder, name_of(path));
        }
    }

    fn find_art(&self) -> Vec<String> {
        if self.refusal.is_some() {
            return Vec::new();
        }
        let mut folders = VecDeque::from([PathBuf::new()]);
        let mut found = Vec::new();
        let mut seen = 0;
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
                let name = entry.file_name().to_string_lossy().into_owned();
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                let path = folder.join(&name);
                match ART.iter().position(|known| *known == paths::extension(&path)) {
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

fn name_of(path: &Path) -> &Path {
    path.file_name().unwrap_or_default().as_ref()
}
