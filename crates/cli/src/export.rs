//! `pixel-duet export`. Its options go through the agent's export tool, so both mean the same.

use super::atlas::{self, AtlasPart};
use super::files;
use super::outputs::Claims;
use super::template::Template;
use pixel_duet_core::agent::studio::{Agent, ToolEffect};
use pixel_duet_core::document::exchange::{Export, FileFormat, Layout, file_stem};
use pixel_duet_core::document::{Document, FrameId, Tag};
use pixel_duet_core::edit::Session;
use pixel_duet_core::error::{Error, Result};
use pixel_duet_core::format::paths::{self, Output};
use pixel_duet_core::format::{self, FileKind, palette};
use pixel_duet_core::{ensure, error};
use serde::Serialize;
use serde_json::json;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

const WATCH_EVERY: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct ExportOptions {
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// Its extension picks the format. {name}, {tag}, {layer} and {frame} in it split the output
    #[arg(short, long, value_name = "PATH")]
    output: Template,
    /// Goes on, and exports again whenever an input changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    tool: ToolInput,
}

#[derive(clap::Args, Serialize)]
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
    /// Goes before the number in a frame's name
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
    options: &'a ExportOptions,
    claims: Claims,
}

/// Does so many jobs on all cores. The results are in their order.
fn in_parallel<T: Send>(count: usize, cores: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let shows_progress = std::io::stderr().is_terminal() && count > 1;
    let worker = || {
        let jobs = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|job| *job < count);
        let run = |job: usize| {
            if shows_progress {
                eprint!("\rexporting {}%", job * 100 / count);
            }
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
    if shows_progress {
        eprint!("\r\x1b[K");
    }
    results.sort_by_key(|(job, _)| *job);
    results.into_iter().map(|(_, result)| result).collect()
}

fn name_of(input: &Path) -> String {
    input.file_stem().unwrap_or_default().to_string_lossy().into()
}

impl<'a> ExportRun<'a> {
    fn of(options: &'a ExportOptions) -> Self {
        Self { options, claims: Claims::of_inputs(&options.inputs) }
    }

    fn splits_by(&self, part: &'static str) -> bool {
        self.options.output.has(part)
    }

    fn export_all(&self) -> Vec<Error> {
        let ExportOptions { inputs, output, tool, .. } = self.options;
        let output = output.to_string();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let is_split = ["tag", "layer", "frame"].iter().any(|part| self.splits_by(part));
        if inputs.len() > 1 && !self.splits_by("name") {
            if tool.format.as_deref() != Some("sheet")
                || is_split
                || paths::extension(output.as_ref()) != "png"
            {
                return vec![error!(
                    InvalidInput,
                    "{output}: several inputs need {{name}} in the path, or --format sheet and one .png for an atlas."
                )];
            }
            let parts: Result<Vec<AtlasPart>> =
                in_parallel(inputs.len(), cores, |index| self.part(index)).into_iter().collect();
            let outputs =
                parts.and_then(|parts| atlas::join(parts, tool.padding.unwrap_or(0), output.as_ref()));
            return Vec::from_iter(outputs.and_then(|outputs| self.claims.write(&outputs)).err());
        }
        // A document cannot cross threads, so cores that share one input each decode it.
        let shares = if is_split { (cores / inputs.len()).max(1) } else { 1 };
        let results = in_parallel(inputs.len() * shares, cores, |job| {
            self.export(&inputs[job / shares], (job % shares, shares))
        });
        let mut errors = Vec::from_iter(results.into_iter().filter_map(Result::err));
        errors.dedup();
        errors
    }

    /// What the tool makes of the options, for all the frames that they name.
    fn plan(&self, document: &Document, format: FileFormat) -> Result<Export> {
        let mut input = json!(self.options.tool);
        let is_split = format.is_of_one_frame() && (self.splits_by("frame") || self.splits_by("tag"));
        input["format"] = if is_split { FileFormat::Frames } else { format }.name().into();
        // An open canvas is cut around its art in a picture, but not in a sprite's own file.
        if self.options.tool.region.is_none() && format == FileFormat::Aseprite {
            input["region"] = json!(document.bounds);
        }
        let answer =
            Agent::default().call(&mut Session::alone(document.clone()), &[], "export_pixel_art", &input)?;
        let Some(ToolEffect::Export { export, .. }) = answer.effect else {
            return Err(error!(NotFound, "There is nothing to export."));
        };
        Ok(Export { format, ..export })
    }

    fn load(&self, input: &Path, bytes: &[u8], tells: bool) -> Result<Document> {
        let imported = files::decode(bytes, &Default::default()).map_err(paths::at(input))?;
        imported
            .report
            .notices
            .iter()
            .filter(|_| tells)
            .for_each(|notice| eprintln!("pixel-duet: {}: {notice}", input.display()));
        Ok(imported.document)
    }

    fn part(&self, index: usize) -> Result<AtlasPart> {
        let inputs = &self.options.inputs;
        let input = &self.options.inputs[index];
        let document = self.load(input, &files::read(input)?, true)?;
        let name = name_of(input);
        ensure!(
            inputs[..index].iter().all(|other| name_of(other) != name),
            InvalidInput,
            "{}: an earlier input has the same name.",
            input.display()
        );
        let mut export = self.plan(&document, FileFormat::Sheet).map_err(paths::at(input))?;
        export.sheet.prefix += &format!("{name}/");
        let sheet = format::export(&document, &export, false, &|_| ()).map_err(paths::at(input))?;
        let picture = files::decode(&sheet.bytes, &Default::default()).map_err(paths::at(input))?.document;
        let atlas = serde_json::from_str(&sheet.atlas.unwrap_or_default()).unwrap_or_default();
        Ok(AtlasPart { name, image: picture.stack(picture.frames[0].id).image(picture.bounds), atlas })
    }

    /// Of the input's outputs, every so many from the first.
    fn export(&self, input: &Path, (first, step): (usize, usize)) -> Result<()> {
        let name = name_of(input);
        ensure!(
            !self.splits_by("name") || !name.trim_matches('.').is_empty(),
            InvalidInput,
            "{}: its name is only dots, which in a path mean a folder. Rename it.",
            input.display()
        );
        let bytes = files::read(input)?;
        let template = self.options.output.with("name", &name);
        let path = PathBuf::from(template.to_string());
        if let Some(text) = as_palette(&bytes, &name, &path).transpose() {
            let part = ["tag", "layer", "frame"].into_iter().find(|part| self.splits_by(part));
            ensure!(
                part.is_none(),
                InvalidInput,
                "{template}: a palette is not split by {{{}}}.",
                part.unwrap_or_default()
            );
            return self.claims.write(&[Output::named(&path, text.map_err(paths::at(input))?.into_bytes())]);
        }
        let format = paths::format_for(&path, self.options.tool.format.as_deref())?;
        let document = self.load(input, &bytes, first == 0)?;
        let whole = self.plan(&document, format).map_err(paths::at(input))?;
        let exports = self.split(&document, template, whole).map_err(paths::at(input))?;
        // Where two tags or layers would share a file, neither is written.
        let own = Claims::default();
        exports.iter().try_for_each(|(path, _)| own.claim(path))?;
        for (path, export) in exports.into_iter().skip(first).step_by(step) {
            let (outputs, _, warnings) = paths::encode(&document, export, &path)?;
            warnings.iter().for_each(|warning| eprintln!("pixel-duet: {}: {warning}", path.display()));
            self.claims.write(&outputs)?;
        }
        Ok(())
    }

    fn split(&self, document: &Document, path: Template, whole: Export) -> Result<Vec<(PathBuf, Export)>> {
        let mut outputs = vec![(path, whole)];
        let mut split = |part: &'static str, into: &dyn Fn(&Export) -> Vec<(String, Export)>| {
            if self.splits_by(part) {
                let named = |(path, export): &(Template, Export)| {
                    Vec::from_iter(
                        into(export).into_iter().map(|(name, export)| (path.with(part, &name), export)),
                    )
                };
                outputs = outputs.iter().flat_map(named).collect();
            }
            ensure!(!outputs.is_empty(), NotFound, "it has no {part} to split by.");
            Ok(())
        };
        split("tag", &|export| {
            let of_tag = |tag: &Tag| {
                let frames: Vec<FrameId> = document.frames[tag.frames()]
                    .iter()
                    .map(|frame| frame.id)
                    .filter(|frame| export.frames.contains(frame))
                    .collect();
                (!frames.is_empty())
                    .then(|| (file_stem(&tag.name), Export { frames, tag: Some(tag.id), ..export.clone() }))
            };
            document
                .tags
                .iter()
                .filter(|tag| export.tag.is_none_or(|only| only == tag.id))
                .filter_map(of_tag)
                .collect()
        })?;
        split("layer", &|export| {
            let shown = document
                .layers
                .iter()
                .filter(|layer| !layer.is_group() && !layer.reference && document.hider(layer.id).is_none());
            let layers = if export.layers.is_empty() {
                shown.map(|layer| layer.id).collect()
            } else {
                export.layers.clone()
            };
            layers
                .into_iter()
                .map(|layer| {
                    (file_stem(&document.path(layer)), Export { layers: vec![layer], ..export.clone() })
                })
                .collect()
        })?;
        split("frame", &|export| {
            // Within a tag they count from its first.
            let number = |index: usize, frame| {
                1 + if self.splits_by("tag") { index } else { document.frame_index(frame).unwrap_or(index) }
            };
            let bare = Export { frames: Vec::new(), tag: None, ..export.clone() };
            export
                .frames
                .iter()
                .enumerate()
                .map(|(index, frame)| {
                    (number(index, *frame).to_string(), Export { frames: vec![*frame], ..bare.clone() })
                })
                .collect()
        })?;
        let is_cut_short =
            outputs.iter().any(|(_, export)| export.format.is_of_one_frame() && export.frames.len() > 1);
        ensure!(
            !is_cut_short,
            InvalidInput,
            "that format holds one frame. Put {{frame}} in the path, or give --format sheet."
        );
        Ok(outputs.into_iter().map(|(path, export)| (path.to_string().into(), export)).collect())
    }
}

/// `None` unless the path is that of a palette file.
fn as_palette(bytes: &[u8], name: &str, path: &Path) -> Result<Option<String>> {
    let colors = || match format::recognise(bytes)? {
        FileKind::Palette => palette::decode(bytes),
        _ => palette::of_import(&files::decode(bytes, &Default::default())?),
    };
    Ok(match paths::extension(path).as_str() {
        "gpl" => Some(palette::to_gpl(name, &colors()?)),
        "hex" => Some(palette::to_hex(&colors()?)),
        "pal" => Some(palette::to_pal(&colors()?)),
        _ => None,
    })
}
