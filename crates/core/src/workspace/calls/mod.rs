//! The agent's tool calls. They run one at a time: first the pure tool, then whatever it leaves for the ports to do.

mod effects;
mod exporting;
mod paths;
mod people;
mod picture;

use super::jobs::Job;
use super::{Effect, Workspace, WorkspaceState};
use crate::agent::input::Input;
use crate::agent::studio::{self, Agent, Answer, LibraryEntry, ToolEffect};
use crate::agent::{Capability, Fields};
use crate::calling::{self, ToolOutcome};
use crate::edit::{Session, TimeSlicer};
use crate::error::{Code, Error, Result};
use crate::replica::ReplicaEvent;
use crate::replica::activity::EntryKind;
use crate::replica::library::tell_apart;
use crate::{ensure, error};
use futures::FutureExt;
use futures::future::{join_all, select};
use serde_json::Value;
use std::path::PathBuf;
use std::rc::Rc;

/// A large read lets the screen have its turn this often.
const READ_SLICE_MS: u64 = 12;
/// How long [`Workspace::close`] waits for rooms to take the last changes.
const CLOSE_MS: u32 = 2000;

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

pub(super) struct AgentState {
    tools: Agent,
    /// For the next result.
    warnings: Vec<String>,
    waiters: Vec<people::Waiter>,
}

impl AgentState {
    pub fn new(capabilities: &'static [Capability]) -> Self {
        Self { tools: Agent::with(capabilities), warnings: Vec::new(), waiters: Vec::new() }
    }

    pub fn warn(&mut self, text: String) {
        if !self.warnings.contains(&text) {
            self.warnings.push(text);
        }
    }
}

/// A call that is under way.
struct RunningCall<'a> {
    call: &'a ToolCall,
    /// As it was sent.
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
    Waits(u64),
}

impl WorkspaceState {
    /// Adds what every result says. What a cancelled call would have told is kept for the next.
    fn reply(&mut self, output: Result<CallOutput>, is_cancelled: bool) -> ToolReply {
        let (fields, revision, picture) = match output {
            Ok(CallOutput { mut fields, revision, picture }) => {
                fields.warn(
                    self.saving_warnings(revision.is_some()).into_iter().chain(self.agent.warnings.clone()),
                );
                (Ok(fields), revision, picture)
            }
            Err(error) => (Err(error), None, None),
        };
        let session = &self.active.ui.session;
        if fields.is_ok() && !is_cancelled {
            self.agent.warnings.clear();
        }
        let mut result = match is_cancelled {
            true => self.agent.tools.result(session, fields),
            false => self.agent.tools.reply(session, fields),
        };
        if let Some(revision) = revision {
            result.always("revision", revision);
        }
        // In an export's result, `file` is what it wrote.
        let name = if result.0.contains_key("file") { "source" } else { "file" };
        result.set(name, self.active.path());
        ToolReply { result: result.into(), picture }
    }

