//! The Studio's page.

mod activity;
mod artist_dialogs;
mod bars;
mod check;
mod color;
mod commands;
mod compare;
mod dialogs;
mod dividers;
mod document_dialogs;
mod effect_dialog;
mod export_dialog;
mod file_dialogs;
mod files;
mod guides;
mod handles;
mod help;
mod import_dialog;
mod keymap_dialog;
mod layers;
mod library;
mod notes;
mod page_events;
mod palette;
mod peers;
mod share_dialog;
mod slices;
mod sprite_dialogs;
mod stage;
mod status;
mod sync_dialog;
mod tabs;
mod tags_dialog;
mod terrain_dialogs;
mod tiles;
mod timeline;
mod tools;
mod top_bar;
mod variants;
mod versions_dialog;

use super::widgets::{Button, group, live, when};
use crate::platform::browser::{SliceTimer, after_next_frame, drop_fragment, pause, window};
use crate::store::studio::{LazyModule, LazyViews, Studio};
use futures::channel::oneshot;
use icondata_lu::LuX;
use leptos::prelude::*;
use pixel_duet_core::edit::{Dialog, InputOwner};
use pixel_duet_core::gesture::PhoneSheet;
use pixel_duet_core::gesture::tools::SLICE;

type App = &'static Studio;

pub static LAZY_MODULE: LazyModule =
    LazyModule::with(LazyViews { dialog: dialogs::content, compare: compare::compare, check: check::panel });

pub fn workspace(app: App, parts: Parts) -> AnyView {
    page_events::listen_to_page(app);
    // The Generator links here for help.
    if window().location().hash().is_ok_and(|hash| hash == "#agent") {
        drop_fragment();
        app.open_dialog(Dialog::Agent);
    }
    provide_context(parts);
    let sheet = move || app.signals.sheet.get().map(|sheet| format!("{sheet:?}"));
    let pen = Memo::new(move |_| app.signals.settings.get().primary);
    view! {
        <div
            class="studio"
            data-sheet=sheet
            style=("--panel-width", move || dividers::PANEL.length(app))
            style=("--timeline-height", move || dividers::TIMELINE.length(app))
            class:strip-shown=move || app.signals.peek.with(|frames| frames.len() > 1)
            class:with-files=move || files::is_shown(app)
            class:no-panel=move || !app.signals.preferences.get().panel
            class:no-timeline=move || !app.signals.preferences.get().timeline
            class:marked=move || app.signals.marked.with(|marked| !marked.is_empty())
        >
            <header class="top">{later(app, top_bar::top_bar)}</header>
            {files::files(app)}
            <nav class="rail" aria-label="Tools" style=("--pen", move || pen.get().to_string())>{later(app, tools::rail)}</nav>
            <main class="work">
                <div class="options of-tool">{later(app, tools::options)}</div>
                <div class="options of-canvas">{later(app, tools::canvas_bar)}</div>
                {status::banners(app)}
                <div class="documents">
                    {tabs::tabs(app)}
                    <div class="panes">{stage::stage(app)}{later(app, tabs::beside)}</div>
                </div>
            </main>
            <aside class="panel" aria-label="Panels">
                {later(app, |app| vec![dividers::PANEL.view(app), top_section(app)].into_any())}
                {later(app, |app| vec![tiles::tiles(app), check::check(app), activity::activity(app)].into_any())}
            </aside>
            <footer class="bottom">{later(app, |app| vec![dividers::TIMELINE.view(app), timeline::timeline(app), status::status_bar(app)].into_any())}</footer>
            {later(app, |app| vec![bars::open_menu(app), dialogs::dialog(app)].into_any())}
        </div>
    }
    .into_any()
}

/// Slices have no colour, so with their tool they take its room.
fn top_section(app: App) -> AnyView {
    let is_slicing = Memo::new(move |_| app.signals.settings.get().tool == SLICE);
    vec![
        when(move || !is_slicing.get(), move || color::color(app)),
        when(move || is_slicing.get(), move || slices::slices(app)),
    ]
    .into_any()
}

/// The parts of the page that come after the canvas, since they take longer to start than it does.
#[derive(Clone, Copy, Default)]
pub struct Parts {
    count: StoredValue<usize>,
    built: RwSignal<usize>,
}

impl Parts {
    /// A stroke that has begun goes first. Each pause costs a frame, so there are few.
    pub async fn build(self, app: App) {
        let (painted, first_frame) = oneshot::channel();
        after_next_frame(move || painted.send(()).unwrap_or(()));
        first_frame.await.ok();
        let mut pace = SliceTimer::with_slices_of(80);
        for built in 1..=self.count.get_value() {
            pace.give_way().await;
            while app.signals.input_owner.get_untracked() == InputOwner::Gesture {
                pause(50).await;
            }
            self.built.set(built);
            leptos::task::tick().await;
        }
    }
}

fn later(app: App, build: fn(App) -> AnyView) -> AnyView {
    let parts = expect_context::<Parts>();
    let number = parts.count.get_value();
    parts.count.set_value(number + 1);
    when(move || parts.built.get() > number, move || build(app))
}

/// A view of the second module. It shows once that has loaded.
fn lazy_view(app: App, choose: fn(&LazyViews) -> fn(App) -> AnyView) -> AnyView {
    live(move || app.lazy.module.get().map(|module| untrack(|| choose(&module.views)(app))).into_any())
}

fn show_sheet(app: App, sheet: Option<PhoneSheet>) {
    app.update_ui(|ui| ui.sheet = sheet);
}

/// A panel, which on a phone is a sheet.
fn section(
    app: App,
    class: &'static str,
    title: &'static str,
    actions: Vec<AnyView>,
    body: Vec<AnyView>,
) -> AnyView {
    let close = Button::icon(LuX, "Close").class("phone").on(move || show_sheet(app, None));
    view! {
        <section class=format!("section {class}") aria-label=title>
            <div class="heading"><h2>{title}</h2>{group("row", actions)}{close}</div>
            {body}
        </section>
    }
    .into_any()
}
