//! Calls that name a `file`, or a glob of them.

use crate::game::{Game, art, assert_has, decode, drawing};
use crate::shells::call_of;
use futures::FutureExt;
use serde_json::json;

const A: &str = "art/a.aseprite";
const B: &str = "art/b.aseprite";
const C: &str = "art/deep/c.png";

fn game() -> Game {
    Game::of(&[(A, "r..."), (B, "b..."), (C, "rb..")])
}

fn recolor(file: &str) -> serde_json::Value {
    json!({"file": file, "ops": "recolor #f00 #000", "layer": "*", "frame": "all"})
}

#[test]
fn a_call_acts_on_its_file_and_leaves_the_open_document_open() {
    let game = game();
    let agent = game.agent();
    agent.document(json!({"op": "open", "path": A}));
    assert_eq!(agent.draws_in(B, ".r")["file"], B);
    assert_eq!(agent.agent_draws(".b")["file"], A);
    assert_eq!([game.has(A), game.has(B)], ["rb..", "br.."]);

    for (tool, input) in [
        ("read_canvas", json!({})),
        ("view", json!({})),
        ("selection", json!({"op": "set", "region": [0, 0, 1, 0]})),
        ("selection", json!({"op": "copy"})),
        ("document", json!({"op": "add-frame"})),
        ("document", json!({"op": "save-version", "name": "Two frames"})),
        ("edit", json!({"op": "undo"})),
        ("import_image", json!({"path": C, "origin": [2, 0]})),
    ] {
        let mut input = input;
        input["file"] = B.into();
        assert_eq!(agent.ok(tool, input)["file"], B, "{tool}");
    }
    assert_eq!(agent.ok("export_pixel_art", json!({"file": B, "path": "out.png"}))["source"], B);
    assert_eq!([game.has(A), game.has(B), game.has("out.png")], ["rb..", "brrb", "brrb"]);
    assert_eq!(agent.document(json!({"op": "info"}))["path"], A);
    assert_has(agent.document(json!({"op": "versions", "file": B})), "Two frames");

    agent.ok("selection", json!({"op": "paste", "file": C, "to": [2, 0]}));
    assert_eq!(game.has(C), "rbbr");
}

#[test]
fn each_file_has_its_own_keys_and_its_own_news() {
    let game = game();
    let agent = game.agent();
    agent.ok("draw_pixel_art", json!({"file": A, "palette": {"x": "#f00"}, "rows": [".x"]}));
    agent.ok("draw_pixel_art", json!({"file": B, "palette": {"x": "#00f"}, "rows": [".x"]}));
    game.folder.put(B, &art(B, "bbk."));
    let [a, b] = [A, B].map(|file| agent.ok("draw_pixel_art", json!({"file": file, "rows": ["...x"]})));
    assert_eq!([game.has(A), game.has(B)], ["rr.r", "bbkb"]);
    assert_eq!((&a["meanwhile"], &b["meanwhile"]["by"]), (&json!(null), &json!(["file"])));
}

#[test]
fn a_change_with_no_file_and_none_open_says_that_it_is_in_no_file() {
    let agent = game().agent();
    assert_has(&agent.agent_draws("r")["warnings"], "in no file");
    assert_eq!(agent.draws_in(A, ".r")["warnings"], json!(null));
    assert_eq!(agent.new_document("Sketch").agent_draws("r")["warnings"], json!(null));
}

