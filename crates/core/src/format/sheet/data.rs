//! The entries of a sheet's JSON, with Aseprite's fields, order and spellings.
//!
//! `order` is always the positions in the sprite of the frames that the JSON lists. Frame numbers count within it, so they
//! stay right when frames are left out.

use super::SheetFrame;
use crate::color::{Blend, Color};
use crate::document::{Layer, Place, PreservedData, Slice, SliceShape, Structure, Tag};
use crate::format::aseprite::{UserData, name_in_file};
use crate::geometry::{Point, Rect, point};
use serde_json::{Map, Value, json};

fn sides(rect: Rect) -> Value {
    json!({"x": rect.left, "y": rect.top, "w": rect.width(), "h": rect.height()})
}

pub fn size(rect: Rect) -> Value {
    json!({"w": rect.width(), "h": rect.height()})
}

/// `rect` is where it is on the sheet.
pub fn frame(SheetFrame { duration, source, part, .. }: &SheetFrame, rect: Rect) -> Value {
    json!({
        "frame": sides(rect),
        "rotated": false,
        "trimmed": part != source,
        "spriteSourceSize": sides(part.shifted(Point::default() - source.origin())),
        "sourceSize": size(*source),
        "duration": duration,
    })
}

/// A frame's entry as the array form has it.
pub fn with_name(name: String, entry: Value) -> Value {
    let fields = entry.as_object().cloned().unwrap_or_default();
    Map::from_iter([("filename".to_owned(), name.into())].into_iter().chain(fields)).into()
}

fn with_user_data(mut entry: Value, kept: &PreservedData, color: Option<Color>) -> Value {
    let data = UserData::of(kept, color);
    if let Some(color) = data.color {
        entry["color"] = format!("#{:08x}", u32::from_be_bytes(color.channels())).into();
    }
    if let Some(text) = data.text.as_ref().filter(|text| !text.is_empty()) {
        entry["data"] = String::from_utf8_lossy(text).into();
    }
    if let Some(properties) = data.properties_as_json() {
        entry["properties"] = properties;
    }
    entry
}

/// The first and the last number of a tag's frames, unless all are left out.
pub fn range_of(tag: &Tag, order: &[usize]) -> Option<[usize; 2]> {
    let is_inside = |position: &usize| tag.frames().contains(position);
    Some([order.iter().position(is_inside)?, order.iter().rposition(is_inside)?])
}

pub fn tag(tag: &Tag, name: String, [from, to]: [usize; 2]) -> Value {
    let mut entry = json!({"name": name, "from": from, "to": to, "direction": tag.direction.name()});
    if tag.repeat > 0 {
        // Aseprite writes it as text, so that is what importers parse.
        entry["repeat"] = tag.repeat.to_string().into();
    }
    with_user_data(entry, &tag.kept, tag.color)
}

fn blend_name(blend: Blend) -> String {
    match blend {
        Blend::Hue | Blend::Saturation | Blend::Color | Blend::Luminosity => format!("hsl_{}", blend.name()),
        _ => blend.name().replace('-', "_"),
    }
}

/// Those that show, bottom first, with each group before its layers.
pub fn layers(sprite: &Structure, order: &[usize]) -> Vec<Value> {
    let shown = sprite.layers.iter().filter(|layer| sprite.hider(layer.id).is_none());
    shown.map(|shown| layer(sprite, shown, order)).collect()
}

fn layer(sprite: &Structure, layer: &Layer, order: &[usize]) -> Value {
    let mut entry = json!({"name": name_in_file(&layer.name, &layer.kept)});
    if let Some(group) = sprite.lineage(layer.id).nth(1) {
        entry["group"] = name_in_file(&group.name, &group.kept).into();
    }
    if !layer.is_group() || sprite.flattens_groups() {
        entry["opacity"] = layer.opacity.into();
        entry["blendMode"] = blend_name(layer.blend).into();
    }
    let mut entry = with_user_data(entry, &layer.kept, layer.color);
    let cel = |(number, position): (usize, &usize)| {
        let settings =
            sprite.cel_settings.get(&Place { frame: sprite.frames[*position].id, layer: layer.id })?;
        let bare = json!({"frame": number});
        let mut entry = bare.clone();
        if settings.z_index != 0 {
            entry["zIndex"] = settings.z_index.into();
        }
        Some(with_user_data(entry, &settings.kept, None)).filter(|entry| *entry != bare)
    };
    let cels = Vec::from_iter(order.iter().enumerate().filter_map(cel));
    if !cels.is_empty() {
        entry["cels"] = cels.into();
    }
    entry
}

/// In the pixels of an untrimmed frame, which shows `region` at `size`.
pub fn slices(sprite: &Structure, order: &[usize], region: Rect, size: [i32; 2]) -> Vec<Value> {
    let scaled = |at: Point| point(at.x * size[0] / region.width(), at.y * size[1] / region.height());
    let scaled_sides = |rect: Rect| {
        let corner = scaled(rect.origin());
        let size = scaled(point(rect.width(), rect.height()));
        json!({"x": corner.x, "y": corner.y, "w": size.x, "h": size.y})
    };
    let key = |(number, shape): (usize, Option<SliceShape>)| {
        let Some(SliceShape { bounds, center, pivot }) = shape else {
            return json!({"frame": number, "bounds": {"x": 0, "y": 0, "w": 0, "h": 0}});
        };
        let mut key = json!({"frame": number, "bounds": scaled_sides(bounds.shifted(Point::default() - region.origin()))});
        if let Some(center) = center {
            key["center"] = scaled_sides(center);
        }
        if let Some(pivot) = pivot {
            key["pivot"] = json!(scaled(pivot));
        }
        key
    };
    let entry = |slice: &Slice| {
        let mut entry =
            with_user_data(json!({"name": name_in_file(&slice.name, &slice.kept)}), &slice.kept, slice.color);
        entry["keys"] = keys(sprite, slice, order).into_iter().map(key).collect();
        entry
    };
    sprite.slices.iter().map(entry).collect()
}

/// The slice's own, and one wherever leaving frames out would otherwise give a frame another shape.
fn keys(sprite: &Structure, slice: &Slice, order: &[usize]) -> Vec<(usize, Option<SliceShape>)> {
    let shapes = slice.shapes(&sprite.frames);
    let mut last = None;
    let key = |(number, &position): (usize, &usize)| {
        let shape = shapes[position];
        let is_own =
            shape.is_some() && slice.keys.iter().any(|(frame, _)| *frame == sprite.frames[position].id);
        (std::mem::replace(&mut last, shape) != shape || is_own).then_some((number, shape))
    };
    order.iter().enumerate().filter_map(key).collect()
}
