//! `pixel-duet export` and `info`, run as a build script runs them; and how a file's changes are told from its document.
#![cfg(not(target_arch = "wasm32"))]

#[path = "../support/data.rs"]
mod data;
#[path = "../replica/dice.rs"]
#[allow(dead_code, reason = "only a part is used here")]
mod dice;
#[path = "../support/folder.rs"]
mod folder;

mod aligning;
mod exporting;
