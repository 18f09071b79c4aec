//! The rules of a game's folder: which of its files are art, and how `pixel-duet.toml` says to build them.
//!
//! Nothing here reads or writes a file. The workspace and the command line do that.

pub mod atlas;
mod checks;
pub mod clients;
mod config;
mod glob;
mod ignore;
mod path_style;
mod plan;
mod starter;
mod template;
pub mod tree;

pub use checks::CheckTable;
pub use config::{CONFIG_FILE, Config, ExportRule};
pub use glob::Glob;
pub use ignore::IgnoreRules;
pub use path_style::PathStyle;
pub use plan::ExportPlan;
pub use starter::starter_config;
pub use template::Template;

use crate::format::paths;
use std::path::Path;

const SPRITES: [&str; 6] = ["aseprite", "ase", "piskel", "psd", "ora", "pxo"];
const PICTURES: [&str; 4] = ["png", "gif", "bmp", "tga"];

/// Whether it is a file with layers and frames, and not a mere picture.
pub fn is_sprite(path: &Path) -> bool {
    SPRITES.contains(&paths::extension(path).as_str())
}

pub fn is_art(path: &Path) -> bool {
    is_sprite(path) || PICTURES.contains(&paths::extension(path).as_str())
}

/// The file's name without its ending.
pub fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}
