//! Tilesets, and the picture that a cel of tile numbers makes with one.

use super::tile::content_id;
use super::{Cel, ContentId, Document, IdList, MAX_SIDE, Place, PreservedData, TerrainMark, check_name};
use crate::color::Color;
use crate::ensure;
use crate::error::Result;
use crate::geometry::{COORDINATE_LIMIT, Mask, Point, Rect, Span, point};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

pub const MAX_TILESETS: usize = 256;
const MAX_TILES: i32 = 1 << 16;
/// Tiles lie in rows of about this many pixels.
const SHEET_WIDTH: i32 = 1024;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TilesetId(pub u64);

/// Its pixels are a cel of their own, the sheet. Tile 0 is the empty one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tileset {
    pub id: TilesetId,
    pub name: String,
    pub size: [i32; 2],
    /// With tile 0.
    pub count: u32,
    #[serde(skip)]
    pub tile_ids: IdList,
    pub kept: PreservedData,
    /// By number, as far as the last tile that has any.
    #[serde(rename = "kept_for_tiles")]
    pub tile_data: Vec<TileData>,
}

/// What a tile has besides its pixels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TileData {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub terrain: Option<TerrainMark>,
    #[serde(flatten)]
    pub kept: PreservedData,
}

impl TileData {
    pub fn validate(&self) -> Result<()> {
        self.terrain.as_ref().map_or(Ok(()), TerrainMark::validate)
    }
}

impl Tileset {
    pub fn data(&self, number: u32) -> TileData {
        self.tile_data.get(number as usize).cloned().unwrap_or_default()
    }

    pub fn change_data(&mut self, number: u32, change: impl FnOnce(&mut TileData)) {
        self.tile_data.resize(self.tile_data.len().max(number as usize + 1), TileData::default());
        change(&mut self.tile_data[number as usize]);
        self.trim_data();
    }

    /// So that tilesets that are alike are equal.
    pub fn trim_data(&mut self) {
        self.tile_data.truncate(self.count as usize);
        while self.tile_data.pop_if(|last| *last == TileData::default()).is_some() {}
    }

    fn columns(size: [i32; 2]) -> i32 {
        (SHEET_WIDTH / size[0]).max(1)
    }

    /// How many tiles of a size a tileset holds, with tile 0.
    pub fn capacity(size: [i32; 2]) -> u32 {
        (Self::columns(size) * (COORDINATE_LIMIT / size[1])).min(MAX_TILES) as u32
    }

    /// Where a tile is on the sheet.
    pub fn slot(size: [i32; 2], number: u32) -> Rect {
        let number = number.min(MAX_TILES as u32) as i32;
        let columns = Self::columns(size);
        Rect::sized(point(number % columns * size[0], number / columns * size[1]), size[0], size[1])
    }

    /// The tiles that a span of the sheet touches.
    pub fn numbers_in(size: [i32; 2], span: Span) -> impl Iterator<Item = u32> {
        let columns = Self::columns(size);
        let row = span.y.div_euclid(size[1]);
        let touched = span.left.div_euclid(size[0]).max(0)..=span.right.div_euclid(size[0]).min(columns - 1);
        touched.filter_map(move |column| u32::try_from(row * columns + column).ok())
    }

    /// As far as the last tile that is counted or painted.
    pub fn count_in(&self, sheet: &Cel) -> u32 {
        let rows = sheet.bounds().map_or(0, |painted| painted.bottom.max(0) / self.size[1] + 1);
        let end = ((rows * Self::columns(self.size)) as u32).min(Self::capacity(self.size));
        let is_painted = |number: &u32| !sheet.painted(Self::slot(self.size, *number)).is_empty();
        (self.count..end).rfind(is_painted).map_or(self.count, |last| last + 1)
    }

