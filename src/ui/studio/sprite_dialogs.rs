//! The dialogs for the grid, a new tilemap, the settings of cels and user text.

use super::App;
use crate::ui::widgets::{Button, LiveNumber, choice_for, group, names, note, number_for, value_of};
use leptos::prelude::*;
use pixel_duet_core::document::{Grid, Layer, MAX_SIDE, percent_of};
use pixel_duet_core::edit::{CelEdit, DocumentEpoch, NewLayer, StructureEdit, TextOwner};
use pixel_duet_core::error::{Result, counted, plain};
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::gesture::EditorUi;
use std::collections::BTreeMap;

/// The dialog stays if the operation is refused, so that the person can mend what they typed.
pub fn and_close(app: App, epoch: DocumentEpoch, operation: impl Fn(&mut EditorUi) -> Result<()> + 'static) {
    app.perform_in(epoch, move |ui| operation(ui).map(|()| ui.hand_back()));
}

pub fn grid(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let document = app.document();
    let measure = move |index: usize| {
        LiveNumber::new(move || {
            let grid = app.signals.structure.get().grid;
            let corner = app.document().corner();
            let Grid(cell) = grid.unwrap_or(Grid(Grid::USUAL.0.shifted(corner)));
            let offset = cell.origin() - corner;
            [
                cell.width(),
                cell.height(),
                offset.x.rem_euclid(cell.width()),
                offset.y.rem_euclid(cell.height()),
            ][index]
        })
    };
    let [width, height, left, top] = [0, 1, 2, 3].map(measure);
    let isometric = RwSignal::new(document.isometric);
    let set = move |grid| {
        let isometric = isometric.get_untracked();
        and_close(app, epoch, move |ui| {
            ui.preferences.grid = true;
            ui.arrange(StructureEdit::SetGrid(grid, isometric))
        })
    };
    let typed = move || {
        Grid(Rect::sized(
            app.document().corner() + point(left.value(), top.value()),
            width.value(),
            height.value(),
        ))
    };
    let slant = move || {
        isometric.update(|isometric| *isometric ^= true);
        // Two to one is the slope that pixels draw cleanly.
        if isometric.get_untracked() && width.value() == height.value() {
            height.set((width.value() / 2).max(1));
        }
    };
    let has_none = document.grid.is_none();
    vec![
        group(
            "fields",
            vec![
                width.field("Width", 1..=MAX_SIDE),
                height.field("Height", 1..=MAX_SIDE),
                left.field("Left", 0..=MAX_SIDE),
                top.field("Top", 0..=MAX_SIDE),
                Button::text("Isometric").class("chip").pressed(move || isometric.get()).on(slant),
            ],
        ),
        note("The grid is saved with the document. Snap to grid keeps shapes, selections and moves to it."),
        group(
            "actions",
            vec![
                Button::text("Remove the grid")
                    .class("outlined")
                    .disabled(move || has_none)
                    .on(move || set(None)),
                Button::text("Set grid").class("primary").submits(move || set(Some(typed()))),
            ],
        ),
    ]
}

