//! Pixels on the wire: groups, runs, indexed rows and rectangles. This is where y flips.

use super::MAX_PIXELS;
use crate::agent::Fields;
use crate::agent::input::{Input, expected, whole, wholes};
use crate::color::Color;
use crate::document::Image;
use crate::error::Result;
use crate::geometry::{Point, Rect, point};
use crate::{ensure, error};
use serde_json::{Value, json};

pub fn hex(color: Color) -> String {
    color.to_string().to_ascii_uppercase()
}

pub fn wire_bounds(rect: Rect) -> Value {
    json!({"xMin": rect.left, "yMin": -rect.bottom, "xMax": rect.right, "yMax": -rect.top})
}

pub fn canvas_point(x: i64, y: i64, canvas: Rect) -> Result<Point> {
    let reach = i64::from(canvas.right);
    let inside = [x, y].iter().all(|number| (-reach..=reach).contains(number));
    ensure!(
        inside,
        OutOfBounds,
        "({x},{y}) is off the canvas, which is -{reach}..{reach} both ways. Move it, or call increase_canvas_size."
    );
    Ok(point(x as i32, -y as i32))
}

pub fn canvas_rect([x_min, y_min, x_max, y_max]: [i64; 4], canvas: Rect) -> Result<Rect> {
    ensure!(
        x_min <= x_max && y_min <= y_max,
        InvalidInput,
        "the start ({x_min},{y_min}) is past the end ({x_max},{y_max}). Give the lower first."
    );
    Ok(Rect::between(canvas_point(x_min, y_min, canvas)?, canvas_point(x_max, y_max, canvas)?))
}

fn color(value: &Value) -> Result<Color> {
    value
        .as_str()
        .filter(|text| text.len() <= 7)
        .and_then(Color::parse)
        .ok_or_else(|| expected("a colour as #RGB or #RRGGBB", value))
}

/// Reads each element of a list, and names the element in any error.
pub fn each(list: Option<&Value>, name: &str, mut read: impl FnMut(&Value) -> Result<()>) -> Result<()> {
    let Some(list) = list else { return Ok(()) };
    let items = list.as_array().ok_or_else(|| expected("a list", list).within(name))?;
    items
        .iter()
        .enumerate()
        .try_for_each(|(index, item)| read(item).map_err(|error| error.within(&format!("{name}[{index}]"))))
}

