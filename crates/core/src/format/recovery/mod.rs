//! Brings pixel art that was enlarged by a fraction, smoothed, compressed or drawn on a drifting grid back to its own pixels.

mod cells;
mod grid;
mod palette;
mod votes;

use super::{Decoded, Progress, convert};
use crate::document::exchange::{FoundGrid, GridRecovery, ImportOptions, Imported};
use crate::document::{Image, MAX_SIDE};
use crate::ensure;
use crate::error::Result;
use crate::geometry::{Rect, point};

/// Converts a picture that has no layers. Its first frame decides the grid of them all.
pub fn convert_picture(
    mut decoded: Decoded,
    options: &ImportOptions,
    progress: Progress,
) -> Result<Imported> {
    let source = decoded.document.clone();
    let (width, height) = (source.bounds.width(), source.bounds.height());
    let size = options.size.filter(|_| options.recovery != GridRecovery::Find);
    let first = || source.stack(source.frames[0].id).image(source.bounds);
    let found = match (options.recovery, size) {
        (GridRecovery::Off, _) => None,
        (_, Some([columns, rows])) => {
            ensure!(
                (1..=width.min(MAX_SIDE)).contains(&columns) && (1..=height.min(MAX_SIDE)).contains(&rows),
                InvalidInput,
                "A grid of {columns}×{rows} does not fit a picture of {width}×{height}."
            );
            let image = first();
            let lines = grid::with_size(&image, [columns, rows]);
            Some((cells::Sampler::best_for(&image, lines), image))
        }
        (_, None) => Some(first())
            .and_then(|image| Some((cells::Sampler::of_pixel_art(&image, grid::find(&image)?)?, image))),
    };
    let Some((sampler, first)) = found else { return convert::convert(decoded, false, options, progress) };
    let (palette, art) = palette::CleanPalette::of(sampler.sample(&first), sampler.is_exact());
    let grid =
        FoundGrid { lines: sampler.lines.clone(), has_background: palette::background_of(&art).is_some() };
    let mut options = options.clone();
    if let GridRecovery::Apply { clears_background } = options.recovery {
        let [columns, rows] = grid.size();
        if decoded.has_palette {
            decoded.drop_palette();
        }
        convert::make_plain(&mut decoded.document);
        convert::map_cels(
            &mut decoded.document,
            Rect::sized(point(0, 0), columns, rows),
            progress,
            |image: Image| {
                let art = palette.apply(sampler.sample(&image));
                if clears_background { palette::without_background(art) } else { art }
            },
        )?;
        options.size = None;
    }
    let mut imported = convert::convert(decoded, false, &options, progress)?;
    (imported.report.grid, imported.report.source_size) = (Some(grid), [width, height]);
    Ok(imported)
}
