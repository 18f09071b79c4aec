//! Brief messages to the person.

use crate::platform::browser::after;
use crate::platform::transfer::DownloadLink;
use leptos::prelude::*;
use pixel_duet_core::error::{Error, Result};
use pixel_duet_core::workspace::Notice;
use std::sync::Arc;
use wasm_bindgen::JsValue;

#[derive(Clone, Debug, PartialEq)]
pub struct Toast {
    pub text: String,
    pub is_error: bool,
    pub download: Option<Arc<DownloadLink>>,
    /// The name of a button that goes with it.
    pub action: Option<&'static str>,
}

#[derive(Clone, Copy, Default)]
pub struct Notices {
    pub toast: RwSignal<Option<Toast>>,
    shown: StoredValue<u32>,
}

impl Notices {
    fn show(self, toast: Toast) {
        let reading_time = 2500
            + 50 * toast.text.len() as i32
            + if toast.is_error || toast.download.is_some() || toast.action.is_some() { 4000 } else { 0 };
        let number = self.shown.get_value() + 1;
        self.shown.set_value(number);
        self.toast.set(Some(toast));
        after(reading_time, move || {
            if self.shown.get_value() == number {
                self.toast.set(None);
            }
        });
    }

    pub fn show_notice(self, Notice { text, is_error, action }: Notice) {
        self.show(Toast { text, is_error, download: None, action });
    }

    pub fn say(self, text: impl Into<String>) {
        self.show_notice(Notice::plain(text));
    }

    pub fn refuse(self, error: Error) {
        self.show_notice(Notice::of_error(error));
    }

    /// Shows the error, if there is one.
    pub fn check<T>(self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.refuse(error)).ok()
    }

    /// The person has gone on to something else. A link stays for its time.
    pub fn dismiss(self) {
        if self.toast.with_untracked(|toast| toast.as_ref().is_some_and(|toast| toast.download.is_none())) {
            self.toast.set(None);
        }
    }

    /// Starts a download, and shows its link with any warnings.
    pub fn offer(self, name: &str, media_type: &str, content: impl Into<JsValue>, warnings: &[String]) {
        if let Some(download) = self.check(DownloadLink::start(name, media_type, &content.into())) {
            let text =
                format!("The file is ready. If no download starts, use its link. {}", warnings.join(" "));
            self.show(Toast { text, is_error: false, download: Some(Arc::new(download)), action: None });
        }
    }
}
