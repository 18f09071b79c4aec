//! What an agent is shown: frames enlarged on a neutral ground, with their numbers and a grid's coordinates.

use crate::agent::Fields;
use crate::agent::input::{Input, color};
use crate::agent::studio::layer_named;
use crate::annotation::{GAP, LETTER_WIDTH, LINE_HEIGHT, SURROUND, on_ground, write};
use crate::color::{Blend, Color};
use crate::document::exchange::{Export, FileFormat};
use crate::document::{Document, FrameId, Image, MAX_SIDE};
use crate::edit::Session;
use crate::error::{Result, quoted};
use crate::geometry::{Rect, point};
use crate::{ensure, error};
use serde_json::json;
use std::collections::BTreeSet;

/// `look` shows all of a canvas up to this side, and of a larger one this much around the change.
const SMALL_CANVAS: i32 = 256;
const CONTEXT: i32 = 8;
const MAX_FRAMES: usize = 64;
/// The longer side is enlarged to at least the first, and is at most about the second.
const SIDES: [i32; 2] = [512, 1024];
const ONION_TINT: Color = Color::rgb(0xff3040);
const LINE: Color = Color::rgb(0x00e5ff);
/// The room for a coordinate.
const NUMBER_WIDTH: i32 = 52;

#[derive(Default)]
pub struct PictureGuides {
    pub grid: Option<i32>,
    pub is_tiled: bool,
    /// In place of the checkered ground.
    pub background: Option<Color>,
}

