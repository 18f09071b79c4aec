//! `pixel-duet build`, `export` and `info`, run as a build script runs them.

#[path = "../../../../tests/support/data.rs"]
mod data;
#[path = "../../../../tests/support/folder.rs"]
mod folder;

mod building;
mod exporting;
mod support;
