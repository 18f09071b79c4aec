//! Hands the page's WebMCP calls to the workspace, and shows whether an agent can call or is at work.

use super::{Studio, ports};
use crate::platform::browser::after;
use crate::platform::webmcp::{self, Registration, WebMcpCall};
use crate::store::put;
use futures::FutureExt;
use futures::channel::oneshot;
use leptos::prelude::*;
use pixel_duet_core::agent::studio::DEFINITIONS;
use pixel_duet_core::workspace::ToolCall;
use serde_json::{Value, json};

/// The status stays "working" across the gaps between quick calls.
const WORKING_MS: i32 = 900;

#[derive(Default)]
pub struct AgentStatus {
    pub registration: RwSignal<Registration>,
    pub working: RwSignal<bool>,
    calls: StoredValue<u32>,
}

/// The tools are registered while the document loads, and a call waits for it and for the tools' code.
pub async fn register_tools(starting: oneshot::Receiver<&'static Studio>) {
    let starting = starting.shared();
    let started = starting.clone();
    let handle = move |call: WebMcpCall| {
        let started = started.clone();
        async move {
            let Ok(studio) = started.await else { return Value::Null };
            match studio.lazy.load().await {
                Ok(module) => (module.answer_call)(studio, call).await,
                Err(error) => json!({"ok": false, "error": error}),
            }
        }
        .boxed_local()
    };
    let registration = webmcp::register(&DEFINITIONS, ports::CAPABILITIES, handle).await;
    if let Ok(studio) = starting.await {
        studio.agent.registration.set(registration);
    }
}

pub(super) async fn answer(studio: &'static Studio, WebMcpCall { name, input, signal }: WebMcpCall) -> Value {
    let status = &studio.agent;
    let number = status.calls.get_value() + 1;
    status.calls.set_value(number);
    put(status.working, true);
    let is_cancelled = Box::new(move || webmcp::is_aborted(&signal));
    let reply = studio.call(ToolCall { tool: name.into(), input, is_cancelled }).await;
    after(WORKING_MS, move || {
        if status.calls.get_value() == number {
            put(status.working, false);
        }
    });
    reply.result
}
