//! Faulty calls: each gets its code, and a message that names the field, row or op.

use crate::studio::*;
use serde_json::{Value, json};

#[track_caller]
fn all_refused<const COUNT: usize>(tool: &str, code: &str, cases: [(Value, &str); COUNT]) {
    for (input, mention) in cases {
        Studio::showing("kk..").refuses(tool, input, code, mention);
    }
}

#[test]
fn a_faulty_drawing_names_its_field_or_row() {
    let palette = json!({"k": "#000"});
    all_refused(
        DRAW,
        "invalid_input",
        [
            (json!([]), "a JSON object"),
            (json!({}), "Give rows"),
            (json!({"ops": "px 0 0", "colour": 1}), "\"colour\". The fields are: origin, palette, tiles"),
            (json!({"rows": ["k", "kz"], "palette": palette}), "row 2: character 2"),
            (json!({"rows": ["3k"], "palette": palette}), "set format to \"rle\""),
            (json!({"rows": ["k3"], "palette": palette, "format": "rle"}), "row 1: it ends in a count"),
            (json!({"rows": ["=2"], "format": "rle"}), "row 1: =N"),
            (json!({"rows": ["1"], "palette": {"1": "#000"}, "format": "rle"}), "palette: in rle"),
            (json!({"rows": ["k"], "palette": {"k": "red"}}), "palette: key \"k\""),
            (json!({"rows": ["k"], "palette": {"kk": "#000"}}), "one character"),
            (json!({"rows": ["."], "palette": {".": "#000"}}), "cannot be a key"),
            (json!({"rows": [1]}), "rows:"),
            (json!({"rows": ["."], "origin": [0.5, 0]}), "origin:"),
            (json!({"rows": ["."], "mirror": "x"}), "mirror: expected one of left-right"),
            (json!({"rows": ["."], "axis": [0.3, 0]}), "axis:"),
            (json!({"rows": ["."], "within": [0, 0]}), "within:"),
            (json!({"rows": ["."], "wrap": "yes"}), "wrap:"),
            (json!({"rows": ["."], "frame": 0}), "frame: frames count from 1"),
            (json!({"rows": ["."], "expectedRevision": 9}), "expectedRevision: Revision 9 is in the future"),
        ],
    );
}

#[test]
fn a_faulty_op_is_named_and_the_ops_before_it_are_dropped() {
    for (op, mention) in [
        ("circle 1 1 2", "op 2: there is no op \"circle\""),
        ("line 0 0 1", "op 2 (line): wrong count of numbers (3). Write: line x0 y0 x1 y1"),
        ("px 0.5 0", "op 2 (px)"),
        ("c z", "op 2 (c): \"z\" is not a key"),
        ("poly 0 0 1 1", "op 2 (poly)"),
        ("recolor #000", "op 2 (recolor): colours come in pairs"),
        ("fill 0 0 1 1 stripes #000 #fff", "no pattern \"stripes\""),
        ("fill 0 0 1 1 checker #000 #fff 0", "size is at least 1"),
        ("fill 0 0 1 1 dither #000 #fff 101", "percent"),
        ("text 0 0 HI", "op 2 (text)"),
        ("text 0 0 \"HI", "is not closed"),
        ("text 0 0 \"日\"", "the font has no '日'"),
    ] {
        all_refused(DRAW, "invalid_input", [(json!({"ops": format!("px 3 0;{op}")}), mention)]);
    }
}

#[test]
fn what_does_not_exist_is_not_found() {
    all_refused(
        DRAW,
        "not_found",
        [
            (
                json!({"ops": "px 3 0", "layer": "Sky"}),
                "layer: there is no layer \"Sky\". The layers (1) are \"Layer 1\"",
            ),
            (json!({"ops": "px 3 0", "sample": "Sky"}), "sample:"),
            (json!({"ops": "px 3 0", "frame": "1-2"}), "frame: there is no frame 2"),
            (json!({"ops": "px 3 0", "frame": "walk"}), "frame: there is no tag"),
        ],
    );
    all_refused(
        SELECTION,
        "not_found",
        [
            (json!({"op": "paste"}), "clipboard"),
            (json!({"op": "erase"}), "Give a region"),
            (json!({"op": "move", "region": [0, 0, 0, 0], "toLayer": "Sky"}), "toLayer:"),
        ],
    );
    all_refused(EDIT, "not_found", [(json!({"op": "revert", "revision": 5}), "Revision 5")]);
    all_refused(
        DOCUMENT,
        "not_found",
        [(json!({"op": "open", "name": "Nope"}), "name:"), (json!({"op": "tag", "name": "walk"}), "no tag")],
    );
    Studio::first().refuses(EXPORT, json!({}), "not_found", "Nothing is painted");
}

