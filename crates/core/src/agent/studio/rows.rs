//! Reads `palette` and `rows`.

use crate::agent::input::{color, expected, whole};
use crate::color::Color;
use crate::document::{Cel, PlacedTile, TerrainInk};
use crate::error::{Result, quoted};
use crate::geometry::{Mask, Point, Rect, Span};
use crate::{ensure, error};
use serde_json::Value;
use std::collections::BTreeMap;

pub const MAX_CELLS: usize = 1 << 20;
const MAX_KEYS: usize = 256;

pub type KeyColors = BTreeMap<char, Color>;

/// `3`, or with flips `"3xy"`, or a terrain such as `"grass"`, or what surrounds it, `"!grass"`.
fn tile(value: &Value) -> Result<Color> {
    if let Some(text) = value.as_str().filter(|text| text.starts_with(|first: char| !first.is_ascii_digit()))
    {
        return Ok(TerrainInk::new(text.trim_start_matches('!'), !text.starts_with('!')).value());
    }
    let text =
        whole(value).map_or_else(|| value.as_str().unwrap_or_default().into(), |number| number.to_string());
    let number = text.trim_end_matches(['x', 'y', 'd']).parse::<u16>();
    let number = number
        .map_err(|_| {
            expected("a tile number, one with flips such as \"3x\" (x, y, d), or a terrain's name", value)
        })?
        .into();
    Ok(PlacedTile {
        number,
        flip_x: text.contains('x'),
        flip_y: text.contains('y'),
        flip_diagonal: text.contains('d'),
    }
    .value())
}

pub fn tile_label(value: Color) -> Value {
    let PlacedTile { number, flip_x, flip_y, flip_diagonal } = PlacedTile::of(value);
    let flips: String = [(flip_x, 'x'), (flip_y, 'y'), (flip_diagonal, 'd')]
        .into_iter()
        .filter_map(|(is_on, letter)| is_on.then_some(letter))
        .collect();
    if flips.is_empty() { number.into() } else { format!("{number}{flips}").into() }
}

/// Keys for colours, or for the tiles of cells.
pub fn palette(value: &Value, run_length: bool, in_cells: bool) -> Result<KeyColors> {
    let (color, example): (fn(&Value) -> Result<Color>, _) =
        if in_cells { (tile, "{\"g\":1}") } else { (color, "{\"k\":\"#222\"}") };
    let entries =
        value.as_object().ok_or_else(|| expected(&format!("an object such as {example}"), value))?;
    ensure!(entries.len() <= MAX_KEYS, LimitExceeded, "at most {MAX_KEYS} keys.");
    let entry = |(name, value): (&String, &Value)| {
        let key: char = name
            .parse()
            .map_err(|_| error!(InvalidInput, "the key {} must be one character.", quoted(name)))?;
        ensure!(
            !".-".contains(key),
            InvalidInput,
            "\"{key}\" cannot be a key: \".\" keeps a pixel and \"-\" erases it. Remove it."
        );
        ensure!(
            !(run_length && key.is_ascii_digit()),
            InvalidInput,
            "in rle, digits are counts, so \"{key}\" cannot be a key. Use a letter."
        );
        Ok((key, color(value).map_err(|error| error.within(&format!("key {}", quoted(name))))?))
    };
    entries.iter().map(entry).collect()
}

#[derive(Default)]
pub struct Rows {
    /// The pixels that the rows set or erase.
    pub mask: Mask,
    pub cel: Cel,
    pub bounds: Option<Rect>,
    /// With `chars`, the numbers of the rows whose length is not the commonest, and that length.
    pub uneven: (Vec<usize>, usize),
}

/// A count and a colour; no colour keeps the pixels.
type ColorRun = (usize, Option<Color>);

