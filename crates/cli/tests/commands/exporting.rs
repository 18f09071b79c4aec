//! The command line, with its output read by an independent decoder.

use crate::data::shared_files;
use crate::folder::Folder;
use crate::support::{command, painted, run, sprite, with_sprites};
use pixel_duet_core::agent::studio::Agent;
use pixel_duet_core::edit::Session;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;

#[test]
fn the_path_picks_the_format_and_splits_the_output() {
    let folder = with_sprites();
    run(&folder, "export hero.aseprite bat.ASE -o out/{name}/{tag}-{frame}.png");
    assert_eq!(
        [painted(&folder, "out/hero/walk-1.png"), painted(&folder, "out/bat/walk-3.png")],
        [(4, vec![[1, 0]]), (6, vec![[3, 0]])]
    );
    run(&folder, "export hero.aseprite -o {layer}.PNG --frame 2 --scale 2");
    assert_eq!((painted(&folder, "A_B.PNG"), painted(&folder, "Layer 1.PNG").1.len()), ((8, Vec::new()), 4));
    run(&folder, "export hero.aseprite -o walk.gif --tag walk");
    run(&folder, "export walk.gif -o again.aseprite");
    assert!(run(&folder, "info again.aseprite").starts_with("4×4, indexed, 3 frames"));
    run(&folder, "export walk.gif -o colours.hex");
    assert_eq!(std::fs::read_to_string(folder.0.join("colours.hex")).unwrap().trim(), "ff0000");
}

#[test]
fn several_inputs_make_one_atlas_with_the_same_bytes_every_time() {
    let folder = with_sprites();
    let export = || {
        run(&folder, "export hero.aseprite bat.ASE -o atlas.png --format sheet --padding 1");
        ["atlas.png", "atlas.json"].map(|name| std::fs::read(folder.0.join(name)).unwrap())
    };
    assert!(export() == export());
    let atlas: Value = serde_json::from_slice(&export()[1]).unwrap();
    let mut wanted = Vec::from_iter(atlas["frames"].as_object().unwrap().values().zip((0..4).cycle()).map(
        |(frame, step)| {
            let side = |name: &str| frame["frame"][name].as_u64().unwrap() as usize;
            [side("x") + step, side("y")]
        },
    ));
    wanted.sort_by_key(|[x, y]| (*y, *x));
    assert_eq!((wanted.len(), painted(&folder, "atlas.png").1), (8, wanted));
    assert_eq!(atlas["animations"]["bat/walk"], json!(["bat/1", "bat/2", "bat/3"]));
    assert_eq!(
        (&atlas["meta"]["frameTags"][1]["from"], &atlas["meta"]["slices"][1]["name"]),
        (&json!(5), &json!("bat/feet"))
    );
}

#[test]
fn info_lists_the_parts_of_a_sprite() {
    let folder = with_sprites();
    assert!(
        ["layer  Layer 1", "tag    walk (frames 2-4", "slice  feet [0,1,1,1]"].iter().all(|line| run(
            &folder,
            "info hero.aseprite"
        )
        .contains(line))
    );
    let info: Value = serde_json::from_str(&run(&folder, "info hero.aseprite --json")).unwrap();
    assert_eq!(
        (&info["size"], &info["frames"][3], &info["tags"][0]["to"]),
        (&json!([4, 4]), &json!({"duration": 100}), &json!(4))
    );
}

#[test]
fn each_failure_names_its_file_and_the_other_inputs_are_still_exported() {
    let folder = with_sprites();
    std::fs::write(folder.0.join("cut.aseprite"), &sprite(4, "#f00")[..150]).unwrap();
    for (line, code, words) in [
        ("info ghost.png", 1, "ghost.png: there is no such file"),
        ("export cut.aseprite hero.aseprite -o {name}.gif", 1, "cut.aseprite: "),
        ("export hero.aseprite -o hero.txt", 1, "hero.txt: only .png"),
        ("export hero.aseprite -o hero.aseprite", 1, "hero.aseprite: it is one of the inputs"),
        ("export hero.aseprite hero.aseprite -o {name}.gif", 1, "hero.gif: two outputs"),
        ("export hero.aseprite bat.ASE -o all.gif", 1, "all.gif: several inputs need {name}"),
        ("export hero.aseprite -o {tag}.png", 1, "hero.aseprite: that format holds one frame"),
        ("export hero.aseprite -o a.png --layer Sky", 1, "hero.aseprite: layers"),
        ("export hero.aseprite -o a.png --scale 0", 1, "hero.aseprite: scale"),
        ("export hero.aseprite -o a.png --format nonsense", 2, "--format"),
    ] {
        let output = command(&folder, line).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code) && said.contains(words) && output.stdout.is_empty(),
            "{line}: {said}"
        );
    }
    assert!(
        folder.0.join("hero.gif").exists()
            && std::fs::read(folder.0.join("hero.aseprite")).unwrap() == sprite(4, "#f00")
    );
}

/// Every file under the folder, with its content.
fn contents(folder: &std::path::Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let of_entry = |path: PathBuf| match path.is_dir() {
        true => contents(&path),
        false => [(path.clone(), std::fs::read(path).unwrap())].into(),
    };
    folder.read_dir().unwrap().flat_map(|entry| of_entry(entry.unwrap().path())).collect()
}

