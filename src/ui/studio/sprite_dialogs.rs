//! The dialogs for the grid, a new tilemap and the settings of cels.

use super::App;
use crate::document::{Grid, Layer, MAX_SIDE, percent_of};
use crate::edit::{Arrangement, CelEdit, NewLayer, Opening};
use crate::error::{Result, counted};
use crate::geometry::{Rect, point};
use crate::gesture::Desk;
use crate::ui::widgets::{Button, choice_for, group, names, note, number_for};
use leptos::prelude::*;

/// The dialog stays if the deed is refused, so that the person can mend what they typed.
pub fn and_close(app: App, opening: Opening, deed: impl Fn(&mut Desk) -> Result<()> + 'static) {
    app.perform_in(opening, move |desk| deed(desk).map(|()| desk.hand_back()));
}

pub fn grid(app: App, opening: Opening) -> Vec<AnyView> {
    let document = app.document();
    let corner = if document.open { point(0, 0) } else { document.bounds.origin() };
    let Grid(cell) = document.grid.unwrap_or(Grid(Grid::USUAL.0.shifted(corner)));
    let offset =
        [(cell.left - corner.x).rem_euclid(cell.width()), (cell.top - corner.y).rem_euclid(cell.height())];
    let [width, height, left, top] = [cell.width(), cell.height(), offset[0], offset[1]].map(RwSignal::new);
    let isometric = RwSignal::new(document.isometric);
    let set = move |grid| {
        let isometric = isometric.get_untracked();
        and_close(app, opening, move |desk| {
            desk.preferences.grid = true;
            desk.arrange(Arrangement::SetGrid(grid, isometric))
        })
    };
    let typed = move || {
        Grid(Rect::sized(
            corner + point(left.get_untracked(), top.get_untracked()),
            width.get_untracked(),
            height.get_untracked(),
        ))
    };
    let slant = move || {
        isometric.update(|isometric| *isometric ^= true);
        // Two to one is the slope that pixels draw cleanly.
        if isometric.get_untracked() && width.get_untracked() == height.get_untracked() {
            height.set((width.get_untracked() / 2).max(1));
        }
    };
    let has_none = document.grid.is_none();
    vec![
        group(
            "fields",
            vec![
                number_for("Width", 1..=MAX_SIDE, width),
                number_for("Height", 1..=MAX_SIDE, height),
                number_for("Left", 0..=MAX_SIDE, left),
                number_for("Top", 0..=MAX_SIDE, top),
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

pub fn tilemap(app: App, opening: Opening) -> Vec<AnyView> {
    let (size, selected, art) = app.look(|desk| {
        let (document, place) = (desk.document(), desk.session.place);
        let selected = desk.session.selection_mask().and_then(|mask| mask.clip(document.bounds).bounds());
        (document.grid.unwrap_or(Grid::USUAL).size(), selected, document.picture(place).bounds())
    });
    let sources: Vec<_> = [("The selection", selected), ("This layer's art", art)]
        .into_iter()
        .filter(|(_, region)| region.is_some())
        .chain([("Nothing", None)])
        .collect();
    let labels: Vec<&str> = sources.iter().map(|(label, _)| *label).collect();
    let ([width, height], source) =
        (size.map(RwSignal::new), RwSignal::new(if selected.is_some() { 0 } else { sources.len() - 1 }));
    let add = move || {
        let (size, (_, region)) =
            ([width, height].map(|side| side.get_untracked()), sources[source.get_untracked()]);
        and_close(app, opening, move |desk| {
            let document = desk.document();
            // A selection says where the tiles start. Art is cut on the cells that the map will have.
            let corner = selected
                .filter(|_| region == selected)
                .map_or(if document.open { point(0, 0) } else { document.bounds.origin() }, Rect::origin);
            let art = region.map(|region| {
                (
                    document.picture(desk.session.place).into(),
                    Grid(Rect::sized(corner, size[0], size[1])).snapped(region),
                )
            });
            desk.add_layer(NewLayer::Tilemap { size, art })?;
            desk.select(&Default::default())
        });
    };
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
            "Place tiles with the Tile tool. Drawing on a tile changes it everywhere, and drawing on an empty cell makes a new one.",
        ),
        group("actions", vec![Button::text("Add tilemap").class("primary").submits(add)]),
    ]
}

pub fn cels(app: App, opening: Opening) -> Vec<AnyView> {
    let (settings, count) = app.look(|desk| {
        (
            desk.document().settings(desk.session.place),
            desk.layers_in_range().len() * desk.frames_in_range().len(),
        )
    });
    let old = [percent_of(settings.opacity).into(), settings.z_index.into()];
    let [opacity, z_index] = old.map(RwSignal::new);
    let edit = move |edits: Vec<CelEdit>| {
        and_close(app, opening, move |desk| {
            desk.arrange(Arrangement::Batch(edits.iter().map(|edit| desk.of_cels(*edit)).collect()))
        })
    };
    let apply = move || {
        let new = [opacity, z_index].map(|field| field.get_untracked());
        let edits = [CelEdit::Opacity(Layer::opacity_of(new[0] as u8)), CelEdit::ZIndex(new[1] as i16)];
        edit((0..2).filter(|index| new[*index] != old[*index]).map(|index| edits[index]).collect());
    };
    vec![
        group(
            "fields",
            vec![
                number_for("Opacity, %", 0..=100, opacity),
                number_for("Z-index", i16::MIN.into()..=i16::MAX.into(), z_index),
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
                    .on(move || and_close(app, opening, Desk::clear_cels)),
                Button::text("Apply").class("primary").submits(apply),
            ],
        ),
    ]
}
