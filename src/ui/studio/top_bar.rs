use super::App;
use super::bars::{buttons, menu_button, styled_buttons};
use crate::edit::{Dialog, Menu};
use crate::gesture::actions::Bar;
use crate::platform::browser::after;
use crate::platform::webmcp::Registration;
use crate::store::put;
use crate::store::studio::SaveState;
use crate::ui::widgets::{group, icon, name_in_place, release_focus};
use icondata_lu::{LuBot, LuEllipsis};
use leptos::prelude::*;
use web_sys::HtmlInputElement;

const SLOW_SAVE_MS: i32 = 100;

pub fn top_bar(app: App) -> AnyView {
    let mut menu = styled_buttons(app, Bar::Files, |button, _| button.captioned());
    menu.extend(buttons(app, Bar::Window));
    let rename = |name| app.library.rename_document(app.documents.id(), name);
    view! {
        <h1><img src="icon.svg" alt="Pixel Duet" width="24" height="24" /></h1>
        {buttons(app, Bar::Library)}
        {name_in_place(app.notices, "Document name", || app.structure.get().name.clone(), rename)}
        {save_state(app)}
        {group("row history", buttons(app, Bar::History))}
        {agent_status(app)}
        {group("row menu desktop", menu)}
        {menu_button(app, Menu::More, "phone", LuEllipsis, false)}
        <input
            id="file-picker"
            type="file"
            hidden
            on:cancel=move |_: web_sys::Event| app.importing.picked(None)
            on:change=move |event| {
                let picker = event_target::<HtmlInputElement>(&event);
                app.importing.picked(picker.files().and_then(|files| files.get(0)));
                // So that picking the same file again is a change too.
                picker.set_value("");
            }
        />
    }
    .into_any()
}

fn save_state(app: App) -> AnyView {
    let state = move || match app.documents.save_state.get() {
        SaveState::Saved => "Saved",
        SaveState::Saving => "Saving…",
        SaveState::Failed { .. } | SaveState::Deleted => "Not saved",
    };
    // A save takes a few milliseconds, and a label that flickered on every stroke would only distract.
    let shown = RwSignal::new("Saved");
    Effect::new(move |_| match state() {
        "Saving…" => after(SLOW_SAVE_MS, move || put(shown, untrack(state))),
        settled => put(shown, settled),
    });
    view! { <span class="save-state" data-state=state>{move || shown.get()}</span> }.into_any()
}

fn agent_status(app: App) -> AnyView {
    let state = move || match app.calls.registration.get() {
        Registration::Unsupported => "no WebMCP",
        Registration::Failed(_) => "failed",
        Registration::Ready if app.paused.get() => "paused",
        Registration::Ready if app.calls.working.get() => "working",
        Registration::Ready => "ready",
    };
    view! {
        <button
            type="button"
            class="button agent-status"
            data-state=state
            aria-label=move || format!("Agent: {}", state())
            title="Connect an agent"
            on:click=move |event| {
                release_focus(&event);
                app.open_dialog(Dialog::Agent);
            }
        >
            {icon(LuBot)}
            <span>{state}</span>
        </button>
    }
    .into_any()
}
