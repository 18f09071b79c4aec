//! The Generator's page.

use super::widgets::{Button, banner, group, link, live, text, theme_button, toast, when};
use crate::gesture::{KeyPress, Shortcut, shortcut};
use crate::platform::browser::{listen, page, window};
use crate::platform::webmcp::Registration;
use crate::store::Preferences;
use crate::store::generator::Workshop;
use icondata_lu::{LuExternalLink, LuGrid3x3, LuTrash2, LuUndo2};
use leptos::html::Canvas;
use leptos::prelude::*;
use web_sys::{Event, KeyboardEvent};

pub fn workspace(workshop: &'static Workshop) -> AnyView {
    let canvas = NodeRef::<Canvas>::new();
    Effect::new(move |_| canvas.get().map(|canvas| workshop.attach(canvas)));
    listen(&window(), "blur", move |_: Event| workshop.end_stroke(None));
    listen(&page(), "visibilitychange", move |_: Event| workshop.end_stroke(None));
    listen(&window(), "keydown", move |event: KeyboardEvent| {
        let press = KeyPress {
            key: &event.key(),
            code: &event.code(),
            command: event.ctrl_key() || event.meta_key(),
            shift: event.shift_key(),
        };
        if shortcut(&press) == Some(Shortcut::Undo) {
            workshop.undo();
        }
    });
    let waiting = move || workshop.agent_seconds.get().is_some();
    let buttons = vec![
        Button::icon(LuGrid3x3, "Grid").pressed(|| workshop.preferences.get().grid).on(|| {
            Preferences::toggle(workshop.preferences, |preferences| &mut preferences.grid);
            workshop.paint();
        }),
        theme_button(workshop.preferences, || workshop.paint()),
        Button::icon(LuUndo2, "Undo")
            .key("Ctrl+Z")
            .disabled(move || waiting() || !workshop.can_undo.get())
            .on(|| workshop.undo()),
        Button::icon(LuTrash2, "Clear").disabled(waiting).on(|| workshop.clear()),
        Button::icon(LuExternalLink, "Open in Studio").on(|| workshop.open_in_studio()),
    ];
    let status = move || {
        let agent = match workshop.registration.get() {
            Registration::Unsupported => "no WebMCP".into(),
            Registration::Ready => "agent ready".into(),
            Registration::Failed(cause) => format!("the tools failed to register ({cause})"),
        };
        format!("{0}×{0} · {agent}", workshop.size.get())
    };
    view! {
        <main class="generator">
            <header>
                <div class="title"><h1>"Generator"</h1>{text("quiet", status)}{link("", "./".into(), "Studio".into(), false)}</div>
                {group("row buttons", buttons)}
            </header>
            <div class="stage" class:waiting=waiting>
                <canvas
                    node_ref=canvas
                    role="img"
                    aria-label="Canvas"
                    on:pointerdown=move |event| {
                        let _ = canvas.get_untracked().map(|canvas| canvas.set_pointer_capture(event.pointer_id()));
                        workshop.pointer_down(&event);
                    }
                    on:pointermove=move |event| workshop.pointer_move(&event)
                    on:pointerup=move |event| workshop.end_stroke(Some(event.pointer_id()))
                    on:pointercancel=move |event| workshop.end_stroke(Some(event.pointer_id()))
                ></canvas>
                {group("banners", vec![when(waiting, move || lease_notice(workshop)), live(move || storage_notice(workshop))])}
                {toast(workshop.notices)}
            </div>
        </main>
    }
    .into_any()
}

fn lease_notice(workshop: &'static Workshop) -> AnyView {
    let left =
        move || workshop.agent_seconds.get().map(|seconds| format!("{}:{:02}", seconds / 60, seconds % 60));
    view! {
        <div class="banner agent">
            <span><span role="status">"An agent has the canvas. Painting and Clear wait "</span>"for up to "{left}"."</span>
            {Button::text("Take over").class("outlined").on(|| workshop.take_over())}
        </div>
    }
    .into_any()
}

fn storage_notice(workshop: &'static Workshop) -> AnyView {
    let download = |name: &'static str| Button::text(name).class("outlined").on(move || workshop.download());
    match (workshop.unreadable.get(), workshop.save_failure.get()) {
        (Some(cause), _) => {
            let replace = Button::text("Replace it").class("outlined").on(|| workshop.give_up_unreadable());
            banner(
                format!("{cause} It is untouched, so new work is not saved."),
                vec![download("Download the stored data"), replace],
            )
        }
        (_, Some(cause)) => banner(format!("Not saved. {cause}"), vec![download("Save a file")]),
        _ => ().into_any(),
    }
}
