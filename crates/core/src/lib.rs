//! All of Pixel Duet that needs no browser, clock, file or randomness. `docs/architecture.md` explains the levels.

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
pub mod bound_file;
pub mod calling;
pub mod sharing;
// Level 5
pub mod workspace;
