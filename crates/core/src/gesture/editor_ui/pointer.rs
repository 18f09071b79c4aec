//! Presses, moves and releases on the canvas.

use super::EditorUi;
use crate::edit::{Dialog, InputOwner};
use crate::error::Result;
use crate::geometry::{Placement, Point};
use crate::gesture::tools::{
    Drag, ERASER, GestureResult, PointerSample, Released, TEXT, TRANSFORM, ToolRole,
};
use crate::gesture::{Contact, Intent, PointerKind, Pointers, Position, Press, Tool, UiRequest};
use std::rc::Rc;

const RECENT_COLORS: usize = 8;
const REMEMBERED_ENDS: usize = 64;
const MIDDLE_BUTTON: i16 = 1;
const RIGHT_BUTTON: i16 = 2;
const PEN_ERASER: i16 = 5;

/// CSS pixels from a handle that are still on it.
const REACH: f64 = 9.0;
const FINGER_REACH: f64 = 20.0;

/// What can be taken hold of, over the canvas.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlay {
    pub pins: Vec<Point>,
    pub placement: Option<Placement>,
}

impl EditorUi {
    pub fn overlay(&self) -> Overlay {
        let drag = self.drag.as_ref().or(self.resting.as_ref());
        let at_rest = || (self.settings.tool == TRANSFORM).then(|| self.session.placement())?;
        Overlay {
            pins: drag.map(|drag| drag.pins(&self.session)).unwrap_or_default(),
            placement: drag.and_then(|drag| drag.placement()).or_else(at_rest),
        }
    }

    fn sample_of(&self, contact: Contact) -> PointerSample {
        let pressure = (contact.device == PointerKind::Pen).then_some(contact.pressure);
        PointerSample { exact: self.viewport.to_document(contact.at), pressure }
    }
    /// `button` is as in a pointer event. `press` brings the modifier keys and a seed.
    pub fn pointer_down(&mut self, contact: Contact, button: i16, press: Press) {
        // While the agent shows another frame, the person cannot see what they would draw on.
        if !self.input_owner().is_canvas() || self.end_peek() {
            return;
        }
        self.note_landing(contact);
        let is_palm = contact.device == PointerKind::Touch && self.uses_pen();
        let intent = self.pointers.down(contact, button == MIDDLE_BUTTON || is_palm || self.pans());
        if intent != Intent::None && self.drag.is_some() {
            self.withdraw_press();
        }
        if intent == Intent::Begin {
            let tool = if button == PEN_ERASER { ERASER } else { self.settings.tool };
            self.keyed = false;
            let sample = self.sample_of(contact);
            let scale = self.viewport.css_scale();
            let reach = if contact.device == PointerKind::Touch { FINGER_REACH } else { REACH } / scale;
            let at = Point::under(sample.exact);
            let secondary = button == RIGHT_BUTTON;
            self.begin(tool, Press { at, secondary, sample, reach, scale, ..press });
        }
    }

