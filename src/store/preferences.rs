//! Settings that outlive the page, kept apart from any artwork.

use crate::platform::browser::{Scope, page, recall, remember};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

/// `assets/boot.js` reads `dark` from here too, before the first paint.
const KEY: &str = "pixel-duet:preferences:v1";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub dark: bool,
    pub grid: bool,
    pub follow: bool,
    pub onion_skin: bool,
    pub panel: bool,
    pub timeline: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { dark: false, grid: true, follow: true, onion_skin: false, panel: true, timeline: true }
    }
}

impl Preferences {
    pub fn load() -> RwSignal<Self> {
        RwSignal::new(recall(Scope::Site, KEY).unwrap_or_default())
    }

    /// Flips one setting, and stores only that one, so that an older tab cannot put another back.
    pub fn toggle(signal: RwSignal<Self>, setting: fn(&mut Self) -> &mut bool) {
        let (mut current, mut stored) =
            (signal.get_untracked(), recall::<Self>(Scope::Site, KEY).unwrap_or_default());
        *setting(&mut current) ^= true;
        *setting(&mut stored) = *setting(&mut current);
        remember(Scope::Site, KEY, &stored);
        signal.set(current);
        let _ = page()
            .document_element()
            .map(|root| root.set_attribute("data-theme", if current.dark { "dark" } else { "light" }));
    }
}
