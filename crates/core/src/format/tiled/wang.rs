//! Terrains as Tiled's Wang sets, so that its own terrain brush carries on.

use crate::color::{Color, census};
use crate::document::{Document, PlacedTile, Stack, TerrainKind, TerrainMark, Tileset};

pub struct WangSet {
    pub name: String,
    pub kind: &'static str,
    pub colors: Vec<WangColor>,
    pub tiles: Vec<WangTile>,
}

pub struct WangColor {
    pub name: String,
    /// Marks it in Tiled.
    pub color: Color,
    pub tile: u32,
}

pub struct WangTile {
    /// From 0, since Tiled has no empty tile.
    pub id: u32,
    /// The number of the colour at each side and corner, from 1, or 0 for none.
    pub colors: [u8; 8],
    pub probability: f64,
}

pub fn sets_of(document: &Document, tileset: &Tileset) -> Vec<WangSet> {
    let commonest = |number: u32| {
        let tile = Stack::from(document.tile_picture(tileset, PlacedTile::plain(number)));
        Some(census(&tile.image(Tileset::slot(tileset.size, 0)).pixels).first()?.0.with_alpha(255))
    };
    let set = |(name, kind): (&str, TerrainKind)| {
        let marks = Vec::from_iter(tileset.marks().filter(|(_, mark)| mark.name == name));
        let color_of =
            |name: String, number: u32| Some(WangColor { name, color: commonest(number)?, tile: number - 1 });
        let middle = marks.iter().rev().max_by_key(|(_, mark)| mark.pattern).map_or(1, |(number, _)| *number);
        let ground = color_of(name.into(), middle).unwrap_or(WangColor {
            name: name.into(),
            color: Color::BLACK,
            tile: middle - 1,
        });
        // In a blob set it would have the same colours as a lone cell of ground.
        let outside = marks.iter().find(|(_, mark)| kind == TerrainKind::Corner && mark.pattern.is_none());
        let outside = outside.and_then(|(number, _)| color_of(format!("not {name}"), *number));
        let otherwise = if outside.is_some() { 2 } else { 0 };
        let tile = |(number, mark): &(u32, &TerrainMark)| {
            let colors = std::array::from_fn(|bit| match mark.pattern.unwrap_or(0) >> bit & 1 {
                _ if kind == TerrainKind::Corner && bit % 2 == 0 => 0,
                1 => 1,
                _ => otherwise,
            });
            let probability = f64::from(mark.weight) / f64::from(TerrainMark::USUAL_WEIGHT);
            (colors != [0; 8]).then_some(WangTile { id: number - 1, colors, probability })
        };
        WangSet {
            name: name.into(),
            kind: if kind == TerrainKind::Corner { "corner" } else { "mixed" },
            tiles: marks.iter().filter_map(tile).collect(),
            colors: [ground].into_iter().chain(outside).collect(),
        }
    };
    tileset.terrains().into_iter().map(set).collect()
}

/// Those that are chosen more or less often than usual.
pub fn weighted(sets: &[WangSet]) -> impl Iterator<Item = &WangTile> {
    sets.iter().flat_map(|set| &set.tiles).filter(|tile| tile.probability != 1.0)
}
