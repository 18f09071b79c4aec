//! Rewrites values from one legend into another, so that they go on standing for the same swatches and tiles.

use super::legend::{CelKind, Legend};
use super::{Cover, Write};
use crate::color::Color;
use crate::document::{Cel, ColorMode, ContentId, MAX_INDEXED, PlacedTile, Tile, Tileset, TilesetId};
use std::collections::HashMap;
use std::rc::Rc;

/// What becomes of a pixel whose swatch has another colour in the new legend.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recolored {
    /// Art that is there already, or that is put back, takes the new colour.
    Follows,
    /// A stroke keeps the colour that its author saw.
    Stays,
}

/// A colour for which the new palette has no swatch comes out as a plain colour, for [`super::State`] to add. A tile
/// that is gone comes out as no tile.
pub(super) struct Translation<'a> {
    from: &'a Legend,
    to: &'a Legend,
    tiles: HashMap<(CelKind, Recolored, ContentId), Rc<Tile>>,
    cels: HashMap<(CelKind, ContentId), Cel>,
    writes: HashMap<(CelKind, *const Write), Rc<Write>>,
}

impl<'a> Translation<'a> {
    pub(super) fn new(from: &'a Legend, to: &'a Legend) -> Self {
        Self { from, to, tiles: HashMap::new(), cels: HashMap::new(), writes: HashMap::new() }
    }

    /// Whether cels can stay as they are.
    pub(super) fn keeps_cels(&self) -> bool {
        self.keeps_swatches(Recolored::Follows) && self.from.tilesets.keys().all(|id| self.keeps_tiles(*id))
    }

    fn keeps_mode(&self) -> bool {
        self.from.mode.name() == self.to.mode.name()
    }

    fn keeps_swatches(&self, recolored: Recolored) -> bool {
        let is_kept = |(position, old): (&usize, &(u64, Color))| {
            let new = self.to.swatches.get(position);
            new.is_some_and(|new| new.0 == old.0 && (recolored == Recolored::Follows || new.1 == old.1))
        };
        self.keeps_mode() && self.from.swatches.iter().all(is_kept)
    }

    fn keeps_tiles(&self, tileset: TilesetId) -> bool {
        let (Some(old), Some(new)) = (self.from.tilesets.get(&tileset), self.to.tilesets.get(&tileset))
        else {
            return true;
        };
        old.size == new.size && old.ids.iter().all(|(number, id)| new.ids.get(number) == Some(id))
    }

    /// From old numbers to new ones.
    fn numbers(&self, tileset: TilesetId) -> HashMap<u32, u32> {
        let ids = |legend: &'a Legend| legend.tilesets.get(&tileset).into_iter().flat_map(|tiles| &tiles.ids);
        let new: HashMap<u64, u32> = ids(self.to).map(|(number, id)| (*id, *number)).collect();
        ids(self.from).filter_map(|(number, id)| Some((*number, *new.get(id)?))).collect()
    }

