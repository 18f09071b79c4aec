//! What an agent is shown: frames enlarged on a neutral ground, with their numbers and a grid's coordinates.

use crate::agent::Fields;
use crate::agent::input::Input;
use crate::annotation::{GAP, LINE_HEIGHT, SURROUND, on_ground, write};
use crate::color::{Blend, Color};
use crate::document::{Document, FrameId, Image, MAX_SIDE};
use crate::edit::Session;
use crate::error;
use crate::error::Result;
use crate::geometry::{Rect, point};
use serde_json::json;
use std::collections::BTreeSet;

/// `look` shows all of a canvas up to this side, and of a larger one this much around the change.
const SMALL_CANVAS: i32 = 256;
const CONTEXT: i32 = 8;
const MAX_FRAMES: usize = 64;
/// The longer side is enlarged to at least the first, and is at most about the second.
const SIDES: [i32; 2] = [512, 1024];
const LINE: Color = Color::rgb(0x00e5ff);
/// The room for a coordinate.
const NUMBER_WIDTH: i32 = 52;

#[derive(Default)]
pub struct PictureGuides {
    pub grid: Option<i32>,
    pub is_tiled: bool,
}

impl PictureGuides {
    pub fn of(input: Input) -> Result<Self> {
        let grid = input.integer("grid", 1..=MAX_SIDE.into())?.map(|grid| grid as i32);
        Ok(Self { grid, is_tiled: input.flag("tiled")? })
    }
}

/// For `view`. With no region given, a sized canvas shows whole.
pub fn of_view(
    document: &Document,
    input: Input,
    region: Option<Rect>,
    frames: &[FrameId],
    fields: &mut Fields,
) -> Result<Vec<u8>> {
    let region = if document.open || input.has("region") { region } else { None };
    of_region(document, region, frames, &PictureGuides::of(input)?, fields)
}

/// For `look`: the frames that have changed since a revision.
pub fn of_change(session: &Session, since: u64, fields: &mut Fields) -> Result<Vec<u8>> {
    let document = session.document();
    let patches = || session.editor.journal().known_after(since).map(|entry| &entry.patch);
    let changed: BTreeSet<FrameId> =
        patches().flat_map(|patch| &patch.cels).map(|change| change.place.frame).collect();
    let is_shown =
        |frame: &FrameId| changed.contains(frame) || (changed.is_empty() && *frame == session.place.frame);
    let frames = Vec::from_iter(document.frame_ids().filter(is_shown));
    let area = Rect::around(patches().filter_map(|patch| patch.tally().bounds))
        .or_else(|| document.stage(frames.iter().copied()));
    let is_large = document.bounds.width().max(document.bounds.height()) > SMALL_CANVAS;
    let region =
        if is_large { area.and_then(|area| area.grown(CONTEXT).intersect(document.bounds)) } else { None };
    of_region(document, region, &frames, &PictureGuides::default(), fields)
}

fn of_region(
    document: &Document,
    region: Option<Rect>,
    frames: &[FrameId],
    guides: &PictureGuides,
    fields: &mut Fields,
) -> Result<Vec<u8>> {
    let canvas = document.bounds;
    let region = region.map_or(Some(canvas), |region| region.intersect(canvas));
    let region =
        region.ok_or_else(|| error!(InvalidInput, "region: it lies outside the canvas, {canvas}."))?;
    fields.warn(
        (frames.len() > MAX_FRAMES).then(|| format!("The picture has only the first {MAX_FRAMES} frames.")),
    );
    let (bytes, zoom) = render(document, &frames[..frames.len().min(MAX_FRAMES)], region, guides)?;
    fields.always("view", json!({"region": region, "zoom": (zoom * 100.0).round() / 100.0}));
    Ok(bytes)
}

/// A PNG, and how many of its pixels one of the document's takes.
fn render(
    document: &Document,
    frames: &[FrameId],
    region: Rect,
    marks: &PictureGuides,
) -> Result<(Vec<u8>, f64)> {
    let count = frames.len() as i32;
    let repeats = if marks.is_tiled { 3 } else { 1 };
    let [width, height] = [region.width(), region.height()].map(|side| side * repeats);
    let extent = |columns: i32| (columns * width).max((count + columns - 1) / columns * height);
    // One row reads best, unless more rows are much larger.
    let best = (1..=count).min_by_key(|columns| extent(*columns)).unwrap_or(1);
    let columns = if extent(count) <= 2 * extent(best) { count.max(1) } else { best };
    let least = if count > 1 { SIDES[1] * 3 / 4 } else { SIDES[0] };
    let factor = ((least + extent(columns) - 1) / extent(columns)).min(SIDES[1] / extent(columns)).max(1);
    let divisor = (extent(columns) + SIDES[1] - 1) / SIDES[1];
    let on_screen = |length: i32| (length * factor + divisor - 1) / divisor;
    let margin = point(
        if marks.grid.is_some() { NUMBER_WIDTH } else { 0 },
        LINE_HEIGHT * (i32::from(marks.grid.is_some()) + i32::from(count > 1)),
    );
    let pitch = margin + point(on_screen(width) + GAP, on_screen(height) + GAP);
    let whole =
        Rect::sized(point(0, 0), columns * pitch.x + GAP, (count + columns - 1) / columns * pitch.y + GAP);
    let mut image = Image::from_fn(whole, |_| SURROUND);
    for (frame, index) in frames.iter().zip(0..) {
        let corner = point(GAP + index % columns * pitch.x, GAP + index / columns * pitch.y);
        let art = document.stack(*frame).image(region);
        let cell = Rect::sized(corner + margin, on_screen(width), on_screen(height));
        for at in cell.points() {
            let offset = at - cell.origin();
            let color = art.pixel(
                region
                    .wrap(region.origin() + point(offset.x * divisor / factor, offset.y * divisor / factor)),
            );
            image.set(at, on_ground(color, offset));
        }
        if count > 1 {
            write(&mut image, corner + point(margin.x, 2), &(document.frame_index(*frame)? + 1).to_string());
        }
        if let Some(spacing) = marks.grid {
            draw_grid(&mut image, cell, region, spacing, &on_screen);
        }
    }
    Ok((crate::format::picture_as_png(image)?, f64::from(factor) / f64::from(divisor)))
}

/// A line lies before each pixel whose coordinate is a multiple. It has a number where there is room.
fn draw_grid(image: &mut Image, cell: Rect, region: Rect, spacing: i32, on_screen: &dyn Fn(i32) -> i32) {
    for (is_upright, coordinates) in [(true, region.columns()), (false, region.rows())] {
        let start = *coordinates.start();
        let mut free_from = 0;
        for coordinate in coordinates.filter(|coordinate| coordinate % spacing == 0) {
            let along = on_screen(coordinate - start);
            let text = coordinate.to_string();
            let (line, words, room) = match is_upright {
                true => (
                    Rect { left: cell.left + along, right: cell.left + along, ..cell },
                    point(along, 2 - LINE_HEIGHT),
                    12 * text.len() as i32 + GAP,
                ),
                false => (
                    Rect { top: cell.top + along, bottom: cell.top + along, ..cell },
                    point(-4 - 12 * text.len() as i32, along),
                    LINE_HEIGHT,
                ),
            };
            line.points().for_each(|at| image.set(at, Blend::Normal.apply(image.pixel(at), LINE, 140)));
            if along >= free_from {
                write(image, cell.origin() + words, &text);
                free_from = along + room;
            }
        }
    }
}
