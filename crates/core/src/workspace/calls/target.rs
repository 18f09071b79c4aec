//! Which document a call acts on, what the agent remembers of it, and what each result says of it.

use super::{CallOutput, ToolReply, waiting};
use crate::agent::studio::Agent;
use crate::agent::{Capability, Fields};
use crate::edit::Clipboard;
use crate::error::Result;
use crate::workspace::files::text_of;
use crate::workspace::open_document::{DocumentHandle, OpenDocument};
use crate::workspace::{ConnectionState, WorkspaceState};
use std::collections::BTreeSet;

const REMEMBERED_FILES: usize = 1024;
const IN_NO_FILE: &str = "This work is in no file: no document is open, so it went to a blank canvas. Give file, such as \"art/hero.aseprite\".";

#[derive(Clone)]
pub enum Target {
    /// Whichever document is active at each moment of the call.
    Active,
    /// The one that `file` names, and its path.
    File(DocumentHandle, String),
    /// Those of a glob, or none that could be opened.
    Several,
}

pub struct AgentState {
    capabilities: &'static [Capability],
    /// For the active document.
    tools: Agent,
    /// For each other one, by its id, with the latest last. So agents that share a server share nothing between files.
    by_document: Vec<(String, Agent)>,
    /// What a paste takes in a file where nothing has been copied.
    latest_copy: Option<Clipboard>,
    /// For the next result, each with the key of the document that it is about.
    warnings: Vec<(Option<u64>, String)>,
    /// The files whose latest read had no `file`. See [`AgentState::is_echo`].
    read_without_file: BTreeSet<String>,
    pub(super) listener: waiting::Listener,
}

impl AgentState {
    pub fn new(capabilities: &'static [Capability]) -> Self {
        Self {
            capabilities,
            tools: Agent::with(capabilities),
            by_document: Vec::new(),
            latest_copy: None,
            warnings: Vec::new(),
            read_without_file: BTreeSet::new(),
            listener: Default::default(),
        }
    }

    pub fn warn(&mut self, key: Option<u64>, text: String) {
        if self.warnings.iter().all(|(_, known)| *known != text) {
            self.warnings.push((key, text));
        }
    }

    pub(super) fn forget_warnings(&mut self) {
        self.warnings.clear();
    }

    /// A read's result is valid input for a draw, and names its file. An agent that works without `file` passes that on
    /// unawares, and means the open document.
    pub(super) fn is_echo(&self, input: &serde_json::Value) -> bool {
        input["ok"] == true
            && input["file"].as_str().is_some_and(|file| self.read_without_file.contains(file))
    }
}

impl WorkspaceState {
    pub(super) fn key_of(&self, target: &Target) -> u64 {
        if let Target::File(handle, _) = target { handle.key } else { self.active.key }
    }

    /// A handle keeps its document open, so one that is not in the background is the active one.
    pub(super) fn targeted(&self, target: &Target) -> &OpenDocument {
        self.document(self.key_of(target)).unwrap_or(&self.active)
    }

    /// The agent as it is in a document, and that document.
    pub(super) fn agent_in(&mut self, key: u64) -> (&mut Agent, &mut OpenDocument) {
        let Some(document) = self.background.iter_mut().find(|document| document.key == key) else {
            return (&mut self.agent.tools, &mut self.active);
        };
        let agents = &mut self.agent.by_document;
        let id = document.replica.id();
        let known = agents.extract_if(.., |(own, _)| own == id).next();
        agents.drain(..agents.len().saturating_sub(REMEMBERED_FILES));
        let (_, agent) =
            agents.push_mut(known.unwrap_or_else(|| (id.into(), Agent::with(self.agent.capabilities))));
        agent.stay_with(&document.ui.session);
        (agent, document)
    }

    /// Before a tool runs.
    pub(super) fn prepare_target(&mut self, target: &Target) {
        let key = self.key_of(target);
        let is_active = key == self.active.key;
        let copy = self.agent.latest_copy.clone().or_else(|| self.ui().session.clipboard.clone());
        let has_screen = self.ports.has_screen();
        let (agent, document) = self.agent_in(key);
        if is_active && matches!(target, Target::File(..)) {
            agent.address(&document.ui.session);
        }
        // On a screen, the active document's clipboard is the person's.
        if !(is_active && has_screen) {
            document.ui.session.clipboard = copy;
        }
    }

