//! Turns ground that was painted on a map's cells into tiles, there and around.

use crate::color::Color;
use crate::document::{
    AROUND, Cel, Document, Place, PlacedTile, TerrainInk, TerrainKind, TerrainMark, Tileset, has_ground,
    pattern_of,
};
use crate::edit::transfer::rectangles;
use crate::edit::{Ink, Paint, PaintOp, Pass, Stencil, painting};
use crate::error;
use crate::error::{Result, quoted};
use crate::geometry::{Mask, Point, Rect, Span, point};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use xxhash_rust::xxh3::xxh3_64;

/// More rows than any stroke has that is worth running again.
const MAX_SPANS: u64 = 1 << 20;

/// The ground that a step painted in one cel. With it, the tiles can be chosen again when an earlier step is taken back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TerrainStroke {
    pub(in crate::edit) place: Place,
    grounds: Vec<(TerrainInk, Vec<Rect>)>,
    wraps: bool,
}

impl TerrainStroke {
    pub(in crate::edit) fn new(place: Place, grounds: &BTreeMap<TerrainInk, Mask>, wraps: bool) -> Self {
        Self { place, grounds: grounds.iter().map(|(ink, cells)| (*ink, rectangles(cells))).collect(), wraps }
    }

    pub(in crate::edit) fn run(&self, document: Document) -> Option<Document> {
        let rects = || self.grounds.iter().flat_map(|(_, rects)| rects);
        let is_sound = rects().all(|rect| rect.within_limit())
            && rects().map(|rect| rect.height() as u64).sum::<u64>() <= MAX_SPANS;
        let mark = |(ink, rects): &(TerrainInk, Vec<Rect>)| {
            PaintOp::Draw(
                Mask::from_iter(rects.iter().flat_map(|rect| rect.spans())).into(),
                Ink::Solid(ink.value()),
            )
        };
        let marks = is_sound.then(|| self.grounds.iter().map(mark).collect())?;
        let stencil = Stencil { in_cells: true, wrap: self.wraps, ..Stencil::default() };
        painting::sketch(document, &Paint { passes: vec![Pass::new(self.place, marks)], stencil }).ok()
    }
}

/// The cells with each tile that is all ground, or all outside it, as that ink. A fill then takes them as one area.
pub fn as_ground(cells: &Cel, tileset: &Tileset) -> Cel {
    cells.mapped(&mut HashMap::new(), |value| {
        let is_plain = |mark: &&TerrainMark| {
            mark.kind == TerrainKind::Blob
                || mark.pattern.is_none_or(|own| own == mark.kind.normalized(u8::MAX))
        };
        let mark = tileset.mark(PlacedTile::of(value).number).filter(is_plain);
        mark.map_or(value, |mark| TerrainInk::new(&mark.name, mark.pattern.is_some()).value())
    })
}

struct Map<'a> {
    tileset: &'a Tileset,
    sheet: Cel,
    cells: &'a mut Cel,
    /// The cells that are on the canvas.
    bounds: Rect,
    wraps: bool,
    written: Vec<Point>,
}

/// Lays the tiles for each ink on its cells. Returns all the cells that it wrote.
pub fn lay_ground(
    document: &Document,
    tileset: &Tileset,
    cells: &mut Cel,
    (bounds, wraps): (Rect, bool),
    grounds: &BTreeMap<TerrainInk, Mask>,
) -> Result<Mask> {
    let terrains = tileset.terrains();
    let sheet = document.held(Place::of_sheet(tileset.id));
    let mut map = Map { tileset, sheet, cells, bounds, wraps, written: Vec::new() };
    let mut inks = Vec::from_iter(grounds);
    // Where ground and what surrounds it share a corner, the ground has it.
    inks.sort_by_key(|(ink, _)| ink.is_ground);
    for (ink, painted) in inks {
        let (name, kind) = terrains.iter().find(|(name, _)| ink.is_for(name)).ok_or_else(|| {
            let names = Vec::from_iter(terrains.iter().map(|(name, _)| quoted(name)));
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            error!(
                NotFound,
                "There is no such terrain: this tileset has {known}. document terrain makes one."
            )
            .telling_person("This tilemap has no such terrain.")
        })?;
        match kind {
            TerrainKind::Corner => map.lay_corners(name, painted, ink.is_ground),
            TerrainKind::Blob => map.lay_blob(name, painted, ink.is_ground),
        }
    }
    map.join_blobs();
    Ok(Mask::of_points(map.written))
}

