//! What each system makes of a path that someone has typed. These are rules about text, so any system can test them all.

use crate::error::{Result, quoted};
use crate::{ensure, error};

const FORBIDDEN_ON_WINDOWS: [char; 7] = ['<', '>', ':', '"', '|', '?', '*'];
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathStyle {
    Unix,
    Windows,
}

/// Such as `C:\art` or `c:art`.
pub(super) fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

/// Whether Windows takes a name for a device, which it does with any ending.
fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_lowercase();
    let number = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    DEVICES.contains(&stem.as_str())
        || number.is_some_and(|number| number.chars().count() == 1 && "123456789¹²³".contains(number))
}

impl PathStyle {
    /// Of the system that the program runs on.
    pub const OWN: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };

    /// With `/` between its parts. A team shares its rules between systems, so `\` parts folders on all of them.
    pub fn with_slashes(path: &str) -> String {
        let path = path.replace('\\', "/");
        match path.strip_prefix("//?/") {
            Some(rest) => rest.strip_prefix("UNC/").map_or_else(|| rest.into(), |share| format!("//{share}")),
            None => path,
        }
    }

    /// The rest of a path that starts with a folder. Both have slashes.
    pub fn below<'a>(self, folder: &str, path: &'a str) -> Option<&'a str> {
        let is_same = |own: &str, other: &str| match self {
            Self::Unix => own == other,
            Self::Windows => own.to_lowercase() == other.to_lowercase(),
        };
        let mut rest = path;
        for own in folder.trim_end_matches('/').split('/') {
            let (other, after) = rest.split_once('/').unwrap_or((rest, ""));
            is_same(own, other).then_some(())?;
            rest = after;
        }
        Some(rest.trim_start_matches('/'))
    }

    /// Whether to look at a path would reach another machine.
    pub fn is_remote(self, path: &str) -> bool {
        self == Self::Windows && path.starts_with("//")
    }

    /// Refuses a path, from a folder on, that this system would take for something else.
    pub fn check(self, path: &str) -> Result<()> {
        let is_absolute = has_drive(path) && (self == Self::Windows || path[2..].starts_with('/'));
        if is_absolute || path.starts_with('/') {
            return Err(error!(InvalidInput, "{path}: it leads outside the root folder."));
        }
        path.split('/').try_for_each(|name| self.check_name(name)).map_err(|error| error.within(path))
    }

    pub fn check_name(self, name: &str) -> Result<()> {
        if self == Self::Unix || matches!(name, "" | "." | "..") {
            return Ok(());
        }
        let is_forbidden =
            |character: &char| character.is_control() || FORBIDDEN_ON_WINDOWS.contains(character);
        if let Some(character) = name.chars().find(is_forbidden) {
            return Err(error!(InvalidInput, "on Windows no name can have {character:?} in it."));
        }
        ensure!(!name.ends_with(['.', ' ']), InvalidInput, "on Windows no name can end in a dot or a space.");
        ensure!(
            !is_device(name),
            InvalidInput,
            "on Windows {} is the name of a device. Choose another.",
            quoted(name)
        );
        Ok(())
    }
}
