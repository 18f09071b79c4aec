//! What exports make of tags, slices, indices and maps.

use crate::support::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::exchange::{Export, FileFormat, Layout, SheetOptions, TrimUnit};
use pixel_duet_core::document::{ColorMode, Direction, Document, FrameId, Image, Slice, SliceShape, Tag};
use pixel_duet_core::format;
use pixel_duet_core::geometry::{Rect, point};
use serde_json::{Value, json};

/// A dot that moves and changes colour. The last frame is like the first.
fn walk() -> Document {
    let dot = |(x, color)| {
        Image::from_fn(area(4, 3), |at| if at == point(x, 1) || at == point(x, 2) { color } else { CLEAR })
    };
    let mut document = animation(&[(0, RED), (1, GREEN), (2, BLUE), (0, RED)].map(dot));
    let shape =
        SliceShape { bounds: area(3, 3), center: Some([1, 1, 1, 1].into()), pivot: Some(point(1, 2)) };
    document
        .restructure(|structure| {
            structure.tags = vec![
                Tag { direction: Direction::PingPong, color: Some(RED), ..Tag::new(1, "walk", 0, 2) },
                Tag { repeat: 2, ..Tag::new(2, "walk", 3, 3) },
            ];
            structure.slices = vec![Slice {
                id: 1,
                name: "body".into(),
                keys: vec![(FrameId(2), Some(shape))],
                ..Slice::default()
            }];
        })
        .unwrap();
    document
}

fn sheet_of(document: &Document, sheet: SheetOptions) -> (Image, Value) {
    let file = format::export(
        document,
        &Export { format: FileFormat::Sheet, sheet, padding: 1, ..Export::whole(document) },
        false,
        &|_| (),
    )
    .unwrap();
    (reference_png(&file.bytes), serde_json::from_str(&file.atlas.unwrap()).unwrap())
}

fn rect(sides: &Value) -> Rect {
    let [x, y, width, height] = ["x", "y", "w", "h"].map(|name| sides[name].as_i64().unwrap() as i32);
    Rect::sized(point(x, y), width, height)
}

#[test]
fn every_frame_can_be_rebuilt_from_a_sheet_with_any_options() {
    let document = walk();
    for (layout, bits) in Layout::ALL.into_iter().flat_map(|layout| (0..8).map(move |bits| (layout, bits))) {
        let options = SheetOptions {
            layout,
            trim: bits & 1 != 0,
            share: bits & 2 != 0,
            extrude: bits >> 2,
            prefix: "hero ".into(),
            ..SheetOptions::default()
        };
        let (picture, atlas) = sheet_of(&document, options.clone());
        let rects =
            Vec::from_iter((0..4).map(|index| rect(&atlas["frames"][format!("hero {index}")]["frame"])));
        for (index, frame) in frames(&document).into_iter().enumerate() {
            let part = rect(&atlas["frames"][format!("hero {index}")]["spriteSourceSize"]);
            assert_eq!(
                picture.cropped(rects[index]).placed(part.origin()).cropped(frame.bounds),
                frame,
                "{options:?}"
            );
            assert_eq!(part.area(), if options.trim { 2 } else { 12 });
            let below = picture.pixel(point(
                rects[index].left + if options.trim { 0 } else { index as i32 % 3 },
                rects[index].bottom + 1,
            ));
            assert_eq!(below.is_empty(), options.extrude == 0, "{options:?}");
        }
        assert_eq!(rects[0] == rects[3], options.share);
        assert!(
            layout != Layout::Tags
                || options.share
                || (rects[0].top == rects[2].top
                    && rects[3].top > rects[0].top
                    && rects[3].left == rects[0].left)
        );
    }
}

#[test]
fn a_sheet_tells_of_directions_repeats_and_slices() {
    let (_, atlas) = sheet_of(&walk(), SheetOptions::default());
    assert_eq!(atlas["animations"], json!({"walk": ["0", "1", "2", "1"], "walk 2": ["3", "3"]}));
    assert_eq!(
        atlas["meta"]["frameTags"],
        json!([
            {"name": "walk", "from": 0, "to": 2, "direction": "pingpong", "color": "#ff0000ff"},
            {"name": "walk", "from": 3, "to": 3, "direction": "forward", "repeat": "2"},
        ])
    );
    let key = json!({"frame": 1, "bounds": {"x": 0, "y": 0, "w": 3, "h": 3}, "center": {"x": 1, "y": 1, "w": 1, "h": 1}, "pivot": {"x": 1, "y": 2}});
    assert_eq!(atlas["meta"]["slices"], json!([{"name": "body", "keys": [key]}]));
    assert_eq!(
        sheet_of(&animation(&[row(&[RED]), row(&[BLUE])]), SheetOptions::default()).1["animations"],
        json!({"all": ["0", "1"]})
    );
}

#[test]
fn an_animation_plays_its_tags() {
    let (document, pictures) = (walk(), frames(&walk()));
    for (chosen, played, loops) in [
        (0..4, vec![0, 1, 2, 1, 0, 3, 3], true),
        (0..3, vec![0, 1, 2, 1], true),
        (1..3, vec![1, 2], true),
        (3..4, vec![3, 3], false),
    ] {
        for format in [FileFormat::Gif, FileFormat::Apng] {
            let export = Export {
                format,
                frames: document.frames[chosen.clone()].iter().map(|frame| frame.id).collect(),
                ..Export::whole(&document)
            };
            let bytes = format::export(&document, &export, false, &|_| ()).unwrap().bytes;
            assert_eq!(
                frames(&open(&bytes).document),
                Vec::from_iter(played.iter().map(|index| pictures[*index].clone())),
                "{chosen:?}"
            );
            assert!(format != FileFormat::Gif || bytes.windows(8).any(|name| name == b"NETSCAPE") == loops);
        }
    }
}

