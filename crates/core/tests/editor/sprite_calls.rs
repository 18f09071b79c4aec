//! An agent's calls on groups, links, tags, slices, modes and tilemaps.

use crate::studio::*;
use pixel_duet_core::agent::studio::ToolEffect;
use pixel_duet_core::color::Color;
use pixel_duet_core::document::exchange::Imported;
use pixel_duet_core::document::{Document, Inventory};
use serde_json::{Value, json};

fn batch(studio: &mut Studio, steps: Value) -> Value {
    studio.arrange("batch", json!({"steps": steps}))
}

fn info(studio: &mut Studio) -> Value {
    studio.arrange("info", json!({}))
}

#[test]
fn rows_are_stamped_in_several_places_as_one_step() {
    let mut studio = Studio::sized(4, 1);
    studio.arrange("add-frame", json!({"count": 2}));
    let at = json!([{"frame": 1}, {"frame": 2, "origin": [1, 0]}, {"frame": 3, "origin": [2, 0], "flip": "left-right"}]);
    assert_eq!(studio.draw(json!({"rows": ["rg"], "at": at}))["painted"], 6);
    assert_eq!(studio.frames(0), ["rg..", ".rg.", "..gr"]);
    studio.edit("undo");
    studio.draw(json!({"rows": ["b"], "mirror": "left-right", "axis": [0.5, 0], "at": [{"frame": "1-2", "origin": [2, 0]}], "ops": "c k;px 0 0"}));
    assert_eq!(studio.frames(0), ["kkbb", "kkbb", "...."]);
    studio.refuses(DRAW, json!({"rows": ["r"], "at": [{}, {"frame": 9}]}), "not_found", "at 2: frame");
}

#[test]
fn a_key_keeps_its_colour_for_its_own_document_and_reads_use_it() {
    let mut studio = Studio::sized(3, 1);
    studio.ok(DRAW, json!({"palette": {"q": "#f00", "a": "#0f0"}, "rows": ["q"]}));
    studio.ok(DRAW, json!({"ops": "c q;px 1 0;c #00f;px 2 0"}));
    assert_eq!(studio.ok(READ, json!({}))["rows"], json!(["qqo"]), "a is green, so it is not given to blue");
    let art = studio.opens(Studio::of(Document::open_canvas("Other")).session.editor);
    studio.ok(READ, json!({}));
    studio.refuses(DRAW, json!({"rows": ["q"]}), "invalid_input", "'q'");
    studio.opens(art);
    studio.ok(READ, json!({}));
    studio.ok(DRAW, json!({"rows": ["aqa"]}));
    assert_eq!(studio.grid(), "grg");
}

fn with_arms() -> Studio {
    let mut studio = Studio::sized(2, 1);
    let group = |name| json!({"op": "add-layer", "name": name, "kind": "group"});
    let arm = |parent| json!({"op": "add-layer", "name": "Arm", "parent": parent});
    let result = batch(&mut studio, json!([group("Left"), arm("Left"), group("Right"), arm("Right")]));
    assert_eq!(result["layers"], json!(["Layer 1", "Left", "Left/Arm", "Right", "Right/Arm"]));
    studio.draw(json!({"rows": ["rr"], "layer": "Left/Arm"}));
    studio.draw(json!({"rows": [".b"], "layer": "Right/Arm"}));
    studio
}

#[test]
fn a_group_hides_locks_and_fades_all_that_is_in_it() {
    let mut studio = with_arms();
    studio.refuses(DRAW, json!({"rows": ["r"], "layer": "Arm"}), "invalid_input", "Give a path");
    studio.refuses(DRAW, json!({"rows": ["r"], "layer": "Left"}), "invalid_input", "is a group");
    studio.refuses(
        DOCUMENT,
        json!({"op": "move-layer", "layer": "Left", "parent": "Left"}),
        "invalid_input",
        "inside itself",
    );
    studio.arrange("set-layer", json!({"layer": "Right", "visible": false}));
    assert_eq!(studio.grid(), "rr");
    studio.arrange("set-layer", json!({"layer": "Right", "visible": true, "parent": "Left"}));
    studio.arrange("set-layer", json!({"layer": "Left", "opacity": 50, "locked": true}));
    // The group is flattened first, so the red does not show through the blue.
    assert_eq!(studio.ok(READ, json!({"region": [1, 0, 1, 0]}))["palette"], json!({"a": "#0000ff80"}));
    studio.refuses(DRAW, json!({"rows": ["g"], "layer": "Left/Right/Arm"}), "locked", "\"Left\"");
    studio.refuses(
        DOCUMENT,
        json!({"op": "move-layer", "layer": "Right", "parent": ""}),
        "locked",
        "\"Left\"",
    );
}

