//! The canvas. Nothing that is drawn over it takes a press, but for the handles at its edge and Compare.

use super::{App, guides, later, lazy_view, show_sheet};
use crate::platform::browser::listen;
use crate::store::put;
use crate::ui::widgets::{live, toast, when};
use leptos::html::Canvas;
use leptos::prelude::*;
use pixel_duet_core::edit::InputOwner;
use pixel_duet_core::gesture::EditorUi;
use pixel_duet_core::gesture::tools::ToolRole;
use web_sys::{Element, PointerEvent};

pub fn stage(app: App) -> AnyView {
    let canvas = NodeRef::<Canvas>::new();
    Effect::new(move |_| {
        let canvas = canvas.get()?;
        listen(&canvas, "wheel", move |event: web_sys::WheelEvent| {
            event.prevent_default();
            app.view.wheel(&event);
        });
        app.view.attach(canvas);
        Some(())
    });
    let cursor = move || match app.signals.role.get() {
        ToolRole::Pans => "grab",
        ToolRole::Moves => "move",
        ToolRole::Paints | ToolRole::Tiles | ToolRole::Marks | ToolRole::Picks | ToolRole::Selects => {
            "crosshair"
        }
    };
    let clicked = RwSignal::new(false);
    let press = move |event: PointerEvent| {
        put(clicked, true);
        // Focus first, so that a colour or a name that is being typed applies before the stroke.
        if let Some(canvas) = canvas.get_untracked() {
            let _ = canvas.focus().and(canvas.set_pointer_capture(event.pointer_id()));
        }
        app.note_focus();
        app.notices.dismiss();
        app.view.pointer_down(&event);
    };
    view! {
        <div class="stage">
            <canvas
                node_ref=canvas
                role="application"
                aria-label="Canvas"
                aria-description="Arrows move the cursor. Hold Enter to draw."
                tabindex="0"
                style:cursor=cursor
                class:clicked=move || clicked.get()
                on:focus=move |event| {
                    if !clicked.get_untracked() && event_target::<Element>(&event).matches(":focus-visible").unwrap_or(false) {
                        app.update_ui(EditorUi::show_cursor);
                    }
                }
                on:blur=move |_| put(clicked, false)
                on:pointerdown=press
                on:pointermove=move |event| app.view.pointer_move(&event)
                on:pointerup=move |event| app.view.pointer_up(&event)
                on:pointercancel=move |event| app.view.pointer_up(&event)
                on:pointerleave=move |_| app.view.pointer_leave()
                on:contextmenu=move |event| event.prevent_default()
            ></canvas>
            {later(app, overlays)}
            {toast(app.notices)}
        </div>
    }
    .into_any()
}

fn overlays(app: App) -> AnyView {
    let words = move || match (app.signals.file_path.get(), app.signals.folder.with(Option::is_some)) {
        (Some(_), _) => "Each step is saved to the file.",
        (None, true) => "Choose a file in Files. What you draw here goes to the library.",
        (None, false) => "Draw anywhere, or drop in a file.",
    };
    let hint = move || view! { <p class="hint">{words}</p> }.into_any();
    let peek = move || {
        let (frames, structure) = (app.signals.peek.get(), app.signals.structure.get());
        let number = |frame: Option<&_>| structure.frame_index(*frame?).ok().map(|index| index + 1);
        let shown = |(first, last)| {
            if first == last { format!("frame {first}") } else { format!("frames {first}–{last}") }
        };
        let words = number(frames.first()).zip(number(frames.last())).map(shown);
        words
            .map(
                |words| view! { <p class="peek" role="status">{format!("The agent is showing {words}")}</p> },
            )
            .into_any()
    };
    // A tap that puts a sheet away is not meant to draw.
    let cover = move || {
        view! { <div class="sheet-cover phone" on:pointerdown=move |_| show_sheet(app, None)></div> }
            .into_any()
    };
    vec![
        guides::guides(app),
        when(
            move || app.signals.is_blank.get() && app.signals.input_owner.get() != InputOwner::Gesture,
            hint,
        ),
        live(peek),
        when(move || app.signals.is_comparing.get(), move || lazy_view(app, |views| views.compare)),
        when(move || app.signals.sheet.get().is_some(), cover),
    ]
    .into_any()
}
