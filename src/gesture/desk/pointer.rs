//! Presses, moves and releases on the canvas.

use super::Desk;
use crate::edit::{Dialog, Holder};
use crate::geometry::Point;
use crate::gesture::tools::{ERASER, Role, Trace};
use crate::gesture::{Contact, Intent, Pointers, Position, Press, Tool};

const RECENT_COLORS: usize = 8;
const REMEMBERED_ENDS: usize = 64;
const MIDDLE_BUTTON: i16 = 1;
const RIGHT_BUTTON: i16 = 2;
const PEN_ERASER: i16 = 5;

impl Desk {
    /// `button` is as in a pointer event. `press` brings the modifier keys and a seed.
    pub fn pointer_down(&mut self, contact: Contact, button: i16, press: Press) {
        // While the agent shows another frame, the person cannot see what they would draw on.
        if !self.holder().is_canvas() || self.end_peek() {
            return;
        }
        let intent = self.pointers.down(contact, button == MIDDLE_BUTTON || self.pans());
        if intent != Intent::None {
            self.cancel_gesture();
        }
        if intent == Intent::Begin {
            let tool = if button == PEN_ERASER { ERASER } else { self.settings.tool };
            self.keyed = false;
            self.begin(
                tool,
                Press { at: self.viewport.pixel_at(contact.at), secondary: button == RIGHT_BUTTON, ..press },
            );
        }
    }

    pub fn pointer_move(&mut self, contact: Contact, shift: bool) {
        self.end_peek();
        match self.pointers.moved(contact) {
            // A mouse that is merely nudged does not drag a gesture that the keys are making.
            Intent::Hover if self.drag.is_some() => {}
            Intent::Hover | Intent::Drag => self.aim(self.viewport.pixel_at(contact.at), shift),
            Intent::View { by, about, factor } => self.steer(|view| {
                view.pan(by);
                view.zoom_about(about, view.zoom * factor);
            }),
            _ => {}
        }
    }

    /// A pointer that the system takes away has no last position, but what it drew is kept.
    pub fn pointer_up(&mut self, id: i32, at: Option<Position>, shift: bool) {
        if self.pointers.up(id) == Intent::Finish {
            if let Some(at) = at {
                self.aim(self.viewport.pixel_at(at), shift);
            }
            self.finish_gesture();
        }
    }

    /// Focus has left the page, so no release may ever come.
    pub fn let_go(&mut self) {
        (self.pointers, self.space_held) = (Pointers::Idle, false);
        self.finish_gesture();
    }

    /// Whether a button or a finger is down on the canvas.
    pub fn is_pressed(&self) -> bool {
        self.drag.is_some() || self.pointers != Pointers::Idle
    }

    pub fn pans(&self) -> bool {
        self.space_held || self.settings.tool.role == Role::Pans
    }

    /// What a press at the cursor would do.
    pub fn role_at_cursor(&self) -> Role {
        match (self.pans(), self.cursor) {
            (true, _) => Role::Pans,
            (_, Some(at)) if self.drag.is_none() => {
                self.settings.tool.at(&self.session, Press { at, ..Press::default() }).role
            }
            _ => self.settings.tool.role,
        }
    }

    pub(super) fn begin(&mut self, tool: Tool, press: Press) {
        // A stroke that has been undone is no place to go on from.
        let stands = |id| self.session.editor.history().step(id).is_some_and(|step| step.stands());
        let last = self.stroke_ends.iter().rfind(|(step, _)| step.is_none_or(stands)).map(|(_, end)| *end);
        match tool.begin(&self.session, &self.settings, Press { last, ..press }) {
            Ok(drag) => {
                self.drag = Some(drag);
                self.session.hand_to(Holder::Gesture);
            }
            Err(error) => self.report(Err(error)),
        }
        self.aim(press.at, press.shift);
    }

    /// Moves the cursor, and with it any gesture.
    pub(super) fn aim(&mut self, at: Point, shift: bool) {
        self.cursor = Some(at);
        if let Some(drag) = &mut self.drag {
            drag.moved(at, shift);
            drag.adjust(&self.session, &mut self.settings);
            self.adjust(|_| ());
        }
    }

    pub fn finish_gesture(&mut self) {
        let Some(drag) = self.drag.take() else { return };
        self.hand_back();
        let result = drag.finish(&mut self.session).map(|trace| self.note(trace));
        self.report(result);
    }

    /// Whether there was a gesture to cancel.
    pub fn cancel_gesture(&mut self) -> bool {
        let Some(drag) = self.drag.take() else { return false };
        self.adjust(|settings| drag.cancel(settings));
        self.hand_back();
        true
    }

    fn note(&mut self, trace: Trace) {
        self.settings.slice = trace.slice.unwrap_or(self.settings.slice);
        if trace.note.is_some() {
            self.noted = trace.note;
            self.offer_dialog(Dialog::Note);
        }
        if let Some(end) = trace.end {
            let step = self.session.editor.history().undoable().back().map(|step| step.change.id);
            self.stroke_ends.push_back((step, end));
            self.stroke_ends.drain(..self.stroke_ends.len().saturating_sub(REMEMBERED_ENDS));
        }
        if let Some(color) =
            trace.color.filter(|color| !color.is_empty() && !self.recent_colors.contains(color))
        {
            self.recent_colors.insert(0, color);
            self.recent_colors.truncate(RECENT_COLORS);
        }
    }
}
