//! Saving into the file that a document came from changes only what the steps changed.

use crate::data::shared_files;
use crate::png::apng;
use crate::support::*;
use pixel_duet_core::agent::studio::Agent;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::exchange::FileFormat;
use pixel_duet_core::document::{Document, Image};
use pixel_duet_core::edit::Session;
use pixel_duet_core::format::FileKind;
use pixel_duet_core::format::in_place::Original;
use png::{BlendOp, DisposeOp};
use serde_json::{Value, json};

fn original(bytes: &[u8]) -> Original {
    Original::read(bytes.into(), FileKind::Png).unwrap().0
}

fn after(document: &Document, calls: &[(&str, Value)]) -> Document {
    let mut session = Session::alone(document.clone());
    for (tool, input) in calls {
        Agent::default().call(&mut session, &[], tool, input).unwrap();
    }
    session.document().clone()
}

fn drawn(document: &Document, ops: &str) -> Document {
    after(document, &[("draw_pixel_art", json!({"ops": ops}))])
}

/// Each pixel's own bits, as lodepng reads them.
fn samples(file: &[u8]) -> Vec<u64> {
    let mut decoder = lodepng::Decoder::new();
    decoder.color_convert(false);
    let image = decoder.decode(file).unwrap();
    let bits = decoder.info_png().color.bpp() as usize;
    let bit = |at: usize| u64::from(image.bytes()[at / 8] >> (7 - at % 8) & 1);
    let sample = |pixel: usize| (0..bits).fold(0, |sample, offset| sample << 1 | bit(pixel * bits + offset));
    (0..image.width() * image.height()).map(sample).collect()
}

fn with_chunk(file: &[u8], name: &[u8; 4]) -> Vec<u8> {
    let content = [&name[..], b"data"].concat();
    let chunk = [&4_u32.to_be_bytes()[..], &content, &crc32fast::hash(&content).to_be_bytes()].concat();
    [&file[..33], &chunk, &file[33..]].concat()
}

#[test]
fn random_rectangles_in_the_public_pngs_leave_every_other_pixel_its_bits() {
    let Some(paths) = shared_files("pngsuite", &[".png"]) else { return };
    let mut saved_count = 0;
    for (path, seed) in paths.iter().zip(0..) {
        let bytes = std::fs::read(path).unwrap();
        let file = original(&bytes);
        let before = frames(file.document()).remove(0);
        let [x, y] = [0, 1].map(|axis| (seeded(&[seed, axis]) % before.bounds.width() as u32) as i32);
        let own = before.pixels[seeded(&[seed, 2]) as usize % before.pixels.len()].to_string();
        for color in [&own[..], "#fff", "#555", "#12345678", "-"] {
            let document = drawn(file.document(), &format!("c {color};rect {x} {y} {} {} f", x + 4, y + 2));
            let saved = file.save(&document);
            assert_eq!(file.check(&document).is_ok(), saved.is_ok(), "{path:?}");
            let Ok(saved) = saved else { continue };
            assert!(reference_png(&saved.bytes) == frames(&document)[0], "{path:?} in {color}");
            assert_eq!(saved.bytes[..33], bytes[..33], "{path:?} keeps its header");
            let stays = |at: &pixel_duet_core::geometry::Point| {
                !(x..=x + 4).contains(&at.x) || !(y..=y + 2).contains(&at.y)
            };
            let outside = |file: &[u8]| {
                Vec::from_iter(before.bounds.points().zip(samples(file)).filter(|(at, _)| stays(at)))
            };
            assert!(outside(&saved.bytes) == outside(&bytes), "{path:?} in {color}");
            saved_count += 1;
        }
    }
    assert!(saved_count > paths.len() * 2, "{saved_count}");
}

