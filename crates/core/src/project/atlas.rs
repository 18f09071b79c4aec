//! The sheets of several sprites as one atlas.

use crate::document::Image;
use crate::document::exchange::check_sheet;
use crate::error::Result;
use crate::format;
use crate::format::paths::{self, Output};
use crate::geometry::{Point, Rect, point};
use serde_json::{Map, Value, json};
use std::path::Path;

/// One sprite's sheet, whose frames' names start with its own.
pub struct AtlasPart {
    pub name: String,
    pub image: Image,
    pub atlas: Value,
}

/// In rows, tallest first.
fn corners(parts: &[AtlasPart], padding: i32) -> Vec<Point> {
    let size = |index: usize| {
        [parts[index].image.bounds.width() + padding, parts[index].image.bounds.height() + padding]
    };
    let mut order = Vec::from_iter(0..parts.len());
    order.sort_by_key(|index| std::cmp::Reverse(size(*index)[1]));
    let area: i64 = order.iter().map(|index| i64::from(size(*index)[0]) * i64::from(size(*index)[1])).sum();
    let width = order.iter().map(|index| size(*index)[0]).fold(area.isqrt() as i32, i32::max);
    let mut corners = vec![Point::default(); parts.len()];
    let mut next = Point::default();
    let mut bottom = 0;
    for index in order {
        if next.x + size(index)[0] > width {
            next = point(0, bottom);
        }
        corners[index] = next;
        (next.x, bottom) = (next.x + size(index)[0], bottom.max(next.y + size(index)[1]));
    }
    corners
}

fn add(value: &mut Value, amount: usize) {
    *value = (value.as_u64().unwrap_or(0) + amount as u64).into();
}

fn taken(value: &mut Value) -> impl Iterator<Item = Value> + use<> {
    value.as_array_mut().map(std::mem::take).unwrap_or_default().into_iter()
}

/// Animations, tags and slices are named `sprite/name`.
pub fn join(parts: Vec<AtlasPart>, padding: i32, path: &Path) -> Result<Vec<Output>> {
    let corners = corners(&parts, padding);
    let bounds =
        Rect::around(parts.iter().zip(&corners).map(|(part, corner)| part.image.bounds.shifted(*corner)))
            .unwrap_or([0; 4].into());
    check_sheet([bounds.width(), bounds.height()]).map_err(paths::at(path))?;
    let mut image = Image::blank(bounds);
    let mut meta = parts.first().map(|part| part.atlas["meta"].clone()).unwrap_or_default();
    let (mut frames, mut animations, mut tags, mut slices) = (Map::new(), Map::new(), Vec::new(), Vec::new());
    for (AtlasPart { name, image: own, mut atlas }, corner) in parts.into_iter().zip(corners) {
        image.paste(&own.placed(corner));
        let first = frames.len();
        let named = |own: &str| format!("{name}/{own}");
        for (key, mut frame) in atlas["frames"].as_object_mut().map(std::mem::take).unwrap_or_default() {
            add(&mut frame["frame"]["x"], corner.x as usize);
            add(&mut frame["frame"]["y"], corner.y as usize);
            frames.insert(key, frame);
        }
        animations.extend(
            atlas["animations"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(key, list)| (named(key), list.clone())),
        );
        for (kind, all) in [("frameTags", &mut tags), ("slices", &mut slices)] {
            for mut entry in taken(&mut atlas["meta"][kind]) {
                entry["name"] = named(entry["name"].as_str().unwrap_or_default()).into();
                match entry.get_mut("keys").and_then(Value::as_array_mut) {
                    Some(keys) => keys.iter_mut().for_each(|key| add(&mut key["frame"], first)),
                    None => ["from", "to"].into_iter().for_each(|end| add(&mut entry[end], first)),
                }
                all.push(entry);
            }
        }
    }
    meta["image"] = path.file_name().unwrap_or_default().to_string_lossy().into();
    meta["size"] = json!({"w": bounds.width(), "h": bounds.height()});
    (meta["frameTags"], meta["slices"]) = (tags.into(), slices.into());
    let atlas = json!({"frames": frames, "animations": animations, "meta": meta});
    Ok(vec![
        Output::named(path, format::picture_as_png(&image)?),
        Output::sheet_data(path, atlas.to_string()),
    ])
}
