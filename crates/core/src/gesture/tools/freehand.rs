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
use crate::gesture::InkKind;
use crate::raster::{Brush, Shape};

pub struct Freehand {
    paint_settings: PaintSettings,
    brush: Brush,
    pixel_perfect: bool,
    /// Every pixel that the pointer has reported, in order. Never empty.
    trail: Vec<Point>,
    draft: Option<Draft>,
}

impl Freehand {
    /// With Shift, it starts where the last stroke ended.
    pub fn begin(session: &Session, paint_settings: PaintSettings) -> Box<dyn Drag> {
        let (settings, press) = (paint_settings.settings, paint_settings.press);
        let start = press.last.filter(|_| press.shift).unwrap_or(press.at);
        let pixel_perfect = settings.pixel_perfect && settings.brush.size == 1;
        let drag: Box<dyn Drag> = match session.tool_state.brush.clone() {
            Some(brush) => Box::new(BrushStroke::new(paint_settings, BrushTip::Picture(brush), start)),
            None if settings.pressure && press.sample.pressure.is_some() && settings.brush.size > 1 => {
                Box::new(BrushStroke::new(paint_settings, BrushTip::Pressed, start))
            }
            None => Box::new(Self {
                paint_settings,
                brush: settings.brush,
                pixel_perfect,
                trail: vec![start],
                draft: None,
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
        // Shading twice goes two steps, so it cannot be drafted a piece at a time.
        if self.paint_settings.settings.ink == InkKind::Shade {
            let whole = self.mark(session, self.trail.clone(), self.pixel_perfect);
            return session.drafted(session.document(), self.paint_settings.command(session, whole));
        }
        let mut draft = Draft::resume(self.draft.take(), session);
        let [settled, tip] = draft.advance(&self.trail, self.pixel_perfect);
        let along = |document: &Document, pixels| {
            session.drafted(document, self.paint_settings.command(session, self.mark(session, pixels, false)))
        };
        draft.document = along(&draft.document, settled)?;
        let shown = along(&draft.document, tip);
        self.draft = Some(draft);
        shown
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        self.paint_settings.commit(
            session,
            self.mark(session, self.trail.clone(), self.pixel_perfect),
            self.trail.last().copied(),
        )
    }
}
