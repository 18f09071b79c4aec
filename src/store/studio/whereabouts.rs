//! Brings the person back to the document, layer, frame and view that they left.

use super::Studio;
use crate::document::Place;
use crate::gesture::Viewport;
use crate::platform::browser::{Scope, recall, remember};
use serde::{Deserialize, Serialize};

const LAST_KEY: &str = "pixel-duet:last:v1";

/// Where the person was. Each tab keeps its own, and a new tab starts from the latest.
#[derive(Default, Serialize, Deserialize)]
pub struct Last {
    pub document: String,
    pub place: Place,
    pub viewport: Viewport,
}

impl Last {
    pub fn recall() -> Option<Self> {
        recall(Scope::Tab, LAST_KEY).or_else(|| recall(Scope::Site, LAST_KEY))
    }

    fn remember(&self) {
        for scope in [Scope::Tab, Scope::Site] {
            remember(scope, LAST_KEY, self);
        }
    }
}

/// Makes a document the one that the Studio opens next.
pub fn remember_document(id: &str) {
    if Last::recall().is_none_or(|last| last.document != id) {
        Last { document: id.into(), ..Last::default() }.remember();
    }
}

impl Studio {
    pub(super) fn remember_place(&self) {
        let state = self.state();
        if state.saver.is_stored() || Last::recall().is_none_or(|last| last.document == state.saver.id) {
            Last {
                document: state.saver.id.clone(),
                place: state.desk.session.place,
                viewport: state.desk.viewport,
            }
            .remember();
        }
    }

    pub(super) fn recall_place(&self) {
        let state = &mut *self.state();
        let visited = state.visited.extract_if(.., |last| last.document == state.saver.id).last();
        let Some(Last { place, viewport, .. }) =
            visited.or(Last::recall()).filter(|last| last.document == state.saver.id)
        else {
            return;
        };
        let document = state.desk.session.document();
        if document.layer(place.layer).is_ok() && document.frame_index(place.frame).is_ok() {
            state.desk.session.place = place;
        }
        if viewport.zoom > 0.0 {
            (state.desk.viewport.centre, state.desk.viewport.zoom) = (viewport.centre, viewport.zoom);
        }
    }
}
