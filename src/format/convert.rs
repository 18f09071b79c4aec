//! Applies the import options to a decoded file: size, colours, and cutting into frames.

use super::budget::check_frames;
use super::{Decoded, Progress, reduce};
use crate::color::Color;
use crate::document::exchange::{Cutting, ImportOptions, ImportReport, Imported, Reduction};
use crate::document::{Cel, Document, Image, Inventory, MAX_SIDE, MAX_SWATCHES, Place, check_canvas};
use crate::error::Result;
use crate::geometry::{Rect, point};
use crate::{ensure, error};
use std::collections::{BTreeMap, BTreeSet};

/// A picture with more colours is resampled as a photo, by averaging; pixel art keeps its colours.
const PHOTO_COLORS: usize = 256;
const MAX_UPSCALE: i32 = 64;
const PALETTE_SAMPLES: u64 = 1 << 22;
const MAX_CONVERTED_PIXELS: u64 = 1 << 26;

pub fn convert(
    mut decoded: Decoded,
    layered: bool,
    options: &ImportOptions,
    progress: Progress,
) -> Result<Imported> {
    let source = decoded.document.bounds;
    let source_size = [source.width(), source.height()];
    let upscale = if layered { 1 } else { upscale(&decoded.document) };
    let longest = source.width().max(source.height());
    let fitted = source_size.map(|side| (side * MAX_SIDE / longest).max(1));
    let shrunk = (options.shrink_to_fit && longest > MAX_SIDE && options.cutting.is_none()).then_some(fitted);
    if let Some([width, height]) = options.size.or(shrunk).filter(|size| *size != source_size) {
        ensure!(width.min(height) >= 1, InvalidInput, "The size must be at least 1×1.");
        let bounds = Rect::sized(point(0, 0), width.min(1 << 20), height.min(1 << 20));
        check_canvas(bounds)?;
        map_cels(&mut decoded.document, bounds, progress, |image| resample(&image, width, height))?;
    }
    reduce_colors(&mut decoded.document, options, progress)?;
    if let Some(cutting) = options.cutting {
        decoded = cut(decoded, cutting)?;
    }
    let Decoded { mut document, notices, .. } = decoded;
    check_canvas(document.bounds)
        .map_err(|cause| error!(LimitExceeded, "{} Give a size to shrink it.", cause.message))?;
    document.validate()?;
    Inventory::of(&document).check_limits()?;
    let tiles = distinct_cels(&document).into_iter().flat_map(|cel| cel.tiles().values());
    let runs = tiles.flat_map(|tile| tile.pixels().chunk_by(|left, right| left == right));
    let colors = distinct_colors(runs.map(|run| run[0]).collect());
    if !layered && (1..=PHOTO_COLORS.min(MAX_SWATCHES)).contains(&colors.len()) {
        let mut palette = colors.clone();
        palette.sort_unstable_by_key(|color| (color.lightness(), *color));
        document.structure_mut().palette = palette;
    }
    Ok(Imported {
        document,
        report: ImportReport { source_size, upscale, colors: colors.len(), layered, notices },
    })
}

/// In place, since a map of a photo's millions of colours is larger than the photo.
fn distinct_colors(mut pixels: Vec<Color>) -> Vec<Color> {
    pixels.retain(|color| !color.is_empty());
    pixels.sort_unstable();
    pixels.dedup();
    pixels
}

fn distinct_cels(document: &Document) -> Vec<&Cel> {
    let mut seen = BTreeSet::new();
    document.cels().map(|(_, cel)| cel).filter(|cel| seen.insert(cel.id())).collect()
}

/// Replaces each cel by a picture made from it, and the canvas by `bounds`. Shared cels stay shared.
pub fn map_cels(
    document: &mut Document,
    bounds: Rect,
    progress: Progress,
    change: impl Fn(Image) -> Image,
) -> Result<()> {
    let source = document.clone();
    let count = distinct_cels(&source).len();
    let fits = bounds.area() * count as u64 <= MAX_CONVERTED_PIXELS
        && source.bounds.area() * count as u64 <= MAX_CONVERTED_PIXELS * 16;
    ensure!(
        fits,
        LimitExceeded,
        "At that size the layers and frames come to over 256 MiB. Use a smaller size."
    );
    let mut done = BTreeMap::new();
    for (place, cel) in source.cels() {
        progress(done.len() as f64 / count as f64);
        let changed = done.entry(cel.id()).or_insert_with(|| Cel::from(&change(cel.image(source.bounds))));
        document.set_cel(place, changed.clone());
    }
    document.structure_mut().bounds = bounds;
    Ok(())
}

fn greatest_common_divisor(first: i32, second: i32) -> i32 {
    if second == 0 { first } else { greatest_common_divisor(second, first % second) }
}

/// The largest block size on whose grid every change of colour falls.
fn upscale(document: &Document) -> i32 {
    let bounds = document.bounds;
    let (mut block, mut has_edges) = (greatest_common_divisor(bounds.width(), bounds.height()), false);
    for cel in distinct_cels(document) {
        let mut above: Vec<Color> = Vec::new();
        for y in bounds.rows() {
            if block == 1 {
                return 1;
            }
            let row = cel.image(Rect { top: y, bottom: y, ..bounds }).pixels;
            let columns = (1..).zip(row.windows(2)).filter(|(_, pair)| pair[0] != pair[1]).map(|(x, _)| x);
            for edge in columns.chain((y > 0 && row != above).then_some(y)) {
                (block, has_edges) = (greatest_common_divisor(edge, block), true);
            }
            above = row;
        }
    }
    if has_edges && block <= MAX_UPSCALE { block } else { 1 }
}

