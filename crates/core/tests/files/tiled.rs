//! Tiled's XML formats, as the `tiled` crate reads them.

use crate::support::*;
use pixel_duet_core::agent::studio::Agent;
use pixel_duet_core::document::Document;
use pixel_duet_core::document::exchange::{Export, FileFormat};
use pixel_duet_core::edit::Session;
use pixel_duet_core::format::paths::{self, Output};
use serde_json::json;
use std::io::Cursor;
use std::path::Path;

/// A painted layer, and a map of 3×2 cells whose tiles 1 and 2 are red and green.
fn level() -> Document {
    let (mut session, mut agent) = (Session::alone(Document::new("Level", area(6, 4))), Agent::default());
    for (tool, input) in [
        ("draw_pixel_art", json!({"ops": "c #f00;px 0 0;c #0f0;px 2 0"})),
        (
            "document",
            json!({"op": "add-layer", "name": "<Ground> & co", "kind": "tilemap", "cell": [2, 2], "layer": "Layer 1", "region": [0, 0, 3, 1]}),
        ),
        (
            "draw_pixel_art",
            json!({"layer": "<Ground> & co", "tiles": {"a": "2x", "b": "1yd"}, "origin": [0, 1], "rows": ["a.b"]}),
        ),
    ] {
        agent.call(&mut session, &[], tool, &input).unwrap();
    }
    session.document().clone()
}

fn outputs(format: FileFormat, path: &str) -> Vec<Output> {
    let document = level();
    paths::encode(&document, Export { format, ..Export::whole(&document) }, path.as_ref()).unwrap().0
}

fn loader(outputs: Vec<Output>) -> tiled::Loader<tiled::DefaultResourceCache, impl tiled::ResourceReader> {
    tiled::Loader::with_cache_and_reader(tiled::DefaultResourceCache::new(), move |path: &Path| {
        let found = outputs.iter().find(|output| output.path == path);
        found
            .map(|output| Cursor::new(output.bytes.clone()))
            .ok_or(std::io::Error::from(std::io::ErrorKind::NotFound))
    })
}

#[test]
fn a_tmx_loads_with_its_tileset_its_flips_and_its_picture() {
    let files = outputs(FileFormat::Tmx, "maps/a & b.tmx");
    let names = Vec::from_iter(files.iter().map(|output| output.path.display().to_string()));
    assert_eq!(
        names,
        ["maps/a & b.tmx", "maps/a & b-tiles-2.tsx", "maps/a & b-tiles-2.png", "maps/a & b-layer.png"]
    );
    let map = loader(files).load_tmx_map("maps/a & b.tmx").unwrap();
    assert_eq!([map.width, map.height, map.tile_width, map.tile_height], [3, 2, 2, 2]);
    assert_eq!(map.tilesets()[0].image.as_ref().unwrap().source, Path::new(&names[2]));
    let picture = map.get_layer(0).unwrap().as_image_layer().unwrap();
    assert_eq!(picture.image.as_ref().unwrap().source, Path::new(&names[3]));
    let ground = map.get_layer(1).unwrap();
    let cell = |x| {
        ground
            .as_tile_layer()
            .unwrap()
            .get_tile(x, 1)
            .map(|tile| (tile.id(), [tile.flip_h, tile.flip_v, tile.flip_d]))
    };
    assert_eq!(ground.name, "<Ground> & co");
    assert_eq!([0, 1, 2].map(cell), [Some((1, [true, false, false])), None, Some((0, [false, true, true]))]);
}

#[test]
fn a_tsx_loads_by_itself() {
    let files = outputs(FileFormat::Tsx, "ground.tsx");
    assert_eq!(reference_png(&files[1].bytes).cropped(area(3, 1)), row(&[RED, CLEAR, GREEN]));
    let tileset = loader(files).load_tsx_tileset("ground.tsx").unwrap();
    assert_eq!([tileset.tilecount, tileset.columns, tileset.tile_width], [2, 2, 2]);
}

#[test]
fn a_maps_tileset_replaces_an_earlier_export_but_not_one_that_was_edited_in_tiled() {
    let tileset = outputs(FileFormat::Tmx, "level.tmx").remove(1);
    let text = String::from_utf8(tileset.bytes.clone()).unwrap();
    assert!(tileset.is_side_file && tileset.may_replace(text.as_bytes()));
    assert!(tileset.may_replace(text.replace('\n', "\r\n").as_bytes()));
    assert!(!tileset.may_replace(text.replace("</tileset>", "<tile id=\"0\"/></tileset>").as_bytes()));
    assert!(!tileset.may_replace(text.split("<!--").next().unwrap().as_bytes()));
}

#[test]
fn a_terrain_is_a_wang_set_whose_tiles_agree_along_every_edge_of_the_map() {
    for (kind, count, shared) in [("corner", 16, &[(1, 7), (3, 5)][..]), ("blob", 47, &[(2, 6)])] {
        let (mut session, mut agent) =
            (Session::alone(Document::new("Level", area(32, 24))), Agent::default());
        for (tool, input) in [
            ("draw_pixel_art", json!({"ops": "c #0f0;rect 0 0 19 7 f;rect 0 8 11 11 f"})),
            (
                "document",
                json!({"op": "terrain", "name": "grass & co", "kind": kind, "region": [0, 0, 19, 11]}),
            ),
            (
                "draw_pixel_art",
                json!({"layer": "grass & co", "tiles": {"g": "grass & co"}, "origin": [2, 2], "rows": ["ggg", "g.g"]}),
            ),
        ] {
            agent.call(&mut session, &[], tool, &input).unwrap();
        }
        let export = Export { format: FileFormat::Tmx, ..Export::whole(session.document()) };
        let files = paths::encode(session.document(), export, "level.tmx".as_ref()).unwrap().0;
        let map = loader(files).load_tmx_map("level.tmx").unwrap();
        let [set] = &map.tilesets()[0].wang_sets[..] else { panic!("one set") };
        assert_eq!(set.name, "grass & co");
        assert_eq!(
            set.wang_set_type,
            if kind == "corner" { tiled::WangSetType::Corner } else { tiled::WangSetType::Mixed }
        );
        assert!(set.wang_tiles.len() >= count - 1, "{kind}: {}", set.wang_tiles.len());
        let cells = map.layers().find_map(|layer| layer.as_tile_layer()).unwrap();
        let wang_id = |x, y| Some(set.wang_tiles.get(&cells.get_tile(x, y)?.id())?.wang_id.0);
        let pairs = Vec::from_iter(
            area(7, 6).points().filter_map(|at| wang_id(at.x, at.y).zip(wang_id(at.x + 1, at.y))),
        );
        assert!(
            pairs.len() >= 2
                && pairs
                    .iter()
                    .all(|(left, right)| shared.iter().all(|(own, other)| left[*own] == right[*other])),
            "{kind}"
        );
    }
}
