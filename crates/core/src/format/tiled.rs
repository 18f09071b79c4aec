//! A map for Tiled and the engines that read its JSON form: a `.tmj`, and a PNG for each tileset.

use super::archive::ArchiveEntry;
use super::indexing::{FrameSequence, Indexer};
use super::png;
use crate::color::Blend;
use crate::document::exchange::check_sheet;
use crate::document::{Document, Image, Place, PlacedTile, Stack, Tileset, TilesetId};
use crate::error;
use crate::error::{Result, quoted};
use crate::geometry::{Rect, point};
use serde_json::{Value, json};

struct Map<'a> {
    document: &'a Document,
    stem: &'a str,
    pictures: Vec<ArchiveEntry>,
    /// With the number that the first tile of each has in the map.
    tilesets: Vec<(TilesetId, u32, Value)>,
    next_number: u32,
}

impl Map<'_> {
    /// Returns the name of its file.
    fn add_picture(&mut self, kind: &str, image: Image) -> Result<String> {
        let size = [image.bounds.width(), image.bounds.height()];
        let number = self.pictures.len() + 1;
        let name = if number == 1 {
            format!("{}-{kind}.png", self.stem)
        } else {
            format!("{}-{kind}-{number}.png", self.stem)
        };
        self.pictures.push((
            name.clone(),
            png::encode(&FrameSequence::still(size, &Indexer::default(), &|_| image.clone()), &|_| ())?,
        ));
        Ok(name)
    }

    /// Returns the number of its first tile. Tiled has no tile for an empty cell.
    fn add_tileset(&mut self, tileset: &Tileset) -> Result<u32> {
        if let Some((_, first, _)) = self.tilesets.iter().find(|(id, ..)| *id == tileset.id) {
            return Ok(*first);
        }
        let [width, height] = tileset.size;
        let count = (tileset.count as i32 - 1).max(1);
        let columns = (count - 1).isqrt() + 1;
        let size = [columns * width, (count + columns - 1) / columns * height];
        check_sheet(size)?;
        let mut sheet = Image::blank(Rect::sized(point(0, 0), size[0], size[1]));
        for index in 0..count {
            let tile = Stack::from(self.document.tile_picture(tileset, PlacedTile::plain(index as u32 + 1)));
            sheet.paste(
                &tile
                    .image(Tileset::slot(tileset.size, 0))
                    .placed(point(index % columns * width, index / columns * height)),
            );
        }
        let first = self.next_number;
        let entry = json!({
            "firstgid": first, "name": tileset.name, "image": self.add_picture("tiles", sheet)?, "imagewidth": size[0], "imageheight": size[1],
            "tilewidth": width, "tileheight": height, "tilecount": size[1] / height * columns, "columns": columns, "margin": 0, "spacing": 0,
        });
        self.next_number += (size[1] / height * columns) as u32;
        self.tilesets.push((tileset.id, first, entry));
        Ok(first)
    }
}

fn cell(placed: PlacedTile, first: u32, count: u32) -> u32 {
    let flips = u32::from(placed.flip_x) << 31
        | u32::from(placed.flip_y) << 30
        | u32::from(placed.flip_diagonal) << 29;
    if (1..count).contains(&placed.number) { (first + placed.number - 1) | flips } else { 0 }
}

/// Of the first frame. A map has one size of cell, so any layer that is not on its grid becomes a picture.
pub fn encode(document: &Document, stem: &str) -> Result<(Vec<ArchiveEntry>, Vec<String>)> {
    let frame = document.frames[0].id;
    let canvas = document.bounds;
    let shown =
        document.layers.iter().filter(|layer| !layer.is_group() && document.hider(layer.id).is_none());
    let grid = document.map_grid(frame).ok_or_else(|| {
        error!(NotFound, "No tilemap layer is shown. document add-layer with kind \"tilemap\" makes one.")
            .telling_person("No tilemap layer is shown.")
    })?;
    let (cells, area) = (grid.cells_of(canvas), grid.snapped(canvas));
    let mut map = Map { document, stem, pictures: Vec::new(), tilesets: Vec::new(), next_number: 1 };
    let (mut layers, mut warnings) = (Vec::new(), Vec::new());
    for layer in shown {
        let place = Place { frame, layer: layer.id };
        let on_grid = document
            .tilemap(place)
            .filter(|own| own.grid.size() == grid.size() && own.grid.snapped(area) == area);
        let mut entry = match on_grid.zip(layer.tileset().and_then(|id| document.tileset(id).ok())) {
            Some((own, tileset)) => {
                let first = map.add_tileset(tileset)?;
                let count = tileset.count;
                let data: Vec<u32> = own
                    .cells
                    .image(own.grid.cells_of(area))
                    .pixels
                    .into_iter()
                    .map(|value| cell(PlacedTile::of(value), first, count))
                    .collect();
                json!({"type": "tilelayer", "width": cells.width(), "height": cells.height(), "data": data})
            }
            None if document.picture(place).is_empty() => continue,
            None => {
                warnings.extend(layer.tileset().map(|_| {
                    format!("Layer {} has other cells than the map, so it is a picture.", quoted(&layer.name))
                }));
                json!({"type": "imagelayer", "image": map.add_picture("layer", Stack::from(document.clipped(document.picture(place), place, &|place| document.picture(place))).image(area))?})
            }
        };
        let opacity: f64 = document
            .lineage(layer.id)
            .map(|above| {
                f64::from(document.opacity_at(Place { frame, layer: above.id }, above.opacity)) / 255.0
            })
            .product();
        let common = json!({"id": layers.len() + 1, "name": document.path(layer.id), "opacity": opacity, "visible": true, "x": 0, "y": 0});
        for (name, value) in common.as_object().into_iter().flatten() {
            entry[name] = value.clone();
        }
        if document.lineage(layer.id).any(|above| above.blend != Blend::Normal) {
            warnings
                .push(format!("A map has no blend modes, so layer {} is normal in it.", quoted(&layer.name)));
        }
        layers.push(entry);
    }
    let json = json!({
        "type": "map", "version": "1.8", "orientation": "orthogonal", "renderorder": "right-down", "infinite": false,
        "width": cells.width(), "height": cells.height(), "tilewidth": grid.size()[0], "tileheight": grid.size()[1],
        "nextlayerid": layers.len() + 1, "nextobjectid": 1, "layers": layers,
        "tilesets": map.tilesets.into_iter().map(|(.., entry)| entry).collect::<Vec<_>>(),
    });
    Ok(([vec![(format!("{stem}.tmj"), json.to_string().into_bytes())], map.pictures].concat(), warnings))
}