#[test]
fn a_group_is_copied_and_removed_with_its_layers() {
    let mut studio = with_arms();
    studio.arrange("add-layer", json!({"name": "Copy", "copy": true, "layer": "Left"}));
    assert_eq!(
        studio.arrange("remove-layer", json!({"layer": "Left"}))["layers"],
        json!(["Layer 1", "Right", "Right/Arm", "Copy", "Copy/Arm"])
    );
    assert_eq!(studio.grid(), "rr");
}

#[test]
fn a_batch_is_made_whole_or_not_at_all() {
    let mut studio = Studio::sized(1, 1);
    studio.refuses(
        DOCUMENT,
        json!({"op": "batch", "steps": [{"op": "add-frame"}, {"op": "tag", "name": "a", "frame": 3}]}),
        "not_found",
        "step 2",
    );
    studio.refuses(
        DOCUMENT,
        json!({"op": "batch", "steps": [{"op": "new"}]}),
        "invalid_input",
        "cannot be in a batch",
    );
}

#[test]
fn a_link_carries_edits_until_it_is_unlinked() {
    let mut studio = Studio::showing("r..");
    batch(&mut studio, json!([{"op": "add-frame", "count": 2}, {"op": "link", "frame": "all"}]));
    studio.draw(json!({"ops": "c g;outline", "frame": "all"}));
    assert_eq!(studio.frames(0), ["rg.", "rg.", "rg."], "a linked cel is outlined once");
    studio.arrange("unlink", json!({"frame": 1}));
    studio.draw(json!({"rows": ["..b"], "frame": 3}));
    assert_eq!(
        (studio.frames(0), &info(&mut studio)["layers"][0]["linked"]),
        (vec!["rg.".to_owned(), "rgb".into(), "rgb".into()], &json!(["2-3"]))
    );
    batch(
        &mut studio,
        json!([{"op": "set-layer", "continuous": true}, {"op": "add-frame", "copy": true, "frame": 1}]),
    );
    assert_eq!(info(&mut studio)["layers"][0]["linked"], json!(["1,4", "2-3"]));
}

#[test]
fn tags_and_slices_follow_their_frames() {
    let mut studio = Studio::sized(8, 8);
    let slice = json!({"op": "slice", "name": "hit", "region": [2, 2, 5, 5], "center": [3, 3, 4, 4], "pivot": [2, 5], "frame": "1-2"});
    batch(
        &mut studio,
        json!([{"op": "add-frame", "count": 3}, {"op": "tag", "name": "run", "frame": "1-2", "direction": "ping-pong", "repeat": 3}, slice]),
    );
    studio.arrange("move-frame", json!({"frame": "run", "to": 3}));
    studio.arrange("add-frame", json!({"to": 1}));
    let found = info(&mut studio);
    assert_eq!(found["tags"], json!([{"name": "run", "frame": "4-5", "direction": "pingpong", "repeat": 3}]));
    assert_eq!(
        found["slices"],
        json!([{"name": "hit", "region": [2, 2, 5, 5], "center": [3, 3, 4, 4], "pivot": [2, 5], "frame": "4-5"}])
    );
    studio.arrange("add-frame", json!({}));
    studio.arrange("move-frame", json!({"frame": 4, "to": 1}));
    assert_eq!(info(&mut studio)["tags"][0]["frame"], 5);
    studio.arrange("slice", json!({"name": "hit"}));
    assert!(studio.document().slices.is_empty());
}

