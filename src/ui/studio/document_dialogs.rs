//! The dialogs for a new document and the canvas size.

use super::App;
use crate::ui::widgets::{Button, LiveNumber, choice_for, group, name_for, names, note, number_for};
use leptos::prelude::*;
use pixel_duet_core::document::{Document, MAX_SIDE};
use pixel_duet_core::edit::{DocumentEpoch, StructureEdit};
use pixel_duet_core::ensure;
use pixel_duet_core::geometry::{Rect, point};

const PRESET_SIZES: [(i32, i32); 6] = [(16, 16), (32, 32), (64, 64), (128, 128), (256, 256), (320, 180)];
const ANCHORS: [&str; 9] =
    ["Top left", "Top", "Top right", "Left", "Centre", "Right", "Bottom left", "Bottom", "Bottom right"];

/// A new sprite's width and height, their fields, and buttons for usual sizes.
pub fn size_fields() -> ([RwSignal<i32>; 2], [AnyView; 2], AnyView) {
    let width = RwSignal::new(32);
    let height = RwSignal::new(32);
    let preset = move |(wide, high): (i32, i32)| {
        Button::text(format!("{wide}×{high}"))
            .class("chip")
            .pressed(move || (width.get(), height.get()) == (wide, high))
            .on(move || {
                width.set(wide);
                height.set(high);
            })
    };
    let fields = [number_for("Width", 1..=MAX_SIDE, width), number_for("Height", 1..=MAX_SIDE, height)];
    ([width, height], fields, group("row wrap", PRESET_SIZES.map(preset).into()))
}

pub fn new_document(app: App) -> Vec<AnyView> {
    let name = RwSignal::new("Untitled".to_owned());
    let ([width, height], fields, presets) = size_fields();
    let sized = move || {
        let bounds = Rect::sized(point(0, 0), width.get_untracked(), height.get_untracked());
        app.add_document(Document::new(name.get_untracked().trim(), bounds));
    };
    let open = move || app.add_document(Document::open_canvas(name.get_untracked().trim()));
    vec![
        group("fields", [name_for("Name", name)].into_iter().chain(fields).collect()),
        presets,
        group(
            "actions",
            vec![
                Button::text("Open canvas, 1024×1024").class("outlined").on(open),
                Button::text("Create").class("primary").submits(sized),
            ],
        ),
    ]
}

pub fn resize(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let [width, height] = [Rect::width, Rect::height]
        .map(|side| LiveNumber::new(move || side(app.signals.structure.get().bounds)));
    let anchor = RwSignal::new(ANCHORS.len() / 2);
    let seen = app.document().bounds;
    let apply = move || {
        let width = width.value();
        let height = height.value();
        let anchor = anchor.get_untracked() as i32;
        app.perform_in(epoch, move |ui| {
            let old = ui.document().bounds;
            let was_no_crop = (seen.width()..old.width()).contains(&width)
                || (seen.height()..old.height()).contains(&height);
            ensure!(
                !was_no_crop || ui.session.consented,
                NeedsConsent,
                "The canvas has grown to {}×{} meanwhile, so this will crop it.",
                old.width(),
                old.height()
            );
            let shift =
                point((old.width() - width) * (anchor % 3) / 2, (old.height() - height) * (anchor / 3) / 2);
            ui.arrange(StructureEdit::Resize(Rect::sized(old.origin() + shift, width, height)))?;
            ui.hand_back();
            Ok(())
        });
    };
    let fields = vec![
        width.field("Width", 1..=MAX_SIDE),
        height.field("Height", 1..=MAX_SIDE),
        choice_for("Anchor", names(&ANCHORS), anchor),
    ];
    vec![
        group("fields", fields),
        note("The art is not scaled. Undo brings back whatever is cropped."),
        group("actions", vec![Button::text("Resize").class("primary").submits(apply)]),
    ]
}
