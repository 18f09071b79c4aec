//! Leptos components. They read signals and call the stores; no pixel passes through them.

mod generator;
mod studio;
mod widgets;

pub use studio::LAZY_MODULE;

use crate::platform::browser::page;
use crate::store::generator::GeneratorStore;
use crate::store::studio::{FetchModule, Studio};
use leptos::prelude::*;

const WEBMCP_FLAG: &str = "--enable-features=WebMCP";
/// Reaches the Chrome that the person is in, and so their library.
const CONNECT_COMMAND: &str = "npx chrome-devtools-mcp@1.13 --autoConnect --categoryExperimentalWebmcp --no-usage-statistics --no-performance-crux";

fn show_crashes() {
    std::panic::set_hook(Box::new(|panic| {
        web_sys::console::error_1(&panic.to_string().into());
        if let Some(notice) = page().get_element_by_id("crashed") {
            let _ = notice.remove_attribute("hidden");
        }
    }));
}

/// Resolves once the controls are built and the second module has loaded.
pub async fn start_studio(fetch_module: FetchModule) {
    show_crashes();
    let studio = Studio::start(fetch_module).await;
    let parts = studio::Parts::default();
    mount_to_body(move || studio::workspace(studio, parts));
    parts.build(studio).await;
    studio.preload_features().await;
}

pub async fn start_generator() {
    show_crashes();
    page().set_title("Pixel Duet Generator");
    let store = GeneratorStore::start().await;
    mount_to_body(move || generator::workspace(store));
}
