//! The top bar: the document's name, whether it is saved, and the main buttons.

use super::bars::{buttons, menu_button, styled_buttons};
use super::{App, files, peers};
use crate::platform::browser::after;
use crate::platform::webmcp::Registration;
use crate::store::put;
use crate::ui::widgets::{group, icon, name_in_place, release_focus, when};
use icondata_lu::{LuBot, LuEllipsis, LuSparkles};
use leptos::prelude::*;
use pixel_duet_core::edit::{Dialog, Menu};
use pixel_duet_core::error::{counted, plain};
use pixel_duet_core::gesture::actions::Bar;
use pixel_duet_core::project::tree::file_name;
use pixel_duet_core::workspace::{ConnectionState, KeptFile, SaveState};
use web_sys::HtmlInputElement;

const NOT_IN_FILE: &str = "Not in the file";
const SLOW_SAVE_MS: i32 = 100;
const SLOW_SYNC_MS: i32 = 1000;

pub fn top_bar(app: App) -> AnyView {
    let mut menu = styled_buttons(app, Bar::Files, |button, _| button.captioned());
    menu.extend(buttons(app, Bar::Window));
    let is_file = || app.signals.file_path.with(Option::is_some);
    let rename = |name| app.rename_document(app.read(|state| state.document_id().to_owned()), name);
    view! {
        <h1><img src="icon.svg" alt="Pixel Duet" width="24" height="24" /></h1>
        {buttons(app, Bar::Library)}
        {files::toggle(app)}
        {when(move || !is_file(), move || name_in_place(app.notices, "Document name", || app.signals.structure.get().name.clone(), rename))}
        {when(is_file, move || file_path(app))}
        {save_state(app)}
        {peers::avatars(app)}
        {group("row history", buttons(app, Bar::History))}
        {menu_button(app, Menu::Effects, "effects", LuSparkles, true)}
        {agent_status(app)}
        {group("row menu desktop", menu)}
        {menu_button(app, Menu::More, "phone", LuEllipsis, false)}
        <input
            id="file-picker"
            type="file"
            hidden
            on:cancel=move |_: web_sys::Event| app.picked(None)
            on:change=move |event| {
                let picker = event_target::<HtmlInputElement>(&event);
                app.picked(picker.files().and_then(|files| files.get(0)));
                // So that picking the same file again is a change too.
                picker.set_value("");
            }
        />
    }
    .into_any()
}

fn file_path(app: App) -> AnyView {
    let path = move || app.signals.file_path.get().unwrap_or_default();
    let folders = move || plain(path().strip_suffix(file_name(&path())).unwrap_or_default());
    view! {
        <button
            type="button"
            class="button captioned path"
            aria-label=move || plain(&path())
            title=move || format!("{}\nRename, move or delete", plain(&path()))
            on:click=move |event| {
                release_focus(&event);
                app.folder.chosen.set_value(untrack(path));
                app.open_dialog(Dialog::File);
            }
        >
            <span><span class="folders">{folders}</span>{move || plain(file_name(&path()))}</span>
        </button>
    }
    .into_any()
}

fn save_state(app: App) -> AnyView {
    let state = move || match app.signals.save_state.get() {
        SaveState::Saved => "Saved",
        SaveState::Saving => "Saving…",
        SaveState::Failed { .. } | SaveState::Deleted => "Not saved",
    };
    let misses_file = move || match app.signals.kept_file.get() {
        Some(KeptFile::Attended(file)) => file.failure.is_some(),
        Some(KeptFile::Unattended(_)) => true,
        None => false,
    };
    let room = Memo::new(move |_| {
        let waiting = app.signals.waiting_changes.get();
        if app.signals.file_path.with(Option::is_some) {
            return misses_file().then(|| NOT_IN_FILE.into());
        }
        if let Some((_, true)) = app.signals.source_file.get() {
            return Some(format!("{NOT_IN_FILE}, Ctrl+S saves it"));
        }
        Some(
            match app.signals.sharing.with(|sharing| sharing.link).map(|_| app.signals.connection.get())? {
                ConnectionState::Connected if misses_file() => NOT_IN_FILE.into(),
                ConnectionState::Connected if waiting == 0 => "Synced".into(),
                ConnectionState::Failed(_) if waiting == 0 => "Offline".into(),
                ConnectionState::Failed(_) => format!("Offline, {} waiting", counted(waiting, "change")),
                _ => String::from("Saved here"),
            },
        )
    });
    let words = move || room.get().filter(|_| state() == "Saved").unwrap_or_else(|| state().into());
    // A save takes a few milliseconds, and a label that flickered on every stroke would only distract.
    let shown = RwSignal::new(untrack(words));
    let changes = StoredValue::new(0_u32);
    Effect::new(move |_| {
        let words = words();
        let number = changes.get_value().wrapping_add(1);
        changes.set_value(number);
        let wait = match words.as_str() {
            "Saving…" => SLOW_SAVE_MS,
            "Saved here" if shown.get_untracked() == "Synced" => SLOW_SYNC_MS,
            // The program takes a moment to answer someone who has just come.
            NOT_IN_FILE => SLOW_SYNC_MS,
            _ => return put(shown, words),
        };
        after(wait, move || {
            if changes.get_value() == number {
                put(shown, words);
            }
        });
    });
    let cause = move || match (app.signals.connection.get(), app.signals.kept_file.get()) {
        (ConnectionState::Failed(failure), _) => Some(failure.words().to_owned()),
        (_, Some(KeptFile::Attended(file))) => file.failure.or(Some(format!("Saved to {}", file.path))),
        (_, Some(KeptFile::Unattended(path))) => {
            Some(format!("Your work is saved here. It reaches {path} when an agent opens that file."))
        }
        (_, None) => app
            .signals
            .source_file
            .get()
            .map(|(name, _)| format!("Saved in the library. Ctrl+S saves to {name}.")),
    };
    // A phone has room only for what comes before a comma.
    let parts = move || {
        let mut start = shown.get();
        let rest = start.split_off(start.find(',').unwrap_or(start.len()));
        (start, rest)
    };
    view! { <span class="save-state" data-state=state data-room=move || room.get() title=cause>{move || parts().0}<span class="detail">{move || parts().1}</span></span> }.into_any()
}

fn agent_status(app: App) -> AnyView {
    // An agent in a terminal comes through the folder or the file, in any browser.
    let has_terminal = move || {
        app.signals.folder.with(Option::is_some)
            || matches!(app.signals.kept_file.get(), Some(KeptFile::Attended(_)))
    };
    let is_in_folder = move || {
        app.signals.folder.with(|folder| folder.as_ref().is_some_and(|folder| !folder.agents.is_empty()))
    };
    let state = move || match app.agent.registration.get() {
        Registration::Unsupported if !has_terminal() => "no WebMCP",
        Registration::Failed(_) if !has_terminal() => "failed",
        _ if app.signals.paused.get() => "paused",
        _ if app.agent.working.get() || is_in_folder() => "working",
        _ => "ready",
    };
    view! {
        <button
            type="button"
            class="button agent-status"
            data-state=state
            aria-label=move || format!("Agent: {}", state())
            title="Connect an agent"
            on:click=move |event| {
                release_focus(&event);
                app.open_dialog(Dialog::Agent);
            }
        >
            {icon(LuBot)}
            <span>{state}</span>
        </button>
    }
    .into_any()
}
