//! The rule `limits`.

use super::colors::ColorUses;
use super::{Checker, Finding, Level, Limits, Rule};
use crate::document::Grid;
use crate::error::quoted;
use crate::geometry::Rect;
use std::collections::{BTreeSet, HashSet};

const TILE_SIDE: i32 = 8;

impl Checker<'_> {
    pub(super) fn limits(&self, uses: &ColorUses) -> Vec<Finding> {
        let (document, Limits { size, max_size, tags, colors, tile_colors }) =
            (self.document, &self.rules.limits);
        let (width, height) = (document.bounds.width(), document.bounds.height());
        let mut texts = Vec::new();
        if let Some([across, down]) = size.filter(|size| *size != [width, height]) {
            texts.push(format!("it is {width}×{height}, and must be {across}×{down}"));
        }
        if let Some([across, down]) = max_size.filter(|[across, down]| width > *across || height > *down) {
            texts.push(format!("it is {width}×{height}, and may be at most {across}×{down}"));
        }
        let missing = tags.iter().filter(|name| document.tags.iter().all(|tag| tag.name != **name));
        texts.extend(missing.map(|name| format!("it has no tag {}", quoted(name))));
        if let Some(most) = colors.filter(|most| uses.len() > *most) {
            texts.push(format!("it has {} colours, and may have {most}", uses.len()));
        }
        let mut findings =
            Vec::from_iter(texts.into_iter().map(|text| Finding::new(Rule::Limits, Level::Error, text)));
        findings.extend(tile_colors.iter().flat_map(|most| self.crowded_tiles(*most)));
        findings
    }

    fn crowded_tiles(&self, most: usize) -> Vec<Finding> {
        let document = self.document;
        let grid = Grid(Rect::sized(document.corner(), TILE_SIDE, TILE_SIDE));
        let (mut findings, mut seen) = (Vec::new(), HashSet::new());
        for (index, frame) in self.frames_looked_at() {
            let stack = document.stack(frame);
            let Some(art) = stack.bounds().filter(|_| seen.insert(stack.id())) else { continue };
            let image = stack.image(art);
            for tile in grid
                .cells_of(art)
                .points()
                .filter_map(|cell| grid.pixels_of(Rect::between(cell, cell)).intersect(document.bounds))
            {
                let count = BTreeSet::from_iter(tile.points().map(|at| image.pixel(at))).len();
                if count > most {
                    let text = format!(
                        "this 8×8 tile has {count} colours, with any empty pixels as one, and may have {most}"
                    );
                    findings.push(Finding::new(Rule::Limits, Level::Error, text).at(index, None, Some(tile)));
                }
            }
        }
        findings
    }
}
