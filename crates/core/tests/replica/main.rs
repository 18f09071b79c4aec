//! Replicas over a simulated host.

mod authors_view;
mod dice;
#[path = "../../../../tests/support/facts.rs"]
mod facts;
mod host;
#[path = "../editor/seeded.rs"]
mod seeded;
mod tab;

mod aligning;
mod applying;
mod encoding;
mod large_steps;
mod library;
mod meaning;
mod migration;
mod races;
mod saving;
mod simulation;
mod sprites;
mod taking_back;
mod versions;
