//! Notes: their pins on the canvas, their list, and the dialog in which one is written.

use super::App;
use crate::platform::browser::window;
use crate::ui::widgets::{Button, each, group, note, release_focus};
use leptos::prelude::*;
use pixel_duet_core::document::{MAX_NOTE, Note, Side};
use pixel_duet_core::edit::{DocumentEpoch, StructureEdit};
use pixel_duet_core::error::plain;
use pixel_duet_core::gesture::tools::NOTE;

/// The open ones, each with the number that its pin shows.
fn open_notes(app: App) -> Memo<Vec<(usize, Note)>> {
    Memo::new(move |_| {
        (1..).zip(app.signals.structure.get().notes.iter().filter(|note| !note.done).cloned()).collect()
    })
}

pub fn pins(app: App) -> AnyView {
    let notes = open_notes(app);
    let pin = move |(number, note): (usize, Note)| {
        let side = move |index: usize| {
            move || {
                format!(
                    "{}px",
                    app.signals.viewport.get().box_of(note.region)[index] / window().device_pixel_ratio()
                )
            }
        };
        view! {
            <div class="guides pin" style=("--left", side(0)) style:left=side(0) style:top=side(1) style:width=side(2) style:height=side(3)>
                <p><b>{number}</b><span>{plain(&note.text)}</span></p>
            </div>
        }
    };
    let frame = Memo::new(move |_| app.signals.place.get().frame);
    let here =
        move || notes.get().into_iter().filter(|(_, note)| note.frame == frame.get()).map(pin).collect_view();
    view! { <div class="pins" class:reading=move || app.signals.settings.get().tool == NOTE aria-hidden="true">{here}</div> }.into_any()
}

pub fn list(app: App) -> AnyView {
    let notes = open_notes(app);
    let row = move |id: u64| {
        let own =
            Memo::new(move |_| notes.with(|notes| notes.iter().find(|(_, note)| note.id == id).cloned()));
        let visit = move |event: web_sys::MouseEvent| {
            release_focus(&event);
            if let Some((_, Note { frame, region, .. })) = own.get_untracked() {
                app.perform(move |ui| {
                    ui.sheet = None;
                    ui.go_to(Some(frame), None)
                });
                app.view.point_out(region, true);
            }
        };
        let detail = move || {
            let (_, note) = own.get()?;
            let frame = app.signals.structure.with(|structure| {
                structure.frame_index(note.frame).ok().filter(|_| structure.frames.len() > 1)
            });
            let parts = [
                Some(plain(&note.by)).filter(|by| !by.is_empty()),
                frame.map(|index| format!("frame {}", index + 1)),
            ];
            Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
        };
        let is_conflict = own.get_untracked().is_some_and(|(_, note)| note.conflict.is_some());
        let button = move |name: &'static str, edit: StructureEdit| {
            Button::text(name).class("outlined").on(move || app.arrange(edit.clone()))
        };
        let actions = match is_conflict {
            true => {
                let sides = [("Keep ours", Side::Ours), ("Take theirs", Side::Theirs)]
                    .map(|(name, side)| button(name, StructureEdit::Settle(id, side)));
                group("row sides", sides.into())
            }
            false => button("Done", StructureEdit::MarkNote(id, true)),
        };
        view! {
            <div class="row pinned" class:conflict=is_conflict>
                <button type="button" class="choose" on:click=visit>
                    <b>{move || own.get().map(|(number, _)| number)}</b>
                    <span>{move || own.get().map(|(_, note)| plain(&note.text))}</span>
                    <small>{detail}</small>
                </button>
                {actions}
            </div>
        }
        .into_any()
    };
    group(
        "notes",
        vec![each(move || notes.with(|notes| notes.iter().map(|(_, note)| note.id).collect()), row)],
    )
}

pub fn writing(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let typed = RwSignal::new(String::new());
    let field = view! {
        <label class="field wide">
            <span>"Note"</span>
            <input type="text" maxlength=MAX_NOTE placeholder="Make this hat red" aria-label="Note" bind:value=typed />
        </label>
    };
    let pin = Button::text("Pin")
        .class("primary")
        .disabled(move || typed.with(|typed| typed.trim().is_empty()))
        .on(move || {
            let text = typed.get_untracked().replace(char::is_control, " ");
            app.perform_in(epoch, move |ui| ui.pin_note(&text).map(|()| ui.hand_back()));
        });
    vec![
        group("fields", vec![field.into_any(), pin]),
        note("Everyone in this document sees it, and an agent gets it with its next call."),
    ]
}
