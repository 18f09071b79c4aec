//! A sprite sheet: one PNG, and an atlas in the JSON form that Aseprite exports and engines read.

use crate::document::exchange::Export;
use crate::document::{Document, Image};
use crate::geometry::{Point, Rect, point};
use serde_json::{Map, Value, json};

fn corner(export: &Export, index: usize) -> Point {
    let ([columns, _], [width, height]) = (export.grid(), export.size);
    point(
        index as i32 % columns * (width + export.padding),
        index as i32 / columns * (height + export.padding),
    )
}

pub fn picture(export: &Export, frame: &dyn Fn(usize) -> Image) -> Image {
    let [width, height] = export.picture_size();
    let mut sheet = Image::blank(Rect::sized(point(0, 0), width, height));
    for index in 0..export.frames.len() {
        sheet.paste(&frame(index).placed(corner(export, index)));
    }
    sheet
}

/// `document` holds only the exported frames. They are named by number from 0, which Phaser needs.
pub fn atlas(document: &Document, export: &Export, image_name: &str) -> Value {
    let ([width, height], [sheet_width, sheet_height]) = (export.size, export.picture_size());
    let frames = document.frames.iter().enumerate().map(|(index, frame)| {
        let at = corner(export, index);
        let entry = json!({
            "frame": {"x": at.x, "y": at.y, "w": width, "h": height},
            "rotated": false,
            "trimmed": false,
            "spriteSourceSize": {"x": 0, "y": 0, "w": width, "h": height},
            "sourceSize": {"w": width, "h": height},
            "duration": frame.duration,
        });
        (index.to_string(), entry)
    });
    let tags = document
        .tags
        .iter()
        .map(|tag| json!({"name": tag.name, "from": tag.first, "to": tag.last, "direction": "forward"}));
    json!({
        "frames": frames.collect::<Map<_, _>>(),
        "meta": {
            "app": "Pixel Duet",
            "image": image_name,
            "format": "RGBA8888",
            "size": {"w": sheet_width, "h": sheet_height},
            "scale": "1",
            "frameTags": tags.collect::<Vec<_>>(),
        },
    })
}
