//! The one folder whose files a workspace can reach.

use crate::atomic_write::{self, Expected};
use crate::files::{self, failure};
use crate::git::repository::GitRepository;
use crate::watcher::FolderWatcher;
use cap_std::fs::Dir;
use futures::FutureExt;
use futures::future::ready;
use pixel_duet_core::error::{Error, Result};
use pixel_duet_core::project::PathStyle;
use pixel_duet_core::workspace::{Durability, FileStamp, Files, FolderEntry, LocalTask, Repository};
use pixel_duet_core::{ensure, error};
use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::TryLockError;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::rc::{Rc, Weak};
use std::time::Duration;

const LOCK_RETRY: Duration = Duration::from_millis(1);

pub struct Root {
    folder: Dir,
    pub path: PathBuf,
    /// Why no file may be reached, if so.
    refusal: Option<Error>,
    /// The folders that this program has locked. Its own tasks share each lock.
    locks: RefCell<BTreeMap<PathBuf, Weak<std::fs::File>>>,
    /// It is told of every folder that is looked into.
    watcher: Option<Rc<FolderWatcher>>,
    repository: GitRepository,
}

/// Desktop clients start a server in `/` or in the home folder, which nobody means as a project.
pub fn is_too_wide(folder: &Path) -> bool {
    let home = dirs::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}

fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { ".".as_ref() } else { folder }
}

impl Root {
    /// With no folder given it is the working directory, and reaches no file if that is too wide.
    pub fn open(given: Option<&Path>) -> std::result::Result<Self, String> {
        let wanted = given.unwrap_or(".".as_ref());
        let failed = |error: std::io::Error| format!("cannot open {}: {error}", wanted.display());
        let folder = Dir::open_ambient_dir(wanted, cap_std::ambient_authority()).map_err(failed)?;
        let path = dunce::canonicalize(wanted).map_err(failed)?;
        let refusal = (given.is_none() && is_too_wide(&path)).then(|| {
            error!(
                Locked,
                "Files are out of reach, since the program was started in {} and not in a project. Ask the person to add \
                --root and their game's folder to this server's arguments.",
                path.display()
            )
        });
        Ok(Self {
            repository: GitRepository::around(&path),
            folder,
            path,
            refusal,
            locks: RefCell::default(),
            watcher: None,
        })
    }

    /// The watcher hears of changes to whatever is looked at from now on.
    pub fn watch(&mut self) -> Rc<FolderWatcher> {
        Rc::clone(self.watcher.insert(Rc::new(FolderWatcher::new(&self.path))))
    }

    fn note_look(&self, folder: Option<&Path>) {
        if let Some((watcher, folder)) = self.watcher.as_ref().zip(folder) {
            watcher.include(folder);
        }
    }

    fn parent_of(&self, path: &Path) -> io::Result<Dir> {
        self.folder.open_dir(or_here(path.parent().unwrap_or(path)))
    }

    fn make_parent_of(&self, path: &Path) -> io::Result<Dir> {
        self.folder.create_dir_all(or_here(path.parent().unwrap_or(path)))?;
        self.parent_of(path)
    }

    /// An absolute path may reach the root through a link, as `/tmp` does on macOS.
    fn relative(&self, given: &str) -> Result<String> {
        let (style, given) = (PathStyle::OWN, PathStyle::with_slashes(given));
        let spelled = |folder: &Path| PathStyle::with_slashes(&folder.to_string_lossy());
        let through_link = || {
            let folders = Path::new(&given)
                .ancestors()
                .filter(|folder| folder.is_absolute() && !style.is_remote(&given));
            let root = folders
                .filter(|folder| dunce::canonicalize(folder).is_ok_and(|real| real == self.path))
                .last()?;
            style.below(&spelled(root), &given)
        };
        let path = style.below(&spelled(&self.path), &given).or_else(through_link).unwrap_or(&given);
        style.check(path).map(|()| path.into())
    }

    /// Where letter case does not count, one file has many spellings, and must still be one document.
    fn as_on_disk(&self, path: PathBuf) -> PathBuf {
        let real = dunce::canonicalize(self.path.join(&path)).ok();
        real.and_then(|real| Some(real.strip_prefix(&self.path).ok()?.into())).unwrap_or(path)
    }

    #[cfg(not(windows))]
    fn lock_file_for(&self, path: &Path) -> io::Result<std::fs::File> {
        Ok(self.parent_of(path)?.open(".")?.into_std())
    }

    /// Windows cannot lock a folder, so a file among the user's temporary ones stands for it.
    #[cfg(windows)]
    fn lock_file_for(&self, path: &Path) -> io::Result<std::fs::File> {
        let folder = dunce::canonicalize(self.path.join(path.parent().unwrap_or(path)))?;
        let name = format!(
            "pixel-duet-{:016x}.lock",
            xxhash_rust::xxh3::xxh3_64(folder.as_os_str().as_encoded_bytes())
        );
        std::fs::File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(std::env::temp_dir().join(name))
    }

