//! Merges the bytes of three `.aseprite` files, or of three PNGs.

use super::{MergeReport, merge};
use crate::compare::comparable;
use crate::compare::fields::pick;
use crate::document::exchange::Imported;
use crate::error::{Error, Result};
use crate::format::in_place::{Original, new_file};
use crate::format::{FileKind, import_savable, png_metadata, recognise, side_files};
use crate::{ensure, error};

const NAMES: [&str; 3] = ["The base", "Our side", "Their side"];

fn open(name: &str, bytes: &[u8]) -> Result<(FileKind, Imported)> {
    let opened = recognise(bytes).and_then(|kind| {
        ensure!(
            matches!(kind, FileKind::Aseprite | FileKind::Png),
            UnsupportedFile,
            "Only .aseprite and PNG files can be merged."
        );
        Ok((kind, import_savable(bytes)?))
    });
    opened.map_err(|error| Error::new(error.code, format!("{name} does not open. {}", error.message)))
}

/// Takes the base, ours and theirs. A PNG has no room for their version of a conflict, so with one there are no merged bytes.
pub fn merge_files(files @ [base, ours, theirs]: [&[u8]; 3]) -> Result<(Option<Vec<u8>>, MergeReport)> {
    ensure!(
        !base.is_empty() || ours == theirs,
        InvalidInput,
        "The base is empty, as when both branches added the file, so nothing says what each side changed. Keep one, or give one another name."
    );
    if base.is_empty() {
        return Ok((Some(ours.to_vec()), MergeReport::default()));
    }
    let opened = [open(NAMES[0], base)?, open(NAMES[1], ours)?, open(NAMES[2], theirs)?];
    if let Some(bytes) = pick(files) {
        return Ok((Some(bytes.to_vec()), MergeReport::default()));
    }
    let kind = opened[1].0;
    ensure!(
        opened.iter().all(|(own, _)| *own == kind),
        UnsupportedFile,
        "A PNG and an .aseprite file cannot be merged."
    );
    for (name, (_, Imported { report, .. })) in NAMES.iter().zip(&opened).skip(1) {
        // A change to a PNG's low bits would not be seen at all.
        if let Some(loss) = if kind == FileKind::Png { report.notices.first() } else { report.losses.first() }
        {
            return Err(error!(UnsupportedFile, "{name} has something that merging would lose. {loss}"));
        }
    }
    let documents = opened.map(|(_, imported)| comparable(imported));
    let (document, mut report) = merge(documents.each_ref())?;
    if kind == FileKind::Aseprite {
        return Ok((Some(new_file(&document, kind)?), report));
    }
    if !report.conflicts.is_empty() {
        let layer = format!("{}, ", document.layers[0].name);
        report
            .conflicts
            .iter_mut()
            .for_each(|conflict| *conflict = conflict.trim_start_matches(&layer).into());
        return Ok((None, report));
    }
    let metadata_of = |file| png_metadata(&side_files::unmarked(file)?);
    let metadata = [metadata_of(base)?, metadata_of(ours)?, metadata_of(theirs)?];
    if pick(metadata.each_ref()).is_none() {
        report.notices.push(
            "Both sides changed the PNG's metadata, such as its text or its colour profile. It has ours."
                .into(),
        );
    }
    let template = if metadata[1] == metadata[0] && metadata[2] != metadata[0] { theirs } else { ours };
    let merged = Original::read(template.to_vec(), kind)?.0.save(&document)?.bytes;
    // Nobody has drawn in a merge of two exports, so the next export may still replace it.
    let is_export = side_files::is_marked(ours) && side_files::is_marked(theirs);
    Ok((Some(if is_export { side_files::marked(&merged)? } else { merged }), report))
}
