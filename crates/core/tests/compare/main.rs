//! Diff and merge. Every sprite goes through a file's bytes, so it has none of the ids that it was edited under.

#[path = "../../../../tests/support/data.rs"]
mod data;
#[path = "../../../../tests/support/sprite.rs"]
mod sprite;

mod conflicts;
mod craft;
mod diffs;
mod merges;
mod pictures;
mod properties;
mod support;
