//! The Move tool, for a selection or a whole cel.

use super::figure::constrained;
use super::{Descriptor, Drag, GestureResult, Tool, ToolRole};
use crate::document::Document;
use crate::edit::{Actor, Command, FloatingPixels, Motion, Request, Session};
use crate::error::Result;
use crate::geometry::{Mask, Point};

pub const MOVE: Tool = Tool(&Descriptor {
    name: "Move",
    keys: &["V"],
    icon: icondata_lu::LuMove,
    role: ToolRole::Moves,
    options: &[],
    hint: "Arrows move by a pixel",
    begin: |session, _, press| {
        let carried =
            session.map_shift(Point::default()).is_none().then(|| session.pick_up_or_all()).transpose()?;
        Ok(Box::new(MoveDrag {
            carried,
            revision: session.revision(),
            from: press.at,
            offset: Point::default(),
        }))
    },
});

struct MoveDrag {
    /// `None` for a whole tilemap or a reference.
    carried: Option<FloatingPixels>,
    /// When it was picked up.
    revision: u64,
    from: Point,
    offset: Point,
}

impl MoveDrag {
    fn carried(&self, session: &Session) -> Option<FloatingPixels> {
        let is_stale = self.carried.is_some() && session.is_stale(self.revision);
        if is_stale { session.pick_up_or_all().ok() } else { self.carried.clone() }
    }

    /// In the units of what is carried.
    fn offset(&self, session: &Session) -> Point {
        if let Some(grid) = self.carried.as_ref().and_then(|carried| carried.cells) {
            return grid.cells_in(self.offset);
        }
        let corner = self
            .carried
            .as_ref()
            .and_then(|carried| carried.clip.mask.bounds())
            .or(session.grid().map(|grid| grid.0));
        session.snapped_offset(corner.map(|corner| corner.origin()).unwrap_or_default(), self.offset)
    }
}

impl Drag for MoveDrag {
    /// Shift keeps to a row or a column.
    fn moved(&mut self, to: Point, shift: bool) {
        self.offset = if shift { constrained(self.from, to, |long, _| (long, 0)) } else { to } - self.from;
    }

    fn draft(&mut self, session: &Session) -> Option<Document> {
        let offset = Some(self.offset(session)).filter(|offset| *offset != Point::default())?;
        let Some(carried) = &self.carried(session) else {
            let request = Request::new(Command::Arrange(session.map_shift(offset)?), Actor::Person, "");
            return Some(session.editor.prepare(&request).ok()?.document);
        };
        session.sketch_move(carried, |pixels| Ok(pixels.clip.moved(Motion::Shift(offset))))
    }

    fn marquee(&self, session: &Session) -> Option<Mask> {
        let carried = self.carried.as_ref()?;
        let moved = carried.clip.mask.shifted(self.offset(session));
        let mask = carried.cells.map(|grid| grid.pixels_under(&moved)).unwrap_or(moved);
        Some(session.lap().map(|lap| mask.wrapped(lap)).unwrap_or(mask))
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        let offset = self.offset(session);
        match (&self.carried(session), session.map_shift(offset)) {
            (Some(carried), _) if offset != Point::default() => {
                _ = session.transform(carried, Motion::Shift(offset))?
            }
            (None, Some(shift)) => _ = session.arrange(shift)?,
            _ => {}
        }
        Ok(GestureResult::default())
    }
}