#[test]
fn a_file_that_is_missing_broken_or_not_saved_in_place_is_named_and_nothing_is_drawn_elsewhere() {
    let game = game();
    game.folder.put("art/broken.aseprite", &art(A, "r")[..140]);
    let agent = game.agent();
    agent.ok("export_pixel_art", json!({"file": A, "path": "art/a.gif"}));
    let writes = game.folder.writes();
    for (file, cause) in [
        ("art/none.png", "not_found art/none.png: there is no such file"),
        ("art/broken.aseprite", "unsupported_file art/broken.aseprite: "),
        ("art/a.gif", "only .aseprite and .png files are saved back"),
        (".git/a.png", "leads into .git"),
        ("../*.png", "outside the root"),
        ("art/{a", "is no glob"),
        ("none/*", "no art matches"),
    ] {
        assert_has(agent.is_refused("draw_pixel_art", drawing(file, ".b")), cause);
    }
    assert_eq!(agent.ok("read_canvas", json!({"file": "art/a.gif"}))["file"], "art/a.gif");
    assert_eq!((game.folder.writes(), agent.workspace.document().cels().count()), (writes, 0));

    agent.draws_in(A, ".b");
    game.folder.remove(A);
    assert_has(agent.is_refused("draw_pixel_art", drawing(A, "..b")), "there is no such file");
}

#[test]
fn a_file_whose_name_looks_like_a_glob_is_that_file() {
    let game = Game::of(&[("a [1].png", "r."), ("a 1.png", "r.")]);
    game.agent().draws_in("a [1].png", ".b");
    assert_eq!([game.has("a [1].png"), game.has("a 1.png")], ["rb", "r."]);
}

#[test]
fn a_read_that_is_passed_on_whole_is_drawn_where_the_agent_means() {
    let game = game();
    let agent = game.agent();
    agent.document(json!({"op": "open", "path": C}));
    let read = agent.ok("read_canvas", json!({"exact": true}));
    agent.document(json!({"op": "open", "path": B}));
    agent.ok("draw_pixel_art", read.clone());
    assert_eq!(game.has(B), "rb..");
    let mut elsewhere = read;
    elsewhere["file"] = A.into();
    agent.ok("draw_pixel_art", elsewhere);
    assert_eq!(game.has(A), "rb..");

    let mut named = agent.ok("read_canvas", json!({"exact": true, "file": C}));
    named["origin"] = json!([2, 0]);
    agent.ok("draw_pixel_art", named);
    assert_eq!([game.has(B), game.has(C)], ["rb..", "rbrb"]);
}

#[test]
fn a_glob_names_the_files_that_lack_its_step_until_an_edit_has_saved_them() {
    let game = game();
    let agent = game.agent();
    agent.document(json!({"op": "add-layer", "file": B, "name": "Guide", "locked": true}));
    game.folder.0.is_full.set(true);
    let result = agent.ok("draw_pixel_art", recolor("art/**"));
    assert_eq!((&result["files"], &result["unsaved"]), (&json!([]), &json!([A, C])));
    assert_has(&result["warnings"], "art/b.aseprite: Its locked layers are left as they are.");
    agent.close();

    game.folder.0.is_full.set(false);
    let agent = game.agent();
    for _ in 0..2 {
        assert_has(&agent.ok("read_canvas", json!({"file": A}))["warnings"], "lacks the latest steps");
    }
    assert_eq!(game.has(A), "r...");
    assert_eq!(agent.ok("draw_pixel_art", recolor("art/**"))["unsaved"], json!(null));
    assert_eq!([game.has(A), game.has(C)], ["k...", "kb.."]);
}

#[test]
fn new_and_duplicate_make_files_and_only_info_lists_the_palette() {
    let game = game().with_rules("palette = 'colors.hex'");
    game.folder.put("colors.hex", b"112233\n445566\n");
    let agent = game.agent();
    let results = [
        agent.document(json!({"op": "open", "path": A})),
        agent.document(json!({"op": "new", "file": "art/new.aseprite", "size": [4, 1]})),
        agent.document(json!({"op": "duplicate", "file": B, "path": "art/copy.aseprite"})),
    ];
    assert!(results.iter().all(|result| result["palette"].is_null() && result["frames"] == 1), "{results:?}");
    assert_eq!(agent.document(json!({"op": "info"}))["path"], A);
    assert_eq!(game.has("art/copy.aseprite"), "b...");
    assert_eq!(
        agent.document(json!({"op": "info", "file": "art/new.aseprite"}))["palette"],
        json!(["#112233", "#445566"])
    );

    assert_eq!(agent.document(json!({"op": "duplicate", "path": "art/a2.png"}))["path"], "art/a2.png");
    agent.agent_draws(".b");
    assert_eq!([game.has(A), game.has("art/a2.png")], ["r...", "rb.."]);
    assert_has(
        agent.is_refused("document", json!({"op": "duplicate", "file": A, "path": B})),
        "the file exists",
    );
    assert_has(
        agent.is_refused("document", json!({"op": "new", "file": B, "size": [1, 1]})),
        "the file exists",
    );
    assert_eq!(game.has(B), "b...");
}

