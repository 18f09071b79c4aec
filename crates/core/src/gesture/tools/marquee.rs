//! The tools that select a rectangle or an ellipse.

use super::figure::{SQUARE, constrained};
use super::selecting::{self, Path};
use super::{Descriptor, Tool, ToolRole};
use crate::edit::Session;
use crate::geometry::{Mask, Rect};
use crate::raster::Shape;

pub const MARQUEE: Tool = Tool(&Descriptor {
    name: "Marquee",
    keys: &["M"],
    icon: icondata_lu::LuSquareDashed,
    role: ToolRole::Selects,
    options: &[],
    hint: selecting::HINT,
    begin: |_, _, press| {
        Ok(selecting::begin(press, |session, path| area(session, path).map(Mask::from).unwrap_or_default()))
    },
});

pub const ROUND_MARQUEE: Tool = Tool(&Descriptor {
    name: "Ellipse marquee",
    keys: &["Shift+M"],
    icon: icondata_lu::LuCircleDashed,
    role: ToolRole::Selects,
    options: &[],
    hint: selecting::HINT,
    begin: |_, _, press| {
        let ellipse = |rect| Mask::clone(&Shape::Ellipse { rect, filled: true }.mask());
        Ok(selecting::begin(press, move |session, path| area(session, path).map(ellipse).unwrap_or_default()))
    },
});

fn area(session: &Session, path: &Path) -> Option<Rect> {
    // Shift that was down at the press means adding, so only a later one makes a square.
    let is_square = path.shift && !path.press.shift;
    let corner = if is_square { constrained(path.press.at, path.end(), SQUARE) } else { path.end() };
    let (from, to) = session.snapped(path.press.at, corner);
    (!path.is_click()).then(|| Rect::between(from, to))
}
