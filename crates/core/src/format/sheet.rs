//! A sprite sheet: one PNG, and an atlas in the JSON form that Aseprite exports and engines read.

use crate::color::Color;
use crate::document::exchange::{Export, Layout, check_sheet};
use crate::document::{Document, Image, Slice, SliceShape, Tag, unused_name};
use crate::error::Result;
use crate::geometry::{Point, Rect, point};
use serde_json::{Map, Value, json};
use std::collections::HashMap;

/// The one animation of a sheet that has no tags.
const UNTAGGED: &str = "all";

struct SheetEntry {
    /// The part of the frame that is on the sheet.
    part: Rect,
    /// The first frame that has the same rectangle.
    original: usize,
    corner: Point,
}

pub struct SpriteSheet {
    entries: Vec<SheetEntry>,
    pub size: [i32; 2],
}

/// For each frame, the first of the outermost tag that it is in, or of the untagged run.
fn run_starts(document: &Document) -> Vec<usize> {
    let lanes = document.tag_lanes();
    let outermost = |index: usize| {
        document
            .tags
            .iter()
            .zip(&lanes)
            .filter(|(tag, _)| tag.frames().contains(&index))
            .min_by_key(|(_, lane)| **lane)
            .map(|(tag, _)| tag.id)
    };
    let frames = Vec::from_iter(0..document.frames.len());
    frames
        .chunk_by(|left, right| outermost(*left) == outermost(*right))
        .flat_map(|run| run.iter().map(|_| run[0]))
        .collect()
}

impl SpriteSheet {
    /// `document` holds only the exported frames.
    pub fn lay_out(document: &Document, export: &Export, picture: &dyn Fn(usize) -> Image) -> Result<Self> {
        let options = &export.sheet;
        let whole = Rect::sized(point(0, 0), export.size[0], export.size[1]);
        let mut seen = HashMap::new();
        let entry = |index: usize| {
            let image = (options.trim || options.share).then(|| picture(index));
            // An engine needs a rectangle for a blank frame too.
            let part = image
                .as_ref()
                .filter(|_| options.trim)
                .map_or(whole, |image| image.painted().bounds().unwrap_or([0; 4].into()));
            let content = image
                .filter(|_| options.share)
                .map(|image| (part.width(), xxhash_rust::xxh3::xxh3_128(image.cropped(part).bytes())));
            SheetEntry {
                part,
                original: content.map_or(index, |content| *seen.entry(content).or_insert(index)),
                corner: Point::default(),
            }
        };
        let mut entries: Vec<SheetEntry> = (0..export.frames.len()).map(entry).collect();
        let margin = 2 * options.extrude + export.padding;
        let sizes: Vec<[i32; 2]> =
            entries.iter().map(|entry| [entry.part.width() + margin, entry.part.height() + margin]).collect();
        let mut placed: Vec<usize> =
            (0..entries.len()).filter(|index| entries[*index].original == *index).collect();
        let largest = [0, 1].map(|axis| sizes.iter().map(|size| size[axis]).max().unwrap_or(1));
        let rows: Vec<&[usize]> = match options.layout {
            Layout::Grid => placed
                .chunks(
                    Export { frames: export.frames[..placed.len()].to_vec(), ..export.clone() }.grid()[0]
                        as usize,
                )
                .collect(),
            Layout::Tags => {
                let starts = run_starts(document);
                placed.chunk_by(move |left, right| starts[*left] == starts[*right]).collect()
            }
            Layout::Packed => {
                placed.sort_by_key(|index| std::cmp::Reverse(sizes[*index][1]));
                let area: i64 = placed
                    .iter()
                    .map(|index| i64::from(sizes[*index][0]) * i64::from(sizes[*index][1]))
                    .sum();
                let width = (area.isqrt() as i32).max(largest[0]);
                let mut used = 0;
                placed
                    .split_inclusive(|index| {
                        used += sizes[*index][0];
                        used >= width && std::mem::take(&mut used) > 0
                    })
                    .collect()
            }
        };
        let (mut right, mut top) = (0, 0);
        for row in rows {
            let room = |index: &usize| if options.layout == Layout::Packed { sizes[*index] } else { largest };
            let mut left = 0;
            for index in row {
                entries[*index].corner = point(left + options.extrude, top + options.extrude);
                left += room(index)[0];
            }
            (right, top) = (right.max(left), top + row.iter().map(|index| room(index)[1]).max().unwrap_or(0));
        }
        let size = [right - export.padding, top - export.padding];
        check_sheet(size).map(|()| Self { entries, size })
    }

