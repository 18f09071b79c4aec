//! The canvas: painting it, and turning its pointer and wheel events into calls on the editor UI.

use super::ui::DeskStore;
use crate::platform::browser::{self, before_next_frame, device_of, now, window};
use crate::platform::surface::{CanvasStyle, Surface};
use crate::store::{Listeners, Private, keep, put};
use leptos::prelude::*;
use pixel_duet_core::geometry::{Mask, Rect};
use pixel_duet_core::gesture::{Contact, Overlay, PointerKind, Position, Press};
use std::rc::Rc;
use wasm_bindgen::JsValue;
use web_sys::{HtmlCanvasElement, PointerEvent, WheelEvent};

/// Long painting is cut into slices of this length, between which the page answers.
const SLICE_MS: u64 = 24;
/// A wheel's notch is at least this; a trackpad sends less.
const NOTCH: f64 = 50.0;
/// An outline with more runs is drawn as its bounding box.
const MAX_OUTLINED_SPANS: usize = 20_000;

/// A mask's boundary, for drawing over the canvas.
#[derive(Clone, Debug, PartialEq)]
pub struct MaskOutline {
    pub bounds: Rect,
    /// In one piece, where it lies across a seam.
    pub size: [i32; 2],
    /// An SVG path in document coordinates.
    pub path: String,
}

impl MaskOutline {
    pub fn of(mask: &Mask) -> Option<Self> {
        let bounds = mask.bounds()?;
        let edges =
            if mask.spans().len() > MAX_OUTLINED_SPANS { Mask::from(bounds).edges() } else { mask.edges() };
        // Joined into long lines, so that dashes run along them.
        let (mut upright, level): (Vec<_>, Vec<_>) = edges.into_iter().partition(|(from, to)| from.x == to.x);
        upright.sort_unstable();
        upright.dedup_by(|next, kept| next.0 == kept.1 && std::mem::replace(&mut kept.1, next.1) == next.0);
        let path = upright
            .iter()
            .chain(&level)
            .map(|(from, to)| format!("M{} {}L{} {}", from.x, from.y, to.x, to.y))
            .collect();
        Some(Self { bounds, size: [bounds.width(), bounds.height()], path })
    }
}

#[derive(Default)]
struct ViewState {
    surface: Option<Surface>,
    /// Where the stage starts in the window.
    corner: Position,
    outlined: Option<Rc<Mask>>,
    is_paint_requested: bool,
}

pub struct View {
    ui: &'static DeskStore,
    state: Private<ViewState>,
    pub marquee: RwSignal<Option<MaskOutline>>,
    pub overlay: RwSignal<Overlay>,
    /// An area to highlight, under a number of its own.
    pub flash: RwSignal<Option<(u64, Rect)>>,
    /// After each frame that was painted for a move or a change.
    pub(super) painted: Listeners<()>,
}

