//! The File System Access API: a folder or a file of the person's own, which some browsers let a page read and write.

use super::browser::{call, describe, get, now, object, settle, window};
use super::database::Fallible;
use super::transfer;
use futures::FutureExt;
use js_sys::{Array, Uint8Array};
use pixel_duet_core::error::{Error, Result};
use pixel_duet_core::format::paths::at;
use pixel_duet_core::project::PathStyle;
use pixel_duet_core::replica::Task;
use pixel_duet_core::workspace::{Durability, FileHandle, FileStamp, Files, FolderEntry, LocalTask};
use pixel_duet_core::{ensure, error};
use std::any::Any;
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::File;

/// A page cannot reach the system's bin.
const BIN: &str = ".pixel-duet-bin";

async fn ask(handle: &JsValue, method: &str, arguments: &[&JsValue]) -> Fallible<JsValue> {
    settle(call(handle, method, arguments)?).await
}

fn failure(cause: JsValue) -> Error {
    match get(&cause, "name").as_string().as_deref() {
        Some("NotFoundError") => error!(NotFound, "There is no such file."),
        Some("NotAllowedError" | "SecurityError") => {
            error!(Locked, "The browser does not let this page change it.")
        }
        _ => error!(StorageFailed, "{}", describe(&cause)),
    }
}

pub fn can_pick_folders() -> bool {
    get(&window(), "showDirectoryPicker").is_function()
}

/// `None` if the person cancels.
pub async fn pick_folder() -> Result<Option<JsValue>> {
    match ask(&window(), "showDirectoryPicker", &[&object(&[("mode", &"readwrite".into())])]).await {
        Err(cause) if get(&cause, "name") == "AbortError" => Ok(None),
        picked => picked.map(Some).map_err(failure),
    }
}

/// An error if the browser has no such picker, or does not allow it here.
pub async fn pick_file() -> Fallible<Option<LocalFile>> {
    match ask(&window(), "showOpenFilePicker", &[]).await {
        Err(cause) if get(&cause, "name") == "AbortError" => Ok(None),
        picked => Ok(Array::from(&picked?).iter().next().map(LocalFile)),
    }
}

/// With `may_ask`, which needs a press of the person's, the browser asks them if it must.
pub async fn may_write(handle: &JsValue, may_ask: bool) -> bool {
    let method = if may_ask { "requestPermission" } else { "queryPermission" };
    ask(handle, method, &[&object(&[("mode", &"readwrite".into())])])
        .await
        .is_ok_and(|answer| answer == "granted")
}

pub async fn is_same_entry(handle: &JsValue, other: &JsValue) -> bool {
    ask(handle, "isSameEntry", &[other]).await.is_ok_and(|answer| answer.is_truthy())
}

pub fn name_of(handle: &JsValue) -> String {
    get(handle, "name").as_string().unwrap_or_default()
}

#[derive(Clone)]
pub struct LocalFile(pub JsValue);

impl LocalFile {
    /// Of an item that has been dropped. It must be called in the event.
    pub fn of_dropped(item: &JsValue) -> impl Future<Output = Option<Self>> + use<> {
        let handle = call(item, "getAsFileSystemHandle", &[]).unwrap_or_default();
        settle(handle).map(|handle| handle.ok().filter(|handle| get(handle, "kind") == "file").map(Self))
    }

    async fn file(&self) -> Fallible<File> {
        ask(&self.0, "getFile", &[]).await.map(JsCast::unchecked_into)
    }

    async fn stamp(&self) -> FileStamp {
        let file = self.file().await.ok()?;
        Some([file.last_modified() as u128, file.size() as u128, 0])
    }

    /// The browser writes a file beside it, which takes its place when the stream closes.
    async fn replace(&self, bytes: &[u8], seen: FileStamp) -> Result<()> {
        let stream = ask(&self.0, "createWritable", &[]).await.map_err(failure)?;
        let written = async {
            ask(&stream, "write", &[&Uint8Array::from(bytes)]).await.map_err(failure)?;
            ensure!(self.stamp().await == seen, Conflict, "Another program is writing it.");
            ask(&stream, "close", &[]).await.map(drop).map_err(failure)
        };
        let result = written.await;
        if result.is_err() {
            ask(&stream, "abort", &[]).await.ok();
        }
        result
    }
}

impl FileHandle for LocalFile {
    fn read(&self) -> Task<Result<Vec<u8>>> {
        let own = self.clone();
        Box::pin(async move { transfer::read(&own.file().await.map_err(failure)?).await })
    }

    fn write(&self, bytes: Vec<u8>) -> Task<Result<()>> {
        let own = self.clone();
        Box::pin(async move { own.replace(&bytes, own.stamp().await).await })
    }
}

pub struct LocalFolder {
    handle: JsValue,
    /// A page never learns the real path, so this is made up. It ends with the folder's name.
    root: PathBuf,
}

fn name_at(path: &Path) -> JsValue {
    path.file_name().unwrap_or_default().to_string_lossy().as_ref().into()
}

fn creating(creates: bool) -> JsValue {
    object(&[("create", &creates.into())]).into()
}

impl LocalFolder {
    pub fn new(id: &str, handle: JsValue) -> Self {
        Self { root: format!("/{id}/{}", name_of(&handle)).into(), handle }
    }

    async fn folder(&self, path: &Path, creates: bool) -> Fallible<JsValue> {
        let mut folder = self.handle.clone();
        for name in path {
            folder =
                ask(&folder, "getDirectoryHandle", &[&name_at(name.as_ref()), &creating(creates)]).await?;
        }
        Ok(folder)
    }

    async fn file(&self, path: &Path, creates: bool) -> Fallible<LocalFile> {
        let folder = self.folder(path.parent().unwrap_or(path), creates).await?;
        ask(&folder, "getFileHandle", &[&name_at(path), &creating(creates)]).await.map(LocalFile)
    }

