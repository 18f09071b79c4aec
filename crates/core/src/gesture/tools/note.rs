use super::{Descriptor, Drag, Role, Tool, Trace};
use crate::edit::Session;
use crate::error::Result;
use crate::geometry::{Mask, Point, Rect};

pub const NOTE: Tool = Tool(&Descriptor {
    name: "Note",
    keys: &["Shift+N"],
    icon: icondata_lu::LuMessageSquare,
    role: Role::Marks,
    options: &[],
    hint: "Drag over what the note is about, for a person or an agent",
    begin: |_, _, press| Ok(Box::new(Pinning { from: press.at, to: press.at })),
});

struct Pinning {
    from: Point,
    to: Point,
}

impl Pinning {
    fn region(&self, session: &Session) -> Option<Rect> {
        let (from, to) = session.snapped(self.from, self.to);
        Rect::between(from, to).intersect(session.document().bounds)
    }
}

impl Drag for Pinning {
    fn moved(&mut self, to: Point, _shift: bool) {
        self.to = to;
    }

    fn marquee(&self, session: &Session) -> Option<Mask> {
        self.region(session).map(Mask::from)
    }

    fn finish(&self, session: &mut Session) -> Result<Trace> {
        session.ensure_writable()?;
        Ok(Trace { note: self.region(session), ..Trace::default() })
    }
}
