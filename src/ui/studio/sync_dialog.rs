//! The library on several devices, and its bin.

use super::App;
use super::library::key_of;
use super::share_dialog::{no_relay, refusal};
use crate::platform::browser::{find, now, spawn};
use crate::platform::transfer;
use crate::ui::widgets::{
    Button, each, focus_soon, group, link_field, live, note, picture, qr_code, row_memo, text, when,
};
use leptos::prelude::*;
use pixel_duet_core::edit::Dialog;
use pixel_duet_core::error::{counted, plain};
use pixel_duet_core::replica::library::StoredDocument;
use pixel_duet_core::sharing::library_sync::LibrarySyncEvent;
use pixel_duet_core::sharing::links::Destination;
use web_sys::HtmlInputElement;

pub const SHUT_OUT: &str = "The library's key was replaced on another device, so this one no longer syncs. To join again, \
    open a new Device link here.";

pub fn status(app: App) -> String {
    match app.signals.sync_status.get() {
        LibrarySyncEvent::Synced => "Your library is synced.".into(),
        LibrarySyncEvent::ShutOut if app.signals.is_shut_out.get() => SHUT_OUT.into(),
        LibrarySyncEvent::Failed(failure) => format!("Not synced. {}", failure.words()),
        _ => "Syncing…".into(),
    }
}

pub fn sync(app: App) -> Vec<AnyView> {
    let is_on = Memo::new(move |_| app.signals.library_key.get().is_some() && !app.signals.is_shut_out.get());
    let body = live(move || match (app.signals.offered_library.get(), is_on.get()) {
        _ if !app.has_relay() => no_relay(),
        (Some(_), is_on) => offer(app, is_on),
        (None, true) => untrack(|| synced(app)),
        (None, false) => untrack(|| introduction(app)),
    });
    // With the relay's token, the person's last request is made again.
    let again = move || if is_on.get_untracked() { app.replace_key() } else { app.turn_on_sync() };
    vec![refusal(app, app.signals.sync_refusal, again), body]
}

fn introduction(app: App) -> AnyView {
    let turn_on = Button::text("Turn on")
        .class("primary")
        .disabled(|| app.signals.is_changing_sync.get())
        .on(|| app.turn_on_sync());
    view! {
        <p>"Sync keeps your library the same on all your devices. Your documents are encrypted here and stored on this site's relay, which cannot read them."</p>
        {note("Already syncing elsewhere? Choose Add a device there, and open its link here. If you have lost that device, open your recovery file.")}
        {group("actions", vec![recovery_picker(app), turn_on])}
    }
    .into_any()
}

fn offer(app: App, has_own: bool) -> AnyView {
    let leaving = "This device leaves the library that it syncs with now. Documents that you share by link stay shared.";
    let actions = vec![
        Button::text("Cancel").class("outlined").on(|| app.open_dialog(Dialog::Library)),
        Button::text("Join")
            .class("primary")
            .disabled(|| app.signals.is_changing_sync.get())
            .on(|| app.accept_library()),
    ];
    view! {
        <p>"Join that library? Whoever made the link can then see and change every document on this device, and all that you draw here from now on. This device gets their documents too."</p>
        {has_own.then(|| view! { <p>{leaving}</p> })}
        {note("Join only by a link from a device of your own.")}
        {group("actions", actions)}
    }
    .into_any()
}

fn replacing(app: App, is_replacing: RwSignal<bool>) -> AnyView {
    let replace = Button::text("Replace the key").class("danger").on(move || {
        app.replace_key();
        is_replacing.set(false);
        focus_soon("dialog .body".into());
    });
    focus_soon("dialog .actions > :last-child".into());
    view! {
        <p>"Replace the key if you have lost a device, or someone else has seen a Device link. Every other device is shut out until you add it again, and keeps only what it already has."</p>
        {note("Your recovery file and the links that you have shared stop working. A document that someone shared with you stays open to those devices until its owner resets its links.")}
        {group("actions", vec![replace, Button::text("Cancel").on(move || is_replacing.set(false))])}
    }
    .into_any()
}

fn recovery_picker(app: App) -> AnyView {
    let picked = move |event: web_sys::Event| {
        let picker = event_target::<HtmlInputElement>(&event);
        if let Some(file) = picker.files().and_then(|files| files.get(0)) {
            spawn(async move {
                if let Some(bytes) = app.notices.check(transfer::read(&file).await) {
                    app.offer_library(&String::from_utf8_lossy(&bytes));
                }
            });
        }
        picker.set_value("");
    };
    let open = Button::text("Open a recovery file")
        .on(|| find("#recovery-picker").into_iter().for_each(|picker| picker.click()));
    view! { {open}<input id="recovery-picker" type="file" accept=".txt,text/plain" hidden on:change=picked /> }.into_any()
}

