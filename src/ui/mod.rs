//! Leptos components. They read signals and call the stores; no pixel passes through them.

mod generator;
mod studio;
mod widgets;

use crate::platform::browser::{page, spawn, window};
use crate::store::generator::Workshop;
use crate::store::studio::Studio;
use leptos::prelude::*;

/// A page load is one workspace, so that an agent pays for only that one's tools.
pub fn start() {
    std::panic::set_hook(Box::new(|panic| {
        web_sys::console::error_1(&panic.to_string().into());
        let _ = page().get_element_by_id("crashed").map(|notice| notice.remove_attribute("hidden"));
    }));
    let query =
        window().location().search().and_then(|search| web_sys::UrlSearchParams::new_with_str(&search));
    let is_generator = query.ok().and_then(|query| query.get("mode")).is_some_and(|mode| mode == "generator");
    spawn(async move {
        if is_generator {
            let workshop = Workshop::start().await;
            page().set_title("Pixel Duet Generator");
            mount_to_body(move || generator::workspace(workshop));
        } else {
            let studio = Studio::start().await;
            mount_to_body(move || studio::workspace(studio));
        }
    });
}
