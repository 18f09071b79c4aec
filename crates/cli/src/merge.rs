//! `pixel-duet merge` merges two versions of a sprite, and is git's merge driver.

use crate::git::lfs;
use crate::{files, outputs};
use pixel_duet_core::compare::merge_files;
use pixel_duet_core::error::{Result, counted, plain};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 merged, 1 there are conflicts or the files cannot be merged.")]
pub struct MergeOptions {
    /// The version that both sides started from
    base: PathBuf,
    ours: PathBuf,
    theirs: PathBuf,
    /// Where the result goes, instead of into OURS
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// What to call the file in messages. Git gives its drivers temporary files
    #[arg(long)]
    name: Option<PathBuf>,
}

pub fn run(options: &MergeOptions) -> std::result::Result<(), String> {
    let name = plain(&options.name.as_ref().unwrap_or(&options.ours).to_string_lossy());
    let (is_written, conflicts) = merge(options, &name)
        .map_err(|error| format!("{name} was not merged, and is as it was. {}", error.message))?;
    match (conflicts, is_written) {
        (0, _) => Ok(()),
        (count, true) => Err(format!(
            "{name} has {}. Ours shows, and each has a note in the sprite that lets you take theirs.",
            counted(count, "conflict")
        )),
        (count, false) => Err(format!(
            "{name} has {}, and is as it was, since a PNG cannot hold both versions.",
            counted(count, "conflict")
        )),
    }
}

/// Returns whether the result was written, and how many conflicts there are.
fn merge(
    MergeOptions { base, ours, theirs, output, .. }: &MergeOptions,
    name: &str,
) -> Result<(bool, usize)> {
    let stored = [files::read(base)?, files::read(ours)?, files::read(theirs)?];
    let is_in_lfs = stored[1..].iter().any(|bytes| lfs::is_pointer(bytes));
    let [base, own, theirs] = stored.map(lfs::content_of);
    let (merged, report) = merge_files([&base?, &own?, &theirs?])?;
    let is_written = merged.is_some();
    if let Some(bytes) = merged {
        let bytes = if is_in_lfs && output.is_none() { lfs::store(&bytes)? } else { bytes };
        outputs::write(output.as_ref().unwrap_or(ours), &bytes)?;
    }
    report.notices.iter().for_each(|notice| eprintln!("{name}: {notice}"));
    report.conflicts.iter().for_each(|conflict| eprintln!("{name}: conflict: {conflict}"));
    Ok((is_written, report.conflicts.len()))
}
