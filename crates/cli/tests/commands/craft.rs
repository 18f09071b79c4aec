//! `check`, `recover`, and exporting variants.

use crate::folder::Folder;
use crate::sprite::{edited, save};
use crate::support::{command, run};
use pixel_duet_core::document::Document;
use serde_json::{Value, json};

/// A green slime with a stray pixel, and a red variant.
fn with_slime() -> Folder {
    let calls = json!([{"ops": "c #0f0;rect 1 1 6 6 f;px 14 14"}, {"op": "variant", "name": "red", "colors": ["#0f0", "#f00"]}]);
    let folder = Folder::new();
    std::fs::write(
        folder.0.join("slime.aseprite"),
        edited(&save(&Document::new("Slime", [0, 0, 15, 15].into())), &calls),
    )
    .unwrap();
    folder
}

#[test]
fn check_names_the_place_and_exits_1_only_on_an_error() {
    let folder = with_slime();
    let hint =
        "slime.aseprite: Layer 1, frame 1, at 14,14: hint: a lone pixel lies away from the art [strays]\n";
    assert_eq!(run(&folder, "check"), format!("{hint}1 file: 0 errors, 1 hint\n"));

    std::fs::write(
        folder.0.join("pixel-duet.toml"),
        "\u{feff}[[check]]\r\nfiles = '*.aseprite'\r\nstrays = 'off'\r\ntags = ['idle']\r\n",
    )
    .unwrap();
    let output = command(&folder, "check slime.aseprite --json").output().unwrap();
    let findings = serde_json::from_slice::<Value>(&output.stdout).unwrap()["findings"].clone();
    assert_eq!(
        findings,
        json!([{"file": "slime.aseprite", "rule": "limits", "level": "error", "text": "it has no tag \"idle\""}])
    );
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_rule_that_cannot_be_used_is_named() {
    let folder = with_slime();
    std::fs::write(folder.0.join("pixel-duet.toml"), "[[check]]\nfiles = '*'\npreset = 'amiga'\n").unwrap();
    let output = command(&folder, "check").output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("amiga"));
}

#[test]
fn a_rule_with_variant_in_its_path_writes_each_variant() {
    let folder = with_slime();
    std::fs::write(
        folder.0.join("pixel-duet.toml"),
        "[[export]]\nfrom = '*.aseprite'\nto = 'out/{name}-{variant}.png'\n",
    )
    .unwrap();
    assert_eq!(run(&folder, "build --data .data"), "out/slime-red.png\n");
    run(&folder, "export slime.aseprite -o red.png --variant red");
    for name in ["out/slime-red.png", "red.png"] {
        assert_eq!(
            lodepng::decode32_file(folder.0.join(name)).unwrap().buffer[17],
            lodepng::RGBA::new(255, 0, 0, 255)
        );
    }
}

#[test]
fn recover_writes_the_true_pixels_and_never_over_its_input() {
    let folder = Folder::new();
    let art = |x: usize, y: usize| {
        lodepng::RGBA::new((x * 7 + y * y) as u8 % 4 * 80, (x * x + y) as u8 % 3 * 120, 60, 255)
    };
    let enlarged = Vec::from_iter((0..90 * 90).map(|index| art(index % 90 * 16 / 90, index / 90 * 16 / 90)));
    lodepng::encode32_file(folder.0.join("big.png"), &enlarged, 90, 90).unwrap();
    assert!(run(&folder, "recover big.png -o small.png").starts_with("90×90 -> 16×16"));
    let small = lodepng::decode32_file(folder.0.join("small.png")).unwrap().buffer;
    assert_eq!(small, Vec::from_iter((0..256).map(|index| art(index % 16, index / 16))));
    assert!(!command(&folder, "recover big.png -o big.png").output().unwrap().status.success());
    assert_eq!(lodepng::decode32_file(folder.0.join("big.png")).unwrap().width, 90);
}