    pub fn pointer_move(&mut self, contact: Contact, shift: bool) {
        self.end_peek();
        self.note_travel(contact);
        match self.pointers.moved(contact) {
            // A mouse that is merely nudged does not drag a gesture that the keys are making.
            Intent::Hover if self.drag.is_some() => {}
            Intent::Hover | Intent::Drag => self.aim_exactly(self.sample_of(contact), shift),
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
                self.aim_exactly(
                    PointerSample { exact: self.viewport.to_document(at), ..self.sample },
                    shift,
                );
            }
            self.release();
        }
        self.note_lifting(id, at.is_none());
    }

    /// Focus has left the page, so no release may ever come.
    pub fn let_go(&mut self) {
        (self.pointers, self.space_held, self.session.is_dragging) = (Pointers::Idle, false, false);
        self.forget_fingers();
        self.release();
    }

    /// Whether a button or a finger is down on the canvas.
    pub fn is_pressed(&self) -> bool {
        self.drag.is_some() || self.pointers != Pointers::Idle
    }

    pub fn pans(&self) -> bool {
        self.space_held || self.settings.tool.role == ToolRole::Pans
    }

    /// What a press at the cursor would do.
    pub fn role_at_cursor(&self) -> ToolRole {
        match (self.pans(), self.cursor) {
            (true, _) => ToolRole::Pans,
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
        self.picks_ramp = false;
        self.pressed_with = self.settings.tool;
        self.note_range();
        // Picking a colour leaves a resting shape as it is.
        let goes_on = tool.at(&self.session, press) == self.settings.tool;
        if goes_on && self.resting.as_ref().is_some_and(|resting| !resting.takes(&self.session, press)) {
            let kept = self.confirm();
            if kept.is_err() {
                return self.report(kept);
            }
            self.report(Ok(()));
            self.session.tool_state.words.clear();
        }
        let resumed = self.resting.take_if(|_| goes_on).map(|mut drag| {
            drag.pressed(&self.session, press);
            Ok(drag)
        });
        match resumed.unwrap_or_else(|| tool.begin(&self.session, &self.settings, Press { last, ..press })) {
            Ok(drag) => {
                self.drag = Some(drag);
                self.session.hand_to(InputOwner::Gesture);
            }
            Err(error) => self.report(Err(error)),
        }
        self.aim_exactly(press.sample, press.shift);
    }

    /// Moves the cursor, and with it any gesture.
    pub(super) fn aim(&mut self, at: Point, shift: bool) {
        self.aim_exactly(PointerSample { exact: at.centre(), pressure: None }, shift);
    }

    pub(super) fn aim_exactly(&mut self, sample: PointerSample, shift: bool) {
        let at = Point::under(sample.exact);
        (self.cursor, self.sample) = (Some(at), sample);
        if let Some(drag) = &mut self.drag {
            drag.sensed(sample);
            drag.moved(at, shift);
            drag.adjust(&self.session, &mut self.settings);
            self.adjust(|_| ());
        }
    }

    /// Ends a press. `drag` is what stays on the canvas, unless another gesture rests there already.
    fn rest(&mut self, drag: Option<Box<dyn Drag>>) {
        self.resting = self.resting.take().or(drag);
        self.session.is_composing = self.resting.is_some();
        if self.input_owner() == InputOwner::Gesture {
            self.hand_back();
        }
    }

    pub(super) fn release(&mut self) {
        let Some(mut drag) = self.drag.take() else { return };
        if drag.released(&self.session) == Released::Resting && self.pressed_with == self.settings.tool {
            self.ui_requests
                .extend((self.settings.tool == TEXT).then_some(UiRequest::FocusWords { selects: true }));
            self.rest(Some(drag));
        } else {
            self.rest(None);
            let drag: Rc<dyn Drag> = drag.into();
            self.start(Rc::new(move |ui| ui.keep(&*drag)), false);
        }
    }

    fn keep(&mut self, drag: &dyn Drag) -> Result<()> {
        drag.finish(&mut self.session).map(|trace| self.note(trace))
    }

    /// Keeps whatever is under way or resting.
    pub fn finish_gesture(&mut self) {
        for drag in [self.drag.take(), self.resting.take()].into_iter().flatten() {
            // It is in no operation that could be run again.
            self.session.stop_slicer();
            self.rest(None);
            let result = self.keep(&*drag);
            self.report(result);
        }
    }

    /// If that is refused the gesture goes on resting, so that the person can mend it.
    pub fn confirm(&mut self) -> Result<()> {
        let Some(drag) = &self.resting else { return Ok(()) };
        let trace = drag.finish(&mut self.session)?;
        self.resting = None;
        self.rest(None);
        self.note(trace);
        self.ui_requests.push(UiRequest::FocusCanvas);
        Ok(())
    }

    /// Takes back the latest press of a gesture, which for most is all of it. Says whether there was one.
    pub(super) fn withdraw_press(&mut self) -> bool {
        let Some(mut drag) = self.drag.take().or_else(|| self.resting.take()) else { return false };
        self.adjust(|settings| drag.cancel(settings));
        self.rest(drag.withdraw().then_some(drag));
        true
    }

    pub fn discard(&mut self) {
        self.cancel_gesture();
        self.ui_requests.push(UiRequest::FocusCanvas);
    }

    /// Whether there was a gesture to cancel.
    pub fn cancel_gesture(&mut self) -> bool {
        let Some(drag) = self.drag.take().or_else(|| self.resting.take()) else { return false };
        self.adjust(|settings| drag.cancel(settings));
        self.rest(None);
        true
    }

    fn note(&mut self, trace: GestureResult) {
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