#[test]
fn an_indexed_document_keeps_its_indices_in_a_png_and_a_gif() {
    let mut document = animation(&[row(&[Color::entry(3), CLEAR, Color::entry(1), Color::entry(0)])]);
    document
        .restructure(|structure| {
            (structure.mode, structure.palette) =
                (ColorMode::Indexed { transparent: 2 }, vec![GREEN, RED, BLUE, RED])
        })
        .unwrap();
    let table = [0, 255, 0, 255, 0, 0, 0, 0, 255, 255, 0, 0];
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(save(&document, FileFormat::Png).bytes)).read_info().unwrap();
    let mut indices = [0; 4];
    reader.next_frame(&mut indices).unwrap();
    assert_eq!(
        (indices, reader.info().palette.as_deref(), reader.info().trns.as_deref()),
        ([3, 2, 1, 0], Some(&table[..]), Some(&[255, 255, 0, 255][..]))
    );
    let mut decoder = gif::DecodeOptions::new()
        .read_info(std::io::Cursor::new(save(&document, FileFormat::Gif).bytes))
        .unwrap();
    let frame = decoder.read_next_frame().unwrap().unwrap();
    assert_eq!(
        (&frame.buffer[..], frame.palette.as_deref(), frame.transparent),
        (&indices[..], Some(&table[..]), Some(2))
    );
}

#[test]
fn frames_are_numbered_pngs() {
    let mut archive =
        zip::ZipArchive::new(std::io::Cursor::new(save(&walk(), FileFormat::Frames).bytes)).unwrap();
    for (frame, number) in frames(&walk()).into_iter().zip(1..) {
        let mut bytes = Vec::new();
        std::io::copy(&mut archive.by_name(&format!("Art-{number}.png")).unwrap(), &mut bytes).unwrap();
        assert_eq!(reference_png(&bytes), frame);
    }
}

#[test]
fn a_nine_slice_stretches_only_its_middle() {
    let shape = SliceShape { center: Some([1, 0, 1, 0].into()), ..SliceShape::of(area(3, 1)) };
    assert_eq!(shape.stretched(&row(&[RED, GREEN, BLUE]), [5, 1]), row(&[RED, GREEN, GREEN, GREEN, BLUE]));
}

#[test]
fn frames_can_be_trimmed_to_the_rectangle_of_their_tag_or_of_the_sprite() {
    let parts = |trim_by| {
        let (_, atlas) = sheet_of(&walk(), SheetOptions { trim: true, trim_by, ..SheetOptions::default() });
        ["0", "3"].map(|name| <[i32; 4]>::from(rect(&atlas["frames"][name]["spriteSourceSize"])))
    };
    assert_eq!(parts(TrimUnit::Frame), [[0, 1, 0, 2], [0, 1, 0, 2]]);
    assert_eq!(parts(TrimUnit::Tag), [[0, 1, 2, 2], [0, 1, 0, 2]]);
    assert_eq!(parts(TrimUnit::Sprite), [[0, 1, 2, 2], [0, 1, 2, 2]]);
}

#[test]
fn layers_that_are_apart_each_have_the_frames_and_the_tags() {
    let mut document = walk();
    add_layer(&mut document, &row(&[CLEAR, CLEAR, CLEAR, BLUE]));
    let options = SheetOptions {
        split_layers: true,
        is_array: true,
        frame_name: "{layer} {frame01}".into(),
        ..SheetOptions::default()
    };
    let (picture, atlas) = sheet_of(&document, options);
    assert_eq!(atlas["frames"].as_array().unwrap().len(), 8);
    assert_eq!(atlas["frames"][4]["filename"], "Layer 2 01");
    assert_eq!(
        picture.cropped(rect(&atlas["frames"][4]["frame"])).pixels[..5],
        [CLEAR, CLEAR, CLEAR, BLUE, CLEAR]
    );
    let tag = &atlas["meta"]["frameTags"][2];
    assert_eq!([&tag["name"], &tag["from"], &tag["to"]], [&json!("Layer 2/walk"), &json!(4), &json!(6)]);
    assert_eq!(
        atlas["animations"]["Layer 2/walk"],
        json!(["Layer 2 01", "Layer 2 02", "Layer 2 03", "Layer 2 02"])
    );
    assert_eq!(atlas["meta"]["layers"][1], json!({"name": "Layer 2", "opacity": 255, "blendMode": "normal"}));
}

#[test]
fn a_frame_name_that_is_wrong_or_not_unique_is_refused() {
    for (frame_name, words) in
        [("{tag}", "Two frames would be named \"walk\""), ("{frme}", "\"frme\" in braces")]
    {
        let sheet = SheetOptions { frame_name: frame_name.into(), ..SheetOptions::default() };
        let export = Export { format: FileFormat::Sheet, sheet, ..Export::whole(&walk()) };
        let error = format::export(&walk(), &export, false, &|_| ()).unwrap_err();
        assert!(error.message.contains(words), "{error:?}");
    }
}
