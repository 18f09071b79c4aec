//! The pins of a shape and the box of a transform. They are only drawn: the canvas takes the presses.

use super::App;
use crate::platform::browser::window;
use leptos::prelude::*;
use pixel_duet_core::geometry::Position;
use pixel_duet_core::gesture::tools::{HANDLES, knob};

/// SVG paths, in CSS pixels.
#[derive(Clone, Default, PartialEq)]
struct Paths {
    lines: String,
    grips: String,
    pivot: String,
}

fn paths(app: App) -> Paths {
    let overlay = app.view.overlay.get();
    if overlay == Default::default() {
        return Paths::default();
    }
    let view = app.signals.viewport.get();
    let ratio = window().device_pixel_ratio();
    let on_screen = |at: Position| {
        [0, 1].map(|axis| ((view.origin()[axis] + at[axis] * view.scales()[axis]) / ratio).round())
    };
    let place = |at: Position| on_screen(at).map(|along| along.to_string()).join(" ");
    let circle = |at: Position| format!("M{}m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0", place(at));
    let mut paths =
        Paths { grips: overlay.pins.iter().map(|pin| circle(pin.centre())).collect(), ..Paths::default() };
    if let Some(placement) = overlay.placement {
        let handles = HANDLES.map(|part| place(placement.position_of(part)));
        let knob = knob(&placement, view.css_scale());
        paths.lines = format!("M{}zM{}L{}", handles[..4].join("L"), handles[4], place(knob));
        paths.grips =
            handles.iter().map(|at| format!("M{at}m-3.5-3.5h7v7h-7z")).chain([circle(knob)]).collect();
        paths.pivot = format!("{}M{}m-8 0h16m-8-8v16", circle(placement.pivot), place(placement.pivot));
    }
    paths
}

pub fn handles(app: App) -> AnyView {
    let paths = Memo::new(move |_| paths(app));
    view! {
        <svg class="guides handles" aria-hidden="true">
            <path class="lines" d=move || paths.get().lines />
            <path class="light wide" d=move || paths.get().pivot /><path class="lines" d=move || paths.get().pivot />
            <path class="grips" d=move || paths.get().grips />
        </svg>
    }
    .into_any()
}