    pub fn validate(&self) -> Result<()> {
        let [width, height] = self.size;
        ensure!(
            width.min(height) >= 1 && width.max(height) <= MAX_SIDE,
            LimitExceeded,
            "A tile is 1 to {MAX_SIDE} a side."
        );
        let most = Self::capacity(self.size);
        ensure!(
            (1..=most).contains(&self.count),
            LimitExceeded,
            "A tileset holds at most {} tiles of {width}×{height}.",
            most - 1
        );
        self.tile_data.iter().try_for_each(TileData::validate)?;
        check_name(&self.name)
    }
}

/// What a cell holds. The picture is flipped about its diagonal first, as in Tiled and Aseprite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlacedTile {
    pub number: u32,
    pub flip_x: bool,
    pub flip_y: bool,
    pub flip_diagonal: bool,
}

impl PlacedTile {
    pub fn of(value: Color) -> Self {
        let code = value.as_code().unwrap_or(0);
        let bit = |index: u32| code >> index & 1 != 0;
        Self { number: code & 0x1f_ffff, flip_x: bit(21), flip_y: bit(22), flip_diagonal: bit(23) }
    }

    pub fn plain(number: u32) -> Self {
        Self { number, ..Self::default() }
    }

    pub fn value(self) -> Color {
        let flips =
            u32::from(self.flip_x) << 21 | u32::from(self.flip_y) << 22 | u32::from(self.flip_diagonal) << 23;
        if self.number == 0 { Color::EMPTY } else { Color::code(self.number | flips) }
    }

    /// The pixel of the sheet that shows at an offset in the cell.
    pub fn source(self, size: [i32; 2], offset: Point) -> Option<Point> {
        let x = if self.flip_x { size[0] - 1 - offset.x } else { offset.x };
        let y = if self.flip_y { size[1] - 1 - offset.y } else { offset.y };
        let slot = Tileset::slot(size, self.number);
        Some(slot.origin() + if self.flip_diagonal { point(y, x) } else { point(x, y) })
            .filter(|at| slot.contains(*at))
    }
}

/// Equal rectangles in rows and columns, of which this is the one at (0,0).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid(pub Rect);

impl Grid {
    /// What a file has if nobody chose one.
    pub const USUAL: Grid = Grid(Rect { left: 0, top: 0, right: 15, bottom: 15 });

    pub fn size(self) -> [i32; 2] {
        [self.0.width(), self.0.height()]
    }

    pub fn cell_at(self, at: Point) -> Point {
        let offset = at - self.0.origin();
        point(offset.x.div_euclid(self.0.width()), offset.y.div_euclid(self.0.height()))
    }

    /// The cells that a region touches.
    pub fn cells_of(self, region: Rect) -> Rect {
        Rect::between(self.cell_at(region.origin()), self.cell_at(point(region.right, region.bottom)))
    }

    pub fn pixels_of(self, cells: Rect) -> Rect {
        let [width, height] = self.size();
        let corner = self.0.origin() + point(cells.left * width, cells.top * height);
        Rect::sized(corner, cells.width() * width, cells.height() * height)
    }

    /// The cells that a mask touches.
    pub fn cells_under(self, pixels: &Mask) -> Mask {
        pixels.spans().iter().flat_map(|span| self.cells_of(span.rect()).spans()).collect()
    }

    pub fn pixels_under(self, cells: &Mask) -> Mask {
        cells.spans().iter().flat_map(|span| self.pixels_of(span.rect()).spans()).collect()
    }

    /// The whole number of cells that is nearest to an offset in pixels.
    pub fn cells_in(self, offset: Point) -> Point {
        let [width, height] = self.size();
        point((offset.x + width / 2).div_euclid(width), (offset.y + height / 2).div_euclid(height))
    }

    /// The nearest corner of a cell, or of the diamonds that touch the middles of the cells' sides.
    pub fn crossing_near(self, at: Point, isometric: bool) -> Point {
        let [width, height] = self.size();
        if !isometric {
            let middle = at + point(width / 2, height / 2);
            return self.snapped(Rect::between(middle, middle)).origin();
        }
        let cell = self.snapped(Rect::between(at, at)).origin();
        let corners =
            [point(width / 2, 0), point(0, height / 2), point(width, height / 2), point(width / 2, height)];
        let gap = |corner: &Point| {
            let offset = cell + *corner - at;
            i64::from(offset.x.abs()) * i64::from(height) + i64::from(offset.y.abs()) * i64::from(width)
        };
        cell + corners.into_iter().min_by_key(gap).unwrap_or_default()
    }

