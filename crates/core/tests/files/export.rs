//! What is written, and the faults that other editors have shipped.

use crate::support::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::exchange::{Export, FileFormat};
use pixel_duet_core::document::{FrameId, Image, LayerId, Tag};
use pixel_duet_core::error::Code;
use pixel_duet_core::format::export;
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::replica::encoding::{pack, unpack};
use serde_json::{Value, json};

#[test]
fn exact_colours_survive_storage_export_and_import() {
    let picture = row(&[Color::rgb(0x550055), Color::new([141, 63, 70, 1])]);
    let document = unpack(&pack(&animation(&[picture]))).unwrap();
    for format in [FileFormat::Png, FileFormat::Apng, FileFormat::Sheet, FileFormat::Aseprite] {
        let reopened = frames(&open(&save(&document, format).bytes).document);
        assert_eq!(reopened[0].bytes(), [0x55, 0, 0x55, 255, 141, 63, 70, 1], "{format:?}");
    }
}

#[test]
fn a_png_is_indexed_exactly_when_its_colours_fit() {
    for (count, color_type) in [(1, 3), (256, 3), (257, 6)] {
        let picture =
            Image::from_fn(area(count, 2), |at| Color::rgb(at.x as u32).with_alpha(at.x.min(255) as u8));
        let bytes = save(&animation(std::slice::from_ref(&picture)), FileFormat::Png).bytes;
        assert_eq!(bytes[25], color_type);
        assert!(reference_png(&bytes) == picture);
    }
}

#[test]
fn a_region_of_one_layer_is_exported_at_a_scale() {
    let mut document = animation(&[row(&[RED, GREEN, BLUE]).placed(point(-1, -1))]);
    add_layer(&mut document, &row(&[RED; 3]).placed(point(-1, -1)));
    for format in
        [FileFormat::Png, FileFormat::Gif, FileFormat::Apng, FileFormat::Sheet, FileFormat::Aseprite]
    {
        let mut request = Export {
            format,
            region: Rect::from([0, -1, 1, -1]),
            layers: vec![LayerId(1)],
            name: "../a:b.png".into(),
            ..Export::whole(&document)
        };
        request.scale(2);
        let file = export(&document, &request, false, &|_| ()).unwrap();
        assert_eq!(frames(&open(&file.bytes).document)[0].pixels, [GREEN, GREEN, BLUE, BLUE].repeat(2));
        assert!(file.name.starts_with("_a_b."), "{}", file.name);
    }
}

#[test]
fn a_sprite_moving_over_transparency_leaves_no_trail_and_keeps_its_timing() {
    let pictures =
        [row(&[RED, CLEAR, CLEAR]), row(&[CLEAR, BLUE, CLEAR]), row(&[CLEAR; 3]), row(&[GREEN; 3])];
    let mut document = animation(&pictures);
    document.restructure(|structure| structure.frames[1].duration = 250).unwrap();
    for (format, loops) in
        [(FileFormat::Gif, &b"NETSCAPE2.0\x03\x01\0\0"[..]), (FileFormat::Apng, b"acTL\0\0\0\x04\0\0\0\0")]
    {
        let file = save(&document, format);
        let reopened = open(&file.bytes).document;
        assert_eq!(frames(&reopened), pictures);
        assert_eq!(durations(&reopened), [100, 250, 100, 100]);
        assert!(file.warnings.is_empty() && file.bytes.windows(loops.len()).any(|bytes| bytes == loops));
    }
}

#[test]
fn a_gif_keeps_its_background_clear_with_a_faded_layer_or_many_colours() {
    let mut faded = animation(&[row(&[RED, CLEAR])]);
    faded.restructure(|structure| structure.layers[0].opacity = 230).unwrap();
    let colorful = animation(&[gradient(40, 40).cropped(area(44, 44))]);
    for (document, words) in [(faded, "partial transparency"), (colorful, "reduced")] {
        let file = save(&document, FileFormat::Gif);
        let (reopened, source) = (&frames(&open(&file.bytes).document)[0], &frames(&document)[0]);
        assert_eq!(reopened.painted(), source.painted());
        assert!(distance(reopened, source) <= 25 && mentions(&file.warnings, words));
    }
}

#[test]
fn a_10_ms_frame_becomes_20_ms_in_a_gif_with_a_warning() {
    let mut document = animation(&[row(&[RED]), row(&[BLUE])]);
    document
        .restructure(|structure| (structure.frames[0].duration, structure.frames[1].duration) = (10, 86))
        .unwrap();
    let file = save(&document, FileFormat::Gif);
    assert_eq!(durations(&open(&file.bytes).document), [20, 90]);
    assert!(mentions(&file.warnings, "20 ms") && mentions(&file.warnings, "rounded"));
}

