//! What belongs to the person's work in one document, and waits there while they are in another.

use super::EditorUi;
use crate::document::Place;
use crate::document::exchange::ExportChoices;
use crate::geometry::{Mask, Point};
use crate::gesture::Viewport;
use serde::{Deserialize, Serialize};
use std::rc::Rc;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    place: Place,
    viewport: Viewport,
    /// It can be as large as the art, so it is not stored.
    #[serde(skip)]
    selection: Option<Rc<Mask>>,
    ramp: Vec<u64>,
    doubled_axis: Option<Point>,
    export_choices: ExportChoices,
}

impl EditorUi {
    pub fn bookmark(&self) -> Bookmark {
        Bookmark {
            place: self.session.place,
            viewport: self.viewport,
            selection: self.session.selection_mask(),
            ramp: self.session.ramp.clone(),
            doubled_axis: self.settings.doubled_axis,
            export_choices: self.export_choices.clone(),
        }
    }

    /// For the document that has just been opened, which may have changed since.
    pub fn return_to(&mut self, bookmark: Bookmark) {
        let Bookmark { place, viewport, selection, ramp, doubled_axis, export_choices } = bookmark;
        if self.document().layer(place.layer).is_ok() && self.document().frame_index(place.frame).is_ok() {
            self.session.place = place;
        }
        if viewport.zoom > 0.0 {
            (self.viewport.centre, self.viewport.zoom) = (viewport.centre, viewport.zoom);
        }
        self.session.replace_selection(&selection.unwrap_or_default());
        (self.session.ramp, self.export_choices) = (ramp, export_choices);
        self.adjust(|settings| settings.doubled_axis = doubled_axis);
    }
}
