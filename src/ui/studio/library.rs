//! The library of saved documents.

use super::status::progress;
use super::{App, sync_dialog};
use crate::platform::browser::{is_persistent, spawn};
use crate::ui::widgets::{
    Button, each, focus_soon, gradually, group, link, live, name_in_place, picture, search_field, text,
    value_of, when,
};
use icondata_lu::{LuArchive, LuCopy, LuFolder, LuFolderInput, LuPlus, LuRefreshCw, LuTrash2};
use leptos::prelude::*;
use pixel_duet_core::error::{counted, plain};
use pixel_duet_core::replica::DocumentSummary;
use pixel_duet_core::replica::library::StoredDocument;
use pixel_duet_core::workspace::SaveState;
use std::collections::{BTreeSet, HashMap};
use web_sys::KeyboardEvent;

const KEPT: &str =
    "Documents are kept in this browser. Back up saves them all as one ZIP, which Import restores.";
const AT_RISK: &str = "This browser may delete your documents when its disk fills, and Safari does after seven days \
    without a visit. Back up saves them all as one ZIP, which Import restores.";

pub fn key_of(entry: &StoredDocument) -> u64 {
    xxhash_rust::xxh3::xxh3_64(entry.id.as_bytes())
}

pub fn library(app: App) -> Vec<AnyView> {
    let (is_listed, is_safe) = (RwSignal::new(false), RwSignal::new(true));
    spawn(async move {
        is_safe.try_set(is_persistent().await);
        app.refresh_library().await;
        is_listed.try_set(true);
        app.make_missing_thumbnails().await;
    });
    let entries = Memo::new(move |_| -> HashMap<u64, StoredDocument> {
        app.signals.entries.get().iter().map(|entry| (key_of(entry), entry.clone())).collect()
    });
    // Cards keep their places while the dialog is open, and a copy comes after its original.
    let copied = StoredValue::new(None);
    let order = Memo::new(move |shown: Option<&Vec<u64>>| {
        let listed: Vec<u64> = app
            .signals
            .entries
            .with(|library| library.iter().map(key_of).filter(|_| is_listed.get()).collect());
        let mut order: Vec<u64> =
            shown.into_iter().flatten().copied().filter(|key| listed.contains(key)).collect();
        let added: Vec<u64> = listed.into_iter().filter(|key| !order.contains(key)).collect();
        let at = order
            .iter()
            .position(|key| Some(*key) == copied.get_value())
            .map_or(order.len(), |index| index + 1);
        order.splice(at..at, added);
        order
    });
    let (query, chosen) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let folders = Memo::new(move |_| -> BTreeSet<String> {
        entries.with(|entries| {
            entries.values().map(|entry| entry.folder().to_owned()).filter(|name| !name.is_empty()).collect()
        })
    });
    // A folder goes with its last document.
    let folder =
        Memo::new(move |_| Some(chosen.get()).filter(|name| folders.with(|folders| folders.contains(name))));
    let found = Memo::new(move |_| -> Vec<u64> {
        let (query, folder) = (query.get(), folder.get());
        let is_wanted = |entry: &StoredDocument| {
            entry.matches(&query) && folder.as_ref().is_none_or(|name| name == entry.folder())
        };
        entries.with(|entries| {
            order.get().into_iter().filter(|key| entries.get(key).is_some_and(is_wanted)).collect()
        })
    });
    let finding = vec![
        search_field("Search the library", query),
        live(move || folder_buttons(folders.get(), folder, chosen)),
    ];
    let cards = each(gradually(found), move |key| {
        card(app, key, Memo::new(move |_| entries.with(|entries| entries.get(&key).cloned())), copied)
    });
    let actions = vec![
        link("grow", "./?mode=generator", "Generator"),
        Button::icon(LuRefreshCw, "Sync").captioned().class("outlined").on(|| app.open_sync_dialog()),
        Button::icon(LuArchive, "Back up").captioned().class("outlined").on(|| app.back_up()),
        Button::icon(LuPlus, "New")
            .captioned()
            .class("primary")
            .on(move || app.begin_new_in(folder.get_untracked().unwrap_or_default())),
    ];
    let keeping = move || match (app.signals.library_key.get(), is_safe.get()) {
        (Some(_), _) => sync_dialog::status(app),
        (None, true) => KEPT.into(),
        (None, false) => AT_RISK.into(),
    };
    let footer = vec![progress(app), text("note storage", keeping)];
    vec![
        group("row wrap finding", finding),
        group(
            "cards",
            vec![
                cards,
                when(
                    move || is_listed.get() && found.with(Vec::is_empty),
                    || text("note", || "No document has those words.".into()),
                ),
                sync_dialog::bin(app),
            ],
        ),
        group("actions", footer.into_iter().chain(actions).collect()),
    ]
}

