//! The files that the person asks for: exports, palettes and stored data.

use super::jobs::Job;
use super::{Download, Effect, FileContent, Workspace};
use crate::document::Document;
use crate::document::exchange::{Export, FileFormat, PaletteFormat, file_stem};
use crate::edit::Dialog;
use crate::format::palette;
use crate::replica::library;

impl Workspace {
    pub(super) fn download(&self, name: &str, media_type: &str, content: FileContent, warnings: Vec<String>) {
        let download =
            Download { name: name.into(), media_type: media_type.into(), content, warnings, note: None };
        self.update(|state| state.emit(Effect::Download(download)));
    }

    pub fn download_text(&self, name: &str, media_type: &str, text: String) {
        self.download(name, media_type, FileContent::Bytes(text.into_bytes()), Vec::new());
    }

    pub fn export(&self, document: Document, export: Export) {
        self.export_with(document, export, Vec::new());
    }

    pub(super) fn export_with(&self, document: Document, export: Export, warnings: Vec<String>) {
        self.spawn(async move |workspace| {
            let progress = |share| workspace.report_progress(share);
            let encoding = workspace.ports().codecs.export_for_download(&document, export, &progress);
            let Some(result) = workspace.with_progress(Job::Writing, encoding).await else { return };
            if let Some((file, content)) = workspace.check(result) {
                workspace.download(&file.name, &file.media_type, content, [warnings, file.warnings].concat());
            }
        });
    }

    /// Repeats the active document's last export, on the art as it is now.
    pub(super) fn export_again(&self) {
        let choices = self.look(|ui| ui.export_choices.clone());
        if !choices.is_made {
            return self.update_ui(|ui| ui.open_dialog(Dialog::Export));
        }
        let export =
            self.look(|ui| ui.export_for(&choices)).and_then(|export| export.validate().map(|()| export));
        if let Some(export) = self.check(export) {
            self.export(self.document(), export);
        }
    }

    pub(super) fn export_palette(&self, format: PaletteFormat) {
        let document = self.document();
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
        self.download_text(
            &format!("{}.{extension}", file_stem(&document.name)),
            "application/octet-stream",
            text,
        );
    }

    /// For a document that will not open: its data as it is.
    pub fn download_stored(&self, id: String) {
        self.in_turn(async move |workspace| {
            let json = library::dump(&*workspace.ports().host, &id).await?;
            workspace.download_text("pixel-duet-stored-data.json", "application/json", json);
            Ok(())
        });
    }
}
