//! The person's tools. Each is one file: a descriptor, and what happens from press to release.

mod draft;
mod figure;
mod freehand;
mod inking;
pub mod options;
mod selecting;

mod ellipse;
mod eraser;
mod fill;
mod lasso;
mod line;
mod marquee;
mod mover;
mod note;
mod pan;
mod pencil;
mod picker;
mod rectangle;
mod slice;
mod tile;
mod wand;

pub use eraser::ERASER;
pub use mover::MOVE;
pub use note::NOTE;
pub use pencil::PENCIL;
pub use slice::SLICE;
pub use tile::TILE;

use super::Settings;
use crate::color::Color;
use crate::document::Document;
use crate::edit::Session;
use crate::error::Result;
use crate::geometry::{Mask, Point, Rect};
use icondata_core::Icon;
use options::ToolOption;
use serde::{Deserialize, Serialize};

/// Every tool, grouped as on the rail. A phone has the last group in its menu.
pub const GROUPS: [&[Tool]; 5] = [
    &[PENCIL, ERASER, fill::FILL, picker::PICKER],
    &[line::LINE, rectangle::RECTANGLE, ellipse::ELLIPSE],
    &[marquee::MARQUEE, lasso::LASSO, wand::WAND],
    &[MOVE, pan::PAN],
    &[TILE, SLICE, NOTE],
];

pub struct Descriptor {
    /// Also what stored settings call it.
    pub name: &'static str,
    pub keys: &'static [&'static str],
    pub icon: Icon,
    pub role: Role,
    pub options: &'static [ToolOption],
    /// A tip beside its options.
    pub hint: &'static str,
    begin: fn(&Session, &Settings, Press) -> Result<Box<dyn Drag>>,
}

/// Decides a tool's cursor, and what Alt, the arrows and a press inside the selection do with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Paints,
    Tiles,
    /// It changes no pixel, as a slice does not.
    Marks,
    Picks,
    Selects,
    Moves,
    Pans,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Press {
    pub at: Point,
    pub secondary: bool,
    pub shift: bool,
    pub alt: bool,
    /// Where the last stroke ended, for a Shift-click line.
    pub last: Option<Point>,
    /// For the random ink.
    pub seed: u64,
}

/// A gesture from press to release. Until it finishes, the document does not hold it.
pub trait Drag {
    fn moved(&mut self, _to: Point, _shift: bool) {}

    /// The document that releasing now would leave, if the gesture changes it.
    fn draft(&mut self, _session: &Session) -> Option<Document> {
        None
    }

    /// Likewise for the marquee.
    fn marquee(&self, _session: &Session) -> Option<Mask> {
        None
    }

    /// Changes the person's settings, after the press and after each move.
    fn adjust(&self, _session: &Session, _settings: &mut Settings) {}

    /// Takes back [`Drag::adjust`].
    fn cancel(&self, _settings: &mut Settings) {}

    /// Makes at most one step.
    fn finish(&self, _session: &mut Session) -> Result<Trace> {
        Ok(Trace::default())
    }
}

/// What a finished gesture leaves besides its step.
#[derive(Default)]
pub struct Trace {
    /// The person's colour, if it painted with that.
    pub color: Option<Color>,
    /// Where a Shift-click line would start.
    pub end: Option<Point>,
    /// The slice that is now chosen, or that none is.
    pub slice: Option<Option<u64>>,
    /// A region to write a note for.
    pub note: Option<Rect>,
}

#[derive(Clone, Copy)]
pub struct Tool(&'static Descriptor);

impl Tool {
    pub fn all() -> impl Iterator<Item = Tool> {
        GROUPS.into_iter().flatten().copied()
    }

    pub fn named(name: &str) -> Option<Tool> {
        Self::all().find(|tool| tool.name == name)
    }

    pub fn has_brush(self) -> bool {
        self.options.iter().any(|option| option.label == options::SIZE.label)
    }

    /// The tool that a press really uses: Alt borrows the picker, and the inside of a selection the mover.
    pub fn at(self, session: &Session, press: Press) -> Tool {
        let at = session.lap().map_or(press.at, |lap| lap.wrap(press.at));
        let is_inside = || session.selection_mask().is_some_and(|mask| mask.contains(at));
        match self.role {
            Role::Paints if press.alt => picker::PICKER,
            Role::Selects if !press.shift && !press.alt && is_inside() => MOVE,
            _ => self,
        }
    }

    pub fn begin(self, session: &Session, settings: &Settings, press: Press) -> Result<Box<dyn Drag>> {
        let tool = self.at(session, press);
        if matches!(tool.role, Role::Paints | Role::Moves) {
            session.ensure_drawable(false)?;
        }
        (tool.0.begin)(session, settings, press)
    }
}

impl std::ops::Deref for Tool {
    type Target = Descriptor;
    fn deref(&self) -> &Descriptor {
        self.0
    }
}

impl PartialEq for Tool {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Tool {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

impl Serialize for Tool {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Tool {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Ok(Self::named(&String::deserialize(deserializer)?).unwrap_or(PENCIL))
    }
}
