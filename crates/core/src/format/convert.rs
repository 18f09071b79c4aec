//! Applies the import options to a decoded file: size, colours, and cutting into frames.

use super::cut::cut;
use super::resample::{Blocks, PHOTO_COLORS, resample};
use super::{Decoded, Progress, reduce};
use crate::color::Color;
use crate::document::exchange::{ImportOptions, ImportReport, Imported, Reduction};
use crate::document::{
    Cel, CelSettings, ColorMode, Document, Image, Inventory, LayerKind, MAX_SIDE, check_canvas,
};
use crate::error::Result;
use crate::geometry::{Placement, Rect, point};
use crate::{ensure, error};
use std::collections::{BTreeMap, BTreeSet, HashMap};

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
    let blocks = if layered { None } else { Blocks::detect(&distinct_cels(&decoded.document), source) };
    let longest = source.width().max(source.height());
    let fitted = source_size.map(|side| (side * MAX_SIDE / longest).max(1));
    let shrunk = (options.shrink_to_fit && longest > MAX_SIDE && options.cutting.is_none()).then_some(fitted);
    let resized = options.size.or(shrunk).filter(|size| *size != source_size);
    if resized.is_some() || options.cutting.is_some() || options.reduction != Reduction::None {
        // Resampling makes new colours, and a picture's palette is not missed as a sprite's is.
        if !layered && decoded.has_palette {
            decoded.drop_palette();
        }
        for lost in make_plain(&mut decoded.document) {
            decoded.notice(lost);
        }
    }
    if let Some([width, height]) = resized {
        ensure!(width.min(height) >= 1, InvalidInput, "The size must be at least 1×1.");
        let bounds = Rect::sized(point(0, 0), width.min(1 << 20), height.min(1 << 20));
        check_canvas(bounds)?;
        map_cels(&mut decoded.document, bounds, progress, |image| match blocks {
            Some(blocks) if blocks.native_size() == [width, height] => blocks.native(&image),
            _ => resample(&image, width, height, options.averaged),
        })?;
    }
    reduce_colors(&mut decoded.document, options, progress)?;
    if let Some(cutting) = options.cutting {
        decoded = cut(decoded, cutting)?;
    }
    let Decoded { mut document, notices, losses, has_palette, ambiguous_gif, .. } = decoded;
    check_canvas(document.bounds)
        .map_err(|cause| error!(LimitExceeded, "{} Give a size to shrink it.", cause.message))?;
    document.validate()?;
    Inventory::of(&document).check_limits()?;
    let tiles = distinct_cels(&document).into_iter().flat_map(|cel| cel.tiles().values());
    let runs = tiles.flat_map(|tile| tile.pixels().chunk_by(|left, right| left == right));
    let colors = distinct_colors(runs.map(|run| run[0].looked_up(&document.palette)).collect());
    if !has_palette && (1..=PHOTO_COLORS).contains(&colors.len()) {
        let mut palette = colors.clone();
        palette.sort_unstable_by_key(|color| (color.lightness(), *color));
        document.structure_mut().palette = palette;
    }
    let report = ImportReport {
        source_size,
        upscale: blocks.map_or(1, |blocks| blocks.factor),
        native_size: blocks.map_or(source_size, Blocks::native_size),
        grid: None,
        ambiguous_gif,
        colors: colors.len(),
        layered,
        is_reduced: options.reduction != Reduction::None,
        notices,
        losses,
    };
    Ok(Imported { document, report })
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
    document.painted_cels().map(|(_, cel)| cel).filter(|cel| seen.insert(cel.id())).collect()
}

/// Makes an indexed document RGB.
pub fn look_up_entries(document: &mut Document) {
    let source = document.clone();
    let mut done = HashMap::new();
    for (home, cel) in source.painted_cels().filter(|(_, cel)| cel.is_coded()) {
        document.hold(home, cel.mapped(&mut done, |value| value.looked_up(&source.palette)));
    }
    if source.mode.transparent().is_some() {
        document.structure_mut().mode = ColorMode::Rgb;
    }
}

/// Leaves only layers of colours on the canvas, which is what can be resampled or cut. Returns what that lost.
pub fn make_plain(document: &mut Document) -> Vec<String> {
    let source = document.clone();
    look_up_entries(document);
    let colored = document.clone();
    let mut rendered = HashMap::new();
    let homes = colored.homes();
    for place in colored
        .cels()
        .filter(|(home, _)| home.as_sheet().is_none())
        .filter(|(home, _)| colored.layer(home.layer).is_ok_and(|layer| !layer.reference))
        .filter_map(|(home, _)| homes.places(home).pop())
    {
        let picture = colored.picture(place);
        document.set_cel(place, rendered.entry(picture.id()).or_insert_with(|| picture.rendered()).clone());
    }
    let structure = document.structure_mut();
    for layer in structure.layers.iter_mut().filter(|layer| layer.tileset().is_some()) {
        layer.kind = LayerKind::Pixels;
    }
    for (place, settings) in &source.cel_settings {
        structure.set_settings(
            *place,
            CelSettings { offset: Default::default(), kept: Default::default(), ..settings.clone() },
        );
    }
    structure.layers.iter_mut().for_each(|layer| layer.templates.clear());
    (structure.tilesets, structure.slices, structure.grid) = Default::default();
    document.conform();
    let is_beyond =
        |(_, cel): (_, &Cel)| cel.bounds().is_some_and(|painted| !source.bounds.encloses(painted));
    let losses = [
        (source.mode != document.mode, "indexed colour"),
        (!source.tilesets.is_empty(), "tilemaps"),
        (!source.slices.is_empty(), "slices"),
        (source.grid.is_some(), "the grid"),
        (source.art_cels().any(is_beyond), "pixels beyond the canvas"),
    ];
    let lost: Vec<&str> = losses.into_iter().filter(|(applies, _)| *applies).map(|(_, what)| what).collect();
    Vec::from_iter(
        (!lost.is_empty()).then(|| format!("Converting kept the picture, but not: {}.", lost.join(", "))),
    )
}

/// Replaces each cel of a plain document by a picture made from it, and the canvas by `bounds`. Shared cels stay shared.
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
    for (place, cel) in source.art_cels() {
        progress(done.len() as f64 / count as f64);
        let changed = done.entry(cel.id()).or_insert_with(|| Cel::from(&change(cel.image(source.bounds))));
        document.set_cel(place, changed.clone());
    }
    let structure = document.structure_mut();
    let whole = Placement::of(source.bounds)
        .sized([bounds.width(), bounds.height()])
        .shifted(bounds.origin() - source.bounds.origin());
    for [_, target] in structure.cel_settings.values_mut().filter_map(|settings| settings.stretch.as_mut()) {
        *target = Some(whole.bounds_of(*target)).filter(|target| target.within_limit()).unwrap_or(bounds);
    }
    structure.open &= structure.bounds == bounds;
    structure.bounds = bounds;
    Ok(())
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
        reduce::remap(&mut image, &palette, options.dither.then_some(4));
        image
    })
}
