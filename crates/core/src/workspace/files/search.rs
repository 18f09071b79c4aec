//! Finds the art under a folder.

use super::{resolve, text_of};
use crate::ensure;
use crate::error::Result;
use crate::project::{Glob, IgnoreRules, is_art, tree};
use crate::workspace::Files;
use std::collections::VecDeque;

const MAX_ENTRIES: usize = 200_000;
const IGNORE_FILE: &str = ".gitignore";

#[derive(Default)]
pub struct FoundArt {
    /// In no order.
    pub paths: Vec<String>,
    /// Says so, if the search gave up.
    pub warning: Option<String>,
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

async fn add_ignore_file(files: &dyn Files, rules: &mut IgnoreRules, folder: &str, name: &str) {
    if let Ok(Some(bytes)) = files.read(joined(folder, name).as_ref()).await {
        rules.add(folder, &bytes);
    }
}

/// `base` is searched even if it is ignored itself, since someone has named it.
pub async fn find_art(files: &dyn Files, base: &str) -> FoundArt {
    let mut found = FoundArt::default();
    if files.ensure_reachable().is_err() {
        return found;
    }
    let mut rules = IgnoreRules::default();
    add_ignore_file(files, &mut rules, "", ".git/info/exclude").await;
    if !base.is_empty() {
        for folder in [""].into_iter().chain(tree::folders_of(base)) {
            add_ignore_file(files, &mut rules, folder, IGNORE_FILE).await;
        }
    }
    let mut folders = VecDeque::from([(base.to_owned(), rules)]);
    let mut seen = 0;
    while let Some((folder, mut rules)) = folders.pop_front() {
        if seen > MAX_ENTRIES {
            found.warning = Some(
                "The search for art stopped after 200,000 files and folders. Name a smaller folder.".into(),
            );
            break;
        }
        let entries = files.list(folder.as_ref()).await;
        seen += entries.len();
        if entries.iter().any(|entry| entry.name == IGNORE_FILE) {
            add_ignore_file(files, &mut rules, &folder, IGNORE_FILE).await;
        }
        for entry in entries.into_iter().filter(|entry| entry.is_folder || is_art(entry.name.as_ref())) {
            let path = joined(&folder, &entry.name);
            match (rules.ignores(&path, entry.is_folder), entry.is_folder) {
                (true, _) => {}
                (false, true) => folders.push_back((path, rules.clone())),
                (false, false) => found.paths.push(path),
            }
        }
    }
    found
}

/// Sorted. A plain path is found even if it is ignored, or is no art.
pub async fn find_matches(files: &dyn Files, glob: &Glob) -> Result<Vec<String>> {
    files.ensure_reachable()?;
    if let Some(path) = glob.literal() {
        let path = resolve(files, &path)?;
        return Ok(Vec::from_iter(files.stamp(&path).await.map(|_| text_of(&path))));
    }
    let FoundArt { mut paths, warning } = find_art(files, glob.base()).await;
    ensure!(warning.is_none(), LimitExceeded, "{}", warning.unwrap_or_default());
    paths.retain(|path| glob.matches(path));
    paths.sort();
    Ok(paths)
}
