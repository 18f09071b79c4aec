//! The person's tools. Each is one file, with a [`Descriptor`] and a [`Drag`] that runs from press to release.
//!
//! To add one, write that file and put its name in [`FAMILIES`].

mod brush_stroke;
mod draft;
mod figure;
mod freehand;
pub mod options;
mod paint_settings;
mod pinned;
mod selecting;
mod stabilizer;

mod curve;
mod ellipse;
mod eraser;
mod fill;
mod gradient;
mod lasso;
mod line;
mod marquee;
mod mover;
mod note;
mod pan;
mod pencil;
mod picker;
mod polygon;
mod rectangle;
mod slice;
mod spray;
mod text;
mod tile;
mod transform;
mod wand;

pub use eraser::ERASER;
pub use mover::MOVE;
pub use note::NOTE;
pub use pencil::PENCIL;
pub use picker::PICKER;
pub use slice::SLICE;
pub use text::TEXT;
pub use tile::{TERRAIN, TILE};
pub use transform::{HANDLES, TRANSFORM, knob};

use super::{InkKind, Settings};
use crate::color::Color;
use crate::document::Document;
use crate::edit::{LiftedArt, Session};
use crate::ensure;
use crate::error::Result;
use crate::geometry::{Mask, Placement, Point, Position, Rect};
use crate::raster::Brush;
use icondata_core::Icon;
use options::ToolOption;
use serde::{Deserialize, Serialize};

/// Every tool. The rail has a button for each family, and the options bar has the rest of the one in use.
pub const FAMILIES: [&[Tool]; 12] = [
    &[PENCIL, spray::SPRAY],
    &[ERASER],
    &[fill::FILL, gradient::GRADIENT],
    &[PICKER],
    &[line::LINE, curve::CURVE],
    &[rectangle::RECTANGLE, ellipse::ELLIPSE, polygon::POLYGON],
    &[TEXT],
    &[marquee::MARQUEE, marquee::ROUND_MARQUEE, lasso::LASSO, wand::WAND],
    &[MOVE, TRANSFORM],
    &[pan::PAN],
    &[TILE, TERRAIN, SLICE],
    &[NOTE],
];

pub struct Descriptor {
    /// Also what stored settings call it.
    pub name: &'static str,
    pub keys: &'static [&'static str],
    pub icon: Icon,
    pub role: ToolRole,
    pub options: &'static [ToolOption],
    /// A tip beside its options.
    pub hint: &'static str,
    begin: fn(&Session, &Settings, Press) -> Result<Box<dyn Drag>>,
}

/// Decides a tool's cursor, and what Alt, the arrows and a press inside the selection do with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolRole {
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
    pub sample: PointerSample,
    /// How near to a handle is on it, in pixels of the document.
    pub reach: f64,
    /// CSS pixels per pixel.
    pub scale: f64,
}

/// Where the pointer is within its pixel, and for a pen, how hard it presses.
#[derive(Clone, Copy, Debug, Default)]
pub struct PointerSample {
    pub exact: Position,
    pub pressure: Option<f64>,
}

/// What a release leaves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Released {
    Finished,
    /// It stays on the canvas, and takes more presses until it is confirmed.
    Resting,
}

/// A gesture from press to release. Until it finishes, the document does not hold it.
pub trait Drag {
    /// Comes before each [`Drag::moved`].
    fn sensed(&mut self, _sample: PointerSample) {}

    fn moved(&mut self, _to: Point, _shift: bool) {}

    fn released(&mut self, _session: &Session) -> Released {
        Released::Finished
    }

    /// Whether a press is for this gesture, which rests. Any other keeps it, and begins anew.
    fn takes(&self, _session: &Session, _press: Press) -> bool {
        true
    }

    /// Another press, on a gesture that rests.
    fn pressed(&mut self, _session: &Session, _press: Press) {}

    /// Takes back the latest press alone. Says whether anything is left.
    fn withdraw(&mut self) -> bool {
        false
    }

    /// A gesture that rests follows the person's colour and options.
    fn restyle(&mut self, _settings: &Settings) {}

    /// The pixels by which it can be adjusted.
    fn pins(&self, _session: &Session) -> Vec<Point> {
        Vec::new()
    }

    /// The box of a transform, as it is being dragged.
    fn placement(&self) -> Option<Placement> {
        None
    }

    /// The document that releasing now would leave, if the gesture changes it.
    fn draft(&mut self, _session: &Session) -> Option<Document> {
        None
    }

    /// Whether that was an earlier draft, since the latest takes more than one frame.
    fn is_draft_behind(&self) -> bool {
        false
    }

    /// In place of a draft, for art that is too large to resample in a frame.
    fn lifted_art(&mut self, _session: &Session) -> Option<(LiftedArt, Placement)> {
        None
    }

    /// The marquee that releasing now would leave, if the gesture changes it.
    fn marquee(&self, _session: &Session) -> Option<Mask> {
        None
    }

    /// Changes the person's settings, after the press and after each move.
    fn adjust(&self, _session: &Session, _settings: &mut Settings) {}

    /// Takes back [`Drag::adjust`].
    fn cancel(&self, _settings: &mut Settings) {}

    /// Makes at most one step.
    fn finish(&self, _session: &mut Session) -> Result<GestureResult> {
        Ok(GestureResult::default())
    }
}

/// What a finished gesture leaves besides its step.
#[derive(Default)]
pub struct GestureResult {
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
        FAMILIES.into_iter().flatten().copied()
    }

    pub fn named(name: &str) -> Option<Tool> {
        Self::all().find(|tool| tool.name == name)
    }

    /// Its position in [`FAMILIES`].
    pub fn family(self) -> usize {
        FAMILIES.iter().position(|family| family.contains(&self)).unwrap_or(0)
    }

    pub fn has(self, option: ToolOption) -> bool {
        self.options.iter().any(|own| own.label == option.label)
    }

    /// The pixels that a press would cover, about (0,0).
    pub fn tip(self, session: &Session, settings: &Settings) -> Mask {
        match &session.tool_state.brush {
            Some(brush) if self.has(options::BRUSH) => Mask::clone(&brush.mask),
            _ if self == spray::SPRAY => spray::cone(settings),
            _ => if self.has(options::SIZE) { settings.brush } else { Brush::PIXEL }.tip(),
        }
    }

    /// The tool that a press really uses: Alt borrows the picker, and the inside of a selection the mover.
    pub fn at(self, session: &Session, press: Press) -> Tool {
        let at = session.lap().map_or(press.at, |lap| lap.wrap(press.at));
        let is_inside = || session.selection_mask().is_some_and(|mask| mask.contains(at));
        match self.role {
            ToolRole::Paints if press.alt => PICKER,
            ToolRole::Selects if !press.shift && !press.alt && is_inside() => MOVE,
            _ => self,
        }
    }

    pub fn begin(self, session: &Session, settings: &Settings, press: Press) -> Result<Box<dyn Drag>> {
        let tool = self.at(session, press);
        let moves_reference = tool == MOVE && session.document().reference(session.place).is_some();
        if matches!(tool.role, ToolRole::Paints | ToolRole::Moves) && !moves_reference {
            session.ensure_drawable(false)?;
        }
        let lacks_ramp =
            tool.has(options::INK) && settings.ink == InkKind::Shade && session.ramp_colors().len() < 2;
        ensure!(
            !lacks_ramp,
            NotFound,
            "Shading needs a ramp. Click a swatch and Shift-click another, or use Choose a ramp."
        );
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
