//! The colour, ink and mirror that a gesture paints with, as they were at its press.

use super::{GestureResult, Press};
use crate::color::{Adjustment, Color};
use crate::edit::{Actor, Command, Filter, Ink, Obstacle, PaintOp, Request, Session, Stencil};
use crate::error::Result;
use crate::geometry::Point;
use crate::gesture::{InkKind, Settings};

pub struct PaintSettings {
    /// The step's name in history.
    what: &'static str,
    pub settings: Settings,
    pub press: Press,
    erases: bool,
}

impl PaintSettings {
    pub fn new(what: &'static str, settings: &Settings, press: Press) -> Self {
        Self { what, settings: *settings, press, erases: false }
    }

    /// For a tool that has no choice of ink.
    pub fn solid(what: &'static str, settings: &Settings, press: Press) -> Self {
        Self::new(what, &Settings { ink: InkKind::Solid, ..*settings }, press)
    }

    pub fn erasing(what: &'static str, settings: &Settings, press: Press) -> Self {
        Self { erases: true, ..Self::solid(what, settings, press) }
    }

    /// `None` if it paints with no colour of the person's.
    pub fn color(&self) -> Option<Color> {
        let Settings { primary, secondary, ink, .. } = self.settings;
        (!self.erases && ink != InkKind::Shade).then_some(if self.press.secondary {
            secondary
        } else {
            primary
        })
    }

    /// The right button goes the other way.
    pub fn ramp(&self, mut ramp: Vec<Color>) -> Vec<Color> {
        if self.press.secondary {
            ramp.reverse();
        }
        ramp
    }

    pub fn ink(&self, session: &Session) -> Ink {
        let color = self.color().unwrap_or(Color::EMPTY);
        match self.settings.ink {
            InkKind::Dither => Ink::Screen(color, self.settings.dither),
            InkKind::Random if !color.is_empty() => Ink::Scattered(self.press.seed),
            InkKind::Shade => Ink::Adjusted(Adjustment::along(&self.ramp(session.ramp_colors())).into()),
            _ => Ink::Solid(color),
        }
    }

    pub fn command(&self, session: &Session, mark: PaintOp) -> Command {
        let mirror = self.settings.mirror(session.document().bounds);
        let stencil = Stencil { mirror, selection: session.selection_mask(), ..Stencil::default() };
        let filter = (self.settings.ink == InkKind::AlphaLock).then_some(PaintOp::Only(Filter::Painted));
        let places = [&[session.place], &session.tool_state.others[..]].concat();
        Command::paint(&places, filter.into_iter().chain([mark]).collect(), stencil)
    }

    /// Makes the step. If there was nothing that it could write, the person is told why.
    pub fn commit(&self, session: &mut Session, mark: PaintOp, end: Option<Point>) -> Result<GestureResult> {
        let is_clear = matches!(
            mark,
            PaintOp::Draw(_, Ink::Solid(Color::EMPTY)) | PaintOp::Fill { ink: Ink::Solid(Color::EMPTY), .. }
        );
        let outcome = session.apply(Request::new(self.command(session, mark), Actor::Person, self.what))?;
        let cause = match outcome.report.obstacle.filter(|_| outcome.report.wrote.last() == Some(&false)) {
            Some(Obstacle::Edge) => Some("That is outside the canvas."),
            Some(Obstacle::Selection) => Some("That is outside the selection. Deselect to draw there."),
            Some(Obstacle::Filter) => Some(
                "Nothing is painted there. Alpha lock, and a gradient over the art, change only painted pixels.",
            ),
            Some(Obstacle::Screen) => Some("Dither paints only some pixels, and none of those."),
            Some(Obstacle::Unchanged) => Some("No pixel there has a colour with a next one in the ramp."),
            None => (is_clear && !self.erases && !self.press.secondary && outcome.patch.is_empty())
                .then_some("The colour is transparent, so it only erases."),
        };
        session.warnings.extend(cause.map(String::from));
        Ok(GestureResult { color: self.color(), end, ..GestureResult::default() })
    }
}
