//! The native program, `pixel-duet`. Each of its commands has a module of that name.
//! Any other command line is read as Aseprite's, in `batch`.

mod atomic_write;
mod batch;
mod build;
mod check;
mod diff;
mod export;
mod files;
mod git;
mod info;
mod init;
mod mcp;
mod merge;
mod open;
mod outputs;
mod progress;
mod recover;
mod root;
mod serve;
mod shell;
mod site;
mod sqlite_host;
mod watcher;

use clap::{CommandFactory, Parser, Subcommand};
pub use site::PackedSite;
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// What Linux and macOS give a main thread. Windows gives an eighth of it.
const STACK_BYTES: usize = 8 << 20;

const INTRODUCTION: &str = "Pixel Duet is a pixel-art editor in which people and AI agents work on the same sprites. In your game's folder:

  pixel-duet init     sets the folder up: how its art is built, git, and your agent
  pixel-duet open     opens the editor on its sprites
  pixel-duet build    makes the sheets that the game loads
  pixel-duet check    finds stray pixels and other slips

pixel-duet --help lists every command.
";

const EXAMPLES: &str = "Examples:
  pixel-duet open                                   the editor on the art in this folder
  claude mcp add pixel-duet -- pixel-duet mcp       lets an agent work on the art in this folder
  pixel-duet build --check                          fails if an output of pixel-duet.toml is stale
  pixel-duet export art/hero.aseprite -o hero.gif --scale 4
  pixel-duet export art/*.aseprite -o build/{name}/{tag}-{frame}.png
  pixel-duet export art/*.aseprite -o build/atlas.png --format sheet --trim --watch
  pixel-duet info art/hero.aseprite --json
  pixel-duet check art                              finds faults in the sprites under art
  pixel-duet recover screenshot.jpg -o sprite.png
  pixel-duet diff old.aseprite new.aseprite -o review.png
  pixel-duet git-setup                              lets git diff and merge this repository's sprites
  pixel-duet -b hero.aseprite --sheet hero.png      Aseprite's command line; -b --help lists its options
  pixel-duet serve                                  the site and a relay at http://localhost:8080

Exit codes: 0 done, 1 failed, 2 wrong arguments.";

/// A pixel-art editor in which people and AI agents work on the same document
#[derive(Parser)]
#[command(name = "pixel-duet", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Sets a game's folder up: pixel-duet.toml, git and MCP clients
    Init(init::InitOptions),
    /// Opens the editor on a folder, whose files it saves in place
    Open(open::OpenOptions),
    /// Gives an agent the editor's tools over stdio, on the files under one folder
    Mcp(mcp::McpOptions),
    /// Runs the export rules of pixel-duet.toml
    Build(build::BuildOptions),
    /// Converts pictures and sprites
    #[command(after_help = EXAMPLES)]
    Export(export::ExportOptions),
    /// Prints a file's size, layers, frames, tags and slices
    Info(info::InfoOptions),
    /// Finds stray pixels, wrong colours and other faults in sprites
    Check(check::CheckOptions),
    /// Brings enlarged, smoothed or compressed pixel art back to its own pixels
    Recover(recover::RecoverOptions),
    /// Says what has changed between two sprites
    Diff(diff::DiffOptions),
    /// Merges two versions of a sprite, into OURS
    Merge(merge::MergeOptions),
    /// Makes git use diff and merge for this repository's sprites
    GitSetup,
    /// Serves the site, and a relay through which its visitors share documents
    Serve(serve::ServeOptions),
    /// Prints the script with which a shell completes these commands
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    GitDiff(git::drivers::DriverArguments),
    #[command(hide = true)]
    GitText(git::drivers::DriverArguments),
}

/// `site` is empty in a program that was built without it.
pub fn main(site: PackedSite) -> ExitCode {
    // The shells of Windows leave it to a program to expand `*.aseprite`.
    let arguments = Vec::from_iter(wild::args_os());
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || dispatch(arguments, site));
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(ExitCode::FAILURE)
}

fn dispatch(arguments: Vec<OsString>, site: PackedSite) -> ExitCode {
    let is_ours = |first: &str| {
        CliCommand::has_subcommand(first) || ["help", "-h", "--help", "-V", "--version"].contains(&first)
    };
    let result = match arguments.get(1) {
        None => {
            print(INTRODUCTION);
            Ok(ExitCode::SUCCESS)
        }
        Some(first) if is_ours(&first.to_string_lossy()) => {
            run(Arguments::parse_from(arguments).command, site)
        }
        Some(_) => batch::run(arguments).map(|()| ExitCode::SUCCESS).map_err(|error| error.message),
    };
    result.unwrap_or_else(|cause| {
        eprintln!("pixel-duet: {cause}");
        ExitCode::FAILURE
    })
}

fn run(command: CliCommand, site: PackedSite) -> Result<ExitCode, String> {
    match command {
        CliCommand::Init(options) => init::run(&options).map_err(|error| error.message)?,
        CliCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "pixel-duet", &mut script);
            print(&String::from_utf8_lossy(&script));
        }
        CliCommand::Open(options) => open::run(options, site)?,
        CliCommand::Build(options) => build::run(options)?,
        CliCommand::Mcp(options) => mcp::run(options, site)?,
        CliCommand::Export(options) => export::run(&options)?,
        CliCommand::Info(options) => info::run(&options)?,
        CliCommand::Check(options) => return check::run(options).map_err(|error| error.message),
        CliCommand::Recover(options) => recover::run(options).map_err(|error| error.message)?,
        CliCommand::Diff(options) => return Ok(diff::run(&options)),
        CliCommand::Merge(options) => merge::run(&options)?,
        CliCommand::GitSetup => git::setup::top_folder()
            .and_then(|top| git::setup::set_up(&top))
            .map_err(|error| error.message)?,
        CliCommand::Serve(options) => serve::run(options, site)?,
        CliCommand::GitDiff(arguments) => git::drivers::diff(&arguments),
        CliCommand::GitText(arguments) => git::drivers::text(&arguments),
    }
    Ok(ExitCode::SUCCESS)
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) {
    std::io::stdout().write_all(text.as_bytes()).ok();
}

/// Whether the name `pixel-duet` finds this very program.
fn is_on_path() -> bool {
    let name = format!("pixel-duet{}", std::env::consts::EXE_SUFFIX);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).find_map(|folder| folder.join(&name).canonicalize().ok());
    found.is_some() && found == std::env::current_exe().and_then(|own| own.canonicalize()).ok()
}

fn data_folder(given: Option<PathBuf>) -> Result<PathBuf, String> {
    given
        .or_else(|| Some(dirs::data_dir()?.join("pixel-duet")))
        .ok_or("there is no data folder. Give one with --data.".into())
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>, String> {
    use tokio::signal::unix::{SignalKind, signal};
    let listen = |kind| signal(kind).map_err(|error| format!("cannot listen for signals: {error}"));
    let (mut terminate, mut interrupt) = (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>, String> {
    Ok(async { tokio::signal::ctrl_c().await.unwrap_or(()) })
}
