//! Feeds pointer events to the gesture state machines, and commits what they yield.

use super::{Studio, put};
use crate::color::Color;
use crate::geometry::Point;
use crate::gesture::{Contact, Device, Gesture, Intent, Pointers, Position, Press, Tool};
use crate::platform::browser;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::{PointerEvent, WheelEvent};

const RECENT_COLORS: usize = 8;
const MIDDLE_BUTTON: i16 = 1;
const RIGHT_BUTTON: i16 = 2;
const PEN_ERASER: i16 = 5;
/// A wheel's notch is at least this; a trackpad sends less.
const NOTCH: f64 = 50.0;

impl Studio {
    pub fn position_of(&self, event: &JsValue) -> Position {
        self.state().surface.as_ref().map(|surface| surface.position_of(event)).unwrap_or_default()
    }

    fn contact(&self, event: &PointerEvent, at: &JsValue) -> Contact {
        let device = match event.pointer_type().as_str() {
            "touch" => Device::Touch,
            "pen" => Device::Pen,
            _ => Device::Mouse,
        };
        Contact { id: event.pointer_id(), device, at: self.position_of(at) }
    }

    fn pixel_at(&self, at: Position) -> Point {
        self.viewport.get_untracked().pixel_at(at)
    }

    pub fn pointer_down(&'static self, event: &PointerEvent) {
        self.stop_easing();
        self.end_peek();
        // A tap that puts a sheet away is not meant to draw.
        if self.sheet.get_untracked().is_some() {
            return self.sheet.set(None);
        }
        let contact = self.contact(event, event);
        let pans = event.button() == MIDDLE_BUTTON
            || self.space_held.get_untracked()
            || self.settings.get_untracked().tool == Tool::Pan;
        let intent = self.state().pointers.down(contact, pans);
        if intent != Intent::None {
            self.cancel_gesture();
        }
        if intent == Intent::Begin {
            let (secondary, shift, alt) =
                (event.button() == RIGHT_BUTTON, event.shift_key(), event.alt_key());
            self.begin(
                Press { at: self.pixel_at(contact.at), secondary, shift, alt, ..Press::default() },
                event.button() == PEN_ERASER,
            );
        }
    }

    pub fn pointer_move(&'static self, event: &PointerEvent) {
        self.end_peek();
        for sample in &browser::samples_of(event) {
            let contact = self.contact(event, sample);
            let intent = self.state().pointers.moved(contact);
            match intent {
                Intent::Hover | Intent::Drag => self.point_at(self.pixel_at(contact.at), event.shift_key()),
                Intent::View { by, about, factor } => self.steer(|view| {
                    view.pan(by);
                    view.zoom_about(about, view.zoom * factor);
                }),
                _ => {}
            }
        }
    }

    /// A pointer that the system takes away ends its gesture too: what was drawn is kept.
    pub fn pointer_up(&'static self, event: &PointerEvent) {
        let intent = self.state().pointers.up(event.pointer_id());
        if intent == Intent::Finish {
            if event.type_() == "pointerup" {
                self.point_at(self.pixel_at(self.position_of(event)), event.shift_key());
            }
            self.finish_gesture();
        }
        if event.pointer_type() == "touch" {
            put(self.hover, None);
        }
    }

    pub fn wheel(&'static self, event: &WheelEvent) {
        let (about, ratio) = (self.position_of(event), browser::window().device_pixel_ratio());
        let notched = event.delta_mode() != 0 || (event.delta_x() == 0.0 && event.delta_y().abs() >= NOTCH);
        match (notched, event.ctrl_key()) {
            (true, _) if event.delta_y() != 0.0 && !event.shift_key() => {
                self.zoom_step(Some(about), event.delta_y() < 0.0)
            }
            // A trackpad's pinch arrives as a wheel with Ctrl.
            (false, true) => {
                self.steer(|view| view.zoom_about(about, view.zoom * (-event.delta_y() / 100.0).exp()))
            }
            _ => self.steer(|view| view.pan([-event.delta_x() * ratio, -event.delta_y() * ratio])),
        }
    }

    /// Holding Enter on the canvas is holding the button, and the arrows drag.
    pub fn begin_keyed_gesture(&'static self, press: Press) {
        if !self.gesturing.get_untracked() && self.settings.get_untracked().tool != Tool::Pan {
            self.begin(press, false);
        }
    }

    pub fn finish_keyed_gesture(&'static self) {
        if self.state().pointers == Pointers::Idle {
            self.finish_gesture();
        }
    }

    fn begin(&'static self, press: Press, erases: bool) {
        let mut settings = self.settings.get_untracked();
        if erases {
            settings.tool = Tool::Eraser;
        }
        let press = Press { last: self.state().last_stroke_end, seed: browser::random(), ..press };
        let gesture = Gesture::begin(&self.state().session, settings, press);
        self.set_gesture(self.notices.check(gesture));
        self.point_at(press.at, press.shift);
    }

    fn set_gesture(&'static self, gesture: Option<Gesture>) -> Option<Gesture> {
        put(self.gesturing, gesture.is_some());
        self.request_paint();
        let state = &mut *self.state();
        state.session.gesturing = gesture.is_some();
        std::mem::replace(&mut state.gesture, gesture)
    }

    /// Moves the cursor, and with it any gesture.
    pub fn point_at(&'static self, at: Point, shift: bool) {
        put(self.hover, Some(at));
        let picked = {
            let state = &mut *self.state();
            let Some(gesture) = &mut state.gesture else { return };
            gesture.drag(at, shift);
            gesture.picked(&state.session)
        };
        match picked {
            Some((color, true)) => self.adjust(|settings| settings.secondary = color),
            Some((color, false)) => self.adjust(|settings| settings.primary = color),
            None => self.request_paint(),
        }
    }

    pub fn finish_gesture(&'static self) {
        let Some(gesture) = self.set_gesture(None) else { return };
        if let Some(end) = gesture.stroke_end() {
            self.state().last_stroke_end = Some(end);
        }
        let color = gesture.color();
        self.act(|session| gesture.finish(session));
        color.into_iter().for_each(|color| self.note_color(color));
    }

    /// Whether there was a gesture to cancel.
    pub fn cancel_gesture(&'static self) -> bool {
        if !self.gesturing.get_untracked() {
            return false;
        }
        if let Some(colors) = self.set_gesture(None).and_then(|gesture| gesture.colors_before()) {
            self.adjust(|settings| (settings.primary, settings.secondary) = colors);
        }
        true
    }

    /// Focus has left the page, so no release may ever come.
    pub fn let_go(&'static self) {
        self.state().pointers = Pointers::Idle;
        put(self.space_held, false);
        self.finish_gesture();
    }

    fn note_color(&self, color: Color) {
        let mut recent = self.recent_colors.get_untracked();
        if !color.is_empty() && !recent.contains(&color) {
            recent.insert(0, color);
            recent.truncate(RECENT_COLORS);
            self.recent_colors.set(recent);
        }
    }
}
