//! Turns an [`Export`] request into a file.

use super::indexing::{FrameSequence, Indexer, restore_entries};
use super::{Progress, archive, aseprite, bitmaps, convert, gif, openraster, png, sheet, tiled};
use crate::document::exchange::{Export, ExportedFile, FileFormat};
use crate::document::{Document, FrameId, Image, Tag};
use crate::error;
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

/// A frame at the export's size. For an indexed document it holds palette entries, so an encoder that wants colours calls
/// [`Indexer::colors_of`].
pub fn picture_of(document: &Document, export: &Export, frame: FrameId) -> Image {
    let stack = export.stack(document, frame);
    let mut image = export.picture(&stack);
    if document.mode.transparent().is_some() {
        restore_entries(&mut image, &stack, &document.palette);
    }
    if export.size == [image.bounds.width(), image.bounds.height()] {
        return image.placed(point(0, 0));
    }
    image.resized(export.size[0], export.size[1])
}

/// One picture as a file, with what the format could not keep.
pub fn encode_picture(image: Image, indexer: &Indexer, format: FileFormat) -> Result<(Vec<u8>, Vec<String>)> {
    match format {
        FileFormat::Png => Ok((png::encode_still(image, indexer)?, Vec::new())),
        FileFormat::Gif => {
            let size = [image.bounds.width(), image.bounds.height()];
            let picture = |_| image.clone();
            let frame = FrameSequence { size, durations: &[100], loops: false, indexer, picture: &picture };
            gif::encode(&frame, &|_| ())
        }
        FileFormat::Bmp => bitmaps::encode_bmp(image, indexer),
        FileFormat::Tga => bitmaps::encode_tga(image, indexer),
        FileFormat::Pcx => bitmaps::encode_pcx(image, indexer),
        _ => Err(error!(InvalidInput, "A plain picture is written as PNG, GIF, BMP, TGA or PCX.")),
    }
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
    let mut document = excerpt(document, export)?.in_variant(export.variant.as_deref())?;
    let [width, height] = export.size;
    let stem = export.stem();
    let indexer = &Indexer::of(&document).keeping_mode(export.keeps_mode && export.format != FileFormat::Gif);
    let picture = |index: usize| picture_of(&document, export, export.frames[index]);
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
        FileFormat::Png | FileFormat::Bmp | FileFormat::Tga | FileFormat::Pcx => {
            let extension = export.format.name();
            Ok(file(
                extension,
                &format!("image/{extension}"),
                encode_picture(picture(0), indexer, export.format)?,
            ))
        }
        FileFormat::OpenRaster => Ok(file("ora", "image/openraster", openraster::encode(&document, export)?)),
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
            let digits = count.to_string().len();
            let entry = |index: usize| {
                progress(index as f64 / count as f64);
                let bytes = png::encode_still(picture(index), indexer)?;
                Ok((format!("{stem}-{:0digits$}.png", index + 1), bytes))
            };
            zip(&(0..count).map(entry).collect::<Result<Vec<_>>>()?, Vec::new())
        }
        FileFormat::Sheet => {
            let image_name = format!("{stem}.png");
            let (image, json) = sheet::export(&document, export, &image_name)?;
            let size = [image.bounds.width(), image.bounds.height()];
            let (bytes, json) = (png::encode_still(image, indexer)?, json.to_string());
            let file = if zipped {
                zip(&[(image_name, bytes), (format!("{stem}.json"), json.into_bytes())], Vec::new())?
            } else {
                ExportedFile { atlas: Some(json), ..file("png", "image/png", (bytes, Vec::new())) }
            };
            Ok(ExportedFile { size, ..file })
        }
        FileFormat::Tiled | FileFormat::Tmx | FileFormat::Tsx => {
            let map = tiled::Map::of(&document, &stem)?;
            let size = export.size_in(&document).unwrap_or(map.size_of_first_tileset());
            let (entries, warnings) = map.files(export.format);
            Ok(ExportedFile { size, ..zip(&entries, warnings)? })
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
