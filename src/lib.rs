//! The web app: the Studio and the Generator, as Leptos components over the core.
//!
//! `platform` wraps the browser's APIs, `store` turns the core's state into signals, and `ui` renders those. Each uses
//! only the ones before it. The crates in `crates/wasm` are the entry points.
#![cfg(target_arch = "wasm32")]

pub mod platform;
pub mod store;
pub mod ui;
