//! A file that the person has picked, dropped or pasted, until it is accepted or dismissed.

use super::backup::Backup;
use super::files::{Files, Job};
use super::library::Library;
use super::ui::DeskStore;
use crate::platform::browser::{self, find, spawn};
use crate::platform::{codecs, transfer};
use crate::store::{Private, keep};
use leptos::prelude::*;
use pixel_duet_core::agent::studio::Agent;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::exchange::{ImportOptions, ImportReport, Imported, name_from_file};
use pixel_duet_core::document::{Document, Image};
use pixel_duet_core::edit::{Dialog, DocumentEpoch, InputOwner, Session, StructureEdit};
use pixel_duet_core::error::{Code, Error, Result, counted, plain, quoted};
use pixel_duet_core::format::{self, FileKind, palette};
use pixel_duet_core::geometry::point;
use pixel_duet_core::gesture::EditorUi;
use std::rc::Rc;
use web_sys::File;

const SAMPLE: &str = include_str!("../../../assets/sample.json");

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ImportSource {
    #[default]
    Chosen,
    ChosenAsPalette,
    ChosenAsReference,
    Pasted,
    OneOfSeveral,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Acceptance {
    Document,
    Stamp,
    Reference,
    Palette,
}

/// What the import dialog shows. The pixels stay out of the signal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportPreview {
    /// Counts files, so that the dialog starts afresh for each.
    pub number: u64,
    pub file_name: String,
    pub report: ImportReport,
    /// Size, frames and layers with the present options, once they are worked out.
    pub result: Option<Result<([i32; 2], usize, usize)>>,
}

#[derive(Default)]
struct State {
    /// What the file picker was last opened for.
    picking: ImportSource,
    bytes: Rc<Vec<u8>>,
    imported: Option<Document>,
    /// What the person chose while the file was still being converted.
    accepted: Option<Acceptance>,
}

fn flattened(document: &Document) -> Image {
    let first = document.frames[0].id;
    document.stack(first).image(document.stage([first]).unwrap_or(document.bounds))
}

fn take_palette(ui: &mut EditorUi, colors: &[Color]) -> Result<()> {
    ui.arrange(StructureEdit::SetPalette(colors.to_vec()))?;
    ui.say(format!("The palette now has {}.", counted(colors.len(), "colour")));
    Ok(())
}

pub struct Importing {
    ui: &'static DeskStore,
    library: &'static Library,
    backup: &'static Backup,
    files: &'static Files,
    state: Private<State>,
    pub preview: RwSignal<ImportPreview>,
}

