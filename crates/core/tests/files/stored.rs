//! The fixtures are what version 1 wrote. People's browsers hold the same, so never write them again.

use crate::support::*;
use pixel_duet_core::color::{Blend, Color};
use pixel_duet_core::document::{Document, Tag};
use pixel_duet_core::format::generator_art::Art;
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::replica::DocumentSummary;
const GENERATOR: &str = include_str!("../../../../tests/fixtures/generator-v1.json");

fn assert_is_the_lantern(document: &Document) {
    assert_eq!((document.name.as_str(), document.bounds), ("Lantern", Rect::from([-1, -1, 1, -1])));
    let (plum, faint) = (Color::rgb(0x550055), Color::new([141, 63, 70, 1]));
    let pixels: Vec<_> = frames(document).into_iter().map(|image| image.pixels).collect();
    assert_eq!(pixels, [[plum, faint, BLUE.with_alpha(128)], [plum, faint, CLEAR]]);
    assert_eq!(durations(document), [100, 250]);
    let top = &document.layers[1];
    assert_eq!(
        (top.name.as_str(), top.locked, top.opacity, top.blend),
        ("Glow", true, 128, Blend::ColorDodge)
    );
    assert_eq!(document.tags, [Tag::new(1, "flicker", 0, 1)]);
    assert_eq!(document.palette, [plum, faint]);
}

#[test]
fn a_saved_aseprite_file_of_version_1_opens() {
    assert_is_the_lantern(&open(include_bytes!("../../../../tests/fixtures/document-v1.aseprite")).document);
}

#[test]
fn the_generators_json_of_version_1_opens_with_y_up_and_is_written_the_same() {
    let art = Art::parse(GENERATOR).unwrap();
    let (canvas, snapshot) = (&frames(&art.document)[0], &frames(art.snapshot.as_ref().unwrap())[0]);
    assert_eq!(
        (art.revision, canvas.bounds, snapshot.bounds.width()),
        (12, Rect::from([-25, -25, 25, 25]), 31)
    );
    assert_eq!(canvas.pixel(point(-25, -25)), Color::rgb(0x550055));
    assert_eq!(canvas.pixel(point(3, 2)), BLUE);
    assert_eq!((canvas.painted().count(), snapshot.pixel(point(0, -1))), (2, RED));
    assert_eq!(art.to_json(), GENERATOR.trim_end());
}

#[test]
fn a_damaged_thumbnail_is_left_out() {
    let json =
        r#"{"name":"A","size":[1,1],"frames":1,"updated":0,"thumbnail":[4294967295,4294967295,"AAAAAA=="]}"#;
    assert_eq!(serde_json::from_str::<DocumentSummary>(json).unwrap().thumbnail(), None);
}

#[test]
fn a_damaged_generator_canvas_is_refused() {
    for (good, bad) in [
        (":51", ":50"),
        (":51", ":113"),
        (":51", ":-51"),
        ("[3,", "[26,"),
        ("#0000ff", "blue"),
        (":12", ":-1"),
        ("}}", "}"),
    ] {
        assert!(Art::parse(&GENERATOR.replace(good, bad)).unwrap_err().message.contains("damaged"), "{bad}");
    }
}

#[test]
fn data_from_a_newer_version_is_refused_as_newer() {
    for (version, words) in [("\"version\":2", "newer"), ("\"version\":0", "damaged")] {
        let changed = |json: &str| json.replace("\"version\":1", version);
        assert!(Art::parse(&changed(GENERATOR)).unwrap_err().message.contains(words));
    }
}

#[test]
fn the_file_that_the_generator_offers_opens_as_a_picture() {
    let canvas = frames(&Art::parse(GENERATOR).unwrap().document).remove(0).placed(point(0, 0));
    for text in [GENERATOR.into(), format!("\u{feff}\r\n{GENERATOR}\r\n")] {
        assert!(frames(&open(text.as_bytes()).document) == [canvas.clone()]);
    }
}
