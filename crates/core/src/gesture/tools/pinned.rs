//! A shape that is set by several presses. Each of its pins can be dragged until it is confirmed.

use super::figure::constrained;
use super::line::clean_slope;
use super::options::INK;
use super::paint_settings::PaintSettings;
use super::{Drag, GestureResult, Press, Released};
use crate::document::Document;
use crate::edit::{PaintOp, Session};
use crate::error::Result;
use crate::geometry::{Point, distance};
use crate::gesture::Settings;
use crate::raster::{Lettering, Shape};

pub struct ShapeKind {
    pub what: &'static str,
    /// Once it has this many pins, a press away from them keeps it and begins another.
    pub most_pins: usize,
    /// Whether there is nothing to keep yet.
    pub is_blank: fn(&Session, &[Point]) -> bool,
    pub shape: fn(&Session, &[Point], &Settings) -> Shape,
}

pub struct ControlPointShape {
    form: &'static ShapeKind,
    paint_settings: PaintSettings,
    pins: Vec<Point>,
    /// As they were before each press but the first.
    earlier: Vec<Vec<Point>>,
    /// The pin that the press has, and where that is from the pointer.
    held: (usize, Point),
    /// Whether the press is on a pin that was there, and has not moved it.
    is_click_on_pin: bool,
}

impl ControlPointShape {
    pub fn begin(form: &'static ShapeKind, settings: &Settings, press: Press) -> Box<dyn Drag> {
        // Dragging from the first press sets a second pin.
        let pins = vec![press.at; form.most_pins.min(2)];
        let paint_settings = PaintSettings::new(form.what, settings, press);
        let held = (pins.len() - 1, Point::default());
        Box::new(Self { form, paint_settings, pins, earlier: Vec::new(), held, is_click_on_pin: false })
    }

    /// A text is held anywhere. Pins never take all of a short line, which could then not be bent.
    fn pin_under(&self, session: &Session, press: Press) -> Option<usize> {
        if let PaintOp::Draw(text @ Shape::Text { .. }, _) = self.mark(session)
            && text.mask().bounds().is_some_and(|bounds| bounds.contains(press.at))
        {
            return Some(0);
        }
        let gap = |index: &usize| distance(self.pins[*index].centre(), press.sample.exact);
        let nearest = (0..self.pins.len()).min_by(|one, other| gap(one).total_cmp(&gap(other)));
        let reach = match self.pins[..] {
            [start, end] => press.reach.min(distance(start.centre(), end.centre()) / 4.0),
            _ => press.reach,
        };
        nearest.filter(|index| self.pins[*index] == press.at || gap(index) <= reach)
    }

    fn mark(&self, session: &Session) -> PaintOp {
        let shape = (self.form.shape)(session, &self.pins(session), &self.paint_settings.settings);
        PaintOp::Draw(shape, self.paint_settings.ink(session))
    }
}

impl Drag for ControlPointShape {
    fn takes(&self, session: &Session, press: Press) -> bool {
        self.pins.len() < self.form.most_pins
            || (self.form.is_blank)(session, &self.pins)
            || self.pin_under(session, press).is_some()
    }

    fn pressed(&mut self, session: &Session, press: Press) {
        self.earlier.push(self.pins.clone());
        let under = self.pin_under(session, press);
        if under.is_none() {
            self.pins.truncate(self.form.most_pins - 1);
            self.pins.push(press.at);
        }
        let index = under.unwrap_or(self.pins.len() - 1);
        (self.held, self.is_click_on_pin) = ((index, self.pins[index] - press.at), under.is_some());
    }

    fn moved(&mut self, to: Point, shift: bool) {
        let index = self.held.0;
        let to = to + self.held.1;
        self.is_click_on_pin &= to == self.pins[index];
        if !self.is_click_on_pin {
            self.pins[index] =
                if shift && index > 0 { constrained(self.pins[index - 1], to, clean_slope) } else { to };
        }
    }

    /// A click on the first pin or the last confirms, so a double click does too.
    fn released(&mut self, session: &Session) -> Released {
        let is_at_an_end = [0, self.pins.len() - 1].contains(&self.held.0);
        self.pins.dedup();
        let waits_for_words = self.form.most_pins == 1 && (self.form.is_blank)(session, &self.pins);
        if self.is_click_on_pin && is_at_an_end && !waits_for_words {
            Released::Finished
        } else {
            Released::Resting
        }
    }

    fn withdraw(&mut self) -> bool {
        self.pins = self.earlier.pop().unwrap_or_default();
        !self.pins.is_empty()
    }

    fn restyle(&mut self, settings: &Settings) {
        let ink = if settings.tool.has(INK) { settings.ink } else { self.paint_settings.settings.ink };
        self.paint_settings.settings = Settings { ink, ..*settings };
    }

    fn pins(&self, session: &Session) -> Vec<Point> {
        self.pins.iter().map(|pin| session.snapped_point(*pin)).collect()
    }

    fn draft(&mut self, session: &Session) -> Option<Document> {
        session.drafted(session.document(), self.paint_settings.command(session, self.mark(session)))
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        if (self.form.is_blank)(session, &self.pins) {
            return Ok(GestureResult::default());
        }
        let mark = self.mark(session);
        if let PaintOp::Draw(Shape::Text { text, .. }, _) = &mark {
            let warning = |lacking: char| format!("The font has no {lacking:?}, so that is a question mark.");
            session.warnings.extend(Lettering::lacking(text).map(warning));
        }
        self.paint_settings.commit(session, mark, self.pins.last().copied())
    }
}