fn synced(app: App) -> AnyView {
    let is_replacing = RwSignal::new(false);
    live(move || match (app.signals.is_changing_sync.get(), is_replacing.get()) {
        (true, _) => view! { <p class="note preparing" role="status">"Replacing the key…"</p> }.into_any(),
        (false, true) => untrack(|| replacing(app, is_replacing)),
        (false, false) => untrack(|| devices(app, is_replacing)),
    })
}

fn devices(app: App, is_replacing: RwSignal<bool>) -> AnyView {
    // The link is the key to everything, so it is on screen only when asked for.
    let is_adding = RwSignal::new(false);
    let handing = move || {
        let link = app.device_link().unwrap_or_default();
        focus_soon("dialog .link-field input".into());
        let words = note("Open it on your other device. Keep it to yourself: it opens your whole library.");
        group(
            "handing",
            vec![
                group("links", vec![link_field(app.notices, "Device link", link.clone(), || ()), words]),
                qr_code("Scan with your phone", &link),
            ],
        )
    };
    let of_key = vec![
        Button::text("Turn off").on(|| app.turn_off_sync()),
        Button::text("Replace the key").on(move || is_replacing.set(true)),
        recovery_picker(app),
    ];
    let actions = vec![
        Button::text("Save a recovery file")
            .class("outlined")
            .on(|| untrack(|| app.device_link()).map_or((), |link| app.save_recovery_file(&link))),
        when(
            move || !is_adding.get(),
            move || Button::text("Add a device").class("primary").on(move || is_adding.set(true)),
        ),
    ];
    view! {
        <p class="sync-status" role="status">{move || status(app)}</p>
        {note("There is no password. Your devices hold the only key, so if you lose them all, only a recovery file gets your library back.")}
        {when(move || is_adding.get(), handing)}
        {group("row wrap key-actions", of_key)}
        {group("actions", actions)}
    }
    .into_any()
}

pub fn bin(app: App) -> AnyView {
    let keys = move || app.signals.bin.with(|bin| bin.iter().map(key_of).collect());
    let row = move |key| {
        binned(
            app,
            key,
            row_memo(move || {
                app.signals.bin.with(|bin| bin.iter().find(|entry| key_of(entry) == key).cloned())
            }),
        )
    };
    let summary = move || format!("Bin ({})", app.signals.bin.with(|bin| bin.len()));
    when(
        || app.signals.bin.with(|bin| !bin.is_empty()),
        move || {
            view! { <details class="bin"><summary>{summary}</summary>{each(keys, row)}</details> }.into_any()
        },
    )
}

fn binned(app: App, key: u64, entry: Memo<Option<StoredDocument>>) -> AnyView {
    let id = StoredValue::new(entry.get_untracked().map(|entry| entry.id).unwrap_or_default());
    let is_asking = RwSignal::new(false);
    let put_on = move |destination| {
        app.move_document(id.get_value(), destination);
        focus_soon("dialog .body".into());
    };
    let ask = move |asking: bool| {
        is_asking.set(asking);
        focus_soon(format!("[data-binned='{key}'] button:last-child"));
    };
    let actions = move || {
        let restore = Button::text("Restore").class("outlined").on(move || put_on(Destination::Library));
        vec![restore, Button::text("Delete").on(move || ask(true))].into_any()
    };
    let question = move || {
        let delete = Button::text("Delete for good").class("danger").on(move || put_on(Destination::Nowhere));
        vec![delete, Button::text("Keep").on(move || ask(false))].into_any()
    };
    let words = move || {
        let describe = |entry: StoredDocument| {
            let days = entry.sharing.days_left(now()).unwrap_or(0);
            format!("{} · {} left", plain(entry.name()), counted(days as usize, "day"))
        };
        entry.get().map(describe).unwrap_or_default()
    };
    view! {
        <div class="row" data-binned=key.to_string()>
            {picture("small", move || entry.get()?.summary?.thumbnail())}
            {text("grow", words)}
            {when(move || !is_asking.get(), actions)}
            {when(move || is_asking.get(), question)}
        </div>
    }
    .into_any()
}
