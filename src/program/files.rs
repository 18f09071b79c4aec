//! Documents from and to files on disk, for every command.

use crate::document::exchange::{Export, FileFormat, ImportOptions, Imported, file_stem};
use crate::document::{Document, Image};
use crate::error::{Error, Result};
use crate::format::{self, Kind, MAX_FILE_BYTES, archive};
use crate::{ensure, error};
use cap_std::fs::{Dir, Metadata};
use image::{DynamicImage, ImageDecoder, ImageReader};
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

/// The formats that each extension holds. The first is meant unless another is named.
const EXTENSIONS: [(&str, &[FileFormat]); 7] = [
    ("png", &[FileFormat::Png, FileFormat::Sheet, FileFormat::Apng, FileFormat::Frames]),
    ("apng", &[FileFormat::Apng]),
    ("gif", &[FileFormat::Gif]),
    ("aseprite", &[FileFormat::Aseprite]),
    ("ase", &[FileFormat::Aseprite]),
    ("tmj", &[FileFormat::Tiled]),
    ("zip", &[FileFormat::Frames, FileFormat::Sheet, FileFormat::Tiled]),
];

pub type Output = (PathBuf, Vec<u8>);

/// When a file was written, its size, and its number where files have one. Clocks tick too slowly for the first alone.
pub type Stamp = Option<(cap_std::time::SystemTime, u64, u64)>;

pub fn stamp(metadata: io::Result<Metadata>) -> Stamp {
    let metadata = metadata.ok()?;
    #[cfg(unix)]
    let number = cap_std::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let number = 0;
    Some((metadata.modified().ok()?, metadata.len(), number))
}

pub fn at(path: &Path) -> impl Fn(Error) -> Error {
    move |error| error.within(&path.display().to_string())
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
            _ => error!(UnsupportedFile, "{cause}."),
        })
    }
}

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub fn format_name(format: FileFormat) -> &'static str {
    FileFormat::NAMES[format as usize]
}

/// The format to write at a path.
pub fn format_for(path: &Path, named: Option<&str>) -> Result<FileFormat> {
    let known = EXTENSIONS.iter().find(|(name, _)| *name == extension(path));
    let all = || EXTENSIONS.map(|(name, _)| format!(".{name}")).join(", ");
    let (_, formats) = known
        .ok_or_else(|| error!(InvalidInput, "only {} are written. A sheet's path is its .png.", all()))
        .map_err(at(path))?;
    let chosen =
        formats.iter().copied().find(|format| named.is_none_or(|named| named == format_name(*format)));
    let held = || Vec::from_iter(formats.iter().copied().map(format_name)).join(", ");
    chosen
        .ok_or_else(|| error!(InvalidInput, "that extension holds {}, and not the format asked for.", held()))
        .map_err(at(path))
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

/// Any picture or document.
pub fn decode(bytes: &[u8], options: &ImportOptions) -> Result<Imported> {
    if format::recognise(bytes)? != Kind::Photo {
        return format::import(bytes, options, &|_| ());
    }
    format::check_photo(bytes)?;
    let upright = || -> image::ImageResult<_> {
        let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
        let (orientation, mut photo) = (decoder.orientation()?, DynamicImage::from_decoder(decoder)?);
        photo.apply_orientation(orientation);
        Ok(photo.into_rgba8())
    };
    let photo = upright().map_err(|cause| {
        error!(UnsupportedFile, "The JPEG or WebP file is damaged or cut short: {cause}.")
    })?;
    let image = Image::from_rgba(photo.width(), photo.height(), &photo)
        .ok_or_else(|| error!(UnsupportedFile, "The picture is empty."))?;
    format::import_photo(bytes, &image, options, &|_| ())
}

/// The files that an export to a path makes, and its warnings. Those of a sheet, a map or frames lie side by side.
pub fn encode(
    document: &Document,
    export: Export,
    path: &Path,
) -> Result<(Vec<Output>, [i32; 2], Vec<String>)> {
    let (name, is_zip) =
        (path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), extension(path) == "zip");
    let is_several =
        !is_zip && matches!(export.format, FileFormat::Sheet | FileFormat::Tiled | FileFormat::Frames);
    ensure!(
        !is_several || file_stem(&name) == name,
        InvalidInput,
        "{}: other files must refer to it, so give it a plainer name.",
        path.display()
    );
    let file = format::export(document, &Export { name, ..export }, is_zip, &|_| ()).map_err(at(path))?;
    let beside = |(name, bytes): (String, Vec<u8>)| (path.with_file_name(name), bytes);
    let outputs = match file.atlas {
        Some(atlas) => {
            vec![beside((file.name, file.bytes)), (path.with_extension("json"), atlas.into_bytes())]
        }
        None if is_several => archive::read(&file.bytes, |_| true)?.into_iter().map(beside).collect(),
        None => vec![(path.into(), file.bytes)],
    };
    Ok((outputs, file.size, file.warnings))
}

/// Writes aside and renames, so that the file is always whole. If `is_durable`, that holds after a power cut too.
/// `last_check` runs right before the rename.
pub fn replace(
    folder: &Dir,
    name: &Path,
    bytes: &[u8],
    is_durable: bool,
    last_check: &dyn Fn() -> io::Result<()>,
) -> io::Result<()> {
    let old = folder.metadata(name).ok().map(|metadata| metadata.permissions());
    if old.as_ref().is_some_and(|permissions| permissions.readonly()) {
        return Err(io::Error::other("the file is read-only"));
    }
    // One name for each file, so that a kill leaves at most one behind, which the next save takes away.
    let aside = PathBuf::from(format!(".{}.saving", name.display()));
    let write = || {
        folder.remove_file(&aside).ok();
        let mut file =
            folder.open_with(&aside, cap_std::fs::OpenOptions::new().write(true).create_new(true))?;
        old.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        file.write_all(bytes)?;
        if is_durable {
            file.sync_all()?;
        }
        last_check().and_then(|()| folder.rename(&aside, folder, name))
    };
    write().inspect_err(|_| _ = folder.remove_file(&aside))?;
    // Not every system can sync a folder.
    if is_durable && let Ok(folder) = folder.open(".") {
        folder.sync_all().ok();
    }
    Ok(())
}
