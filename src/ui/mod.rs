//! Leptos components. They read signals and call the stores; no pixel passes through them.

mod generator;
mod studio;
mod widgets;

use crate::platform::browser::{page, spawn};
use crate::store::generator::GeneratorStore;
use crate::store::studio::Studio;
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

pub fn start_studio() {
    show_crashes();
    spawn(async {
        let studio = Studio::start().await;
        mount_to_body(move || studio::workspace(studio));
    });
}

pub fn start_generator() {
    show_crashes();
    page().set_title("Pixel Duet Generator");
    spawn(async {
        let store = GeneratorStore::start().await;
        mount_to_body(move || generator::workspace(store));
    });
}
