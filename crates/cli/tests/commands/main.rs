//! `pixel-duet build`, `export`, `info` and Aseprite's command line, run as a build script runs them.

#[path = "../../../../tests/support/data.rs"]
mod data;
#[path = "../../../../tests/support/folder.rs"]
mod folder;

mod batch;
mod building;
mod exporting;
mod support;
