//! Compare: the person's frame beside the same one in a commit or a version, and the list of all that has changed since.

use super::App;
use crate::platform::browser::{after, date_in_words};
use crate::ui::widgets::{Button, choice, group, live, note, picture, release_focus};
use icondata_lu::LuX;
use leptos::prelude::*;
use pixel_duet_core::compare::{Change, FrameViews, LEGEND};
use pixel_duet_core::document::Image;
use pixel_duet_core::error::{plain, shortened};
use pixel_duet_core::workspace::{Baseline, Comparison};
use std::sync::Arc;

const MOST_LINES: usize = 200;

/// Tracks it too.
fn read<T>(app: App, read: impl FnOnce(&Comparison) -> T) -> T {
    app.signals.comparison.track();
    app.read(|state| read(&state.comparison))
}

pub fn compare(app: App) -> AnyView {
    let subject = Memo::new(move |_| {
        (
            app.signals.document_id.get(),
            app.signals.versions.get(),
            app.signals.folder.with(|folder| folder.as_ref()?.commits),
        )
    });
    Effect::new(move |_| {
        // Read, not only tracked: a memo that is never read follows nothing.
        subject.with(|_| ());
        untrack(|| app.start_comparison());
    });
    Effect::new(move |_| {
        app.settled.track();
        untrack(|| app.refresh_comparison());
    });
    // Later, since this runs while the workspace is showing its state. By then another tab may be comparing.
    on_cleanup(move || {
        after(0, move || {
            if !app.signals.is_comparing.get_untracked() {
                app.end_comparison();
            }
        })
    });
    let flickers = RwSignal::new(false);
    let mode = move |name: &'static str, value: bool| {
        Button::text(name).pressed(move || flickers.get() == value).on(move || flickers.set(value))
    };
    let close = Button::icon(LuX, "Close Compare").on(move || app.update_ui(|ui| ui.is_comparing = false));
    let baselines = Memo::new(move |_| read(app, |comparison| comparison.baselines.clone()));
    let cause = Memo::new(move |_| match baselines.get() {
        Some(all) if all.is_empty() => {
            Some("There is nothing to compare with yet. Save a version, or commit the file to git.".into())
        }
        _ => read(app, |comparison| comparison.failure.as_deref().map(plain)),
    });
    let body = move || match cause.get() {
        Some(cause) => note(cause),
        None => vec![pictures(app, flickers), changes(app)].into_any(),
    };
    view! {
        <section class="compare" aria-label="Compare">
            <div class="heading">
                {live(move || baseline_choice(app, baselines.get().unwrap_or_default()))}
                {group("row", vec![mode("Side by side", false), mode("Flicker", true)])}
                {close}
            </div>
            <div class="compared">{live(body)}</div>
        </section>
    }
    .into_any()
}

fn baseline_choice(app: App, baselines: Vec<Baseline>) -> AnyView {
    if baselines.is_empty() {
        return view! { <h2>"Compare"</h2> }.into_any();
    }
    let name = |baseline: &Baseline| {
        format!("{} · {}", shortened(&plain(&baseline.name()), 60), date_in_words(baseline.time()))
    };
    let chosen = move || read(app, |comparison| comparison.chosen);
    choice("Compare with", baselines.iter().map(name).collect(), chosen, move |index| {
        app.choose_baseline(index)
    })
}

fn pictures(app: App, flickers: RwSignal<bool>) -> AnyView {
    let position = Memo::new(move |_| {
        app.signals.structure.get().frame_index(app.signals.place.get().frame).unwrap_or(0)
    });
    let views = Memo::new_with_compare(
        move |_| read(app, |comparison| comparison.diff.as_ref()?.views_at(position.get()).map(Arc::new)),
        |_, _| true,
    );
    let figure = move |class: &'static str, caption: AnyView, part: fn(&FrameViews) -> Option<&Image>| {
        let image = move || {
            let views = views.get()?;
            Some(part(&views).map_or_else(
                || Image::from_fn(views.focus(), |_| Default::default()),
                |image| image.cropped(views.focus()),
            ))
        };
        view! { <figure class=class><figcaption>{caption}</figcaption>{picture("", image)}</figure> }
    };
    let caption = move |word: &'static str, side: usize| {
        let words = move || match views.get().map(|views| views.numbers[side]) {
            Some(Some(number)) => format!("{word}, frame {number}"),
            Some(None) => format!("{word}, no such frame"),
            None => word.into(),
        };
        words.into_any()
    };
    let legend =
        LEGEND.map(|(color, meaning)| view! { <span style=("--color", color.to_string())>{meaning}</span> });
    view! {
        <div class="views" class:flickers=move || flickers.get() class:loading=move || views.with(Option::is_none)>
            {figure("before", caption("Before", 0), |views| views.before.as_ref())}
            {figure("now", caption("Now", 1), |views| views.after.as_ref())}
            {figure("difference", legend.into_any(), |views| Some(&views.difference))}
        </div>
    }
    .into_any()
}

fn changes(app: App) -> AnyView {
    let changes =
        Memo::new(move |_| read(app, |comparison| comparison.diff.as_ref().map(|diff| diff.changes.clone())));
    let line = move |change: &Change| {
        let position = change.first_frame();
        let visit = move |event: web_sys::MouseEvent| {
            release_focus(&event);
            app.perform(move |ui| {
                ui.go_to(
                    position.and_then(|position| ui.document().frames.get(position)).map(|frame| frame.id),
                    None,
                )
            });
        };
        match position {
            Some(_) => view! { <li><button type="button" class="choose" on:click=visit>{change.text.clone()}</button></li> }.into_any(),
            None => view! { <li><span>{change.text.clone()}</span></li> }.into_any(),
        }
    };
    let lines = move || match changes.get() {
        None => ().into_any(),
        Some(all) if all.is_empty() => {
            view! { <li><span class="quiet">"Nothing has changed."</span></li> }.into_any()
        }
        Some(all) => {
            let more = (all.len() > MOST_LINES).then(|| view! { <li><span class="quiet">{format!("and {} more", all.len() - MOST_LINES)}</span></li> });
            (Vec::from_iter(all.iter().take(MOST_LINES).map(line)), more).into_any()
        }
    };
    view! { <ul class="changes" aria-label="Changes">{lines}</ul> }.into_any()
}
