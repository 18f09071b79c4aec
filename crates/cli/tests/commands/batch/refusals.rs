//! What cannot be honoured is refused by name, and then nothing is written.

use super::*;

#[track_caller]
fn assert_refused(folder: &Folder, line: &str, code: i32, words: &str) {
    let contents =
        || Vec::from_iter(folder.files().into_iter().map(|path| (std::fs::read(&path).ok(), path)));
    let (before, output) = (contents(), attempt(folder, line));
    let told = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(code) && told.contains(words), "{line}: {:?} {told}", output.status);
    assert!(contents() == before, "{line}");
}

#[test]
fn a_wrong_or_unsupported_option_is_named() {
    let folder = with_walk(&["a.ase"]);
    for (options, words) in [
        ("--script export.lua", "--script is not supported"),
        ("-script-param key=value", "--script-param is not supported"),
        ("--shell", "--shell is not supported"),
        ("--frobnicate", "--frobnicate"),
        ("--sheet-type spiral", "--sheet-type takes horizontal or"),
        ("--scale 0", "--scale takes"),
        ("--frame-range 3,1", "--frame-range takes"),
        ("--crop 0,0,99999,1", "--crop takes"),
        ("--border-padding -1", "--border-padding takes"),
        ("--dithering-matrix mine", "--dithering-matrix takes"),
        ("--format", "--format"),
    ] {
        assert_refused(&folder, &format!("-b a.ase --save-as first.gif {options}"), 2, words);
    }
    assert_refused(&folder, "exprot a.ase", 2, "\"exprot\" is no command");
    assert_refused(&folder, "-b --save-as a.png", 2, "there is none");
}

#[test]
fn a_missing_or_broken_input_is_named_even_after_a_good_one_was_saved() {
    let folder = with_walk(&["a.ase"]);
    let bytes = std::fs::read(folder.0.join("a.ase")).unwrap();
    std::fs::write(folder.0.join("cut.ase"), &bytes[..bytes.len() - 9]).unwrap();
    std::fs::write(folder.0.join("sheet.png"), "the last good sheet").unwrap();
    for (rest, words) in [
        ("gone.ase", "gone.ase: there is no such file"),
        ("cut.ase", "cut.ase: The Aseprite file is damaged"),
        ("--palette gone.gpl", "gone.gpl"),
        ("--layer Hat a.ase", "no \"Hat\" for --layer"),
        ("--tag Fly a.ase", "no \"Fly\" for --tag"),
        ("--frame-range 7,9 a.ase", "a.ase: it has none of the frames"),
        ("--export-tileset a.ase", "no tilemap layer"),
        ("--sheet-width 4 --sheet-height 4", "do not fit on a sheet of 4×4"),
        ("--scale 5000", "at most 4096"),
        ("--save-as a.jpg", "a.jpg: only .png"),
        ("--data a.ase", "a.ase: it is one of the inputs"),
        ("--save-as {title}.{extension}", "a.ase: it is one of the inputs"),
        ("--data sheet.png", "two outputs have this path"),
    ] {
        assert_refused(&folder, &format!("-b a.ase --save-as first.gif --sheet sheet.png {rest}"), 1, words);
    }
}

#[test]
fn a_sprite_that_is_named_twice_is_changed_in_place_with_its_hidden_layers() {
    let folder = with_walk(&["a.ase"]);
    run(&folder, "-b a.ase --scale 2 --save-as a.ase");
    assert_eq!(frames(&folder, "a.ase")[0], "rr.... rr.... bb.... bb....");
    assert_eq!(run(&folder, "-b --all-layers --list-layers --list-tags a.ase").lines().count(), 5);
}

#[test]
fn an_option_that_comes_too_late_or_too_early_is_told() {
    let folder = with_walk(&["a.ase"]);
    for (line, words) in [
        ("-b a.ase --split-layers --data a.json", "--split-layers had no effect"),
        ("-b --scale 2 a.ase --data a.json", "--scale had no effect"),
        ("-b a.ase --save-as a.gif --sheet-pack", "--sheet-pack had no effect"),
        ("-b a.ase --sheet-pack --sheet-columns 2 --data a.json", "--sheet-columns had no effect"),
        ("-b --ignore-layer Hat a.ase --data a.json", "no \"Hat\" for --ignore-layer"),
        ("-b a.ase --data a.json --filename-format {nme}", "\"nme\" is no placeholder"),
    ] {
        let output = attempt(&folder, line);
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stderr).contains(words),
            "{line}: {output:?}"
        );
    }
}
