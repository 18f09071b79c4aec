//! Pixel Duet without a screen: documents, edits, tools, file formats, saving and sharing.
//!
//! Nothing here uses a browser, a clock, a file or randomness by itself, so all of it runs in quick native tests.
//! Start at [`workspace`], which ties the rest together. The modules are in levels, and each imports only from
//! lower ones. `docs/architecture.md` has a diagram and a glossary.

// Level 0
pub mod color;
pub mod error;
pub mod geometry;
// Level 1
pub mod document;
pub mod raster;
// Level 2
mod annotation;
pub mod check;
pub mod edit;
// Level 3
pub mod agent;
pub mod format;
pub mod gesture;
pub mod replica;
// Level 4
pub mod bound_file;
pub mod calling;
pub mod compare;
pub mod project;
pub mod sharing;
// Level 5
pub mod workspace;
