#![cfg(not(target_arch = "wasm32"))]
//! The file formats and stored forms, against public files and independent decoders.

#[path = "../support/data.rs"]
mod data;

mod archive;
mod aseprite;
mod conversion;
mod damage;
mod export;
mod gif;
mod memory;
mod palette;
mod piskel;
mod png;
mod round_trip;
mod stored;
mod support;
