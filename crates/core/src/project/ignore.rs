//! What a search for art leaves out: whatever `.gitignore` does, hidden files, and the folders of package managers.

use gix_ignore::glob::Pattern;
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch::Mode;
use std::rc::Rc;

const PASSED_OVER: [&str; 2] = ["node_modules", "target"];

/// Those that hold in one folder.
#[derive(Clone, Default)]
pub struct IgnoreRules {
    /// For each ignore file from the root down, the length of its folder's path with the slash, and its patterns.
    files: Vec<(usize, Rc<[Pattern]>)>,
}

impl IgnoreRules {
    /// Adds an ignore file of a folder at or below those so far.
    pub fn add(&mut self, folder: &str, bytes: &[u8]) {
        let patterns = gix_ignore::parse(bytes, false).map(|(pattern, ..)| pattern).collect();
        self.files.push((if folder.is_empty() { 0 } else { folder.len() + 1 }, patterns));
    }

    /// `path` is from the root on, and names an entry of the folder that these rules are for.
    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        let name = super::tree::file_name(path);
        if name.starts_with('.') || PASSED_OVER.contains(&name) {
            return true;
        }
        // The nearest file decides, and in that the last line.
        let decisive = self.files.iter().rev().find_map(|(start, patterns)| {
            let below = path.get(*start..)?;
            let name_at = below.rfind('/').map(|slash| slash + 1);
            patterns.iter().rev().find(|pattern| {
                let mode = Mode::NO_MATCH_SLASH_LITERAL;
                pattern.matches_repo_relative_path(
                    below.into(),
                    name_at,
                    Some(is_folder),
                    Case::Sensitive,
                    mode,
                )
            })
        });
        decisive.is_some_and(|pattern| !pattern.is_negative())
    }
}
