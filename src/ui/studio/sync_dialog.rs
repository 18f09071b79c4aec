//! The library on several devices, and its bin.

use super::App;
use super::share_dialog::{no_relay, refusal};
use crate::edit::Dialog;
use crate::error::{counted, plain};
use crate::platform::browser::{find, now, spawn};
use crate::platform::transfer;
use crate::replica::library::Listed;
use crate::sharing::catalogue::Report;
use crate::sharing::links::Shelf;
use crate::ui::widgets::{Button, focus_soon, group, link_field, live, note, picture, qr_code, text, when};
use leptos::prelude::*;
use web_sys::HtmlInputElement;

pub fn status(app: App) -> String {
    match app.syncing.report.get() {
        Report::Synced => "Your library is synced.".into(),
        Report::Trouble(trouble) => format!("Not synced. {}", trouble.words()),
        _ => "Syncing…".into(),
    }
}

pub fn sync(app: App) -> Vec<AnyView> {
    let syncing = app.syncing;
    let body = live(move || match (syncing.offered.get(), syncing.key.get()) {
        _ if !app.relay.exists() => no_relay(),
        (Some(_), own) => offer(app, own.is_some()),
        (None, Some(_)) => untrack(|| synced(app)),
        (None, None) if syncing.is_asking.get() => {
            view! { <p class="note preparing" role="status">"Turning sync on…"</p> }.into_any()
        }
        (None, None) => group(
            "actions",
            vec![recovery_picker(app), Button::text("Try again").class("outlined").on(|| syncing.turn_on())],
        ),
    });
    vec![refusal(app, syncing.refusal, move || syncing.turn_on()), body]
}

fn offer(app: App, has_own: bool) -> AnyView {
    let leaving = if has_own { " This device then leaves the library that it syncs with now." } else { "" };
    let actions = vec![
        Button::text("Cancel").class("outlined").on(|| app.open_dialog(Dialog::Library)),
        Button::text("Join")
            .class("primary")
            .disabled(|| app.syncing.is_asking.get())
            .on(|| app.syncing.accept()),
    ];
    view! {
        <p>{format!("Join that library? It gets all the documents on this device, and this device gets all of its.{leaving}")}</p>
        {note("Join only by a link from a device of your own: whoever made it can then read and change your art.")}
        {group("actions", actions)}
    }
    .into_any()
}

fn recovery_picker(app: App) -> AnyView {
    let picked = move |event: web_sys::Event| {
        let picker = event_target::<HtmlInputElement>(&event);
        if let Some(file) = picker.files().and_then(|files| files.get(0)) {
            spawn(async move {
                if let Some(bytes) = app.notices.check(transfer::read(&file).await) {
                    app.syncing.offer(&String::from_utf8_lossy(&bytes));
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
    // The link is the key to everything, so it is on screen only when asked for.
    let is_adding = RwSignal::new(false);
    let handing = move || {
        let link = app.syncing.device_link().unwrap_or_default();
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
    let actions = vec![
        Button::text("Turn off").on(|| app.syncing.turn_off()),
        recovery_picker(app),
        Button::text("Save a recovery file").class("outlined").on(|| app.syncing.save_recovery_file()),
        when(
            move || !is_adding.get(),
            move || Button::text("Add a device").class("primary").on(move || is_adding.set(true)),
        ),
    ];
    view! {
        <p class="sync-status" role="status">{move || status(app)}</p>
        {note("There is no password. Your devices hold the only key, so if you lose them all, only a recovery file gets your library back.")}
        {when(move || is_adding.get(), handing)}
        {group("actions", actions)}
    }
    .into_any()
}

pub fn bin(app: App) -> AnyView {
    let rows = move || app.library.bin.get().into_iter().map(|entry| binned(app, entry)).collect_view();
    let summary = move || format!("Bin ({})", app.library.bin.with(Vec::len));
    when(
        || app.library.bin.with(|bin| !bin.is_empty()),
        move || view! { <details class="bin"><summary>{summary}</summary>{rows}</details> }.into_any(),
    )
}

fn binned(app: App, entry: Listed) -> AnyView {
    let (name, days) = (plain(entry.name()), entry.sharing.days_left(now()).unwrap_or(0));
    let (id, is_asking) = (StoredValue::new(entry.id), RwSignal::new(false));
    let put_on = move |shelf| {
        app.syncing.put_on(id.get_value(), shelf);
        focus_soon("dialog .body".into());
    };
    let actions = live(move || match is_asking.get() {
        false => vec![
            Button::text("Restore").class("outlined").on(move || put_on(Shelf::Library)),
            Button::text("Delete").on(move || is_asking.set(true)),
        ]
        .into_any(),
        true => vec![
            Button::text("Delete for good").class("danger").on(move || put_on(Shelf::Nowhere)),
            Button::text("Keep").on(move || is_asking.set(false)),
        ]
        .into_any(),
    });
    let words = format!("{name} · {} left", counted(days as usize, "day"));
    group(
        "row",
        vec![
            picture("small", move || entry.card.as_ref()?.thumbnail()),
            text("grow", move || words.clone()),
            actions,
        ],
    )
}
