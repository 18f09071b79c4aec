//! The pixels of channels, in each of the four ways that they are stored.

use super::{Fields, unreadable};
use crate::error::Result;
use crate::geometry::Rect;

const RAW: u16 = 0;
const RUN_LENGTH: u16 = 1;
const ZIP: u16 = 2;
const ZIP_WITH_PREDICTION: u16 = 3;

/// The first `wanted` of `stored` channels of this size, one after another.
pub fn read(mut data: Fields, area: Rect, stored: usize, wanted: usize) -> Result<Vec<u8>> {
    let mismatch = || unreadable("a channel does not match its size");
    let (width, height) = (area.width() as usize, area.height() as usize);
    let length = width * height * wanted;
    match data.short()? {
        _ if wanted > stored => Err(mismatch()),
        RAW => Ok(data.take(length)?.into()),
        RUN_LENGTH => {
            let mut lengths = Fields(data.take(2usize.saturating_mul(height).saturating_mul(stored))?);
            let mut samples = Vec::new();
            for row in 1..=height * wanted {
                let packed = data.take(lengths.short()?.into())?;
                unpack_bits(Fields(packed), &mut samples)?;
                if samples.len() != row * width {
                    return Err(mismatch());
                }
            }
            Ok(samples)
        }
        method @ (ZIP | ZIP_WITH_PREDICTION) => {
            let inflated = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(data.0, length + 1);
            let mut samples = inflated.ok().filter(|samples| samples.len() == length).ok_or_else(mismatch)?;
            if method == ZIP_WITH_PREDICTION {
                for row in samples.chunks_mut(width) {
                    (1..width).for_each(|x| row[x] = row[x].wrapping_add(row[x - 1]));
                }
            }
            Ok(samples)
        }
        _ => Err(unreadable("a channel is compressed in an unknown way")),
    }
}

/// PackBits: a count from 0 is of bytes that follow, and a negative one repeats a byte.
fn unpack_bits(mut packed: Fields, samples: &mut Vec<u8>) -> Result<()> {
    while !packed.0.is_empty() {
        match i8::from_be_bytes(packed.array()?) {
            i8::MIN => {}
            count @ 0.. => samples.extend(packed.take(count as usize + 1)?),
            count => samples.extend(packed.array::<1>()?.repeat(usize::from(count.unsigned_abs()) + 1)),
        }
    }
    Ok(())
}