    /// After a call that has copied or cut.
    pub(super) fn note_copy(&mut self, target: &Target) {
        self.agent.latest_copy = self.agent_in(self.key_of(target)).0.clipboard().cloned();
    }

    pub(super) fn note_read(&mut self, target: &Target) {
        match target {
            Target::File(_, path) => _ = self.agent.read_without_file.remove(path),
            _ => self.agent.read_without_file.extend(self.active.path().map(text_of)),
        }
    }

    /// Those that are due to a call on this target. With `keeps`, they are also left for the next.
    pub(super) fn take_warnings(&mut self, target: &Target, has_changed: bool, keeps: bool) -> Vec<String> {
        let mut warnings = self.saving_warnings(target, has_changed);
        let is_due = |(about, _): &(Option<u64>, String)| match target {
            Target::Active => true,
            Target::File(handle, _) => about.is_none_or(|key| key == handle.key),
            Target::Several => about.is_none(),
        };
        warnings.extend(
            self.agent.warnings.iter().filter(|warning| is_due(warning)).map(|(_, text)| text.clone()),
        );
        self.agent.warnings.retain(|warning| keeps || !is_due(warning));
        warnings
    }

    /// Adds what every result says. What a cancelled call would have told is kept for the next.
    pub(super) fn reply(
        &mut self,
        target: &Target,
        output: Result<CallOutput>,
        is_cancelled: bool,
    ) -> ToolReply {
        let (fields, revision, picture) = match output {
            Ok(CallOutput { mut fields, revision, picture }) => {
                fields.warn(self.take_warnings(target, revision.is_some(), is_cancelled));
                (Ok(fields), revision, picture)
            }
            Err(error) => (Err(error), None, None),
        };
        let mut result = Fields::default();
        if matches!(target, Target::Several) {
            match fields {
                Ok(fields) => result.always("ok", true).0.extend(fields.0),
                Err(error) => _ = result.always("ok", false).always("error", error),
            }
            return ToolReply { result: result.into(), picture };
        }
        let (agent, document) = self.agent_in(self.key_of(target));
        result = match is_cancelled {
            true => agent.result(&document.ui.session, fields),
            false => agent.reply(&document.ui.session, fields),
        };
        if let Some(revision) = revision {
            result.always("revision", revision);
            result.list("exported", document.take_built().into_iter().map(Into::into), 300);
        }
        // In an export's result, `file` is what it wrote.
        let name = if result.0.contains_key("file") { "source" } else { "file" };
        match target {
            Target::File(_, path) => result.always(name, path),
            _ => result.set(name, document.path().map(text_of)),
        };
        ToolReply { result: result.into(), picture }
    }

    fn saving_warnings(&self, target: &Target, has_changed: bool) -> Vec<String> {
        if matches!(target, Target::Several) {
            return Vec::new();
        }
        let document = self.targeted(target);
        let mut warnings = Vec::new();
        if let Some(remote) = &document.remote {
            warnings.extend(document.storage_failure().map(|cause| format!("Not saved. {cause}")));
            warnings.extend(remote.status.failure.as_ref().map(|cause| format!("Not saved to {cause}")));
            return warnings;
        }
        // The screen shows the person the rest.
        if self.ports.has_screen() {
            let is_unsaved = has_changed && document.storage_failure().is_some();
            return Vec::from_iter(
                is_unsaved
                    .then(|| "Not saved: the browser's storage failed. Export to keep the work.".into()),
            );
        }
        warnings.extend(document.file_failure());
        warnings.extend(document.storage_failure().map(|cause| format!("Not in the library. {cause}")));
        if has_changed {
            if let ConnectionState::Failed(failure) = &document.room.connection {
                warnings.push(format!("Others do not have this yet. {}", failure.words()));
            }
            warnings.extend(document.shortfall());
            warnings.extend((document.key == Self::FIRST_KEY).then(|| IN_NO_FILE.into()));
        }
        if matches!(target, Target::Active) {
            warnings.extend(self.background.iter().filter_map(OpenDocument::unsaved_file));
        }
        warnings
    }
}
