//! The workspace's ports, on the browser's storage, sockets and worker.

use super::LazyLoader;
use crate::platform::browser::{self, storage};
use crate::platform::database::NAME;
use crate::platform::file_system::{self, LocalFile, LocalFolder};
use crate::platform::folder_store::{self, FolderSettings};
use crate::platform::host::BrowserHost;
use crate::platform::network::{BrowserNetwork, FolderNetwork};
use crate::platform::{codecs, transfer};
use futures::future::LocalBoxFuture;
use pixel_duet_core::agent::Capability;
use pixel_duet_core::document::Document;
use pixel_duet_core::document::exchange::{Export, ExportedFile, ImportOptions, Imported};
use pixel_duet_core::error::Result;
use pixel_duet_core::format::Progress;
use pixel_duet_core::format::archive::ArchiveEntry;
use pixel_duet_core::replica::Task;
use pixel_duet_core::workspace::{
    Codecs, FileContent, FileHandle, IncomingFile, KeyValueStore, LazyFeatures, Ports, StoreScope,
};
use std::rc::Rc;
use wasm_bindgen::JsValue;
use web_sys::{Blob, File, Storage};

pub const CAPABILITIES: &[Capability] = &[Capability::Screen, Capability::Folder];

pub fn of_page(host: &BrowserHost, lazy: LazyLoader) -> Ports {
    Ports {
        capabilities: CAPABILITIES,
        spawn: Box::new(browser::spawn),
        host: Rc::new(host.clone()),
        settings: Rc::new(BrowserSettings),
        codecs: Box::new(WorkerCodecs),
        lazy_features: Box::new(move || Box::pin(async move { Ok(&lazy.load().await?.workspace) })),
        // A host of its own, whose announcements this tab hears as it hears another tab's.
        relay: BrowserNetwork::of_page()
            .map(|network| (Rc::new(BrowserHost::named(NAME)) as _, Rc::new(network) as _)),
        files: None,
        sites: None,
        folder: FolderNetwork::of_page().map(|network| Rc::new(network) as _),
    }
}

/// For the workspace that serves a folder which the person has picked.
pub fn of_folder(id: &str, handle: JsValue, settings: FolderSettings) -> Ports {
    Ports {
        capabilities: &[],
        spawn: Box::new(browser::spawn),
        host: Rc::new(BrowserHost::named(&folder_store::database_of(id))),
        settings: Rc::new(settings),
        codecs: Box::new(WorkerCodecs),
        lazy_features: Box::new(LazyFeatures::at_once),
        relay: None,
        files: Some(Box::new(LocalFolder::new(id, handle))),
        sites: None,
        folder: None,
    }
}

/// The key `file 12ab` is `pixel-duet:file:v1:12ab` in web storage.
pub struct BrowserSettings;

fn locate(scope: StoreScope, key: &str) -> Option<(Storage, String)> {
    let storage = storage(scope).ok()?;
    Some(match key.split_once(' ') {
        Some((name, subject)) => (storage, format!("pixel-duet:{name}:v1:{subject}")),
        None => (storage, format!("pixel-duet:{key}:v1")),
    })
}

impl KeyValueStore for BrowserSettings {
    fn read_json(&self, scope: StoreScope, key: &str) -> Result<Option<String>> {
        Ok(locate(scope, key).and_then(|(storage, key)| storage.get_item(&key).ok()?))
    }

    fn write_json(&self, scope: StoreScope, key: &str, json: &str) {
        if let Some((storage, key)) = locate(scope, key) {
            storage.set_item(&key, json).ok();
        }
    }
}

struct WorkerCodecs;

impl Codecs for WorkerCodecs {
    fn import<'a>(
        &self,
        bytes: &'a [u8],
        options: ImportOptions,
        progress: Progress<'a>,
    ) -> LocalBoxFuture<'a, Result<Imported>> {
        Box::pin(codecs::import(bytes, options, progress))
    }

    fn export<'a>(
        &self,
        document: &'a Document,
        export: Export,
        zipped: bool,
    ) -> LocalBoxFuture<'a, Result<ExportedFile>> {
        Box::pin(codecs::export(document, export, zipped))
    }

    fn export_for_download<'a>(
        &self,
        document: &'a Document,
        export: Export,
        progress: Progress<'a>,
    ) -> LocalBoxFuture<'a, Result<(ExportedFile, FileContent)>> {
        Box::pin(async move {
            let (file, blob) = codecs::export_apart(document, export, progress).await?;
            Ok((file, FileContent::Handle(Box::new(blob))))
        })
    }

    fn zip(&self, entries: Vec<ArchiveEntry>) -> Task<Result<FileContent>> {
        Box::pin(async { Ok(FileContent::Handle(Box::new(codecs::zip(entries).await?))) })
    }

    fn unzip<'a>(&self, bytes: &'a [u8]) -> LocalBoxFuture<'a, Result<Vec<ArchiveEntry>>> {
        Box::pin(codecs::unzip(bytes))
    }
}

pub fn to_js(content: FileContent) -> JsValue {
    match content {
        FileContent::Bytes(bytes) => js_sys::Uint8Array::from(&bytes[..]).into(),
        FileContent::Handle(handle) => {
            handle.downcast::<Blob>().map(|blob| (*blob).into()).unwrap_or_default()
        }
    }
}

pub fn incoming(file: File) -> IncomingFile {
    incoming_with(file, async { None })
}

/// For a file that may come with a way to write it again.
pub fn incoming_with(file: File, handle: impl Future<Output = Option<LocalFile>> + 'static) -> IncomingFile {
    IncomingFile {
        name: file.name(),
        bytes: Box::pin(async move { transfer::read(&file).await }),
        handle: Box::pin(async { Some(Rc::new(handle.await?) as _) }),
    }
}

pub fn incoming_local(file: LocalFile) -> IncomingFile {
    IncomingFile {
        name: file_system::name_of(&file.0),
        bytes: file.read(),
        handle: Box::pin(async { Some(Rc::new(file) as _) }),
    }
}
