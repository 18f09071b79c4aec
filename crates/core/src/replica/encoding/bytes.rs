//! Numbers and texts as bytes, sealed with a version and a checksum.

use crate::edit::change::LogCursor;
use crate::error::{Error, Result};
use crate::geometry::{Point, point};
use crate::{ensure, error};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub const VERSION: u8 = 3;
/// It lacks a change's legend and recipe and a snapshot's runs by client, and is otherwise the same.
pub(super) const VERSION_TWO: u8 = 2;
/// No tile of a canvas is further from the origin.
const FURTHEST_KEY: i32 = 257;

/// More than the records of the largest document take.
const MAX_JSON: usize = 96 << 20;

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    error!(UnsupportedFile, "The stored document is damaged: {cause}.")
}

pub fn newer(version: u64) -> Error {
    error!(UnsupportedFile, "It was saved by a newer Pixel Duet (format {version}). Reload to update.")
}

/// Whether sealed bytes say that they are of a later format.
pub fn is_newer(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|version| *version > VERSION)
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxhash_rust::xxh3::xxh3_64(bytes) as u32).to_le_bytes()
}

#[derive(Default)]
pub struct ByteWriter(pub Vec<u8>);

impl ByteWriter {
    pub fn sealing() -> Self {
        Self(vec![VERSION])
    }

    pub fn sealed(mut self) -> Vec<u8> {
        self.0.extend(checksum(&self.0));
        self.0
    }

    /// LEB128.
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    pub fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    pub fn key(&mut self, key: Point) {
        for along in [key.x, key.y] {
            self.number(((along << 1) ^ (along >> 31)) as u32 as u64);
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.0.extend_from_slice(bytes);
    }

    pub fn mark(&mut self, mark: Option<LogCursor>) {
        self.number(mark.is_some().into());
        if let Some(LogCursor { position, tag }) = mark {
            self.number(position);
            self.number(tag);
        }
    }

    pub fn json(&mut self, value: &impl Serialize) {
        self.bytes(&serde_json::to_vec(value).unwrap_or_default());
    }
}

pub struct ByteReader<'a>(pub &'a [u8]);

impl<'a> ByteReader<'a> {
    pub fn unsealing(bytes: &'a [u8]) -> Result<Self> {
        let (sealed, sum) = bytes.split_last_chunk().ok_or_else(|| damaged("a record is cut short"))?;
        match sealed {
            [version, ..] if *version > VERSION => Err(newer((*version).into())),
            [VERSION | VERSION_TWO, rest @ ..] if checksum(sealed) == *sum => Ok(Self(rest)),
            _ => Err(damaged("a record has changed")),
        }
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| damaged("a record is cut short"))
    }

    pub fn number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.take(1)?[0];
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(damaged("a number is too long"))
    }

    pub fn count(&mut self, most: usize) -> Result<usize> {
        let count = self.number()?;
        ensure!(
            count <= most as u64,
            UnsupportedFile,
            "The stored document is damaged: a count is too large."
        );
        Ok(count as usize)
    }

    /// A count, then that many items.
    pub fn list<T>(&mut self, most: usize, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count(most.min(self.0.len()))?).map(|_| item(self)).collect()
    }

    /// An index into a list that came earlier.
    pub fn one_of<T: Clone>(&mut self, items: &[T]) -> Result<T> {
        items.get(self.count(items.len())?).cloned().ok_or_else(|| damaged("a part of it is missing"))
    }

    pub fn key(&mut self) -> Result<Point> {
        let mut along = || {
            self.count(2 * FURTHEST_KEY as usize).map(|zigzag| (zigzag as i32 >> 1) ^ -(zigzag as i32 & 1))
        };
        Ok(point(along()?, along()?))
    }

    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.count(usize::MAX)?;
        self.take(length)
    }

    pub fn mark(&mut self) -> Result<Option<LogCursor>> {
        let is_there = self.one_of(&[false, true])?;
        is_there.then(|| Ok(LogCursor { position: self.number()?, tag: self.number()? })).transpose()
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        let length = self.count(MAX_JSON)?;
        serde_json::from_slice(self.take(length)?).map_err(damaged)
    }
}