#[test]
fn in_an_indexed_document_a_swatch_recolours_and_a_new_colour_is_added_until_the_palette_is_full() {
    let mut studio = Studio::showing("rg.");
    batch(
        &mut studio,
        json!([{"op": "set-palette", "fromArt": true}, {"op": "set-mode", "mode": "indexed"}]),
    );
    assert_eq!(info(&mut studio)["palette"], json!(["#00000000", "#ff0000", "#00ff00"]));
    assert!(studio.ops("c b;px 2 0")["warnings"][0].as_str().unwrap().contains("gained 1 colour"));
    let full: Vec<String> = ["#00000000", "#000", "#0f0", "#00f"]
        .into_iter()
        .map(String::from)
        .chain((4..256).map(|index| Color::rgb(0xffff00 + index).to_string()))
        .collect();
    studio.arrange("set-palette", json!({"colors": full}));
    assert_eq!(studio.grid(), "kgb");
    assert!(studio.ops("c #010101;bucket 1 0")["warnings"][0].as_str().unwrap().contains("nearest"));
    assert_eq!(studio.grid(), "kkb");
    studio.arrange("set-mode", json!({"mode": "gray"}));
    studio.ops("c r;px 0 0");
    assert_eq!(studio.cel().image([0, 0, 2, 0].into()).pixels, [0x4c4c4c, 0, 0x1d1d1d].map(Color::rgb));
}

fn with_map() -> Studio {
    let mut studio = Studio::showing("rgbb.. ..bb..");
    assert_eq!(
        studio.arrange(
            "add-layer",
            json!({"name": "Map", "kind": "tilemap", "cell": [2, 2], "region": [0, 0, 3, 1]})
        )["tiles"],
        2
    );
    studio.arrange("remove-layer", json!({"layer": "Layer 1"}));
    studio.ok(DRAW, json!({"tiles": {"a": 1, "m": "1x", "w": 2}, "rows": ["am"]}));
    studio
}

#[test]
fn tiles_are_placed_by_cell_and_read_back_in_that_form() {
    let mut studio = with_map();
    assert_eq!(
        studio.ok(DRAW, json!({"tiles": {"d": "1d"}, "ops": "c d;px 2 0"}))["bounds"],
        json!([4, 0, 4, 1])
    );
    assert_eq!(studio.grid(), "rggrr. ....g.");
    let read = studio.ok(READ, json!({"tiles": true}));
    assert_eq!((&read["rows"], &read["tiles"]), (&json!(["amd"]), &json!({"a": 1, "m": "1x", "d": "1d"})));
    studio.edit("clear-canvas");
    studio.ok(DRAW, read);
    assert_eq!(studio.grid(), "rggrr. ....g.");
    studio.refuses(DRAW, json!({"tiles": {"z": 3}, "rows": ["z"]}), "not_found", "no tile 3");
    studio.refuses(DRAW, json!({"tiles": {}, "ops": "px 0 0"}), "invalid_input", "not colours");
    studio.arrange("remove-tile", json!({"tile": 2}));
    assert_eq!(
        info(&mut studio)["layers"],
        json!([{"name": "Map", "kind": "tilemap", "cell": [2, 2], "tiles": 1}])
    );
}

#[test]
fn paint_on_a_tile_changes_it_everywhere_and_on_an_empty_cell_makes_one() {
    let mut studio = with_map();
    let revision = studio.session.revision();
    assert_eq!(studio.ops("c k;px 0 1 5 0")["painted"], 3);
    assert_eq!(
        (studio.grid().as_str(), &info(&mut studio)["layers"][0]["tiles"]),
        ("rggr.k k..k..", &json!(3))
    );
    assert_eq!(studio.ok(READ, json!({"since": revision}))["rows"], json!([".....k", "k..k.."]));
    studio.edit("undo");
    let revision = studio.session.revision();
    studio.person_fills([0, 0, 0, 0], 'k');
    studio.refuses(
        DRAW,
        json!({"tiles": {}, "rows": [".w"], "expectedRevision": revision}),
        "conflict",
        "[3,0,3,0]",
    );
}

