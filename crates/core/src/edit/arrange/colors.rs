//! The palette, the colour mode and variants.

use crate::color::Color;
use crate::document::{
    Cel, ColorEncoder, ColorMode, Document, MAX_INDEXED, MAX_SWATCHES, Swaps, TILE_PIXELS,
};
use crate::edit::WorkMeter;
use crate::edit::slicer::share;
use crate::error::Result;
use crate::{ensure, error};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Replaces each value in the art. `change` is told whether it is on a background layer.
async fn map_values(
    document: &mut Document,
    only_entries: bool,
    meter: &WorkMeter,
    mut change: impl FnMut(Color, bool) -> Color,
) {
    let original = document.clone();
    let mut done = [HashMap::new(), HashMap::new()];
    let mut mapped = 0;
    let cels = Vec::from_iter(original.painted_cels().filter(|(_, cel)| !only_entries || cel.is_coded()));
    for (index, &(home, cel)) in cels.iter().enumerate() {
        let count = done[0].len() + done[1].len();
        let fresh = count - std::mem::replace(&mut mapped, count);
        meter.spend((fresh * TILE_PIXELS) as u64, share(index, cels.len())).await;
        let on_background =
            home.as_sheet().is_none() && original.layer(home.layer).is_ok_and(|layer| layer.background);
        document.hold(
            home,
            cel.mapped(&mut done[usize::from(on_background)], |value| change(value, on_background)),
        );
    }
}

/// How many pixels hold each value, with equal tiles counted once. It stops soon after there are `most` values.
fn values_in(document: &Document, most: usize) -> BTreeMap<Color, usize> {
    let (mut seen, mut counts) = (BTreeSet::new(), BTreeMap::new());
    let tiles = document.painted_cels().flat_map(|(_, cel)| Cel::tiles(cel).values());
    for tile in tiles.filter(|tile| seen.insert(tile.id())) {
        for run in tile.pixels().chunk_by(|left, right| left == right).filter(|run| !run[0].is_empty()) {
            *counts.entry(run[0]).or_default() += run.len();
        }
        if counts.len() > most {
            break;
        }
    }
    counts
}

/// How many pixels have each colour, in all cels and tiles. It stops soon after there are more than a palette holds.
pub fn color_counts(document: &Document) -> BTreeMap<Color, u64> {
    let mut uses = BTreeMap::new();
    for tile in document.painted_cels().flat_map(|(_, cel)| Cel::tiles(cel).values()) {
        uses.entry(tile.id()).or_insert((tile, 0)).1 += 1;
    }
    let mut counts = BTreeMap::new();
    for (tile, uses) in uses.into_values() {
        for run in tile.pixels().chunk_by(|left, right| left == right) {
            *counts.entry(run[0].looked_up(&document.palette)).or_default() += run.len() as u64 * uses;
        }
        if counts.len() > MAX_SWATCHES + 1 {
            break;
        }
    }
    counts.remove(&Color::EMPTY);
    counts
}

pub fn set_variant(document: &mut Document, name: &str, swaps: Option<Swaps>) -> Result<()> {
    match swaps {
        Some(mut swaps) => {
            swaps.retain(|from, to| from != to);
            document.structure_mut().variants.insert(name.into(), swaps);
        }
        None => {
            document.variant(name)?;
            document.structure_mut().variants.remove(name);
        }
    }
    Ok(())
}

/// In an indexed document the art takes a swatch's new colour, and what the variants make of that swatch must not change.
fn keep_variants(document: &mut Document, palette: &[Color]) {
    let old = document.palette.clone();
    for swaps in document.structure_mut().variants.values_mut() {
        let before = swaps.clone();
        swaps.retain(|from, _| palette.contains(from) || !old.contains(from));
        let edited = old.iter().zip(palette).filter(|(old, new)| old != new && !new.is_empty());
        swaps.extend(edited.filter_map(|(old, new)| Some((*new, *before.get(old)?))));
    }
}

