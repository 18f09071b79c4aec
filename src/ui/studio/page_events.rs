//! Keys, paste, drop and focus, wherever on the page they happen. Who gets them is the editor UI's to say.

use super::App;
use crate::platform::browser::{
    after, call, find, focused_field, get, intercept, listen, page, random, window,
};
use crate::platform::file_system::LocalFile;
use crate::platform::transfer;
use crate::store::studio::{incoming, incoming_with};
use crate::ui::widgets::{closest, swallow_echoes};
use pixel_duet_core::edit::{Dialog, InputOwner};
use pixel_duet_core::gesture::actions::KeyUse;
use pixel_duet_core::gesture::{EditorUi, Focus, KeyPress};
use pixel_duet_core::workspace::ImportSource;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, Element, Event, File, KeyboardEvent};

/// A drag of one of these is a gesture, as a stroke is.
const DRAGGED_CONTROLS: &str = "input[type=range], [role=slider], [data-index]";

fn is_in(event: &Event, selector: &str) -> bool {
    event.target().and_then(|target| closest(target.dyn_ref::<Element>()?, selector)).is_some()
}

fn files_in(data: Option<DataTransfer>) -> Vec<File> {
    let Some(files) = data.and_then(|data| data.files()) else { return Vec::new() };
    (0..files.length()).filter_map(|index| files.get(index)).collect()
}

pub fn listen_to_page(app: App) {
    let window = window();
    swallow_echoes(move || {
        app.update_ui(EditorUi::cancel_gesture);
    });
    listen(&window, "keydown", move |event: KeyboardEvent| key_down(app, &event));
    listen(&window, "keyup", move |event: KeyboardEvent| {
        let key = event.key();
        if matches!(key.as_str(), " " | "Enter" | "Shift") {
            app.update_ui(|ui| ui.key_up(&key));
        }
    });
    // Not every browser takes the focus from a field when a button is pressed, and what was typed must apply first.
    intercept("pointerdown", |event: Event| {
        if let Some(field) = focused_field().filter(|_| !is_in(&event, "input, textarea, label, dialog")) {
            let _ = field.blur();
        }
    });
    intercept("pointerdown", move |event: Event| {
        if is_in(&event, DRAGGED_CONTROLS) {
            app.update_ui(|ui| ui.session.is_dragging = true);
        }
    });
    for name in ["pointerup", "pointercancel"] {
        listen(&window, name, move |_: Event| {
            // A slider that is dragged back to its start sends no change.
            if app.look(|ui| ui.trial.is_some() || ui.session.is_dragging) {
                app.update_ui(|ui| (ui.trial, ui.session.is_dragging) = (None, false));
            }
        });
    }
    listen(&window, "focusin", move |_: Event| app.note_focus());
    listen(&window, "focusout", move |_: Event| after(0, move || app.note_focus()));
    listen(&window, "blur", move |_: Event| app.update_ui(EditorUi::let_go));
    // A hidden page may never run again, so a shape that waits is kept now.
    listen(&page(), "visibilitychange", move |_: Event| {
        app.update_ui(|ui| {
            ui.let_go();
            ui.finish_gesture();
        })
    });
    listen(&window, "paste", move |event: ClipboardEvent| {
        app.note_focus();
        // Reading a picture needs the second module, and pasting one's own copy must not wait for that.
        let is_own = transfer::is_copying()
            || (!app.lazy.is_loaded() && app.look(|ui| ui.session.clipboard.is_some()));
        match (app.look(EditorUi::input_owner), files_in(event.clipboard_data()).into_iter().next()) {
            (input_owner, Some(file)) if input_owner.is_canvas() && !is_own => {
                app.receive_file(incoming(file), ImportSource::Pasted)
            }
            (input_owner, _) if input_owner.is_canvas() => app.perform(EditorUi::paste),
            (InputOwner::Dialog(Dialog::Import, _), Some(file)) if focused_field().is_none() => {
                app.receive_file(incoming(file), ImportSource::Chosen)
            }
            (InputOwner::Dialog(Dialog::Library, _), Some(file)) => {
                app.receive_file(incoming(file), ImportSource::Chosen)
            }
            _ => {}
        }
    });
    listen(&window, "dragover", move |event: DragEvent| {
        if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
        }
    });
    listen(&window, "drop", move |event: DragEvent| {
        // Otherwise the browser leaves the page to show what was dropped.
        event.prevent_default();
        let items = js_sys::Array::from(&get(&get(&event, "dataTransfer"), "items"));
        let of_item = |item: JsValue| {
            let file = call(&item, "getAsFile", &[]).ok()?.dyn_into().ok()?;
            Some(incoming_with(file, LocalFile::of_dropped(&item)))
        };
        app.receive_files(items.iter().filter_map(of_item).collect());
    });
}

pub fn key_press<'a>(event: &KeyboardEvent, key: &'a str, code: &'a str) -> KeyPress<'a> {
    KeyPress {
        key,
        code,
        command: event.ctrl_key() || event.meta_key(),
        shift: event.shift_key(),
        alt: event.alt_key() || event.get_modifier_state("AltGraph"),
        repeat: event.repeat(),
    }
}

fn key_down(app: App, event: &KeyboardEvent) {
    let (key, code) = (event.key(), event.code());
    if matches!(key.as_str(), "Enter" | " " | "Escape") && is_in(event, "button, input") {
        after(0, keep_focus);
    }
    if event.default_prevented() || matches!(key.as_str(), "Control" | "Meta" | "Alt" | "Tab") {
        return;
    }
    let press = key_press(event, &key, &code);
    // What is being typed is on screen, so a command that works in a field must find it applied.
    let works_in_fields = |ui: &EditorUi| {
        press.command && ui.keymap.action_for(&press).is_some_and(|action| action.key_use == KeyUse::Anywhere)
    };
    if let Some(field) = focused_field().filter(|_| app.look(works_in_fields)) {
        let _ = field.blur().and(field.focus());
    }
    app.note_focus();
    let focus = match () {
        () if is_in(event, ".stage > canvas") => Focus::Canvas,
        () if is_in(event, "input[type=range], [role=slider], [role=separator]") => Focus::Slider,
        () if is_in(event, "button, a, select, input") => Focus::Button,
        () => Focus::Page,
    };
    if app.update_ui(|ui| ui.key_down(press, focus, random())) {
        event.prevent_default();
    }
}

/// A control that was pressed by key may have gone, or been disabled. The keyboard then goes on from nearby.
pub fn keep_focus() {
    let is_lost =
        page().active_element().is_none_or(|active| active.matches("body, :disabled").unwrap_or(false));
    if let Some(refuge) = find("dialog[open] .body").or_else(|| find(".stage > canvas")).filter(|_| is_lost) {
        let _ = refuge.focus();
    }
}
