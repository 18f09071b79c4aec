//! `view`, `export_pixel_art` and `import_image`, up to where the page takes over; and real art.

use crate::data::shared_files;
use crate::studio::*;
use base64::Engine;
use pixel_duet_core::agent::Fields;
use pixel_duet_core::agent::studio::{ToolEffect, deliver};
use pixel_duet_core::document::exchange::{Export, ExportedFile, ImportOptions};
use pixel_duet_core::error::Code;
use pixel_duet_core::format;
use serde_json::{Value, json};

#[test]
fn each_picture_comes_back_identical_from_exact_reads() {
    let Some(paths) = shared_files("art", &[".png"]) else { return };
    assert!(!paths.is_empty());
    for path in paths {
        let document = format::import(&std::fs::read(&path).unwrap(), &ImportOptions::default(), &|_| ())
            .unwrap()
            .document;
        let (mut copy, mut studio) =
            (Studio::sized(document.bounds.width(), document.bounds.height()), Studio::of(document));
        copy.redraw(&studio.pages(json!({"exact": true})));
        assert!(copy.cel() == studio.cel(), "{}", path.display());
        assert_eq!(
            copy.ok(READ, json!({}))["painted"],
            studio.cel().image(studio.document().bounds).painted().count()
        );
    }
}

#[test]
fn view_defaults_to_everything_painted() {
    let mut studio = Studio::first();
    studio.ops("px -3 1 4 2");
    studio.ok("view", json!({}));
    assert!(
        matches!(studio.effect, Some(ToolEffect::View { region, .. }) if region == Some([-3, 1, 4, 2].into()))
    );
}

fn planned(studio: &mut Studio, input: Value) -> ([i32; 4], usize, [i32; 2]) {
    studio.ok(EXPORT, input);
    let Some(ToolEffect::Export { export: Export { region, frames, size, .. }, .. }) = studio.effect.take()
    else {
        panic!("no export")
    };
    (region.into(), frames.len(), size)
}

#[test]
fn an_export_defaults_by_format_and_lowers_its_scale_to_fit() {
    let mut studio = Studio::first();
    studio.arrange("add-frame", json!({}));
    studio.ops("px 1 1");
    studio.draw(json!({"ops": "px 2 3", "frame": 2}));
    assert_eq!(planned(&mut studio, json!({})), ([1, 1, 1, 1], 1, [8, 8]));
    assert_eq!(planned(&mut studio, json!({"format": "gif"})), ([1, 1, 2, 3], 2, [16, 24]));
    assert_eq!(planned(&mut studio, json!({"format": "sheet", "frame": 2})), ([2, 3, 2, 3], 1, [1, 1]));
    assert_eq!(planned(&mut Studio::sized(1000, 2), json!({})), ([0, 0, 999, 1], 1, [4000, 8]));
}

#[test]
fn an_export_past_its_limits_is_refused_before_encoding() {
    let mut studio = Studio::sized(4096, 4096);
    studio.arrange("add-frame", json!({"count": 15}));
    studio.refuses(EXPORT, json!({"format": "apng"}), "limit_exceeded", "256 million");
    studio.refuses(
        EXPORT,
        json!({"format": "sheet", "frame": "1-3", "columns": 3}),
        "limit_exceeded",
        "8192",
    );
}

#[test]
fn a_data_url_is_at_most_256_kibibytes() {
    let file = |bytes| ExportedFile {
        name: "a.png".into(),
        media_type: "image/png".into(),
        bytes,
        ..ExportedFile::default()
    };
    let mut fields = Fields::default();
    deliver(&mut fields, &file(vec![0; 3]), true).unwrap();
    assert_eq!(
        Value::from(fields.clone()),
        json!({"size": [0, 0], "file": "a.png", "dataUrl": "data:image/png;base64,AAAA"})
    );
    assert_eq!(deliver(&mut fields, &file(vec![0; 192 << 10]), true).unwrap_err().code, Code::LimitExceeded);
}

/// Imports a red pixel and an empty one, as the page would.
fn import(studio: &mut Studio, input: Value) -> Value {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 2, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&[255, 0, 0, 255, 0, 0, 0, 0]).unwrap();
    let url = format!("data:image/png;base64,{}", base64::prelude::BASE64_STANDARD.encode(png));
    studio.ok(IMPORT, with(input, json!({"dataUrl": url})));
    let Some(ToolEffect::Import { bytes, options, stamp }) = studio.effect.take() else {
        panic!("no import")
    };
    let imported = format::import(&bytes, &options, &|_| ()).unwrap();
    let answer = studio.agent.stamp(&mut studio.session, &[], &stamp, imported).unwrap();
    studio.effect = answer.effect;
    answer.fields.into()
}

#[test]
fn an_image_is_stamped_at_its_origin_or_opened_as_a_document() {
    let mut studio = Studio::showing("kkkk");
    let result = import(&mut studio, json!({"origin": [1, 0]}));
    assert_eq!(
        (result, studio.grid().as_str()),
        (json!({"bounds": [1, 0, 2, 0], "size": [2, 1], "colors": 1}), "krkk")
    );
    import(&mut studio, json!({"as": "document", "name": "Cut", "cell": [1, 1]}));
    let Some(ToolEffect::Create(document)) = studio.effect.take() else { panic!("no document") };
    assert_eq!((document.name.clone(), Studio::of(document).grid()), ("Cut".into(), "r".into()));
}
