//! The command lines that Godot's Aseprite Wizard and Importality run, and what each reads from the result.

use super::*;

/// What the Wizard puts between its choice of layers and frames, and its type of sheet.
const WIZARD: &str = "-b --list-tags --list-slices --data ./out/hero.json --format json-array --sheet ./out/hero.png hero.aseprite";

/// Each frame, cut from the sheet as the JSON says.
fn cut_frames(folder: &Folder, stem: &str) -> Vec<String> {
    let (data, sheet) =
        (json_in(folder, &format!("{stem}.json")), pixels(&folder.0.join(format!("{stem}.png"))));
    let cut = |frame: &Value| {
        letters(&part(&sheet, &frame["frame"]), frame["sourceSize"]["w"].as_u64().unwrap() as usize)
    };
    data["frames"].as_array().unwrap().iter().map(cut).collect()
}

#[test]
fn the_wizard_tests_the_command_and_lists_layers_and_slices() {
    let folder = with_walk(&["hero.aseprite"]);
    run(&folder, "--version");
    assert_eq!(run(&folder, "-b --list-layers hero.aseprite"), "Background\nLayer 1\n");
    assert_eq!(
        run(&folder, "--all-layers -b --list-layers hero.aseprite"),
        "Background\nLayer 1\nGuides Layer\n"
    );
    assert_eq!(run(&folder, "-b --list-slices hero.aseprite"), "cursor\n");
}

#[test]
fn the_wizard_gets_its_frames_with_each_type_of_sheet() {
    let folder = with_walk(&["hero.aseprite"]);
    for (kind, size) in [
        ("--sheet-pack", [6, 4]),
        ("--sheet-type packed", [6, 4]),
        ("--merge-duplicates --sheet-type packed", [6, 4]),
        ("--merge-duplicates --sheet-columns 2", [6, 4]),
        ("--merge-duplicates --sheet-type horizontal", [9, 2]),
        ("--merge-duplicates --sheet-type vertical", [3, 6]),
        ("--sheet-type rows", [9, 2]),
    ] {
        run(&folder, &format!("--ignore-layer \"Guides Layer\" --all-layers {WIZARD} {kind}"));
        assert_eq!(cut_frames(&folder, "out/hero"), WALK, "{kind}");
        let meta = &json_in(&folder, "out/hero.json")["meta"];
        assert_eq!(
            (&meta["image"], &meta["size"]),
            (&json!("hero.png"), &json!({"w": size[0], "h": size[1]})),
            "{kind}"
        );
        assert_eq!(column(&meta["frameTags"], "to"), json!([0, 2]));
        assert_eq!(sides(&meta["slices"][0]["keys"][0]["bounds"]), [0, 0, 2, 2]);
    }
}

#[test]
fn the_wizard_takes_layers_by_their_own_names_and_a_first_frame() {
    let folder = with_walk(&["hero.aseprite"]);
    run(&folder, &format!("--frame-range \"'[0, 0]'\" --all-layers {WIZARD} --sheet-pack"));
    assert_eq!(cut_frames(&folder, "out/hero"), ["r.. b.g"]);
    run(
        &folder,
        &format!(
            "--frame-range \"'[0, 0]'\" --layer \"Guides Layer\" --layer Background {WIZARD} --sheet-pack"
        ),
    );
    assert_eq!(cut_frames(&folder, "out/hero"), ["... b.g"]);
    add_player(&folder, "hero.aseprite");
    for layer in run(&folder, "--all-layers -b --list-layers hero.aseprite").lines() {
        run(&folder, &format!("--layer \"{layer}\" {WIZARD} --sheet-pack"));
        assert_eq!(cut_frames(&folder, "out/hero") == ["...."], layer == "Layer 1", "{layer}");
    }
}

#[test]
fn the_wizard_gets_a_tileset() {
    let folder = Folder::new();
    add_tilemap(&folder, "map.aseprite");
    run(
        &folder,
        "--all-layers -b --export-tileset --data map.json --format json-array --sheet map.png map.aseprite --merge-duplicates --sheet-columns 2",
    );
    assert_eq!(cut_frames(&folder, "map"), ["..", "r.", ".g"]);
    assert_eq!(picture(&folder, "map.png"), "..r. .g..");
}

#[test]
fn importality_gets_frames_durations_and_tags_with_whole_paths() {
    let folder = with_walk(&["hero.aseprite"]);
    let at = |name: &str| format!("\"{}\"", folder.0.join(name).display());
    for lists in ["--list-tags", "--list-tags --list-layers"] {
        run(
            &folder,
            &format!(
                "--batch --format json-array {lists} --sheet {} --data {} {}",
                at("temp.png"),
                at("temp.json"),
                at("hero.aseprite")
            ),
        );
        let data = json_in(&folder, "temp.json");
        assert_eq!(cut_frames(&folder, "temp"), WALK);
        assert_eq!(column(&data["frames"], "duration"), json!([100, 250, 100]));
        assert_eq!(column(&data["meta"]["frameTags"], "repeat"), json!([null, "3"]));
        assert_eq!(data["meta"]["layers"].is_array(), lists.contains("layers"));
    }
    add_player(&folder, "hero.aseprite");
    run(&folder, "--batch --format json-array --list-tags --sheet temp.png --data temp.json hero.aseprite");
    assert_eq!(json_in(&folder, "temp.json")["meta"]["frameTags"], json!([]));
}
