//! Adobe Swatch Exchange, which shares the ending `.ase` with Aseprite. It is big-endian.

use super::damaged;
use crate::color::Color;
use crate::error;
use crate::error::{Result, quoted};

pub const SIGNATURE: &[u8] = b"ASEF";
const COLOR_BLOCK: u16 = 1;

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    bytes.split_off(..count).ok_or_else(|| damaged("Adobe swatch", "it ends in the middle of a block"))
}

fn array<const COUNT: usize>(bytes: &mut &[u8]) -> Result<[u8; COUNT]> {
    take(bytes, COUNT).map(|bytes| std::array::from_fn(|index| bytes[index]))
}

pub fn decode(mut bytes: &[u8]) -> Result<Vec<Color>> {
    // The signature and the version.
    take(&mut bytes, 8)?;
    let mut colors = Vec::new();
    for _ in 0..u32::from_be_bytes(array(&mut bytes)?) {
        let kind = u16::from_be_bytes(array(&mut bytes)?);
        let length = u32::from_be_bytes(array(&mut bytes)?);
        let block = take(&mut bytes, length as usize)?;
        if kind == COLOR_BLOCK {
            colors.push(color(block)?);
        }
    }
    Ok(colors)
}

fn color(mut block: &[u8]) -> Result<Color> {
    let name_length = u16::from_be_bytes(array(&mut block)?);
    take(&mut block, usize::from(name_length) * 2)?;
    let model = String::from_utf8_lossy(take(&mut block, 4)?).trim().to_ascii_uppercase();
    let mut channel = || array(&mut block).map(|share| (f32::from_be_bytes(share) * 255.0).round() as u8);
    match model.as_str() {
        "RGB" => Ok(Color::new([channel()?, channel()?, channel()?, 255])),
        "GRAY" => channel().map(|grey| Color::new([grey, grey, grey, 255])),
        other => Err(error!(
            UnsupportedFile,
            "The palette has {} colours, which depend on a printer or a profile. Save it with RGB colours.",
            quoted(other)
        )),
    }
}
