//! Whole stories of people, agents, files and peers, on workspaces whose ports are in memory.

#[path = "../replica/dice.rs"]
#[allow(dead_code, reason = "only a part is used here")]
mod dice;
#[path = "../replica/host.rs"]
#[allow(dead_code, reason = "only a part is used here")]
mod host;
#[path = "../files/memory.rs"]
#[allow(dead_code, reason = "only a part is used here")]
mod memory;
mod ports;
mod relay;
mod shells;

mod building;
mod calls;
mod files_and_peers;
mod folders;
mod game;
mod library;
mod named_files;
mod tabs;
