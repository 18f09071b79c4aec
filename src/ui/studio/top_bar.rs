use super::{App, sheet_button, shortcut_button};
use crate::gesture::Shortcut;
use crate::platform::browser::after;
use crate::platform::webmcp::Registration;
use crate::store::put;
use crate::store::studio::{Dialog, SaveState, Sheet};
use crate::ui::widgets::{Button, group, name_field, release_focus, theme_button};
use icondata_lu::*;
use leptos::prelude::*;
use web_sys::HtmlInputElement;

const SLOW_SAVE_MS: i32 = 100;

pub fn top_bar(app: App) -> AnyView {
    let walk = move |icon, shortcut: Shortcut, index: usize| {
        let step = move || app.steps.with(|steps| steps[index].clone());
        let name =
            move || step().map_or(shortcut.label().0.into(), |step| format!("{} {step}", shortcut.label().0));
        shortcut_button(icon, shortcut)
            .named(name)
            .disabled(move || step().is_none())
            .on(move || app.perform(shortcut))
    };
    let item = move |icon, shortcut: Shortcut, class| {
        shortcut_button(icon, shortcut).captioned().class(class).on(move || {
            app.sheet.set(None);
            app.perform(shortcut);
        })
    };
    let menu = vec![
        item(LuFolderOpen, Shortcut::Open, ""),
        item(LuDownload, Shortcut::Export, ""),
        Button::icon(LuMaximize, "Fit to screen").captioned().class("phone").on(|| app.fit()),
        theme_button(app.preferences, || app.adjust(|_| ())),
        item(LuCircleHelp, Shortcut::Help, "menu-item"),
        Button::icon(LuPanelRight, "Side panel")
            .class("desktop")
            .pressed(|| app.preferences.get().panel)
            .on(|| app.toggle(|preferences| &mut preferences.panel)),
    ];
    let saving = move || match app.save_state.get() {
        SaveState::Saved => "Saved",
        SaveState::Saving => "Saving…",
        SaveState::Failed(_) => "Not saved",
    };
    // A save takes a few milliseconds, and a label that flickered on every stroke would only distract.
    let shown = RwSignal::new("Saved");
    Effect::new(move |_| match saving() {
        "Saving…" => after(SLOW_SAVE_MS, move || put(shown, untrack(saving))),
        settled => put(shown, settled),
    });
    let agent = move || match app.registration.get() {
        Registration::Unsupported => "no WebMCP",
        Registration::Failed(_) => "failed",
        Registration::Ready if app.paused.get() => "paused",
        Registration::Ready if app.working.get() => "working",
        Registration::Ready => "ready",
    };
    view! {
        <h1><img src="icon.svg" alt="Pixel Duet" width="24" height="24" /></h1>
        {Button::icon(LuLayoutGrid, "Library").on(|| app.dialog.set(Some(Dialog::Library)))}
        {name_field("Document name", || app.structure.get().name.clone(), |name| app.rename_document(None, name))}
        <span class="save-state" data-state=saving>{move || shown.get()}</span>
        {group("row history", vec![walk(LuUndo2, Shortcut::Undo, 0), walk(LuRedo2, Shortcut::Redo, 1)])}
        <button
            type="button"
            class="button agent-status"
            data-state=agent
            aria-label=move || format!("Agent: {}", agent())
            title="Connect an agent"
            on:click=move |event| {
                release_focus(&event);
                app.dialog.set(Some(Dialog::Agent));
            }
        >
            {crate::ui::widgets::icon(LuBot)}
            <span>{agent}</span>
        </button>
        {group("row menu", menu)}
        {sheet_button(app, Sheet::Menu, LuEllipsis, "More")}
        <input
            id="file-picker"
            type="file"
            hidden
            on:change=move |event| {
                let picker = event_target::<HtmlInputElement>(&event);
                picker.files().and_then(|files| files.get(0)).into_iter().for_each(|file| app.receive(file, false));
                // So that picking the same file again is a change too.
                picker.set_value("");
            }
        />
    }
    .into_any()
}