    pub fn picture(&self, export: &Export, frame: &dyn Fn(usize) -> Image) -> Image {
        let mut sheet = Image::blank(Rect::sized(point(0, 0), self.size[0], self.size[1]));
        for (index, entry) in
            self.entries.iter().enumerate().filter(|(index, entry)| entry.original == *index)
        {
            let image = frame(index).cropped(entry.part).placed(entry.corner);
            let Rect { left, top, right, bottom } = image.bounds;
            let extruded = |at: Point| image.pixel(point(at.x.clamp(left, right), at.y.clamp(top, bottom)));
            sheet.paste(&if export.sheet.extrude == 0 {
                image.clone()
            } else {
                Image::from_fn(image.bounds.grown(export.sheet.extrude), extruded)
            });
        }
        sheet
    }

    /// Frames are named by number from 0, which Phaser needs. `animations` is for PixiJS.
    pub fn atlas(&self, document: &Document, export: &Export, image_name: &str) -> Value {
        let [width, height] = export.size;
        let name = |index: usize| format!("{}{index}", export.sheet.prefix);
        let frames = document.frames.iter().zip(&self.entries).enumerate().map(
            |(index, (frame, SheetEntry { part, original, .. }))| {
                let entry = json!({
                    "frame": sides(Rect::sized(self.entries[*original].corner, part.width(), part.height())),
                    "rotated": false,
                    "trimmed": export.size != [part.width(), part.height()],
                    "spriteSourceSize": sides(*part),
                    "sourceSize": {"w": width, "h": height},
                    "duration": frame.duration,
                });
                (name(index), entry)
            },
        );
        let whole = [Tag::new(0, UNTAGGED, 0, document.frames.len() - 1)];
        let tags = if document.tags.is_empty() { &whole[..] } else { &document.tags };
        let mut animations = Map::new();
        for tag in tags {
            let frames = document.playback(tag.frames(), Some(tag)).frames.into_iter().map(name);
            animations.insert(unused_name(&tag.name, |name| animations.contains_key(name)), frames.collect());
        }
        let mut meta = json!({
            "app": "Pixel Duet",
            "image": image_name,
            "format": "RGBA8888",
            "size": {"w": self.size[0], "h": self.size[1]},
            "scale": "1",
            "frameTags": tags.iter().map(tag_entry).collect::<Vec<_>>(),
        });
        if !document.slices.is_empty() {
            meta["slices"] =
                document.slices.iter().map(|slice| slice_entry(document, export, slice)).collect();
        }
        json!({"frames": frames.collect::<Map<_, _>>(), "animations": animations, "meta": meta})
    }
}

fn sides(rect: Rect) -> Value {
    json!({"x": rect.left, "y": rect.top, "w": rect.width(), "h": rect.height()})
}

fn with_color(mut entry: Value, color: Option<Color>) -> Value {
    if let Some(color) = color {
        entry["color"] = format!("#{:08x}", u32::from_be_bytes(color.channels())).into();
    }
    entry
}

fn tag_entry(tag: &Tag) -> Value {
    let mut entry =
        json!({"name": tag.name, "from": tag.first, "to": tag.last, "direction": tag.direction.name()});
    if tag.repeat > 0 {
        // Aseprite writes it as text, so that is what importers parse.
        entry["repeat"] = tag.repeat.to_string().into();
    }
    with_color(entry, tag.color)
}

/// In the pixels of an untrimmed frame.
fn slice_entry(document: &Document, export: &Export, slice: &Slice) -> Value {
    let region = export.region;
    let scaled =
        |at: Point| point(at.x * export.size[0] / region.width(), at.y * export.size[1] / region.height());
    let scaled_sides = |rect: Rect| {
        let corner = scaled(rect.origin());
        let size = scaled(point(rect.width(), rect.height()));
        json!({"x": corner.x, "y": corner.y, "w": size.x, "h": size.y})
    };
    let key = |(index, shape): (usize, Option<SliceShape>)| {
        let Some(SliceShape { bounds, center, pivot }) = shape else {
            return json!({"frame": index, "bounds": {"x": 0, "y": 0, "w": 0, "h": 0}});
        };
        let mut key = json!({"frame": index, "bounds": scaled_sides(bounds.shifted(Point::default() - region.origin()))});
        if let Some(center) = center {
            key["center"] = scaled_sides(center);
        }
        if let Some(pivot) = pivot {
            key["pivot"] = json!(scaled(pivot));
        }
        key
    };
    let mut last = None;
    let keys = slice
        .shapes(&document.frames)
        .into_iter()
        .enumerate()
        .filter(|(_, shape)| std::mem::replace(&mut last, *shape) != *shape);
    with_color(json!({"name": slice.name, "keys": keys.map(key).collect::<Vec<_>>()}), slice.color)
}
