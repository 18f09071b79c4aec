//! Runs the rules of `pixel-duet.toml`.
//!
//! A rule and one of its inputs make a *job*; an atlas is one job of many inputs. A job is passed over if its inputs and
//! outputs have the stamps that it last left them with, and an output is written only if its content would change.

use super::search::{find_listed, without_links};
use super::{binding, hash_of, read, read_config, resolve, text_of};
use crate::document::Document;
use crate::document::exchange::Export;
use crate::error::{Error, Result, quoted};
use crate::format::paths::{self, Output, at};
use crate::format::{self, FileKind, palette};
use crate::project::atlas::AtlasPart;
use crate::project::{self, CONFIG_FILE, Config, ExportPlan, ExportRule, Glob, Template};
use crate::workspace::{Codecs, Durability, Files, KeyValueStore};
use crate::{ensure, error};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

/// A job starts again if an input changes under it, but not for ever.
const ATTEMPTS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum BuildMode {
    Write,
    /// Nothing is written, and no stamp is trusted.
    Check,
}

#[derive(Debug, Default)]
pub struct BuildReport {
    /// The outputs that were written, or that a check found stale.
    pub changed: Vec<String>,
    /// For each job that was looked at, by its output, and for the config file: what went wrong, if anything.
    pub outcomes: BTreeMap<String, Vec<Error>>,
    pub warnings: Vec<String>,
}

impl BuildReport {
    pub fn errors(&self) -> impl Iterator<Item = &Error> {
        self.outcomes.values().flatten()
    }
}

struct Job {
    /// Of its rule's options, and its output.
    id: u64,
    plan: Rc<ExportPlan>,
    inputs: Vec<PathBuf>,
    is_atlas: bool,
    output: Template,
}

/// What a job last left: a hash of its inputs' paths and stamps, and its outputs with theirs.
#[derive(Serialize, Deserialize)]
struct JobRecord(u64, Vec<(String, u64)>);

pub struct Build<'a> {
    files: &'a dyn Files,
    codecs: &'a dyn Codecs,
    /// Without it, every job is done.
    settings: Option<&'a dyn KeyValueStore>,
    mode: BuildMode,
    config: Config,
    jobs: VecDeque<Job>,
    records: HashMap<u64, JobRecord>,
    has_new_records: bool,
    /// Each rule's `from`, and the files that those lead to, in small letters.
    source_globs: Vec<Glob>,
    sources: HashSet<String>,
    /// The job that each output belongs to. Paths are in small letters, since some systems do not tell those apart.
    owners: HashMap<String, u64>,
    report: BuildReport,
}

fn records_key(files: &dyn Files) -> String {
    format!("build {}", files.root().display())
}

impl<'a> Build<'a> {
    /// With `only`, it has just the jobs which that file is an input of.
    pub async fn plan(
        files: &'a dyn Files,
        codecs: &'a dyn Codecs,
        settings: Option<&'a dyn KeyValueStore>,
        mode: BuildMode,
        only: Option<&Path>,
    ) -> Self {
        let config = read_config(files).await;
        let mut build =
            Self::of(config.clone().unwrap_or_default(), files, codecs, settings, mode, only).await;
        build.note(CONFIG_FILE, config.map(drop));
        build
    }

    /// Likewise, for rules that need not be in the file.
    pub(in crate::workspace) async fn of(
        config: Config,
        files: &'a dyn Files,
        codecs: &'a dyn Codecs,
        settings: Option<&'a dyn KeyValueStore>,
        mode: BuildMode,
        only: Option<&Path>,
    ) -> Self {
        let mut build = Self {
            files,
            codecs,
            settings: settings.filter(|_| mode == BuildMode::Write),
            mode,
            config,
            jobs: VecDeque::new(),
            records: HashMap::new(),
            has_new_records: false,
            source_globs: Vec::new(),
            sources: HashSet::new(),
            owners: HashMap::new(),
            report: BuildReport::default(),
        };
        if !build.config.rules.is_empty() {
            build.plan_jobs(only).await;
        }
        build
    }

    /// The files that rules have made, each with a hash of its stamp then.
    pub(in crate::workspace) fn outputs(
        files: &dyn Files,
        settings: &dyn KeyValueStore,
    ) -> HashMap<String, u64> {
        let records: HashMap<u64, JobRecord> = settings.get(&records_key(files)).unwrap_or_default();
        records.into_values().flat_map(|record| record.1).collect()
    }