#[test]
fn the_largest_map_takes_under_a_tenth_of_the_memory_of_its_picture() {
    let mut studio = Studio::sized(4096, 4096);
    for tile in 0..16 {
        studio.ops(&format!("c #{tile:x}80;rect {} 0 {} 15 f", tile * 16, tile * 16 + 15));
    }
    studio.arrange("add-layer", json!({"name": "Map", "kind": "tilemap", "region": [0, 0, 255, 15]}));
    studio.arrange("remove-layer", json!({"layer": "Layer 1"}));
    let key = |number: u64| char::from(b'A' + (number % 16) as u8);
    let rows = Vec::from_iter((0..256_u32).map(|y| {
        String::from_iter((0..256_u32).map(|x| key(xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&[x, y])))))
    }));
    studio.ok(DRAW, json!({"tiles": Value::from_iter((0..16).map(|number| (key(number).to_string(), number + 1))), "rows": rows}));
    let mut painted = Document::new("Painted", studio.document().bounds);
    painted.set_cel(painted.first_place(), studio.document().colors(studio.session.place));
    assert_eq!((studio.session.editor.pixel_bytes(), Inventory::of(&painted).bytes()), (21 << 14, 64 << 20));
}

#[test]
fn all_that_is_visible_is_cut_and_pasted_as_one_picture() {
    let mut studio = with_arms();
    studio.select("cut", json!({"layer": "*", "region": [0, 0, 1, 0]}));
    assert_eq!(studio.grid(), "..");
    studio.select("paste", json!({}));
    assert_eq!(studio.frames(0), ["rb"]);
}

#[test]
fn art_and_palettes_are_borrowed_from_the_library() {
    let (mut source, mut studio) = (with_arms(), Studio::sized(3, 1));
    source.arrange("set-palette", json!({"colors": ["#123"]}));
    studio.library.push(pixel_duet_core::agent::studio::LibraryEntry {
        id: "id".into(),
        name: "Arms".into(),
        size: [2, 1],
    });
    for input in [
        json!({"layer": "Right/Arm", "region": [1, 0, 1, 0], "origin": [2, 0]}),
        json!({}),
        json!({"as": "palette"}),
    ] {
        studio.ok(IMPORT, with(json!({"document": "Arms"}), input));
        let Some(ToolEffect::Borrow(_, stamp)) = studio.effect.take() else { panic!() };
        studio
            .agent
            .stamp(&mut studio.session, &[], &stamp, Imported::of(source.document().clone()))
            .unwrap();
    }
    assert_eq!(
        (studio.grid().as_str(), &studio.document().palette[..]),
        ("rbb", &[Color::rgb(0x112233)][..])
    );
    studio.refuses(IMPORT, json!({"document": "Legs"}), "not_found", "document list");
    let name = studio.document().name.clone();
    studio.ok(IMPORT, json!({"document": name, "region": [0, 0, 0, 0], "size": [2, 1]}));
    assert_eq!(studio.grid(), "rrb");
}

#[test]
fn each_example_in_the_help_is_a_call_that_works() {
    let mut studio = Studio::of(Document::new("Hero", [0, 0, 319, 191].into()));
    for name in ["Head", "Actors"] {
        studio.arrange("add-layer", json!({"name": name}));
    }
    let mut ran = 0;
    for topic in ["document", "tiles", "files"] {
        let help = studio.ok(READ, json!({"topic": topic}))["help"].as_str().unwrap().to_owned();
        for line in help.lines().filter_map(|line| line.get(line.find("{\"")?..)) {
            let input: Value = serde_json::Deserializer::from_str(line).into_iter().next().unwrap().unwrap();
            let tools = [
                ("op", DOCUMENT),
                ("format", EXPORT),
                ("document", IMPORT),
                ("rows", DRAW),
                ("ops", DRAW),
                ("tiles", READ),
            ];
            studio.ok(tools.into_iter().find(|(field, _)| input.get(field).is_some()).unwrap().1, input);
            ran += 1;
        }
    }
    assert_eq!(ran, 13);
}
