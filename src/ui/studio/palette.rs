//! The document's swatches, and recent colours.

use super::keyboard::arrow;
use super::{App, reorderable};
use crate::color::Color;
use crate::document::palettes::PRESETS;
use crate::edit::Arrangement;
use crate::gesture::Shortcut;
use crate::ui::widgets::{Button, choice, each, group, release_focus, text, when};
use icondata_lu::{LuMinus, LuPlus};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent};

const COLUMNS: i32 = 8;

pub fn palette(app: App) -> AnyView {
    let colors = Memo::new(move |_| app.structure.get().palette.clone());
    let current = Memo::new(move |_| {
        colors.with(|colors| colors.iter().position(|color| *color == app.settings.get().primary))
    });
    let edit = move |change: &dyn Fn(&mut Vec<Color>)| {
        let mut changed = colors.get_untracked();
        change(&mut changed);
        app.arrange(Arrangement::SetPalette(changed));
    };
    let mut menu = vec!["Presets and files".to_owned()];
    menu.extend(
        PRESETS
            .iter()
            .map(|preset| preset.name)
            .chain(["Open a palette file…", "Save as .gpl", "Save as .hex"])
            .map(String::from),
    );
    let chosen = move |index: usize| match index
        .checked_sub(1)
        .map(|index| PRESETS.get(index).ok_or_else(|| index - PRESETS.len()))
    {
        Some(Ok(preset)) => app.arrange(Arrangement::SetPalette(preset.colors())),
        Some(Err(0)) => app.perform(Shortcut::Open),
        Some(Err(action)) => app.export_palette(action == 1),
        None => {}
    };
    let add =
        Button::icon(LuPlus, "Add this colour to the palette").disabled(move || current.get().is_some());
    let remove = Button::icon(LuMinus, "Remove this colour from the palette")
        .disabled(move || current.get().is_none());
    let actions = vec![
        choice("Palette", menu, || 0, chosen),
        add.on(move || edit(&|colors| colors.push(app.settings.get_untracked().primary))),
        remove.on(move || {
            edit(&|colors| {
                if let Some(index) = current.get_untracked() {
                    colors.remove(index);
                }
            })
        }),
    ];
    let swatches = each(
        move || (0..colors.with(Vec::len) as u64).collect(),
        move |index| {
            let index = index as usize;
            let moved = move |from: usize, to: usize| {
                edit(&|colors| {
                    if from.max(to) < colors.len() {
                        let color = colors.remove(from);
                        colors.insert(to, color);
                    }
                });
            };
            let color =
                Signal::derive(move || colors.with(|colors| colors.get(index).copied().unwrap_or_default()));
            reorderable(
                "slot",
                move || index,
                moved,
                vec![swatch(app, color, Signal::derive(move || current.get().unwrap_or(0) == index))],
            )
        },
    );
    let recent = move || {
        let swatches = each(
            || (0..app.recent_colors.with(Vec::len) as u64).collect(),
            move |index| {
                let color = Signal::derive(move || {
                    app.recent_colors.with(|recent| recent.get(index as usize).copied().unwrap_or_default())
                });
                group("slot", vec![swatch(app, color, Signal::derive(move || index == 0))])
            },
        );
        group("row recent", vec![text("quiet", || "Recent".into()), grid("Recent colours", swatches)])
    };
    group(
        "palette",
        vec![
            group("row", actions),
            grid("Palette colours", swatches),
            when(|| app.recent_colors.with(|recent| !recent.is_empty()), recent),
        ],
    )
}

/// One Tab stop; the arrows move within it.
fn grid(label: &'static str, swatches: AnyView) -> AnyView {
    let step = |event: KeyboardEvent| -> Option<()> {
        let step = arrow(&event.key())?;
        event.prevent_default();
        let distance = step.x + step.y * COLUMNS;
        let next = |slot: Element, _| {
            if distance < 0 { slot.previous_element_sibling() } else { slot.next_element_sibling() }
        };
        let slot = (0..distance.abs()).try_fold(event_target::<Element>(&event).parent_element()?, next)?;
        slot.first_element_child()?.unchecked_into::<HtmlElement>().focus().ok()
    };
    view! { <div class="swatches" role="group" aria-label=label on:keydown=move |event| step(event).unwrap_or_default()>{swatches}</div> }.into_any()
}

fn swatch(app: App, color: Signal<Color>, tabbable: Signal<bool>) -> AnyView {
    let name = move || color.get().to_string();
    view! {
        <button
            type="button"
            class="swatch"
            aria-label=name
            title=name
            aria-pressed=move || (app.settings.get().primary == color.get()).to_string()
            tabindex=move || if tabbable.get() { "0" } else { "-1" }
            style=("--color", name)
            on:click=move |event| {
                release_focus(&event);
                app.adjust(|settings| settings.primary = color.get_untracked());
            }
            on:contextmenu=move |event| {
                event.prevent_default();
                app.adjust(|settings| settings.secondary = color.get_untracked());
            }
        ></button>
    }
    .into_any()
}
