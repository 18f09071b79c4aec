//! The examples in Aseprite's `cli.md`, under its headings. A line here is the manual's, less the program's name.

use super::*;

fn save_png(folder: &Folder, name: &str, pixels: &[[u8; 4]], width: usize) {
    lodepng::encode32_file(folder.0.join(name), pixels, width, pixels.len() / width).unwrap();
}

/// The colours and the indices of a PNG that has a palette.
fn indexed(folder: &Folder, name: &str) -> Option<(Vec<u8>, Vec<u8>)> {
    let file = std::io::Cursor::new(std::fs::read(folder.0.join(name)).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut indices = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut indices).unwrap();
    Some((reader.info().palette.as_ref()?.to_vec(), indices))
}

/// Its palette is black, which is clear, then green and red. Its pixels are red, clear and green.
fn add_indexed(folder: &Folder, name: &str) {
    let steps = json!([
        {"op": "set-palette", "colors": ["#0f0", "#f00"]}, {"op": "set-mode", "mode": "indexed"},
        {"ops": "c #f00;px 0 0;c #0f0;px 2 0"},
    ]);
    make(folder, name, [3, 1], steps);
}

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];

#[test]
fn batch_preview_verbose_debug_help_and_version() {
    let folder = with_walk(&["sprite.ase"]);
    for line in ["--batch", "-b", "--verbose", "--debug", "--noinapp"] {
        assert_eq!(run(&folder, line), "");
    }
    assert!(written(&folder, "--preview sprite.ase --save-as a.gif --sheet b.png").is_empty());
    assert_eq!(
        run(&folder, "--preview sprite.ase --save-as a.gif --sheet b.png"),
        "would write a.gif\nwould write b.png\n"
    );
    let told = attempt(&folder, "-b -v sprite.ase --save-as a.gif").stderr;
    assert_eq!(String::from_utf8_lossy(&told), "pixel-duet: reading sprite.ase\npixel-duet: wrote a.gif\n");
    assert!(
        run(&folder, "--help").contains("-b --help") && run(&folder, "-b --help").contains("--sheet-pack")
    );
    assert_eq!(run(&folder, "--version"), run(&folder, "-b --version"));
}

#[test]
fn save_as() {
    let folder = with_walk(&["sprite.ase"]);
    let names = written(&folder, "-b sprite.ase --save-as frame001.png");
    assert_eq!(names, ["frame001.png", "frame002.png", "frame003.png"]);
    assert_eq!(Vec::from_iter(names.iter().map(|name| picture(&folder, name))), WALK);
    assert_eq!(indexed(&folder, "frame001.png"), None, "an RGB sprite gives an RGBA picture");
    let names = written(&folder, "-b sprite.ase --save-as layer-{layer}-frame-{frame01}.png");
    assert_eq!([&names[0], &names[5]], ["layer-Background-frame-01.png", "layer-Layer 1-frame-03.png"]);
    assert_eq!(picture(&folder, &names[5]), "..r ...");
}

#[test]
fn palette() {
    let folder = Folder::new();
    add_indexed(&folder, "ryu.ase");
    run(&folder, "-b ryu.ase --save-as ryu-template.png");
    assert_eq!(
        indexed(&folder, "ryu-template.png"),
        Some((vec![0, 0, 0, 0, 255, 0, 255, 0, 0], vec![2, 0, 1]))
    );
    for (name, colors) in
        [("pal1.png", [0, 0, 0, 255, 255, 255, 0, 0, 255]), ("pal2.png", [0, 0, 0, 255, 0, 0, 255, 255, 255])]
    {
        let mut encoder = png::Encoder::new(std::fs::File::create(folder.0.join(name)).unwrap(), 1, 1);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(&colors[..]);
        encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
    }
    run(
        &folder,
        "-b ryu-template.png --palette pal1.png --save-as ryu1.png --palette pal2.png --save-as ryu2.png",
    );
    assert_eq!([picture(&folder, "ryu1.png"), picture(&folder, "ryu2.png")], ["b.w", "w.r"]);
}