    async fn remove(&self, path: &Path) -> Fallible<()> {
        ask(&self.folder(path.parent().unwrap_or(path), false).await?, "removeEntry", &[&name_at(path)])
            .await
            .map(drop)
    }

    async fn replace(&self, path: &Path, bytes: &[u8], seen: FileStamp) -> Result<FileStamp> {
        ensure!(self.stamp(path).await == seen, Conflict, "Another program is writing it.");
        let file = self.file(path, seen.is_none()).await.map_err(failure)?;
        let expected = if seen.is_some() { seen } else { file.stamp().await };
        let result = file.replace(bytes, expected).await;
        if result.is_err() && seen.is_none() && file.stamp().await == expected {
            self.remove(path).await.ok();
        }
        result?;
        Ok(file.stamp().await)
    }

    async fn entries(&self, path: &Path) -> Fallible<Vec<FolderEntry>> {
        let iterator = call(&self.folder(path, false).await?, "values", &[])?;
        let mut entries = Vec::new();
        loop {
            let next = ask(&iterator, "next", &[]).await?;
            if get(&next, "done").is_truthy() {
                return Ok(entries);
            }
            let handle = get(&next, "value");
            entries.push(FolderEntry {
                name: name_of(&handle),
                is_folder: get(&handle, "kind") == "directory",
                is_link: false,
            });
        }
    }
}

impl Files for LocalFolder {
    fn root(&self) -> &Path {
        &self.root
    }

    fn ensure_reachable(&self) -> Result<()> {
        Ok(())
    }

    /// The browser follows no link.
    fn resolve(&self, given: &str) -> Result<PathBuf> {
        let given = &PathStyle::with_slashes(given);
        let within = Path::new(given).strip_prefix(&self.root).unwrap_or(given.as_ref());
        let path = PathBuf::from_iter(within.iter().filter(|part| *part != "."));
        ensure!(
            path.file_name().is_some() && given.len() <= 1024,
            InvalidInput,
            "Give a file's path, of at most 1,024 bytes."
        );
        ensure!(
            !path.has_root() && path.iter().all(|part| part != ".."),
            InvalidInput,
            "{given}: it leads outside the root folder."
        );
        Ok(path)
    }

    fn stamp<'a>(&'a self, path: &'a Path) -> LocalTask<'a, FileStamp> {
        Box::pin(async { self.file(path, false).await.ok()?.stamp().await })
    }

    fn read<'a>(&'a self, path: &'a Path) -> LocalTask<'a, Result<Option<Vec<u8>>>> {
        Box::pin(async {
            match self.file(path, false).await {
                Err(cause) if get(&cause, "name") == "NotFoundError" => Ok(None),
                file => file.map_err(failure).map_err(at(path))?.read().await.map(Some).map_err(at(path)),
            }
        })
    }

    fn write<'a>(
        &'a self,
        path: &'a Path,
        bytes: &'a [u8],
        seen: FileStamp,
        _: Durability,
    ) -> LocalTask<'a, Result<FileStamp>> {
        self.replace(path, bytes, seen).map(|written| written.map_err(at(path))).boxed_local()
    }

    /// A page cannot take the lock that programs share. Only one tab has a folder at a time.
    fn lock<'a>(&'a self, _: &'a Path) -> LocalTask<'a, Option<Rc<dyn Any>>> {
        Box::pin(async { None })
    }

    /// The browser sees to its own.
    fn remove_leftover(&self, _: &Path) {}

    fn list<'a>(&'a self, folder: &'a Path) -> LocalTask<'a, Vec<FolderEntry>> {
        self.entries(folder).map(Fallible::unwrap_or_default).boxed_local()
    }

    /// Not every browser can move a file, so it is copied and then removed.
    fn rename<'a>(&'a self, from: &'a Path, to: &'a Path) -> LocalTask<'a, Result<()>> {
        Box::pin(async {
            let bytes =
                self.read(from).await?.ok_or_else(|| at(from)(error!(NotFound, "There is no such file.")))?;
            self.write(to, &bytes, None, Durability::Synced).await?;
            self.remove(from).await.map_err(failure).map_err(at(from))
        })
    }

    fn discard<'a>(&'a self, path: &'a Path) -> LocalTask<'a, Result<String>> {
        Box::pin(async move {
            let bin = Path::new(BIN);
            // It fails if the file is there from last time.
            self.replace(&bin.join(".gitignore"), b"*\n", None).await.ok();
            self.rename(path, &bin.join(now().to_string()).join(path)).await?;
            Ok(format!("the folder {BIN}"))
        })
    }
}

/// Hears of changes anywhere in a folder, until it is dropped.
pub struct FolderObserver {
    observer: JsValue,
    has_changed: Rc<Cell<bool>>,
}

impl FolderObserver {
    /// `None` in a browser that cannot watch one.
    pub async fn of(folder: &JsValue) -> Option<Self> {
        let has_changed = Rc::new(Cell::new(false));
        let flag = Rc::clone(&has_changed);
        let changed = Closure::<dyn Fn()>::new(move || flag.set(true)).into_js_value();
        let class: js_sys::Function = get(&window(), "FileSystemObserver").dyn_into().ok()?;
        let observer = js_sys::Reflect::construct(&class, &Array::of1(&changed)).ok()?;
        ask(&observer, "observe", &[folder, &object(&[("recursive", &true.into())])]).await.ok()?;
        Some(Self { observer, has_changed })
    }

    pub fn take_change(&self) -> bool {
        self.has_changed.take()
    }
}

impl Drop for FolderObserver {
    fn drop(&mut self) {
        call(&self.observer, "disconnect", &[]).ok();
    }
}
