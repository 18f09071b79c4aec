//! The agent's tool calls. Each takes its turn and finds its document. Then the pure tool runs, and after it whatever that
//! leaves for the ports to do.

mod checking;
mod contact_sheet;
mod diffing;
mod effects;
mod exporting;
mod globs;
mod listing;
mod order;
mod paths;
mod people;
mod picture;
mod polling;
mod target;
mod waiting;

pub(super) use order::CallOrder;
pub(super) use target::AgentState;

use super::files::{self, OtherKinds, board, text_of};
use super::jobs::Job;
use super::open_document::OpenDocument;
use super::{Effect, Workspace, WorkspaceState};
use crate::agent::Fields;
use crate::agent::input::Input;
use crate::agent::studio::{self, Agent, Answer, LibraryEntry, ToolEffect};
use crate::calling::{self, ToolOutcome};
use crate::edit::{Session, TimeSlicer};
use crate::error::{Code, Error, Result};
use crate::project::Glob;
use crate::replica::activity::{ActivityEntry, EntryKind};
use crate::replica::library::tell_apart;
use crate::replica::{Replica, ReplicaEvent};
use crate::{ensure, error};
use futures::FutureExt;
use serde_json::Value;
use std::path::PathBuf;
use std::rc::Rc;
use target::Target;
use waiting::WaitScope;

pub struct ToolCall {
    pub tool: String,
    /// An error if it could not be read as JSON.
    pub input: Result<Value>,
    pub is_cancelled: Box<dyn Fn() -> bool>,
}

impl ToolCall {
    /// Cancelling does not stop a call, so this is asked right before each change.
    fn live_input(&self) -> Result<&Value> {
        ensure!(!(self.is_cancelled)(), Aborted, "The call was cancelled, and nothing changed.");
        self.input.as_ref().map_err(Error::clone)
    }
}

#[derive(Clone, Debug, Default)]
pub struct ToolReply {
    pub result: Value,
    /// A PNG, with [`Capability::Pictures`].
    pub picture: Option<Vec<u8>>,
}

/// A call that is under way in one document.
struct RunningCall<'a> {
    call: &'a ToolCall,
    target: Target,
    /// As it was sent, but for `file`.
    value: &'a Value,
    given: Input<'a>,
    /// That of `document`, and empty for any other tool.
    op: &'a str,
    path: Option<PathBuf>,
    /// The other documents, if the call needs them.
    library: Vec<LibraryEntry>,
}

/// What a call that succeeded has to say.
#[derive(Default)]
struct CallOutput {
    fields: Fields,
    /// The revision that it made or arrived at, which others may have passed by the time it is saved.
    revision: Option<u64>,
    picture: Option<Vec<u8>>,
}

impl From<Fields> for CallOutput {
    fn from(fields: Fields) -> Self {
        Self { fields, ..Self::default() }
    }
}

enum Attempt {
    Done(CallOutput),
    /// It is answered when there is news, or after so many seconds.
    Waits(WaitScope, u64),
}

impl WorkspaceState {
    /// Adds a call that made no step to Activity. Of a document that is not on screen, it says which.
    fn note_call(&mut self, target: &Target, mut entry: ActivityEntry) -> u64 {
        if let Target::File(_, path) = target
            && self.key_of(target) != self.active.key
        {
            entry = ActivityEntry { area: None, frame: None, plays: None, ..entry };
            entry.description.detail.clone_from(path);
        }
        self.note(entry)
    }

    /// The documents but the active one, each under a name of its own.
    fn other_documents(&self) -> Vec<LibraryEntry> {
        let mut entries = Vec::clone(&self.library.entries);
        tell_apart(&mut entries);
        let others = entries.into_iter().filter(|entry| entry.id != self.document_id());
        others
            .filter_map(|entry| {
                entry.summary.map(|summary| LibraryEntry {
                    id: entry.id,
                    name: summary.name,
                    size: summary.size,
                })
            })
            .collect()
    }
}