#[test]
fn one_call_changes_a_colour_everywhere_and_one_takes_that_back_also_after_a_restart() {
    let game = game();
    game.folder.put("art/broken.png", b"\x89PNG\r\n\x1a\n");
    let agent = game.agent();
    agent.draws_in(B, ".b");
    let before = [A, B, C].map(|path| game.folder.bytes(path));
    let untouched = game.folder.stamp_of(B);

    let result = agent.ok("draw_pixel_art", recolor("art/**"));
    assert_eq!((&result["files"], &result["unchanged"]), (&json!([A, C]), &json!(1)));
    assert_eq!(result["failed"][0]["file"], "art/broken.png");
    assert_eq!([A, B, C].map(|path| game.has(path)), ["k...", "bb..", "kb.."]);
    assert_eq!(agent.close(), [""; 0]);

    let agent = game.agent();
    assert_eq!(agent.ok("edit", json!({"op": "undo", "file": "art/**"}))["files"], json!([A, C]));
    assert_eq!([A, B, C].map(|path| game.folder.bytes(path)), before);
    assert_eq!(game.folder.stamp_of(B), untouched);
    assert_has(
        agent.is_refused("edit", json!({"op": "undo", "file": "art/**"})),
        "no call with a glob to undo",
    );

    agent.ok("edit", json!({"op": "redo", "file": "art/**"}));
    assert_eq!([A, C].map(|path| game.has(path)), ["k...", "kb.."]);
    agent.draws_in(A, "...b");
    agent.ok("edit", json!({"op": "undo", "file": "art/**"}));
    assert_eq!([A, C].map(|path| game.has(path)), ["r..b", "rb.."]);
}

#[test]
fn a_dry_run_over_a_glob_names_the_files_and_writes_none() {
    let game = game();
    let writes = game.folder.writes();
    let mut input = recolor("art/**");
    input["dryRun"] = true.into();
    assert_eq!(game.agent().ok("draw_pixel_art", input)["files"], json!([A, C]));
    assert_eq!(game.folder.writes(), writes);
}

#[test]
fn an_export_over_a_glob_writes_only_what_differs() {
    let game = Game::of(&[(A, "r..."), (B, "b..."), ("art/deep/a.aseprite", "k...")]);
    let agent = game.agent();
    let export = |path: &str| json!({"file": "art/**/*.aseprite", "path": path, "format": "sheet"});
    assert_has(agent.is_refused("export_pixel_art", export("out/{name}.png")), "would both be out/a.png");
    assert_has(agent.is_refused("export_pixel_art", export("out/all.png")), "{name}");
    let result = agent.ok("export_pixel_art", export("out/{dir}/{name}.png"));
    assert_eq!(result["files"], json!(["out/a.png", "out/b.png", "out/deep/a.png"]));
    agent.draws_in(A, ".b");
    let writes = game.folder.writes();
    agent.ok("export_pixel_art", export("out/{dir}/{name}.png"));
    assert_eq!((game.has("out/a.png"), game.folder.writes()), ("rb..".into(), writes + 1));
}

