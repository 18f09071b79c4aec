//! The Fill tool, for one area or for every pixel of a colour.

use super::options::{CONTIGUOUS, INK, LEVEL, SHADES};
use super::paint_settings::PaintSettings;
use super::{Descriptor, Drag, GestureResult, Tool, ToolRole};
use crate::document::Document;
use crate::edit::{PaintOp, Session, WorkInputs};
use crate::error::Result;

pub const FILL: Tool = Tool(&Descriptor {
    name: "Fill",
    keys: &["G"],
    icon: icondata_lu::LuPaintBucket,
    role: ToolRole::Paints,
    options: &[INK, LEVEL, SHADES, CONTIGUOUS],
    hint: "",
    begin: |session, settings, press| {
        let paint_settings = PaintSettings::new("fill", settings, press);
        let mark = PaintOp::Fill {
            seed: press.at,
            contiguous: settings.contiguous,
            each_side: true,
            ink: paint_settings.ink(session),
        };
        Ok(Box::new(FillDrag { paint_settings, mark, draft: None }))
    },
});

struct FillDrag {
    paint_settings: PaintSettings,
    mark: PaintOp,
    /// A fill does not depend on where the pointer goes, so it is drafted once.
    draft: Option<(WorkInputs, Document)>,
}

impl Drag for FillDrag {
    fn draft(&mut self, session: &Session) -> Option<Document> {
        let basis = session.basis();
        if self.draft.as_ref().is_none_or(|(drafted_on, _)| *drafted_on != basis) {
            let command = self.paint_settings.command(session, self.mark.clone());
            self.draft = Some((basis, session.drafted(session.document(), command)?));
        }
        self.draft.as_ref().map(|(_, document)| document.clone())
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        self.paint_settings.commit(session, self.mark.clone(), None)
    }
}
