//! The person's strokes, each of which holds the lease until it is saved.

use super::GeneratorStore;
use crate::platform::browser::{self, now, spawn};
use leptos::prelude::*;
use pixel_duet_core::agent::generator::{Generator, LeaseHolder, MAX_PIXELS, STROKE_LEASE_MS, Turn};
use pixel_duet_core::edit::Actor;
use pixel_duet_core::gesture::SprayPattern;
use web_sys::PointerEvent;

pub(super) struct Stroke {
    pub scatter: SprayPattern,
    pointer: i32,
    token: String,
    /// Released, and waiting for its turn to be saved.
    ended: bool,
}

impl GeneratorStore {
    fn pixel_of(&self, event: &wasm_bindgen::JsValue) -> pixel_duet_core::geometry::Point {
        let state = self.state.borrow();
        state
            .viewport
            .pixel_at(state.surface.as_ref().map(|surface| surface.position_of(event)).unwrap_or_default())
    }

    pub fn pointer_down(&'static self, event: &PointerEvent) {
        let at = self.pixel_of(event);
        let mut state = self.state.borrow();
        if event.button() != 0 || state.strokes.iter().any(|stroke| !stroke.ended) {
            return;
        }
        let scatter = SprayPattern::begin(at, state.generator.bounds(), MAX_PIXELS, browser::random());
        let token = browser::token();
        state.strokes.push(Stroke {
            scatter,
            pointer: event.pointer_id(),
            token: token.clone(),
            ended: false,
        });
        drop(state);
        if self.agent_seconds.get_untracked().is_none() {
            self.request_paint();
        }
        self.hold_for(token);
    }

    /// Holds the lease for as long as the stroke goes on, or drops the stroke if someone else has it.
    fn hold_for(&'static self, token: String) {
        if self.state.borrow().strokes.iter().all(|stroke| stroke.token != token) {
            return;
        }
        spawn(async move {
            let held = self
                .take_turn(|_, turn| {
                    Self::ensure_persons_turn(turn, &token)
                        .and_then(|()| turn.hold(LeaseHolder::Person, &token))
                })
                .await;
            if self.notices.check(held).is_some() {
                return browser::after(STROKE_LEASE_MS as i32 / 3, move || self.renew(token));
            }
            self.state.borrow().strokes.retain(|stroke| stroke.token != token);
            self.paint();
        });
    }

    fn renew(&'static self, token: String) {
        if self.state.borrow().strokes.iter().any(|stroke| stroke.token == token && !stroke.ended) {
            self.hold_for(token);
        }
    }

    pub fn pointer_move(&'static self, event: &PointerEvent) {
        let samples: Vec<_> = browser::samples_of(event).iter().map(|sample| self.pixel_of(sample)).collect();
        let full = {
            let strokes = &mut self.state.borrow().strokes;
            let Some(stroke) =
                strokes.iter_mut().find(|stroke| !stroke.ended && stroke.pointer == event.pointer_id())
            else {
                return;
            };
            for at in samples {
                stroke.scatter.drag(at);
            }
            stroke.scatter.is_full()
        };
        if full { self.end_stroke(None) } else { self.request_paint() }
    }

    /// Ends the stroke of one pointer, or of any.
    pub fn end_stroke(&'static self, pointer: Option<i32>) {
        let state = &mut *self.state.borrow();
        let ends = |stroke: &Stroke| !stroke.ended && pointer.is_none_or(|pointer| pointer == stroke.pointer);
        let Some(index) = state.strokes.iter().position(ends) else { return };
        state.strokes[index].ended = true;
        let token = state.strokes[index].token.clone();
        let mut unsaved = Some(state.generator.marks(vec![state.strokes[index].scatter.mark()]));
        // While the lease is surely ours, save in this very task, so that closing the tab loses nothing.
        if state.shared.lease.as_ref().is_some_and(|lease| lease.token == token && lease.expires_at > now()) {
            self.notices.check(
                unsaved.take().map(|command| state.generator.change(command, Actor::Person)).transpose(),
            );
            self.save(&state.art());
            state.strokes.remove(index);
        }
        spawn(async move {
            let finish = |generator: &mut Generator, turn: &mut Turn| {
                turn.release(&token);
                unsaved
                    .map(|command| {
                        Self::ensure_persons_turn(turn, &token)
                            .and_then(|()| generator.change(command, Actor::Person))
                    })
                    .transpose()
            };
            self.notices.check(self.take_turn(finish).await);
            self.state.borrow().strokes.retain(|stroke| stroke.token != token);
            self.paint();
        });
    }
}
