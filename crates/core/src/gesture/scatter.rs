//! The Generator's stroke: each pixel that a drag visits gets a random colour of its own.

use crate::edit::{Ink, PaintOp};
use crate::geometry::{Mask, Point, Rect};
use crate::raster::line;
use std::collections::BTreeSet;

pub struct SprayPattern {
    visited: BTreeSet<Point>,
    last: Point,
    canvas: Rect,
    limit: usize,
    seed: u64,
}

impl SprayPattern {
    pub fn begin(at: Point, canvas: Rect, limit: usize, seed: u64) -> Self {
        let mut scatter = Self { visited: BTreeSet::new(), last: at, canvas, limit, seed };
        scatter.drag(at);
        scatter
    }

    pub fn drag(&mut self, to: Point) {
        for at in line(std::mem::replace(&mut self.last, to), to) {
            if self.canvas.contains(at) && !self.is_full() {
                self.visited.insert(at);
            }
        }
    }

    pub fn is_full(&self) -> bool {
        self.visited.len() >= self.limit
    }

    pub fn mark(&self) -> PaintOp {
        PaintOp::Draw(Mask::of_points(self.visited.iter().copied()).into(), Ink::Scattered(self.seed))
    }
}
