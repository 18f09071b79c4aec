//! Terrains: sets of tiles with edges and corners, among which a brush chooses by what lies around a cell.
//!
//! A terrain has no record of its own. It is all the tiles of a tileset that are marked with its name.

use super::{PlacedTile, Structure, Tileset, check_name};
use crate::color::Color;
use crate::ensure;
use crate::error::{Result, quoted};
use crate::geometry::{Point, Rect, point};
use serde::{Deserialize, Serialize};

/// The way that each bit of a pattern points, from the lowest. It is the order of Tiled's Wang ids.
pub const AROUND: [Point; 8] = [
    point(0, -1),
    point(1, -1),
    point(1, 0),
    point(1, 1),
    point(0, 1),
    point(-1, 1),
    point(-1, 0),
    point(-1, -1),
];
const CORNERS: u8 = 0b1010_1010;

pub fn pattern_of(is_ground: impl Fn(Point) -> bool) -> u8 {
    (0..8).map(|bit| u8::from(is_ground(AROUND[bit])) << bit).sum()
}

pub fn has_ground(pattern: u8, way: Point) -> bool {
    pattern & pattern_of(|own| own == way) != 0
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum TerrainKind {
    /// Each corner of a tile is ground or not, so the edge runs through the middles of tiles. It has 16.
    #[default]
    Corner,
    /// Each cell is ground or not, and its tile goes by its eight neighbours. It has 47.
    Blob,
}

impl TerrainKind {
    pub const ALL: [Self; 2] = [Self::Corner, Self::Blob];
    pub const NAMES: [&str; 2] = ["corner", "blob"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Without the bits that make no difference to a tile of this kind.
    pub fn normalized(self, pattern: u8) -> u8 {
        match self {
            Self::Corner => pattern & CORNERS,
            Self::Blob => pattern & (!CORNERS | (pattern.rotate_left(1) & pattern.rotate_right(1))),
        }
    }

    /// Those of all its tiles that have ground.
    pub fn patterns(self) -> impl Iterator<Item = u8> {
        let first = u8::from(self == Self::Corner);
        (first..=u8::MAX).rev().filter(move |pattern| self.normalized(*pattern) == *pattern)
    }
}

/// What a tile is in a terrain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TerrainMark {
    pub name: String,
    pub kind: TerrainKind,
    /// Where the ground goes on, by [`AROUND`]. `None` for what surrounds the ground, such as water.
    pub pattern: Option<u8>,
    /// How often it is chosen, among the tiles with its pattern.
    pub weight: u16,
    /// Whether it follows the template's second middle.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_spare: bool,
}

impl TerrainMark {
    pub const USUAL_WEIGHT: u16 = 100;
    pub const MAX_WEIGHT: u16 = 1000;

    pub fn new(name: &str, kind: TerrainKind, pattern: Option<u8>) -> Self {
        let pattern = pattern.map(|pattern| kind.normalized(pattern));
        let pattern = pattern.filter(|pattern| kind == TerrainKind::Blob || *pattern != 0);
        Self { name: name.into(), kind, pattern, weight: Self::USUAL_WEIGHT, is_spare: false }
    }

    pub fn validate(&self) -> Result<()> {
        check_name(&self.name)?;
        ensure!(
            !self.name.starts_with(|first: char| first.is_ascii_digit() || first == '!'),
            InvalidInput,
            "A terrain's name cannot start with a digit or \"!\", as {} does.",
            quoted(&self.name)
        );
        let is_normal = Self::new(&self.name, self.kind, self.pattern).pattern == self.pattern;
        ensure!(is_normal, InvalidInput, "A {} terrain has no such tile.", self.kind.name());
        ensure!(self.weight <= Self::MAX_WEIGHT, InvalidInput, "A weight is 0 to {}.", Self::MAX_WEIGHT);
        Ok(())
    }

    /// Its pattern as it lies in a cell, which may flip it.
    pub fn pattern_in(&self, placed: PlacedTile) -> Option<u8> {
        let pattern = self.pattern?;
        Some(pattern_of(|way| {
            let x = if placed.flip_x { -way.x } else { way.x };
            let y = if placed.flip_y { -way.y } else { way.y };
            has_ground(pattern, if placed.flip_diagonal { point(y, x) } else { point(x, y) })
        }))
    }

    /// For each offset in the tile, the offset in the template whose pixel it has.
    pub fn sources(&self, [width, height]: [i32; 2]) -> impl Fn(Point) -> Point + use<> {
        let (kind, pattern) = (self.kind, self.pattern.unwrap_or(0));
        let fixed = match self.pattern {
            None => Some(Template::OUTSIDE),
            Some(_) if self.is_spare => Some(Template::SPARE),
            Some(pattern) => Template::cells(kind).find(|(_, own)| *own == pattern).map(|(cell, _)| cell),
        };
        let quarters = [point(-1, -1), point(1, -1), point(-1, 1), point(1, 1)];
        let cells =
            quarters.map(|quarter| fixed.unwrap_or_else(|| Template::cell_for(kind, pattern, quarter)));
        move |at| {
            // Twice the offset from the middle, as a share of each side.
            let (x, y) =
                (i64::from((2 * at.x + 1 - width) * height), i64::from((2 * at.y + 1 - height) * width));
            // Only two opposite corners are not in the template. Their tile is cut along its other diagonal.
            let quarter = match (kind, has_ground(pattern, quarters[0])) {
                (TerrainKind::Blob, _) => usize::from(x >= 0) + 2 * usize::from(y >= 0),
                (TerrainKind::Corner, true) => 3 * usize::from(x + y >= 0),
                (TerrainKind::Corner, false) => 1 + usize::from(y > x),
            };
            at + point(cells[quarter].x * width, cells[quarter].y * height)
        }
    }
}

/// The drawing that a terrain's tiles follow, in the first frame of the layer that has it.
///
/// It is 5 tiles by 3. On the left is a 3×3 block of ground. Beside that are 2×2 of ground with a hole in their middle, for the inner
/// corners. Under those are what surrounds the ground, and a second look for the block's middle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Template {
    pub terrain: String,
    pub origin: Point,
}

