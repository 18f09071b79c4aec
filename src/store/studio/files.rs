//! The person's exports, the system clipboard, and the progress of work in the background.

use super::ui::DeskStore;
use crate::platform::browser::spawn;
use crate::platform::{codecs, transfer};
use crate::store::{Notices, Private, keep, put};
use futures::future::{AbortHandle, Abortable};
use leptos::prelude::*;
use pixel_duet_core::document::Document;
use pixel_duet_core::document::exchange::{Export, FileFormat, PaletteFormat, file_stem};
use pixel_duet_core::edit::{Clip, Dialog};
use pixel_duet_core::format::palette;

/// A job that goes on while the person draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Work {
    pub label: &'static str,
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
struct Jobs {
    running: Vec<(u64, Job, AbortHandle)>,
    started: u64,
}

/// Must be called in the key press or click.
pub fn copy_to_system(clip: Clip) {
    let Some(bounds) = clip.mask.bounds() else { return };
    let mut document = Document::new("copy", bounds);
    document.set_cel(document.first_place(), clip.cel);
    transfer::copy_png(async move {
        let export = Export { format: FileFormat::Png, ..Export::whole(&document) };
        codecs::export_apart(&document, export, &|_| ()).await.ok().map(|(_, bytes)| bytes)
    });
}

pub struct Files {
    ui: &'static DeskStore,
    pub(super) notices: Notices,
    jobs: Private<Jobs>,
    pub work: RwSignal<Option<Work>>,
}

impl Files {
    pub(super) fn new(ui: &'static DeskStore) -> &'static Self {
        keep(Self { ui, notices: ui.notices, jobs: Private::new(Jobs::default()), work: Default::default() })
    }
    /// `None` if it was cancelled.
    pub(super) async fn with_progress<T>(&self, job: Job, work: impl Future<Output = T>) -> Option<T> {
        let label = match job {
            Job::Reading | Job::Converting => {
                self.abort(|running| running == job);
                "Reading the file"
            }
            Job::Writing => "Writing the file",
            Job::Restoring => "Restoring the backup",
            Job::Calling => "The agent is drawing",
        };
        let (handle, registration) = AbortHandle::new_pair();
        let number = {
            let jobs = &mut *self.jobs.borrow();
            jobs.started += 1;
            jobs.running.push((jobs.started, job, handle));
            jobs.started
        };
        self.work.set(Some(Work { label, share: 0.0 }));
        let result = Abortable::new(work, registration).await.ok();
        let running = &mut self.jobs.borrow().running;
        running.retain(|(other, ..)| *other != number);
        if running.is_empty() {
            put(self.work, None);
        }
        result
    }

    pub(super) fn abort(&self, which: impl Fn(Job) -> bool) {
        for (.., handle) in self.jobs.borrow().running.iter().filter(|(_, job, _)| which(*job)) {
            handle.abort();
        }
    }

    pub(super) fn report_progress(&self, share: f64) {
        put(self.work, self.work.get_untracked().map(|work| Work { share, ..work }));
    }

    pub fn cancel_work(&'static self) {
        self.abort(|_| true);
        // A cancelled conversion leaves the dialog with nothing to accept.
        if self.ui.input_owner.get_untracked().dialog() == Some(Dialog::Import) {
            self.ui.update_ui(|ui| ui.hand_back());
        }
    }

    async fn download(&self, document: &Document, export: Export) {
        let progress = |share| self.report_progress(share);
        let file = self.with_progress(Job::Writing, codecs::export_apart(document, export, &progress)).await;
        if let Some((file, bytes)) = file.and_then(|file| self.notices.check(file)) {
            self.notices.offer(&file.name, &file.media_type, bytes, &file.warnings);
        }
    }

    pub fn export(&'static self, document: Document, export: Export) {
        spawn(async move { self.download(&document, export).await });
    }

    pub(super) fn export_palette(&'static self, format: PaletteFormat) {
        let document = self.ui.document();
        let (extension, text) = match format {
            PaletteFormat::Gpl => ("gpl", palette::to_gpl(&document.name, &document.palette)),
            PaletteFormat::Hex => ("hex", palette::to_hex(&document.palette)),
            PaletteFormat::Pal => ("pal", palette::to_pal(&document.palette)),
            PaletteFormat::Png => {
                let strip = palette::to_strip(&document.name, &document.palette);
                let name = format!("{} palette", document.name);
                let export = Export { format: FileFormat::Png, name, ..Export::whole(&strip) };
                return self.export(strip, export);
            }
        };
        let name = format!("{}.{extension}", file_stem(&document.name));
        self.notices.offer(&name, "application/octet-stream", text, &[]);
    }
}
