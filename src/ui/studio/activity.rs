//! The feed of what the agent did, with the means to take it back, follow it and pause it.

use super::bars::styled_buttons;
use super::{App, notes, section};
use crate::store::studio::ActivityLine;
use crate::ui::widgets::{
    Axis, Button, each, file_link, group, hold_still, note, release_focus, row_memo, when,
};
use leptos::html::Div;
use leptos::prelude::*;
use pixel_duet_core::edit::Dialog;
use pixel_duet_core::error::plain;
use pixel_duet_core::gesture::actions::Bar;
use pixel_duet_core::replica::activity::{ActivityEntry, EntryKind};

pub fn activity(app: App) -> AnyView {
    let actions = styled_buttons(app, Bar::Agent, |button, action| {
        button.worded(action.name.trim_end_matches(" agent")).class("chip agent")
    });
    let empty = move || {
        let connect =
            Button::text("Connect an agent").class("outlined").on(|| app.open_dialog(Dialog::Agent));
        group("row empty", vec![note("No agent yet."), connect])
    };
    let entries = each(|| app.signals.activity_keys.get(), move |key| entry(app, key));
    let list = NodeRef::<Div>::new();
    Effect::new(move |_| hold_still(&*list.get()?, Axis::Down, ".entry", || true));
    let feed = view! {
        <div class="feed scrolls" node_ref=list><div>{notes::list(app)}<div role="log" aria-live="polite" aria-label="Agent activity">{entries}</div></div></div>
    };
    section(
        app,
        "activity",
        "Activity",
        actions,
        vec![when(|| app.signals.activity_keys.with(Vec::is_empty), empty), feed.into_any()],
    )
}

fn entry(app: App, key: u64) -> AnyView {
    let Some((
        ActivityEntry { kind, description, step, way_back, is_persons, .. },
        ActivityLine { line, download },
    )) = app.activity.entry(key)
    else {
        return ().into_any();
    };
    let is_taken_back = row_memo(move || app.signals.taken_back.with(|keys| keys.contains(&key)));
    let is_unseen = row_memo(move || app.signals.unseen.with(|keys| keys.contains(&key)));
    let is_read_only = row_memo(move || app.signals.is_read_only.get());
    // One button does both, so that neither the list nor the focus moves.
    let revert = step.map(|step| {
        view! {
            <button
                type="button"
                class="button captioned outlined revert"
                disabled=move || is_unseen.get() || is_read_only.get()
                on:click=move |event| {
                    release_focus(&event);
                    let brings_back = is_taken_back.get_untracked();
                    // The second half of a double click would undo the first.
                    if event.detail() < 2 {
                        app.perform(move |ui| if brings_back { ui.bring_back(step) } else { ui.revert(step) });
                    }
                }
            >
                {move || if is_unseen.get() { "No effect" } else if is_taken_back.get() { "Bring back" } else { "Revert" }}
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
            class:read=kind == EntryKind::Read
            class:by-hand=is_persons
            class:refusal=kind == EntryKind::Refusal
            class:taken-back=move || is_taken_back.get()
        >
            <button
                type="button"
                class="choose"
                on:click=move |event| {
                    release_focus(&event);
                    if let Some(area) = app.visit_entry(key) {
                        app.view.point_out(area, true);
                    }
                }
            >
                <span>{move || plain(&line.get())}</span>
                <small>{description.detail}</small>
            </button>
            {revert}
            {back}
            {download.map(|download| file_link("wide", &download.url, &download.name))}
        </div>
    }
    .into_any()
}
