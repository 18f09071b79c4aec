//! All that the program does with git, which it runs as the person would.

pub mod drivers;
pub mod lfs;
pub mod repository;
pub mod setup;

use pixel_duet_core::error;
use pixel_duet_core::error::{Result, plain};
use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// Runs git in a folder, and returns what it prints.
fn git(folder: &Path, arguments: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Vec<u8>> {
    let failure = |cause: std::io::Error| error!(NotFound, "git does not run: {cause}.");
    let mut command = Command::new("git");
    // Otherwise a look at the status would lock the index, and make the person's own git command fail.
    command.env("GIT_OPTIONAL_LOCKS", "0").args(arguments).current_dir(folder);
    let mut process = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(failure)?;
    let pipe = process.stdin.take();
    let output = std::thread::scope(|scope| {
        scope.spawn(|| pipe.map(|mut pipe| pipe.write_all(input)));
        process.wait_with_output()
    });
    let output = output.map_err(failure)?;
    let cause = plain(String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or("it failed"));
    if output.status.success() { Ok(output.stdout) } else { Err(error!(NotFound, "git says: {cause}")) }
}

fn text_from_git(folder: &Path, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&git(folder, arguments, &[])?).into())
}
