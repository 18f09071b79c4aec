//! Writes pixels as `palette` and `rows`, one page at a time.

use super::keys::{KEYS, PaletteKeys};
use super::rows::{MAX_CELLS, tile_label};
use crate::agent::Fields;
use crate::color::Color;
use crate::document::Cel;
use crate::geometry::{Point, Rect, Span, point};
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};

pub const MAX_COLORS: usize = KEYS.len();
/// Up to this many pixels a side, rows are written out in full so that a model can see the shape.
const PLAIN_SIDE: i32 = 64;
/// A shorter run costs fewer tokens written out than counted.
const SHORTEST_COUNTED: usize = 5;
/// The picture's field names and numbers.
const FRAMING: usize = 110;

/// `None` is written `.`, and an empty colour `-`.
type Cell = Option<Color>;
type Runs = Vec<(Cell, usize)>;

/// A picture, or the difference between two.
#[derive(Clone)]
pub struct PixelSource {
    pub now: Cel,
    pub before: Cel,
}

impl PixelSource {
    pub fn plain(now: Cel) -> Self {
        Self { now, before: Cel::default() }
    }

    fn runs(&self, span: Span) -> Runs {
        let [now, before] = [&self.now, &self.before].map(|cel| cel.image(span.rect()).pixels);
        let cells: Vec<Cell> =
            now.iter().zip(&before).map(|(now, before)| (now != before).then_some(*now)).collect();
        cells.chunk_by(|left, right| left == right).map(|run| (run[0], run.len())).collect()
    }
}

fn write_row(runs: &[(Cell, usize)], run_length: bool, key_of: impl Fn(Color) -> char) -> String {
    let runs = match runs {
        [kept @ .., (None, _)] if run_length => kept,
        all => all,
    };
    let mut row = String::new();
    for (cell, count) in runs {
        let key = cell.map_or('.', |color| if color.is_empty() { '-' } else { key_of(color) });
        if run_length && *count >= SHORTEST_COUNTED {
            row += &count.to_string();
            row.push(key);
        } else {
            row.extend(std::iter::repeat_n(key, *count));
        }
    }
    row
}

pub struct Page {
    pub bounds: Rect,
    run_length: bool,
    /// Each row, with how many times it stands.
    rows: Vec<(Runs, usize)>,
}

/// Counts a page's characters and colours as it grows.
#[derive(Clone)]
struct PageBudget {
    room: usize,
    colors: BTreeSet<Color>,
}

impl PageBudget {
    fn spend(&mut self, characters: usize) -> Option<()> {
        self.room = self.room.checked_sub(characters)?;
        Some(())
    }

    fn spend_on_color(&mut self, cell: Cell) -> Option<()> {
        match cell.filter(|color| !color.is_empty() && self.colors.insert(*color)) {
            Some(color) => {
                self.spend(color.to_string().len() + 7).filter(|()| self.colors.len() <= MAX_COLORS)
            }
            None => Some(()),
        }
    }
}

impl Page {
    /// As much of `region` from `start` as fits in `room` characters: whole rows, or else part of one.
    pub fn cut(source: &PixelSource, region: Rect, start: Point, room: usize) -> Page {
        let run_length = region.width().max(region.height()) > PLAIN_SIDE;
        let fresh = PageBudget { room: room.saturating_sub(FRAMING), colors: BTreeSet::new() };
        let mut budget = fresh.clone();
        let mut rows = Vec::<(Runs, usize)>::new();
        let mut height = 0;
        let tallest = if start.x == region.left { MAX_CELLS / region.width() as usize } else { 0 };
        for y in (start.y..=region.bottom).take(tallest) {
            let runs = source.runs(Span { y, left: region.left, right: region.right });
            let fitted = match rows.last_mut() {
                Some((last, copies)) if run_length && *last == runs => {
                    budget.spend(if *copies == 1 { 10 } else { 0 }).map(|()| *copies += 1)
                }
                _ => budget
                    .spend(write_row(&runs, run_length, |_| 'k').len() + 3)
                    .and_then(|()| runs.iter().try_for_each(|(cell, _)| budget.spend_on_color(*cell)))
                    .map(|()| rows.push((runs, 1))),
            };
            if fitted.is_none() {
                break;
            }
            height += 1;
        }
        if height > 0 {
            return Page { bounds: Rect::sized(start, region.width(), height), run_length, rows };
        }
        let mut runs = source.runs(Span { y: start.y, left: start.x, right: region.right });
        let mut budget = fresh;
        let fits = |(cell, count): &&(Cell, usize)| {
            budget
                .spend(if run_length { SHORTEST_COUNTED.min(*count) + 1 } else { *count })
                .and(budget.spend_on_color(*cell))
                .is_some()
        };
        runs.truncate(runs.iter().take_while(fits).count().max(1));
        let width = runs.iter().map(|(_, count)| *count as i32).sum();
        Page { bounds: Rect::sized(start, width, 1), run_length, rows: vec![(runs, 1)] }
    }

    /// Where the next page of `region` starts.
    pub fn next(&self, region: Rect) -> Option<Point> {
        if self.bounds.right < region.right {
            return Some(point(self.bounds.right + 1, self.bounds.top));
        }
        (self.bounds.bottom < region.bottom).then(|| point(region.left, self.bounds.bottom + 1))
    }

    /// Sets `format`, `rows`, and `palette` or for cells `tiles`.
    pub fn write(
        &self,
        fields: &mut Fields,
        memory: &mut PaletteKeys,
        in_cells: bool,
        in_use: &dyn Fn() -> Vec<Color>,
    ) {
        let mut uses: BTreeMap<Color, usize> = BTreeMap::new();
        for (cell, count) in self.rows.iter().flat_map(|(runs, _)| runs) {
            let written = if self.run_length && *count >= SHORTEST_COUNTED { 1 } else { *count };
            if let Some(color) = cell.filter(|color| !color.is_empty()) {
                *uses.entry(color).or_default() += written;
            }
        }
        let mut colors: Vec<Color> = uses.keys().copied().collect();
        colors.sort_by_key(|color| std::cmp::Reverse(uses[color]));
        let keys = memory.assign(&colors, self.run_length, in_use);
        let palette: Map<String, Value> = colors
            .iter()
            .map(|color| {
                (keys[color].into(), if in_cells { tile_label(*color) } else { color.to_string().into() })
            })
            .collect();
        let mut rows = Vec::new();
        for (runs, copies) in &self.rows {
            let row = write_row(runs, self.run_length, |color| keys[&color]);
            let repeat = match copies {
                1 => None,
                2 if row.len() <= 2 => Some(row.clone()),
                _ => Some(format!("={}", copies - 1)),
            };
            rows.push(row);
            rows.extend(repeat);
        }
        fields
            .always("format", if self.run_length { "rle" } else { "chars" })
            .always(if in_cells { "tiles" } else { "palette" }, palette)
            .always("rows", rows);
    }
}
