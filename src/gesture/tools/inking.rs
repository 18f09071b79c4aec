//! The colour, ink and mirror that a gesture paints with, as they were at its press.

use super::{Press, Trace};
use crate::color::Color;
use crate::edit::{Actor, Command, Filter, Ink, Mark, Obstacle, Request, Session, Stencil};
use crate::error::Result;
use crate::geometry::Point;
use crate::gesture::{InkKind, Settings};

pub struct Inking {
    /// The step's name in history.
    what: &'static str,
    settings: Settings,
    press: Press,
    /// `None` for the eraser.
    color: Option<Color>,
}

impl Inking {
    pub fn new(what: &'static str, settings: &Settings, press: Press) -> Self {
        let color = if press.secondary { settings.secondary } else { settings.primary };
        Self { what, settings: *settings, press, color: Some(color) }
    }

    pub fn erasing(what: &'static str, settings: &Settings, press: Press) -> Self {
        Self { what, settings: Settings { ink: InkKind::Solid, ..*settings }, press, color: None }
    }

    pub fn ink(&self) -> Ink {
        let color = self.color.unwrap_or(Color::EMPTY);
        match self.settings.ink {
            InkKind::Dither => Ink::Screen(color),
            InkKind::Random if !color.is_empty() => Ink::Scattered(self.press.seed),
            _ => Ink::Solid(color),
        }
    }

    pub fn command(&self, session: &Session, mark: Mark) -> Command {
        let mirror = self.settings.mirror(session.document().bounds);
        let stencil = Stencil { mirror, selection: session.selection_mask(), ..Stencil::default() };
        let filter = (self.settings.ink == InkKind::AlphaLock).then_some(Mark::Only(Filter::Painted));
        Command::paint(&[session.place], filter.into_iter().chain([mark]).collect(), stencil)
    }

    /// Makes the step. If there was nothing that it could write, the person is told why.
    pub fn commit(&self, session: &mut Session, mark: Mark, end: Option<Point>) -> Result<Trace> {
        let outcome = session.apply(Request::new(self.command(session, mark), Actor::Person, self.what))?;
        let is_clear = self.color == Some(Color::EMPTY) && !self.press.secondary;
        let cause = match outcome.report.obstacle.filter(|_| outcome.report.wrote.last() == Some(&false)) {
            Some(Obstacle::Edge) => Some("That is outside the canvas."),
            Some(Obstacle::Selection) => Some("That is outside the selection. Deselect to draw there."),
            Some(Obstacle::Filter) => Some("Alpha lock paints only over pixels that are painted already."),
            Some(Obstacle::Screen) => Some("Dither paints only every other pixel."),
            None => (is_clear && outcome.patch.is_empty())
                .then_some("The colour is transparent, so it only erases."),
        };
        session.warnings.extend(cause.map(String::from));
        Ok(Trace { color: self.color, end, ..Trace::default() })
    }
}
