//! Bytes into and out of the page: files, downloads and the system clipboard.

use super::browser::{SliceTimer, call, get, log, object, page, settle, spawn, window};
use js_sys::{Array, Uint8Array};
use pixel_duet_core::error::{Error, Result};
use pixel_duet_core::format::MAX_FILE_BYTES;
use pixel_duet_core::{ensure, error};
use std::cell::Cell;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag, ClipboardItem, File, HtmlAnchorElement, Url};

/// `content` is text, bytes or another blob.
pub fn blob(content: &JsValue, media_type: &str) -> std::result::Result<Blob, JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Blob::new_with_blob_sequence_and_options(&Array::of1(content), &options)
}

fn no_room(cause: JsValue) -> Error {
    log(&cause);
    error!(LimitExceeded, "The browser has no room for a file of that size. Export less at a time.")
}

/// Bytes are copied into a blob, which for a large file takes too long for one task. Blobs are joined without copying.
pub async fn blob_in_slices(bytes: Uint8Array) -> Result<Blob> {
    const SLICE: u32 = 2 << 20;
    let (mut pace, parts) = (SliceTimer::start(), Array::new());
    for start in (0..bytes.length()).step_by(SLICE as usize) {
        pace.give_way().await;
        let part = blob(&bytes.subarray(start, start + SLICE), "").map_err(no_room)?;
        parts.push(&part);
    }
    Blob::new_with_blob_sequence(&parts).map_err(no_room)
}

/// A file that stays downloadable for as long as this lives.
#[derive(Debug, PartialEq)]
pub struct DownloadLink {
    pub name: String,
    pub url: String,
}

impl DownloadLink {
    /// Starts the download. The browser may block it and does not say, so show the link too.
    pub fn start(name: &str, media_type: &str, content: &JsValue) -> Result<Self> {
        let start = || {
            let url = Url::create_object_url_with_blob(&blob(content, media_type)?)?;
            let anchor: HtmlAnchorElement = page().create_element("a")?.unchecked_into();
            anchor.set_href(&url);
            anchor.set_download(name);
            anchor.click();
            Ok(Self { name: name.into(), url })
        };
        start().map_err(no_room)
    }
}

impl Drop for DownloadLink {
    fn drop(&mut self) {
        // The browser may not have begun to read it yet.
        let url = std::mem::take(&mut self.url);
        super::browser::after(60_000, move || {
            let _ = Url::revoke_object_url(&url);
        });
    }
}

pub async fn read(file: &File) -> Result<Vec<u8>> {
    ensure!(file.size() as u64 <= MAX_FILE_BYTES as u64, LimitExceeded, "The file is over 320 MiB.");
    let buffer = settle(file.array_buffer().into()).await;
    buffer.map(|buffer| Uint8Array::new(&buffer).to_vec()).inspect_err(log).map_err(|_| {
        error!(UnsupportedFile, "The file could not be read. It may be a folder, or have been moved.")
    })
}

/// Whether the system took it.
pub async fn copy_text(text: &str) -> bool {
    match call(&get(&window().navigator(), "clipboard"), "writeText", &[&text.into()]) {
        Ok(written) => settle(written).await.is_ok(),
        Err(_) => false,
    }
}

thread_local! {
    static PENDING_COPIES: Cell<u32> = const { Cell::new(0) };
}

/// Whether the system clipboard has yet to get what was copied last.
pub fn is_copying() -> bool {
    PENDING_COPIES.get() > 0
}

/// Must be called in the key press or click; the picture may come later.
pub fn copy_png(bytes: impl Future<Output = Option<Blob>> + 'static) {
    let picture = wasm_bindgen_futures::future_to_promise(async {
        blob(&bytes.await.ok_or(JsValue::NULL)?.into(), "image/png").map(JsValue::from)
    });
    let item = ClipboardItem::new_with_record_from_str_to_blob_promise(&object(&[("image/png", &picture)]));
    let written =
        item.and_then(|item| call(&get(&window().navigator(), "clipboard"), "write", &[&Array::of1(&item)]));
    // Where the system refuses, the editor's own clipboard still has the pixels.
    PENDING_COPIES.set(PENDING_COPIES.get() + 1);
    spawn(async {
        let _ = settle(picture.into()).await;
        let _ = settle(written.unwrap_or_default()).await;
        PENDING_COPIES.set(PENDING_COPIES.get() - 1);
    });
}
