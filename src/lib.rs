//! Pixel Duet. A module imports only from lower levels; `docs/architecture.md` explains them.

// Level 0
pub mod color;
pub mod error;
pub mod geometry;
// Level 1
pub mod document;
pub mod raster;
// Level 2
pub mod edit;
// Level 3
pub mod agent;
pub mod format;
pub mod gesture;
pub mod replica;
// Level 4
pub mod calling;
pub mod sharing;
// Level 5
#[cfg(target_arch = "wasm32")]
pub mod platform;
#[cfg(all(feature = "program", not(target_arch = "wasm32")))]
pub mod program;
// Level 6
#[cfg(target_arch = "wasm32")]
pub mod store;
// Level 7
#[cfg(target_arch = "wasm32")]
pub mod ui;
