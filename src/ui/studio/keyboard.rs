//! Keys, paste and drop, wherever on the page they happen.

use super::App;
use crate::geometry::{Point, point};
use crate::gesture::{KeyPress, Press, Shortcut, Tool, shortcut};
use crate::platform::browser::{listen, page, window};
use crate::store::put;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, Element, Event, KeyboardEvent};

const TEXT_FIELDS: &str = "input:not([type=range]), textarea";
/// These use Space, Enter or the arrows themselves.
const CONTROLS: &str = "input, button, a, [role=slider]";

fn is_in(event: &Event, selector: &str) -> bool {
    event.target().and_then(|target| target.dyn_into::<Element>().ok()?.closest(selector).ok()?).is_some()
}

fn is_command(event: &KeyboardEvent) -> bool {
    event.ctrl_key() || event.meta_key()
}

pub fn arrow(key: &str) -> Option<Point> {
    match key {
        "ArrowLeft" => Some(point(-1, 0)),
        "ArrowRight" => Some(point(1, 0)),
        "ArrowUp" => Some(point(0, -1)),
        "ArrowDown" => Some(point(0, 1)),
        _ => None,
    }
}

pub fn listen_to_page(app: App) {
    let window = window();
    listen(&window, "keydown", move |event: KeyboardEvent| {
        let found = shortcut(&KeyPress {
            key: &event.key(),
            code: &event.code(),
            command: is_command(&event),
            shift: event.shift_key(),
        });
        let typing = is_in(&event, TEXT_FIELDS) || (is_in(&event, "select") && !is_command(&event));
        // Saving works everywhere, or the browser would offer to save the page.
        let listening = found == Some(Shortcut::Save) || (app.dialog.get_untracked().is_none() && !typing);
        if listening && !event.default_prevented() && key_down(app, &event, found) {
            event.prevent_default();
        }
    });
    listen(&window, "keyup", move |event: KeyboardEvent| match event.key().as_str() {
        " " => put(app.space_held, false),
        "Enter" => app.finish_keyed_gesture(),
        "Shift" => app.hover.get_untracked().into_iter().for_each(|at| app.point_at(at, false)),
        _ => {}
    });
    listen(&window, "pointerup", move |event: Event| {
        if is_in(&event, "input") {
            app.try_out(None);
        }
    });
    listen(&window, "blur", move |_: Event| app.let_go());
    listen(&page(), "visibilitychange", move |_: Event| app.let_go());
    let first_file = |data: Option<DataTransfer>| data?.files()?.get(0);
    listen(&window, "paste", move |event: ClipboardEvent| match first_file(event.clipboard_data()) {
        Some(file) => app.receive(file, true),
        None if app.dialog.get_untracked().is_none() && !is_in(&event, TEXT_FIELDS) => {
            app.perform(Shortcut::Paste)
        }
        None => {}
    });
    listen(&window, "dragover", move |event: DragEvent| {
        if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
        }
    });
    listen(&window, "drop", move |event: DragEvent| {
        // Otherwise the browser leaves the page to show what was dropped.
        event.prevent_default();
        if event.data_transfer().and_then(|data| data.files()).is_some_and(|files| files.length() > 1) {
            app.notices.say("Files open one at a time. This is the first.");
        }
        first_file(event.data_transfer()).into_iter().for_each(|file| app.receive(file, false));
    });
}

/// Whether the key was ours.
fn key_down(app: App, event: &KeyboardEvent, found: Option<Shortcut>) -> bool {
    let (key, command, shift) = (event.key(), is_command(event), event.shift_key());
    let free = !is_in(event, CONTROLS) && !command;
    let cursor = || {
        let centre = app.viewport.get_untracked().centre;
        app.hover.get_untracked().unwrap_or(point(centre[0].floor() as i32, centre[1].floor() as i32))
    };
    match (key.as_str(), arrow(&key)) {
        (" ", _) if free || is_in(event, "input, [role=slider]") => put(app.space_held, true),
        ("Shift", _) => app.hover.get_untracked().into_iter().for_each(|at| app.point_at(at, true)),
        ("Enter", _) if free && is_in(event, ".stage") => {
            app.begin_keyed_gesture(Press { at: cursor(), shift, alt: event.alt_key(), ..Press::default() })
        }
        (_, Some(step)) if free && !event.alt_key() => {
            let step =
                if shift && !app.gesturing.get_untracked() { point(step.x * 8, step.y * 8) } else { step };
            if app.space_held.get_untracked() || app.settings.get_untracked().tool == Tool::Pan {
                app.steer(|view| view.pan([step.x, step.y].map(|along| f64::from(-along) * 32.0)));
            } else if !app.nudge(step) {
                let visible = app.viewport.get_untracked().visible();
                app.point_at(
                    Some(cursor() + step).filter(|at| visible.contains(*at)).unwrap_or_else(cursor),
                    shift,
                );
            }
        }
        _ => match found.filter(|_| !event.alt_key()) {
            None | Some(Shortcut::Paste) => return false,
            // With no marquee, Ctrl+C is for whatever text is selected.
            Some(Shortcut::Copy) if app.marquee.with_untracked(Option::is_none) => return false,
            Some(shortcut) => app.perform(shortcut),
        },
    }
    true
}
