//! The rule `tiles`.

use super::{Checker, Finding, Level, Rule};
use crate::color::Color;
use crate::document::{Image, Place, PlacedTile, Stack, TerrainKind, Tilemap, Tileset, has_ground};
use crate::error::quoted;
use crate::geometry::{Point, Rect, point};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

const ONWARD: [Point; 2] = [point(1, 0), point(0, 1)];
/// A ragged edge may be this many pixels off where it crosses to the next tile.
const SLACK: usize = 2;
/// More repeated tiles than this come from cutting a picture up, which keeps them so that their numbers can be counted.
const FEW: usize = 3;

/// Whether a side of a tile has ground at its one end, its middle and its other end.
fn side_of(pattern: u8, way: Point) -> [bool; 3] {
    let along = point(way.y.abs(), way.x.abs());
    [way - along, way, way + along].map(|way| has_ground(pattern, way))
}

impl Checker<'_> {
    pub(super) fn tiles(&self) -> Vec<Finding> {
        let document = self.document;
        let mut findings = Vec::new();
        for tileset in &document.tilesets {
            let layers =
                Vec::from_iter(self.shown_layers().filter(|layer| layer.tileset() == Some(tileset.id)));
            let Some(first) = layers.first() else { continue };
            let slot = Tileset::slot(tileset.size, 0);
            let art = |number: u32| {
                Stack::from(document.tile_picture(tileset, PlacedTile::plain(number))).image(slot)
            };
            let of_tiles = self.duplicates(tileset, art).into_iter().chain(ragged_edges(tileset, art));
            findings.extend(of_tiles.map(|text| Finding {
                layer: Some(first.id),
                ..Finding::new(Rule::Tiles, Level::Hint, text)
            }));
            let mut seen = HashSet::new();
            for (layer, (index, frame)) in
                layers.iter().flat_map(|layer| self.frames_looked_at().map(move |frame| (layer.id, frame)))
            {
                let map = document.tilemap(Place { frame, layer }).filter(|map| seen.insert(map.cells.id()));
                for (name, region) in map.iter().flat_map(|map| broken_edges(map, tileset)) {
                    let text =
                        format!("the edges of terrain {} do not meet. Paint it there again", quoted(name));
                    findings.push(Finding::new(Rule::Tiles, Level::Hint, text).at(
                        index,
                        Some(layer),
                        Some(region),
                    ));
                }
            }
        }
        findings
    }

    fn duplicates(&self, tileset: &Tileset, art: impl Fn(u32) -> Image) -> Vec<String> {
        let mut firsts = HashMap::new();
        let repeat = |number: u32| {
            let image =
                Some(art(number)).filter(|image| image.pixels.iter().any(|color| !color.is_empty()))?;
            // A terrain needs a tile for each pattern, however alike they look.
            let role = tileset.mark(number).map(|mark| (&mark.name, mark.pattern));
            let first = *firsts.entry((xxhash_rust::xxh3::xxh3_128(image.bytes()), role)).or_insert(number);
            (first != number).then(|| format!("tile {number} is the same as tile {first}"))
        };
        let repeats = Vec::from_iter((1..tileset.count).filter_map(repeat));
        if repeats.len() <= FEW || self.is_strict(Rule::Tiles) { repeats } else { Vec::new() }
    }
}

/// The pairs of cells of which one has a terrain's edge running into the other, and the other does not carry it on.
fn broken_edges<'a>(map: &Tilemap, tileset: &'a Tileset) -> Vec<(&'a str, Rect)> {
    let mark_at = |cell: Point| {
        let placed = PlacedTile::of(map.cells.pixel(cell));
        tileset.mark(placed.number).map(|mark| (mark, mark.pattern_in(placed).unwrap_or(0)))
    };
    let bounds = map.grid.cells_of(map.canvas);
    let broken = |(cell, way): (Point, Point)| {
        let next = Some(cell + way).filter(|next| bounds.contains(*next))?;
        let (own, other) = (mark_at(cell), mark_at(next));
        let (mark, _) = own.or(other)?;
        // Any other tile may have been drawn to fit.
        let pattern = |cell: Point, found: Option<(&crate::document::TerrainMark, u8)>| match found {
            Some((found, pattern)) => (found.name == mark.name).then_some(pattern),
            None => map.cells.pixel(cell).is_empty().then_some(0),
        };
        let meets =
            side_of(pattern(cell, own)?, way) == side_of(pattern(next, other)?, Point::default() - way);
        (!meets).then(|| (mark.name.as_str(), map.grid.pixels_of(Rect::between(cell, next))))
    };
    let painted = map
        .cells
        .bounds()
        .and_then(|cells| cells.grown(1).intersect(bounds))
        .filter(|_| tileset.marks().next().is_some());
    painted
        .into_iter()
        .flat_map(Rect::points)
        .flat_map(|cell| ONWARD.map(|way| (cell, way)))
        .filter_map(broken)
        .collect()
}

/// The tiles whose ground leaves by a side at another place than it does in the other tiles that have such a side.
fn ragged_edges(tileset: &Tileset, art: impl Fn(u32) -> Image) -> Vec<String> {
    let slot = Tileset::slot(tileset.size, 0);
    let mut texts = Vec::new();
    for (name, kind) in tileset.terrains() {
        let tiles = tileset.marks().filter(|(_, mark)| mark.name == name);
        let tiles = Vec::from_iter(tiles.map(|(number, mark)| (number, mark.pattern, art(number))));
        let colors_of = |wanted: Option<u8>| -> BTreeSet<Color> {
            tiles
                .iter()
                .filter(|(_, pattern, _)| *pattern == wanted)
                .flat_map(|(.., art)| art.pixels.clone())
                .collect()
        };
        let mut outside = colors_of(None);
        outside.insert(Color::EMPTY);
        let outside = &outside - &colors_of(Some(kind.normalized(u8::MAX)));
        let mut sides = BTreeMap::<_, Vec<(u32, &str, Vec<bool>)>>::new();
        let borders = [
            ("top", point(0, -1), Rect { bottom: 0, ..slot }),
            ("right", point(1, 0), Rect { left: slot.right, ..slot }),
            ("bottom", point(0, 1), Rect { top: slot.bottom, ..slot }),
            ("left", point(-1, 0), Rect { right: 0, ..slot }),
        ];
        for ((number, pattern, art), (word, way, border)) in
            tiles.iter().flat_map(|tile| borders.map(|border| (tile, border)))
        {
            let side = side_of(pattern.unwrap_or(0), way);
            if side.contains(&true) || kind == TerrainKind::Corner {
                let profile = border.points().map(|at| outside.contains(&art.pixel(at))).collect();
                sides.entry((way.x == 0, side)).or_default().push((*number, word, profile));
            }
        }
        for alike in sides.values() {
            let share = |index: usize| alike.iter().filter(|(.., profile)| profile[index]).count();
            let usual = Vec::from_iter((0..alike[0].2.len()).map(|index| 2 * share(index) > alike.len()));
            let is_off = |profile: &[bool]| {
                profile.iter().zip(&usual).filter(|(own, usual)| own != usual).count() > SLACK
            };
            texts.extend(alike.iter().filter(|(.., profile)| is_off(profile)).map(|(number, word, _)| {
                format!(
                    "the {word} edge of tile {number} does not meet the other tiles of terrain {}",
                    quoted(name)
                )
            }));
        }
    }
    texts
}