#[test]
fn a_sheet_has_its_frames_where_its_atlas_says_and_zips_with_it() {
    let mut document = animation(&[CLEAR, RED, GREEN, BLUE].map(|color| row(&[color; 2])));
    document.restructure(|structure| structure.frames[3].duration = 40).unwrap();
    let tag = |name: &str, first, last| Tag::new(last as u64, name, first, last);
    document.restructure(|structure| structure.tags = vec![tag("rest", 0, 0), tag("walk", 0, 2)]).unwrap();
    let (format, frames) = (FileFormat::Sheet, [2, 3, 4].map(FrameId).to_vec());
    let request = Export { format, frames, columns: Some(2), padding: 1, ..Export::whole(&document) };
    let file = export(&document, &request, false, &|_| ()).unwrap();
    let expected = [[RED, RED, CLEAR, GREEN, GREEN], [CLEAR; 5], [BLUE, BLUE, CLEAR, CLEAR, CLEAR]];
    assert_eq!(reference_png(&file.bytes).pixels, expected.concat());
    let text = file.atlas.unwrap();
    let atlas: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(atlas["frames"]["1"]["frame"], json!({"x": 3, "y": 0, "w": 2, "h": 1}));
    assert_eq!(atlas["frames"]["2"]["frame"], json!({"x": 0, "y": 2, "w": 2, "h": 1}));
    assert_eq!(atlas["frames"]["2"]["duration"], 40);
    assert_eq!(
        atlas["meta"]["frameTags"],
        json!([{"name": "walk", "from": 0, "to": 1, "direction": "forward"}])
    );
    assert_eq!(
        (&atlas["meta"]["image"], &atlas["meta"]["size"]),
        (&json!("Art.png"), &json!({"w": 5, "h": 3}))
    );

    let zipped = export(&document, &request, true, &|_| ()).unwrap();
    assert_eq!(zipped.name, "Art.zip");
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(zipped.bytes)).unwrap();
    for (name, expected) in [("Art.png", file.bytes), ("Art.json", text.into_bytes())] {
        let mut bytes = Vec::new();
        std::io::copy(&mut archive.by_name(name).unwrap(), &mut bytes).unwrap();
        assert_eq!(bytes, expected);
    }
}

#[test]
fn an_export_past_a_limit_is_refused() {
    let document = animation(&vec![row(&[RED]); 16]);
    for (format, side, padding, code) in [
        (FileFormat::Png, 4097, 0, Code::LimitExceeded),
        (FileFormat::Gif, 4096, 0, Code::LimitExceeded),
        (FileFormat::Sheet, 2048, 1, Code::LimitExceeded),
        (FileFormat::Sheet, 1, i32::MAX, Code::InvalidInput),
        (FileFormat::Sheet, 1, -2, Code::InvalidInput),
    ] {
        let request = Export { format, size: [side; 2], padding, ..Export::whole(&document) };
        assert_eq!(export(&document, &request, false, &|_| ()).unwrap_err().code, code);
    }
}

#[test]
fn a_shaped_export_leaves_out_what_is_beside_its_shape() {
    let document = animation(&[row(&[RED, GREEN, BLUE])]);
    let shape = Some(pixel_duet_core::geometry::Mask::of_points([point(0, 0), point(2, 0)]));
    for format in [FileFormat::Png, FileFormat::Gif, FileFormat::Apng, FileFormat::Sheet] {
        let export = Export { format, shape: shape.clone(), ..Export::whole(&document) };
        let file = pixel_duet_core::format::export(&document, &export, false, &|_| ()).unwrap();
        assert_eq!(frames(&open(&file.bytes).document), [row(&[RED, CLEAR, BLUE])], "{format:?}");
    }
}

#[test]
fn apng_frames_that_browsers_would_slow_down_are_warned_of_both_ways() {
    for (duration, warned) in [(10, true), (11, false)] {
        let mut document = animation(&[row(&[RED]), row(&[BLUE])]);
        document.restructure(|structure| structure.frames[0].duration = duration).unwrap();
        let file = save(&document, FileFormat::Apng);
        let reopened = open(&file.bytes);
        assert_eq!(durations(&reopened.document), [duration, 100]);
        assert_eq!(
            [&file.warnings, &reopened.report.notices].map(|texts| mentions(texts, "100 ms")),
            [warned; 2]
        );
    }
}