#[test]
fn scale() {
    let folder = with_walk(&["original.ase", "animation.ase"]);
    save_png(&folder, "original.png", &[RED, BLUE], 2);
    run(&folder, "-b original.png --scale 2 --save-as image-x2.png");
    assert_eq!(picture(&folder, "image-x2.png"), "rrbb rrbb");
    for factor in [2, 4, 6, 8] {
        run(&folder, &format!("-b original.ase --scale {factor} --save-as output-x{factor}.png"));
        assert_eq!(pixels(&folder.0.join(format!("output-x{factor}.png"))).1, 3 * factor);
        run(&folder, &format!("-b animation.ase --scale {factor} --save-as animation-x{factor}.gif"));
        assert_eq!(
            frames(&folder, &format!("animation-x{factor}.gif"))[2].matches('r').count(),
            factor * factor
        );
    }
    run(&folder, "-b original.png --scale 2 --save-as a.png --scale 1.5 --save-as b.png");
    assert_eq!(picture(&folder, "b.png"), "rrrbbb rrrbbb rrrbbb");
}

#[test]
fn color_mode_and_dithering() {
    let folder = Folder::new();
    add_indexed(&folder, "idx-sprite.ase");
    run(&folder, "-b idx-sprite.ase --color-mode rgb --save-as rgb-output.png");
    assert_eq!(
        (picture(&folder, "rgb-output.png"), indexed(&folder, "rgb-output.png")),
        ("r.g".into(), None)
    );
    run(&folder, "-b idx-sprite.ase --color-mode grayscale --save-as grey.png");
    assert!(
        pixels(&folder.0.join("grey.png"))
            .0
            .iter()
            .all(|[red, green, blue, _]| red == green && green == blue)
    );

    let steps = json!([{"op": "set-palette", "colors": ["#f0f", "#000", "#fff"]}, {"ops": "c #808080;rect 0 0 7 7 f"}]);
    make(&folder, "rgb-sprite.ase", [8, 8], steps);
    let whites = |options: &str| {
        run(&folder, &format!("-b rgb-sprite.ase {options} --color-mode indexed --save-as idx-output.png"));
        let (palette, indices) = indexed(&folder, "idx-output.png").unwrap();
        assert_eq!(palette, [255, 0, 255, 0, 0, 0, 255, 255, 255]);
        assert!(!indices.contains(&0), "the first swatch stands for no pixel");
        indices.iter().filter(|index| **index == 2).count()
    };
    assert_eq!(whites("--dithering-algorithm none"), 64);
    // The grey is a little nearer to white, which only the finest matrix can show.
    for (matrix, expected) in [("bayer8x8", 33), ("bayer4x4", 32), ("bayer2x2", 32)] {
        let count = whites(&format!("--dithering-algorithm ordered --dithering-matrix {matrix}"));
        assert_eq!(count, expected, "{matrix}");
    }
    assert_eq!(whites("--dithering-algorithm old"), 33);
}

#[test]
fn data_and_sheet() {
    let folder = with_walk(&["animation.ase"]);
    assert_eq!(
        written(&folder, "-b animation.ase --sheet sheet.png --data sheet.json"),
        ["sheet.json", "sheet.png"]
    );
    assert_eq!(picture(&folder, "sheet.png"), "r...r...r b..b..b..");
    let data = json_in(&folder, "sheet.json");
    assert_eq!(data["frames"]["animation 1.ase"]["duration"], 250);
    assert_eq!(
        Vec::from_iter(data["meta"].as_object().unwrap().keys()),
        ["app", "version", "image", "format", "size", "scale"]
    );
    let printed: Value = serde_json::from_str(&run(&folder, "-b --data=\"\" animation.ase")).unwrap();
    assert_eq!((&printed["frames"], &printed["meta"]["image"]), (&data["frames"], &Value::Null));
    assert_eq!(
        serde_json::from_str::<Value>(&run(&folder, "-b animation.ase --sheet sheet.png")).unwrap(),
        data
    );
}

