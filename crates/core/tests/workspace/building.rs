//! The rules of `pixel-duet.toml`.

use crate::game::{Game, art, assert_has};
use crate::ports::{DefaultCodecs, Settings};
use futures::FutureExt;
use pixel_duet_core::workspace::{Build, BuildMode, FileCommand};
use serde_json::json;

const A: &str = "art/a.aseprite";
const B: &str = "art/b.aseprite";
const SHEETS: &str = "[[export]]\nfrom = 'art/*.aseprite'\nto = 'out/{name}.png'\nformat = 'sheet'\n";

fn game(rules: &str) -> Game {
    Game::of(&[(A, "r..."), (B, "b...")]).with_rules(rules)
}

/// What changed, and the errors.
fn build(game: &Game, settings: &Settings, mode: BuildMode) -> (Vec<String>, String) {
    let build =
        async { Build::plan(&game.folder, &DefaultCodecs, Some(settings), mode, None).await.finish().await };
    let report = build.now_or_never().unwrap();
    let errors = Vec::from_iter(report.errors().map(|error| error.message.as_str())).join("\n");
    (report.changed, errors)
}

fn write(game: &Game) -> (Vec<String>, String) {
    build(game, &Settings::default(), BuildMode::Write)
}

#[test]
fn a_build_writes_only_what_would_change_and_a_check_names_that() {
    let game = game(SHEETS);
    let settings = Settings::default();
    let all = ["out/a.png", "out/a.json", "out/b.png", "out/b.json"];
    assert_eq!(build(&game, &settings, BuildMode::Check).0, all);
    assert_eq!(game.folder.paths().len(), 3);
    assert_eq!(build(&game, &settings, BuildMode::Write), (all.map(String::from).into(), String::new()));

    let writes = game.folder.writes();
    for settings in [&settings, &Settings::default()] {
        assert_eq!(build(&game, settings, BuildMode::Write), (vec![], String::new()));
    }
    assert_eq!(game.folder.writes(), writes);

    game.folder.put(A, &art(A, "rb.."));
    game.folder.remove("out/b.json");
    for mode in [BuildMode::Check, BuildMode::Write] {
        assert_eq!(build(&game, &settings, mode).0, ["out/a.png", "out/b.json"]);
    }
    assert_eq!(game.has("out/a.png"), "rb..");
    game.folder.put("pixel-duet.toml", format!("{SHEETS}scale = 2").as_bytes());
    build(&game, &settings, BuildMode::Write);
    assert_eq!(game.has("out/a.png"), "rrbb....");
}

#[test]
fn a_rule_has_the_options_and_placeholders_of_the_export_command() {
    let game = game(
        "[[export]]\nfrom = 'art/*.aseprite'\nto = 'out/atlas.png'\nformat = 'sheet'\ntrim = true\n\
        [[export]]\nfrom = 'art/a.aseprite'\nto = 'out/{layer}-{frame}.png'\nlayer = 'Layer 1'\nregion = [0, 0, 1, 0]\n\
        [[export]]\nfrom = '**/b.*'\nto = 'out/{dir}/{name}.hex'\n",
    );
    assert_eq!(
        write(&game),
        (
            ["out/atlas.png", "out/atlas.json", "out/Layer 1-1.png", "out/art/b.hex"]
                .map(String::from)
                .into(),
            String::new()
        )
    );
    assert_has(game.text("out/atlas.json"), "\"b/");
    assert_eq!(game.has("out/Layer 1-1.png"), "r.");
}

#[test]
fn a_broken_sprite_or_rule_is_named_and_stops_no_other() {
    let game = game(&format!(
        "[[export]]\nfrom = 'atr/*'\nto = 'x/{{name}}.png'\n[[export]]\nfrom = '{B}'\nto = 'b.gif'\ntag = 'run'\n{SHEETS}"
    ));
    game.folder.put(A, &art(A, "r")[..140]);
    let (changed, errors) = write(&game);
    assert_eq!(changed, ["out/b.png", "out/b.json"]);
    for cause in ["art/a.aseprite: ", "pixel-duet.toml: no file matches \"atr/*\"", "art/b.aseprite: frame: "]
    {
        assert_has(&errors, cause);
    }
}

#[test]
fn no_rule_writes_outside_the_root_into_git_or_over_a_source() {
    for (rule, cause) in [
        ("to = '../a.png'", "outside the root"),
        ("to = '.git/hooks/a.png'", "leads into .git"),
        ("to = 'art/.GIT/a.png'", "leads into .git"),
        ("to = 'art/a.aseprite'\nscale = 1", "one of the sources"),
        ("to = 'art/b.aseprite'", "someone's art"),
        ("to = 'colors.hex'", "one of the sources"),
        (
            "to = 'package.png'\nformat = 'sheet'",
            "package.json: the export would put a file of its own there",
        ),
        ("to = 'art/drawn.png'\n[[export]]\nfrom = 'art/*.png'\nto = '../{name}.gif'", "one of the sources"),
        ("to = 'X.png'\n[[export]]\nfrom = 'art/b.aseprite'\nto = 'x.png'", "both lead here"),
    ] {
        let game = game(&format!("palette = 'colors.hex'\n[[export]]\nfrom = '{A}'\n{rule}"));
        game.folder.put("package.json", b"{}");
        game.folder.put("colors.hex", b"123456\n");
        game.folder.put("art/drawn.png", &art("a.png", "k"));
        let writes = game.folder.writes();
        assert_has(write(&game).1, cause);
        assert_eq!(game.folder.writes(), writes, "{rule}");
    }
}

