//! A map for Tiled and the engines that read its files: JSON (`.tmj`) or XML (`.tmx` and `.tsx`), and a PNG for each tileset.

mod json;
mod wang;
mod xml;

use super::archive::ArchiveEntry;
use super::indexing::Indexer;
use super::png;
use crate::color::Blend;
use crate::document::exchange::{FileFormat, MAX_SHEET_SIDE, check_sheet};
use crate::document::{Document, Image, Layer, Place, PlacedTile, Stack, Tileset, TilesetId};
use crate::error;
use crate::error::{Result, quoted};
use crate::geometry::{Rect, point};

/// The version of Tiled's formats.
const VERSION: &str = "1.8";

struct MapPicture {
    /// Of its file, without `.png`.
    stem: String,
    size: [i32; 2],
    png: Vec<u8>,
}

impl MapPicture {
    fn file(&self) -> ArchiveEntry {
        (self.name(), self.png.clone())
    }

    fn name(&self) -> String {
        format!("{}.png", self.stem)
    }
}

struct MapTileset {
    id: TilesetId,
    /// The number that its first tile has in the map.
    first: u32,
    name: String,
    tile: [i32; 2],
    columns: i32,
    count: i32,
    picture: MapPicture,
    wang_sets: Vec<wang::WangSet>,
}

enum LayerContent {
    Cells(Vec<u32>),
    Picture(MapPicture),
}

struct MapLayer {
    name: String,
    opacity: f64,
    content: LayerContent,
}

pub struct Map {
    stem: String,
    /// In cells.
    size: [i32; 2],
    cell: [i32; 2],
    tilesets: Vec<MapTileset>,
    layers: Vec<MapLayer>,
    pictures: usize,
    warnings: Vec<String>,
}

fn cell(placed: PlacedTile, first: u32, count: u32) -> u32 {
    let flips = u32::from(placed.flip_x) << 31
        | u32::from(placed.flip_y) << 30
        | u32::from(placed.flip_diagonal) << 29;
    if (1..count).contains(&placed.number) { (first + placed.number - 1) | flips } else { 0 }
}

impl Map {
    /// Of the first frame. A map has one size of cell, so any layer that is not on its grid becomes a picture.
    pub fn of(document: &Document, stem: &str) -> Result<Self> {
        let frame = document.frames[0].id;
        let grid = document.map_grid(frame).ok_or_else(|| {
            error!(NotFound, "No tilemap layer is shown. document add-layer with kind \"tilemap\" makes one.")
                .telling_person("No tilemap layer is shown.")
        })?;
        let cells = grid.cells_of(document.bounds);
        let mut map = Self {
            stem: stem.into(),
            size: [cells.width(), cells.height()],
            cell: grid.size(),
            tilesets: Vec::new(),
            layers: Vec::new(),
            pictures: 0,
            warnings: Vec::new(),
        };
        for layer in
            document.layers.iter().filter(|layer| !layer.is_group() && document.hider(layer.id).is_none())
        {
            map.add_layer(document, layer, grid.snapped(document.bounds))?;
        }
        Ok(map)
    }

    fn add_layer(&mut self, document: &Document, layer: &Layer, area: Rect) -> Result<()> {
        let frame = document.frames[0].id;
        let place = Place { frame, layer: layer.id };
        let name = quoted(&layer.name);
        let on_grid = document
            .tilemap(place)
            .filter(|own| own.grid.size() == self.cell && own.grid.snapped(area) == area);
        let content = match on_grid.zip(layer.tileset().and_then(|id| document.tileset(id).ok())) {
            Some((own, tileset)) => {
                let first = self.add_tileset(document, tileset)?;
                let values = own.cells.image(own.grid.cells_of(area)).pixels.into_iter();
                LayerContent::Cells(
                    values.map(|value| cell(PlacedTile::of(value), first, tileset.count)).collect(),
                )
            }
            None if document.picture(place).is_empty() => return Ok(()),
            None => {
                if layer.tileset().is_some() {
                    self.warnings
                        .push(format!("Layer {name} has other cells than the map, so it is a picture."));
                }
                let picture =
                    document.clipped(document.picture(place), place, &|place| document.picture(place));
                LayerContent::Picture(self.picture("layer", Stack::from(picture).image(area))?)
            }
        };
        if document.lineage(layer.id).any(|above| above.blend != Blend::Normal) {
            self.warnings.push(format!("A map has no blend modes, so layer {name} is normal in it."));
        }
        let share = |above: &Layer| {
            f64::from(document.opacity_at(Place { frame, layer: above.id }, above.opacity)) / 255.0
        };
        let opacity = document.lineage(layer.id).map(share).product();
        self.layers.push(MapLayer { name: document.path(layer.id), opacity, content });
        Ok(())
    }

