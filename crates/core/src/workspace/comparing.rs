//! Compares a document with an earlier state of itself, its *baseline*: a commit of its file, or one of its versions.

use super::files::text_of;
use super::{Commit, Files, Repository, Workspace};
use crate::compare::{Diff, as_picture, comparable};
use crate::document::{Document, Place};
use crate::error;
use crate::error::{Result, quoted};
use crate::format::FileKind;
use crate::format::paths::{at, kind_at};
use crate::replica::{Host, Replica, Version, load_version, versions};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub enum Baseline {
    Commit(Commit),
    Version(Version),
}

impl Baseline {
    pub fn name(&self) -> String {
        match self {
            Self::Commit(Commit { hash, subject, .. }) => {
                format!("commit {} {subject}", String::from_iter(hash.chars().take(7))).trim_end().into()
            }
            Self::Version(version) => format!("version {}", quoted(&version.name)),
        }
    }

    pub fn time(&self) -> u64 {
        match self {
            Self::Commit(commit) => commit.time,
            Self::Version(version) => version.time,
        }
    }
}

/// A baseline that has been loaded.
#[derive(Clone)]
pub(super) struct Earlier {
    document: Document,
    /// A PNG has only the flat picture of the document that is saved in it.
    is_picture: bool,
}

impl Earlier {
    pub fn diff_to(&self, document: &Document) -> Diff {
        if self.is_picture {
            Diff::of(&self.document, &as_picture(document, &self.document))
        } else {
            Diff::of(&self.document, document)
        }
    }
}

/// What Compare shows for the active document.
#[derive(Default)]
pub struct Comparison {
    /// `None` until they are listed. Commits come first, and of each kind the latest.
    pub baselines: Option<Vec<Baseline>>,
    pub chosen: usize,
    pub diff: Option<Diff>,
    pub changed_places: BTreeSet<Place>,
    /// Why there is no diff.
    pub failure: Option<String>,
    /// Differs whenever any of this does. A task that finds it changed is out of date.
    pub number: u64,
    earlier: Option<Earlier>,
    /// The document that the diff is of.
    compared: Option<Document>,
}

impl Workspace {
    fn repository(&self) -> Result<&dyn Repository> {
        self.ports()
            .files()
            .and_then(Files::repository)
            .ok_or_else(|| error!(NotFound, "There is no git here."))
    }

    pub(super) async fn commits_of(&self, path: &Path) -> Result<Vec<Commit>> {
        match self.ports().files() {
            Some(_) => self.repository()?.commits(path).await,
            None => self.remote_commits(text_of(path)).await,
        }
    }

    pub(super) async fn read_committed(&self, path: &Path, revision: &str) -> Result<Vec<u8>> {
        match self.ports().files() {
            Some(_) => self.repository()?.read(path, revision).await,
            None => self.read_remote_commit(text_of(path), revision.into()).await,
        }
    }

    fn path_of_open(&self, key: u64) -> Option<PathBuf> {
        self.read(|state| state.document(key)?.path().map(PathBuf::from))
    }

    pub(super) async fn baselines_of(&self, key: u64) -> Result<Vec<Baseline>> {
        self.until_document(key, Replica::is_settled).await;
        let commits = match self.path_of_open(key) {
            // A folder need not be a repository.
            Some(path) => self.commits_of(&path).await.unwrap_or_default(),
            None => Vec::new(),
        };
        let (host, id) = self.storage_of(key);
        let versions = versions(&*host, &id).await?.into_iter().map(Baseline::Version);
        Ok(commits.into_iter().map(Baseline::Commit).chain(versions).collect())
    }

    pub(super) fn storage_of(&self, key: u64) -> (Rc<dyn Host>, String) {
        self.read(|state| {
            (
                state.host_of(key),
                state.document(key).map(|open| open.replica.id().to_owned()).unwrap_or_default(),
            )
        })
    }

