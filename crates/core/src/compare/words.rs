//! How frames, regions and properties read in a diff or in a conflict's note.

use crate::document::percent_of;
use crate::error::shortened;
use crate::geometry::Rect;
use serde_json::Value;

pub fn region(Rect { left, top, right, bottom }: Rect) -> String {
    format!("{left},{top}..{right},{bottom}")
}

pub fn size(rect: Rect) -> String {
    format!("{}×{}", rect.width(), rect.height())
}

/// `4`, or `1-3,7`, for numbers that are in order.
pub fn numbers(numbers: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    Vec::from_iter(numbers.chunk_by(|left, right| left + 1 == *right).map(run)).join(",")
}

/// `frame 4`, or `frames 1-3`.
pub fn numbered(noun: &str, all: &[usize]) -> String {
    format!("{noun}{} {}", if all.len() == 1 { "" } else { "s" }, numbers(all))
}

pub fn field_name(field: &str) -> String {
    match field {
        "kept" | "kept_for_tiles" => "user data".into(),
        "templates" => "templates of terrains".into(),
        "color" => "colour".into(),
        "blend" => "blend mode".into(),
        "bounds" => "canvas".into(),
        "stretch" => "place of the reference".into(),
        "z_index" => "z-index".into(),
        "first" | "last" => format!("{field} frame"),
        _ => field.replace('_', " "),
    }
}

/// `None` for a value that is no use to read.
pub fn field_value(field: &str, value: &Value) -> Option<String> {
    Some(match (field, value) {
        ("kept" | "kept_for_tiles" | "stretch" | "templates" | "variants", _) => return None,
        ("opacity", _) => format!("{}%", percent_of(value.as_u64()? as u8)),
        ("duration", _) => format!("{value} ms"),
        ("first" | "last", _) => (value.as_u64()? + 1).to_string(),
        ("grid" | "bounds", Value::Array(_)) => size(serde_json::from_value(value.clone()).ok()?),
        ("blend" | "direction", Value::String(name)) => name.to_lowercase(),
        (_, Value::String(text)) => shortened(text, 40),
        (_, Value::Bool(is_on)) => if *is_on { "on" } else { "off" }.into(),
        (_, Value::Null) => "none".into(),
        _ => shortened(&value.to_string(), 40),
    })
}

/// `opacity 100% -> 50%`, or `hidden`.
pub fn field_change(field: &str, old: &Value, new: &Value) -> String {
    match (field, new == true, field_value(field, old).zip(field_value(field, new))) {
        ("visible", is_on, _) => if is_on { "shown" } else { "hidden" }.into(),
        ("locked", is_on, _) => if is_on { "locked" } else { "unlocked" }.into(),
        (_, _, Some((old, new))) if old != new => format!("{} {old} -> {new}", field_name(field)),
        _ => format!("{} changed", field_name(field)),
    }
}
