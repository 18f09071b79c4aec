//! Turns the browser's pointer, wheel and focus events into calls on the desk.

use super::Studio;
use crate::edit::Holder;
use crate::gesture::{Contact, Desk, Device, Position, Press};
use crate::platform::browser::{self, device_of, find, focused_field};
use wasm_bindgen::JsValue;
use web_sys::{PointerEvent, WheelEvent};

/// A wheel's notch is at least this; a trackpad sends less.
const NOTCH: f64 = 50.0;

pub fn focus_canvas() {
    if let Some(canvas) = find(".stage > canvas") {
        let _ = canvas.focus();
    }
}

impl Studio {
    pub fn position_of(&self, event: &JsValue) -> Position {
        self.state().surface.as_ref().map(|surface| surface.position_of(event)).unwrap_or_default()
    }

    fn contact(&self, event: &PointerEvent, sample: &JsValue) -> Contact {
        Contact { id: event.pointer_id(), device: device_of(event), at: self.position_of(sample) }
    }

    pub fn pointer_down(&'static self, event: &PointerEvent) {
        self.notices.dismiss();
        self.stop_easing();
        let contact = self.contact(event, event);
        let press = Press {
            shift: event.shift_key(),
            alt: event.alt_key(),
            seed: browser::random(),
            ..Press::default()
        };
        self.at_desk(|desk| desk.pointer_down(contact, event.button(), press));
    }

    pub fn pointer_move(&'static self, event: &PointerEvent) {
        for sample in &browser::samples_of(event) {
            let contact = self.contact(event, sample);
            self.minding_view(|desk| desk.pointer_move(contact, event.shift_key()));
        }
        self.publish_view();
    }

    pub fn pointer_up(&'static self, event: &PointerEvent) {
        let at = (event.type_() == "pointerup").then(|| self.position_of(event));
        self.at_desk(|desk| {
            desk.pointer_up(event.pointer_id(), at, event.shift_key());
            desk.cursor.take_if(|_| device_of(event) == Device::Touch);
        });
    }

    pub fn pointer_leave(&'static self) {
        let desk = &mut self.state().desk;
        if !desk.is_pressed() {
            desk.cursor = None;
            super::put(self.cursor, None);
        }
    }

    pub fn wheel(&'static self, event: &WheelEvent) {
        let about = self.position_of(event);
        let notched = event.delta_mode() != 0 || (event.delta_x() == 0.0 && event.delta_y().abs() >= NOTCH);
        self.minding_view(|desk| {
            desk.steer(|view| match (notched, event.ctrl_key()) {
                (true, _) if event.delta_y() != 0.0 && !event.shift_key() => {
                    view.step(about, event.delta_y() < 0.0)
                }
                // A trackpad's pinch arrives as a wheel with Ctrl.
                (false, true) => view.zoom_about(about, view.zoom * (-event.delta_y() / 100.0).exp()),
                _ => view.pan([-event.delta_x() * view.ratio, -event.delta_y() * view.ratio]),
            })
        });
        self.publish_view();
        self.settle_soon();
    }

    /// Tells the desk which field has the focus. Not every browser reports a field that is removed, so this is
    /// also asked before anything that depends on it.
    pub fn note_focus(&'static self) {
        let field = focused_field().map(|field| field.has_attribute("data-of-document"));
        let holder = self.look(Desk::holder);
        let known = if let Holder::Field { of_document } = holder { Some(of_document) } else { None };
        if field != known && (known.is_some() || holder.is_canvas()) {
            self.at_desk(|desk| desk.note_field(field));
        }
    }
}
