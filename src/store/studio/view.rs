//! The canvas: painting it, and turning its pointer and wheel events into calls on the editor UI.

use crate::platform::browser::{self, before_next_frame, device_of, now, window};
use crate::platform::surface::{CanvasStyle, Surface};
use crate::store::{Private, keep, put};
use leptos::prelude::*;
use pixel_duet_core::geometry::{Mask, Rect};
use pixel_duet_core::gesture::{Contact, EditorUi, Overlay, PointerKind, Position, Press, Viewport};
use pixel_duet_core::workspace::{Event, Workspace};
use std::rc::Rc;
use wasm_bindgen::JsValue;
use web_sys::{HtmlCanvasElement, PointerEvent, WheelEvent};

/// Long painting is cut into slices of this length, between which the page answers.
const SLICE_MS: u64 = 24;
/// A wheel's notch is at least this; a trackpad sends less.
const NOTCH: f64 = 50.0;
const LONG_PRESS_MS: i32 = 500;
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

fn style_of(ui: &EditorUi) -> CanvasStyle {
    CanvasStyle {
        dark: ui.preferences.is_dark(),
        grid: ui.preferences.grid,
        tiled: ui.settings().tiled,
        checkered: true,
    }
}

#[derive(Default)]
struct ViewState {
    surface: Option<Surface>,
    /// For the document that shows beside the active one.
    beside: Option<Surface>,
    /// Where the stage starts in the window.
    corner: Position,
    outlined: Option<Rc<Mask>>,
    viewport: Viewport,
    is_paint_requested: bool,
}

pub struct View {
    workspace: StoredValue<&'static Workspace, LocalStorage>,
    state: Private<ViewState>,
    pub marquee: RwSignal<Option<MaskOutline>>,
    pub overlay: RwSignal<Overlay>,
    /// An area to highlight, under a number of its own.
    pub flash: RwSignal<Option<(u64, Rect)>>,
}

impl View {
    pub(super) fn new(workspace: StoredValue<&'static Workspace, LocalStorage>) -> &'static Self {
        keep(Self {
            workspace,
            state: Private::new(ViewState::default()),
            marquee: Default::default(),
            overlay: Default::default(),
            flash: Default::default(),
        })
    }

    fn workspace(&self) -> &'static Workspace {
        self.workspace.get_value()
    }

    /// Whether the viewport is another than when this was last asked.
    pub(super) fn has_moved(&self) -> bool {
        let viewport = self.workspace().look(|ui| ui.viewport);
        std::mem::replace(&mut self.state.borrow().viewport, viewport) != viewport
    }

    fn surface_on(&'static self, canvas: &HtmlCanvasElement) -> Option<Surface> {
        browser::listen(canvas, "contextrestored", |_: web_sys::Event| {
            let ViewState { surface, beside, .. } = &mut *self.state.borrow();
            surface.iter_mut().chain(beside).for_each(Surface::forget);
            browser::after(0, || self.request_paint());
        });
        let mut surface = Surface::new(canvas.clone()).ok()?;
        surface.slice_ms = SLICE_MS;
        Some(surface)
    }

    pub fn attach_beside(&'static self, canvas: HtmlCanvasElement) {
        self.state.borrow().beside = self.surface_on(&canvas);
        if let Some(pane) = canvas.parent_element() {
            browser::watch_size(&pane, move || self.request_paint());
        }
    }

    pub fn attach(&'static self, canvas: HtmlCanvasElement) {
        self.state.borrow().surface = self.surface_on(&canvas);
        let Some(stage) = canvas.parent_element() else { return };
        browser::watch_size(&stage, move || {
            self.measure();
            self.paint();
        });
    }

    fn measure(&self) {
        let measured = self.state.borrow().surface.as_mut().map(|surface| (surface.fit(), surface.corner()));
        let Some((size, corner)) = measured else { return };
        let old = std::mem::replace(&mut self.state.borrow().corner, corner);
        let shift = [0, 1].map(|axis| corner[axis] - old[axis]);
        self.workspace().update_view(|ui| ui.resize_view(size, window().device_pixel_ratio(), shift));
    }

    pub(super) fn request_paint(&'static self) {
        if std::mem::replace(&mut self.state.borrow().is_paint_requested, true) {
            return;
        }
        before_next_frame(|| {
            let workspace = self.workspace();
            if workspace.look(|ui| ui.is_easing()) {
                workspace.update_view(|ui| ui.ease(now()));
            }
            self.state.borrow().is_paint_requested = false;
            self.paint();
            workspace.send(Event::Painted);
            if workspace.look(|ui| ui.is_easing()) {
                self.request_paint();
            }
        });
    }