impl<'a> Map<'a> {
    /// Ground that reaches the edge of the map goes on beyond it.
    fn nearest(&self, cell: Point) -> Point {
        let Rect { left, top, right, bottom } = self.bounds;
        if self.wraps {
            self.bounds.wrap(cell)
        } else {
            point(cell.x.clamp(left, right), cell.y.clamp(top, bottom))
        }
    }

    /// The mark of a cell's tile and its pattern there, if it has ground.
    fn ground_at(&self, cell: Point) -> Option<(&'a TerrainMark, u8)> {
        let placed = PlacedTile::of(self.cells.pixel(cell));
        let mark = self.tileset.mark(placed.number)?;
        Some((mark, mark.pattern_in(placed)?))
    }

    fn pattern_at(&self, cell: Point, name: &str) -> Option<u8> {
        self.ground_at(cell).filter(|(mark, _)| mark.name == name).map(|(_, pattern)| pattern)
    }

    /// Among the tiles that fit best, by weight and by the cell's place, so that painting it again changes nothing.
    fn tile_for(&self, name: &str, pattern: Option<u8>, cell: Point) -> Color {
        let misfit = |mark: &TerrainMark| match (mark.pattern, pattern) {
            _ if mark.name != name => None,
            (Some(own), Some(wanted)) => Some((own ^ wanted).count_ones()),
            (own, wanted) => (own == wanted).then_some(0),
        };
        let Some(least) = self.tileset.marks().filter_map(|(_, mark)| misfit(mark)).min() else {
            return Color::EMPTY;
        };
        let fitting = Vec::from_iter(self.tileset.marks().filter(|(_, mark)| misfit(mark) == Some(least)));
        let total: u64 = fitting.iter().map(|(_, mark)| u64::from(mark.weight)).sum();
        let mut left = xxh3_64(bytemuck::bytes_of(&[cell.x, cell.y])) % total.max(1);
        let is_chosen = |(_, mark): &&(u32, &TerrainMark)| {
            left.checked_sub(mark.weight.into()).map(|rest| left = rest).is_none()
        };
        let (number, _) = *fitting.iter().find(is_chosen).unwrap_or(&fitting[0]);
        let is_blank =
            pattern.is_none() && self.sheet.count_painted(Tileset::slot(self.tileset.size, number)) == 0;
        if is_blank { Color::EMPTY } else { PlacedTile::plain(number).value() }
    }

    fn lay(&mut self, cell: Point, name: &str, pattern: Option<u8>) {
        self.cells.write(Span::at(cell), &[self.tile_for(name, pattern, cell)]);
        self.written.push(cell);
    }

    /// These cells and their neighbours.
    fn around(&self, cells: impl Iterator<Item = Point>) -> BTreeSet<Point> {
        let ways = || AROUND.into_iter().chain([Point::default()]);
        cells.flat_map(|cell| ways().map(move |way| self.nearest(cell + way))).collect()
    }

    /// A painted cell has all four of its corners set, which it shares with its neighbours.
    fn lay_corners(&mut self, name: &str, painted: &Mask, is_ground: bool) {
        for cell in self.around(painted.points()) {
            let old = self.pattern_at(cell, name).unwrap_or(0);
            let is_painted = |way: Point| painted.contains(self.nearest(cell + way));
            let corner = |way: Point| {
                let sharing = [way, point(way.x, 0), point(0, way.y), Point::default()];
                if sharing.into_iter().any(is_painted) { is_ground } else { has_ground(old, way) }
            };
            let new = TerrainKind::Corner.normalized(pattern_of(corner));
            if new != old || painted.contains(cell) {
                self.lay(cell, name, Some(new).filter(|new| *new != 0));
            }
        }
    }

    /// Its edges are left for [`Map::join_blobs`].
    fn lay_blob(&mut self, name: &str, painted: &Mask, is_ground: bool) {
        for cell in painted.points() {
            self.lay(cell, name, is_ground.then_some(u8::MAX));
        }
    }

    /// Gives each blob tile in or beside the written cells the edges that its neighbours call for.
    fn join_blobs(&mut self) {
        for cell in self.around(self.written.iter().copied()) {
            let Some((mark, old)) = self.ground_at(cell).filter(|(mark, _)| mark.kind == TerrainKind::Blob)
            else {
                continue;
            };
            let new = mark.kind.normalized(pattern_of(|way| {
                self.pattern_at(self.nearest(cell + way), &mark.name).is_some()
            }));
            if new != old {
                self.lay(cell, &mark.name, Some(new));
            }
        }
    }
}