impl Importing {
    pub(super) fn new(
        ui: &'static DeskStore,
        library: &'static Library,
        backup: &'static Backup,
        files: &'static Files,
    ) -> &'static Self {
        keep(Self {
            ui,
            library,
            backup,
            files,
            state: Private::new(State::default()),
            preview: Default::default(),
        })
    }
    pub fn choose_file(&self, source: ImportSource) {
        self.state.borrow().picking = source;
        if let Some(picker) = find("#file-picker") {
            picker.click();
        }
    }

    /// The picker has closed, with a file or without.
    pub fn picked(&'static self, file: Option<File>) {
        let source = std::mem::take(&mut self.state.borrow().picking);
        if let Some(file) = file {
            self.receive(file, source);
        }
    }

    pub fn receive(&'static self, file: File, source: ImportSource) {
        let epoch = self.ui.ui().session.epoch;
        spawn(async move {
            let result = self.read_file(&file, source, epoch).await;
            self.ui.notices.check(result.map_err(|error| error.within(&quoted(&file.name()))));
        });
    }

    /// One file goes to the Import dialog. Of several, each picture opens as a document, as it is.
    pub fn receive_all(&'static self, mut files: Vec<File>) {
        if files.len() < 2 {
            return files.pop().map_or((), |file| self.receive(file, ImportSource::Chosen));
        }
        let epoch = self.ui.ui().session.epoch;
        spawn(async move {
            let mut troubles = Vec::new();
            for file in &files {
                let result = self.read_file(file, ImportSource::OneOfSeveral, epoch).await;
                troubles.extend(result.err().map(|error| error.within(&quoted(&file.name())).message));
            }
            match troubles.is_empty() {
                true => self.ui.notices.say(format!("Opened {} files. The Library lists them.", files.len())),
                false => self.ui.notices.warn(format!(
                    "Opened {} of {} files. {}",
                    files.len() - troubles.len(),
                    files.len(),
                    troubles.join(" ")
                )),
            }
        });
    }

    async fn decode(&self, job: Job, bytes: &[u8], options: ImportOptions) -> Option<Result<Imported>> {
        let progress = |share| self.files.report_progress(share);
        self.files
            .with_progress(
                job,
                codecs::import(bytes, ImportOptions { shrink_to_fit: true, ..options }, &progress),
            )
            .await
    }

    async fn read_file(&'static self, file: &File, source: ImportSource, epoch: DocumentEpoch) -> Result<()> {
        let bytes = Rc::new(transfer::read(file).await?);
        let set_palette = |colors: Vec<Color>| self.ui.perform_in(epoch, move |ui| take_palette(ui, &colors));
        match format::recognise(&bytes)? {
            FileKind::Palette => return palette::decode(&bytes).map(set_palette),
            FileKind::Archive => return self.backup.restore(&bytes).await,
            _ => {}
        }
        let Some(imported) = self.decode(Job::Reading, &bytes, ImportOptions::default()).await.transpose()?
        else {
            return Ok(());
        };
        match source {
            ImportSource::ChosenAsPalette => set_palette(palette::of_import(&imported)?),
            ImportSource::ChosenAsReference => {
                let (image, name) =
                    (flattened(&imported.document), name_from_file(&file.name(), "Reference"));
                self.ui.perform_in(epoch, move |ui| ui.add_reference(image.clone(), &name))
            }
            ImportSource::OneOfSeveral => {
                let mut document = imported.document;
                document.rename(&name_from_file(&file.name(), &document.name));
                self.library.add_document(document);
            }
            ImportSource::Pasted if self.is_own_copy(&imported.document) => {
                self.ui.perform_in(epoch, EditorUi::paste)
            }
            _ => {
                self.forget();
                self.state.borrow().bytes = bytes;
                let number = self.preview.get_untracked().number + 1;
                self.preview.set(ImportPreview {
                    number,
                    file_name: plain(&file.name()),
                    ..ImportPreview::default()
                });
                self.show(Ok(imported));
                self.ui.update_ui(|ui| match ui.input_owner().dialog() {
                    Some(Dialog::Library) => ui.open_dialog(Dialog::Import),
                    _ => ui.offer_dialog(Dialog::Import),
                });
                if self.ui.input_owner.get_untracked().dialog().is_some_and(|dialog| dialog != Dialog::Import)
                {
                    self.ui.notices.say("The file will open when you close this.");
                }
            }
        }
        Ok(())
    }

    /// The system clipboard may round translucent pixels, so only the opaque ones are compared exactly.
    fn is_own_copy(&self, pasted: &Document) -> bool {
        let clip = self.ui.ui().session.clipboard.clone();
        let own = clip
            .map(|copy| copy.clip)
            .and_then(|clip| Some(clip.cel.image(clip.mask.bounds()?).placed(point(0, 0))));
        let alike = |(own, pasted): (&Color, Color)| {
            own.alpha() == pasted.alpha() && (own.alpha() != 255 || *own == pasted)
        };
        own.is_some_and(|own| {
            own.bounds == pasted.bounds && own.pixels.iter().zip(flattened(pasted).pixels).all(alike)
        })
    }

    fn show(&self, result: Result<Imported>) {
        self.preview.update(|preview| {
            preview.result = Some(match &result {
                Ok(Imported { document, report }) => {
                    preview.report = report.clone();
                    Ok((
                        [document.bounds.width(), document.bounds.height()],
                        document.frames.len(),
                        document.layers.len(),
                    ))
                }
                Err(error) => {
                    preview.report.notices.clear();
                    Err(error.clone())
                }
            });
        });
        self.state.borrow().imported = result.ok().map(|imported| imported.document);
    }

    pub fn reimport(&'static self, options: ImportOptions) {
        self.files.abort(|job| job == Job::Converting);
        self.preview.update(|preview| preview.result = None);
        let bytes = Rc::clone(&self.state.borrow().bytes);
        spawn(async move {
            let Some(result) = self.decode(Job::Converting, &bytes, options).await else { return };
            self.show(result);
            let accepted = self.state.borrow().accepted.take();
            if let Some(acceptance) = accepted {
                self.accept_import(acceptance);
            }
        });
    }

    pub fn imported(&self) -> Option<Document> {
        self.state.borrow().imported.clone()
    }

    /// Frees the file once its dialog has closed.
    pub(super) fn forget(&self) {
        self.files.abort(|job| job == Job::Converting);
        let state = &mut *self.state.borrow();
        *state = State { picking: state.picking, ..State::default() };
    }

    /// If that is refused, the dialog stays, so that the person can choose again.
    pub fn accept_import(&'static self, acceptance: Acceptance) {
        let InputOwner::Dialog(Dialog::Import, epoch) = self.ui.input_owner.get_untracked() else { return };
        let ImportPreview { result, report, file_name, .. } = self.preview.get_untracked();
        if result.is_none() {
            self.state.borrow().accepted = Some(acceptance);
            return;
        }
        let Some(mut document) = self.imported() else { return };
        if acceptance == Acceptance::Document {
            document.rename(&name_from_file(&file_name, &document.name));
            return self.library.add_document(document);
        }
        let imported = Imported { document, report };
        self.ui.perform_in(epoch, move |ui| {
            match acceptance {
                Acceptance::Palette => take_palette(ui, &palette::of_import(&imported)?)?,
                Acceptance::Reference => {
                    ui.add_reference(flattened(&imported.document), &name_from_file(&file_name, "Reference"))?
                }
                _ => ui.stamp(flattened(&imported.document))?,
            }
            ui.hand_back();
            Ok(())
        });
    }

    /// The sample is a recording of tool calls, played on a document of its own.
    pub(super) fn open_sample(&'static self) {
        let play = || {
            let calls: Vec<(String, serde_json::Value)> = serde_json::from_str(SAMPLE)
                .map_err(|cause| Error::new(Code::InvalidInput, cause.to_string()))?;
            let (mut agent, mut session) =
                (Agent::default(), Session::alone(Document::open_canvas("Sample")));
            for (name, input) in &calls {
                agent.call(&mut session, &[], name, input)?;
            }
            Ok(session.document().clone())
        };
        if let Some(document) = self.ui.notices.check(play()) {
            self.ui.ui().playing = !browser::prefers_reduced_motion();
            self.library.add_document(document);
        }
    }
}