impl PictureGuides {
    pub fn of(input: Input) -> Result<Self> {
        let grid = input.integer("grid", 1..=MAX_SIDE.into())?.map(|grid| grid as i32);
        Ok(Self { grid, is_tiled: input.flag("tiled")?, background: input.read("background", color)? })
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
    let layer =
        input.text("layer")?.filter(|name| *name != "*").map(|name| layer_named(document, name)).transpose();
    let layers = Vec::from_iter(layer.map_err(|error| error.within("layer"))?);
    let chosen =
        Export { format: FileFormat::Png, layers, ..Export::whole(document) }.chosen_layers(document);
    let document = &chosen.in_variant(input.text("variant")?)?;
    let guides = &PictureGuides::of(input)?;
    if let Some(name) = input.text("slice")? {
        let (size, pictures) = stretched(
            document,
            name,
            input.size("size", 1..=SIDES[1])?,
            &frames[..frames.len().min(MAX_FRAMES)],
        )?;
        let (bytes, zoom) = render(size, pictures.len(), &|index| pictures[index].clone(), guides)?;
        fields.always(
            "view",
            json!({"size": [size.width(), size.height()], "zoom": (zoom * 100.0).round() / 100.0}),
        );
        return Ok(bytes);
    }
    ensure!(!input.has("size"), InvalidInput, "size: it is for a slice, which it stretches. Give slice too.");
    of_region(document, region, frames, (guides, input.flag("onion")?), fields)
}

/// A slice at another size, with the number of each frame.
fn stretched(
    document: &Document,
    name: &str,
    size: Option<[i32; 2]>,
    frames: &[FrameId],
) -> Result<(Rect, Vec<(usize, Image)>)> {
    let slice = document.slices.iter().find(|slice| slice.name == name);
    let slice = slice.ok_or_else(|| {
        error!(NotFound, "slice: there is no slice {}. document info has the names.", quoted(name))
    })?;
    let mut pictures: Vec<(usize, Image)> = Vec::new();
    for frame in frames {
        let index = document.frame_index(*frame)?;
        let Some(shape) = slice.shape_at(&document.frames, index) else { continue };
        let own = pictures.first().map_or(shape.bounds, |(_, first)| first.bounds);
        let size = size.unwrap_or([own.width(), own.height()].map(|side| side.min(SIDES[1])));
        let art =
            document.stack(*frame).image(shape.bounds.intersect(document.bounds).unwrap_or(document.bounds));
        pictures.push((index + 1, shape.stretched(&art, size)));
    }
    let (_, first) =
        pictures.first().ok_or_else(|| error!(NotFound, "slice: {} is not in that frame.", quoted(name)))?;
    Ok((first.bounds, pictures))
}

/// The frame before shows faintly in red, wherever this one is empty.
fn over_onion_skin(mut art: Image, earlier: &Image) -> Image {
    for (color, earlier) in art.pixels.iter_mut().zip(&earlier.pixels) {
        if color.is_empty() && !earlier.is_empty() {
            *color = Blend::Normal.apply(*earlier, ONION_TINT, 150).with_alpha(120);
        }
    }
    art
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
    let area = Rect::around(patches().filter_map(|patch| patch.area()))
        .or_else(|| document.stage(frames.iter().copied()));
    let is_large = document.bounds.width().max(document.bounds.height()) > SMALL_CANVAS;
    let region =
        if is_large { area.and_then(|area| area.grown(CONTEXT).intersect(document.bounds)) } else { None };
    of_region(document, region, &frames, (&PictureGuides::default(), false), fields)
}

fn of_region(
    document: &Document,
    region: Option<Rect>,
    frames: &[FrameId],
    (guides, has_onion_skin): (&PictureGuides, bool),
    fields: &mut Fields,
) -> Result<Vec<u8>> {
    let canvas = document.bounds;
    let region = region.map_or(Some(canvas), |region| region.intersect(canvas));
    let region =
        region.ok_or_else(|| error!(InvalidInput, "region: it lies outside the canvas, {canvas}."))?;
    fields.warn(
        (frames.len() > MAX_FRAMES).then(|| format!("The picture has only the first {MAX_FRAMES} frames.")),
    );
    let positions = frames.iter().map(|frame| document.frame_index(*frame)).collect::<Result<Vec<_>>>()?;
    let art = |position: usize| document.stack(document.frames[position].id).image(region);
    let picture = |index: usize| {
        // The first of a strip follows its last.
        let earlier = match positions[..] {
            [only] => only.checked_sub(1),
            _ => Some(positions[(index + positions.len() - 1) % positions.len()]),
        };
        let own = art(positions[index]);
        let skin = earlier.filter(|_| has_onion_skin).map(art);
        (positions[index] + 1, skin.iter().fold(own, over_onion_skin))
    };
    let (bytes, zoom) = render(region, frames.len().min(MAX_FRAMES), &picture, guides)?;
    fields.always("view", json!({"region": region, "zoom": (zoom * 100.0).round() / 100.0}));
    Ok(bytes)
}

/// `picture` gives each frame's number and its art. Returns a PNG, and how many of its pixels one of the document's takes.
fn render(
    region: Rect,
    count: usize,
    picture: &dyn Fn(usize) -> (usize, Image),
    marks: &PictureGuides,
) -> Result<(Vec<u8>, f64)> {
    let count = count as i32;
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
    for index in 0..count {
        let corner = point(GAP + index % columns * pitch.x, GAP + index / columns * pitch.y);
        let (number, art) = picture(index as usize);
        let cell = Rect::sized(corner + margin, on_screen(width), on_screen(height));
        for at in cell.points() {
            let offset = at - cell.origin();
            let color = art.pixel(
                region
                    .wrap(region.origin() + point(offset.x * divisor / factor, offset.y * divisor / factor)),
            );
            let seen = marks.background.map_or(color, |ground| Blend::Normal.apply(ground, color, 255));
            image.set(at, on_ground(seen, offset));
        }
        if count > 1 {
            write(&mut image, corner + point(margin.x, 2), &number.to_string());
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
                    LETTER_WIDTH * text.len() as i32 + GAP,
                ),
                false => (
                    Rect { top: cell.top + along, bottom: cell.top + along, ..cell },
                    point(-4 - LETTER_WIDTH * text.len() as i32, along),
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
