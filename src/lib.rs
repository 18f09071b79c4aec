//! Pixel Duet. A module imports only from lower levels; `docs/architecture.md` explains them.

// Levels 0 to 4
pub use pixel_duet_core::*;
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
