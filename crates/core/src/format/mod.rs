//! Reads and writes files: sprites, pictures, other editors' documents, palettes, sheets and maps.
//!
//! [`import`] recognises a file by its content, and [`export`] writes one of the formats in
//! [`crate::document::exchange::FileFormat`]. The page calls them in a worker, and the program directly.

pub mod archive;
mod aseprite;
mod bitmaps;
mod budget;
mod convert;
mod cut;
mod export;
mod frame_reader;
pub mod generator_art;
mod gif;
pub mod in_place;
mod indexing;
mod layered;
mod openraster;
pub mod palette;
pub mod paths;
mod picture_palette;
mod piskel;
mod pixelorama;
mod png;
mod psd;
mod recovery;
mod reduce;
mod resample;
pub mod sheet;
pub mod side_files;
mod swatch_exchange;
mod tiled;
mod webp;

pub use aseprite::{KEPT_LAYOUT, name_in_file};
pub use convert::look_up_entries;
pub use export::{encode_picture, export, picture_of};
pub use frame_reader::FrameReader;
pub use indexing::{Indexer, flat_values};
pub(crate) use png::png_metadata;
pub use reduce::{palette_for, to_indexed};

use crate::document::exchange::{ImportOptions, Imported};
use crate::document::{
    Cel, CelChange, DEFAULT_DURATION, Document, Frame, FrameId, Image, Inventory, Layer, Place,
};
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::{ensure, error};
use budget::DecodeBudget;

/// No file within the other limits is larger.
pub const MAX_FILE_BYTES: usize = 320 << 20;

/// The name of a document from a file that holds none.
pub const UNNAMED: &str = "Imported";

const RENAMED_LAYERS: &str = "Layer names that were repeated, blank or over 40 characters were changed.";
const CROPPED_PIXELS: &str = "Pixels that lie very far outside the canvas were cropped.";

/// Told the share of the work that is done, from 0 to 1.
pub type Progress<'a> = &'a dyn Fn(f64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Png,
    Gif,
    Aseprite,
    /// A `.piskel` file, or the Generator's art.
    Json,
    Archive,
    /// JPEG or a still WebP, which the browser decodes.
    Photo,
    Palette,
    Bmp,
    Tga,
    AnimatedWebp,
    Psd,
    OpenRaster,
    Pixelorama,
}

impl FileKind {
    /// Whether it is an editor's document rather than a picture.
    pub fn is_layered(self) -> bool {
        matches!(self, Self::Aseprite | Self::Json | Self::Psd | Self::OpenRaster | Self::Pixelorama)
    }

    fn of_archive(bytes: &[u8]) -> Self {
        match archive::ArchiveReader::open(bytes) {
            Ok(archive) if archive.has(openraster::INDEX) => Self::OpenRaster,
            Ok(archive) if archive.has(pixelorama::INDEX) => Self::Pixelorama,
            _ => Self::Archive,
        }
    }
}

