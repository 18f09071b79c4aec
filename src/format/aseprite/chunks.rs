//! The file's framing: every read is checked against the bytes that are really there.

use super::{FILE_MAGIC, FRAME_MAGIC};
use crate::error::{Error, Result};
use crate::format::budget::check_frames;
use crate::format::damaged;

pub fn unreadable(cause: &str) -> Error {
    damaged("Aseprite", cause)
}

#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| unreadable("it ends in the middle of a chunk"))
    }

    pub fn array<const COUNT: usize>(&mut self) -> Result<[u8; COUNT]> {
        self.take(COUNT).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    pub fn byte(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn word(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn short(&mut self) -> Result<i32> {
        self.array().map(i16::from_le_bytes).map(i32::from)
    }

    pub fn double_word(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn text(&mut self) -> Result<String> {
        let length = self.word()?;
        Ok(String::from_utf8_lossy(self.take(length.into())?).into_owned())
    }

    /// A block whose first four bytes give its whole length.
    fn block(&mut self) -> Result<Bytes<'a>> {
        let length = (self.double_word()? as usize)
            .checked_sub(4)
            .ok_or_else(|| unreadable("a chunk has no length"))?;
        self.take(length).map(Bytes)
    }

    /// The rest, which must inflate to exactly `length` bytes.
    pub fn inflate(self, length: usize) -> Result<Vec<u8>> {
        let inflated = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(self.0, length + 1);
        inflated
            .ok()
            .filter(|bytes| bytes.len() == length)
            .ok_or_else(|| unreadable("compressed pixels do not match their size"))
    }
}

pub struct Header {
    pub width: u16,
    pub height: u16,
    pub bytes_per_pixel: usize,
    pub layers_have_opacity: bool,
    pub groups_have_opacity: bool,
    pub transparent_index: u8,
    pub square_pixels: bool,
}

pub struct Frame<'a> {
    pub duration: u16,
    pub chunks: Vec<(u16, Bytes<'a>)>,
}

pub fn split(file: &[u8]) -> Result<(Header, Vec<Frame<'_>>)> {
    let mut file = Bytes(file);
    let mut head = Bytes(&file.take(128)?[4..]);
    let [magic, count, width, height, depth] =
        [head.word()?, head.word()?, head.word()?, head.word()?, head.word()?];
    if magic != FILE_MAGIC || ![8, 16, 32].contains(&depth) {
        return Err(unreadable("its header has an unknown colour depth"));
    }
    check_frames(count.into())?;
    let (flags, default_duration) = (head.double_word()?, head.word()?);
    let [.., transparent_index, _, _, _, _, _, pixel_width, pixel_height] = head.array::<16>()?;
    let header = Header {
        width,
        height,
        bytes_per_pixel: usize::from(depth / 8),
        layers_have_opacity: flags & 1 != 0,
        groups_have_opacity: flags & 2 != 0,
        transparent_index,
        square_pixels: pixel_width == pixel_height || pixel_width == 0 || pixel_height == 0,
    };
    let mut frames = Vec::new();
    for _ in 0..count {
        let mut frame = file.block()?;
        let [magic, old_count, duration, _] = [frame.word()?, frame.word()?, frame.word()?, frame.word()?];
        if magic != FRAME_MAGIC {
            return Err(unreadable("a frame has no header"));
        }
        let count = Some(frame.double_word()?).filter(|count| *count > 0).unwrap_or(old_count.into());
        let chunks = (0..count)
            .map(|_| frame.block().and_then(|mut chunk| Ok((chunk.word()?, chunk))))
            .collect::<Result<_>>()?;
        frames.push(Frame { duration: if duration == 0 { default_duration } else { duration }, chunks });
    }
    Ok((header, frames))
}
