//! `document wait`: it is answered when someone else has changed a document, or any file of a glob. It holds no other call up.

use super::ToolReply;
use super::target::Target;
use crate::agent::Fields;
use crate::project::Glob;
use crate::workspace::files::{OtherKinds, board, find_matches, hash_of, text_of};
use crate::workspace::{Files, Workspace, WorkspaceState};
use futures::channel::oneshot;
use serde_json::json;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

/// The files of a glob that are not open are looked at this often.
const LOOK_EVERY_MS: u64 = 400;

pub enum WaitScope {
    Document(Target),
    Glob(Glob),
}

struct Waiter {
    scope: WaitScope,
    deadline: u64,
    is_cancelled: Box<dyn Fn() -> bool>,
    reply: oneshot::Sender<ToolReply>,
}

/// What it has heard outlasts each wait, so that nothing is missed between two.
#[derive(Default)]
pub struct Listener {
    waiters: Vec<Waiter>,
    /// The globs whose files have been looked at.
    known: BTreeSet<String>,
    /// For each such file, a hash of its stamp, and when that was noted.
    heard: HashMap<String, (u64, u64)>,
    /// Files that are new, or have changed, and have no history to say how.
    changed: BTreeSet<String>,
    looked_at: u64,
}

impl Listener {
    /// What the agent has written itself is no news.
    pub fn note_own_write(&mut self, path: &Path, stamp: u64, now: u64) {
        self.heard.insert(text_of(path), (stamp, now));
    }
}

impl WorkspaceState {
    pub(super) fn wait(
        &mut self,
        scope: WaitScope,
        seconds: u64,
        is_cancelled: Box<dyn Fn() -> bool>,
    ) -> oneshot::Receiver<ToolReply> {
        let (reply, replied) = oneshot::channel();
        let now = self.ports.host.now();
        for key in self.keys_in(&scope) {
            let (agent, document) = self.agent_in(key);
            agent.start_listening(&document.ui.session, document.ui.session.revision());
        }
        self.agent.listener.waiters.push(Waiter {
            scope,
            deadline: now + seconds * 1000,
            is_cancelled,
            reply,
        });
        self.answer_waiters(now);
        replied
    }

    fn keys_in(&self, scope: &WaitScope) -> Vec<u64> {
        match scope {
            WaitScope::Document(target) => vec![self.key_of(target)],
            WaitScope::Glob(glob) => {
                let matching = self
                    .documents()
                    .filter(|open| open.path().is_some_and(|path| glob.matches(&text_of(path))));
                matching.map(|open| open.key).collect()
            }
        }
    }

    fn has_news_in(&mut self, key: u64) -> bool {
        let (agent, document) = self.agent_in(key);
        agent.has_news(&document.ui.session)
    }

    /// Those that have news, and those that are due by `now`. All who wait for one thing get the same news.
    pub(super) fn answer_waiters(&mut self, now: u64) {
        let mut waiters = std::mem::take(&mut self.agent.listener.waiters);
        waiters.retain(|waiter| !(waiter.is_cancelled)());
        let mut told = BTreeSet::new();
        let mut told_paths = BTreeSet::new();
        for waiter in waiters {
            let mut keys = self.keys_in(&waiter.scope);
            keys.retain(|key| self.has_news_in(*key));
            let mut paths = Vec::new();
            if let WaitScope::Glob(glob) = &waiter.scope {
                paths.extend(self.agent.listener.changed.iter().filter(|path| glob.matches(path)).cloned());
            }
            let has_news = !keys.is_empty() || !paths.is_empty();
            if !has_news && waiter.deadline > now {
                self.agent.listener.waiters.push(waiter);
                continue;
            }
            let mut fields = Fields::default();
            fields.set("timedOut", !has_news);
            let target = match waiter.scope {
                WaitScope::Document(target) => target,
                WaitScope::Glob(_) => {
                    let listed = self.list_news(&mut fields, &keys, &paths);
                    paths.truncate(listed.saturating_sub(keys.len()));
                    keys.truncate(listed);
                    Target::Several
                }
            };
            waiter.reply.send(self.reply(&target, Ok(fields.into()), true)).ok();
            self.take_warnings(&target, false, false);
            told.extend(keys);
            told_paths.extend(paths);
        }
        self.agent.listener.changed.retain(|path| !told_paths.contains(path));
        for key in told {
            let (agent, document) = self.agent_in(key);
            agent.reply(&document.ui.session, Ok(Fields::default()));
        }
    }

    /// Returns how many had room. The rest are news for the next wait.
    fn list_news(&mut self, fields: &mut Fields, keys: &[u64], paths: &[String]) -> usize {
        let mut news = Vec::new();
        for key in keys {
            let (agent, document) = self.agent_in(*key);
            let result = agent.result(&document.ui.session, Ok(Fields::default()));
            news.push(json!({"file": document.path().map(text_of), "meanwhile": result.0.get("meanwhile")}));
        }
        fields.list("files", news.into_iter().chain(paths.iter().map(|path| json!({"file": path}))), 6000);
        fields.0.get("files").and_then(|files| files.as_array()).map_or(0, Vec::len)
    }
}

impl Workspace {
    /// For each glob that is waited on, if that is due.
    pub(super) async fn listen_to_files(&self) {
        let Some(files) = self.ports().files() else { return };
        let now = self.ports().host.now();
        let globs = self.read(|state| {
            let listener = &state.agent.listener;
            let of_waiter = |waiter: &Waiter| {
                if let WaitScope::Glob(glob) = &waiter.scope { Some(glob.clone()) } else { None }
            };
            let is_due = now.abs_diff(listener.looked_at) >= LOOK_EVERY_MS;
            if is_due { listener.waiters.iter().filter_map(of_waiter).collect() } else { Vec::new() }
        });
        for glob in globs {
            self.look_at_glob(files, &glob).await;
        }
    }

    /// Opens each of its files that has changed or been drawn in, so that its document has the news.
    pub(super) async fn look_at_glob(&self, files: &dyn Files, glob: &Glob) {
        let now = self.ports().host.now();
        let edits = board::EDITS.files(self.ports());
        let built = crate::workspace::Build::outputs(files, &*self.ports().settings);
        let is_first = self.update(|state| {
            state.agent.listener.looked_at = now;
            state.agent.listener.known.insert(glob.text().into())
        });
        for path in find_matches(files, glob).await.unwrap_or_default() {
            let stamp = hash_of(files.stamp(path.as_ref()).await);
            let heard = self.read(|state| state.agent.listener.heard.get(&path).copied());
            let is_edited = |since: u64| edits.get(&path).is_some_and(|time| *time > since);
            if heard.is_some_and(|(known, since)| known == stamp && !is_edited(since)) {
                continue;
            }
            self.update(|state| state.agent.listener.heard.insert(path.clone(), (stamp, now)));
            if (is_first && heard.is_none()) || built.contains_key(&path) {
                continue;
            }
            let has_history = self.has_history(files, path.as_ref());
            let opened = if has_history {
                self.load_file(files, path.as_ref(), OtherKinds::ReadOnly).await.ok()
            } else {
                None
            };
            self.update(|state| {
                let Some(handle) = opened else {
                    state.agent.listener.changed.insert(path);
                    return;
                };
                let (agent, document) = state.agent_in(handle.key);
                let session = &document.ui.session;
                let since = heard.map_or(0, |(_, since)| since);
                let first_new =
                    session.editor.history().changes().iter().find(|step| step.change.time >= since);
                agent.start_listening(session, first_new.map_or(session.revision(), |step| step.id - 1));
            });
        }
    }
}