    fn saving_warnings(&self, has_changed: bool) -> Vec<String> {
        let active = &self.active;
        // The screen shows the person the rest.
        if self.ports.has_screen() {
            let is_unsaved = has_changed && active.storage_failure().is_some();
            return Vec::from_iter(
                is_unsaved
                    .then(|| "Not saved: the browser's storage failed. Export to keep the work.".into()),
            );
        }
        let mut warnings = Vec::from_iter(active.file_failure());
        warnings.extend(active.storage_failure().map(|cause| format!("Not in the library. {cause}")));
        if has_changed {
            if let super::ConnectionState::Failed(failure) = &active.room.connection {
                warnings.push(format!("Others do not have this yet. {}", failure.words()));
            }
            warnings.extend(active.shortfall());
        }
        warnings.extend(self.background.iter().filter_map(|document| document.unsaved_file()));
        warnings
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

impl Workspace {
    /// Calls run in the order in which this is called. The future must be awaited to its end.
    pub fn call(&self, call: ToolCall) -> impl Future<Output = ToolReply> + use<> {
        let turn = self.0.agent_queue.turn();
        let workspace = self.clone();
        async move {
            let turn = turn.await;
            workspace.begin_call().await;
            let output = match workspace.attempt(&call).await {
                Ok(Attempt::Done(output)) => Ok(output),
                Ok(Attempt::Waits(seconds)) => {
                    let reply = workspace.update(|state| state.wait(seconds, call.is_cancelled));
                    drop(turn);
                    return reply.await.unwrap_or_default();
                }
                Err(error) => {
                    let entry =
                        calling::refusal(&call.tool, call.input.as_ref().unwrap_or(&Value::Null), &error);
                    workspace.update(|state| state.note(entry));
                    Err(error)
                }
            };
            if output.as_ref().is_ok_and(|output| output.revision.is_some()) {
                workspace.until_saved().await;
            }
            workspace.update(|state| state.reply(output, (call.is_cancelled)()))
        }
    }

    /// Resolves once the calls so far have been answered, or are waiting for others.
    pub async fn until_calls_are_done(&self) {
        self.0.agent_queue.turn().await;
    }

    /// For a shell that is told of no changes: looks at storage and at the files, between two calls.
    pub async fn poll(&self) {
        let _turn = self.0.agent_queue.turn().await;
        self.look_for_changes().await;
    }

    async fn look_for_changes(&self) {
        for key in self.read(WorkspaceState::document_keys) {
            // A replica whose storage has failed tries again in its own time.
            if self.update(|state| {
                state.open_document(key).is_some_and(|document| document.storage_failure().is_none())
            }) {
                self.catch_up(key).await;
            }
            self.follow_file(key).await;
        }
        self.update(|state| state.answer_waiters(state.ports.host.now()));
    }

    /// At the shell's end: tries once more to save, and gives rooms a moment to take the last changes. Returns a message
    /// for each document whose work is still not saved.
    pub async fn close(&self) -> Vec<String> {
        let _turn = self.0.agent_queue.turn().await;
        self.update(|state| {
            state.answer_waiters(u64::MAX);
            state.documents_mut().for_each(|document| document.retry_file());
        });
        for key in self.read(WorkspaceState::document_keys) {
            self.catch_up(key).await;
            self.follow_file(key).await;
        }
        let clients = self.update(|state| {
            let behind = state
                .documents_mut()
                .filter(|document| !document.replica.outline().ledger.waiting.is_empty());
            Vec::from_iter(behind.filter_map(|document| document.room.leave()))
        });
        select(join_all(clients), self.ports().host.pause(CLOSE_MS)).await;
        for key in self.read(WorkspaceState::document_keys) {
            self.update(|state| state.tell(key, ReplicaEvent::Left));
            self.until_document(key, |replica, _| replica.is_idle()).await;
        }
        self.read(|state| {
            let mut messages = Vec::new();
            for document in state.documents() {
                let name = &document.ui.document().name;
                messages.extend(document.unsaved_file());
                messages.extend(
                    document
                        .risk_of_loss()
                        .map(|cause| format!("The latest steps of {name} are lost. {cause}")),
                );
            }
            messages
        })
    }

    async fn begin_call(&self) {
        if self.ports().has_screen() {
            // The person has been told of all that came before.
            self.update(|state| state.agent.warnings.clear());
        } else {
            self.update(|state| state.active.retry_file());
            self.look_for_changes().await;
        }
    }

    async fn attempt(&self, call: &ToolCall) -> Result<Attempt> {
        let value = call.live_input()?;
        let mut running = RunningCall {
            call,
            given: Input::unchecked(value, studio::definition_of(&call.tool)?, self.ports().capabilities),
            op: if call.tool == "document" { value["op"].as_str().unwrap_or_default() } else { "" },
            path: None,
            library: Vec::new(),
        };
        let needs = studio::needs(&call.tool, value);
        if needs.library {
            self.refresh_library().await;
            running.library = self.read(WorkspaceState::other_documents);
        }
        if needs.latest {
            self.catch_up(self.active_key()).await;
        }
        if needs.history {
            self.until_history_is_known().await;
        }
        match self.ports().files() {
            Some(files) => self.attempt_with_files(files, running).boxed_local().await,
            None => self.run(&running, value).await.map(Attempt::Done),
        }
    }

    /// `input` is the call's, with what a path stands for filled in.
    async fn run(&self, running: &RunningCall<'_>, input: &Value) -> Result<CallOutput> {
        let call = running.call;
        let tool = |agent: &mut Agent, session: &mut Session| {
            agent.call(session, &running.library, &call.tool, input)
        };
        let outcome = if self.ports().has_screen() {
            self.precompute_read(call).await?;
            self.commit_in_slices(call, tool).await?
        } else {
            self.commit(call, tool).await?
        };
        self.carry_out(running, outcome).await
    }

    /// Flattens what a large read will look at, in slices between which the person can go on drawing.
    async fn precompute_read(&self, call: &ToolCall) -> Result<()> {
        let input = call.live_input()?;
        let Some(read) = self.look(|ui| studio::large_read(&ui.session, &call.tool, input)) else {
            return Ok(());
        };
        let host = &self.ports().host;
        let mut slice_began = host.now();
        let between_parts = async || {
            if host.now().abs_diff(slice_began) >= READ_SLICE_MS {
                self.give_way().await;
                slice_began = host.now();
            }
            call.live_input().map(drop)
        };
        let precomputed = read.precompute(between_parts).await?;
        self.update(|state| state.agent.tools.precomputed = Some(precomputed));
        Ok(())
    }

    /// The person goes on working during a long call, sees how far it is, and may cancel it.
    async fn commit_in_slices(
        &self,
        call: &ToolCall,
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
        let mut result = self.commit(call, slice).await;
        if !needs_time(&result) {
            return result;
        }
        let rest = async {
            while needs_time(&result) {
                self.report_progress(slicer.share());
                self.give_way().await;
                result = self.commit(call, slice).await;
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
        call: &ToolCall,
        tool: impl FnOnce(&mut Agent, &mut Session) -> Result<Answer>,
    ) -> Result<ToolOutcome> {
        let kind = calling::kind_of(&call.tool, call.live_input()?);
        let key = self.active_key();
        // No other workspace saves between this look at the file and the step's own save.
        let _lock = match (self.ports().files(), kind) {
            (Some(files), EntryKind::Action) => self.read(|state| files.lock(state.active.path()?)),
            _ => None,
        };
        self.follow_file(key).await;
        self.note_focus();
        let outcome = self.update(|state| {
            let now = state.ports.host.now();
            let mut picture = None;
            let mut outcome = calling::run(&mut state.active.ui, now, kind, |session| {
                let mut answer = tool(&mut state.agent.tools, session)?;
                if !state.ports.has_screen() {
                    picture = answer.effect.take_if(|effect| matches!(effect, ToolEffect::View { .. }));
                }
                Ok(answer)
            })?;
            outcome.effect = outcome.effect.or(picture);
            let follows = outcome.highlight.is_some_and(|area| state.ui().should_follow(area, now));
            state.emit(Effect::ShowCall { area: outcome.highlight, follows });
            state.mark_edited();
            Result::Ok(outcome)
        })?;
        if outcome.revision.is_some() && !self.ports().has_screen() {
            self.until_saved().await;
            self.follow_file(key).await;
        }
        Ok(outcome)
    }
}
