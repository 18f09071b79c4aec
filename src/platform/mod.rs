//! The browser: the canvas element, storage, WebMCP, the codec worker and downloads.

pub mod browser;
pub mod canvas;
pub mod client_id;
pub mod codec_worker;
pub mod codecs;
pub mod database;
pub mod file_system;
mod flattened;
pub mod folder_store;
pub mod host;
pub mod network;
mod pictures;
pub mod surface;
pub mod transfer;
pub mod turns;
pub mod webmcp;
