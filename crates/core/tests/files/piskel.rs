use crate::data::shared_files;
use crate::support::*;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pixel_duet_core::document::{Image, Place};
use pixel_duet_core::geometry::point;
use serde_json::{Value, json};

pub fn data_url(image: &Image) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png_of(image)))
}

pub fn piskel([width, height]: [u64; 2], layers: &[Value]) -> Value {
    let layers: Vec<String> = layers.iter().map(Value::to_string).collect();
    json!({"modelVersion": 2, "piskel": {"name": "Walk", "fps": 8, "width": width, "height": height, "layers": layers}})
}

pub fn sample() -> Value {
    let grid = Image { bounds: area(2, 2), pixels: vec![RED, GREEN, BLUE, CLEAR] };
    let chunks = json!([
        {"layout": [[0, 2], [1, 4]], "base64PNG": data_url(&grid)},
        {"layout": [[3]], "base64PNG": data_url(&row(&[RED]))},
    ]);
    piskel([1, 1], &[json!({"name": "Ink", "opacity": 1, "frameCount": 5, "chunks": chunks})])
}

#[test]
fn the_public_files_of_both_layouts_give_each_layer_its_strip() {
    let Some(paths) = shared_files("piskel", &[".piskel"]) else { return };
    assert_eq!(paths.len(), 5);
    for path in paths {
        let document = open_file(&path).document;
        let file: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert_eq!(document.name, file["piskel"]["name"]);
        let saved = file["piskel"]["layers"].as_array().unwrap();
        assert_eq!(document.layers.len(), saved.len());
        for (layer, saved) in document.layers.iter().zip(saved) {
            let saved: Value = serde_json::from_str(saved.as_str().unwrap()).unwrap();
            assert_eq!(layer.name, saved["name"]);
            assert_eq!(durations(&document), vec![83; saved["frameCount"].as_u64().unwrap() as usize]);
            let url = saved["base64PNG"].as_str().or(saved["chunks"][0]["base64PNG"].as_str()).unwrap();
            let strip = reference_png(&BASE64_STANDARD.decode(url.split_once(',').unwrap().1).unwrap());
            for (frame, index) in document.frame_ids().zip(0..) {
                let expected =
                    strip.cropped(document.bounds.shifted(point(index * document.bounds.width(), 0)));
                let cel = document.cel(Place { frame, layer: layer.id });
                assert!(cel.image(document.bounds).pixels == expected.pixels, "{path:?}");
            }
        }
    }
}

#[test]
fn chunks_place_frames_by_column_then_row_with_a_bom_and_crlf_too() {
    let pretty = format!("\u{feff}\r\n{:#}\n\n", sample()).replace('\n', "\r\n");
    for text in [sample().to_string(), pretty] {
        let document = open(text.as_bytes()).document;
        assert_eq!(frames(&document), [RED, GREEN, BLUE, RED, CLEAR].map(|color| row(&[color])));
        assert_eq!(durations(&document), [125; 5]);
    }
}

#[test]
fn settings_saved_as_text_are_read_and_hidden_frames_get_a_notice() {
    let name = format!("{}x", " ".repeat(40));
    let layer = json!({"name": name, "opacity": "0.2", "frameCount": 1, "base64PNG": data_url(&row(&[RED]))});
    let mut file = piskel([1, 1], &[layer]);
    (file["piskel"]["fps"], file["piskel"]["hiddenFrames"]) = (json!("4"), json!(["0"]));
    let imported = open(file.to_string().as_bytes());
    assert_eq!(frames(&imported.document), [row(&[RED.with_alpha(51)])]);
    assert_eq!(durations(&imported.document), [250]);
    assert_eq!(imported.document.layers[0].name, "Untitled");
    assert!(mentions(&imported.report.notices, "Hidden frames"));
}

#[test]
fn a_long_animation_opens_though_its_strip_is_far_wider_than_a_canvas() {
    let strip = Image::from_fn(area(64 * 300, 2), |at| pixel_duet_core::color::Color::rgb(at.x as u32 / 64));
    let file = piskel([64, 2], &[json!({"frameCount": 300, "base64PNG": data_url(&strip)})]);
    let pictures = frames(&open(file.to_string().as_bytes()).document);
    assert_eq!((pictures.len(), pictures[299].pixels[0].to_string()), (300, "#00012b".into()));
}

#[test]
fn a_layout_that_does_not_fit_its_picture_is_refused() {
    let url = data_url(&Image::blank(area(4096, 1)));
    for layout in [json!([[0], [1]]), json!([[0, 0]]), json!([[7]]), json!([]), json!(vec![[0; 0]; 530_000])]
    {
        let file =
            piskel([4096, 1], &[json!({"frameCount": 2, "chunks": [{"layout": layout, "base64PNG": url}]})]);
        assert!(refusal(file.to_string().as_bytes()).message.contains("a layer"));
    }
}

#[test]
fn a_sprite_opens_with_its_own_colours_as_the_palette() {
    assert_eq!(open(sample().to_string().as_bytes()).document.palette, [BLUE, RED, GREEN]);
}
