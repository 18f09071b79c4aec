//! Files that are cut short, corrupted, of another kind, or far larger than they look.

use crate::data::shared_files;
use crate::memory::within_mebibytes;
use crate::other_formats;
use crate::piskel::{data_url, piskel, sample};
use crate::png::{assemble, numbers};
use crate::support::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::Image;
use pixel_duet_core::document::exchange::FileFormat;
use pixel_duet_core::error::Code;
use pixel_duet_core::format::{FileKind, check_photo, recognise};
use png::chunk::{IDAT, acTL};
use serde_json::json;

fn good_files() -> Vec<Vec<u8>> {
    let document = animation(&[gradient(5, 4).cropped(area(6, 6)), gradient(6, 6)]);
    let readable =
        [FileFormat::Png, FileFormat::Gif, FileFormat::Apng, FileFormat::Sheet, FileFormat::Aseprite];
    let mut files = Vec::from(readable.map(|format| save(&document, format).bytes));
    files.push(sample().to_string().into_bytes());
    files.extend(other_formats::samples());
    let public = [
        "/basi3p02.png",
        "/tbbn0g04.png",
        "/animation-multi-image.gif",
        "/dispose-restore-previous.gif",
        "/2x3tilemap-indexed.aseprite",
        "/groups3abc.aseprite",
        "/link.aseprite",
        "/rawcel.aseprite",
        "/tags3.aseprite",
        "/slices.aseprite",
        "/user_data.aseprite",
        "/low-colors-with-transparency.piskel",
    ];
    files.extend(shared_files("", &public).into_iter().flatten().map(|path| std::fs::read(path).unwrap()));
    files
}

/// It is refused with a sentence, or opens as a valid document. Returns the frames if nothing was said.
fn opened_in_silence(bytes: &[u8]) -> Option<Vec<Image>> {
    match within_mebibytes(400, || import(bytes, Default::default())) {
        Ok(imported) => {
            imported.document.validate().unwrap();
            let is_small = imported.document.bounds.area() < 1 << 14;
            (imported.report.notices.is_empty() && is_small).then(|| frames(&imported.document))
        }
        Err(error) => {
            assert!(matches!(error.code, Code::UnsupportedFile | Code::LimitExceeded), "{error:?}");
            assert!((15..300).contains(&error.message.len()) && error.message.ends_with('.'), "{error:?}");
            None
        }
    }
}

#[test]
fn a_file_cut_short_anywhere_never_loses_pixels_in_silence() {
    for file in good_files() {
        let whole = frames(&open(&file).document);
        for length in 0..file.len() {
            assert!(
                opened_in_silence(&file[..length]).is_none_or(|frames| frames == whole),
                "{length} of {}",
                file.len()
            );
        }
        let message = refusal(&file[..20]).message;
        assert!(
            message.contains("cut short") || file.starts_with(b"PK") && message.contains("ZIP"),
            "{message}"
        );
    }
}

#[test]
fn a_corrupted_file_is_refused_or_opens_as_a_valid_document() {
    for (file, index) in good_files().iter().zip(0..) {
        let (whole, has_checksums) = (frames(&open(file).document), recognise(file) == Ok(FileKind::Png));
        for round in 0..600 {
            let mut bytes = file.clone();
            for change in 0..=round % 3 {
                let bits = seeded(&[index, round, change]);
                let byte = &mut bytes[(bits >> 8) as usize % file.len()];
                *byte = [0, 255, bits as u8, *byte ^ 1 << (bits % 8)][round as usize % 4];
            }
            let opened = opened_in_silence(&bytes);
            assert!(
                !has_checksums || opened.is_none_or(|frames| frames == whole),
                "file {index}, round {round}"
            );
        }
    }
}

#[test]
fn a_file_of_another_kind_is_named() {
    for (bytes, words) in [
        (&b""[..], "empty"),
        (b"%PDF-1.7", "a PDF"),
        (b"PK\x03\x04", "a ZIP"),
        (b"8BPS", "Photoshop"),
        (b"II*\0", "a TIFF"),
        (b"\0\0\0\x18ftypheic", "HEIC"),
        (b"\n<svg/>", "SVG"),
        (b"\xff\xfef\0f\0", "UTF-16"),
        (b"{\"frames\": {}}", "not a Piskel"),
        (b"ff8800", "a palette, not an image"),
        (b"Dear reader", "no kind"),
    ] {
        let error = refusal(bytes);
        assert!(error.code == Code::UnsupportedFile && error.message.contains(words), "{error:?}");
    }
}

