//! Replaces a file in one step, so that it is always whole, without getting in the way of other programs.
//!
//! The bytes go to a temporary file beside it, which then takes its name. Git takes no lock: it removes a file and then
//! creates it, and fails if the name has come back in between. So where the system can, the two files trade names,
//! which never creates the target, and they trade back if the target turns out to be someone else's by then.

use super::files::stamp;
use cap_std::fs::{Dir, File, Metadata, OpenOptions};
use pixel_duet_core::workspace::FileStamp;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const RENAME_ATTEMPTS: usize = 25;
const RENAME_PAUSE: Duration = Duration::from_millis(20);

/// What must be at the path for the write to go ahead.
#[derive(Clone, Copy)]
pub enum Expected {
    Anything,
    /// No file, or the one that had this stamp.
    Seen(FileStamp),
}

/// One name for each file, so that a kill leaves at most one behind.
fn temporary_name(name: &Path) -> PathBuf {
    format!(".{}.saving", name.display()).into()
}

/// Linux reports a file that has no name yet as `#` and its number.
pub fn is_temporary(name: &std::ffi::OsStr) -> bool {
    let name = name.to_string_lossy();
    name.ends_with(".saving") || name.strip_prefix('#').is_some_and(|number| number.parse::<u64>().is_ok())
}

/// Removes what a program that was killed in mid-save has left beside a file.
pub fn remove_leftover(folder: &Dir, name: &Path) {
    folder.remove_file(temporary_name(name)).ok();
}

fn changed() -> io::Error {
    io::Error::other("another program is writing it")
}

/// With `is_durable`, the file is whole after a power cut too. Returns the new file's stamp.
pub fn replace(
    folder: &Dir,
    name: &Path,
    bytes: &[u8],
    is_durable: bool,
    expected: Expected,
) -> io::Result<FileStamp> {
    let old = folder.metadata(name).ok();
    match &old {
        Some(old) if !old.is_file() => return Err(io::Error::other("it is no file")),
        Some(old) if old.permissions().readonly() => return Err(io::Error::other("the file is read-only")),
        _ => {}
    }
    let fill = |file: &mut File| {
        if let Some(old) = &old {
            take_after(file, old)?;
        }
        file.write_all(bytes)?;
        if is_durable { file.sync_all() } else { Ok(()) }
    };
    let temporary = temporary_name(name);
    remove_leftover(folder, name);
    let written = create(folder, &temporary, fill).and_then(|file| {
        match expected {
            Expected::Anything => patiently(|| folder.rename(&temporary, folder, name))?,
            Expected::Seen(seen) if stamp(folder.metadata(name)) != seen => return Err(changed()),
            Expected::Seen(seen) => rename_if_unchanged((folder, &temporary), (folder, name), seen)?,
        }
        Ok(stamp(file.metadata()))
    });
    remove_leftover(folder, name);
    // Not every system can sync a folder.
    if is_durable && let Ok(folder) = folder.open(".") {
        folder.sync_all().ok();
    }
    written
}

fn take_after(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use cap_std::fs::MetadataExt;
        // Only a privileged program may, and only such a one would otherwise take the file from its owner.
        std::os::unix::fs::fchown(file, Some(old.uid()), Some(old.gid())).ok();
    }
    file.set_permissions(old.permissions())
}

fn create(folder: &Dir, name: &Path, fill: impl Fn(&mut File) -> io::Result<()>) -> io::Result<File> {
    // A file that gets its name only once it is whole is not left behind by a kill, nor seen by `git add`.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, openat};
        use std::os::fd::AsRawFd;
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        if let Ok(unnamed) = openat(folder, ".", flags, Mode::from_raw_mode(0o666)) {
            let mut file = File::from_std(unnamed.into());
            fill(&mut file)?;
            let own_path = format!("/proc/self/fd/{}", file.as_raw_fd());
            if linkat(CWD, own_path, folder, name, AtFlags::SYMLINK_FOLLOW).is_ok() {
                return Ok(file);
            }
        }
    }
    let mut file = folder.open_with(name, OpenOptions::new().write(true).create_new(true))?;
    fill(&mut file).map(|()| file)
}

/// Each end is a folder and a name in it. `seen` is what must be at the target.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn rename_if_unchanged(
    (source, from): (&Dir, &Path),
    (target, to): (&Dir, &Path),
    seen: FileStamp,
) -> io::Result<()> {
    use rustix::fs::{RenameFlags, renameat_with};
    use rustix::io::Errno;
    let flags = if seen.is_some() { RenameFlags::EXCHANGE } else { RenameFlags::NOREPLACE };
    match renameat_with(source, from, target, to, flags) {
        Ok(()) if seen.is_none() || stamp(source.metadata(from)) == seen => Ok(()),
        Ok(()) => renameat_with(source, from, target, to, flags).map_err(Into::into).and(Err(changed())),
        Err(Errno::NOENT | Errno::EXIST) => Err(changed()),
        // The file system has neither kind of rename.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => source.rename(from, target, to),
        Err(cause) => Err(cause.into()),
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn rename_if_unchanged(
    (source, from): (&Dir, &Path),
    (target, to): (&Dir, &Path),
    seen: FileStamp,
) -> io::Result<()> {
    patiently(|| {
        if stamp(target.metadata(to)) == seen { source.rename(from, target, to) } else { Err(changed()) }
    })
}

/// Windows renames nothing over a file that another program has open. A virus scanner or a game soon lets go.
fn patiently(rename: impl Fn() -> io::Result<()>) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    for _ in 0..RENAME_ATTEMPTS {
        match rename() {
            Err(cause)
                if cfg!(windows)
                    && matches!(cause.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION)) =>
            {
                std::thread::sleep(RENAME_PAUSE)
            }
            done => return done,
        }
    }
    Err(io::Error::other("another program has it open"))
}
