//! Aseprite's command line.

mod importers;
mod manual;
mod published;
mod refusals;
mod sheets;

use crate::folder::Folder;
use crate::support::program;
use pixel_duet_core::agent::studio::Agent;
use pixel_duet_core::document::Document;
use pixel_duet_core::edit::Session;
use serde_json::{Value, json};
use std::process::Output;

/// Splits a line as a shell does, at spaces outside double quotes.
fn words(line: &str) -> Vec<String> {
    let mut is_quoted = false;
    let split = line.split(|character| {
        is_quoted ^= character == '"';
        character == ' ' && !is_quoted
    });
    split.filter(|word| !word.is_empty()).map(|word| word.replace('"', "")).collect()
}

fn attempt(folder: &Folder, line: &str) -> Output {
    program(folder).args(words(line)).output().unwrap()
}

/// Returns what it printed. It must have nothing to warn of.
#[track_caller]
fn run(folder: &Folder, line: &str) -> String {
    let output = attempt(folder, line);
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""), "{line}");
    String::from_utf8(output.stdout).unwrap()
}

/// The names of the files that a line writes, in order.
#[track_caller]
fn written(folder: &Folder, line: &str) -> Vec<String> {
    let before = folder.files();
    run(folder, line);
    let new = folder.files().into_iter().filter(|path| !before.contains(path));
    let mut names = Vec::from_iter(new.map(|path| path.file_name().unwrap().to_string_lossy().into_owned()));
    names.sort();
    names
}

fn json_in(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(folder.0.join(name)).unwrap()).unwrap()
}

/// One field of each entry of a list.
fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}

/// A rectangle of the JSON as x, y, width and height.
fn sides(rect: &Value) -> [usize; 4] {
    ["x", "y", "w", "h"].map(|side| rect[side].as_u64().unwrap() as usize)
}

/// Rows with a letter for each pixel: `r`, `g`, `b`, `w` and `k` for those colours, and a dot for none.
fn letters(pixels: &[[u8; 4]], width: usize) -> String {
    let letter = |pixel: &[u8; 4]| match pixel {
        [.., 0] => '.',
        [255, 0, 0, 255] => 'r',
        [0, 255, 0, 255] => 'g',
        [0, 0, 255, 255] => 'b',
        [255, 255, 255, 255] => 'w',
        [0, 0, 0, 255] => 'k',
        _ => '?',
    };
    Vec::from_iter(pixels.chunks(width).map(|row| String::from_iter(row.iter().map(letter)))).join(" ")
}

/// A PNG's pixels and its width.
fn pixels(path: &std::path::Path) -> (Vec<[u8; 4]>, usize) {
    let image = lodepng::decode32_file(path).unwrap_or_else(|cause| panic!("{path:?}: {cause}"));
    let color =
        |pixel: &lodepng::RGBA| if pixel.a == 0 { [0; 4] } else { [pixel.r, pixel.g, pixel.b, pixel.a] };
    (image.buffer.iter().map(color).collect(), image.width)
}

fn part((pixels, width): &(Vec<[u8; 4]>, usize), rect: &Value) -> Vec<[u8; 4]> {
    let [x, y, part_width, height] = sides(rect);
    pixels.chunks(*width).skip(y).take(height).flat_map(|row| row[x..x + part_width].to_vec()).collect()
}

fn picture(folder: &Folder, name: &str) -> String {
    let (pixels, width) = pixels(&folder.0.join(name));
    letters(&pixels, width)
}

/// Each frame of a GIF or a sprite.
fn frames(folder: &Folder, name: &str) -> Vec<String> {
    let bytes = std::fs::read(folder.0.join(name)).unwrap();
    let document = pixel_duet_core::format::import(&bytes, &Default::default(), &|_| ()).unwrap().document;
    let frame = |frame| {
        let image = document.stack(frame).image(document.bounds);
        letters(image.bytes().as_chunks().0, document.bounds.width() as usize)
    };
    document.frame_ids().map(frame).collect()
}

