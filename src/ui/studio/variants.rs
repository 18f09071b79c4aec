//! Choosing the variant that the canvas shows, and editing its colours.

use super::App;
use crate::platform::browser::after;
use crate::ui::widgets::{Button, choice, group, live, name_for, note, slider, value_of, when};
use icondata_lu::LuTrash2;
use leptos::prelude::*;
use pixel_duet_core::color::{Adjustment, Color, Tone};
use pixel_duet_core::document::{MAX_SWAPS, Swaps, unused_name};
use pixel_duet_core::edit::{DocumentEpoch, StructureEdit, art_colors};
use pixel_duet_core::error::plain;
use pixel_duet_core::gesture::EditorUi;

/// It is there only if the sprite has variants.
pub fn chooser(
    app: App,
    label: &'static str,
    get: impl Fn() -> Option<String> + Copy + Send + Sync + 'static,
    set: impl Fn(Option<String>) + Copy + Send + Sync + 'static,
) -> AnyView {
    let names = Memo::new(move |_| Vec::from_iter(app.signals.structure.get().variants.keys().cloned()));
    live(move || {
        let options =
            Vec::from_iter(["Original".into()].into_iter().chain(names.get().iter().map(|name| plain(name))));
        let chosen = move || {
            get()
                .and_then(|name| names.get().iter().position(|own| *own == name))
                .map_or(0, |index| index + 1)
        };
        let choose = move |index: usize| {
            set(index.checked_sub(1).and_then(|index| names.get_untracked().get(index).cloned()))
        };
        (options.len() > 1).then(|| untrack(|| choice(label, options, chosen, choose))).into_any()
    })
}

pub fn canvas_chooser(app: App, label: &'static str) -> AnyView {
    chooser(app, label, move || app.signals.variant.get(), move |name| app.update_ui(|ui| ui.variant = name))
}

pub fn dialog(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let free_name = move || unused_name("Variant", |name| app.document().variants.contains_key(name));
    let name = RwSignal::new(free_name());
    // A new one starts as the one that shows. One that exists is only shown.
    let add = move || {
        let typed = name.get_untracked().trim().to_owned();
        app.perform_in(epoch, move |ui| {
            let variants = &ui.document().variants;
            let swaps = variants.get(&typed).or(ui.variant.as_ref().and_then(|shown| variants.get(shown)));
            ui.arrange(StructureEdit::SetVariant(typed.clone(), Some(swaps.cloned().unwrap_or_default())))?;
            ui.variant = Some(typed.clone());
            Ok(())
        });
        after(0, move || _ = name.try_set(free_name()));
    };
    let remove = Button::icon(LuTrash2, "Remove this variant")
        .single()
        .disabled(move || app.signals.variant.with(Option::is_none));
    let remove = remove.on(move || {
        app.signals
            .variant
            .get_untracked()
            .into_iter()
            .for_each(|name| app.arrange(StructureEdit::SetVariant(name, None)))
    });
    let has_some = move || !app.signals.structure.get().variants.is_empty();
    let body = vec![
        when(
            move || !has_some(),
            || {
                note(
                    "A variant is this sprite in other colours, such as a red and a blue slime. An edit to the art reaches them all.",
                )
            },
        ),
        group(
            "fields",
            vec![name_for("New variant", name), Button::text("Add").class("outlined").single().submits(add)],
        ),
        group("row variant-choice", vec![canvas_chooser(app, "Shown"), remove]),
        live(move || app.signals.variant.get().map(|name| untrack(|| swaps_of(app, name))).into_any()),
    ];
    let done = Button::text("Done").class("outlined").on(move || app.update_ui(EditorUi::hand_back));
    vec![group("previewing", body), group("actions", vec![done])]
}

fn swaps_of(app: App, name: String) -> AnyView {
    let colors = Vec::from_iter(
        art_colors(&app.document())
            .unwrap_or_default()
            .into_iter()
            .filter(|color| !color.is_empty())
            .take(MAX_SWAPS),
    );
    if colors.is_empty() {
        return note("Draw something first. Its colours will be listed here.");
    }
    let (name, listed) = (StoredValue::new(name), StoredValue::new(colors.clone()));
    let swaps = Memo::new(move |_| {
        app.signals.structure.get().variants.get(&name.get_value()).cloned().unwrap_or_default()
    });
    let set = move |swaps: Swaps, is_final: bool| {
        app.update_ui(|ui| ui.try_out(StructureEdit::SetVariant(name.get_value(), Some(swaps)), is_final))
    };
    // The slider turns the colours from where they were when it was last at rest.
    let turned = RwSignal::new(0);
    let turn = move |hue: i32, is_final: bool| {
        let tone = Adjustment::Tone(Tone { hue: hue - turned.get_untracked(), ..Tone::default() });
        let mut swaps = swaps.get_untracked();
        for color in listed.get_value() {
            swaps.insert(color, tone.apply(swaps.get(&color).copied().unwrap_or(color)));
        }
        set(swaps, is_final);
        if is_final {
            turned.set(hue);
        }
    };
    let pair = move |from: Color| {
        let change = move |event: web_sys::Event, is_final: bool| {
            let mut swaps = swaps.get_untracked();
            swaps.extend(Color::parse(&value_of(&event)).map(|to| (from, to.with_alpha(from.alpha()))));
            set(swaps, is_final);
        };
        view! {
            <label title=from.to_string()>
                <span class="swatch" style=("--color", from.to_string())></span>
                <input type="color" aria-label=format!("In place of {from}")
                    prop:value=move || swaps.with(|swaps| swaps.get(&from).unwrap_or(&from).with_alpha(255).to_string())
                    on:input=move |event| change(event, false) on:change=move |event| change(event, true) />
            </label>
        }
        .into_any()
    };
    vec![
        group("swaps scrolls", colors.into_iter().map(pair).collect()),
        slider("Hue", -180..=180, move || turned.get(), turn),
    ]
    .into_any()
}
