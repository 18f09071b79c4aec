//! BMP, TGA and PCX: plain pictures that older engines and console toolchains take. PCX is only written.

use super::budget::DecodeBudget;
use super::indexing::Indexer;
use super::{Decoded, damaged};
use crate::color::Color;
use crate::document::Image;
use crate::error;
use crate::error::Result;
use image::codecs::bmp::{BmpDecoder, BmpEncoder};
use image::codecs::tga::{TgaDecoder, TgaEncoder};
use image::{DynamicImage, ExtendedColorType, ImageDecoder};
use std::io::Cursor;

/// TGA has no signature, so this goes by the fields of its header that can only have a few values.
#[rustfmt::skip]
pub fn looks_like_tga(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [_, 1, 1 | 9, _, _, _, _, 15 | 16 | 24 | 32, _, _, _, _, _, _, _, _, 8 | 16, 0..64, ..]
            | [_, 0 | 1, 2 | 3 | 10 | 11, _, _, _, _, _, _, _, _, _, _, _, _, _, 8 | 15 | 16 | 24 | 32, 0..64, ..]
    )
}

fn still(decoder: impl ImageDecoder, kind: &str) -> Result<Decoded> {
    let (width, height) = decoder.dimensions();
    let mut decoded = Decoded::new(DecodeBudget::default().spend(width.into(), height.into(), 1)?);
    let rgba = DynamicImage::from_decoder(decoder).map_err(|cause| damaged(kind, cause))?.into_rgba8();
    let image = Image::from_rgba(width, height, &rgba).ok_or_else(|| damaged(kind, "it has no pixels"))?;
    decoded.add_picture(&image, 0).map(|()| decoded)
}

pub fn decode_tga(bytes: &[u8]) -> Result<Decoded> {
    still(TgaDecoder::new(bytes).map_err(|cause| damaged("TGA", cause))?, "TGA")
}

/// One with a palette opens as an indexed document.
pub fn decode_bmp(bytes: &[u8]) -> Result<Decoded> {
    let unreadable = |cause| damaged("BMP", cause);
    let mut decoder = BmpDecoder::new(Cursor::new(bytes)).map_err(unreadable)?;
    let Some(table) = decoder.get_palette() else { return still(decoder, "BMP") };
    let mut palette =
        Vec::from_iter(table.iter().map(|&[red, green, blue]| Color::new([red, green, blue, 255])));
    let (width, height) = decoder.dimensions();
    let bounds = DecodeBudget::default().spend(width.into(), height.into(), 1)?;
    decoder.set_indexed_color(true);
    let mut indices = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut indices).map_err(unreadable)?;
    // The decoder fills the palette up to 256 with black.
    let used = indices.iter().max().map_or(0, |last| usize::from(*last) + 1);
    palette.truncate(
        palette.iter().rposition(|color| *color != Color::BLACK).map_or(0, |last| last + 1).max(used),
    );
    let mut decoded = Decoded::new(bounds);
    let pixels = indices.into_iter().map(|index| Color::entry(index.into())).collect();
    decoded.add_picture(&Image { bounds, pixels }, 0)?;
    decoded.adopt_palette(palette, None);
    Ok(decoded)
}

fn unwritable(cause: image::ImageError) -> error::Error {
    error!(UnsupportedFile, "The picture could not be written: {cause}.")
}

fn size_of(image: &Image) -> (u32, u32) {
    (image.bounds.width() as u32, image.bounds.height() as u32)
}

/// The indices and the palette of an indexed document's picture.
fn indexed(image: &Image, indexer: &Indexer) -> Option<(Vec<u8>, Vec<u8>)> {
    let mut indexer = indexer.clone().keeping_mode(true);
    Some((indexer.index(&image.pixels)?, indexer.rgb_table()))
}

fn is_opaque(colors: &Image) -> bool {
    colors.pixels.iter().all(|color| color.alpha() == 255)
}

fn without_alpha(colors: &Image) -> Vec<u8> {
    colors.bytes().as_chunks::<4>().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect()
}

/// It has a palette for an indexed document, and otherwise 24 bits a pixel, or 32 where it needs alpha.
pub fn encode_bmp(image: Image, indexer: &Indexer) -> Result<(Vec<u8>, Vec<String>)> {
    let (width, height) = size_of(&image);
    let indexed = indexed(&image, indexer);
    let colors = indexer.colors_of(image);
    let mut bytes = Vec::new();
    let mut encoder = BmpEncoder::new(&mut bytes);
    let written = match &indexed {
        Some((indices, table)) => encoder.encode_with_palette(
            indices,
            width,
            height,
            ExtendedColorType::L8,
            Some(table.as_chunks().0),
        ),
        None if is_opaque(&colors) => {
            encoder.encode(&without_alpha(&colors), width, height, ExtendedColorType::Rgb8)
        }
        None => encoder.encode(colors.bytes(), width, height, ExtendedColorType::Rgba8),
    };
    written.map_err(unwritable)?;
    let warning =
        "A BMP's palette has no transparency: clear pixels show as the transparent swatch's colour.";
    Ok((bytes, Vec::from_iter((indexed.is_some() && !is_opaque(&colors)).then(|| warning.into()))))
}

/// It is not compressed, since the encoder's runs cross the ends of rows, which strict readers refuse.
pub fn encode_tga(image: Image, indexer: &Indexer) -> Result<(Vec<u8>, Vec<String>)> {
    let (width, height) = size_of(&image);
    let mut bytes = Vec::new();
    let colors = indexer.colors_of(image);
    TgaEncoder::new(&mut bytes)
        .disable_rle()
        .encode(colors.bytes(), width, height, ExtendedColorType::Rgba8)
        .map_err(unwritable)?;
    Ok((bytes, Vec::new()))
}

/// It has a palette for an indexed document, and otherwise 24 bits a pixel.
pub fn encode_pcx(image: Image, indexer: &Indexer) -> Result<(Vec<u8>, Vec<String>)> {
    const DOTS_PER_INCH: (u16, u16) = (72, 72);
    let (width, height) = size_of(&image);
    let size = (width as u16, height as u16);
    let indexed = indexed(&image, indexer);
    let colors = indexer.colors_of(image);
    let mut bytes = Vec::new();
    let write = |bytes: &mut Vec<u8>| match indexed {
        Some((indices, table)) => {
            let mut writer = pcx::WriterPaletted::new(bytes, size, DOTS_PER_INCH)?;
            indices.chunks(width as usize).try_for_each(|row| writer.write_row(row))?;
            writer.write_palette(&table)
        }
        None => {
            let mut writer = pcx::WriterRgb::new(bytes, size, DOTS_PER_INCH)?;
            without_alpha(&colors).chunks(3 * width as usize).try_for_each(|row| writer.write_row(row))?;
            writer.finish()
        }
    };
    write(&mut bytes).map_err(|cause| unwritable(cause.into()))?;
    Ok((
        bytes,
        Vec::from_iter(
            (!is_opaque(&colors)).then(|| "PCX has no transparency: every pixel is opaque.".into()),
        ),
    ))
}
