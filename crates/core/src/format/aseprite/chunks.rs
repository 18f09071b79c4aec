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

    pub fn long(&mut self) -> Result<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn string(&mut self) -> Result<&'a [u8]> {
        let length = self.word()?;
        self.take(length.into())
    }

    pub fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.string()?).into_owned())
    }

    /// A block whose first four bytes give its whole length.
    pub fn block(&mut self) -> Result<Bytes<'a>> {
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
    pub layers_have_uuid: bool,
    pub pixel_ratio: [u8; 2],
    /// The corner of a cell, and its size, which is 0 if there is no grid.
    pub grid: [i32; 4],
}

pub struct FrameChunks<'a> {
    pub duration: u16,
    pub chunks: Vec<(u16, Bytes<'a>)>,
}

pub fn split(file: &[u8]) -> Result<(Header, Vec<FrameChunks<'_>>)> {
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
        layers_have_uuid: flags & 4 != 0,
        pixel_ratio: [pixel_width, pixel_height],
        grid: [head.short()?, head.short()?, head.word()?.into(), head.word()?.into()],
    };
    let mut frames = Vec::new();
    for number in 0..count {
        if file.0.is_empty() {
            return Err(unreadable(&format!("it counts {count} frames and has {number}")));
        }
        let mut frame = file.block()?;
        let [magic, old_count, duration, _] = [frame.word()?, frame.word()?, frame.word()?, frame.word()?];
        if magic != FRAME_MAGIC {
            return Err(unreadable("a frame has no header"));
        }
        let count = Some(frame.double_word()?).filter(|count| *count > 0).unwrap_or(old_count.into());
        let mut chunks = Vec::new();
        while !frame.0.is_empty() && chunks.len() < count as usize {
            let mut chunk = frame.block()?;
            chunks.push((chunk.word()?, chunk));
        }
        if chunks.len() < count as usize {
            return Err(unreadable(&format!(
                "frame {} counts {count} chunks and has {}",
                number + 1,
                chunks.len()
            )));
        }
        frames
            .push(FrameChunks { duration: if duration == 0 { default_duration } else { duration }, chunks });
    }
    if file.block().and_then(|mut frame| frame.word()) == Ok(FRAME_MAGIC) {
        return Err(unreadable(&format!("it counts {count} frames and has more")));
    }
    Ok((header, frames))
}

#[derive(Default)]
pub struct ChunkWriter(pub Vec<u8>);

impl ChunkWriter {
    /// A chunk's type, or the file's or a frame's signature.
    pub fn starting(kind: u16) -> Self {
        Self::default().words(&[kind])
    }

    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn words(self, words: &[u16]) -> Self {
        words.iter().fold(self, |writer, word| writer.bytes(&word.to_le_bytes()))
    }

    pub fn longs(self, longs: &[i32]) -> Self {
        longs.iter().fold(self, |writer, long| writer.bytes(&long.to_le_bytes()))
    }

    pub fn double_word(self, number: usize) -> Self {
        self.bytes(&(number as u32).to_le_bytes())
    }

    pub fn string(self, text: &[u8]) -> Self {
        let text = &text[..text.len().min(u16::MAX.into())];
        self.words(&[text.len() as u16]).bytes(text)
    }

    /// With its whole length in front, as the file, each frame and each chunk have it.
    pub fn block(self) -> Vec<u8> {
        Self::default().double_word(self.0.len() + 4).bytes(&self.0).0
    }
}
