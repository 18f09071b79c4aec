//! The person's imports, exports and the system clipboard.

use super::{Dialog, Studio, put};
use crate::agent::studio::Agent;
use crate::document::exchange::{Export, FileFormat, ImportOptions, ImportReport, Imported};
use crate::document::{Document, Image, unused_name};
use crate::edit::{Arrangement, Clip, Session};
use crate::error::{Code, Error, Result, counted, quoted};
use crate::format::{self, Kind, palette};
use crate::geometry::{Point, Rect, point};
use crate::gesture::Tool;
use crate::platform::browser::{page, spawn};
use crate::platform::{codecs, transfer};
use futures::future::{AbortHandle, Abortable};
use leptos::prelude::*;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::File;

const SAMPLE: &str = include_str!("../../../assets/sample.json");

/// A job in the codec worker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Work {
    pub label: &'static str,
    pub share: f64,
}

/// What the import dialog shows. The pixels stay out of the signal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportPreview {
    pub file_name: String,
    pub report: ImportReport,
    /// Size, frames and layers with the present options.
    pub result: Option<Result<([i32; 2], usize, usize)>>,
}

#[derive(Default)]
pub struct Files {
    bytes: Rc<Vec<u8>>,
    imported: Option<Document>,
    /// Opening a file and exporting one do not cancel each other.
    import_job: Option<AbortHandle>,
    export_jobs: Vec<AbortHandle>,
}

/// The offset that centres `what` in `room`, with its top-left on the canvas.
pub fn centring(what: Rect, room: Rect, canvas: Rect) -> Point {
    let corner =
        room.origin() + point((room.width() - what.width()) / 2, (room.height() - what.height()) / 2);
    point(
        corner.x.min(canvas.right - what.width() + 1).max(canvas.left),
        corner.y.min(canvas.bottom - what.height() + 1).max(canvas.top),
    ) - what.origin()
}

fn flattened(document: &Document) -> Image {
    document.stack(document.frames[0].id).image(document.bounds)
}

impl Studio {
    /// `None` if it was cancelled.
    async fn with_progress<T>(
        &self,
        label: &'static str,
        register: impl FnOnce(&mut Files, AbortHandle),
        job: impl Future<Output = T>,
    ) -> Option<T> {
        let (handle, registration) = AbortHandle::new_pair();
        register(&mut self.state().files, handle);
        self.work.set(Some(Work { label, share: 0.0 }));
        let result = Abortable::new(job, registration).await.ok()?;
        self.work.set(None);
        Some(result)
    }

    fn report_progress(&self, share: f64) {
        self.work.update(|work| work.iter_mut().for_each(|work| work.share = share));
    }

    pub fn cancel_work(&self) {
        // A cancelled conversion leaves the dialog with nothing to accept.
        if self.dialog.get_untracked() == Some(Dialog::Import) {
            self.dialog.set(None);
        }
        let files = &mut self.state().files;
        files.import_job.take().into_iter().chain(files.export_jobs.drain(..)).for_each(|job| job.abort());
        put(self.work, None);
    }

    async fn decode(&self, bytes: &[u8], options: ImportOptions) -> Option<Result<Imported>> {
        let progress = |share| self.report_progress(share);
        let register =
            |files: &mut Files, handle| files.import_job.replace(handle).iter().for_each(AbortHandle::abort);
        self.with_progress(
            "Reading the file",
            register,
            codecs::import(bytes, ImportOptions { shrink_to_fit: true, ..options }, &progress),
        )
        .await
    }

    pub(super) fn choose_file(&self) {
        page()
            .get_element_by_id("file-picker")
            .into_iter()
            .for_each(|picker| picker.unchecked_into::<web_sys::HtmlElement>().click());
    }

    /// A file from the picker, a drop or a paste.
    pub fn receive(&'static self, file: File, pasted: bool) {
        spawn(async move {
            let result = self.read_file(&file, pasted).await;
            self.notices.check(result.map_err(|error| error.within(&quoted(&file.name()))));
        });
    }

    async fn read_file(&'static self, file: &File, pasted: bool) -> Result<()> {
        let bytes = Rc::new(transfer::read(file).await?);
        if format::recognise(&bytes)? == Kind::Palette {
            let colors = palette::decode(&bytes)?;
            self.notices.say(format!("The palette now has {}.", counted(colors.len(), "colour")));
            self.arrange(Arrangement::SetPalette(colors));
            return Ok(());
        }
        let Some(imported) = self.decode(&bytes, ImportOptions::default()).await.transpose()? else {
            return Ok(());
        };
        if pasted && self.is_own_copy(&imported.document) {
            self.paste();
            return Ok(());
        }
        self.state().files.bytes = bytes;
        self.import.set(ImportPreview {
            file_name: file.name(),
            report: imported.report.clone(),
            result: None,
        });
        self.preview(Ok(imported));
        // Set even if it is open, so that the dialog starts afresh for this file.
        self.dialog.set(Some(Dialog::Import));
        Ok(())
    }

