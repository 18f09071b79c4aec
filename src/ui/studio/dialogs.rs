//! The one modal dialog. It is open for as long as it has the input.

use super::page_events::keep_focus;
use super::{
    App, artist_dialogs, commands, document_dialogs, effect_dialog, export_dialog, file_dialogs, help,
    import_dialog, keymap_dialog, library, notes, share_dialog, sprite_dialogs, sync_dialog, tags_dialog,
    terrain_dialogs, variants, versions_dialog,
};
use crate::platform::browser::find;
use crate::store::studio::DialogContent;
use crate::ui::widgets::{Button, closest, each, focus_soon, group, live, note, offered_file, toast};
use icondata_lu::LuX;
use leptos::prelude::*;
use pixel_duet_core::edit::{Dialog, DocumentEpoch, InputOwner};
use pixel_duet_core::gesture::EditorUi;
use web_sys::{Event, HtmlElement, KeyboardEvent};

pub fn dialog(app: App) -> AnyView {
    let element = NodeRef::<leptos::html::Dialog>::new();
    let shown = Memo::new(move |_| match app.signals.input_owner.get() {
        // Another file starts the import dialog afresh.
        InputOwner::Dialog(Dialog::Import, epoch) => {
            Some((Dialog::Import, epoch, app.signals.import.with(|import| import.number)))
        }
        input_owner @ InputOwner::Dialog(dialog, epoch) => {
            Some((dialog, if input_owner.belongs_to_document() { epoch } else { 0 }, 0))
        }
        _ => None,
    });
    let showings = Memo::new(move |count: Option<&u64>| {
        shown.with(|_| ());
        app.lazy.module.track();
        count.map_or(0, |count| count + 1)
    });
    Effect::new(move |_| {
        let element = element.get()?;
        match (shown.get(), element.open()) {
            (Some(_), false) => element.show_modal().ok()?,
            (None, true) => {
                let by_keys = element.matches(":has(:focus-visible)").unwrap_or(false);
                element.close();
                if by_keys {
                    keep_focus();
                }
            }
            _ => {}
        }
        Some(())
    });
    let content = each(move || Vec::from_iter(shown.get().map(|_| showings.get())), move |_| framed(app));
    let close = move || {
        if app.signals.input_owner.get_untracked().dialog().is_some() {
            app.update_ui(EditorUi::hand_back);
        }
    };
    // `close` comes a frame after Escape, and a key pressed in between would be lost.
    let cancelled = move |event: Event| {
        event.prevent_default();
        close();
    };
    let closed = move |_| {
        if element.get_untracked().is_some_and(|element| !element.open()) {
            close();
        }
    };
    view! { <dialog node_ref=element aria-labelledby="dialog-title" on:cancel=cancelled on:close=closed>{content}</dialog> }.into_any()
}

pub fn content(app: App, dialog: Dialog, epoch: DocumentEpoch) -> DialogContent {
    match dialog {
        Dialog::Library => ("Library", library::library(app), ".heading button"),
        Dialog::NewDocument => ("New document", document_dialogs::new_document(app), "input"),
        Dialog::NewFile => ("New file", file_dialogs::new_file(app), "input"),
        Dialog::File => ("File", file_dialogs::file(app), "input"),
        Dialog::Import => ("Import", import_dialog::import(app), ".primary:enabled"),
        Dialog::Export => ("Export", export_dialog::export(app, epoch), ".primary:enabled"),
        Dialog::Resize => ("Canvas size", document_dialogs::resize(app, epoch), "input"),
        Dialog::Tags => ("Tags", tags_dialog::tags(app, epoch), "input"),
        Dialog::Grid => ("Grid spacing", sprite_dialogs::grid(app, epoch), "input"),
        Dialog::Tilemap => ("New tilemap", sprite_dialogs::tilemap(app, epoch), "input"),
        Dialog::Terrain => ("Make a terrain", terrain_dialogs::terrain(app, epoch), "input"),
        Dialog::TileMark => ("Mark as terrain", terrain_dialogs::tile_mark(app, epoch), "input"),
        Dialog::InBetweens => ("In-betweens", artist_dialogs::in_betweens(app, epoch), "select"),
        Dialog::Variants => ("Variants", variants::dialog(app, epoch), "input"),
        Dialog::UserText => ("User text", sprite_dialogs::user_text(app, epoch), "textarea"),
        Dialog::Keymap => ("Change keys", keymap_dialog::keymap(app), "input"),
        Dialog::Cels => ("Cel settings", sprite_dialogs::cels(app, epoch), "input"),
        Dialog::Commands => ("Commands", commands::commands(app), "input"),
        Dialog::Effect(effect) => (effect.name(), effect_dialog::effect(app, epoch, effect), ".primary"),
        Dialog::Scale => ("Scale the sprite", artist_dialogs::scale(app, epoch), "input"),
        Dialog::Ramp => ("Make a ramp", artist_dialogs::ramp(app, epoch), ".fields input"),
        Dialog::Onion => ("Onion skin", artist_dialogs::onion(app), "input"),
        Dialog::Reference => ("Place the reference", artist_dialogs::reference(app, epoch), "input"),
        Dialog::Versions => ("Versions", versions_dialog::versions(app, epoch), "input"),
        Dialog::Share => ("Share", share_dialog::share(app), ".heading button"),
        Dialog::Sync => ("Sync", sync_dialog::sync(app), ".heading button"),
        Dialog::Note => ("Pin a note", notes::writing(app, epoch), "input"),
        Dialog::Question => question(app),
        Dialog::Working => working(app),
        Dialog::Agent => ("Draw with an agent", help::agent(app), ".heading button"),
        Dialog::Help => ("Keys", help::keys(app), ".heading button"),
    }
}

