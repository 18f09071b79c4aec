//! Sums the sizes that a file declares, so that a small file cannot ask for a lot of memory.

use crate::document::MAX_FRAMES;
use crate::ensure;
use crate::error::Result;
use crate::geometry::{Rect, point};

const MAX_IMAGE_PIXELS: u64 = 32_000_000;
/// Phones take photos of 50 and 64 million pixels.
const MAX_PHOTO_PIXELS: u64 = 65_000_000;
/// Far over a canvas's side, since a strip of frames is one image.
const MAX_IMAGE_SIDE: u64 = 65_535;

#[derive(Clone)]
pub struct DecodeBudget {
    pub bytes: u64,
    pub image_pixels: u64,
}

impl Default for DecodeBudget {
    fn default() -> Self {
        Self { bytes: 256 << 20, image_pixels: MAX_IMAGE_PIXELS }
    }
}

impl DecodeBudget {
    pub fn for_photo() -> Self {
        Self { image_pixels: MAX_PHOTO_PIXELS, ..Self::default() }
    }

    /// Accounts for `count` images, and returns the bounds of one.
    pub fn spend(&mut self, width: u64, height: u64, count: u64) -> Result<Rect> {
        ensure!(
            width > 0 && height > 0,
            UnsupportedFile,
            "The file declares an image of no size ({width}×{height})."
        );
        ensure!(
            width.max(height) <= MAX_IMAGE_SIDE && width * height <= self.image_pixels,
            LimitExceeded,
            "The file declares a {width}×{height} image; the limit is {} million pixels, and {MAX_IMAGE_SIDE} a side.",
            self.image_pixels / 1_000_000
        );
        // Pixels are kept in whole tiles, which a long thin image fills badly.
        let bytes = (width.max(16) * height.max(16) * 4).saturating_mul(count);
        ensure!(
            bytes <= self.bytes,
            LimitExceeded,
            "The file's images come to over 256 MiB decoded. Use fewer frames or a smaller size."
        );
        self.bytes -= bytes;
        Ok(Rect::sized(point(0, 0), width as i32, height as i32))
    }
}

pub fn check_frames(count: usize) -> Result<()> {
    ensure!(count > 0, UnsupportedFile, "The file has no frame in it.");
    ensure!(
        count <= MAX_FRAMES,
        LimitExceeded,
        "That makes {count} frames; a document holds at most {MAX_FRAMES}."
    );
    Ok(())
}
