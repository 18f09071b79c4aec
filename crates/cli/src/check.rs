//! `pixel-duet check` finds faults in sprites.

use crate::build::project_of;
use crate::progress::Progress;
use crate::root::Root;
use crate::shell::NativeCodecs;
use crate::{files, print};
use futures::executor::block_on;
use pixel_duet_core::check::{CheckRules, Level, check, unreadable_file};
use pixel_duet_core::error;
use pixel_duet_core::error::{Result, counted, plain};
use pixel_duet_core::project::Glob;
use pixel_duet_core::workspace::{ProjectChecks, find_sources, text_of};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 no error, though there may be hints; 1 an error.")]
pub struct CheckOptions {
    /// Files, or folders whose art is checked [default: the working directory]
    paths: Vec<PathBuf>,
    /// Prints the findings as data
    #[arg(long)]
    json: bool,
}

struct Line {
    level: Level,
    text: String,
    data: Value,
}

/// Each file that a path stands for, with the rules of the nearest `pixel-duet.toml` above it.
fn subjects(given: &Path) -> Result<Vec<(PathBuf, CheckRules)>> {
    let whole = dunce::canonicalize(Path::new(".").join(given)).map_err(files::failure(given))?;
    let folder = if whole.is_dir() { &whole } else { whole.parent().unwrap_or(&whole) };
    let project = project_of(folder).unwrap_or(folder);
    let root = Root::open(Some(project)).map_err(|cause| error!(NotFound, "{cause}"))?;
    let checks = block_on(ProjectChecks::load(&root, &NativeCodecs))?;
    let within = text_of(whole.strip_prefix(project).unwrap_or(&whole));
    if !whole.is_dir() {
        return Ok(vec![(given.into(), checks.rules_for(&within))]);
    }
    let start = if within.is_empty() { within } else { within + "/" };
    let sources =
        block_on(find_sources(&root, &NativeCodecs, &Glob::new(&format!("{}**/*", Glob::escape(&start)))?))?;
    Ok(sources
        .iter()
        .map(|path| (given.join(path.strip_prefix(&start).unwrap_or(path)), checks.rules_for(path)))
        .collect())
}

fn lines_for(path: &Path, rules: &CheckRules) -> Vec<Line> {
    let file = plain(&path.display().to_string());
    let document = match files::read(path).and_then(|bytes| files::decode(&bytes, &Default::default())) {
        Ok(imported) => imported.document,
        Err(error) => {
            let data = unreadable_file(&file, &error);
            return vec![Line {
                level: Level::Error,
                text: format!("{file}: error: {}", error.message),
                data,
            }];
        }
    };
    let line = |finding: &pixel_duet_core::check::Finding| {
        let place = Some(finding.place_in_words(&document)).filter(|place| !place.is_empty());
        let place = place.map(|place| format!(": {place}")).unwrap_or_default();
        let text =
            format!("{file}{place}: {}: {} [{}]", finding.level.name(), finding.text, finding.rule.name());
        Line { level: finding.level, text, data: finding.to_json(&document, Some(&file)) }
    };
    check(&document, rules).iter().map(line).collect()
}

pub fn run(CheckOptions { paths, json }: CheckOptions) -> Result<ExitCode> {
    let paths = if paths.is_empty() { vec![PathBuf::new()] } else { paths };
    let subjects = paths.iter().map(|path| subjects(path)).collect::<Result<Vec<_>>>()?.concat();
    let (mut lines, progress) = (Vec::new(), Progress::new("checked", subjects.len()));
    for (done, (path, rules)) in subjects.iter().enumerate() {
        progress.show(done);
        lines.extend(lines_for(path, rules));
    }
    drop(progress);
    let errors = lines.iter().filter(|line| line.level == Level::Error).count();
    let hints = lines.len() - errors;
    print(&if json {
        let findings = Vec::from_iter(lines.into_iter().map(|line| line.data));
        format!(
            "{:#}\n",
            json!({"checked": subjects.len(), "errors": errors, "hints": hints, "findings": findings})
        )
    } else {
        let summary = format!(
            "{}: {}, {}\n",
            counted(subjects.len(), "file"),
            counted(errors, "error"),
            counted(hints, "hint")
        );
        lines.into_iter().map(|line| line.text + "\n").chain([summary]).collect()
    });
    Ok(u8::from(errors > 0).into())
}
