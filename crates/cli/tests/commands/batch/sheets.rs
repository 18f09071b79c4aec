//! The options of sheets that the manual has no example for.

use super::*;

fn sheet(folder: &Folder, options: &str) -> (String, Value) {
    run(folder, &format!("-b --format json-array --list-tags {options} --sheet sheet.png --data sheet.json"));
    (picture(folder, "sheet.png"), json_in(folder, "sheet.json"))
}

fn rects(data: &Value, field: &str) -> Vec<[usize; 4]> {
    data["frames"].as_array().unwrap().iter().map(|frame| sides(&frame[field])).collect()
}

fn ranges(data: &Value) -> Value {
    data["meta"]["frameTags"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tag| json!([tag["name"], tag["from"], tag["to"]]))
        .collect()
}

#[test]
fn rows_and_columns_start_anew_for_each_sprite_and_tag() {
    let folder = with_walk(&["a.ase", "b.ase"]);
    for (options, corners) in [
        ("a.ase b.ase", &[[0, 0], [3, 0], [6, 0], [0, 2], [3, 2], [6, 2]][..]),
        ("a.ase b.ase --sheet-type horizontal", &[[0, 0], [3, 0], [6, 0], [9, 0], [12, 0], [15, 0]]),
        ("a.ase b.ase --sheet-width 12", &[[0, 0], [3, 0], [6, 0], [9, 0], [0, 2], [3, 2]]),
        ("--split-tags a.ase", &[[0, 0], [0, 2], [3, 2]]),
        ("--split-tags a.ase --sheet-type columns", &[[0, 0], [3, 0], [3, 2]]),
        ("a.ase --sheet-rows 2", &[[0, 0], [0, 2], [3, 0]]),
    ] {
        let found =
            Vec::from_iter(rects(&sheet(&folder, options).1, "frame").into_iter().map(|[x, y, ..]| [x, y]));
        assert_eq!(found, corners, "{options}");
    }
    let names = column(&sheet(&folder, "--split-tags a.ase").1["frames"], "filename");
    assert_eq!(names, json!(["a #Walk.ase", "a #Run Cycle 0.ase", "a #Run Cycle 1.ase"]));
}

#[test]
fn each_padding_and_the_extrusion_have_their_own_place() {
    let folder = Folder::new();
    make(&folder, "a.ase", [1, 1], json!([{"op": "add-frame"}, {"ops": "c #f00;px 0 0", "frame": "all"}]));
    for (options, shown, second) in [
        ("--border-padding 1", ".... .rr. ....", [2, 1, 1, 1]),
        ("--shape-padding 2", "r..r", [3, 0, 1, 1]),
        ("--inner-padding 1", "...... .r..r. ......", [3, 0, 3, 3]),
        ("--extrude --shape-padding 1", "rrr.rrr rrr.rrr rrr.rrr", [5, 1, 1, 1]),
        ("--merge-duplicates", "r", [0, 0, 1, 1]),
    ] {
        let (picture, data) = sheet(&folder, &format!("a.ase {options}"));
        assert_eq!((&*picture, rects(&data, "frame")[1]), (shown, second), "{options}");
    }
}

#[test]
fn trimming_goes_by_frame_by_sprite_or_by_the_grid() {
    let folder = Folder::new();
    let steps = json!([
        {"op": "add-frame", "count": 2}, {"op": "set-grid", "cell": [2, 2]},
        {"ops": "c #f00;px 1 1", "frame": 1}, {"ops": "c #f00;px 2 1", "frame": 3},
    ]);
    make(&folder, "a.ase", [6, 4], steps);
    for (option, parts) in [
        ("--trim", [[1, 1, 1, 1], [0, 0, 1, 1], [2, 1, 1, 1]]),
        ("--trim-sprite", [[1, 1, 2, 1]; 3]),
        ("--trim-by-grid", [[0, 0, 2, 2], [0, 0, 1, 1], [2, 0, 2, 2]]),
    ] {
        let (_, data) = sheet(&folder, &format!("a.ase {option}"));
        assert_eq!(rects(&data, "spriteSourceSize"), parts, "{option}");
        assert_eq!(
            (&data["frames"][0]["trimmed"], &data["frames"][0]["sourceSize"]),
            (&json!(true), &json!({"w": 6, "h": 4}))
        );
    }
    assert_eq!(sheet(&folder, "a.ase --crop 1,1,2,1").0, "r....r");
}

#[test]
fn tags_count_among_the_frames_that_are_left_and_a_tags_frames_from_its_own_start() {
    let folder = Folder::new();
    let steps = json!([
        {"op": "add-frame", "count": 4}, {"ops": "c #f00;px 0 0", "frame": "1,3-5"},
        {"op": "tag", "name": "all of it", "frame": "2-5"}, {"op": "tag", "name": "end", "frame": "4-5"},
    ]);
    make(&folder, "a.ase", [1, 1], steps);
    assert_eq!(
        ranges(&sheet(&folder, "a.ase --ignore-empty").1),
        json!([["all of it", 1, 3], ["end", 2, 3]])
    );
    assert_eq!(ranges(&sheet(&folder, "--frame-range 0,1 a.ase").1), json!([["all of it", 1, 1]]));
    let (_, data) =
        sheet(&folder, "--split-tags a.ase --filename-format {tag}:{tagframe}:{innertag}:{outertag}");
    assert_eq!(ranges(&data), json!([["all of it", 0, 3], ["end", 4, 5]]));
    assert_eq!(
        [&data["frames"][3]["filename"], &data["frames"][5]["filename"]],
        ["all of it:3:end:all of it", "end:1:end:all of it"]
    );
}

#[test]
fn a_sheet_has_the_palette_of_its_sprites_only_if_they_share_it() {
    let folder = with_walk(&["rgb.ase"]);
    let steps = json!([{"op": "set-palette", "colors": ["#0f0", "#f00"]}, {"op": "set-mode", "mode": "indexed"}, {"ops": "c #f00;px 0 0"}]);
    make(&folder, "a.ase", [2, 1], steps);
    let (shown, data) = sheet(&folder, "a.ase --scale 2");
    assert_eq!((&*shown, &data["meta"]["format"]), ("rr.. rr..", &json!("I8")));
    let bytes = std::fs::read(folder.0.join("sheet.png")).unwrap();
    assert!(bytes.windows(13).any(|chunk| chunk == b"PLTE\0\0\0\0\xff\0\xff\0\0"));
    let (shown, data) = sheet(&folder, "a.ase --oneframe rgb.ase");
    assert_eq!((&*shown, &data["meta"]["format"]), ("r.. r.. b..", &json!("RGBA8888")));
}

#[test]
fn a_name_with_the_title_saves_every_sprite_and_names_from_a_sprite_stay_in_the_folder() {
    let folder = with_walk(&["a.ase", "b.ase"]);
    assert_eq!(written(&folder, "-b a.ase b.ase --save-as {path}/{title}.gif"), ["a.gif", "b.gif"]);
    make(&folder, "c.ase", [1, 1], json!([{"op": "tag", "name": "/../../walk/left", "frame": 1}]));
    run(&folder, "-b c.ase --save-as out/{tag}.png");
    assert!(folder.0.join("out/__/__/walk/left.png").exists());
}
