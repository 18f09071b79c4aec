//! Writes a new PNG or APNG, with a palette if the indexer can number its colours.

use crate::document::Image;
use crate::error;
use crate::error::{Error, Result};
use crate::format::Progress;
use crate::format::indexing::{FrameSequence, Indexer};
use png::{ColorType, Encoder, Filter};

fn unwritable(cause: png::EncodingError) -> Error {
    error!(UnsupportedFile, "The PNG could not be written: {cause}.")
}

fn encoder<'a>(
    bytes: &'a mut Vec<u8>,
    size: [i32; 2],
    palette: Option<&Indexer>,
) -> Encoder<'a, &'a mut Vec<u8>> {
    let mut encoder = Encoder::new(bytes, size[0] as u32, size[1] as u32);
    encoder.set_color(if palette.is_some() { ColorType::Indexed } else { ColorType::Rgba });
    if let Some(indexer) = palette {
        encoder.set_palette(indexer.rgb_table());
        encoder.set_trns(indexer.alpha_table());
        // The difference between two indices means nothing, so a filter only costs time and bytes.
        encoder.set_filter(Filter::NoFilter);
    }
    encoder
}

pub fn encode_still(image: Image, indexer: &Indexer) -> Result<Vec<u8>> {
    let mut indexer = indexer.clone();
    let indices = indexer.index(&image.pixels);
    let size = [image.bounds.width(), image.bounds.height()];
    let mut bytes = Vec::new();
    let palette = indices.is_some().then_some(&indexer);
    let mut writer = encoder(&mut bytes, size, palette).write_header().map_err(unwritable)?;
    let written = match indices {
        Some(indices) => writer.write_image_data(&indices),
        None => writer.write_image_data(indexer.colors_of(image).bytes()),
    };
    written.and_then(|()| writer.finish()).map_err(unwritable)?;
    Ok(bytes)
}

pub fn encode(
    &FrameSequence { size, durations, loops, indexer, picture }: &FrameSequence,
    progress: Progress,
) -> Result<Vec<u8>> {
    let mut indexer = indexer.clone();
    // The palette comes before the pixels, so the frames are made twice.
    let is_indexed = (0..durations.len()).all(|frame| indexer.index(&picture(frame).pixels).is_some());
    let mut bytes = Vec::new();
    let mut encoder = encoder(&mut bytes, size, is_indexed.then_some(&indexer));
    encoder.set_animated(durations.len() as u32, (!loops).into()).map_err(unwritable)?;
    let mut writer = encoder.write_header().map_err(unwritable)?;
    for (frame, duration) in durations.iter().enumerate() {
        writer.set_frame_delay(*duration, 1000).map_err(unwritable)?;
        let image = picture(frame);
        let written = match is_indexed.then(|| indexer.index(&image.pixels)).flatten() {
            Some(indices) => writer.write_image_data(&indices),
            None => writer.write_image_data(indexer.colors_of(image).bytes()),
        };
        written.map_err(unwritable)?;
        progress((frame + 1) as f64 / durations.len() as f64);
    }
    writer.finish().map_err(unwritable)?;
    Ok(bytes)
}
