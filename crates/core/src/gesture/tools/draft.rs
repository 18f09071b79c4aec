//! What a stroke has painted so far, kept between frames so that a frame costs only what is new.

use super::paint_settings::PaintSettings;
use crate::document::Document;
use crate::edit::change::{overlay, writes_between};
use crate::edit::{PaintOp, Session, WorkInputs};
use crate::gesture::InkKind;

pub(super) struct Draft {
    basis: WorkInputs,
    pub document: Document,
}

impl Draft {
    /// With nothing painted yet.
    pub fn on(session: &Session) -> Self {
        Self { basis: session.basis(), document: session.document().clone() }
    }

    /// Whether the session is still what it was drafted on. If not, the stroke must be drafted from its start.
    pub fn holds_in(&self, session: &Session) -> bool {
        self.basis == session.basis()
    }

    /// Its document, with one more part of the stroke.
    pub fn with(&self, session: &Session, paint_settings: &PaintSettings, part: PaintOp) -> Option<Document> {
        let command = paint_settings.command(session, part);
        if paint_settings.settings.ink != InkKind::Shade {
            return session.drafted(&self.document, command);
        }
        // Where a stroke crosses itself it still shades by one step, so each part starts from the art as it was.
        let shaded = session.drafted(session.document(), command)?;
        let mut document = self.document.clone();
        overlay(&mut document, &writes_between(session.document(), &shaded, usize::MAX)?);
        Some(document)
    }
}
