//! What a path says about a file's format, and which files an export to a path makes.

use super::{FileKind, archive, png, side_files};
use crate::document::Document;
use crate::document::exchange::{Export, ExportedFile, FileFormat, file_stem};
use crate::error::{Error, Result};
use crate::{ensure, error};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub struct Output {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// Whether the export chose its path, beside the one that was named.
    pub is_side_file: bool,
    /// Whether a picture's palette is its sprite's, whose numbers a game may go by. Any other only makes the file smaller.
    pub has_own_palette: bool,
}

impl Output {
    pub fn named(path: &Path, bytes: Vec<u8>) -> Self {
        Self { path: path.into(), bytes, is_side_file: false, has_own_palette: false }
    }

    /// The JSON of the sheet at this path.
    pub fn sheet_data(sheet: &Path, json: String) -> Self {
        Self { is_side_file: true, ..Self::named(&sheet.with_extension("json"), json.into_bytes()) }
    }

    /// Whether a file already is this output. A PNG may be so in other bytes, as after git has merged it.
    pub fn is_held_by(&self, file: &[u8]) -> bool {
        self.bytes == file || png::is_same_picture([&self.bytes, file], self.has_own_palette)
    }

    /// For a side file.
    pub fn may_replace(&self, old: &[u8]) -> bool {
        side_files::may_replace(old, &self.bytes)
    }
}

pub fn at(path: &Path) -> impl Fn(Error) -> Error {
    move |error| error.within(&path.display().to_string())
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The kind of file that a document can be kept in at this path.
pub fn kind_at(path: &Path) -> Option<FileKind> {
    match extension(path).as_str() {
        "aseprite" | "ase" => Some(FileKind::Aseprite),
        "png" => Some(FileKind::Png),
        _ => None,
    }
}

/// The format to write at a path.
pub fn format_for(path: &Path, named: Option<&str>) -> Result<FileFormat> {
    let extension = extension(path);
    let formats = Vec::from_iter(
        FileFormat::ALL.iter().filter(|format| format.spec().extensions.contains(&extension.as_str())),
    );
    let chosen = match named {
        Some(name) => formats.iter().find(|format| format.name() == name),
        // An archive holds frames unless another format is named.
        None if extension == "zip" => Some(&&FileFormat::Frames),
        None => formats.first(),
    };
    match chosen {
        Some(format) => Ok(**format),
        None if formats.is_empty() => {
            let mut seen = BTreeSet::new();
            let all = FileFormat::ALL
                .iter()
                .flat_map(|format| format.spec().extensions)
                .filter(|extension| seen.insert(**extension));
            let all = Vec::from_iter(all.map(|extension| format!(".{extension}"))).join(", ");
            Err(at(path)(error!(InvalidInput, "only {all} are written. A sheet's path is its .png.")))
        }
        None => {
            let held = Vec::from_iter(formats.iter().map(|format| format.name())).join(", ");
            Err(at(path)(error!(InvalidInput, "that extension holds {held}, and not the format asked for.")))
        }
    }
}

/// The files that an export to a path makes, and its warnings. Those of a sheet, a map or frames lie side by side.
pub fn encode(document: &Document, export: Export, path: &Path) -> Result<(Vec<Output>, Vec<String>)> {
    let export = named_after(export, path)?;
    let file = super::export(document, &export, is_archive(path), &|_| ()).map_err(at(path))?;
    let warnings = file.warnings.clone();
    Ok((outputs_of(file, export.format, path)?, warnings))
}

pub fn is_archive(path: &Path) -> bool {
    extension(path) == "zip"
}

/// The first half of [`encode`], for whoever runs the encoder elsewhere.
pub fn named_after(export: Export, path: &Path) -> Result<Export> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let is_several = !is_archive(path) && export.format.is_several_files();
    ensure!(
        !is_several || file_stem(&name) == name,
        InvalidInput,
        "{}: other files must refer to it, so give it a plainer name.",
        path.display()
    );
    ensure!(
        !is_several || path.extension().is_none_or(|ending| *ending == *extension(path)),
        InvalidInput,
        "{}: other files must refer to it, so write its ending in small letters.",
        path.display()
    );
    Ok(Export { name, ..export })
}

/// The second half.
pub fn outputs_of(file: ExportedFile, format: FileFormat, path: &Path) -> Result<Vec<Output>> {
    let is_several = !is_archive(path) && format.is_several_files();
    let beside = |(name, bytes): archive::ArchiveEntry| {
        // `with_file_name` would put a `\` before it on Windows, where the rest of the path has `/`.
        let whole = path.to_string_lossy();
        let folder = whole.strip_suffix(&*path.file_name().unwrap_or_default().to_string_lossy());
        let own =
            folder.map_or_else(|| path.with_file_name(&name), |folder| format!("{folder}{name}").into());
        if own == path && (file.atlas.is_some() || extension(path) != "png") {
            return Ok(Output::named(path, bytes));
        }
        let bytes = if extension(&own) == "png" {
            side_files::marked(&bytes)?
        } else {
            side_files::marked_xml(&bytes)
        };
        Ok(Output { is_side_file: true, ..Output::named(&own, bytes) })
    };
    Ok(match file.atlas.clone() {
        Some(json) => vec![beside((file.name, file.bytes))?, Output::sheet_data(path, json)],
        None if is_several => {
            archive::read(&file.bytes, |_| true)?.into_iter().map(beside).collect::<Result<_>>()?
        }
        None => vec![Output::named(path, file.bytes)],
    })
}

/// Every path of a few, and of very many as much as a message holds.
pub fn listed(paths: &[&Path]) -> String {
    const MOST: usize = 40;
    let names = Vec::from_iter(paths.iter().take(MOST).map(|path| path.display().to_string())).join(", ");
    if paths.len() > MOST { format!("{names} and {} more", paths.len() - MOST) } else { names }
}

/// `strangers` are the files that stand where side files would go, and that are no exports.
pub fn ensure_no_strangers(strangers: &[&Path]) -> Result<()> {
    ensure!(
        strangers.is_empty(),
        Conflict,
        "{}: the export would put a file of its own there, and what is there is no such export. Move it away, or export under another name.",
        listed(strangers)
    );
    Ok(())
}
