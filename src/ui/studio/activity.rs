//! The feed of what the agent did, with the means to take it back, follow it and pause it.

use super::{App, section};
use crate::store::studio::{Dialog, FeedEntry, FeedKind};
use crate::ui::widgets::{Button, each, group, link, note, release_focus, when};

use leptos::prelude::*;

pub fn activity(app: App) -> AnyView {
    let actions = vec![
        Button::text("Follow agent")
            .worded("Follow")
            .class("chip agent")
            .pressed(|| app.preferences.get().follow)
            .on(|| app.toggle(|preferences| &mut preferences.follow)),
        Button::text("Pause agent")
            .worded("Pause")
            .class("chip agent")
            .pressed(|| app.paused.get())
            .on(|| app.toggle_pause()),
    ];
    let empty = when(
        || app.feed.with(Vec::is_empty),
        move || {
            let connect =
                Button::text("Connect an agent").class("outlined").on(|| app.dialog.set(Some(Dialog::Agent)));
            group(
                "empty",
                vec![note("What an agent does shows here, and you can revert any of it."), connect],
            )
        },
    );
    let entries = each(
        || app.feed.with(|feed| feed.iter().map(|entry| entry.id).collect()),
        move |id| {
            let found = app.feed.with(|feed| feed.iter().find(|entry| entry.id == id).cloned());
            entry(app, found.unwrap_or_default())
        },
    );
    section(app, "activity", "Activity", actions, vec![empty, view! { <div class="feed" role="log" aria-live="polite" aria-label="Agent activity">{entries}</div> }.into_any()])
}

fn entry(app: App, entry: FeedEntry) -> AnyView {
    let FeedEntry { kind, mut text, detail, count, step, revertible, download, way_back, .. } = entry.clone();
    if count > 1 {
        text += &format!(" (+{} more)", count - 1);
    }
    let revert = step.map(|step| {
        when(
            move || revertible.get(),
            move || Button::text("Revert").class("outlined").on(move || app.revert(step)),
        )
    });
    let back = way_back.map(|(id, name)| {
        Button::text(format!("Back to {name}"))
            .class("outlined wide")
            .on(move || app.open_document(id.clone()))
    });
    view! {
        <div class="entry" class:read=kind == FeedKind::Read class:refusal=kind == FeedKind::Refusal>
            <button
                type="button"
                class="choose"
                on:click=move |event| {
                    release_focus(&event);
                    app.visit(&entry);
                }
            >
                <span>{text}</span>
                <small>{detail}</small>
            </button>
            {revert}
            {back}
            {download.map(|download| link("wide", download.url.clone(), download.name.clone(), true))}
        </div>
    }
    .into_any()
}
