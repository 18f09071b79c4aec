use super::budget::{Budget, check_frames};
use super::png::Indexer;
use super::{Decoded, Progress, damaged, reduce};
use crate::color::{Color, census};
use crate::document::Image;
use crate::error::{Code, Error, Result};
use crate::geometry::{Rect, point};
use crate::{ensure, error};
use gif::{ColorOutput, DecodeOptions, DisposalMethod, MemoryLimit, Repeat};
use std::num::NonZeroU64;

/// Browsers play anything shorter at 100 ms.
const SHORTEST_DELAY: u16 = 2;
const MAX_IMAGES: usize = 65_536;
const TRAILER: u8 = 0x3b;

fn unreadable(cause: impl std::fmt::Display) -> Error {
    damaged("GIF", cause)
}

/// For each image in the file, whether a frame is shown after it. Nothing is decoded.
fn survey(bytes: &[u8]) -> Result<(Rect, Vec<bool>)> {
    let mut options = DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut decoder = options.read_info(bytes).map_err(unreadable)?;
    let (width, height) = (decoder.width().into(), decoder.height().into());
    let (mut images, mut delays) = (Budget::default(), Vec::new());
    while let Some(image) = decoder.next_frame_info().map_err(unreadable)? {
        images.spend(image.width.into(), image.height.into(), 1)?;
        delays.push(image.delay);
        ensure!(delays.len() <= MAX_IMAGES, LimitExceeded, "The GIF has over {MAX_IMAGES} images in it.");
    }
    // An image with no delay is a part of the next frame, unless the file loops and has no delay at all.
    let untimed = delays.iter().all(|delay| *delay == 0) && decoder.repeat() != Repeat::Finite(0);
    let shown: Vec<bool> =
        (1..).zip(&delays).map(|(number, delay)| untimed || *delay > 0 || number == delays.len()).collect();
    let count = shown.iter().filter(|shown| **shown).count();
    check_frames(count)?;
    Ok((Budget::default().spend(width, height, count as u64)?, shown))
}

pub fn decode(bytes: &[u8], progress: Progress) -> Result<Decoded> {
    read(bytes, progress).or_else(|cause| {
        // Browsers play a file that stops after a whole image, and some encoders write one.
        if cause.code != Code::UnsupportedFile || bytes.last() != Some(&0) {
            return Err(cause);
        }
        let mut decoded = read(&[bytes, &[TRAILER]].concat(), progress).map_err(|_| cause)?;
        decoded.notice("The GIF has no end mark. If it was cut short, its last frames are missing.");
        Ok(decoded)
    })
}

fn read(bytes: &[u8], progress: Progress) -> Result<Decoded> {
    let (bounds, shown) = survey(bytes)?;
    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::RGBA);
    options.set_memory_limit(
        NonZeroU64::new(Budget::default().bytes).map_or(MemoryLimit::Unlimited, MemoryLimit::Bytes),
    );
    let mut decoder = options.read_info(bytes).map_err(unreadable)?;
    let (mut decoded, mut canvas) = (Decoded::new(bounds), Image::blank(bounds));
    for (index, is_shown) in shown.iter().enumerate() {
        let image = decoder
            .read_next_frame()
            .map_err(unreadable)?
            .ok_or_else(|| unreadable("an image is missing"))?;
        let area =
            Rect::sized(point(image.left.into(), image.top.into()), image.width.into(), image.height.into());
        if !bounds.encloses(area) {
            decoded.notice("Pixels outside the canvas were cropped.");
        }
        let restored = match image.dispose {
            DisposalMethod::Previous => Some(canvas.cropped(area)),
            DisposalMethod::Background => Some(Image::blank(area)),
            DisposalMethod::Any | DisposalMethod::Keep => None,
        };
        for (at, channels) in
            area.points().zip(image.buffer.as_chunks::<4>().0).filter(|(_, channels)| channels[3] != 0)
        {
            canvas.set(at, Color::new(*channels));
        }
        if *is_shown {
            decoded.add_picture(&canvas, u32::from(image.delay) * 10)?;
        } else {
            decoded.notice("Images with no delay between them were combined into one frame.");
        }
        if let Some(restored) = &restored {
            canvas.paste(restored);
        }
        progress((index + 1) as f64 / shown.len() as f64);
    }
    Ok(decoded)
}

/// Each frame is whole and is cleared after it is shown, so nothing leaves a trail.
pub fn encode(
    size: [i32; 2],
    durations: &[u16],
    picture: &dyn Fn(usize) -> Image,
    progress: Progress,
) -> Result<(Vec<u8>, Vec<String>)> {
    let failed =
        |cause: gif::EncodingError| error!(UnsupportedFile, "The GIF could not be written: {cause}.");
    let [width, height] = size.map(|side| side as u16);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[]).map_err(failed)?;
    encoder.set_repeat(Repeat::Infinite).map_err(failed)?;
    let (mut translucent, mut reduced) = (false, false);
    for (index, duration) in durations.iter().enumerate() {
        let mut image = picture(index);
        translucent |= reduce::harden(&mut image);
        if census(&image.pixels).len() > 255 {
            reduced = true;
            let palette = reduce::palette_for(&image.pixels, 255);
            reduce::remap(&mut image, &palette, false);
        }
        // Index 0 is transparent in every frame, or some decoders clear to a colour.
        let mut indexer = Indexer::default();
        let buffer = indexer
            .index(&[Color::EMPTY])
            .and_then(|_| indexer.index(&image.pixels))
            .unwrap_or_default()
            .into();
        let delay = (duration.saturating_add(5) / 10).max(SHORTEST_DELAY);
        let (palette, dispose) = (Some(indexer.rgb_table()), DisposalMethod::Background);
        let frame = gif::Frame {
            width,
            height,
            delay,
            dispose,
            palette,
            buffer,
            transparent: Some(0),
            ..Default::default()
        };
        encoder.write_frame(&frame).map_err(failed)?;
        progress((index + 1) as f64 / durations.len() as f64);
    }
    let warnings = [
        (
            durations.iter().any(|duration| *duration < 20),
            "Frames under 20 ms became 20 ms: browsers slow shorter GIF frames down.",
        ),
        (
            durations.iter().any(|duration| *duration > 20 && duration % 10 != 0),
            "Durations were rounded to 10 ms, as GIF needs.",
        ),
        (translucent, "GIF has no partial transparency: pixels became opaque or clear. APNG keeps them."),
        (reduced, "Frames with over 255 colours were reduced. APNG keeps them."),
    ];
    let warnings =
        warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.into()).collect();
    Ok((encoder.into_inner().map_err(failed)?, warnings))
}
