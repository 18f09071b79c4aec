//! Calls whose `file` is a glob. Each file gets the call as its own step, and one that fails stops no other.

use super::{Attempt, CallOutput, Target, ToolCall, WaitScope, contact_sheet, listing, op_of, paths};
use crate::agent::input::Input;
use crate::agent::{Capability, Fields};
use crate::document::Document;
use crate::edit::change::ChangeId;
use crate::error::{Code, Error, Result, counted, quoted};
use crate::format::paths::{at, kind_at};
use crate::project::{Glob, Template};
use crate::workspace::files::{self, find_matches, without_links};
use crate::workspace::{Build, BuildMode, Workspace};
use crate::{ensure, error};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::Path;

const MOST_FILES: usize = 2000;
const REMEMBERED_CALLS: usize = 20;

/// The step that one call made in each file, by path.
type Steps = Vec<(String, ChangeId)>;

/// It is stored, so that a call can be taken back after a restart too. Both lists have the latest last.
#[derive(Default, Serialize, Deserialize)]
struct GlobHistory {
    done: Vec<Steps>,
    /// The steps that took calls back.
    undone: Vec<Steps>,
}

/// What the files have made of a call so far.
#[derive(Default)]
struct Tally {
    /// Those that changed, or that an export wrote.
    files: Vec<String>,
    steps: Steps,
    unchanged: usize,
    failed: Vec<(String, Error)>,
    /// Those that took the call, and whose files do not have it.
    unsaved: Vec<String>,
    beside: Vec<Value>,
    exported: Vec<String>,
    warnings: Vec<String>,
}

impl Tally {
    /// It is an error only if no file took the call.
    fn into_fields(self) -> Result<Fields> {
        if let ([(_, first), rest @ ..], 0) =
            (&self.failed[..], self.files.len() + self.unchanged + self.unsaved.len())
        {
            let more = if rest.is_empty() {
                String::new()
            } else {
                format!(" {} failed too.", counted(rest.len(), "other file"))
            };
            return Err(Error::new(first.code, first.message.clone() + &more));
        }
        let mut fields = Fields::default();
        fields.always("files", json!([])).list("files", self.files.into_iter().map(Value::from), 2000);
        fields.list("unsaved", self.unsaved.into_iter().map(Value::from), 600).list(
            "beside",
            self.beside,
            600,
        );
        fields.set("unchanged", self.unchanged);
        fields.list(
            "failed",
            self.failed.into_iter().map(|(file, error)| json!({"file": file, "error": error})),
            2000,
        );
        fields.list("exported", self.exported.into_iter().map(Value::from), 800).warn(self.warnings);
        Ok(fields)
    }
}

impl Workspace {
    async fn matches_of(&self, glob: &Glob) -> Result<Vec<String>> {
        match self.ports().files() {
            Some(files) => find_matches(files, glob).await,
            None => Ok(self.folder_listing()?.iter().filter(|path| glob.matches(path)).cloned().collect()),
        }
    }

    /// A file's document, without opening it or keeping anything of it.
    pub(super) async fn peek(&self, path: &str) -> Result<Document> {
        let bytes = match self.ports().files() {
            Some(files) => files::read(files, path.as_ref()).await?,
            None => self.read_remote(path.into()).await?,
        };
        Ok(self.ports().codecs.import(&bytes, Default::default(), &|_| ()).await?.document)
    }