fn op_of<'a>(tool: &str, input: &'a Value) -> &'a str {
    if tool == "document" { input["op"].as_str().unwrap_or_default() } else { "" }
}

impl Workspace {
    /// Calls on one document run in the order in which this is called. The future must be awaited to its end.
    pub fn call(&self, call: ToolCall) -> impl Future<Output = ToolReply> + use<> {
        let paths = self.paths_of(&call).unwrap_or_default();
        let is_general = paths.is_empty();
        let turn = self.0.call_order.turn(paths);
        let workspace = self.clone();
        async move {
            let turn = turn.await;
            workspace.begin_call(is_general).await;
            let mut target = Target::Active;
            let output = match workspace.dispatch(&call, &mut target).await {
                Ok(Attempt::Done(output)) => Ok(output),
                Ok(Attempt::Waits(scope, seconds)) => {
                    let reply = workspace.update(|state| state.wait(scope, seconds, call.is_cancelled));
                    drop(turn);
                    return reply.await.unwrap_or_default();
                }
                Err(error) => {
                    let entry =
                        calling::refusal(&call.tool, call.input.as_ref().unwrap_or(&Value::Null), &error);
                    workspace.update(|state| state.note_call(&target, entry));
                    Err(error)
                }
            };
            workspace.update(|state| state.reply(&target, output, (call.is_cancelled)()))
        }
    }

    /// The files that a call touches, if it can touch no other document.
    fn paths_of(&self, call: &ToolCall) -> Option<Vec<PathBuf>> {
        let files = self.ports().files()?;
        let input = call.input.as_ref().ok()?;
        let file = input["file"].as_str().filter(|file| !Glob::is_pattern(file))?;
        if op_of(&call.tool, input) == "open" || input["ok"] == true {
            return None;
        }
        [file].into_iter().chain(input["path"].as_str()).map(|path| files.resolve(path).ok()).collect()
    }

    /// Finds what `file` names, and sets `target` to it as soon as that is known.
    async fn dispatch(&self, call: &ToolCall, target: &mut Target) -> Result<Attempt> {
        let sent = call.live_input()?;
        let capabilities = self.ports().capabilities;
        let given = Input::unchecked(sent, studio::definition_of(&call.tool)?, capabilities);
        let file = if given.knows("file") { given.text("file")? } else { None };
        let Some(file) = file else { return self.attempt(call, sent, target).await };
        let mut value = sent.clone();
        value.as_object_mut().map(|fields| fields.shift_remove("file"));
        if self.read(|state| state.agent.is_echo(sent)) {
            return self.attempt(call, &value, target).await;
        }
        *target = Target::Several;
        let op = op_of(&call.tool, sent);
        if op == "list" || (op != "new" && Glob::is_pattern(file) && !self.has_file(file).await) {
            let glob = Glob::typed(file).map_err(|error| error.within("file"))?;
            return self.attempt_on_glob(call, given, value, glob).boxed_local().await;
        }
        if op == "new" {
            self.make_file(given.checked()?, file).boxed_local().await?;
        }
        *target = self.find_target(file).await?;
        match op {
            "new" => Ok(Attempt::Done(
                self.read(|state| studio::describe_opened(state.targeted(target).ui.document())).into(),
            )),
            "open" => {
                given.checked()?.allow_only("open with a file", &[])?;
                self.open_target(target).await.map(Attempt::Done)
            }
            _ => self.attempt(call, &value, target).await,
        }
    }

    /// Whether this is the very name of a file, whatever characters it has.
    async fn has_file(&self, file: &str) -> bool {
        match self.ports().files() {
            Some(files) => match files.resolve(file) {
                Ok(path) => files.stamp(&path).await.is_some(),
                Err(_) => false,
            },
            None => self.read(|state| {
                state.folder.as_ref().is_some_and(|folder| folder.listing.iter().any(|path| path == file))
            }),
        }
    }

