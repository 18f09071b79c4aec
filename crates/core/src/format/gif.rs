//! Reads and writes animated GIFs.

use super::budget::{DecodeBudget, check_frames};
use super::indexing::{FrameSequence, Indexer};
use super::{Decoded, Progress, damaged, reduce};
use crate::color::{Color, census};
use crate::document::{Image, MAX_FRAMES, MAX_INDEXED};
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

/// The canvas, each image's delay, and whether the file loops. Nothing is decoded.
fn survey(bytes: &[u8]) -> Result<(Rect, Vec<u16>, bool)> {
    let mut options = DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut decoder = options.read_info(bytes).map_err(unreadable)?;
    let (width, height) = (decoder.width().into(), decoder.height().into());
    let (mut images, mut delays) = (DecodeBudget::default(), Vec::new());
    while let Some(image) = decoder.next_frame_info().map_err(unreadable)? {
        images.spend(image.width.into(), image.height.into(), 1)?;
        delays.push(image.delay);
        ensure!(delays.len() <= MAX_IMAGES, LimitExceeded, "The GIF has over {MAX_IMAGES} images in it.");
    }
    Ok((DecodeBudget::default().spend(width, height, 1)?, delays, decoder.repeat() != Repeat::Finite(0)))
}

/// For each image, the delay of the frame that is shown after it, if one is. 0 is the default duration.
type Timing = Vec<Option<u16>>;

fn as_browsers_play(delays: &[u16]) -> Timing {
    delays.iter().map(|delay| Some(if *delay < SHORTEST_DELAY { 0 } else { *delay })).collect()
}

/// An image with no delay is a part of the next frame, unless the file loops and has no delay at all.
fn as_specified(delays: &[u16], loops: bool) -> Timing {
    let untimed = loops && delays.iter().all(|delay| *delay == 0);
    let shown =
        |(number, &delay): (usize, &u16)| (untimed || delay > 0 || number == delays.len()).then_some(delay);
    (1..).zip(delays).map(shown).collect()
}

pub fn decode(bytes: &[u8], literal: bool, progress: Progress) -> Result<Decoded> {
    read(bytes, literal, progress).or_else(|cause| {
        // Browsers play a file that stops after a whole image, and some encoders write one.
        if cause.code != Code::UnsupportedFile || bytes.last() != Some(&0) {
            return Err(cause);
        }
        let mut decoded = read(&[bytes, &[TRAILER]].concat(), literal, progress).map_err(|_| cause)?;
        decoded.notice("The GIF has no end mark. If it was cut short, its last frames are missing.");
        Ok(decoded)
    })
}

fn read(bytes: &[u8], literal: bool, progress: Progress) -> Result<Decoded> {
    let (bounds, delays, loops) = survey(bytes)?;
    let played = as_browsers_play(&delays);
    let specified = as_specified(&delays, loops);
    let ambiguous_gif = played != specified;
    // A picture that is built up from very many images would not open as a frame for each.
    let timing = if literal || played.len() > MAX_FRAMES { specified } else { played };
    let count = timing.iter().flatten().count();
    check_frames(count)?;
    DecodeBudget::default().spend(bounds.width() as u64, bounds.height() as u64, count as u64)?;
    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::Indexed);
    options.set_memory_limit(
        NonZeroU64::new(DecodeBudget::default().bytes).map_or(MemoryLimit::Unlimited, MemoryLimit::Bytes),
    );
    let mut decoder = options.read_info(bytes).map_err(unreadable)?;
    let mut decoded = Decoded { ambiguous_gif, ..Decoded::new(bounds) };
    let mut canvas = Image::blank(bounds);
    let global = colors_of(decoder.global_palette());
    let mut palette = Vec::new();
    let mut clear = None;
    for (index, delay) in timing.iter().enumerate() {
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
        let table =
            if image.palette.is_some() { colors_of(image.palette.as_deref()) } else { global.clone() };
        let transparent = image.transparent.map(usize::from);
        if palette.is_empty() {
            palette = table.clone();
        }
        clear = clear.or(transparent.filter(|index| palette.get(*index) == table.get(*index)));
        let mut values: [Option<Color>; 256] = [None; 256];
        for (at, index) in area.points().zip(image.buffer.iter().copied().map(usize::from)) {
            if let Some(color) = table.get(index).filter(|_| Some(index) != transparent) {
                canvas.set(at, *values[index].get_or_insert_with(|| value_of(*color, index, &mut palette)));
            }
        }
        if let Some(delay) = delay {
            decoded.add_picture(&canvas, u32::from(*delay) * 10)?;
        } else {
            decoded.notice("Images with no delay between them were combined into one frame.");
        }
        if let Some(restored) = &restored {
            canvas.paste(restored);
        }
        progress((index + 1) as f64 / timing.len() as f64);
    }
    decoded.adopt_palette(palette, clear);
    Ok(decoded)
}

