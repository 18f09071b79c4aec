use super::figure::{SQUARE, constrained};
use super::selecting::{self, Path};
use super::{Descriptor, Role, Tool};
use crate::edit::Session;
use crate::geometry::{Mask, Rect};

pub const MARQUEE: Tool = Tool(&Descriptor {
    name: "Marquee",
    keys: &["M"],
    icon: icondata_lu::LuSquareDashed,
    role: Role::Selects,
    options: &[],
    hint: selecting::HINT,
    begin: |_, _, press| Ok(selecting::begin(press, shape)),
});

fn shape(session: &Session, path: &Path) -> Mask {
    // Shift that was down at the press means adding, so only a later one makes a square.
    let is_square = path.shift && !path.press.shift;
    let corner = if is_square { constrained(path.press.at, path.end(), SQUARE) } else { path.end() };
    let (from, to) = session.snapped(path.press.at, corner);
    if path.is_click() { Mask::default() } else { Rect::between(from, to).into() }
}
