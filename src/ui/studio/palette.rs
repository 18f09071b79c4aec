//! The document's swatches, and recent colours.

use super::App;
use super::bars::{buttons, menu_button};
use pixel_duet_core::color::Color;

use crate::ui::widgets::{Button, each, group, release_focus, reorderable, reveal_soon, text, when};
use icondata_lu::LuChevronDown;
use leptos::prelude::*;
use pixel_duet_core::edit::Menu;
use pixel_duet_core::gesture::actions::Bar;
use pixel_duet_core::gesture::arrow;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, KeyboardEvent};

const COLUMNS: i32 = 8;

pub fn palette(app: App) -> AnyView {
    let colors = Memo::new(move |_| app.signals.structure.get().palette.clone());
    let current = app.signals.swatch;

    Effect::new(move |previous: Option<()>| {
        if current.get().is_some() && previous.is_some() {
            reveal_soon(".swatches.scrolls [aria-pressed=true]");
        }
    });
    let move_swatch = move |from: usize, to: usize| app.perform(move |ui| ui.move_swatch(from, Some(to)));
    let swatches = each(
        move || (0..colors.with(Vec::len) as u64).collect(),
        move |index| {
            let index = index as usize;
            let color =
                Signal::derive(move || colors.with(|colors| colors.get(index).copied().unwrap_or_default()));
            let swatch =
                swatch(app, color, Some(index), Signal::derive(move || current.get().unwrap_or(0) == index));
            reorderable("slot", move || index, move |to| move_swatch(index, to), vec![swatch])
        },
    );
    let recent = each(
        || (0..app.signals.recent_colors.with(Vec::len) as u64).collect(),
        move |index| {
            let color = Signal::derive(move || {
                app.signals
                    .recent_colors
                    .with(|recent| recent.get(index as usize).copied().unwrap_or_default())
            });
            group("slot", vec![swatch(app, color, None, Signal::stored(index == 0))])
        },
    );
    let mut actions = vec![menu_button(app, Menu::Palette, "presets", LuChevronDown, true)];
    actions.extend(buttons(app, Bar::Palette));
    let choosing = move || {
        let done = Button::text("Done").class("primary");
        group(
            "row choosing",
            vec![
                text("grow", || "Choosing a ramp".into()),
                done.on(|| app.update_ui(|ui| ui.picks_ramp = false)),
            ],
        )
    };
    let key_down = move |event: KeyboardEvent| {
        // With Shift, the colour goes along.
        if let Some((from, to)) = step_focus(&event).filter(|_| event.shift_key()) {
            move_swatch(from, to);
        }
    };
    view! {
        <div class="palette">
            {group("row", actions)}
            {when(move || app.signals.picks_ramp.get(), choosing)}
            <div class="swatches scrolls" role="group" aria-label="Palette colours" on:keydown=key_down>{swatches}</div>
            <div class="row recent">
                {text("quiet", || "Recent".into())}
                <div class="swatches" role="group" aria-label="Recent colours" on:keydown=|event| _ = step_focus(&event)>{recent}</div>
            </div>
        </div>
    }
    .into_any()
}

/// A grid is one Tab stop, and the arrows move within it. Returns from which position to which.
fn step_focus(event: &KeyboardEvent) -> Option<(usize, usize)> {
    let step = arrow(&event.key())?;
    event.prevent_default();
    let distance = step.x + step.y * COLUMNS;
    let next = |slot: Element, _| {
        if distance < 0 { slot.previous_element_sibling() } else { slot.next_element_sibling() }
    };
    let from = event_target::<Element>(event).parent_element()?;
    let to = (0..distance.abs()).try_fold(from.clone(), next)?;
    to.first_element_child()?.unchecked_into::<HtmlElement>().focus().ok()?;
    let index = |slot: Element| slot.get_attribute("data-index")?.parse().ok();
    index(from).zip(index(to))
}

/// `index` is its position in the palette, if it is in that.
fn swatch(app: App, color: Signal<Color>, index: Option<usize>, tabbable: Signal<bool>) -> AnyView {
    let is_chosen = move || {
        if index.is_some() {
            app.signals.swatch.get() == index
        } else {
            app.signals.settings.get().primary == color.get()
        }
    };
    let name = move || color.get().to_string();
    view! {
        <button
            type="button"
            class="swatch"
            class:in-ramp=move || index.is_some() && app.signals.ramp.with(|ramp| ramp.contains(&color.get()))
            aria-label=name
            title=name
            aria-pressed=move || is_chosen().to_string()
            tabindex=move || if tabbable.get() { "0" } else { "-1" }
            style=("--color", name)
            on:click=move |event| {
                release_focus(&event);
                match index {
                    Some(index) if event.shift_key() => app.update_ui(|ui| ui.ramp_to(index)),
                    Some(index) => app.update_ui(|ui| ui.choose_swatch(index)),
                    None => app.adjust(|settings| settings.primary = color.get_untracked()),
                }
            }
            on:contextmenu=move |event| {
                event.prevent_default();
                app.adjust(|settings| settings.secondary = color.get_untracked());
            }
        ></button>
    }
    .into_any()
}
