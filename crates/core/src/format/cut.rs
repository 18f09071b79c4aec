//! Cuts a sprite sheet into frames.

use super::Decoded;
use super::budget::check_frames;
use crate::document::exchange::Cutting;
use crate::document::{Cel, MAX_SIDE, Place};
use crate::ensure;
use crate::error::{Result, counted};
use crate::geometry::{Rect, point};

pub fn cut(sheet: Decoded, Cutting { cell, offset, spacing }: Cutting) -> Result<Decoded> {
    let Decoded { document: sheet, notices, losses, has_palette, .. } = sheet;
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
    let mut decoded =
        Decoded { notices, losses, has_palette, ..Decoded::new(Rect::sized(point(0, 0), cell[0], cell[1])) };
    decoded.document.structure_mut().layers = sheet.layers.clone();
    decoded.document.structure_mut().palette = sheet.palette.clone();
    let mut left_out: usize = sheet.cels().map(|(_, cel)| cel.count_painted(sheet.bounds)).sum();
    for at in Rect::sized(point(0, 0), columns, rows).points() {
        let corner =
            point(offset[0] + at.x * (cell[0] + spacing[0]), offset[1] + at.y * (cell[1] + spacing[1]));
        let region = Rect::sized(sheet.bounds.origin() + corner, cell[0], cell[1]);
        let frame = decoded.add_frame(0);
        for (place, cel) in sheet.cels() {
            left_out -= cel.count_painted(region);
            decoded.set_cel(Place { frame, ..place }, Cel::from(&cel.image(region).placed(point(0, 0))))?;
        }
    }
    // A sheet's last row is seldom full.
    let count = decoded.document.cels().last().map_or(1, |(place, _)| place.frame.0 as usize);
    decoded.document.structure_mut().frames.truncate(count);
    if left_out > 0 {
        decoded.notice(format!(
            "{} outside the cells {} left out.",
            counted(left_out, "painted pixel"),
            if left_out == 1 { "was" } else { "were" }
        ));
    }
    Ok(decoded)
}