fn resample(image: &Image, width: i32, height: i32) -> Image {
    let (from_width, from_height) = (image.bounds.width(), image.bounds.height());
    let mut colors = BTreeSet::new();
    let is_photo = image.pixels.iter().any(|color| colors.insert(*color) && colors.len() > PHOTO_COLORS);
    if !is_photo || width > from_width || height > from_height {
        return image.resized(width, height);
    }
    Image::from_fn(Rect::sized(point(0, 0), width, height), |at| {
        let corner = |at: crate::geometry::Point| {
            image.bounds.origin() + point(at.x * from_width / width, at.y * from_height / height)
        };
        let block = Rect::between(corner(at), corner(at + point(1, 1)) - point(1, 1));
        // Weighted by alpha, so that empty pixels do not darken edges.
        let mut sums = [0_u64; 4];
        for [red, green, blue, alpha] in block.points().map(|at| image.pixel(at).channels().map(u64::from)) {
            sums = [sums[0] + red * alpha, sums[1] + green * alpha, sums[2] + blue * alpha, sums[3] + alpha];
        }
        let mean = |sum: u64, count: u64| ((sum + count / 2) / count.max(1)) as u8;
        Color::new([
            mean(sums[0], sums[3]),
            mean(sums[1], sums[3]),
            mean(sums[2], sums[3]),
            mean(sums[3], block.area()),
        ])
    })
}

fn reduce_colors(document: &mut Document, options: &ImportOptions, progress: Progress) -> Result<()> {
    let palette: Vec<Color> = match &options.reduction {
        Reduction::None => return Ok(()),
        Reduction::Palette(colors) => colors.iter().copied().filter(|color| !color.is_empty()).collect(),
        Reduction::Count(count) => {
            let cels = distinct_cels(document);
            let tiles = || cels.iter().flat_map(|cel| cel.tiles().values());
            let stride = (tiles().count() as u64 * 4096).div_ceil(PALETTE_SAMPLES).max(1) as usize | 1;
            let mut own = BTreeSet::new();
            let mut pixels = tiles().flat_map(|tile| tile.pixels()).filter(|color| !color.is_empty());
            if !pixels.any(|color| own.insert(*color) && own.len() > usize::from(*count)) {
                return Ok(());
            }
            let samples: Vec<Color> = tiles()
                .flat_map(|tile| tile.pixels())
                .filter(|color| !color.is_empty())
                .step_by(stride)
                .copied()
                .collect();
            reduce::palette_for(&samples, *count)
        }
    };
    ensure!(!palette.is_empty(), InvalidInput, "The palette has no colours to reduce to.");
    map_cels(document, document.bounds, progress, |mut image| {
        reduce::remap(&mut image, &palette, options.dither);
        image
    })
}

fn cut(sheet: Decoded, Cutting { cell, offset, spacing }: Cutting) -> Result<Decoded> {
    let Decoded { document: sheet, notices, .. } = sheet;
    ensure!(
        sheet.frames.len() == 1,
        InvalidInput,
        "The file has frames already, so it cannot be cut into cells."
    );
    let sane = cell.iter().all(|side| (1..=MAX_SIDE).contains(side))
        && offset.iter().chain(&spacing).all(|gap| (0..=MAX_SIDE).contains(gap));
    ensure!(sane, InvalidInput, "A cell is 1 to {MAX_SIDE} a side; offset and spacing are 0 to {MAX_SIDE}.");
    let size = [sheet.bounds.width(), sheet.bounds.height()];
    let [columns, rows] =
        [0, 1].map(|axis| (size[axis] - offset[axis] + spacing[axis]).max(0) / (cell[axis] + spacing[axis]));
    ensure!(
        columns > 0 && rows > 0,
        InvalidInput,
        "No {}×{} cell fits in the {}×{} picture. Use a smaller cell.",
        cell[0],
        cell[1],
        size[0],
        size[1]
    );
    check_frames((columns * rows) as usize)?;
    let mut decoded = Decoded { notices, ..Decoded::new(Rect::sized(point(0, 0), cell[0], cell[1])) };
    decoded.document.structure_mut().layers = sheet.layers.clone();
    decoded.document.structure_mut().palette = sheet.palette.clone();
    let painted = |cel: &Cel, region: Rect| cel.select(region, |color| !color.is_empty()).count();
    let mut left_out: usize = sheet.cels().map(|(_, cel)| painted(cel, sheet.bounds)).sum();
    for at in Rect::sized(point(0, 0), columns, rows).points() {
        let corner =
            point(offset[0] + at.x * (cell[0] + spacing[0]), offset[1] + at.y * (cell[1] + spacing[1]));
        let region = Rect::sized(sheet.bounds.origin() + corner, cell[0], cell[1]);
        let frame = decoded.add_frame(0);
        for (place, cel) in sheet.cels() {
            left_out -= painted(cel, region);
            decoded.set_cel(Place { frame, ..place }, Cel::from(&cel.image(region).placed(point(0, 0))))?;
        }
    }
    if left_out > 0 {
        decoded.notice(format!(
            "{} outside the cells {} left out.",
            crate::error::counted(left_out, "painted pixel"),
            if left_out == 1 { "was" } else { "were" }
        ));
    }
    Ok(decoded)
}