/// Dark to light.
pub fn art_colors(document: &Document) -> Result<Vec<Color>> {
    let values = values_in(document, MAX_SWATCHES).into_keys();
    let mut colors: Vec<Color> =
        values.map(|value| value.looked_up(&document.palette)).filter(|color| !color.is_empty()).collect();
    colors.sort_unstable_by_key(|color| (color.lightness(), *color));
    colors.dedup();
    ensure!(!colors.is_empty(), NotFound, "Nothing is painted, so the art has no colours.");
    ensure!(
        colors.len() <= MAX_SWATCHES,
        LimitExceeded,
        "The art has over {MAX_SWATCHES} colours, which is all that a palette holds."
    );
    Ok(colors)
}

/// `moved` gives an entry's new position, if it has one. Any other becomes the nearest colour that there is.
async fn renumber(
    document: &mut Document,
    palette: Vec<Color>,
    meter: &WorkMeter,
    moved: impl Fn(usize) -> Option<usize>,
) {
    let old = std::mem::replace(&mut document.structure_mut().palette, palette);
    let mut encoder = ColorEncoder::new(document, false);
    let renumbered = |value: Color, on_background| match value.as_entry().map(&moved) {
        Some(Some(index)) => Color::entry(index),
        Some(None) => encoder.value(value.looked_up(&old), on_background),
        None => value,
    };
    map_values(document, true, meter, renumbered).await;
}

pub async fn set_palette(document: &mut Document, palette: Vec<Color>, meter: &WorkMeter) {
    let length = palette.len();
    if document.mode.transparent().is_some() {
        keep_variants(document, &palette);
    }
    if length < document.palette.len() {
        document.structure_mut().swatch_ids = document.swatch_ids.rearranged((0..length).map(Some));
        renumber(document, palette, meter, |index| (index < length).then_some(index)).await;
    } else {
        document.structure_mut().palette = palette;
    }
}

pub async fn reorder(document: &mut Document, order: &[usize], meter: &WorkMeter) -> Result<()> {
    let palette = order.iter().map(|index| document.palette.get(*index).copied()).collect::<Option<Vec<_>>>();
    let palette = palette.ok_or_else(|| error!(NotFound, "That swatch was removed."))?;
    let moved = |index: usize| order.iter().position(|old| *old == index);
    document.structure_mut().swatch_ids = document.swatch_ids.rearranged(order.iter().copied().map(Some));
    if let Some(transparent) = document.mode.transparent().filter(|index| *index < document.palette.len()) {
        let transparent = moved(transparent).and_then(|index| u8::try_from(index).ok());
        let transparent = transparent.ok_or_else(|| {
            error!(InvalidInput, "That swatch stands for no pixel, so an indexed document needs it.")
        })?;
        document.structure_mut().mode = ColorMode::Indexed { transparent };
    }
    renumber(document, palette, meter, moved).await;
    Ok(())
}

pub async fn take_from_art(document: &mut Document, meter: &WorkMeter) -> Result<()> {
    let mut palette = art_colors(document)?;
    if document.mode.transparent().is_some() {
        palette.insert(0, Color::EMPTY);
        document.structure_mut().mode = ColorMode::Indexed { transparent: 0 };
    }
    let positions = palette.iter().map(|color| document.palette.iter().position(|old| old == color));
    document.structure_mut().swatch_ids = document.swatch_ids.rearranged(positions);
    renumber(document, palette, meter, |_| None).await;
    Ok(())
}

pub async fn set_mode(document: &mut Document, mode: ColorMode, meter: &WorkMeter) -> Vec<String> {
    if mode.name() == document.mode.name() {
        return Vec::new();
    }
    let old = document.palette.clone();
    let structure = document.structure_mut();
    structure.mode = mode;
    if mode.transparent().is_some() {
        if old.first().is_none_or(|first| !first.is_empty()) {
            structure.palette.insert(0, Color::EMPTY);
        }
        let added = structure.palette.len() - old.len();
        structure.palette.truncate(MAX_INDEXED);
        let positions = (0..structure.palette.len()).map(|position| position.checked_sub(added));
        structure.swatch_ids = structure.swatch_ids.rearranged(positions);
    }
    let mut encoder = ColorEncoder::new(document, true);
    // If the palette fills up, it does so with the commonest colours.
    let mut values = Vec::from_iter(values_in(document, 1 << 16));
    values.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    for (value, _) in values {
        encoder.value(value.looked_up(&old), false);
    }
    map_values(document, false, meter, |value, _| encoder.value(value.looked_up(&old), false)).await;
    encoder.finish(document)
}
