//! The worker that decodes and encodes files. `assets/worker.js` loads it on first use.
#![cfg(target_arch = "wasm32")]

#[wasm_bindgen::prelude::wasm_bindgen(js_name = runJob)]
pub async fn run_job(job: String, bytes: Vec<u8>, progress: js_sys::Function) -> js_sys::Object {
    pixel_duet_web::platform::codec_worker::run(&job, &bytes, &progress).await
}