#[test]
fn an_agents_save_runs_the_rules_of_its_file_and_says_what_they_did() {
    let game = game(SHEETS);
    let agent = game.agent();
    agent.ok("read_canvas", json!({"file": A}));
    assert_eq!(game.folder.paths().len(), 3);
    assert_eq!(agent.draws_in(A, ".b")["exported"], json!(["out/a.png", "out/a.json"]));
    assert_eq!((game.has("out/a.png"), game.folder.bytes("out/b.png")), ("rb..".into(), None));

    let result = agent.ok("draw_pixel_art", json!({"file": "**", "ops": "recolor #00f #000"}));
    assert_eq!(result["files"], json!([A, B]));
    assert_eq!([game.has("out/a.png"), game.has("out/b.png")], ["rk..", "k..."]);

    // What someone has drawn on an output is theirs.
    agent.draws_in("out/b.png", ".r");
    assert_has(&agent.draws_in(B, "..b")["warnings"], "out/b.png: it is someone's art");
    game.folder.put("pixel-duet.toml", format!("{SHEETS}\ntrimm = true").as_bytes());
    assert_has(
        &agent.draws_in(A, "..b")["warnings"],
        "is saved, but not exported. pixel-duet.toml, line 6: unknown field `trimm`",
    );
    assert_eq!(game.has(A), "rkb.");
}

#[test]
fn an_output_is_replaced_again_once_the_drawing_on_it_is_undone() {
    let game = game(SHEETS);
    let agent = game.agent();
    for row in [".b", "..b"] {
        assert_eq!(agent.draws_in(A, row)["exported"][0], "out/a.png");
        agent.draws_in("out/a.png", "b");
        assert_has(
            &agent.draws_in(A, if row == ".b" { "...b" } else { "...r" })["warnings"],
            "someone's art",
        );
        agent.ok("edit", json!({"op": "undo", "file": "out/a.png"}));
    }
    assert_eq!(agent.draws_in(A, "b")["exported"], json!(["out/a.png"]));
    assert_eq!(game.has("out/a.png"), "bbbr");
}

#[test]
fn renaming_or_deleting_a_rules_sprite_tells_of_its_old_exports() {
    let game = game(SHEETS);
    game.folder.put("logo.png", &art("a.png", "b"));
    let _server = game.server();
    let person = game.person();
    let moving = |from: &str, to: &str| FileCommand::Move { from: from.into(), to: to.into() };
    for (command, is_told) in [
        (moving(A, "art/c.aseprite"), true),
        (FileCommand::Discard(B.into()), true),
        (moving("logo.png", "icon.png"), false),
    ] {
        person.does(|workspace| workspace.run_on_files(command));
        let told = person.told();
        assert_eq!(told.contains("under its old name"), is_told, "{told}");
    }
}

#[test]
fn a_glob_passes_over_the_outputs_of_a_fresh_clone() {
    let game = game(&format!("{SHEETS}[[export]]\nfrom = '{B}'\nto = 'out/{{name}}-{{frame}}.png'"));
    write(&game);
    game.folder.put("out/logo.png", &art("a.png", "b"));
    let result = game.agent().ok("draw_pixel_art", json!({"file": "**", "ops": "recolor #00f #000"}));
    assert_eq!((&result["files"], &result["warnings"]), (&json!([B, "out/logo.png"]), &json!(null)));
    assert_eq!([game.has("out/b.png"), game.has("out/b-1.png")], ["k...", "k..."]);
}

#[test]
fn a_picture_that_was_made_here_stays_someones_art_through_a_branch_and_back() {
    let game = game("");
    let agent = game.agent();
    agent.document(json!({"op": "duplicate", "file": B, "path": "out/a.png"}));
    let own = game.folder.bytes("out/a.png").unwrap();
    for bytes in [art("a.png", "kkkk"), own.clone()] {
        game.folder.put("out/a.png", &bytes);
        game.simulation.pass(200);
    }
    game.folder.put("pixel-duet.toml", SHEETS.as_bytes());
    assert_has(&agent.draws_in(A, ".b")["warnings"], "out/a.png: it is someone's art");
    assert_eq!(game.folder.bytes("out/a.png"), Some(own));
}

#[test]
fn a_rule_with_other_options_replaces_the_sprite_that_it_made() {
    let rule = format!("[[export]]\nfrom = '{A}'\nto = 'out/a.aseprite'\n");
    let (game, settings) = (game(&rule), Settings::default());
    build(&game, &settings, BuildMode::Write);
    game.folder.put("pixel-duet.toml", format!("{rule}region = [0, 0, 1, 0]").as_bytes());
    assert_eq!(
        (build(&game, &settings, BuildMode::Write).1, game.has("out/a.aseprite")),
        (String::new(), "r.".into())
    );
}
