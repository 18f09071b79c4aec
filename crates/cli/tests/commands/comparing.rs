//! `pixel-duet diff` and `merge` by themselves.

use crate::folder::Folder;
use crate::sprite::edited;
use crate::support::{command, sprite};
use serde_json::{Value, json};

/// `base`, and for each name a file in which that pixel of the second row is white.
fn with_versions(names: &[(&str, i32, &str)]) -> Folder {
    let (folder, base) = (Folder::new(), sprite(4, "#f00"));
    for (name, x, color) in names {
        std::fs::write(
            folder.0.join(name),
            edited(&base, &json!([{"ops": format!("c {color};px {x} 1"), "frame": 2}])),
        )
        .unwrap();
    }
    std::fs::write(folder.0.join("base"), base).unwrap();
    folder
}

fn outcome(folder: &Folder, line: &str) -> (i32, String) {
    let output = command(folder, line).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn read(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.0.join(name)).unwrap()
}

#[test]
fn diff_exits_as_diff_does() {
    let folder = with_versions(&[("new", 2, "#fff")]);
    assert_eq!(outcome(&folder, "diff base new"), (1, "A/B, frame 2: 1 pixel in 2,1..2,1\n".into()));
    // Bytes after the last frame are no part of the sprite.
    std::fs::write(folder.0.join("padded"), [read(&folder, "base"), vec![0; 4]].concat()).unwrap();
    assert_eq!(outcome(&folder, "diff base padded"), (0, String::new()));
    assert_eq!(
        outcome(&folder, "diff base missing"),
        (2, "pixel-duet: missing: there is no such file.\n".into())
    );
    let data: Value = serde_json::from_str(&outcome(&folder, "diff base new --json").1).unwrap();
    assert_eq!(data["changes"][0]["region"], json!([2, 1, 2, 1]));
}

#[test]
fn the_picture_of_a_diff_is_never_written_over_one_of_its_files() {
    let folder = with_versions(&[("new", 2, "#fff")]);
    assert_eq!(outcome(&folder, "diff base new -o review.png").0, 1);
    let picture = read(&folder, "review.png");
    assert!(lodepng::decode32(&picture).is_ok());
    assert_eq!(outcome(&folder, "diff base review.png -o review.png").0, 2);
    assert_eq!(outcome(&folder, "diff base new -o new.aseprite").0, 2);
    assert_eq!(read(&folder, "review.png"), picture);
}

#[test]
fn merge_writes_into_ours_or_where_it_is_told() {
    let folder = with_versions(&[("ours", 0, "#fff"), ("theirs", 3, "#fff")]);
    let ours = read(&folder, "ours");
    assert_eq!(outcome(&folder, "merge base ours theirs -o both"), (0, String::new()));
    assert_eq!(read(&folder, "ours"), ours);
    assert_eq!(outcome(&folder, "diff base both").1, "A/B, frame 2: 2 pixels in 0,1..3,1\n");
    assert_eq!(outcome(&folder, "merge base ours theirs").0, 0);
    assert_eq!(read(&folder, "ours"), read(&folder, "both"));
}

#[test]
fn a_conflict_is_named_and_exits_with_1() {
    let folder = with_versions(&[("ours", 0, "#fff"), ("theirs", 0, "#000")]);
    let (code, text) = outcome(&folder, "merge base ours theirs");
    assert_eq!(
        (code, text.lines().next().unwrap()),
        (1, "ours: conflict: A/B, frame 2: both changed 1 pixel in 0,1..0,1")
    );
    assert!(outcome(&folder, "info ours").1.contains("A/B (theirs) (pixels, hidden)"));
}

#[test]
fn trouble_leaves_ours_untouched() {
    let folder = with_versions(&[("ours", 0, "#fff"), ("theirs", 3, "#fff")]);
    let (ours, base) = (read(&folder, "ours"), read(&folder, "base"));
    for (name, bytes) in [
        ("empty", vec![]),
        ("cut", base[..150].to_vec()),
        ("scaled", edited(&base, &json!([{"op": "scale", "factor": 3}]))),
    ] {
        std::fs::write(folder.0.join(name), bytes).unwrap();
    }
    for (line, cause) in [
        ("merge empty ours theirs", "both branches added the file"),
        ("merge base ours cut", "Their side does not open"),
        ("merge base ours scaled", "They scaled the sprite"),
        ("merge base ours missing", "missing: there is no such file"),
    ] {
        let (code, text) = outcome(&folder, line);
        assert!(code == 1 && text.contains("ours was not merged") && text.contains(cause), "{text}");
        assert_eq!(read(&folder, "ours"), ours);
    }
}
