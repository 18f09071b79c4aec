//! PNG and APNG. Sample values are taken as stored: no gamma or profile is applied.

pub mod chunks;
mod patch;
mod samples;
mod write;

pub use patch::DecodedPng;
pub use write::{encode, encode_still};

use super::budget::{DecodeBudget, check_frames};
use super::indexing::flat_values;
use super::{Decoded, Progress, damaged};
use crate::color::{Blend, Color};
use crate::document::Image;
use crate::error::{Error, Result};
use crate::geometry::{Mask, Rect, point};
use png::{BitDepth, BlendOp, ColorType, DisposeOp, Transformations};

/// Browsers take a frame this brief for a mistake.
pub const TOO_BRIEF_MS: u32 = 10;
pub const TOO_BRIEF: &str = "Browsers play APNG frames of 10 ms or less at 100 ms. Use 11 ms or more.";

fn unreadable(cause: impl std::fmt::Display) -> Error {
    damaged("PNG", cause)
}

pub fn decode(bytes: &[u8], budget: &mut DecodeBudget, progress: Progress) -> Result<Decoded> {
    let unspent = budget.clone();
    read(bytes, budget, false, progress).or_else(|_| {
        // Viewers pass over an optional chunk with a bad checksum, but it may have held the transparency.
        *budget = unspent;
        let mut decoded = read(bytes, budget, true, progress)?;
        decoded.lose("A damaged part of the PNG was skipped. Check its transparency and frames.");
        Ok(decoded)
    })
}

fn read(bytes: &[u8], budget: &mut DecodeBudget, skip_damaged: bool, progress: Progress) -> Result<Decoded> {
    let mut options = png::DecodeOptions::default();
    options.set_skip_ancillary_crc_failures(skip_damaged);
    let mut decoder = png::Decoder::new_with_options(std::io::Cursor::new(bytes), options);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(unreadable)?;
    let (width, height) = header.size();
    let is_indexed = header.color_type == ColorType::Indexed;
    if !is_indexed {
        decoder.set_transformations(Transformations::normalize_to_color8());
    }
    let bounds = budget.spend(width.into(), height.into(), 1)?;
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let count = reader.info().animation_control.map_or(1, |animation| animation.num_frames as usize);
    check_frames(count)?;
    budget.spend(width.into(), height.into(), count as u64 - 1)?;

    let mut decoded = Decoded::new(bounds);
    let palette: Vec<Color> = samples::palette_of(reader.info()).into_iter().map(Color::new).collect();
    if is_indexed && palette.is_empty() {
        return Err(unreadable("it has no palette"));
    }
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
        let bits = output.color_type.samples() * output.bit_depth as usize;
        let stride =
            if reader.info().interlaced { (width as usize * bits).div_ceil(8) } else { output.line_size };
        let mut picture = Image { bounds: area, pixels: Vec::with_capacity(area.area() as usize) };
        for row in buffer.chunks_exact(stride).take(output.height as usize) {
            if is_indexed {
                let indices = (0..output.width as usize).map(|x| samples::sample_in(row, x, bits));
                picture.pixels.extend(indices.map(|index| value_of(index as usize, &palette)));
            } else {
                picture.pixels.extend(row.chunks_exact(bits / 8).take(output.width as usize).map(color_of));
            }
        }
        if !bounds.encloses(area) || picture.pixels.len() as u64 != area.area() {
            return Err(unreadable("a frame lies outside the picture"));
        }
        let previous = (control.dispose_op == DisposeOp::Previous).then(|| canvas.cropped(area));
        match control.blend_op {
            BlendOp::Source => canvas.paste(&picture),
            BlendOp::Over if is_indexed => {
                for at in area.points() {
                    canvas.set(at, entry_over(canvas.pixel(at), picture.pixel(at), &palette));
                }
            }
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
    if is_indexed {
        decoded.adopt_palette(palette, None);
    }
    Ok(decoded)
}

/// Browsers show an index that is past the palette as black.
fn value_of(index: usize, palette: &[Color]) -> Color {
    match palette.get(index) {
        Some(color) if color.is_empty() => Color::EMPTY,
        Some(_) => Color::entry(index),
        None => Color::BLACK,
    }
}

/// It is an entry still, unless the two mix.
fn entry_over(under: Color, over: Color, palette: &[Color]) -> Color {
    match over.looked_up(palette) {
        color if color.is_empty() => under,
        color if color.alpha() == 255 || under.is_empty() => over,
        color => Blend::Normal.apply(under.looked_up(palette), color, 255),
    }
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

/// Whether two files show the same frames for the same time. With `by_entry`, they must also have one palette, and the
/// same entry of it in each pixel.
pub fn is_same_picture(files: [&[u8]; 2], by_entry: bool) -> bool {
    let content = |file: &[u8]| {
        let animation = chunks::split(file).ok()?.0.into_iter().find(|chunk| &chunk.name == b"acTL");
        let Decoded { document, notices, .. } = decode(file, &mut DecodeBudget::default(), &|_| ()).ok()?;
        let picture = |frame| match by_entry {
            true => flat_values(&document, frame),
            false => document.stack(frame).image(document.bounds),
        };
        let frames = Vec::from_iter(document.frames.iter().map(|frame| (picture(frame.id), frame.duration)));
        let palette = by_entry.then(|| (document.mode, document.palette.clone()));
        // The notices tell of what decoding has lost, such as the low bits of 16.
        Some((frames, palette, animation.map(|chunk| chunk.data.to_vec()), notices))
    };
    content(files[0]).is_some_and(|first| content(files[1]) == Some(first))
}

/// All of a file but its pixels, its palette, its size and its time: the format of its samples, and its other chunks.
pub fn png_metadata(file: &[u8]) -> Result<Vec<u8>> {
    let mut metadata = Vec::new();
    for chunk in chunks::split(file)?.0 {
        match &chunk.name {
            b"IDAT" | b"fdAT" | b"fcTL" | b"acTL" | b"PLTE" | b"tRNS" | b"tIME" => {}
            b"IHDR" => metadata.extend(chunk.data.iter().skip(8)),
            name => metadata.extend(name.iter().chain(chunk.data.iter())),
        }
    }
    Ok(metadata)
}
