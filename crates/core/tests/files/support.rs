//! Small builders and readers that the topics share.

use pixel_duet_core::color::Color;
use pixel_duet_core::document::exchange::{Export, ExportedFile, FileFormat, ImportOptions, Imported};
use pixel_duet_core::document::{Cel, Document, Frame, FrameId, Image, Layer, LayerId, Place};
use pixel_duet_core::error::Error;
use pixel_duet_core::format;
use pixel_duet_core::geometry::{Rect, point};
use std::path::Path;

pub const RED: Color = Color::rgb(0xff0000);
pub const GREEN: Color = Color::rgb(0x00ff00);
pub const BLUE: Color = Color::rgb(0x0000ff);
pub const CLEAR: Color = Color::EMPTY;

pub fn area(width: i32, height: i32) -> Rect {
    Rect::sized(point(0, 0), width, height)
}

pub fn row(pixels: &[Color]) -> Image {
    Image { bounds: area(pixels.len() as i32, 1), pixels: pixels.to_vec() }
}

/// The same number for the same inputs, on every machine.
pub fn seeded(inputs: &[i32]) -> u32 {
    xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(inputs)) as u32
}

/// Opaque, with a colour of its own for each pixel up to 64×64.
pub fn gradient(width: i32, height: i32) -> Image {
    Image::from_fn(area(width, height), |at| Color::new([(at.x * 4) as u8, (at.y * 4) as u8, 99, 255]))
}

/// One layer, with a frame for each picture.
pub fn animation(pictures: &[Image]) -> Document {
    let mut document = Document::new("Art", pictures[0].bounds);
    let frames = (1..=pictures.len() as u64).map(|id| Frame { id: FrameId(id), duration: 100 });
    document.restructure(|structure| structure.frames = frames.collect()).unwrap();
    for (picture, id) in pictures.iter().zip((1..).map(FrameId)) {
        document.set_cel(Place { frame: id, layer: LayerId(1) }, Cel::from(picture));
    }
    document
}

/// Puts a layer on top, painted in the first frame.
pub fn add_layer(document: &mut Document, picture: &Image) {
    let layer = Layer::new(LayerId(document.layers.len() as u64 + 1), document.unused_layer_name(None));
    document.restructure(|structure| structure.layers.push(layer)).unwrap();
    document.set_cel(document.first_place(), Cel::from(picture));
}

pub fn frames(document: &Document) -> Vec<Image> {
    document.frame_ids().map(|frame| document.stack(frame).image(document.bounds)).collect()
}

pub fn durations(document: &Document) -> Vec<u16> {
    document.frames.iter().map(|frame| frame.duration).collect()
}

pub fn import(bytes: &[u8], options: ImportOptions) -> Result<Imported, Error> {
    format::import(bytes, &options, &|share| assert!((0.0..=1.0).contains(&share)))
}

pub fn open(bytes: &[u8]) -> Imported {
    import(bytes, ImportOptions::default()).unwrap()
}

pub fn open_file(path: &Path) -> Imported {
    import(&std::fs::read(path).unwrap(), ImportOptions::default())
        .unwrap_or_else(|error| panic!("{path:?}: {error:?}"))
}

pub fn refusal(bytes: &[u8]) -> Error {
    import(bytes, ImportOptions::default()).map(|imported| imported.report).unwrap_err()
}

pub fn mentions(texts: &[String], words: &str) -> bool {
    texts.iter().any(|text| text.contains(words))
}

pub fn save(document: &Document, format: FileFormat) -> ExportedFile {
    format::export(document, &Export { format, ..Export::whole(document) }, false, &|_| ()).unwrap()
}

/// Decoded by lodepng, which shares no code with the product's decoder.
pub fn reference_png(bytes: &[u8]) -> Image {
    let bitmap = lodepng::decode32(bytes).unwrap();
    let pixels = bitmap.buffer.iter().map(|pixel| Color::new([pixel.r, pixel.g, pixel.b, pixel.a])).collect();
    Image { bounds: area(bitmap.width as i32, bitmap.height as i32), pixels }
}

pub fn png_of(image: &Image) -> Vec<u8> {
    let (width, height) = (image.bounds.width() as usize, image.bounds.height() as usize);
    lodepng::encode32(image.bytes(), width, height).unwrap()
}

/// Each frame as ah-asefile renders it.
pub fn reference_aseprite(bytes: &[u8]) -> Vec<Image> {
    let file = ah_asefile::AsepriteFile::read(bytes).unwrap();
    let rendered = (0..file.num_frames()).map(|frame| file.frame(frame).image());
    rendered.map(|image| Image::from_rgba(image.width(), image.height(), image.as_raw()).unwrap()).collect()
}

/// The largest difference in any channel.
pub fn distance(first: &Image, second: &Image) -> u8 {
    assert_eq!(
        [first.bounds.width(), first.bounds.height()],
        [second.bounds.width(), second.bounds.height()]
    );
    first.bytes().iter().zip(second.bytes()).map(|(first, second)| first.abs_diff(*second)).max().unwrap()
}
