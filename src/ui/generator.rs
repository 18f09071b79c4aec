//! The Generator's page.

use super::widgets::{Button, banner, group, link, live, offered_file, swallow_echoes, text, toast, when};
use crate::platform::browser::{listen, page, window};
use crate::platform::webmcp::Registration;
use crate::store::generator::Workshop;
use icondata_lu::{LuExternalLink, LuGrid3x3, LuMoon, LuSun, LuTrash2, LuUndo2};
use leptos::html::Canvas;
use leptos::prelude::*;
use pixel_duet_core::gesture::{KeyPress, Preferences};
use web_sys::{Event, KeyboardEvent};

const UNDO_KEY: &str = "Ctrl+Z";

pub fn workspace(workshop: &'static Workshop) -> AnyView {
    let canvas = NodeRef::<Canvas>::new();
    Effect::new(move |_| canvas.get().map(|canvas| workshop.attach(canvas)));
    swallow_echoes(|| ());
    listen(&window(), "blur", move |_: Event| workshop.end_stroke(None));
    listen(&page(), "visibilitychange", move |_: Event| workshop.end_stroke(None));
    listen(&window(), "keydown", move |event: KeyboardEvent| {
        let (key, code, command) = (event.key(), event.code(), event.ctrl_key() || event.meta_key());
        let press =
            KeyPress { key: &key, code: &code, command, shift: event.shift_key(), ..KeyPress::default() };
        if !event.repeat() && press.chord().is_some_and(|chord| chord.eq_ignore_ascii_case(UNDO_KEY)) {
            workshop.undo();
        }
    });
    let waiting = move || workshop.agent_seconds.get().is_some();
    let buttons = vec![
        Button::icon(LuGrid3x3, "Grid")
            .pressed(|| workshop.preferences.get().grid)
            .on(|| workshop.prefer(|preferences| preferences.grid ^= true)),
        Button::text("Theme")
            .showing(|| if workshop.preferences.get().is_dark() { LuMoon } else { LuSun })
            .on(|| workshop.prefer(Preferences::switch_theme)),
        Button::icon(LuUndo2, "Undo")
            .key(UNDO_KEY)
            .disabled(move || waiting() || !workshop.can_undo.get())
            .on(|| workshop.undo()),
        Button::icon(LuTrash2, "Clear").disabled(waiting).on(|| workshop.clear()),
        Button::icon(LuExternalLink, "Open in Studio")
            .disabled(|| workshop.leaving.get())
            .on(|| workshop.open_in_studio()),
    ];
    let size = move || format!("{0}×{0}", workshop.size.get());
    view! {
        <main class="generator">
            <header>
                <div class="title"><h1>"Generator"</h1>{text("quiet", size)}{link("", "./", "Studio")}</div>
                {group("row buttons", buttons)}
            </header>
            {group("row turn", vec![turn(workshop), offered_file(workshop.notices)])}
            {group("banners", vec![live(move || storage_notice(workshop))])}
            <div class="stage" class:waiting=waiting>
                <canvas
                    node_ref=canvas
                    role="img"
                    aria-label="Canvas"
                    on:pointerdown=move |event| {
                        let _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
                        workshop.pointer_down(&event);
                    }
                    on:pointermove=move |event| workshop.pointer_move(&event)
                    on:pointerup=move |event| workshop.end_stroke(Some(event.pointer_id()))
                    on:pointercancel=move |event| workshop.end_stroke(Some(event.pointer_id()))
                ></canvas>
                {toast(workshop.notices)}
            </div>
        </main>
    }
    .into_any()
}

/// Whose turn it is. It has a row of its own, so that it neither covers the canvas nor moves it.
fn turn(workshop: &'static Workshop) -> AnyView {
    let (agents, persons) = (workshop.agent_seconds, workshop.person_seconds);
    let notice = |class, words: &'static str, seconds: RwSignal<Option<u64>>, button: AnyView| {
        let left = move || seconds.get().map(|seconds| format!(" {}:{:02}.", seconds / 60, seconds % 60));
        view! { <div class=class><span class="grow"><span role="status">{words}</span>{left}</span>{button}</div> }.into_any()
    };
    let of_agent = move || {
        let take_over = Button::text("Take over").class("outlined").on(|| workshop.take_over());
        notice(
            "row grow agent",
            "An agent has the canvas. Painting and Clear wait for up to",
            agents,
            take_over,
        )
    };
    let of_person = move || {
        let hand_back = Button::text("Hand back").class("outlined").on(|| workshop.hand_back());
        notice("row grow", "It is your turn. After you stop drawing, agents wait another", persons, hand_back)
    };
    let of_nobody = move || {
        live(move || {
            match workshop.registration.get() {
            Registration::Ready => text("quiet", || "Agent ready. Drag to paint in random colours.".into()),
            Registration::Failed(cause) => text("quiet", move || format!("The tools failed to register ({cause}).")),
            Registration::Unsupported => {
                view! { <span class="quiet">"This browser has no WebMCP. "{link("", "./#agent", "How to connect an agent")}</span> }.into_any()
            }
        }
        })
    };
    vec![
        when(move || agents.get().is_some(), of_agent),
        when(move || agents.get().is_none() && persons.get().is_some(), of_person),
        when(move || agents.get().or(persons.get()).is_none(), of_nobody),
    ]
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
