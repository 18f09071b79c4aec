//! Decodes and encodes files in a worker. The page stays live, Cancel is immediate, and the codecs are
//! not part of the first download.

use super::browser::{SliceTimer, after, get, log, object};
use super::transfer::blob_in_slices;
use futures::StreamExt;
use js_sys::{Array, Uint8Array};
use pixel_duet_core::document::exchange::{Export, ExportedFile, ImportOptions, Imported};
use pixel_duet_core::document::{Document, TILE_BYTES};
use pixel_duet_core::error;
use pixel_duet_core::error::{Error, Result};
use pixel_duet_core::format::Progress;
use pixel_duet_core::format::archive::ArchiveEntry;
use pixel_duet_core::replica::encoding::{pack_entries, pack_in_parts, unpack, unpack_entries};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, Worker};

/// wasm memory never shrinks, so a worker that has handled more than this is not kept.
const LARGE_JOB: usize = 4 << 20;
/// Time enough to take a result in.
const RESULT_MS: i32 = 500;

#[derive(Serialize, Deserialize)]
pub enum CodecJob {
    Import(ImportOptions),
    /// With whether a sheet is zipped.
    Export(Export, bool),
    Zip,
    Unzip,
}

/// Stops when dropped, so dropping a job's future cancels it.
struct Running(Worker);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.set_onmessage(None);
        self.0.set_onerror(None);
        self.0.terminate();
    }
}

thread_local! {
    static IDLE: RefCell<Option<Running>> = const { RefCell::new(None) };
}

fn stopped(cause: &JsValue) -> Error {
    log(cause);
    error!(
        UnsupportedFile,
        "The part of Pixel Duet that reads and writes files could not be loaded, or ran out of memory. Check the connection, then try again."
    )
}

/// A document can be hundreds of megabytes, so it is copied in slices, and straight out of wasm memory.
async fn packed(document: &Document) -> Uint8Array {
    let mut pace = SliceTimer::start();
    let (start, tiles) = pack_in_parts(document);
    let payload = Uint8Array::new_with_length((start.len() + tiles.len() * TILE_BYTES) as u32);
    let mut end = 0;
    for part in [&start[..]].into_iter().chain(tiles.iter().map(|tile| tile.bytes())) {
        pace.give_way().await;
        payload.subarray(end, end + part.len() as u32).copy_from(part);
        end += part.len() as u32;
    }
    payload
}

async fn run<T: DeserializeOwned>(
    job: CodecJob,
    payload: Uint8Array,
    progress: Progress<'_>,
) -> Result<(T, Uint8Array)> {
    let (sender, mut events) = futures::channel::mpsc::unbounded();
    let forward = Closure::<dyn Fn(JsValue)>::new(move |event| {
        // Nobody listens once the job is cancelled.
        let _ = sender.unbounded_send(event);
    });
    let worker = IDLE
        .take()
        .map_or_else(|| Worker::new("worker.js").map(Running), Ok)
        .map_err(|cause| stopped(&cause))?;
    worker.0.set_onmessage(Some(forward.as_ref().unchecked_ref()));
    worker.0.set_onerror(Some(forward.as_ref().unchecked_ref()));
    let size = payload.length() as usize;
    let message =
        object(&[("job", &serde_json::to_string(&job).unwrap_or_default().into()), ("bytes", &payload)]);
    worker
        .0
        .post_message_with_transfer(&message, &Array::of1(&payload.buffer()))
        .map_err(|cause| stopped(&cause))?;
    loop {
        let event = events.next().await.unwrap_or_default();
        let data = get(&event, "data");
        if let Some(share) = data.as_f64() {
            progress(share);
            continue;
        }
        let json = get(&data, "json")
            .as_string()
            .ok_or_else(|| stopped(if data.is_undefined() { &event } else { &data }))?;
        let result = get(&data, "bytes").unchecked_into::<Uint8Array>();
        worker.0.set_onmessage(None);
        worker.0.set_onerror(None);
        if size + (result.length() as usize) < LARGE_JOB {
            IDLE.set(Some(worker));
        } else {
            // While its memory is being freed the page can get none, and it needs some for the result.
            after(RESULT_MS, move || drop(worker));
        }
        let reply: Result<T> =
            serde_json::from_str(&json).map_err(|cause| stopped(&cause.to_string().into()))?;
        return reply.map(|value| (value, result));
    }
}

pub async fn import(bytes: &[u8], options: ImportOptions, progress: Progress<'_>) -> Result<Imported> {
    let (report, packed) = run(CodecJob::Import(options), bytes.into(), progress).await?;
    Ok(Imported { document: unpack(&packed.to_vec())?, report })
}

pub async fn export(document: &Document, export: Export, zipped: bool) -> Result<ExportedFile> {
    let (file, bytes) = run_export(document, export, zipped, &|_| ()).await?;
    Ok(ExportedFile { bytes: bytes.to_vec(), ..file })
}

/// The file, and apart from it its bytes, which a download does not need in wasm memory. A sheet is zipped.
pub async fn export_apart(
    document: &Document,
    export: Export,
    progress: Progress<'_>,
) -> Result<(ExportedFile, Blob)> {
    let (file, bytes) = run_export(document, export, true, progress).await?;
    Ok((file, blob_in_slices(bytes).await?))
}

async fn run_export(
    document: &Document,
    export: Export,
    zipped: bool,
    progress: Progress<'_>,
) -> Result<(ExportedFile, Uint8Array)> {
    let mut wanted = document.clone();
    let is_left_out = |frame| document.frame_index(frame).is_ok() && !export.frames.contains(&frame);
    for (place, _) in document.cels().filter(|(place, _)| is_left_out(place.frame)) {
        wanted.set_cel(place, Default::default());
    }
    run(CodecJob::Export(export, zipped), packed(&wanted).await, progress).await
}

pub async fn zip(entries: Vec<ArchiveEntry>) -> Result<Blob> {
    let ((), bytes) = run(CodecJob::Zip, pack_entries(entries)[..].into(), &|_| ()).await?;
    blob_in_slices(bytes).await
}

/// The files of a backup.
pub async fn unzip(bytes: &[u8]) -> Result<Vec<ArchiveEntry>> {
    let ((), packed) = run(CodecJob::Unzip, bytes.into(), &|_| ()).await?;
    unpack_entries(&packed.to_vec())
}
