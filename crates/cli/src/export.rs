//! `pixel-duet export`: converts the files that it is given, on all cores.

use super::files;
use super::outputs::Claims;
use super::progress::Progress;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::exchange::{FileFormat, JSON_FORMS, Layout, TrimUnit};
use pixel_duet_core::error::{Error, Result};
use pixel_duet_core::format::paths::{self, at};
use pixel_duet_core::format::{self, FileKind, FrameReader, palette};
use pixel_duet_core::project::atlas::AtlasPart;
use pixel_duet_core::project::{ExportPlan, Template};
use serde::Serialize;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

const WATCH_EVERY: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct ExportOptions {
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// Its extension picks the format. {name}, {dir}, {tag}, {layer}, {frame} and {variant} in it split the output
    #[arg(short, long, value_name = "PATH")]
    output: Template,
    /// Goes on, and exports again whenever an input changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    tool: ToolInput,
}

#[derive(clap::Args, Serialize)]
#[serde(rename_all = "camelCase")]
struct ToolInput {
    /// Several inputs with sheet make one atlas
    #[arg(long, value_parser = FileFormat::NAMES.to_vec())]
    format: Option<String>,
    #[arg(long, default_value_t = 1)]
    scale: i32,
    #[arg(long, value_name = "X0,Y0,X1,Y1", value_delimiter = ',', allow_hyphen_values = true)]
    region: Option<Vec<i32>>,
    /// Only this layer, hidden or not. It can be given several times
    #[arg(long = "layer", value_name = "NAME")]
    layers: Option<Vec<String>>,
    /// From 1, such as 2,4-6, or a tag
    #[arg(long, visible_alias = "tag", value_name = "FRAMES")]
    frame: Option<String>,
    /// In the colours of this variant
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    #[arg(long, help_heading = "Sheets", value_parser = Layout::NAMES)]
    layout: Option<String>,
    #[arg(long, help_heading = "Sheets")]
    columns: Option<i32>,
    #[arg(long, help_heading = "Sheets")]
    padding: Option<i32>,
    /// How many times each frame's edge is repeated around it
    #[arg(long, help_heading = "Sheets")]
    extrude: Option<i32>,
    /// Cuts each frame to its art
    #[arg(long, help_heading = "Sheets")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    trim: bool,
    /// Equal frames have one rectangle
    #[arg(long, help_heading = "Sheets")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    share: bool,
    /// Trims all the frames of a tag, or of the sprite, to one rectangle
    #[arg(long, help_heading = "Sheets", value_name = "UNIT", value_parser = TrimUnit::NAMES)]
    trim_by: Option<String>,
    /// Each layer has frames of its own
    #[arg(long, help_heading = "Sheets")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    split_layers: bool,
    /// Whether the JSON has the frames by name or in a list
    #[arg(long, help_heading = "Sheets", value_name = "FORM", value_parser = JSON_FORMS)]
    json: Option<String>,
    /// Such as {title}-{tag}-{tagframe}. By default a frame's name is its number
    #[arg(long, help_heading = "Sheets", value_name = "FORMAT")]
    frame_name: Option<String>,
    /// Goes before each frame's name
    #[arg(long, help_heading = "Sheets")]
    prefix: Option<String>,
}

pub fn run(options: &ExportOptions) -> std::result::Result<(), String> {
    let stamps = || {
        Vec::from_iter(
            options
                .inputs
                .iter()
                .map(|input| files::stamp(input.metadata().map(cap_std::fs::Metadata::from_just_metadata))),
        )
    };
    loop {
        let seen = stamps();
        let errors = ExportRun::of(options).export_all();
        let causes = Vec::from_iter(errors.into_iter().map(|error| error.message)).join("\npixel-duet: ");
        match (options.watch, causes.is_empty()) {
            (false, true) => return Ok(()),
            (false, false) => return Err(causes),
            (true, true) => eprintln!("pixel-duet: exported; watching"),
            (true, false) => eprintln!("pixel-duet: {causes}"),
        }
        while stamps() == seen {
            std::thread::sleep(WATCH_EVERY);
        }
    }
}

struct ExportRun<'a> {
    inputs: &'a [PathBuf],
    plan: ExportPlan,
    claims: Claims,
}

