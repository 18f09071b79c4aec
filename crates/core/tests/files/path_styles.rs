//! Paths as Windows has them: drive letters, `\`, reserved names and letter case.

use pixel_duet_core::project::PathStyle::{self, Unix, Windows};
use pixel_duet_core::project::{Config, Glob, starter_config};

fn below(style: PathStyle, root: &str, path: &str) -> Option<String> {
    style.below(&PathStyle::with_slashes(root), &PathStyle::with_slashes(path)).map(String::from)
}

#[test]
fn an_absolute_path_is_inside_its_root_in_any_of_windows_spellings() {
    for path in
        [r"C:\Games\Élan\art\Hero.png", r"c:/games/ÉLAN/art/Hero.png", r"\\?\C:\Games\Élan\art\Hero.png"]
    {
        for root in [r"C:\Games\Élan", r"\\?\C:\Games\Élan", r"C:\Games\Élan\"] {
            assert_eq!(below(Windows, root, path).as_deref(), Some("art/Hero.png"), "{path} in {root}");
        }
    }
    assert_eq!(below(Windows, r"\\?\UNC\nas\art", r"\\NAS\art\a.png").as_deref(), Some("a.png"));
    assert_eq!(below(Windows, r"D:\", r"d:\a.png").as_deref(), Some("a.png"));
}

#[test]
fn another_drive_a_longer_name_or_on_unix_another_case_is_outside() {
    for path in [
        r"D:\Games\Duet\a.png",
        r"C:\Games\Duet 2\a.png",
        r"C:\Games",
        r"C:Games\Duet\a.png",
        r"Games\Duet\a.png",
    ] {
        assert_eq!(below(Windows, r"C:\Games\Duet", path), None, "{path}");
    }
    assert_eq!([below(Unix, "/game", "/Game/a.png"), below(Unix, "/game", "game/a.png")], [None, None]);
    assert!(Windows.is_remote("//nas/art") && !Windows.is_remote("C:/art") && !Unix.is_remote("//art"));
}

#[test]
fn a_name_that_windows_takes_for_something_else_is_refused_there_alone() {
    for (path, mention) in [
        ("con", "a device"),
        ("art/NUL.png", "a device"),
        ("Aux .tar.gz", "a device"),
        ("com1/a.png", "a device"),
        ("lpt².png", "a device"),
        (".git./config", "a dot or a space"),
        ("a.png ", "a dot or a space"),
        ("ab.png:stream", "':'"),
        ("what?.png", "'?'"),
        ("c:a.png", "outside the root"),
    ] {
        assert!(Windows.check(path).unwrap_err().message.contains(mention), "{path}");
        assert_eq!(Unix.check(path), Ok(()), "{path}");
    }
    for path in ["console.png", "com10.png", "art/../.hidden/aux-1.png", "./a b.png"] {
        assert_eq!(Windows.check(path), Ok(()), "{path}");
    }
    assert!(
        [Unix, Windows]
            .iter()
            .all(|style| style.check("C:/a.png").is_err() && style.check("/a.png").is_err())
    );
}

#[test]
fn a_glob_may_have_backslashes_between_its_folders() {
    for typed in [r"art\**\*.aseprite", r".\art\heroes\*.ASEPRITE", r"art\heroes/\[1\].aseprite"] {
        assert!(Glob::typed(typed).unwrap().matches("art/heroes/[1].aseprite"), "{typed}");
    }
    assert!(Glob::typed(r"C:\art\*.png").unwrap_err().message.contains("outside the root"));
    for name in ["a*b.png", "a?b.png", "[a]{b}.png"] {
        let glob = Glob::typed(&Glob::escape(name)).unwrap();
        assert!(glob.matches(name) && !glob.matches("axb.png"), "{name}");
    }
}

#[test]
fn a_starting_config_covers_the_sprites_and_writes_into_no_folder_that_exists() {
    let art = ["art/[new]/a.ase", "art/heroes/b.aseprite", "icon.png"].map(String::from);
    let text = starter_config(&art, |path| ["ProjectSettings", "Assets/sheets"].contains(&path));
    assert!(
        text.contains("from = \"art/**/*.{ase,aseprite}\"\nto = \"Assets/sheets-2/{dir}/{name}.png\""),
        "{text}"
    );
    assert!(Config::parse(text.as_bytes()).is_ok());
    let for_no_art = Config::parse(starter_config(&[], |_| false).as_bytes()).unwrap();
    assert!(for_no_art.rules[0].from.matches("art/first.aseprite"));
}
