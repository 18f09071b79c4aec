//! `pixel-duet build`, `export`, `info`, `diff`, `merge` and Aseprite's command line, run as a build script runs them.

#[path = "../../../../tests/support/data.rs"]
mod data;
#[path = "../../../../tests/support/folder.rs"]
mod folder;
#[path = "../../../../tests/support/sprite.rs"]
mod sprite;

mod batch;
mod building;
mod comparing;
mod craft;
mod exporting;
mod first_minutes;
mod git;
mod support;
