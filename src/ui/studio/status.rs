//! What the page says of itself: banners above the canvas, progress, and the status bar.

use super::App;
use super::bars::buttons;
use crate::platform::browser::after;
use crate::store::put;
use crate::ui::widgets::{Button, banner, group, live, reload_banner, text, when};
use leptos::prelude::*;
use pixel_duet_core::edit::InputOwner;
use pixel_duet_core::error::quoted;
use pixel_duet_core::gesture::actions::Bar;
use pixel_duet_core::workspace::SaveState;

const READOUT_MS: i32 = 60;
const NAMED_DOCUMENTS: usize = 3;

pub fn banners(app: App) -> AnyView {
    let failure = Memo::new(move |_| {
        Some(app.signals.save_state.get())
            .filter(|state| !matches!(state, SaveState::Saved | SaveState::Saving))
    });
    group(
        "banners",
        vec![
            live(move || save_failure(app, failure.get())),
            live(move || unreadable(app)),
            when(move || app.lazy.has_failed.get(), not_loaded),
            super::share_dialog::banners(app),
            super::file_dialogs::banners(app),
        ],
    )
}

fn save_failure(app: App, failure: Option<SaveState>) -> AnyView {
    match failure {
        Some(SaveState::Failed { cause, documents }) => {
            let mut names: Vec<String> =
                documents.iter().take(NAMED_DOCUMENTS).map(|(_, name)| quoted(name)).collect();
            names.extend(
                (documents.len() > NAMED_DOCUMENTS)
                    .then(|| format!("and {} more", documents.len() - NAMED_DOCUMENTS)),
            );
            let actions = vec![
                Button::text("Save a file").class("outlined").on(|| app.rescue()),
                Button::text("Try again").on(|| app.retry_saving()),
            ];
            banner(format!("Not saved: {}. {cause}", names.join(", ")), actions)
        }
        Some(SaveState::Deleted) => banner(
            "This document was deleted in another tab. Only this tab still has it.".into(),
            vec![Button::text("Keep it").class("outlined").on(|| app.keep_document())],
        ),
        _ => ().into_any(),
    }
}

/// A reload is the way out when the host has replaced the release that this page is of.
fn not_loaded() -> AnyView {
    let text = "Part of the editor could not be downloaded, so dialogs, files, sharing and the agent have to wait. You can go on drawing.";
    reload_banner(text)
}

fn unreadable(app: App) -> AnyView {
    let Some((id, cause)) = app.signals.unreadable.get() else { return ().into_any() };
    let download = Button::text("Download the stored data")
        .class("outlined")
        .on(move || if id.is_empty() { app.download_database() } else { app.download_stored(id.clone()) });
    banner(
        format!("{cause} It is untouched."),
        vec![download, Button::text("Dismiss").on(|| app.set_unreadable(None))],
    )
}

pub fn progress(app: App) -> AnyView {
    let shown = move || {
        let label = move || app.signals.work.get().map(|work| work.label);
        view! {
            <div class="row job">
                <span>{label}</span>
                <progress aria-label=label value=move || app.signals.work.get().map(|work| work.share)></progress>
                {Button::text("Cancel").on(|| app.cancel_work())}
            </div>
        }
        .into_any()
    };
    when(|| app.signals.work.with(Option::is_some), shown)
}

pub fn status_bar(app: App) -> AnyView {
    // New text repaints the page, which costs more than a stroke does, so in mid-gesture it waits for a pause.
    let readout = RwSignal::new(None);
    Effect::new(move |_| {
        let at = app.signals.cursor.get();
        if app.signals.input_owner.get_untracked() != InputOwner::Gesture {
            return put(readout, at);
        }
        after(READOUT_MS, move || {
            if app.signals.cursor.get_untracked() == at {
                put(readout, at);
            }
        });
    });
    let selection = move || {
        let size = app.view.marquee.with(|marquee| marquee.as_ref().map(|marquee| marquee.size));
        size.map(|[width, height]| format!("Selection {width}×{height}")).unwrap_or_default()
    };
    let mut items = buttons(app, Bar::Status);
    items.push(group("row status-modes", buttons(app, Bar::Canvas)));
    items.push(text("grow", selection));
    items.push(text("position", move || {
        let corner = app.signals.structure.get().corner();
        readout.get().map(|at| at - corner).map(|at| format!("{}, {}", at.x, at.y)).unwrap_or_default()
    }));
    items.extend(buttons(app, Bar::ZoomOut));
    items.push(text("zoom", || {
        format!("{}%", (app.signals.viewport.get().css_scale() * 100.0).round() as i32)
    }));
    items.extend(buttons(app, Bar::ZoomIn));
    group("row status", items)
}
