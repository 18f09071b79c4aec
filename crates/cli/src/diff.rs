//! `pixel-duet diff` says what has changed between two sprites.

use crate::outputs::Claims;
use crate::{files, git, print};
use pixel_duet_core::compare::{Diff, comparable};
use pixel_duet_core::document::Document;
use pixel_duet_core::ensure;
use pixel_duet_core::error::Result;
use pixel_duet_core::format::paths::{Output, at, extension};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 the same, 1 different, 2 trouble.")]
pub struct DiffOptions {
    old: PathBuf,
    new: PathBuf,
    /// Prints the changes as data
    #[arg(long)]
    json: bool,
    /// Draws each changed frame before and after, and the difference
    #[arg(short, long, value_name = "FILE.png")]
    output: Option<PathBuf>,
}

pub fn open(path: &Path) -> Result<Document> {
    let bytes = git::lfs::content_of(files::read(path)?).map_err(at(path))?;
    files::decode(&bytes, &Default::default()).map(comparable).map_err(at(path))
}

pub fn lines(diff: &Diff) -> String {
    diff.changes.iter().map(|change| format!("{}\n", change.text)).collect()
}

pub fn run(options: &DiffOptions) -> ExitCode {
    match compare(options) {
        Ok(diff) => {
            print(&if options.json { format!("{:#}\n", diff.to_json()) } else { lines(&diff) });
            u8::from(!diff.changes.is_empty()).into()
        }
        Err(error) => {
            eprintln!("pixel-duet: {}", error.message);
            2.into()
        }
    }
}

fn compare(DiffOptions { old, new, output, .. }: &DiffOptions) -> Result<Diff> {
    let diff = Diff::of(&open(old)?, &open(new)?);
    if let Some(path) = output {
        ensure!(
            extension(path) == "png",
            InvalidInput,
            "{}: the picture of a diff is a PNG, so its name must end in .png.",
            path.display()
        );
        let picture = Output::named(path, diff.picture()?);
        Claims::of_inputs(&[old.clone(), new.clone()]).write(&[picture])?;
    }
    Ok(diff)
}
