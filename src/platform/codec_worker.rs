//! The worker's side of [`super::codecs`].

use super::browser::{log, object, settle};
use super::codecs::CodecJob;
use super::transfer::blob;
use js_sys::{Function, Object, Uint8Array};
use pixel_duet_core::document::Image;
use pixel_duet_core::error;
use pixel_duet_core::error::Result;
use pixel_duet_core::format::{self, FileKind, Progress, archive};
use pixel_duet_core::replica::encoding::{pack, pack_entries, unpack, unpack_entries};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use web_sys::{ImageBitmap, OffscreenCanvas, OffscreenCanvasRenderingContext2d, WorkerGlobalScope};

pub async fn run(job: &str, bytes: &[u8], progress: &Function) -> Object {
    let report = |share: f64| drop(progress.call1(&JsValue::NULL, &share.into()));
    let (json, bytes) = match work(job, bytes, &report).await {
        Ok((value, bytes)) => (json!({"Ok": value}), bytes),
        Err(error) => (json!({"Err": error}), Vec::new()),
    };
    object(&[("json", &json.to_string().into()), ("bytes", &Uint8Array::from(&bytes[..]))])
}

async fn work(job: &str, bytes: &[u8], progress: Progress<'_>) -> Result<(Value, Vec<u8>)> {
    match serde_json::from_str(job).map_err(|_| {
        error!(UnsupportedFile, "Pixel Duet has been updated. Reload the page, then try again.")
    })? {
        CodecJob::Export(export, zipped) => {
            format::export(&unpack(bytes)?, &export, zipped, progress).map(|file| (json!(file), file.bytes))
        }
        CodecJob::Zip => Ok((Value::Null, archive::write(&unpack_entries(bytes)?)?)),
        CodecJob::Unzip => Ok((Value::Null, pack_entries(archive::backup(bytes)?))),
        CodecJob::Import(options) => {
            let imported = if format::recognise(bytes)? == FileKind::Photo {
                format::check_photo(bytes)?;
                let image = decode_photo(bytes).await.map_err(|cause| {
                    log(&cause);
                    error!(UnsupportedFile, "The JPEG or WebP file is damaged or cut short.")
                })?;
                format::import_photo(&image, &options, progress)?
            } else {
                format::import(bytes, &options, progress)?
            };
            Ok((json!(imported.report), pack(&imported.document)))
        }
    }
}

/// The browser turns the picture the right way up, and applies its colour profile.
async fn decode_photo(bytes: &[u8]) -> std::result::Result<Image, JsValue> {
    let scope: WorkerGlobalScope = js_sys::global().unchecked_into();
    let decoding = scope.create_image_bitmap_with_blob(&blob(&Uint8Array::from(bytes), "")?)?;
    let bitmap: ImageBitmap = settle(decoding.into()).await?.unchecked_into();
    let (width, height) = (bitmap.width(), bitmap.height());
    let context: OffscreenCanvasRenderingContext2d =
        OffscreenCanvas::new(width, height)?.get_context("2d")?.ok_or("no canvas")?.unchecked_into();
    context.draw_image_with_image_bitmap(&bitmap, 0.0, 0.0)?;
    let pixels = context.get_image_data(0.0, 0.0, width.into(), height.into())?.data();
    Image::from_rgba(width, height, &pixels).ok_or_else(|| "it has no pixels".into())
}
