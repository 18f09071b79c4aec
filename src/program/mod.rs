//! The native program, `pixel-duet`.

pub mod relay;
mod serve;
mod site;

use clap::{Parser, Subcommand};
use include_dir::Dir;
use std::process::ExitCode;

const EXAMPLES: &str = "Examples:
  pixel-duet serve                                  the site and a relay at http://localhost:8080
  pixel-duet serve --host 0.0.0.0 --data /srv/art   for other machines, behind a proxy that adds TLS
  pixel-duet serve --database postgres://db/art     one of several relays

Exit codes: 0 done, 1 failed, 2 wrong arguments.";

/// A pixel-art editor in which people and AI agents work on the same document
#[derive(Parser)]
#[command(name = "pixel-duet", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serves the site, and a relay through which its visitors share documents
    #[command(after_help = EXAMPLES)]
    Serve(serve::Options),
}

/// `site` is empty in a program that was built without it.
pub fn main(site: &'static Dir) -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Serve(options) => serve::run(options, site),
    };
    result.map_or_else(
        |cause| {
            eprintln!("pixel-duet: {cause}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
