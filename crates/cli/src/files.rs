//! Reading files on disk, for every command.

use cap_std::fs::Metadata;
use image::{DynamicImage, ImageDecoder, ImageReader};
use pixel_duet_core::document::Image;
use pixel_duet_core::document::exchange::{ImportOptions, Imported};
use pixel_duet_core::error;
use pixel_duet_core::error::{Error, Result};
use pixel_duet_core::format::paths::at;
use pixel_duet_core::format::{self, FileKind, FrameReader, MAX_FILE_BYTES};
use pixel_duet_core::workspace::FileStamp;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::time::UNIX_EPOCH;

/// When a file was written, its size, and its number where files have one. Clocks tick too slowly for the first alone.
pub fn stamp(metadata: io::Result<Metadata>) -> FileStamp {
    let metadata = metadata.ok()?;
    #[cfg(unix)]
    let number = cap_std::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let number = 0_u64;
    // A time before 1970 counts by how long before.
    let written = metadata
        .modified()
        .ok()?
        .into_std()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_else(|early| early.duration());
    Some([written.as_nanos(), metadata.len().into(), number.into()])
}

pub fn failure(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| {
        at(path)(match cause.kind() {
            io::ErrorKind::NotFound => error!(NotFound, "there is no such file."),
            // cap-std's own refusal has no code from the system.
            io::ErrorKind::PermissionDenied if cause.raw_os_error().is_none() => {
                error!(InvalidInput, "it leads outside the root folder.")
            }
            io::ErrorKind::PermissionDenied => error!(Locked, "{cause}."),
            io::ErrorKind::StorageFull
            | io::ErrorKind::QuotaExceeded
            | io::ErrorKind::FileTooLarge
            | io::ErrorKind::ReadOnlyFilesystem => error!(StorageFailed, "{cause}."),
            _ => error!(UnsupportedFile, "{cause}."),
        })
    }
}

/// What is past the limit is refused by its size, before it is read.
pub fn read_whole(file: std::fs::File) -> io::Result<Vec<u8>> {
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES as u64 {
        return Err(io::Error::other(if metadata.is_file() {
            "the file is over 320 MiB"
        } else {
            "it is no file"
        }));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::File::open(path).and_then(read_whole).map_err(failure(path))
}

pub fn frame_reader(bytes: Vec<u8>) -> Result<FrameReader> {
    FrameReader::open(bytes, |bytes| decode(bytes, &ImportOptions::default()))
}

/// Any picture or document.
pub fn decode(bytes: &[u8], options: &ImportOptions) -> Result<Imported> {
    if format::recognise(bytes)? != FileKind::Photo {
        return format::import(bytes, options, &|_| ());
    }
    format::check_photo(bytes)?;
    let upright = || -> image::ImageResult<_> {
        let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
        let orientation = decoder.orientation()?;
        let mut photo = DynamicImage::from_decoder(decoder)?;
        photo.apply_orientation(orientation);
        Ok(photo.into_rgba8())
    };
    let photo = upright().map_err(|cause| {
        error!(UnsupportedFile, "The JPEG or WebP file is damaged or cut short: {cause}.")
    })?;
    let image = Image::from_rgba(photo.width(), photo.height(), &photo)
        .ok_or_else(|| error!(UnsupportedFile, "The picture is empty."))?;
    format::import_photo(&image, options, &|_| ())
}
