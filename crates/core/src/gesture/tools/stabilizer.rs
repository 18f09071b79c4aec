//! The stabiliser: the brush is towed on a string, so a shaking hand does not move it.

use super::{Drag, GestureResult, PointerSample, Press};
use crate::document::Document;
use crate::edit::Session;
use crate::error::Result;
use crate::geometry::{Point, Position, distance};
use crate::gesture::Settings;

/// CSS pixels.
const STRING: f64 = 24.0;

struct Stabilizer {
    stroke: Box<dyn Drag>,
    brush: Position,
    length: f64,
}

/// The keys need no steadying, and a line from the last point has no room for it.
pub fn stabilizer(stroke: Box<dyn Drag>, settings: &Settings, press: Press) -> Box<dyn Drag> {
    if !settings.stabilises || press.shift || press.scale == 0.0 {
        return stroke;
    }
    Box::new(Stabilizer { stroke, brush: press.sample.exact, length: STRING / press.scale })
}

impl Drag for Stabilizer {
    fn sensed(&mut self, sample: PointerSample) {
        let share = (1.0 - self.length / distance(self.brush, sample.exact)).max(0.0);
        self.brush = [0, 1].map(|axis| self.brush[axis] + (sample.exact[axis] - self.brush[axis]) * share);
        self.stroke.sensed(PointerSample { exact: self.brush, ..sample });
    }

    fn moved(&mut self, _to: Point, shift: bool) {
        self.stroke.moved(Point::under(self.brush), shift);
    }

    fn draft(&mut self, session: &Session) -> Option<Document> {
        self.stroke.draft(session)
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        self.stroke.finish(session)
    }
}
