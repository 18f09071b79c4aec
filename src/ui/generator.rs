//! The Generator's page.

use super::widgets::{Button, banner, group, link, live, offered_file, swallow_echoes, text, toast, when};
use crate::platform::browser::{listen, page, window};
use crate::platform::webmcp::Registration;
use crate::store::generator::GeneratorStore;
use icondata_lu::{LuExternalLink, LuGrid3x3, LuMoon, LuSun, LuTrash2, LuUndo2};
use leptos::html::Canvas;
use leptos::prelude::*;
use pixel_duet_core::gesture::{KeyPress, Preferences};
use web_sys::{Event, KeyboardEvent};

const UNDO_KEY: &str = "Ctrl+Z";

pub fn workspace(store: &'static GeneratorStore) -> AnyView {
    let canvas = NodeRef::<Canvas>::new();
    Effect::new(move |_| canvas.get().map(|canvas| store.attach(canvas)));
    swallow_echoes(|| ());
    listen(&window(), "blur", move |_: Event| store.end_stroke(None));
    listen(&page(), "visibilitychange", move |_: Event| store.end_stroke(None));
    listen(&window(), "keydown", move |event: KeyboardEvent| {
        let key = event.key();
        let code = event.code();
        let command = event.ctrl_key() || event.meta_key();
        let press =
            KeyPress { key: &key, code: &code, command, shift: event.shift_key(), ..KeyPress::default() };
        if !event.repeat() && press.chord().is_some_and(|chord| chord.eq_ignore_ascii_case(UNDO_KEY)) {
            store.undo();
        }
    });
    let waiting = move || store.agent_seconds.get().is_some();
    let buttons = vec![
        Button::icon(LuGrid3x3, "Grid")
            .pressed(|| store.preferences.get().grid)
            .on(|| store.prefer(|preferences| preferences.grid ^= true)),
        Button::text("Theme")
            .showing(|| if store.preferences.get().is_dark() { LuMoon } else { LuSun })
            .on(|| store.prefer(Preferences::switch_theme)),
        Button::icon(LuUndo2, "Undo")
            .key(UNDO_KEY)
            .disabled(move || waiting() || !store.can_undo.get())
            .on(|| store.undo()),
        Button::icon(LuTrash2, "Clear").disabled(waiting).on(|| store.clear()),
        Button::icon(LuExternalLink, "Open in Studio")
            .disabled(|| store.leaving.get())
            .on(|| store.open_in_studio()),
    ];
    let size = move || format!("{0}×{0}", store.size.get());
    view! {
        <main class="generator">
            <header>
                <div class="title"><h1>"Generator"</h1>{text("quiet", size)}{link("", "./", "Studio")}</div>
                {group("row buttons", buttons)}
            </header>
            {group("row turn", vec![turn(store), offered_file(store.notices)])}
            {group("banners", vec![live(move || storage_notice(store))])}
            <div class="stage" class:waiting=waiting>
                <canvas
                    node_ref=canvas
                    role="img"
                    aria-label="Canvas"
                    on:pointerdown=move |event| {
                        let _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
                        store.pointer_down(&event);
                    }
                    on:pointermove=move |event| store.pointer_move(&event)
                    on:pointerup=move |event| store.end_stroke(Some(event.pointer_id()))
                    on:pointercancel=move |event| store.end_stroke(Some(event.pointer_id()))
                ></canvas>
                {toast(store.notices)}
            </div>
        </main>
    }
    .into_any()
}

/// Whose turn it is. It has a row of its own, so that it neither covers the canvas nor moves it.
fn turn(store: &'static GeneratorStore) -> AnyView {
    let (agents, persons) = (store.agent_seconds, store.person_seconds);
    let notice = |class, words: &'static str, seconds: RwSignal<Option<u64>>, button: AnyView| {
        let left = move || seconds.get().map(|seconds| format!(" {}:{:02}.", seconds / 60, seconds % 60));
        view! { <div class=class><span class="grow"><span role="status">{words}</span>{left}</span>{button}</div> }.into_any()
    };
    let of_agent = move || {
        let take_over = Button::text("Take over").class("outlined").on(|| store.take_over());
        notice(
            "row grow agent",
            "An agent has the canvas. Painting and Clear wait for up to",
            agents,
            take_over,
        )
    };
    let of_person = move || {
        let hand_back = Button::text("Hand back").class("outlined").on(|| store.hand_back());
        notice("row grow", "It is your turn. After you stop drawing, agents wait another", persons, hand_back)
    };
    let of_nobody = move || {
        live(move || {
            match store.registration.get() {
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

fn storage_notice(store: &'static GeneratorStore) -> AnyView {
    let download = |name: &'static str| Button::text(name).class("outlined").on(move || store.download());
    match (store.unreadable.get(), store.save_failure.get()) {
        (Some(cause), _) => {
            let replace = Button::text("Replace it").class("outlined").on(|| store.give_up_unreadable());
            banner(
                format!("{cause} It is untouched, so new work is not saved."),
                vec![download("Download the stored data"), replace],
            )
        }
        (_, Some(cause)) => banner(format!("Not saved. {cause}"), vec![download("Save a file")]),
        _ => ().into_any(),
    }
}
