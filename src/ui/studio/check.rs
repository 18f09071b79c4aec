//! The Check panel: what is likely a slip in the open sprite. A click goes there.

use super::{App, lazy_view, section};
use crate::ui::widgets::{Button, live, note, release_focus, when};
use icondata_lu::LuX;
use leptos::prelude::*;
use pixel_duet_core::check::{Finding, Level};
use pixel_duet_core::error::capitalised;
use pixel_duet_core::workspace::WorkspaceState;

pub fn check(app: App) -> AnyView {
    when(move || app.signals.is_checking.get(), move || lazy_view(app, |views| views.check))
}

pub fn panel(app: App) -> AnyView {
    Effect::new(move |previous: Option<()>| {
        app.settled.track();
        app.signals.document_id.track();
        let is_other = |state: &WorkspaceState| state.check_report.document != state.document_id();
        if previous.is_none()
            || app.read(|state| is_other(state) || (state.are_findings_stale() && state.is_quick_to_check()))
        {
            app.refresh_findings();
        }
    });
    let waits = move || {
        app.settled.track();
        app.signals.check_report.track();
        app.read(|state| state.are_findings_stale() && !state.is_quick_to_check())
    };
    let actions = vec![
        when(waits, move || Button::text("Check again").class("chip").on(|| app.refresh_findings())),
        Button::icon(LuX, "Close Check").class("desktop").on(|| app.update_ui(|ui| ui.is_checking = false)),
    ];
    let shown = Memo::new(move |_| {
        let report = app.signals.check_report.get();
        (report.document == app.signals.document_id.get()).then_some((report.findings, report.failure))
    });
    let list = move || {
        let Some((findings, failure)) = shown.get() else { return ().into_any() };
        let mut rows = Vec::from_iter(failure.map(note));
        rows.extend(findings.is_empty().then(|| note("Nothing found.")));
        rows.extend(findings.into_iter().map(|finding| untrack(|| row(app, finding))));
        rows.into_any()
    };
    section(
        app,
        "check",
        "Check",
        actions,
        vec![view! { <div class="feed scrolls">{live(list)}</div> }.into_any()],
    )
}

fn row(app: App, finding: Finding) -> AnyView {
    let Finding { frame, layer, region, swap, level, .. } = finding;
    let kind = format!("{} {}", capitalised(finding.rule.name()), level.name());
    let place = finding.place_in_words(&app.document());
    let visit = move |event| {
        release_focus(&event);
        app.perform(move |ui| {
            ui.sheet = None;
            ui.go_to(frame.and_then(|index| Some(ui.document().frames.get(index)?.id)), layer)
        });
        region.inspect(|region| app.view.point_out(*region, true));
    };
    let mend = swap.map(|(from, to)| {
        Button::text(format!("Use {to}"))
            .class("outlined wide")
            .single()
            .on(move || app.perform(move |ui| ui.replace_everywhere(from, to)))
    });
    view! {
        <div class="entry finding-row" class:error=level == Level::Error>
            <button type="button" class="choose" on:click=visit>
                <span>{capitalised(&finding.text)}</span>
                <small>{if place.is_empty() { kind } else { format!("{kind} · {place}") }}</small>
            </button>
            {mend}
        </div>
    }
    .into_any()
}