/// Does so many jobs on all cores. The results are in their order.
fn in_parallel<T: Send>(count: usize, cores: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let progress = Progress::new("exported", count);
    let worker = || {
        let jobs = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|job| *job < count);
        let run = |job: usize| {
            progress.show(job);
            (job, work(job))
        };
        Vec::from_iter(jobs.map(run))
    };
    let mut results: Vec<(usize, T)> = std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..cores.min(count)).map(|_| scope.spawn(worker)));
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    results.sort_by_key(|(job, _)| *job);
    results.into_iter().map(|(_, result)| result).collect()
}

impl<'a> ExportRun<'a> {
    fn of(ExportOptions { inputs, output, tool, .. }: &'a ExportOptions) -> Self {
        Self { inputs, plan: ExportPlan::new(output.clone(), json!(tool)), claims: Claims::of_inputs(inputs) }
    }

    fn export_all(&self) -> Vec<Error> {
        let Self { inputs, plan, .. } = self;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if inputs.len() > 1 && plan.joins_inputs() != Ok(false) {
            return Vec::from_iter(self.export_atlas(cores).err());
        }
        // A document cannot cross threads, so cores that share one input each decode it.
        let shares = if plan.output.splits_by().is_some() { (cores / inputs.len()).max(1) } else { 1 };
        let results = in_parallel(inputs.len() * shares, cores, |job| {
            self.export(&inputs[job / shares], (job % shares, shares))
        });
        let mut errors = Vec::from_iter(results.into_iter().filter_map(Result::err));
        errors.dedup();
        errors
    }

    fn export_atlas(&self, cores: usize) -> Result<()> {
        self.plan.joins_inputs()?;
        let part = |index: usize| {
            let input = &self.inputs[index];
            let mut reader = load(input, files::read(input)?, true)?;
            let frames = Vec::from_iter(reader.document().frame_ids());
            let document = reader.with_frames(&frames).map_err(at(input))?;
            let export =
                self.plan.sheet_for_atlas(document, input, &self.inputs[..index]).map_err(at(input))?;
            format::export(document, &export, false, &|_| ())
                .and_then(|sheet| AtlasPart::of(input, sheet))
                .map_err(at(input))
        };
        let parts = in_parallel(self.inputs.len(), cores, part).into_iter().collect::<Result<_>>()?;
        self.claims.write(&self.plan.join(parts)?)
    }

    /// Of the input's outputs, every so many from the first.
    fn export(&self, input: &Path, (first, step): (usize, usize)) -> Result<()> {
        let output = self.plan.output.for_input(input, "".as_ref())?;
        let bytes = files::read(input)?;
        if self.plan.is_of_palette() {
            return self.claims.write(&[ExportPlan::palette(
                &output,
                input,
                &colors_of(&bytes).map_err(at(input))?,
            )?]);
        }
        let format = self.plan.format(&output)?;
        let mut reader = load(input, bytes, first == 0)?;
        let exports = self.plan.exports(reader.document(), output, format).map_err(at(input))?;
        // Where two tags or layers would share a file, neither is written.
        let own = Claims::default();
        exports.iter().try_for_each(|(path, _)| own.claim(path))?;
        // A long sprite is read as it is exported, so nothing is written until its last frame has been.
        let mut outputs = Vec::new();
        for (path, export) in exports.into_iter().skip(first).step_by(step) {
            let document = reader.with_frames(&export.frames).map_err(at(input))?;
            let (files, warnings) = paths::encode(document, export, &path)?;
            warnings.iter().for_each(|warning| eprintln!("pixel-duet: {}: {warning}", path.display()));
            outputs.extend(files);
        }
        self.claims.write(&outputs)
    }
}

fn load(input: &Path, bytes: Vec<u8>, tells: bool) -> Result<FrameReader> {
    let reader = files::frame_reader(bytes).map_err(at(input))?;
    if tells {
        for notice in reader.notices() {
            eprintln!("pixel-duet: {}: {notice}", input.display());
        }
    }
    Ok(reader)
}

fn colors_of(bytes: &[u8]) -> Result<Vec<Color>> {
    match format::recognise(bytes)? {
        FileKind::Palette => palette::decode(bytes),
        _ => palette::of_import(&files::decode(bytes, &Default::default())?),
    }
}
