//! The dialogs that make a terrain from a template, and that put one tile in a terrain.

use super::App;
use super::sprite_dialogs::and_close;
use crate::ui::widgets::{Button, choice_for, group, name_for, names, note, number_for, picture, text, when};
use leptos::prelude::*;
use pixel_duet_core::document::{
    MAX_SIDE, Place, PlacedTile, Stack, Template, TerrainKind, TerrainMark, Tileset, has_ground, pattern_of,
};
use pixel_duet_core::edit::{DocumentEpoch, NewTerrain, StructureEdit};
use pixel_duet_core::error::plain;
use pixel_duet_core::geometry::{Point, Rect, point};

const KINDS: [&str; 2] = ["Corners, 16 tiles", "Blob, 47 tiles"];
const PREVIEW_SIDE: i32 = 256;
const WAYS: [&str; 9] =
    ["Top left", "Top", "Top right", "Left", "Middle", "Right", "Bottom left", "Bottom", "Bottom right"];

pub fn terrain(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let (usual, document) = (app.look(|ui| ui.usual_terrain()), app.document());
    let (layer, corner, [columns, rows]) = (usual.layer, document.corner(), Template::CELLS);
    let offset = usual.region.origin() - corner;
    let [left, top] = [offset.x, offset.y].map(RwSignal::new);
    let [width, height] =
        [usual.region.width() / columns, usual.region.height() / rows].map(|side| RwSignal::new(side.max(2)));
    let (name, kind, target) = (RwSignal::new(usual.name), RwSignal::new(0_usize), RwSignal::new(0_usize));
    let (maps, map_names): (Vec<_>, Vec<_>) = document
        .layers
        .iter()
        .filter(|layer| layer.tileset().is_some())
        .map(|layer| (layer.id, plain(&layer.name)))
        .unzip();
    let maps = StoredValue::new(maps);
    let wanted = move || NewTerrain {
        name: name.get().trim().into(),
        kind: TerrainKind::ALL[kind.get()],
        layer,
        region: Rect::sized(
            corner + point(left.get(), top.get()),
            columns * width.get(),
            rows * height.get(),
        ),
        map: target.get().checked_sub(1).map(|index| maps.get_value()[index]),
    };
    let sample = Memo::new(move |_| {
        app.settled.track();
        let terrain = wanted();
        app.look(|ui| ui.terrain_sample(&terrain))
    });
    let has_room = Memo::new(move |_| {
        app.settled.track();
        let terrain = wanted();
        app.look(|ui| ui.has_room_for_template(&terrain))
    });
    let template = picture("large", move || {
        app.settled.track();
        let document = app.document();
        let place = Place { frame: document.frames[0].id, layer };
        Some(Stack::from(document.picture(place)).thumbnail(wanted().region, PREVIEW_SIDE))
    });
    let island =
        when(move || sample.with(Result::is_ok), move || picture("large", move || sample.get().ok()));
    let verdict = move || match sample.get() {
        _ if has_room.get() => "Nothing is drawn there yet.".into(),
        Ok(_) => "The tiles will follow any later edit to the template.".into(),
        Err(error) => error.in_persons_words(),
    };
    let start = move || {
        Button::text("Draw a plain template").class("outlined").submits(move || {
            let terrain = untrack(wanted);
            app.perform_in(epoch, move |ui| ui.draw_template(&terrain));
        })
    };
    let make = Button::text("Make terrain")
        .class("primary")
        .disabled(move || sample.with(Result::is_err))
        .submits(move || {
            let terrain = untrack(wanted);
            and_close(app, epoch, move |ui| ui.arrange(StructureEdit::MakeTerrain(terrain.clone())));
        });
    let mut naming = vec![name_for("Name", name), choice_for("Kind", names(&KINDS), kind)];
    naming
        .extend((!map_names.is_empty()).then(|| {
            choice_for("Add the tiles to", [names(&["A new tilemap"]), map_names].concat(), target)
        }));
    vec![
        group("side-by-side", vec![template, island]),
        note(
            "A template is 5 tiles by 3: a 3×3 block of ground, and beside it 2×2 of ground around a hole. Under those go what surrounds the ground and, if you like, a second middle tile.",
        ),
        group("fields", naming),
        group(
            "fields pairs",
            vec![
                number_for("Tile width", 2..=256, width),
                number_for("Tile height", 2..=256, height),
                number_for("Left", 0..=MAX_SIDE, left),
                number_for("Top", 0..=MAX_SIDE, top),
            ],
        ),
        group("actions", vec![text("quiet grow", verdict), when(move || has_room.get(), start), make]),
    ]
}

