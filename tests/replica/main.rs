//! Replicas over a simulated host.
#![cfg(not(target_arch = "wasm32"))]

mod authors_view;
mod dice;
#[path = "../support/facts.rs"]
mod facts;
mod host;
#[path = "../core/seeded.rs"]
mod seeded;
mod tab;

mod applying;
mod encoding;
mod library;
mod meaning;
mod migration;
mod races;
mod saving;
mod simulation;
mod sprites;
mod taking_back;
mod versions;
