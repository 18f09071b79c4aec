//! The edges by which the side panel and the timeline are resized.

use super::App;
use crate::platform::browser::{client_position, window};
use leptos::prelude::*;
use pixel_duet_core::gesture::{Preferences, arrow};
use web_sys::{Element, KeyboardEvent, PointerEvent};

/// CSS pixels for each press of an arrow.
const STEP: i32 = 16;

pub struct Divider {
    name: &'static str,
    /// 0 if it moves across, and 1 if up and down.
    axis: usize,
    least: i32,
    usual: i32,
    most: i32,
    size: fn(&mut Preferences) -> &mut Option<i32>,
}

pub const PANEL: Divider = Divider {
    name: "Edge of the panels",
    axis: 0,
    least: 264,
    usual: 280,
    most: 560,
    size: |preferences| &mut preferences.panel_width,
};
pub const TIMELINE: Divider = Divider {
    name: "Edge of the cels",
    axis: 1,
    least: 176,
    usual: 276,
    most: 640,
    size: |preferences| &mut preferences.timeline_height,
};

impl Divider {
    /// For the stylesheet, which has its own until the person sets one.
    pub fn length(&self, app: App) -> Option<String> {
        (self.size)(&mut app.signals.preferences.get())
            .map(|size| format!("{}px", size.clamp(self.least, self.most)))
    }

    /// A double click puts it back.
    pub fn view(&'static self, app: App) -> AnyView {
        let size = move || (self.size)(&mut app.signals.preferences.get()).unwrap_or(self.usual);
        let set = move |size: Option<i32>| {
            app.update_ui(|ui| {
                *(self.size)(&mut ui.preferences) = size.map(|size| size.clamp(self.least, self.most))
            })
        };
        let drag = move |event: PointerEvent| {
            if event_target::<Element>(&event).has_pointer_capture(event.pointer_id()) {
                let end = if self.axis == 0 { window().inner_width() } else { window().inner_height() };
                set(end
                    .ok()
                    .and_then(|end| end.as_f64())
                    .map(|end| (end - client_position(&event)[self.axis]) as i32));
            }
        };
        let key_down = move |event: KeyboardEvent| {
            if let Some(step) = arrow(&event.key()) {
                event.prevent_default();
                set(Some(untrack(size) - [step.x, step.y][self.axis] * STEP));
            }
        };
        view! {
            <div
                class="divider desktop"
                role="separator"
                tabindex="0"
                aria-label=self.name
                aria-orientation=["vertical", "horizontal"][self.axis]
                aria-valuenow=size
                aria-valuemin=self.least
                aria-valuemax=self.most
                on:pointerdown=move |event| {
                    event.prevent_default();
                    let _ = event_target::<Element>(&event).set_pointer_capture(event.pointer_id());
                }
                on:pointermove=drag
                on:dblclick=move |_| set(None)
                on:keydown=key_down
            ></div>
        }
        .into_any()
    }
}
