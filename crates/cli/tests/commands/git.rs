//! Real git, after `pixel-duet git-setup` alone.

use crate::data::shared_files;
use crate::folder::Folder;
use crate::sprite::{edited, open};
use crate::support::{command, program, run, sprite};
use pixel_duet_core::document::{Document, Place};
use serde_json::{Value, json};
use std::process::Command;

struct Repository(Folder);

/// Nobody's own settings reach it.
fn isolated(mut command: Command, folder: &Folder) -> Command {
    command
        .current_dir(&folder.0)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_EDITOR", "true");
    command
}

impl Repository {
    fn new() -> Self {
        let repository = Self(Folder::new());
        for line in
            ["init --initial-branch=main", "config user.name Test", "config user.email test@example.invalid"]
        {
            repository.git(line);
        }
        repository
    }

    fn try_git(&self, line: &str) -> (bool, String) {
        let output = isolated(Command::new("git"), &self.0).args(line.split(' ')).output().unwrap();
        (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
    }

    #[track_caller]
    fn git(&self, line: &str) -> String {
        let (has_worked, text) = self.try_git(line);
        assert!(has_worked, "git {line}: {text}");
        text
    }

    fn set_up(&self) -> String {
        let output = isolated(program(&self.0), &self.0).arg("git-setup").output().unwrap();
        assert!(output.status.success());
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.0.join(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        std::fs::write(self.0.0.join(name), bytes).unwrap();
    }

    fn commit(&self) {
        self.git("add --all");
        self.git("commit --message=Art");
    }
}

/// Those of real games, and one each that is indexed, linked and a tilemap. One has a name that a shell must quote.
fn sprites() -> Vec<(String, Vec<u8>)> {
    let games = shared_files("games", &[".aseprite", ".ase"]).unwrap_or_default();
    let games = games
        .iter()
        .map(|path| (path.file_name().unwrap().to_string_lossy().into(), std::fs::read(path).unwrap()));
    let own = [
        ("-it's a $prite.ASE", json!([{"op": "set-mode", "mode": "indexed"}])),
        ("linked.aseprite", json!([{"op": "link", "frame": "1-2"}])),
        (
            "map.aseprite",
            json!([{"op": "add-layer", "name": "Map", "kind": "tilemap", "cell": [2, 2], "region": [0, 0, 1, 1]}]),
        ),
    ];
    games.chain(own.map(|(name, calls)| (name.into(), edited(&sprite(8, "#f00"), &calls)))).collect()
}

/// On the top layer that can be drawn on.
fn paint(document: &Document, x: i32) -> Value {
    let layer =
        document.layers.iter().rfind(|layer| !layer.is_group() && document.is_shown_and_unlocked(layer.id));
    json!({"layer": document.path(layer.unwrap().id), "frame": 1, "ops": format!("c #123456;px {x} 2")})
}

fn ours(bytes: &[u8]) -> Vec<u8> {
    edited(
        bytes,
        &json!([paint(&open(bytes), 0), {"op": "add-frame", "to": 1}, {"op": "add-layer", "name": "Glow"}]),
    )
}

fn theirs(bytes: &[u8]) -> Vec<u8> {
    edited(bytes, &json!([paint(&open(bytes), 7)]))
}

fn colors(bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let document = open(bytes);
    let places = document
        .frame_ids()
        .flat_map(|frame| document.layers.iter().map(move |layer| Place { frame, layer: layer.id }));
    places
        .map(|place| {
            (document.path(place.layer), document.colors(place).image(document.bounds).bytes().to_vec())
        })
        .collect()
}

fn branches_come_together(repository: &Repository) {
    let sprites = sprites();
    let write_all = |change: &dyn Fn(&[u8]) -> Vec<u8>| {
        sprites.iter().for_each(|(name, bytes)| repository.write(name, &change(bytes)))
    };
    repository.set_up();
    write_all(&<[u8]>::to_vec);
    repository.commit();
    repository.git("switch --create theirs");
    write_all(&theirs);
    let diff = repository.git("diff");
    assert_eq!(diff.matches("diff --git").count(), sprites.len(), "{diff}");
    assert!(
        diff.contains(
            "diff --git a/linked.aseprite b/linked.aseprite\n  A/B, frames 1-2: 1 pixel in 7,2..7,2\n"
        ),
        "{diff}"
    );
    repository.commit();
    assert_eq!(repository.git("show --ext-diff --format="), diff);
    let log = repository.git("log -p -1 -- linked.aseprite");
    let changed =
        Vec::from_iter(log.lines().filter(|line| line.starts_with("+  ") || line.starts_with("-  ")));
    assert_eq!(changed, ["+  A/B: 1 pixel in 7,2..7,2, art f96745, linked"; 2], "{log}");
    assert!(!repository.git("log -p").contains("Binary files"));
    repository.git("switch main");
    write_all(&ours);
    repository.commit();
    for (number, line) in ["merge theirs", "rebase theirs", "cherry-pick theirs"].into_iter().enumerate() {
        repository.git(&format!("switch --create trial-{number} main"));
        repository.git(line);
        assert_eq!(repository.git("status --porcelain"), "");
        for (name, bytes) in &sprites {
            assert!(colors(&repository.read(name)) == colors(&ours(&theirs(bytes))), "{line}: {name}");
        }
    }
}

#[test]
fn git_diffs_merges_rebases_and_cherry_picks_sprites() {
    branches_come_together(&Repository::new());
}

#[test]
fn it_does_so_for_files_in_git_lfs() {
    let repository = Repository::new();
    repository.git("lfs install --local");
    repository.git("lfs track *.aseprite *.ase *.ASE");
    branches_come_together(&repository);
    assert!(repository.git("cat-file blob HEAD:map.aseprite").starts_with("version https://git-lfs"));
}

/// Two branches have each changed the sprite and built it by this rule. Returns what git said in merging them.
fn merge_built(repository: &Repository, base: &[u8], rule: &str) -> String {
    repository.set_up();
    repository.write(".gitignore", b".data\n.own\n");
    repository.write("pixel-duet.toml", format!("[[export]]\nfrom = 'hero.aseprite'\n{rule}").as_bytes());
    let commit = |sprite: &[u8]| {
        repository.write("hero.aseprite", sprite);
        run(&repository.0, "build --data .data");
        repository.commit();
    };
    commit(base);
    for (line, ops) in [("switch --create theirs", "c #00f;px 5 5"), ("switch main", "c #fff;px 2 6")] {
        repository.git(line);
        commit(&edited(base, &json!([{"ops": ops}])));
    }
    let (has_worked, text) = repository.try_git("merge theirs");
    assert!(has_worked, "{text}");
    text
}

#[test]
fn a_frame_that_git_has_merged_is_still_replaced_by_a_teammates_build() {
    let (repository, base) = (Repository::new(), sprite(8, "#f00"));
    let said = merge_built(&repository, &base, "to = 'hero.png'\nformat = 'frames'");
    assert!(!said.contains("metadata"), "{said}");
    let merged = repository.read("hero-1.png");
    repository.write("hero.aseprite", &base);
    run(&repository.0, "build --data .own");
    assert_ne!(repository.read("hero-1.png"), merged);
}

#[test]
fn a_sheet_that_git_has_merged_is_up_to_date() {
    let (repository, base) = (Repository::new(), sprite(8, "#f00"));
    merge_built(&repository, &base, "to = 'hero.png'\nformat = 'sheet'");
    run(&repository.0, "export hero.aseprite -o .own/hero.png --format sheet");
    assert_ne!(repository.read("hero.png"), repository.read(".own/hero.png"));
    assert_eq!([run(&repository.0, "build --check"), run(&repository.0, "build --data .data")], ["", ""]);

    repository.write("hero.aseprite", &base);
    assert!(!command(&repository.0, "build --check").output().unwrap().status.success());
}

#[test]
fn git_stops_at_a_conflict_with_both_versions_in_the_file() {
    let (repository, base) = (Repository::new(), sprite(8, "#f00"));
    repository.set_up();
    repository.write("hero.aseprite", &base);
    repository.commit();
    for (line, color) in [("switch --create theirs", "#000"), ("switch main", "#fff")] {
        repository.git(line);
        repository.write("hero.aseprite", &edited(&base, &json!([{"ops": format!("c {color};px 5 5")}])));
        repository.write("new.aseprite", &sprite(4, color));
        repository.commit();
    }
    let (has_worked, text) = repository.try_git("merge theirs");
    assert!(
        !has_worked
            && text.contains("hero.aseprite: conflict: A/B, frame 1: both changed 1 pixel in 5,5..5,5"),
        "{text}"
    );
    assert!(text.contains("new.aseprite was not merged, and is as it was. The base is empty"), "{text}");
    assert_eq!(repository.git("status --porcelain"), "UU hero.aseprite\nAA new.aseprite\n");
    assert_eq!(open(&repository.read("hero.aseprite")).notes.len(), 1);
    assert_eq!(repository.read("new.aseprite"), sprite(4, "#fff"));
    repository.git("diff");
    repository.git("diff --cached");
}

#[test]
fn a_file_that_is_added_renamed_removed_or_broken_does_not_stop_a_diff() {
    let repository = Repository::new();
    repository.set_up();
    for (name, side) in [("a.aseprite", 4), ("b.aseprite", 40), ("c.png", 6)] {
        repository.write(name, &sprite(side, "#f00"));
    }
    repository.commit();
    repository.git("mv a.aseprite moved.aseprite");
    repository.write("c.png", b"\x89PNG cut");
    repository.git("add --all");
    let diff = repository.git("diff --cached");
    assert!(diff.contains("b/c.png\n  The new version does not open. The PNG"), "{diff}");
    assert!(diff.contains("diff --git a/a.aseprite b/moved.aseprite\n  the sprite is the same\n"), "{diff}");
    let diff = repository.git("diff --cached --no-renames");
    assert!(
        diff.contains("b/a.aseprite\n  removed\n")
            && diff.contains("b/moved.aseprite\n  added\n  canvas 4×4"),
        "{diff}"
    );
}

#[test]
fn setting_up_twice_changes_nothing_however_the_attributes_were_saved() {
    for old in [
        "",
        "*.txt text",
        "\u{feff}# Ours\r\n\r\n*.png binary\r\n",
        "*.aseprite filter=lfs diff=lfs merge=lfs -text\n",
    ] {
        let repository = Repository::new();
        repository.write(".gitattributes", old.as_bytes());
        repository.set_up();
        let state = || {
            [".gitattributes", ".git/config"].map(|name| String::from_utf8(repository.read(name)).unwrap())
        };
        let first = state();
        assert_eq!(repository.set_up(), "This clone's git was set up already.\n");
        assert!(state() == first && first[0].starts_with(old), "{first:?}");
        assert_eq!(first[0].matches('\n').count() == first[0].matches("\r\n").count(), old.contains('\r'));
        assert_eq!(
            repository.git("check-attr merge a.png a.aseprite"),
            "a.png: merge: pixel-duet\na.aseprite: merge: pixel-duet\n"
        );
    }
}

#[test]
fn setting_up_again_mends_what_git_lfs_has_added_since() {
    let repository = Repository::new();
    repository.set_up();
    repository.write(
        ".gitattributes",
        &[repository.read(".gitattributes"), b"*.ase filter=lfs diff=lfs merge=lfs -text\n".into()].concat(),
    );
    repository.set_up();
    assert_eq!(
        repository.git("check-attr merge filter -- a.ase"),
        "a.ase: merge: pixel-duet\na.ase: filter: lfs\n"
    );
}

#[test]
fn setting_up_outside_a_repository_says_so() {
    let folder = Folder::new();
    let output = isolated(program(&folder), &folder)
        .env("GIT_CEILING_DIRECTORIES", folder.0.parent().unwrap())
        .arg("git-setup")
        .output()
        .unwrap();
    assert!(
        !output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("not in a git repository")
    );
    assert_eq!(folder.files().len(), 0);
}