/// The pixels of a `generate_pixels` call, on an otherwise empty canvas.
pub fn decode(input: Input, canvas: Rect) -> Result<Image> {
    let indexed = ["runs", "indexedRows", "rectangles"].iter().any(|name| input.has(name));
    let grouped = input.has("groups");
    ensure!(
        !(grouped && (indexed || input.has("runPalette"))),
        InvalidInput,
        "groups cannot be mixed with runPalette, runs, indexedRows or rectangles. Use one way."
    );
    ensure!(
        grouped || (indexed && input.has("runPalette")),
        InvalidInput,
        "Give groups, or runPalette with runs, indexedRows or rectangles."
    );
    let mut image = Image::blank(canvas);
    let mut count = 0;
    let mut palette = Vec::new();
    let mut set = |rect: Rect, color: Color| {
        count += rect.area() as usize;
        ensure!(count <= MAX_PIXELS, LimitExceeded, "a call sets at most {MAX_PIXELS} pixels. Split it up.");
        rect.points().try_for_each(|at| {
            ensure!(
                image.pixel(at).is_empty(),
                Overlap,
                "({},{}) is named twice. Name each pixel once, or use two calls.",
                at.x,
                -at.y
            );
            image.set(at, color);
            Ok(())
        })
    };
    each(input.get("runPalette"), "runPalette", |value| color(value).map(|color| palette.push(color)))?;
    let indexed = |index: i64| {
        let color = usize::try_from(index).ok().and_then(|index| palette.get(index)).copied();
        color.ok_or_else(|| {
            error!(
                InvalidInput,
                "runPalette has {} colours, counted from 0, so there is no index {index}.",
                palette.len()
            )
        })
    };
    each(input.get("groups"), "groups", |group| {
        let (Some(ink), Some(coordinates), Some(2)) =
            (group.get("color"), group.get("coordinates"), group.as_object().map(|group| group.len()))
        else {
            return Err(expected("{color, coordinates}", group));
        };
        let ink = color(ink)?;
        each(Some(coordinates), "coordinates", |pair| {
            wholes(pair, "[x,y]").and_then(|[x, y]| set(canvas_rect([x, y, x, y], canvas)?, ink))
        })
    })?;
    each(input.get("runs"), "runs", |run| {
        let [y, start, end, index] = wholes(run, "[y,xStart,xEnd,i]")?;
        set(canvas_rect([start, y, end, y], canvas)?, indexed(index)?)
    })?;
    each(input.get("indexedRows"), "indexedRows", |row| {
        let malformed = || expected("[y,xStart,[i,…]]", row);
        let Some([y, start, Value::Array(indices)]) = row.as_array().map(Vec::as_slice) else {
            return Err(malformed());
        };
        let (y, start) = whole(y).zip(whole(start)).ok_or_else(malformed)?;
        indices.iter().zip(0..).try_for_each(|(index, offset)| {
            let x = start.saturating_add(offset);
            set(canvas_rect([x, y, x, y], canvas)?, indexed(whole(index).ok_or_else(malformed)?)?)
        })
    })?;
    each(input.get("rectangles"), "rectangles", |rectangle| {
        let [x_min, y_min, x_max, y_max, index] = wholes(rectangle, "[xMin,yMin,xMax,yMax,i]")?;
        set(canvas_rect([x_min, y_min, x_max, y_max], canvas)?, indexed(index)?)
    })?;
    Ok(image)
}

pub type Pixel = (Point, Color);

fn adjoins((left, _): &Pixel, (right, _): &Pixel) -> bool {
    *right == *left + point(1, 0)
}

fn extent(run: &[Pixel]) -> [i32; 3] {
    [-run[0].0.y, run[0].0.x, run[run.len() - 1].0.x]
}

pub fn cleared_runs(pixels: &[Pixel]) -> Vec<[i32; 3]> {
    pixels.chunk_by(adjoins).map(extent).collect()
}

/// Pixels in reading order, in the shortest of the three encodings.
pub fn encode(pixels: &[Pixel]) -> Fields {
    let mut palette: Vec<Color> = Vec::new();
    for (_, color) in pixels {
        if !palette.contains(color) {
            palette.push(*color);
        }
    }
    let index = |(_, color): &Pixel| palette.iter().position(|listed| listed == color).unwrap_or(0) as i32;
    let group = |color: &Color| {
        let coordinates: Vec<_> =
            pixels.iter().filter(|(_, own)| own == color).map(|(at, _)| [at.x, -at.y]).collect();
        json!({"color": hex(*color), "coordinates": coordinates})
    };
    let runs = pixels.chunk_by(|left, right| adjoins(left, right) && left.1 == right.1);
    let runs = runs.map(|run| json!([&extent(run)[..], &[index(&run[0])]].concat()));
    let rows = pixels
        .chunk_by(adjoins)
        .map(|row| json!([-row[0].0.y, row[0].0.x, row.iter().map(index).collect::<Vec<_>>()]));
    let candidates: [(&str, &str, Vec<Value>); 3] = [
        ("color_groups_v1", "groups", palette.iter().map(group).collect()),
        ("palette_row_runs_v1", "runs", runs.collect()),
        ("palette_indexed_rows_v1", "indexedRows", rows.collect()),
    ];
    let written = candidates.into_iter().map(|(encoding, name, elements)| {
        let mut fields = Fields::default();
        fields.always("encoding", encoding);
        if name != "groups" {
            fields.always("runPalette", palette.iter().copied().map(hex).collect::<Vec<_>>());
        }
        fields.always(name, elements);
        fields
    });
    written.min_by_key(Fields::size).unwrap_or_default()
}
