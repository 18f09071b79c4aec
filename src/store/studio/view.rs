//! Painting the canvas, and moving the view.

use super::{Studio, put};
use crate::geometry::{Mask, Rect};
use crate::gesture::{Position, Scene, Viewport};
use crate::platform::browser::{self, before_next_frame, now, window};
use crate::platform::surface::{Look, Surface};
use leptos::prelude::*;

use std::rc::Rc;
use web_sys::HtmlCanvasElement;

/// CSS pixels per pixel on an empty open canvas.
const FIRST_ZOOM: f64 = 16.0;
const EASE_MS: f64 = 280.0;
/// For this long after the person moves the view, it is theirs.
const HANDS_OFF_MS: u64 = 2000;
/// An outline with more runs is drawn as its bounding box.
const MAX_OUTLINED_SPANS: usize = 20_000;

/// A mask's boundary, for drawing over the canvas.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub mask: Mask,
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
        Some(Self { mask: mask.clone(), bounds, path })
    }
}

#[derive(Default)]
pub struct Motion {
    /// From where, to where, and since when.
    easing: Option<(Viewport, Viewport, u64)>,
    moved_by_person_at: u64,
}

impl Studio {
    pub fn attach(&'static self, canvas: HtmlCanvasElement) {
        self.state().surface = Surface::new(canvas.clone()).ok();
        browser::listen(&canvas, "contextrestored", |_: web_sys::Event| {
            self.state().surface.as_mut().map(Surface::forget);
            self.request_paint();
        });
        let Some(stage) = canvas.parent_element() else { return };
        browser::watch_size(&stage, move || {
            let size = self.state().surface.as_mut().map(Surface::fit).unwrap_or_default();
            put(self.viewport, Viewport { size, ..self.viewport.get_untracked() });
            if self.viewport.get_untracked().zoom == 0.0 {
                self.show_whole();
            }
            self.paint();
        });
    }

    pub(super) fn request_paint(&'static self) {
        if !std::mem::replace(&mut self.state().paint_requested, true) {
            before_next_frame(|| {
                self.state().paint_requested = false;
                self.ease();
                self.paint();
            });
        }
    }

    pub(super) fn paint(&self) {
        let state = &mut *self.state();
        let (session, preferences) = (&state.session, self.preferences.get_untracked());
        let tried = || Some(session.editor.prepare(state.trial.as_ref()?).ok()?.document);
        let draft = state.gesture.as_mut().and_then(|gesture| gesture.draft(session)).or_else(tried);
        let document = draft.as_ref().unwrap_or(session.document());
        let scene = Scene::new(
            document,
            self.peek.get_untracked().unwrap_or(session.place.frame),
            preferences.onion_skin,
        );
        let look = Look {
            dark: preferences.dark,
            grid: preferences.grid,
            tiled: self.settings.get_untracked().tiled,
            checkered: true,
        };
        let _ =
            state.surface.as_mut().map(|surface| surface.paint(&scene, &self.viewport.get_untracked(), look));

        let marquee = state
            .gesture
            .as_ref()
            .and_then(|gesture| gesture.marquee(session))
            .map(Rc::new)
            .or_else(|| session.selection_mask());
        if marquee != state.outlined {
            self.marquee.set(marquee.as_deref().and_then(Outline::of));
            state.outlined = marquee;
        }
    }

    fn ease(&'static self) {
        let Some((from, to, since)) = self.state().motion.easing else { return };
        let share = now().saturating_sub(since) as f64 / EASE_MS;
        if share >= 1.0 {
            return self.set_view(to);
        }
        self.viewport.set(from.towards(&to, share));
        self.request_paint();
    }

    pub(super) fn stop_easing(&self) {
        self.state().motion.easing = None;
    }

    pub(super) fn set_view(&'static self, view: Viewport) {
        let mut view = Viewport { size: self.viewport.get_untracked().size, ..view };
        view.keep_near(self.document().bounds);
        self.stop_easing();
        put(self.viewport, view);
        self.request_paint();
        self.settle_soon();
    }

    /// The person moves the view.
    pub fn steer(&'static self, change: impl FnOnce(&mut Viewport)) {
        let mut view = self.viewport.get_untracked();
        change(&mut view);
        self.state().motion.moved_by_person_at = now();
        self.set_view(view);
    }

    pub fn zoom_step(&'static self, about: Option<Position>, inward: bool) {
        self.steer(|view| view.step(about.unwrap_or(view.size.map(|side| side / 2.0)), inward));
    }

    /// Fits the art, or if it is fitted already, the whole canvas.
    pub fn fit(&'static self) {
        let document = self.document();
        let stage = document.stage(document.frame_ids()).unwrap_or(document.bounds);
        self.steer(|view| {
            *view = Some(view.fitted(stage))
                .filter(|fitted| fitted != view)
                .unwrap_or(view.fitted(document.bounds))
        });
    }

    /// The view that a document opens with.
    pub(super) fn show_whole(&'static self) {
        let document = self.document();
        let near = Viewport {
            centre: [0.0; 2],
            zoom: (FIRST_ZOOM * window().device_pixel_ratio()).round(),
            ..self.viewport.get_untracked()
        };
        self.set_view(match document.stage(document.frame_ids()) {
            Some(stage) if stage == document.bounds => near.fitted(stage),
            Some(art) => near.framing(art),
            None => near,
        });
    }

    pub fn ease_to(&'static self, area: Rect) {
        let from = self.viewport.get_untracked();
        if browser::prefers_reduced_motion() || browser::page().hidden() {
            return self.set_view(from.framing(area));
        }
        self.state().motion.easing = Some((from, from.framing(area), now()));
        self.request_paint();
    }

    /// Shows where the agent has just edited, if that is no interruption.
    pub(super) fn follow(&'static self, area: Rect) {
        self.flash.set(Some((browser::random(), area)));
        let (busy, view) = {
            let state = self.state();
            let engaged = state.session.gesturing || state.pointers != Default::default();
            (
                engaged || now().saturating_sub(state.motion.moved_by_person_at) < HANDS_OFF_MS,
                state.motion.easing.map(|(_, to, _)| to),
            )
        };
        let covered = self.dialog.get_untracked().is_some() || self.sheet.get_untracked().is_some();
        if self.preferences.get_untracked().follow
            && !busy
            && !covered
            && !view.unwrap_or(self.viewport.get_untracked()).shows(area)
        {
            self.ease_to(area);
        }
    }

    pub fn end_peek(&'static self) {
        if self.peek.get_untracked().is_some() {
            self.peek.set(None);
            self.request_paint();
        }
    }
}
