//! A stroke whose dabs differ from each other, or have colours of their own.

use super::draft::Draft;
use super::paint_settings::PaintSettings;
use super::{Drag, GestureResult, PointerSample};
use crate::color::Color;
use crate::document::coverage_mask::CoverageMask;
use crate::document::{Cel, Document};
use crate::edit::{Clip, Ink, PaintOp, Session};
use crate::error::Result;
use crate::geometry::{Mask, Point, Span};
use crate::raster::{Brush, line};

pub enum BrushTip {
    /// The brush, as large as the pen presses.
    Pressed,
    /// Some of these pixels at each move.
    Spray(Vec<Point>),
    Picture(Clip),
}

pub struct BrushStroke {
    paint_settings: PaintSettings,
    tip: BrushTip,
    last: Point,
    pressure: f64,
    dabs: u64,
    /// What the draft has, and what has been covered since.
    drafted: CoverageMask,
    fresh: Vec<Span>,
    colors: Cel,
    draft: Draft,
}

impl BrushStroke {
    pub fn new(session: &Session, paint_settings: PaintSettings, tip: BrushTip, start: Point) -> Self {
        let (drafted, fresh, colors) = Default::default();
        let draft = Draft::on(session);
        Self { paint_settings, tip, last: start, pressure: 1.0, dabs: 0, drafted, fresh, colors, draft }
    }

    fn dab(&mut self, at: Point) {
        let settings = &self.paint_settings.settings;
        self.dabs += 1;
        match &self.tip {
            BrushTip::Pressed => {
                let size = (f64::from(settings.brush.size) * self.pressure).ceil() as i32;
                self.fresh.extend(Brush { size, ..settings.brush }.tip().shifted(at).spans());
            }
            BrushTip::Spray(cone) => {
                for drop in 0..(cone.len() as u64 * settings.spray_density.clamp(1, 100) as u64).div_ceil(400)
                {
                    let chance = xxhash_rust::xxh3::xxh3_64_with_seed(
                        bytemuck::bytes_of(&[self.dabs, drop]),
                        self.paint_settings.press.seed,
                    );
                    self.fresh.push(Span::at(at + cone[(chance % cone.len() as u64) as usize]));
                }
            }
            BrushTip::Picture(brush) => {
                let mut row = Vec::new();
                for (source, target) in brush.mask.spans().iter().zip(brush.mask.shifted(at).spans()) {
                    row.resize(source.width(), Color::EMPTY);
                    brush.cel.read(*source, &mut row);
                    self.colors.write(*target, &row);
                    self.fresh.push(*target);
                }
            }
        }
    }

    /// A picture keeps its colours where the left button paints solidly. Otherwise it is only a shape.
    fn mark(&self, session: &Session, covered: Mask) -> PaintOp {
        let keeps_colors = matches!(self.tip, BrushTip::Picture(_))
            && self.paint_settings.color().is_some()
            && !self.paint_settings.press.secondary;
        let ink = match self.paint_settings.ink(session) {
            Ink::Solid(_) if keeps_colors => Ink::Cel(self.colors.clone()),
            ink => ink,
        };
        PaintOp::Draw(covered.into(), ink)
    }
}

impl Drag for BrushStroke {
    fn sensed(&mut self, sample: PointerSample) {
        self.pressure = sample.pressure.unwrap_or(self.pressure);
    }

    fn moved(&mut self, to: Point, _shift: bool) {
        let from = std::mem::replace(&mut self.last, to);
        let is_dabbed = self.dabs > 0 && from != to;
        for at in line(from, to).skip(is_dabbed.into()) {
            self.dab(at);
        }
    }

    fn draft(&mut self, session: &Session) -> Option<Document> {
        if !self.draft.holds_in(session) {
            self.draft = Draft::on(session);
            self.fresh.extend(std::mem::take(&mut self.drafted).spans());
        }
        let part = Mask::from(std::mem::take(&mut self.fresh));
        part.spans().iter().for_each(|span| self.drafted.add(*span));
        self.draft.document = self.draft.with(session, &self.paint_settings, self.mark(session, part))?;
        Some(self.draft.document.clone())
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        let whole = self.drafted.spans().chain(self.fresh.iter().copied()).collect();
        self.paint_settings.commit(session, self.mark(session, whole), Some(self.last))
    }
}