    pub(super) fn paint(&'static self) {
        self.workspace().render(|ui| self.paint_slice(ui));
        let is_beside_behind =
            self.workspace().render_beside(|ui| self.paint_beside(ui)).flatten() == Some(true);
        let is_scene_behind = self.workspace().look(EditorUi::is_scene_behind);
        if is_beside_behind
            || is_scene_behind
            || self.state.borrow().surface.as_ref().is_some_and(Surface::is_behind)
        {
            self.request_paint();
        }
    }

    /// Returns whether it needs another paint.
    fn paint_beside(&self, ui: &mut EditorUi) -> Option<bool> {
        let state = &mut *self.state.borrow();
        let surface = state.beside.as_mut()?;
        // Until the page has made room for it, it has no size.
        let size = Some(surface.fit()).filter(|size| size[0] > 1.0)?;
        if ui.viewport.size != size {
            ui.resize_view(size, window().device_pixel_ratio(), [0.0; 2]);
        }
        surface.paint(&ui.scene(), &ui.viewport, style_of(ui)).ok()?;
        Some(surface.is_behind())
    }

    fn paint_slice(&self, ui: &mut EditorUi) {
        let state = &mut *self.state.borrow();
        if let Some(surface) = &mut state.surface {
            let _ = surface.paint(&ui.scene(), &ui.viewport, style_of(ui));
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
            self.workspace().update_view(|ui| {
                ui.ease_to(area, now());
                if browser::prefers_reduced_motion() || browser::page().hidden() {
                    ui.ease(u64::MAX);
                }
            });
        }
    }

    pub fn position_of(&self, event: &JsValue) -> Position {
        self.state.borrow().surface.as_ref().map(|surface| surface.position_of(event)).unwrap_or_default()
    }

    fn contact(&self, event: &PointerEvent, sample: &JsValue) -> Contact {
        let device = device_of(event);
        let at = self.position_of(sample);
        let pressure =
            (device == PointerKind::Pen).then(|| browser::get(sample, "pressure").as_f64()).flatten();
        Contact { id: event.pointer_id(), device, at, pressure: pressure.unwrap_or(1.0) }
    }

    pub fn pointer_down(&self, event: &PointerEvent) {
        let contact = self.contact(event, event);
        let press = Press {
            shift: event.shift_key(),
            alt: event.alt_key(),
            seed: browser::random(),
            ..Press::default()
        };
        self.workspace().update_ui(|ui| ui.pointer_down(contact, event.button(), press));
        if contact.device == PointerKind::Touch {
            let workspace = self.workspace();
            browser::after(LONG_PRESS_MS, move || workspace.update_ui(|ui| ui.press_long(contact.id)));
        }
    }

    pub fn pointer_move(&self, event: &PointerEvent) {
        let contacts =
            Vec::from_iter(browser::samples_of(event).iter().map(|sample| self.contact(event, sample)));
        self.workspace().update_view(|ui| {
            for contact in contacts {
                ui.minding_view(now(), |ui| ui.pointer_move(contact, event.shift_key()));
            }
        });
    }

    pub fn pointer_up(&self, event: &PointerEvent) {
        let at = (event.type_() == "pointerup").then(|| self.position_of(event));
        self.workspace().update_ui(|ui| {
            ui.pointer_up(event.pointer_id(), at, event.shift_key());
            ui.cursor.take_if(|_| device_of(event) == PointerKind::Touch);
        });
    }

    pub fn pointer_leave(&self) {
        if !self.workspace().look(EditorUi::is_pressed) {
            self.workspace().update_view(|ui| ui.cursor = None);
        }
    }

    pub fn wheel(&self, event: &WheelEvent) {
        let about = self.position_of(event);
        let notched = event.delta_mode() != 0 || (event.delta_x() == 0.0 && event.delta_y().abs() >= NOTCH);
        let steer = |ui: &mut EditorUi| {
            ui.steer(|view| match (notched, event.ctrl_key()) {
                (true, _) if event.delta_y() != 0.0 && !event.shift_key() => {
                    view.step(about, event.delta_y() < 0.0)
                }
                // A trackpad's pinch arrives as a wheel with Ctrl.
                (false, true) => view.zoom_about(about, view.zoom * (-event.delta_y() / 100.0).exp()),
                _ => view.pan([-event.delta_x() * view.ratio, -event.delta_y() * view.ratio]),
            })
        };
        self.workspace().update_view(|ui| ui.minding_view(now(), steer));
    }
}