#[test]
fn a_photo_whose_length_spells_the_aseprite_signature_is_still_a_photo() {
    assert_eq!(recognise(&[&b"RIFF\xe0\xa5\0\0WEBPVP8 "[..], &[0; 0xa5e0]].concat()), Ok(FileKind::Photo));
    assert_eq!(recognise(b"\xff\xd8\xff\xe1\xe0\xa5Exif"), Ok(FileKind::Photo));
}

#[test]
fn a_small_file_that_declares_a_huge_size_is_refused_before_memory_is_spent() {
    let document = animation(&[RED, GREEN, BLUE].map(|color| row(&[color])));
    let patched = |format, offset: &dyn Fn(&[u8]) -> usize, side: u16| {
        let mut bytes = save(&document, format).bytes;
        let offset = offset(&bytes);
        bytes[offset..][..4].copy_from_slice(&side.to_le_bytes().repeat(2));
        bytes
    };
    let after = |marker: &'static [u8], distance| {
        move |bytes: &[u8]| bytes.windows(marker.len()).position(|found| found == marker).unwrap() + distance
    };
    let overwritten = |name, offset: usize, with: &[u8]| {
        let mut bytes = other_formats::fixture(name);
        bytes[offset..][..with.len()].copy_from_slice(with);
        bytes
    };
    let layer = |count: u64| json!({"frameCount": count, "base64PNG": data_url(&row(&[RED]))});
    let files = [
        assemble([65_536, 65_536], false, &[(IDAT, vec![0])]),
        assemble([6000, 6000], false, &[(IDAT, vec![0])]),
        assemble([4096, 4096], false, &[(acTL, numbers(&[5, 0])), (IDAT, vec![0])]),
        assemble([1, 1], false, &[(acTL, numbers(&[i32::MAX as u32, 0])), (IDAT, vec![0])]),
        patched(FileFormat::Gif, &|_| 6, 65_535),
        patched(FileFormat::Gif, &|_| 6, 5000),
        patched(FileFormat::Gif, &after(b",\0\0\0\0", 5), 65_535),
        patched(FileFormat::Aseprite, &|_| 8, 65_535),
        patched(FileFormat::Aseprite, &after(b"\x05\x20", 18), 65_535),
        overwritten("rgb.bmp", 18, &[0, 0x7f, 0, 0, 0, 0x7f, 0, 0]),
        overwritten("palette.bmp", 18, &[0, 0x7f, 0, 0, 0, 0x7f, 0, 0]),
        overwritten("rgba-rle.tga", 12, &[0xff; 4]),
        overwritten("walk.webp", 24, &[0, 0x13, 0, 0, 0x13, 0]),
        overwritten("layers.psd", 14, &[0, 0, 0x7f, 0, 0, 0, 0x7f, 0]),
        other_formats::with_huge_layer(),
        other_formats::pixelorama(
            &json!({"size_x": 8000, "size_y": 8000, "layers": [{}], "frames": [{"cels": [{}]}]}),
            &[],
        ),
        other_formats::openraster(r#"<image w="70000" h="70000"><stack/></image>"#),
        other_formats::openraster(&format!("<image>{}", "<stack>".repeat(100_000))),
        piskel([1 << 32, 1 << 32], &[layer(1)]).to_string().into_bytes(),
        piskel([4096, 4096], &[layer(5)]).to_string().into_bytes(),
        piskel([1, 1], &[layer(u32::MAX.into())]).to_string().into_bytes(),
    ];
    for (index, bytes) in files.iter().enumerate() {
        let error = within_mebibytes(2, || refusal(bytes));
        assert_eq!(error.code, Code::LimitExceeded, "{index}: {error:?}");
    }
    let jpeg = b"\xff\xd8\xff\xc0\0\x11\x08\xff\xff\xff\xff\x03\x01\x22\0\x02\x11\x01\x03\x11\x01";
    assert_eq!(check_photo(jpeg).unwrap_err().code, Code::LimitExceeded);
}

#[test]
fn tiny_cels_that_each_take_a_whole_tile_stop_at_the_document_limit() {
    let layers: Vec<_> = (0..64)
        .map(|layer| Image::from_fn(area(1024, 1), |at| Color::rgb((layer << 10 | at.x) as u32)))
        .map(|strip| json!({"frameCount": 1024, "base64PNG": data_url(&strip)}))
        .collect();
    let bytes = piskel([1, 1], &layers).to_string().into_bytes();
    assert_eq!(within_mebibytes(300, || refusal(&bytes)).code, Code::LimitExceeded);
}
