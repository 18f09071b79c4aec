//! The Note tool: drag out a region, then write a note for it.

use super::{Descriptor, Drag, GestureResult, Tool, ToolRole};
use crate::edit::Session;
use crate::error::Result;
use crate::geometry::{Mask, Point, Rect};

pub const NOTE: Tool = Tool(&Descriptor {
    name: "Note",
    keys: &["Shift+N"],
    icon: icondata_lu::LuMessageSquare,
    role: ToolRole::Marks,
    options: &[],
    hint: "Drag over what the note is about, for a person or an agent",
    begin: |_, _, press| Ok(Box::new(NoteDrag { from: press.at, to: press.at })),
});

struct NoteDrag {
    from: Point,
    to: Point,
}

impl NoteDrag {
    fn region(&self, session: &Session) -> Option<Rect> {
        let (from, to) = session.snapped(self.from, self.to);
        Rect::between(from, to).intersect(session.document().bounds)
    }
}

impl Drag for NoteDrag {
    fn moved(&mut self, to: Point, _shift: bool) {
        self.to = to;
    }

    fn marquee(&self, session: &Session) -> Option<Mask> {
        self.region(session).map(Mask::from)
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        session.ensure_writable()?;
        Ok(GestureResult { note: self.region(session), ..GestureResult::default() })
    }
}
