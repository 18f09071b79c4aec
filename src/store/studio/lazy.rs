//! The code that a first stroke does not need. In the site it is a second wasm module, which loads after the controls.

use super::{Studio, agent, sample};
use crate::platform::webmcp::WebMcpCall;
use crate::store::put;
use leptos::prelude::*;
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::{Dialog, DocumentEpoch};
use pixel_duet_core::error;
use pixel_duet_core::error::Result;
use pixel_duet_core::replica::Task;
use pixel_duet_core::workspace::LazyFeatures;
use serde_json::Value;
use wasm_bindgen::JsValue;

/// The entry points of the second module. The build moves into it whatever is reached only through these.
pub struct LazyModule {
    pub views: LazyViews,
    pub(super) workspace: LazyFeatures,
    pub(super) answer_call: fn(&'static Studio, WebMcpCall) -> Task<Value>,
    pub(super) open_local_folder: fn(&'static Studio, JsValue) -> Task<Result<()>>,
    pub(super) sample: fn() -> Result<Document>,
}

pub struct LazyViews {
    pub dialog: fn(&'static Studio, Dialog, DocumentEpoch) -> DialogContent,
    pub compare: fn(&'static Studio) -> AnyView,
    pub check: fn(&'static Studio) -> AnyView,
}

/// A dialog's title, its body, and a selector for what gets the focus.
pub type DialogContent = (&'static str, Vec<AnyView>, &'static str);

impl LazyModule {
    pub const fn with(views: LazyViews) -> Self {
        Self {
            views,
            workspace: LazyFeatures::ALL,
            answer_call: |studio, call| Box::pin(agent::answer(studio, call)),
            open_local_folder: |studio, handle| Box::pin(studio.open_local_folder(handle)),
            sample,
        }
    }
}

/// Makes one attempt to get the module. Attempts at the same time share a download, and a success is kept.
pub type FetchModule = fn() -> Task<Option<&'static LazyModule>>;

#[derive(Clone, Copy)]
pub struct LazyLoader {
    pub module: RwSignal<Option<&'static LazyModule>>,
    /// Whether the latest attempt failed.
    pub has_failed: RwSignal<bool>,
    fetch: FetchModule,
}

impl LazyLoader {
    pub fn new(fetch: FetchModule) -> Self {
        Self { module: RwSignal::new(None), has_failed: RwSignal::new(false), fetch }
    }

    pub async fn load(self) -> Result<&'static LazyModule> {
        let module = (self.fetch)().await;
        put(self.has_failed, module.is_none());
        if module.is_some() && !self.is_loaded() {
            self.module.set(module);
        }
        module.ok_or_else(|| {
            error!(Busy, "Part of the editor could not be downloaded. Check the connection, and try again.")
        })
    }

    pub fn is_loaded(self) -> bool {
        self.module.get_untracked().is_some()
    }
}
