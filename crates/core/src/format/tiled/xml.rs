//! A map as a `.tmx`, and each of its tilesets as a `.tsx`.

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

pub fn tileset(
    MapTileset { name, tile: [width, height], columns, count, picture, .. }: &MapTileset,
) -> String {
    format!(
        r#"{DECLARATION}
<tileset version="{VERSION}" name="{}" tilewidth="{width}" tileheight="{height}" tilecount="{count}" columns="{columns}">
 {}
</tileset>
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