    /// Opens a file's document in the background.
    async fn find_target(&self, file: &str) -> Result<Target> {
        let Some(files) = self.ports().files() else {
            let handle = self.load_remote(file, true).boxed_local().await?;
            let path = self.read(|state| state.document(handle.key)?.path().map(text_of));
            return Ok(Target::File(handle, path.unwrap_or_default()));
        };
        let path = files::resolve(files, file)?;
        files::ensure_exists(files, &path).await?;
        let handle = self.load_file(files, &path, OtherKinds::ReadOnly).boxed_local().await?;
        Ok(Target::File(handle, text_of(&path)))
    }

    /// Runs a call in one document, and saves what it changed.
    async fn attempt(&self, call: &ToolCall, value: &Value, target: &Target) -> Result<Attempt> {
        let mut running = RunningCall {
            call,
            target: target.clone(),
            value,
            given: Input::unchecked(value, studio::definition_of(&call.tool)?, self.ports().capabilities),
            op: op_of(&call.tool, value),
            path: None,
            library: Vec::new(),
        };
        let key = || self.read(|state| state.key_of(target));
        let needs = studio::needs(&call.tool, value);
        // A file is known by its path, and opening one must not cost more with each that the library has.
        let is_of_files = match target {
            Target::File(..) => !running.given.has("document"),
            _ => running.op == "open" && running.given.has("path"),
        };
        if needs.library && !is_of_files {
            self.refresh_library().await;
            running.library = self.read(WorkspaceState::other_documents);
        }
        if needs.latest {
            self.catch_up(key()).await;
        }
        if needs.history {
            self.until_history_is_known(key()).await;
        }
        let is_on_screen = self.read(|state| state.key_of(target) == state.active.key);
        ensure!(
            is_on_screen
                || !self.ports().has_screen()
                || !(call.tool == "view" || matches!(running.op, "play" | "stop")),
            InvalidInput,
            "file: it is not on screen. document open with that file takes the person there."
        );
        self.update(|state| state.prepare_target(target));
        let attempt = match self.ports().files() {
            Some(files) => self.attempt_with_files(files, running).boxed_local().await?,
            None => Attempt::Done(self.run(&running, value).await?),
        };
        self.update(|state| match (call.tool.as_str(), value["op"].as_str()) {
            ("selection", Some("copy" | "cut")) => state.note_copy(target),
            ("read_canvas", _) => state.note_read(target),
            _ => {}
        });
        if matches!(&attempt, Attempt::Done(output) if output.revision.is_some()) {
            self.until_in_file(key()).await;
        }
        if let Some(path) = self.read(|state| state.targeted(target).path().map(PathBuf::from)) {
            board::AGENTS.set(self.ports(), &path, true);
        }
        Ok(attempt)
    }

    /// Resolves once storage, the document's file and its exports have its steps, or have failed to take them.
    async fn until_in_file(&self, key: u64) {
        self.until_document(key, Replica::is_settled).await;
        self.until(|state| {
            state.document(key).is_none_or(|open| {
                !open.has_unsaved() || open.storage_failure().is_some() || open.remote.is_none()
            })
        })
        .await;
        self.build_saved(key).await;
    }

    /// `input` is the call's, with what a path stands for filled in.
    async fn run(&self, running: &RunningCall<'_>, input: &Value) -> Result<CallOutput> {
        let tool = |agent: &mut Agent, session: &mut Session| {
            agent.call(session, &running.library, &running.call.tool, input)
        };
        if self.ports().has_screen() {
            self.precompute_read(running).await?;
        }
        // Slices let the person, or calls on other files, go on.
        let outcome = if self.ports().has_screen() || matches!(running.target, Target::File(..)) {
            self.commit_in_slices(running, tool).await?
        } else {
            self.commit(running, tool).await?
        };
        self.carry_out(running, outcome).await
    }

    /// Flattens what a large read will look at, in slices between which the person can go on drawing.
    async fn precompute_read(&self, RunningCall { call, target, value, .. }: &RunningCall<'_>) -> Result<()> {
        let Some(read) =
            self.read(|state| studio::large_read(&state.targeted(target).ui.session, &call.tool, value))
        else {
            return Ok(());
        };
        let mut pace = self.pace();
        let between_parts = async || {
            pace.give_way().await;
            call.live_input().map(drop)
        };
        let precomputed = read.precompute(between_parts).await?;
        self.update(|state| state.agent_in(state.key_of(target)).0.precomputed = Some(precomputed));
        Ok(())
    }

