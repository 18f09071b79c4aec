//! A PNG file as a list of chunks, and which of them may be copied into a changed picture.

use super::unreadable;
use crate::error::Result;
use std::borrow::Cow;

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Those of the specification and its registered extensions that are marked unsafe to copy, and yet stay true when
/// pixels change, or are brought up to date by the caller.
const UNDERSTOOD: [&[u8; 4]; 17] = [
    b"tRNS", b"cHRM", b"gAMA", b"iCCP", b"sBIT", b"sRGB", b"cICP", b"mDCV", b"cLLI", b"bKGD", b"hIST",
    b"sPLT", b"tIME", b"pCAL", b"sCAL", b"sTER", b"acTL",
];

#[derive(Clone)]
pub struct Chunk<'a> {
    pub name: [u8; 4],
    pub data: Cow<'a, [u8]>,
}

impl Chunk<'_> {
    pub fn new(name: &[u8; 4], data: Vec<u8>) -> Self {
        Self { name: *name, data: data.into() }
    }

    /// An editor that changes the picture must drop a chunk that it does not know, unless the last letter of its name
    /// is in lower case (PNG, third edition, 14.2).
    pub fn may_be_copied(&self) -> bool {
        let is_critical = self.name[0].is_ascii_uppercase();
        is_critical || self.name[3].is_ascii_lowercase() || UNDERSTOOD.contains(&&self.name)
    }
}

/// The chunks up to `IEND`, and whatever follows that.
pub fn split(file: &[u8]) -> Result<(Vec<Chunk<'_>>, &[u8])> {
    let mut rest = file.strip_prefix(SIGNATURE).ok_or_else(|| unreadable("it has no signature"))?;
    let mut chunks: Vec<Chunk> = Vec::new();
    while chunks.last().is_none_or(|last| &last.name != b"IEND") {
        let (chunk, after) = next_chunk(rest).ok_or_else(|| unreadable("it ends before its last chunk"))?;
        chunks.push(chunk);
        rest = after;
    }
    Ok((chunks, rest))
}

fn next_chunk(bytes: &[u8]) -> Option<(Chunk<'_>, &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (name, rest) = rest.split_first_chunk()?;
    let (data, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    let (_checksum, rest) = rest.split_first_chunk::<4>()?;
    Some((Chunk { name: *name, data: data.into() }, rest))
}

pub fn join(chunks: &[Chunk], trailer: &[u8]) -> Vec<u8> {
    let mut file = SIGNATURE.to_vec();
    for Chunk { name, data } in chunks {
        file.extend((data.len() as u32).to_be_bytes());
        let start = file.len();
        file.extend(name);
        file.extend(data.iter());
        file.extend(crc32fast::hash(&file[start..]).to_be_bytes());
    }
    file.extend(trailer);
    file
}