pub fn tile_mark(app: App, epoch: DocumentEpoch) -> Vec<AnyView> {
    let Some(tileset) = app.look(|ui| ui.tileset().cloned()) else { return Vec::new() };
    let (id, number) = (tileset.id, app.signals.settings.get_untracked().tile.number);
    let old = tileset.mark(number).cloned();
    let is_marked = old.is_some();
    let start = old.unwrap_or_else(|| {
        let (name, kind) = tileset.terrains().pop().unwrap_or(("Ground", TerrainKind::default()));
        TerrainMark::new(name, kind, Some(u8::MAX))
    });
    let (name, kind) = (RwSignal::new(start.name.clone()), RwSignal::new(start.kind as usize));
    let (pattern, weight) = (RwSignal::new(start.pattern), RwSignal::new(i32::from(start.weight)));
    let toggle = move |(way, label): (Point, &'static str)| {
        let is_middle = way == point(0, 0);
        let flip = move |old: Option<u8>| match is_middle {
            true => old.xor(Some(0)),
            false => Some(old.unwrap_or(0) ^ pattern_of(|own| own == way)),
        };
        Button::text(label)
            .worded("")
            .pressed(move || pattern.get().is_some_and(|pattern| is_middle || has_ground(pattern, way)))
            .disabled(move || TerrainKind::ALL[kind.get()] == TerrainKind::Corner && way.x * way.y == 0)
            .on(move || pattern.set(flip(pattern.get_untracked())))
    };
    let art = Stack::from(app.document().tile_picture(&tileset, PlacedTile::plain(number)));
    let art = art.thumbnail(Tileset::slot(tileset.size, 0), PREVIEW_SIDE);
    let ways = Rect::between(point(-1, -1), point(1, 1)).points();
    let shape = format!("{} / {}", tileset.size[0], tileset.size[1]);
    let diagram = view! {
        <div class="pattern" role="group" aria-label="Where the ground is" style:aspect-ratio=shape>
            {picture("", move || Some(art.clone()))}{group("ways", ways.zip(WAYS).map(toggle).collect())}
        </div>
    };
    let set = move |mark: Option<TerrainMark>| {
        and_close(app, epoch, move |ui| ui.arrange(StructureEdit::MarkTile(id, number, mark.clone())))
    };
    let typed = move || {
        let new = TerrainMark::new(name.get().trim(), TerrainKind::ALL[kind.get()], pattern.get());
        TerrainMark {
            weight: weight.get() as u16,
            is_spare: start.is_spare && start.pattern == new.pattern,
            ..new
        }
    };
    vec![
        diagram.into_any(),
        note(
            "Press the parts of the tile that are ground. Of tiles that are marked alike, the brush chooses by weight.",
        ),
        group(
            "fields",
            vec![
                name_for("Terrain", name),
                choice_for("Kind", names(&KINDS), kind),
                number_for("Weight", 0..=TerrainMark::MAX_WEIGHT.into(), weight),
            ],
        ),
        group(
            "actions",
            vec![
                Button::text("Remove the mark")
                    .class("outlined")
                    .disabled(move || !is_marked)
                    .on(move || set(None)),
                Button::text("Mark").class("primary").submits(move || set(Some(untrack(typed)))),
            ],
        ),
    ]
}
