//! The tabs of the open documents, and the pane that shows one beside the active one.

use super::App;
use crate::ui::widgets::{Button, each, release_focus, reveal_soon, row_memo, when};
use icondata_lu::{LuColumns2, LuX};
use leptos::html::Canvas;
use leptos::prelude::*;
use pixel_duet_core::error::plain;
use pixel_duet_core::workspace::Tab;
use xxhash_rust::xxh3::xxh3_64;

fn key_of(tab: &Tab) -> u64 {
    xxh3_64(tab.id.as_bytes())
}

/// One document of the library needs no tab. In a folder they always show, so that a second file moves nothing.
pub fn tabs(app: App) -> AnyView {
    Effect::new(move |_| {
        app.signals.document_id.track();
        reveal_soon(".tab.active");
    });
    let strip = move || {
        let keys = move || app.signals.tabs.with(|tabs| tabs.iter().map(key_of).collect());
        let split = Button::icon(LuColumns2, "Side by side")
            .class("desktop")
            .single()
            .pressed(move || app.signals.beside.with(Option::is_some))
            .disabled(move || app.signals.tabs.with(|tabs| tabs.len() < 2))
            .on(move || app.toggle_side_by_side());
        view! { <nav class="tabs" aria-label="Open documents"><div class="tab-list">{each(keys, move |key| tab(app, key))}</div>{split}</nav> }.into_any()
    };
    when(
        move || app.signals.tabs.with(|tabs| tabs.len() > 1) || app.signals.folder.with(Option::is_some),
        strip,
    )
}

fn tab(app: App, key: u64) -> AnyView {
    let tab =
        row_memo(move || app.signals.tabs.with(|tabs| tabs.iter().find(|tab| key_of(tab) == key).cloned()));
    let id = StoredValue::new(tab.get_untracked().map(|tab| tab.id).unwrap_or_default());
    let name = move || tab.get().map(|tab| plain(&tab.name)).unwrap_or_default();
    let is_active = row_memo(move || app.signals.document_id.get() == id.get_value());
    let is_beside =
        row_memo(move || app.signals.beside.get().is_some_and(|(beside, _)| beside == id.get_value()));
    let has_agent = row_memo(move || {
        let path = tab.get().and_then(|tab| tab.path);
        app.signals.folder.with(|folder| {
            folder.as_ref().zip(path).is_some_and(|(folder, path)| folder.agents.contains(&path))
        })
    });
    let close = Button::icon(LuX, "")
        .named(move || format!("Close the tab of {}", name()))
        .single()
        .on(move || app.close_tab(id.get_value()));
    view! {
        <div
            class="tab"
            class:active=move || is_active.get()
            class:shown=move || is_beside.get()
            on:auxclick=move |event| {
                if event.button() == 1 {
                    app.close_tab(id.get_value());
                }
            }
        >
            <button
                type="button"
                class="choose"
                aria-label=move || format!("Tab of {}", name())
                aria-current=move || is_active.get().to_string()
                title=move || tab.get().map(|tab| plain(&tab.path.unwrap_or(tab.name)))
                on:click=move |event| {
                    release_focus(&event);
                    app.show_tab(id.get_value());
                }
            >
                {move || has_agent.get().then(super::files::agent_mark)}
                <span>{name}</span>
            </button>
            {close}
        </div>
    }
    .into_any()
}

/// A press on it makes its document the active one, and draws nothing.
pub fn beside(app: App) -> AnyView {
    let canvas = NodeRef::<Canvas>::new();
    Effect::new(move |_| canvas.get().map(|canvas| app.view.attach_beside(canvas)));
    let beside = app.signals.beside;
    let name = move || {
        let (id, _) = beside.get()?;
        app.signals.tabs.with(|tabs| tabs.iter().find(|tab| tab.id == id).map(|tab| plain(&tab.name)))
    };
    view! {
        <div
            class="beside"
            class:first=move || beside.get().is_some_and(|(_, is_first)| is_first)
            hidden=move || beside.with(Option::is_none)
            on:pointerdown=move |_| beside.get_untracked().into_iter().for_each(|(id, _)| app.show_tab(id))
        >
            <canvas node_ref=canvas role="img" aria-label=move || name().map(|name| format!("{name}, beside the active document"))></canvas>
            <p>{name}</p>
        </div>
    }
    .into_any()
}