impl View {
    pub(super) fn new(ui: &'static DeskStore) -> &'static Self {
        let view = keep(Self {
            ui,
            state: Private::new(ViewState::default()),
            marquee: Default::default(),
            overlay: Default::default(),
            flash: Default::default(),
            painted: Default::default(),
        });
        ui.moved.listen(|()| view.request_paint());
        view
    }

    pub fn attach(&'static self, canvas: HtmlCanvasElement) {
        self.state.borrow().surface = Surface::new(canvas.clone()).ok().map(|mut surface| {
            surface.slice_ms = SLICE_MS;
            surface
        });
        browser::listen(&canvas, "contextrestored", |_: web_sys::Event| {
            if let Some(surface) = &mut self.state.borrow().surface {
                surface.forget();
            }
            self.request_paint();
        });
        let Some(stage) = canvas.parent_element() else { return };
        browser::watch_size(&stage, move || {
            self.measure();
            self.ui.publish_view();
            self.paint();
        });
    }

    fn measure(&self) {
        let state = &mut *self.state.borrow();
        let Some(surface) = &mut state.surface else { return };
        let (size, corner) = (surface.fit(), surface.corner());
        let old = std::mem::replace(&mut state.corner, corner);
        self.ui.ui().resize_view(
            size,
            window().device_pixel_ratio(),
            [0, 1].map(|axis| corner[axis] - old[axis]),
        );
    }

    pub(super) fn request_paint(&'static self) {
        if !std::mem::replace(&mut self.state.borrow().is_paint_requested, true) {
            before_next_frame(|| {
                if self.ui.ui().is_easing() {
                    self.ui.ui().ease(now());
                    self.ui.publish_view();
                    self.ui.settle_soon();
                }
                self.state.borrow().is_paint_requested = false;
                self.paint();
                self.painted.tell(&());
                if self.ui.ui().is_easing() {
                    self.request_paint();
                }
            });
        }
    }

    pub(super) fn paint(&'static self) {
        self.paint_slice();
        if self.state.borrow().surface.as_ref().is_some_and(Surface::is_behind) {
            self.request_paint();
        }
    }

    fn paint_slice(&self) {
        let (state, ui) = (&mut *self.state.borrow(), &mut *self.ui.ui());
        let look = CanvasStyle {
            dark: ui.preferences.is_dark(),
            grid: ui.preferences.grid,
            tiled: ui.settings().tiled,
            checkered: true,
        };
        if let Some(surface) = &mut state.surface {
            let _ = surface.paint(&ui.scene(), &ui.viewport, look);
        }
        put(self.overlay, ui.overlay());
        let marquee = ui.marquee();
        if marquee != state.outlined {
            let outline =
                |mask| Some(MaskOutline { size: ui.session.size_of(mask)?, ..MaskOutline::of(mask)? });
            self.marquee.set(marquee.as_ref().and_then(outline));
            state.outlined = marquee;
        }
    }

    /// Highlights an area, and with `goes_there` brings it into view.
    pub fn point_out(&'static self, area: Rect, goes_there: bool) {
        self.flash.set(Some((browser::random(), area)));
        if goes_there {
            self.ui.ui().ease_to(area, now());
            if browser::prefers_reduced_motion() || browser::page().hidden() {
                self.ui.ui().ease(u64::MAX);
            }
            self.ui.publish_view();
        }
    }

    pub fn position_of(&self, event: &JsValue) -> Position {
        self.state.borrow().surface.as_ref().map(|surface| surface.position_of(event)).unwrap_or_default()
    }

    fn contact(&self, event: &PointerEvent, sample: &JsValue) -> Contact {
        let (device, at) = (device_of(event), self.position_of(sample));
        let pressure =
            (device == PointerKind::Pen).then(|| browser::get(sample, "pressure").as_f64()).flatten();
        Contact { id: event.pointer_id(), device, at, pressure: pressure.unwrap_or(1.0) }
    }

    pub fn pointer_down(&self, event: &PointerEvent) {
        self.ui.notices.dismiss();
        let contact = self.contact(event, event);
        let press = Press {
            shift: event.shift_key(),
            alt: event.alt_key(),
            seed: browser::random(),
            ..Press::default()
        };
        self.ui.update_ui(|ui| ui.pointer_down(contact, event.button(), press));
    }

    pub fn pointer_move(&self, event: &PointerEvent) {
        for sample in &browser::samples_of(event) {
            let contact = self.contact(event, sample);
            self.ui.ui().minding_view(now(), |ui| ui.pointer_move(contact, event.shift_key()));
        }
        self.ui.publish_view();
    }

    pub fn pointer_up(&self, event: &PointerEvent) {
        let at = (event.type_() == "pointerup").then(|| self.position_of(event));
        self.ui.update_ui(|ui| {
            ui.pointer_up(event.pointer_id(), at, event.shift_key());
            ui.cursor.take_if(|_| device_of(event) == PointerKind::Touch);
        });
    }

    pub fn pointer_leave(&self) {
        if !self.ui.ui().is_pressed() {
            self.ui.ui().cursor = None;
            self.ui.publish_view();
        }
    }

    pub fn wheel(&self, event: &WheelEvent) {
        let about = self.position_of(event);
        let notched = event.delta_mode() != 0 || (event.delta_x() == 0.0 && event.delta_y().abs() >= NOTCH);
        self.ui.ui().minding_view(now(), |ui| {
            ui.steer(|view| match (notched, event.ctrl_key()) {
                (true, _) if event.delta_y() != 0.0 && !event.shift_key() => {
                    view.step(about, event.delta_y() < 0.0)
                }
                // A trackpad's pinch arrives as a wheel with Ctrl.
                (false, true) => view.zoom_about(about, view.zoom * (-event.delta_y() / 100.0).exp()),
                _ => view.pan([-event.delta_x() * view.ratio, -event.delta_y() * view.ratio]),
            })
        });
        self.ui.publish_view();
        self.ui.settle_soon();
    }
}
