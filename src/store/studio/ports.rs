//! The workspace's ports, on the browser's storage, sockets and worker.

use crate::platform::browser::{self, StorageScope, storage};
use crate::platform::database::NAME;
use crate::platform::host::BrowserHost;
use crate::platform::network::BrowserNetwork;
use crate::platform::{codecs, transfer};
use futures::future::LocalBoxFuture;
use pixel_duet_core::agent::Capability;
use pixel_duet_core::document::Document;
use pixel_duet_core::document::exchange::{Export, ExportedFile, ImportOptions, Imported};
use pixel_duet_core::error::Result;
use pixel_duet_core::format::Progress;
use pixel_duet_core::format::archive::ArchiveEntry;
use pixel_duet_core::replica::Task;
use pixel_duet_core::workspace::{Codecs, FileContent, IncomingFile, KeyValueStore, Ports, StoreScope};
use std::rc::Rc;
use wasm_bindgen::JsValue;
use web_sys::{Blob, File, Storage};

pub const CAPABILITIES: &[Capability] = &[Capability::Screen];

pub fn of_page(host: &BrowserHost) -> Ports {
    Ports {
        capabilities: CAPABILITIES,
        spawn: Box::new(browser::spawn),
        host: Rc::new(host.clone()),
        settings: Rc::new(BrowserSettings),
        codecs: Box::new(WorkerCodecs),
        // A host of its own, whose announcements this tab hears as it hears another tab's.
        relay: BrowserNetwork::of_page()
            .map(|network| (Rc::new(BrowserHost::named(NAME)) as _, Rc::new(network) as _)),
        files: None,
        sites: None,
    }
}

/// The key `file 12ab` is `pixel-duet:file:v1:12ab` in web storage.
pub struct BrowserSettings;

fn locate(scope: StoreScope, key: &str) -> Option<(Storage, String)> {
    let storage =
        storage(if scope == StoreScope::Tab { StorageScope::Tab } else { StorageScope::Site }).ok()?;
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

    fn export<'a>(&self, document: &'a Document, export: Export) -> LocalBoxFuture<'a, Result<ExportedFile>> {
        Box::pin(codecs::export(document, export))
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
    IncomingFile { name: file.name(), bytes: Box::pin(async move { transfer::read(&file).await }) }
}