/// What a file is, by its content.
pub fn recognise(bytes: &[u8]) -> Result<FileKind> {
    ensure!(!bytes.is_empty(), UnsupportedFile, "The file is empty.");
    ensure!(bytes.len() <= MAX_FILE_BYTES, LimitExceeded, "The file is over 320 MiB.");
    let text = without_bom(bytes).trim_ascii_start();
    let other = match bytes {
        [0x89, b'P', b'N', b'G', ..] => return Ok(FileKind::Png),
        [b'G', b'I', b'F', b'8', ..] => return Ok(FileKind::Gif),
        // These two come first: they have a length where Aseprite has its signature.
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => return webp::kind_of(bytes),
        [0xff, 0xd8, 0xff, 0xc0..=0xff, ..] => return Ok(FileKind::Photo),
        [_, _, _, _, 0xe0, 0xa5, ..] => return Ok(FileKind::Aseprite),
        [b'P', b'K', 3, 4, ..] => return Ok(FileKind::of_archive(bytes)),
        [b'8', b'B', b'P', b'S', ..] => return Ok(FileKind::Psd),
        [b'B', b'M', _, _, _, _, _, _, _, _, _, _, _, _, _, 0, 0, 0, ..] => return Ok(FileKind::Bmp),
        _ if bytes.starts_with(pixelorama::OLD_SIGNATURE) => return Ok(FileKind::Pixelorama),
        _ if bitmaps::looks_like_tga(bytes) => return Ok(FileKind::Tga),
        _ if text.starts_with(b"{") => return Ok(FileKind::Json),
        _ if palette::looks_like_one(text) => return Ok(FileKind::Palette),
        [b'%', b'P', b'D', b'F', ..] => "a PDF",
        [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => "a TIFF",
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => "HEIC, AVIF or a video",
        [b'R', b'I', b'F', b'F', _, _, _, _, b'P', b'A', b'L', ..] => "a binary RIFF palette",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "UTF-16 text; save it as UTF-8",
        _ if text.starts_with(b"<") => "SVG, HTML or XML",
        _ => "of no kind that is known here",
    };
    Err(error!(
        UnsupportedFile,
        "The file is {other}. PNG, GIF, JPEG, WebP, BMP, TGA, .aseprite, .psd, .ora, .pxo, .piskel, and .gpl, .pal, .hex or Adobe .ase palettes open."
    ))
}

fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

fn damaged(kind: &str, cause: impl std::fmt::Display) -> Error {
    let cause: String = cause.to_string().chars().take(160).collect();
    error!(UnsupportedFile, "The {kind} file is damaged or cut short: {}.", cause.trim_end_matches('.'))
}

/// A file's content before the import options apply. Its canvas may be larger than a document's can be.
struct Decoded {
    document: Document,
    notices: Vec<String>,
    /// Those of the notices that say what saving the document in the file's place would lose.
    losses: Vec<String>,
    /// Whether the palette is the file's. If not, it is made from the art.
    has_palette: bool,
    ambiguous_gif: bool,
    inventory: Inventory,
}

impl Decoded {
    /// One layer, and no frame yet.
    fn new(bounds: Rect) -> Self {
        let mut document = Document::new(UNNAMED, bounds);
        document.structure_mut().frames.clear();
        Self {
            document,
            notices: Vec::new(),
            losses: Vec::new(),
            has_palette: false,
            ambiguous_gif: false,
            inventory: Inventory::default(),
        }
    }

    fn notice(&mut self, text: impl Into<String>) {
        let text = text.into();
        if !self.notices.contains(&text) {
            self.notices.push(text);
        }
    }

    fn lose(&mut self, text: impl Into<String>) {
        let text = text.into();
        if !self.losses.contains(&text) {
            self.losses.push(text.clone());
        }
        self.notice(text);
    }

    fn add_frame(&mut self, milliseconds: u32) -> FrameId {
        if milliseconds > u16::MAX.into() {
            self.notice("Frames longer than 65.5 s were shortened to that.");
        }
        let duration =
            if milliseconds == 0 { DEFAULT_DURATION } else { milliseconds.min(u16::MAX.into()) as u16 };
        let id = FrameId(self.document.frames.len() as u64 + 1);
        self.document.structure_mut().frames.push(Frame { id, duration });
        id
    }

    fn add_layer(&mut self, layer: Layer) {
        let name = self.document.unused_layer_name(Some(&layer.name));
        if name != layer.name {
            self.notice(RENAMED_LAYERS);
        }
        self.document.structure_mut().layers.push(Layer { name, ..layer });
    }

    /// Holds the document's limit as it grows: a small or thin cel takes far more in tiles than it declares.
    fn set_cel(&mut self, place: Place, cel: Cel) -> Result<()> {
        let id = cel.id();
        self.inventory.apply(&[CelChange { place, before: self.document.cel(place), after: cel }]);
        self.inventory.check_limits()?;
        self.document.set_cel(place, self.inventory.shared(id));
        Ok(())
    }

    fn add_picture(&mut self, image: &Image, milliseconds: u32) -> Result<()> {
        let place = Place { frame: self.add_frame(milliseconds), layer: self.document.layers[0].id };
        self.set_cel(place, Cel::from(image))
    }
}

fn decode_json(json: &[u8], progress: Progress) -> Result<Decoded> {
    serde_json::from_slice::<serde::de::IgnoredAny>(json).map_err(|cause| damaged("JSON", cause))?;
    if generator_art::is_art(json) { generator_art::decode(json) } else { piskel::decode(json, progress) }
}

/// Decodes any picture or document but a [`FileKind::Photo`].
pub fn import(bytes: &[u8], options: &ImportOptions, progress: Progress) -> Result<Imported> {
    let kind = recognise(bytes)?;
    let decoding = |share: f64| progress(share / 2.0);
    let decoded = match kind {
        FileKind::Png => png::decode(bytes, &mut DecodeBudget::default(), &decoding)?,
        FileKind::Gif => gif::decode(bytes, options.literal_gif, &decoding)?,
        FileKind::Aseprite => aseprite::decode(bytes, None, &decoding)?,
        FileKind::Bmp => bitmaps::decode_bmp(bytes)?,
        FileKind::Tga => bitmaps::decode_tga(bytes)?,
        FileKind::AnimatedWebp => webp::decode(bytes, &decoding)?,
        FileKind::Psd => psd::decode(bytes, &decoding)?,
        FileKind::OpenRaster => openraster::decode(bytes, &decoding)?,
        FileKind::Pixelorama => pixelorama::decode(bytes, &decoding)?,
        FileKind::Json => decode_json(without_bom(bytes), &decoding)?,
        FileKind::Archive => {
            return Err(error!(UnsupportedFile, "The file is a ZIP archive. Unpack it first."));
        }
        FileKind::Photo => return Err(error!(UnsupportedFile, "JPEG and WebP need the browser's decoder.")),
        FileKind::Palette => {
            return Err(error!(
                UnsupportedFile,
                "The file is a palette, not an image. Its colours go in with document set-palette."
            ));
        }
    };
    let converting = |share: f64| progress(0.5 + share / 2.0);
    match kind.is_layered() {
        true => convert::convert(decoded, true, options, &converting),
        false => recovery::convert_picture(decoded, options, &converting),
    }
}

/// Decodes a PNG or a sprite, which are the files that can be saved in place. The page does this on its own thread, and
/// [`import`] would bring every other decoder into its first download.
pub(crate) fn import_savable(bytes: &[u8]) -> Result<Imported> {
    let kind = recognise(bytes)?;
    let decoded = match kind {
        FileKind::Png => png::decode(bytes, &mut DecodeBudget::default(), &|_| ())?,
        _ => aseprite::decode(bytes, None, &|_| ())?,
    };
    convert::convert(decoded, kind.is_layered(), &ImportOptions::default(), &|_| ())
}

/// A picture that is no document, and may be larger than one.
pub fn picture_as_png(image: Image) -> Result<Vec<u8>> {
    png::encode_still(image, &Indexer::default())
}

/// Refuses a JPEG or WebP by its header, before the browser spends memory on it.
pub fn check_photo(bytes: &[u8]) -> Result<()> {
    let size = imagesize::blob_size(bytes).map_err(|cause| damaged("JPEG or WebP", cause))?;
    DecodeBudget::for_photo().spend(size.width as u64, size.height as u64, 1).map(drop)
}

/// Takes the pixels that the shell decoded from a [`FileKind::Photo`].
pub fn import_photo(image: &Image, options: &ImportOptions, progress: Progress) -> Result<Imported> {
    let mut decoded = Decoded::new(image.bounds);
    decoded.add_picture(image, 0)?;
    recovery::convert_picture(decoded, options, progress)
}
