//! All that a workspace needs of the world. Each shell implements these, and they hold no rules.

use super::{Effect, FileContent, LazyFeatures};
use crate::agent::Capability;
use crate::document::Document;
use crate::document::exchange::{Export, ExportedFile, ImportOptions, Imported};
use crate::error::Result;
use crate::format::archive::{self, ArchiveEntry};
use crate::format::{self, Progress};
use crate::replica::{Host, Task};
use crate::sharing::Network;
use futures::future::LocalBoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct Ports {
    /// What the tools can do here. [`Capability::Files`] needs `files`, and [`Capability::Links`] needs `sites`.
    pub capabilities: &'static [Capability],
    /// Runs a task on this thread, but not before it has returned.
    pub spawn: Box<dyn Fn(Task<()>)>,
    /// Where the documents are stored.
    pub host: Rc<dyn Host>,
    pub settings: Rc<dyn KeyValueStore>,
    pub codecs: Box<dyn Codecs>,
    /// Resolves once their code has loaded, or an attempt to load it has failed.
    pub lazy_features: Box<dyn Fn() -> Task<Result<&'static LazyFeatures>>>,
    /// The shell's own relay, if it has one. What is announced through this host comes back as
    /// [`super::Event::WrittenElsewhere`].
    pub relay: Option<(Rc<dyn Host>, Rc<dyn Network>)>,
    pub files: Option<Box<dyn Files>>,
    pub sites: Option<Box<dyn Sites>>,
    /// For a page that is opened on a folder: the way to the workspace that has its files.
    pub folder: Option<Rc<dyn Network>>,
}

impl Ports {
    pub(super) fn has_screen(&self) -> bool {
        self.capabilities.contains(&Capability::Screen)
    }

    pub(super) fn files(&self) -> Option<&dyn Files> {
        self.files.as_deref()
    }
}

/// The person's side of a shell.
pub trait Screen {
    fn apply(&self, effect: Effect);

    /// `Some` if a text field has the focus, with whether it edits the document.
    fn focused_field(&self) -> Option<bool>;

    /// Resolves once the screen has had a chance to answer input and to paint.
    fn next_task(&self) -> Task<()>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum StoreScope {
    Device,
    /// This tab alone. It outlasts a reload.
    Tab,
}

/// Small JSON values. A key is a name, or a name, a space and the id or path that it is about.
pub trait KeyValueStore {
    fn read_json(&self, scope: StoreScope, key: &str) -> Result<Option<String>>;

    /// Losing a value costs no work, so a failure is not reported.
    fn write_json(&self, scope: StoreScope, key: &str, json: &str);
}

impl dyn KeyValueStore + '_ {
    pub(super) fn try_get<T: DeserializeOwned>(&self, scope: StoreScope, key: &str) -> Result<Option<T>> {
        Ok(self.read_json(scope, key)?.and_then(|json| serde_json::from_str(&json).ok()))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.try_get(StoreScope::Device, key).ok().flatten()
    }

    pub fn set(&self, key: &str, value: &impl Serialize) {
        self.write_json(StoreScope::Device, key, &serde_json::to_string(value).unwrap_or_default());
    }
}

pub(super) const PAUSE_KEY: &str = "paused";

/// Pause is one switch for all tabs, and for the Generator too.
pub fn is_paused(settings: &dyn KeyValueStore) -> bool {
    settings.get(PAUSE_KEY).unwrap_or_default()
}

/// Reads and writes file formats. By default it does so at once, on this thread. Dropping a future cancels its work.
pub trait Codecs {
    fn import<'a>(
        &self,
        bytes: &'a [u8],
        options: ImportOptions,
        progress: Progress<'a>,
    ) -> LocalBoxFuture<'a, Result<Imported>> {
        Box::pin(async move { format::import(bytes, &options, progress) })
    }

    /// Unless it is `zipped`, a sheet comes as its picture and its atlas.
    fn export<'a>(
        &self,
        document: &'a Document,
        export: Export,
        zipped: bool,
    ) -> LocalBoxFuture<'a, Result<ExportedFile>> {
        Box::pin(async move { format::export(document, &export, zipped, &|_| ()) })
    }

    /// A sheet is zipped. The file's `bytes` are left empty.
    fn export_for_download<'a>(
        &self,
        document: &'a Document,
        export: Export,
        progress: Progress<'a>,
    ) -> LocalBoxFuture<'a, Result<(ExportedFile, FileContent)>> {
        Box::pin(async move {
            let mut file = format::export(document, &export, true, progress)?;
            let content = FileContent::Bytes(std::mem::take(&mut file.bytes));
            Ok((file, content))
        })
    }

    fn zip(&self, entries: Vec<ArchiveEntry>) -> Task<Result<FileContent>> {
        Box::pin(async move { archive::write(&entries).map(FileContent::Bytes) })
    }

    /// The files of a backup.
    fn unzip<'a>(&self, bytes: &'a [u8]) -> LocalBoxFuture<'a, Result<Vec<ArchiveEntry>>> {
        Box::pin(async move { archive::backup(bytes) })
    }
}

