//! A file that the person has picked, dropped or pasted, until it is accepted or dismissed.

use super::jobs::Job;
use super::source_file::SourceFile;
use super::{FileHandle, Notice, Workspace, WorkspaceState};
use crate::color::Color;
use crate::document::exchange::{GridRecovery, ImportOptions, ImportReport, Imported, name_from_file};
use crate::document::{Document, Image};
use crate::edit::{Dialog, DocumentEpoch, InputOwner, StructureEdit};
use crate::error::{Result, counted, plain, quoted};
use crate::format::{self, FileKind, palette};
use crate::geometry::point;
use crate::gesture::{EditorUi, Keymap};
use crate::replica::Task;
use std::rc::Rc;

pub struct IncomingFile {
    pub name: String,
    pub bytes: Task<Result<Vec<u8>>>,
    /// Where the browser lets the page write the file again.
    pub handle: Task<Option<Rc<dyn FileHandle>>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ImportSource {
    #[default]
    Chosen,
    ChosenAsPalette,
    ChosenAsReference,
    ChosenAsKeymap,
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

/// What the import dialog shows.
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
pub struct ImportState {
    pub preview: ImportPreview,
    /// The file with the present options.
    pub document: Option<Document>,
    /// The file as it is, if it has a grid to show on it.
    pub original: Option<Document>,
    bytes: Rc<Vec<u8>>,
    /// Set if the file can be saved in place, as long as it is opened as it is.
    source: Option<SourceFile>,
    is_converted: bool,
    /// What the person chose while the file was still being converted.
    accepted: Option<Acceptance>,
}

impl ImportState {
    fn show(&mut self, result: Result<Imported>) {
        self.preview.result = Some(match &result {
            Ok(Imported { document, report }) => {
                self.preview.report = report.clone();
                Ok((
                    [document.bounds.width(), document.bounds.height()],
                    document.frames.len(),
                    document.layers.len(),
                ))
            }
            Err(error) => {
                self.preview.report.notices.clear();
                Err(error.clone())
            }
        });
        self.document = result.ok().map(|imported| imported.document);
    }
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

/// The system clipboard may round translucent pixels, so only the opaque ones are compared exactly.
fn is_own_copy(ui: &EditorUi, pasted: &Document) -> bool {
    let clip = ui.session.clipboard.as_ref().map(|copy| &copy.clip);
    let own = clip.and_then(|clip| Some(clip.cel.image(clip.mask.bounds()?).placed(point(0, 0))));
    let alike = |(own, pasted): (&Color, Color)| {
        own.alpha() == pasted.alpha() && (own.alpha() != 255 || *own == pasted)
    };
    own.is_some_and(|own| {
        own.bounds == pasted.bounds && own.pixels.iter().zip(flattened(pasted).pixels).all(alike)
    })
}

impl WorkspaceState {
    /// Frees the file once its dialog has closed.
    pub(super) fn forget_import(&mut self) {
        self.jobs.abort(|job| job == Job::Converting);
        self.import =
            ImportState { preview: std::mem::take(&mut self.import.preview), ..ImportState::default() };
    }

    fn preview_import(
        &mut self,
        file_name: &str,
        bytes: Rc<Vec<u8>>,
        imported: Imported,
        source: Option<SourceFile>,
    ) {
        self.forget_import();
        self.import.bytes = bytes;
        self.import.source = source;
        self.import.preview = ImportPreview {
            number: self.next_number(),
            file_name: plain(file_name),
            ..ImportPreview::default()
        };
        self.import.original = imported.report.grid.is_some().then(|| imported.document.clone());
        self.import.show(Ok(imported));
        match self.ui().input_owner().dialog() {
            Some(Dialog::Library) => self.update_ui(|ui| ui.open_dialog(Dialog::Import)),
            open => {
                self.update_ui(|ui| ui.offer_dialog(Dialog::Import));
                if open.is_some_and(|dialog| dialog != Dialog::Import) {
                    self.notify(Notice::plain("The file will open when you close this."));
                }
            }
        }
    }
}

impl Workspace {
    pub fn receive_file(&self, file: IncomingFile, source: ImportSource) {
        let epoch = self.look(|ui| ui.session.epoch);
        self.spawn(async move |workspace| {
            let Some(lazy) = workspace.check(workspace.lazy().await) else { return };
            workspace.check((lazy.read_file)(workspace, file, source, epoch).await);
        });
    }

    /// One file goes to the Import dialog. Of several, each picture opens as a document, as it is.
    pub fn receive_files(&self, mut files: Vec<IncomingFile>) {
        let count = files.len();
        if count < 2 {
            return files.pop().map_or((), |file| self.receive_file(file, ImportSource::Chosen));
        }
        let epoch = self.look(|ui| ui.session.epoch);
        self.spawn(async move |workspace| {
            let Some(lazy) = workspace.check(workspace.lazy().await) else { return };
            let mut failures = Vec::new();
            for file in files {
                let result = (lazy.read_file)(workspace, file, ImportSource::OneOfSeveral, epoch).await;
                failures.extend(result.err().map(|error| error.message));
            }
            let notice = match failures.len() {
                0 => Notice::plain(format!("Opened {count} files. The Library lists them.")),
                failed => Notice::warning(format!(
                    "Opened {} of {count} files. {}",
                    count - failed,
                    failures.join(" ")
                )),
            };
            workspace.update(|state| state.notify(notice));
        });
    }

    /// `None` if it was cancelled.
    async fn decode(&self, job: Job, bytes: &[u8], options: ImportOptions) -> Option<Result<Imported>> {
        let progress = |share| self.report_progress(share);
        let options = ImportOptions { shrink_to_fit: true, ..options };
        self.with_progress(job, self.ports().codecs.import(bytes, options, &progress)).await
    }

    /// An error starts with the file's name.
    pub(super) async fn read_file(
        &self,
        file: IncomingFile,
        source: ImportSource,
        epoch: DocumentEpoch,
    ) -> Result<()> {
        let IncomingFile { name, bytes, handle } = file;
        let result = async { self.take_file(&name, bytes.await?, handle.await, source, epoch).await }.await;
        result.map_err(|error| error.within(&quoted(&name)))
    }

    async fn take_file(
        &self,
        name: &str,
        bytes: Vec<u8>,
        handle: Option<Rc<dyn FileHandle>>,
        source: ImportSource,
        epoch: DocumentEpoch,
    ) -> Result<()> {
        let set_palette = |colors: Vec<Color>| self.perform_in(epoch, move |ui| take_palette(ui, &colors));
        if source == ImportSource::ChosenAsKeymap {
            self.set_keymap(Keymap::from_json(&bytes)?);
            self.say("The keys are now as that file has them.");
            return Ok(());
        }
        match format::recognise(&bytes)? {
            FileKind::Palette => return palette::decode(&bytes).map(set_palette),
            FileKind::Archive => return self.restore_backup(&bytes).await,
            _ => {}
        }
        let is_previewed = matches!(source, ImportSource::Chosen | ImportSource::Pasted);
        let recovery = if is_previewed { GridRecovery::Find } else { GridRecovery::Off };
        let options = ImportOptions { recovery, ..ImportOptions::default() };
        let Some(imported) = self.decode(Job::Reading, &bytes, options).await.transpose()? else {
            return Ok(());
        };
        let bytes = Rc::new(bytes);
        let file =
            handle.and_then(|handle| SourceFile::new(name, handle, Rc::clone(&bytes), &imported.document));
        match source {
            ImportSource::ChosenAsPalette => set_palette(palette::of_import(&imported)?),
            ImportSource::ChosenAsReference => {
                let image = flattened(&imported.document);
                let name = name_from_file(name, "Reference");
                self.perform_in(epoch, move |ui| ui.add_reference(image.clone(), &name));
            }
            ImportSource::OneOfSeveral => self.add_document_from(name, imported.document, file),
            ImportSource::Pasted if self.look(|ui| is_own_copy(ui, &imported.document)) => {
                self.perform_in(epoch, EditorUi::paste)
            }
            _ => self.update(|state| state.preview_import(name, bytes, imported, file)),
        }
        Ok(())
    }

    fn add_document_from(&self, file_name: &str, mut document: Document, source: Option<SourceFile>) {
        document.rename(&name_from_file(file_name, &document.name));
        self.add_document_of(document, source);
    }

    /// Converts the file in the dialog again, with other options.
    pub fn reimport(&self, options: ImportOptions) {
        let bytes = self.update(|state| {
            state.jobs.abort(|job| job == Job::Converting);
            state.import.preview.result = None;
            state.import.is_converted = options != ImportOptions::default();
            Rc::clone(&state.import.bytes)
        });
        self.spawn(async move |workspace| {
            let Some(result) = workspace.decode(Job::Converting, &bytes, options).await else { return };
            let accepted = workspace.update(|state| {
                state.import.show(result);
                state.import.accepted.take()
            });
            if let Some(acceptance) = accepted {
                workspace.accept_import(acceptance);
            }
        });
    }

    /// If that is refused, the dialog stays, so that the person can choose again.
    pub fn accept_import(&self, acceptance: Acceptance) {
        let InputOwner::Dialog(Dialog::Import, epoch) = self.look(EditorUi::input_owner) else { return };
        let ImportPreview { result, report, file_name, .. } = self.read(|state| state.import.preview.clone());
        if result.is_none() {
            return self.update(|state| state.import.accepted = Some(acceptance));
        }
        let Some(document) = self.read(|state| state.import.document.clone()) else { return };
        if acceptance == Acceptance::Document {
            let source =
                self.read(|state| state.import.source.clone().filter(|_| !state.import.is_converted));
            return self.add_document_from(&file_name, document, source);
        }
        let imported = Imported { document, report };
        self.perform_in(epoch, move |ui| {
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
}
