//! Where the rectangles of a sheet go.

use super::{Margins, packing};
use crate::error::Result;
use crate::geometry::{Point, point};
use crate::{ensure, error};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Flow {
    #[default]
    Rows,
    Columns,
    Packed,
}

#[derive(Clone, Copy, Default)]
pub struct Arrangement {
    pub flow: Flow,
    /// The most rectangles in a row, or in a column.
    pub per_line: Option<usize>,
    /// Each rectangle gets the room of the largest.
    pub is_grid: bool,
    /// The sheet's width and height, where they are fixed.
    pub size: [Option<i32>; 2],
}

pub struct Placement {
    pub corners: Vec<Point>,
    pub size: [i32; 2],
}

/// Each of `rects` is a size, and the number of its run. In rows and columns, a run starts a new one.
pub fn place(
    rects: &[([i32; 2], usize)],
    arrangement: &Arrangement,
    Margins { border, spacing, .. }: Margins,
    max_side: i32,
) -> Result<Placement> {
    ensure!(!rects.is_empty(), NotFound, "No frame is left to put on the sheet.");
    // Each has the spacing on its right and below it, so the room for them all has one more than the sheet.
    let mut sizes = Vec::from_iter(rects.iter().map(|(size, _)| size.map(|side| side + spacing)));
    if arrangement.is_grid {
        let largest = packing::largest(&sizes);
        sizes.fill(largest);
    }
    let room = arrangement.size.map(|side| side.map(|side| side - 2 * border + spacing));
    let most_room = [0, 1].map(|axis| room[axis].unwrap_or(max_side - 2 * border + spacing));
    let runs = rects.iter().map(|(_, run)| *run);
    let corners = match arrangement.flow {
        Flow::Rows => Some(in_lines(&sizes, runs, 0, arrangement.per_line, room[0])),
        Flow::Columns => Some(in_lines(&sizes, runs, 1, arrangement.per_line, room[1])),
        Flow::Packed => packing::pack(&sizes, room, most_room),
    };
    let too_small = || {
        let [width, height] = arrangement.size.map(|side| side.unwrap_or(max_side));
        error!(LimitExceeded, "The frames do not fit on a sheet of {width}×{height}.")
    };
    let corners = corners.ok_or_else(too_small)?;
    let used = packing::extent(&sizes, &corners);
    if (0..2).any(|axis| room[axis].is_some_and(|room| used[axis] > room)) {
        return Err(too_small());
    }
    Ok(Placement {
        corners: corners.into_iter().map(|[x, y]| point(x + border, y + border)).collect(),
        size: [0, 1].map(|axis| arrangement.size[axis].unwrap_or(used[axis] - spacing + 2 * border)),
    })
}

/// `along` is 0 for rows and 1 for columns. Lines of a fixed length are filled whatever the runs.
fn in_lines(
    sizes: &[[i32; 2]],
    runs: impl Iterator<Item = usize>,
    along: usize,
    per_line: Option<usize>,
    length: Option<i32>,
) -> Vec<[i32; 2]> {
    let across = 1 - along;
    let mut corners = Vec::new();
    let mut next = [0; 2];
    let (mut in_line, mut thickness, mut last_run) = (0, 0, 0);
    for (size, run) in sizes.iter().zip(runs) {
        let is_full = match length {
            Some(length) => next[along] + size[along] > length,
            None => run != last_run,
        };
        if in_line > 0 && (is_full || Some(in_line) == per_line) {
            next[along] = 0;
            next[across] += thickness;
            (in_line, thickness) = (0, 0);
        }
        corners.push(next);
        next[along] += size[along];
        in_line += 1;
        thickness = thickness.max(size[across]);
        last_run = run;
    }
    corners
}
