//! The fixtures are what version 1 wrote. People's browsers hold the same, so never write them again.

use crate::support::*;
use pixel_duet::color::{Blend, Color};
use pixel_duet::document::{Document, Tag};
use pixel_duet::format::generator_art::Art;
use pixel_duet::format::stored::{Head, Ledger, Records, load};
use pixel_duet::geometry::{Rect, point};
use serde_json::{Value, json};

const STUDIO: &str = include_str!("../fixtures/studio-v1.json");
const GENERATOR: &str = include_str!("../fixtures/generator-v1.json");

/// In the fixture a JSON record is its text, and a binary one is runs of `[count, byte]`.
fn studio() -> (String, Records) {
    let fixture: Value = serde_json::from_str(STUDIO).unwrap();
    let bytes = |record: &Value| match record.as_str() {
        Some(text) => text.into(),
        None => {
            let runs: Vec<(usize, u8)> = serde_json::from_value(record.clone()).unwrap();
            runs.into_iter().flat_map(|(count, byte)| vec![byte; count]).collect()
        }
    };
    let records =
        fixture["records"].as_object().unwrap().iter().map(|(key, record)| (key.clone(), bytes(record)));
    (fixture["head"].to_string(), records.collect())
}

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
    assert_eq!(document.tags, [Tag { name: "flicker".into(), first: 0, last: 1 }]);
    assert_eq!(document.palette, [plum, faint]);
}

#[test]
fn studio_records_of_version_1_open() {
    let (head, records) = studio();
    let (head, document) = (Head::parse(&head).unwrap(), load(&records).unwrap());
    assert_is_the_lantern(&document);
    assert_eq!((head.name.as_str(), head.revision, head.size, head.frames), ("Lantern", 7, [3, 1], 2));
    assert_eq!(head.thumbnail().unwrap().pixels, frames(&document)[0].pixels);
    let writes = Ledger::holding(Some(document.clone())).advance(&document);
    assert!(writes.puts.is_empty() && writes.deletes.is_empty());
}

#[test]
fn a_saved_aseprite_file_of_version_1_opens() {
    assert_is_the_lantern(&open(include_bytes!("../fixtures/document-v1.aseprite")).document);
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
fn damaged_studio_records_are_refused() {
    let (_, records) = studio();
    let assert_refused = |change: &dyn Fn(&mut Records)| {
        let mut records = records.clone();
        change(&mut records);
        assert!(load(&records).map(drop).unwrap_err().message.contains("damaged"));
    };
    for key in records.keys() {
        assert_refused(&|records| records.get_mut(key).unwrap()[0] ^= 1);
        assert_refused(&|records| _ = records.get_mut(key).unwrap().pop());
        // An empty frame has no record.
        if !key.starts_with("frame/") {
            assert_refused(&|records| _ = records.remove(key));
        }
    }
    for (path, value) in [
        ("/bounds", json!([0, 0, 9, 9])),
        ("/bounds", json!([i32::MIN, 0, i32::MAX, 0])),
        ("/frames/1/id", json!(1)),
        ("/layers/1/id", json!(9)),
        ("/frames", json!([])),
    ] {
        let mut structure: Value = serde_json::from_slice(&records["structure"]).unwrap();
        *structure.pointer_mut(path).unwrap() = value;
        assert_refused(&|records| _ = records.insert("structure".into(), structure.to_string().into()));
    }
}

#[test]
fn a_damaged_thumbnail_is_left_out() {
    let mut head: Value = serde_json::from_str(&studio().0).unwrap();
    head["thumbnail"] = json!([u32::MAX, u32::MAX, "AAAAAA=="]);
    assert_eq!(Head::parse(&head.to_string()).unwrap().thumbnail(), None);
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
        assert!(Head::parse(&changed(&studio().0)).unwrap_err().message.contains(words));
        assert!(Art::parse(&changed(GENERATOR)).unwrap_err().message.contains(words));
    }
}

#[test]
fn a_canvas_stored_without_saying_is_open_only_if_it_has_all_of_the_first_canvas() {
    for (bounds, open) in
        [([-512, -512, 511, 511], true), ([-600, -512, 511, 600], true), ([-8, -8, 23, 23], false)]
    {
        let (_, mut records) = studio();
        let mut structure: Value = serde_json::from_slice(&records["structure"]).unwrap();
        structure["bounds"] = json!(bounds);
        records.insert("structure".into(), structure.to_string().into());
        assert_eq!(load(&records).unwrap().open, open, "{bounds:?}");
    }
}

#[test]
fn the_file_that_the_generator_offers_opens_as_a_picture() {
    let canvas = frames(&Art::parse(GENERATOR).unwrap().document).remove(0).placed(point(0, 0));
    for text in [GENERATOR.into(), format!("\u{feff}\r\n{GENERATOR}\r\n")] {
        assert!(frames(&open(text.as_bytes()).document) == [canvas.clone()]);
    }
}