fn runs(row: &str, palette: &KeyColors, run_length: bool) -> Result<Vec<ColorRun>> {
    let mut runs: Vec<ColorRun> = Vec::new();
    let mut count = None::<usize>;
    let mut width = 0;
    for (index, key) in row.chars().enumerate() {
        if let Some(digit) = key.to_digit(10).filter(|_| run_length) {
            count = Some((count.unwrap_or(0) * 10 + digit as usize).min(MAX_CELLS + 1));
            continue;
        }
        let color = match (key, palette.get(&key)) {
            ('.', _) => None,
            ('-', _) => Some(Color::EMPTY),
            (_, Some(color)) => Some(*color),
            _ => {
                let hint = if key.is_ascii_digit() {
                    "For counts, set format to \"rle\""
                } else {
                    "Add it to palette or tiles, or use \".\" to keep what is there"
                };
                return Err(error!(
                    InvalidInput,
                    "character {} is {key:?}, which is not in this call's palette or an earlier one. {hint}.",
                    index + 1
                ));
            }
        };
        let count = count.take().unwrap_or(1);
        ensure!(count > 0, InvalidInput, "a count is at least 1.");
        width += count;
        ensure!(
            width <= MAX_CELLS,
            LimitExceeded,
            "over {MAX_CELLS} cells. Use rect or fill ops for large areas."
        );
        match runs.last_mut() {
            Some((length, last)) if *last == color => *length += count,
            _ => runs.push((count, color)),
        }
    }
    ensure!(count.is_none(), InvalidInput, "it ends in a count. A count comes before its key, as in 12k.");
    Ok(runs)
}

pub fn decode(lines: &[&str], palette: &KeyColors, run_length: bool, origin: Point) -> Result<Rows> {
    let mut rows: Vec<(Vec<ColorRun>, usize)> = Vec::new();
    let mut widths = Vec::new();
    let mut height = 0_usize;
    let mut cells = 0_usize;
    for (line, number) in lines.iter().zip(1..) {
        let repeat = line.strip_prefix('=').filter(|digits| {
            run_length && !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit())
        });
        let copies = match (repeat, rows.last_mut()) {
            (Some(_), None) => {
                return Err(error!(InvalidInput, "row 1: =N repeats the row above, and there is none."));
            }
            (Some(digits), Some((_, copies))) => {
                let more = digits.parse().unwrap_or(usize::MAX).min(MAX_CELLS + 1);
                *copies += more;
                more
            }
            (None, _) => {
                let runs = runs(line, palette, run_length)
                    .map_err(|error| error.within(&format!("row {number}")))?;
                widths.push(runs.iter().map(|(count, _)| count).sum::<usize>());
                rows.push((runs, 1));
                1
            }
        };
        height += copies;
        cells = cells.saturating_add(copies.saturating_mul(widths[widths.len() - 1].max(1)));
        ensure!(
            cells <= MAX_CELLS,
            LimitExceeded,
            "row {number}: over {MAX_CELLS} cells in all. Split the call, or use ops."
        );
    }
    let Some(width) = widths.iter().copied().max().filter(|width| *width > 0) else {
        return Ok(Rows::default());
    };
    let bounds = Rect::sized(origin, width as i32, height as i32);
    ensure!(bounds.within_limit(), LimitExceeded, "they reach {bounds}, and coordinates lie within ±16384.");
    let (mut cel, mut spans, mut colors) = (Cel::default(), Vec::new(), Vec::new());
    for (runs, y) in rows.iter().flat_map(|(runs, copies)| std::iter::repeat_n(runs, *copies)).zip(origin.y..)
    {
        colors.clear();
        for (count, color) in runs {
            let left = origin.x + colors.len() as i32;
            spans.extend(color.map(|_| Span { y, left, right: left + *count as i32 - 1 }));
            colors.resize(colors.len() + count, color.unwrap_or_default());
        }
        if !colors.is_empty() {
            cel.write(Span { y, left: origin.x, right: origin.x + colors.len() as i32 - 1 }, &colors);
        }
    }
    let uneven = if run_length { Default::default() } else { uneven(&widths) };
    Ok(Rows { mask: spans.into(), cel, bounds: Some(bounds), uneven })
}

fn uneven(widths: &[usize]) -> (Vec<usize>, usize) {
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    for width in widths {
        *counts.entry(*width).or_default() += 1;
    }
    let usual = widths.iter().rev().copied().max_by_key(|width| counts[width]).unwrap_or(0);
    ((1..).zip(widths).filter(|(_, width)| **width != usual).map(|(number, _)| number).collect(), usual)
}
