//! A stroke whose dabs differ from each other, or have colours of their own.

use super::draft::Draft;
use super::paint_settings::PaintSettings;
use super::{Drag, GestureResult, PointerSample};
use crate::color::Color;
use crate::document::coverage_mask::CoverageMask;
use crate::document::{Cel, Document};
use crate::edit::{Clip, Ink, Mirror, PaintOp, Session};
use crate::error::Result;
use crate::geometry::{Mask, Point, Rect, Span, point};
use crate::raster::{Brush, line};

pub enum BrushTip {
    /// The brush, as large as the pen presses.
    Pressed,
    /// Some of these pixels at each move.
    Spray(Vec<Point>),
    Picture(Clip),
}

/// With a mirror or in tiled mode, several pixels of a stroke land on the same ones. A picture's dabs are all kept at one
/// of those, so that the later dab is on top however the stroke is cut into drafts.
struct Folding {
    mirror: Mirror,
    lap: Option<Rect>,
}

impl Folding {
    /// The pixel that stands for this one, and whether it is a reflection from left to right.
    fn of(&self, at: Point) -> (Point, bool) {
        let copy = |flip: (bool, bool)| {
            let reflected = self.mirror.reflect(at, flip);
            (self.lap.map_or(reflected, |lap| lap.wrap(reflected)), flip.0)
        };
        self.mirror.flips().map(copy).min().unwrap_or((at, false))
    }

    /// Cuts the columns of an area into runs that fold in one piece, each as its first and last.
    fn runs_in(&self, area: Rect) -> Vec<[i32; 2]> {
        let mut runs: Vec<[i32; 2]> = Vec::new();
        let mut expected = None;
        for x in area.columns() {
            let (folded, is_reversed) = self.of(point(x, 0));
            match runs.last_mut() {
                Some([_, last]) if expected == Some((folded.x, is_reversed)) => *last = x,
                _ => runs.push([x, x]),
            }
            expected = Some((folded.x + if is_reversed { -1 } else { 1 }, is_reversed));
        }
        runs
    }
}

pub struct BrushStroke {
    paint_settings: PaintSettings,
    tip: BrushTip,
    folding: Folding,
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
        let folding =
            Folding { mirror: paint_settings.settings.mirror(session.document().bounds), lap: session.lap() };
        Self {
            paint_settings,
            tip,
            folding,
            last: start,
            pressure: 1.0,
            dabs: 0,
            drafted,
            fresh,
            colors,
            draft,
        }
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
                let Some(bounds) = brush.mask.bounds() else { return };
                let runs = self.folding.runs_in(bounds.shifted(at));
                let mut row = Vec::new();
                for span in brush.mask.spans() {
                    for source in runs.iter().filter_map(|[first, last]| span.cut(first - at.x, last - at.x))
                    {
                        row.resize(source.width(), Color::EMPTY);
                        brush.cel.read(source, &mut row);
                        let (mut start, is_reversed) = self.folding.of(at + point(source.left, source.y));
                        if is_reversed {
                            row.reverse();
                            start.x -= source.right - source.left;
                        }
                        let target =
                            Span { y: start.y, left: start.x, right: start.x + source.right - source.left };
                        self.colors.write(target, &row);
                        self.fresh.push(target);
                    }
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
