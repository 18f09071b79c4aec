//! The repository that a root folder is in, for Compare and `document diff`.

use super::{git, lfs, text_from_git};
use pixel_duet_core::error;
use pixel_duet_core::error::{Result, plain, quoted};
use pixel_duet_core::replica::Task;
use pixel_duet_core::workspace::{Commit, GitStatus, Repository, text_of};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

const MOST_COMMITS: &str = "--max-count=50";

#[derive(Clone)]
pub struct GitRepository {
    root: PathBuf,
    /// Known once there has been a look at the status.
    git_folder: Arc<OnceLock<PathBuf>>,
}

impl GitRepository {
    pub fn around(root: &Path) -> Self {
        Self { root: root.into(), git_folder: Arc::default() }
    }

    /// On another thread, since git can take seconds in a large repository.
    fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Task<Result<T>> {
        let own = self.clone();
        let task = tokio::task::spawn_blocking(move || work(&own));
        Box::pin(async { task.await.map_err(|cause| error!(NotFound, "git did not finish: {cause}."))? })
    }
}

/// As git spells a path, from the folder that it runs in.
fn spelled(path: &Path) -> String {
    format!("./{}", text_of(path))
}

impl Repository for GitRepository {
    fn stamp(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for file in self
            .git_folder
            .get()
            .into_iter()
            .flat_map(|folder| ["index", "HEAD", "logs/HEAD"].map(|name| folder.join(name)))
        {
            file.metadata().ok().map(|metadata| (metadata.modified().ok(), metadata.len())).hash(&mut hasher);
        }
        hasher.finish()
    }

    fn changed(&self) -> Task<Result<BTreeMap<String, GitStatus>>> {
        self.run(|own| {
            let places = text_from_git(&own.root, &["rev-parse", "--absolute-git-dir", "--show-prefix"])?;
            let mut places = places.lines();
            own.git_folder.get_or_init(|| places.clone().next().unwrap_or_default().into());
            let prefix = places.nth(1).unwrap_or_default();
            let status = [
                "-c",
                "core.fsmonitor=false",
                "status",
                "--porcelain",
                "-z",
                "--untracked-files=all",
                "--no-renames",
                "--",
                ".",
            ];
            // Each entry is two letters, a space, and the path from the top of the repository.
            let entries = text_from_git(&own.root, &status)?;
            let parse = |entry: &str| {
                let status = match entry.get(..2)? {
                    "DD" | "AU" | "UD" | "UA" | "DU" | "AA" | "UU" => GitStatus::Unmerged,
                    _ => GitStatus::Changed,
                };
                Some((entry.get(3..)?.strip_prefix(prefix)?.to_owned(), status))
            };
            Ok(entries.split('\0').filter_map(parse).collect())
        })
    }

    fn commits(&self, path: &Path) -> Task<Result<Vec<Commit>>> {
        let path = spelled(path);
        self.run(move |own| {
            let log = [
                "--literal-pathspecs",
                "log",
                "--no-show-signature",
                "--no-follow",
                MOST_COMMITS,
                "--format=%H %ct %s",
                "--",
                &path,
            ];
            let commit = |line: &str| {
                let mut parts = line.splitn(3, ' ');
                let (hash, seconds) = (parts.next()?.into(), parts.next()?.parse::<u64>().ok()?);
                Some(Commit {
                    hash,
                    time: seconds.saturating_mul(1000),
                    subject: plain(parts.next().unwrap_or_default()),
                })
            };
            Ok(text_from_git(&own.root, &log)?.lines().filter_map(commit).collect())
        })
    }

    fn read(&self, path: &Path, revision: &str) -> Task<Result<Vec<u8>>> {
        let (path, revision) = (spelled(path), revision.to_owned());
        self.run(move |own| {
            // An agent gives the revision. As a hash it can name no option and no other file.
            let hash = text_from_git(
                &own.root,
                &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")],
            )
            .map_err(|error| {
                error!(NotFound, "there is no commit {}. {}", quoted(&revision), error.message)
            })?;
            let stored = git(&own.root, &["cat-file", "blob", &format!("{}:{path}", hash.trim_end())], &[])
                .map_err(|_| error!(NotFound, "it is not in the commit {}.", quoted(&revision)))?;
            lfs::content_in(&own.root, stored)
        })
    }
}
