//! Work in the background whose progress the person sees, and which they can cancel.

use super::Workspace;
use crate::edit::Dialog;
use futures::future::{AbortHandle, Abortable};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Work {
    pub label: &'static str,
    /// From 0 to 1.
    pub share: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Job {
    /// A file that has just come. The next one cancels it.
    Reading,
    /// That file again, with other options. Likewise.
    Converting,
    Writing,
    Restoring,
    Calling,
}

#[derive(Default)]
pub struct Jobs {
    /// That of the latest job, while any runs.
    pub work: Option<Work>,
    running: Vec<(u64, Job, AbortHandle)>,
}

impl Jobs {
    pub(super) fn abort(&self, which: impl Fn(Job) -> bool) {
        for (.., handle) in self.running.iter().filter(|(_, job, _)| which(*job)) {
            handle.abort();
        }
    }
}

impl Workspace {
    /// `None` if it was cancelled.
    pub(super) async fn with_progress<T>(&self, job: Job, work: impl Future<Output = T>) -> Option<T> {
        let (handle, registration) = AbortHandle::new_pair();
        let number = self.update(|state| {
            let label = match job {
                Job::Reading | Job::Converting => {
                    state.jobs.abort(|running| running == job);
                    "Reading the file"
                }
                Job::Writing => "Writing the file",
                Job::Restoring => "Restoring the backup",
                Job::Calling => "The agent is drawing",
            };
            let number = state.next_number();
            state.jobs.running.push((number, job, handle));
            state.jobs.work = Some(Work { label, share: 0.0 });
            number
        });
        let result = Abortable::new(work, registration).await.ok();
        self.update(|state| {
            state.jobs.running.retain(|(other, ..)| *other != number);
            if state.jobs.running.is_empty() {
                state.jobs.work = None;
            }
        });
        result
    }

    pub(super) fn report_progress(&self, share: f64) {
        self.update(|state| state.jobs.work = state.jobs.work.map(|work| Work { share, ..work }));
    }

    pub fn cancel_work(&self) {
        self.update(|state| {
            state.jobs.abort(|_| true);
            // A cancelled conversion leaves the dialog with nothing to accept.
            if state.ui().input_owner().dialog() == Some(Dialog::Import) {
                state.update_ui(|ui| ui.hand_back());
            }
        });
    }
}
