//! Terrains: their templates, and the brush in a person's hand and in an agent's calls.

use crate::person::Person;
use crate::studio::*;
use pixel_duet_core::check::{CheckRules, Rule, check};
use pixel_duet_core::document::{Document, Place, PlacedTile, TerrainKind};
use pixel_duet_core::edit::{NewTerrain, StructureEdit};
use pixel_duet_core::geometry::{Rect, point};
use pixel_duet_core::gesture::Press;
use serde_json::{Value, json};

/// Green ground in blue, with tiles of 4×4.
const CORNER: &str = "c b;rect 0 0 15 11 f;c g;rect 2 2 9 9 f;rect 12 0 19 7 f;c b;rect 14 2 17 5 f";
/// Green ground with a red rim, on nothing.
const BLOB: &str = "c r;rect 0 0 11 11 f;c g;rect 1 1 10 10 f;rect 12 0 19 7 f;c r;rect 15 3 16 4 f";

fn with_terrain(kind: &str, template: &str) -> Studio {
    let mut studio = Studio::sized(32, 24);
    studio.ops(template);
    studio.arrange("terrain", json!({"name": "grass", "kind": kind, "region": [0, 0, 19, 11]}));
    studio
}

fn paint(studio: &mut Studio, rows: &[&str]) -> Value {
    studio.ok(DRAW, json!({"layer": "grass", "tiles": {"G": "grass", "W": "!grass"}, "rows": rows}))
}

fn part(document: &Document, region: [i32; 4]) -> String {
    grid(&document.stack(document.frames[0].id).image(Rect::from(region)))
}

fn has_broken_edges(document: &Document) -> bool {
    check(document, &CheckRules::default()).iter().any(|finding| finding.rule == Rule::Tiles)
}

#[test]
fn a_template_makes_each_tile_of_its_kind() {
    for (kind, template, count) in [("corner", CORNER, 16), ("blob", BLOB, 47)] {
        let studio = with_terrain(kind, template);
        let patterns = std::collections::BTreeSet::from_iter(
            studio.document().tilesets[0].marks().map(|(_, mark)| mark.pattern),
        );
        assert_eq!(
            (patterns.len(), studio.document().tilesets[0].count),
            (count, count as u32 + 1),
            "{kind}"
        );
    }
}

#[test]
fn a_blob_has_its_rim_all_round_whatever_its_shape() {
    for seed in 0..40 {
        let mut studio = with_terrain("blob", BLOB);
        let is_ground = |x: i32, y: i32| {
            (1..7).contains(&x)
                && (1..5).contains(&y)
                && !xxhash_rust::xxh3::xxh3_64(&[seed, x as u8, y as u8]).is_multiple_of(3)
        };
        let rows = Vec::from_iter(
            (0..6).map(|y| String::from_iter((0..8).map(|x| if is_ground(x, y) { 'G' } else { '.' }))),
        );
        // Row by row, so that each call must mend its neighbours.
        for count in 1..=rows.len() {
            let upto = rows[..count]
                .iter()
                .enumerate()
                .map(|(y, row)| if y + 1 == count { row.as_str() } else { "........" });
            paint(&mut studio, &Vec::from_iter(upto));
        }
        let shown = studio.document().stack(studio.document().frames[0].id).image(studio.document().bounds);
        for at in shown.bounds.points() {
            let is_on_ground =
                |at: pixel_duet_core::geometry::Point| is_ground(at.x.div_euclid(4), at.y.div_euclid(4));
            let is_rim = !Rect::between(at, at).grown(1).points().all(is_on_ground);
            let wanted = if !is_on_ground(at) {
                '.'
            } else if is_rim {
                'r'
            } else {
                'g'
            };
            assert_eq!(shown.pixel(at), color(wanted), "seed {seed}, at {at:?}");
        }
        assert!(!has_broken_edges(studio.document()));
    }
}

#[test]
fn a_corner_terrains_edge_falls_in_the_cells_around_the_painted_ones() {
    let mut studio = with_terrain("corner", CORNER);
    paint(&mut studio, &["WWWWWWWW"; 6]);
    paint(&mut studio, &["...", "...", "..G"]);
    assert_eq!(part(studio.document(), [4, 5, 15, 6]), "bbbbbbbbbbbb bbggggggggbb");
    assert_eq!(part(studio.document(), [4, 13, 15, 14]), "bbggggggggbb bbbbbbbbbbbb");
    assert!(!has_broken_edges(studio.document()));
}

#[test]
fn the_tiles_follow_an_edit_to_the_template_in_the_same_step() {
    for mode in ["rgb", "indexed"] {
        let mut studio = with_terrain("blob", BLOB);
        studio.arrange("set-mode", json!({"mode": mode}));
        paint(&mut studio, &["....", ".GG."]);
        let before = studio.document().clone();
        studio.draw(json!({"layer": "Layer 1", "ops": "c k;px 0 0"}));
        assert_eq!(part(studio.document(), [4, 4, 6, 4]), "krr", "{mode}");
        studio.edit("undo");
        assert!(*studio.document() == before);
    }
}