#[test]
fn the_other_tools_name_their_faulty_field() {
    all_refused(
        READ,
        "invalid_input",
        [
            (json!({"region": [9, 9, 9, 9]}), "region:"),
            (json!({"since": 2}), "since:"),
            (json!({"since": 0, "layer": "*"}), "layer:"),
            (json!({"since": 0, "shade": true}), "shade and since"),
            (json!({"cursor": "next"}), "cursor:"),
        ],
    );
    all_refused(
        SELECTION,
        "invalid_input",
        [
            (json!({}), "op is required"),
            (json!({"op": "set"}), "region is required"),
            (json!({"op": "move", "region": [0, 0, 1, 0]}), "to is required"),
            (json!({"op": "duplicate", "region": [0, 0, 1, 0], "to": [1, 0]}), "to: the copy would overlap"),
            (json!({"op": "erase", "region": [0, 0, 1, 0], "to": [1, 0]}), "to: erase does not take it"),
        ],
    );
    all_refused(
        EDIT,
        "invalid_input",
        [(json!({"op": "undo", "steps": 0}), "steps:"), (json!({"op": "back"}), "op:")],
    );
    all_refused(
        DOCUMENT,
        "invalid_input",
        [
            (json!({"op": "delete"}), "op:"),
            (json!({"op": "add-layer", "name": "Layer 1"}), "exists already"),
            (json!({"op": "add-layer", "name": "*"}), "every layer"),
            (json!({"op": "set-layer", "opacity": 101}), "opacity:"),
            (json!({"op": "set-layer", "blend": "glow"}), "blend: expected one of normal"),
            (json!({"op": "move-layer", "to": 2}), "to:"),
            (json!({"op": "merge-layer"}), "bottom layer"),
            (json!({"op": "remove-layer"}), "at least one of its layers"),
            (json!({"op": "remove-frame", "frame": "all"}), "at least one of its frames"),
            (json!({"op": "set-frame", "duration": 0}), "duration:"),
            (json!({"op": "tag", "name": "all", "frame": 1}), "name:"),
            (json!({"op": "set-palette", "colors": ["red"]}), "colors:"),
        ],
    );
    all_refused(
        EXPORT,
        "invalid_input",
        [(json!({"format": "nonsense"}), "format:"), (json!({"scale": 0}), "scale:")],
    );
    all_refused(
        IMPORT,
        "invalid_input",
        [
            (json!({"dataUrl": "picture.png"}), "dataUrl: give data:"),
            (json!({"dataUrl": "data:image/png;base64,!"}), "dataUrl: the base64"),
            (json!({"dataUrl": "data:image/png;base64,AAAA", "cell": [8, 8]}), "cell:"),
        ],
    );
}

#[test]
fn each_limit_is_refused_one_past_its_value() {
    let keys: serde_json::Map<_, _> = ('Ā'..).take(257).map(|key| (key.to_string(), json!("#000"))).collect();
    all_refused(
        DRAW,
        "limit_exceeded",
        [
            (json!({"rows": ["1024-", "=1024"], "format": "rle"}), "row 2: over 1048576 cells"),
            (json!({"rows": ["99999999999999999999999-"], "format": "rle"}), "row 1"),
            (json!({"rows": ["-", "=99999999999999999999999"], "format": "rle"}), "row 2"),
            (json!({"rows": ["."], "palette": keys}), "palette: at most 256"),
            (json!({"ops": "px 0 0;".repeat(2001)}), "ops: at most 2000"),
            (json!({"ops": format!("px{}", " 0 0".repeat(65_537))}), "65536 points"),
            (json!({"ops": "px 16385 0"}), "op 1 (px): 16385"),
            (json!({"rows": ["-"], "origin": [-1e300, 0]}), "origin:"),
            (json!({"rows": ["--"], "origin": [16_384, 0]}), "rows:"),
            (json!({"ops": "text 0 0 \"A\" 65"}), "scale is at most 64"),
        ],
    );
    all_refused(
        SELECTION,
        "limit_exceeded",
        [(json!({"op": "duplicate", "region": [0, 0, 0, 0], "to": [1, 0], "times": 257}), "times:")],
    );
    all_refused(EDIT, "limit_exceeded", [(json!({"op": "undo", "steps": 101}), "steps:")]);
    all_refused(
        DOCUMENT,
        "limit_exceeded",
        [
            (json!({"op": "new", "size": [4097, 1]}), "size:"),
            (json!({"op": "resize", "region": [0, 0, 0, 4096]}), "4096 a side"),
            (json!({"op": "add-frame", "count": 1024}), "1025 frames"),
            (json!({"op": "add-layer", "name": "n".repeat(41)}), "40 characters"),
        ],
    );
    all_refused(
        EXPORT,
        "limit_exceeded",
        [(json!({"scale": 65}), "scale:"), (json!({"region": [0, 0, 4096, 0]}), "4096 a side")],
    );
}

#[test]
fn each_limit_is_accepted_at_its_value() {
    let mut studio = Studio::sized(4096, 1024);
    assert_eq!(studio.draw(json!({"rows": ["1024k", "=1023"], "format": "rle"}))["painted"], 1 << 20);
    assert_eq!(studio.ops(&"px 2000 0;".repeat(2000))["painted"], 1);
    assert_eq!(studio.ops(&format!("px{}", " 16384 -16384".repeat(65_536)))["clipped"], 1);
    let result =
        studio.select("duplicate", json!({"region": [2000, 0, 2000, 0], "to": [2001, 0], "times": 256}));
    assert_eq!(result["bounds"], json!([2001, 0, 2256, 0]));
    assert_eq!(studio.arrange("add-frame", json!({"count": 1023}))["frames"], 1024);
    (1..256).for_each(|_| drop(studio.arrange("add-layer", json!({}))));
    studio.refuses(DOCUMENT, json!({"op": "add-layer"}), "limit_exceeded", "257 layers");
}
