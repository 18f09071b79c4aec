//! `pixel-duet.toml`, globs, ignore files and the tree of files.

use pixel_duet_core::project::tree::{self, Folding};
use pixel_duet_core::project::{Config, Glob, IgnoreRules};
use proptest::prelude::*;
use proptest::test_runner::{Config as Runs, RngSeed};
use serde_json::json;

const RULES: &str = "# The game's art.\npalette = \"art/palette.gpl\"  # New sprites.\n\n[[export]]\nfrom = \"art/*.aseprite\"\nto = \"assets/{name}.png\"\nformat = \"sheet\"\ntrim = true\n";

fn refusal(text: impl AsRef<[u8]>) -> String {
    Config::parse(text.as_ref()).unwrap_err().message
}

fn as_editors_save(text: &str) -> [String; 5] {
    [
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.trim_end().into(),
        text.replace('\n', " \t\n\n"),
    ]
}

#[test]
fn the_rules_read_the_same_however_an_editor_saved_them() {
    let clean = Config::parse(RULES.as_bytes()).unwrap();
    assert_eq!((clean.palette.as_deref(), clean.rules.len()), (Some("art/palette.gpl"), 1));
    for text in as_editors_save(RULES) {
        assert_eq!(Config::parse(text.as_bytes()).as_ref(), Ok(&clean), "{text:?}");
    }
    let utf16 = Vec::from_iter(format!("\u{feff}{RULES}").encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(refusal(utf16), "pixel-duet.toml: it is not UTF-8 text. Save it as that.");
}

#[test]
fn a_fault_is_refused_with_its_line() {
    for (text, start) in [
        (format!("{RULES}trimm = true"), "line 9: unknown field `trimm`"),
        (format!("pallete = 'a'\n{RULES}"), "line 1: unknown field `pallete`"),
        (RULES.replace("true", "\"yes\""), "line 8: invalid type"),
        (RULES.replace("{name}", "{nmae}"), "line 6: {nmae} is none of"),
        (RULES.replace("art/*", "../*"), "line 5: \"../*.aseprite\" leads outside"),
        (RULES.replace("to =", "#"), "line 4: missing field `to`"),
        (RULES.replace("\"sheet\"", "sheet"), "line 7: "),
    ] {
        for text in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let message = refusal(&text);
            assert!(message.starts_with(&format!("pixel-duet.toml, {start}")), "{message}");
        }
    }
    assert!(refusal(vec![b'#'; 2 << 20]).contains("over 1 MiB"));
}

#[test]
fn adding_and_removing_a_rule_keeps_the_rest_of_the_file() {
    let options = [("scale".to_owned(), json!(2))];
    let [windows, marked, both, ..] = as_editors_save(RULES);
    for text in
        [RULES, &windows, &marked, &both, "", "# Only a comment.\n", &format!("{RULES}\n# The end.\n")]
    {
        let added = Config::with_rule(text.as_bytes(), "a [1].ase", "a.gif", &options).unwrap();
        let rule = Config::parse(&added).unwrap().rules.pop().unwrap();
        assert_eq!(
            (rule.from.literal().unwrap(), &rule.plan().options()["scale"]),
            ("a [1].ase".into(), &json!(2))
        );
        assert_eq!(Config::with_rule(&added, "a [1].ase", "a.gif", &options).unwrap(), added);
        assert_eq!(
            String::from_utf8(Config::without_rule(&added, "a [1].ase", "a.gif").unwrap()).unwrap(),
            text
        );
    }
}

#[test]
fn an_ignore_file_leaves_out_what_git_does() {
    let mut rules = IgnoreRules::default();
    rules.add("", "\u{feff}# Built.\r\n/build/\r\n*.png\r\n!keep.png\r\nart/**/old \r\n".as_bytes());
    let mut below = rules.clone();
    below.add("art", b"!*.png\n/tmp\n");
    for (rules, path, is_folder, is_ignored) in [
        (&rules, "build", true, true),
        (&rules, "build", false, false),
        (&rules, "a.png", false, true),
        (&rules, "keep.png", false, false),
        (&rules, ".hidden.ase", false, true),
        (&below, "art/build", true, false),
        (&below, "art/a.png", false, false),
        (&below, "art/tmp", true, true),
        (&below, "art/deep/tmp", true, false),
        (&below, "art/deep/old", true, true),
    ] {
        assert_eq!(rules.ignores(path, is_folder), is_ignored, "{path}");
    }
}

#[test]
fn the_tree_has_folders_first_and_numbers_in_order_and_a_search_is_flat() {
    let mut paths = ["z.png", "art/walk10.png", "art/Walk2.png", "art/deep/a.png", "B.png"].map(String::from);
    tree::sort(&mut paths);
    let mut folding = Folding::default();
    let rows = |folding: &Folding, query| {
        Vec::from_iter(folding.rows(&paths, query).into_iter().map(|row| row.path)).join(" ")
    };
    assert_eq!(rows(&folding, ""), "art art/deep art/deep/a.png art/Walk2.png art/walk10.png B.png z.png");
    folding.set_open("art", false);
    assert_eq!([rows(&folding, " "), rows(&folding, "WALK art 1")], ["art B.png z.png", "art/walk10.png"]);
}

proptest! {
    #![proptest_config(Runs { rng_seed: RngSeed::Fixed(25), failure_persistence: None, cases: 400, ..Runs::default() })]

    #[test]
    fn an_escaped_path_matches_itself_and_no_glob_panics(path in r"[a-b!][ab*?\[\]{},!\\é ]{0,12}", other in r"[ab*/]{0,6}") {
        let glob = Glob::new(&Glob::escape(&path)).unwrap();
        prop_assert!(glob.matches(&path) && (other == path || !glob.matches(&other)));
        prop_assert_eq!(glob.literal(), Some(path.clone()));
        if let Ok(pattern) = Glob::new(&format!("{path}{other}")) {
            prop_assert!(!pattern.matches(&other) || other.starts_with(pattern.base()));
        }
    }

    #[test]
    fn damaged_rules_are_read_or_refused_by_line(at in 0..RULES.len(), cut in 0..9_usize, put in r#"[\[\]"'=.#{}\n\r\x00é]{0,3}"#) {
        let text = format!("{}{put}{}", &RULES[..at], &RULES[(at + cut).min(RULES.len())..]);
        match Config::parse(text.as_bytes()) {
            Ok(config) => prop_assert!(config.rules.len() <= 1),
            Err(error) => prop_assert!(error.message.starts_with("pixel-duet.toml, line ")),
        }
    }
}