    /// The system clipboard may round translucent pixels, so only the opaque ones are compared exactly.
    fn is_own_copy(&self, pasted: &Document) -> bool {
        let own = self
            .state()
            .session
            .clipboard
            .as_ref()
            .and_then(|clip| Some(clip.cel.image(clip.mask.bounds()?).placed(point(0, 0))));
        own.filter(|own| own.bounds == pasted.bounds).is_some_and(|own| {
            own.pixels
                .iter()
                .zip(flattened(pasted).pixels)
                .all(|(own, pasted)| own.alpha() == pasted.alpha() && (own.alpha() != 255 || *own == pasted))
        })
    }

    fn preview(&self, result: Result<Imported>) {
        self.import.update(|preview| {
            let facts = |imported: &Imported| {
                let Imported { document, report } = imported;
                preview.report = report.clone();
                (
                    [document.bounds.width(), document.bounds.height()],
                    document.frames.len(),
                    document.layers.len(),
                )
            };
            preview.result = Some(result.as_ref().map(facts).map_err(Error::clone));
        });
        self.state().files.imported = result.ok().map(|imported| imported.document);
    }

    pub fn reimport(&'static self, options: ImportOptions) {
        self.import.update(|preview| preview.result = None);
        spawn(async move {
            let bytes = Rc::clone(&self.state().files.bytes);
            self.decode(&bytes, options).await.into_iter().for_each(|result| self.preview(result));
        });
    }

    pub fn imported(&self) -> Option<Document> {
        self.state().files.imported.clone()
    }

    /// Frees the file once the dialog has closed.
    pub fn forget_import(&self) {
        let files = &mut self.state().files;
        (files.bytes, files.imported) = Default::default();
        if let Some(job) = files.import_job.take() {
            job.abort();
            put(self.work, None);
        }
    }

    pub fn accept_import(&'static self, as_document: bool) {
        let (Some(mut document), preview) = (self.imported(), self.import.get_untracked()) else { return };
        self.dialog.set(None);
        if as_document {
            if document.name == "Imported" {
                document.structure_mut().name = unused_name(
                    preview.file_name.rsplit_once('.').map_or(&preview.file_name, |(stem, _)| stem),
                    |_| false,
                );
            }
            return self.add_document(document);
        }
        let (image, canvas) = (flattened(&document), self.document().bounds);
        let room = canvas.intersect(self.viewport.get_untracked().visible()).unwrap_or(canvas);
        let origin = image.bounds.origin() + centring(image.bounds, room, canvas);
        let image = image.placed(origin);
        if let Some(outcome) = self.act(|session| session.put_down(Clip::from(&image), "image")) {
            self.adjust(|settings| settings.tool = Tool::Move);
            self.ease_to(image.bounds.intersect(canvas).unwrap_or(canvas));
            if outcome.report.clipped > 0 {
                self.notices
                    .say(format!("{} did not fit on the canvas.", counted(outcome.report.clipped, "pixel")));
            }
        }
    }

    pub fn export(&'static self, export: Export) {
        spawn(async move {
            let (document, progress) = (self.document(), |share| self.report_progress(share));
            let job = codecs::export(&document, export, true, &progress);
            let file = self
                .with_progress("Writing the file", |files, handle| files.export_jobs.push(handle), job)
                .await;
            if let Some(file) = file.and_then(|file| self.notices.check(file)) {
                self.notices.offer(&file.name, &file.media_type, &file.bytes, &file.warnings);
            }
        });
    }

    pub fn save_file(&'static self) {
        self.export(Export::whole(&self.document()));
    }

    pub fn export_palette(&self, as_gpl: bool) {
        let document = self.document();
        let (extension, text) = if as_gpl {
            ("gpl", palette::to_gpl(&document.name, &document.palette))
        } else {
            ("hex", palette::to_hex(&document.palette))
        };
        self.notices.offer(
            &format!("{}.{extension}", Export::whole(&document).stem()),
            "application/octet-stream",
            text.as_bytes(),
            &[],
        );
    }

    /// Copies to the editor's clipboard, and as a PNG to the system's.
    pub(super) fn copy(&'static self) -> Option<()> {
        let clip = self.act(|session| Ok(session.clipboard.insert(session.pick_up()?.clip).clone()))?;
        let mut document = Document::new("copy", clip.mask.bounds()?);
        document.set_cel(document.first_place(), clip.cel);
        transfer::copy_png(async move {
            let export = Export { format: FileFormat::Png, ..Export::whole(&document) };
            codecs::export(&document, export, false, &|_| ()).await.ok().map(|file| file.bytes)
        });
        Some(())
    }

    /// The sample is a recording of tool calls, played on a document of its own.
    pub fn open_sample(&'static self) {
        let play = || {
            let calls: Vec<(String, serde_json::Value)> = serde_json::from_str(SAMPLE)
                .map_err(|cause| Error::new(Code::InvalidInput, cause.to_string()))?;
            let (mut agent, mut session) =
                (Agent::default(), Session::new(Document::open_canvas("Sample"), 0));
            calls
                .iter()
                .try_for_each(|(name, input)| agent.call(&mut session, &[], name, input).map(drop))?;
            Ok(session.document().clone())
        };
        if let Some(document) = self.notices.check(play()) {
            self.add_document(document);
            put(self.playing, !crate::platform::browser::prefers_reduced_motion());
        }
    }
}
