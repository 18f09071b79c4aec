//! An effect's settings. The canvas shows what they would do.

use super::App;
use super::sprite_dialogs::and_close;
use crate::ui::widgets::{Button, choice, color_among, group, names, note, number, slider, text};
use leptos::prelude::*;
use pixel_duet_core::color::Color;
use pixel_duet_core::edit::{DocumentEpoch, ImageEffect as Kind, art_colors};
use pixel_duet_core::gesture::{EffectScope, EffectSettings};

const SCOPES: [EffectScope; 3] = [EffectScope::Cel, EffectScope::Range, EffectScope::Everything];
const MAX_OFFSET: i32 = 256;
const MAX_CHOICES: usize = 256;

/// The person's two colours, and then others.
fn choices(own: [Color; 2], others: &[Color]) -> Vec<Color> {
    let mut colors = Vec::new();
    for color in own.iter().chain(others.iter().take(MAX_CHOICES)).chain(&[Color::EMPTY]) {
        colors.extend((!colors.contains(color)).then_some(*color));
    }
    colors
}

pub fn effect(app: App, epoch: DocumentEpoch, kind: Kind) -> Vec<AnyView> {
    let start = app.look(|ui| ui.tuning(kind));
    let document = app.document();
    let tuning = RwSignal::new(start);
    let change = move |is_final: bool, change: &dyn Fn(&mut EffectSettings)| {
        tuning.update(change);
        app.update_ui(|ui| ui.preview_effect(kind, tuning.get_untracked(), !is_final));
    };
    crate::platform::browser::after(0, move || _ = tuning.try_get_untracked().map(|_| change(true, &|_| ())));
    let color = move |label, index: usize, others: &[Color]| {
        let set = move |color| change(true, &|tuning| tuning.colors[index] = color);
        color_among(label, &choices(start.colors, others), move || tuning.get().colors[index], set)
    };
    let switch = move |label: &'static str, field: fn(&mut EffectSettings) -> &mut bool| {
        Button::text(label)
            .class("chip")
            .pressed(move || *field(&mut tuning.get()))
            .on(move || change(true, &|tuning| *field(tuning) ^= true))
    };
    let offset = move |label, field: fn(&mut EffectSettings) -> &mut i32| {
        number(
            label,
            -MAX_OFFSET..=MAX_OFFSET,
            move || *field(&mut tuning.get()),
            move |value| change(true, &|tuning| *field(tuning) = value),
        )
    };
    let level = move |label, most: i32, field: fn(&mut EffectSettings) -> &mut i32| {
        let get = move || *field(&mut tuning.get());
        let set = move |value, is_final| change(is_final, &|tuning| *field(tuning) = value);
        group(
            "row level",
            vec![slider(label, -most..=most, get, set), text("quiet", move || get().to_string())],
        )
    };
    let palette = &document.palette[..];
    let mut body = match kind {
        Kind::Outline => vec![
            color("Colour", 0, palette),
            group(
                "row wrap",
                vec![
                    switch("Inside", |tuning| &mut tuning.inside),
                    switch("Corners", |tuning| &mut tuning.corners),
                ],
            ),
        ],
        Kind::Shadow => vec![
            color("Colour", 0, palette),
            group(
                "fields",
                vec![
                    offset("Right", |tuning| &mut tuning.offset.x),
                    offset("Down", |tuning| &mut tuning.offset.y),
                ],
            ),
        ],
        Kind::Bevel => vec![color("Light", 0, palette), color("Dark", 1, palette)],
        Kind::Replace => {
            vec![color("Replace", 0, &art_colors(&document).unwrap_or_default()), color("With", 1, palette)]
        }
        Kind::Tone => vec![
            level("Hue", 180, |tuning| &mut tuning.tone.hue),
            level("Saturation", 100, |tuning| &mut tuning.tone.saturation),
            level("Brightness", 100, |tuning| &mut tuning.tone.brightness),
            level("Contrast", 100, |tuning| &mut tuning.tone.contrast),
        ],
        Kind::Reduce => vec![note("Each pixel becomes the nearest colour of the palette.")],
    };
    let has_edges = matches!(kind, Kind::Outline | Kind::Shadow | Kind::Bevel);
    let by_tile = || group("row", vec![switch("Within each tile", |tuning| &mut tuning.by_tile)]);
    body.extend((has_edges && app.signals.grid.get_untracked().is_some()).then(by_tile));
    body.extend(app.signals.has_selection.get_untracked().then(|| note("Only the selection changes.")));
    let scope = choice(
        "On",
        names(&["This cel", "The range", "Everything"]),
        move || tuning.get().scope as usize,
        move |index| change(true, &|tuning| tuning.scope = SCOPES[index]),
    );
    let apply = move || {
        let tuning = tuning.get_untracked();
        and_close(app, epoch, move |ui| ui.apply_effect(kind, tuning));
    };
    vec![
        group("previewing", body),
        group("actions", vec![scope, Button::text("Apply").class("primary").submits(apply)]),
    ]
}
