use super::inking::Inking;
use super::options::{CONTIGUOUS, INK, LEVEL, SHADES};
use super::{Descriptor, Drag, Role, Tool, Trace};
use crate::document::Document;
use crate::edit::{Basis, Mark, Session};
use crate::error::Result;

pub const FILL: Tool = Tool(&Descriptor {
    name: "Fill",
    keys: &["G"],
    icon: icondata_lu::LuPaintBucket,
    role: Role::Paints,
    options: &[INK, LEVEL, SHADES, CONTIGUOUS],
    hint: "",
    begin: |session, settings, press| {
        let inking = Inking::new("fill", settings, press);
        let mark = Mark::Fill {
            seed: press.at,
            contiguous: settings.contiguous,
            each_side: true,
            ink: inking.ink(session),
        };
        Ok(Box::new(Filling { inking, mark, draft: None }))
    },
});

struct Filling {
    inking: Inking,
    mark: Mark,
    /// A fill does not depend on where the pointer goes, so it is drafted once.
    draft: Option<(Basis, Document)>,
}

impl Drag for Filling {
    fn draft(&mut self, session: &Session) -> Option<Document> {
        let basis = session.basis();
        if self.draft.as_ref().is_none_or(|(drafted_on, _)| *drafted_on != basis) {
            let command = self.inking.command(session, self.mark.clone());
            self.draft = Some((basis, session.drafted(session.document(), command)?));
        }
        self.draft.as_ref().map(|(_, document)| document.clone())
    }

    fn finish(&self, session: &mut Session) -> Result<Trace> {
        self.inking.commit(session, self.mark.clone(), None)
    }
}
