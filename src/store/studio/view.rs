//! Painting the canvas, and moving the view.

use super::Studio;
use crate::geometry::{Mask, Rect};
use crate::gesture::{Desk, Position, Viewport};
use crate::platform::browser::{self, before_next_frame, now, window};
use crate::platform::surface::{Look, Surface};
use leptos::prelude::*;
use web_sys::HtmlCanvasElement;

const EASE_MS: f64 = 280.0;
/// For this long after the person aims, draws or moves the view, it is theirs.
const HANDS_OFF_MS: u64 = 2000;
/// An outline with more runs is drawn as its bounding box.
const MAX_OUTLINED_SPANS: usize = 20_000;

/// A mask's boundary, for drawing over the canvas.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub bounds: Rect,
    /// An SVG path in document coordinates.
    pub path: String,
}

impl Outline {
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
        Some(Self { bounds, path })
    }
}

#[derive(Default)]
pub struct Motion {
    /// From where, to where, and since when.
    easing: Option<(Viewport, Viewport, u64)>,
    attended_at: u64,
    /// Where the stage starts in the window.
    corner: Position,
}

impl Studio {
    pub fn attach(&'static self, canvas: HtmlCanvasElement) {
        self.state().surface = Surface::new(canvas.clone()).ok();
        browser::listen(&canvas, "contextrestored", |_: web_sys::Event| {
            if let Some(surface) = &mut self.state().surface {
                surface.forget();
            }
            self.request_paint();
        });
        let Some(stage) = canvas.parent_element() else { return };
        browser::watch_size(&stage, move || {
            self.measure();
            self.publish_view();
            self.paint();
        });
    }

    fn measure(&self) {
        let state = &mut *self.state();
        let Some(surface) = &mut state.surface else { return };
        let (size, corner) = (surface.fit(), surface.corner());
        let old = std::mem::replace(&mut state.motion.corner, corner);
        state.desk.resize_view(
            size,
            window().device_pixel_ratio(),
            [0, 1].map(|axis| corner[axis] - old[axis]),
        );
    }

    pub(super) fn request_paint(&'static self) {
        if !std::mem::replace(&mut self.state().paint_requested, true) {
            before_next_frame(|| {
                self.ease();
                self.state().paint_requested = false;
                self.paint();
                if self.state().motion.easing.is_some() {
                    self.request_paint();
                }
            });
        }
    }

    pub(super) fn paint(&self) {
        let state = &mut *self.state();
        let desk = &mut state.desk;
        let look = Look {
            dark: desk.preferences.is_dark(),
            grid: desk.preferences.grid,
            tiled: desk.settings().tiled,
            checkered: true,
        };
        if let Some(surface) = &mut state.surface {
            let _ = surface.paint(&desk.scene(), &desk.viewport, look);
        }
        let marquee = desk.marquee();
        if marquee != state.outlined {
            self.marquee.set(marquee.as_deref().and_then(Outline::of));
            state.outlined = marquee;
        }
    }

    /// Runs something that the person does. If they aim, draw or move the view, the view is theirs for a while.
    pub(super) fn minding_view<T>(&self, action: impl FnOnce(&mut Desk) -> T) -> T {
        let state = &mut *self.state();
        let (view, cursor, was_pressed) = (state.desk.viewport, state.desk.cursor, state.desk.is_pressed());
        let result = action(&mut state.desk);
        if state.desk.viewport != view {
            state.motion.easing = None;
        }
        if was_pressed || (state.desk.viewport, state.desk.cursor) != (view, cursor) {
            state.motion.attended_at = now();
        }
        result
    }

    fn ease(&'static self) {
        let Some((from, to, since)) = self.state().motion.easing else { return };
        let share = now().saturating_sub(since) as f64 / EASE_MS;
        if share >= 1.0 {
            return self.set_view(to);
        }
        self.show_view(from.towards(&to, share));
    }

    pub(super) fn stop_easing(&self) {
        self.state().motion.easing = None;
    }

    fn show_view(&'static self, Viewport { centre, zoom, .. }: Viewport) {
        self.state().desk.steer(|view| (view.centre, view.zoom) = (centre, zoom));
        self.publish_view();
    }

    pub(super) fn set_view(&'static self, view: Viewport) {
        self.stop_easing();
        self.show_view(view);
        self.settle_soon();
    }

    pub(super) fn ease_to(&'static self, area: Rect) {
        let from = self.viewport.get_untracked();
        if browser::prefers_reduced_motion() || browser::page().hidden() {
            return self.set_view(from.framing(area));
        }
        self.state().motion.easing = Some((from, from.framing(area), now()));
        self.request_paint();
    }

    pub(super) fn may_follow(&self) -> bool {
        let state = self.state();
        state.desk.is_free_to_follow() && now().saturating_sub(state.motion.attended_at) >= HANDS_OFF_MS
    }

    /// Shows where the agent has just edited, if that is no interruption.
    pub(super) fn follow(&'static self, area: Rect) {
        self.flash.set(Some((browser::random(), area)));
        let heading = self.state().motion.easing.map_or(self.viewport.get_untracked(), |(_, to, _)| to);
        if self.may_follow() && !heading.shows(area) {
            self.ease_to(area);
        }
    }
}
