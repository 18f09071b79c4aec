//! Turns an [`Export`] request into a file.

use super::{Progress, archive, aseprite, convert, gif, png, sheet};
use crate::document::exchange::{Export, ExportedFile, FileFormat};
use crate::document::{Document, Tag};
use crate::error::Result;
use crate::geometry::{Rect, point};

/// The document with only the exported region, frames and layer.
fn excerpt(document: &Document, export: &Export) -> Result<Document> {
    let mut excerpt = document.clone();
    let positions =
        export.frames.iter().map(|frame| document.frame_index(*frame)).collect::<Result<Vec<usize>>>()?;
    let renumber = |tag: &Tag| {
        let inside = |position: &usize| (tag.first..=tag.last).contains(position);
        Some(Tag {
            name: tag.name.clone(),
            first: positions.iter().position(inside)?,
            last: positions.iter().rposition(inside)?,
        })
    };
    let structure = excerpt.structure_mut();
    structure.open &= structure.bounds == export.region;
    structure.bounds = export.region;
    structure.frames = positions.iter().map(|position| document.frames[*position]).collect();
    structure.tags = document.tags.iter().filter_map(renumber).collect();
    structure.layers.retain(|layer| export.layer.is_none_or(|only| only == layer.id));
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
    let mut document = excerpt(document, export)?;
    let ([width, height], stem) = (export.size, export.stem());
    let durations: Vec<u16> = document.frames.iter().map(|frame| frame.duration).collect();
    let picture = |index: usize| export.picture(&document, export.frames[index]).resized(width, height);
    let (mut warnings, mut atlas) = (Vec::new(), None);
    let (extension, media_type, bytes) = match export.format {
        FileFormat::Png => ("png", "image/png", png::encode(export.size, None, &picture, progress)?),
        FileFormat::Apng => {
            if durations.iter().any(|duration| u32::from(*duration) <= png::TOO_BRIEF_MS) {
                warnings.push(png::TOO_BRIEF.into());
            }
            ("png", "image/apng", png::encode(export.size, Some(&durations), &picture, progress)?)
        }
        FileFormat::Gif => {
            let bytes;
            (bytes, warnings) = gif::encode(export.size, &durations, &picture, progress)?;
            ("gif", "image/gif", bytes)
        }
        FileFormat::Sheet => {
            let bytes =
                png::encode(export.picture_size(), None, &|_| sheet::picture(export, &picture), progress)?;
            let image_name = format!("{stem}.png");
            let json = sheet::atlas(&document, export, &image_name).to_string();
            if zipped {
                (
                    "zip",
                    "application/zip",
                    archive::write(&[(image_name, bytes), (format!("{stem}.json"), json.into_bytes())])?,
                )
            } else {
                atlas = Some(json);
                ("png", "image/png", bytes)
            }
        }
        FileFormat::Aseprite => {
            if export.size != [export.region.width(), export.region.height()] {
                let bounds = Rect::sized(point(0, 0), width, height);
                convert::map_cels(&mut document, bounds, progress, |image| image.resized(width, height))?;
            }
            ("aseprite", "application/octet-stream", aseprite::encode(&document, progress)?)
        }
    };
    Ok(ExportedFile {
        name: format!("{stem}.{extension}"),
        media_type: media_type.into(),
        bytes,
        atlas,
        warnings,
    })
}