#[test]
fn a_moved_pixel_keeps_its_own_of_two_equal_swatches() {
    let Some(paths) = shared_files("faults", &["two-palettes.png"]) else { return };
    let bytes = std::fs::read(&paths[0]).unwrap();
    let file = original(&bytes);
    let flipped =
        after(file.document(), &[("selection", json!({"op": "flip-top-bottom", "region": [0, 0, 7, 1]}))]);
    let rows = samples(&bytes);
    assert_eq!(samples(&file.save(&flipped).unwrap().bytes), [&rows[8..], &rows[..8]].concat());
}

#[test]
fn what_a_png_cannot_hold_is_refused_with_the_cause() {
    let Some(paths) = shared_files("pngsuite", &[".png"]) else { return };
    let flip = ("selection", json!({"op": "flip-left-right", "region": [0, 0, 31, 31]}));
    let draw = |ops: &str| ("draw_pixel_art", json!({"ops": ops}));
    for (name, call, words) in [
        ("basn0g08.png", draw("c #f00;px 0 0"), "only 8-bit grey"),
        ("basn0g01.png", draw("c #888;px 0 0"), "only 1-bit grey"),
        ("basn2c08.png", draw("c -;px 0 0"), "no alpha channel"),
        ("tbrn2c08.png", draw("c #fff;px 16 16"), "for its clear pixels"),
        ("basn3p01.png", draw("c #123;px 0 0"), "at most 2 colours"),
        ("basn2c16.png", flip, "lose precision"),
        ("basn6a08.png", ("document", json!({"op": "add-frame"})), "holds one frame"),
    ] {
        let file = original(&std::fs::read(paths.iter().find(|path| path.ends_with(name)).unwrap()).unwrap());
        let error = file.check(&after(file.document(), &[call])).unwrap_err();
        assert!(
            error.message.contains(words) && error.message.contains("export a copy"),
            "{name}: {error:?}"
        );
    }
}

#[test]
fn a_chunk_that_is_not_known_stays_only_if_it_is_safe_to_copy() {
    let plain = png_of(&row(&[RED, BLUE]));
    let bytes = [with_chunk(&with_chunk(&plain, b"saFe"), b"riSK"), b"trailer".into()].concat();
    let file = original(&bytes);
    let saved = file.save(&drawn(file.document(), "c #00f;px 0 0")).unwrap();
    let has = |name: &[u8]| saved.bytes.windows(name.len()).any(|window| window == name);
    assert!(
        has(b"saFedata")
            && !has(b"riSK")
            && saved.bytes.ends_with(b"trailer")
            && mentions(&saved.warnings, "riSK")
    );
}

#[test]
fn an_animated_png_keeps_its_delays_and_its_still_picture_and_takes_more_frames() {
    let parts = [RED, GREEN].map(|color| (row(&[color, CLEAR]), DisposeOp::Background, BlendOp::Over));
    for (still, is_interlaced) in [(None, false), (Some(&row(&[BLUE; 2])), true)] {
        let file = original(&apng(still, &parts, is_interlaced));
        let document = after(
            &drawn(file.document(), "c #00f;px 1 0"),
            &[("document", json!({"op": "add-frame", "to": 3}))],
        );
        let saved = file.save(&document).unwrap().bytes;
        assert_eq!(
            frames(&open(&saved).document),
            [row(&[RED, BLUE]), row(&[GREEN, CLEAR]), row(&[CLEAR; 2])]
        );
        assert_eq!(reference_png(&saved), still.cloned().unwrap_or(row(&[RED, BLUE])));
        let mut reader = png::Decoder::new(std::io::Cursor::new(&saved)).read_info().unwrap();
        let control = *reader.next_frame_info().unwrap();
        assert_eq!((control.delay_num, control.delay_den), (1, 30));
    }
}

