//! Settings, a folder, a site and a screen in memory.

use crate::relay::Relay;
use futures::FutureExt;
use futures::future::ready;
use pixel_duet_core::error;
use pixel_duet_core::error::Result;
use pixel_duet_core::replica::Task;
use pixel_duet_core::sharing::Network;
use pixel_duet_core::workspace::{
    Codecs, Download, Durability, Effect, FileStamp, Files, FolderEntry, KeyValueStore, LocalTask, Screen,
    Sites, StoreScope,
};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct DefaultCodecs;

impl Codecs for DefaultCodecs {}

#[derive(Default)]
pub struct Settings(RefCell<BTreeMap<String, String>>);

impl KeyValueStore for Settings {
    fn read_json(&self, _: StoreScope, key: &str) -> Result<Option<String>> {
        Ok(self.0.borrow().get(key).cloned())
    }

    fn write_json(&self, _: StoreScope, key: &str, json: &str) {
        self.0.borrow_mut().insert(key.into(), json.into());
    }
}

#[derive(Default)]
pub struct Disk {
    /// Each file's bytes, and the number of the write that made them.
    files: RefCell<BTreeMap<PathBuf, (Vec<u8>, u128)>>,
    writes: Cell<u128>,
    pub is_full: Cell<bool>,
    pub bin: RefCell<Vec<PathBuf>>,
}

#[derive(Clone, Default)]
pub struct Folder(pub Rc<Disk>);

impl Folder {
    pub fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        self.0.files.borrow().get(Path::new(path)).map(|(bytes, _)| bytes.clone())
    }

    pub fn stamp_of(&self, path: impl AsRef<Path>) -> FileStamp {
        self.0.files.borrow().get(path.as_ref()).map(|(_, write)| [*write; 3])
    }

    pub fn paths(&self) -> Vec<String> {
        self.0.files.borrow().keys().map(|path| path.display().to_string()).collect()
    }

    pub fn writes(&self) -> u128 {
        self.0.writes.get()
    }

    /// As another program does.
    pub fn put(&self, path: impl Into<PathBuf>, bytes: &[u8]) {
        self.0.writes.update(|count| count + 1);
        self.0.files.borrow_mut().insert(path.into(), (bytes.into(), self.0.writes.get()));
    }

    pub fn remove(&self, path: &str) {
        self.0.files.borrow_mut().remove(Path::new(path));
    }
}

impl Files for Folder {
    fn root(&self) -> &Path {
        "/game".as_ref()
    }

    fn ensure_reachable(&self) -> Result<()> {
        Ok(())
    }

    fn resolve(&self, given: &str) -> Result<PathBuf> {
        let parts = Path::new(given.trim_start_matches("/game/")).iter().filter(|part| *part != ".");
        match given.contains("..") {
            true => Err(error!(InvalidInput, "{given}: it leads outside the root folder.")),
            false => Ok(parts.collect()),
        }
    }

    fn stamp<'a>(&'a self, path: &'a Path) -> LocalTask<'a, FileStamp> {
        ready(self.stamp_of(path)).boxed_local()
    }

    fn read<'a>(&'a self, path: &'a Path) -> LocalTask<'a, Result<Option<Vec<u8>>>> {
        ready(Ok(self.bytes(path.to_str().unwrap()))).boxed_local()
    }

    fn write<'a>(
        &'a self,
        path: &'a Path,
        bytes: &'a [u8],
        seen: FileStamp,
        _: Durability,
    ) -> LocalTask<'a, Result<FileStamp>> {
        assert_eq!(self.stamp_of(path), seen, "{path:?} was written without a look at it");
        if self.0.is_full.get() {
            return ready(Err(error!(StorageFailed, "{}: the disk is full.", path.display()))).boxed_local();
        }
        self.put(path, bytes);
        ready(Ok(self.stamp_of(path))).boxed_local()
    }

    fn lock<'a>(&'a self, _: &'a Path) -> LocalTask<'a, Option<Rc<dyn Any>>> {
        ready(None).boxed_local()
    }

    fn remove_leftover(&self, _: &Path) {}

    fn list<'a>(&'a self, folder: &'a Path) -> LocalTask<'a, Vec<FolderEntry>> {
        let mut entries = BTreeMap::new();
        for path in self.0.files.borrow().keys().filter_map(|path| path.strip_prefix(folder).ok()) {
            entries.insert(path.iter().next().unwrap().to_str().unwrap().to_owned(), path.iter().count() > 1);
        }
        ready(
            entries
                .into_iter()
                .map(|(name, is_folder)| FolderEntry { name, is_folder, is_link: false })
                .collect(),
        )
        .boxed_local()
    }

    fn rename<'a>(&'a self, from: &'a Path, to: &'a Path) -> LocalTask<'a, Result<()>> {
        let files = &mut *self.0.files.borrow_mut();
        let moved = files.remove(from).unwrap();
        assert!(files.insert(to.into(), moved).is_none(), "{to:?} was replaced");
        ready(Ok(())).boxed_local()
    }

    fn discard<'a>(&'a self, path: &'a Path) -> LocalTask<'a, Result<String>> {
        self.0.files.borrow_mut().remove(path).unwrap();
        self.0.bin.borrow_mut().push(path.into());
        ready(Ok("the bin".into())).boxed_local()
    }
}

pub struct OneSite(pub Rc<Relay>);

impl Sites for OneSite {
    fn own_site(&self) -> Result<String> {
        Ok("http://site/".into())
    }

    fn connect(&self, _: &str) -> Result<(String, Rc<dyn Network>)> {
        Ok((self.own_site()?, self.0.clone()))
    }

    fn adopt(&self, _: &str) -> Result<()> {
        Ok(())
    }
}

type Reaction = Box<dyn Fn(&Effect)>;

#[derive(Default)]
pub struct RecordingScreen {
    pub notices: RefCell<Vec<String>>,
    pub downloads: RefCell<Vec<Download>>,
    /// What the shell does at each effect.
    pub reaction: RefCell<Option<Reaction>>,
}

impl Screen for RecordingScreen {
    fn apply(&self, effect: Effect) {
        // Mutable, so that an effect that came in the middle of another would panic.
        if let Some(reaction) = self.reaction.borrow_mut().as_mut() {
            reaction(&effect);
        }
        match effect {
            Effect::Notice(notice) => self.notices.borrow_mut().push(notice.text),
            Effect::Download(download) => self.downloads.borrow_mut().push(download),
            _ => {}
        }
    }

    fn focused_field(&self) -> Option<bool> {
        None
    }

    fn next_task(&self) -> Task<()> {
        Box::pin(async {})
    }
}
