//! `pixel-duet build` on a real disk. The core's tests have the rules themselves.

use crate::folder::Folder;
use crate::sprite::edited;
use crate::support::{command, painted, run, sprite, with_sprites};
use serde_json::json;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const BUILD: &str = "build --data .data";
const RULES: &str = "[[export]]\nfrom = '**/*.ase*'\nto = 'out/{name}.png'\nformat = 'sheet'\ntrim = true\n";

fn write(folder: &Folder, name: &str, bytes: impl AsRef<[u8]>) {
    let path = folder.0.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, bytes)).unwrap();
}

fn project(rules: &str) -> Folder {
    let folder = with_sprites();
    write(&folder, "pixel-duet.toml", rules);
    folder
}

#[track_caller]
fn failure(folder: &Folder, line: &str) -> String {
    let output = command(folder, line).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn build_writes_what_export_does_and_check_names_each_stale_output() {
    let folder = project(RULES);
    assert_eq!(failure(&folder, "build --check").matches(" is stale").count(), 4);
    assert_eq!(folder.files().len(), 3, "a check writes nothing");
    assert_eq!(run(&folder, BUILD), "out/bat.png\nout/bat.json\nout/hero.png\nout/hero.json\n");
    run(&folder, "export hero.aseprite -o .own/hero.png --format sheet --trim");
    let read = |name: &str| std::fs::read(folder.0.join(name)).unwrap();
    assert_eq!(
        [read("out/hero.png"), read("out/hero.json")],
        [read(".own/hero.png"), read(".own/hero.json")]
    );

    let written = || folder.0.join("out/bat.png").metadata().unwrap().modified().unwrap();
    let before = written();
    write(&folder, "bat.ASE", read("bat.ASE"));
    assert_eq!([run(&folder, BUILD), run(&folder, "build --check")], ["", ""]);
    write(&folder, "hero.aseprite", sprite(4, "#0f0"));
    assert_eq!(
        failure(&folder, "build --check"),
        "pixel-duet: out/hero.png is stale. Run pixel-duet build.\n"
    );
    let from_below =
        command(&folder, "build --data ../.data").current_dir(folder.0.join("out")).output().unwrap();
    assert_eq!((&from_below.stdout[..], written()), (&b"out/hero.png\n"[..], before));
}

#[test]
fn a_png_in_other_bytes_is_stale_only_if_it_lacks_its_sprites_palette() {
    let folder = project(RULES);
    let indexed = edited(&sprite(4, "#f00"), &json!([{"op": "set-mode", "mode": "indexed"}]));
    write(&folder, "hero.aseprite", indexed);
    run(&folder, BUILD);
    for path in ["out/bat.png", "out/hero.png"].map(|name| folder.0.join(name)) {
        let image = lodepng::decode32_file(&path).unwrap();
        lodepng::encode32_file(&path, &image.buffer, image.width, image.height).unwrap();
    }
    assert_eq!(run(&folder, BUILD), "out/hero.png\n");
}

#[test]
fn a_broken_sprite_fails_the_build_by_name_and_the_others_are_built() {
    let folder = project(RULES);
    write(&folder, "art/cut.aseprite", &sprite(4, "#f00")[..200]);
    assert!(failure(&folder, BUILD).starts_with("pixel-duet: art/cut.aseprite: "));
    assert_eq!(painted(&folder, "out/hero.png").1.len(), 4);
    assert!(failure(&Folder::new(), "build .").contains("there is no pixel-duet.toml"));
}

#[cfg(unix)]
#[test]
fn no_link_leads_a_rule_out_of_the_root_into_git_or_onto_a_source() {
    let outside = Folder::new();
    for (target, to, cause) in [
        (outside.0.to_str().unwrap(), "link/a.png", "outside the root"),
        (".git", "link/a.png", "into .git"),
        (".", "link/hero.aseprite", "one of the sources"),
    ] {
        let folder = project(&format!("[[export]]\nfrom = 'hero.aseprite'\nto = '{to}'\nlayer = 'A/B'"));
        std::fs::create_dir(folder.0.join(".git")).unwrap();
        std::os::unix::fs::symlink(target, folder.0.join("link")).unwrap();
        let message = failure(&folder, BUILD);
        assert!(message.contains(cause), "{message}");
        assert_eq!((outside.files().len(), folder.0.join(".git").read_dir().unwrap().count()), (0, 0));
        assert_eq!(std::fs::read(folder.0.join("hero.aseprite")).unwrap(), sprite(4, "#f00"));
    }
}

#[cfg(unix)]
#[test]
fn a_source_is_never_replaced_under_another_of_its_names() {
    for (link, target, from, to) in [
        ("art", "real", "art/*.png", "art/{name}.png"),
        ("art", "real", "art/*.png", "art/{name}-large.png"),
        ("art/a.png", "../real/a.png", "art/*.png", "real/{name}.png"),
        ("unused", "real", "real/./a.png", "real/a.png"),
    ] {
        let folder = project(&format!("[[export]]\nfrom = '{from}'\nto = '{to}'\nscale = 2"));
        run(&folder, "export hero.aseprite -o real/a.png");
        std::fs::create_dir_all(folder.0.join(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, folder.0.join(link)).unwrap();
        assert!(failure(&folder, BUILD).contains("one of the sources"), "{from} to {to}");
        assert_eq!(
            (painted(&folder, "real/a.png").0, folder.0.join("real").read_dir().unwrap().count()),
            (4, 1)
        );
    }
}

#[test]
fn watch_builds_a_changed_sprite_one_in_a_new_folder_and_a_changed_rule() {
    let folder = project(RULES);
    let mut child = command(&folder, &format!("{BUILD} --watch"))
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut until = |wanted: &str| assert!(lines.any(|line| line == wanted));
    until("out/hero.json");
    write(&folder, "hero.aseprite", sprite(4, "#0f0"));
    until("out/hero.png");
    write(&folder, "new/deep/slime.aseprite", sprite(4, "#00f"));
    until("out/slime.json");
    write(&folder, "pixel-duet.toml", RULES.replace("out/", "other/"));
    until("other/slime.json");
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn open_refuses_what_it_cannot_open() {
    let folder = project(RULES);
    let cause = |words: &str| failure(&folder, &format!("open --no-browser --data .data {words}"));
    if cfg!(feature = "site") {
        assert!(cause("none.aseprite").contains("cannot open none.aseprite"));
        assert!(cause("pixel-duet.toml").contains("is no sprite or picture"));
        // Windows does not take its home folder from a variable.
        if cfg!(unix) {
            let in_home =
                command(&folder, "open --no-browser hero.aseprite").env("HOME", &folder.0).output().unwrap();
            assert!(String::from_utf8_lossy(&in_home.stderr).contains("which is no project"));
        }
        assert!(cause(". ..").contains("give one folder"));
    } else {
        assert!(cause(".").contains("built without its site"));
    }
}
