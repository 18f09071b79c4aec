//! ZIP archives: a sheet with its atlas, a backup of the library, and the formats that are one.

use super::{MAX_FILE_BYTES, damaged};
use crate::error::{Result, quoted};
use crate::{ensure, error};
use std::io::{Cursor, Read, Write};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const MAX_ENTRIES: usize = 10_000;

/// A name and its content.
pub type ArchiveEntry = (String, Vec<u8>);

/// Whether an archive of these would be within the limits.
pub fn has_room_for<'a>(entries: impl Iterator<Item = &'a ArchiveEntry>) -> bool {
    // A name is written twice, and the two headers around it take under 200 bytes.
    let sizes = Vec::from_iter(entries.map(|(name, bytes)| (bytes.len() + 2 * name.len() + 200) as u64));
    sizes.len() <= MAX_ENTRIES && sizes.iter().sum::<u64>() <= MAX_FILE_BYTES as u64
}

pub fn write(entries: &[ArchiveEntry]) -> Result<Vec<u8>> {
    let write = || -> zip::result::ZipResult<Vec<u8>> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in entries {
            // What goes in is compressed already.
            archive.start_file(
                name,
                SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
            )?;
            archive.write_all(bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    let bytes = write().map_err(|cause| error!(UnsupportedFile, "The ZIP could not be written: {cause}."))?;
    ensure!(
        bytes.len() <= MAX_FILE_BYTES && entries.len() <= MAX_ENTRIES,
        LimitExceeded,
        "The ZIP would be over 320 MiB or {MAX_ENTRIES} files, and would not open again. Save the largest documents by themselves."
    );
    Ok(bytes)
}

pub fn is_document(name: &str) -> bool {
    name.to_ascii_lowercase().ends_with(".aseprite")
}

/// A backup's `.aseprite` files, with its index and the sprites of its versions.
pub fn backup(bytes: &[u8]) -> Result<Vec<ArchiveEntry>> {
    let is_wanted = |name: &str| {
        // macOS adds a hidden twin of each file.
        !name.starts_with('.') && (is_document(name) || name.ends_with(".ase") || name.ends_with(".json"))
    };
    let entries = read(bytes, is_wanted)?;
    ensure!(
        entries.iter().any(|(name, _)| is_document(name)),
        UnsupportedFile,
        "The ZIP is no backup: it holds no .aseprite file. Unpack it, and open its files one by one."
    );
    Ok(entries)
}

/// The files that are wanted, by their names without any folder.
pub fn read(bytes: &[u8], is_wanted: impl Fn(&str) -> bool) -> Result<Vec<ArchiveEntry>> {
    let mut reader = ArchiveReader::open(bytes)?;
    ensure!(reader.archive.len() <= MAX_ENTRIES, LimitExceeded, "The ZIP holds over {MAX_ENTRIES} files.");
    let mut entries = Vec::new();
    for index in 0..reader.archive.len() {
        let file = reader.archive.by_index_raw(index).map_err(|cause| damaged("ZIP", cause))?;
        let name = String::from_utf8_lossy(file.name_raw()).rsplit('/').next().unwrap_or_default().to_owned();
        drop(file);
        if is_wanted(&name) {
            entries.push((name, reader.content(index)?));
        }
    }
    Ok(entries)
}

/// Unpacks files one by one, up to a limit for them all.
pub struct ArchiveReader<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    room: u64,
}

impl<'a> ArchiveReader<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|cause| damaged("ZIP", cause))?;
        Ok(Self { archive, room: MAX_FILE_BYTES as u64 })
    }

    pub fn has(&self, path: &str) -> bool {
        self.archive.index_for_name(path).is_some()
    }

    pub fn file(&mut self, path: &str) -> Result<Vec<u8>> {
        let missing = || damaged("ZIP", format!("it lacks {}", quoted(path)));
        self.content(self.archive.index_for_name(path).ok_or_else(missing)?)
    }

    fn content(&mut self, index: usize) -> Result<Vec<u8>> {
        let file = self.archive.by_index(index).map_err(|cause| damaged("ZIP", cause))?;
        let declared = file.size();
        ensure!(declared <= self.room, LimitExceeded, "The ZIP unpacks to over 320 MiB.");
        self.room -= declared;
        let mut content = Vec::new();
        file.take(declared + 1).read_to_end(&mut content).map_err(|cause| damaged("ZIP", cause))?;
        if content.len() as u64 != declared {
            return Err(damaged("ZIP", "a file in it does not match its size"));
        }
        Ok(content)
    }
}
