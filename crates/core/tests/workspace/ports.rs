//! Settings, a folder, a site and a screen in memory.

use crate::relay::Relay;
use pixel_duet_core::error;
use pixel_duet_core::error::Result;
use pixel_duet_core::replica::Task;
use pixel_duet_core::sharing::Network;
use pixel_duet_core::workspace::{
    Codecs, Download, Effect, FileStamp, Files, KeyValueStore, Screen, Sites, StoreScope,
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
}

#[derive(Clone, Default)]
pub struct Folder(pub Rc<Disk>);

impl Folder {
    pub fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        self.read(path.as_ref()).unwrap()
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
        Ok(given.trim_start_matches("/game/").into())
    }

    fn stamp(&self, path: &Path) -> FileStamp {
        self.0.files.borrow().get(path).map(|(_, write)| [*write; 3])
    }

    fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        Ok(self.0.files.borrow().get(path).map(|(bytes, _)| bytes.clone()))
    }

    fn write(&self, path: &Path, bytes: &[u8], seen: FileStamp) -> Result<FileStamp> {
        assert_eq!(self.stamp(path), seen, "{path:?} was written without a look at it");
        if self.0.is_full.get() {
            return Err(error!(StorageFailed, "{}: the disk is full.", path.display()));
        }
        self.put(path, bytes);
        Ok(self.stamp(path))
    }

    fn lock(&self, _: &Path) -> Option<Box<dyn Any>> {
        None
    }

    fn remove_leftover(&self, _: &Path) {}

    fn find_art(&self) -> Vec<String> {
        self.0.files.borrow().keys().map(|path| path.display().to_string()).collect()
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