#[test]
fn a_path_that_would_do_harm_is_refused_by_name_and_nothing_is_written() {
    let folder = with_sprites();
    let mut cased = sprite(4, "#f00");
    let document = pixel_duet_core::format::import(&cased, &Default::default(), &|_| ()).unwrap().document;
    let mut session = Session::alone(document);
    Agent::default()
        .call(&mut session, &[], "document", &json!({"op": "tag", "name": "Walk", "frame": "1"}))
        .unwrap();
    cased = crate::sprite::save(session.document());
    let drawn = lodepng::encode32(&[9_u8, 9, 9, 255], 1, 1).unwrap();
    for (name, bytes) in [
        ("cased.aseprite", cased),
        ("...aseprite", sprite(4, "#f00")),
        ("package.json", br#"{"name": "game"}"#.into()),
        ("run-2.png", drawn.clone()),
        ("run-3.png", drawn),
    ] {
        std::fs::write(folder.0.join(name), bytes).unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("run-2.png", folder.0.join("link.png")).unwrap();
    let before = contents(&folder.0);
    let mut faults = Vec::new();
    for (line, words) in [
        ("export hero.aseprite -o {nmae}.png", "{nmae} is none of"),
        ("export hero.aseprite -o {name.png", "{name.png is none of"),
        ("export hero.aseprite -o {tag}.gpl", "not split by {tag}"),
        (
            "export cased.aseprite -o {tag}.gif",
            "Walk.gif: two outputs have this path: on some systems walk.gif",
        ),
        ("export ...aseprite -o out/{name}/a.png", "...aseprite: its name is only dots"),
        ("export link.png -o link.png --scale 2", "link.png: it is one of the inputs"),
        ("export run-2.png -o link.png --scale 2", "link.png: it is one of the inputs"),
        ("export run-2.png -o RUN-2.png", "RUN-2.png: it is one of the inputs"),
        ("export hero.aseprite -o package.png --format sheet", "package.json: the export would"),
        ("export hero.aseprite bat.ASE -o package.png --format sheet", "package.json: the export would"),
        ("export hero.aseprite -o run.png --format frames", "run-2.png, run-3.png: the export would"),
    ] {
        // On Windows, making a link needs a privilege.
        if cfg!(windows) && line.contains("link.png") {
            continue;
        }
        let output = command(&folder, line).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        faults.extend((output.status.success() || !said.contains(words)).then(|| format!("{line}: {said}")));
    }
    assert!(faults.is_empty() && contents(&folder.0) == before, "{faults:#?}");
}

#[test]
fn side_files_replace_earlier_ones_of_their_kind() {
    let folder = with_sprites();
    for (input, side) in [("hero.aseprite", 4), ("bat.ASE", 6)] {
        run(&folder, &format!("export {input} -o out/{{{{a}}}}.png --format frames"));
        run(&folder, &format!("export {input} -o out/sheet.png --format sheet"));
        let data: Value =
            serde_json::from_slice(&std::fs::read(folder.0.join("out/sheet.json")).unwrap()).unwrap();
        assert_eq!(
            (painted(&folder, "out/{a}-2.png").0, &data["meta"]["size"]["w"]),
            (side, &json!(2 * side))
        );
    }
}

#[test]
fn watch_exports_again_when_an_input_changes() {
    let folder = with_sprites();
    let mut watcher =
        command(&folder, "export hero.aseprite -o hero.png --watch").stderr(Stdio::piped()).spawn().unwrap();
    let mut rounds = BufReader::new(watcher.stderr.take().unwrap()).lines().map(Result::unwrap);
    rounds.next().unwrap();
    // Windows may refuse this in the moment that the program looks at the file.
    assert!(
        (0..1000).any(|_| std::fs::rename(folder.0.join("bat.ASE"), folder.0.join("hero.aseprite")).is_ok())
    );
    rounds.next().unwrap();
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
    assert_eq!(painted(&folder, "hero.png").0, 6);
}

#[test]
fn a_photo_opens_upright() {
    let (folder, mut bytes) = (Folder::new(), Vec::new());
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut bytes);
    let turned = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    image::ImageEncoder::set_exif_metadata(&mut encoder, turned.into()).unwrap();
    encoder.encode(&[90; 16 * 8], 16, 8, image::ExtendedColorType::L8).unwrap();
    std::fs::write(folder.0.join("photo.jpg"), bytes).unwrap();
    assert!(run(&folder, "info photo.jpg").starts_with("8×16"));
}

#[test]
fn every_frame_of_the_public_sprites_is_what_another_reader_makes_of_it() {
    for path in shared_files("aseprite/artist", &[".aseprite", ".ase"]).unwrap_or_default() {
        let (folder, file) = (Folder::new(), ah_asefile::AsepriteFile::read_file(&path).unwrap());
        assert!(command(&folder, "export -o {frame}.png").arg(&path).status().unwrap().success());
        assert_eq!(folder.files().len(), file.num_frames() as usize);
        for frame in 0..file.num_frames() {
            let ours = lodepng::decode32_file(folder.0.join(format!("{}.png", frame + 1))).unwrap().buffer;
            let theirs = file.frame(frame).image();
            let is_same = |(ours, theirs): (&lodepng::RGBA, &[u8])| {
                ours.a == theirs[3] && (ours.a == 0 || [ours.r, ours.g, ours.b] == theirs[..3])
            };
            assert!(ours.iter().zip(theirs.as_raw().chunks(4)).all(is_same), "{path:?}, frame {frame}");
        }
    }
}
