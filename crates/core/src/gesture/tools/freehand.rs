//! A brush that follows the pointer.

use super::brush_stroke::{BrushStroke, BrushTip};
use super::draft::Draft;
use super::paint_settings::PaintSettings;
use super::stabilizer::stabilizer;
use super::{Drag, GestureResult};
use crate::document::Document;
use crate::edit::{PaintOp, Session};
use crate::error::Result;
use crate::geometry::Point;
use crate::raster::{Brush, Shape, polyline, without_corners};

pub struct Freehand {
    paint_settings: PaintSettings,
    brush: Brush,
    pixel_perfect: bool,
    /// Every pixel that the pointer has reported, in order. Never empty.
    trail: Vec<Point>,
    /// Holds what no later move can change.
    draft: Draft,
    drafted: TrailCursor,
}

/// How far along a trail the draft is.
#[derive(Default)]
struct TrailCursor {
    reached: usize,
    /// The last two pixels. The next move may find that the second is a corner, and drop it.
    tail: Vec<Point>,
}

impl TrailCursor {
    /// Takes the rest of a trail. Returns the pixels that have become final, and the tip, which has not.
    fn advance(&mut self, trail: &[Point], pixel_perfect: bool) -> [Vec<Point>; 2] {
        let mut pixels = std::mem::take(&mut self.tail);
        pixels.pop();
        pixels.extend(polyline(&trail[self.reached.saturating_sub(1)..]));
        if pixel_perfect {
            pixels = without_corners(pixels);
        }
        (self.reached, self.tail) = (trail.len(), pixels[pixels.len().saturating_sub(2)..].to_vec());
        let tip = Vec::from_iter(pixels.pop());
        [pixels, tip]
    }
}

impl Freehand {
    /// With Shift, it starts where the last stroke ended.
    pub fn begin(session: &Session, paint_settings: PaintSettings) -> Box<dyn Drag> {
        let (settings, press) = (paint_settings.settings, paint_settings.press);
        let start = press.last.filter(|_| press.shift).unwrap_or(press.at);
        let pixel_perfect = settings.pixel_perfect && settings.brush.size == 1;
        let drag: Box<dyn Drag> = match session.tool_state.brush.clone() {
            Some(brush) => {
                Box::new(BrushStroke::new(session, paint_settings, BrushTip::Picture(brush), start))
            }
            None if settings.pressure && press.sample.pressure.is_some() && settings.brush.size > 1 => {
                Box::new(BrushStroke::new(session, paint_settings, BrushTip::Pressed, start))
            }
            None => Box::new(Self {
                paint_settings,
                brush: settings.brush,
                pixel_perfect,
                trail: vec![start],
                draft: Draft::on(session),
                drafted: TrailCursor::default(),
            }),
        };
        stabilizer(drag, &settings, press)
    }

    fn mark(&self, session: &Session, points: Vec<Point>, pixel_perfect: bool) -> PaintOp {
        PaintOp::Draw(
            Shape::Path { points, brush: self.brush, pixel_perfect },
            self.paint_settings.ink(session),
        )
    }
}

impl Drag for Freehand {
    fn moved(&mut self, to: Point, _shift: bool) {
        if self.trail.last() != Some(&to) {
            self.trail.push(to);
        }
    }

    fn draft(&mut self, session: &Session) -> Option<Document> {
        if !self.draft.holds_in(session) {
            (self.draft, self.drafted) = (Draft::on(session), TrailCursor::default());
        }
        let [settled, tip] = self.drafted.advance(&self.trail, self.pixel_perfect);
        self.draft.document =
            self.draft.with(session, &self.paint_settings, self.mark(session, settled, false))?;
        self.draft.with(session, &self.paint_settings, self.mark(session, tip, false))
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        self.paint_settings.commit(
            session,
            self.mark(session, self.trail.clone(), self.pixel_perfect),
            self.trail.last().copied(),
        )
    }
}