    /// Whether a rule has made the file, and nobody has changed it since.
    pub(in crate::workspace) async fn has_made(
        files: &dyn Files,
        settings: &dyn KeyValueStore,
        path: &Path,
    ) -> bool {
        Self::outputs(files, settings).get(&text_of(path)) == Some(&hash_of(files.stamp(path).await))
    }

    /// Whether a path is one that the rules make, or would.
    pub(in crate::workspace) fn output_test(self) -> impl Fn(&str) -> bool + use<> {
        let mut known = HashSet::<String>::from_iter(self.owners.into_keys());
        let mut patterns = Vec::new();
        for (glob, job) in self.jobs.iter().filter_map(|job| Some((job.output.as_glob()?, job))) {
            let glob = without_links(self.files, &glob).unwrap_or(glob);
            match job.output.splits_by() {
                Some(_) => patterns.push(glob),
                None => known.extend(glob.literal().map(|path| path.to_lowercase())),
            }
        }
        move |path| {
            let small = path.to_lowercase();
            !self.sources.contains(&small)
                && (known.contains(&small) || patterns.iter().any(|glob| glob.matches(path)))
        }
    }

    fn note(&mut self, subject: &str, result: Result<()>) {
        self.report.outcomes.entry(subject.into()).or_default().extend(result.err());
    }

    async fn plan_jobs(&mut self, only: Option<&Path>) {
        let mut jobs = Vec::new();
        for rule in self.config.rules.clone() {
            let glob = without_links(self.files, &rule.from).unwrap_or(rule.from.clone());
            let result = self.add_jobs(&rule, &glob, &mut jobs).await;
            if only.is_none_or(|path| glob.matches(&text_of(path))) {
                self.note(&rule.to.to_string(), result);
            }
            self.source_globs.push(glob);
        }
        let mut stored: HashMap<u64, JobRecord> =
            self.settings.and_then(|settings| settings.get(&records_key(self.files))).unwrap_or_default();
        let mut uses = HashMap::<String, usize>::new();
        for job in &jobs {
            *uses.entry(job.output.to_string().to_lowercase()).or_default() += 1;
            if let Some(record) = stored.remove(&job.id) {
                self.owners.extend(record.1.iter().map(|(path, _)| (path.to_lowercase(), job.id)));
                self.records.insert(job.id, record);
            }
        }
        // A job with other options has another id, and must still know a sprite that it made from one that someone drew.
        stored.retain(|_, record| {
            record.1.iter().any(|(path, _)| {
                project::is_sprite(path.as_ref()) && !self.owners.contains_key(&path.to_lowercase())
            })
        });
        self.records.extend(stored);
        for job in jobs
            .into_iter()
            .filter(|job| only.is_none_or(|path| job.inputs.iter().any(|input| input == path)))
        {
            let output = job.output.to_string();
            // Paths with a tag or a layer in them may yet differ.
            if uses[&output.to_lowercase()] > 1 && job.output.splits_by().is_none() {
                let input = job.inputs[0].display();
                self.note(&output, Err(error!(InvalidInput, "{output}: {input} and another sprite or rule both lead here. Put {{dir}} in the path.")));
            } else {
                self.jobs.push_back(job);
            }
        }
    }

    /// `glob` is the rule's, with no link in it.
    async fn add_jobs(&mut self, rule: &ExportRule, glob: &Glob, jobs: &mut Vec<Job>) -> Result<()> {
        let inputs = find_listed(self.files, &rule.from).await?;
        self.sources.extend(inputs.iter().map(|(_, real)| real.to_lowercase()));
        ensure!(!inputs.is_empty(), NotFound, "{CONFIG_FILE}: no file matches {}.", quoted(rule.from.text()));
        let plan = Rc::new(rule.plan());
        let recipe = format!("{} {}", env!("CARGO_PKG_VERSION"), plan.options());
        let job = |inputs: Vec<PathBuf>, is_atlas: bool, output: Template| {
            let subject = if is_atlas { rule.from.text().into() } else { text_of(&inputs[0]) };
            let id = xxh3_64(format!("{recipe} {subject} {output}").as_bytes());
            Job { id, plan: Rc::clone(&plan), inputs, is_atlas, output }
        };
        // An atlas of one sprite is still an atlas, so that its frames keep their names when a second comes.
        let is_atlas = match plan.joins_inputs() {
            Err(error) if inputs.len() > 1 => return Err(error),
            joins => joins == Ok(true) && rule.from.literal().is_none(),
        };
        if is_atlas {
            jobs.push(job(inputs.into_iter().map(|(_, real)| real.into()).collect(), true, rule.to.clone()));
            return Ok(());
        }
        for (listed, real) in inputs {
            match rule.to.for_input(listed.as_ref(), glob.base().as_ref()) {
                Ok(output) => jobs.push(job(vec![real.into()], false, output)),
                Err(error) => self.note(&rule.to.to_string(), Err(error)),
            }
        }
        Ok(())
    }