impl Template {
    pub const CELLS: [i32; 2] = [5, 3];
    pub const BLOCK: Rect = Rect { left: 0, top: 0, right: 2, bottom: 2 };
    pub const INNER_CORNERS: Rect = Rect { left: 3, top: 0, right: 4, bottom: 1 };
    pub const OUTSIDE: Point = point(3, 2);
    pub const SPARE: Point = point(4, 2);

    pub fn region(&self, [width, height]: [i32; 2]) -> Rect {
        Rect::sized(self.origin, Self::CELLS[0] * width, Self::CELLS[1] * height)
    }

    /// The 13 that every template has, each with its pattern.
    pub fn cells(kind: TerrainKind) -> impl Iterator<Item = (Point, u8)> {
        let of_block = |cell: Point| (cell, pattern_of(|way| Self::BLOCK.contains(cell + way)));
        let is_hole =
            |cell: Point, way: Point| way.x * way.y != 0 && Self::INNER_CORNERS.contains(cell + way);
        let of_inner = move |cell: Point| (cell, pattern_of(|way| !is_hole(cell, way)));
        let all = Self::BLOCK.points().map(of_block).chain(Self::INNER_CORNERS.points().map(of_inner));
        all.map(move |(cell, pattern)| (cell, kind.normalized(pattern)))
    }

    /// The cell that is most like a pattern, of those that are just like it towards one corner.
    fn cell_for(kind: TerrainKind, pattern: u8, corner: Point) -> Point {
        let near = pattern_of(|way| [corner, point(corner.x, 0), point(0, corner.y)].contains(&way));
        let wanted = if kind == TerrainKind::Corner { pattern & near } else { pattern };
        let alike = Self::cells(kind).filter(|(_, own)| (own ^ wanted) & near == 0);
        alike.min_by_key(|(_, own)| (own ^ wanted).count_ones()).map_or(Self::OUTSIDE, |(cell, _)| cell)
    }
}

/// What is painted on cells in place of a tile, for the brush to choose the tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TerrainInk {
    /// A hash of the terrain's name, so that an agent's key goes on meaning it.
    terrain: u32,
    pub is_ground: bool,
}

impl TerrainInk {
    /// Past the number of any tile.
    const MARKER: u32 = 1 << 20;
    const GROUND: u32 = 1 << 19;

    pub fn new(name: &str, is_ground: bool) -> Self {
        Self { terrain: xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32 % Self::GROUND, is_ground }
    }

    pub fn of(value: Color) -> Option<Self> {
        let code = value.as_code().filter(|code| code & Self::MARKER != 0)?;
        Some(Self { terrain: code % Self::GROUND, is_ground: code & Self::GROUND != 0 })
    }

    pub fn value(self) -> Color {
        Color::code(Self::MARKER | (Self::GROUND * u32::from(self.is_ground)) | (self.terrain % Self::GROUND))
    }

    pub fn is_for(self, name: &str) -> bool {
        self == Self::new(name, self.is_ground)
    }
}

impl Tileset {
    pub fn mark(&self, number: u32) -> Option<&TerrainMark> {
        self.tile_data.get(number as usize).filter(|_| number > 0)?.terrain.as_ref()
    }

    /// The tiles that are in a terrain, by number.
    pub fn marks(&self) -> impl Iterator<Item = (u32, &TerrainMark)> {
        (1..self.count.min(self.tile_data.len() as u32))
            .filter_map(|number| Some((number, self.mark(number)?)))
    }

    /// The name and kind of each terrain, in the order of their first tiles.
    pub fn terrains(&self) -> Vec<(&str, TerrainKind)> {
        let mut terrains: Vec<(&str, TerrainKind)> = Vec::new();
        for (_, mark) in self.marks() {
            if terrains.iter().all(|(name, _)| *name != mark.name) {
                terrains.push((&mark.name, mark.kind));
            }
        }
        terrains
    }
}

impl Structure {
    pub fn tileset_with(&self, terrain: &str) -> Option<&Tileset> {
        self.tilesets.iter().find(|tileset| tileset.marks().any(|(_, mark)| mark.name == terrain))
    }
}
