//! Turns an [`Export`] request into a file.

use super::indexing::{FrameSequence, Indexer, restore_entries};
use super::sheet::SpriteSheet;
use super::{Progress, archive, aseprite, convert, gif, png, tiled};
use crate::document::exchange::{Export, ExportedFile, FileFormat};
use crate::document::{Document, Tag};
use crate::error::Result;
use crate::geometry::{Rect, point};

/// The document with only the exported region, frames and layers.
fn excerpt(document: &Document, export: &Export) -> Result<Document> {
    let mut excerpt = export.chosen_layers(document);
    let positions =
        export.frames.iter().map(|frame| document.frame_index(*frame)).collect::<Result<Vec<usize>>>()?;
    let renumber = |tag: &Tag| {
        let inside = |position: &usize| tag.frames().contains(position);
        Some(tag.clone().between(positions.iter().position(inside)?, positions.iter().rposition(inside)?))
    };
    let structure = excerpt.structure_mut();
    structure.frames = positions.iter().map(|position| document.frames[*position]).collect();
    structure.tags = document.tags.iter().filter_map(renumber).collect();
    for slice in structure.slices.iter_mut().filter(|_| structure.frames != document.frames) {
        let shapes = slice.shapes(&document.frames);
        slice.set_shapes(&structure.frames, positions.iter().map(|position| shapes[*position]));
    }
    if structure.bounds != export.region {
        (structure.open, structure.bounds) = (false, export.region);
        // What is beyond the canvas stays out of sight, also in a region that reaches past it.
        let shown = export.region.intersect(document.bounds);
        for (home, cel) in document.art_cels() {
            excerpt.hold(home, shown.map(|shown| cel.cropped(shown)).unwrap_or_default());
        }
    }
    excerpt.validate()?;
    excerpt.conform();
    Ok(excerpt)
}

/// With `zipped`, a sheet is one archive; without, its PNG with the atlas beside it.
pub fn export(
    document: &Document,
    export: &Export,
    zipped: bool,
    progress: Progress,
) -> Result<ExportedFile> {
    export.validate()?;
    let playback = export.playback(document);
    let mut document = excerpt(document, export)?;
    let [width, height] = export.size;
    let stem = export.stem();
    let indexer = &Indexer::of(&document);
    // For an indexed document this gives palette entries. An encoder that wants colours calls `Indexer::colors_of`.
    let picture = |index: usize| {
        let stack = export.stack(&document, export.frames[index]);
        let mut image = export.picture(&stack);
        if document.mode.transparent().is_some() {
            restore_entries(&mut image, &stack, &document.palette);
        }
        image.resized(width, height)
    };
    let durations: Vec<u16> = playback.frames.iter().map(|index| document.frames[*index].duration).collect();
    let played = |step: usize| picture(playback.frames[step]);
    let reel = FrameSequence {
        size: export.size,
        durations: &durations,
        loops: playback.loops,
        indexer,
        picture: &played,
    };
    let file = |extension: &str, media_type: &str, (bytes, warnings): (Vec<u8>, Vec<String>)| ExportedFile {
        name: format!("{stem}.{extension}"),
        media_type: media_type.into(),
        size: export.size,
        bytes,
        atlas: None,
        warnings,
    };
    let zip = |entries: &[archive::ArchiveEntry], warnings| {
        Ok(file("zip", "application/zip", (archive::write(entries)?, warnings)))
    };
    match export.format {
        FileFormat::Png => Ok(file(
            "png",
            "image/png",
            (png::encode(&FrameSequence::still(export.size, indexer, &picture), progress)?, Vec::new()),
        )),
        FileFormat::Apng => {
            export.check_pixels(durations.len())?;
            let is_brief = durations.iter().any(|duration| u32::from(*duration) <= png::TOO_BRIEF_MS);
            Ok(file(
                "png",
                "image/apng",
                (png::encode(&reel, progress)?, Vec::from_iter(is_brief.then(|| png::TOO_BRIEF.into()))),
            ))
        }
        FileFormat::Gif => {
            export.check_pixels(durations.len())?;
            Ok(file("gif", "image/gif", gif::encode(&reel, progress)?))
        }
        FileFormat::Frames => {
            let count = export.frames.len();
            let digits = export.frames.len().to_string().len();
            let entry = |index: usize| {
                progress(index as f64 / count as f64);
                let bytes =
                    png::encode(&FrameSequence::still(export.size, indexer, &|_| picture(index)), &|_| ())?;
                Ok((format!("{stem}-{:0digits$}.png", index + 1), bytes))
            };
            zip(&(0..count).map(entry).collect::<Result<Vec<_>>>()?, Vec::new())
        }
        FileFormat::Sheet => {
            let sheet = SpriteSheet::lay_out(&document, export, &picture)?;
            let image_name = format!("{stem}.png");
            let bytes = png::encode(
                &FrameSequence::still(sheet.size, indexer, &|_| sheet.picture(export, &picture)),
                progress,
            )?;
            let json = sheet.atlas(&document, export, &image_name).to_string();
            let file = if zipped {
                zip(&[(image_name, bytes), (format!("{stem}.json"), json.into_bytes())], Vec::new())?
            } else {
                ExportedFile { atlas: Some(json), ..file("png", "image/png", (bytes, Vec::new())) }
            };
            Ok(ExportedFile { size: sheet.size, ..file })
        }
        FileFormat::Tiled => {
            let (entries, warnings) = tiled::encode(&document, &stem)?;
            Ok(ExportedFile {
                size: export.size_in(&document).unwrap_or(export.size),
                ..zip(&entries, warnings)?
            })
        }
        FileFormat::Aseprite => {
            let mut lost = Vec::new();
            if export.size != [export.region.width(), export.region.height()] {
                lost = convert::make_plain(&mut document);
                convert::map_cels(
                    &mut document,
                    Rect::sized(point(0, 0), width, height),
                    progress,
                    |image| image.resized(width, height),
                )?;
            }
            let (bytes, warnings) = aseprite::encode(&document, progress)?;
            Ok(file("aseprite", "application/octet-stream", (bytes, [lost, warnings].concat())))
        }
    }
}
