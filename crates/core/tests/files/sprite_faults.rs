//! An `.aseprite` file that contradicts itself is refused with the cause.

use crate::support::*;
use aseprite::{AsepriteFile, ColorMode, Pixels};
use pixel_duet_core::document::exchange::FileFormat;
use pixel_duet_core::document::{MAX_DEPTH, MAX_LAYERS};
use pixel_duet_core::error::Code;

fn written(build: impl FnOnce(&mut AsepriteFile)) -> Vec<u8> {
    let (mut file, mut bytes) = (AsepriteFile::new(2, 2, ColorMode::Rgba), Vec::new());
    file.add_frame(100);
    file.add_frame(100);
    build(&mut file);
    file.write_to(&mut bytes).unwrap();
    bytes
}

fn linked() -> Vec<u8> {
    written(|file| {
        let layer = file.add_layer("Art");
        file.set_cel(layer, 0, Pixels::new(vec![255; 4], 1, 1, ColorMode::Rgba).unwrap(), 0, 0).unwrap();
        file.set_linked_cel(layer, 1, 0).unwrap();
    })
}

fn patched(mut bytes: Vec<u8>, offset: impl Fn(usize) -> usize, value: u8) -> Vec<u8> {
    let at = offset(bytes.len());
    bytes[at] = value;
    bytes
}

#[test]
fn each_fault_is_named() {
    let nested = |file: &mut AsepriteFile| {
        let top = file.add_group("Group");
        (0..=MAX_DEPTH).fold(top, |parent, _| file.add_group_in("Group", parent));
    };
    for (bytes, code, words) in [
        (linked()[..150].to_vec(), Code::UnsupportedFile, "cut short"),
        (patched(linked(), |_| 6, 3), Code::UnsupportedFile, "counts 3 frames and has 2"),
        (patched(linked(), |_| 6, 1), Code::UnsupportedFile, "counts 1 frames and has more"),
        (patched(linked(), |_| 140, 99), Code::UnsupportedFile, "counts 99 chunks"),
        (patched(linked(), |length| length - 2, 1), Code::UnsupportedFile, "circle"),
        (
            written(|file| _ = file.add_tilemap_layer("Map", 3)),
            Code::UnsupportedFile,
            "tileset is not in the file",
        ),
        (written(nested), Code::LimitExceeded, "nested over 16"),
        (
            written(|file| (0..=MAX_LAYERS).for_each(|_| _ = file.add_layer("Art"))),
            Code::LimitExceeded,
            "over 256 layers",
        ),
    ] {
        let error = refusal(&bytes);
        assert!(error.code == code && error.message.contains(words), "{words}: {error:?}");
    }
}

#[test]
fn a_chunk_of_an_unknown_kind_is_saved_again_with_its_record() {
    let chunk = b"\x0b\0\0\0\x77\x20novel";
    let mut bytes = linked();
    let end = 128 + u32::from_le_bytes(bytes[128..132].try_into().unwrap()) as usize;
    bytes.splice(end..end, *chunk);
    for (offset, more) in [(0, chunk.len() as u8), (128, chunk.len() as u8), (134, 1), (140, 1)] {
        let count = u16::from_le_bytes([bytes[offset], bytes[offset + 1]]) + u16::from(more);
        bytes[offset..][..2].copy_from_slice(&count.to_le_bytes());
    }
    let saved = save(&open(&bytes).document, FileFormat::Aseprite).bytes;
    let [cel, found] = [&b"\x05\x20"[..], chunk]
        .map(|wanted| saved.windows(wanted.len()).position(|bytes| bytes == wanted).unwrap());
    assert!(cel < found);
}
