//! Starts the Studio.
#![cfg(target_arch = "wasm32")]

use pixel_duet_web::store::studio::LazyModule;
use pixel_duet_web::ui::{LAZY_MODULE, start_studio};
use wasm_split_helpers::SplitLoaderError;

/// Resolves once all of the Studio has loaded.
#[wasm_bindgen::prelude::wasm_bindgen]
pub async fn start() {
    start_studio(|| Box::pin(async { lazy_module().await.ok() })).await;
}

/// The attribute makes it async.
#[cfg(split)]
#[wasm_split_helpers::wasm_split(lazy, fallible)]
fn lazy_module() -> Result<&'static LazyModule, SplitLoaderError> {
    Ok(&LAZY_MODULE)
}

#[cfg(not(split))]
async fn lazy_module() -> Result<&'static LazyModule, SplitLoaderError> {
    Ok(&LAZY_MODULE)
}
