//! A shape that is pulled from one corner to the other.

use super::paint_settings::PaintSettings;
use super::{Drag, GestureResult, Press};
use crate::document::Document;
use crate::edit::{PaintOp, Session};
use crate::error::Result;
use crate::geometry::{Point, point};
use crate::gesture::Settings;
use crate::raster::Shape;

/// What Shift makes of the longer and the shorter side.
pub type Constraint = fn(i32, i32) -> (i32, i32);

pub const SQUARE: Constraint = |long, _| (long, long);

pub struct Figure {
    paint_settings: PaintSettings,
    from: Point,
    to: Point,
    constraint: Constraint,
    shape: fn(Point, Point, &Settings) -> Shape,
}

pub fn constrained(from: Point, to: Point, constraint: Constraint) -> Point {
    let reach = to - from;
    let (long, short) = constraint(reach.x.abs().max(reach.y.abs()), reach.x.abs().min(reach.y.abs()));
    let (x, y) = if reach.x.abs() >= reach.y.abs() { (long, short) } else { (short, long) };
    from + point(if reach.x < 0 { -x } else { x }, if reach.y < 0 { -y } else { y })
}

/// An outline as wide as the brush, or a filled shape as it is.
pub fn thickened(shape: Shape, settings: &Settings) -> Shape {
    if settings.filled || settings.brush.size == 1 {
        shape
    } else {
        settings.brush.sweep(&shape.mask()).into()
    }
}

impl Figure {
    pub fn begin(
        what: &'static str,
        settings: &Settings,
        press: Press,
        constraint: Constraint,
        shape: fn(Point, Point, &Settings) -> Shape,
    ) -> Box<dyn Drag> {
        let paint_settings = PaintSettings::new(what, settings, press);
        Box::new(Self { paint_settings, from: press.at, to: press.at, constraint, shape })
    }

    fn mark(&self, session: &Session) -> PaintOp {
        let (from, to) = session.snapped(self.from, self.to);
        PaintOp::Draw((self.shape)(from, to, &self.paint_settings.settings), self.paint_settings.ink(session))
    }
}

impl Drag for Figure {
    fn moved(&mut self, to: Point, shift: bool) {
        self.to = if shift { constrained(self.from, to, self.constraint) } else { to };
    }

    fn draft(&mut self, session: &Session) -> Option<Document> {
        session.drafted(session.document(), self.paint_settings.command(session, self.mark(session)))
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        self.paint_settings.commit(session, self.mark(session), Some(self.to))
    }
}