pub fn tilemap(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let (size, selected, art) = app.look(|ui| {
        let document = ui.document();
        let place = ui.session.place;
        let selected = ui.session.selection_mask().and_then(|mask| mask.clip(document.bounds).bounds());
        (document.grid.unwrap_or(Grid::USUAL).size(), selected, document.picture(place).bounds())
    });
    let sources: Vec<_> = [("The selection", selected), ("This layer's art", art)]
        .into_iter()
        .filter(|(_, region)| region.is_some())
        .chain([("Nothing", None)])
        .collect();
    let labels: Vec<&str> = sources.iter().map(|(label, _)| *label).collect();
    let [width, height] = size.map(RwSignal::new);
    let source = RwSignal::new(if selected.is_some() { 0 } else { sources.len() - 1 });
    let add = move || {
        let size = [width, height].map(|side| side.get_untracked());
        let (_, region) = sources[source.get_untracked()];
        and_close(app, epoch, move |ui| {
            let document = ui.document();
            // A selection says where the tiles start. Art is cut on the cells that the map will have.
            let corner = selected.filter(|_| region == selected).map_or(document.corner(), Rect::origin);
            let art = region.map(|region| {
                (
                    document.picture(ui.session.place).into(),
                    Grid(Rect::sized(corner, size[0], size[1])).snapped(region),
                )
            });
            ui.add_layer(NewLayer::Tilemap { size, art })?;
            ui.select(&Default::default())
        });
    };
    let own_map = app.look(|ui| ui.tileset().map(|_| ui.session.place.layer));
    let share = own_map.map(|map| {
        Button::text("Use this map's tiles")
            .class("outlined")
            .on(move || and_close(app, epoch, move |ui| ui.add_layer(NewLayer::SharingTiles(map))))
    });
    vec![
        group(
            "fields",
            vec![
                number_for("Tile width", 1..=MAX_SIDE, width),
                number_for("Tile height", 1..=MAX_SIDE, height),
                choice_for("Cut tiles from", names(&labels), source),
            ],
        ),
        note(
            "The map starts empty: place tiles with the Tile tool. Drawing on a tile changes it everywhere, and drawing on an empty cell makes a new one.",
        ),
        group("actions", vec![share.into_any(), Button::text("Add tilemap").class("primary").submits(add)]),
    ]
}

pub fn cels(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let count = app.look(|ui| ui.layers_in_range().len() * ui.frames_in_range().len());
    let settings = move || app.signals.structure.get().settings(app.signals.place.get());
    let opacity = LiveNumber::new(move || percent_of(settings().opacity).into());
    let z_index = LiveNumber::new(move || settings().z_index.into());
    let edit = move |edits: Vec<CelEdit>| {
        and_close(app, epoch, move |ui| {
            ui.arrange(StructureEdit::Batch(edits.iter().map(|edit| ui.of_cels(*edit)).collect()))
        })
    };
    let apply = move || {
        let opacity = opacity.typed().map(|percent| CelEdit::Opacity(Layer::opacity_of(percent as u8)));
        edit(
            opacity
                .into_iter()
                .chain(z_index.typed().map(|z_index| CelEdit::ZIndex(z_index as i16)))
                .collect(),
        );
    };
    vec![
        group(
            "fields",
            vec![
                opacity.field("Opacity, %", 0..=100),
                z_index.field("Z-index", i16::MIN.into()..=i16::MAX.into()),
            ],
        ),
        note(
            "A cel is one layer in one frame. Its z-index draws it that many layers higher, in that frame alone.",
        ),
        group(
            "actions",
            vec![
                Button::text(format!("Clear {}", counted(count, "cel")))
                    .class("outlined")
                    .on(move || and_close(app, epoch, EditorUi::clear_cels)),
                Button::text("Apply").class("primary").submits(apply),
            ],
        ),
    ]
}

pub fn user_text(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let document = app.document();
    // Only what the person has typed in is applied, since others may change the rest meanwhile.
    let typed = StoredValue::new(BTreeMap::new());
    let field = |(index, (label, owner)): (usize, (String, TextOwner))| {
        view! {
            <label class="field user-text">
                <span>{plain(&label)}</span>
                <textarea rows="2" spellcheck="false" prop:value=owner.text(&document)
                    on:input=move |event| typed.update_value(|typed| _ = typed.insert(index, (owner, value_of(&event))))></textarea>
            </label>
        }
        .into_any()
    };
    let apply = move || {
        let texts = typed.get_value();
        and_close(app, epoch, move |ui| {
            ui.arrange(StructureEdit::all(
                texts.values().map(|(owner, text)| StructureEdit::SetText(*owner, text.clone())).collect(),
            ))
        });
    };
    vec![
        note(
            "Text for your game to read, such as a hit frame or an event. It is saved in the .aseprite file, and goes into a sheet's JSON.",
        ),
        group("fields", app.look(EditorUi::text_owners).into_iter().enumerate().map(field).collect()),
        group("actions", vec![Button::text("Apply").class("primary").submits(apply)]),
    ]
}
