//! The Files panel: the art of the open folder, as a tree. Only the rows in view exist, so a large folder costs no more.

use super::App;
use crate::platform::browser::{media, pause, spawn, watch_size};
use crate::store::put;
use crate::ui::widgets::{
    Button, closest, each, icon, live, note, picture, release_focus, row_memo, search_field, when,
};
use icondata_lu::{
    LuBot, LuChevronDown, LuChevronRight, LuEllipsis, LuFilePlus, LuFolderOpen, LuFolderTree,
    LuTriangleAlert, LuX,
};
use leptos::html::Div;
use leptos::prelude::*;
use pixel_duet_core::document::Image;
use pixel_duet_core::edit::Dialog;
use pixel_duet_core::error::plain;
use pixel_duet_core::project::tree::{TreeRow, file_name, folders_of};
use pixel_duet_core::workspace::GitStatus;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};
use xxhash_rust::xxh3::xxh3_64;

/// As in the style sheet.
const ROW_HEIGHT: usize = 40;
const PHONE: &str = "(width <= 760px), (height <= 500px)";
const ROWS_AHEAD: usize = 4;
/// A row that only scrolls past asks for no thumbnail.
const PREVIEW_AFTER_MS: i32 = 40;

fn key_of(row: &TreeRow) -> u64 {
    xxh3_64(row.path.as_bytes())
}

pub fn is_shown(app: App) -> bool {
    app.folder.is_shown.get() && app.signals.folder.with(Option::is_some)
}

pub fn agent_mark() -> AnyView {
    view! { <span class="agent-mark" role="img" aria-label="An agent is here" title="An agent is here">{icon(LuBot)}</span> }.into_any()
}

fn git_mark(status: GitStatus) -> AnyView {
    let (class, words, picture) = match status {
        GitStatus::Changed => ("changed-mark", "Changed since the last commit", None),
        GitStatus::Unmerged => {
            ("conflict-mark", "Merge conflict: settle it, then run git add", Some(LuTriangleAlert))
        }
    };
    view! { <span class=class role="img" aria-label=words title=words>{picture.map(icon)}</span> }.into_any()
}

/// For the top bar.
pub fn toggle(app: App) -> AnyView {
    let has_folder = Memo::new(move |_| app.signals.folder.with(Option::is_some));
    live(move || match has_folder.get() {
        true => Button::icon(LuFolderTree, "Files")
            .pressed(|| app.folder.is_shown.get())
            .on(|| app.folder.is_shown.update(|shown| *shown ^= true)),
        false => {
            Button::icon(LuFolderTree, "Open a folder").class("desktop").single().on(|| app.choose_folder())
        }
    })
}

pub fn files(app: App) -> AnyView {
    when(move || is_shown(app), move || panel(app))
}

fn panel(app: App) -> AnyView {
    let query = RwSignal::new(String::new());
    let rows = row_memo(move || {
        app.folder.folding.with(|folding| folding.rows(&app.signals.listing.get(), &query.get()))
    });
    let list = NodeRef::<Div>::new();
    // The first row in view, and how many fit.
    let window = RwSignal::new((0, 0));
    let measure = move || {
        if let Some(list) = list.try_get_untracked().flatten() {
            put(
                window,
                (list.scroll_top() as usize / ROW_HEIGHT, list.client_height() as usize / ROW_HEIGHT + 2),
            );
        }
    };
    Effect::new(move |_| list.get().map(|list| watch_size(&list, measure)));
    Effect::new(move |_| {
        let path = app.signals.file_path.get()?;
        app.folder
            .folding
            .update(|folding| folders_of(&path).for_each(|folder| folding.set_open(folder, true)));
        Some(())
    });
    let in_view = Memo::new(move |_| {
        let (first, count) = window.get();
        rows.with(|rows| {
            Vec::from_iter(
                rows.iter()
                    .enumerate()
                    .skip(first.saturating_sub(ROWS_AHEAD))
                    .take(count + 2 * ROWS_AHEAD)
                    .map(|(index, row)| (index, row.clone())),
            )
        })
    });
    let keys = move || in_view.with(|rows| rows.iter().map(|(_, row)| key_of(row)).collect());
    let row = move |key| {
        let own =
            row_memo(move || in_view.with(|rows| rows.iter().find(|(_, row)| key_of(row) == key).cloned()));
        row(app, own, query)
    };
    let root =
        row_memo(move || app.signals.folder.get().map(|folder| plain(&folder.root)).unwrap_or_default());
    let name = move || {
        root.get().rsplit(['/', '\\']).next().filter(|name| !name.is_empty()).unwrap_or("Files").to_owned()
    };
    let nothing = move || match (query.with(String::is_empty), root.with(String::is_empty)) {
        (_, true) => note("Reading the folder…"),
        (true, _) => note("There is no art here yet. Make a sprite with the button above."),
        (false, _) => note("No file has those words."),
    };
    view! {
        <aside class="files" aria-label="Files">
            <div class="heading">
                <h2>{name}</h2>
                {Button::icon(LuFilePlus, "New file").on(|| app.open_dialog(Dialog::NewFile))}
                {Button::icon(LuFolderOpen, "Open another folder").class("desktop").single().on(|| app.choose_folder())}
                {Button::icon(LuX, "Close Files").class("phone").on(|| app.folder.is_shown.set(false))}
            </div>
            {search_field("Search the files", query)}
            <div class="tree" node_ref=list on:scroll=move |_| measure() on:keydown=move_focus>
                <div style:height=move || format!("{}px", rows.with(Vec::len) * ROW_HEIGHT)>{each(keys, row)}</div>
                {when(move || rows.with(Vec::is_empty), move || live(nothing))}
            </div>
        </aside>
    }
    .into_any()
}