    pub fn jobs_left(&self) -> usize {
        self.jobs.len()
    }

    /// Does one job. `false` if there was none left.
    pub async fn step(&mut self) -> bool {
        let Some(job) = self.jobs.pop_front() else { return false };
        let result = self.run(&job).await;
        self.note(&job.output.to_string(), result);
        true
    }

    pub async fn finish(mut self) -> BuildReport {
        while self.step().await {}
        if let Some(settings) = self.settings.filter(|_| self.has_new_records) {
            settings.set(&records_key(self.files), &self.records);
        }
        self.report
    }

    async fn inputs_hash(&self, job: &Job) -> u64 {
        let mut hasher = Xxh3::new();
        for input in &job.inputs {
            hasher.update(input.as_os_str().as_encoded_bytes());
            hasher.update(&hash_of(self.files.stamp(input).await).to_le_bytes());
        }
        hasher.digest()
    }

    async fn is_done(&self, job: &Job, inputs: u64) -> bool {
        let Some(JobRecord(_, outputs)) = self.records.get(&job.id).filter(|record| record.0 == inputs)
        else {
            return false;
        };
        for (path, stamp) in outputs {
            if hash_of(self.files.stamp(path.as_ref()).await) != *stamp {
                return false;
            }
        }
        true
    }

    async fn run(&mut self, job: &Job) -> Result<()> {
        for _ in 0..ATTEMPTS {
            let inputs = self.inputs_hash(job).await;
            if self.is_done(job, inputs).await {
                return Ok(());
            }
            let mut outputs = self.encode(job).await?;
            for output in &mut outputs {
                output.path = resolve(self.files, &output.path.to_string_lossy())?;
            }
            // Another program may build the same job, and must not put older art over this one's.
            let first = outputs.first().filter(|_| self.mode == BuildMode::Write);
            let _lock = match first {
                Some(output) => self.files.lock(&output.path).await,
                None => None,
            };
            if self.inputs_hash(job).await == inputs {
                let stamps = self.write(job, &outputs).await?;
                self.records.insert(job.id, JobRecord(inputs, stamps));
                self.has_new_records = true;
                return Ok(());
            }
        }
        Err(at(&job.inputs[0])(error!(Busy, "another program keeps writing it.")))
    }

    async fn load(&mut self, input: &Path, bytes: &[u8]) -> Result<Document> {
        let imported = self.codecs.import(bytes, Default::default(), &|_| ()).await.map_err(at(input))?;
        self.report
            .warnings
            .extend(imported.report.notices.iter().map(|notice| format!("{}: {notice}", input.display())));
        Ok(imported.document)
    }

    async fn encode(&mut self, Job { plan, inputs, is_atlas, output, .. }: &Job) -> Result<Vec<Output>> {
        if *is_atlas {
            let mut parts = Vec::new();
            for (index, input) in inputs.iter().enumerate() {
                let document = self.load(input, &read(self.files, input).await?).await?;
                let export = plan.sheet_for_atlas(&document, input, &inputs[..index]).map_err(at(input))?;
                let sheet = self.codecs.export(&document, export, false).await;
                parts.push(sheet.and_then(|sheet| AtlasPart::of(input, sheet)).map_err(at(input))?);
            }
            return plan.join(parts);
        }
        let input = &inputs[0];
        let bytes = read(self.files, input).await?;
        if plan.is_of_palette() {
            let colors = colors_of(self.codecs, &bytes).await.map_err(at(input))?;
            return Ok(vec![ExportPlan::palette(output, input, &colors)?]);
        }
        let format = plan.format(output)?;
        let document = self.load(input, &bytes).await?;
        let mut outputs = Vec::new();
        for (path, export) in plan.exports(&document, output.clone(), format).map_err(at(input))? {
            outputs.extend(self.encode_one(&document, export, &path).await?);
        }
        Ok(outputs)
    }

