//! A map as a `.tmj`, with its tilesets inside it.

use super::wang::{WangColor, WangSet, WangTile, weighted};
use super::{LayerContent, Map, MapLayer, MapTileset, VERSION};
use serde_json::{Value, json};

fn wang_set(WangSet { name, kind, colors, tiles }: &WangSet) -> Value {
    let color = |WangColor { name, color, tile }: &WangColor| json!({"name": name, "color": color, "tile": tile, "probability": 1});
    let tile = |WangTile { id, colors, .. }: &WangTile| json!({"tileid": id, "wangid": colors});
    json!({
        "name": name, "type": kind, "tile": colors[0].tile,
        "colors": Vec::from_iter(colors.iter().map(color)), "wangtiles": Vec::from_iter(tiles.iter().map(tile)),
    })
}

fn tileset(tileset: &MapTileset) -> Value {
    let MapTileset { first, name, tile, columns, count, picture, wang_sets, .. } = tileset;
    let mut entry = json!({
        "firstgid": first, "name": name, "image": picture.name(), "imagewidth": picture.size[0], "imageheight": picture.size[1],
        "tilewidth": tile[0], "tileheight": tile[1], "tilecount": count, "columns": columns, "margin": 0, "spacing": 0,
    });
    if !wang_sets.is_empty() {
        entry["tiles"] =
            weighted(wang_sets).map(|tile| json!({"id": tile.id, "probability": tile.probability})).collect();
        entry["wangsets"] = wang_sets.iter().map(wang_set).collect();
    }
    entry
}

pub fn map(map: &Map) -> Value {
    let [width, height] = map.size;
    let layer = |(MapLayer { name, opacity, content }, id): (&MapLayer, usize)| {
        let mut entry = match content {
            LayerContent::Cells(data) => {
                json!({"type": "tilelayer", "width": width, "height": height, "data": data})
            }
            LayerContent::Picture(picture) => json!({"type": "imagelayer", "image": picture.name()}),
        };
        let common = json!({"id": id, "name": name, "opacity": opacity, "visible": true, "x": 0, "y": 0});
        for (name, value) in common.as_object().into_iter().flatten() {
            entry[name] = value.clone();
        }
        entry
    };
    json!({
        "type": "map", "version": VERSION, "orientation": "orthogonal", "renderorder": "right-down", "infinite": false,
        "width": width, "height": height, "tilewidth": map.cell[0], "tileheight": map.cell[1],
        "nextlayerid": map.layers.len() + 1, "nextobjectid": 1,
        "layers": Vec::from_iter(map.layers.iter().zip(1..).map(layer)),
        "tilesets": Vec::from_iter(map.tilesets.iter().map(tileset)),
    })
}
