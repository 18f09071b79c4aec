use crate::data::shared_files;
use crate::support::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::Image;
use png::chunk::{ChunkType, IDAT, acTL, fcTL, fdAT};
use png::{BlendOp, DisposeOp};

#[test]
fn all_of_pngsuite_imports_to_the_pixels_of_an_independent_decoder() {
    let Some(paths) = shared_files("pngsuite", &[".png"]) else { return };
    assert_eq!(paths.len(), 161);
    for path in paths {
        let (bytes, imported) = (std::fs::read(&path).unwrap(), open_file(&path));
        assert!(frames(&imported.document) == [reference_png(&bytes)], "{path:?}");
        let is_deep = bytes[24] == 16;
        assert_eq!(mentions(&imported.report.notices, "16-bit"), is_deep, "{path:?}");
        assert_eq!(imported.report.notices.len(), usize::from(is_deep), "{path:?}");
    }
}

/// An RGBA file with any chunks, which the encoder would not write by itself.
pub fn assemble([width, height]: [u32; 2], interlaced: bool, chunks: &[(ChunkType, Vec<u8>)]) -> Vec<u8> {
    let mut info = png::Info::with_size(width, height);
    (info.color_type, info.interlaced) = (png::ColorType::Rgba, interlaced);
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::with_info(&mut bytes, info).unwrap().write_header().unwrap();
    chunks.iter().for_each(|(kind, content)| writer.write_chunk(*kind, content).unwrap());
    drop(writer);
    bytes
}

pub fn numbers(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}

fn compressed(image: &Image, interlaced: bool) -> Vec<u8> {
    let adam7 =
        [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];
    let mut lines = Vec::new();
    for [left, top, across, down] in if interlaced { &adam7[..] } else { &[[0, 0, 1, 1]] } {
        for line in image.rows().skip(*top).step_by(*down).filter(|line| line.len() > *left) {
            lines.push(0);
            lines.extend(line.iter().skip(*left).step_by(*across).flat_map(|color| color.channels()));
        }
    }
    miniz_oxide::deflate::compress_to_vec_zlib(&lines, 1)
}

/// Each frame lasts a thirtieth of a second. `still` is the picture for viewers that do not animate.
pub fn apng(still: Option<&Image>, parts: &[(Image, DisposeOp, BlendOp)], interlaced: bool) -> Vec<u8> {
    let mut chunks = vec![(acTL, numbers(&[parts.len() as u32, 0]))];
    chunks.extend(still.map(|still| (IDAT, compressed(still, interlaced))));
    let mut sequence = 0..;
    for (image, dispose, blend) in parts {
        let bounds = image.bounds;
        let place = [sequence.next().unwrap(), bounds.width(), bounds.height(), bounds.left, bounds.top];
        let timing = vec![0, 1, 0, 30, *dispose as u8, *blend as u8];
        chunks.push((fcTL, [numbers(&place.map(|number| number as u32)), timing].concat()));
        let pixels = compressed(image, interlaced);
        chunks.push(match chunks.len() {
            2 => (IDAT, pixels),
            _ => (fdAT, [numbers(&[sequence.next().unwrap() as u32]), pixels].concat()),
        });
    }
    let bounds = still.unwrap_or(&parts[0].0).bounds;
    assemble([bounds.width() as u32, bounds.height() as u32], interlaced, &chunks)
}

fn at(x: i32, y: i32, image: Image) -> Image {
    image.placed(pixel_duet_core::geometry::point(x, y))
}

#[test]
fn apng_frames_are_disposed_of_and_blended_as_they_say() {
    let glass = BLUE.with_alpha(51);
    let parts = [
        (row(&[RED, RED, RED]), DisposeOp::None, BlendOp::Source),
        (at(1, 0, row(&[glass, CLEAR])), DisposeOp::Previous, BlendOp::Over),
        (at(1, 0, row(&[glass, CLEAR])), DisposeOp::Background, BlendOp::Source),
        (at(2, 0, row(&[GREEN])), DisposeOp::None, BlendOp::Over),
    ];
    let expected =
        [[RED, RED, RED], [RED, Color::rgb(0xcc0033), RED], [RED, glass, CLEAR], [RED, CLEAR, GREEN]];
    for still in [None, Some(&row(&[BLUE; 3]))] {
        let document = open(&apng(still, &parts, false)).document;
        assert_eq!(frames(&document), expected.map(|pixels| row(&pixels)));
        assert_eq!(durations(&document), [33; 4]);
    }
}

#[test]
fn an_interlaced_apng_frame_may_be_smaller_than_the_picture() {
    let (mut whole, part) = (gradient(12, 12), at(3, 2, gradient(5, 9)));
    let parts = [&whole, &part].map(|image| (image.clone(), DisposeOp::None, BlendOp::Source));
    let document = open(&apng(None, &parts, true)).document;
    whole.paste(&part);
    assert!(frames(&document) == [gradient(12, 12), whole]);
}

#[test]
fn a_damaged_transparency_chunk_is_not_skipped_in_silence() {
    let file = save(&animation(&[row(&[RED, CLEAR])]), pixel_duet_core::document::exchange::FileFormat::Png);
    let mut bytes = file.bytes;
    let chunk = bytes.windows(4).position(|name| name == b"tRNS").unwrap();
    bytes[chunk + 4] ^= 1;
    assert!(mentions(&open(&bytes).report.notices, "damaged"));
}