    /// The person goes on working during a long call, sees how far it is, and may cancel it.
    async fn commit_in_slices(
        &self,
        running: &RunningCall<'_>,
        tool: impl Fn(&mut Agent, &mut Session) -> Result<Answer>,
    ) -> Result<ToolOutcome> {
        let slicer = Rc::new(TimeSlicer::default());
        let slice = |agent: &mut Agent, session: &mut Session| {
            session.start_slice(&slicer);
            let answer = tool(agent, session);
            session.stop_slicer();
            answer
        };
        let needs_time =
            |result: &Result<ToolOutcome>| result.as_ref().is_err_and(|error| error.code == Code::NeedsTime);
        let mut result = self.commit(running, slice).await;
        if !needs_time(&result) {
            return result;
        }
        let rest = async {
            while needs_time(&result) {
                self.report_progress(slicer.share());
                self.give_way().await;
                result = self.commit(running, slice).await;
            }
            result
        };
        let cancelled = || {
            error!(Aborted, "The person cancelled this call. Nothing changed.")
                .telling_person("You cancelled it.")
        };
        self.with_progress(Job::Calling, rest).await.ok_or_else(cancelled)?
    }

    /// Runs a tool. In the same update its save is issued, and the screen is told to paint it.
    async fn commit(
        &self,
        RunningCall { call, target, value, .. }: &RunningCall<'_>,
        tool: impl FnOnce(&mut Agent, &mut Session) -> Result<Answer>,
    ) -> Result<ToolOutcome> {
        let kind = calling::kind_of(&call.tool, value);
        let (key, path) =
            self.read(|state| (state.key_of(target), state.targeted(target).path().map(PathBuf::from)));
        // No other program saves between this look at the file and the step's own save.
        let _lock = match (self.ports().files(), &path, kind) {
            (Some(files), Some(path), EntryKind::Action) => files.lock(path).await,
            _ => None,
        };
        self.follow_file(key).await;
        call.live_input()?;
        self.note_focus();
        let outcome = self.update(|state| {
            let now = state.ports.host.now();
            let has_screen = state.ports.has_screen();
            let key = state.key_of(target);
            let settings = &self.ports().settings;
            let (agent, document) = state.agent_in(key);
            let keys_name = format!("keys {}", document.replica.id());
            agent.recall_keys(&document.ui.session, || settings.get(&keys_name).unwrap_or_default());
            let mut picture = None;
            let mut outcome = calling::run(&mut document.ui, now, kind, |session| {
                let mut answer = tool(agent, session)?;
                agent.take_changed_keys().inspect(|keys| settings.set(&keys_name, keys));
                if !has_screen {
                    picture = answer.effect.take_if(|effect| matches!(effect, ToolEffect::View { .. }));
                }
                Ok(answer)
            })?;
            outcome.effect = outcome.effect.or(picture);
            if key == state.active.key {
                let follows = outcome.highlight.is_some_and(|area| state.ui().should_follow(area, now));
                state.emit(Effect::ShowCall { area: outcome.highlight, follows });
            } else {
                state.tell(key, ReplicaEvent::Edited);
            }
            state.mark_edited();
            Result::Ok(outcome)
        })?;
        // An edit that changes nothing still saves what the file has lacked since an earlier run.
        let is_edit = kind == EntryKind::Action && outcome.effect.is_none();
        if (outcome.revision.is_some() || is_edit) && !self.ports().has_screen() {
            self.update(|state| {
                state.open_document(key).filter(|open| open.misses_file()).map(OpenDocument::want_saving)
            });
            self.until_document(key, Replica::is_settled).await;
            self.follow_file(key).await;
        }
        Ok(outcome)
    }
}