    fn picture(&mut self, kind: &str, image: Image) -> Result<MapPicture> {
        self.pictures += 1;
        let number = if self.pictures == 1 { String::new() } else { format!("-{}", self.pictures) };
        Ok(MapPicture {
            stem: format!("{}-{kind}{number}", self.stem),
            size: [image.bounds.width(), image.bounds.height()],
            png: png::encode_still(image, &Indexer::default())?,
        })
    }

    /// Returns the number of its first tile. Tiled has no tile for an empty cell.
    fn add_tileset(&mut self, document: &Document, tileset: &Tileset) -> Result<u32> {
        if let Some(known) = self.tilesets.iter().find(|known| known.id == tileset.id) {
            return Ok(known.first);
        }
        let [width, height] = tileset.size;
        let count = (tileset.count as i32 - 1).max(1);
        let columns = (count - 1).isqrt() + 1;
        let rows = (count + columns - 1) / columns;
        check_sheet([columns * width, rows * height], MAX_SHEET_SIDE)?;
        let mut sheet = Image::blank(Rect::sized(point(0, 0), columns * width, rows * height));
        for index in 0..count {
            let tile = Stack::from(document.tile_picture(tileset, PlacedTile::plain(index as u32 + 1)));
            let corner = point(index % columns * width, index / columns * height);
            sheet.paste(&tile.image(Tileset::slot(tileset.size, 0)).placed(corner));
        }
        let first = self.tilesets.last().map_or(1, |last| last.first + last.count as u32);
        let picture = self.picture("tiles", sheet)?;
        let (id, name, tile) = (tileset.id, tileset.name.clone(), tileset.size);
        let (count, wang_sets) = (rows * columns, wang::sets_of(document, tileset));
        self.tilesets.push(MapTileset { id, first, name, tile, columns, count, picture, wang_sets });
        Ok(first)
    }

    pub fn size_of_first_tileset(&self) -> [i32; 2] {
        self.tilesets.first().map_or([0; 2], |tileset| tileset.picture.size)
    }

    /// The file that was asked for comes first. Also returns what the map could not keep.
    pub fn files(self, format: FileFormat) -> (Vec<ArchiveEntry>, Vec<String>) {
        let text = |name: String, content: String| (name, content.into_bytes());
        let of_layers = self.layers.iter().filter_map(|layer| match &layer.content {
            LayerContent::Picture(picture) => Some(picture),
            LayerContent::Cells(_) => None,
        });
        let pictures =
            self.tilesets.iter().map(|tileset| &tileset.picture).chain(of_layers).map(MapPicture::file);
        match (format, &self.tilesets[..]) {
            (FileFormat::Tsx, [tileset, others @ ..]) => {
                let files =
                    vec![text(format!("{}.tsx", self.stem), xml::tileset(tileset)), tileset.picture.file()];
                let warning = format!(
                    "Only the tileset {} is written. Choose a layer for another.",
                    quoted(&tileset.name)
                );
                (files, Vec::from_iter((!others.is_empty()).then_some(warning)))
            }
            (FileFormat::Tmx, tilesets) => {
                let map = text(format!("{}.tmx", self.stem), xml::map(&self));
                let tilesets =
                    tilesets.iter().map(|tileset| text(xml::file_name(tileset), xml::tileset(tileset)));
                ([map].into_iter().chain(tilesets).chain(pictures).collect(), self.warnings.clone())
            }
            _ => {
                let map = text(format!("{}.tmj", self.stem), json::map(&self).to_string());
                ([map].into_iter().chain(pictures).collect(), self.warnings.clone())
            }
        }
    }
}