fn framed(app: App) -> AnyView {
    let InputOwner::Dialog(dialog, epoch) = app.signals.input_owner.get() else { return ().into_any() };
    let (title, body, first) = match (app.lazy.module.get(), dialog) {
        (Some(module), _) => (module.views.dialog)(app, dialog, epoch),
        // Drawing itself leads to these two, so they do not wait for the second module.
        (None, Dialog::Question) => question(app),
        (None, Dialog::Working) => working(app),
        (None, _) => loading(app),
    };
    focus_soon(format!("dialog {first}"));
    view! {
        <div class="heading">
            <h2 id="dialog-title">{title}</h2>
            {offered_file(app.notices)}
            {Button::icon(LuX, "Close").key("Escape").on(|| app.update_ui(EditorUi::hand_back))}
        </div>
        <div class="body" role="group" aria-labelledby="dialog-title" tabindex="0" on:keydown=submit_on_enter>{body}</div>
        {toast(app.notices)}
    }
    .into_any()
}

fn submit_on_enter(event: KeyboardEvent) {
    let is_in_field =
        closest(&event_target::<HtmlElement>(&event), ".fields input, .previewing input").is_some();
    if let Some(primary) =
        find("dialog .primary").filter(|_| is_in_field && event.key() == "Enter" && !event.is_composing())
    {
        event.prevent_default();
        primary.click();
    }
}

fn loading(app: App) -> DialogContent {
    let words = move || match app.lazy.has_failed.get() {
        true => note(
            "This part of the editor could not be downloaded. It opens here once the connection is back.",
        ),
        false => note("This part of the editor is still on its way."),
    };
    let progress = view! { <progress aria-labelledby="dialog-title" tabindex="-1"></progress> };
    ("Loading", vec![progress.into_any(), live(words)], "progress")
}

fn working(app: App) -> DialogContent {
    let body = vec![
        view! { <progress aria-labelledby="dialog-title" tabindex="-1" value=move || app.signals.progress.get()></progress> }
            .into_any(),
        note("Nothing changes until it is done."),
        group("actions", vec![Button::text("Cancel").class("outlined").on(|| app.update_ui(EditorUi::hand_back))]),
    ];
    // Not Cancel, which a second press of Enter would hit.
    ("Working", body, "progress")
}

fn question(app: App) -> DialogContent {
    let question = app.look(|ui| ui.question().unwrap_or_default().to_owned());
    let actions = vec![
        Button::text("Cancel").class("outlined").on(|| app.update_ui(EditorUi::hand_back)),
        Button::text("Go ahead").class("primary").on(|| app.update_ui(EditorUi::consent)),
    ];
    let body =
        vec![view! { <p>{question}</p> }.into_any(), note("Undo brings it back."), group("actions", actions)];
    ("Go ahead?", body, ".actions .outlined")
}