#[test]
fn split_layers() {
    let folder = with_walk(&["with-layers.ase"]);
    let names = written(&folder, "-b --split-layers with-layers.ase --save-as output1.png");
    let expected = ["Background", "Layer 1"]
        .map(|layer| [1, 2, 3].map(|number| format!("output ({layer}) {number}.png")));
    assert_eq!(names, expected.concat());
    assert_eq!([picture(&folder, &names[0]), picture(&folder, &names[4])], ["... b..", ".r. ..."]);
    assert_eq!(written(&folder, "-b with-layers.ase --save-as output-{layer}-{frame}.png").len(), 6);
    let names = written(&folder, "-b --all-layers with-layers.ase --save-as output-{layer}-{frame}.png");
    assert_eq!(names, [0, 1, 2].map(|number| format!("output-Guides Layer-{number}.png")));
    assert_eq!(picture(&folder, &names[0]), "... ..g");
    assert_eq!(
        written(&folder, "-b with-layers.ase --save-as output-{layer}.png")[2],
        "output-Background3.png"
    );

    run(&folder, "-b --split-layers with-layers.ase --sheet sheet.png --data sheet.json");
    assert_eq!(picture(&folder, "sheet.png"), "......... b..b..b.. r...r...r .........");
    assert_eq!(
        sides(&json_in(&folder, "sheet.json")["frames"]["with-layers (Layer 1) 2.ase"]["frame"]),
        [6, 2, 3, 2]
    );
}

#[test]
fn split_tags_and_slices() {
    let folder = with_walk(&["animations.ase"]);
    assert_eq!(
        written(&folder, "-b animations.ase --save-as animations-{tag}.gif"),
        ["animations-Run Cycle.gif", "animations-Walk.gif"]
    );
    assert_eq!(frames(&folder, "animations-Run Cycle.gif"), WALK[1..]);
    assert_eq!(
        written(&folder, "-b --split-tags animations.ase --save-as a.gif"),
        ["a #Run Cycle.gif", "a #Walk.gif"]
    );

    let steps = json!([{"ops": "c #f00;px 0 0;c #00f;px 1 0"}, {"op": "slice", "name": "a", "region": [0, 0, 0, 0]}, {"op": "slice", "name": "b", "region": [1, 0, 2, 0]}]);
    make(&folder, "sheet.ase", [3, 1], steps);
    assert_eq!(written(&folder, "-b sheet.ase --save-as part-{slice}.png"), ["part-a.png", "part-b.png"]);
    assert_eq!([picture(&folder, "part-a.png"), picture(&folder, "part-b.png")], ["r", "b."]);
    assert_eq!(written(&folder, "-b --split-slices sheet.ase --save-as each.png").len(), 2);
    run(&folder, "-b sheet.ase --slice b --save-as one.png");
    assert_eq!(picture(&folder, "one.png"), "b.");
}

#[test]
fn split_grid_and_export_tileset() {
    let folder = Folder::new();
    let color = |index: usize| [RED, BLUE, WHITE, BLACK][index % 32 / 16 + index / 512 * 2];
    save_png(&folder, "tilemaps.png", &Vec::from_iter((0..1024).map(color)), 32);
    let data: Value =
        serde_json::from_str(&run(&folder, "-b --split-grid tilemaps.png --sheet tiles.png")).unwrap();
    assert_eq!(
        picture(&folder, "tiles.png")[..64],
        ["r", "b", "w", "k"].map(|letter| letter.repeat(16)).concat()
    );
    assert_eq!(sides(&data["frames"]["tilemaps 3.png"]["frame"]), [48, 0, 16, 16]);
    add_tilemap(&folder, "tilemaps.aseprite");
    run(&folder, "-b --export-tileset tilemaps.aseprite --sheet tilesets-sprite-sheet.png");
    assert_eq!(picture(&folder, "tilesets-sprite-sheet.png"), "..r..g");
}

