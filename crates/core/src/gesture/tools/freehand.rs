//! A brush that follows the pointer.

use super::dabbing::{Dabbing, Nib};
use super::draft::Draft;
use super::inking::Inking;
use super::steadied::steadied;
use super::{Drag, Trace};
use crate::document::Document;
use crate::edit::{Mark, Session};
use crate::error::Result;
use crate::geometry::Point;
use crate::gesture::InkKind;
use crate::raster::{Brush, Shape};

pub struct Freehand {
    inking: Inking,
    brush: Brush,
    pixel_perfect: bool,
    /// Every pixel that the pointer has reported, in order. Never empty.
    trail: Vec<Point>,
    draft: Option<Draft>,
}

impl Freehand {
    /// With Shift, it starts where the last stroke ended.
    pub fn begin(session: &Session, inking: Inking) -> Box<dyn Drag> {
        let (settings, press) = (inking.settings, inking.press);
        let start = press.last.filter(|_| press.shift).unwrap_or(press.at);
        let pixel_perfect = settings.pixel_perfect && settings.brush.size == 1;
        let drag: Box<dyn Drag> = match session.kit.brush.clone() {
            Some(brush) => Box::new(Dabbing::new(inking, Nib::Picture(brush), start)),
            None if settings.pressure && press.sample.pressure.is_some() && settings.brush.size > 1 => {
                Box::new(Dabbing::new(inking, Nib::Pressed, start))
            }
            None => Box::new(Self {
                inking,
                brush: settings.brush,
                pixel_perfect,
                trail: vec![start],
                draft: None,
            }),
        };
        steadied(drag, &settings, press)
    }

    fn mark(&self, session: &Session, points: Vec<Point>, pixel_perfect: bool) -> Mark {
        Mark::Draw(Shape::Path { points, brush: self.brush, pixel_perfect }, self.inking.ink(session))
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
        if self.inking.settings.ink == InkKind::Shade {
            let whole = self.mark(session, self.trail.clone(), self.pixel_perfect);
            return session.drafted(session.document(), self.inking.command(session, whole));
        }
        let mut draft = Draft::resume(self.draft.take(), session);
        let [settled, tip] = draft.advance(&self.trail, self.pixel_perfect);
        let along = |document: &Document, pixels| {
            session.drafted(document, self.inking.command(session, self.mark(session, pixels, false)))
        };
        draft.document = along(&draft.document, settled)?;
        let shown = along(&draft.document, tip);
        self.draft = Some(draft);
        shown
    }

    fn finish(&self, session: &mut Session) -> Result<Trace> {
        self.inking.commit(
            session,
            self.mark(session, self.trail.clone(), self.pixel_perfect),
            self.trail.last().copied(),
        )
    }
}
