//! Animated WebP. A still one is a photo, which the shell decodes.

use super::budget::{DecodeBudget, check_frames};
use super::{Decoded, FileKind, Progress, damaged};
use crate::color::Color;
use crate::document::Image;
use crate::error::Result;
use image_webp::WebPDecoder;
use std::io::Cursor;

/// Refuses a file that is cut short, since a decoder would take one that is cut between two frames for a shorter animation.
pub fn kind_of(bytes: &[u8]) -> Result<FileKind> {
    let declared =
        bytes.get(4..).and_then(<[u8]>::first_chunk).map_or(0, |length| u32::from_le_bytes(*length));
    if (bytes.len() as u64) < u64::from(declared) + 8 {
        return Err(damaged("WebP", "it is shorter than it says"));
    }
    // An extended header has a flag for an animation.
    let is_animated = bytes.get(12..16) == Some(b"VP8X") && bytes.get(20).is_some_and(|flags| flags & 2 != 0);
    Ok(if is_animated { FileKind::AnimatedWebp } else { FileKind::Photo })
}

pub fn decode(bytes: &[u8], progress: Progress) -> Result<Decoded> {
    let unreadable = |cause| damaged("WebP", cause);
    let mut decoder = WebPDecoder::new(Cursor::new(bytes)).map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    let count = if decoder.is_animated() { decoder.num_frames() as usize } else { 0 };
    check_frames(count)?;
    let bounds = DecodeBudget::default().spend(width.into(), height.into(), count as u64)?;
    let channels = if decoder.has_alpha() { 4 } else { 3 };
    let mut buffer = vec![0; bounds.area() as usize * channels];
    let mut decoded = Decoded::new(bounds);
    for index in 0..count {
        let milliseconds = decoder.read_frame(&mut buffer).map_err(unreadable)?;
        let color = |pixel: &[u8]| Color::new([pixel[0], pixel[1], pixel[2], *pixel.get(3).unwrap_or(&255)]);
        decoded.add_picture(
            &Image { bounds, pixels: buffer.chunks(channels).map(color).collect() },
            milliseconds,
        )?;
        progress((index + 1) as f64 / count as f64);
    }
    Ok(decoded)
}