#[test]
fn layer_all_layers_and_ignore_layer() {
    let folder = with_walk(&["animation.ase", "sprite.ase", "player.aseprite"]);
    run(&folder, "-b --layer \"Layer 1\" animation.ase --save-as output-Layer-1.gif");
    assert_eq!(frames(&folder, "output-Layer-1.gif"), ["r.. ...", ".r. ...", "..r ..."]);
    run(&folder, "-b --layer=Background sprite.ase --sheet sheet.png --data sheet.json");
    assert_eq!(picture(&folder, "sheet.png"), "......... b..b..b..");
    assert!(json_in(&folder, "sheet.json")["frames"]["sprite (Background) 0.ase"].is_object());
    assert_eq!(
        written(&folder, "-b --all-layers player.aseprite --save-as player-{layer}-{frame}.png").len(),
        9
    );
    run(&folder, "-b --all-layers --ignore-layer \"Guides Layer\" player.aseprite --save-as player.gif");
    assert_eq!(frames(&folder, "player.gif"), WALK);

    add_player(&folder, "player.ase");
    for (options, shown) in [
        ("--layer \"head/hat\" --layer \"body/gloves\"", "r.b."),
        ("--layer body", "..b."),
        ("--layer body/*", "..bw"),
        ("--import-layer cape", "...w"),
        ("--ignore-layer head", "..b."),
        ("--all-layers --ignore-layer head/face", "r.bw"),
    ] {
        run(&folder, &format!("-b {options} player.ase --save-as clothes.gif"));
        assert_eq!(frames(&folder, "clothes.gif"), [shown], "{options}");
    }
}

#[test]
fn tag_and_frame_range() {
    let folder = with_walk(&["several-animations.ase"]);
    for (options, shown) in [
        ("--tag \"Run Cycle\"", &[1, 2][..]),
        ("--frame-tag \"Run Cycle\"", &[1, 2]),
        ("--tag \"Run Cycle\" --play-subtags", &[1, 2, 1, 2]),
        ("--frame-range 0,1", &[0, 1]),
        ("--tag \"Run Cycle\" --frame-range 1,9", &[2]),
    ] {
        run(&folder, &format!("-b {options} several-animations.ase --save-as run-cycle.gif"));
        assert_eq!(
            frames(&folder, "run-cycle.gif"),
            Vec::from_iter(shown.iter().map(|index| WALK[*index])),
            "{options}"
        );
    }
}

#[test]
fn trim_crop_and_ignore_empty_when_saving() {
    let folder = with_walk(&["walk.ase"]);
    run(
        &folder,
        "-b --layer \"Layer 1\" walk.ase --trim --save-as trimmed.gif --crop 1,0,3,1 --ignore-empty --save-as cropped.png",
    );
    assert_eq!(frames(&folder, "trimmed.gif"), ["r..", ".r.", "..r"]);
    assert_eq!([picture(&folder, "cropped2.png"), picture(&folder, "cropped3.png")], ["r.", ".r"]);
    assert!(!folder.0.join("cropped1.png").exists());
}

#[test]
fn filename_format() {
    let folder = with_walk(&["animation-with-layers.ase"]);
    let line = "-b animation-with-layers.ase --filename-format {path}/{title}-{layer}-{frame}.{extension} --save-as output.png";
    let expected =
        ["Background", "Layer 1"].map(|layer| [0, 1, 2].map(|number| format!("output-{layer}-{number}.png")));
    assert_eq!(written(&folder, line), expected.concat());
}