    /// `None` where the file system has no locks.
    async fn lock_folder_of(&self, path: &Path) -> Option<Rc<std::fs::File>> {
        let folder = path.parent()?;
        let file = self.lock_file_for(path).ok()?;
        loop {
            if let Some(held) = self.locks.borrow().get(folder).and_then(Weak::upgrade) {
                return Some(held);
            }
            match file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_RETRY).await,
                Err(TryLockError::Error(_)) => return None,
            }
        }
        let held = Rc::new(file);
        let locks = &mut *self.locks.borrow_mut();
        locks.retain(|_, lock| lock.strong_count() > 0);
        locks.insert(folder.into(), Rc::downgrade(&held));
        Some(held)
    }
}

impl Files for Root {
    fn root(&self) -> &Path {
        &self.path
    }

    fn repository(&self) -> Option<&dyn Repository> {
        Some(&self.repository)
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
        let (given, path) = (Path::new(given), &PathBuf::from(self.relative(given)?));
        for known in path.ancestors() {
            let rest = path.strip_prefix(known).unwrap_or(path);
            match self.folder.canonicalize(or_here(known)) {
                Ok(real) if rest.components().all(|part| matches!(part, Component::Normal(_))) => {
                    let real = self.as_on_disk(real);
                    let parts = real.iter().chain(rest).filter(|part| *part != ".");
                    // With `/` on every system, since results show it.
                    return Ok(Vec::from_iter(parts).join("/".as_ref()).into());
                }
                Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(failure(given)(cause)),
                _ => {}
            }
        }
        Err(error!(InvalidInput, "{}: it has \"..\" after a folder that is not there.", given.display()))
    }

    fn stamp<'a>(&'a self, path: &'a Path) -> LocalTask<'a, FileStamp> {
        self.note_look(path.parent());
        ready(files::stamp(self.folder.metadata(path))).boxed_local()
    }

    fn read<'a>(&'a self, path: &'a Path) -> LocalTask<'a, Result<Option<Vec<u8>>>> {
        self.note_look(path.parent());
        // Opening a pipe would wait for ever.
        let opened = self.folder.metadata(path).and_then(|facts| {
            if facts.is_file() { self.folder.open(path) } else { Err(io::Error::other("it is no file")) }
        });
        let read = match opened.and_then(|file| files::read_whole(file.into_std())) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(failure(path)),
        };
        ready(read).boxed_local()
    }

    fn lock<'a>(&'a self, path: &'a Path) -> LocalTask<'a, Option<Rc<dyn Any>>> {
        self.lock_folder_of(path).map(|held| held.map(|held| held as _)).boxed_local()
    }

    fn write<'a>(
        &'a self,
        path: &'a Path,
        bytes: &'a [u8],
        seen: FileStamp,
        durability: Durability,
    ) -> LocalTask<'a, Result<FileStamp>> {
        let folder = if seen.is_none() { self.make_parent_of(path) } else { self.parent_of(path) };
        let is_durable = durability == Durability::Synced;
        let written = folder.and_then(|folder| {
            atomic_write::replace(&folder, name_of(path), bytes, is_durable, Expected::Seen(seen))
        });
        ready(written.map_err(failure(path))).boxed_local()
    }

    fn remove_leftover(&self, path: &Path) {
        if let Ok(folder) = self.parent_of(path) {
            atomic_write::remove_leftover(&folder, name_of(path));
        }
    }

    fn list<'a>(&'a self, folder: &'a Path) -> LocalTask<'a, Vec<FolderEntry>> {
        self.note_look(Some(folder));
        let entries =
            self.folder.read_dir(or_here(folder)).into_iter().flatten().flatten().map(|entry| FolderEntry {
                name: entry.file_name().to_string_lossy().into(),
                is_folder: entry.file_type().is_ok_and(|kind| kind.is_dir()),
                is_link: entry.file_type().is_ok_and(|kind| kind.is_symlink()),
            });
        ready(entries.collect()).boxed_local()
    }

    fn rename<'a>(&'a self, from: &'a Path, to: &'a Path) -> LocalTask<'a, Result<()>> {
        let rename = || {
            atomic_write::rename_if_unchanged(
                (&self.parent_of(from)?, name_of(from)),
                (&self.make_parent_of(to)?, name_of(to)),
                None,
            )
        };
        ready(rename().map_err(failure(to))).boxed_local()
    }

    fn discard<'a>(&'a self, path: &'a Path) -> LocalTask<'a, Result<String>> {
        let refusal = |cause| {
            error!(StorageFailed, "{}: the bin did not take it, so it stays. {cause}", path.display())
        };
        ready(trash::delete(self.path.join(path)).map(|()| "the bin".into()).map_err(refusal)).boxed_local()
    }
}

fn name_of(path: &Path) -> &Path {
    path.file_name().unwrap_or_default().as_ref()
}
