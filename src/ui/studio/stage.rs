//! The canvas, what floats over it, and the status bar under it.

use super::{App, guides, later, performs};
use crate::gesture::{Shortcut, Tool};
use crate::platform::browser::{after, listen, window};
use crate::store::put;
use crate::store::studio::{Dialog, SaveState};
use crate::ui::widgets::{Button, banner, group, live, text, toast, when};
use icondata_lu::{LuMaximize, LuPanelBottom, LuZoomIn, LuZoomOut};
use leptos::html::Canvas;
use leptos::prelude::*;

const READOUT_MS: i32 = 60;

pub fn stage(app: App) -> AnyView {
    let canvas = NodeRef::<Canvas>::new();
    Effect::new(move |_| {
        let canvas = canvas.get()?;
        listen(&canvas, "wheel", move |event: web_sys::WheelEvent| {
            event.prevent_default();
            app.wheel(&event);
        });
        app.attach(canvas);
        Some(())
    });
    let cursor = Memo::new(move |_| {
        let tool = app.settings.get().tool;
        let inside = || {
            app.marquee.with(|marquee| {
                marquee.as_ref().zip(app.hover.get()).is_some_and(|(marquee, at)| marquee.mask.contains(at))
            })
        };
        match tool {
            _ if tool == Tool::Pan || app.space_held.get() => "grab",
            _ if tool == Tool::Move || (tool.selects() && inside()) => "move",
            _ => "crosshair",
        }
    });
    let clicked = RwSignal::new(false);
    let idle = move || !app.gesturing.get();
    view! {
        <div class="stage">
            <canvas
                node_ref=canvas
                role="application"
                aria-label="Canvas"
                aria-description="Arrows move the cursor. Hold Enter to draw."
                tabindex="0"
                style:cursor=move || cursor.get()
                class:clicked=move || clicked.get()
                on:blur=move |_| put(clicked, false)
                on:pointerdown=move |event| {
                    // Focus first, so that a colour or a name that is being typed applies before the stroke.
                    let _ = canvas.get_untracked().map(|canvas| canvas.focus().and(canvas.set_pointer_capture(event.pointer_id())));
                    put(clicked, true);
                    app.pointer_down(&event);
                }
                on:pointermove=move |event| app.pointer_move(&event)
                on:pointerup=move |event| app.pointer_up(&event)
                on:pointercancel=move |event| app.pointer_up(&event)
                on:pointerleave=move |_| put(app.hover, None)
                on:contextmenu=move |event| event.prevent_default()
            ></canvas>
            {later(move || guides::guides(app))}
            {later(move || when(move || app.is_blank.get() && idle(), move || hint(app)))}
            {group("banners", vec![live(move || save_failure(app)), live(move || unreadable(app)), live(move || peek(app)), progress(app)])}
            {toast(app.notices)}
        </div>
    }
    .into_any()
}

fn hint(app: App) -> AnyView {
    let actions = vec![
        Button::text("New sprite…").class("outlined").on(|| app.dialog.set(Some(Dialog::NewDocument))),
        Button::text("Open a sample").class("outlined").on(|| app.open_sample()),
    ];
    view! { <div class="hint"><p>"Draw anywhere, or drop in a file."</p>{group("row", actions)}</div> }
        .into_any()
}

fn save_failure(app: App) -> AnyView {
    let SaveState::Failed(cause) = app.save_state.get() else { return ().into_any() };
    let actions = vec![
        Button::text("Save a file").class("outlined").on(|| app.save_file()),
        Button::text("Try again").on(|| app.retry_saving()),
    ];
    banner(format!("Not saved. {cause}"), actions)
}

fn unreadable(app: App) -> AnyView {
    let Some((id, cause)) = app.unreadable.get() else { return ().into_any() };
    let download = Button::text("Download the stored data")
        .class("outlined")
        .on(move || app.download_stored(id.clone()));
    banner(
        format!("A document would not open. {cause} It is untouched."),
        vec![download, Button::text("Dismiss").on(|| app.unreadable.set(None))],
    )
}

fn peek(app: App) -> AnyView {
    let Some(index) = app.peek.get().and_then(|frame| app.structure.get().frame_index(frame).ok()) else {
        return ().into_any();
    };
    group(
        "banner agent",
        vec![
            text("", move || format!("The agent is showing frame {}", index + 1)),
            Button::text("Back").on(|| app.end_peek()),
        ],
    )
}

pub fn progress(app: App) -> AnyView {
    when(
        || app.work.with(Option::is_some),
        move || {
            let label = move || app.work.get().map(|work| work.label);
            view! {
                <div class="banner work">
                    <span>{label}</span>
                    <progress aria-label=label value=move || app.work.get().map(|work| work.share)></progress>
                    {Button::text("Cancel").on(|| app.cancel_work())}
                </div>
            }
            .into_any()
        },
    )
}

pub fn status_bar(app: App) -> AnyView {
    let size = |bounds: crate::geometry::Rect| format!("{}×{}", bounds.width(), bounds.height());
    let canvas = Button::text("").named(move || format!("Canvas {}", size(app.structure.get().bounds)));
    // New text repaints the page, which costs more than a stroke does, so in mid-gesture it waits for a pause.
    let readout = RwSignal::new(None);
    Effect::new(move |_| {
        let at = app.hover.get();
        if !app.gesturing.get_untracked() {
            return put(readout, at);
        }
        after(READOUT_MS, move || {
            if app.hover.get_untracked() == at {
                put(readout, at);
            }
        });
    });
    let items = vec![
        Button::icon(LuPanelBottom, "Timeline")
            .pressed(|| app.preferences.get().timeline)
            .on(|| app.toggle(|preferences| &mut preferences.timeline)),
        canvas.on(|| app.dialog.set(Some(Dialog::Resize))),
        text("position", move || readout.get().map(|at| format!("{}, {}", at.x, at.y)).unwrap_or_default()),
        text("grow", move || {
            app.marquee
                .with(|marquee| marquee.as_ref().map(|marquee| format!("Selection {}", size(marquee.bounds))))
                .unwrap_or_default()
        }),
        performs(app, LuZoomOut, Shortcut::Zoom(false)),
        text("zoom", || {
            format!(
                "{}%",
                (app.viewport.get().scale() / window().device_pixel_ratio() * 100.0).round() as i32
            )
        }),
        performs(app, LuZoomIn, Shortcut::Zoom(true)),
        performs(app, LuMaximize, Shortcut::Fit),
    ];
    group("row status", items)
}