fn folder_buttons(
    folders: BTreeSet<String>,
    shown: Memo<Option<String>>,
    chosen: RwSignal<String>,
) -> AnyView {
    let button = |name: String| {
        let (look, wanted) = match name.is_empty() {
            true => (Button::text("All"), None),
            false => (Button::text(plain(&name)).showing(|| LuFolder).captioned(), Some(name.clone())),
        };
        look.class("chip").pressed(move || shown.get() == wanted).on(move || chosen.set(name.clone()))
    };
    let options = folders.iter().map(|name| view! { <option value=name.clone()></option> }).collect_view();
    let all = (!folders.is_empty()).then(String::new);
    view! { {all.into_iter().chain(folders).map(button).collect_view()}<datalist id="folders">{options}</datalist> }.into_any()
}

/// Enter or leaving it files the document, and Escape does not.
fn folder_field(app: App, id: String, folder: String, close: impl Fn() + Copy + 'static) -> AnyView {
    let old = folder.clone();
    let key_down = move |event: KeyboardEvent| {
        let field = event_target::<web_sys::HtmlInputElement>(&event);
        match event.key().as_str() {
            "Escape" => field.set_value(&old),
            "Enter" if !event.is_composing() => {}
            _ => return,
        }
        event.prevent_default();
        let _ = field.blur();
    };
    let shown = folder.clone();
    let leave = move |event: web_sys::FocusEvent| {
        if value_of(&event) != folder {
            app.put_in_folder(id.clone(), value_of(&event));
        }
        close();
    };
    view! { <input type="text" class="folder" list="folders" maxlength="40" aria-label="Folder" placeholder="Folder" value=shown on:keydown=key_down on:blur=leave /> }
        .into_any()
}

fn card(
    app: App,
    key: u64,
    entry: Memo<Option<StoredDocument>>,
    copied: StoredValue<Option<u64>>,
) -> AnyView {
    let id = StoredValue::new(entry.get_untracked().map(|entry| entry.id).unwrap_or_default());
    let name =
        move || entry.with(|entry| entry.as_ref().map(|entry| plain(entry.name())).unwrap_or_default());
    let facts = move || {
        let words = |StoredDocument { summary, sharing, .. }| {
            let card: DocumentSummary = summary?;
            let more = if sharing.is_handed_out { "shared".into() } else { counted(card.frames, "frame") };
            Some(format!("{}×{} · {more}", card.size[0], card.size[1]))
        };
        entry.get().and_then(words).unwrap_or_default()
    };
    let confirming = RwSignal::new(false);
    let confirm = move |asking: bool| {
        confirming.try_set(asking);
        focus_soon(format!("[data-card='{key}'] .row > :last-child"));
    };
    let filing = RwSignal::new(false);
    let file = move |asking: bool| {
        filing.try_set(asking);
        focus_soon(format!("[data-card='{key}'] {}", if asking { ".folder" } else { ".titled > button" }));
    };
    let folder = move || {
        let old = entry.get_untracked().map(|entry| entry.folder().to_owned()).unwrap_or_default();
        folder_field(app, id.get_value(), old, move || file(false))
    };
    let actions = move || {
        let duplicate =
            Button::icon(LuCopy, "").named(move || format!("Duplicate {}", name())).on(move || {
                copied.set_value(Some(key));
                app.duplicate_document(id.get_value());
            });
        let delete = Button::icon(LuTrash2, "").named(move || format!("Delete {}", name())).on(move || {
            // The bin is its own way back, so only what cannot go there needs a question.
            let is_unreadable = entry.get_untracked().is_some_and(|entry| entry.summary.is_none());
            if is_unreadable || matches!(app.signals.save_state.get_untracked(), SaveState::Failed { .. }) {
                return confirm(true);
            }
            app.put_in_bin(id.get_value(), untrack(name), move || confirm(true));
            focus_soon("dialog .body".into());
        });
        group("row", vec![text("quiet grow", facts), duplicate, delete])
    };
    let confirmation = move || {
        let delete = Button::text("Delete for good").class("danger").on(move || {
            app.delete_document(id.get_value());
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
                aria-current=move || (app.signals.document_id.get() == id.get_value()).to_string()
                on:click=move |_| app.open_document(id.get_value())
            >
                {picture("", move || entry.get()?.summary?.thumbnail())}
            </button>
            <div class="titled">
                {name_in_place(app.notices, "Rename", name, move |name| app.rename_document(id.get_value(), name))}
                {Button::icon(LuFolderInput, "").named(move || format!("Put {} in a folder", name())).on(move || file(true))}
            </div>
            {when(move || !confirming.get() && !filing.get(), actions)}
            {when(move || filing.get(), folder)}
            {when(move || confirming.get(), confirmation)}
        </div>
    }
    .into_any()
}