    fn colors(&self, content: CelKind, recolored: Recolored) -> impl Fn(Color) -> Color + use<'a> {
        let from = self.from;
        let mode = self.to.mode;
        let keeps_mode = self.keeps_mode();
        let (mut by_id, mut by_color) = (HashMap::new(), HashMap::new());
        for (position, (id, color)) in self.to.swatches.range(..mode.transparent().map_or(0, |_| MAX_INDEXED))
        {
            by_id.insert(*id, (Color::entry(*position), *color));
            let is_usable =
                content == CelKind::Pixels { on_background: true } || mode.transparent() != Some(*position);
            if is_usable && !color.is_empty() {
                by_color.entry(*color).or_insert(Color::entry(*position));
            }
        }
        move |value| {
            let color = match value.as_entry().map(|position| from.swatches.get(&position)) {
                None if keeps_mode || content == CelKind::Reference => return value,
                None => value,
                Some(None) => Color::EMPTY,
                Some(Some((id, seen))) => match by_id.get(id) {
                    Some((entry, color)) if recolored == Recolored::Follows || color == seen => {
                        return *entry;
                    }
                    _ => *seen,
                },
            };
            if mode == ColorMode::Grey {
                color.grey()
            } else {
                by_color.get(&color).copied().unwrap_or(color)
            }
        }
    }

    /// `None` if values stay as they are.
    fn values(&self, content: CelKind, recolored: Recolored) -> Option<Box<dyn Fn(Color) -> Color + 'a>> {
        let CelKind::Cells(tileset) = content else {
            return (!self.keeps_swatches(recolored))
                .then(|| Box::new(self.colors(content, recolored)) as Box<_>);
        };
        let numbers = (!self.keeps_tiles(tileset)).then(|| self.numbers(tileset))?;
        Some(Box::new(move |value| {
            let placed = PlacedTile::of(value);
            PlacedTile { number: numbers.get(&placed.number).copied().unwrap_or(0), ..placed }.value()
        }))
    }

    /// A function that translates a tile's values, unless they stay as they are.
    fn for_tiles(
        &mut self,
        content: CelKind,
        recolored: Recolored,
    ) -> Option<impl FnMut(&Rc<Tile>) -> Rc<Tile> + use<'a, '_>> {
        let values = self.values(content, recolored)?;
        let keeps_mode = self.keeps_mode();
        Some(move |tile: &Rc<Tile>| {
            if keeps_mode && !tile.coverage().coded {
                return Rc::clone(tile);
            }
            let translated =
                || Rc::new(tile.mapped(|value| if value.is_empty() { value } else { values(value) }));
            Rc::clone(self.tiles.entry((content, recolored, tile.id())).or_insert_with(translated))
        })
    }

    /// A function that puts the tiles of a sheet in their new slots, unless they stay where they are.
    fn for_sheet(&self, content: CelKind) -> Option<impl Fn(&Cel) -> Cel + use<>> {
        let CelKind::Sheet(tileset) = content else { return None };
        let old = self.from.tilesets.get(&tileset)?.size;
        let new = self.to.tilesets.get(&tileset)?.size;
        let numbers = (!self.keeps_tiles(tileset)).then(|| self.numbers(tileset))?;
        Some(move |sheet: &Cel| {
            let mut moved = Cel::default();
            for (from, to) in
                numbers.iter().map(|(from, to)| (Tileset::slot(old, *from), Tileset::slot(new, *to)))
            {
                if sheet.count_painted(from) > 0 {
                    moved
                        .write_image(&sheet.image(from).resized(to.width(), to.height()).placed(to.origin()));
                }
            }
            moved.tidy();
            moved
        })
    }

    pub(super) fn cel(&mut self, content: CelKind, cel: &Cel) -> Cel {
        if let Some(done) = self.cels.get(&(content, cel.id())) {
            return done.clone();
        }
        let mut new = self.for_sheet(content).map_or_else(|| cel.clone(), |moved| moved(cel));
        if let Some(mut translated) = self.for_tiles(content, Recolored::Follows) {
            new = new.tiles().iter().map(|(key, tile)| (*key, translated(tile))).collect();
            new.tidy();
        }
        let new = if new == *cel { cel.clone() } else { new };
        self.cels.insert((content, cel.id()), new.clone());
        new
    }

    pub(super) fn write(&mut self, content: CelKind, write: &Rc<Write>) -> Rc<Write> {
        let key = (content, Rc::as_ptr(write));
        if let Some(done) = self.writes.get(&key) {
            return Rc::clone(done);
        }
        let is_conditional = write.0.values().any(|tile| matches!(tile.cover, Cover::Holding(_)));
        let mut new = Rc::clone(write);
        if let Some(moved) = self.for_sheet(content) {
            new = Rc::new(new.relocated(moved, is_conditional));
        }
        let recolored = if is_conditional { Recolored::Follows } else { Recolored::Stays };
        if let Some(translated) = self.for_tiles(content, recolored) {
            new = Rc::new(new.mapped(translated));
        }
        self.writes.insert(key, Rc::clone(&new));
        new
    }
}
