//! A stroke whose dabs differ from each other, or have colours of their own.

use super::inking::Inking;
use super::{Drag, Sample, Trace};
use crate::color::Color;
use crate::document::{Cel, Document};
use crate::edit::{Clip, Ink, Mark, Session};
use crate::error::Result;
use crate::geometry::{Mask, Point, Span};
use crate::raster::{Brush, line};

pub enum Nib {
    /// The brush, as large as the pen presses.
    Pressed,
    /// Some of these pixels at each move.
    Spray(Vec<Point>),
    Picture(Clip),
}

pub struct Dabbing {
    inking: Inking,
    nib: Nib,
    last: Point,
    pressure: f64,
    dabs: u64,
    covered: Mask,
    /// What has been covered since that was last brought up to date.
    fresh: Vec<Span>,
    colors: Cel,
}

impl Dabbing {
    pub fn new(inking: Inking, nib: Nib, start: Point) -> Self {
        let (covered, fresh, colors) = Default::default();
        Self { inking, nib, last: start, pressure: 1.0, dabs: 0, covered, fresh, colors }
    }

    fn dab(&mut self, at: Point) {
        let settings = &self.inking.settings;
        self.dabs += 1;
        match &self.nib {
            Nib::Pressed => {
                let size = (f64::from(settings.brush.size) * self.pressure).ceil() as i32;
                self.fresh.extend(Brush { size, ..settings.brush }.tip().shifted(at).spans());
            }
            Nib::Spray(cone) => {
                for drop in 0..(cone.len() as u64 * settings.spray_density.clamp(1, 100) as u64).div_ceil(400)
                {
                    let chance = xxhash_rust::xxh3::xxh3_64_with_seed(
                        bytemuck::bytes_of(&[self.dabs, drop]),
                        self.inking.press.seed,
                    );
                    self.fresh.push(Span::at(at + cone[(chance % cone.len() as u64) as usize]));
                }
            }
            Nib::Picture(brush) => {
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

    fn whole(&self) -> Mask {
        self.covered.union(&self.fresh.clone().into())
    }

    /// A picture keeps its colours where the left button paints solidly. Otherwise it is only a shape.
    fn mark(&self, session: &Session) -> Mark {
        let keeps_colors = matches!(self.nib, Nib::Picture(_))
            && self.inking.color().is_some()
            && !self.inking.press.secondary;
        let ink = match self.inking.ink(session) {
            Ink::Solid(_) if keeps_colors => Ink::Cel(self.colors.clone()),
            ink => ink,
        };
        Mark::Draw(self.whole().into(), ink)
    }
}

impl Drag for Dabbing {
    fn sensed(&mut self, sample: Sample) {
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
        (self.covered, self.fresh) = (self.whole(), Vec::new());
        session.drafted(session.document(), self.inking.command(session, self.mark(session)))
    }

    fn finish(&self, session: &mut Session) -> Result<Trace> {
        self.inking.commit(session, self.mark(session), Some(self.last))
    }
}
