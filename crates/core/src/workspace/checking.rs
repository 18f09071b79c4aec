//! Checking a document against its folder's rules, for the Check panel and for `document check`.

use super::files::{ProjectChecks, text_of};
use super::{Workspace, WorkspaceState};
use crate::check::{CheckRules, Finding, check};
use crate::error::Result;

const QUICK_PIXELS: u64 = 1 << 19;

/// What the Check panel shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckReport {
    /// The id of the document that it is about.
    pub document: String,
    pub revision: u64,
    pub findings: Vec<Finding>,
    /// Why the folder's rules could not be read. The findings are then by the usual ones.
    pub failure: Option<String>,
}

impl WorkspaceState {
    /// Of a document's file, in this workspace's folder or in one that it is a client of.
    pub(super) fn path_in_folder(&self, key: u64) -> Option<String> {
        self.document(key)?.path().map(text_of)
    }

    pub fn are_findings_stale(&self) -> bool {
        self.check_report.document != self.document_id()
            || self.check_report.revision != self.ui().session.revision()
    }

    /// Whether the active document is small enough to check after every change, with no pause that would be felt.
    pub fn is_quick_to_check(&self) -> bool {
        let document = self.ui().document();
        let area = |frame| document.stack(frame).bounds().map_or(0, |bounds| bounds.area());
        document.frame_ids().map(area).sum::<u64>() <= QUICK_PIXELS
    }
}

impl Workspace {
    pub(super) async fn check_rules(&self, path: Option<&str>) -> Result<CheckRules> {
        match path {
            Some(path) => Ok(self.check_rules_of_each(&[path.into()]).await?.remove(0)),
            None => Ok(CheckRules::default()),
        }
    }

    /// In the order of the paths. A folder of this workspace's own has its rules read once for them all.
    pub(super) async fn check_rules_of_each(&self, paths: &[String]) -> Result<Vec<CheckRules>> {
        if let Some(files) = self.ports().files() {
            let project = ProjectChecks::load(files, &*self.ports().codecs).await?;
            return Ok(paths.iter().map(|path| project.rules_for(path)).collect());
        }
        let mut rules = Vec::new();
        for path in paths {
            rules.push(self.remote_check_rules(path.clone()).await?);
        }
        Ok(rules)
    }

    /// For the active document.
    pub fn refresh_findings(&self) {
        self.spawn(async |workspace| {
            let (key, path) =
                workspace.read(|state| (state.active.key, state.path_in_folder(state.active.key)));
            let rules = workspace.check_rules(path.as_deref()).await;
            workspace.update(|state| {
                if state.active.key == key {
                    state.check_report = CheckReport {
                        document: state.document_id().into(),
                        revision: state.ui().session.revision(),
                        findings: check(state.ui().document(), &rules.clone().unwrap_or_default()),
                        failure: rules.err().map(|error| error.message),
                    };
                }
            });
        });
    }
}
