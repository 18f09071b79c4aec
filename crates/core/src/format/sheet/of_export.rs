//! The sheet that an [`Export`] asks for. Its frames are named by number from 0, which Phaser needs, and its JSON has
//! `animations` for PixiJS.

use super::{Arrangement, FinishedSheet, Flow, Margins, Sheet, SheetFrame, bounds_of_art, data, trimmed};
use crate::color::Color;
use crate::document::exchange::{Export, Layout, MAX_SHEET_SIDE, TrimUnit};
use crate::document::names::NameParts;
use crate::document::{Document, Image, LayerId, Tag, unused_name};
use crate::error;
use crate::error::{Result, quoted};
use crate::format::export::picture_of;
use crate::geometry::{Rect, point};
use serde_json::{Map, Value, json};

/// The one animation of a sheet that has no tags.
const UNTAGGED: &str = "all";

/// `document` holds only the exported frames and layers. The picture may hold its palette's entries.
pub fn export(document: &Document, export: &Export, image_name: &str) -> Result<(Image, Value)> {
    let options = &export.sheet;
    let layers: Vec<Option<LayerId>> = match options.split_layers {
        true => export.separate_layers(document).into_iter().map(Some).collect(),
        false => vec![None],
    };
    export.check_pixels(layers.len() * document.frames.len())?;
    let mut sheet = Sheet::new(options.share, MAX_SHEET_SIDE);
    for (pass, layer) in layers.iter().enumerate() {
        add_frames(&mut sheet, document, export, *layer, pass * document.frames.len())?;
    }
    let columns = export.grid_of(sheet.slot_count())[0];
    let arrangement = Arrangement {
        flow: if options.layout == Layout::Packed { Flow::Packed } else { Flow::Rows },
        per_line: (options.layout == Layout::Grid).then_some(columns as usize),
        is_grid: options.layout != Layout::Packed,
        ..Arrangement::default()
    };
    let margins = Margins { spacing: export.padding, extrude: options.extrude, ..Margins::default() };
    let sheet = sheet.finish(&arrangement, margins)?;
    let json = json_of(&sheet, document, export, &layers, image_name)?;
    Ok((sheet.image, json))
}

/// The frames of each outermost tag, and each run of frames that is in none.
fn runs(document: &Document) -> Vec<Vec<usize>> {
    let lanes = document.tag_lanes();
    let outermost = |index: &usize| {
        let around = document.tags.iter().zip(&lanes).filter(|(tag, _)| tag.frames().contains(index));
        around.min_by_key(|(_, lane)| **lane).map(|(tag, _)| tag.id)
    };
    let frames = Vec::from_iter(0..document.frames.len());
    frames.chunk_by(|left, right| outermost(left) == outermost(right)).map(Vec::from).collect()
}

/// Of one layer, or of all together. `first` is the number on the sheet of the first.
fn add_frames(
    sheet: &mut Sheet,
    document: &Document,
    export: &Export,
    layer: Option<LayerId>,
    first: usize,
) -> Result<()> {
    let options = &export.sheet;
    let export =
        &Export { layers: layer.map_or(export.layers.clone(), |layer| vec![layer]), ..export.clone() };
    let picture = |index: usize| picture_of(document, export, document.frames[index].id);
    let art_in = |frames: &[usize]| {
        Rect::around(frames.iter().filter_map(|index| bounds_of_art(&picture(*index), Color::EMPTY)))
    };
    let source = Rect::sized(point(0, 0), export.size[0], export.size[1]);
    let parts = NameParts {
        file: format!("{}.png", export.stem()),
        layer: layer.map(|layer| document.path(layer)).unwrap_or_default(),
        ..NameParts::default()
    };
    let runs = runs(document);
    let trims_by = |unit: TrimUnit| options.trim && options.trim_by == unit;
    let of_sprite = trims_by(TrimUnit::Sprite).then(|| art_in(&runs.concat()));
    for run in runs {
        if options.layout == Layout::Tags {
            sheet.start_run();
        }
        let of_run = of_sprite.or_else(|| trims_by(TrimUnit::Tag).then(|| art_in(&run)));
        for index in run {
            let picture = picture(index);
            let art = of_run.or_else(|| options.trim.then(|| bounds_of_art(&picture, Color::EMPTY)));
            let name = match options.frame_name.as_str() {
                "" => (first + index).to_string(),
                format => parts.at_frame(document, index, index, None).fill(format),
            };
            let frame = SheetFrame {
                name: format!("{}{name}", options.prefix),
                duration: document.frames[index].duration,
                source,
                part: art.map_or(source, |art| trimmed(source, art)),
            };
            sheet.add(frame, &picture)?;
        }
    }
    Ok(())
}

/// Where layers are apart, each has the tags for itself, as `layer/tag`.
fn json_of(
    sheet: &FinishedSheet,
    document: &Document,
    export: &Export,
    layers: &[Option<LayerId>],
    image_name: &str,
) -> Result<Value> {
    let count = document.frames.len();
    let whole = [Tag::new(0, UNTAGGED, 0, count - 1)];
    let (mut tags, mut animations) = (Vec::new(), Map::new());
    for (layer, first) in layers.iter().zip((0..).step_by(count)) {
        for tag in if document.tags.is_empty() { &whole[..] } else { &document.tags } {
            let within = layer.map(|layer| document.path(layer) + "/").unwrap_or_default();
            tags.push(data::tag(tag, format!("{within}{}", tag.name), [first + tag.first, first + tag.last]));
            let played = document.playback(tag.frames(), Some(tag)).frames;
            let name = unused_name(&tag.name, |name| animations.contains_key(&format!("{within}{name}")));
            let names = played.into_iter().map(|index| sheet.frames[first + index].0.name.clone());
            animations.insert(within + &name, names.collect());
        }
    }
    let order = Vec::from_iter((0..count).cycle().take(sheet.frames.len()));
    let mut meta = json!({
        "app": "Pixel Duet",
        "image": image_name,
        "format": "RGBA8888",
        "size": data::size(sheet.image.bounds),
        "scale": "1",
        "frameTags": tags,
        "layers": data::layers(document, &order),
    });
    if !document.slices.is_empty() {
        meta["slices"] = data::slices(document, &order, export.region, export.size).into();
    }
    let frames = sheet.frames.iter().map(|(frame, rect)| (frame.name.clone(), data::frame(frame, *rect)));
    Ok(json!({"frames": frames_json(frames, export.sheet.is_array)?, "animations": animations, "meta": meta}))
}

/// Animations refer to frames by name, so no two may have one.
pub fn frames_json(frames: impl IntoIterator<Item = (String, Value)>, is_array: bool) -> Result<Value> {
    let mut named = Map::new();
    for (name, entry) in frames {
        if named.insert(name.clone(), entry).is_some() {
            return Err(error!(
                InvalidInput,
                "Two frames would be named {}. Put {{frame}} in the frame name, and {{layer}} or {{title}} where there are several.",
                quoted(&name)
            ));
        }
    }
    Ok(match is_array {
        true => named.into_iter().map(|(name, entry)| data::with_name(name, entry)).collect(),
        false => named.into(),
    })
}
