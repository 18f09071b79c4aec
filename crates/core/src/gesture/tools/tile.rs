//! The Tile tool, which places tiles on a tilemap, and the Terrain brush, which paints ground there.

use super::options::{Control, ToolOption, number, option, switch};
use super::{Descriptor, Drag, GestureResult, Press, Tool, ToolRole};
use crate::color::Color;
use crate::document::{Document, Grid, PlacedTile, TerrainInk, Tilemap};
use crate::edit::{Actor, Command, Ink, PaintOp, Request, Session, Stencil};
use crate::error;
use crate::error::Result;
use crate::geometry::{Point, Rect, point};
use crate::gesture::{Settings, TileMode};
use crate::raster::{Brush, Shape};

const LAYING: ToolOption = option(
    "Lay",
    Control::Choice {
        names: &["Freehand", "Rectangle", "Fill"],
        get: |settings| settings.laying as usize,
        set: |settings, index| {
            settings.laying = [TileMode::Freehand, TileMode::Rectangle, TileMode::Fill][index]
        },
    },
);

pub const TILE: Tool = Tool(&Descriptor {
    name: "Tile",
    keys: &["K"],
    icon: icondata_lu::LuBrickWall,
    role: ToolRole::Tiles,
    options: &[
        LAYING,
        switch("Flip X", |settings| &mut settings.tile.flip_x),
        switch("Flip Y", |settings| &mut settings.tile.flip_y),
        switch("Diagonal", |settings| &mut settings.tile.flip_diagonal),
    ],
    hint: "Right button empties, Alt picks",
    begin: |session, settings, press| {
        let value = if press.secondary { Color::EMPTY } else { settings.tile.value() };
        begin(session, settings, press, (Ok(value), Brush::PIXEL))
    },
});

pub const TERRAIN: Tool = Tool(&Descriptor {
    name: "Terrain",
    keys: &["J"],
    icon: icondata_lu::LuMountain,
    role: ToolRole::Tiles,
    options: &[
        LAYING,
        number("Cells", [1, 16], |settings| &mut settings.ground_size)
            .only(|settings| settings.laying == TileMode::Freehand),
    ],
    hint: "Right button takes ground away, Alt picks",
    begin: |session, settings, press| {
        let document = session.document();
        let tileset = document.layer(session.place.layer)?.tileset().and_then(|id| document.tileset(id).ok());
        // The chosen tile says which terrain is meant.
        let mark = tileset.and_then(|tileset| {
            tileset.mark(settings.tile.number).or_else(|| Some(tileset.marks().next()?.1))
        });
        let mark = mark.ok_or_else(|| {
            error!(NotFound, "This tilemap has no terrain. Use Make a terrain, in the menu of the layers.")
        });
        let value =
            mark.map(|mark| TerrainInk::new(&mark.name, mark.pattern.is_some() && !press.secondary).value());
        begin(
            session,
            settings,
            press,
            (value, Brush { size: settings.ground_size.clamp(1, 16), round: true }),
        )
    },
});

fn begin(
    session: &Session,
    settings: &Settings,
    press: Press,
    (value, brush): (Result<Color>, Brush),
) -> Result<Box<dyn Drag>> {
    let map = session.document().tilemap(session.place);
    if let Some(map) = map.clone().filter(|_| press.alt) {
        return Ok(Box::new(TilePick { map, at: press.at, before: settings.tile }));
    }
    session.ensure_drawable(true)?;
    let map = map.ok_or_else(|| error!(NotFound, "That layer's tileset was removed."))?;
    let trail = vec![cell_at(&map, press.at, settings.tiled)];
    Ok(Box::new(TileDrag { trail, map, value: value?, brush, settings: *settings }))
}

/// In tiled mode it is the canvas that repeats, which may end in the middle of a cell. Each copy of it counts as all the
/// cells that it touches.
fn cell_at(Tilemap { grid, canvas, .. }: &Tilemap, at: Point, is_tiled: bool) -> Point {
    if !is_tiled {
        return grid.cell_at(at);
    }
    let copy = Grid(*canvas).cell_at(at);
    let cells = grid.cells_of(*canvas);
    grid.cell_at(canvas.wrap(at)) + point(copy.x * cells.width(), copy.y * cells.height())
}

struct TilePick {
    map: Tilemap,
    at: Point,
    before: PlacedTile,
}

impl Drag for TilePick {
    fn moved(&mut self, to: Point, _shift: bool) {
        self.at = to;
    }

    fn adjust(&self, _session: &Session, settings: &mut Settings) {
        let at = if settings.tiled { self.map.canvas.wrap(self.at) } else { self.at };
        settings.tile = PlacedTile::of(self.map.cells.pixel(self.map.grid.cell_at(at)));
    }

    fn cancel(&self, settings: &mut Settings) {
        settings.tile = self.before;
    }
}

struct TileDrag {
    map: Tilemap,
    value: Color,
    brush: Brush,
    settings: Settings,
    /// In cells. Never empty.
    trail: Vec<Point>,
}

impl TileDrag {
    fn command(&self, session: &Session) -> Command {
        let first = self.trail[0];
        let last = self.trail[self.trail.len() - 1];
        let ink = Ink::Solid(self.value);
        let mark = match self.settings.laying {
            TileMode::Freehand => PaintOp::Draw(
                Shape::Path { points: self.trail.clone(), brush: self.brush, pixel_perfect: false },
                ink,
            ),
            TileMode::Rectangle => {
                PaintOp::Draw(Shape::Rectangle { rect: Rect::between(first, last), filled: true }, ink)
            }
            TileMode::Fill => PaintOp::Fill { seed: first, contiguous: true, each_side: true, ink },
        };
        let selection = session.selection_mask().map(|mask| self.map.grid.cells_under(&mask).into());
        Command::paint(
            &[session.place],
            vec![mark],
            Stencil { in_cells: true, selection, ..Stencil::default() },
        )
    }
}

impl Drag for TileDrag {
    fn moved(&mut self, to: Point, _shift: bool) {
        let cell = cell_at(&self.map, to, self.settings.tiled);
        self.trail.extend((self.trail.last() != Some(&cell)).then_some(cell));
    }

    fn draft(&mut self, session: &Session) -> Option<Document> {
        session.drafted(session.document(), self.command(session))
    }

    fn finish(&self, session: &mut Session) -> Result<GestureResult> {
        session
            .apply(Request::new(self.command(session), Actor::Person, "tiles"))
            .map(|_| GestureResult::default())
    }
}
