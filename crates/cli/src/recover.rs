//! `pixel-duet recover` brings enlarged pixel art back to its own pixels.

use crate::outputs::Claims;
use crate::{files, print};
use pixel_duet_core::document::exchange::{Export, GridRecovery, ImportOptions, Imported};
use pixel_duet_core::error::{Result, counted};
use pixel_duet_core::format::paths::{self, at};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct RecoverOptions {
    input: PathBuf,
    /// Its extension picks the format
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// The art's own size, if the one that is found is wrong
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = parse_size)]
    size: Option<[i32; 2]>,
    /// Makes a flat background transparent
    #[arg(long)]
    remove_background: bool,
}

fn parse_size(text: &str) -> std::result::Result<[i32; 2], &'static str> {
    let sides = text
        .split_once(['x', 'X', '×', ','])
        .and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    sides.ok_or("expected a size such as 32x24")
}

pub fn run(RecoverOptions { input, output, size, remove_background }: RecoverOptions) -> Result<()> {
    let format = paths::format_for(&output, None)?;
    let recovery = GridRecovery::Apply { clears_background: remove_background };
    let options = ImportOptions { recovery, size, ..ImportOptions::default() };
    let Imported { document, report } = files::decode(&files::read(&input)?, &options).map_err(at(&input))?;
    let (outputs, warnings) =
        paths::encode(&document, Export { format, ..Export::whole(&document) }, &output)?;
    Claims::of_inputs(&[input]).write(&outputs)?;
    report.notices.iter().chain(&warnings).for_each(|warning| eprintln!("pixel-duet: {warning}"));
    let [width, height] = report.source_size;
    print(&match report.grid {
        Some(grid) => {
            let [columns, rows] = grid.size();
            let offer = if grid.has_background && !remove_background {
                ". --remove-background clears its flat background"
            } else {
                ""
            };
            format!("{width}×{height} -> {columns}×{rows}, {}{offer}\n", counted(report.colors, "colour"))
        }
        None => format!(
            "No grid of enlarged pixels was found, so it is left at {width}×{height}. --size gives it one.\n"
        ),
    });
    Ok(())
}
