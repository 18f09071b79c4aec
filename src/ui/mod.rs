//! Leptos components. They read signals and call the stores; no pixel passes through them.

mod generator;
mod studio;
mod widgets;

use crate::platform::browser::{page, spawn};
use crate::store::generator::Workshop;
use crate::store::studio::Studio;
use leptos::prelude::*;

fn show_crashes() {
    std::panic::set_hook(Box::new(|panic| {
        web_sys::console::error_1(&panic.to_string().into());
        let _ = page().get_element_by_id("crashed").map(|notice| notice.remove_attribute("hidden"));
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
        let workshop = Workshop::start().await;
        mount_to_body(move || generator::workspace(workshop));
    });
}
