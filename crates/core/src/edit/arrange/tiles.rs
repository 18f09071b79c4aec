//! Making a tileset, and adding, marking and removing its tiles.

use super::{IdAllocator, LayerSettings, NewLayer, layers};
use crate::document::{
    Cel, ColorEncoder, Document, Grid, Image, LayerKind, Place, Stack, TerrainMark, Tileset, TilesetId,
};
use crate::edit::terrain::{NewTerrain, make_terrain};
use crate::error::{Result, quoted};
use crate::geometry::Rect;
use crate::{ensure, error};

fn put(sheet: &mut Cel, size: [i32; 2], number: u32, tile: Image) {
    sheet.write_image(&tile.placed(Tileset::slot(size, number).origin()));
}

/// The tiles are the cells of the region in reading order, blank and repeated ones too, so that a number can be counted.
pub fn add_tileset(
    document: &mut Document,
    ids: &mut IdAllocator,
    name: String,
    size: [i32; 2],
    art: Option<&(Stack, Rect)>,
) -> Result<(LayerKind, Vec<String>)> {
    let mut tileset = Tileset { id: TilesetId(ids.take()), name, size, count: 1, ..Tileset::default() };
    tileset.validate()?;
    let mut sheet = Cel::default();
    let mut encoder = ColorEncoder::new(document, true);
    let [width, height] = size;
    if let Some((stack, region)) = art {
        ensure!(
            region.width() % width == 0 && region.height() % height == 0,
            InvalidInput,
            "The region is {}×{}, which is no whole number of {width}×{height} tiles.",
            region.width(),
            region.height()
        );
        let grid = Grid(Rect::sized(region.origin(), width, height));
        tileset.count += grid.cells_of(*region).area() as u32;
        tileset.validate()?;
        let art = encoder.cel(&stack.flatten(*region), false);
        for (cell, number) in grid.cells_of(*region).points().zip(1..) {
            put(&mut sheet, size, number, art.image(grid.pixels_of(Rect::between(cell, cell))));
        }
    }
    // Cells line up with the corner of a sized canvas, and cell (0,0) is the first in it.
    let origin = document.corner();
    let kind = LayerKind::Tilemap { tileset: tileset.id, origin };
    document.hold(Place::of_sheet(tileset.id), sheet);
    document.structure_mut().tilesets.push(tileset);
    Ok((kind, encoder.finish(document)))
}

/// The tileset and its sheet.
fn open(document: &Document, id: TilesetId, number: u32) -> Result<(Tileset, Cel)> {
    let tileset = document.tileset(id)?;
    ensure!(number < tileset.count, NotFound, "There is no tile {number}.");
    Ok((tileset.clone(), document.held(Place::of_sheet(id))))
}

fn close(document: &mut Document, mut tileset: Tileset, mut sheet: Cel) {
    sheet.tidy();
    tileset.trim_data();
    document.hold(Place::of_sheet(tileset.id), sheet);
    if let Some(old) = document.structure_mut().tilesets.iter_mut().find(|old| old.id == tileset.id) {
        *old = tileset;
    }
}

pub fn copy(document: &mut Document, id: TilesetId, number: u32) -> Result<()> {
    let (mut tileset, mut sheet) = open(document, id, number)?;
    let tile = sheet.image(Tileset::slot(tileset.size, number));
    put(&mut sheet, tileset.size, tileset.count, tile);
    // A copy of a terrain's tile is one more to choose from.
    let data = tileset.data(number);
    tileset.count += 1;
    tileset.change_data(tileset.count - 1, |copy| *copy = data);
    close(document, tileset, sheet);
    Ok(())
}

pub fn mark(document: &mut Document, id: TilesetId, number: u32, mark: Option<TerrainMark>) -> Result<()> {
    ensure!(number > 0, InvalidInput, "The empty tile is in no terrain.");
    let (mut tileset, sheet) = open(document, id, number)?;
    if let Some(TerrainMark { name, kind, .. }) = &mark {
        let other =
            tileset.marks().find(|(other, own)| *other != number && own.name == *name && own.kind != *kind);
        ensure!(other.is_none(), InvalidInput, "The terrain {} is of the other kind.", quoted(name));
    }
    tileset.change_data(number, |data| data.terrain = mark);
    close(document, tileset, sheet);
    Ok(())
}

pub fn add_terrain(
    document: &mut Document,
    ids: &mut IdAllocator,
    terrain: &NewTerrain,
) -> Result<Vec<String>> {
    let known = document.tileset_with(&terrain.name).map(|tileset| tileset.id);
    let tileset = match (terrain.map, known) {
        (Some(map), _) => {
            let map = document.layer(map)?;
            map.tileset().ok_or_else(|| error!(InvalidInput, "Layer {} is no tilemap.", quoted(&map.name)))?
        }
        (None, Some(tileset)) => tileset,
        (None, None) => {
            let name = Some(document.unused_layer_name(Some(&terrain.name)));
            let content = NewLayer::Tilemap { size: terrain.tile_size()?, art: None };
            layers::add(
                document,
                ids,
                &LayerSettings { name, ..Default::default() },
                &content,
                (None, usize::MAX),
            )?;
            document.tilesets[document.tilesets.len() - 1].id
        }
    };
    ensure!(
        known.is_none_or(|known| known == tileset),
        InvalidInput,
        "Another tileset has a terrain {}. Choose another name.",
        quoted(&terrain.name)
    );
    make_terrain(document, terrain, tileset)
}

/// Its cells become empty, and the later tiles move down by one wherever they are placed.
pub fn remove(document: &mut Document, id: TilesetId, number: u32) -> Result<()> {
    ensure!(number > 0, InvalidInput, "The empty tile stays.");
    let (mut tileset, old) = open(document, id, number)?;
    let mut sheet = old.clone();
    for slot in number..tileset.count {
        put(&mut sheet, tileset.size, slot, old.image(Tileset::slot(tileset.size, slot + 1)));
    }
    let staying = (0..tileset.count).filter(|other| *other != number);
    tileset.tile_ids = tileset.tile_ids.rearranged(staying.map(|other| Some(other as usize)));
    tileset.count -= 1;
    if (number as usize) < tileset.tile_data.len() {
        tileset.tile_data.remove(number as usize);
    }
    close(document, tileset, sheet);
    document.renumber_cells(id, |old| if old == number { 0 } else { old - u32::from(old > number) });
    Ok(())
}