fn colors_of(table: Option<&[u8]>) -> Vec<Color> {
    let entries = table.unwrap_or_default().as_chunks().0.iter();
    entries.map(|[red, green, blue]| Color::new([*red, *green, *blue, 255])).collect()
}

/// The document's palette starts as the first image's table, and each image may have its own. A colour keeps its index if the document's palette has it there, and is
/// otherwise added. Once the palette is too long for an indexed document, it stays a plain colour.
fn value_of(color: Color, index: usize, palette: &mut Vec<Color>) -> Color {
    if palette.get(index) == Some(&color) {
        return Color::entry(index);
    }
    if let Some(found) = palette.iter().position(|known| *known == color) {
        return Color::entry(found);
    }
    if palette.len() > MAX_INDEXED {
        return color;
    }
    palette.push(color);
    Color::entry(palette.len() - 1)
}

/// Each frame is whole and is cleared after it is shown, so nothing leaves a trail.
pub fn encode(
    &FrameSequence { size, durations, loops, indexer: own, picture }: &FrameSequence,
    progress: Progress,
) -> Result<(Vec<u8>, Vec<String>)> {
    let failed =
        |cause: gif::EncodingError| error!(UnsupportedFile, "The GIF could not be written: {cause}.");
    let [width, height] = size.map(|side| side as u16);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[]).map_err(failed)?;
    encoder.set_repeat(if loops { Repeat::Infinite } else { Repeat::Finite(0) }).map_err(failed)?;
    let (mut translucent, mut reduced) = (false, false);
    // If one frame needs a transparent index they all do, or some decoders clear to a colour.
    let is_clear = |color: &Color| color.alpha() < reduce::HALF_ALPHA;
    let has_clear =
        (0..durations.len()).any(|index| own.colors_of(picture(index)).pixels.iter().any(is_clear));
    let (reserved, most_colors) = if has_clear { (&[Color::EMPTY][..], 255) } else { (&[][..], 256) };
    let numbered = |mut indexer: Indexer, image: &Image| {
        let transparent = indexer.index(reserved)?.pop();
        Some((indexer.index(&image.pixels)?.into(), transparent, indexer))
    };
    for (index, duration) in durations.iter().enumerate() {
        let values = picture(index);
        let mut image = own.colors_of(values.clone());
        let is_hardened = reduce::harden(&mut image);
        translucent |= is_hardened;
        let (buffer, transparent, indexer) = numbered(own.clone(), &values)
            .filter(|_| !is_hardened)
            .or_else(|| {
                if census(&image.pixels).len() > most_colors {
                    reduced = true;
                    let palette = reduce::palette_for(&image.pixels, most_colors as u16);
                    reduce::remap(&mut image, &palette, None);
                }
                numbered(Indexer::default(), &image)
            })
            .unwrap_or_default();
        let delay = (duration.saturating_add(5) / 10).max(SHORTEST_DELAY);
        let palette = Some(indexer.rgb_table());
        let dispose = DisposalMethod::Background;
        let frame =
            gif::Frame { width, height, delay, dispose, palette, buffer, transparent, ..Default::default() };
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
        (reduced, "Frames with more colours than a GIF holds were reduced. APNG keeps them."),
    ];
    let warnings =
        warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.into()).collect();
    Ok((encoder.into_inner().map_err(failed)?, warnings))
}
