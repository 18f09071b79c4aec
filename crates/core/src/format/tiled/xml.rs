//! A map as a `.tmx`, and each of its tilesets as a `.tsx`.

use super::wang::{WangColor, WangSet, WangTile, weighted};
use super::{LayerContent, Map, MapLayer, MapPicture, MapTileset, VERSION};
use quick_xml::escape::escape;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

fn image(picture: &MapPicture) -> String {
    let [width, height] = picture.size;
    format!(r#"<image source="{}" width="{width}" height="{height}"/>"#, escape(picture.name()))
}

pub fn file_name(tileset: &MapTileset) -> String {
    format!("{}.tsx", tileset.picture.stem)
}

fn wang_set(WangSet { name, kind, colors, tiles }: &WangSet) -> String {
    let color = |WangColor { name, color, tile }: &WangColor| {
        format!(
            "   <wangcolor name=\"{}\" color=\"{color}\" tile=\"{tile}\" probability=\"1\"/>\n",
            escape(name)
        )
    };
    let tile = |WangTile { id, colors, .. }: &WangTile| {
        format!(
            "   <wangtile tileid=\"{id}\" wangid=\"{}\"/>\n",
            colors.map(|color| color.to_string()).join(",")
        )
    };
    let content = String::from_iter(colors.iter().map(color).chain(tiles.iter().map(tile)));
    format!(
        "  <wangset name=\"{}\" type=\"{kind}\" tile=\"{}\">\n{content}  </wangset>\n",
        escape(name),
        colors[0].tile
    )
}

pub fn tileset(
    MapTileset { name, tile: [width, height], columns, count, picture, wang_sets, .. }: &MapTileset,
) -> String {
    let weight =
        |tile: &WangTile| format!(" <tile id=\"{}\" probability=\"{}\"/>\n", tile.id, tile.probability);
    let mut terrains = String::from_iter(weighted(wang_sets).map(weight));
    if !wang_sets.is_empty() {
        terrains +=
            &format!(" <wangsets>\n{} </wangsets>\n", String::from_iter(wang_sets.iter().map(wang_set)));
    }
    format!(
        r#"{DECLARATION}
<tileset version="{VERSION}" name="{}" tilewidth="{width}" tileheight="{height}" tilecount="{count}" columns="{columns}">
 {}
{terrains}</tileset>
"#,
        escape(name),
        image(picture)
    )
}

fn layer(MapLayer { name, opacity, content }: &MapLayer, id: usize, [width, height]: [i32; 2]) -> String {
    let common = format!(r#"id="{id}" name="{}" opacity="{opacity:.4}""#, escape(name));
    match content {
        LayerContent::Picture(picture) => {
            format!(" <imagelayer {common}>\n  {}\n </imagelayer>\n", image(picture))
        }
        LayerContent::Cells(cells) => {
            let row = |row: &[u32]| Vec::from_iter(row.iter().map(u32::to_string)).join(",");
            let rows = Vec::from_iter(cells.chunks(width as usize).map(row)).join(",\n");
            format!(
                " <layer {common} width=\"{width}\" height=\"{height}\">\n  <data encoding=\"csv\">\n{rows}\n</data>\n </layer>\n"
            )
        }
    }
}

pub fn map(map: &Map) -> String {
    let ([width, height], [cell_width, cell_height]) = (map.size, map.cell);
    let reference = |tileset: &MapTileset| {
        format!(" <tileset firstgid=\"{}\" source=\"{}\"/>\n", tileset.first, escape(file_name(tileset)))
    };
    format!(
        r#"{DECLARATION}
<map version="{VERSION}" orientation="orthogonal" renderorder="right-down" width="{width}" height="{height}" tilewidth="{cell_width}" tileheight="{cell_height}" infinite="0" nextlayerid="{}" nextobjectid="1">
{}{}</map>
"#,
        map.layers.len() + 1,
        String::from_iter(map.tilesets.iter().map(reference)),
        String::from_iter(map.layers.iter().zip(1..).map(|(own, id)| layer(own, id, map.size))),
    )
}
