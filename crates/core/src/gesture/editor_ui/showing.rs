//! What the canvas shows: the document, with any gesture, preview or trial in it.

use super::EditorUi;
use crate::document::{Document, FrameId, Recolorer};
use crate::edit::Dialog;
use crate::geometry::Mask;
use crate::gesture::Scene;
use std::rc::Rc;

impl EditorUi {
    pub fn scene(&mut self) -> Scene {
        if let Some(strip) = self.strip_scene() {
            return strip;
        }
        let session = &self.session;
        let frame = self.peeked().first().copied().unwrap_or(session.place.frame);
        let is_as_stored = self.variant.is_none() && frame == session.place.frame;
        let mut gesture = self.drag.as_mut().or(self.resting.as_mut());
        if let Some((mut art, placement)) =
            gesture.as_mut().filter(|_| is_as_stored).and_then(|drag| drag.lifted_art(session))
        {
            self.shown_draft = None;
            art.rest = self.with_peers(art.rest);
            return Scene::with_onion_skin(&art.rest, frame, self.preferences).with_lifted(&art, placement);
        }
        self.shown_draft = gesture.and_then(|drag| drag.draft(session));
        let previewed = self.preview.as_mut().and_then(|preview| preview.sketcher.advance(session));
        let tried = || Some(session.editor.prepare(self.trial.as_ref()?).ok()?.document);
        let document = self.shown_draft.clone().or(previewed).or_else(tried);
        let document = self.with_peers(document.unwrap_or_else(|| session.document().clone()));
        Scene::with_onion_skin(&self.in_shown_variant(document, frame), frame, self.preferences)
    }

    /// Whether the next [`EditorUi::scene`] will have more of a draft or a preview, though nothing else happens.
    pub fn is_scene_behind(&self) -> bool {
        self.drag.as_ref().is_some_and(|drag| drag.is_draft_behind())
            || self.preview.as_ref().is_some_and(|preview| preview.sketcher.is_behind())
    }

    fn in_shown_variant(&mut self, document: Document, frame: FrameId) -> Document {
        let Some(swaps) = self.variant.as_ref().and_then(|name| document.variants.get(name)) else {
            return document;
        };
        if self.recolorer.swaps != *swaps {
            self.recolorer = Recolorer::new(swaps);
        }
        self.recolorer.apply(&document, Some(frame))
    }

    pub fn marquee(&self) -> Option<Rc<Mask>> {
        let dragged = self.drag.as_ref().and_then(|drag| drag.marquee(&self.session));
        let noted = self.noted.filter(|_| self.input_owner().dialog() == Some(Dialog::Note)).map(Mask::from);
        dragged.or(noted).map(Rc::new).or_else(|| self.session.selection_mask())
    }
}
