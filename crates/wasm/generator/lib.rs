//! Starts the Generator.
#![cfg(target_arch = "wasm32")]

#[wasm_bindgen::prelude::wasm_bindgen]
pub async fn start() {
    pixel_duet_web::ui::start_generator().await;
}
