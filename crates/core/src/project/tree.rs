//! The rows of the Files panel: a list of paths as a tree, or as the results of a search.

use std::collections::BTreeSet;

/// In a folder with more art than this, its folders start closed.
const MOST_SHOWN_OPEN: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct TreeRow {
    pub path: String,
    pub depth: usize,
    /// For a folder, whether it is open.
    pub is_open: Option<bool>,
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Such as `art/hero 2.png`, for a copy beside the file.
pub fn unused_path(path: &str, paths: &[String]) -> String {
    let (stem, ending) = path.rsplit_once('.').unwrap_or((path, ""));
    let numbered = (2..).map(|number| format!("{stem} {number}.{ending}"));
    let mut candidates = [path.to_owned()].into_iter().chain(numbered);
    candidates
        .find(|candidate| !paths.iter().any(|taken| taken.eq_ignore_ascii_case(candidate)))
        .unwrap_or_default()
}

/// The folders that a path is in, from the outermost.
pub fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

/// Each folder's own folders come before its files. Letter case does not count, and `2` comes before `10`.
pub fn sort(paths: &mut [String]) {
    paths.sort_by_cached_key(|path| {
        let depth = path.matches('/').count();
        let parts = path
            .split('/')
            .enumerate()
            .map(|(index, name)| (index == depth, natural_key(name), name.to_owned()));
        Vec::from_iter(parts)
    });
}

fn natural_key(name: &str) -> Vec<u8> {
    let name = name.to_lowercase();
    let mut key = Vec::new();
    for run in name.as_bytes().chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend([b'0', run.len().min(255) as u8]);
        }
        key.extend(run);
    }
    key
}

/// Which folders are open.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Folding {
    opened: BTreeSet<String>,
    closed: BTreeSet<String>,
}

impl Folding {
    pub fn set_open(&mut self, folder: &str, is_open: bool) {
        let (into, out_of) =
            if is_open { (&mut self.opened, &mut self.closed) } else { (&mut self.closed, &mut self.opened) };
        out_of.remove(folder);
        into.insert(folder.into());
    }

    /// `paths` are in the order of [`sort`]. With a query, the rows are the files that have each of its words.
    pub fn rows(&self, paths: &[String], query: &str) -> Vec<TreeRow> {
        let query = query.to_lowercase();
        if !query.trim().is_empty() {
            let has_words = |path: &&String| {
                let path = path.to_lowercase();
                query.split_whitespace().all(|word| path.contains(word))
            };
            return paths
                .iter()
                .filter(has_words)
                .map(|path| TreeRow { path: path.clone(), depth: 0, is_open: None })
                .collect();
        }
        let is_open = |folder: &str| {
            self.opened.contains(folder) || (paths.len() <= MOST_SHOWN_OPEN && !self.closed.contains(folder))
        };
        let mut rows = Vec::new();
        let mut listed = BTreeSet::new();
        'paths: for path in paths {
            for (depth, folder) in folders_of(path).enumerate() {
                if listed.insert(folder) {
                    rows.push(TreeRow { path: folder.into(), depth, is_open: Some(is_open(folder)) });
                }
                if !is_open(folder) {
                    continue 'paths;
                }
            }
            rows.push(TreeRow { path: path.clone(), depth: folders_of(path).count(), is_open: None });
        }
        rows
    }
}
