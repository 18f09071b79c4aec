//! A brush that follows the pointer.

use super::draft::Draft;
use super::inking::Inking;
use super::{Drag, Press, Trace};
use crate::document::Document;
use crate::edit::{Mark, Session};
use crate::error::Result;
use crate::geometry::Point;
use crate::gesture::Settings;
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
    pub fn begin(inking: Inking, settings: &Settings, press: Press) -> Box<dyn Drag> {
        let trail = press.last.filter(|_| press.shift).into_iter().chain([press.at]).collect();
        let pixel_perfect = settings.pixel_perfect && settings.brush.size == 1;
        Box::new(Self { inking, brush: settings.brush, pixel_perfect, trail, draft: None })
    }

    fn mark(&self, points: Vec<Point>, pixel_perfect: bool) -> Mark {
        Mark::Draw(Shape::Path { points, brush: self.brush, pixel_perfect }, self.inking.ink())
    }
}

impl Drag for Freehand {
    fn moved(&mut self, to: Point, _shift: bool) {
        if self.trail.last() != Some(&to) {
            self.trail.push(to);
        }
    }

    fn draft(&mut self, session: &Session) -> Option<Document> {
        let mut draft = Draft::resume(self.draft.take(), session);
        let [settled, tip] = draft.advance(&self.trail, self.pixel_perfect);
        let along = |document: &Document, pixels| {
            session.drafted(document, self.inking.command(session, self.mark(pixels, false)))
        };
        draft.document = along(&draft.document, settled)?;
        let shown = along(&draft.document, tip);
        self.draft = Some(draft);
        shown
    }

    fn finish(&self, session: &mut Session) -> Result<Trace> {
        self.inking.commit(
            session,
            self.mark(self.trail.clone(), self.pixel_perfect),
            self.trail.last().copied(),
        )
    }
}
