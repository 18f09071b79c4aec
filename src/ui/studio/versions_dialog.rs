//! Lists, names, previews and restores the document's versions.

use super::App;
use crate::platform::browser::date_in_words;
use crate::ui::widgets::{
    Button, each, focus_soon, group, name_for, name_in_place, note, picture, text, when,
};
use icondata_lu::LuTrash2;
use leptos::prelude::*;
use pixel_duet_core::document::unused_name;
use pixel_duet_core::edit::DocumentEpoch;
use pixel_duet_core::error::{counted, plain};

const PREVIEW_SIDE: i32 = 256;

pub fn versions(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    app.show_versions();
    let name = RwSignal::new(String::new());
    // A name that has been used gives way to a free one, unless the person is typing another.
    Effect::new(move |_| {
        let list = app.signals.versions.get();
        let is_taken = |name: &str| list.iter().any(|version| version.name == name);
        if name.with_untracked(|name| name.is_empty() || is_taken(name.trim())) {
            name.set(unused_name("Version", is_taken));
        }
    });
    let save = Button::text("Save a version")
        .class("primary")
        .single()
        .disabled(|| app.signals.is_blank.get())
        .submits(move || app.save_version(name.get_untracked().trim().into()));
    let is_empty = move || app.signals.versions.with(Vec::is_empty);
    let empty = || {
        note(
            "A version keeps the whole document as it is now. One is also made for you before an agent starts to work.",
        )
    };
    vec![
        group("fields", vec![name_for("Name", name), save]),
        when(is_empty, empty),
        when(move || !is_empty(), move || browser(app, epoch)),
    ]
}

fn browser(app: App, epoch: DocumentEpoch) -> AnyView {
    let rows = each(
        move || app.signals.versions.with(|list| list.iter().map(|version| version.id).collect()),
        move |id| row(app, id),
    );
    let document = move || {
        app.signals
            .previewed_version
            .get()
            .and_then(|_| app.read(|state| Some(state.versions.preview.clone()?.1)))
    };
    let facts = move || {
        document().map_or(String::new(), |document| {
            let (width, height) = (document.bounds.width(), document.bounds.height());
            format!(
                "{width}×{height} · {} · {}",
                counted(document.frames.len(), "frame"),
                counted(document.layers.len(), "layer")
            )
        })
    };
    let chosen_name = move || {
        let chosen = app
            .signals
            .versions
            .get()
            .into_iter()
            .find(|version| Some(version.id) == app.signals.chosen_version.get());
        chosen.map(|version| version.name).unwrap_or_default()
    };
    let rename =
        move |name| app.signals.chosen_version.get_untracked().map_or((), |id| app.rename_version(id, name));
    let doomed = RwSignal::new(None);
    let is_asking = move || doomed.get().is_some() && doomed.get() == app.signals.chosen_version.get();
    let ask = move |version| {
        doomed.set(version);
        focus_soon(".version-actions > :last-child".into());
    };
    let usual = move || {
        let is_loading = move || app.signals.previewed_version.get() != app.signals.chosen_version.get();
        let delete = Button::icon(LuTrash2, "Delete this version")
            .on(move || ask(app.signals.chosen_version.get_untracked()));
        let restore = Button::text("Restore")
            .class("outlined")
            .disabled(is_loading)
            .on(move || app.restore_version(epoch));
        group("row version-actions", vec![text("quiet grow", facts), delete, restore])
    };
    let asking = move || {
        let delete = Button::text("Delete for good").class("danger").on(move || {
            doomed.get_untracked().inspect(|id| app.delete_version(*id));
            focus_soon("dialog .body".into());
        });
        group("row version-actions", vec![delete, Button::text("Keep").on(move || ask(None))])
    };
    let detail = vec![
        picture("large", move || Some(document()?.thumbnail(PREVIEW_SIDE))),
        name_in_place(app.notices, "Rename this version", chosen_name, rename),
        when(move || !is_asking(), usual),
        when(is_asking, asking),
    ];
    group("versions", vec![group("version-list", vec![rows]), group("version-detail", detail)])
}

fn row(app: App, id: u64) -> AnyView {
    let version = Memo::new(move |_| {
        app.signals.versions.with(|list| list.iter().find(|version| version.id == id).cloned())
    });
    view! {
        <button type="button" class="choose" aria-current=move || (app.signals.chosen_version.get() == Some(id)).to_string() on:click=move |_| app.choose_version(Some(id))>
            <span>{move || version.get().map(|version| plain(&version.name))}</span>
            <small>{move || version.get().map(|version| date_in_words(version.time))}</small>
        </button>
    }
    .into_any()
}
