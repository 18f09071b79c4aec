//! The library of saved documents, and making a new one.

use super::App;
use super::dialogs::named;
use crate::document::{Document, MAX_SIDE};
use crate::error::counted;
use crate::geometry::{Rect, point};
use crate::platform::browser::spawn;
use crate::store::studio::{Dialog, LibraryEntry};
use crate::ui::widgets::{
    Button, each, focus_soon, group, link, name_field, note, number_for, picture, text, when,
};
use icondata_lu::{LuCopy, LuPlus, LuScaling, LuTrash2};
use leptos::prelude::*;

fn key_of(entry: &LibraryEntry) -> u64 {
    xxhash_rust::xxh3::xxh3_64(entry.id.as_bytes())
}

pub fn library(app: App) -> Vec<AnyView> {
    spawn(app.refresh_library());
    let cards = each(
        || app.library.with(|library| library.iter().map(key_of).collect()),
        move |key| {
            card(
                app,
                key,
                Memo::new(move |_| {
                    app.library.with(|library| library.iter().find(|entry| key_of(entry) == key).cloned())
                }),
            )
        },
    );
    let actions = vec![
        link("grow", "./?mode=generator".into(), "Generator".into(), false),
        Button::icon(LuScaling, "Canvas size")
            .captioned()
            .class("outlined")
            .on(|| app.dialog.set(Some(Dialog::Resize))),
        Button::icon(LuPlus, "New")
            .captioned()
            .class("primary")
            .on(|| app.dialog.set(Some(Dialog::NewDocument))),
    ];
    vec![
        group("cards", vec![cards]),
        note("Documents are kept in this browser. Ctrl+S saves one as a file."),
        group("actions", actions),
    ]
}

fn card(app: App, key: u64, entry: Memo<Option<LibraryEntry>>) -> AnyView {
    let id = move || entry.get_untracked().map(|entry| entry.id).unwrap_or_default();
    let name = move || entry.get().map(|entry| entry.name).unwrap_or_default();
    let facts = move || {
        let head = entry.get().and_then(|entry| entry.head.ok());
        head.map(|head| format!("{}×{} · {}", head.size[0], head.size[1], counted(head.frames, "frame")))
            .unwrap_or_default()
    };
    let confirming = RwSignal::new(false);
    let confirm = move |asking: bool| {
        confirming.set(asking);
        focus_soon(format!("[data-card='{key}'] .row > :last-child"));
    };
    let open = move |_| {
        app.open_document(id());
        app.dialog.set(None);
    };
    let actions = move || {
        let duplicate = Button::icon(LuCopy, "")
            .named(move || format!("Duplicate {}", name()))
            .on(move || app.duplicate_document(id()));
        let delete =
            Button::icon(LuTrash2, "").named(move || format!("Delete {}", name())).on(move || confirm(true));
        group("row", vec![text("quiet grow", facts), duplicate, delete])
    };
    let confirmation = move || {
        let delete = Button::text("Delete for good").class("danger").on(move || {
            app.delete_document(id());
            focus_soon("dialog .body".into());
        });
        group("row", vec![delete, Button::text("Keep").on(move || confirm(false))])
    };
    view! {
        <div class="card" data-card=key.to_string()>
            <button
                type="button"
                class="choose"
                aria-label=move || format!("Open {}", name())
                aria-current=move || entry.get().is_some_and(|entry| entry.is_open).to_string()
                on:click=open
            >
                {picture("", move || entry.get()?.thumbnail())}
            </button>
            {name_field("Rename", name, move |name| app.rename_document(Some(id()), name))}
            {when(move || !confirming.get(), actions)}
            {when(move || confirming.get(), confirmation)}
        </div>
    }
    .into_any()
}

pub fn new_document(app: App) -> Vec<AnyView> {
    let (name, width, height) = (RwSignal::new("Untitled".to_owned()), RwSignal::new(32), RwSignal::new(32));
    let preset = move |(wide, high): (i32, i32)| {
        Button::text(format!("{wide}×{high}"))
            .class("chip")
            .pressed(move || (width.get(), height.get()) == (wide, high))
            .on(move || {
                width.set(wide);
                height.set(high);
            })
    };
    let create = move |document: Document| {
        app.add_document(document);
        app.dialog.set(None);
    };
    let actions = vec![
        Button::text("Open canvas, 1024×1024")
            .class("outlined")
            .on(move || create(Document::open_canvas(&name.get_untracked()))),
        Button::text("Create").class("primary").on(move || {
            create(Document::new(
                &name.get_untracked(),
                Rect::sized(point(0, 0), width.get_untracked(), height.get_untracked()),
            ))
        }),
    ];
    vec![
        group(
            "fields",
            vec![
                named("Name", name),
                number_for("Width", 1..=MAX_SIDE, width),
                number_for("Height", 1..=MAX_SIDE, height),
            ],
        ),
        group(
            "row wrap",
            [(16, 16), (32, 32), (64, 64), (128, 128), (256, 256), (320, 180)].map(preset).into(),
        ),
        group("actions", actions),
    ]
}
