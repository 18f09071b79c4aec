//! A person's work in a folder of files.
//!
//! The files belong to a workspace with no screen, the *server*. That is `pixel-duet open`, or a second workspace in the
//! page where the browser gives access to a folder. The page is its *client*. It opens a file's document straight from the
//! server's storage, as one more replica, and the server saves each step to the file by the same rules as an agent's.

mod client;
mod connection;
mod managing;
mod protocol;
mod server;

pub use client::FolderClient;
pub(super) use client::RemoteFile;
pub use protocol::{FileCommand, FileStatus, FolderStatus, Preview, proof_of_secret};
pub(super) use server::FolderServer;