#[test]
fn lists() {
    let folder = with_walk(&["file.ase"]);
    assert_eq!(run(&folder, "-b --list-layers file.ase"), "Background\nLayer 1\n");
    assert_eq!(run(&folder, "--list-tags file.ase"), "Walk\nRun Cycle\n");
    assert_eq!(run(&folder, "--list-slices file.ase"), "cursor\n");
    run(&folder, "-b --list-tags --list-slices --list-layers file.ase --data out.json");
    let meta = &json_in(&folder, "out.json")["meta"];
    assert_eq!(
        meta["frameTags"][1],
        json!({"name": "Run Cycle", "from": 1, "to": 2, "direction": "pingpong", "repeat": "3", "color": "#000000ff"})
    );
    let key = json!({"frame": 0, "bounds": {"x": 0, "y": 0, "w": 2, "h": 2}, "center": {"x": 1, "y": 1, "w": 1, "h": 1}, "pivot": {"x": 1, "y": 0}});
    assert_eq!(meta["slices"][0]["keys"], json!([key]));
    assert_eq!(column(&meta["layers"], "name"), json!(["Background", "Layer 1"]));

    add_player(&folder, "file.ase");
    assert_eq!(
        run(&folder, "-b --list-layer-hierarchy file.ase"),
        "Layer 1\nhead/\n  hat\n  face\nbody/\n  gloves\n"
    );
    run(&folder, "-b --list-layer-hierarchy file.ase --data out.json");
    let layers = &json_in(&folder, "out.json")["meta"]["layers"];
    assert_eq!(
        [&layers[1], &layers[2]],
        [
            &json!({"name": "head"}),
            &json!({"name": "hat", "group": "head", "opacity": 255, "blendMode": "normal"})
        ]
    );
}

#[test]
fn oneframe_and_sequences() {
    let folder = with_walk(&["walk-animation.aseprite"]);
    assert_eq!(
        written(&folder, "-b --oneframe walk-animation.aseprite --save-as walk-thumbnail.png"),
        ["walk-thumbnail.png"]
    );
    assert_eq!(picture(&folder, "walk-thumbnail.png"), WALK[0]);
    save_png(&folder, "frame1.png", &[RED], 1);
    save_png(&folder, "frame2.png", &[BLUE], 1);
    assert_eq!(written(&folder, "-b --oneframe frame1.png --save-as frame1.pcx"), ["frame1.pcx"]);
    run(&folder, "-b frame1.png --save-as both.gif");
    assert_eq!(frames(&folder, "both.gif"), ["r", "b"]);
    run(&folder, "-b frame1.png frame2.png --sheet once.png");
    assert_eq!(picture(&folder, "once.png"), "rb");
}

#[test]
fn use_cases() {
    let folder = with_walk(&["animation.ase", "other.ase"]);
    add_player(&folder, "image.ase");
    assert_eq!(written(&folder, "-b image.ase --save-as image.png"), ["image.png"]);
    run(&folder, "-b animation.ase --save-as animation.gif");
    assert_eq!(frames(&folder, "animation.gif"), WALK);
    assert_eq!(
        written(&folder, "-b animation.ase --save-as frame1.png"),
        ["frame1.png", "frame2.png", "frame3.png"]
    );

    let all = "animation.ase image.ase other.ase";
    for (options, name, size) in [
        ("", "atlas-bestfit", None),
        (" --sheet-width=1024 --sheet-height=1024", "atlas-1024x1024", Some(1024)),
    ] {
        run(&folder, &format!("-b {all} --sheet-pack{options} --sheet {name}.png --data {name}.json"));
        let (data, sheet) =
            (json_in(&folder, &format!("{name}.json")), pixels(&folder.0.join(format!("{name}.png"))));
        let frame = |name: &str, width| letters(&part(&sheet, &data["frames"][name]["frame"]), width);
        assert_eq!([frame("other 2.ase", 3), frame("image.ase", 4)], [WALK[2], "rgb."]);
        assert!(
            size.map_or(sheet.0.len() <= 32, |side| sheet.0.len() == side * side),
            "{:?}",
            data["meta"]["size"]
        );
    }
}
