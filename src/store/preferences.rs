//! Keeps the person's preferences between visits.

use super::put;
use crate::platform::browser::{listen, media, page, recall, remember};
use leptos::prelude::*;
use pixel_duet_core::gesture::Preferences;
use pixel_duet_core::workspace::StoreScope;
use serde_json::{Map, Value};

/// `assets/boot.js` reads `dark` from here too, before the first paint.
const KEY: &str = "pixel-duet:preferences:v1";
const DARK_DEVICE: &str = "(prefers-color-scheme: dark)";

pub fn load() -> Preferences {
    let device_is_dark = media(DARK_DEVICE).is_some_and(|query| query.matches());
    Preferences { device_is_dark, ..recall(StoreScope::Device, KEY).unwrap_or_default() }
}

/// Calls back with whether the device is dark, each time that changes.
pub fn watch_device(changed: impl Fn(bool) + 'static) {
    if let Some(query) = media(DARK_DEVICE) {
        listen(&query.clone(), "change", move |_: web_sys::Event| changed(query.matches()));
    }
}

/// Shows new preferences. Only what differs is stored, so that an older tab cannot put another setting back.
pub fn publish(signal: RwSignal<Preferences>, new: Preferences) {
    let old = signal.get_untracked();
    if old == new {
        return;
    }
    let [before, after] = [old, new].map(|preferences| serde_json::to_value(preferences).unwrap_or_default());
    let mut stored: Map<String, Value> = recall(StoreScope::Device, KEY).unwrap_or_default();
    let changed = after.as_object().into_iter().flatten().filter(|(name, value)| before[name] != **value);
    stored.extend(changed.map(|(name, value)| (name.clone(), value.clone())));
    remember(StoreScope::Device, KEY, &stored);
    if let Some(root) = page().document_element() {
        let _ = root.set_attribute("data-theme", if new.is_dark() { "dark" } else { "light" });
    }
    put(signal, new);
}
