//! `pixel-duet build`: runs the rules of `pixel-duet.toml`.

use crate::progress::Progress;
use crate::root::Root;
use crate::shell::NativeCodecs;
use crate::sqlite_host::SqliteHost;
use pixel_duet_core::project::CONFIG_FILE;
use pixel_duet_core::workspace::{Build, BuildMode, BuildReport, KeyValueStore};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct BuildOptions {
    /// The folder that has pixel-duet.toml [default: the working directory, or the nearest above it that has one]
    folder: Option<PathBuf>,
    /// Goes on, and builds again whenever a sprite or the rules change
    #[arg(long, conflicts_with = "check")]
    watch: bool,
    /// Writes nothing, and fails if an output is stale
    #[arg(long)]
    check: bool,
    /// Where it remembers what it has built [default: the platform's data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

/// The nearest folder from this one up that has the rules.
pub fn project_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(CONFIG_FILE).is_file())
}

async fn with_progress(mut build: Build<'_>) -> BuildReport {
    let total = build.jobs_left();
    let progress = Progress::new("built", total);
    while build.step().await {
        progress.show(total - build.jobs_left());
    }
    build.finish().await
}

pub fn run(options: BuildOptions) -> Result<(), String> {
    let folder = match options.folder {
        Some(folder) if folder.join(CONFIG_FILE).is_file() => folder,
        Some(folder) => return Err(format!("there is no {CONFIG_FILE} in {}.", folder.display())),
        None => {
            let here = std::env::current_dir()
                .map_err(|error| format!("cannot find the working directory: {error}"))?;
            project_of(&here).ok_or(format!("there is no {CONFIG_FILE} here or in a folder above."))?.into()
        }
    };
    let mut root = Root::open(Some(&folder))?;
    let watcher = options.watch.then(|| root.watch());
    let mode = if options.check { BuildMode::Check } else { BuildMode::Write };
    // With no memory of the last build, as where there is no home folder, it only takes longer.
    let memory = match mode {
        BuildMode::Write => {
            crate::data_folder(options.data).and_then(|data| SqliteHost::open(&data, &root)).ok()
        }
        BuildMode::Check => None,
    };
    let settings = memory.as_ref().map(|host| host as &dyn KeyValueStore);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    runtime.map_err(|error| format!("cannot start: {error}"))?.block_on(async {
        let mut last_faults = None;
        loop {
            let report = with_progress(Build::plan(&root, &NativeCodecs, settings, mode, None).await).await;
            report.warnings.iter().for_each(|warning| eprintln!("pixel-duet: {warning}"));
            let mut faults = Vec::from_iter(report.errors().map(|error| error.message.clone()));
            match mode {
                BuildMode::Write => report.changed.iter().for_each(|path| println!("{path}")),
                BuildMode::Check => faults.extend(
                    report.changed.iter().map(|path| format!("{path} is stale. Run pixel-duet build.")),
                ),
            }
            let faults = faults.join("\npixel-duet: ");
            let Some(watcher) = &watcher else { return if faults.is_empty() { Ok(()) } else { Err(faults) } };
            // Its own outputs are changes too, and the round that follows has nothing new to say.
            if last_faults.replace(faults.clone()).as_ref() != Some(&faults) {
                eprintln!("pixel-duet: {}", if faults.is_empty() { "built; watching" } else { &faults });
            }
            watcher.next_change().await;
        }
    })
}
