//! Replicas over a simulated host.
#![cfg(not(target_arch = "wasm32"))]

mod dice;
mod host;
#[path = "../core/seeded.rs"]
mod seeded;
mod tab;

mod applying;
mod encoding;
mod library;
mod migration;
mod races;
mod simulation;
mod taking_back;
mod versions;
