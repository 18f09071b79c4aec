//! The sheets of several sprites as one atlas.

use super::name_of;
use crate::document::Image;
use crate::document::exchange::{ExportedFile, MAX_SHEET_SIDE};
use crate::error::Result;
use crate::format;
use crate::format::paths::Output;
use crate::format::sheet::{self, Arrangement, Flow, Margins, Placement};
use crate::geometry::{Rect, point};
use serde_json::{Map, Value, json};
use std::path::Path;

/// One sprite's sheet, whose frames' names start with its own.
pub struct AtlasPart {
    pub name: String,
    pub image: Image,
    pub atlas: Value,
}

impl AtlasPart {
    /// From the sheet that [`super::ExportPlan::sheet_for_atlas`] asked for.
    pub fn of(input: &Path, sheet: ExportedFile) -> Result<Self> {
        let picture = format::import_savable(&sheet.bytes)?.document;
        Ok(Self {
            name: name_of(input),
            image: picture.stack(picture.frames[0].id).image(picture.bounds),
            atlas: serde_json::from_str(&sheet.atlas.unwrap_or_default()).unwrap_or_default(),
        })
    }
}

fn add(value: &mut Value, amount: usize) {
    *value = (value.as_u64().unwrap_or(0) + amount as u64).into();
}

fn taken(value: &mut Value) -> impl Iterator<Item = Value> + use<> {
    value.as_array_mut().map(std::mem::take).unwrap_or_default().into_iter()
}

/// Animations, tags, layers and slices are named `sprite/name`. Each part's frames are in the hash form.
pub(super) fn join(parts: Vec<AtlasPart>, spacing: i32, is_array: bool, path: &Path) -> Result<Vec<Output>> {
    let sizes =
        Vec::from_iter(parts.iter().map(|part| ([part.image.bounds.width(), part.image.bounds.height()], 0)));
    let packed = Arrangement { flow: Flow::Packed, ..Arrangement::default() };
    let Placement { corners, size } =
        sheet::place(&sizes, &packed, Margins { spacing, ..Margins::default() }, MAX_SHEET_SIDE)?;
    let mut image = Image::blank(Rect::sized(point(0, 0), size[0], size[1]));
    let mut meta = parts.first().map(|part| part.atlas["meta"].clone()).unwrap_or_default();
    let (mut frames, mut animations) = (Vec::new(), Map::new());
    let mut lists = ["frameTags", "layers", "slices"].map(|kind| (kind, Vec::new()));
    for (AtlasPart { name, image: own, mut atlas }, corner) in parts.into_iter().zip(corners) {
        image.paste(&own.placed(corner));
        let first = frames.len();
        let named = |own: &str| format!("{name}/{own}");
        for (key, mut frame) in atlas["frames"].as_object_mut().map(std::mem::take).unwrap_or_default() {
            add(&mut frame["frame"]["x"], corner.x as usize);
            add(&mut frame["frame"]["y"], corner.y as usize);
            frames.push((key, frame));
        }
        animations.extend(
            atlas["animations"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(key, list)| (named(key), list.clone())),
        );
        for (kind, all) in &mut lists {
            for mut entry in taken(&mut atlas["meta"][*kind]) {
                for (field, value) in entry.as_object_mut().into_iter().flatten() {
                    match (field.as_str(), value) {
                        ("name" | "group", Value::String(own)) => *own = named(own),
                        ("from" | "to", number) => add(number, first),
                        ("keys" | "cels", Value::Array(keys)) => {
                            keys.iter_mut().for_each(|key| add(&mut key["frame"], first))
                        }
                        _ => {}
                    }
                }
                all.push(entry);
            }
        }
    }
    meta["image"] = path.file_name().unwrap_or_default().to_string_lossy().into();
    meta["size"] = sheet::data::size(image.bounds);
    for (kind, all) in lists {
        meta[kind] = all.into();
    }
    let atlas =
        json!({"frames": sheet::frames_json(frames, is_array)?, "animations": animations, "meta": meta});
    Ok(vec![Output::named(path, format::picture_as_png(image)?), Output::sheet_data(path, atlas.to_string())])
}
