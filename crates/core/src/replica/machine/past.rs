//! What is kept beside the log: snapshots, the history before them, and automatic versions.

use super::{HistoryLoad, Replica};
use crate::document::Document;
use crate::edit::change::Change;
use crate::edit::{Actor, Editor};
use crate::error::{Code, Result};
use crate::replica::{HeadUpdate, ReplicaEffect};

/// An agent that has been quiet for this long gets a version made before its change.
const AGENT_QUIET_MS: u64 = 10 * 60 * 1000;

impl Replica {
    pub(super) fn keep_version(&mut self, name: &str, document: &Document) {
        if document.cels().next().is_some() {
            self.update_head(HeadUpdate::AddVersion {
                name: name.into(),
                document: document.clone(),
                is_automatic: true,
            });
        }
    }

    fn update_head(&mut self, head_update: HeadUpdate) {
        self.head_updates += 1;
        self.effects.push(ReplicaEffect::Amend(Box::new(head_update)));
    }

    pub(super) fn catch_up_on_past(&mut self, editor: &Editor) {
        if self.recall == HistoryLoad::Wanted {
            self.recall = HistoryLoad::Running;
            let until = editor.history().start().clone();
            self.effects.push(ReplicaEffect::Recall {
                until,
                author: editor.author(),
                budget: editor.budget(),
            });
        }
        if self.is_old {
            self.checkpoint(editor);
        }
    }

    pub(super) fn recalled(&mut self, editor: &mut Editor, past: Result<Option<Box<Editor>>>) {
        match past {
            Ok(past) => {
                self.recall = HistoryLoad::Done;
                if let Some(past) = past {
                    editor.prepend(*past);
                }
            }
            Err(error) if error.code == Code::UnsupportedFile => {
                self.recall = HistoryLoad::Failed;
                self.effects.push(ReplicaEffect::CannotRecall(error));
            }
            Err(error) => {
                self.recall = HistoryLoad::Wanted;
                self.fail(error);
            }
        }
    }

    pub(super) fn checkpoint(&mut self, editor: &Editor) {
        if self.is_stored()
            && self.head_updates == 0
            // Loading reads only the entries after the snapshot, so none before it may still wait.
            && self.ledger().waiting.is_empty()
            && (std::mem::take(&mut self.is_old) || !self.tail.is_empty())
        {
            let history = editor.history();
            let past =
                (self.recall == HistoryLoad::Done).then(|| (history.start().clone(), history.baseline()));
            self.update_head(HeadUpdate::Checkpoint {
                origin: self.outline.origin,
                latest: editor.confirmed().clone(),
                past,
            });
            self.tail.clear();
        }
    }
}

pub(super) fn is_agents_first(editor: &Editor, change: &Change) -> bool {
    let earlier =
        editor.history().changes().iter().rev().skip_while(|step| step.change.id != change.id).skip(1);
    let mut recent = earlier.take_while(|step| change.time.saturating_sub(step.change.time) < AGENT_QUIET_MS);
    change.actor == Actor::Agent && recent.all(|step| step.change.actor != Actor::Agent)
}