#[test]
fn list_and_view_take_a_glob_and_store_nothing() {
    let game = game();
    game.folder.put(".gitignore", b"ignored/\n");
    game.folder.put("art/ignored/d.png", &art(C, "r"));
    let agent = game.agent();
    agent.document(json!({"op": "tag", "name": "idle", "frame": 1, "file": A}));
    let listed = agent.document(json!({"op": "list", "file": "art/**/*.{ASEPRITE,png}"}));
    assert_eq!(listed["files"][0], json!({"file": A, "size": [4, 1], "frames": 1, "tags": ["idle 1"]}));
    assert_eq!(listed["files"].as_array().unwrap().len(), 3);
    assert_eq!(agent.document(json!({"op": "list"}))["files"], json!([A, B, C]));

    let sheet = agent.reply(call_of("view", json!({"file": "**"})));
    assert_eq!(sheet.result["filesByColor"], json!({"#ff0000": 2, "#0000ff": 2}));
    let picture = decode(&sheet.picture.unwrap());
    let image = picture.stack(picture.frames[0].id).image(picture.bounds);
    let count = |color: &str| image.pixels.iter().filter(|pixel| pixel.to_string() == color).count();
    assert!(count("#ff0000") > 10_000 && count("#ff0000") == count("#0000ff") && count("#ffffff") > 0);
    assert_eq!(agent.names(), ["Untitled", "a"]);
}

#[test]
fn a_long_call_on_one_file_holds_up_only_that_file() {
    let game = game();
    let agent = game.agent();
    agent.document(json!({"op": "new", "file": "big.aseprite", "size": [4096, 4096]}));
    let start = |tool, input| game.simulation.begin(agent.workspace.call(call_of(tool, input)));
    let mut long = start(
        "draw_pixel_art",
        json!({"file": "big.aseprite", "ops": "fill 0 0 4095 4095 dither #f00 #00f;fill 0 0 4095 4095 checker #000 #00f"}),
    );
    let mut behind = start("document", json!({"op": "info", "file": "big.aseprite"}));
    let other = start("draw_pixel_art", drawing(A, ".b"));
    game.simulation.settle();
    assert_eq!(other.now_or_never().unwrap().result["ok"], true);
    assert!((&mut long).now_or_never().is_none() && (&mut behind).now_or_never().is_none());
    for _ in 0..200 {
        game.simulation.pass(1);
    }
    assert_eq!(long.now_or_never().unwrap().result["revision"], 1);
    assert_eq!(behind.now_or_never().unwrap().result["revision"], 1);
}

#[test]
fn wait_with_a_glob_hears_of_a_stroke_a_note_or_a_new_file_anywhere() {
    let game = game();
    let (_server, agent) = (game.server(), game.agent());
    let person = game.person();
    let wait = || {
        game.simulation
            .begin(agent.workspace.call(call_of("document", json!({"op": "wait", "file": "art/**"}))))
    };
    let heard = |happen: &dyn Fn()| {
        let mut waiting = wait();
        game.simulation.pass(1000);
        agent.draws_in(A, "...b");
        game.simulation.pass(1000);
        assert!((&mut waiting).now_or_never().is_none(), "its own step is no news");
        happen();
        game.simulation.pass(1000);
        waiting.now_or_never().expect("it has not heard").result["files"].clone()
    };
    let stroke = heard(&|| _ = person.opens(B).person_clicks(2));
    assert_eq!((&stroke[0]["file"], &stroke[0]["meanwhile"]["bounds"]), (&json!(B), &json!([2, 0, 2, 0])));
    // A PNG has no place for a note, so the file does not change.
    let note = heard(&|| {
        _ = person.ok("document", json!({"op": "note", "file": C, "text": "Darker", "region": [0, 0, 1, 0]}))
    });
    assert_eq!(note[0]["file"], C);
    assert_has(&note, "Darker");
    assert_eq!(heard(&|| game.folder.put("art/new.png", &art(C, "r"))), json!([{"file": "art/new.png"}]));
}
