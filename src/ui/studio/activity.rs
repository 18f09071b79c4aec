//! The feed of what the agent did, with the means to take it back, follow it and pause it.

use super::bars::styled_buttons;
use super::{App, section};
use crate::edit::Dialog;
use crate::error::plain;
use crate::gesture::actions::Bar;
use crate::store::studio::{FeedEntry, FeedKind, Standing};
use crate::ui::widgets::{Axis, Button, each, file_link, group, hold_still, note, release_focus, when};
use leptos::html::Div;
use leptos::prelude::*;

pub fn activity(app: App) -> AnyView {
    let actions = styled_buttons(app, Bar::Agent, |button, action| {
        button.worded(action.name.trim_end_matches(" agent")).class("chip agent")
    });
    let empty = move || {
        let connect =
            Button::text("Connect an agent").class("outlined").on(|| app.open_dialog(Dialog::Agent));
        group("row empty", vec![note("No agent yet."), connect])
    };
    let entries = each(
        || app.feed.with(|feed| feed.iter().map(|entry| entry.id).collect()),
        move |id| {
            entry(
                app,
                app.feed.with(|feed| feed.iter().find(|entry| entry.id == id).cloned()).unwrap_or_default(),
            )
        },
    );
    let list = NodeRef::<Div>::new();
    Effect::new(move |_| hold_still(&*list.get()?, Axis::Down, ".entry", || true));
    let feed = view! {
        <div class="feed scrolls" node_ref=list><div role="log" aria-live="polite" aria-label="Agent activity">{entries}</div></div>
    };
    section(
        app,
        "activity",
        "Activity",
        actions,
        vec![when(|| app.feed.with(Vec::is_empty), empty), feed.into_any()],
    )
}

fn entry(app: App, entry: FeedEntry) -> AnyView {
    let FeedEntry { id, kind, line, detail, step, standing, download, way_back, .. } = entry;
    let standing = Memo::new(move |_| standing.get());
    // It stays once it has been used, so that neither the list nor the focus moves.
    let revert = step.map(|step| {
        let word = move || if standing.get() == Standing::TakenBack { "Taken back" } else { "Revert" };
        view! {
            <button
                type="button"
                class="button captioned outlined revert"
                aria-disabled=move || (standing.get() != Standing::Revertible).to_string()
                on:click=move |event| {
                    release_focus(&event);
                    if standing.get_untracked() == Standing::Revertible {
                        app.perform(move |desk| desk.revert(step));
                    }
                }
            >
                {word}
            </button>
        }
    });
    let back = way_back.map(|(id, name)| {
        Button::text(format!("Back to {}", plain(&name)))
            .class("outlined wide")
            .on(move || app.open_document(id.clone()))
    });
    view! {
        <div
            class="entry"
            class:read=kind == FeedKind::Read
            class:refusal=kind == FeedKind::Refusal
            data-standing=move || format!("{:?}", standing.get())
        >
            <button
                type="button"
                class="choose"
                on:click=move |event| {
                    release_focus(&event);
                    app.visit(id);
                }
            >
                <span>{move || line.get()}</span>
                <small>{detail}</small>
            </button>
            {revert}
            {back}
            {download.map(|download| file_link("wide", &download.url, &download.name))}
        </div>
    }
    .into_any()
}
