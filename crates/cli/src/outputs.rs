//! Writes what a command makes, but never over an input, another output or a stranger's side file.

use super::atomic_write::{self, Expected};
use super::files;
use pixel_duet_core::error;
use pixel_duet_core::error::Result;
use pixel_duet_core::format::paths::{self, Output};
use pixel_duet_core::project::PathStyle;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

enum Claim {
    Input,
    Output(PathBuf),
}

/// The paths that one run has spoken for. Two that differ only in letter case count as one, as they are on Windows and
/// macOS, where the same project is checked out too.
#[derive(Default)]
pub struct Claims(Mutex<HashMap<String, Claim>>);

/// With every link followed, as far as the path exists.
fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if parent.as_os_str().is_empty() => resolved(".".as_ref()).join(name),
        (Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.into(),
    })
}

fn key_of(path: &Path) -> String {
    resolved(path).to_string_lossy().to_lowercase()
}

impl Claims {
    pub fn of_inputs(inputs: &[PathBuf]) -> Self {
        Self(Mutex::new(inputs.iter().map(|input| (key_of(input), Claim::Input)).collect()))
    }

    pub fn claim(&self, path: &Path) -> Result<()> {
        for name in path.components().filter(|part| matches!(part, Component::Normal(_))) {
            PathStyle::OWN.check_name(&name.as_os_str().to_string_lossy()).map_err(paths::at(path))?;
        }
        let key = key_of(path);
        let mut claims = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cause = match claims.get(&key) {
            None => {
                claims.insert(key, Claim::Output(path.into()));
                return Ok(());
            }
            Some(Claim::Input) => "it is one of the inputs.".into(),
            Some(Claim::Output(other)) if other == path => "two outputs have this path.".into(),
            Some(Claim::Output(other)) => {
                format!("two outputs have this path: on some systems {} is the same file.", other.display())
            }
        };
        Err(error!(InvalidInput, "{}: {cause}", path.display()))
    }

    /// All of one export's files are checked before any is written.
    pub fn write(&self, outputs: &[Output]) -> Result<()> {
        let mut strangers = Vec::new();
        for output in outputs {
            self.claim(&output.path)?;
            if output.is_side_file && output.path.exists() && !output.may_replace(&files::read(&output.path)?)
            {
                strangers.push(&*output.path);
            }
        }
        paths::ensure_no_strangers(&strangers)?;
        outputs.iter().try_for_each(|output| write(&output.path, &output.bytes))
    }
}

/// Whatever is at the path is replaced.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(&resolved(path), bytes).map_err(files::failure(path))
}

fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let parent = path.parent().unwrap_or(path);
    std::fs::create_dir_all(parent)?;
    let folder = cap_std::fs::Dir::open_ambient_dir(parent, cap_std::ambient_authority())?;
    let name = Path::new(path.file_name().unwrap_or_default());
    atomic_write::replace(&folder, name, bytes, false, Expected::Anything).map(drop)
}
