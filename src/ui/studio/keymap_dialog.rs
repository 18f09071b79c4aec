//! The dialog in which commands are given other keys.

use super::App;
use super::page_events::key_press;
use crate::ui::widgets::{Button, each, group, live, search_field, text};
use icondata_lu::LuX;
use leptos::prelude::*;
use pixel_duet_core::gesture::Keymap;
use pixel_duet_core::gesture::actions::{ACTIONS, Action, search};
use pixel_duet_core::workspace::ImportSource;
use web_sys::KeyboardEvent;

/// A key that was pressed for one command while another has it.
#[derive(Clone)]
struct Clash {
    wanted_by: &'static Action,
    chord: String,
    held_by: &'static Action,
}

fn bind(app: App, action: &Action, chords: &[String]) {
    let mut keymap = app.signals.keymap.get_untracked();
    keymap.bind(action, chords);
    app.set_keymap(keymap);
}

pub fn keymap(app: App) -> Vec<AnyView> {
    let (query, clash) = (RwSignal::new(String::new()), RwSignal::new(None));
    let found = move || {
        let mut found = app.look(|ui| search(&query.get(), ui));
        found.retain(|index| ACTIONS[*index].can_be_rebound());
        found.sort_unstable();
        found.into_iter().map(|index| index as u64).collect()
    };
    let rows = each(found, move |index| row(app, &ACTIONS[index as usize], clash));
    let warning = move || {
        let Some(Clash { wanted_by, chord, held_by }) = clash.get() else { return ().into_any() };
        let words = format!("{chord} is the key for {}.", held_by.name);
        let take = Button::text(format!("Use it for {}", wanted_by.name)).class("outlined").on(move || {
            bind(app, wanted_by, std::slice::from_ref(&chord));
            clash.set(None);
        });
        let keep = Button::text("Leave it").on(move || clash.set(None));
        view! { <div class="row wrap offer" role="alert"><span class="grow">{words}</span>{group("row", vec![keep, take])}</div> }
            .into_any()
    };
    let is_usual = move || app.signals.keymap.with(|keymap| *keymap == Keymap::default());
    let save = move || {
        app.download_text(
            "pixel-duet-keys.json",
            "application/json",
            app.signals.keymap.get_untracked().to_json(),
        )
    };
    let actions = vec![
        Button::text("Usual keys")
            .class("outlined")
            .disabled(is_usual)
            .on(|| app.set_keymap(Keymap::default())),
        Button::text("Load a file…").class("outlined").on(|| app.choose_file(ImportSource::ChosenAsKeymap)),
        Button::text("Save as a file").class("outlined").on(save),
    ];
    vec![
        search_field("Search commands", query),
        group("keymap scrolls", vec![rows]),
        live(warning),
        group("actions", actions),
    ]
}

fn row(app: App, action: &'static Action, clash: RwSignal<Option<Clash>>) -> AnyView {
    let is_listening = RwSignal::new(false);
    let keys = Memo::new(move |_| app.signals.keymap.with(|keymap| keymap.keys_of(action).join(" or ")));
    let key_down = move |event: KeyboardEvent| {
        let (key, code) = (event.key(), event.code());
        if !is_listening.get_untracked()
            || matches!(key.as_str(), "Control" | "Meta" | "Alt" | "AltGraph" | "Shift" | "Tab")
        {
            return;
        }
        event.prevent_default();
        is_listening.set(false);
        let Some(chord) = key_press(&event, &key, &code).chord().filter(|_| key != "Escape") else { return };
        match app.notices.check(app.signals.keymap.with_untracked(|keymap| keymap.clash(action, &chord))) {
            Some((chord, Some(held_by))) => clash.set(Some(Clash { wanted_by: action, chord, held_by })),
            Some((chord, None)) => bind(app, action, &[chord]),
            None => {}
        }
    };
    let shown = move || match keys.get() {
        _ if is_listening.get() => "Press a key".into(),
        keys if keys.is_empty() => "No key".into(),
        keys => keys,
    };
    let key = view! {
        <button type="button" class="button captioned chip" class:quiet=move || keys.with(String::is_empty)
            aria-label=move || format!("{}: {}", action.name, shown()) aria-pressed=move || is_listening.get().to_string()
            on:click=move |_| {
                clash.set(None);
                is_listening.set(true);
            }
            on:blur=move |_| _ = is_listening.try_set(false) on:keydown=key_down>
            {shown}
        </button>
    };
    let remove = Button::text(format!("No key for {}", action.name))
        .showing(|| LuX)
        .disabled(move || keys.with(String::is_empty));
    group(
        "row",
        vec![text("grow", || action.name.into()), key.into_any(), remove.on(move || bind(app, action, &[]))],
    )
}
