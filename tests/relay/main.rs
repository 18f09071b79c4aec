//! Replicas and sync clients over simulated storage, with the real program as their relay and real databases behind it.

#[path = "../support/data.rs"]
mod data;
mod support;

mod crowding;
mod faults;
mod library;
mod links;
mod refusals;
mod serving;
mod simulation;
mod sizes;

use support::{dice, host};