    pub(super) async fn load_baseline(&self, key: u64, baseline: &Baseline) -> Result<Earlier> {
        match baseline {
            Baseline::Version(version) => {
                let (host, id) = self.storage_of(key);
                Ok(Earlier { document: load_version(&*host, &id, version.id).await?, is_picture: false })
            }
            Baseline::Commit(commit) => {
                let path = self
                    .path_of_open(key)
                    .ok_or_else(|| error!(NotFound, "commit: this document is in no file."))?;
                let bytes = self.read_committed(&path, &commit.hash).await.map_err(at(&path))?;
                let imported = self
                    .ports()
                    .codecs
                    .import(&bytes, Default::default(), &|_| ())
                    .await
                    .map_err(at(&path))?;
                Ok(Earlier {
                    document: comparable(imported),
                    is_picture: kind_at(&path) == Some(FileKind::Png),
                })
            }
        }
    }

    fn replace_comparison(&self, comparison: Comparison) -> u64 {
        self.update(|state| {
            state.comparison = Comparison { number: state.next_number(), ..comparison };
            state.comparison.number
        })
    }

    /// For a Compare that has opened, or has come to another document or another commit. A baseline that the person has chosen
    /// stays, and otherwise it is the latest.
    pub fn start_comparison(&self) {
        let (key, chosen) = self.read(|state| {
            let (baselines, chosen) = (&state.comparison.baselines, state.comparison.chosen);
            (
                state.active.key,
                baselines.as_ref().and_then(|all| all.get(chosen).cloned()).filter(|_| chosen > 0),
            )
        });
        let number = self.replace_comparison(Comparison::default());
        self.spawn(async move |workspace| {
            let baselines = workspace.check(workspace.baselines_of(key).await).unwrap_or_default();
            if workspace.read(|state| state.comparison.number == number) {
                let position = baselines.iter().position(|baseline| Some(baseline) == chosen.as_ref());
                workspace.update(|state| state.comparison.baselines = Some(baselines));
                workspace.choose_baseline(position.unwrap_or(0));
            }
        });
    }

    /// By its position in [`Comparison::baselines`].
    pub fn choose_baseline(&self, chosen: usize) {
        let (key, baselines) = self.read(|state| (state.active.key, state.comparison.baselines.clone()));
        let baseline = baselines.iter().flatten().nth(chosen).cloned();
        let number = self.replace_comparison(Comparison {
            baselines: baselines.clone(),
            chosen,
            ..Comparison::default()
        });
        let Some(baseline) = baseline else { return };
        self.spawn(async move |workspace| {
            let loaded = workspace.load_baseline(key, &baseline).await;
            if workspace.read(|state| state.comparison.number == number && state.active.key == key) {
                let failure = loaded.as_ref().err().map(|error| error.message.clone());
                workspace.replace_comparison(Comparison {
                    baselines,
                    chosen,
                    earlier: loaded.ok(),
                    failure,
                    ..Comparison::default()
                });
                workspace.refresh_comparison();
            }
        });
    }

    /// Compares again if the document has changed.
    pub fn refresh_comparison(&self) {
        let document = self.document();
        let earlier = self.read(|state| {
            state.comparison.earlier.clone().filter(|_| state.comparison.compared.as_ref() != Some(&document))
        });
        let Some(earlier) = earlier else { return };
        let diff = earlier.diff_to(&document);
        let mut changed_places = BTreeSet::from_iter(diff.changed_places());
        if earlier.is_picture {
            let on_layers =
                |place: Place| document.layers.iter().map(move |layer| Place { layer: layer.id, ..place });
            changed_places = changed_places.into_iter().flat_map(on_layers).collect();
        }
        self.update(|state| {
            let (number, old) = (state.next_number(), std::mem::take(&mut state.comparison));
            state.comparison =
                Comparison { diff: Some(diff), changed_places, compared: Some(document), number, ..old };
        });
    }

    pub fn end_comparison(&self) {
        self.replace_comparison(Comparison::default());
    }
}
