//! Finds the art under a folder.

use super::{resolve, text_of};
use crate::ensure;
use crate::error::Result;
use crate::project::{Glob, IgnoreRules, is_art, tree};
use crate::workspace::Files;
use std::collections::{BTreeSet, VecDeque};

const MAX_ENTRIES: usize = 200_000;
const IGNORE_FILE: &str = ".gitignore";

#[derive(Default)]
pub struct FoundArt {
    /// In no order.
    pub paths: Vec<String>,
    /// Those of them that are links.
    pub links: Vec<String>,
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
                (false, false) => {
                    found.links.extend(entry.is_link.then(|| path.clone()));
                    found.paths.push(path);
                }
            }
        }
    }
    found
}

/// The glob as it applies to paths that have no link in them.
pub fn without_links(files: &dyn Files, glob: &Glob) -> Result<Glob> {
    files.ensure_reachable()?;
    match glob.literal() {
        Some(path) => Glob::new(&Glob::escape(&text_of(&resolve(files, &path)?))),
        None if glob.base().is_empty() => Ok(glob.clone()),
        None => Ok(glob.below(&text_of(&resolve(files, glob.base())?))),
    }
}

/// Each file that matches, as it is listed and as it is with no link, in order. A plain path is found even if it is
/// ignored, or is no art.
pub async fn find_listed(files: &dyn Files, glob: &Glob) -> Result<Vec<(String, String)>> {
    let glob = without_links(files, glob)?;
    if let Some(path) = glob.literal() {
        return Ok(Vec::from_iter(files.stamp(path.as_ref()).await.map(|_| (path.clone(), path))));
    }
    let FoundArt { mut paths, links, warning } = find_art(files, glob.base()).await;
    ensure!(warning.is_none(), LimitExceeded, "{}", warning.unwrap_or_default());
    paths.retain(|path| glob.matches(path));
    paths.sort();
    // A link that leads nowhere stays as it is, and reading it says why.
    let target = |path: &String| {
        links.contains(path).then(|| resolve(files, path).ok()).flatten().map(|real| text_of(&real))
    };
    Ok(paths.into_iter().map(|path| (path.clone(), target(&path).unwrap_or(path))).collect())
}

/// Sorted, with no link in them, and each file once.
pub async fn find_matches(files: &dyn Files, glob: &Glob) -> Result<Vec<String>> {
    let paths = BTreeSet::from_iter(find_listed(files, glob).await?.into_iter().map(|(_, real)| real));
    Ok(paths.into_iter().collect())
}
