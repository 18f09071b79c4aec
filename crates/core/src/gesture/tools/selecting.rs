//! A shape that replaces the selection, or with Shift adds to it, or with Alt subtracts.

use super::{Drag, GestureResult, Press};
use crate::edit::Session;
use crate::error::Result;
use crate::geometry::{Mask, Point};

pub const HINT: &str = "Shift adds, Alt subtracts";

/// What the pointer has done since the press.
pub struct Path {
    pub press: Press,
    /// Starts at the press.
    pub trail: Vec<Point>,
    pub shift: bool,
}

impl Path {
    pub fn end(&self) -> Point {
        self.trail.last().copied().unwrap_or(self.press.at)
    }

    /// A plain click, which with most tools dismisses the selection.
    pub fn is_click(&self) -> bool {
        self.trail.len() == 1 && !self.press.shift && !self.press.alt
    }
}

struct SelectDrag<Shape> {
    path: Path,
    shape: Shape,
}

pub fn begin(press: Press, shape: impl Fn(&Session, &Path) -> Mask + 'static) -> Box<dyn Drag> {
    Box::new(SelectDrag { path: Path { press, trail: vec![press.at], shift: press.shift }, shape })
}

impl<Shape: Fn(&Session, &Path) -> Mask> Drag for SelectDrag<Shape> {
    fn moved(&mut self, to: Point, shift: bool) {
        self.path.shift = shift;
        if to != self.path.end() {
            self.path.trail.push(to);
        }
    }

    fn marquee(&self, session: &Session) -> Option<Mask> {
        let drawn = session.on_canvas(&(self.shape)(session, &self.path));
        let old = session.selection_mask().unwrap_or_default();
        Some(match self.path.press {
            Press { alt: true, .. } => old.subtract(&drawn),
            Press { shift: true, .. } => old.union(&drawn),
            _ => drawn,
        })
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        session.select(&self.marquee(session).unwrap_or_default());
        Ok(GestureResult::default())
    }
}