    /// The whole cells that a region touches.
    pub fn snapped(self, region: Rect) -> Rect {
        self.pixels_of(self.cells_of(region))
    }
}

/// One cel of a tilemap layer. Its pixels are worked out when they are wanted, and never held.
#[derive(Clone, Debug)]
pub struct Tilemap {
    pub cells: Cel,
    pub sheet: Cel,
    pub grid: Grid,
    pub canvas: Rect,
}

impl Tilemap {
    pub fn bounds(&self) -> Option<Rect> {
        let cells = self.cells.bounds()?.intersect(self.grid.cells_of(self.canvas))?;
        self.grid.pixels_of(cells).intersect(self.canvas)
    }

    fn hashed(&self, rects: [Rect; 2], cells: &[u8]) -> ContentId {
        let sides = rects.map(<[i32; 4]>::from);
        content_id(&[bytemuck::cast_slice(&sides), &self.sheet.id().to_le_bytes()[..], cells].concat())
    }

    pub fn id(&self) -> ContentId {
        self.hashed([self.grid.0, self.canvas], &self.cells.id().to_le_bytes())
    }

    /// The same for regions that look the same, wherever they are. `None` if no tile is in it.
    pub fn signature(&self, region: Rect) -> Option<ContentId> {
        let shown = region.intersect(self.canvas)?;
        let cells = self.cells.image(self.grid.cells_of(shown));
        let back = point(0, 0) - region.origin();
        let first = self.grid.snapped(Rect::between(shown.origin(), shown.origin()));
        cells
            .pixels
            .iter()
            .any(|cell| !cell.is_empty())
            .then(|| self.hashed([first.shifted(back), shown.shifted(back)], cells.bytes()))
    }

    /// The values of the sheet that show along a span.
    pub fn read(&self, span: Span, row: &mut [Color]) {
        row.fill(Color::EMPTY);
        let Some(shown) = span.clip(self.canvas) else { return };
        let size = self.grid.size();
        for cell in self.grid.cells_of(shown.rect()).points() {
            let placed = PlacedTile::of(self.cells.pixel(cell));
            let area = self.grid.pixels_of(Rect::between(cell, cell));
            let Some(piece) = shown.clip(area).filter(|_| placed.number != 0) else { continue };
            let target = &mut row[(piece.left - span.left) as usize..][..piece.width()];
            let source = |x: i32| placed.source(size, point(x, span.y) - area.origin());
            match source(piece.left).filter(|_| !placed.flip_x && !placed.flip_diagonal) {
                Some(start) => self.sheet.read(
                    Span { y: start.y, left: start.x, right: start.x + piece.right - piece.left },
                    target,
                ),
                None => {
                    for (value, x) in target.iter_mut().zip(piece.left..) {
                        *value = source(x).map_or(Color::EMPTY, |at| self.sheet.pixel(at));
                    }
                }
            }
        }
    }
}

impl Document {
    /// Gives each cell of the tilemaps that use this tileset the new number of its tile.
    pub fn renumber_cells(&mut self, tileset: TilesetId, new_number: impl Fn(u32) -> u32) {
        let original = self.clone();
        let mut done = HashMap::new();
        let uses_it = |home: &Place| {
            home.as_sheet().is_none()
                && original.layer(home.layer).is_ok_and(|layer| layer.tileset() == Some(tileset))
        };
        let renumbered = |value: Color| {
            let placed = PlacedTile::of(value);
            PlacedTile { number: new_number(placed.number), ..placed }.value()
        };
        for (home, cells) in original.cels().filter(|(home, _)| uses_it(home)) {
            self.hold(home, cells.mapped(&mut done, renumbered));
        }
    }
}