    async fn encode_one(&mut self, document: &Document, export: Export, path: &Path) -> Result<Vec<Output>> {
        let export = paths::named_after(export, path)?;
        let format = export.format;
        let file = self.codecs.export(document, export, paths::is_archive(path)).await.map_err(at(path))?;
        self.report
            .warnings
            .extend(file.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        let has_own_palette = document.mode.transparent().is_some();
        let outputs = paths::outputs_of(file, format, path)?;
        Ok(outputs.into_iter().map(|output| Output { has_own_palette, ..output }).collect())
    }

    /// All of a job's outputs are checked before any is written. Returns their stamps.
    async fn write(&mut self, job: &Job, outputs: &[Output]) -> Result<Vec<(String, u64)>> {
        let mut looked_at = Vec::new();
        let mut own_paths = HashSet::new();
        for output in outputs {
            let path = text_of(&output.path);
            let is_own = *self.owners.entry(path.to_lowercase()).or_insert(job.id) == job.id;
            let is_first = own_paths.insert(path.to_lowercase());
            ensure!(
                is_own && is_first,
                InvalidInput,
                "{path}: two outputs have this path, or one that differs only in letter case."
            );
            // A new file that a rule would find is a source too.
            let is_source = self.sources.contains(&path.to_lowercase())
                || (project::is_art(&output.path)
                    && self.source_globs.iter().any(|glob| glob.matches(&path)));
            let is_palette = self
                .config
                .palette
                .as_ref()
                .and_then(|palette| self.files.resolve(palette).ok())
                .is_some_and(|palette| palette == output.path);
            ensure!(
                !is_palette && !is_source,
                InvalidInput,
                "{path}: it is one of the sources that {CONFIG_FILE} names, so no rule may write it."
            );
            let stamp = self.files.stamp(&output.path).await;
            let old = self.files.read(&output.path).await?;
            let is_stale = !old.as_ref().is_some_and(|old| output.is_held_by(old));
            if let Some(old) = old.filter(|_| is_stale && self.mode == BuildMode::Write) {
                self.ensure_replaceable(output, &old, hash_of(stamp))?;
            }
            looked_at.push((path, stamp, is_stale));
        }
        let mut stamps = Vec::new();
        for (output, (path, mut stamp, is_stale)) in outputs.iter().zip(looked_at) {
            if is_stale && self.mode == BuildMode::Write {
                stamp = self.files.write(&output.path, &output.bytes, stamp, Durability::Cached).await?;
            }
            self.report.changed.extend(is_stale.then(|| path.clone()));
            stamps.push((path, hash_of(stamp)));
        }
        Ok(stamps)
    }

    /// A file at an output's path is taken for an earlier output, as after a clone. Someone's own work is not.
    fn ensure_replaceable(&self, output: &Output, old: &[u8], stamp: u64) -> Result<()> {
        let path = text_of(&output.path);
        if self.records.values().flat_map(|record| &record.1).any(|made| made.0 == path && made.1 == stamp) {
            return Ok(());
        }
        if output.is_side_file && !output.may_replace(old) {
            return paths::ensure_no_strangers(&[&output.path]);
        }
        let is_drawn_in = self
            .settings
            .is_some_and(|settings| binding::has_saved_steps(self.files, settings, &output.path, old));
        ensure!(
            !project::is_sprite(&output.path) && !is_drawn_in,
            Conflict,
            "{path}: it is someone's art, and no output of this rule. Move it away, or give the rule another path."
        );
        Ok(())
    }
}

/// Of a palette file, or of any picture or sprite.
pub async fn colors_of(codecs: &dyn Codecs, bytes: &[u8]) -> Result<Vec<crate::color::Color>> {
    match format::recognise(bytes)? {
        FileKind::Palette => palette::decode(bytes),
        _ => palette::of_import(&codecs.import(bytes, Default::default(), &|_| ()).await?),
    }
}
