//! Sheets that Aseprite wrote for public games, made again from their sprites.

use super::*;
use crate::data::shared_files;
use std::path::Path;

/// Runs a line in a folder with the sprites, and compares what it writes with the game's own files.
#[track_caller]
fn assert_reproduces(their_json: &Path, their_picture: &Path, sprites: &[&Path], line: &str) {
    let folder = Folder::new();
    for sprite in sprites {
        std::fs::copy(sprite, folder.0.join(sprite.file_name().unwrap())).unwrap();
    }
    let picture_name = their_picture.file_name().unwrap().to_string_lossy();
    run(&folder, &format!("{line} --data ours.json --sheet {picture_name}"));
    assert!(pixels(&folder.0.join(&*picture_name)) == pixels(their_picture), "{their_picture:?}");

    let texts = [&folder.0.join("ours.json"), their_json]
        .map(|path| std::fs::read_to_string(path).unwrap().replace("\r\n", "\n"));
    let [mut ours, mut theirs] = texts.clone().map(|text| serde_json::from_str::<Value>(&text).unwrap());
    // Aseprite 1.2 wrote the picture's path as it was given, and one of the files has none.
    let image = theirs["meta"]["image"]
        .as_str()
        .map_or(&*picture_name, |path| path.rsplit(['/', '\\']).next().unwrap());
    assert_eq!(ours["meta"]["image"], image);
    // Nor did it write the colours of tags.
    if theirs["meta"]["version"].as_str().unwrap().starts_with("1.2") {
        for tag in ours["meta"]["frameTags"].as_array_mut().unwrap() {
            assert!(tag.as_object_mut().unwrap().shift_remove("color").is_some());
        }
    }
    for json in [&mut ours, &mut theirs] {
        json["meta"]
            .as_object_mut()
            .unwrap()
            .retain(|name, _| !["app", "version", "image"].contains(&name.as_str()));
    }
    assert_eq!(ours.to_string(), theirs.to_string(), "{their_json:?}");
    let [ours, theirs] = texts.map(|text| text.split("\"meta\"").next().unwrap().to_owned());
    assert_eq!(ours, theirs, "the frames are the same text");
}

#[test]
fn every_strip_of_peachy_and_ggez_is_reproduced() {
    let Some(sprites) = shared_files("sheets", &[".aseprite", ".ase"]) else { return };
    let sprites = Vec::from_iter(sprites.iter().filter(|sprite| sprite.with_extension("json").exists()));
    assert!(sprites.len() >= 6);
    for sprite in sprites {
        let name = sprite.file_name().unwrap().to_string_lossy();
        let form = if name == "man.aseprite" { "json-hash" } else { "json-array" };
        let line = format!(
            "-b {name} --sheet-type horizontal --format {form} --list-tags --list-layers --list-slices"
        );
        assert_reproduces(&sprite.with_extension("json"), &sprite.with_extension("png"), &[sprite], &line);
    }
}

#[test]
fn the_atlas_of_run_n_gun_is_reproduced() {
    let Some(sprites) = shared_files("sheets/run_n_gun", &[".aseprite"]) else { return };
    let game = sprites[0].parent().unwrap().parent().unwrap();
    let names =
        Vec::from_iter(sprites.iter().map(|sprite| sprite.file_name().unwrap().to_string_lossy())).join(" ");
    let line = format!(
        "--batch --format json-array --sheet-type rows --sheet-width 256 --sheet-height 256 {names} --list-slices --list-tags \
        --tagname-format {{title}}_{{tag}} --filename-format {{title}}_{{tag}}:{{tagframe}}"
    );
    let sprites = Vec::from_iter(sprites.iter().map(|sprite| sprite.as_path()));
    assert_reproduces(&game.join("frames.json"), &game.join("sprites.png"), &sprites, &line);
}

fn data_of(name: &str, options: &str) -> Option<Value> {
    let (folder, path) = (Folder::new(), shared_files("aseprite", &[name])?.remove(0));
    std::fs::copy(path, folder.0.join("art.aseprite")).unwrap();
    Some(
        serde_json::from_str(&run(
            &folder,
            &format!("-b {options} art.aseprite --data= --format json-array"),
        ))
        .unwrap(),
    )
}

#[test]
fn user_data_is_in_the_entries_of_layers_cels_and_tags() {
    let Some(data) = data_of("/user_data.aseprite", "--list-layers --list-tags") else { return };
    let layer = &data["meta"]["layers"][0];
    assert_eq!([&layer["color"], &layer["data"]], ["#ff0000ff", "test_user_data_layer"]);
    assert_eq!(layer["cels"][0], json!({"frame": 0, "color": "#00ff00ff", "data": "test_user_data_cel"}));
    assert_eq!(
        column(&data["meta"]["frameTags"], "data"),
        json!(["test_user_data_tag_0", null, "test_user_data_tag_2"])
    );
}

#[test]
fn user_properties_are_json() {
    let Some(data) = data_of("/file-tests-props.aseprite", "--list-layers --list-tags") else { return };
    let of_tag = json!({"a": {"x": 1, "y": 2}, "b": {"a": "text", "b": 35.567, "c": {"x": 1, "y": 2, "w": 3, "h": 4}}});
    assert_eq!(data["meta"]["frameTags"][0]["properties"], of_tag);
    assert_eq!(data["meta"]["layers"][3]["cels"][0]["properties"]["a"], json!([1, 2, 3]));
}

#[test]
fn a_moving_slices_keys_are_numbered_among_the_frames_that_are_left() {
    let keys = |options: &str| {
        Some(data_of("/slices-moving.aseprite", &format!("--list-slices {options}"))?["meta"]["slices"][0]["keys"].clone())
    };
    let Some((all, later)) = keys("").zip(keys("--frame-range 2,3")) else { return };
    assert_eq!(column(&later, "frame"), json!([0, 1]));
    assert_eq!(column(&later, "bounds"), json!([all[2]["bounds"], all[3]["bounds"]]));
}