    /// `value` is the call's input without `file`.
    pub(super) async fn attempt_on_glob(
        &self,
        call: &ToolCall,
        given: Input<'_>,
        value: Value,
        glob: Glob,
    ) -> Result<Attempt> {
        let has = |capability| self.ports().capabilities.contains(&capability);
        let op = op_of(&call.tool, &value);
        let glob = self.ports().files().map_or(Ok(glob.clone()), |files| without_links(files, &glob))?;
        if let (Some(files), "wait") = (self.ports().files(), op) {
            let seconds = paths::seconds_of(given)?;
            files.ensure_reachable()?;
            self.look_at_glob(files, &glob).await;
            return Ok(Attempt::Waits(WaitScope::Glob(glob), seconds));
        }
        let matches = self.matches_of(&glob).await?;
        if op == "list" {
            return Ok(Attempt::Done(self.list_details(&matches, given).await?.into()));
        }
        ensure!(
            !matches.is_empty(),
            NotFound,
            "file: no art matches {}. document list finds it.",
            quoted(glob.text())
        );
        ensure!(
            !given.has("expectedRevision"),
            InvalidInput,
            "expectedRevision: each file has its own, so a glob takes none."
        );
        if call.tool == "view" && has(Capability::Pictures) {
            given.checked()?.allow_only("view with a glob", &[])?;
            return self.show_files(&matches).await.map(Attempt::Done);
        }
        ensure!(
            matches.len() <= MOST_FILES,
            LimitExceeded,
            "file: {} files match, and a call takes {MOST_FILES}.",
            matches.len()
        );
        match (op, self.ports().files()) {
            ("check", Some(files)) => {
                let sources = files::find_sources(files, &*self.ports().codecs, &glob).await?;
                return Ok(Attempt::Done(self.check_files(&sources, given).await?.into()));
            }
            ("check", None) => return Ok(Attempt::Done(self.check_files(&matches, given).await?.into())),
            ("info", _) if given.flag("counts")? => {
                return Ok(Attempt::Done(self.count_colors(&matches, given).await?.into()));
            }
            _ => {}
        }
        let tally = match (call.tool.as_str(), value["op"].as_str()) {
            ("draw_pixel_art", _) => self.draw_in_each(call, value, matches).await?,
            ("export_pixel_art", _) if has(Capability::Files) => {
                self.export_each(call, given, value, &glob, &matches).await?
            }
            ("edit", Some(op @ ("undo" | "redo"))) => {
                given.checked()?.allow_only(&format!("{op} with a glob"), &[])?;
                self.take_back_in_each(call, &glob, op == "undo").await?
            }
            _ => {
                let more =
                    if has(Capability::Files) { ", export_pixel_art, view, document wait" } else { "" };
                return Err(error!(
                    InvalidInput,
                    "file: give one path. A glob is for draw_pixel_art, edit undo and redo{more} and document list, check, and info with counts."
                ));
            }
        };
        let changed = tally.files.clone();
        let mut fields = tally.into_fields()?;
        fields.set("dryRun", given.knows("dryRun") && given.flag("dryRun")?);
        if given.knows("look") && given.flag("look")? && !changed.is_empty() {
            let picture = self.show_files(&changed).await?.picture;
            return Ok(Attempt::Done(CallOutput { fields, revision: None, picture }));
        }
        Ok(Attempt::Done(fields.into()))
    }

    /// A contact sheet.
    async fn show_files(&self, paths: &[String]) -> Result<CallOutput> {
        let mut fields = Fields::default();
        let mut sheet = contact_sheet::ContactSheet::new(paths.len().min(contact_sheet::MOST_FILES));
        let mut entries = Vec::new();
        let mut pace = self.pace();
        for path in paths.iter().take(contact_sheet::MOST_FILES) {
            let document = self.peek(path).await;
            sheet.add(path, document.as_ref().ok());
            let mut entry = listing::details(path, &document);
            entry.0.retain(|name, _| !name.starts_with("tags"));
            entries.push(entry.into());
            pace.give_way().await;
        }
        if paths.len() > entries.len() {
            fields.warn([format!(
                "The picture has the first {} of {} files. Narrow the glob for the rest.",
                entries.len(),
                paths.len()
            )]);
        }
        fields.list("files", entries, 6000).set("filesByColor", sheet.commonest_colors());
        fields.set("filesByColorTotal", sheet.colors_total());
        Ok(CallOutput { fields, revision: None, picture: Some(sheet.into_png()?) })
    }