#[test]
fn erasing_the_template_leaves_the_map_as_it_is() {
    let mut studio = with_terrain("blob", BLOB);
    paint(&mut studio, &["GG"]);
    let shown = studio.grid();
    let result = studio.ok(DRAW, json!({"layer": "Layer 1", "ops": "c -;rect 0 0 31 23 f"}));
    assert!(result["warnings"].to_string().contains("is gone"), "{result}");
    assert_eq!(studio.grid(), shown);
}

#[test]
fn a_second_middle_is_scattered_by_weight_and_a_repaint_keeps_it() {
    let mut studio = Studio::sized(96, 96);
    studio.ops(&format!("{BLOB};c k;rect 16 8 19 11 f"));
    studio.arrange("terrain", json!({"name": "grass", "kind": "blob", "region": [0, 0, 19, 11]}));
    let fill = json!({"layer": "grass", "tiles": {"G": "grass"}, "ops": "c G;rect 0 0 23 23 f"});
    studio.ok(DRAW, fill.clone());
    let shown = studio.grid();
    let spares = shown.matches('k').count() / 16;
    assert!((60..170).contains(&spares), "{spares} of 576, at a weight of 25 to 100");
    studio.ok(DRAW, json!({"layer": "grass", "tiles": {}, "ops": "c -;rect 5 5 12 12 f"}));
    studio.ok(DRAW, fill);
    assert_eq!(studio.grid(), shown);
}

#[test]
fn a_template_that_cannot_be_used_is_refused_with_its_fault() {
    let mut studio = Studio::sized(32, 24);
    studio.ops("c g;rect 0 0 11 11 f");
    for (region, mention) in [
        ([0, 0, 18, 11], "5 tiles wide"),
        ([0, 0, 19, 11], "[12,0,15,3] is empty"),
        ([16, 0, 35, 11], "past the canvas"),
    ] {
        studio.refuses(
            DOCUMENT,
            json!({"op": "terrain", "name": "grass", "region": region}),
            "invalid_input",
            mention,
        );
    }
}

#[test]
fn two_maps_share_a_tileset_and_a_lock_stops_the_brush() {
    let mut studio = with_terrain("blob", BLOB);
    studio.arrange("add-layer", json!({"name": "Upper", "tileset": "grass"}));
    studio.ok(DRAW, json!({"layer": "Upper", "tiles": {"G": "grass"}, "origin": [1, 1], "rows": ["G"]}));
    assert_eq!(
        (studio.document().tilesets.len(), part(studio.document(), [4, 5, 7, 5]).as_str()),
        (1, "rggr")
    );
    studio.arrange("set-layer", json!({"layer": "Upper", "locked": true}));
    studio.refuses(DRAW, json!({"layer": "Upper", "tiles": {}, "rows": ["G"]}), "locked", "Upper");
}

#[test]
fn a_person_draws_a_template_and_paints_what_an_agent_would() {
    let mut person = Person::sized(32, 24);
    person.ui.adjust(|settings| (settings.primary, settings.secondary) = (color('g'), color('b')));
    person.select([0, 0, 19, 11]);
    let terrain = NewTerrain { name: "grass".into(), ..person.ui.usual_terrain() };
    assert!(person.ui.terrain_sample(&terrain).is_err() && terrain.kind == TerrainKind::Corner);
    person.ui.draw_template(&terrain).unwrap();
    assert!(person.ui.draw_template(&terrain).is_err(), "it would cover art");
    assert!(grid(&person.ui.terrain_sample(&terrain).unwrap()).contains("bbgggg"));
    person.ui.arrange(StructureEdit::MakeTerrain(terrain)).unwrap();

    let steps = person.steps();
    person.hold(Press::default(), &[[9, 9], [17, 9]]);
    let previewed = person.shown();
    person.release();
    let mut studio = with_terrain("corner", CORNER);
    paint(&mut studio, &["", "", "..GGG"].map(|row| if row.is_empty() { "....." } else { row }));
    assert_eq!((person.grid(), person.steps()), (studio.grid(), steps + 1));
    assert_eq!(previewed, person.grid());
}

#[test]
fn a_tile_placed_by_hand_that_breaks_an_edge_is_found_by_check() {
    let mut studio = with_terrain("blob", BLOB);
    paint(&mut studio, &["GGG"; 3]);
    let place = Place { layer: studio.document().layers[1].id, ..studio.session.place };
    let corner = PlacedTile::of(studio.document().tilemap(place).unwrap().cells.pixel(point(2, 2))).number;
    assert!(!has_broken_edges(studio.document()));
    studio.ok(DRAW, json!({"layer": "grass", "tiles": {"c": corner}, "origin": [1, 1], "rows": ["c"]}));
    assert!(has_broken_edges(studio.document()));
}

#[test]
fn with_a_cell_size_an_outline_keeps_within_each_tile() {
    let mut studio = Studio::showing("..r...");
    studio.draw(json!({"ops": "c k;outline", "cell": [3, 1]}));
    assert_eq!(studio.grid(), ".kr...");
}
