//! The first half of a double click can close a dialog or move a list, and the second then hits whatever has
//! come under the pointer. Such a press is an echo, and nothing may act on it.

use super::{PointerKind, Position};

const DOUBLE_PRESS_MS: f64 = 500.0;

/// Remembers the last press. `Target` tells controls apart.
pub struct DoublePressFilter<Target> {
    last: Option<(Target, Position, f64)>,
}

impl<Target> Default for DoublePressFilter<Target> {
    fn default() -> Self {
        Self { last: None }
    }
}

impl<Target: PartialEq> DoublePressFilter<Target> {
    /// Notes a press, at CSS pixels and milliseconds, and says whether it is an echo.
    pub fn press(&mut self, target: Target, device: PointerKind, at: Position, time: f64) -> bool {
        let slop = if device == PointerKind::Mouse { 4.0 } else { 16.0 };
        let first = self.last.take().filter(|(first, place, then)| {
            *first != target
                && time - then < DOUBLE_PRESS_MS
                && (at[0] - place[0]).hypot(at[1] - place[1]) <= slop
        });
        let is_echo = first.is_some();
        // A third click belongs to the first target too.
        self.last = Some((first.map_or(target, |(first, ..)| first), at, time));
        is_echo
    }

    /// Something else came in between, so the next press is meant for where it lands.
    pub fn forget(&mut self) {
        self.last = None;
    }
}