    /// Runs a call in one of the files. `input_for` may find that there is nothing to do there.
    async fn run_in(
        &self,
        call: &ToolCall,
        path: &str,
        tally: &mut Tally,
        input_for: impl FnOnce(&Target) -> Result<Option<Value>>,
    ) {
        let is_dry_run = call.live_input().is_ok_and(|input| input["dryRun"] == true);
        let is_of_all_layers =
            call.tool == "draw_pixel_art" && call.live_input().is_ok_and(|input| input["layer"] == "*");
        let result = async {
            call.live_input()?;
            let target = self.find_target(path).await?;
            let key = self.read(|state| state.key_of(&target));
            self.until_history_is_known(key).await;
            let Some(input) = input_for(&target)? else { return Ok(None) };
            let Attempt::Done(output) = self.attempt(call, &input, &target).await? else { return Ok(None) };
            Result::Ok(Some((target, output)))
        };
        match result.await {
            Ok(Some((target, CallOutput { fields, revision, .. }))) => self.update(|state| {
                let mut warnings = state.take_warnings(&target, revision.is_some(), false);
                let (agent, document) = state.agent_in(state.key_of(&target));
                let session = &document.ui.session;
                agent.start_listening(session, session.revision());
                let step = revision.and_then(|revision| session.editor.history().step_of(revision));
                tally.steps.extend(step.map(|step| (path.to_owned(), step.change.id)));
                tally.exported.extend(document.take_built());
                let would_change = is_dry_run
                    && ["painted", "erased"]
                        .iter()
                        .any(|name| fields.0.get(*name).is_some_and(|count| *count != 0));
                let has_changed = revision.is_some() || would_change;
                match fields.0.get("file").and_then(Value::as_str) {
                    Some(written) => tally.files.push(written.into()),
                    None if document.misses_file() => tally.unsaved.push(path.into()),
                    None if has_changed => tally.files.push(path.into()),
                    None => tally.unchanged += 1,
                }
                let listed =
                    |name: &str| fields.0.get(name).and_then(Value::as_array).cloned().unwrap_or_default();
                tally.beside.extend(listed("beside"));
                // That a draw did nothing in a file needs no warning, unless a lock may be why.
                if has_changed || call.tool != "draw_pixel_art" {
                    warnings.extend(listed("warnings").iter().filter_map(Value::as_str).map(String::from));
                }
                if is_of_all_layers && document.ui.document().layers.iter().any(|layer| layer.locked) {
                    warnings.push("Its locked layers are left as they are.".into());
                }
                let named = |warning: String| {
                    if warning.contains(path) { warning } else { format!("{path}: {warning}") }
                };
                tally.warnings.extend(warnings.into_iter().map(named));
            }),
            Ok(None) => tally.unchanged += 1,
            Err(error) => {
                let named = if error.message.starts_with(path) { error } else { at(path.as_ref())(error) };
                tally.failed.push((path.into(), named));
            }
        }
    }

    fn change_glob_history<T>(&self, change: impl FnOnce(&mut GlobHistory) -> T) -> T {
        let root = match self.ports().files() {
            Some(files) => files.root().display().to_string(),
            None => self
                .read(|state| state.folder.as_ref().map(|folder| folder.status.root.clone()))
                .unwrap_or_default(),
        };
        let key = format!("globs {root}");
        let mut history: GlobHistory = self.ports().settings.get(&key).unwrap_or_default();
        let result = change(&mut history);
        for calls in [&mut history.done, &mut history.undone] {
            calls.retain(|steps| !steps.is_empty());
            calls.drain(..calls.len().saturating_sub(REMEMBERED_CALLS));
        }
        self.ports().settings.set(&key, &history);
        result
    }

    async fn draw_in_each(&self, call: &ToolCall, mut value: Value, mut paths: Vec<String>) -> Result<Tally> {
        value.as_object_mut().map(|fields| fields.shift_remove("look"));
        paths.retain(|path| kind_at(path.as_ref()).is_some());
        // What a rule makes would be made again.
        if let Some(files) = self.ports().files() {
            let plan = Build::plan(
                files,
                &*self.ports().codecs,
                Some(&*self.ports().settings),
                BuildMode::Write,
                None,
            );
            let is_output = plan.await.output_test();
            paths.retain(|path| !is_output(path));
        }
        ensure!(
            !paths.is_empty(),
            NotFound,
            "file: what it matches is made by export rules, or is no .aseprite or .png file."
        );
        let mut tally = Tally::default();
        let mut pace = self.pace();
        for path in &paths {
            let known = tally.steps.len();
            self.run_in(call, path, &mut tally, |_| Ok(Some(value.clone()))).await;
            // After each file, so that a call which is killed midway can be taken back too.
            if let Some(step) = tally.steps.get(known) {
                self.change_glob_history(|history| {
                    let mut steps =
                        if known > 0 { history.done.pop().unwrap_or_default() } else { Vec::new() };
                    steps.push(step.clone());
                    history.done.push(steps);
                    history.undone.clear();
                });
            }
            pace.give_way().await;
        }
        Ok(tally)
    }