/// Differs after any write to a file. `None` if there is no such file.
pub type FileStamp = Option<[u128; 3]>;

pub type LocalTask<'a, T> = LocalBoxFuture<'a, T>;

#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    /// The file is whole after a power cut too.
    Synced,
    /// It is whole after a kill. This is enough for what can be made again.
    Cached,
}

pub struct FolderEntry {
    pub name: String,
    pub is_folder: bool,
    pub is_link: bool,
}

/// The files under one folder, the root. Paths are relative to it, and errors start with their path.
pub trait Files {
    fn root(&self) -> &Path;

    /// Fails, with advice, if no file may be reached at all.
    fn ensure_reachable(&self) -> Result<()>;

    /// A path with no link or `..` left in it. The file, and folders on the way, need not exist.
    fn resolve(&self, given: &str) -> Result<PathBuf>;

    fn stamp<'a>(&'a self, path: &'a Path) -> LocalTask<'a, FileStamp>;

    /// `None` if there is no such file.
    fn read<'a>(&'a self, path: &'a Path) -> LocalTask<'a, Result<Option<Vec<u8>>>>;

    /// Replaces the file whole, but only if it is still as it was at `seen`. Returns its new stamp.
    fn write<'a>(
        &'a self,
        path: &'a Path,
        bytes: &'a [u8],
        seen: FileStamp,
        durability: Durability,
    ) -> LocalTask<'a, Result<FileStamp>>;

    /// Keeps other programs from saving in the file's folder until the result is dropped. To rule out a deadlock, nobody
    /// asks for a second folder's lock while they hold one.
    fn lock<'a>(&'a self, path: &'a Path) -> LocalTask<'a, Option<Rc<dyn Any>>>;

    /// Clears away what a write to this path left behind when it was killed. The caller holds the lock.
    fn remove_leftover(&self, path: &Path);

    /// Nothing, if the folder cannot be read. A link to a folder counts as no folder.
    fn list<'a>(&'a self, folder: &'a Path) -> LocalTask<'a, Vec<FolderEntry>>;

    /// It makes any folders on the way, and never replaces a file.
    fn rename<'a>(&'a self, from: &'a Path, to: &'a Path) -> LocalTask<'a, Result<()>>;

    /// Moves the file to where the person can get it back from, and returns that place in words.
    fn discard<'a>(&'a self, path: &'a Path) -> LocalTask<'a, Result<String>>;
    /// For a shell that can run git. The root need not be in a repository.
    fn repository(&self) -> Option<&dyn Repository> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
    /// In milliseconds since 1970.
    pub time: u64,
}

/// How a file differs from the last commit. A later variant needs more attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum GitStatus {
    Changed,
    /// A merge left a conflict in it, and it has not been added to the index since.
    Unmerged,
}

/// The git repository that the root is in. Paths are relative to the root.
pub trait Repository {
    /// Costs little, and differs after a commit, a checkout or a change to the index.
    fn stamp(&self) -> u64;
    /// The files that are new or differ from the last commit. Fails if there is no repository.
    fn changed(&self) -> Task<Result<BTreeMap<String, GitStatus>>>;
    /// The latest commits that changed a file, latest first.
    fn commits(&self, path: &Path) -> Task<Result<Vec<Commit>>>;
    /// `revision` is anything that git takes for a commit, such as `HEAD~2`.
    fn read(&self, path: &Path, revision: &str) -> Task<Result<Vec<u8>>>;
}

/// One file that the person has opened in the page, and that the browser lets it write again.
pub trait FileHandle {
    fn read(&self) -> Task<Result<Vec<u8>>>;

    /// It replaces the file whole. The browser may ask the person first.
    fn write(&self, bytes: Vec<u8>) -> Task<Result<()>>;
}

/// For a shell that is no page itself: the sites at which its documents meet people.
pub trait Sites {
    /// The address of the site on [`Ports::relay`], which is being served by the time that this returns.
    fn own_site(&self) -> Result<String>;

    /// The address of a link's site and the way to its relay, if connecting there is allowed.
    fn connect(&self, link: &str) -> Result<(String, Rc<dyn Network>)>;

    /// Lists a document here that a workspace on another root may have stored first.
    fn adopt(&self, id: &str) -> Result<()>;
}