#[test]
fn each_frame_of_an_animated_png_keeps_the_colours_under_its_clear_pixels() {
    let frames = [[1, 2, 3, 0, 9, 9, 9, 255], [4, 5, 6, 0, 9, 9, 9, 255]];
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    frames.iter().for_each(|frame| writer.write_image_data(frame).unwrap());
    writer.finish().unwrap();

    let file = original(&bytes);
    let saved = file.save(&drawn(file.document(), "c #00f;px 1 0")).unwrap().bytes;
    let mut reader = png::Decoder::new(std::io::Cursor::new(&saved)).read_info().unwrap();
    for wanted in [[1, 2, 3, 0, 0, 0, 255, 255], frames[1]] {
        let mut frame = [0; 8];
        reader.next_frame(&mut frame).unwrap();
        assert_eq!(frame, wanted);
    }
}

#[test]
fn a_change_to_an_indexed_png_arrives_with_its_palette_and_its_indices() {
    let Some(paths) = shared_files("faults", &["two-palettes.png"]) else { return };
    let ours = original(&std::fs::read(&paths[0]).unwrap());
    let recolour = ("document", json!({"op": "set-palette", "colors": vec!["#123"; 10]}));
    let theirs = ours.save(&after(ours.document(), &[recolour])).unwrap().bytes;
    let layered = after(ours.document(), &[("document", json!({"op": "add-layer"}))]);
    let updated = original(&theirs).applied_to(&layered, 1 << 40);
    assert!(original(&theirs).holds(&updated) && updated.layers.len() == 2 && updated.palette.len() == 10);
}

#[test]
fn an_indexed_picture_opens_with_its_palette_in_order_and_can_be_erased() {
    let table = [9, 9, 9, 255, 0, 0, 9, 9, 9, 0, 0, 255];
    let mut gif = Vec::new();
    let frame = gif::Frame { width: 2, height: 1, buffer: vec![2, 1].into(), ..Default::default() };
    gif::Encoder::new(&mut gif, 2, 1, &table).unwrap().write_frame(&frame).unwrap();
    let png = save(&open(&gif).document, FileFormat::Png).bytes;
    assert_eq!(samples(&png), [2, 1]);
    for document in [gif, png].map(|bytes| open(&bytes).document) {
        let dark = Color::rgb(0x090909);
        assert_eq!((document.mode.name(), &document.palette[..]), ("indexed", &[dark, RED, dark, BLUE][..]));
        assert_eq!(frames(&drawn(&document, "c -;px 0 0")), [row(&[CLEAR, RED])]);
    }
    let full = Image::from_fn(area(256, 1), |at| Color::rgb(at.x as u32));
    let opened = open(&save(&animation(std::slice::from_ref(&full)), FileFormat::Png).bytes).document;
    assert!(
        opened.palette.len() == 256
            && frames(&open(&save(&opened, FileFormat::Aseprite).bytes).document) == [full]
    );
}

#[test]
fn a_sprite_whose_tileset_is_in_another_file_takes_no_step() {
    let mut bytes = save(&animation(&[row(&[RED])]), FileFormat::Aseprite).bytes;
    // Its number, the flag of a link, one tile of 8×8, an empty name, and the ids of the file and of the tileset there.
    let fields =
        [&[0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 8, 0, 8, 0, 1, 0][..], &[0; 14], &[0; 2], &[0; 8]].concat();
    let chunk = [&(fields.len() as u32 + 6).to_le_bytes()[..], b"\x23\x20", &fields].concat();
    bytes.extend(&chunk);
    for (offset, more) in [(0, chunk.len() as u16), (128, chunk.len() as u16), (134, 1), (140, 1)] {
        let count = u16::from_le_bytes([bytes[offset], bytes[offset + 1]]) + more;
        bytes[offset..][..2].copy_from_slice(&count.to_le_bytes());
    }
    let file = Original::read(bytes.clone(), FileKind::Aseprite).unwrap().0;
    assert!(file.check(&drawn(file.document(), "px 0 0")).unwrap_err().message.contains("in another file"));
    assert_eq!(file.save(file.document()).unwrap().bytes, bytes);
}
