//! PNG and APNG. Sample values are taken as stored: no gamma or profile is applied.

use super::budget::{Budget, check_frames};
use super::indexing::Reel;
use super::{Decoded, Progress, damaged};
use crate::color::{Blend, Color};
use crate::document::Image;
use crate::error;
use crate::error::{Error, Result};
use crate::geometry::{Mask, Rect, point};
use png::{BitDepth, BlendOp, ColorType, DisposeOp, Transformations};

/// Browsers take a frame this brief for a mistake.
pub const TOO_BRIEF_MS: u32 = 10;
pub const TOO_BRIEF: &str = "Browsers play APNG frames of 10 ms or less at 100 ms. Use 11 ms or more.";

fn unreadable(cause: impl std::fmt::Display) -> Error {
    damaged("PNG", cause)
}

pub fn decode(bytes: &[u8], budget: &mut Budget, progress: Progress) -> Result<Decoded> {
    let unspent = budget.clone();
    read(bytes, budget, false, progress).or_else(|_| {
        // Viewers pass over an optional chunk with a bad checksum, but it may have held the transparency.
        *budget = unspent;
        let mut decoded = read(bytes, budget, true, progress)?;
        decoded.notice("A damaged part of the PNG was skipped. Check its transparency and frames.");
        Ok(decoded)
    })
}

fn read(bytes: &[u8], budget: &mut Budget, skip_damaged: bool, progress: Progress) -> Result<Decoded> {
    let mut options = png::DecodeOptions::default();
    options.set_skip_ancillary_crc_failures(skip_damaged);
    let mut decoder = png::Decoder::new_with_options(std::io::Cursor::new(bytes), options);
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(unreadable)?.size();
    let bounds = budget.spend(width.into(), height.into(), 1)?;
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let count = reader.info().animation_control.map_or(1, |animation| animation.num_frames as usize);
    check_frames(count)?;
    budget.spend(width.into(), height.into(), count as u64 - 1)?;

    let mut decoded = Decoded::new(bounds);
    if reader.info().bit_depth == BitDepth::Sixteen {
        decoded.notice("16-bit channels were cut to 8 bits.");
    }
    let mut buffer = vec![0; reader.output_buffer_size().ok_or_else(|| unreadable("its size overflows"))?];
    if reader.info().animation_control.is_some() && reader.info().frame_control.is_none() {
        // The still picture for old viewers is no part of the animation.
        reader.next_frame(&mut buffer).map_err(unreadable)?;
    }
    let mut canvas = Image::blank(bounds);
    for index in 0..count {
        let output = reader.next_frame(&mut buffer).map_err(unreadable)?;
        let control = reader.info().frame_control.unwrap_or_default();
        let area = Rect::sized(
            point(control.x_offset as i32, control.y_offset as i32),
            output.width as i32,
            output.height as i32,
        );
        // The decoder spaces an interlaced frame's rows by the width of the whole picture.
        let channels = output.color_type.samples();
        let stride = if reader.info().interlaced { width as usize * channels } else { output.line_size };
        let rows = buffer.chunks_exact(stride).take(output.height as usize);
        let samples = rows.flat_map(|row| row.chunks_exact(channels).take(output.width as usize));
        let mut picture = Image { bounds: area, pixels: Vec::with_capacity(output.buffer_size() / channels) };
        picture.pixels.extend(samples.map(color_of));
        if !bounds.encloses(area) || picture.pixels.len() as u64 != area.area() {
            return Err(unreadable("a frame lies outside the picture"));
        }
        let previous = (control.dispose_op == DisposeOp::Previous).then(|| canvas.cropped(area));
        match control.blend_op {
            BlendOp::Source => canvas.paste(&picture),
            BlendOp::Over => {
                for span in Mask::from(area).spans() {
                    Blend::Normal.apply_all(canvas.span_mut(*span), picture.span(*span), 255);
                }
            }
        }
        let per_second = if control.delay_den == 0 { 100 } else { u32::from(control.delay_den) };
        let delay = (u32::from(control.delay_num) * 1000 + per_second / 2) / per_second;
        let delay = if reader.info().is_animated() { delay } else { 0 };
        if (1..=TOO_BRIEF_MS).contains(&delay) {
            decoded.notice(TOO_BRIEF);
        }
        decoded.add_picture(&canvas, delay)?;
        if control.dispose_op != DisposeOp::None {
            canvas.paste(&previous.unwrap_or_else(|| Image::blank(area)));
        }
        progress((index + 1) as f64 / count as f64);
    }
    Ok(decoded)
}

fn color_of(samples: &[u8]) -> Color {
    Color::new(match *samples {
        [grey] => [grey, grey, grey, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        [red, green, blue] => [red, green, blue, 255],
        [red, green, blue, alpha] => [red, green, blue, alpha],
        _ => [0; 4],
    })
}

pub fn encode(
    &Reel { size, durations, loops, indexer, picture }: &Reel,
    progress: Progress,
) -> Result<Vec<u8>> {
    let failed =
        |cause: png::EncodingError| error!(UnsupportedFile, "The PNG could not be written: {cause}.");
    let (count, mut indexer) = (durations.len().max(1), indexer.clone());
    // The palette comes before the pixels, so an animation's later frames are made twice.
    let (first, mut first_indices) = (picture(0), None);
    if let Some(indices) = indexer.index(&first.pixels) {
        first_indices =
            (1..count).all(|frame| indexer.index(&picture(frame).pixels).is_some()).then_some(indices);
    }
    let (indexed, mut first) = (first_indices.is_some(), Some(first));
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0] as u32, size[1] as u32);
    encoder.set_color(if indexed { ColorType::Indexed } else { ColorType::Rgba });
    if indexed {
        encoder.set_palette(indexer.rgb_table());
        encoder.set_trns(indexer.alpha_table());
    }
    if !durations.is_empty() {
        encoder.set_animated(count as u32, (!loops).into()).map_err(failed)?;
    }
    let mut writer = encoder.write_header().map_err(failed)?;
    for frame in 0..count {
        if let Some(duration) = durations.get(frame) {
            writer.set_frame_delay(*duration, 1000).map_err(failed)?;
        }
        let image = first.take().unwrap_or_else(|| picture(frame));
        match first_indices.take().or_else(|| indexed.then(|| indexer.index(&image.pixels))?) {
            Some(indices) => writer.write_image_data(&indices),
            None => writer.write_image_data(indexer.colors_of(image).bytes()),
        }
        .map_err(failed)?;
        progress((frame + 1) as f64 / count as f64);
    }
    writer.finish().map_err(failed)?;
    Ok(bytes)
}
