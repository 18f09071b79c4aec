//! Puts a document's art in another's terms: at other coordinates, and with other numbers for its swatches and tiles.

use crate::color::Color;
use crate::document::{Cel, ContentId, Document, Grid, LayerKind, Place, PreservedData, Tileset, TilesetId};
use crate::geometry::{Point, Rect, point};
use std::collections::{BTreeMap, HashMap};

#[derive(Default)]
pub struct Translation {
    pub shift: Point,
    /// The position that each swatch gets. One past the end keeps its own.
    pub swatches: Vec<usize>,
    /// Likewise for each tile of these tilesets.
    pub tiles: BTreeMap<TilesetId, Vec<usize>>,
}

fn is_identity(positions: &[usize]) -> bool {
    positions.iter().copied().eq(0..positions.len())
}

/// A gap between the items gets the default.
fn scattered<T: Clone + Default>(items: &[T], positions: &[usize]) -> Vec<T> {
    let position = |index: usize| positions.get(index).copied().unwrap_or(index);
    let mut placed = vec![T::default(); (0..items.len()).map(|index| position(index) + 1).max().unwrap_or(0)];
    items.iter().enumerate().for_each(|(index, item)| placed[position(index)] = item.clone());
    placed
}

/// Cels that are equal are moved once.
#[derive(Default)]
struct Mover(HashMap<(ContentId, Point), Cel>);

impl Mover {
    fn moved(&mut self, cel: Cel, by: Point) -> Cel {
        let Some(bounds) = cel.bounds().filter(|_| by != Point::default()) else { return cel };
        let move_it = || Cel::from(&cel.image(bounds).placed(bounds.origin() + by));
        self.0.entry((cel.id(), by)).or_insert_with(move_it).clone()
    }
}

impl Document {
    /// Art that looks the same then also has the same cels, however a file happened to store it: the cells of every tilemap
    /// count from (0,0), and the rectangles that a file gave its cels are forgotten. Numbers may have gaps between them, so the
    /// result need not be a valid document.
    pub fn translated(&self, Translation { shift, swatches, tiles }: &Translation) -> Document {
        let mut document = self.clone();
        document.shift_records(*shift);
        document.shift_cels(self, *shift);
        if !is_identity(swatches) {
            document.renumber_swatches(swatches);
        }
        for (tileset, positions) in tiles.iter().filter(|(_, positions)| !is_identity(positions)) {
            document.renumber_tiles(*tileset, positions);
        }
        document
    }

    fn shift_records(&mut self, shift: Point) {
        let structure = self.structure_mut();
        structure.bounds = structure.bounds.shifted(shift);
        structure.grid = structure.grid.map(|Grid(cell)| Grid(cell.shifted(shift)));
        structure.notes.iter_mut().for_each(|note| note.region = note.region.shifted(shift));
        let shapes = structure
            .slices
            .iter_mut()
            .flat_map(|slice| &mut slice.keys)
            .filter_map(|(_, shape)| shape.as_mut());
        shapes.for_each(|shape| shape.bounds = shape.bounds.shifted(shift));
        for layer in &mut structure.layers {
            layer.templates.iter_mut().for_each(|template| template.origin = template.origin + shift);
            if let LayerKind::Tilemap { origin, .. } = &mut layer.kind {
                *origin = Point::default();
            }
        }
    }

    fn shift_cels(&mut self, original: &Document, shift: Point) {
        let (homes, mut mover) = (original.homes(), Mover::default());
        let structure = self.structure_mut();
        for (place, mut settings) in std::mem::take(&mut structure.cel_settings) {
            settings.stretch = settings.stretch.map(|[source, target]| [source, target.shifted(shift)]);
            settings.kept.remove(PreservedData::BOUNDS);
            settings.offset = Point::default();
            structure.set_settings(place, settings);
        }
        for (home, cel) in original.cels().filter(|(home, _)| home.as_sheet().is_none()) {
            let places = homes.places(home);
            let Some(&first) = places.first() else { continue };
            let by = match original.tilemap(first) {
                Some(map) => {
                    let ([width, height], corner) = (map.grid.size(), map.grid.0.origin() + shift);
                    for place in places {
                        let mut settings = self.settings(place);
                        settings.offset = point(corner.x.rem_euclid(width), corner.y.rem_euclid(height));
                        self.structure_mut().set_settings(place, settings);
                    }
                    Grid(Rect::sized(Point::default(), width, height)).cell_at(corner)
                }
                // A picture that is stretched over the canvas stays in its own coordinates.
                None if original.settings(first).stretch.is_some() => Point::default(),
                None => shift,
            };
            if by != Point::default() {
                self.hold(home, mover.moved(cel.clone(), by));
            }
        }
    }

    fn renumber_swatches(&mut self, positions: &[usize]) {
        let (original, mut done) = (self.clone(), HashMap::new());
        let renumbered = |value: Color| {
            value
                .as_entry()
                .and_then(|index| positions.get(index))
                .map_or(value, |index| Color::entry(*index))
        };
        for (home, cel) in original.painted_cels().filter(|(_, cel)| cel.is_coded()) {
            self.hold(home, cel.mapped(&mut done, renumbered));
        }
        self.structure_mut().palette = scattered(&original.palette, positions);
    }

    fn renumber_tiles(&mut self, id: TilesetId, positions: &[usize]) {
        let original = self.clone();
        let Some(tileset) = self.structure_mut().tilesets.iter_mut().find(|tileset| tileset.id == id) else {
            return;
        };
        let size = tileset.size;
        tileset.count = positions.iter().max().map_or(1, |last| *last as u32 + 1);
        tileset.tile_data = scattered(&tileset.tile_data, positions);
        let (old, mut sheet) = (original.held(Place::of_sheet(id)), Cel::default());
        for (number, position) in positions.iter().enumerate().filter(|(_, position)| **position > 0) {
            let [from, to] = [number, *position].map(|number| Tileset::slot(size, number as u32));
            sheet.write_image(&old.image(from).placed(to.origin()));
        }
        sheet.tidy();
        self.hold(Place::of_sheet(id), sheet);
        self.renumber_cells(id, |old| positions.get(old as usize).map_or(old, |new| *new as u32));
    }
}