    /// Reverts the steps that the latest call with a glob made in these files, or that the latest such undo made.
    async fn take_back_in_each(&self, call: &ToolCall, glob: &Glob, is_undo: bool) -> Result<Tally> {
        let is_meant = |(path, _): &(String, ChangeId)| glob.matches(path);
        let mut steps = self.change_glob_history(|history| {
            let calls = if is_undo { &history.done } else { &history.undone };
            calls.iter().rfind(|steps| steps.iter().any(is_meant)).cloned().unwrap_or_default()
        });
        steps.retain(is_meant);
        let verb = if is_undo { "undo" } else { "redo" };
        ensure!(
            !steps.is_empty(),
            NotFound,
            "file: there is no call with a glob to {verb} in those files. Give one path to {verb} a step there."
        );
        let mut tally = Tally::default();
        for (path, id) in &steps {
            let revert = |target: &Target| {
                let step = self.read(|state| state.targeted(target).editor().history().step(*id).cloned());
                let step =
                    step.ok_or_else(|| error!(HistoryUnavailable, "History no longer has that step."))?;
                Ok(step.stands().then(|| json!({"op": "revert", "revision": step.id})))
            };
            self.run_in(call, path, &mut tally, revert).await;
        }
        // A file that was only busy or locked can be tried again.
        let may_work_later = |error: &Error| !matches!(error.code, Code::NotFound | Code::HistoryUnavailable);
        steps.retain(|(path, _)| {
            !tally.failed.iter().any(|(failed, error)| failed == path && may_work_later(error))
        });
        self.change_glob_history(|GlobHistory { done, undone }| {
            let (from, to) = if is_undo { (done, undone) } else { (undone, done) };
            from.iter_mut().for_each(|known| known.retain(|step| !steps.contains(step)));
            to.push(tally.steps.clone());
        });
        Ok(tally)
    }

    async fn export_each(
        &self,
        call: &ToolCall,
        given: Input<'_>,
        mut value: Value,
        glob: &Glob,
        paths: &[String],
    ) -> Result<Tally> {
        let advice =
            "path: with a glob, give one such as \"assets/{name}.png\". {dir} is each file's folder.";
        let template: Template = given
            .text("path")?
            .unwrap_or_default()
            .parse()
            .map_err(|cause| error!(InvalidInput, "path: {cause}"))?;
        ensure!(
            template.has("name") && template.splits_by().is_none_or(|part| part == "variant"),
            InvalidInput,
            "{advice}"
        );
        let mut outputs = Vec::new();
        let mut owners = HashMap::new();
        for path in paths {
            let output = template.for_input(Path::new(path), glob.base().as_ref())?.to_string();
            if let Some(other) = owners.insert(output.to_lowercase(), path) {
                return Err(error!(
                    InvalidInput,
                    "path: {other} and {path} would both be {output}. Put {{dir}} in it."
                ));
            }
            let is_matched = glob.matches(output.trim_start_matches("./").replace("/./", "/").as_str());
            ensure!(!is_matched, InvalidInput, "path: {output} would be one of the glob's own files.");
            outputs.push(output);
        }
        let mut tally = Tally::default();
        let mut pace = self.pace();
        for (path, output) in paths.iter().zip(outputs) {
            value["path"] = output.into();
            self.run_in(call, path, &mut tally, |_| Ok(Some(value.clone()))).await;
            pace.give_way().await;
        }
        Ok(tally)
    }
}
