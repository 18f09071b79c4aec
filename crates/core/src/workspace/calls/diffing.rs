//! The second half of `document diff`.

use super::Target;
use crate::agent::pages::Pages;
use crate::agent::studio::DiffCall;
use crate::agent::{Capability, Fields};
use crate::error;
use crate::error::{Result, quoted};
use crate::workspace::{Baseline, Commit, Workspace};
use serde_json::json;

impl Workspace {
    async fn baseline_for(&self, key: u64, call: &DiffCall) -> Result<Baseline> {
        if let Some(revision) = &call.commit {
            return Ok(Baseline::Commit(Commit { hash: revision.clone(), subject: String::new(), time: 0 }));
        }
        let mut baselines = self.baselines_of(key).await?.into_iter();
        match &call.version {
            Some(name) => baselines
                .find(|baseline| matches!(baseline, Baseline::Version(version) if version.name == *name))
                .ok_or_else(|| error!(NotFound, "name: there is no version {}. document versions has the names.", quoted(name))),
            None => baselines.next().ok_or_else(|| {
                error!(NotFound, "There is no commit and no version of this document to compare it with. save-version makes one.")
            }),
        }
    }

    /// Returns the picture, where the client takes one.
    pub(super) async fn diff_for_call(
        &self,
        target: &Target,
        call: &DiffCall,
        fields: &mut Fields,
    ) -> Result<Option<Vec<u8>>> {
        let key = self.read(|state| state.key_of(target));
        let baseline = self.baseline_for(key, call).await?;
        let diff = self.load_baseline(key, &baseline).await?.diff_to(&self.targeted_document(target));
        let lines = diff.changes.iter().map(|change| change.text.as_str().into()).collect();
        let page = Pages(vec![("changes", lines)]).page(call.cursor.as_deref())?;
        let against =
            call.commit.as_ref().map_or_else(|| baseline.name(), |revision| format!("commit {revision}"));
        fields.always("against", against).always("changes", json!([])).0.extend(page.0);
        let wants_picture = self.ports().capabilities.contains(&Capability::Pictures)
            && call.cursor.is_none()
            && !diff.changes.is_empty();
        wants_picture.then(|| diff.picture()).transpose()
    }
}
