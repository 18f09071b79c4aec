use super::figure::constrained;
use super::{Descriptor, Drag, Role, Tool, Trace};
use crate::document::Document;
use crate::edit::{Carried, Motion, Session};
use crate::error::Result;
use crate::geometry::{Mask, Point};

pub const MOVE: Tool = Tool(&Descriptor {
    name: "Move",
    keys: &["V"],
    icon: icondata_lu::LuMove,
    role: Role::Moves,
    options: &[],
    hint: "Arrows move by a pixel",
    begin: |session, _, press| {
        Ok(Box::new(Moving { carried: session.pick_up_or_all()?, from: press.at, offset: Point::default() }))
    },
});

struct Moving {
    carried: Carried,
    from: Point,
    offset: Point,
}

impl Moving {
    fn motion(&self) -> Option<Motion> {
        (self.offset != Point::default()).then_some(Motion::Shift(self.offset))
    }
}

impl Drag for Moving {
    /// Shift keeps to a row or a column.
    fn moved(&mut self, to: Point, shift: bool) {
        self.offset = if shift { constrained(self.from, to, |long, _| (long, 0)) } else { to } - self.from;
    }

    fn draft(&mut self, session: &Session) -> Option<Document> {
        let clip = self.carried.clip.moved(self.motion()?);
        session.drafted(session.document(), session.relocation(Some(&self.carried), &clip))
    }

    fn marquee(&self, session: &Session) -> Option<Mask> {
        let mask = self.carried.clip.mask.shifted(self.offset);
        Some(session.lap().map(|lap| mask.wrapped(lap)).unwrap_or(mask))
    }

    fn finish(&self, session: &mut Session) -> Result<Trace> {
        if let Some(motion) = self.motion() {
            session.transform(&self.carried, motion)?;
        }
        Ok(Trace::default())
    }
}