/// Writes a sprite. A step with an `op` goes to the `document` tool, and any other is drawn.
fn make(folder: &Folder, name: &str, [width, height]: [i32; 2], steps: Value) {
    let (mut session, mut agent) =
        (Session::alone(Document::new("Art", [0, 0, width - 1, height - 1].into())), Agent::default());
    for step in steps.as_array().unwrap() {
        let tool = if step["op"].is_null() { "draw_pixel_art" } else { "document" };
        agent.call(&mut session, &[], tool, step).unwrap();
    }
    let file = crate::sprite::save(session.document());
    std::fs::write(folder.0.join(name), file).unwrap();
}

/// A folder with the same sprite under each name. It has three frames of 3×2. `Background` has a blue pixel at the bottom
/// left, `Layer 1` a red one that walks along the top, and the hidden `Guides Layer` a green one at the bottom right.
fn with_walk(names: &[&str]) -> Folder {
    let folder = Folder::new();
    let steps = json!([
        {"op": "set-layer", "layer": "Layer 1", "name": "Background"}, {"op": "add-frame", "count": 2},
        {"op": "add-layer", "name": "Layer 1"}, {"op": "add-layer", "name": "Guides Layer"},
        {"ops": "c #00f;px 0 1", "layer": "Background", "frame": "all"},
        {"ops": "c #0f0;px 2 1", "layer": "Guides Layer", "frame": "all"},
        {"ops": "c #f00;px 0 0", "layer": "Layer 1", "frame": 1},
        {"ops": "c #f00;px 1 0", "layer": "Layer 1", "frame": 2},
        {"ops": "c #f00;px 2 0", "layer": "Layer 1", "frame": 3},
        {"op": "set-layer", "layer": "Guides Layer", "visible": false},
        {"op": "set-frame", "frame": 2, "duration": 250},
        {"op": "tag", "name": "Walk", "frame": 1},
        {"op": "tag", "name": "Run Cycle", "frame": "2-3", "direction": "pingpong", "repeat": 3},
        {"op": "slice", "name": "cursor", "region": [0, 0, 1, 1], "center": [1, 1, 1, 1], "pivot": [1, 0]},
    ]);
    names.iter().for_each(|name| make(&folder, name, [3, 2], steps.clone()));
    folder
}

const WALK: [&str; 3] = ["r.. b..", ".r. b..", "..r b.."];

/// One frame of 4×1: red `head/hat`, green `head/face`, blue `body/gloves`, and the hidden white `body/cape`.
fn add_player(folder: &Folder, name: &str) {
    let steps = json!([
        {"op": "add-layer", "name": "head", "kind": "group"}, {"op": "add-layer", "name": "body", "kind": "group"},
        {"op": "add-layer", "name": "hat", "parent": "head"}, {"op": "add-layer", "name": "face", "parent": "head"},
        {"op": "add-layer", "name": "gloves", "parent": "body"}, {"op": "add-layer", "name": "cape", "parent": "body"},
        {"ops": "c #f00;px 0 0", "layer": "hat"}, {"ops": "c #0f0;px 1 0", "layer": "face"},
        {"ops": "c #00f;px 2 0", "layer": "gloves"}, {"ops": "c #fff;px 3 0", "layer": "cape"},
        {"op": "set-layer", "layer": "cape", "visible": false},
    ]);
    make(folder, name, [4, 1], steps);
}

/// A map whose tiles of 2×1 are `r.` and `.g`.
fn add_tilemap(folder: &Folder, name: &str) {
    let steps = json!([
        {"ops": "c #f00;px 0 0;c #0f0;px 3 0"},
        {"op": "add-layer", "name": "Map", "kind": "tilemap", "cell": [2, 1], "layer": "Layer 1", "region": [0, 0, 3, 0]},
    ]);
    make(folder, name, [4, 1], steps);
}
