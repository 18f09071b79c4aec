//! Keeps the second half of a double click, a double tap or a double Enter from whatever the first uncovered.

use super::closest;
use crate::platform::browser::{client_position, device_of, intercept};
use pixel_duet_core::gesture::{DoublePressFilter, PointerKind};
use std::cell::RefCell;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, KeyboardEvent, MouseEvent, PointerEvent};

#[derive(Default)]
struct PressHistory {
    presses: DoublePressFilter<Option<Element>>,
    keys: DoublePressFilter<Option<Element>>,
    /// What the press before the latest was on, and the latest.
    targets: [Option<Element>; 2],
    /// Whether the rest of the latest press's events are to be dropped.
    is_swallowing: bool,
}

fn control_of(event: &Event) -> Option<Element> {
    let target = event.target()?.dyn_into::<Element>().ok()?;
    Some(closest(&target, "button, a, label, [role=slider]").unwrap_or(target))
}

fn swallow(event: &Event) {
    event.prevent_default();
    event.stop_immediate_propagation();
}

/// `abandon` takes back a press that is known for an echo only after it has begun.
pub fn swallow_echoes(abandon: impl Fn() + 'static) {
    let shared = Rc::new(RefCell::new(PressHistory::default()));
    let watch = Rc::clone(&shared);
    intercept("pointerdown", move |event: PointerEvent| {
        let watch = &mut *watch.borrow_mut();
        let target = control_of(&event);
        watch.targets = [watch.targets[1].take(), target.clone()];
        watch.keys.forget();
        watch.is_swallowing =
            watch.presses.press(target, device_of(&event), client_position(&event), event.time_stamp());
        if watch.is_swallowing {
            swallow(&event);
        }
    });
    // The system may be set to a slower double click than ours, and says so only now.
    let watch = Rc::clone(&shared);
    intercept("mousedown", move |event: MouseEvent| {
        let [before, now] = watch.borrow().targets.clone();
        if event.detail() == 2 && before.is_some() && before != now {
            watch.borrow_mut().is_swallowing = true;
            abandon();
        }
    });
    for name in ["mousedown", "click", "dblclick", "contextmenu"] {
        let watch = Rc::clone(&shared);
        intercept(name, move |event: Event| {
            // The page's own clicks, as on a download link, are no part of the press.
            if watch.borrow().is_swallowing && event.is_trusted() {
                swallow(&event);
            }
        });
    }
    intercept("keydown", move |event: KeyboardEvent| {
        let watch = &mut *shared.borrow_mut();
        watch.is_swallowing = false;
        watch.presses.forget();
        let is_on_canvas = control_of(&event).is_some_and(|target| target.local_name() == "canvas");
        if event.key() != "Enter" {
            watch.keys.forget();
        } else if event.repeat()
            || (watch.keys.press(control_of(&event), PointerKind::Mouse, [0.0; 2], event.time_stamp())
                && is_on_canvas)
        {
            swallow(&event);
        }
    });
}
