//! The Studio's page.

mod activity;
mod color;
mod dialogs;
mod export_dialog;
mod guides;
mod import_dialog;
mod keyboard;
mod layers;
mod library;
mod palette;
mod stage;
mod timeline;
mod tools;
mod top_bar;

use super::widgets::{Button, group, when};
use crate::gesture::Shortcut;
use crate::platform::browser::after_next_frame;
use crate::store::put;
use crate::store::studio::{Sheet, Studio};
use icondata_core::Icon;
use icondata_lu::{LuActivity, LuFilm, LuLayers, LuPalette, LuX};
use leptos::prelude::*;

type App = &'static Studio;

pub fn workspace(app: App) -> AnyView {
    keyboard::listen_to_page(app);
    let drawn = RwSignal::new(false);
    after_next_frame(move || drawn.set(true));
    provide_context(CanvasDrawn(drawn));
    let sheet = move || app.sheet.get().map(|sheet| format!("{sheet:?}"));
    let sheets = [
        (Sheet::Color, LuPalette, "Colour"),
        (Sheet::Layers, LuLayers, "Layers"),
        (Sheet::Frames, LuFilm, "Frames"),
        (Sheet::Activity, LuActivity, "Activity"),
    ];

    let sheets = move || sheets.map(|(sheet, icon, name)| sheet_button(app, sheet, icon, name));
    view! {
        <div class="studio" data-sheet=sheet class:no-panel=move || !app.preferences.get().panel class:no-timeline=move || !app.preferences.get().timeline>
            <header class="top">{later(move || top_bar::top_bar(app))}</header>
            <nav class="rail" aria-label="Tools" style=("--pen", move || app.settings.get().primary.to_string())>
                {later(move || (tools::tools(app), Vec::from(sheets())).into_any())}
            </nav>
            <main class="work"><div class="options">{later(move || tools::options(app))}</div>{stage::stage(app)}</main>
            <aside class="panel" aria-label="Panels">
                {later(move || vec![color::color(app), layers::layers(app), activity::activity(app)].into_any())}
            </aside>
            <footer class="bottom">{later(move || vec![timeline::timeline(app), stage::status_bar(app)].into_any())}</footer>
            {later(move || dialogs::dialog(app))}
        </div>
    }
    .into_any()
}

#[derive(Clone, Copy)]
struct CanvasDrawn(RwSignal<bool>);

/// Builds a view once the canvas is on screen. The controls take longer to start than it does.
fn later(build: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let drawn = use_context::<CanvasDrawn>();
    when(move || drawn.is_none_or(|drawn| drawn.0.get()), build)
}

fn sheet_button(app: App, sheet: Sheet, icon: Icon, name: &'static str) -> AnyView {
    let is_open = move || app.sheet.get() == Some(sheet);
    let class = if sheet == Sheet::Color { "phone pen" } else { "phone" };
    Button::icon(icon, name)
        .class(class)
        .pressed(is_open)
        .on(move || app.sheet.set((!untrack(is_open)).then_some(sheet)))
}

/// A button with a shortcut's name and key.
fn shortcut_button(icon: Icon, shortcut: Shortcut) -> Button {
    Button::icon(icon, shortcut.label().0).key(shortcut.label().1)
}

fn performs(app: App, icon: Icon, shortcut: Shortcut) -> AnyView {
    shortcut_button(icon, shortcut).on(move || app.perform(shortcut))
}

/// A part of the side panel, which on a phone is a sheet.
fn section(
    app: App,
    class: &'static str,
    title: &'static str,
    actions: Vec<AnyView>,
    body: Vec<AnyView>,
) -> AnyView {
    view! {
        <section class=format!("section {class}") aria-label=title>
            <div class="heading"><h2>{title}</h2>{group("row", actions)}{Button::icon(LuX, "Close").class("phone").on(|| app.sheet.set(None))}</div>
            {body}
        </section>
    }
    .into_any()
}

/// Lets an item be dragged onto another of its kind. `moved` gets both positions.
fn reorderable(
    class: &'static str,
    index: impl Fn() -> usize + Copy + 'static,
    moved: impl Fn(usize, usize) + 'static,
    content: Vec<AnyView>,
) -> AnyView {
    let (target, kind) = (RwSignal::new(false), move || format!("application/x-pixel-duet-{class}"));
    let is_ours = move |event: &web_sys::DragEvent| {
        event.data_transfer().is_some_and(|data| data.types().includes(&kind().into(), 0))
    };
    view! {
        <div
            class=class
            class:drop-target=move || target.get()
            draggable="true"
            on:dragstart=move |event| drop(event.data_transfer().map(|data| data.set_data(&kind(), &index().to_string())))
            on:dragover=move |event| {
                if is_ours(&event) {
                    event.prevent_default();
                    put(target, true);
                }
            }
            on:dragleave=move |_| put(target, false)
            on:drop=move |event| {
                put(target, false);
                if let Some(from) = event.data_transfer().and_then(|data| data.get_data(&kind()).ok()?.parse().ok()) {
                    moved(from, index());
                }
            }
        >
            {content}
        </div>
    }
    .into_any()
}
