//! The tiles of the person's tilemap layer. Only a page of them exists as elements.

use super::App;
use super::bars::buttons;
use crate::ui::widgets::{Button, each, group, note, picture, release_focus, text, when};
use icondata_lu::{LuChevronLeft, LuChevronRight};
use leptos::prelude::*;
use pixel_duet_core::document::{PlacedTile, Stack, Tileset};
use pixel_duet_core::error::counted;
use pixel_duet_core::gesture::actions::Bar;
use pixel_duet_core::gesture::tools::{TERRAIN, TILE};

const PAGE: u32 = 120;
const THUMBNAIL_SIDE: i32 = 64;

pub fn tiles(app: App) -> AnyView {
    let tileset = Memo::new(move |_| {
        app.signals.structure.track();
        app.settled.track();
        app.signals.place.track();
        app.look(|ui| ui.tileset().cloned())
    });
    when(
        move || tileset.with(Option::is_some),
        move || panel(app, Memo::new(move |_| tileset.get().unwrap_or_default())),
    )
}

fn panel(app: App, tileset: Memo<Tileset>) -> AnyView {
    let count = Memo::new(move |_| tileset.with(|tileset| tileset.count.saturating_sub(1)));
    let chosen = Memo::new(move |_| app.signals.settings.get().tile.number);
    let wanted = RwSignal::new(0);
    let last_page = move || count.get().saturating_sub(1) / PAGE;
    Effect::new(move |_| wanted.set(chosen.get().saturating_sub(1) / PAGE));
    let page = move || wanted.get().min(last_page());
    let turn = move |icon, name, by: i32| {
        Button::icon(icon, name)
            .disabled(move || page().checked_add_signed(by).is_none_or(|next| next > last_page()))
            .on(move || wanted.set(untrack(page).saturating_add_signed(by)))
    };
    let mut heading = vec![
        text("quiet grow", move || {
            tileset.with(|tileset| {
                format!("{}, {}×{}", counted(count.get() as usize, "tile"), tileset.size[0], tileset.size[1])
            })
        }),
        when(
            move || last_page() > 0,
            move || {
                vec![turn(LuChevronLeft, "Earlier tiles", -1), turn(LuChevronRight, "Later tiles", 1)]
                    .into_any()
            },
        ),
    ];
    heading.extend(buttons(app, Bar::Tiles));
    let listed = each(
        move || (page() * PAGE + 1..=count.get().min((page() + 1) * PAGE)).map(u64::from).collect(),
        move |number| tile(app, tileset, chosen, number as u32),
    );
    view! {
        <div class="tiles">
            {group("row", heading)}
            <div class="tile-list scrolls" role="group" aria-label="Tiles">
                {when(move || count.get() == 0, || note("Draw on an empty cell to make a tile."))}
                {listed}
            </div>
        </div>
    }
    .into_any()
}

fn tile(app: App, tileset: Memo<Tileset>, chosen: Memo<u32>, number: u32) -> AnyView {
    let drawn = StoredValue::new(None);
    let thumbnail = picture("", move || {
        app.settled.track();
        let tileset = Some(tileset.get()).filter(|tileset| number < tileset.count)?;
        let picture = app.document().tile_picture(&tileset, PlacedTile::plain(number));
        (drawn.try_update_value(|drawn| drawn.replace(picture.id()))? != Some(picture.id()))
            .then(|| Stack::from(picture).thumbnail(Tileset::slot(tileset.size, 0), THUMBNAIL_SIDE))
    });
    view! {
        <button
            type="button"
            class="tile"
            aria-label=format!("Tile {number}")
            title=format!("Tile {number}")
            aria-pressed=move || (chosen.get() == number).to_string()
            on:click=move |event| {
                release_focus(&event);
                let is_terrain = tileset.with_untracked(|tileset| tileset.mark(number).is_some());
                app.adjust(|settings| {
                    settings.tile.number = number;
                    settings.tool = if is_terrain && settings.tool == TERRAIN { TERRAIN } else { TILE };
                });
            }
        >
            {thumbnail}
        </button>
    }
    .into_any()
}