fn move_focus(event: KeyboardEvent) {
    let row = closest(&event_target::<HtmlElement>(&event), ".tree-row");
    let next = match event.key().as_str() {
        "ArrowDown" => row.and_then(|row| row.next_element_sibling()),
        "ArrowUp" => row.and_then(|row| row.previous_element_sibling()),
        _ => return,
    };
    event.prevent_default();
    if let Some(button) = next.and_then(|next| next.first_element_child()) {
        button.unchecked_into::<HtmlElement>().focus().ok();
    }
}

fn row(app: App, own: Memo<Option<(usize, TreeRow)>>, query: RwSignal<String>) -> AnyView {
    let Some((_, TreeRow { path, is_open, .. })) = own.get_untracked() else { return ().into_any() };
    let within = StoredValue::new(format!("{path}/"));
    let path = StoredValue::new(path);
    let is_open_now = move || own.get().is_some_and(|(_, row)| row.is_open == Some(true));
    // A closed folder stands for what is in it.
    let is_here = move |at: &String| {
        path.with_value(|path| at == path)
            || (!is_open_now() && within.with_value(|within| at.starts_with(within)))
    };
    let has_agent = row_memo(move || {
        app.signals
            .folder
            .with(|folder| folder.as_ref().is_some_and(|folder| folder.agents.iter().any(is_here)))
    });
    let status = row_memo(move || {
        app.signals
            .uncommitted
            .with(|files| files.iter().filter(|(at, _)| is_here(at)).map(|(_, status)| *status).max())
    });
    let mark = move || (has_agent.get().then(agent_mark), status.get().map(git_mark));
    let content = match is_open {
        Some(_) => view! {
            <button
                type="button"
                class="choose"
                aria-expanded=move || is_open_now().to_string()
                on:click=move |event| {
                    release_focus(&event);
                    let was_open = untrack(is_open_now);
                    app.folder.folding.update(|folding| folding.set_open(&path.get_value(), !was_open));
                }
            >
                {move || icon(if is_open_now() { LuChevronDown } else { LuChevronRight })}
                <span class="grow">{plain(file_name(&path.get_value()))}</span>
                {mark}
            </button>
        }
        .into_any(),
        None => file(app, path, query, mark.into_any()),
    };
    view! {
        <div
            class="tree-row"
            style:top=move || own.get().map(|(index, _)| format!("{}px", index * ROW_HEIGHT))
            style=("--depth", move || own.get().map(|(_, row)| row.depth.min(6).to_string()))
        >
            {content}
        </div>
    }
    .into_any()
}

fn file(app: App, path: StoredValue<String>, query: RwSignal<String>, mark: AnyView) -> AnyView {
    let preview = RwSignal::new(app.known_preview(&path.get_value()));
    let changes =
        row_memo(move || app.signals.folder.with(|folder| folder.as_ref().map(|folder| folder.changes)));
    Effect::new(move |_| {
        let seen = changes.get();
        spawn(async move {
            pause(PREVIEW_AFTER_MS).await;
            if changes.try_get_untracked() == Some(seen)
                && let Some(fresh) = app.fresh_preview(path.get_value()).await
            {
                preview.try_set(Some(fresh));
            }
        });
    });
    let thumbnail = move || {
        let (width, height, bytes) = preview.get()?.thumbnail?;
        Image::from_rgba(width, height, &bytes)
    };
    let is_active = row_memo(move || app.signals.file_path.get() == Some(path.get_value()));
    let is_searching = row_memo(move || query.with(|query| !query.trim().is_empty()));
    let name = plain(file_name(&path.get_value()));
    let folder = folders_of(&path.get_value()).last().map(plain);
    let words = move || preview.get().map(|preview| preview.words).unwrap_or_default();
    let detail = move || folder.clone().filter(|_| is_searching.get()).unwrap_or_else(words);
    let more = Button::icon(LuEllipsis, "")
        .named(move || format!("More for {}", plain(&path.get_value())))
        .class("more")
        .on(move || {
            app.folder.chosen.set_value(path.get_value());
            app.open_dialog(Dialog::File);
        });
    view! {
        <button
            type="button"
            class="choose"
            class:broken=move || preview.with(|preview| preview.as_ref().is_some_and(|preview| preview.thumbnail.is_none()))
            aria-label=format!("Open {}", plain(&path.get_value()))
            aria-description=words
            aria-current=move || is_active.get().to_string()
            title=move || format!("{}\n{}", plain(&path.get_value()), words())
            on:click=move |event| {
                release_focus(&event);
                app.open_file(path.get_value());
                if media(PHONE).is_some_and(|phone| phone.matches()) {
                    app.folder.is_shown.set(false);
                }
            }
        >
            {picture("small", thumbnail)}
            <span class="grow">{name}<small data-detail=detail></small></span>
            {mark}
        </button>
        {more}
    }
    .into_any()
}
